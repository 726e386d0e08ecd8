//! A pattern as a bit-parallel automaton, which tries every one-step growth in a single pass.
//!
//! Bit i stands for the gap after step i. Run forwards, the automaton knows at each moment which
//! gaps are open on the left; run backwards, which are open on the right. An event can be inserted
//! in a gap exactly when one of its occurrences finds that gap open on both sides.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16, mask32x16};
use fearless_simd_macros::simd;

use super::signal::{Row, Sums};
use crate::data::{Dataset, Event, Sequence};
use crate::pattern::{Link, Pattern, Step};

/// Three ways into each of 21 gaps fill a 64-bit word.
pub(super) const MAX_STEPS: usize = 20;
const LANES: usize = 16;
const FEW_SYMBOLS: usize = 12;

/// How a new step is tied to its neighbours.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(super) enum Join {
    Loose,
    ToPrevious,
    ToNext,
}

/// A step to be added to a pattern.
#[derive(Clone, Copy, Debug)]
pub(super) struct Insertion {
    pub event: Event,
    pub gap: usize,
    pub join: Join,
}

impl Insertion {
    pub fn apply(self, pattern: &Pattern) -> Pattern {
        let mut grown = pattern.clone();
        let link = if self.join == Join::ToPrevious { Link::Next } else { Link::Later };
        grown.steps.insert(self.gap, Step { event: self.event, link });
        if self.join == Join::ToNext {
            grown.steps[self.gap + 1].link = Link::Next;
            grown.position = grown.position.map(|position| position - u32::from(self.gap == 0));
        }
        grown
    }
}

pub(super) struct Chain {
    /// For each event, bit i marks that it can fill step i, counted from 1.
    steps_of: Vec<u32>,
    /// The events of the steps, unless the alphabet is so small that every case has them.
    needed: Vec<Event>,
    /// The gaps that stay open once reached: all but those of direct steps.
    loose_gaps: u32,
    length: usize,
    first_rank: Option<usize>,
}

/// What one pass found.
pub(super) struct Growth {
    /// The rows in which the pattern occurs.
    pub covered: Vec<Row>,
    gaps: usize,
    events: Vec<Event>,
    /// For each event, vectors of sums with a lane for each way to insert it.
    sums: Vec<[[f32; LANES]; 2]>,
}

impl Growth {
    /// Every insertion that leaves some row covered, with the sums over those rows.
    pub fn insertions(&self) -> impl Iterator<Item = (Insertion, Sums)> {
        let vectors = self.sums.chunks_exact((3 * self.gaps).div_ceil(LANES));
        self.events.iter().zip(vectors).flat_map(move |(&event, vectors)| {
            let ways = [Join::Loose, Join::ToPrevious, Join::ToNext].into_iter();
            let ways = ways.flat_map(move |join| {
                (0..self.gaps).map(move |gap| Insertion { event, gap, join })
            });
            ways.enumerate().filter_map(|(way, insertion)| {
                let [gradient, weight] =
                    vectors[way / LANES].each_ref().map(|lanes| lanes[way % LANES]);
                (weight > 0.0).then_some((insertion, Sums { gradient, weight }))
            })
        })
    }
}

impl Chain {
    /// The automaton of `pattern`, unless it has absences or limits on time.
    pub fn new(pattern: &Pattern, symbols: usize) -> Option<Self> {
        let length = pattern.steps.len();
        if length > MAX_STEPS
            || pattern.spans().next().is_some()
            || pattern.mentioned().count() > length
        {
            return None;
        }
        let (mut steps_of, mut loose_gaps) = (vec![0; symbols], (2 << length) - 1);
        for (gap, step) in pattern.steps.iter().enumerate() {
            steps_of[step.event.index()] |= 2 << gap;
            loose_gaps ^= u32::from(step.link == Link::Next) << gap;
        }
        Some(Self {
            steps_of,
            needed: pattern.events().copied().filter(|_| symbols > FEW_SYMBOLS).collect(),
            loose_gaps,
            length,
            first_rank: pattern.position.map(|place| place as usize - 1),
        })
    }

    /// The steps that `events` can fill in the moment of this rank.
    #[inline]
    fn fillable(&self, rank: usize, events: &[Event]) -> u32 {
        let steps = events.iter().fold(0, |steps, event| steps | self.steps_of[event.index()]);
        steps & !(u32::from(self.first_rank.is_some_and(|first| first != rank)) << 1)
    }

    #[inline]
    pub fn occurs_in(&self, sequence: Sequence) -> bool {
        let mut open = 1;
        let is_done = |open: u32| open >> self.length == 1;
        let mut advance = |rank, events| {
            open = open & self.loose_gaps | open << 1 & self.fillable(rank, events);
            is_done(open)
        };
        match sequence.simultaneous {
            _ if is_done(1) => true,
            _ if !sequence.has_all(&self.needed) => false,
            true => sequence.moments().any(|moment| advance(moment.rank, moment.events)),
            false => sequence
                .events
                .chunks_exact(1)
                .enumerate()
                .any(|(rank, event)| advance(rank, event)),
        }
    }

    /// Tries every insertion on `rows`, in time linear in their events.
    pub fn grow(&self, data: &Dataset, rows: &[Row]) -> Growth {
        dispatch!(Level::new(), simd => grow(simd, self, data, rows))
    }

    /// Fills `ways` with the insertions that each moment allows, and says whether the pattern occurs.
    #[inline(always)]
    fn ways(&self, fillable: &[u32], ways: &mut Vec<u64>) -> bool {
        let mut open = 1;
        let mut just_opened = 0;
        ways.clear();
        ways.extend(fillable.iter().map(|steps| {
            let before = u64::from(open) | u64::from(just_opened) << 32;
            just_opened = open << 1 & steps;
            open = open & self.loose_gaps | just_opened;
            before
        }));
        if open >> self.length == 0 {
            return false;
        }
        let gaps = self.length + 1;
        // Nothing can go loosely before a step whose position is fixed.
        let loose_gaps = self.loose_gaps & !u32::from(self.first_rank.is_some());
        (open, just_opened) = (1 << self.length, 0);
        for (ways, steps) in ways.iter_mut().zip(fillable).rev() {
            let (left, just_left) = (*ways as u32, (*ways >> 32) as u32);
            *ways = u64::from(left & open & loose_gaps)
                | u64::from(just_left & open & self.loose_gaps) << gaps
                | u64::from(left & just_opened & self.loose_gaps) << (2 * gaps);
            just_opened = (open & steps) >> 1;
            open = open & self.loose_gaps | just_opened;
        }
        true
    }
}

#[simd]
fn grow<S: Simd>(simd: S, chain: &Chain, data: &Dataset, rows: &[Row]) -> Growth {
    let gaps = chain.length + 1;
    let vectors = (3 * gaps).div_ceil(LANES);
    let mut growth = Growth {
        covered: Vec::with_capacity(rows.len()),
        gaps,
        events: Vec::new(),
        sums: Vec::new(),
    };
    let mut place_of = vec![u32::MAX; chain.steps_of.len()];
    let mut ways_of = vec![0_u64; chain.steps_of.len()];
    let (mut fillable, mut ways, mut distinct) = (Vec::new(), Vec::new(), Vec::new());
    for row in rows {
        let sequence = data.sequence(row.case);
        if !sequence.has_all(&chain.needed) {
            continue;
        }
        fillable.clear();
        if sequence.simultaneous {
            fillable.extend(
                sequence.moments().map(|moment| chain.fillable(moment.rank, moment.events)),
            );
        } else {
            fillable.extend(
                sequence
                    .events
                    .chunks_exact(1)
                    .enumerate()
                    .map(|(rank, event)| chain.fillable(rank, event)),
            );
        }
        if !chain.ways(&fillable, &mut ways) {
            continue;
        }
        growth.covered.push(*row);

        distinct.resize(distinct.len().max(sequence.events.len() + 1), Event(0));
        let mut found = 0;
        let mut note = |event: Event, ways: u64| {
            let known = &mut ways_of[event.index()];
            distinct[found] = event;
            found += usize::from((*known == 0) & (ways != 0));
            *known |= ways;
        };
        if sequence.simultaneous {
            for moment in sequence.moments() {
                moment.events.iter().for_each(|&event| note(event, ways[moment.rank]));
            }
        } else {
            sequence.events.iter().zip(&ways).for_each(|(&event, &ways)| note(event, ways));
        }

        let addends =
            [f32x16::splat(simd, row.sums.gradient), f32x16::splat(simd, row.sums.weight)];
        for event in &distinct[..found] {
            let place = &mut place_of[event.index()];
            if *place == u32::MAX {
                *place = growth.sums.len() as u32;
                growth.events.push(*event);
                growth.sums.resize(growth.sums.len() + vectors, [[0.0; LANES]; 2]);
            }
            let mut ways = std::mem::take(&mut ways_of[event.index()]);
            for sums in &mut growth.sums[*place as usize..][..vectors] {
                let allowed = mask32x16::from_bitmask(simd, ways);
                for (sum, addend) in sums.iter_mut().zip(addends) {
                    let old = f32x16::load_array_ref(simd, sum);
                    allowed.select(old + addend, old).store_array(sum);
                }
                ways >>= LANES;
            }
        }
    }
    growth
}

#[cfg(test)]
mod tests {
    use rand::seq::IndexedRandom;
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::data::{Clock, Times};

    #[test]
    fn every_insertion_covers_what_the_reference_matcher_says() {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(0);
        for round in 0..200 {
            let case = |_| {
                (0..round % 23)
                    .map(|_| *["a", "b", "c"].choose(&mut random).unwrap())
                    .collect::<Vec<_>>()
            };
            let mut data = Dataset::from_sequences((0..30).map(case));
            if round % 2 == 0 {
                let ticks = (0..data.events.len() as i64).map(|place| place * 2 / 3).collect();
                data.times =
                    Some(Times { ticks, clock: Clock::Number, simultaneous: true, horizon: 0 });
            }
            let rows: Vec<Row> = (0..30)
                .map(|case| Row { case, sums: Sums { gradient: case as f32, weight: 1.0 } })
                .collect();
            let sums = |pattern: &Pattern| -> Sums {
                rows.iter()
                    .filter(|row| pattern.occurs_in(data.sequence(row.case)))
                    .map(|row| row.sums)
                    .sum()
            };
            let mut pattern = Pattern::gapped([]);
            loop {
                let chain = Chain::new(&pattern, 3).unwrap();
                assert!(
                    data.sequences().all(|case| chain.occurs_in(case) == pattern.occurs_in(case))
                );
                let insertions: Vec<_> = chain.grow(&data, &rows).insertions().collect();
                for (insertion, found) in &insertions {
                    assert_eq!(
                        *found,
                        sums(&insertion.apply(&pattern)),
                        "{insertion:?} in {pattern:?}"
                    );
                }
                let Some((insertion, _)) = insertions.choose(&mut random) else { break };
                pattern = insertion.apply(&pattern);
                if pattern.steps.len() == 1 && random.random_bool(0.3) {
                    pattern.position = Some(3);
                }
                if pattern.steps.len() == MAX_STEPS {
                    break;
                }
            }
        }
    }
}
