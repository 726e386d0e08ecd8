//! Counting the next steps of one prefix, an event at a time.

use super::tape::{Slot, Tape, Way};
use crate::stats::Support;

/// Steps that can follow a prefix, each with the support of the longer pattern.
pub(super) type Steps = Vec<(Slot, Support)>;

/// A counter for each slot. Its cost follows the events that it sees, whatever the alphabet.
pub(super) struct Tally {
    counters: Vec<Counter>,
    used: Vec<Slot>,
}

#[derive(Clone, Copy, Default)]
struct Counter {
    cases: u32,
    last_lane: u32,
}

impl Tally {
    pub fn new(tape: &Tape) -> Self {
        Self { counters: vec![Counter::default(); tape.slots()], used: Vec::new() }
    }

    /// The steps that follow `ways` in enough target cases, as `passes` judges their count.
    pub fn steps(
        &mut self,
        tape: &Tape,
        ways: &[Way],
        passes: impl Fn(Slot, u64) -> bool,
    ) -> Steps {
        let (targets, others) = tape.by_class(ways);
        self.count(tape, targets);
        let counted = self.used.iter().map(|&slot| (slot, Support { tp: self.cases(slot), fp: 0 }));
        let mut steps: Steps =
            counted.filter(|&(slot, support)| passes(slot, support.tp)).collect();
        if !steps.is_empty() {
            self.count(tape, others);
            steps.iter_mut().for_each(|(slot, support)| support.fp = self.cases(*slot));
        }
        steps
    }

    fn cases(&self, slot: Slot) -> u64 {
        self.counters[slot].cases.into()
    }

    fn count(&mut self, tape: &Tape, ways: &[Way]) {
        self.used.drain(..).for_each(|slot| self.counters[slot].cases = 0);
        for link in &tape.links {
            for (Way { lane, .. }, positions) in tape.reaches(ways, link) {
                let weight = tape.weights[lane as usize];
                for &symbol in &tape.symbols[positions] {
                    let slot = link.start + symbol as Slot;
                    let counter = &mut self.counters[slot];
                    if counter.cases == 0 {
                        self.used.push(slot);
                        counter.cases = weight;
                    } else {
                        counter.cases += weight * u32::from(counter.last_lane != lane);
                    }
                    counter.last_lane = lane;
                }
            }
        }
    }
}
