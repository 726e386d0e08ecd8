//! Cutting a file into steps and joining steps again, with no byte changed.

use std::hash::Hash;
use std::ops::Range;
use std::str::FromStr;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use foldhash::{HashMap, HashMapExt};
use thenwhat::Event;
use thenwhat::data::Names;
use thenwhat::oracle::Word;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_128};

/// What one step of a file is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Unit {
    /// A line, with its ending.
    #[default]
    Lines,
    /// A word, with the space after it.
    Words,
    /// A character, or a byte if the file is neither UTF-8 nor marked as UTF-16.
    Characters,
}

impl Unit {
    /// What one step is called.
    pub fn noun(self) -> &'static str {
        match self {
            Unit::Lines => "line",
            Unit::Words => "word",
            Unit::Characters => "character",
        }
    }
}

impl FromStr for Unit {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.strip_suffix('s').unwrap_or(text) {
            "line" => Ok(Unit::Lines),
            "word" => Ok(Unit::Words),
            "character" | "char" => Ok(Unit::Characters),
            _ => Err("the units are lines, words and characters"),
        }
    }
}

/// The bytes that each event stands for.
pub struct Steps {
    unit: Unit,
    encoding: &'static Encoding,
    /// The byte-order mark, which every candidate keeps, then the text of each event in turn.
    bytes: Vec<u8>,
    /// Where in `bytes` each event begins, and then where the last ends.
    bounds: Vec<usize>,
}

impl Steps {
    /// The distinct steps of `file`, and the file as a sequence of them.
    pub fn split(file: &[u8], unit: Unit) -> (Self, Word) {
        let (encoding, mark) = Encoding::for_bom(file).unwrap_or((UTF_8, 0));
        let (mark, body) = file.split_at(mark);
        let mut steps = Self { unit, encoding, bytes: mark.to_vec(), bounds: vec![mark.len()] };
        let ends = step_ends(body, unit, encoding);
        let mut events = HashMap::with_capacity(if unit == Unit::Lines { ends.len() } else { 0 });
        let mut start = 0;
        let word = ends.into_iter().map(|end| {
            let text = &body[std::mem::replace(&mut start, end)..end];
            *events.entry(text).or_insert_with(|| steps.push(text))
        });
        let word = word.collect();
        (steps, word)
    }

    /// One line for each of `names`.
    pub fn of_names(names: &Names) -> Self {
        let (mut steps, _) = Self::split(b"", Unit::Lines);
        names.iter().for_each(|name| _ = steps.push(format!("{name}\n").as_bytes()));
        steps
    }

    fn push(&mut self, text: &[u8]) -> Event {
        self.bytes.extend_from_slice(text);
        self.bounds.push(self.bytes.len());
        Event(self.bounds.len() as u32 - 2)
    }

    /// The file that `word` stands for.
    pub fn candidate(&self, word: &[Event]) -> Candidate<'_> {
        let mut spans = vec![Range { start: 0, end: self.bounds[0] }];
        // Steps that were first seen one after another make one piece, so a long file has few.
        spans.extend(
            word.chunk_by(|a, b| a.0 + 1 == b.0)
                .map(|run| self.bounds[run[0].index()]..self.bounds[run[0].index() + run.len()]),
        );
        Candidate { bytes: &self.bytes, spans }
    }

    /// A hash of the text of the steps.
    pub fn fingerprint(&self) -> u128 {
        xxh3_128(&self.bytes)
    }

    /// An event as a person reads it, without the line ending or space that comes with it.
    pub fn text(&self, event: Event) -> String {
        let bytes = &self.bytes[self.bounds[event.index()]..self.bounds[event.index() + 1]];
        let (text, _) = self.encoding.decode_without_bom_handling(bytes);
        match self.unit {
            Unit::Lines => text.trim_end_matches(['\n', '\r']),
            Unit::Words => text.trim_ascii_end(),
            Unit::Characters => &text,
        }
        .to_owned()
    }
}

/// A file made of steps, which can be written without first being copied.
pub struct Candidate<'a> {
    bytes: &'a [u8],
    spans: Vec<Range<usize>>,
}

impl Candidate<'_> {
    /// The contents, piece by piece.
    pub fn pieces(&self) -> Vec<&[u8]> {
        self.spans.iter().map(|span| &self.bytes[span.clone()]).collect()
    }

    /// A hash that tells it from the other candidates of the same steps.
    pub fn key(&self) -> u128 {
        let mut hasher = Xxh3Default::new();
        self.spans.hash(&mut hasher);
        hasher.digest128()
    }
}

/// The offset just past each step of `body`.
fn step_ends(body: &[u8], unit: Unit, encoding: &'static Encoding) -> Vec<usize> {
    let (pairs, _) = body.as_chunks::<2>();
    let trailing_surrogates = 0xdc00..0xe000;
    let mut ends = if encoding == UTF_16LE || encoding == UTF_16BE {
        let decode = if encoding == UTF_16LE { u16::from_le_bytes } else { u16::from_be_bytes };
        let units = pairs.iter().map(|&pair| decode(pair));
        breaks(units, unit, trailing_surrogates).map(|index| 2 * index).collect::<Vec<_>>()
    } else {
        let continuations = if str::from_utf8(body).is_ok() { 0x80..0xc0 } else { 0..0 };
        breaks(body.iter().map(|&byte| byte.into()), unit, continuations).collect()
    };
    ends.extend((!body.is_empty()).then_some(body.len()));
    ends
}

/// The index of each code unit, after the first, that begins a step.
fn breaks(
    codes: impl Iterator<Item = u16> + Clone,
    unit: Unit,
    continuations: Range<u16>,
) -> impl Iterator<Item = usize> {
    // Beside line feeds, a lone carriage return is part of a line, as in a progress bar.
    let line_end = if codes.clone().any(|code| code == u16::from(b'\n')) { b'\n' } else { b'\r' };
    let is_space = |code| u8::try_from(code).is_ok_and(|byte| byte.is_ascii_whitespace());
    (1..).zip(codes.clone().zip(codes.skip(1))).filter_map(move |(index, (before, code))| {
        let begins_step = match unit {
            Unit::Lines => before == u16::from(line_end),
            Unit::Words => is_space(before) && !is_space(code),
            Unit::Characters => !continuations.contains(&code),
        };
        begins_step.then_some(index)
    })
}

#[cfg(test)]
mod tests {
    use rand::seq::IndexedRandom;
    use rand::{RngExt, SeedableRng};

    use super::*;

    fn texts(file: &[u8], unit: Unit) -> Vec<String> {
        let (steps, word) = Steps::split(file, unit);
        word.into_iter().map(|event| steps.text(event)).collect()
    }

    #[test]
    fn steps_follow_the_encoding_and_the_line_ends() {
        let utf16: Vec<u8> = "\u{feff}Ċa\r\n😀".encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(texts(&utf16, Unit::Lines), ["Ċa", "😀"]);
        assert_eq!(texts(&utf16, Unit::Characters), ["Ċ", "a", "\r", "\n", "😀"]);
        assert_eq!(texts(b"a\rb\r", Unit::Lines), ["a", "b"]);
        assert_eq!(texts(b"a\rb\n\nc", Unit::Lines), ["a\rb", "", "c"]);
        assert_eq!(texts("né  à\nb".as_bytes(), Unit::Words), ["né", "à", "b"]);
        assert_eq!(texts(b"\xe9\xa9", Unit::Characters).len(), 2);
    }

    #[test]
    fn any_bytes_come_back_unchanged() {
        let rng = &mut rand_chacha::ChaCha8Rng::seed_from_u64(0);
        let marks: [&[u8]; 4] = [b"", b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff"];
        for _ in 0..5000 {
            let mut file = marks.choose(rng).unwrap().to_vec();
            for _ in 0..rng.random_range(0..20) {
                file.push(*b"ab \n\r\0\xc3\xa9\xd8\xdc".choose(rng).unwrap());
            }
            for unit in [Unit::Lines, Unit::Words, Unit::Characters] {
                let (steps, word) = Steps::split(&file, unit);
                assert_eq!(steps.candidate(&word).pieces().concat(), file);
            }
        }
    }
}
