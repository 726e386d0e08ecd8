//! The settings that say how files become cases.

use std::path::PathBuf;

use serde::{Deserialize, Deserializer, Serialize};
use thenwhat::data::{Span, SpanError};

use super::Wording;

/// How files are turned into cases. Saved with a model, so that new data is read the same way.
///
/// Each field is named like its flag. What is not set is guessed, and the guess is reported.
/// A column called `""` means "none", and turns a guess off.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Reading {
    /// The format of the files.
    #[serde(skip_serializing_if = "is_unset")]
    pub format: Option<Format>,
    /// The encoding of text that is not UTF-8 and has no byte-order mark.
    #[serde(skip_serializing_if = "is_unset")]
    pub encoding: Option<String>,
    /// The character between the cells of a CSV file.
    #[serde(skip_serializing_if = "is_unset")]
    pub separator: Option<char>,
    /// The table has no row of names, so its columns are called 1, 2, 3 and so on.
    #[serde(skip_serializing_if = "is_unset")]
    pub no_header: bool,
    /// The sheet of a workbook.
    #[serde(skip_serializing_if = "is_unset")]
    pub sheet: Option<String>,
    /// The columns of a raw log, as in `<time> [<level>] <message>`.
    #[serde(skip_serializing_if = "is_unset")]
    pub line_format: Option<String>,
    /// Rows that cannot be read are counted and left out, rather than refused.
    #[serde(skip_serializing_if = "is_unset")]
    pub skip_bad_rows: bool,

    /// The column of case ids.
    #[serde(skip_serializing_if = "is_unset")]
    pub case: Option<String>,
    /// A regular expression that finds case ids in a line. Its first group, if any, is the id.
    #[serde(skip_serializing_if = "is_unset")]
    pub case_pattern: Option<String>,
    /// Each file is one case.
    #[serde(skip_serializing_if = "is_unset")]
    pub case_per_file: bool,
    /// A pause longer than this starts a new case, a visit.
    #[serde(skip_serializing_if = "is_unset")]
    pub idle: Option<Span>,
    /// Cases are cut into pieces of this many events, or of this length of time.
    #[serde(skip_serializing_if = "is_unset")]
    pub chunk: Option<Span>,
    /// A column with one value for each case, such as its customer or host.
    #[serde(skip_serializing_if = "is_unset")]
    pub group: Option<String>,

    /// The columns that name the event; several are joined with `+`.
    #[serde(skip_serializing_if = "is_unset", deserialize_with = "one_or_many")]
    pub event: Vec<String>,
    /// A column of free text, whose templates are the events.
    #[serde(skip_serializing_if = "is_unset")]
    pub message: Option<String>,
    /// A column that holds all the events of a case as a list.
    #[serde(skip_serializing_if = "is_unset")]
    pub sequence: Option<String>,
    /// Events to leave out: names, or regular expressions after `re:`.
    #[serde(skip_serializing_if = "is_unset", deserialize_with = "one_or_many")]
    pub ignore: Vec<String>,
    /// The only events to keep, written as for `ignore`.
    #[serde(skip_serializing_if = "is_unset", deserialize_with = "one_or_many")]
    pub keep: Vec<String>,
    /// Only the start of each case is seen: so many events, or this length of time.
    #[serde(skip_serializing_if = "is_unset")]
    pub first: Option<Span>,

    /// The column of times, or a column of dates and one of times of day.
    #[serde(skip_serializing_if = "is_unset", deserialize_with = "one_or_many")]
    pub time: Vec<String>,
    /// `day-first`, `month-first`, `year-first`, `s`, `ms`, `us`, `ns`, `excel`, `number`, or a
    /// `strptime` format.
    #[serde(skip_serializing_if = "is_unset")]
    pub time_format: Option<String>,
    /// The zone of times that have no offset, such as `Europe/Paris`.
    #[serde(skip_serializing_if = "is_unset")]
    pub time_zone: Option<String>,
    /// What equal times mean.
    #[serde(skip_serializing_if = "is_unset")]
    pub ties: Option<Ties>,

    /// The column of labels, in the data or in the file of `labels`.
    #[serde(skip_serializing_if = "is_unset")]
    pub label: Option<String>,
    /// A file of labels: a table with ids, a list of ids, or one label a line.
    #[serde(skip_serializing_if = "is_unset")]
    pub labels: Option<PathBuf>,
    /// The name of its file or folder is a case's label.
    #[serde(skip_serializing_if = "is_unset")]
    pub label_by: Option<LabelBy>,
    /// The label of a normal row. One row with any other makes its case an anomaly.
    #[serde(skip_serializing_if = "is_unset")]
    pub normal: Option<String>,
    /// A regular expression: one line that matches makes its case an anomaly.
    #[serde(skip_serializing_if = "is_unset")]
    pub bad_line: Option<String>,
    /// The label of cases that have none, or `drop` to leave them out.
    #[serde(skip_serializing_if = "is_unset")]
    pub unlabelled: Option<String>,
    /// The outcome is that one of these events happens. It and all that follows are cut off.
    #[serde(skip_serializing_if = "is_unset", deserialize_with = "one_or_many")]
    pub happens: Vec<String>,
    /// How long before the event of `happens` a case is cut off.
    #[serde(skip_serializing_if = "is_unset")]
    pub lead: Option<Span>,
    /// The outcome is that a case takes longer than this.
    #[serde(skip_serializing_if = "is_unset")]
    pub longer_than: Option<Threshold>,

    /// The templates that messages were given. If there are any, no new ones are mined.
    #[serde(skip_serializing_if = "is_unset")]
    pub templates: Vec<String>,
    /// The settings that [`Reading::over`] took from a model. They yield where they do not fit.
    #[serde(skip)]
    pub inherited: Vec<&'static str>,
}

/// Defines an enum whose values are words, the same in flags, keywords and model files.
macro_rules! words {
    ($(#[$doc:meta])* $name:ident { $($(#[$value_doc:meta])* $value:ident = $word:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        pub enum $name {
            $($(#[$value_doc])* #[serde(rename = $word)] $value,)*
        }

        impl std::str::FromStr for $name {
            type Err = String;

            fn from_str(word: &str) -> Result<Self, String> {
                match word {
                    $($word => Ok(Self::$value),)*
                    _ => Err(format!("choose from {}", [$($word),*].join(", "))),
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.write_str(match self { $(Self::$value => $word,)* })
            }
        }
    };
}

pub(crate) use words;

words! {
    /// A kind of file.
    Format {
        /// `LABEL<TAB>event event ...`, one case a line.
        Sequences = "sequences",
        /// A table as text, with any separator.
        Csv = "csv",
        /// An Excel workbook.
        Xlsx = "xlsx",
        /// Apache Parquet.
        Parquet = "parquet",
        /// Arrow IPC, as a file or a stream.
        Arrow = "arrow",
        /// JSON Lines, or one JSON array of objects.
        Jsonl = "jsonl",
        /// An XES event log.
        Xes = "xes",
        /// An SPMF sequence database.
        Spmf = "spmf",
        /// FASTA, in which each letter is an event.
        Fasta = "fasta",
        /// A raw text log.
        Log = "log",
    }
}

words! {
    /// What it means when events of a case have equal times.
    Ties {
        /// Neither is after the other.
        Simultaneous = "simultaneous",
        /// The later row is the later event.
        RowOrder = "row-order",
    }
}

words! {
    /// Which part of a file's path is the label of its cases.
    LabelBy {
        /// The name of the file.
        File = "file",
        /// The name of the folder that holds it.
        Folder = "folder",
    }
}

/// How long a case may take before it is slow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Threshold {
    /// As long as the median case.
    Median,
    /// This long.
    #[serde(untagged)]
    Fixed(Span),
}

impl std::str::FromStr for Threshold {
    type Err = SpanError;

    fn from_str(text: &str) -> Result<Self, SpanError> {
        if text == "median" { Ok(Self::Median) } else { text.parse().map(Self::Fixed) }
    }
}

impl Reading {
    /// These settings, with what they leave open taken from those saved in a model.
    ///
    /// What described only the model's own files, such as their format, encoding and file of
    /// labels, is not taken. A saved column that the new data lacks is guessed anew.
    pub fn over(&self, saved: &Reading) -> Reading {
        let mut merged = self.clone();
        macro_rules! inherit {
            ($($field:ident),*) => {{$(
                if is_unset(&merged.$field) && !is_unset(&saved.$field) {
                    merged.$field = saved.$field.clone();
                    merged.inherited.push(stringify!($field));
                }
            )*}};
        }
        inherit!(line_format, no_header, skip_bad_rows, idle, chunk, group, ignore, keep);
        inherit!(time, time_format, time_zone, ties, templates, lead, first);
        if self.case.is_none() && self.case_pattern.is_none() && !self.case_per_file {
            inherit!(case, case_pattern, case_per_file);
        }
        if self.event.is_empty() && self.message.is_none() && self.sequence.is_none() {
            inherit!(event, message, sequence);
        }
        // An outcome event is cut off whatever gives the labels, since the model never saw it.
        inherit!(happens);
        if self.outcome_settings().is_empty() {
            inherit!(label, label_by, bad_line, longer_than, normal);
        } else if self.labels.is_some() {
            inherit!(label, normal);
        } else if self.label.is_some() {
            inherit!(normal);
        }
        merged
    }

    /// The flags or keywords that would read the same files in the same way.
    pub fn explain(&self, wording: Wording) -> String {
        let fields = serde_json::to_value(self).unwrap_or_default();
        let fields =
            fields.as_object().into_iter().flatten().filter(|(name, _)| *name != "templates");
        let settings =
            fields.flat_map(|(name, value)| match (value.as_array().map(Vec::as_slice), wording) {
                (Some([_, _, ..]), Wording::Keywords) => vec![format!("{name}={value}")],
                (Some(values), _) => {
                    values.iter().map(|value| wording.setting(name, value.as_str())).collect()
                }
                (None, _) => vec![wording.setting(name, value.as_str())],
            });
        settings.collect::<Vec<_>>().join(wording.between_settings())
    }

    /// Whether a setting, named as its field, came from a model rather than from the user.
    pub(crate) fn inherits(&self, setting: &str) -> bool {
        self.inherited.contains(&setting)
    }

    /// The settings in use that each say what the outcome is.
    pub(crate) fn outcome_settings(&self) -> Vec<&'static str> {
        let label = self.label.as_ref().is_some_and(|column| !column.is_empty());
        let settings = [
            ("labels", self.labels.is_some()),
            ("label", label && self.labels.is_none()),
            ("label_by", self.label_by.is_some()),
            ("bad_line", self.bad_line.is_some()),
            ("longer_than", self.longer_than.is_some()),
            ("happens", !self.happens.is_empty()),
        ];
        settings.into_iter().filter_map(|(name, is_set)| is_set.then_some(name)).collect()
    }
}

fn is_unset<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

fn one_or_many<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a string or a list of strings")]
    enum Strings {
        One(String),
        Many(Option<Vec<String>>),
    }
    Ok(match Strings::deserialize(deserializer)? {
        Strings::One(one) => vec![one],
        Strings::Many(many) => many.unwrap_or_default(),
    })
}
