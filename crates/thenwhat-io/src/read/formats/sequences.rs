//! Sequence lines: `LABEL<TAB>event event ...`, or just the events.

use std::borrow::Cow;

use super::LineParser;
use crate::read::layout::{Input, Layout, Shape};
use crate::read::marks::Marks;
use crate::read::part::{Writer, trimmed};
use crate::read::text::Text;
use crate::read::{Fault, Format, ReadError};

struct SequenceLines {
    has_labels: bool,
    /// Whether tabs may stand between events. Unless the user says so, they suggest a table.
    allows_tabs: bool,
    /// Whether the events of each line are in quotes, as R writes text.
    is_quoted: bool,
}

pub(super) fn open<'a>(text: &mut Text, input: Input<'a>) -> super::Opened<'a> {
    let head = text.head()?;
    let has_labels = head.contains('\t');
    let mut last_cells = head.lines().filter_map(|line| line.rsplit('\t').next());
    let is_quoted = head.contains('"')
        && last_cells.all(|cell| cell.is_empty() || inside_quotes(cell).is_some());
    let allows_tabs = input.plan.reading.format == Some(Format::Sequences);
    let layout: Layout = input.without_columns(Shape { labels: has_labels, ..Shape::default() })?;
    Ok((layout, Box::new(SequenceLines { has_labels, allows_tabs, is_quoted })))
}

fn inside_quotes(cell: &str) -> Option<&str> {
    cell.trim_ascii().strip_prefix('"')?.strip_suffix('"')
}

impl SequenceLines {
    /// `text` without quotes around its cells, and with plain spaces for no-break ones.
    fn tidied<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let unquoted =
            |cell| inside_quotes(cell).map_or(cell.into(), |text| text.replace("\"\"", "\""));
        let line = |line: &'t str| Vec::from_iter(line.split('\t').map(unquoted)).join("\t") + "\n";
        let text: Cow<str> =
            if self.is_quoted { text.lines().map(line).collect() } else { text.into() };
        if text.contains('\u{a0}') { text.replace('\u{a0}', " ").into() } else { text }
    }
}

impl LineParser for SequenceLines {
    fn parse(&self, text: &str, first_line: u64, writer: &mut Writer) -> Result<(), ReadError> {
        let text = &*self.tidied(text);
        let bytes = text.as_bytes();
        let mut marks = Marks::new(bytes, *b" \t\r\n");
        writer.part.events.codes.reserve(bytes.len() / 2);
        let mut start = 0;
        for line in first_line.. {
            let mut label = "";
            if self.has_labels {
                let Some(end) = marks.find(|&at| matches!(bytes[at], b'\t' | b'\n')) else { break };
                (label, start) = (trimmed(&text[start..end]), end + 1);
                if bytes[end] == b'\n' {
                    // An editor may have trimmed the tab after a label with no events.
                    match label {
                        "" => {}
                        _ if label.contains(' ') || label.starts_with("```") => {
                            writer.reject(line, Fault::NotASequenceLine)?
                        }
                        _ => writer.end_case(line, "", label),
                    }
                    continue;
                }
            }
            let events = &mut writer.part.events;
            let (before, mut first_tab) = (events.codes.len(), None);
            let end = marks.find(|&at| {
                if at > start {
                    events.codes.push(events.names.intern_part(text, start..at));
                }
                start = at + 1;
                if bytes[at] == b'\t' && (events.codes.len() > before || !self.has_labels) {
                    first_tab.get_or_insert(events.codes.len());
                }
                bytes[at] == b'\n'
            });
            if end.is_none() {
                break;
            } else if !self.allows_tabs && first_tab.is_some_and(|at| at < events.codes.len()) {
                events.codes.truncate(before);
                writer.reject(line, Fault::NotASequenceLine)?;
            } else if events.codes.len() > before || !label.is_empty() {
                writer.end_case(line, "", label);
            }
        }
        Ok(())
    }
}
