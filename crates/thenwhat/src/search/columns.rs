//! Columns of positions, one lane for each case, and counting with them.
//!
//! By Lemma 1 of Angluin et al., `uv` occurs in a case exactly when the leftmost embedding
//! of `u` ends before the rightmost embedding of `v` starts.

use std::cell::RefCell;

use super::index::{Index, Tile};
use super::kernel::{self, Block, Direction, Meeting};
use super::sieve::Symbol;
use crate::stats::Support;

/// The positions of some patterns, stored tile by tile so that counting reads memory in order.
pub(super) struct Columns {
    direction: Direction,
    count: usize,
    blocks: Vec<Block>,
}

/// Storage that a thread keeps between uses, since fresh pages cost more than filling them.
#[derive(Default)]
pub(super) struct Spare(RefCell<Vec<Vec<Block>>>);

impl Spare {
    pub fn recycle(&self, columns: Columns) {
        self.0.borrow_mut().push(columns.blocks);
    }
}

impl Columns {
    /// The one column of the empty pattern.
    pub fn empty_pattern(index: &Index, direction: Direction) -> Self {
        let edge = if direction == Direction::Forward { 0 } else { 0xff };
        Self { direction, count: 1, blocks: vec![Block([edge; 64]); index.blocks] }
    }

    fn over(&self, tile: &Tile) -> &[Block] {
        &self.blocks[tile.blocks.start * self.count..tile.blocks.end * self.count]
    }

    /// For each `(column, symbol)`, the column of that pattern grown by that symbol.
    pub fn grow(&self, index: &Index, steps: &[(u32, Symbol)], spare: &Spare) -> Self {
        let mut blocks = spare.0.borrow_mut().pop().unwrap_or_default();
        blocks.clear();
        blocks.reserve(steps.len() * index.blocks);
        for tile in &index.tiles {
            let length = tile.blocks.len();
            for &(column, symbol) in steps {
                let from = &self.over(tile)[column as usize * length..][..length];
                kernel::step(
                    index.simd,
                    tile.width,
                    self.direction,
                    tile.occurrences(symbol),
                    from,
                    &mut blocks,
                );
            }
        }
        Self { direction: self.direction, count: steps.len(), blocks }
    }
}

/// Prefixes and suffixes to be counted in pairs.
#[derive(Clone, Copy)]
pub(super) struct Junction<'a> {
    pub index: &'a Index,
    pub ends: &'a Columns,
    pub starts: &'a Columns,
}

impl Junction<'_> {
    /// Counts the target cases of each meeting, and drops those that have fewer than `least`.
    pub fn count_targets(self, meetings: &mut Vec<Meeting>, least: u64) {
        let tiles = self.index.tiles.iter().filter(|tile| tile.is_target);
        let mut unseen: u64 = tiles.clone().map(|tile| tile.cases).sum();
        for tile in tiles {
            self.count(tile, meetings);
            unseen -= tile.cases;
            if unseen < least {
                meetings.retain(|meeting| meeting.count + unseen >= least);
            }
        }
    }

    /// Counts the other cases of each meeting, and drops it as soon as `is_wanted` says no.
    pub fn count_others(self, meetings: &mut Vec<Meeting>, is_wanted: impl Fn(&Meeting) -> bool) {
        for tile in self.index.tiles.iter().filter(|tile| !tile.is_target) {
            if meetings.is_empty() {
                break;
            }
            self.count(tile, meetings);
            meetings.retain(&is_wanted);
        }
    }

    /// The full support of one pair.
    pub fn support(self, prefix: u32, suffix: u32) -> Support {
        let of_tile = |tile: &Tile| {
            let mut meeting = [Meeting { prefix, suffix, count: 0, tag: 0 }];
            self.count(tile, &mut meeting);
            let count = meeting[0].count;
            if tile.is_target { Support { tp: count, fp: 0 } } else { Support { tp: 0, fp: count } }
        };
        self.index.tiles.iter().map(of_tile).sum()
    }

    fn count(self, tile: &Tile, meetings: &mut [Meeting]) {
        let columns = (self.ends.over(tile), self.starts.over(tile));
        kernel::meet(
            self.index.simd,
            tile.width,
            &tile.weights,
            tile.blocks.len(),
            columns,
            meetings,
        );
    }
}
