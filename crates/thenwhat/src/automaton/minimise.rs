//! Hopcroft's algorithm: merging the states that no sequence tells apart.

use std::ops::Range;

use super::{Dfa, State};
use crate::data::Event;

/// The states, ordered so that each block is one range.
struct Partition {
    states: Vec<State>,
    position: Vec<usize>,
    block_of: Vec<usize>,
    blocks: Vec<Range<usize>>,
    /// How many states at the front of each block are marked.
    marked: Vec<usize>,
}

impl Partition {
    fn by_label(dfa: &Dfa) -> Self {
        let mut states: Vec<State> = (0..dfa.states() as State).collect();
        states.sort_by_key(|&state| dfa.label(state));
        let (mut position, mut block_of) = (vec![0; states.len()], vec![0; states.len()]);
        let (mut blocks, mut start) = (Vec::new(), 0);
        for block in states.chunk_by(|&a, &b| dfa.label(a) == dfa.label(b)) {
            for (at, &state) in (start..).zip(block) {
                (position[state as usize], block_of[state as usize]) = (at, blocks.len());
            }
            blocks.push(start..start + block.len());
            start += block.len();
        }
        Self { states, position, block_of, marked: vec![0; blocks.len()], blocks }
    }

    /// Splits each block into its states among `chosen`, which are distinct, and the others.
    /// The smaller part becomes a new block.
    fn split(&mut self, chosen: impl Iterator<Item = State>) {
        let mut touched = Vec::new();
        for state in chosen {
            let (from, block) = (self.position[state as usize], self.block_of[state as usize]);
            let to = self.blocks[block].start + self.marked[block];
            self.position.swap(state as usize, self.states[to] as usize);
            self.states.swap(from, to);
            touched.extend((self.marked[block] == 0).then_some(block));
            self.marked[block] += 1;
        }
        for block in touched {
            let Range { start, end } = self.blocks[block];
            let middle = start + std::mem::take(&mut self.marked[block]);
            let mut parts = [start..middle, middle..end];
            parts.sort_by_key(ExactSizeIterator::len);
            let [smaller, larger] = parts;
            if !smaller.is_empty() {
                for &state in &self.states[smaller.clone()] {
                    self.block_of[state as usize] = self.blocks.len();
                }
                self.blocks[block] = larger;
                self.blocks.push(smaller);
                self.marked.push(0);
            }
        }
    }
}

impl Dfa {
    /// The equivalent automaton with the fewest states. Takes time O(width · n log n).
    pub(super) fn minimised(&self) -> Dfa {
        let mut ways_in = vec![Vec::new(); self.states()];
        for state in 0..self.states() as State {
            for event in (0..self.width() as u32).map(Event) {
                ways_in[self.next(state, event) as usize].push((event, state));
            }
        }
        // Every block serves once to split the others, and new blocks join the end of the line.
        let (mut partition, mut splitter) = (Partition::by_label(self), 0);
        while let Some(block) = partition.blocks.get(splitter) {
            let members = partition.states[block.clone()].iter();
            let mut ways: Vec<(Event, State)> =
                members.flat_map(|&state| &ways_in[state as usize]).copied().collect();
            ways.sort_unstable_by_key(|&(event, _)| event);
            for on_event in ways.chunk_by(|a, b| a.0 == b.0) {
                partition.split(on_event.iter().map(|&(_, state)| state));
            }
            splitter += 1;
        }
        let Partition { states, block_of, blocks, .. } = partition;
        let member = |&block: &usize| states[blocks[block].start];
        let step = |block: &usize, event| block_of[self.next(member(block), event) as usize];
        let label = |block: &usize| self.label(member(block));
        Dfa::explore(self.width(), block_of[0], step, label, self.states()).expect("it cannot grow")
    }
}
