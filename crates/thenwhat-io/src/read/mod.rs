//! From files to cases.
//!
//! Every format takes one path. A `source` is opened and unpacked; one of the `formats` finds its
//! `layout` and writes its rows into `part`s, on all threads; these are gathered in a `table`; and
//! `cases` groups, orders and labels the rows.
//!
//! ```
//! use thenwhat_io::{Reading, read::read_from};
//!
//! let csv = "case,event,time\n7,pay,2025-03-04 10:00\n7,order,2025-03-04 09:00\n";
//! let data = read_from("orders.csv", csv.as_bytes(), &Reading::default())?.data;
//! assert_eq!(data.name(data.sequence(0).events[0]), "order");
//! # Ok::<(), thenwhat_io::ReadError>(())
//! ```

mod cases;
mod chooser;
mod columns;
mod error;
pub(crate) mod formats;
pub(crate) mod layout;
pub mod limits;
mod lists;
mod loaded;
mod marks;
mod note;
mod parallel;
pub(crate) mod part;
mod place;
pub(crate) mod plan;
mod settings;
pub(crate) mod source;
mod summary;
mod table;
pub(crate) mod templates;
pub(crate) mod text;
pub(crate) mod time;
mod wording;

use std::path::{Path, PathBuf};

pub use error::{Fault, ReadError};
pub use loaded::{Loaded, Outcome};
pub use note::{Note, Skip};
pub use place::Place;
pub use settings::{Format, LabelBy, Reading, Threshold, Ties};
pub use summary::{Summary, Tally};
pub use time::show_time;
pub use wording::Wording;

pub(crate) use error::list;
pub(crate) use note::counted;
pub(crate) use settings::words;

use layout::Input;
use plan::{Plan, Purpose};
use source::Source;
use table::Table;

/// Reads files, folders of files, or standard input for `-`, as one data set.
///
/// Parallel work runs on the current rayon pool, and the result is the same on any.
pub fn read(paths: &[PathBuf], reading: &Reading) -> Result<Loaded, ReadError> {
    let files = source::files(paths)?;
    let (mut table, mut empty) = (Table::default(), Fault::Empty.into());
    let mut reading = reading.clone();
    // FASTA has no place for a label, so several files can only mean one for each.
    let is_fasta = |path: &PathBuf| formats::is_fasta(&source::inner_extension(path));
    if files.len() > 1 && files.iter().all(is_fasta) && reading.outcome_settings().is_empty() {
        reading.label_by = Some(LabelBy::File);
        table.notes.push(Note::Guessed(vec![("label_by", LabelBy::File.to_string())]));
    }
    let plan = Plan::new(&reading, Purpose::Cases { files: files.len() })?;
    let mut own_labels =
        reading.label_by.map_or(Vec::new(), |by| source::labels_of(&files, by)).into_iter();
    for path in &files {
        match formats::read(Source::open(path)?, &plan, own_labels.next(), &mut table) {
            // A job that writes one file for each partition leaves some of them empty.
            Err(error) if matches!(error.fault(), Fault::Empty) && !paths.contains(path) => {
                table.notes.push(Note::EmptyFile(source::place_of(path)));
                empty = error;
            }
            done => done?,
        }
    }
    if table.layout.is_none() { Err(empty) } else { cases::assemble(table) }
}

/// Reads what `bytes` gives as if it were a file called `name`.
pub fn read_from(
    name: &str,
    bytes: impl std::io::Read + Send + 'static,
    reading: &Reading,
) -> Result<Loaded, ReadError> {
    let plan = Plan::new(reading, Purpose::Cases { files: 1 })?;
    let mut table = Table::default();
    formats::read(
        Source::unpack(Path::new(name), Box::new(bytes), None)?,
        &plan,
        None,
        &mut table,
    )?;
    cases::assemble(table)
}

/// Reads Arrow record batches, such as those of a data frame, just as a Parquet file is read.
///
/// `name` stands in messages where the name of a file would.
pub fn read_batches(
    name: &str,
    batches: impl arrow_array::RecordBatchReader,
    reading: &Reading,
) -> Result<Loaded, ReadError> {
    let plan = Plan::new(reading, Purpose::Cases { files: 1 })?;
    let input =
        Input { plan: &plan, place: Place::file(name), format: Format::Arrow, own_label: None };
    let mut table = Table::default();
    formats::read_batches(batches, input, &mut table)?;
    cases::assemble(table)
}

/// Takes cases that are already in memory, and applies the settings that speak of events:
/// `ignore`, `keep`, `happens`, `lead` and `first`.
pub fn read_cases(data: thenwhat::Dataset, reading: &Reading) -> Result<Loaded, ReadError> {
    cases::adopt(data, &Plan::new(reading, Purpose::Cases { files: 1 })?)
}
