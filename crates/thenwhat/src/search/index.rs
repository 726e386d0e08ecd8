//! The cases turned on their side: one lane for each case, in tiles that fit the cache.

use std::cmp::Reverse;
use std::ops::Range;

use rayon::prelude::*;

use super::Search;
use super::cases::Cases;
use super::kernel::{Block, Occurrences, SimdLevel, Weights, Width};
use super::ranking::Single;
use super::sieve::{Sieve, Symbol, Symbols};

/// The most blocks in a tile. A batch of prefixes over one tile should stay in the fastest cache.
const TILE_BLOCKS: usize = 32;

/// A run of blocks whose lanes have one width and one class.
pub(super) struct Tile {
    pub blocks: Range<usize>,
    pub width: Width,
    pub is_target: bool,
    /// How many cases its lanes stand for.
    pub cases: u64,
    pub weights: Weights,
    rows: Vec<Block>,
    bounds: Vec<u32>,
}

impl Tile {
    pub fn occurrences(&self, symbol: Symbol) -> Occurrences<'_> {
        let blocks = self.blocks.len();
        Occurrences {
            rows: &self.rows,
            bounds: &self.bounds[symbol as usize * blocks..][..=blocks],
        }
    }
}

pub(super) struct Index {
    /// The target cases come first.
    pub tiles: Vec<Tile>,
    pub blocks: usize,
    pub simd: SimdLevel,
    /// How many bytes a table of columns may take.
    pub memory_budget: usize,
    pub symbols: Symbols,
}

struct Lane {
    variant: usize,
    is_target: bool,
    width: Width,
    weight: u64,
    length: usize,
}

impl Index {
    /// Whether columns beat scanning. A column costs the same however rare its event is,
    /// so they lose on a large alphabet unless each case holds most of it.
    pub fn suits(cases: &Cases, singles: &[Single]) -> bool {
        let holders: u64 = singles.iter().map(|single| single.support.cases()).sum();
        let events_per_case = holders as f64 / cases.total.cases() as f64;
        singles.len() as f64 <= (32.0 + events_per_case).max(64.0)
    }

    pub fn new(cases: &Cases, symbols: Symbols, search: &Search) -> Self {
        let new_sieve = || Sieve::new(&symbols, search.max_length);
        let lanes = lanes(cases, new_sieve());
        let mut blocks = 0;
        let mut place = |lanes: &[Lane]| {
            let first = blocks;
            blocks += lanes.len().div_ceil(lanes[0].width.lanes());
            first..blocks
        };
        let runs: Vec<_> = (lanes
            .chunk_by(|a, b| (a.is_target, a.width) == (b.is_target, b.width)))
        .flat_map(|run| {
            let per_block = run[0].width.lanes();
            let weighted = run.partition_point(|lane| lane.weight > 1).next_multiple_of(per_block);
            let (weighted, plain) = run.split_at(weighted.min(run.len()));
            weighted.chunks(TILE_BLOCKS * per_block).chain(plain.chunks(TILE_BLOCKS * per_block))
        })
        .map(|lanes| (lanes, place(lanes)))
        .collect();
        let tiles = (runs.into_par_iter())
            .map_init(new_sieve, |sieve, (lanes, blocks)| tile(cases, lanes, blocks, sieve))
            .collect();
        let memory_budget = (8 * cases.data.events.len()).max(128 << 20);
        Self { tiles, blocks, simd: search.simd, memory_budget, symbols }
    }
}

/// A lane for each class of each variant, sorted so that neighbours are alike.
fn lanes(cases: &Cases, mut sieve: Sieve) -> Vec<Lane> {
    let mut lanes = Vec::with_capacity(cases.len());
    for (variant, weight) in cases.weights.iter().enumerate() {
        let sequence = cases.sequence(variant);
        let mut length = sequence.events.len();
        if Width::for_moments(length) > Width::One {
            length = sieve.sift(sequence, |_, _| {}) as usize;
        }
        for (is_target, weight) in [(true, weight.tp), (false, weight.fp)] {
            if weight > 0 {
                lanes.push(Lane {
                    variant,
                    is_target,
                    width: Width::for_moments(length),
                    weight,
                    length,
                });
            }
        }
    }
    lanes.sort_unstable_by_key(|lane| {
        (!lane.is_target, lane.width, Reverse(lane.weight), lane.length)
    });
    lanes
}

fn tile(cases: &Cases, lanes: &[Lane], blocks: Range<usize>, sieve: &mut Sieve) -> Tile {
    let Lane { width, is_target, weight: heaviest, .. } = lanes[0];
    let symbols = sieve.symbols.count;
    let mut rows_of: Vec<Vec<Block>> = vec![Vec::new(); symbols];
    let mut first_rows = vec![0; symbols * blocks.len()];
    let mut next_row = vec![0; symbols];
    for (block, lanes) in lanes.chunks(width.lanes()).enumerate() {
        let first_row = &mut first_rows[block * symbols..][..symbols];
        for (first, rows) in first_row.iter_mut().zip(&rows_of) {
            *first = rows.len() as u32;
        }
        for (lane, Lane { variant, .. }) in lanes.iter().enumerate() {
            next_row.copy_from_slice(first_row);
            sieve.sift(cases.sequence(*variant), |symbol, position| {
                let (rows, row) = (&mut rows_of[symbol], &mut next_row[symbol]);
                if *row as usize == rows.len() {
                    rows.push(Block([0; 64]));
                }
                width.set(&mut rows[*row as usize], lane, position);
                *row += 1;
            });
        }
    }
    let mut rows = Vec::with_capacity(rows_of.iter().map(Vec::len).sum());
    let mut bounds = Vec::with_capacity(first_rows.len() + 1);
    for (symbol, own_rows) in rows_of.iter().enumerate() {
        bounds.extend(
            first_rows[symbol..].iter().step_by(symbols).map(|first| rows.len() as u32 + first),
        );
        rows.extend_from_slice(own_rows);
    }
    bounds.push(rows.len() as u32);
    let weights = match heaviest {
        1 => Weights::default(),
        _ => Weights { bits: lanes.chunks(width.lanes()).map(weight_bits).collect() },
    };
    let cases = lanes.iter().map(|lane| lane.weight).sum();
    Tile { blocks, width, is_target, cases, weights, rows, bounds }
}

/// For each binary digit, the lanes whose weight has it. The first lane is the heaviest.
fn weight_bits(lanes: &[Lane]) -> Vec<u64> {
    let with_bit =
        |bit| lanes.iter().rev().fold(0, |marks, lane| marks << 1 | (lane.weight >> bit & 1));
    (0..=lanes[0].weight.ilog2()).map(with_bit).collect()
}
