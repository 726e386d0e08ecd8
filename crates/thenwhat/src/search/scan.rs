//! The search that walks the cases: its cost follows the cases that a prefix still covers.

use rayon::prelude::*;

use super::cases::Cases;
use super::ranking::{Ranking, Single};
use crate::data::{Event, Time};
use crate::pattern::{Link, Pattern, Step};
use crate::stats::Support;

/// A way to fill a prefix in one case. A case's ways lie together, earliest first.
#[derive(Clone, Copy)]
struct Way {
    variant: u32,
    /// The position of the first event after the last step.
    next: u32,
    /// When the first step happened.
    start: Time,
}

/// Counts for each possible next step: two slots for an event, the loose step and the direct one.
#[derive(Default)]
struct Tallies {
    slots: Vec<Slot>,
    used: Vec<usize>,
}

#[derive(Clone, Copy, Default)]
struct Slot {
    support: Support,
    /// One more than the last variant that was counted.
    last_variant: u32,
    /// One more than its place among the children, if it is one.
    child: u32,
}

struct Child {
    pattern: Pattern,
    support: Support,
    floor: f64,
    ways: Vec<Way>,
}

struct Scan<'a> {
    cases: &'a Cases<'a>,
    ranking: &'a Ranking<'a>,
    /// Whether a later way can succeed where the earliest fails.
    needs_every_way: bool,
}

pub(super) fn search<'a>(cases: &'a Cases<'a>, singles: &[Single], ranking: &'a Ranking<'a>) {
    let search = ranking.search;
    let needs_every_way = search.direct || search.window.is_some() || search.max_gap.is_some();
    let scan = Scan { cases, ranking, needs_every_way };
    let new_tallies = || Tallies {
        slots: vec![Slot::default(); 2 * cases.data.alphabet.len()],
        used: Vec::new(),
    };
    let ways = (0..cases.len() as u32).map(|variant| Way { variant, next: 0, start: 0 }).collect();
    let root = Child { pattern: search.shape([]), support: cases.total, floor: 0.0, ways };
    let children = scan.expand(&root, &mut new_tallies());
    // A bridge hands out the best children first, which raises the bar soonest.
    children.into_iter().par_bridge().for_each_init(new_tallies, |tallies, child| {
        scan.explore(&child, tallies);
        ranking.note_done(1.0 / singles.len() as f64);
    });
}

impl Scan<'_> {
    fn explore(&self, node: &Child, tallies: &mut Tallies) {
        let ceiling = self.ranking.ceiling(node.support.tp);
        if !self.ranking.bar().admits(ceiling, node.pattern.steps.len() + 1) {
            return;
        }
        if self.ranking.budget.is_spent() {
            return self.ranking.leave_unexplored(ceiling);
        }
        for child in self.expand(node, tallies) {
            self.explore(&child, tallies);
        }
    }

    /// Offers every pattern one step longer than the node's, and returns those worth growing.
    fn expand(&self, node: &Child, tallies: &mut Tallies) -> Vec<Child> {
        let ranking = self.ranking;
        let length = node.pattern.steps.len() + 1;
        self.for_each_step(node, |slot, way| {
            let tally = &mut tallies.slots[slot];
            if tally.last_variant == 0 {
                tallies.used.push(slot);
            }
            if std::mem::replace(&mut tally.last_variant, way.variant + 1) != way.variant + 1 {
                tally.support += self.cases.weights[way.variant as usize];
            }
        });

        let mut children = Vec::new();
        let mut bar = ranking.bar();
        for &slot in &tallies.used {
            let support = tallies.slots[slot].support;
            let (score, ceiling) = (ranking.score(support), ranking.ceiling(support.tp));
            let pattern = || {
                let link = if slot % 2 == 1 { Link::Next } else { Link::Later };
                let mut pattern = node.pattern.clone();
                pattern.steps.push(Step { event: Event(slot as u32 / 2), link });
                pattern
            };
            if score > node.floor && bar.admits(score, length) {
                ranking.offer(&pattern(), support, |part| self.cases.support(part));
                bar = ranking.bar();
            }
            let floor = node.floor.max(ranking.floor(score));
            if length < ranking.search.max_length
                && ceiling > floor
                && bar.admits(ceiling, length + 1)
            {
                children.push(Child { pattern: pattern(), support, floor, ways: Vec::new() });
                tallies.slots[slot].child = children.len() as u32;
            }
        }

        if !children.is_empty() {
            self.for_each_step(node, |slot, way| {
                let Some(child) = tallies.slots[slot].child.checked_sub(1) else { return };
                let ways = &mut children[child as usize].ways;
                let is_new = |last: &Way| {
                    last.variant != way.variant || (self.needs_every_way && last.next != way.next)
                };
                if ways.last().is_none_or(is_new) {
                    ways.push(way);
                }
            });
        }
        for slot in tallies.used.drain(..) {
            tallies.slots[slot] = Slot::default();
        }
        children.sort_by(|a, b| ranking.score(b.support).total_cmp(&ranking.score(a.support)));
        children
    }

    /// Calls `visit` with the slot and the way of every event that can be the node's next step.
    #[inline]
    fn for_each_step(&self, node: &Child, mut visit: impl FnMut(usize, Way)) {
        let is_root = node.pattern.steps.is_empty();
        let Pattern { window, max_gap, .. } = node.pattern;
        for (index, way) in node.ways.iter().enumerate() {
            let sequence = self.cases.sequence(way.variant as usize);
            // From the next way on, that way is at least as good, being later.
            let successor = node.ways.get(index + 1).filter(|next| next.variant == way.variant);
            let end = successor.map_or(sequence.events.len(), |next| next.next as usize);
            let mut deadline = Time::MAX;
            if !is_root {
                let last = sequence.time(way.next as usize - 1);
                let limits =
                    [window.map(|span| (way.start, span)), max_gap.map(|span| (last, span))];
                deadline = limits
                    .iter()
                    .flatten()
                    .map(|(from, span)| from.saturating_add(span.ticks()))
                    .fold(deadline, Time::min);
            }
            let mut position = way.next as usize;
            while position < end && sequence.time(position) <= deadline {
                let next = sequence.after(position);
                let start = if is_root { sequence.time(position) } else { way.start };
                let longer = Way { variant: way.variant, next: next as u32, start };
                let is_direct =
                    self.ranking.search.direct && !is_root && position == way.next as usize;
                for event in &sequence.events[position..next] {
                    visit(2 * event.index(), longer);
                    if is_direct {
                        visit(2 * event.index() + 1, longer);
                    }
                }
                position = next;
            }
        }
    }
}
