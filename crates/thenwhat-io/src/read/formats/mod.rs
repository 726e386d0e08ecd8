//! The formats. Each turns its files into rows, and knows nothing of cases.

mod arrow;
mod csv;
mod detect;
mod dialect;
mod fasta;
mod json;
mod log;
mod sequences;
mod spmf;
mod xes;
mod xlsx;

pub(crate) use arrow::read_batches;
pub(crate) use detect::is_fasta;
pub(crate) use log::LineFormat;

use super::layout::{Input, Layout};
use super::parallel::in_order;
use super::part::{Part, Writer};
use super::plan::{Plan, Purpose};
use super::source::Source;
use super::table::Table;
use super::text::{Block, Text};
use super::time::Evidence;
use super::{Fault, Format, ReadError};

/// A format whose text can be cut between lines and parsed in pieces.
pub(crate) trait LineParser: Send + Sync {
    /// How many bytes of some whole lines make whole rows.
    fn boundary(&self, lines: &[u8]) -> usize {
        lines.len()
    }

    /// How many lines at the start hold titles and the names of columns.
    fn heading_lines(&self) -> usize {
        0
    }

    /// Says that the text to be parsed goes on from that in which the heading was found.
    fn expect_no_heading(&mut self) {}

    /// Writes the rows of some whole lines.
    fn parse(&self, text: &str, first_line: u64, writer: &mut Writer) -> Result<(), ReadError>;
}

type Opened<'a> = Result<(Layout<'a>, Box<dyn LineParser>), ReadError>;

/// Adds the rows of one file to `table`.
pub(crate) fn read<'a>(
    source: Source,
    plan: &'a Plan,
    own_label: Option<String>,
    table: &mut Table<'a>,
) -> Result<(), ReadError> {
    let place = source.place.clone();
    let input = |format| Input { plan, place: place.clone(), format, own_label: own_label.clone() };
    match detect::binary(&source, plan).map_err(|fault| fault.at(place.clone()))? {
        Some(Format::Parquet) => return arrow::read_parquet(source, input(Format::Parquet), table),
        Some(Format::Arrow) => return arrow::read_ipc(source, input(Format::Arrow), table),
        Some(format) => return xlsx::read(source, input(format), table),
        None => {}
    }
    let mut text = Text::new(source, plan.encoding, false);
    let format = detect_text(&mut text, plan)?;
    let input = input(format);
    match format {
        Format::Xes => xes::read(text, input, table),
        Format::Jsonl if json::is_document(&text.head()?) => {
            json::read_document(text, input, table)
        }
        _ => {
            let (layout, parser) = open_lines(&mut text, input)?;
            table.begin(&layout)?;
            let blocks = text.blocks(|lines| parser.boundary(lines));
            in_order(
                blocks,
                |block| parse_block(&block, &layout, &*parser, Evidence::default()),
                |part| table.append(part),
            )
        }
    }
}

/// The text of a source that is to be read as it arrives.
pub(crate) fn open_live(source: Source, plan: &Plan) -> Result<Text, ReadError> {
    match detect::binary(&source, plan) {
        Ok(None) => Ok(Text::new(source, plan.encoding, true)),
        Ok(Some(format)) => Err(Fault::NotLines(format).at(source.place)),
        Err(fault) => Err(fault.at(source.place)),
    }
}

/// The format of some text.
pub(crate) fn detect_text(text: &mut Text, plan: &Plan) -> Result<Format, ReadError> {
    let (place, extension) = (text.place.clone(), text.extension.clone());
    let format = match (&*text.head()?, plan.reading.format) {
        ("", _) => Err(Fault::Empty),
        (_, Some(format)) => Ok(format),
        (head, None) => detect::text(head, &extension, plan),
    };
    format.map_err(|fault| fault.at(place))
}

/// Finds the columns of a format whose rows are lines.
pub(crate) fn open_lines<'a>(text: &mut Text, input: Input<'a>) -> Opened<'a> {
    match input.format {
        Format::Sequences => sequences::open(text, input),
        Format::Csv => csv::open(text, input),
        Format::Jsonl => json::open(text, input),
        Format::Log => log::open(text, input),
        Format::Spmf => spmf::open(text, input),
        Format::Fasta => fasta::open(input),
        format => Err(Fault::NotLines(format).at(input.place)),
    }
}

/// The rows of a block. `evidence` is what is already known of their times.
pub(crate) fn parse_block(
    block: &Block,
    layout: &Layout,
    parser: &dyn LineParser,
    evidence: Evidence,
) -> Result<Part, ReadError> {
    let input = &layout.input;
    // Programs write what they please into a log, and one bad byte must not stop a stream.
    let text = match input.format == Format::Log || input.plan.purpose == Purpose::Stream {
        true => block.lossy_text(),
        false => block.text(&input.place)?.into(),
    };
    let mut writer = Writer::new(layout);
    writer.part.evidence = evidence;
    parser.parse(&text, block.first_line, &mut writer)?;
    Ok(writer.part)
}
