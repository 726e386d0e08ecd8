//! Everything that is measured about a model on cases that it was not fitted to.

use foldhash::HashSet;
use rayon::prelude::*;
use serde::Serialize;

use super::baseline::{self, Basis};
use super::split::Parts;
use super::training::Training;
use crate::data::{Dataset, Label, Labels, Variants};
use crate::evidence::{Evidence, Leak, Scope};
use crate::model::{Form, RuleList};
use crate::stats::{Confusion, Estimate};

/// A baseline gives the outcome away if it has this much of the model's gain over guessing.
const GIVEAWAY_SHARE: f64 = 0.8;
const GIVEAWAY_P_VALUE: f64 = 0.01;

/// How good some predictions are.
#[derive(Clone, Debug, Serialize)]
pub struct Quality {
    /// On how many cases they were measured.
    pub cases: u64,
    /// The share that is right.
    pub accuracy: f64,
    /// The 95% interval of the accuracy.
    pub accuracy_interval: [f64; 2],
    /// See [`Confusion::macro_f1`].
    pub macro_f1: f64,
    /// See [`Confusion::p_value`].
    pub p_value: f64,
    /// The counts, over the model's labels.
    pub confusion: Confusion,
}

impl Quality {
    pub(super) fn of(
        labels: &Labels,
        cases: &[usize],
        predictions: impl IntoIterator<Item = Label>,
    ) -> Self {
        let truth = cases.iter().map(|&case| labels.of_case[case]);
        let confusion = Confusion::new(labels.names.len(), truth.zip(predictions));
        let interval = Estimate::share(confusion.right(), confusion.cases());
        Self {
            cases: confusion.cases(),
            accuracy: confusion.accuracy(),
            accuracy_interval: interval
                .map_or([0.0, 1.0], |estimate| [estimate.low, estimate.high]),
            macro_f1: confusion.macro_f1(),
            p_value: confusion.p_value(),
            confusion,
        }
    }

    pub(super) fn of_form(form: &Form, data: &Dataset, labels: &Labels, cases: &[usize]) -> Self {
        Self::of(
            labels,
            cases,
            form.predict_each(cases.par_iter().map(|&case| data.sequence(case))),
        )
    }
}

/// A simpler way to predict, measured on the same cases as the model.
#[derive(Clone, Debug, Serialize)]
pub struct Baseline {
    /// What it looks at.
    pub basis: Basis,
    /// Its accuracy.
    pub accuracy: f64,
    /// Its macro-F1.
    pub macro_f1: f64,
    /// The chance of doing as well by luck.
    pub p_value: f64,
}

/// One rule, or the label that is given when none holds, with how it fares.
#[derive(Clone, Debug, Serialize)]
pub struct RuleReport {
    /// The label that it gives.
    pub label: String,
    /// Its condition, as `count` reads it. The last row, "otherwise", has none.
    pub condition: Option<String>,
    /// How many of all the cases it decides.
    pub covers: u64,
    /// What the held-out cases say of it.
    pub held_out: Evidence,
    /// The events in it that may only restate the outcome.
    pub suspects: Vec<String>,
}

/// `weights` tilt the baselines as the model is tilted; `priors` only undo the sampling.
pub(super) fn baselines(
    training: &Training,
    priors: &[f64],
    weights: &[f64],
    labels: &Labels,
    cases: &[usize],
) -> Vec<Baseline> {
    let mut bases = vec![Basis::CommonestLabel, Basis::Length, Basis::EventCounts];
    if training.data.times.is_some() {
        bases.extend([Basis::Duration, Basis::StartTime]);
    }
    let measure = |basis| {
        let weights = if basis == Basis::CommonestLabel { priors } else { weights };
        let quality =
            Quality::of(labels, cases, baseline::predict(basis, training, weights, cases));
        Baseline {
            basis,
            accuracy: quality.accuracy,
            macro_f1: quality.macro_f1,
            p_value: quality.p_value,
        }
    };
    bases.into_par_iter().map(measure).collect()
}

/// The leaks that the baselines reveal.
pub(super) fn giveaways(baselines: &[Baseline], model: &Quality) -> impl Iterator<Item = Leak> {
    let guess = baselines[0].macro_f1;
    let significant = baselines.iter().filter(|baseline| baseline.p_value < GIVEAWAY_P_VALUE);
    significant.filter_map(move |&Baseline { basis, accuracy, macro_f1, .. }| {
        let is_rival = macro_f1 - guess >= GIVEAWAY_SHARE * (model.macro_f1 - guess);
        match basis {
            Basis::Length if is_rival => Some(Leak::Length { accuracy }),
            Basis::Duration if is_rival => Some(Leak::Duration { accuracy }),
            _ => None,
        }
    })
}

/// The held-out cases whose events are not, in order, those of any fitted case.
pub(super) fn novel_cases(data: &Dataset, Parts { fitted, held_out }: &Parts) -> Vec<usize> {
    let variants = Variants::among(data, &[&fitted[..], held_out].concat());
    let (of_fitted, of_held_out) = variants.of_case.split_at(fitted.len());
    let known: HashSet<_> = of_fitted.iter().collect();
    let novel = held_out.iter().zip(of_held_out).filter(|(_, variant)| !known.contains(variant));
    novel.map(|(&case, _)| case).collect()
}

/// The place of the rule that decides each case, where "otherwise" comes after the last.
pub(super) fn deciders(list: &RuleList, data: &Dataset) -> Vec<usize> {
    data.par_sequences().map(|case| list.first_match(case).unwrap_or(list.rules.len())).collect()
}

pub(super) fn rule_reports(
    list: &RuleList,
    data: &Dataset,
    labels: &Labels,
    deciders: &[usize],
    held_out: &[usize],
    leaks: &[Leak],
) -> Vec<RuleReport> {
    let report = |place: usize| {
        let rule = list.rules.get(place);
        let label = rule.map_or(list.otherwise, |rule| rule.label);
        let condition = rule.map(|rule| &rule.condition);
        let reaching: Vec<usize> =
            held_out.iter().copied().filter(|&case| deciders[case] >= place).collect();
        let scope = Scope { data, labels, label, cases: held_out, rivals: list.rules.len() as f64 };
        let mentioned = || {
            condition
                .into_iter()
                .flat_map(|condition| condition.patterns().flat_map(|pattern| pattern.mentioned()))
        };
        let suspects = leaks
            .iter()
            .filter_map(Leak::suspect)
            .filter(|name| mentioned().any(|&event| event == data.event(name)));
        RuleReport {
            label: labels.names.name(label.0).to_owned(),
            condition: condition.map(|condition| condition.named(data).to_string()),
            covers: deciders.iter().filter(|&&decider| decider == place).count() as u64,
            held_out: scope.evidence(condition, &reaching),
            suspects: suspects.map(str::to_owned).collect(),
        }
    };
    (0..=list.rules.len()).into_par_iter().map(report).collect()
}
