//! Leftmost and rightmost embeddings of a plain subsequence (Lemmas 1 and 2 of Angluin et al.).
//!
//! Every embedding lies between these two, step by step. Each takes time linear in the case.

use std::ops::Range;

use crate::data::{Event, Sequence};

/// The earliest position that each of `steps` can take, if all can be placed.
pub fn leftmost_embedding(steps: &[Event], sequence: Sequence) -> Option<Vec<usize>> {
    let positions: Vec<_> = earliest_places(steps.iter(), sequence).collect();
    (positions.len() == steps.len()).then_some(positions)
}

/// The latest position that each of `steps` can take, if all can be placed.
pub fn rightmost_embedding(steps: &[Event], sequence: Sequence) -> Option<Vec<usize>> {
    let mut end = sequence.events.len();
    let mut positions = vec![0; steps.len()];
    for (position, wanted) in positions.iter_mut().zip(steps).rev() {
        *position = sequence.events[..end].iter().rposition(|seen| seen == wanted)?;
        end = sequence.before(*position);
    }
    Some(positions)
}

/// The shortest prefix of the case, in whole moments, that holds `steps`.
pub fn leftmost_span(steps: &[Event], sequence: Sequence) -> Option<Range<usize>> {
    let last = leftmost_embedding(steps, sequence)?.pop();
    Some(0..last.map_or(0, |position| sequence.after(position)))
}

/// The shortest suffix of the case, in whole moments, that holds `steps`.
pub fn rightmost_span(steps: &[Event], sequence: Sequence) -> Option<Range<usize>> {
    let first = rightmost_embedding(steps, sequence)?.first().copied();
    let end = sequence.events.len();
    Some(first.map_or(end, |position| sequence.before(position))..end)
}

/// The earliest place of each step, for as many steps as can be placed.
#[inline]
pub(super) fn earliest_places<'a>(
    steps: impl Iterator<Item = &'a Event>,
    sequence: Sequence,
) -> impl Iterator<Item = usize> {
    // Taking each event at its earliest place leaves the most room
    // for the rest, so there is never a need to backtrack.
    steps.scan(0, move |from, wanted| {
        let position = *from + sequence.events[*from..].iter().position(|seen| seen == wanted)?;
        *from = sequence.after(position);
        Some(position)
    })
}
