//! One case, seen as events in order.

use super::{TICKS_PER_UNIT, Time};

/// A kind of event: its number in a data set's alphabet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Event(pub u32);

impl Event {
    /// Stands for a name that the alphabet lacks. It occurs in no case.
    pub const UNSEEN: Event = Event(u32::MAX);

    /// The number, for use as an index.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// An outcome: its number among the labels of a data set or a model.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
pub struct Label(pub u32);

impl Label {
    /// The number, for use as an index.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The events of one case, in order.
#[derive(Clone, Copy, Debug)]
pub struct Sequence<'a> {
    /// The events.
    pub events: &'a [Event],
    /// The time of each event, never decreasing, if there are times.
    pub times: Option<&'a [Time]>,
    /// Whether events with equal times are simultaneous, so that neither is after the other.
    pub simultaneous: bool,
    /// When observation ended. An absence whose deadline falls later is still pending.
    pub horizon: Time,
}

/// Events that happen together: one event, unless some are simultaneous.
#[derive(Clone, Copy, Debug)]
pub struct Moment<'a> {
    /// How many moments of the case came before.
    pub rank: usize,
    /// How many events of the case came before.
    pub position: usize,
    /// When it happened.
    pub time: Time,
    /// What happened.
    pub events: &'a [Event],
}

impl<'a> Sequence<'a> {
    /// A case without times, observed up to its last event.
    #[inline]
    pub fn new(events: &'a [Event]) -> Self {
        let horizon = (events.len() as Time - 1) * TICKS_PER_UNIT;
        Self { events, times: None, simultaneous: false, horizon }
    }

    /// Whether each of `events` occurs somewhere. Most cases fail this, and it is far quicker
    /// than matching, since it compares a block of events at a time.
    #[inline]
    pub fn has_all(&self, events: &[Event]) -> bool {
        events.iter().all(|wanted| {
            let has_it = |block: &[Event]| block.iter().fold(false, |any, it| any | (it == wanted));
            self.events.chunks(64).any(has_it)
        })
    }

    /// The time of the event at `position`.
    #[inline]
    pub fn time(&self, position: usize) -> Time {
        self.times.map_or(position as Time * TICKS_PER_UNIT, |times| times[position])
    }

    /// The position of the first event that is after the one at `position`, or the length.
    #[inline]
    pub fn after(&self, position: usize) -> usize {
        let tied = self.tied_times().map_or(0, |times| {
            times[position + 1..].iter().take_while(|&&time| time == times[position]).count()
        });
        position + tied + 1
    }

    /// How many events are before the one at `position`.
    #[inline]
    pub fn before(&self, position: usize) -> usize {
        let tied = self.tied_times().map_or(0, |times| {
            times[..position].iter().rev().take_while(|&&time| time == times[position]).count()
        });
        position - tied
    }

    /// The moments of the case, in order.
    #[inline]
    pub fn moments(self) -> impl Iterator<Item = Moment<'a>> {
        let mut next = 0;
        (0..).map_while(move |rank| {
            let position = next;
            (position < self.events.len()).then(|| {
                next = self.after(position);
                let events = &self.events[position..next];
                Moment { rank, position, time: self.time(position), events }
            })
        })
    }

    #[inline]
    fn tied_times(&self) -> Option<&'a [Time]> {
        self.times.filter(|_| self.simultaneous)
    }
}
