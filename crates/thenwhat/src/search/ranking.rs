//! The best patterns so far, shared by all threads, and the bar that they set for the rest.

use std::cmp::{Ordering, Reverse};
use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard};

use foldhash::{HashMap, HashSet};

use super::{Found, Proof, Search, Top};
use crate::budget::Budget;
use crate::data::{Event, Names};
use crate::pattern::{Link, Pattern};
use crate::stats::Support;

/// The most supports that are remembered for tests of redundancy.
const MEMO_LIMIT: usize = 1 << 18;
/// The most listed patterns that are tried as a quick proof of redundancy.
const QUICK_TRIES: usize = 32;

/// What a pattern must match to enter the list.
#[derive(Clone, Copy)]
pub(super) struct Bar {
    score: f64,
    length: usize,
}

impl Bar {
    /// The bar that every score above `floor` passes.
    pub fn over(floor: f64) -> Self {
        Self { score: floor, length: 0 }
    }

    /// Whether a pattern of this score and length could be listed.
    #[inline]
    pub fn admits(self, score: f64, length: usize) -> bool {
        score > self.score || (score == self.score && length <= self.length)
    }

    /// The bar for patterns that must also score above `floor`.
    pub fn above(self, floor: f64) -> Self {
        if floor >= self.score { Self::over(floor) } else { self }
    }
}

/// An event that may be part of a listed pattern.
pub(super) struct Single {
    pub event: Event,
    pub support: Support,
}

/// The total order of patterns, best first. Positive floats order as their bits do.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank<'a> {
    score_bits: Reverse<u64>,
    length: usize,
    direct_steps: usize,
    names: Pattern<&'a str>,
}

struct State<'a> {
    best: BTreeMap<Rank<'a>, (Pattern, Support)>,
    bar: Bar,
    known: HashMap<Pattern, Support>,
    unexplored_bound: Option<f64>,
    done: f64,
}

pub(super) struct Ranking<'a> {
    pub search: &'a Search,
    pub total: Support,
    pub budget: &'a Budget,
    alphabet: &'a Names,
    state: Mutex<State<'a>>,
}

impl<'a> Ranking<'a> {
    pub fn new(
        search: &'a Search,
        alphabet: &'a Names,
        total: Support,
        floor: f64,
        budget: &'a Budget,
    ) -> Self {
        let state = State {
            best: BTreeMap::new(),
            bar: Bar::over(floor),
            known: HashMap::default(),
            unexplored_bound: None,
            done: 0.0,
        };
        Self { search, total, budget, alphabet, state: Mutex::new(state) }
    }

    fn state(&self) -> MutexGuard<'_, State<'a>> {
        self.state.lock().expect("no thread panics while it holds the ranking")
    }

    pub fn bar(&self) -> Bar {
        self.state().bar
    }

    #[inline]
    pub fn score(&self, support: Support) -> f64 {
        self.search.measure.score(support, self.total)
    }

    /// The most that a pattern can score if it occurs in no more than `tp` target cases.
    #[inline]
    pub fn ceiling(&self, tp: u64) -> f64 {
        self.score(Support { tp, fp: 0 })
    }

    /// The score that a pattern sets for its extensions, which are redundant unless they beat it.
    #[inline]
    pub fn floor(&self, score: f64) -> f64 {
        if self.search.redundant { 0.0 } else { score.max(0.0) }
    }

    /// The fewest target cases with which a pattern of this length can pass `bar`.
    pub fn least_tp(&self, bar: Bar, length: usize) -> u64 {
        let (mut low, mut high) = (1, self.total.tp + 1);
        while low < high {
            let middle = low.midpoint(high);
            if bar.admits(self.ceiling(middle), length) { high = middle } else { low = middle + 1 }
        }
        low
    }

    /// Scores every single event, and returns those that can be part of a longer listed pattern.
    pub fn offer_singles(&self, supports: &[Support]) -> Vec<Single> {
        let singles =
            (0..).map(Event).zip(supports).map(|(event, &support)| Single { event, support });
        for Single { event, support } in singles.clone() {
            self.offer(&self.search.shape([event]), support, |_| {
                unreachable!("a single has no parts")
            });
        }
        let least_tp = self.least_tp(self.bar(), 2);
        singles.filter(|single| single.support.tp >= least_tp).collect()
    }

    /// Lists `pattern` if it belongs. `count` gives the support of its subsequences.
    pub fn offer(&self, pattern: &Pattern, support: Support, count: impl Fn(&Pattern) -> Support) {
        let (score, length) = (self.score(support), pattern.steps.len());
        if !self.bar().admits(score, length) {
            return;
        }
        let rank = Rank {
            score_bits: Reverse(score.to_bits()),
            length,
            direct_steps: pattern.steps.iter().filter(|step| step.link == Link::Next).count(),
            names: pattern.map(|event| self.alphabet.name(event.0)),
        };
        if !self.could_enter(&rank, pattern)
            || (!self.search.redundant && self.is_redundant(pattern, score, count))
        {
            return;
        }
        let mut state = self.state();
        state.best.insert(rank, (pattern.clone(), support));
        if state.best.len() > self.search.k {
            state.best.pop_last();
        }
        if let Some((last, _)) =
            state.best.last_key_value().filter(|_| state.best.len() == self.search.k)
        {
            state.bar = Bar { score: f64::from_bits(last.score_bits.0), length: last.length };
        }
    }

    /// The checks that need no counting.
    fn could_enter(&self, rank: &Rank<'a>, pattern: &Pattern) -> bool {
        let best = &self.state().best;
        let mut better = best.range(..rank).take(QUICK_TRIES);
        let is_too_low = best.len() == self.search.k
            && best.last_key_value().is_some_and(|(last, _)| rank.cmp(last) == Ordering::Greater);
        !is_too_low
            && !best.contains_key(rank)
            && (self.search.redundant
                || !better.any(|(_, (listed, _))| is_gapped_part(listed, pattern)))
    }

    /// Whether some simpler form of `pattern` scores at least `score`.
    fn is_redundant(
        &self,
        pattern: &Pattern,
        score: f64,
        count: impl Fn(&Pattern) -> Support,
    ) -> bool {
        let mut seen = HashSet::default();
        let mut pending: Vec<Pattern> = simpler_forms(pattern).collect();
        while let Some(part) = pending.pop() {
            if self.budget.is_spent() {
                self.leave_unexplored(score);
                return true;
            }
            let support = self.remembered(&part, &count);
            if self.score(support) >= score {
                return true;
            }
            // Dropping steps only adds cases, unless it opens a gap that is too long.
            let at_best = Support { tp: self.total.tp, fp: support.fp };
            if self.search.max_gap.is_some() || self.score(at_best) >= score {
                pending.extend(simpler_forms(&part).filter(|next| seen.insert(next.clone())));
            }
        }
        false
    }

    fn remembered(&self, pattern: &Pattern, count: impl Fn(&Pattern) -> Support) -> Support {
        if let Some(&support) = self.state().known.get(pattern) {
            return support;
        }
        let support = count(pattern);
        let known = &mut self.state().known;
        if known.len() == MEMO_LIMIT {
            known.clear();
        }
        known.insert(pattern.clone(), support);
        support
    }

    /// Records that patterns scoring up to `bound` were skipped for lack of time.
    pub fn leave_unexplored(&self, bound: f64) {
        let so_far = &mut self.state().unexplored_bound;
        *so_far = Some(so_far.map_or(bound, |other| other.max(bound)));
    }

    /// Records that a further `share` of the search is done.
    pub fn note_done(&self, share: f64) {
        let mut state = self.state();
        state.done += share;
        self.budget.report("searching", state.done);
    }

    pub fn finish(&self) -> Top {
        let state = self.state();
        let patterns = state.best.iter().map(|(rank, &(_, support))| Found {
            pattern: rank.names.map(|&name| name.to_owned()),
            score: self.score(support),
            support,
        });
        let proof = match state.unexplored_bound {
            Some(score_bound) if state.bar.admits(score_bound, 1) => {
                Proof::CutShort { score_bound }
            }
            _ => Proof::Optimal,
        };
        Top { patterns: patterns.collect(), total: self.total, proof }
    }
}

/// The patterns that have one step fewer, or one direct step made loose.
pub(super) fn simpler_forms(pattern: &Pattern) -> impl Iterator<Item = Pattern> {
    let length = pattern.steps.len();
    let loosened = move |index: usize| {
        let mut simpler = pattern.clone();
        if let Some(step) = simpler.steps.get_mut(index) {
            step.link = Link::Later;
        }
        simpler
    };
    let shortened = (0..length).filter(move |_| length > 1).map(move |index| {
        let mut simpler = loosened(index + 1);
        simpler.steps.remove(index);
        simpler
    });
    shortened
        .chain((0..length).filter(|&index| pattern.steps[index].link == Link::Next).map(loosened))
}

fn is_gapped_part(part: &Pattern, whole: &Pattern) -> bool {
    let mut rest = whole.events();
    part.steps.iter().all(|step| step.link == Link::Later && rest.any(|&event| event == step.event))
}
