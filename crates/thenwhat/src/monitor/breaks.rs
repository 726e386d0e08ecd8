//! Where one case ends and the next of the same id begins.

use serde::{Deserialize, Serialize};

use crate::data::{Span, TICKS_PER_UNIT, Time};

/// What cuts the events of one id into several cases. By default, nothing does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Breaks {
    /// A pause longer than this ends a case.
    pub idle: Option<Span>,
    /// A case holds this many events or, for a length of time, one such period of the clock.
    pub chunk: Option<Span>,
}

impl Breaks {
    /// Whether a case of `count` events, the last at `previous`, is over by the time `next`.
    #[inline]
    pub fn falls_between(self, previous: Time, next: Time, count: u64) -> bool {
        self.is_full(count) || self.last_chance(previous).is_some_and(|last| next > last)
    }

    /// Whether a case of `count` events has room for no more.
    #[inline]
    pub fn is_full(self, count: u64) -> bool {
        matches!(self.chunk, Some(Span::Plain(size)) if count >= (size / TICKS_PER_UNIT) as u64)
    }

    /// The last time at which an event may still join a case whose latest was at `previous`.
    #[inline]
    pub fn last_chance(self, previous: Time) -> Option<Time> {
        let idle = self.idle.map(|idle| previous.saturating_add(idle.ticks()));
        let period = match self.chunk {
            Some(Span::Duration(period @ 1..)) => {
                Some(previous.saturating_add(period - 1 - previous.rem_euclid(period)))
            }
            _ => None,
        };
        idle.into_iter().chain(period).min()
    }
}
