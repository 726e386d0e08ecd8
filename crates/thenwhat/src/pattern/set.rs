//! Many patterns, tested in one pass over a case.
//!
//! Each step is a bit of a shift-and automaton, and one vector holds 512 of them. The automaton
//! knows order, adjacency and position. A pattern that asks for more, and that gets through it,
//! is then put to the reference matcher.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u64x8};
use fearless_simd_macros::simd;

use super::{Link, Pattern};
use crate::data::{Event, Sequence};

const WORDS: usize = 8;
/// A pattern has a bit for its start and one for each step, all in one word.
const MOST_STEPS: usize = 63;

type Bits = [u64; WORDS];

/// Patterns that are tested together.
///
/// ```
/// use thenwhat::{Dataset, Pattern, pattern::PatternSet};
///
/// let data = Dataset::from_sequences([["a", "b", "c"]]);
/// let patterns = ["a > c", "a >> c", "b at 2"].map(|text| text.parse::<Pattern<String>>().unwrap());
/// let patterns = patterns.map(|pattern| pattern.bind(&data).unwrap());
/// let mut found = Vec::new();
/// PatternSet::new(&patterns).for_each_in(data.sequence(0), |index| found.push(index));
/// assert_eq!(found, [0, 2]);
/// ```
pub struct PatternSet<'a> {
    /// For each event, its row in the blocks. Row 0 is for events that no pattern has.
    row_of: Vec<u32>,
    blocks: Vec<Block<'a>>,
    level: Level,
}

#[derive(Default)]
struct Block<'a> {
    /// For each row, the steps that its event can fill.
    fills: Vec<Bits>,
    /// The bits that stay set: all but those before a direct step.
    lasting: Bits,
    /// The start bits that are set from the first moment.
    open_starts: Bits,
    /// The start bits that are set for one moment only, by its rank.
    fixed_starts: Vec<Bits>,
    ends: Bits,
    /// For each end bit in turn, the pattern's index, and the pattern if that bit is not proof.
    members: Vec<(usize, Option<&'a Pattern>)>,
}

impl<'a> PatternSet<'a> {
    /// Later positions are left to the reference matcher.
    const LAST_POSITION: u32 = 128;

    /// Packs `patterns`, which keep their order as their index.
    pub fn new(patterns: impl IntoIterator<Item = &'a Pattern>) -> Self {
        let mut set = Self { row_of: Vec::new(), blocks: Vec::new(), level: Level::new() };
        let (mut rows, mut next_bit) = (1, 0);
        for (index, pattern) in patterns.into_iter().enumerate() {
            let steps = &pattern.steps[..pattern.steps.len().min(MOST_STEPS)];
            if next_bit % 64 + steps.len() >= 64 {
                next_bit = usize::next_multiple_of(next_bit, 64);
            }
            set.blocks.resize_with(next_bit / (64 * WORDS) + 1, Block::default);
            let block = set.blocks.last_mut().expect("there is a block");
            let (word, start) = (next_bit / 64 % WORDS, 1 << (next_bit % 64));
            next_bit += steps.len() + 1;

            let position = pattern.position.filter(|&at| at <= Self::LAST_POSITION);
            if let Some(position) = position.filter(|_| !steps.is_empty()) {
                grown(&mut block.fixed_starts, position as usize - 1)[word] |= start;
            } else {
                block.open_starts[word] |= start;
                block.lasting[word] |= start;
            }
            for (place, step) in steps.iter().enumerate() {
                let bit = start << (place + 1);
                if steps.get(place + 1).is_none_or(|next| next.link != Link::Next) {
                    block.lasting[word] |= bit;
                }
                if step.event != Event::UNSEEN {
                    let row = grown(&mut set.row_of, step.event.index());
                    if *row == 0 {
                        (*row, rows) = (rows, rows + 1);
                    }
                    grown(&mut block.fills, *row as usize)[word] |= bit;
                }
            }
            block.ends[word] |= start << steps.len();
            let is_proof = position == pattern.position
                && pattern.spans().next().is_none()
                && pattern.mentioned().count() == steps.len();
            block.members.push((index, (!is_proof).then_some(pattern)));
        }
        set
    }

    /// Calls `found` with the index of each pattern that occurs in `sequence`, in order.
    pub fn for_each_in(&self, sequence: Sequence, mut found: impl FnMut(usize)) {
        for block in &self.blocks {
            let state = dispatch!(self.level, simd => run(simd, block, &self.row_of, sequence));
            let mut members = block.members.as_slice();
            for (state, ends) in state.into_iter().zip(block.ends) {
                let mut reached = state & ends;
                while reached != 0 {
                    let earlier_ends = ends & ((1 << reached.trailing_zeros()) - 1);
                    let (index, unproved) = members[earlier_ends.count_ones() as usize];
                    if unproved.is_none_or(|pattern| pattern.occurs_in(sequence)) {
                        found(index);
                    }
                    reached &= reached - 1;
                }
                members = &members[ends.count_ones() as usize..];
            }
        }
    }
}

/// The item at `index`, with `items` lengthened if need be.
fn grown<T: Default + Clone>(items: &mut Vec<T>, index: usize) -> &mut T {
    items.resize(items.len().max(index + 1), T::default());
    &mut items[index]
}

#[simd]
fn run<S: Simd>(simd: S, block: &Block, row_of: &[u32], sequence: Sequence) -> Bits {
    let load = |bits: Option<&Bits>| u64x8::load_array_ref(simd, bits.unwrap_or(&[0; WORDS]));
    let fills = |event: &Event| {
        load(block.fills.get(row_of.get(event.index()).map_or(0, |&row| row as usize)))
    };
    let (lasting, mut state) = (load(Some(&block.lasting)), load(Some(&block.open_starts)));
    let mut advance = |rank: usize, fillable: u64x8<S>| {
        let open = state | load(block.fixed_starts.get(rank));
        state = (open & lasting) | ((open + open) & fillable);
    };
    if sequence.simultaneous {
        for moment in sequence.moments() {
            advance(moment.rank, moment.events.iter().fold(load(None), |all, e| all | fills(e)));
        }
    } else {
        for (rank, event) in sequence.events.iter().enumerate() {
            advance(rank, fills(event));
        }
    }
    let mut bits = [0; WORDS];
    state.store_array(&mut bits);
    bits
}
