//! What can go wrong in reading, and what to do about it.

use std::{fmt, io};

use thenwhat::data::SpanError;

use super::{Format, Place, Wording, limits};

/// Why data could not be read, and where.
#[derive(Debug)]
pub struct ReadError(Box<(Option<Place>, Fault)>);

impl ReadError {
    /// Where the fault is, unless it lies in the settings.
    pub fn place(&self) -> Option<&Place> {
        self.0.0.as_ref()
    }

    /// What is wrong.
    pub fn fault(&self) -> &Fault {
        &self.0.1
    }

    /// The message, then a `help:` line if a setting would put it right.
    pub fn explain(&self, wording: Wording) -> String {
        match self.fault().help(wording) {
            Some(help) => format!("{self}\nhelp: {help}"),
            None => self.to_string(),
        }
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.place().map_or(Ok(()), |place| write!(f, "{place}: "))?;
        self.fault().fmt(f)
    }
}

impl std::error::Error for ReadError {}

impl From<Fault> for ReadError {
    fn from(fault: Fault) -> Self {
        Self(Box::new((None, fault)))
    }
}

/// What is wrong with the input or the settings. A `setting` is a field of [`super::Reading`].
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message says what its variant means")]
pub enum Fault {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("there is no data in it")]
    Empty,
    #[error("{0} cannot be read")]
    Unsupported(&'static str),
    #[error("not valid {format}: {cause}")]
    Malformed { format: Format, cause: String },
    #[error("not valid JSON: {0}")]
    NotJson(serde_json::Error),
    #[error("{0} cannot be read line by line as it arrives")]
    NotLines(Format),
    #[error("it is neither text nor of a known format")]
    NotText,
    #[error("the text is not UTF-8")]
    Encoding,
    #[error("the line is longer than the limit of {} MiB", limits::LINE_BYTES >> 20)]
    LineTooLong,
    #[error("the nesting is deeper than the limit of {} levels", limits::NESTING)]
    TooDeep,
    #[error("there are more rows than the limit of {}", limits::ROWS)]
    TooManyRows,
    #[error("it unpacks to more than the limit of {} times its size", limits::EXPANSION)]
    Expansion,
    #[error("it has to be held in memory, and is over the limit of {} GiB", limits::HELD_BYTES >> 30)]
    TooLarge,
    #[error("{value:?} cannot be used: {cause}")]
    Setting { setting: &'static str, value: String, cause: String },
    #[error("the outcome is given in two ways")]
    TwoOutcomes(&'static str, &'static str),
    #[error("a setting is missing")]
    NeedsSetting { setting: &'static str, needs: &'static str },
    #[error("a setting does not apply to {to}")]
    DoesNotApply { setting: &'static str, to: &'static str },
    #[error("it has {0}, unlike the files before it")]
    UnlikeFiles(&'static str),
    #[error("there is no sheet {name:?}; the sheets are {}", list(sheets))]
    NoSuchSheet { name: String, sheets: Vec<String> },
    #[error("there is no column {name:?}; the columns are {}", list(columns))]
    NoSuchColumn { setting: &'static str, name: String, columns: Vec<String> },
    #[error("the first row holds data such as {0:?}, not the names of columns")]
    NoHeader(String),
    #[error("two columns are called {0:?}")]
    TwinColumns(String),
    #[error("cannot tell which column holds the {setting}; the columns are {}", list(columns))]
    ColumnNeeded {
        setting: &'static str,
        columns: Vec<String>,
        likely: Vec<(&'static str, String)>,
    },
    #[error("cannot tell which lines of the log make a case")]
    CaseNeeded,
    #[error("no row has a case id")]
    NoCaseIds,
    #[error("the row has {found} cells, but the header has {expected}")]
    Ragged { found: usize, expected: usize },
    #[error("a quote is opened and never closed")]
    OpenQuote,
    #[error("expected a label, one tab, and events with spaces between them")]
    NotASequenceLine,
    #[error("{0:?} is not a whole list in brackets, as the other cells of its column are")]
    NotAList(String),
    #[error("the row has {events} events, but {times} times")]
    UnevenLists { events: usize, times: usize },
    #[error("{value:?} in column {column:?} is not a time between the years 1678 and 2261")]
    BadTime { column: String, value: String },
    #[error("{value:?} in column {column:?} is ambiguous, or unlike the times before it")]
    UnsureTime { column: String, value: String },
    #[error("the time in column {0:?} is missing")]
    NoTime(String),
    #[error(
        "column {column:?} has dates such as {value:?}, which can be read in more than one order"
    )]
    AmbiguousDates { column: String, value: String },
    #[error("the numbers in column {0:?} may be spreadsheet dates or plain numbers")]
    SerialDates(String),
    #[error("column {column:?} mixes {} with {}", kinds[0], kinds[1])]
    MixedTimes { column: String, kinds: [String; 2], zones: bool },
    #[error("the events have no times")]
    NeedsTimes(&'static str),
    #[error("{cause}")]
    Span { setting: &'static str, cause: SpanError },
    #[error("case {case:?} has the {setting} {value:?}, but {earlier_place} gave it {earlier:?}")]
    Conflict {
        setting: &'static str,
        case: String,
        value: String,
        earlier: String,
        earlier_place: Box<Place>,
    },
    #[error("case {case:?} has no label ({count} such in all)")]
    Unlabelled { case: String, count: usize },
    #[error("the cases have no labels")]
    NoLabels { columns: Vec<String> },
    #[error(
        "none of its {lines} lines names a case: it starts with {:?}, and the first of the {cases} cases is {:?}",
        excerpt(&examples[0]),
        excerpt(&examples[1])
    )]
    UnrelatedLabels { lines: usize, cases: usize, examples: [String; 2] },
    #[error("no event is called {name:?}; the events are {}", list(events))]
    NoSuchEvent { name: String, events: Vec<String> },
}

impl Fault {
    pub(crate) fn at(self, place: Place) -> ReadError {
        ReadError(Box::new((Some(place), self)))
    }

    pub(crate) fn malformed(format: Format, cause: impl fmt::Display) -> Self {
        Self::Malformed { format, cause: cause.to_string() }
    }

    pub(crate) fn setting(setting: &'static str, value: &str, cause: impl fmt::Display) -> Self {
        Self::Setting { setting, value: value.to_owned(), cause: cause.to_string() }
    }

    /// What to try, with settings spelled as the user writes them.
    pub fn help(&self, wording: Wording) -> Option<String> {
        let set = |name, value| wording.setting(name, Some(value));
        let name = |setting| wording.setting(setting, None).replace("=True", "=");
        let or_skip = format!("{} leaves such rows out", wording.setting("skip_bad_rows", None));
        Some(match self {
            Self::Unsupported(_) => {
                "convert it to CSV, Parquet or XES, with one case id a row".into()
            }
            Self::Malformed { format: Format::Jsonl, .. } => or_skip,
            Self::Malformed { .. } => {
                format!(
                    "is the file whole? If it is of another kind, name that with {}",
                    name("format")
                )
            }
            Self::Encoding => {
                format!("name its encoding, as in {}", set("encoding", "windows-1252"))
            }
            Self::NotText => {
                format!("if it is text, name its encoding, as in {}", set("encoding", "utf-16le"))
            }
            Self::Expansion => "if it is sound, unpack it first".into(),
            Self::TooLarge => "unpack it to a file, or save it as CSV".into(),
            Self::Setting { setting, .. }
            | Self::Span { setting, .. }
            | Self::NoSuchColumn { setting, .. } => format!("check {}", name(setting)),
            Self::TwoOutcomes(one, other) => {
                format!("use {} or {}, not both", name(one), name(other))
            }
            Self::NeedsSetting { setting, needs } => {
                format!("{} needs {}", name(setting), name(needs))
            }
            Self::DoesNotApply { setting, .. } => format!("leave out {}", name(setting)),
            Self::NoSuchSheet { .. } => format!("check {}", name("sheet")),
            Self::NoHeader(_) => format!(
                "start from the header, or add {} and give columns by number, as in {}",
                wording.setting("no_header", None),
                set("case", "1"),
            ),
            Self::TwinColumns(_) => "rename one of them".into(),
            Self::ColumnNeeded { setting, likely, .. } if likely.is_empty() => {
                format!("name it with {}", set(setting, "COLUMN"))
            }
            Self::ColumnNeeded { likely, .. } => {
                format!("name the columns; perhaps {}", wording.settings(likely))
            }
            Self::CaseNeeded => format!(
                "find ids with a regular expression, as in {}, or cut the log up with {} or {}",
                set("case_pattern", r"request=(\w+)"),
                set("chunk", "20"),
                set("idle", "5m"),
            ),
            Self::NoCaseIds => format!(
                "check {}, {} and {}",
                name("case"),
                name("case_pattern"),
                name("line_format")
            ),
            Self::Ragged { .. } => {
                format!("a cell that holds the separator needs quotes; {or_skip}")
            }
            Self::OpenQuote | Self::NotAList(_) | Self::UnevenLists { .. } => or_skip,
            Self::NoTime(_) => {
                format!("{or_skip}; {} goes by the order of the rows instead", set("time", ""))
            }
            Self::NotASequenceLine => format!(
                "for a table with one event a row, add {} and {}",
                set("case", "COLUMN"),
                set("event", "COLUMN"),
            ),
            Self::BadTime { .. } => {
                format!(
                    "spell out the format, as in {}; {or_skip}",
                    set("time_format", "%d.%m.%Y %H:%M")
                )
            }
            Self::AmbiguousDates { .. } => {
                format!("add {}, month-first or year-first", set("time_format", "day-first"))
            }
            Self::UnsureTime { .. } => {
                format!("if it is sound, add {} or {}", name("time_format"), name("time_zone"))
            }
            Self::SerialDates(_) => {
                format!("add {} or {}", set("time_format", "excel"), set("time_format", "number"))
            }
            Self::MixedTimes { zones: true, .. } => {
                format!(
                    "say where the times without an offset are from, as in {}",
                    set("time_zone", "UTC")
                )
            }
            Self::MixedTimes { .. } => {
                format!("if they are all of one kind, name it with {}", name("time_format"))
            }
            Self::NeedsTimes(setting) => {
                format!("{} needs {}", name(setting), set("time", "COLUMN"))
            }
            Self::Conflict { setting: "label", .. } => format!(
                "a case needs one label; is {} the right column? If one bad row makes a case bad, add {}",
                name("label"),
                set("normal", "LABEL"),
            ),
            Self::Conflict { setting, .. } => {
                format!("a case needs one; is {} the right column?", name(setting))
            }
            Self::Unlabelled { .. } => format!(
                "leave such cases out with {}, or label them with {}",
                set("unlabelled", "drop"),
                set("unlabelled", "LABEL"),
            ),
            Self::NoLabels { columns } => format!(
                "say what the outcome is: {}, {}, {}, {} or {}{}",
                set("label", "COLUMN"),
                set("labels", "FILE"),
                set("label_by", "file"),
                set("happens", "EVENT"),
                set("longer_than", "7d"),
                if columns.is_empty() {
                    String::new()
                } else {
                    format!("; the columns are {}", list(columns))
                },
            ),
            Self::UnrelatedLabels { .. } => format!(
                "{} needs the same ids as the data, or else one line for each case",
                name("labels")
            ),
            Self::NoSuchEvent { .. } => {
                format!(
                    "give a whole name, or a regular expression as in {}",
                    set("happens", "re:fail")
                )
            }
            _ => return None,
        })
    }
}

/// The first few of some names, each in quotes.
pub(crate) fn list(names: &[String]) -> String {
    const SHOWN: usize = 40;
    let shown: Vec<_> =
        names.iter().take(SHOWN).map(|name| format!("{:?}", excerpt(name))).collect();
    match names.len().saturating_sub(SHOWN) {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// As much of a value as a message has room for.
pub(super) fn excerpt(value: &str) -> String {
    match value.char_indices().nth(80) {
        Some((end, _)) => format!("{}…", &value[..end]),
        None => value.to_owned(),
    }
}
