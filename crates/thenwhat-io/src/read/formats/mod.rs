//! The formats. Each turns its files into rows, and knows nothing of cases.

mod csv;
mod detect;
mod dialect;
mod log;
mod sequences;

pub(crate) use log::LineFormat;

use super::layout::{Input, Layout};
use super::parallel::in_order;
use super::part::{Part, Writer};
use super::plan::{Plan, Purpose};
use super::source::Source;
use super::table::Table;
use super::text::{Block, Text};
use super::{Fault, Format, ReadError};

/// A format whose text can be cut between lines and parsed in pieces.
pub(crate) trait LineParser: Send + Sync {
    /// How many bytes of some whole lines make whole rows.
    fn boundary(&self, lines: &[u8]) -> usize {
        lines.len()
    }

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
    let (mut text, input) = open_text(source, plan, own_label)?;
    let (layout, parser) = open_lines(&mut text, input)?;
    table.begin(&layout)?;
    let blocks = text.blocks(|lines| parser.boundary(lines));
    in_order(blocks, |block| parse_block(&block, &layout, &*parser), |part| table.append(part))
}

/// Decodes a source and finds its format.
pub(crate) fn open_text(
    source: Source,
    plan: &Plan,
    own_label: Option<String>,
) -> Result<(Text, Input<'_>), ReadError> {
    let (place, extension) = (source.place.clone(), source.extension.clone());
    detect::binary(&source.magic).map_err(|fault| fault.at(place.clone()))?;
    let mut text = Text::new(source, plan.encoding, plan.purpose == Purpose::Stream);
    let format = match (&*text.head()?, plan.reading.format) {
        ("", _) => Err(Fault::Empty),
        (_, Some(format)) => Ok(format),
        (head, None) => detect::text(head, &extension, plan),
    };
    let format = format.map_err(|fault| fault.at(place.clone()))?;
    Ok((text, Input { plan, place, format, own_label }))
}

/// Finds the columns of a format whose rows are lines.
pub(crate) fn open_lines<'a>(text: &mut Text, input: Input<'a>) -> Opened<'a> {
    match input.format {
        Format::Sequences => sequences::open(text, input),
        Format::Csv => csv::open(text, input),
        Format::Log => log::open(text, input),
        _ => Err(Fault::Unsupported("a stream that is not made of lines").at(input.place)),
    }
}

pub(crate) fn parse_block(
    block: &Block,
    layout: &Layout,
    parser: &dyn LineParser,
) -> Result<Part, ReadError> {
    let input = &layout.input;
    // Programs write what they please into a log, and one bad byte must not stop a stream.
    let text = match input.format == Format::Log || input.plan.purpose == Purpose::Stream {
        true => block.lossy_text(),
        false => block.text(&input.place)?.into(),
    };
    let mut writer = Writer::new(layout);
    parser.parse(&text, block.first_line, &mut writer)?;
    Ok(writer.part)
}
