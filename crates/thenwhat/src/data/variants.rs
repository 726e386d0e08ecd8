//! Cases that have the same events in the same order. Most cases of a real log repeat another.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::HashTable;
use rayon::prelude::*;

use super::{Dataset, Sequence};

/// The distinct orders of events in a data set. Ties count, but times do not.
#[derive(Clone, Debug)]
pub struct Variants {
    /// The variant of each of the cases that were grouped.
    pub of_case: Vec<u32>,
    /// The first case of each variant.
    pub first_case: Vec<usize>,
}

impl Variants {
    /// Groups `cases` of `data`, in time linear in their events.
    pub fn among(data: &Dataset, cases: &[usize]) -> Self {
        let hashes: Vec<u64> = cases.par_iter().map(|&case| hash(data.sequence(case))).collect();
        let mut first_case: Vec<usize> = Vec::new();
        let mut known: HashTable<(u64, u32)> = HashTable::new();
        let of_case = cases.iter().zip(hashes).map(|(&case, hash)| {
            let is_it = |&(other, variant): &(u64, u32)| {
                other == hash
                    && same_order(data.sequence(first_case[variant as usize]), data.sequence(case))
            };
            let entry = known.entry(hash, is_it, |&(hash, _)| hash).or_insert_with(|| {
                first_case.push(case);
                (hash, first_case.len() as u32 - 1)
            });
            entry.get().1
        });
        Self { of_case: of_case.collect(), first_case }
    }

    /// One variant for each of `cases`, for work in which times tell them apart.
    pub fn separate(cases: &[usize]) -> Self {
        Self { of_case: (0..cases.len() as u32).collect(), first_case: cases.to_vec() }
    }
}

/// For each event but the first, whether it is tied with the one before. Empty if none can be.
fn ties(sequence: Sequence<'_>) -> impl Iterator<Item = bool> {
    let times = sequence.times.filter(|_| sequence.simultaneous).unwrap_or_default();
    times.windows(2).map(|pair| pair[0] == pair[1])
}

fn same_order(one: Sequence, other: Sequence) -> bool {
    one.events == other.events && ties(one).eq(ties(other))
}

fn hash(sequence: Sequence) -> u64 {
    let tie_marks =
        ties(sequence).fold(0_u64, |marks, tied| marks.wrapping_mul(3).wrapping_add(tied.into()));
    FixedState::default().hash_one((sequence.events, tie_marks))
}
