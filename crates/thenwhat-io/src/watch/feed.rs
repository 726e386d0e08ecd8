//! From a stream of text to batches of rows, on a thread of its own.

use std::path::Path;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use thenwhat::data::{Clock, Time};
use thenwhat::monitor::{Framing, Happening, Monitor, Row, Sink};
use xxhash_rust::xxh3::Xxh3;

use super::checkpoint::{Bookmark, CheckpointError};
use super::{Notice, WatchError};
use crate::read::formats::{self, LineParser};
use crate::read::layout::{Input, Layout};
use crate::read::part::{Part, composed};
use crate::read::plan::{Plan, Purpose, Selection};
use crate::read::source::Source;
use crate::read::templates::Templates;
use crate::read::text::{Block, Text};
use crate::read::time::Evidence;
use crate::read::{Fault, Format, Note, Place, ReadError, Reading, Ties};

/// How much of the start of the input tells a replay from new lines.
const START_BYTES: usize = 4096;

pub(super) enum Message {
    Rows(Box<Batch>),
    Notice(Notice),
    /// The stream is not quiet, though it has nothing new yet.
    CatchingUp,
    End,
}

/// The rows that arrived together.
pub(super) struct Batch {
    pub part: Part,
    pub place: Place,
    /// How rows make cases, if there are any rows.
    pub framing: Option<Framing>,
    /// The input up to the end of these rows.
    pub bookmark: Bookmark,
    /// What each name in the part is to the model, and how it takes part.
    kinds: Vec<(String, Role)>,
}

type Role = fn(u32) -> Happening;
type Sender = SyncSender<Result<Message, WatchError>>;

/// Starts reading. The thread is never joined, since a read cannot be interrupted: it ends with
/// the input, or at the first row that nobody is waiting for.
pub(super) fn start(
    path: &Path,
    reading: Reading,
    end: &[String],
    saved: Bookmark,
) -> Receiver<Result<Message, WatchError>> {
    let (sender, receiver) = sync_channel(2);
    let (path, end) = (path.to_owned(), end.to_vec());
    std::thread::spawn(move || {
        let last = read(&path, &reading, &end, &saved, &sender).map(|()| Message::End);
        let _ = sender.send(last);
    });
    receiver
}

fn read(
    path: &Path,
    reading: &Reading,
    end: &[String],
    saved: &Bookmark,
    sender: &Sender,
) -> Result<(), WatchError> {
    let send = |message| sender.send(Ok(message)).is_ok();
    let plan = Plan::new(reading, Purpose::Stream).map_err(ReadError::from)?;
    let end = Selection::new("end", end).map_err(ReadError::from)?;
    let mut text = formats::open_live(Source::open(path)?, &plan)?;
    if text.head()?.is_empty() {
        return Ok(());
    }
    // A stream that is joined in mid-line has yet to show what it is.
    while reading.inherits("case")
        && !text.head()?.contains('\t')
        && formats::detect_text(&mut text, &plan)? == Format::Sequences
        && text.head()?.lines().count() < 3
        && text.extend_head()?
    {}
    let is_replay = saved.length > 0 && text.starts_with(&saved.start)?;
    let (layout, parser, heading) = open(&mut text, &plan, &saved.heading)?;
    if !layout.guessed.is_empty() {
        send(Message::Notice(Notice::Reading(Note::Guessed(layout.guessed.clone()))));
    }
    let mut feed = Feed {
        layout: &layout,
        parser: &*parser,
        templates: Templates::new(&reading.templates),
        stranger: None,
        end,
        evidence: Evidence::default(),
        clock: None,
        bookmark: Bookmark { heading, ..Bookmark::default() },
        hasher: Xxh3::new(),
    };
    let known = if is_replay { saved.length } else { 0 };
    if is_replay {
        send(Message::Notice(Notice::Replay));
    }
    for block in text.blocks(|lines| parser.boundary(lines)) {
        let mut block = block?;
        if feed.bookmark.length < known {
            let new =
                block.split_off((known - feed.bookmark.length).try_into().unwrap_or(usize::MAX));
            feed.mark(&std::mem::replace(&mut block, new));
            if feed.bookmark.length == known && feed.bookmark.hash != saved.hash {
                return Err(CheckpointError::Diverged.into());
            }
        }
        let knew_all = feed.stranger.is_none();
        let message = match block.bytes.is_empty() {
            true => Message::CatchingUp,
            false => Message::Rows(Box::new(feed.batch(&block)?)),
        };
        if knew_all && let Some(first) = feed.stranger.clone() {
            send(Message::Notice(Notice::Reading(Note::NoTemplate(1, first))));
        }
        if !send(message) {
            return Ok(());
        }
    }
    if feed.bookmark.length < known { Err(CheckpointError::Diverged.into()) } else { Ok(()) }
}

/// Finds the columns, from the saved `heading` if the text goes on without it.
fn open<'a>(
    text: &mut Text,
    plan: &'a Plan,
    heading: &str,
) -> Result<(Layout<'a>, Box<dyn LineParser>, String), ReadError> {
    let head = text.head()?.into_owned();
    let is_headless =
        heading.lines().last().is_some_and(|names| !head.lines().any(|line| line == names));
    let mut stand_in = is_headless.then(|| text.stand_in(format!("{heading}{head}")));
    let text = stand_in.as_mut().unwrap_or(text);
    let format = formats::detect_text(text, plan)?;
    let input = Input { plan, place: text.place.clone(), format, own_label: None };
    let (layout, mut parser) = formats::open_lines(text, input)?;
    let heading = text.head()?.split_inclusive('\n').take(parser.heading_lines()).collect();
    if is_headless {
        parser.expect_no_heading();
    }
    Ok((layout, parser, heading))
}

struct Feed<'a> {
    layout: &'a Layout<'a>,
    parser: &'a dyn LineParser,
    templates: Templates<'a>,
    /// The first message that fitted no template.
    stranger: Option<String>,
    end: Selection,
    /// The kind of the first time, to which all others are held.
    evidence: Evidence,
    clock: Option<Clock>,
    bookmark: Bookmark,
    hasher: Xxh3,
}

impl Feed<'_> {
    fn mark(&mut self, block: &Block) {
        let Bookmark { start, length, hash, .. } = &mut self.bookmark;
        start.extend(block.bytes.iter().take(START_BYTES - start.len()));
        self.hasher.update(&block.bytes);
        (*length, *hash) = (*length + block.bytes.len() as u64, self.hasher.digest());
    }

    fn batch(&mut self, block: &Block) -> Result<Batch, ReadError> {
        self.mark(block);
        let (layout, evidence) = (self.layout, std::mem::take(&mut self.evidence));
        let place = layout.input.place.clone();
        let mut part = formats::parse_block(block, layout, self.parser, evidence)?;
        if part.evidence.take_unsettled().is_some() {
            // A later date of the same block may have shown the order.
            part = formats::parse_block(block, layout, self.parser, part.evidence)?;
        }
        if let Some(value) = part.evidence.take_unsettled() {
            return Err(Fault::AmbiguousDates { column: layout.time_name(), value }.at(place));
        }
        self.evidence = std::mem::take(&mut part.evidence);
        let framing = (part.lines.len() > 0).then(|| self.framing(&mut part.times)).transpose();
        Ok(Batch {
            kinds: part.events.names.iter().map(|name| self.kind(name)).collect(),
            framing: framing.map_err(|fault| fault.at(place.clone()))?,
            bookmark: self.bookmark.clone(),
            place,
            part,
        })
    }

    fn framing(&mut self, times: &mut [Time]) -> Result<Framing, Fault> {
        let (layout, plan) = (self.layout, self.layout.input.plan);
        let settled = self.evidence.settle(times, &plan.times, &layout.time_name());
        let clock = *self.clock.get_or_insert(match settled.map_err(|(_, fault)| fault)?.clock {
            // The itemsets of SPMF are numbered, and those numbers are what ties their items.
            Clock::Position if layout.shape.times => Clock::Number,
            clock => clock,
        });
        Ok(Framing {
            clock,
            sorts_by_time: layout.shape.times && layout.sorts_by_time(),
            simultaneous: layout.shape.times && layout.ties() == Ties::Simultaneous,
            has_outcome: !plan.reading.happens.is_empty(),
            breaks: layout.breaks(clock)?,
            first: plan.reading.first,
        })
    }

    fn kind(&mut self, name: &str) -> (String, Role) {
        let (plan, name) = (self.layout.input.plan, composed(name));
        let name = match self.layout.shape.messages.then(|| self.templates.name(&name)) {
            None => name.into(),
            Some(Ok(template)) => template.into(),
            Some(Err(message)) => {
                self.stranger.get_or_insert_with(|| message.clone());
                message
            }
        };
        let role: Role = if plan.happens.contains(&name) {
            |_| Happening::Outcome
        } else if !plan.keeps(&name) {
            |_| Happening::Ignored
        } else if self.end.contains(&name) {
            Happening::Last
        } else {
            Happening::Event
        };
        (name, role)
    }
}

impl Batch {
    pub fn are_whole_cases(&self) -> bool {
        !self.part.ends.is_empty()
    }

    /// The names of the events in the rows.
    pub fn events(&self) -> impl Iterator<Item = &str> {
        self.kinds.iter().map(|(name, _)| name.as_str())
    }

    /// Hands the rows to `monitor`.
    pub fn feed(&self, monitor: &mut Monitor, sink: Sink) {
        let kinds = self.kinds.iter().map(|(name, role)| role(monitor.number(name)));
        let (kinds, part): (Vec<_>, _) = (kinds.collect(), &self.part);
        let row = |at: usize| {
            let happening = kinds.get(part.events.codes[at] as usize).copied();
            (part.times.get(at).copied().unwrap_or(0), happening.unwrap_or(Happening::Nothing))
        };
        if !self.are_whole_cases() {
            let rows = part.ids().enumerate().map(|(at, id)| {
                let (time, happening) = row(at);
                Row { id, time, happening }
            });
            return monitor.observe_all(rows, sink);
        }
        let (mut ids, mut start, mut events) = (part.ids(), 0, Vec::new());
        let mut number = itoa::Buffer::new();
        for &end in &part.ends {
            events.clear();
            events.extend((std::mem::replace(&mut start, end)..end).map(row));
            if !part.times.is_empty() {
                events.sort_by_key(|&(time, _)| time);
            }
            let id = ids.next().filter(|id| !id.is_empty());
            let id = id.unwrap_or_else(|| number.format(monitor.counts().cases + 1));
            monitor.observe_whole(id, events.iter().copied(), sink);
        }
    }
}
