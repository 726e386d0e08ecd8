//! From bytes to blocks of whole lines, which can be parsed side by side.

use std::borrow::Cow;
use std::io::{self, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use memchr::{memchr, memchr_iter, memrchr};

use super::source::{Reader, Source, fault_of, hold};
use super::{Fault, Place, ReadError, limits};

/// Blocks start small, so that a small file is shared out too, and grow to spread their cost.
const SMALLEST_BLOCK: usize = 64 << 10;
const LARGEST_BLOCK: usize = 1 << 20;

/// Text in UTF-8 whose every line ends in `\n`.
pub(crate) struct Text {
    pub place: Place,
    pub extension: String,
    reader: Reader,
    /// Whether to hand on what has arrived, rather than wait for a block to fill.
    live: bool,
    pending: Vec<u8>,
    /// How much of `pending` has had its line ends put right.
    settled: usize,
    next_line: u64,
    handed_on: usize,
    ended: bool,
}

/// Whole lines.
pub(crate) struct Block {
    pub bytes: Vec<u8>,
    pub first_line: u64,
}

impl Text {
    pub fn new(
        source: Source,
        encoding: Option<&'static encoding_rs::Encoding>,
        live: bool,
    ) -> Self {
        Self {
            place: source.place,
            extension: source.extension,
            reader: decoded(source.reader, encoding),
            live,
            pending: Vec::new(),
            settled: 0,
            next_line: 1,
            handed_on: 0,
            ended: false,
        }
    }

    /// A text in the place of this one, which holds just `lines`.
    pub fn stand_in(&self, lines: String) -> Self {
        let (place, extension) = (self.place.clone(), self.extension.clone());
        let reader = Box::new(io::Cursor::new(lines));
        Self::new(Source { place, extension, magic: Vec::new(), reader, file: None }, None, false)
    }

    /// Whether the text starts with `bytes`. It waits for no more lines than it takes to tell.
    pub fn starts_with(&mut self, bytes: &[u8]) -> Result<bool, ReadError> {
        while self.whole_lines().len() < bytes.len()
            && bytes.starts_with(self.whole_lines())
            && self.extend_head()?
        {}
        Ok(self.whole_lines().starts_with(bytes))
    }

    /// The first few lines, which stay to be read. Empty only if the text is blank.
    pub fn head(&mut self) -> Result<Cow<'_, str>, ReadError> {
        while !self.ended && self.whole_lines().trim_ascii().is_empty() {
            self.fill()?;
        }
        let lines = self.whole_lines();
        Ok(lossy(if lines.trim_ascii().is_empty() { b"" } else { lines }))
    }

    /// Makes the head longer, and says whether there was more to add.
    pub fn extend_head(&mut self) -> Result<bool, ReadError> {
        if self.ended { Ok(false) } else { self.fill().map(|()| true) }
    }

    /// The next block. `boundary` says how many of some whole lines make whole records.
    fn next_block(
        &mut self,
        boundary: impl Fn(&[u8]) -> usize,
    ) -> Result<Option<Block>, ReadError> {
        loop {
            let end = if self.ended { self.pending.len() } else { boundary(self.whole_lines()) };
            if end > 0 || self.ended {
                return Ok((end > 0).then(|| self.split_off(end)));
            }
            self.fill()?;
        }
    }

    /// The blocks of a format whose records are lines. The first error is the last item.
    pub fn blocks(
        mut self,
        boundary: impl Fn(&[u8]) -> usize,
    ) -> impl Iterator<Item = Result<Block, ReadError>> {
        let mut failed = false;
        std::iter::from_fn(move || {
            let next = if failed { None } else { self.next_block(&boundary).transpose() };
            failed = matches!(next, Some(Err(_)));
            next
        })
    }

    /// Calls `take` with each line and its number.
    pub fn for_each_line(
        self,
        mut take: impl FnMut(u64, &str) -> Result<(), Fault>,
    ) -> Result<(), ReadError> {
        let place = self.place.clone();
        self.blocks(<[u8]>::len).try_for_each(|block| {
            let block = block?;
            let mut lines = (block.first_line..).zip(block.text(&place)?.lines());
            lines.try_for_each(|(number, line)| {
                take(number, line).map_err(|fault| fault.at(place.at(number)))
            })
        })
    }

    /// All that has not been handed on. If the text names its own `encoding`, that is decoded.
    pub fn into_reader(self, encoding: Option<&'static encoding_rs::Encoding>) -> Reader {
        let rest = Box::new(io::Cursor::new(self.pending).chain(self.reader));
        if encoding.is_some() { decoded(rest, encoding) } else { rest }
    }

    /// All that has not been handed on, at once.
    pub fn into_block(self) -> Result<Block, ReadError> {
        let (place, first_line) = (self.place.clone(), self.next_line);
        Ok(Block {
            bytes: hold(self.into_reader(None)).map_err(|fault| fault.at(place))?,
            first_line,
        })
    }

    fn whole_lines(&self) -> &[u8] {
        &self.pending[..memrchr(b'\n', &self.pending).map_or(0, |end| end + 1)]
    }

    fn split_off(&mut self, end: usize) -> Block {
        let rest = self.pending.split_off(end);
        let block =
            Block { bytes: std::mem::replace(&mut self.pending, rest), first_line: self.next_line };
        self.next_line += memchr_iter(b'\n', &block.bytes).count() as u64;
        self.settled = self.settled.saturating_sub(end);
        self.handed_on += end;
        block
    }

    fn fill(&mut self) -> Result<(), ReadError> {
        let start = self.pending.len();
        if start > limits::LINE_BYTES {
            return Err(Fault::LineTooLong.at(self.place.at(self.next_line)));
        }
        // Doubling keeps the search for the end of a very long line linear.
        let wanted = (self.handed_on / 16).clamp(SMALLEST_BLOCK, LARGEST_BLOCK).max(start);
        let wanted = wanted.min(limits::LINE_BYTES + 1 - start);
        self.pending.resize(start + wanted, 0);
        let mut end = start;
        while end < self.pending.len() && !self.ended {
            let size = match self.reader.read(&mut self.pending[end..]) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                read => read.map_err(|error| fault_of(error).at(self.place.clone()))?,
            };
            self.ended = size == 0;
            end += size;
            if self.live && memchr(b'\n', &self.pending[end - size..end]).is_some() {
                break;
            }
        }
        self.pending.truncate(end);
        if self.ended && self.pending.last().is_some_and(|&last| last != b'\n') {
            self.pending.push(b'\n');
        }
        self.settle_line_ends();
        Ok(())
    }

    /// Turns each lone `\r` into `\n`. The last byte waits until the one after it is known.
    fn settle_line_ends(&mut self) {
        let last = self.pending.len().saturating_sub(1);
        while let Some(offset) = memchr(b'\r', &self.pending[self.settled.min(last)..last]) {
            self.settled += offset + 1;
            if self.pending[self.settled] != b'\n' {
                self.pending[self.settled - 1] = b'\n';
            }
        }
        self.settled = last;
    }
}

impl Block {
    /// Cuts off and returns what follows the first `length` bytes, if anything does.
    pub fn split_off(&mut self, length: usize) -> Block {
        let bytes = self.bytes.split_off(length.min(self.bytes.len()));
        Block {
            bytes,
            first_line: self.first_line + memchr_iter(b'\n', &self.bytes).count() as u64,
        }
    }

    /// The lines, unless they are not UTF-8.
    pub fn text(&self, file: &Place) -> Result<&str, ReadError> {
        str::from_utf8(&self.bytes).map_err(|error| {
            let before = memchr_iter(b'\n', &self.bytes[..error.valid_up_to()]).count();
            Fault::Encoding.at(file.at(self.first_line + before as u64))
        })
    }

    /// The lines, with a replacement character for what is not UTF-8.
    pub fn lossy_text(&self) -> Cow<'_, str> {
        lossy(&self.bytes)
    }
}

/// The lines of `text` that are not blank, each with its number.
pub(crate) fn numbered_lines(text: &str, first: u64) -> impl Iterator<Item = (u64, &str)> {
    let ends = memchr_iter(b'\n', text.as_bytes());
    let lines = ends.scan(0, |start, end| Some(&text[std::mem::replace(start, end + 1)..end]));
    let lines = lines.map(|line| line.strip_suffix('\r').unwrap_or(line));
    (first..).zip(lines).filter(|(_, line)| !line.trim_ascii_start().is_empty())
}

/// UTF-8 from `encoding`, or from what a byte-order mark says. Bad UTF-8 passes, to be reported.
fn decoded(reader: Reader, encoding: Option<&'static encoding_rs::Encoding>) -> Reader {
    let mut builder = DecodeReaderBytesBuilder::new();
    Box::new(
        builder
            .encoding(encoding)
            .bom_override(true)
            .utf8_passthru(true)
            .strip_bom(true)
            .build(reader),
    )
}

fn lossy(bytes: &[u8]) -> Cow<'_, str> {
    // Checking first is several times quicker on sound text.
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::from)
}
