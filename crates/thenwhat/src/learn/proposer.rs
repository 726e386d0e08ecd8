//! Asks every source of patterns which ones tell one set of cases from another.

use std::ops::RangeInclusive;

use super::beam::{Beam, Proposal, best_first};
use super::chain::MAX_STEPS;
use super::signal::{Row, Signal, Sums};
use super::timing::{Shape, Timing};
use super::training::{CaseSet, Training};
use crate::budget::Budget;
use crate::pattern::Pattern;
use crate::statistical::{Options, recover};

/// The events on which a search runs. Its results are then scored on all the training cases.
pub(super) const SEARCH_EVENTS: usize = 200_000;
const TIMING_EVENTS: usize = 60_000;
/// Below the full price, so that the beam keeps patterns that pay only once they have grown.
const PRICE: f64 = 0.6;
const DAMPING: f32 = 0.1;
/// How many of a search's best patterns are passed on.
const SHORTLIST: usize = 5;
/// The beam finds shorter patterns, and any among more kinds of event, by itself.
const RECOVERED_STEPS: RangeInclusive<usize> = 8..=64;
const RECOVERED_KINDS: usize = 32;

/// Which limits on time the learner may propose.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limits {
    /// None, as when the outcome is itself a matter of time.
    None,
    /// Windows only, as when cases were cut and so no deadline can be seen to pass.
    Windows,
    /// Both.
    WindowsAndDeadlines,
}

#[derive(Clone, Copy)]
pub(super) struct Proposer<'a> {
    pub training: &'a Training<'a>,
    pub limits: Limits,
}

/// Two sets of cases to be told apart, and what a case of the first weighs against one of the second.
pub(super) struct Contrast {
    pub sides: [CaseSet; 2],
    pub ratio: f64,
}

impl Contrast {
    fn parts(&self) -> impl Iterator<Item = (usize, Sums)> {
        let [first, second] = self.sides.each_ref().map(|side| side.count_ones(..) as f64);
        let rate = self.ratio * first / (self.ratio * first + second);
        let scale = (first + second) / (self.ratio * first + second);
        let sums = |residual: f64, weight: f64| Sums {
            gradient: (scale * weight * residual) as f32,
            weight: (scale * weight * rate * (1.0 - rate)) as f32,
        };
        let sums = [sums(1.0 - rate, self.ratio), sums(-rate, 1.0)];
        self.sides
            .iter()
            .zip(sums)
            .flat_map(|(side, sums)| side.ones().map(move |place| (place, sums)))
    }

    fn is_one_sided(&self) -> bool {
        self.sides.iter().any(CaseSet::is_clear)
    }
}

impl Proposer<'_> {
    /// New patterns. A `thorough` search looks wider, and at the timing of all common pairs.
    pub fn propose(&self, contrast: &Contrast, thorough: bool) -> Vec<Pattern> {
        if contrast.is_one_sided() {
            return Vec::new();
        }
        let signal = self.signal(contrast);
        let width = if thorough { 8 } else { 4 };
        let beam =
            Beam { training: self.training, signal: &signal, width, patience: 2, price: PRICE };
        let mut found = beam.propose();
        if let Some(leader) =
            found.first().filter(|leader| leader.merit > 0.0 && leader.pattern.steps.len() > 2)
        {
            found.extend(Beam { width: 2, patience: 1, ..beam }.polish(&leader.pattern));
            best_first(&mut found);
        }
        let shapes = found.iter().take(2).map(|proposal| Shape::of(&proposal.pattern)).collect();
        self.shortlist(contrast, found, shapes, thorough)
    }

    /// The long patterns that the statistical-query learner reads off all the training cases.
    /// No short part of such a pattern says much, so the beam may never reach it.
    pub fn recovered(&self, budget: &Budget) -> Vec<Pattern> {
        let Training { data, cases, .. } = self.training;
        if self.training.label_count() > 2 || data.alphabet.len() > RECOVERED_KINDS {
            return Vec::new();
        }
        let own = data.select(cases, |_, _| true);
        let labels = own.labels.iter().flat_map(|labels| labels.names.iter());
        let found =
            labels.filter_map(|label| recover(&own, label, &Options::default(), budget).ok());
        let long = found.filter(|found| RECOVERED_STEPS.contains(&found.base.len()));
        long.map(|found| Pattern::gapped(found.base.iter().map(|name| data.event(name)))).collect()
    }

    /// Patterns near `pattern`.
    pub fn polish(&self, contrast: &Contrast, pattern: &Pattern) -> Vec<Pattern> {
        if contrast.is_one_sided() || pattern.steps.len() > MAX_STEPS {
            return Vec::new();
        }
        let signal = self.signal(contrast);
        let found =
            Beam { training: self.training, signal: &signal, width: 3, patience: 1, price: PRICE }
                .polish(pattern);
        let shape = Shape::of(pattern);
        let may_wait = pattern.window.is_some() && self.limits == Limits::WindowsAndDeadlines;
        let shapes = shape.as_deadline().filter(|_| may_wait).into_iter().chain([shape]);
        self.shortlist(contrast, found, shapes.collect(), false)
    }

    fn signal(&self, contrast: &Contrast) -> Signal {
        Signal::merged(&self.training.variants, contrast.parts(), DAMPING)
            .thinned(self.training.data, SEARCH_EVENTS)
    }

    fn shortlist(
        &self,
        contrast: &Contrast,
        mut found: Vec<Proposal>,
        shapes: Vec<Shape>,
        thorough: bool,
    ) -> Vec<Pattern> {
        found.retain(|proposal| !proposal.pattern.steps.is_empty());
        found.dedup_by(|a, b| a.pattern == b.pattern);
        found.truncate(SHORTLIST);
        if self.limits != Limits::None {
            let Training { data, cases, .. } = self.training;
            let has_times = data.times.is_some();
            let signal = if has_times {
                let rows = contrast.parts().map(|(place, sums)| Row { case: cases[place], sums });
                Signal::new(rows.collect(), DAMPING)
            } else {
                Signal::merged(&self.training.variants, contrast.parts(), DAMPING)
            };
            let signal = signal.thinned(data, TIMING_EVENTS);
            let timing =
                Timing::new(self.training, &signal, self.limits == Limits::WindowsAndDeadlines);
            let rivals: Vec<&Pattern> =
                found.iter().take(1).map(|proposal| &proposal.pattern).collect();
            let timed = timing.propose(shapes, thorough && has_times, &rivals);
            found.extend(timed.into_iter().take(2));
        }
        found.into_iter().map(|proposal| proposal.pattern).collect()
    }
}
