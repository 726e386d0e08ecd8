//! The flags that say what to read and how.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use thenwhat::data::Span;
use thenwhat_io::model_file::ModelFile;
use thenwhat_io::read::{Fault, Format, LabelBy, Threshold, Ties};
use thenwhat_io::{Loaded, ReadError, Reading, Wording};

use crate::display;

/// The data of a command.
#[derive(clap::Args)]
pub struct DataArgs {
    /// The data: files, folders, or - for stdin; gzip and zstd are unpacked
    #[arg(value_name = "DATA", required = true)]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    events: EventArgs,
    #[command(flatten)]
    outcome: OutcomeArgs,
}

/// How rows become the events of cases.
#[derive(clap::Args)]
#[command(next_help_heading = "Reading")]
pub struct EventArgs {
    /// The column of case ids. Without it, columns are recognised by their usual names
    #[arg(long, value_name = "COLUMN")]
    case: Option<String>,
    /// The column of event names; repeat it to join several
    #[arg(long, value_name = "COLUMN")]
    event: Vec<String>,
    /// The column of times; repeat it for a date and a time of day
    #[arg(long, value_name = "COLUMN")]
    time: Vec<String>,
    /// What equal times mean: simultaneous or row-order [default: row-order for XES and logs]
    #[arg(long, value_name = "RULE", hide_short_help = true)]
    ties: Option<Ties>,
    /// A column of free text, whose templates are the events
    #[arg(long, value_name = "COLUMN", hide_short_help = true)]
    message: Option<String>,
    /// A column that holds all the events of a case as a list
    #[arg(long, value_name = "COLUMN", hide_short_help = true)]
    sequence: Option<String>,
    /// Find case ids in a log's lines; the first group, if there is one, is the id
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true)]
    case_pattern: Option<String>,
    /// Take each file as one case
    #[arg(long, hide_short_help = true, conflicts_with_all = ["case", "case_pattern"])]
    case_per_file: bool,
    /// Start a new case, a visit, after a pause longer than this
    #[arg(long, value_name = "TIME", hide_short_help = true)]
    idle: Option<Span>,
    /// Cut cases into pieces of so many events, or of a length of time such as 1h
    #[arg(long, value_name = "SIZE", hide_short_help = true)]
    chunk: Option<Span>,
    /// Leave out this event, or those that match re:REGEX; may be repeated
    #[arg(long, value_name = "EVENT")]
    ignore: Vec<String>,
    /// Keep only this event, or those that match re:REGEX; may be repeated
    #[arg(long, value_name = "EVENT", hide_short_help = true)]
    keep: Vec<String>,
    /// See only the start of each case: so many events, or a length of time such as 2h
    #[arg(long, value_name = "SIZE")]
    first: Option<Span>,
    /// sequences, csv, xlsx, parquet, arrow, jsonl, xes, spmf, fasta or log [default: detected]
    #[arg(long, hide_short_help = true)]
    format: Option<Format>,
    /// The columns of a log, as in '<time> [<level>] <message>'
    #[arg(long, value_name = "FORMAT", hide_short_help = true, allow_hyphen_values = true)]
    line_format: Option<String>,
    /// day-first, month-first, year-first, s, ms, us, ns, excel, number, or as in '%d.%m.%Y %H:%M'
    #[arg(long, value_name = "FORMAT", hide_short_help = true)]
    time_format: Option<String>,
    /// The zone of times without an offset, such as Europe/Paris
    #[arg(long, value_name = "ZONE", hide_short_help = true, allow_hyphen_values = true)]
    time_zone: Option<String>,
    /// The character between cells, or 'tab' [default: detected]
    #[arg(long, value_name = "CHAR", hide_short_help = true, value_parser = parse_separator)]
    separator: Option<char>,
    /// The table has no row of names; call its columns 1, 2, 3 and so on
    #[arg(long, hide_short_help = true)]
    no_header: bool,
    /// The sheet of a workbook
    #[arg(long, value_name = "NAME", hide_short_help = true)]
    sheet: Option<String>,
    /// The encoding of text that is not UTF-8, such as windows-1252
    #[arg(long, value_name = "NAME", hide_short_help = true)]
    encoding: Option<String>,
}

/// What the outcome of a case is.
#[derive(clap::Args)]
#[command(next_help_heading = "Outcome")]
struct OutcomeArgs {
    /// The column of labels, in the data or in the file of --labels
    #[arg(long, value_name = "COLUMN")]
    label: Option<String>,
    /// A file of labels: a table with ids, a list of ids, or one label a line
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,
    /// Label cases by the name of their 'file' or 'folder'
    #[arg(long, value_name = "PART")]
    label_by: Option<LabelBy>,
    /// The outcome is this event, or one that matches re:REGEX; it and all after it are cut off
    #[arg(long, value_name = "EVENT")]
    happens: Vec<String>,
    /// With --happens, also cut off this much time before the event
    #[arg(long, value_name = "TIME", hide_short_help = true)]
    lead: Option<Span>,
    /// The outcome is that a case takes longer than this, or than the 'median'
    #[arg(long, value_name = "TIME")]
    longer_than: Option<Threshold>,
    /// The label of a normal row; one row with any other makes its case an anomaly
    #[arg(long, value_name = "LABEL", hide_short_help = true, allow_hyphen_values = true)]
    normal: Option<String>,
    /// One line that matches makes its case an anomaly
    #[arg(long, value_name = "REGEX", hide_short_help = true, allow_hyphen_values = true)]
    bad_line: Option<String>,
    /// The label of cases that have none, or 'drop' to leave them out
    #[arg(long, value_name = "LABEL", hide_short_help = true)]
    unlabelled: Option<String>,
    /// A column such as the customer or host, whose cases are held out together
    #[arg(long, value_name = "COLUMN", hide_short_help = true)]
    group: Option<String>,
    /// Count and leave out rows that cannot be read, rather than stop
    #[arg(long, hide_short_help = true, help_heading = "Reading")]
    skip_bad_rows: bool,
}

impl DataArgs {
    /// Reads the data, whether or not it has labels.
    pub fn load(&self) -> Result<Loaded> {
        self.read(&self.reading()).map(with_notes_shown)
    }

    /// Reads the data, and refuses it if it has no labels.
    pub fn load_labelled(&self) -> Result<Loaded> {
        self.load()?.labelled().map_err(explained)
    }

    /// Reads the data as a model's was read, unless flags say otherwise. Labels may be missing.
    pub fn load_for_model(&self, file: &ModelFile) -> Result<Loaded> {
        let mut loaded = self.read(&self.reading().over(&file.reading))?;
        loaded.compare_with(&file.model);
        Ok(with_notes_shown(loaded))
    }

    /// As `load_for_model`, but refuses data that has no labels.
    pub fn load_labelled_for_model(&self, file: &ModelFile) -> Result<Loaded> {
        self.load_for_model(file)?.labelled().map_err(explained)
    }

    /// Every path that is read, which no output may replace.
    pub fn inputs(&self) -> Vec<PathBuf> {
        self.paths.iter().chain(&self.outcome.labels).cloned().collect()
    }

    fn read(&self, reading: &Reading) -> Result<Loaded> {
        thenwhat_io::read(&self.paths, reading).map_err(explained)
    }

    fn reading(&self) -> Reading {
        let outcome = &self.outcome;
        Reading {
            label: outcome.label.clone(),
            labels: outcome.labels.clone(),
            label_by: outcome.label_by,
            happens: outcome.happens.clone(),
            lead: outcome.lead,
            longer_than: outcome.longer_than,
            normal: outcome.normal.clone(),
            bad_line: outcome.bad_line.clone(),
            unlabelled: outcome.unlabelled.clone(),
            group: outcome.group.clone(),
            skip_bad_rows: outcome.skip_bad_rows,
            ..self.events.reading()
        }
    }
}

impl EventArgs {
    /// The settings that these flags give.
    pub fn reading(&self) -> Reading {
        Reading {
            case: self.case.clone(),
            event: self.event.clone(),
            time: self.time.clone(),
            ties: self.ties,
            message: self.message.clone(),
            sequence: self.sequence.clone(),
            case_pattern: self.case_pattern.clone(),
            case_per_file: self.case_per_file,
            idle: self.idle,
            chunk: self.chunk,
            ignore: self.ignore.clone(),
            keep: self.keep.clone(),
            first: self.first,
            format: self.format,
            line_format: self.line_format.clone(),
            time_format: self.time_format.clone(),
            time_zone: self.time_zone.clone(),
            separator: self.separator,
            no_header: self.no_header,
            sheet: self.sheet.clone(),
            encoding: self.encoding.clone(),
            ..Reading::default()
        }
    }
}

fn with_notes_shown(loaded: Loaded) -> Loaded {
    for note in &loaded.notes {
        display::note(format_args!("note: {}", note.explain(Wording::Flags)));
    }
    loaded
}

/// The error with its help in terms of flags, and as a whole command where one can be suggested.
pub fn explained(error: ReadError) -> anyhow::Error {
    let typed: Vec<_> =
        std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
    match error.fault() {
        Fault::ColumnNeeded { likely, .. } if !likely.is_empty() => {
            let command = Wording::command(&typed, likely);
            anyhow!("{error}\nhelp: name the columns; perhaps\n  {command}")
        }
        _ => anyhow!(error.explain(Wording::Flags)),
    }
}

fn parse_separator(text: &str) -> Result<char, String> {
    match text {
        "tab" | "\\t" => Ok('\t'),
        _ => text.parse().map_err(|_| "give one character, or 'tab'".to_owned()),
    }
}
