//! The exact search, with what it takes to trust its answer.
//!
//! The best patterns of a data set were chosen by all its cases, so their own counts flatter
//! them. Their p-values allow for every pattern that was tried. Precision, lift and the worth of
//! order come from a second search, which leaves a fifth of the cases out to measure on.

use rayon::prelude::*;
use serde::Serialize;

use crate::budget::Budget;
use crate::data::{Dataset, LabelError};
use crate::evidence::{Evidence, Leak, Scope, leaking_events, used_by};
use crate::learn::{HELD_OUT_SHARE, Split};
use crate::pattern::{Condition, Pattern};
use crate::search::{Found, Search, SearchError, Top};
use crate::stats::{Measure, fisher_p_value};

/// The best patterns for a label.
#[derive(Clone, Debug, Serialize)]
pub struct Listing {
    /// Whether no better pattern exists.
    pub proved: bool,
    /// If the search was cut short, the most that a pattern it did not reach can score.
    pub score_bound: Option<f64>,
    /// The label.
    pub target: String,
    /// The score.
    pub measure: Measure,
    /// How many cases have the label.
    pub positives: u64,
    /// How many do not.
    pub negatives: u64,
    /// The patterns, best first.
    pub patterns: Vec<Listed>,
    /// The second search, if it was made.
    pub held_out: Option<Check>,
    /// The events in the patterns that may give the outcome away. Filled in with `held_out`.
    pub leaks: Vec<Leak>,
}

/// One of the best patterns.
#[derive(Clone, Debug, Serialize)]
pub struct Listed {
    /// The events of its steps.
    pub steps: Vec<String>,
    /// Its score.
    pub score: f64,
    /// The cases with the label in which it occurs.
    pub tp: u64,
    /// The other cases in which it occurs.
    pub fp: u64,
    /// The pattern, as `count` reads it.
    pub pattern: Pattern<String>,
    /// A bound on the chance that luck gives any pattern such counts.
    pub p_value: f64,
}

/// The best patterns of some cases, measured on the others.
#[derive(Clone, Debug, Serialize)]
pub struct Check {
    /// How many cases were held out.
    pub cases: usize,
    /// The patterns, best first.
    pub patterns: Vec<Checked>,
}

/// A pattern, and what cases that did not choose it say of it.
#[derive(Clone, Debug, Serialize)]
pub struct Checked {
    /// The pattern.
    pub pattern: Pattern<String>,
    /// The evidence.
    #[serde(flatten)]
    pub evidence: Evidence,
}

impl Listing {
    /// Lists the answer of `search` for `target`, on data with so many kinds of event.
    pub fn new(search: &Search, target: &str, top: Top, event_kinds: usize) -> Self {
        let listed = |Found { pattern, score, support }| {
            let pattern: Pattern<String> = pattern;
            // Each length gets an equal part of the chance of error, and shares it among its patterns.
            let steps = pattern.steps.len() as i32;
            let links = if search.direct { 2_f64.powi(steps - 1) } else { 1.0 };
            let rivals = search.max_length as f64 * (event_kinds as f64).powi(steps) * links;
            let p_value = (fisher_p_value(support, top.total) * rivals).min(1.0);
            let steps = pattern.events().cloned().collect();
            Listed { steps, score, tp: support.tp, fp: support.fp, pattern, p_value }
        };
        Self {
            proved: top.is_proved(),
            score_bound: top.score_bound(),
            target: target.to_owned(),
            measure: search.measure,
            positives: top.total.tp,
            negatives: top.total.fp,
            patterns: top.patterns.into_iter().map(listed).collect(),
            held_out: None,
            leaks: Vec::new(),
        }
    }

    /// Searches again without some cases, and measures what is found on those.
    ///
    /// Nothing is added if either part has only one label.
    pub fn check(
        &mut self,
        search: &Search,
        data: &Dataset,
        split: &Split,
        seed: u64,
        budget: &Budget,
    ) -> Result<(), SearchError> {
        let labels = data.labels()?;
        let label = labels.target(&self.target)?;
        self.leaks = leaking_events(data, labels, false);
        self.leaks.retain(|leak| used_by(leak, self.patterns.iter().map(|listed| &listed.pattern)));

        let parts = split.apply(data, labels, HELD_OUT_SHARE, seed);
        let mut search = search.clone();
        if let Measure::Precision(least) = &mut search.measure {
            *least = (*least as f64 * (1.0 - HELD_OUT_SHARE)).ceil() as u64;
        }
        let top = match search.run(&data.select(&parts.fitted, |_, _| true), &self.target, budget) {
            Err(SearchError::Labels(LabelError::OnlyOne(_) | LabelError::Unknown { .. })) => {
                return Ok(());
            }
            top => top?,
        };
        let scope = Scope {
            data,
            labels,
            label,
            cases: &parts.held_out,
            rivals: top.patterns.len() as f64,
        };
        let checked = top.patterns.into_par_iter().map(|Found { pattern, .. }| {
            let condition = Condition::from(pattern.map(|name| data.event(name)));
            Checked { evidence: scope.evidence(Some(&condition), scope.cases), pattern }
        });
        let check = Check { cases: parts.held_out.len(), patterns: checked.collect() };
        self.held_out = Some(check).filter(|check| check.cases > 0 && !check.patterns.is_empty());
        Ok(())
    }
}
