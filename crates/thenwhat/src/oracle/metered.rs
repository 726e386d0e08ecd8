//! Counting an oracle's runs, and stopping them at a limit.

use super::{Asked, Oracle, Stop, Word};
use crate::budget::Budget;
use crate::data::Event;

/// An oracle whose runs are counted, and refused once a budget is spent.
pub struct Metered<'a, O> {
    oracle: &'a mut O,
    budget: Budget,
    max_runs: u64,
    runs: u64,
}

impl<'a, O: Oracle> Metered<'a, O> {
    /// Lets `oracle` run while `budget` lasts, and at most `max_runs` times.
    pub fn new(oracle: &'a mut O, budget: &Budget, max_runs: Option<u64>) -> Self {
        Self { oracle, budget: budget.clone(), max_runs: max_runs.unwrap_or(u64::MAX), runs: 0 }
    }

    /// How many answers the oracle has given.
    pub fn runs(&self) -> u64 {
        self.runs
    }

    fn admit(&self, count: usize) -> Asked<(), O> {
        let is_over = self.max_runs - self.runs < count as u64 || self.budget.is_spent();
        if is_over { Err(Stop::Spent) } else { Ok(()) }
    }
}

impl<O: Oracle> Oracle for Metered<'_, O> {
    type Error = O::Error;

    fn ask(&mut self, word: &[Event]) -> Asked<bool, O> {
        self.admit(1)?;
        self.oracle.ask(word).inspect(|_| self.runs += 1)
    }

    fn width(&self) -> usize {
        (self.oracle.width() as u64).min(self.max_runs - self.runs).max(1) as usize
    }

    fn ask_all(&mut self, words: &[Word]) -> Asked<Vec<bool>, O> {
        self.admit(words.len())?;
        self.oracle.ask_all(words).inspect(|_| self.runs += words.len() as u64)
    }

    fn keep(&mut self, best: &[Event]) {
        self.oracle.keep(best);
    }

    fn text(&self, event: Event) -> String {
        self.oracle.text(event)
    }
}
