//! The cases that bases must fit, and the plain checks of a fit.

use std::cmp::Reverse;

use super::effort::{Effort, Spent};
use crate::data::{Dataset, Event, LabelError, Sequence, Variants};
use crate::oracle::Word;
use crate::pattern::Pattern;

/// The most work that goes into a step which is only a shortcut.
pub const SHORTCUT: u64 = 30_000_000;

/// One case, with its number in the data.
#[derive(Clone, Copy)]
pub struct Case<'a> {
    pub number: usize,
    pub sequence: Sequence<'a>,
    pub is_positive: bool,
}

impl Case<'_> {
    pub fn len(&self) -> usize {
        self.sequence.events.len()
    }

    /// The place after the first `event` at or beyond `place`.
    #[inline]
    pub fn after(&self, place: usize, event: Event) -> Option<usize> {
        let offset = self.sequence.events[place..].iter().position(|&seen| seen == event)?;
        Some(self.sequence.after(place + offset))
    }

    fn contains(&self, base: &[Event]) -> bool {
        base.iter().try_fold(0, |place, &event| self.after(place, event)).is_some()
    }

    /// Whether `bases` give this case the wrong label.
    pub fn refutes(&self, bases: &[Word]) -> bool {
        bases.iter().any(|base| self.contains(base)) != self.is_positive
    }
}

/// Positive and negative cases, those that are likely to rule out most coming first.
#[derive(Clone, Default)]
pub struct Cases<'a> {
    pub positives: Vec<Case<'a>>,
    pub negatives: Vec<Case<'a>>,
}

impl<'a> Extend<Case<'a>> for Cases<'a> {
    fn extend<I: IntoIterator<Item = Case<'a>>>(&mut self, cases: I) {
        for case in cases {
            if case.is_positive { &mut self.positives } else { &mut self.negatives }.push(case);
        }
    }
}

impl<'a> FromIterator<Case<'a>> for Cases<'a> {
    fn from_iter<I: IntoIterator<Item = Case<'a>>>(cases: I) -> Self {
        let mut sorted = Self::default();
        sorted.extend(cases);
        sorted.positives.sort_by_key(Case::len);
        sorted.negatives.sort_by_key(|case| Reverse(case.len()));
        sorted
    }
}

impl<'a> Cases<'a> {
    /// The distinct cases of `data`.
    pub fn of(data: &'a Dataset, target: &str) -> Result<Self, LabelError> {
        let (labels, variants) =
            (data.labels()?, Variants::among(data, &Vec::from_iter(0..data.len())));
        let target = labels.occurring(target)?;
        let mut seen = vec![[false; 2]; variants.first_case.len()];
        let cases = data.sequences().enumerate().filter_map(|(number, sequence)| {
            let is_positive = labels.of_case[number] == target;
            let seen = &mut seen[variants.of_case[number] as usize][usize::from(is_positive)];
            (!std::mem::replace(seen, true)).then_some(Case { number, sequence, is_positive })
        });
        Ok(cases.collect())
    }

    pub fn iter(&self) -> impl Iterator<Item = Case<'a>> {
        self.positives.iter().chain(&self.negatives).copied()
    }

    /// How many events they have.
    pub fn size(&self) -> usize {
        self.iter().map(|case| case.len() + 1).sum()
    }

    /// Up to `most` cases of each kind that `is_chosen`.
    pub fn first(
        &self,
        most: usize,
        is_chosen: impl Fn(&Case) -> bool,
    ) -> impl Iterator<Item = Case<'a>> {
        let first = |cases: &[Case<'a>]| {
            cases.iter().copied().filter(&is_chosen).take(most).collect::<Vec<_>>()
        };
        first(&self.positives).into_iter().chain(first(&self.negatives))
    }

    /// Whether `bases` fit, by the reference matcher.
    pub fn confirm(&self, bases: &[Word]) -> bool {
        let patterns: Vec<_> =
            bases.iter().map(|base| Pattern::gapped(base.iter().copied())).collect();
        self.iter().all(|case| {
            patterns.iter().any(|pattern| pattern.occurs_in(case.sequence)) == case.is_positive
        })
    }

    /// A positive case and a negative one that contains it, which no bases can tell apart.
    pub fn clash(&self, effort: &mut Effort) -> Result<Option<[Case<'a>; 2]>, Spent> {
        for &positive in &self.positives {
            if let Some(negative) = self.negative_with(positive.sequence.events, effort)? {
                return Ok(Some([positive, negative]));
            }
        }
        Ok(None)
    }

    fn negative_with(
        &self,
        base: &[Event],
        effort: &mut Effort,
    ) -> Result<Option<Case<'a>>, Spent> {
        for negative in self.negatives.iter().filter(|negative| negative.len() >= base.len()) {
            effort.spend(negative.len() + 1)?;
            if negative.contains(base) {
                return Ok(Some(*negative));
            }
        }
        Ok(None)
    }

    /// At most `most` bases that fit, each cut down from a positive case, if that happens to work.
    pub fn cover_greedily(
        &self,
        most: usize,
        effort: &mut Effort,
    ) -> Result<Option<Vec<Word>>, Spent> {
        effort.within(SHORTCUT * most.min(20) as u64, |effort| {
            let (mut uncovered, mut bases) = (self.positives.clone(), Vec::new());
            while let Some(positive) = uncovered.first() {
                let mut base: Word =
                    positive.sequence.moments().map(|moment| moment.events[0]).collect();
                if bases.len() == most || self.negative_with(&base, effort)?.is_some() {
                    return Ok(None);
                }
                for place in (0..base.len()).rev() {
                    let event = base.remove(place);
                    if self.negative_with(&base, effort)?.is_some() {
                        base.insert(place, event);
                    }
                }
                uncovered.retain(|case| !case.contains(&base));
                bases.push(base);
            }
            Ok(Some(bases).filter(|bases| self.confirm(bases)))
        })
    }
}
