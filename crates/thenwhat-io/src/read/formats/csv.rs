//! Tables as text: finding the dialect and the header, and checking each row against it.

use super::LineParser;
use super::dialect::Dialect;
use crate::read::columns::{Header, SAMPLE_ROWS, header_score};
use crate::read::layout::Input;
use crate::read::part::{Row, Writer};
use crate::read::plan::Purpose;
use crate::read::text::Text;
use crate::read::{Fault, ReadError, Skip};

pub(super) const SEPARATORS: [u8; 4] = *b",\t;|";

struct Csv {
    dialect: Dialect,
    names: Vec<String>,
    /// The columns that a row must reach.
    needed: Vec<usize>,
    /// The lines of titles above the header, and the line on which the data may begin.
    titles: Vec<u64>,
    first_line: u64,
    has_names: bool,
}

/// One way to read the head of a file.
struct Candidate {
    dialect: Dialect,
    header: Header,
    /// The first and last line of each row before the data.
    above: Vec<(u64, u64)>,
    /// How well it fits: by the names, by the evenness of the rows, and by their width.
    fit: (usize, usize, usize),
}

pub(super) fn open<'a>(text: &mut Text, input: Input<'a>) -> super::Opened<'a> {
    let (plan, head) = (input.plan, text.head()?);
    let separators = match plan.reading.separator {
        Some(separator) => vec![separator as u8],
        None => SEPARATORS
            .into_iter()
            .chain((plan.purpose == Purpose::Labels).then_some(b' '))
            .collect(),
    };
    let escapes: &[bool] = if head.contains("\\\"") { &[false, true] } else { &[false] };
    let dialects = separators.iter().flat_map(|&separator| {
        escapes.iter().map(move |&backslash| Dialect {
            separator,
            backslash,
            is_live: plan.purpose == Purpose::Stream,
        })
    });
    let candidates = dialects.map(|dialect| Candidate::new(dialect, &head, &input));
    let best = candidates
        .min_by_key(|candidate| std::cmp::Reverse(candidate.fit))
        .expect("there is a separator");

    let layout = input.with_columns(&best.header)?;
    let csv = Csv {
        dialect: best.dialect,
        names: best.header.names,
        needed: layout.needed().collect(),
        first_line: best.above.last().map_or(1, |&(_, last)| last + 1),
        has_names: !best.above.is_empty(),
        titles: best.above.iter().rev().skip(1).rev().map(|&(first, _)| first).collect(),
    };
    Ok((layout, Box::new(csv)))
}

impl Candidate {
    fn new(dialect: Dialect, head: &str, input: &Input) -> Self {
        let (mut rows, mut lines, mut strays) = (Vec::new(), Vec::new(), 0);
        let _ = dialect.split(head, 1, |line, record| {
            if let Some(record) = record.filter(|record| !record.is_blank()) {
                rows.push(
                    (0..record.len())
                        .map(|column| record.text(column).to_owned())
                        .collect::<Vec<_>>(),
                );
                lines.push((line, line + record.line_breaks));
                strays += usize::from(record.has_stray_quote);
            }
            if rows.len() < SAMPLE_ROWS { Ok(()) } else { Err(()) }
        });
        let reading = &input.plan.reading;
        let (header, above) = Header::find(rows, reading, input.plan.purpose == Purpose::Labels);
        let width = header.names.len();
        let even =
            header.sample.iter().filter(|row| row.len() == width).count().saturating_sub(strays);
        let is_table = width > 1 && (dialect.separator != b' ' || even == header.sample.len());
        let evenness = if is_table {
            1 + 100 * even / header.sample.len().max(1)
        } else {
            usize::from(width == 1)
        };
        let fit = (header_score(&header.names, reading), evenness, width);
        lines.truncate(above);
        Self { dialect, header, above: lines, fit }
    }
}

impl LineParser for Csv {
    fn boundary(&self, lines: &[u8]) -> usize {
        self.dialect.boundary(lines)
    }

    fn heading_lines(&self) -> usize {
        self.first_line as usize - 1
    }

    fn expect_no_heading(&mut self) {
        self.first_line = 1;
    }

    fn parse(&self, text: &str, first_line: u64, writer: &mut Writer) -> Result<(), ReadError> {
        let (width, reach) =
            (self.names.len(), self.needed.iter().max().map_or(0, |last| last + 1));
        self.dialect.split(text, first_line, |line, record| {
            if line < self.first_line {
                self.titles.contains(&line).then(|| writer.part.skip(Skip::Heading, line));
                return Ok(());
            }
            let Some(record) = record else { return writer.reject(line, Fault::OpenQuote) };
            if record.is_blank() {
                Ok(())
            } else if record.len() < reach
                || (width..record.len()).any(|column| !record.text(column).is_empty())
            {
                writer.reject(line, Fault::Ragged { found: record.len(), expected: width })
            } else if self.has_names
                && self.needed.iter().all(|&column| record.text(column) == self.names[column])
            {
                // Files that were joined end to end repeat their header.
                writer.part.skip(Skip::Heading, line);
                Ok(())
            } else {
                writer.push(line, record)
            }
        })
    }
}
