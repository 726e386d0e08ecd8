//! Counting work, so that engines can take turns in the same way on any machine.

use crate::budget::Budget;

/// How much work passes between readings of the clock.
const CLOCK_INTERVAL: u64 = 200_000;

/// The work that was allowed is used up, or the budget is.
pub struct Spent;

/// Work done and allowed. One unit is roughly that of looking at one event.
#[derive(Clone)]
pub struct Effort {
    budget: Budget,
    done: u64,
    limit: u64,
    next_reading: u64,
}

impl Effort {
    pub fn new(budget: &Budget) -> Self {
        Self { budget: budget.clone(), done: 0, limit: u64::MAX, next_reading: 0 }
    }

    pub fn budget(&self) -> &Budget {
        &self.budget
    }

    pub fn done(&self) -> u64 {
        self.done
    }

    /// Counts `work`, and fails if that was too much.
    #[inline]
    pub fn spend(&mut self, work: usize) -> Result<(), Spent> {
        self.done += work as u64;
        if self.done >= self.next_reading && !self.budget.is_spent() {
            self.next_reading = self.done + CLOCK_INTERVAL;
        }
        if self.done > self.limit || self.done >= self.next_reading { Err(Spent) } else { Ok(()) }
    }

    /// Runs `work` with at most `quota` more allowed.
    pub fn within<T>(&mut self, quota: u64, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.limit;
        self.limit = outer.min(self.done.saturating_add(quota));
        let result = work(self);
        self.limit = outer;
        result
    }
}
