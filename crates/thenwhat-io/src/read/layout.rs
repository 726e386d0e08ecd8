//! Which column of a file plays which part.

use thenwhat::data::{Clock, Span};
use thenwhat::monitor::Breaks;

use super::columns::Header;
use super::lists::{self, ListStyle};
use super::plan::{Plan, Purpose};
use super::time::TimeRules;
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
        let place = self.place.clone();
        let chooser =
            Chooser { header, reading: &self.plan.reading, guessing: true, guessed: Vec::new() };
        let layout = Layout::empty(self, header.names.clone());
        let layout = match layout.input.plan.purpose {
            Purpose::Labels => chooser.for_labels(layout),
            _ => chooser.for_events(layout),
        };
        let date = || header.names.iter().find(|name| TimeRules::is_date(name));
        layout.map_err(|fault| match (&fault, date()) {
            (Fault::ColumnNeeded { .. } | Fault::NoSuchColumn { .. }, Some(date)) => {
                Fault::NoHeader(date.clone()).at(place)
            }
            _ => fault.at(place),
        })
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

struct Chooser<'a> {
    header: &'a Header,
    reading: &'a Reading,
    /// Whether columns that are not named are recognised by their usual names.
    guessing: bool,
    guessed: Vec<(&'static str, String)>,
}

impl Chooser<'_> {
    fn for_events<'a>(mut self, mut layout: Layout<'a>) -> Result<Layout<'a>, Fault> {
        let (reading, header) = (self.reading, self.header);
        let is_log = layout.input.format == Format::Log;
        let named_case = self.named("case", reading.case.as_slice())?;
        self.guessing = named_case.is_none() || layout.is_ordered();

        let event = self.named("event", &reading.event)?;
        let message = self.named("message", reading.message.as_slice())?;
        let sequence = self.named("sequence", reading.sequence.as_slice())?;
        let mut sources = [event, message, sequence].map(Option::unwrap_or_default);
        let was_inherited =
            ["event", "message", "sequence"].iter().any(|setting| reading.inherits(setting));
        if sources.iter().all(Vec::is_empty) && (self.guessing || was_inherited) {
            // A model of messages has no use for a column of event names beside them.
            let order = if reading.templates.is_empty() { [0, 2, 1] } else { [1, 0, 2] };
            for source in order {
                sources[source] = self.guess(["event", "message", "sequence"][source]);
                if !sources[source].is_empty() {
                    break;
                }
            }
        }
        if matches!(sources[0][..], [column] if header.holds_lists(column)) {
            sources.swap(0, 2);
        }
        let [event, message, sequence] = sources;
        layout.sequence =
            sequence.first().map(|&column| (column, ListStyle::of(header.values(column))));
        layout.needs_brackets =
            sequence.first().is_some_and(|&column| lists::are_bracketed(header.values(column)));
        if layout.sequence.is_none() {
            (layout.event, layout.message) = (event, message.first().copied());
        }
        let whole_cases = layout.sequence.is_some();
        let line = header.position("line").ok().flatten().filter(|_| is_log);
        let text = line.or(layout.message).or(layout.event.first().copied());

        let has_pattern = reading.case_pattern.is_some()
            && (layout.message.is_some() || is_log || !reading.inherits("case_pattern"));
        layout.case_per_file = reading.case_per_file && !whole_cases;
        layout.case = match named_case {
            Some(columns) => columns.first().copied(),
            None if has_pattern || layout.case_per_file => None,
            None if whole_cases => self.guess("case").pop().or(header.position("id")?),
            None => self.guess("case").pop(),
        };
        layout.id_text = layout.case.or(text).filter(|_| has_pattern && !whole_cases);
        let is_cut_up = reading.idle.is_some() || reading.chunk.is_some();
        let mut has_cases = layout.case.is_some()
            || layout.id_text.is_some()
            || layout.case_per_file
            || whole_cases
            || is_cut_up;
        if !has_cases
            && is_log
            && matches!(layout.input.plan.purpose, Purpose::Cases { files: 2.. })
        {
            (layout.case_per_file, has_cases) = (true, true);
        }

        layout.time = match self.named("time", &reading.time)? {
            Some(columns) => columns,
            None if whole_cases => Vec::new(),
            None if self.guessing || reading.inherits("time") => self.guess("time"),
            None => Vec::new(),
        };
        layout.group =
            self.named("group", reading.group.as_slice())?.and_then(|mut columns| columns.pop());
        layout.bad_text = text.filter(|_| reading.bad_line.is_some());
        self.label(&mut layout)?;

        let has_events = whole_cases || layout.message.is_some() || !layout.event.is_empty();
        // Row order would silently stand in for the times that the model learnt from.
        let lost_time = reading.inherits("time")
            && layout.time.is_empty()
            && !whole_cases
            && !layout.is_ordered()
            && reading.time.iter().any(|name| !name.is_empty())
            && (0..header.names.len()).any(|column| !layout.uses(column));
        if !has_cases && is_log {
            return Err(Fault::CaseNeeded);
        }
        if let Some((setting, _)) =
            [("case", !has_cases), ("event", !has_events), ("time", lost_time)]
                .into_iter()
                .find(|(_, lacks)| *lacks)
        {
            let given = |setting, columns: Vec<usize>| {
                (
                    setting,
                    if self.guessed.iter().any(|(name, _)| *name == setting) {
                        Vec::new()
                    } else {
                        columns
                    },
                )
            };
            let known = [
                given("case", layout.case.into_iter().collect()),
                given("event", layout.event.clone()),
                given("time", layout.time.clone()),
                ("label", layout.label.into_iter().collect()),
            ];
            let mut likely = header.suggest(&known);
            // A command that lacks the very column in question is not worth suggesting.
            if !likely.iter().any(|&(name, _)| name == setting || name == "sequence") {
                likely.clear();
            }
            let label = self.guessed.iter().find(|(name, _)| *name == "label");
            likely.extend(label.filter(|_| !likely.is_empty()).cloned());
            return Err(Fault::ColumnNeeded { setting, columns: layout.names, likely });
        }

        layout.shape = Shape {
            whole_cases,
            ids: !whole_cases || layout.case.is_some(),
            times: !layout.time.is_empty(),
            labels: layout.label.is_some()
                || layout.bad_text.is_some()
                || layout.input.own_label.is_some(),
            groups: layout.group.is_some(),
            messages: layout.message.is_some(),
        };
        if !is_log || reading.line_format.is_some() {
            layout.guessed = self.guessed;
        }
        Ok(layout)
    }

    fn label(&mut self, layout: &mut Layout) -> Result<(), Fault> {
        let reading = self.reading;
        if reading.labels.is_some() || layout.input.plan.purpose == Purpose::Stream {
            return Ok(());
        }
        let is_open = reading.outcome_settings().iter().all(|&setting| setting == "label");
        layout.label = match self.named("label", reading.label.as_slice())? {
            Some(mut columns) => columns.pop(),
            None if is_open && (self.guessing || reading.inherits("label")) => {
                self.guess("label").pop()
            }
            None => None,
        };
        Ok(())
    }

    /// In a file of labels, the ids may be in the first column and the labels in the only other.
    fn for_labels<'a>(mut self, mut layout: Layout<'a>) -> Result<Layout<'a>, Fault> {
        let (reading, width) = (self.reading, self.header.names.len());
        let label = self
            .named("label", reading.label.as_slice())?
            .unwrap_or_else(|| self.guess("label"))
            .pop();
        let case = self
            .named("case", reading.case.as_slice())?
            .unwrap_or_else(|| self.header.usual("case"))
            .pop();
        let case = case
            .or(self.header.position("id")?)
            .or((0..width).find(|&column| Some(column) != label))
            .unwrap_or(0);
        let others: Vec<_> = (0..width)
            .filter(|&column| column != case && self.header.values(column).next().is_some())
            .collect();
        layout.case = Some(case);
        layout.label = match (label, &others[..]) {
            (Some(label), _) if label != case => Some(label),
            (_, []) => None,
            (None, &[label]) => Some(label),
            _ => {
                return Err(Fault::ColumnNeeded {
                    setting: "label",
                    columns: layout.names,
                    likely: Vec::new(),
                });
            }
        };
        layout.shape = Shape { ids: true, labels: layout.label.is_some(), ..Shape::default() };
        layout.guessed = self.guessed;
        Ok(layout)
    }

    /// The columns that a setting names. `None` if it is unset, or a model's that does not fit.
    fn named(&self, setting: &'static str, names: &[String]) -> Result<Option<Vec<usize>>, Fault> {
        let mut columns = Vec::new();
        for name in names.iter().filter(|name| !name.is_empty()) {
            match self.header.position(name)? {
                Some(column) => columns.push(column),
                None if self.reading.inherits(setting) => return Ok(None),
                None => {
                    return Err(Fault::NoSuchColumn {
                        setting,
                        name: name.clone(),
                        columns: self.header.names.clone(),
                    });
                }
            }
        }
        Ok((!names.is_empty()).then_some(columns))
    }

    fn guess(&mut self, setting: &'static str) -> Vec<usize> {
        let columns = self.header.usual(setting);
        self.guessed
            .extend(columns.iter().map(|&column| (setting, self.header.names[column].clone())));
        columns
    }
}
