//! When each case next needs attention.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::data::Time;

/// At most one timer for each slot. A timer is never put off: it goes off early and is set again.
#[derive(Debug, Default)]
pub(super) struct Timers {
    queue: BinaryHeap<Reverse<(Time, u32)>>,
    /// The time of each slot's timer. Entries of the queue that disagree are out of date.
    due: Vec<Time>,
}

impl Timers {
    /// Makes sure that the timer of `slot` goes off no later than `due`.
    #[inline]
    pub fn set(&mut self, slot: usize, due: Time) {
        if slot >= self.due.len() {
            self.due.resize(slot + 1, Time::MAX);
        }
        if due < self.due[slot] {
            self.due[slot] = due;
            self.queue.push(Reverse((due, slot as u32)));
        }
    }

    /// Takes off the earliest timer that is due before `now`, and gives its time and slot.
    #[inline]
    pub fn pop_before(&mut self, now: Time) -> Option<(Time, usize)> {
        loop {
            let &Reverse((due, slot)) = self.queue.peek().filter(|first| first.0.0 < now)?;
            self.queue.pop();
            if self.due[slot as usize] == due {
                self.due[slot as usize] = Time::MAX;
                return Some((due, slot as usize));
            }
        }
    }
}
