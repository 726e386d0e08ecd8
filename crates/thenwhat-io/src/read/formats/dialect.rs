//! Splitting text into records and cells, by RFC 4180 and its usual relaxations.
//!
//! The `csv` crate is not used because it cannot find where a record ends without parsing all
//! before it, which threads need, and because it lets an unclosed quote swallow the rest of a file.
//! The tests hold this module to that crate's reading of well-formed text.

use std::ops::Range;

use memchr::{memchr, memchr_iter, memchr2, memrchr};

use crate::read::marks::Marks;
use crate::read::part::{Row, trimmed};

/// On a live stream, a quote that stays open for more lines than this is taken for a mistake.
const MOST_LIVE_LINES: usize = 20;

#[derive(Clone, Copy, Debug)]
pub(super) struct Dialect {
    pub separator: u8,
    /// Whether a backslash escapes the next character within quotes, as in MySQL and Spark.
    pub backslash: bool,
    pub is_live: bool,
}

/// The cells of one record.
pub(super) struct Record<'a> {
    text: &'a str,
    /// Places in `text` or, beyond its length, in `unescaped`.
    cells: Vec<Range<usize>>,
    unescaped: String,
    /// The line breaks within its cells.
    pub line_breaks: u64,
    pub has_stray_quote: bool,
}

/// What follows a quote at the start of a cell.
enum Quoted {
    /// The rest of the cell, up to the closing quote at this place.
    Cell(usize),
    /// The quote is part of the text, as in `"Yes" he said`.
    Text,
    /// Nothing that makes a cell.
    Broken,
    /// No closing quote so far.
    Open,
}

impl Dialect {
    /// Calls `take` with each record of some whole lines, and its first line.
    /// A line with a quote that is never closed gives `None`.
    #[inline]
    pub fn split<E>(
        self,
        text: &str,
        mut line: u64,
        mut take: impl FnMut(u64, Option<&Record>) -> Result<(), E>,
    ) -> Result<(), E> {
        let bytes = text.as_bytes();
        let mut record = Record {
            text,
            cells: Vec::new(),
            unescaped: String::new(),
            line_breaks: 0,
            has_stray_quote: false,
        };
        let mut marks = Marks::new(bytes, [self.separator, b'\n', b'"']);
        let (mut start, mut quoted, mut is_broken) = (0, None, false);
        while let Some(at) = marks.next() {
            if bytes[at] == b'"' {
                match (!is_broken && self.opens_cell(bytes, at)).then(|| self.quoted(bytes, at)) {
                    Some(Quoted::Cell(close)) => {
                        quoted = Some(record.unescape(at + 1..close, self.backslash));
                        marks.skip_to(close + 1);
                    }
                    Some(Quoted::Broken | Quoted::Open) => is_broken = true,
                    Some(Quoted::Text) | None => record.has_stray_quote = true,
                }
                continue;
            }
            record.cells.push(quoted.take().unwrap_or(start..at));
            start = at + 1;
            if bytes[at] == b'\n' {
                take(line, (!is_broken).then_some(&record))?;
                line += 1 + record.line_breaks;
                record.cells.clear();
                record.unescaped.clear();
                (record.line_breaks, record.has_stray_quote, is_broken) = (0, false, false);
            }
        }
        Ok(())
    }

    /// How many bytes of some whole lines make whole records. It visits only the quotes.
    pub fn boundary(self, lines: &[u8]) -> usize {
        let (mut whole, mut from) = (0, 0);
        while let Some(at) = memchr(b'"', &lines[from..]).map(|offset| from + offset) {
            whole = memrchr(b'\n', &lines[from..at]).map_or(whole, |offset| from + offset + 1);
            from = match self.opens_cell(lines, at).then(|| self.quoted(lines, at)) {
                Some(Quoted::Cell(close)) => close + 1,
                Some(Quoted::Open) => return whole,
                Some(Quoted::Broken) => at + memchr(b'\n', &lines[at..]).unwrap_or(1),
                Some(Quoted::Text) | None => at + 1,
            };
        }
        lines.len()
    }

    #[inline]
    fn is_padding(self, byte: u8) -> bool {
        matches!(byte, b' ' | b'\r') && byte != self.separator
    }

    #[inline]
    fn is_edge(self, mut beyond: impl Iterator<Item = u8>) -> bool {
        beyond
            .find(|&byte| !self.is_padding(byte))
            .is_none_or(|byte| byte == self.separator || byte == b'\n')
    }

    #[inline]
    fn opens_cell(self, bytes: &[u8], quote: usize) -> bool {
        self.is_edge(bytes[..quote].iter().rev().copied())
    }

    #[inline]
    fn quoted(self, bytes: &[u8], open: usize) -> Quoted {
        let escape = if self.backslash { b'\\' } else { b'"' };
        let is_overdue = |end| {
            self.is_live && memchr_iter(b'\n', &bytes[open..end]).nth(MOST_LIVE_LINES).is_some()
        };
        let mut from = open + 1;
        while let Some(at) = bytes
            .get(from..)
            .and_then(|rest| memchr2(b'"', escape, rest))
            .map(|offset| from + offset)
        {
            if bytes[at] == b'\\' || bytes.get(at + 1) == Some(&b'"') {
                from = at + 2;
            } else if self.is_edge(bytes[at + 1..].iter().copied()) && !is_overdue(at) {
                return Quoted::Cell(at);
            } else {
                return if memchr(b'\n', &bytes[open..at]).is_none() {
                    Quoted::Text
                } else {
                    Quoted::Broken
                };
            }
        }
        if is_overdue(bytes.len()) { Quoted::Broken } else { Quoted::Open }
    }
}

impl Record<'_> {
    pub fn len(&self) -> usize {
        self.cells.len()
    }

    #[inline]
    pub fn is_blank(&self) -> bool {
        (0..self.len()).all(|column| self.text(column).is_empty())
    }

    /// The place of the text that is written between quotes at `range`.
    #[inline]
    fn unescape(&mut self, range: Range<usize>, backslash: bool) -> Range<usize> {
        let inside = &self.text[range.clone()];
        if !inside.bytes().fold(false, |any, byte| any | matches!(byte, b'"' | b'\\' | b'\n')) {
            return range;
        }
        let start = self.text.len() + self.unescaped.len();
        let mut chars = inside.chars().peekable();
        while let Some(c) = chars.next() {
            let is_escape = match c {
                '"' => true,
                '\\' => backslash && matches!(chars.peek(), Some('"' | '\\')),
                _ => c == '\r' && chars.peek() == Some(&'\n'),
            };
            self.unescaped.extend(if is_escape { chars.next() } else { Some(c) });
        }
        self.line_breaks += memchr_iter(b'\n', inside.as_bytes()).count() as u64;
        start..self.text.len() + self.unescaped.len()
    }
}

impl Row for Record<'_> {
    #[inline(always)]
    fn text(&self, column: usize) -> &str {
        let Some(&Range { start, end }) = self.cells.get(column) else { return "" };
        trimmed(match start.checked_sub(self.text.len()) {
            None => &self.text[start..end],
            Some(start) => &self.unescaped[start..end - self.text.len()],
        })
    }
}
