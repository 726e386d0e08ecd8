//! The way back from a row to its file and line.

use std::fmt;
use std::sync::Arc;

/// Where in the input something stands.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// The file, as the user named it.
    pub file: Arc<str>,
    /// The line or row, counted from 1. `None` stands for the file as a whole.
    pub line: Option<u64>,
    /// What `line` counts: `"line"` in text, and `"row"` elsewhere.
    pub unit: &'static str,
}

impl Place {
    pub(crate) fn file(name: &str) -> Self {
        Self { file: name.into(), line: None, unit: "line" }
    }

    pub(crate) fn at(&self, line: u64) -> Self {
        Self { line: Some(line), ..self.clone() }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.file)?;
        self.line.map_or(Ok(()), |line| write!(f, ", {} {line}", self.unit))
    }
}

/// The line of each row. Only rows that do not follow the one before cost memory.
#[derive(Clone, Debug, Default)]
pub(crate) struct Lines {
    jumps: Vec<(usize, u64)>,
    rows: usize,
    expected: u64,
}

impl Lines {
    #[inline]
    pub fn push(&mut self, line: u64) {
        if line != self.expected {
            self.jumps.push((self.rows, line));
        }
        self.rows += 1;
        self.expected = line + 1;
    }

    pub fn append(&mut self, later: &Lines) {
        self.jumps.extend(later.jumps.iter().map(|&(row, line)| (self.rows + row, line)));
        self.rows += later.rows;
        self.expected = 0;
    }

    pub fn len(&self) -> usize {
        self.rows
    }

    pub fn line(&self, row: usize) -> u64 {
        let (first, line) = self.jumps[self.jumps.partition_point(|&(at, _)| at <= row) - 1];
        line + (row - first) as u64
    }
}

/// The file and line of each row of the input.
#[derive(Clone, Debug, Default)]
pub(crate) struct Places {
    /// Each file, with its first row.
    pub files: Vec<(usize, Place)>,
    pub lines: Lines,
}

impl Places {
    pub fn of_row(&self, row: usize) -> Place {
        let (_, file) = &self.files[self.files.partition_point(|&(first, _)| first <= row) - 1];
        file.at(self.lines.line(row))
    }
}
