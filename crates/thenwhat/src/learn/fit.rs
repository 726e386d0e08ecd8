//! Fits a model to given cases: samples them if they are many, and weighs the labels.

use super::proposer::{Limits, Proposer};
use super::rules::RuleLearner;
use super::training::{Training, heaviest};
use super::{FormKind, Learner, scorecard, split};
use crate::budget::Budget;
use crate::census::Tally;
use crate::data::{Dataset, Label, Labels};
use crate::model::Form;
use crate::pattern::Pattern;
use crate::stats::{Support, fisher_p_value};

/// Patterns are chosen from a sample of about this many events, or cases if that is more.
const SAMPLE_EVENTS: usize = 1_000_000;
const SAMPLE_CASES: usize = 10_000;
/// A label is rare if it has less than this part of an even share.
const RARE_SHARE: f64 = 0.5;
/// At 1, errors on a rare label would weigh as much in all as if it were not rare.
const RARE_WEIGHT_POWER: f64 = 0.7;
/// Beyond this, false alarms would be too cheap to be worth one more step of a pattern.
const MOST_WEIGHT: f64 = 50.0;
/// How many of a model's patterns are tried as proof that it is no accident.
const WITNESSES: usize = 8;

pub(super) struct Fit<'a> {
    learner: &'a Learner,
    pub labels: &'a Labels,
    pub training: Training<'a>,
    pub is_sampled: bool,
    /// For each label, how many cases one of the sample stands for.
    pub priors: Vec<f64>,
    /// What an error on each label weighs: first with a lean towards rare labels, then with all
    /// labels even, which can show a pattern that shifts the odds without turning them.
    pub weightings: [Vec<f64>; 2],
}

impl<'a> Fit<'a> {
    pub fn new(
        learner: &'a Learner,
        data: &'a Dataset,
        labels: &'a Labels,
        cases: &[usize],
    ) -> Self {
        let cases = &*learner.weighted(cases);
        let most = (SAMPLE_EVENTS * data.len() / (data.events.len() + data.len()).max(1))
            .max(SAMPLE_CASES);
        let training =
            Training::new(data, labels, split::sample(labels, cases, most, learner.seed));
        let counts = Tally::of(Some(labels), cases.iter().copied()).by_label;
        let sampled = training.count(&training.all());
        let priors: Vec<f64> = counts
            .iter()
            .zip(sampled)
            .map(|(&all, kept)| all as f64 / kept.max(1) as f64)
            .collect();
        let weigh = |weight: fn(f64) -> f64| {
            let rarity =
                |count: u64| cases.len() as f64 / (counts.len() as u64 * count.max(1)) as f64;
            counts
                .iter()
                .zip(&priors)
                .map(|(&count, prior)| prior * weight(rarity(count)))
                .collect()
        };
        let weightings = [
            weigh(|rarity| {
                libm::pow((RARE_SHARE * rarity).max(1.0), RARE_WEIGHT_POWER).min(MOST_WEIGHT)
            }),
            weigh(|rarity| rarity),
        ];
        Self {
            learner,
            labels,
            is_sampled: training.cases.len() < cases.len(),
            training,
            priors,
            weightings,
        }
    }

    pub fn model(&self, budget: &Budget) -> Form {
        let proposer = Proposer { training: &self.training, limits: self.learner.limits };
        let rules = || {
            let learner = RuleLearner { proposer, weightings: &self.weightings, budget };
            Form::Rules(learner.learn(self.learner.seed))
        };
        if self.learner.form == FormKind::Rules {
            return rules();
        }
        // The scorecard's own search is blind to time, so it starts from the patterns of rules.
        let is_timed = self.training.data.times.is_some() && proposer.limits != Limits::None;
        let seeds = is_timed.then(rules);
        let seeds = seeds.iter().flat_map(Form::patterns).cloned().collect();
        Form::Scorecard(scorecard::learn(&self.training, seeds, &self.weightings[0], budget))
    }

    pub fn commonest_label(&self) -> Label {
        heaviest(&self.training.count(&self.training.all()), &self.priors)
    }

    /// The chance that labels unrelated to the events would fit one of the model's first patterns
    /// as well as they do. A pattern of b bits is granted 2^-b of that chance, so it is a
    /// Bonferroni correction for every pattern that could have been tried.
    pub fn p_value(&self, form: &Form) -> f64 {
        let training = &self.training;
        let all = training.count(&training.all());
        let of_pattern = |pattern: &Pattern| {
            let feature = training.feature(pattern);
            let side = |counts: &[u64], label: usize| Support {
                tp: counts[label],
                fp: counts.iter().sum::<u64>() - counts[label],
            };
            let present = training.count(&feature.present);
            let best = (0..all.len())
                .map(|label| fisher_p_value(side(&present, label), side(&all, label)))
                .fold(1.0, f64::min);
            best * all.len() as f64 * libm::exp2(feature.bits)
        };
        form.patterns().into_iter().take(WITNESSES).map(of_pattern).fold(1.0, f64::min)
    }
}
