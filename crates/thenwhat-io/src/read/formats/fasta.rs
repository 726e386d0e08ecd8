//! FASTA: a line that starts with `>` and an id, then letters, each of which is an event.

use memchr::memmem::rfind;

use super::LineParser;
use crate::read::layout::{Input, Shape};
use crate::read::part::Writer;
use crate::read::{Fault, Format, ReadError};

struct Fasta;

pub(super) fn open(input: Input) -> super::Opened {
    Ok((input.without_columns(Shape { ids: true, ..Shape::default() })?, Box::new(Fasta)))
}

impl LineParser for Fasta {
    fn boundary(&self, lines: &[u8]) -> usize {
        rfind(lines, b"\n>").map_or(0, |at| at + 1)
    }

    fn parse(&self, text: &str, first_line: u64, writer: &mut Writer) -> Result<(), ReadError> {
        let mut lines = (first_line..).zip(text.lines().map(str::trim)).peekable();
        while let Some((number, line)) = lines.next() {
            let Some(description) = line.strip_prefix('>') else {
                if letters(line).next().is_some() {
                    writer.reject(number, malformed("there are letters before any line with >"))?;
                }
                continue;
            };
            let (events, mut stray) = (&mut writer.part.events, None);
            let before = events.codes.len();
            while let Some((number, line)) = lines.next_if(|(_, line)| !line.starts_with('>')) {
                for letter in letters(line) {
                    if letter.is_ascii_alphabetic() || matches!(letter, '*' | '-' | '.') {
                        // Lower case only marks repeats.
                        events.push(letter.to_ascii_uppercase().encode_utf8(&mut [0; 4]));
                    } else {
                        stray.get_or_insert((number, letter));
                    }
                }
            }
            match stray {
                None => {
                    writer.end_case(number, description.split_whitespace().next().unwrap_or(""), "")
                }
                Some((number, letter)) => {
                    events.codes.truncate(before);
                    let cause = format!("{letter:?} stands for no base or amino acid");
                    writer.reject(number, malformed(cause))?;
                }
            }
        }
        Ok(())
    }
}

/// A line without its comment, its spaces and the numbers that GenBank puts in.
fn letters(line: &str) -> impl Iterator<Item = char> {
    line.chars().take_while(|&c| c != ';').filter(|c| !(c.is_whitespace() || c.is_ascii_digit()))
}

fn malformed(cause: impl std::fmt::Display) -> Fault {
    Fault::malformed(Format::Fasta, cause)
}
