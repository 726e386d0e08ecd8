//! One case on its way from its first event to its verdict.

use compact_str::CompactString;
use serde::{Deserialize, Serialize};

use super::machine::{Machine, Word};
use super::trail::Trail;
use super::{Cause, Framing, Happening};
use crate::data::{Clock, Event, Span, TICKS_PER_UNIT, Time};

/// All that is kept of a case, but for its bits.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Case {
    pub id: CompactString,
    pub trail: Trail,
    /// The time of its latest event.
    pub time: Time,
    /// The stream's clock when that was taken in: later than `time` if the case lags behind.
    pub seen: Time,
    /// How many cases of the same id came before.
    pub visit: u32,
    /// Its events so far, the ignored ones too.
    pub rows: u32,
    /// The events and the closed moments that the model has seen.
    pub events: u32,
    pub moments: u32,
    pub stage: Stage,
    pub moment: Moment,
    /// What has last settled a pattern, if anything has since the rules were tried.
    pub news: Option<Cause>,
    /// Whether its id still leads here.
    pub is_listed: bool,
}

impl Case {
    /// The last time at which an event counts, if that is known.
    #[inline]
    pub fn last_time(&self, framing: &Framing) -> Option<Time> {
        match framing.first {
            _ if self.moment == Moment::Last => Some(self.time),
            Some(Span::Duration(first)) if self.events > 0 => {
                Some(self.trail.began.saturating_add(first))
            }
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Stage {
    /// There is no case: the slot is free, or holds the number of an id's next visit.
    #[default]
    Vacant,
    Open,
    /// No more events count, but the verdict may wait for a deadline.
    Over,
    Decided,
}

/// Whether an event may still be simultaneous with the latest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Moment {
    #[default]
    Closed,
    Open,
    /// It is open, and the case is over once it closes.
    Last,
}

/// A case, with all that is needed to move it on.
pub(super) struct Cursor<'a> {
    pub case: &'a mut Case,
    pub words: &'a mut [Word],
    pub machine: &'a Machine,
    pub framing: &'a Framing,
}

impl Cursor<'_> {
    /// Lets the time of an open case move on to that of its next event.
    #[inline]
    pub fn reach(&mut self, time: Time) {
        if self.case.moment != Moment::Closed && time > self.case.time {
            self.close_moment();
        }
        if self.case.last_time(self.framing).is_some_and(|last| time > last) {
            self.end();
        }
        self.pass_time(time);
    }

    /// Takes in what happens at the case's current time.
    #[inline]
    pub fn take(&mut self, happening: Happening) {
        match happening {
            Happening::Event(event) => self.take_event(Event(event), false),
            Happening::Last(event) => self.take_event(Event(event), true),
            Happening::Outcome => {
                let Self { case, words, machine, .. } = self;
                if std::mem::take(&mut case.moment) != Moment::Closed {
                    machine.undo_moment(words, &mut case.trail, case.time);
                }
                self.end();
            }
            Happening::Ignored | Happening::Nothing => {}
        }
    }

    #[inline]
    fn take_event(&mut self, event: Event, is_last: bool) {
        let is_timed = self.framing.clock != Clock::Position;
        if !is_timed {
            self.case.time = Time::from(self.case.events) * TICKS_PER_UNIT;
            self.pass_time(self.case.time);
        }
        let Self { case, words, machine, framing } = self;
        if case.events == 0 {
            case.trail.began = case.time;
        }
        case.events = case.events.saturating_add(1);
        if machine.advance(words, &mut case.trail, event, case.time, case.moments) {
            case.news = Some(Cause::Event);
        }
        let is_full = matches!(framing.first, Some(Span::Plain(first))
            if Time::from(case.events) >= first / TICKS_PER_UNIT);
        let is_last = is_last || is_full || case.moment == Moment::Last;
        case.moment = if is_last { Moment::Last } else { Moment::Open };
        if !framing.simultaneous {
            self.close_moment();
        }
        if !is_timed {
            // No other event can come at this position.
            self.pass_time(self.case.time + 1);
        }
    }

    #[inline]
    fn close_moment(&mut self) {
        let Self { case, words, machine, .. } = self;
        if machine.close_moment(words, &mut case.trail, case.moments) {
            case.news.get_or_insert(Cause::Event);
        }
        case.moments = case.moments.saturating_add(1);
        if std::mem::take(&mut case.moment) == Moment::Last {
            self.end();
        }
    }

    /// Lets no more events count.
    pub fn end(&mut self) {
        if self.case.stage == Stage::Open {
            (self.case.stage, self.case.news) = (Stage::Over, Some(Cause::End));
            if self.case.moment != Moment::Closed {
                self.close_moment();
            }
        }
    }

    /// Settles the absences whose deadlines are before `now`.
    #[inline]
    pub fn pass_time(&mut self, now: Time) {
        let Self { case, words, machine, .. } = self;
        if machine.may_wait(words) && machine.pass_time(words, &mut case.trail, now) {
            case.news = Some(Cause::Deadline);
        }
    }
}
