//! Learns readable rules, or a scorecard, from labelled cases, and says how far to trust them.
//!
//! ```
//! use thenwhat::{Budget, Dataset, learn::Learner};
//!
//! let cases = [["cart", "view", "pay"], ["pay", "view", "cart"]].repeat(20);
//! let data = Dataset::from_sequences(cases).with_labels(["kept", "returned"].repeat(20));
//! let learnt = Learner::default().run(&data, &Budget::default())?;
//! assert_eq!((learnt.model.size(), learnt.held_out.accuracy), (1, 1.0));
//! # Ok::<(), thenwhat::learn::LearnError>(())
//! ```

mod assessment;
mod baseline;
mod beam;
mod chain;
mod code;
mod draft;
mod fit;
mod ladder;
mod proposer;
mod reviser;
mod rules;
mod scorecard;
mod signal;
mod split;
mod timing;
mod training;
mod tree;

pub use assessment::{Baseline, Quality, RuleReport};
pub use baseline::Basis;
pub use proposer::Limits;
pub use scorecard::MAX_TERMS;
pub use split::{Parts, Split};

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::budget::Budget;
use crate::data::{Dataset, LabelError, SpanError};
use crate::evidence::{Leak, leaking_events, unequal_observation, used_by, without_leaks};
use crate::model::{Form, Model, RuleList};
use fit::Fit;

/// The share of the cases that is held out.
pub const HELD_OUT_SHARE: f64 = 0.2;
/// Each of the two tests for a finding is held to this, so together they err at most 4% of the time.
const SIGNIFICANCE: f64 = 0.02;
/// So many labels of one case each are no outcome.
const FEWEST_IDS: usize = 20;

/// The kind of model to learn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FormKind {
    /// A few short rules.
    #[default]
    Rules,
    /// At most [`MAX_TERMS`] weighted patterns, for when accuracy matters more than brevity.
    Scorecard,
}

/// What to learn, and how to measure it. The defaults need no tuning.
#[derive(Clone, Debug)]
pub struct Learner {
    /// The kind of model.
    pub form: FormKind,
    /// How the held-out cases are chosen.
    pub split: Split,
    /// The seed of every random choice.
    pub seed: u64,
    /// Which limits on time may be proposed.
    pub limits: Limits,
    /// Whether to keep events that are named after a label and plainly restate it.
    pub keep_leaks: bool,
    /// How much each case counts in fitting, if not the same. Met by resampling.
    pub case_weights: Option<Vec<f64>>,
}

impl Default for Learner {
    fn default() -> Self {
        Self {
            form: FormKind::Rules,
            split: Split::Random,
            seed: 0,
            limits: Limits::WindowsAndDeadlines,
            keep_leaks: false,
            case_weights: None,
        }
    }
}

/// Whether the events say anything about the labels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// They do, beyond what luck explains.
    Found,
    /// Nothing was found, and the model predicts the commonest label.
    Nothing,
}

/// A model, and what was measured about it.
#[derive(Clone, Debug, Serialize)]
pub struct Learnt {
    /// Whether anything was found.
    pub verdict: Verdict,
    /// How many pattern tests a reader meets in the model.
    pub size: usize,
    /// How the model does on the held-out cases.
    pub held_out: Quality,
    /// Simpler ways to predict, on the same cases. The first is the commonest label.
    pub baselines: Vec<Baseline>,
    /// Each rule, and last "otherwise". Empty for a scorecard.
    pub rules: Vec<RuleReport>,
    /// The ways in which the outcome is, or may be, given away.
    pub leaks: Vec<Leak>,
    /// The result without the events that are suspected of leaking, if the model uses any.
    pub without_suspects: Option<Box<Learnt>>,
    /// How many cases there are.
    pub cases: usize,
    /// How many have each of the model's labels.
    pub label_counts: Vec<u64>,
    /// From how many cases the patterns were chosen: fewer than were fitted to, on large data.
    pub searched_cases: usize,
    /// How the held-out cases were chosen.
    pub split: &'static str,
    /// The share of the held-out cases that are copies of fitted ones.
    pub copies: f64,
    /// How the model does on the other held-out cases, if there are both kinds.
    pub without_copies: Option<Quality>,
    /// Whether the search ran to its end, rather than out of time.
    pub complete: bool,
    /// The model.
    pub model: Model,
}

impl Learnt {
    /// Whether the model does clearly worse on new cases than on all, and no better than luck.
    pub fn rests_on_copies(&self) -> bool {
        self.without_copies.as_ref().is_some_and(|novel| {
            self.verdict == Verdict::Found
                && novel.p_value >= SIGNIFICANCE
                && novel.accuracy_interval[1] < self.held_out.accuracy
        })
    }
}

/// Why nothing can be learnt from some data.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum LearnError {
    /// The labels do not suit.
    #[error(transparent)]
    Labels(#[from] LabelError),
    /// A saved model's limits on time do not suit the data.
    #[error(transparent)]
    Span(#[from] SpanError),
    /// No label has two cases.
    #[error(
        "each case has a label of its own, as if the labels were ids; is that the right column?"
    )]
    LabelsAreIds,
    /// The weights do not suit.
    #[error("there must be one weight for each case, none negative or infinite, and not all zero")]
    Weights,
    /// The groups do not suit.
    #[error("holding out by group needs one group for each case, and at least two groups")]
    Groups,
}

impl Learner {
    /// Learns from four fifths of the cases, and measures on the rest.
    ///
    /// Rules are kept exactly as they were measured. A scorecard is then fitted again to every
    /// case. The result is the same for any number of threads.
    pub fn run(&self, data: &Dataset, budget: &Budget) -> Result<Learnt, LearnError> {
        self.check(data)?;
        let mut leaks = leaking_events(data, data.labels()?, !self.keep_leaks);
        let data = without_leaks(data, &leaks, Leak::removed);
        let mut learnt = self.learn(&data, &leaks, budget)?;
        let is_used = |leak: &Leak| used_by(leak, learnt.model.form.patterns());
        if leaks.iter().any(is_used) {
            let clean = self.learn(&without_leaks(&data, &leaks, Leak::suspect), &[], budget)?;
            learnt.without_suspects = Some(Box::new(clean));
        }
        leaks.retain(|leak| leak.removed().is_some() || is_used(leak));
        learnt.leaks.splice(..0, leaks);
        learnt.leaks.extend(unequal_observation(&data, data.labels()?));
        Ok(learnt)
    }

    /// Measures a finished model on all of `data`, which should be cases that it has not seen.
    pub fn assess(&self, model: &Model, data: &Dataset) -> Result<Learnt, LearnError> {
        let mut data = Cow::Borrowed(data);
        let truth = data.labels()?;
        truth.check_count()?;
        let labels = model.renumber(truth);
        // The model may name events that these cases lack, and its rules are still to be printed.
        for name in model.form.patterns().iter().flat_map(|pattern| pattern.mentioned()) {
            data.to_mut().alphabet.intern(name);
        }
        let all: Vec<usize> = (0..data.len()).collect();
        let fit = Fit::new(self, &data, &labels, &all);
        let mut leaks = leaking_events(&data, &labels, false);
        leaks.retain(|leak| used_by(leak, model.form.patterns()));
        let mut learnt = self.measure(
            &fit,
            model.bind(&data)?,
            &Parts { fitted: Vec::new(), held_out: all },
            &leaks,
        );
        learnt.leaks.splice(..0, leaks);
        learnt.leaks.extend(unequal_observation(&data, &labels));
        let verdict =
            if learnt.held_out.p_value < SIGNIFICANCE { Verdict::Found } else { Verdict::Nothing };
        Ok(Learnt { verdict, split: "none", ..learnt })
    }

    fn check(&self, data: &Dataset) -> Result<(), LearnError> {
        let labels = data.labels()?;
        labels.check_count()?;
        labels.target(labels.names.name(labels.of_case.first().ok_or(LabelError::Missing)?.0))?;
        if labels.names.len() == data.len() && data.len() >= FEWEST_IDS {
            return Err(LearnError::LabelsAreIds);
        }
        if let Some(weights) = &self.case_weights
            && (weights.len() != data.len()
                || weights.iter().any(|weight| !weight.is_finite() || *weight < 0.0)
                || weights.iter().all(|weight| *weight == 0.0))
        {
            return Err(LearnError::Weights);
        }
        match &self.split {
            Split::Groups(groups)
                if groups.len() != data.len() || groups.iter().all(|group| *group == groups[0]) =>
            {
                Err(LearnError::Groups)
            }
            _ => Ok(()),
        }
    }

    fn learn(&self, data: &Dataset, leaks: &[Leak], budget: &Budget) -> Result<Learnt, LearnError> {
        let labels = data.labels()?;
        let parts = self.split.apply(data, labels, HELD_OUT_SHARE, self.seed);
        let fit = Fit::new(self, data, labels, &parts.fitted);
        let all: Vec<usize> = (0..data.len()).collect();
        // On large data both fits would see a sample of the same size, so one is enough.
        let wants_refit = self.form == FormKind::Scorecard && !fit.is_sampled;
        let (form, refitted) = rayon::join(
            || fit.model(budget),
            || wants_refit.then(|| Fit::new(self, data, labels, &all).model(budget)),
        );
        let complete = !budget.is_spent();
        // Few cases leave too few to hold out, so a pattern that is too good for luck counts too.
        // That test takes the cases to be independent, which the other splits say they are not.
        let is_striking = || {
            self.split == Split::Random
                && self.case_weights.is_none()
                && fit.p_value(&form) < SIGNIFICANCE
        };
        let mut learnt = self.measure(&fit, form.clone(), &parts, leaks);
        if learnt.held_out.p_value >= SIGNIFICANCE && !is_striking() {
            let guess = Form::Rules(RuleList::new(Vec::new(), fit.commonest_label()));
            learnt =
                Learnt { verdict: Verdict::Nothing, ..self.measure(&fit, guess, &parts, leaks) };
        } else if let Some(form) = refitted {
            learnt.model.form = form.map(|&event| data.name(event).to_owned());
            learnt.size = learnt.model.size();
        }
        Ok(Learnt { complete, ..learnt })
    }

    /// Each of `cases` about as often as its weight says.
    fn weighted<'a>(&self, cases: &'a [usize]) -> Cow<'a, [usize]> {
        let resampled = self.case_weights.as_ref().map(|weights| split::resample(cases, weights));
        resampled.filter(|cases| !cases.is_empty()).map_or(cases.into(), Cow::Owned)
    }

    fn measure(&self, fit: &Fit, mut form: Form, parts: &Parts, leaks: &[Leak]) -> Learnt {
        let (data, labels) = (fit.training.data, fit.labels);
        let mut rules = Vec::new();
        if let Form::Rules(list) = &mut form {
            let deciders = assessment::deciders(list, data);
            list.counts = vec![vec![0; labels.names.len()]; list.rules.len() + 1];
            for &case in self.weighted(&Vec::from_iter(0..data.len())).iter() {
                list.counts[deciders[case]][labels.of_case[case].index()] += 1;
            }
            rules = assessment::rule_reports(list, data, labels, &deciders, &parts.held_out, leaks);
        }
        let held_out = Quality::of_form(&form, data, labels, &parts.held_out);
        let novel = assessment::novel_cases(data, parts);
        let copies = parts.held_out.len() - novel.len();
        let without_copies = (copies > 0 && !novel.is_empty())
            .then(|| Quality::of_form(&form, data, labels, &novel));
        let baselines = assessment::baselines(
            &fit.training,
            &fit.priors,
            &fit.weightings[0],
            labels,
            &parts.held_out,
        );
        let model = Model {
            labels: labels.names.iter().map(str::to_owned).collect(),
            form: form.map(|&event| data.name(event).to_owned()),
        };
        Learnt {
            verdict: Verdict::Found,
            size: model.size(),
            leaks: assessment::giveaways(&baselines, &held_out).collect(),
            held_out,
            baselines,
            rules,
            without_suspects: None,
            cases: data.len(),
            label_counts: labels.counts(),
            searched_cases: fit.training.cases.len(),
            split: self.split.name(),
            copies: copies as f64 / parts.held_out.len().max(1) as f64,
            without_copies,
            complete: true,
            model,
        }
    }
}
