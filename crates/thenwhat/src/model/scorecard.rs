//! Scorecards: patterns that each add points to the labels.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::data::{Event, Label, Sequence};
use crate::pattern::{Pattern, PatternSet};

/// Points for each label, summed over the patterns that occur. The label with the most wins,
/// and the first of them on a tie.
///
/// Points are whole numbers, so that every program that adds them up gets the same answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(bound(serialize = "Term<E>: Serialize", deserialize = "Term<E>: Deserialize<'de>"))]
pub struct Scorecard<E = Event> {
    /// The points with which each label starts.
    pub base: Vec<i32>,
    /// The patterns, the most telling first.
    pub terms: Vec<Term<E>>,
}

/// One line of a scorecard.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(bound(serialize = "Pattern<E>: Serialize", deserialize = "Pattern<E>: Deserialize<'de>"))]
pub struct Term<E = Event> {
    /// The pattern.
    pub pattern: Pattern<E>,
    /// What each label gains when it occurs.
    pub points: Vec<i32>,
}

impl<E> Scorecard<E> {
    /// The points that multiply the odds of a label by e.
    pub const POINTS_PER_LOGIT: f64 = 100.0;

    /// The same scorecard over other symbols.
    pub fn map<T>(&self, mut rename: impl FnMut(&E) -> T) -> Scorecard<T> {
        let terms = (self.terms.iter()).map(|term| Term {
            pattern: term.pattern.map(&mut rename),
            points: term.points.clone(),
        });
        Scorecard { base: self.base.clone(), terms: terms.collect() }
    }

    pub(super) fn fits(&self, labels: usize) -> bool {
        self.base.len() == labels && self.terms.iter().all(|term| term.points.len() == labels)
    }
}

impl Scorecard {
    /// The total points of each label for one case.
    pub fn scores(&self, sequence: Sequence) -> Vec<i64> {
        let mut scores = self.base_scores();
        let occurring = self.terms.iter().filter(|term| term.pattern.occurs_in(sequence));
        occurring.for_each(|term| term.add_to(&mut scores));
        scores
    }

    /// The scores of many cases, with all the patterns tested in one pass over each.
    pub(super) fn scores_of_each<'a>(
        &self,
        sequences: impl IndexedParallelIterator<Item = Sequence<'a>>,
    ) -> impl IndexedParallelIterator<Item = Vec<i64>> {
        let patterns = PatternSet::new(self.terms.iter().map(|term| &term.pattern));
        sequences.map(move |sequence| {
            let mut scores = self.base_scores();
            patterns.for_each_in(sequence, |term| self.terms[term].add_to(&mut scores));
            scores
        })
    }

    fn base_scores(&self) -> Vec<i64> {
        self.base.iter().map(|&points| points.into()).collect()
    }
}

impl<E> Term<E> {
    /// The label that gains most, and by how much more than the mean of the others.
    pub fn favours(&self) -> (Label, i64) {
        let points: Vec<i64> = self.points.iter().map(|&points| points.into()).collect();
        let label = highest(&points);
        let others = points.iter().sum::<i64>() - points[label.index()];
        (label, points[label.index()] - others / (points.len() as i64 - 1).max(1))
    }

    fn add_to(&self, scores: &mut [i64]) {
        scores
            .iter_mut()
            .zip(&self.points)
            .for_each(|(score, &points)| *score += i64::from(points));
    }
}

/// The chance of each label, given its points.
pub(super) fn chances(scores: Vec<i64>) -> Vec<f64> {
    let best = scores.iter().copied().max().unwrap_or(0);
    let odds =
        |score: &i64| libm::exp((score - best) as f64 / Scorecard::<Event>::POINTS_PER_LOGIT);
    let total: f64 = scores.iter().map(odds).sum();
    scores.iter().map(|score| odds(score) / total).collect()
}

/// The first label with the highest score.
pub(super) fn highest(scores: &[i64]) -> Label {
    let best = (0..scores.len()).min_by_key(|&label| std::cmp::Reverse(scores[label]));
    Label(best.unwrap_or(0) as u32)
}
