//! The cases laid end to end, with every limit on time turned into a position.

use std::ops::Range;

use rayon::prelude::*;

use crate::data::{Sequence, Span, Time};
use crate::search::Search;
use crate::search::cases::Cases;
use crate::search::sieve::{NO_SYMBOL, Sieve, Symbol, Symbols};
use crate::stats::Support;

/// Sifting costs a pass over the symbols, so it pays on cases this many times as long as that.
const WORTH_SIFTING: usize = 4;
const FETCHED_TOGETHER: usize = 32;
const PER_CACHE_LINE: u32 = 16;

/// A step that may come next: a symbol, or a symbol plus their count if it must follow directly.
pub(super) type Slot = usize;

/// A way to fill a prefix in one case. Ways are kept in the order of `last`.
#[derive(Clone, Copy)]
pub(super) struct Way {
    pub lane: u32,
    /// The position of the last step.
    pub last: u32,
    /// The first position past the window, or past the case.
    pub end: u32,
}

#[derive(Default)]
pub(super) struct Tape {
    /// The symbol at each position.
    pub symbols: Vec<Symbol>,
    /// How many cases each lane stands for. Those of the target come first.
    pub weights: Vec<u32>,
    /// For each symbol, the ways to fill it as a first step.
    pub firsts: Vec<Vec<Way>>,
    /// The slots of the loose steps and, if there are any, those of the direct ones.
    pub links: Vec<Range<Slot>>,
    target_lanes: u32,
    /// Whether a later way can succeed where the earliest fails.
    needs_every_way: bool,
    // For each position, the first one past its moment, past the next moment, and past its
    // largest gap. Each is empty where the search has no use for it.
    past_ties: Vec<u32>,
    past_next: Vec<u32>,
    past_gap: Vec<u32>,
}

/// An event that is kept, with its place in the whole case.
#[derive(Clone, Copy)]
struct Kept {
    symbol: Symbol,
    rank: usize,
    time: Time,
}

impl Tape {
    pub fn new(cases: &Cases, symbols: &Symbols, search: &Search) -> Self {
        let links = (0..=usize::from(search.direct))
            .map(|link| link * symbols.count..(link + 1) * symbols.count);
        let mut tape = Self {
            firsts: vec![Vec::new(); symbols.count],
            links: links.collect(),
            needs_every_way: !search.is_gapped(),
            ..Self::default()
        };
        let is_tied = |case: Sequence| case.moments().any(|moment| moment.events.len() > 1);
        let has_ties = cases.data.times.is_some() && cases.data.par_sequences().any(is_tied);
        let (mut sieve, mut kept) = (Sieve::new(symbols, search.max_length), Vec::new());
        for is_target in [true, false] {
            tape.target_lanes = tape.weights.len() as u32;
            for (variant, support) in cases.weights.iter().enumerate() {
                let weight = if is_target { support.tp } else { support.fp };
                if weight > 0 {
                    tape.choose_events(cases.sequence(variant), &mut sieve, &mut kept);
                    tape.push_lane(&kept, weight as u32, has_ties, search);
                }
            }
        }
        tape
    }

    fn choose_events(&self, sequence: Sequence, sieve: &mut Sieve, kept: &mut Vec<Kept>) {
        kept.clear();
        let symbols = sieve.symbols;
        if !self.needs_every_way && sequence.events.len() > WORTH_SIFTING * symbols.count {
            sieve.sift(sequence, |symbol, rank| {
                kept.push(Kept { symbol: symbol as Symbol, rank: rank as usize, time: 0 });
            });
            return;
        }
        for moment in sequence.moments() {
            let symbols = moment.events.iter().map(|&event| symbols.of(event));
            for symbol in symbols.filter(|&symbol| symbol != NO_SYMBOL) {
                kept.push(Kept { symbol, rank: moment.rank, time: moment.time });
            }
        }
    }

    fn push_lane(&mut self, kept: &[Kept], weight: u32, has_ties: bool, search: &Search) {
        let (lane, offset) = (self.weights.len() as u32, self.symbols.len() as u32);
        self.weights.push(weight);
        self.symbols.extend(kept.iter().map(|event| event.symbol));
        let within_moments = |most: usize| move |from: Kept, to: Kept| to.rank <= from.rank + most;
        let within = |limit: Option<Span>| {
            move |from: Kept, to: Kept| limit.is_none_or(|limit| limit.covers(from.time, to.time))
        };
        if has_ties {
            self.past_ties.extend(first_past(kept, offset, within_moments(0)));
        }
        if search.direct {
            self.past_next.extend(first_past(kept, offset, within_moments(1)));
        }
        if search.max_gap.is_some() {
            self.past_gap.extend(first_past(kept, offset, within(search.max_gap)));
        }
        for (last, end) in (offset..).zip(first_past(kept, offset, within(search.window))) {
            let ways = &mut self.firsts[self.symbols[last as usize] as usize];
            Way { lane, last, end }.join(ways, self.needs_every_way);
        }
    }

    /// How many slots there are.
    pub fn slots(&self) -> usize {
        self.links.len() * self.firsts.len()
    }

    /// The ways in target cases, and those in the others.
    pub fn by_class<'a>(&self, ways: &'a [Way]) -> (&'a [Way], &'a [Way]) {
        ways.split_at(ways.partition_point(|way| way.lane < self.target_lanes))
    }

    /// The cases in which there is one of `ways`.
    pub fn support(&self, ways: &[Way]) -> Support {
        let cases = |ways: &[Way]| {
            let lanes = ways.chunk_by(|a, b| a.lane == b.lane);
            lanes.map(|ways| u64::from(self.weights[ways[0].lane as usize])).sum()
        };
        let (targets, others) = self.by_class(ways);
        Support { tp: cases(targets), fp: cases(others) }
    }

    #[inline(always)]
    fn after(&self, way: Way) -> u32 {
        self.past_ties.get(way.last as usize).map_or(way.last + 1, |&past| past)
    }

    /// The positions that can fill a step after `way`, if the step has one of the slots of `link`.
    #[inline(always)]
    pub fn reach(&self, way: Way, link: &Range<Slot>) -> Range<usize> {
        let cut = |end: u32, limits: &[u32]| {
            limits.get(way.last as usize).map_or(end, |&past| end.min(past))
        };
        let end = cut(way.end, &self.past_gap);
        let end = if link.start == 0 { end } else { cut(end, &self.past_next) };
        self.after(way) as usize..end as usize
    }

    /// Each way with its reach, up to where the next way takes over. Being later, that one is at
    /// least as good for every limit, so no position is visited twice.
    #[inline(always)]
    pub fn reaches(
        &self,
        ways: &[Way],
        link: &Range<Slot>,
    ) -> impl DoubleEndedIterator<Item = (Way, Range<usize>)> {
        ways.iter().enumerate().map(move |(index, &way)| {
            if index % FETCHED_TOGETHER == 0 {
                self.fetch(&ways[index.saturating_sub(FETCHED_TOGETHER)..]);
            }
            (way, self.own_reach(ways, index, link))
        })
    }

    /// How many positions a loose step after `ways` visits. It reads none of them.
    pub fn walked(&self, ways: &[Way]) -> usize {
        (0..ways.len()).map(|index| self.own_reach(ways, index, &self.links[0]).len()).sum()
    }

    #[inline(always)]
    fn own_reach(&self, ways: &[Way], index: usize, link: &Range<Slot>) -> Range<usize> {
        let Range { start, end } = self.reach(ways[index], link);
        let taken_over = ways.get(index + 1).map_or(end, |&next| self.after(next) as usize);
        start..end.min(taken_over)
    }

    /// Brings the cases of the first few `ways` into the cache. They lie far apart, and loads that
    /// do not depend on one another wait for memory together.
    fn fetch(&self, ways: &[Way]) {
        let positions = ways.iter().take(2 * FETCHED_TOGETHER).flat_map(|way| {
            [0, 1, 2].map(|line| {
                way.last.saturating_add(line * PER_CACHE_LINE).min(way.end - 1) as usize
            })
        });
        let columns = [&self.symbols, &self.past_ties, &self.past_gap];
        let load = |at| columns.iter().fold(0, |sum, column| sum ^ column.get(at).unwrap_or(&0));
        std::hint::black_box(positions.fold(0, |sum, at| sum ^ load(at)));
    }

    /// The ways of `count` longer prefixes. `child_of` says which of them a slot leads to, if any.
    pub fn lengthen(
        &self,
        ways: &[Way],
        count: usize,
        child_of: impl Fn(Slot) -> usize,
    ) -> Vec<Vec<Way>> {
        let mut longer = vec![Vec::new(); count];
        for link in &self.links {
            for (way, positions) in self.reaches(ways, link) {
                for (last, &symbol) in (positions.start as u32..).zip(&self.symbols[positions]) {
                    if let Some(ways) = longer.get_mut(child_of(link.start + symbol as Slot)) {
                        Way { last, ..way }.join(ways, self.needs_every_way);
                    }
                }
            }
        }
        longer
    }
}

impl Way {
    #[inline]
    fn join(self, earlier: &mut Vec<Way>, needs_every_way: bool) {
        if needs_every_way || earlier.last().is_none_or(|way| way.lane != self.lane) {
            earlier.push(self);
        }
    }
}

/// For each event of a lane that starts at `offset`, the first position that is not near it.
fn first_past(
    kept: &[Kept],
    offset: u32,
    is_near: impl Fn(Kept, Kept) -> bool,
) -> impl Iterator<Item = u32> {
    let mut past = 0;
    kept.iter().map(move |&from| {
        past += kept[past..].iter().take_while(|&&to| is_near(from, to)).count();
        offset + past as u32
    })
}
