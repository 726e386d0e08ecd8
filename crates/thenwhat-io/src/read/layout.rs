//! Which column of a file plays which part.

use thenwhat::data::{Clock, Span};
use thenwhat::monitor::Breaks;

use super::chooser::choose;
use super::columns::Header;
use super::lists::ListStyle;
use super::plan::{Plan, Purpose};
use super::{Fault, Format, Place, ReadError, Reading, Ties};

/// One file that is about to be read.
#[derive(Clone)]
pub(crate) struct Input<'a> {
    pub plan: &'a Plan,
    pub place: Place,
    pub format: Format,
    /// The label that its path gives to all its cases.
    pub own_label: Option<String>,
}

/// The parts that the columns of one file play.
#[derive(Clone)]
pub(crate) struct Layout<'a> {
    pub input: Input<'a>,
    pub names: Vec<String>,
    pub case: Option<usize>,
    pub event: Vec<usize>,
    pub message: Option<usize>,
    pub sequence: Option<(usize, ListStyle)>,
    /// Whether that column's lists are in brackets, so that a cell without them is at fault.
    pub needs_brackets: bool,
    pub time: Vec<usize>,
    pub label: Option<usize>,
    pub group: Option<usize>,
    /// The text in which `case_pattern` looks for ids.
    pub id_text: Option<usize>,
    /// The text that `bad_line` is tried on.
    pub bad_text: Option<usize>,
    pub case_per_file: bool,
    /// Whether, in a file of labels, one of several columns was taken for the ids by its place.
    pub guesses_ids: bool,
    pub shape: Shape,
    pub guessed: Vec<(&'static str, String)>,
}

/// What the rows of a file give. Files that are read together must agree on it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Shape {
    /// A row is a whole case, not one event.
    pub whole_cases: bool,
    pub ids: bool,
    pub times: bool,
    pub labels: bool,
    pub groups: bool,
    /// Event names are messages, still to be given templates.
    pub messages: bool,
}

impl<'a> Input<'a> {
    /// The layout of a format without columns, whose rows are whole cases.
    pub fn without_columns(mut self, shape: Shape) -> Result<Layout<'a>, ReadError> {
        let reading = &self.plan.reading;
        let settings = [
            ("case", reading.case.is_some()),
            ("event", !reading.event.is_empty()),
            ("time", reading.time.iter().any(|name| !name.is_empty())),
            ("label", reading.outcome_settings().contains(&"label")),
            ("group", reading.group.is_some()),
            ("bad_line", reading.bad_line.is_some()),
        ];
        if let Some((setting, _)) =
            settings.iter().find(|(name, is_set)| *is_set && !reading.inherits(name))
        {
            return Err(
                Fault::DoesNotApply { setting, to: "a file without columns" }.at(self.place)
            );
        }
        if shape.labels && reading.inherits("label_by") {
            self.own_label = None;
        }
        let shape =
            Shape { whole_cases: true, labels: shape.labels || self.own_label.is_some(), ..shape };
        Ok(Layout { shape, ..Layout::empty(self, Vec::new()) })
    }

    /// The error for a file that breaks the rules of its format.
    pub fn malformed(&self, cause: impl std::fmt::Display) -> ReadError {
        Fault::malformed(self.format, cause).at(self.place.clone())
    }

    /// The layout of a table.
    pub fn with_columns(self, header: &Header) -> Result<Layout<'a>, ReadError> {
        choose(Layout::empty(self, header.names.clone()), header)
    }
}

impl<'a> Layout<'a> {
    fn empty(input: Input<'a>, names: Vec<String>) -> Self {
        Self {
            input,
            names,
            case: None,
            event: Vec::new(),
            message: None,
            sequence: None,
            needs_brackets: false,
            time: Vec::new(),
            label: None,
            group: None,
            id_text: None,
            bad_text: None,
            case_per_file: false,
            guesses_ids: false,
            shape: Shape::default(),
            guessed: Vec::new(),
        }
    }

    /// The columns that every row must reach.
    pub fn needed(&self) -> impl Iterator<Item = usize> {
        let single = [self.case, self.message, self.sequence.map(|(column, _)| column)];
        single.into_iter().flatten().chain(self.event.iter().chain(&self.time).copied())
    }

    /// Whether anything is read from `column`.
    pub fn uses(&self, column: usize) -> bool {
        self.needed().chain(self.label).chain(self.group).any(|used| used == column)
    }

    /// The names of the columns from which anything is read.
    pub fn used_names(&self) -> impl Iterator<Item = &String> {
        self.names.iter().enumerate().filter(|&(column, _)| self.uses(column)).map(|(_, name)| name)
    }

    /// What the time is called in messages.
    pub fn time_name(&self) -> String {
        self.time.iter().map(|&column| &*self.names[column]).collect::<Vec<_>>().join(" ")
    }

    /// Whether the order of the rows is that of the events by the rules of the format.
    pub fn is_ordered(&self) -> bool {
        matches!(self.input.format, Format::Xes | Format::Log)
    }

    /// Whether the rows are sorted by time, which an ordered format is only on request.
    pub fn sorts_by_time(&self) -> bool {
        let plan = self.input.plan;
        let interleaved = matches!(plan.purpose, Purpose::Cases { files: 2.. })
            && self.input.format == Format::Log
            && !self.case_per_file;
        !self.is_ordered() || interleaved || !plan.reading.time.is_empty()
    }

    /// What equal times mean.
    pub fn ties(&self) -> Ties {
        let usual = if self.is_ordered() { Ties::RowOrder } else { Ties::Simultaneous };
        self.input.plan.reading.ties.unwrap_or(usual)
    }

    /// Where cases are cut into visits or chunks.
    pub fn breaks(&self, clock: Clock) -> Result<Breaks, Fault> {
        let reading = &self.input.plan.reading;
        if self.shape.whole_cases {
            let mut settings = [("idle", reading.idle), ("chunk", reading.chunk)].into_iter();
            return match settings.find(|(name, span)| span.is_some() && !reading.inherits(name)) {
                Some((setting, _)) => {
                    Err(Fault::DoesNotApply { setting, to: "rows that are whole cases" })
                }
                None => Ok(Breaks::default()),
            };
        }
        match (reading.idle, reading.chunk) {
            (Some(_), _) if clock == Clock::Position => return Err(Fault::NeedsTimes("idle")),
            (_, Some(Span::Duration(_))) if clock == Clock::Position => {
                return Err(Fault::NeedsTimes("chunk"));
            }
            (_, Some(chunk)) if chunk.ticks() == 0 => {
                return Err(Fault::setting("chunk", "0", "a chunk cannot be empty"));
            }
            (Some(idle), _) => {
                clock.check(idle).map_err(|cause| Fault::Span { setting: "idle", cause })?
            }
            _ => {}
        }
        Ok(Breaks { idle: reading.idle, chunk: reading.chunk })
    }

    /// The settings, with the columns as they were chosen.
    pub fn reading(&self) -> Reading {
        let mut reading = Reading { inherited: Vec::new(), ..self.input.plan.reading.clone() };
        let name = |column: &usize| self.names[*column].clone();
        reading.case = self.case.as_ref().map(name);
        reading.event = self.event.iter().map(name).collect();
        reading.message = self.message.as_ref().map(name);
        reading.sequence = self.sequence.map(|(column, _)| name(&column));
        reading.group = self.group.as_ref().map(name);
        reading.case_per_file = self.case_per_file;
        if self.sorts_by_time() && !self.time.is_empty() {
            reading.time = self.time.iter().map(name).collect();
        }
        if reading.labels.is_none() {
            reading.label = self.label.as_ref().map(name);
        }
        reading
    }
}
