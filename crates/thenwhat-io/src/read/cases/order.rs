//! From rows in any order to cases in order of time.

use rayon::prelude::*;
use thenwhat::data::Time;

use crate::read::time::NO_TIME;

/// Fewer events than this are not worth splitting between threads.
const PIECE: usize = 1 << 16;

/// The rows of each case in turn, and where each case ends: a counting sort.
pub(super) fn group(cases: Vec<u32>, count: usize) -> (Vec<u32>, Vec<usize>) {
    let mut next = vec![0_u32; count];
    for &case in &cases {
        next[case as usize] += 1;
    }
    next.iter_mut().fold(0, |start, size| start + std::mem::replace(size, start));
    let mut rows = vec![0; cases.len()];
    for (row, &case) in cases.iter().enumerate() {
        rows[next[case as usize] as usize] = row as u32;
        next[case as usize] += 1;
    }
    (rows, next.into_iter().map(|end| end as usize).collect())
}

/// The values of `column` in the order of `rows`.
pub(super) fn gather<T: Copy + Send + Sync>(column: Vec<T>, rows: &[u32]) -> Vec<T> {
    match rows.is_sorted() {
        true => column,
        false => rows.par_iter().with_min_len(PIECE).map(|&row| column[row as usize]).collect(),
    }
}

/// Sorts each case by time, keeping the order of ties, and moves `others` along.
/// The slices begin at the place `start`, from which `ends` are counted.
pub(super) fn sort(times: &mut [Time], others: &mut [u32], ends: &[usize], start: usize) {
    if times.len() > PIECE && ends.len() > 1 {
        let (early, late) = ends.split_at(ends.len() / 2);
        let middle = early[early.len() - 1];
        let (times, others) =
            (times.split_at_mut(middle - start), others.split_at_mut(middle - start));
        rayon::join(
            || sort(times.0, others.0, early, start),
            || sort(times.1, others.1, late, middle),
        );
        return;
    }
    let (mut from, mut pairs) = (0, Vec::new());
    for end in ends.iter().map(|end| end - start) {
        let (times, others) = (&mut times[from..end], &mut others[from..end]);
        if !times.is_sorted() {
            pairs.clear();
            pairs.extend(times.iter().copied().zip(others.iter().copied()));
            pairs.sort_by_key(|&(time, _)| time);
            for (pair, (time, other)) in pairs.iter().zip(times.iter_mut().zip(others)) {
                (*time, *other) = *pair;
            }
        }
        from = end;
    }
}

/// Raises each time to that of the event before it, and says how many were lower.
pub(super) fn level(times: &mut [Time], ends: &[usize]) -> u64 {
    let (mut from, mut raised) = (0, 0);
    for &end in ends {
        times[from..end].iter_mut().fold(NO_TIME, |latest, time| {
            raised += u64::from(*time < latest && *time != NO_TIME);
            *time = latest.max(*time);
            *time
        });
        from = end;
    }
    raised
}
