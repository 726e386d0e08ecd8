//! Events that are held back in case earlier ones are still to come.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use compact_str::CompactString;
use serde::{Deserialize, Serialize};

use super::Happening;
use crate::data::Time;

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Held {
    pub time: Time,
    /// Keeps events with equal times in the order of their rows.
    pub serial: u64,
    pub id: CompactString,
    pub happening: Happening,
}

/// A priority queue by time that costs next to nothing for events that come in order.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Backlog {
    in_order: VecDeque<Held>,
    stragglers: BinaryHeap<Reverse<Held>>,
}

impl Backlog {
    #[inline]
    pub fn len(&self) -> usize {
        self.in_order.len() + self.stragglers.len()
    }

    #[inline]
    pub fn push(&mut self, event: Held) {
        match self.in_order.back() {
            Some(last) if event.time < last.time => self.stragglers.push(Reverse(event)),
            _ => self.in_order.push_back(event),
        }
    }

    /// Takes out the earliest event, unless it is after `limit`.
    #[inline]
    pub fn pop_until(&mut self, limit: Time) -> Option<Held> {
        // Each straggler has a later event in the queue, so the queue is the last to run out.
        let first = self.in_order.front()?;
        match self.stragglers.peek() {
            Some(Reverse(straggler)) if straggler < first => {
                (straggler.time <= limit).then(|| self.stragglers.pop())?.map(|event| event.0)
            }
            _ => (first.time <= limit).then(|| self.in_order.pop_front())?,
        }
    }
}
