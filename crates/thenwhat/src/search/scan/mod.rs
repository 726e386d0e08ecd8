//! The search that walks the cases: its cost follows the cases that a prefix still covers.

mod table;
mod tally;
mod tape;

use std::borrow::Cow;

use rayon::prelude::*;

use super::cases::Cases;
use super::ranking::{Bar, Ranking, Single};
use super::sieve::Symbols;
use crate::pattern::{Link, Pattern, Step};
use crate::stats::Support;
use tally::{Steps, Tally};
use tape::{Slot, Tape, Way};

/// The most patterns that one table may count, which bounds its memory.
const MAX_CELLS: usize = 1 << 21;
// What work costs, in events tallied: fetching a way, a table's step, and a table's row.
const WAY_COST: f64 = 12.0;
const STEP_COST: f64 = 5.0;
const ROW_COST: f64 = 200.0;

/// A pattern that has been offered, and is worth growing.
struct Prefix {
    slots: Vec<Slot>,
    support: Support,
    /// What an extension must score above, so as not to be redundant.
    floor: f64,
}

struct Scan<'a, 'data> {
    tape: Tape,
    symbols: Symbols,
    singles: &'a [Single],
    /// The floor that each symbol sets for the patterns that hold it.
    floors: Vec<f64>,
    /// For each slot, the fewest target cases with which a pattern can pass its symbol's floor.
    least_tps: Vec<u64>,
    ranking: &'a Ranking<'data>,
}

/// What a thread keeps between prefixes.
struct Scratch {
    tally: Tally,
    /// The child to which each slot leads. Out of range between uses.
    child_of: Vec<usize>,
}

pub(super) fn search(cases: &Cases, symbols: Symbols, singles: &[Single], ranking: &Ranking) {
    let tape = Tape::new(cases, &symbols, ranking.search);
    let floors = singles.iter().map(|single| ranking.floor(ranking.score(single.support)));
    let floors: Vec<_> = floors.collect();
    let least_tps = floors.iter().map(|&floor| ranking.least_tp(Bar::over(floor), 1));
    let least_tps = least_tps.collect::<Vec<_>>().repeat(tape.links.len());
    let scan = Scan { tape, symbols, singles, floors, least_tps, ranking };
    let mut firsts: Vec<_> = (singles.iter().zip(&scan.floors).enumerate())
        .map(|(slot, (single, &floor))| Prefix {
            slots: vec![slot],
            support: single.support,
            floor,
        })
        .collect();
    scan.sort_best_first(&mut firsts);
    let new_scratch =
        || Scratch { tally: Tally::new(&scan.tape), child_of: vec![usize::MAX; scan.tape.slots()] };
    // A bridge hands out the best first, which raises the bar soonest.
    firsts.iter().par_bridge().for_each_init(new_scratch, |scratch, first| {
        scan.grow(first, &scan.tape.firsts[first.slots[0]], scratch);
        ranking.note_done(1.0 / singles.len() as f64);
    });
}

impl Scan<'_, '_> {
    /// Offers every pattern that lengthens `prefix`.
    fn grow(&self, prefix: &Prefix, ways: &[Way], scratch: &mut Scratch) {
        if self.is_open(prefix) {
            let least_tp = self.least_tp(prefix);
            let passes = |slot: Slot, tp| tp >= least_tp && tp >= self.least_tps[slot];
            let steps = scratch.tally.steps(&self.tape, ways, passes);
            self.grow_all(prefix, ways, self.offer(prefix, steps), scratch);
        }
    }

    /// Offers every pattern that lengthens one of `children`, whose parent has these `ways`.
    fn grow_all(
        &self,
        parent: &Prefix,
        ways: &[Way],
        mut children: Vec<Prefix>,
        scratch: &mut Scratch,
    ) {
        children.retain(|child| self.is_open(child));
        if children.is_empty() {
            return;
        }
        if !self.table_is_quicker(parent, ways, &children) {
            for (child, ways) in children.iter().zip(self.ways_of(&children, ways, scratch)) {
                self.grow(child, &ways, scratch);
            }
            return;
        }
        let least_tps: Vec<_> = children.iter().map(|child| self.least_tp(child)).collect();
        let passes =
            |child: usize, slot: Slot, tp| tp >= least_tps[child] && tp >= self.least_tps[slot];
        let steps = scratch.with_children(&children, |child_of| {
            table::steps(
                self.ranking.search.simd,
                &self.tape,
                ways,
                children.len(),
                child_of,
                passes,
            )
        });
        let (children, families): (Vec<_>, Vec<_>) = std::iter::zip(children, steps)
            .map(|(child, steps)| (self.offer(&child, steps), child))
            .filter_map(|(family, child)| (!family.is_empty()).then_some((child, family)))
            .unzip();
        let ways = self.ways_of(&children, ways, scratch);
        for ((child, ways), family) in children.iter().zip(ways).zip(families) {
            self.grow_all(child, &ways, family, scratch);
        }
    }

    fn ways_of(&self, children: &[Prefix], ways: &[Way], scratch: &mut Scratch) -> Vec<Vec<Way>> {
        if children.is_empty() {
            return Vec::new();
        }
        scratch.with_children(children, |child_of| {
            self.tape.lengthen(ways, children.len(), |slot| child_of[slot])
        })
    }

    /// Whether an extension of `prefix` can still be listed, and there is time to look for it.
    fn is_open(&self, prefix: &Prefix) -> bool {
        let ceiling = self.ranking.ceiling(prefix.support.tp);
        if !self.ranking.bar().above(prefix.floor).admits(ceiling, prefix.slots.len() + 1) {
            return false;
        }
        let is_spent = self.ranking.budget.is_spent();
        if is_spent {
            self.ranking.leave_unexplored(ceiling);
        }
        !is_spent
    }

    /// The fewest target cases that an extension of `prefix` needs.
    fn least_tp(&self, prefix: &Prefix) -> u64 {
        self.ranking.least_tp(self.ranking.bar().above(prefix.floor), prefix.slots.len() + 1)
    }

    fn table_is_quicker(&self, parent: &Prefix, ways: &[Way], children: &[Prefix]) -> bool {
        let tape = &self.tape;
        if children.len() * tape.slots() > MAX_CELLS {
            return false;
        }
        let (walked, ways) = (tape.walked(ways) as f64, ways.len() as f64);
        let cases: u64 = children.iter().map(|child| child.support.cases()).sum();
        let child_ways = ways * cases as f64 / parent.support.cases() as f64;
        let bands = tape.links.len() * self.singles.len().div_ceil(table::BAND);
        let table = bands as f64 * (STEP_COST * walked + ROW_COST * children.len() as f64);
        table < walked + child_ways * (WAY_COST + walked / ways / 2.0)
    }

    /// Offers `prefix` with each of `steps`, and returns those patterns that are worth growing.
    fn offer(&self, prefix: &Prefix, steps: Steps) -> Vec<Prefix> {
        let ranking = self.ranking;
        let length = prefix.slots.len() + 1;
        let (mut bar, mut children) = (ranking.bar(), Vec::new());
        for (slot, support) in steps {
            let slots = || [prefix.slots.as_slice(), &[slot]].concat();
            let floor = prefix.floor.max(self.floors[slot % self.singles.len()]);
            let score = ranking.score(support);
            if bar.above(floor).admits(score, length) {
                ranking.offer(&self.pattern(&slots()), support, |part| self.support(part));
                bar = ranking.bar();
            }
            let floor = floor.max(ranking.floor(score));
            if length < ranking.search.max_length
                && bar.above(floor).admits(ranking.ceiling(support.tp), length + 1)
            {
                children.push(Prefix { slots: slots(), support, floor });
            }
        }
        self.sort_best_first(&mut children);
        children
    }

    fn sort_best_first(&self, prefixes: &mut [Prefix]) {
        let score = |prefix: &Prefix| self.ranking.score(prefix.support);
        prefixes.sort_by(|a, b| score(b).total_cmp(&score(a)));
    }

    fn pattern(&self, slots: &[Slot]) -> Pattern {
        let count = self.singles.len();
        let steps = slots.iter().map(|&slot| Step {
            event: self.singles[slot % count].event,
            link: if slot < count { Link::Later } else { Link::Next },
        });
        Pattern { steps: steps.collect(), ..self.ranking.search.shape([]) }
    }

    fn support(&self, pattern: &Pattern) -> Support {
        let mut slots = pattern.steps.iter().map(|step| {
            self.tape.links[usize::from(step.link == Link::Next)].start
                + self.symbols.of(step.event) as Slot
        });
        let first = slots.next().expect("a simpler form has a step");
        let mut ways = Cow::from(&self.tape.firsts[first]);
        for wanted in slots {
            ways = self.tape.lengthen(&ways, 1, |slot| slot.abs_diff(wanted)).remove(0).into();
        }
        self.tape.support(&ways)
    }
}

impl Scratch {
    /// Calls `work` with the place among `children` to which each slot leads.
    fn with_children<T>(&mut self, children: &[Prefix], work: impl FnOnce(&[usize]) -> T) -> T {
        let slots = children.iter().map(|child| child.slots[child.slots.len() - 1]);
        slots.clone().enumerate().for_each(|(child, slot)| self.child_of[slot] = child);
        let result = work(&self.child_of);
        slots.for_each(|slot| self.child_of[slot] = usize::MAX);
        result
    }
}
