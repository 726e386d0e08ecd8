//! The rows of all files, gathered in order.

use thenwhat::data::{Names, Time};

use super::layout::{Layout, Shape};
use super::part::{Coded, Part};
use super::place::Places;
use super::time::Evidence;
use super::{Fault, Note, ReadError, limits};

/// All the rows so far. Which of the columns are filled depends on the [`Shape`].
#[derive(Default)]
pub(crate) struct Table<'a> {
    /// The layout of the first file, which speaks for all.
    pub layout: Option<Layout<'a>>,
    pub places: Places,
    pub ids: UniqueIds,
    /// The case of each row, if rows are events.
    pub cases: Vec<u32>,
    pub events: Coded,
    pub ends: Vec<usize>,
    pub times: Vec<Time>,
    pub evidence: Evidence,
    pub labels: Coded,
    pub groups: Coded,
    pub notes: Vec<Note>,
}

impl<'a> Table<'a> {
    /// Starts on the rows of another file.
    pub fn begin(&mut self, layout: &Layout<'a>) -> Result<(), ReadError> {
        let first = self.layout.get_or_insert_with(|| layout.clone());
        if let Some(difference) = difference(layout.shape, first.shape) {
            return Err(Fault::UnlikeFiles(difference).at(layout.input.place.clone()));
        }
        self.places.files.push((self.places.lines.len(), layout.input.place.clone()));
        Ok(())
    }

    /// Adds the next rows of the file that was begun last.
    pub fn append(&mut self, part: Part) -> Result<(), ReadError> {
        let (_, file) = self.places.files.last().expect("a file was begun");
        if self.places.lines.len() + part.lines.len() > limits::ROWS {
            return Err(Fault::TooManyRows.at(file.clone()));
        }
        if part.ends.is_empty() {
            self.ids.names.intern_all(part.ids(), &mut self.cases);
        } else {
            part.ids().for_each(|id| _ = self.ids.add(id));
        }
        self.places.lines.append(&part.lines);
        self.ends.extend(part.ends.iter().map(|end| self.events.codes.len() + end));
        self.events.append(&part.events);
        self.labels.append(&part.labels);
        self.groups.append(&part.groups);
        self.evidence.append(part.evidence, self.times.len());
        self.times.extend(part.times);

        for (reason, count, line) in part.skipped {
            let known = self.notes.iter_mut().find_map(|note| match note {
                Note::Skipped { reason: known, rows, .. } if *known == reason => Some(rows),
                _ => None,
            });
            match known {
                Some(rows) => *rows += count,
                None => {
                    self.notes.push(Note::Skipped { reason, rows: count, first: file.at(line) })
                }
            }
        }
        for error in part.rejected {
            match self.notes.iter_mut().find(|note| matches!(note, Note::BadRows(..))) {
                Some(Note::BadRows(rows, _)) => *rows += 1,
                _ => self.notes.push(Note::BadRows(1, error)),
            }
        }
        Ok(())
    }

    /// The row that holds the time with this index.
    pub fn row_of_time(&self, index: usize) -> usize {
        if self.ends.is_empty() { index } else { self.ends.partition_point(|&end| end <= index) }
    }
}

fn difference(own: Shape, others: Shape) -> Option<&'static str> {
    let traits = |shape: Shape| {
        [shape.whole_cases, shape.ids, shape.times, shape.labels, shape.groups, shape.messages]
    };
    let words = [
        ["one event a row", "one case a row"],
        ["no case ids", "case ids"],
        ["no times", "times"],
        ["no labels", "labels"],
        ["no groups", "groups"],
        ["event names", "messages"],
    ];
    let differs = (0..words.len()).find(|&at| traits(own)[at] != traits(others)[at])?;
    Some(words[differs][usize::from(traits(own)[differs])])
}

/// Ids of cases that are known to be distinct, whatever they are called.
#[derive(Default)]
pub(crate) struct UniqueIds {
    pub names: Names,
    /// How many cases have asked for each id.
    requests: foldhash::HashMap<u32, u64>,
    pub repeats: u64,
}

impl UniqueIds {
    /// Adds a case called `id`, with a suffix if that is taken, or by its number if it is empty.
    pub fn add(&mut self, id: &str) -> &str {
        let next = self.names.len() as u32;
        let numbered = if id.is_empty() { (next + 1).to_string() } else { String::new() };
        let id = if id.is_empty() { &numbered } else { id };
        let holder = self.names.intern(id);
        self.repeats += u64::from(holder != next);
        while self.names.len() as u32 == next {
            let requests = self.requests.entry(holder).or_insert(1);
            *requests += 1;
            self.names.intern(&format!("{id}#{requests}"));
        }
        self.names.name(next)
    }
}
