//! XES event logs (IEEE 1849), seen as a table with one row for each event.
//!
//! An event's attributes are columns, and so are its trace's, with `case:` before their keys.
//! Attributes nested in others describe those, not the event, and are passed over.

use std::io::{BufRead, BufReader, Read, Take};
use std::ops::Range;

use quick_xml::XmlVersion;
use quick_xml::events::{BytesStart, Event};
use thenwhat::data::Names;

use crate::read::columns::{Header, SAMPLE_ROWS, named};
use crate::read::layout::Input;
use crate::read::part::{Row, Writer, trimmed};
use crate::read::source::{Reader, fault_of};
use crate::read::table::{Table, UniqueIds};
use crate::read::text::Text;
use crate::read::{Fault, Format, Note, ReadError, limits};

/// The column of a trace's name, which is always the first.
const TRACE_NAME: &str = "case:concept:name";
/// How many events are read to learn which attributes there are.
const EVENTS_SURVEYED: usize = 5_000;
/// How many are read in search of an attribute that the settings name.
const EVENTS_SEARCHED: usize = 500_000;

/// A trace, or one event that stands outside any.
#[derive(Default)]
struct Trace {
    line: u64,
    values: String,
    /// The column and the place in `values` of each attribute of the trace, and of its events.
    own: Vec<(usize, Range<usize>)>,
    of_events: Vec<(usize, Range<usize>)>,
    /// The line of each event, and where in `of_events` it starts.
    events: Vec<(u64, usize)>,
}

struct Parser {
    xml: quick_xml::Reader<Take<Box<dyn BufRead>>>,
    buffer: Vec<u8>,
    line: u64,
    /// The elements that are open, the outermost first.
    open: Vec<Element>,
    columns: Names,
    /// The keys of the attributes of traces and of events that are read, once those are known.
    wanted: Option<[Vec<(String, usize)>; 2]>,
    ids: UniqueIds,
}

#[derive(Clone, Copy, PartialEq)]
enum Element {
    Log,
    Trace,
    Event,
    Other,
}

pub(super) fn read<'a>(
    mut text: Text,
    input: Input<'a>,
    table: &mut Table<'a>,
) -> Result<(), ReadError> {
    let declared = declared_encoding(&text.head()?).filter(|_| input.plan.encoding.is_none());
    let mut parser = Parser::new(text.into_reader(declared));
    let (mut surveyed, mut events) = (Vec::new(), 0);
    let lacks_one =
        |known: &Names| named(&input.plan.reading).any(|name| known.number(name).is_none());
    while (events < EVENTS_SURVEYED || events < EVENTS_SEARCHED && lacks_one(&parser.columns))
        && let Some(trace) = parser.next_trace(&input)?
    {
        events += trace.events.len().max(1);
        surveyed.push(trace);
    }
    if surveyed.is_empty() {
        return Err(Fault::Empty.at(input.place));
    }
    let names: Vec<_> = parser.columns.iter().map(String::from).collect();
    let rows = surveyed.iter().flat_map(Trace::rows).take(SAMPLE_ROWS);
    let sample = rows
        .map(|(_, row)| (0..names.len()).map(|column| row.text(column).to_owned()).collect())
        .collect();
    let layout = input.with_columns(&Header { names, sample })?;

    let mut wanted = [Vec::new(), Vec::new()];
    for (column, name) in layout.names.iter().enumerate().filter(|&(column, _)| layout.uses(column))
    {
        wanted[0].extend(name.strip_prefix("case:").map(|key| (key.to_owned(), column)));
        wanted[1].push((name.clone(), column));
    }
    parser.wanted = Some(wanted);
    table.begin(&layout)?;
    let mut surveyed = surveyed.into_iter().map(Ok);
    let mut writer = Writer::new(&layout);
    while let Some(trace) = surveyed.next().or_else(|| parser.next_trace(&layout.input).transpose())
    {
        trace?.rows().try_for_each(|(line, row)| writer.push(line, &row))?;
        if writer.part.lines.len() >= EVENTS_SURVEYED {
            table.append(std::mem::take(&mut writer.part))?;
        }
    }
    table.notes.extend(
        (parser.ids.repeats > 0 && layout.case == Some(0))
            .then_some(Note::RepeatedIds(parser.ids.repeats)),
    );
    table.append(writer.part)
}

/// The encoding that the XML declaration names, unless the text must be decoded already.
fn declared_encoding(head: &str) -> Option<&'static encoding_rs::Encoding> {
    let Ok(Event::Decl(declaration)) = quick_xml::Reader::from_str(head).read_event() else {
        return None;
    };
    let encoding = encoding_rs::Encoding::for_label(declaration.encoding()?.ok()?.as_bytes())?;
    (encoding.output_encoding() != encoding_rs::UTF_8).then_some(encoding)
}

impl Parser {
    fn new(reader: Reader) -> Self {
        let reader: Box<dyn BufRead> = Box::new(BufReader::with_capacity(1 << 16, reader));
        Self {
            xml: quick_xml::Reader::from_reader(reader.take(0)),
            buffer: Vec::new(),
            line: 1,
            open: Vec::new(),
            columns: [TRACE_NAME].into_iter().collect(),
            wanted: None,
            ids: UniqueIds::default(),
        }
    }

    fn next_trace(&mut self, input: &Input) -> Result<Option<Trace>, ReadError> {
        let mut buffer = std::mem::take(&mut self.buffer);
        let trace =
            self.read_trace(&mut buffer).map_err(|fault| fault.at(input.place.at(self.line)));
        self.buffer = buffer;
        trace
    }

    fn read_trace(&mut self, buffer: &mut Vec<u8>) -> Result<Option<Trace>, Fault> {
        let mut trace = Trace::default();
        loop {
            buffer.clear();
            self.xml.get_mut().set_limit(limits::LINE_BYTES as u64);
            let event = self.xml.read_event_into(buffer);
            if self.xml.get_ref().limit() == 0 {
                return Err(Fault::LineTooLong);
            }
            let closed = match event.map_err(xml_fault)? {
                Event::Start(tag) => {
                    let element = self.enter(&tag, &mut trace)?;
                    self.open.push(element);
                    None
                }
                Event::Empty(tag) => Some(self.enter(&tag, &mut trace)?),
                Event::End(_) => self.open.pop(),
                Event::Eof if self.open.is_empty() => return Ok(None),
                Event::Eof => return Err(malformed("it ends before </log>")),
                _ => None,
            };
            self.line += buffer.iter().filter(|&&byte| byte == b'\n').count() as u64;
            match closed {
                Some(Element::Trace) => return Ok(Some(self.named(trace))),
                Some(Element::Event) if self.open.len() == 1 => return Ok(Some(trace)),
                _ => {}
            }
        }
    }

    /// Takes in a start tag.
    #[inline]
    fn enter(&mut self, tag: &BytesStart, trace: &mut Trace) -> Result<Element, Fault> {
        Ok(match (&self.open[..], tag.local_name().into_inner()) {
            (open, _) if open.len() >= limits::NESTING => return Err(Fault::TooDeep),
            ([], "log") => Element::Log,
            ([], other) => {
                return Err(malformed(format!("it is XML, but starts with <{other}>, not <log>")));
            }
            ([Element::Log], "trace") => {
                trace.line = self.line;
                Element::Trace
            }
            ([Element::Log] | [.., Element::Trace], "event") => {
                trace.events.push((self.line, trace.of_events.len()));
                Element::Event
            }
            (&[.., owner @ (Element::Trace | Element::Event)], _) => {
                self.attribute(tag, owner, trace)?;
                Element::Other
            }
            _ => Element::Other,
        })
    }

    #[inline]
    fn attribute(
        &mut self,
        tag: &BytesStart,
        owner: Element,
        trace: &mut Trace,
    ) -> Result<(), Fault> {
        let (mut column, mut value) = (None, None);
        for attribute in tag.attributes().with_checks(false) {
            let attribute = attribute.map_err(malformed)?;
            match attribute.key.into_inner() {
                "key" => match self.column(
                    &attribute.normalized_value(XmlVersion::Implicit1_0).map_err(malformed)?,
                    owner,
                ) {
                    None => return Ok(()),
                    found => column = found,
                },
                "value" => value = Some(attribute),
                _ => {}
            }
        }
        if let (Some(column), Some(value)) = (column, value) {
            let start = trace.values.len();
            trace.values.push_str(trimmed(
                &value.normalized_value(XmlVersion::Implicit1_0).map_err(malformed)?,
            ));
            let attributes =
                if owner == Element::Trace { &mut trace.own } else { &mut trace.of_events };
            attributes.push((column, start..trace.values.len()));
        }
        Ok(())
    }

    #[inline]
    fn column(&mut self, key: &str, owner: Element) -> Option<usize> {
        match (&self.wanted, owner) {
            (Some(wanted), _) => {
                let wanted = &wanted[usize::from(owner == Element::Event)];
                wanted.iter().find(|(name, _)| name == key).map(|&(_, column)| column)
            }
            (None, Element::Trace) => Some(self.columns.intern(&format!("case:{key}")) as usize),
            (None, _) => Some(self.columns.intern(key) as usize),
        }
    }

    /// Gives a trace a name that no other has, since each is a case whatever it is called.
    fn named(&mut self, mut trace: Trace) -> Trace {
        let name = self.ids.add(EventRow { trace: &trace, own: &[] }.text(0));
        trace.own.insert(0, (0, trace.values.len()..trace.values.len() + name.len()));
        trace.values.push_str(name);
        trace
    }
}

impl Trace {
    /// The line and the row of each event. A trace without events has one row, to make it a case.
    fn rows(&self) -> impl Iterator<Item = (u64, EventRow<'_>)> {
        (0..self.events.len().max(1)).map(|event| {
            let (line, start) = self.events.get(event).copied().unwrap_or((self.line, 0));
            let end = self.events.get(event + 1).map_or(self.of_events.len(), |&(_, next)| next);
            (line, EventRow { trace: self, own: &self.of_events[start..end] })
        })
    }
}

struct EventRow<'a> {
    trace: &'a Trace,
    own: &'a [(usize, Range<usize>)],
}

impl Row for EventRow<'_> {
    fn text(&self, column: usize) -> &str {
        let found = self.trace.own.iter().chain(self.own).find(|(own, _)| *own == column);
        found.map_or("", |(_, range)| &self.trace.values[range.clone()])
    }
}

fn malformed(cause: impl std::fmt::Display) -> Fault {
    Fault::malformed(Format::Xes, cause)
}

fn xml_fault(error: quick_xml::Error) -> Fault {
    match error {
        quick_xml::Error::Encoding(_) => Fault::Encoding,
        quick_xml::Error::Io(error) => {
            std::sync::Arc::try_unwrap(error).map_or_else(malformed, fault_of)
        }
        _ => malformed(error),
    }
}
