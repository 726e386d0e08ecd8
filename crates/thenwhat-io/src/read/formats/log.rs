//! Raw text logs, seen as tables with a `time`, a `message` and the whole `line`.

use std::borrow::Cow;

use super::LineParser;
use crate::read::columns::{Header, SAMPLE_ROWS};
use crate::read::layout::Input;
use crate::read::part::Writer;
use crate::read::plan::Purpose;
use crate::read::text::{Text, numbered_lines};
use crate::read::time::TimeRules;
use crate::read::{Fault, ReadError};

/// How many words of a line may stand before its time.
const MOST_WORDS_BEFORE_TIME: usize = 5;

/// The fields of a line, as in `<time> [<level>] <message>`.
#[derive(Clone, Debug)]
pub(crate) struct LineFormat {
    opening: String,
    /// Each field's name, and the text that follows it.
    fields: Vec<(String, String)>,
}

impl LineFormat {
    pub fn new(format: &str) -> Result<Self, Fault> {
        let mut format_so_far = Self { opening: String::new(), fields: Vec::new() };
        let mut rest = format.trim();
        while let Some(first) = rest.chars().next() {
            let field = rest.strip_prefix('<').and_then(|rest| rest.split_once('>'));
            let Self { opening, fields } = &mut format_so_far;
            match field.filter(|(name, _)| !name.is_empty() && !name.contains(['<', ' '])) {
                Some(_) if fields.last().is_some_and(|(_, between)| between.is_empty()) => {
                    return Err(Fault::setting(
                        "line_format",
                        format,
                        "some text must stand between two fields",
                    ));
                }
                Some((name, after)) => {
                    fields.push((name.to_owned(), String::new()));
                    rest = after;
                }
                None => {
                    fields.last_mut().map_or(opening, |(_, between)| between).push(first);
                    rest = &rest[first.len_utf8()..];
                }
            }
        }
        match format_so_far.fields.is_empty() {
            true => {
                Err(Fault::setting("line_format", format, "it has no field, such as <message>"))
            }
            false => Ok(format_so_far),
        }
    }

    /// Adds the fields of `line` to `cells`, if it has this format.
    fn split<'t>(&self, line: &'t str, times: &TimeRules, cells: &mut Vec<&'t str>) -> Option<()> {
        let mut rest = after(line, &self.opening)?;
        let ((_, closing), fields) = self.fields.split_last()?;
        for (name, between) in fields {
            // A time is the one field that may hold the text that ends it.
            let is_time = name.get(..4).is_some_and(|start| start.eq_ignore_ascii_case("time"));
            let time = is_time.then(|| times.prefix_length(rest)).flatten();
            let mark = between.as_bytes()[0];
            let marks = rest
                .bytes()
                .enumerate()
                .filter(|&(_, byte)| byte == mark || byte == b'\t' && mark == b' ');
            let mut ends = time.into_iter().chain(marks.map(|(at, _)| at)).chain([rest.len()]);
            let (end, next) = ends.find_map(|end| Some((end, after(&rest[end..], between)?)))?;
            cells.push(&rest[..end]);
            rest = next;
        }
        cells.push(rest.strip_suffix(closing.as_str())?);
        Some(())
    }
}

/// What follows `literal` at the start of `text`. A space stands for any run of blanks.
fn after<'t>(text: &'t str, literal: &str) -> Option<&'t str> {
    literal
        .chars()
        .try_fold(text, |rest, c| match c {
            ' ' => Some(rest.trim_ascii_start()),
            _ => rest.strip_prefix(c),
        })
        .filter(|rest| rest.len() < text.len() || literal.is_empty() || text.is_empty())
}

enum Shape {
    Formatted(LineFormat),
    /// A time after so many words.
    Timed(usize),
    Bare,
}

struct Log {
    shape: Shape,
    times: TimeRules,
    /// Whether a line has to be parsed with those that go on from it, as they may make it bad.
    keeps_traces: bool,
}

pub(super) fn open<'a>(text: &mut Text, input: Input<'a>) -> super::Opened<'a> {
    let (plan, head) = (input.plan, text.head()?);
    let head = without_colours(&head);
    let shape = plan
        .line_format
        .clone()
        .map(Shape::Formatted)
        .or_else(|| words_before_time(&head, &plan.times).map(Shape::Timed));
    let keeps_traces = plan.bad_line.is_some() && plan.purpose != Purpose::Stream;
    let log = Log { shape: shape.unwrap_or(Shape::Bare), times: plan.times.clone(), keeps_traces };
    let mut names: Vec<String> = match &log.shape {
        Shape::Formatted(format) => format.fields.iter().map(|(name, _)| name.clone()).collect(),
        Shape::Timed(_) => vec!["time".into(), "message".into()],
        Shape::Bare => vec!["message".into()],
    };
    names.push("line".into());
    let sample = head.lines().take(SAMPLE_ROWS).filter_map(|line| {
        let mut cells = Vec::new();
        log.split(line, &mut cells).map(|()| cells.into_iter().map(String::from).collect())
    });
    let header = Header { names, sample: sample.collect() };
    Ok((input.with_columns(&header)?, Box::new(log)))
}

/// How many words stand before the time in the lines of `head`, if they have one.
pub(super) fn words_before_time(head: &str, times: &TimeRules) -> Option<usize> {
    let lines: Vec<_> = head
        .lines()
        .filter(|line| line.starts_with(|c: char| !c.is_whitespace()))
        .take(50)
        .collect();
    (0..=MOST_WORDS_BEFORE_TIME).find(|&words| {
        let has_time = |line: &str| time_after(words, line, times).is_some();
        // The rest may be the lines of a stack trace.
        let needed = if words == 0 && lines.first().is_some_and(|line| has_time(line)) {
            1
        } else {
            lines.len() / 2 + 1
        };
        lines.iter().filter(|line| has_time(line)).count() >= needed
    })
}

/// The time that follows the first `words` of `line`, and the text after it.
fn time_after<'t>(words: usize, line: &'t str, times: &TimeRules) -> Option<(&'t str, &'t str)> {
    let rest = (0..words)
        .try_fold(line, |rest, _| Some(rest.split_once([' ', '\t'])?.1.trim_ascii_start()))?;
    let rest = rest.strip_prefix('[').unwrap_or(rest);
    let (time, after) = rest.split_at(times.prefix_length(rest)?);
    (!after.starts_with(|c: char| c.is_ascii_alphanumeric()))
        .then(|| (time, after.trim_start_matches([']', ':', ',', '|', ' ', '-'])))
}

/// `text` without the escape sequences that colour it on a terminal.
fn without_colours(text: &str) -> Cow<'_, str> {
    if memchr::memchr(0x1b, text.as_bytes()).is_none() {
        return text.into();
    }
    let mut pieces = text.split("\u{1b}[");
    let first = pieces.next();
    let plain = pieces.map(|piece| {
        let piece = piece.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';');
        piece.strip_prefix(|c: char| c.is_ascii_alphabetic()).unwrap_or(piece)
    });
    first.into_iter().chain(plain).collect::<String>().into()
}

impl Log {
    fn split<'t>(&self, line: &'t str, cells: &mut Vec<&'t str>) -> Option<()> {
        cells.clear();
        match &self.shape {
            Shape::Formatted(format) => format.split(line.trim_ascii(), &self.times, cells)?,
            Shape::Timed(words) => {
                let (time, after) = time_after(*words, line.trim_ascii_start(), &self.times)?;
                cells.extend([time, if *words == 0 { after } else { line }]);
            }
            Shape::Bare => cells.push(line),
        }
        cells.push(line);
        Some(())
    }
}

impl LineParser for Log {
    fn boundary(&self, lines: &[u8]) -> usize {
        if !self.keeps_traces {
            return lines.len();
        }
        let mut start = lines.len();
        let last_entry = lines.split_inclusive(|&byte| byte == b'\n').rev().find(|line| {
            start -= line.len();
            let line = String::from_utf8_lossy(line);
            self.split(without_colours(&line).trim_end(), &mut Vec::new()).is_some()
        });
        last_entry.map_or(lines.len(), |_| start)
    }

    fn parse(&self, text: &str, first_line: u64, writer: &mut Writer) -> Result<(), ReadError> {
        let (text, mut cells) = (without_colours(text), Vec::new());
        let mut first_row = 0;
        for (number, line) in numbered_lines(&text, first_line) {
            match self.split(line, &mut cells) {
                Some(()) => {
                    first_row = writer.part.lines.len();
                    writer.push(number, &cells[..])?;
                }
                None => writer.push_continuation(number, line, first_row),
            }
        }
        Ok(())
    }
}
