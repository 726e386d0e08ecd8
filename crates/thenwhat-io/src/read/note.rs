//! What the user should know about data that was read.

use std::fmt;

use thenwhat::data::Names;
use thenwhat::{Model, Pattern};

use super::error::{excerpt, list};
use super::{Place, ReadError, Wording};

/// A guess that was made, or something in the data that was passed over.
#[derive(Debug)]
pub enum Note {
    /// These settings were not given, and were guessed.
    Guessed(Vec<(&'static str, String)>),
    /// Some rows gave no event.
    Skipped {
        /// Why.
        reason: Skip,
        /// How many.
        rows: u64,
        /// The first of them.
        first: Place,
    },
    /// Rows that could not be read were left out, as asked: how many, and the first.
    BadRows(u64, ReadError),
    /// So many events have an earlier time than the one before, and were left in file order.
    Backdated(u64),
    /// The times have no dates, so a case that runs past midnight is out of order.
    TimesOfDay,
    /// All dates are of the same day as this one, and can be read in more than one order.
    OneDay(String),
    /// No date settles the order of one such as this, so it is that of the model's data.
    ModelsOrder(String, &'static str),
    /// The times are plain numbers, and a model's lengths of time take them for seconds.
    NumbersAsSeconds,
    /// The data lacks these events of a model. With them, a name in the data that is nearly one.
    Lacking(Vec<String>, Option<String>),
    /// The ids in the file of labels were taken from this column, whose name does not say so.
    LabelIds(String),
    /// So many cases had the id of an earlier one, and were given a suffix.
    RepeatedIds(u64),
    /// So many cases without a label were left out, as asked.
    Dropped(usize),
    /// So many ids in the file of labels are not in the data.
    UnusedLabels(usize),
    /// Two names differ only in letter case, width or a final full stop, and count as two.
    Lookalikes(String, String),
    /// These events, named to be kept or ignored, never occur.
    NeverOccur(Vec<String>),
    /// So many kinds of message, of which this is the first, fit none of a model's templates.
    NoTemplate(u64, String),
    /// This file of a folder is empty.
    EmptyFile(Place),
    /// A sheet was chosen from several.
    Sheet(String),
}

/// Why a row gave no event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Skip {
    /// It has no case id.
    NoCase,
    /// It matches `bad_line`, but has no case id.
    BadWithoutCase,
    /// It names a case, which counts, but no event.
    NoEvent,
    /// It is a title, or names the columns where that was not expected.
    Heading,
    /// It does not have the form of the log's lines, like a line of a stack trace.
    Unformatted,
}

impl fmt::Display for Skip {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Skip::NoCase => "with no case id",
            Skip::BadWithoutCase => "that would be bad, but with no case id",
            Skip::NoEvent => "with a case id but no event",
            Skip::Heading => "of titles or column names",
            Skip::Unformatted => "without the form of the others",
        })
    }
}

impl Note {
    /// Names the events of `model` that are not among `events`, as when one has been renamed.
    pub(crate) fn lacking(model: &Model, events: &Names) -> Option<Self> {
        let mentioned = model.form.patterns().into_iter().flat_map(Pattern::mentioned);
        let lacking: Names = mentioned.filter(|name| events.number(name).is_none()).collect();
        if lacking.is_empty() {
            return None;
        }
        let plain = |name: &str| name.trim_start_matches('0').to_lowercase();
        let wanted: Names = lacking.iter().map(plain).collect();
        let near = events.iter().find(|event| wanted.number(&plain(event)).is_some());
        Some(Self::Lacking(lacking.iter().map(String::from).collect(), near.map(String::from)))
    }

    /// The note as a sentence, with settings spelled as the user writes them.
    pub fn explain(&self, wording: Wording) -> String {
        match self {
            Note::Guessed(settings) => format!("reading with {}", wording.settings(settings)),
            Note::Skipped { reason, rows, first } => {
                format!("passed over {} {reason}, starting at {first}", counted(*rows, first.unit))
            }
            Note::BadRows(rows, first) => {
                format!("left out {}, starting at {first}", counted(*rows, "bad row"))
            }
            Note::Backdated(events) => format!(
                "the file's order was kept where time runs backwards ({}); to sort by time, add {}",
                counted(*events, "event"),
                wording.setting("time", Some("time")),
            ),
            Note::TimesOfDay => "the times have no dates, so all are taken to be on one day".into(),
            Note::OneDay(date) => format!(
                "the day of {date:?} may be misread, which changes no order or distance; {} says how it is written",
                wording.setting("time_format", Some("year-first")),
            ),
            Note::ModelsOrder(date, order) => format!(
                "dates such as {date:?} are read {order}, as the model's were; {} says otherwise",
                wording.setting("time_format", Some("ORDER")),
            ),
            Note::NumbersAsSeconds => format!(
                "the times are plain numbers, and are taken for seconds; {} names another unit",
                wording.setting("time_format", Some("ms")),
            ),
            Note::Lacking(events, near) => format!(
                "the model speaks of {}, which the data lacks{}",
                list(events),
                near.as_ref().map_or(String::new(), |near| format!(", though it has {near:?}")),
            ),
            Note::LabelIds(column) => {
                format!("the ids in the file of labels are taken from its column {column:?}")
            }
            Note::RepeatedIds(cases) => {
                format!("added a suffix such as #2 to {}", counted(*cases, "repeated case id"))
            }
            Note::Dropped(cases) => {
                format!("left out {} with no label", counted(*cases as u64, "case"))
            }
            Note::UnusedLabels(ids) => {
                format!("the data lacks {} from the file of labels", counted(*ids as u64, "id"))
            }
            Note::Lookalikes(one, other) => {
                format!("{one:?} and {other:?} look alike, but count as different")
            }
            Note::NeverOccur(names) => format!("no event matches {}", list(names)),
            Note::NoTemplate(kinds, first) => format!(
                "the model has no template for {} of message, such as {:?}; if that holds more \
                 than the message, describe the lines with {}",
                counted(*kinds, "kind"),
                excerpt(first),
                wording.setting("line_format", Some("FORMAT")),
            ),
            Note::EmptyFile(place) => format!("passed over {place}, which is empty"),
            Note::Sheet(name) => {
                format!("of several sheets, reading {}", wording.setting("sheet", Some(name)))
            }
        }
    }
}

pub(crate) fn counted(count: u64, thing: &str) -> String {
    format!("{count} {thing}{}", if count == 1 { "" } else { "s" })
}
