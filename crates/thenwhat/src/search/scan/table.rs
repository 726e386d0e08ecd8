//! Counting the next steps of all the children of a prefix, in one walk over the prefix's cases.
//!
//! The symbols that can follow a position are a set of bits, which changes little from one position
//! to the one before. A child adds that set to its counters 256 symbols at a time.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, u32x8};
use fearless_simd_macros::simd;

use super::tally::Steps;
use super::tape::{Slot, Tape, Way};
use crate::search::SimdLevel;
use crate::search::sieve::Symbol;
use crate::stats::Support;

/// The symbols in one set.
pub(super) const BAND: usize = 256;

type Set = [u32; BAND / 32];

/// The set of each symbol of a band, and then the empty set.
static ONLY: [Set; BAND + 1] = {
    let mut sets = [[0; _]; _];
    let mut bit = 0;
    while bit < BAND {
        sets[bit][bit / 32] = 1 << (bit % 32);
        bit += 1;
    }
    sets
};

/// Up to [`BAND`] slots of one link.
struct Band<'a> {
    link: &'a Range<Slot>,
    first: Symbol,
}

/// What one child has counted lately.
#[derive(Clone, Default)]
#[repr(align(32))]
struct Row {
    /// Byte b of `bytes[shift]` counts bit 8b + shift.
    bytes: [Set; 8],
    /// What was counted in `lane`.
    seen: Set,
    lane: u32,
    additions: u8,
}

/// The cases in which each symbol of a band follows each child.
type Totals = [u32; BAND];

/// For each of the `children` of `ways`, the steps that follow it in enough target cases, as `passes`
/// judges their count. `child_of` says which child a slot leads to, if any.
pub(super) fn steps(
    level: SimdLevel,
    tape: &Tape,
    ways: &[Way],
    children: usize,
    child_of: &[usize],
    passes: impl Fn(usize, Slot, u64) -> bool,
) -> Vec<Steps> {
    let (targets, others) = tape.by_class(ways);
    let mut steps = vec![Steps::new(); children];
    for link in &tape.links {
        for first in link.clone().step_by(BAND) {
            let band = Band { link, first: (first - link.start) as Symbol };
            let count = |ways, row_of: &[usize]| {
                let mut totals = vec![[0; BAND]; children];
                dispatch!(level.level, simd => count(simd, tape, ways, &band, row_of, &mut totals));
                totals
            };
            let known: Vec<_> = steps.iter().map(Vec::len).collect();
            for (child, tps) in count(targets, child_of).into_iter().enumerate() {
                let counted = (first..link.end).zip(tps.map(|tp| Support { tp: tp.into(), fp: 0 }));
                steps[child].extend(counted.filter(|&(slot, found)| passes(child, slot, found.tp)));
            }
            let has_gained =
                |child: usize| known.get(child).is_some_and(|&known| known < steps[child].len());
            if !(0..children).any(has_gained) {
                continue;
            }
            let row_of: Vec<_> = child_of
                .iter()
                .map(|&child| if has_gained(child) { child } else { usize::MAX })
                .collect();
            for (child, fps) in count(others, &row_of).iter().enumerate() {
                for (slot, support) in &mut steps[child][known[child]..] {
                    support.fp = fps[*slot - first].into();
                }
            }
        }
    }
    steps
}

#[simd]
fn count<S: Simd>(
    simd: S,
    tape: &Tape,
    ways: &[Way],
    band: &Band,
    row_of: &[usize],
    totals: &mut [Totals],
) {
    let mut rows = vec![Row::default(); totals.len()];
    for link in &tape.links {
        let mut followers = Followers::new(simd, &tape.symbols, band.first);
        for (way, positions) in tape.reaches(ways, link).rev() {
            let weight = tape.weights[way.lane as usize];
            for last in positions.rev() {
                let child = row_of[link.start + tape.symbols[last] as Slot];
                let Some(row) = rows.get_mut(child) else { continue };
                let reach = tape.reach(Way { last: last as u32, ..way }, band.link);
                let unseen = row.note(way.lane, followers.among(reach));
                if weight > 1 {
                    add_weight(unseen.to_array(), weight, &mut totals[child]);
                } else if row.add(unseen) == u8::MAX {
                    row.empty_into(&mut totals[child]);
                }
            }
        }
    }
    rows.iter_mut().zip(totals).for_each(|(row, totals)| row.empty_into(totals));
}

impl Row {
    /// The symbols of `set` that are not yet counted in `lane`.
    #[inline(always)]
    fn note<S: Simd>(&mut self, lane: u32, set: u32x8<S>) -> u32x8<S> {
        let is_same_lane = u32::from(std::mem::replace(&mut self.lane, lane) == lane);
        let seen = u32x8::load_array_ref(set.simd, &self.seen) & is_same_lane.wrapping_neg();
        self.seen = (seen | set).to_array();
        set & !seen
    }

    /// Counts each symbol of `set` once, and returns the most that a byte can now hold.
    #[inline(always)]
    fn add<S: Simd>(&mut self, set: u32x8<S>) -> u8 {
        for (shift, bytes) in (0..).zip(&mut self.bytes) {
            let ones = (set >> shift) & u32::from_le_bytes([1; 4]);
            *bytes = (u32x8::load_array_ref(set.simd, bytes) + ones).to_array();
        }
        self.additions += 1;
        self.additions
    }

    #[inline(always)]
    fn empty_into(&mut self, totals: &mut Totals) {
        for (word, totals) in totals.as_chunks_mut::<32>().0.iter_mut().enumerate() {
            let shifts = self.bytes.map(|bytes| bytes[word]);
            for (byte, totals) in totals.as_chunks_mut::<8>().0.iter_mut().enumerate() {
                for (total, counts) in totals.iter_mut().zip(shifts) {
                    *total += counts >> (8 * byte) & 0xff;
                }
            }
        }
        (self.bytes, self.additions) = Default::default();
    }
}

fn add_weight(set: Set, weight: u32, totals: &mut Totals) {
    for (mut bits, totals) in set.into_iter().zip(totals.as_chunks_mut::<32>().0) {
        while bits != 0 {
            totals[bits.trailing_zeros() as usize] += weight;
            bits &= bits - 1;
        }
    }
}

/// The symbols in a range of the tape whose ends only move back, in constant time for each move.
///
/// A union cannot give a symbol up, so the range is split at a pivot: what lies before it is one
/// set that grows, and what lies after it has a set for each length that it may shrink to.
struct Followers<'a, S: Simd> {
    symbols: &'a [Symbol],
    first: Symbol,
    start: usize,
    pivot: usize,
    before: u32x8<S>,
    after: Vec<u32x8<S>>,
}

impl<'a, S: Simd> Followers<'a, S> {
    #[inline(always)]
    fn new(simd: S, symbols: &'a [Symbol], first: Symbol) -> Self {
        let (empty, end) = (u32x8::splat(simd, 0), symbols.len());
        Self { symbols, first, start: end, pivot: end, before: empty, after: vec![empty] }
    }

    #[inline(always)]
    fn only(&self, position: usize) -> u32x8<S> {
        let bit = self.symbols[position].wrapping_sub(self.first) as usize;
        u32x8::load_array_ref(self.before.simd, &ONLY[bit.min(BAND)])
    }

    #[inline(always)]
    fn among(&mut self, range: Range<usize>) -> u32x8<S> {
        if range.end < self.pivot {
            self.start = self.start.min(range.end);
            (self.pivot, self.before) = (self.start, self.after[0]);
            self.after.truncate(1);
            let mut union = self.before;
            for position in self.pivot..range.end {
                union |= self.only(position);
                self.after.push(union);
            }
        }
        while self.start > range.start {
            self.start -= 1;
            self.before |= self.only(self.start);
        }
        self.before | self.after[range.end - self.pivot]
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;
    use crate::data::{Dataset, Event, Span, TICKS_PER_UNIT};
    use crate::search::Search;
    use crate::search::cases::Cases;
    use crate::search::ranking::Single;
    use crate::search::scan::tally::Tally;
    use crate::search::sieve::Symbols;

    /// Brute force cannot reach three steps over more than one band, or fill a byte.
    #[test]
    fn a_table_counts_what_a_tally_of_each_child_does() {
        let mut random = ChaCha8Rng::seed_from_u64(0);
        let mut name = |kinds: u32| random.random_range(0..kinds).to_string();
        let distinct: Vec<Vec<_>> =
            (0..900).map(|_| [3, 600].repeat(15).into_iter().map(&mut name).collect()).collect();
        let data = Dataset::from_sequences(distinct.iter().chain(&distinct[..50]));
        let cases = Cases::new(&data, false, |case| case % 2 == 0);
        let singles: Vec<_> = (0..data.alphabet.len() as u32)
            .map(|event| Single { event: Event(event), support: Support::default() })
            .collect();
        let symbols = Symbols::new(singles.len(), &singles);
        let span = |events| Some(Span::Plain(events * TICKS_PER_UNIT));
        for (window, max_gap, direct) in [
            (None, None, false),
            (span(9), None, true),
            (None, span(4), false),
            (span(12), span(7), true),
        ] {
            let tape = Tape::new(
                &cases,
                &symbols,
                &Search { window, max_gap, direct, ..Search::default() },
            );
            let (ways, slots) = (&tape.firsts[0], tape.slots());
            let passes = |child: usize, slot: Slot, tp: u64| tp as usize > (child + slot) % 3;
            let mut tally = Tally::new(&tape);
            let mut expected: Vec<_> = (tape.lengthen(ways, slots, |slot| slot).iter().enumerate())
                .map(|(child, ways)| tally.steps(&tape, ways, |slot, tp| passes(child, slot, tp)))
                .collect();
            expected.iter_mut().for_each(|steps| steps.sort_by_key(|&(slot, _)| slot));
            assert!(expected.iter().flatten().any(|(_, support)| support.tp > u8::MAX.into()));
            for level in SimdLevel::available() {
                assert_eq!(
                    steps(level, &tape, ways, slots, &Vec::from_iter(0..slots), passes),
                    expected
                );
            }
        }
    }
}
