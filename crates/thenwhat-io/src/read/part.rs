//! Rows, encoded column by column. Every format's rows go through here, a block at a time.

use std::borrow::Cow;

use regex::Regex;
use thenwhat::data::{Names, Time};
use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::error::excerpt;
use super::layout::Layout;
use super::lists::{ListStyle, inside_brackets};
use super::place::Lines;
use super::plan::Purpose;
use super::time::{Evidence, NO_TIME, TimeRules};
use super::{Fault, ReadError, Skip, templates};

/// The code of an empty cell.
pub(crate) const NONE: u32 = u32::MAX;
/// The labels of cases that one bad row makes bad.
pub(crate) const NORMAL: &str = "normal";
pub(crate) const ANOMALY: &str = "anomaly";

/// `text` with its accents composed, so that `é` is one name however it was typed.
#[inline]
pub(crate) fn composed(text: &str) -> Cow<'_, str> {
    #[inline(never)]
    fn beyond_ascii(text: &str) -> Cow<'_, str> {
        if is_nfc(text) { text.into() } else { text.nfc().collect::<String>().into() }
    }
    if text.is_ascii() { text.into() } else { beyond_ascii(text) }
}

/// A column with few distinct values.
#[derive(Debug, Default)]
pub(crate) struct Coded {
    pub names: Names,
    pub codes: Vec<u32>,
}

impl Coded {
    #[inline]
    pub fn push(&mut self, value: &str) {
        self.codes.push(if value.is_empty() { NONE } else { self.names.intern(value) });
    }

    pub fn append(&mut self, later: &Coded) {
        let codes: Vec<_> =
            later.names.iter().map(|name| self.names.intern(&composed(name))).collect();
        self.codes.extend(
            later.codes.iter().map(|&code| codes.get(code as usize).copied().unwrap_or(NONE)),
        );
    }

    /// Gives each value a new name, or none. Names that no cell has are forgotten.
    pub fn rename<'a>(&mut self, mut new_name: impl FnMut(&str) -> Option<Cow<'a, str>>) {
        let old = std::mem::take(&mut self.names);
        let mut renamed = vec![None; old.len()];
        for code in self.codes.iter_mut().filter(|code| **code != NONE) {
            *code = *renamed[*code as usize].get_or_insert_with(|| {
                new_name(old.name(*code)).map_or(NONE, |name| self.names.intern(&name))
            });
        }
    }
}

/// How many rows were passed over for each reason, and the line of the first.
pub(crate) type Skipped = Vec<(Skip, u64, u64)>;

/// Some consecutive rows of one file.
#[derive(Debug, Default)]
pub(crate) struct Part {
    pub lines: Lines,
    /// Case ids are numbered later and only once, since a block may hold few repeats.
    ids: String,
    id_ends: Vec<usize>,
    pub events: Coded,
    /// Where the events of each row end, if rows are whole cases.
    pub ends: Vec<usize>,
    pub times: Vec<Time>,
    pub evidence: Evidence,
    pub labels: Coded,
    pub groups: Coded,
    pub skipped: Skipped,
    pub rejected: Vec<ReadError>,
}

impl Part {
    /// The case id of each row.
    pub fn ids(&self) -> impl Iterator<Item = &str> + Clone {
        self.id_ends
            .iter()
            .scan(0, |start, &end| Some(&self.ids[std::mem::replace(start, end)..end]))
    }

    pub fn skip(&mut self, reason: Skip, line: u64) {
        match self.skipped.iter_mut().find(|(known, ..)| *known == reason) {
            Some((_, rows, _)) => *rows += 1,
            None => self.skipped.push((reason, 1, line)),
        }
    }
}

/// One row of a table.
pub(crate) trait Row {
    /// The text of a cell without the spaces around it. A missing cell is empty.
    fn text(&self, column: usize) -> &str;

    /// The nanoseconds in a cell of a type for times, and whether they are in UTC.
    fn time(&self, _column: usize) -> Option<(Time, bool)> {
        None
    }

    /// The items in a cell of a type for lists.
    fn list(&self, _column: usize) -> Option<Vec<Cow<'_, str>>> {
        None
    }
}

impl<S: AsRef<str>> Row for [S] {
    #[inline]
    fn text(&self, column: usize) -> &str {
        self.get(column).map_or("", |cell| trimmed(cell.as_ref()))
    }
}

/// `cell` without spaces, or the NULs of a fixed-width export, around it.
#[inline(always)]
pub(crate) fn trimmed(cell: &str) -> &str {
    let is_plain = |byte: Option<&u8>| byte.is_some_and(u8::is_ascii_graphic);
    match is_plain(cell.as_bytes().first()) && is_plain(cell.as_bytes().last()) {
        true => cell,
        false => without_padding(cell),
    }
}

#[inline(never)]
fn without_padding(cell: &str) -> &str {
    cell.trim_matches(|c: char| c.is_whitespace() || c == '\0' || c == '\u{feff}')
}

/// Turns rows into a [`Part`].
pub(crate) struct Writer<'a> {
    layout: &'a Layout<'a>,
    pub part: Part,
    // Copies, so that threads do not share their scratch space.
    case_pattern: Option<Regex>,
    bad_line: Option<Regex>,
    /// What goes before each id, to keep apart cases of different labels that are numbered alike.
    id_prefix: String,
    scratch: String,
}

impl<'a> Writer<'a> {
    pub fn new(layout: &'a Layout<'a>) -> Self {
        let input = &layout.input;
        let shares_ids = matches!(input.plan.purpose, Purpose::Cases { files: 2.. })
            && !layout.shape.whole_cases
            && (layout.case.is_some() || layout.id_text.is_some());
        Self {
            layout,
            part: Part::default(),
            case_pattern: input.plan.case_pattern.clone(),
            bad_line: input.plan.bad_line.clone(),
            id_prefix: input
                .own_label
                .as_ref()
                .filter(|_| shares_ids)
                .map_or(String::new(), |label| format!("{label}/")),
            scratch: String::new(),
        }
    }

    /// Takes in a row of a table.
    #[inline]
    pub fn push(&mut self, line: u64, row: &(impl Row + ?Sized)) -> Result<(), ReadError> {
        let pushed = match self.layout.sequence {
            None => self.push_event(line, row),
            Some((column, style)) => self.push_list(line, row, column, style),
        };
        pushed.or_else(|fault| self.reject(line, fault))
    }

    /// Takes in a line that goes on from the one before, which gave the rows from `first_row` on.
    pub fn push_continuation(&mut self, line: u64, text: &str, first_row: usize) {
        self.part.skip(Skip::Unformatted, line);
        if self.layout.bad_text.is_some() && self.is_bad(text) {
            let Coded { names, codes } = &mut self.part.labels;
            codes[first_row..].fill(names.intern(ANOMALY));
        }
    }

    fn is_bad(&self, text: &str) -> bool {
        self.bad_line.as_ref().is_some_and(|pattern| pattern.is_match(text))
    }

    /// Refuses the input for a fault in one row, unless such rows are to be left out.
    #[cold]
    pub fn reject(&mut self, line: u64, fault: Fault) -> Result<(), ReadError> {
        let error = fault.at(self.layout.input.place.at(line));
        if !self.layout.input.plan.is_lenient() {
            return Err(error);
        }
        self.part.rejected.push(error);
        Ok(())
    }

    /// Ends a row that is a whole case, whose events and times are already in the part.
    #[inline]
    pub fn end_case(&mut self, line: u64, id: &str, label: &str) {
        self.part.ends.push(self.part.events.codes.len());
        self.end_row(line, id, label, "");
    }

    #[inline(always)]
    fn end_row(&mut self, line: u64, id: &str, label: &str, group: &str) {
        let (shape, part) = (self.layout.shape, &mut self.part);
        part.lines.push(line);
        if shape.ids {
            if !self.id_prefix.is_empty() {
                part.ids.push_str(&self.id_prefix);
            }
            part.ids.push_str(&composed(id));
            part.id_ends.push(part.ids.len());
        }
        if shape.labels {
            part.labels.push(self.layout.input.own_label.as_deref().unwrap_or(label));
        }
        if shape.groups {
            part.groups.push(group);
        }
    }

    #[inline]
    fn push_event(&mut self, line: u64, row: &(impl Row + ?Sized)) -> Result<(), Fault> {
        let layout = self.layout;
        let Some(column) = layout.id_text else {
            let id = layout.case.map_or(&*layout.input.place.file, |column| row.text(column));
            return self.push_for_case(line, row, id);
        };
        // One line may speak of several cases, as when a server deletes many blocks at once.
        let ids = self
            .case_pattern
            .as_ref()
            .map_or(Vec::new(), |pattern| ids_in(row.text(column), pattern));
        if ids.is_empty() {
            let is_bad = layout.bad_text.is_some_and(|column| self.is_bad(row.text(column)));
            self.part.skip(if is_bad { Skip::BadWithoutCase } else { Skip::NoCase }, line);
        }
        ids.into_iter().try_for_each(|id| self.push_for_case(line, row, id))
    }

    #[inline]
    fn push_for_case(
        &mut self,
        line: u64,
        row: &(impl Row + ?Sized),
        id: &str,
    ) -> Result<(), Fault> {
        let layout = self.layout;
        if id.is_empty() {
            self.part.skip(Skip::NoCase, line);
            return Ok(());
        }
        if layout.shape.times {
            let time = self.time(row)?;
            self.part.times.push(time);
        }
        let event = match (&layout.event[..], layout.message) {
            (&[column], None) => row.text(column),
            _ => event_name(layout, row, &mut self.scratch),
        };
        self.part.events.push(event);
        if event.is_empty() && layout.input.plan.purpose != Purpose::Labels {
            self.part.skip(Skip::NoEvent, line);
        }
        let cell = |column: Option<usize>| column.map_or("", |column| row.text(column));
        let label = match layout.bad_text {
            Some(column) if self.is_bad(row.text(column)) => ANOMALY,
            Some(_) => NORMAL,
            None => cell(layout.label),
        };
        self.end_row(line, id, label, cell(layout.group));
        Ok(())
    }

    #[inline]
    fn time(&mut self, row: &(impl Row + ?Sized)) -> Result<Time, Fault> {
        let (layout, part) = (self.layout, &mut self.part);
        let (rules, index) = (&layout.input.plan.times, part.times.len());
        let text = match layout.time[..] {
            [column] => match row.time(column) {
                Some((ticks, zoned)) => {
                    let ticks = rules.typed(ticks, zoned, index, &mut part.evidence);
                    return ticks.ok_or_else(|| Fault::BadTime {
                        column: layout.time_name(),
                        value: row.text(column).into(),
                    });
                }
                None => row.text(column),
            },
            _ => join(layout.time.iter().map(|&column| row.text(column)), ' ', &mut self.scratch),
        };
        match rules.parse(text, index, &mut part.evidence) {
            Some(ticks) => Ok(ticks),
            None if layout.input.plan.purpose == Purpose::Stream && TimeRules::is_date(text) => {
                Err(Fault::UnsureTime { column: layout.time_name(), value: excerpt(text) })
            }
            None if !text.is_empty() => {
                Err(Fault::BadTime { column: layout.time_name(), value: excerpt(text) })
            }
            None if event_name(layout, row, &mut self.scratch).is_empty() => Ok(NO_TIME),
            None => Err(Fault::NoTime(layout.time_name())),
        }
    }

    fn push_list(
        &mut self,
        line: u64,
        row: &(impl Row + ?Sized),
        column: usize,
        style: ListStyle,
    ) -> Result<(), Fault> {
        let (layout, part) = (self.layout, &mut self.part);
        let items = |column, style: ListStyle| {
            row.list(column).unwrap_or_else(|| style.split(row.text(column)))
        };
        // A spreadsheet cuts a long cell short, and may add a row of totals.
        let text = row.text(column);
        if layout.needs_brackets && !text.is_empty() && inside_brackets(text).is_none() {
            return Err(Fault::NotAList(excerpt(text)));
        }
        let events = items(column, style);
        if let Some(&column) = layout.time.first() {
            let times =
                items(column, if style == ListStyle::Letters { ListStyle::Spaces } else { style });
            if times.len() != events.len() {
                return Err(Fault::UnevenLists { events: events.len(), times: times.len() });
            }
            let before = part.times.len();
            for text in times {
                let Some(ticks) =
                    layout.input.plan.times.parse(&text, part.times.len(), &mut part.evidence)
                else {
                    part.times.truncate(before);
                    part.evidence.truncate(before);
                    return Err(Fault::BadTime {
                        column: layout.time_name(),
                        value: excerpt(&text),
                    });
                };
                part.times.push(ticks);
            }
        }
        events.iter().for_each(|event| part.events.push(trimmed(event)));
        part.ends.push(part.events.codes.len());
        let cell = |column: Option<usize>| column.map_or("", |column| row.text(column));
        self.end_row(line, cell(layout.case), cell(layout.label), cell(layout.group));
        Ok(())
    }
}

/// The name of a row's event when it is made of several cells, or of a message.
fn event_name<'s>(layout: &Layout, row: &(impl Row + ?Sized), scratch: &'s mut String) -> &'s str {
    join(layout.event.iter().map(|&column| row.text(column)), '+', scratch);
    if let Some(column) = layout.message {
        templates::append_masked(row.text(column), scratch);
    }
    scratch
}

fn join<'a>(cells: impl Iterator<Item = &'a str>, between: char, joined: &mut String) -> &str {
    joined.clear();
    for cell in cells.filter(|cell| !cell.is_empty()) {
        joined.extend((!joined.is_empty()).then_some(between));
        joined.push_str(cell);
    }
    joined
}

/// The distinct ids that `pattern` finds in `text`.
fn ids_in<'t>(text: &'t str, pattern: &Regex) -> Vec<&'t str> {
    let mut ids: Vec<_> = match pattern.captures_len() {
        1 => pattern.find_iter(text).map(|found| found.as_str()).collect(),
        _ => pattern
            .captures_iter(text)
            .filter_map(|groups| Some(groups.iter().skip(1).flatten().next()?.as_str()))
            .collect(),
    };
    ids.retain(|id| !id.is_empty());
    if ids.len() > 1 {
        let mut seen = foldhash::HashSet::default();
        ids.retain(|&id| seen.insert(id));
    }
    ids
}
