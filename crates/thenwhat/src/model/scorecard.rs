//! Scorecards: patterns that each add points to the labels.

use serde::{Deserialize, Serialize};

use crate::data::{Event, Label, Sequence};
use crate::pattern::Pattern;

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
        let mut scores: Vec<i64> = self.base.iter().map(|&points| points.into()).collect();
        for term in self.terms.iter().filter(|term| term.pattern.occurs_in(sequence)) {
            for (score, &points) in scores.iter_mut().zip(&term.points) {
                *score += i64::from(points);
            }
        }
        scores
    }
}

/// The first label with the highest score.
pub(super) fn highest(scores: &[i64]) -> Label {
    let best = (0..scores.len()).min_by_key(|&label| std::cmp::Reverse(scores[label]));
    Label(best.unwrap_or(0) as u32)
}
