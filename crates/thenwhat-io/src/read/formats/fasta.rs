//! FASTA: a line that starts with `>` and an id, then letters, each of which is an event.

use crate::read::layout::{Input, Shape};
use crate::read::part::Writer;
use crate::read::table::Table;
use crate::read::text::Text;
use crate::read::{Fault, Format, ReadError};

pub(super) fn read<'a>(
    text: Text,
    input: Input<'a>,
    table: &mut Table<'a>,
) -> Result<(), ReadError> {
    let layout = input.without_columns(Shape { ids: true, ..Shape::default() })?;
    table.begin(&layout)?;
    let mut writer = Writer::new(&layout);
    let mut record: Option<(u64, String)> = None;
    text.for_each_line(|number, line| {
        let line = line.trim();
        if let Some(description) = line.strip_prefix('>') {
            let id = description.split_whitespace().next().unwrap_or_default();
            if let Some((line, id)) = record.replace((number, id.to_owned())) {
                writer.end_case(line, &id, "");
            }
            return Ok(());
        }
        let comment = line.find(';').unwrap_or(line.len());
        // GenBank numbers its lines, and lower case only marks repeats.
        for letter in line[..comment].chars().filter(|c| !(c.is_whitespace() || c.is_ascii_digit()))
        {
            if record.is_none() {
                return Err(Fault::malformed(
                    Format::Fasta,
                    "there are letters before the first line with >",
                ));
            } else if !(letter.is_ascii_alphabetic() || matches!(letter, '*' | '-' | '.')) {
                return Err(Fault::malformed(
                    Format::Fasta,
                    format!("{letter:?} stands for no base or amino acid"),
                ));
            }
            writer.part.events.push(letter.to_ascii_uppercase().encode_utf8(&mut [0; 4]));
        }
        Ok(())
    })?;
    if let Some((line, id)) = record {
        writer.end_case(line, &id, "");
    }
    table.append(writer.part)
}
