//! Answering statistical queries with the means of a sample.
//!
//! Each case keeps a cursor just past the leftmost span of the latest prefix. Cursors only move
//! forwards while the prefix grows, so learning a whole base reads each event at most once.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::oracle::{StatisticalOracle, chi};
use crate::data::{Dataset, Event, Label, Labels};
use crate::oracle::Word;
use crate::stats::Support;

/// How many events are compared at once in a search for one.
const BLOCK: usize = 16;
/// How many cases are brought into the cache together.
const BATCH: usize = 128;

/// What is averaged.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Score {
    /// y·([a follows the span] - the share of cases where it does), which allows for some events
    /// being commoner than others.
    #[default]
    Centred,
    /// The query of the paper, which takes all events to be equally common.
    Published,
}

/// A case that contains the prefix, and its events after the span.
#[derive(Clone, Copy)]
struct Cursor {
    next: usize,
    left: u32,
    is_target: bool,
}

/// Labelled cases as a [`StatisticalOracle`]. The tolerance is whatever their number gives.
///
/// Where events are simultaneous, all those of the next moment follow the span.
pub struct Sample<'a> {
    data: &'a Dataset,
    labels: &'a [Label],
    target: Label,
    score: Score,
    prefix: Word,
    /// The cursors, in a part for each thread.
    parts: Vec<Part>,
}

/// Some cursors, with their counts.
#[derive(Default)]
struct Part {
    cursors: Vec<Cursor>,
    /// The cases in which each event follows the span.
    followers: Vec<Support>,
    containing: Support,
}

impl<'a> Sample<'a> {
    /// The cases of `data`, of which those with the label `target` are positive.
    pub fn new(data: &'a Dataset, labels: &'a Labels, target: Label, score: Score) -> Self {
        let mut sample = Self {
            data,
            labels: &labels.of_case,
            target,
            score,
            prefix: Word::new(),
            parts: Vec::new(),
        };
        sample.rewind();
        sample
    }

    /// The positive and negative cases that contain `prefix`.
    pub fn support(&mut self, prefix: &[Event]) -> Support {
        self.move_to(prefix);
        self.parts.iter().map(|part| part.containing).sum()
    }

    fn rewind(&mut self) {
        let Self { data, labels, target, .. } = *self;
        let cursor = |case| {
            let range = data.range(case);
            Cursor {
                next: range.start,
                left: range.len() as u32,
                is_target: labels[case] == target,
            }
        };
        let size = data.len().div_ceil(rayon::current_num_threads()).max(1);
        let part = |cases: Vec<usize>| {
            let mut part =
                Part { cursors: cases.into_iter().map(cursor).collect(), ..Part::default() };
            part.advance(data, None);
            part
        };
        self.parts = (0..data.len()).into_par_iter().chunks(size).map(part).collect();
        self.prefix.clear();
    }

    fn move_to(&mut self, prefix: &[Event]) {
        if !prefix.starts_with(&self.prefix) {
            self.rewind();
        }
        for &event in &prefix[self.prefix.len()..] {
            self.parts.par_iter_mut().for_each(|part| part.advance(self.data, Some(event)));
            self.prefix.push(event);
        }
    }
}

impl Part {
    /// Moves each cursor past `wanted`, drops those that have none, and counts the rest.
    fn advance(&mut self, data: &Dataset, wanted: Option<Event>) {
        let ties = data.times.as_ref().filter(|times| times.simultaneous).map(|times| &times.ticks);
        let moment_len = |at: usize, end: usize| match ties {
            Some(ticks) => ticks[at..end].iter().take_while(|&&time| time == ticks[at]).count(),
            None => usize::from(at < end),
        };
        let mut followers = vec![Support::default(); data.alphabet.len()];
        let (mut containing, mut kept) = (Support::default(), 0);
        for start in (0..self.cursors.len()).step_by(BATCH) {
            let batch = start..self.cursors.len().min(start + BATCH);
            fetch(&data.events, &self.cursors[batch.clone()]);
            for index in batch {
                let mut cursor = self.cursors[index];
                let end = cursor.next + cursor.left as usize;
                if let Some(wanted) = wanted {
                    let Some(at) = find(&data.events, cursor.next, end, wanted) else { continue };
                    cursor.next = at + moment_len(at, end);
                    cursor.left = (end - cursor.next) as u32;
                }
                let case = Support::of_case(cursor.is_target);
                containing += case;
                for event in &data.events[cursor.next..][..moment_len(cursor.next, end)] {
                    followers[event.index()] += case;
                }
                self.cursors[kept] = cursor;
                kept += 1;
            }
        }
        self.cursors.truncate(kept);
        (self.followers, self.containing) = (followers, containing);
    }
}

/// Brings the next block of each cursor into the cache. Nothing waits on these reads, so the
/// processor makes many at once.
fn fetch(events: &[Event], cursors: &[Cursor]) {
    let ends = cursors.iter().flat_map(|cursor| [cursor.next, cursor.next + BLOCK - 1]);
    std::hint::black_box(ends.filter_map(|at| events.get(at)).fold(0, |all, event| all ^ event.0));
}

/// The first place of `wanted` from `start` up to `end`.
///
/// Comparing a whole block, even past `end`, leaves no branch that depends on where the event
/// is. So the processor can fetch the events of several cases at once.
#[inline]
fn find(events: &[Event], mut start: usize, end: usize, wanted: Event) -> Option<usize> {
    while start < end {
        let Some(block) = events[start..].first_chunk::<BLOCK>() else {
            return (start..end).find(|&at| events[at] == wanted);
        };
        let hits = (0..BLOCK).fold(0_u32, |hits, at| hits | u32::from(block[at] == wanted) << at);
        if hits != 0 {
            return Some(start + hits.trailing_zeros() as usize).filter(|&at| at < end);
        }
        start += BLOCK;
    }
    None
}

impl StatisticalOracle for Sample<'_> {
    fn positive_rate(&mut self, _: f64) -> f64 {
        self.support(&[]).tp as f64 / self.data.len() as f64
    }

    fn means(&mut self, prefix: &[Event], _: f64) -> Vec<f64> {
        self.move_to(prefix);
        let followers = |event| self.parts.iter().map(|part| part.followers[event]).sum();
        let followers: Vec<Support> = (0..self.data.alphabet.len()).map(followers).collect();
        let (all, cases) = (followers.iter().copied().sum::<Support>(), self.data.len() as f64);
        let sum = |support: Support| (support.tp as f64 - support.fp as f64) / cases;
        let share = |support: Support| support.cases() as f64 / all.cases().max(1) as f64;
        match self.score {
            Score::Centred => {
                followers.into_iter().map(|one| sum(one) - share(one) * sum(all)).collect()
            }
            Score::Published => chi(followers.into_iter().map(sum).collect()),
        }
    }
}
