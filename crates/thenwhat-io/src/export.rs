//! Exporting a saved model, along with what was done to its data before it saw any.

pub use thenwhat::export::sql::Dialect;

use serde::{Deserialize, Serialize};
use thenwhat::data::{Span, TICKS_PER_UNIT};
use thenwhat::export::sql::{Table, Timing};
use thenwhat::export::{self, dot, regex, sql};
use thenwhat::model::Form;
use thenwhat::{Label, Model};

use crate::model_file::ModelFile;
use crate::read::{Ties, list, words};
use crate::{Reading, Wording};

words! {
    /// A language to export to.
    Target {
        /// One `SELECT` that gives `case_id` and `prediction`.
        Sql = "sql",
        /// A regular expression over sequence lines.
        Regex = "regex",
        /// The minimal automaton, for Graphviz.
        Dot = "dot",
    }
}

words! {
    /// What the column of times holds.
    TimeType {
        /// Timestamps.
        Timestamp = "timestamp",
        /// Seconds, or the bare numbers that the model was learnt from.
        Seconds = "s",
        /// Milliseconds.
        Milliseconds = "ms",
        /// Microseconds.
        Microseconds = "us",
        /// Nanoseconds.
        Nanoseconds = "ns",
    }
}

/// What an export is to be run on. Each field is named like its flag.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    /// The engine; by default DuckDB.
    pub dialect: Option<Dialect>,
    /// The table; by default `events`.
    pub table: Option<String>,
    /// Its column of case ids; by default `case_id`.
    pub case: Option<String>,
    /// Its column of event names; by default `event`.
    pub event: Option<String>,
    /// Its column of times; by default `time`.
    pub time: Option<String>,
    /// What that column holds; by default what the model's limits on time suggest.
    pub time_type: Option<TimeType>,
    /// Its column that orders events with equal times.
    pub order: Option<String>,
    /// What equal times mean; by default what they meant for the model.
    pub ties: Option<Ties>,
    /// The label whose lines a regular expression matches.
    pub label: Option<String>,
    /// The character between the events of a line; by default a space.
    pub separator: Option<char>,
    /// The data already holds just the cases and events that the model is to see.
    pub prepared: bool,
}

/// An exported model.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Export {
    /// The text, which ends in a line break.
    pub text: String,
    /// What its user needs to know.
    pub note: Option<String>,
}

/// Why a model was not exported.
#[derive(Debug, thiserror::Error)]
pub enum ExportError {
    /// The target cannot express the model.
    #[error(transparent)]
    Model(#[from] export::ExportError),
    /// The target cannot do to the data what the named setting did.
    #[error("{target} cannot {action}, as was done to the model's data")]
    Preparation {
        /// The target.
        target: Target,
        /// What it cannot do.
        action: &'static str,
    },
    /// The model goes by the order of rows, and the engine's tables have none.
    #[error(
        "the model orders events with equal times by row, and PostgreSQL keeps no order of rows"
    )]
    OrderNeeded,
    /// The label for a regular expression is missing or unknown.
    #[error("an expression matches the lines of one of the labels {}", list(.0))]
    LabelNeeded(Vec<String>),
    /// The character cannot separate events.
    #[error("events can be separated by {:?}, but not by {:?}", regex::SEPARATORS, .0)]
    Separator(char),
}

impl ExportError {
    /// The message, then a `help:` line if a setting would put it right.
    pub fn explain(&self, wording: Wording) -> String {
        let set = |name, value| wording.setting(name, Some(value));
        let help = match self {
            Self::Model(export::ExportError::HoldsSeparator(_)) => {
                format!("join the events with another, as in {}", set("separator", ","))
            }
            Self::Model(
                export::ExportError::Unspellable { .. } | export::ExportError::TooLong { .. },
            )
            | Self::Separator(_) => return self.to_string(),
            Self::Model(_) => format!("{} can express it", set("to", "sql")),
            Self::Preparation { .. } => format!(
                "if the data is already as `thenwhat inspect` shows it, add {}",
                wording.setting("prepared", None)
            ),
            Self::OrderNeeded => format!(
                "name a column that gives the order with {}, or add {}",
                set("order", "COLUMN"),
                set("ties", "simultaneous")
            ),
            Self::LabelNeeded(_) => format!("choose it with {}", set("label", "LABEL")),
        };
        format!("{self}\nhelp: {help}")
    }
}

/// Writes a model for another tool, or says what stands in the way.
pub fn export(file: &ModelFile, target: Target, options: &Options) -> Result<Export, ExportError> {
    let ModelFile { model, reading, .. } = file;
    if let Some(action) = beyond(target, reading).filter(|_| !options.prepared) {
        return Err(ExportError::Preparation { target, action });
    }
    match target {
        Target::Sql => to_sql(model, reading, options),
        Target::Regex => to_regex(model, options),
        Target::Dot => Ok(Export { text: dot::graph(model)?, note: None }),
    }
}

/// Something that `reading` does to data, and that `target` cannot.
fn beyond(target: Target, reading: &Reading) -> Option<&'static str> {
    let selections = || reading.ignore.iter().chain(&reading.keep).chain(&reading.happens);
    let is_regex = target == Target::Regex;
    let actions = [
        (!reading.templates.is_empty(), "turn messages into templates"),
        (reading.event.len() > 1, "join several columns into one event"),
        (reading.case_pattern.is_some(), "find case ids with a regular expression"),
        (reading.idle.is_some(), "split cases at pauses"),
        (reading.chunk.is_some(), "cut cases into chunks"),
        (selections().any(|name| name.starts_with("re:")), "pick events by a regular expression"),
        (is_regex && !reading.happens.is_empty(), "cut cases off at their outcome"),
        (is_regex && selections().next().is_some(), "leave out events"),
        (is_regex && reading.first.is_some(), "keep only the start of each case"),
    ];
    let mut actions = actions.into_iter().filter(|_| target != Target::Dot);
    actions.find_map(|(is_done, action)| is_done.then_some(action))
}

fn to_sql(model: &Model, reading: &Reading, options: &Options) -> Result<Export, ExportError> {
    let dialect = options.dialect.unwrap_or_default();
    let by_row = options.order.is_none() && options.ties.or(reading.ties) == Some(Ties::RowOrder);
    if by_row && dialect == Dialect::PostgreSql {
        return Err(ExportError::OrderNeeded);
    }
    let usual = Table::default();
    let mut table = Table {
        name: options.table.clone().unwrap_or(usual.name),
        case: options.case.clone().unwrap_or(usual.case),
        event: options.event.clone().unwrap_or(usual.event),
        time: options.time.clone().unwrap_or(usual.time),
        order: options.order.clone().or(by_row.then(|| "rowid".into())),
        timing: timing(model, reading, options.time_type),
        ..usual
    };
    if !options.prepared {
        (table.ignore, table.keep) = (reading.ignore.clone(), reading.keep.clone());
        (table.outcomes, table.lead) = (reading.happens.clone(), reading.lead);
        table.first = reading.first;
    }
    let note = by_row.then(|| "events with equal times are ordered by rowid".into());
    Ok(Export { text: sql::query(model, &table, dialect)?, note })
}

fn timing(model: &Model, reading: &Reading, given: Option<TimeType>) -> Timing {
    let patterns = model.form.patterns();
    let spans = patterns.iter().flat_map(|pattern| pattern.spans());
    let mut spans = spans.chain(reading.lead).chain(reading.first);
    match given {
        Some(TimeType::Timestamp) => Timing::Timestamps,
        Some(TimeType::Seconds) => Timing::Numbers(TICKS_PER_UNIT),
        Some(TimeType::Milliseconds) => Timing::Numbers(1_000_000),
        Some(TimeType::Microseconds) => Timing::Numbers(1_000),
        Some(TimeType::Nanoseconds) => Timing::Numbers(1),
        None if spans.any(|span| matches!(span, Span::Duration(_))) => Timing::Timestamps,
        // Only data with times has a rule for ties.
        None if reading.ties.is_some() || reading.time.iter().any(|name| !name.is_empty()) => {
            Timing::Numbers(TICKS_PER_UNIT)
        }
        None => Timing::Order,
    }
}

fn to_regex(model: &Model, options: &Options) -> Result<Export, ExportError> {
    let separator = options.separator.unwrap_or(' ');
    if !regex::SEPARATORS.contains(&separator) {
        return Err(ExportError::Separator(separator));
    }
    let label = match (&options.label, &model.form) {
        (Some(name), _) => model.labels.iter().position(|known| known == name),
        (None, Form::Rules(list)) if model.labels.len() == 2 => Some(1 - list.otherwise.index()),
        (None, Form::Rules(_)) => None,
        (None, Form::Scorecard(_)) => return Err(export::ExportError::Scorecard.into()),
    };
    let label = label.ok_or_else(|| ExportError::LabelNeeded(model.labels.clone()))?;
    let expression = regex::expression(model, Label(label as u32), separator)?;
    let tools = if expression.needs_perl { "grep -P" } else { "grep -E or grep -P" };
    let note = format!("with {tools}, it matches the lines labelled {:?}", model.labels[label]);
    Ok(Export { text: expression.text + "\n", note: Some(note) })
}
