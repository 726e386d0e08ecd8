//! The events that can matter to a search.

use super::ranking::Single;
use crate::data::{Event, Sequence};

/// An event's place among the singles: the events that may be part of a listed pattern.
pub(super) type Symbol = u32;
/// The symbol of every other event.
pub(super) const NO_SYMBOL: Symbol = Symbol::MAX;

/// The symbol of each event.
pub(super) struct Symbols {
    of_event: Vec<Symbol>,
    pub count: usize,
}

impl Symbols {
    pub fn new(event_kinds: usize, singles: &[Single]) -> Self {
        let mut of_event = vec![NO_SYMBOL; event_kinds];
        for (symbol, single) in (0..).zip(singles) {
            of_event[single.event.index()] = symbol;
        }
        Self { of_event, count: singles.len() }
    }

    #[inline]
    pub fn of(&self, event: Event) -> Symbol {
        self.of_event[event.index()]
    }
}

/// Drops the events that no leftmost embedding of a short enough pattern can use.
///
/// That changes no pattern's support, and leaves little of a very long case.
pub(super) struct Sieve<'a> {
    pub symbols: &'a Symbols,
    /// For each symbol, the last moment in which it was kept.
    last_moment: Vec<u32>,
    /// For each number of steps below the limit, the last moment at which
    /// a leftmost embedding of no more steps ends.
    reach: Vec<u32>,
}

impl<'a> Sieve<'a> {
    pub fn new(symbols: &'a Symbols, max_length: usize) -> Self {
        Self { symbols, last_moment: vec![0; symbols.count], reach: vec![0; max_length] }
    }

    /// Calls `keep` with each useful symbol and its new position, and returns the last position.
    #[inline]
    pub fn sift(&mut self, sequence: Sequence, mut keep: impl FnMut(usize, u32)) -> u32 {
        self.last_moment.fill(0);
        self.reach.fill(0);
        let mut kept = 0;
        for moment in sequence.moments() {
            let mut fewest_steps = usize::MAX;
            for &event in moment.events {
                let symbol = self.symbols.of(event) as usize;
                let Some(last) = self.last_moment.get_mut(symbol) else { continue };
                // This occurrence is the next one for any embedding that ends at or after the last.
                let steps_before = self.reach.iter().filter(|&reach| reach < last).count();
                if steps_before < self.reach.len() {
                    *last = kept + 1;
                    keep(symbol, kept + 1);
                    fewest_steps = fewest_steps.min(steps_before + 1);
                }
            }
            if fewest_steps != usize::MAX {
                kept += 1;
                self.reach[fewest_steps..].fill(kept);
            }
        }
        kept
    }
}
