//! Choosing the columns of a table: those that are named, and else those with the usual names.

use super::columns::{Header, names_owner};
use super::layout::{Layout, Shape};
use super::lists::{self, ListStyle};
use super::plan::Purpose;
use super::time::TimeRules;
use super::{Fault, Format, ReadError, Reading};

/// The settings that each say where the events are.
const SOURCES: [&str; 3] = ["event", "message", "sequence"];

/// Fills in an empty `layout` with the columns of `header`.
pub(super) fn choose<'a>(mut layout: Layout<'a>, header: &Header) -> Result<Layout<'a>, ReadError> {
    let (plan, format) = (layout.input.plan, layout.input.format);
    let mut chooser =
        Chooser { header, reading: &plan.reading, guessing: true, guessed: Vec::new() };
    let chosen = match plan.purpose {
        Purpose::Labels => chooser.for_labels(&mut layout),
        _ => chooser.for_events(&mut layout),
    };
    let Err(fault) = chosen else {
        // The columns of a log are not the user's, unless a format of lines names them.
        if format != Format::Log || plan.reading.line_format.is_some() {
            layout.guessed = chooser.guessed;
        }
        return Ok(layout);
    };
    let fault = match (fault, header.names.iter().find(|name| TimeRules::is_date(name))) {
        (Fault::ColumnNeeded { .. } | Fault::NoSuchColumn { .. }, Some(date)) => {
            Fault::NoHeader(date.clone())
        }
        (fault, _) => fault,
    };
    Err(fault.at(layout.input.place))
}

struct Chooser<'a> {
    header: &'a Header,
    reading: &'a Reading,
    /// Whether columns that are not named are recognised by their usual names.
    guessing: bool,
    guessed: Vec<(&'static str, String)>,
}

impl Chooser<'_> {
    fn for_events(&mut self, layout: &mut Layout) -> Result<(), Fault> {
        let reading = self.reading;
        let case = self.named("case", reading.case.as_slice())?;
        self.guessing = case.is_none() || layout.is_ordered();
        self.events(layout)?;
        let whole_cases = layout.sequence.is_some();
        let has_cases = self.cases(layout, case)?;
        layout.time = match self.named("time", &reading.time)? {
            Some(columns) if reading.inherits("time") && self.has_gained_date(&columns) => {
                self.guess("time")
            }
            Some(columns) => columns,
            None if !whole_cases && (self.guessing || reading.inherits("time")) => {
                self.guess_time(layout)
            }
            None => Vec::new(),
        };
        layout.group = self.named("group", reading.group.as_slice())?.unwrap_or_default().pop();
        layout.bad_text = self.text(layout).filter(|_| reading.bad_line.is_some());
        self.label(layout)?;

        if !has_cases && layout.input.format == Format::Log {
            return Err(Fault::CaseNeeded);
        } else if !has_cases {
            return Err(self.lacking("case", layout));
        } else if !whole_cases && layout.message.is_none() && layout.event.is_empty() {
            return Err(self.lacking("event", layout));
        } else if self.has_lost_time(layout) {
            return Err(self.lacking("time", layout));
        }
        layout.shape = Shape {
            whole_cases,
            ids: !whole_cases || layout.case.is_some(),
            times: !layout.time.is_empty(),
            labels: layout.label.or(layout.bad_text).is_some() || layout.input.own_label.is_some(),
            groups: layout.group.is_some(),
            messages: layout.message.is_some(),
        };
        Ok(())
    }

    fn events(&mut self, layout: &mut Layout) -> Result<(), Fault> {
        let (reading, header) = (self.reading, self.header);
        let event = self.named("event", &reading.event)?;
        let message = self.named("message", reading.message.as_slice())?;
        let sequence = self.named("sequence", reading.sequence.as_slice())?;
        let mut sources = [event, message, sequence].map(Option::unwrap_or_default);
        let was_inherited = SOURCES.iter().any(|setting| reading.inherits(setting));
        if sources.iter().all(Vec::is_empty) && (self.guessing || was_inherited) {
            // A model of messages has no use for a column of event names beside them.
            for source in if reading.templates.is_empty() { [0, 2, 1] } else { [1, 0, 2] } {
                sources[source] = self.guess(SOURCES[source]);
                if !sources[source].is_empty() {
                    break;
                }
            }
        }
        let [event, message, sequence] = sources;
        let lists = match event[..] {
            [column] if header.holds_lists(column) => Some(column),
            _ => sequence.first().copied(),
        };
        match lists {
            Some(column) => {
                layout.sequence = Some((column, ListStyle::of(header.values(column))));
                layout.needs_brackets = lists::are_bracketed(header.values(column));
            }
            None => (layout.event, layout.message) = (event, message.first().copied()),
        }
        Ok(())
    }

    /// Settles which rows make a case, and says whether anything does.
    fn cases(&mut self, layout: &mut Layout, named: Option<Vec<usize>>) -> Result<bool, Fault> {
        let reading = self.reading;
        let (is_log, whole_cases) = (layout.input.format == Format::Log, layout.sequence.is_some());
        let has_pattern = reading.case_pattern.is_some()
            && (layout.message.is_some() || is_log || !reading.inherits("case_pattern"));
        layout.case_per_file = reading.case_per_file && !whole_cases;
        layout.case = match named {
            Some(columns) => columns.first().copied(),
            None if has_pattern || layout.case_per_file => None,
            None if whole_cases => self.guess("case").pop().or(self.header.position("id")?),
            None => self.guess("case").pop().filter(|&column| !self.widens_cases(column)),
        };
        layout.id_text = layout.case.or(self.text(layout)).filter(|_| has_pattern && !whole_cases);
        let is_cut_up = reading.idle.or(reading.chunk).is_some();
        let has_cases = layout.case.or(layout.id_text).is_some() || whole_cases || is_cut_up;
        let are_several = matches!(layout.input.plan.purpose, Purpose::Cases { files: 2.. });
        layout.case_per_file |= !has_cases && is_log && are_several;
        Ok(has_cases || layout.case_per_file)
    }

    /// Whether `column` would put a user in the place of the cases that a model learnt from.
    fn widens_cases(&self, column: usize) -> bool {
        let saved = self.reading.case.as_deref().filter(|_| self.reading.inherits("case"));
        saved.is_some_and(|saved| !names_owner(saved)) && names_owner(&self.header.names[column])
    }

    /// Whether a model's column of times now holds times of day, with the dates beside it.
    fn has_gained_date(&self, columns: &[usize]) -> bool {
        matches!(self.header.usual("time")[..], [_, time] if columns == [time])
    }

    fn guess_time(&mut self, layout: &Layout) -> Vec<usize> {
        let mut columns = self.header.usual("time");
        if let Some(case) = layout.case.filter(|_| columns.is_empty() && !layout.is_ordered()) {
            columns = self.header.times_by_content(case);
        }
        self.note_guess("time", columns)
    }

    /// The column that regular expressions are tried on.
    fn text(&self, layout: &Layout) -> Option<usize> {
        let line = self.header.position("line").ok().flatten();
        let line = line.filter(|_| layout.input.format == Format::Log);
        line.or(layout.message).or(layout.event.first().copied())
    }

    /// Whether the order of rows would silently stand in for the times that a model learnt from.
    fn has_lost_time(&self, layout: &Layout) -> bool {
        self.reading.inherits("time")
            && self.reading.time.iter().any(|name| !name.is_empty())
            && layout.time.is_empty()
            && layout.sequence.is_none()
            && !layout.is_ordered()
            && (0..layout.names.len()).any(|column| !layout.uses(column))
    }

    /// The fault of a `setting` that is needed, with the settings that would probably do.
    fn lacking(&self, setting: &'static str, layout: &Layout) -> Fault {
        let guess = |setting| self.guessed.iter().find(|(name, _)| *name == setting);
        let given = |setting, columns: &[usize]| {
            (setting, if guess(setting).is_some() { Vec::new() } else { columns.to_vec() })
        };
        let mut likely = self.header.suggest(&[
            given("case", layout.case.as_slice()),
            given("event", &layout.event),
            given("time", &layout.time),
            ("label", layout.label.into_iter().collect()),
        ]);
        // A command that lacks the very column in question is not worth suggesting.
        match likely.iter().any(|&(name, _)| name == setting || name == "sequence") {
            true => likely.extend(guess("label").cloned()),
            false => likely.clear(),
        }
        Fault::ColumnNeeded { setting, columns: layout.names.clone(), likely }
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

    /// In a file of labels, the ids may be in the first named column and the labels in the only other.
    fn for_labels(&mut self, layout: &mut Layout) -> Result<(), Fault> {
        let (reading, width) = (self.reading, self.header.names.len());
        let label = self
            .named("label", reading.label.as_slice())?
            .unwrap_or_else(|| self.guess("label"))
            .pop();
        let case = self
            .named("case", reading.case.as_slice())?
            .unwrap_or_else(|| self.header.usual("case"))
            .pop();
        let mut free: Vec<_> = (0..width).filter(|&column| Some(column) != label).collect();
        if free.len() > 1 + usize::from(label.is_none()) {
            free.retain(|&column| !self.header.is_index(column));
        }
        let case = case.or(self.header.position("id")?).unwrap_or_else(|| {
            layout.guesses_ids = width > 2;
            free.first().copied().unwrap_or(0)
        });
        let is_filled = |column| self.header.values(column).next().is_some();
        let others: Vec<_> = (0..width)
            .filter(|&column| column != case && is_filled(column) && !self.header.is_index(column))
            .collect();
        layout.case = Some(case);
        layout.label = match (label, &others[..]) {
            (Some(label), _) if label != case => Some(label),
            (_, []) => None,
            (None, &[label]) => Some(label),
            _ => {
                return Err(Fault::ColumnNeeded {
                    setting: "label",
                    columns: layout.names.clone(),
                    likely: Vec::new(),
                });
            }
        };
        layout.shape = Shape { ids: true, labels: layout.label.is_some(), ..Shape::default() };
        Ok(())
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
        self.note_guess(setting, self.header.usual(setting))
    }

    fn note_guess(&mut self, setting: &'static str, columns: Vec<usize>) -> Vec<usize> {
        self.guessed
            .extend(columns.iter().map(|&column| (setting, self.header.names[column].clone())));
        columns
    }
}
