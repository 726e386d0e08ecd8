//! The learner as it runs on data, with the length of the base unknown (Theorem 6).

use serde::{Deserialize, Serialize};

use super::oracle::largest;
use super::{Sample, Score, StatisticalOracle, Uniform};
use crate::budget::Budget;
use crate::data::{Dataset, LabelError};
use crate::oracle::{Word, spelled};
use crate::stats::Support;

/// What to learn, and what to work out the paper's bound for.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    /// What is averaged.
    pub score: Score,
    /// The length of the base, if it is known. Otherwise the prefix with the fewest errors wins.
    pub length: Option<usize>,
    /// The error that the bound allows. The learner uses neither this nor the next two.
    pub epsilon: f64,
    /// The chance of failure that the bound allows.
    pub delta: f64,
    /// The rate of flipped labels that the bound allows.
    pub noise: f64,
}

impl Default for Options {
    fn default() -> Self {
        Self { score: Score::default(), length: None, epsilon: 0.1, delta: 0.05, noise: 0.0 }
    }
}

/// What the learner found.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Recovered {
    /// The names of the events of the base.
    pub base: Vec<String>,
    /// The share of the cases that it labels wrongly.
    pub error: f64,
    /// The error of giving every case the commoner answer.
    pub baseline_error: f64,
    /// How many cases there are.
    pub cases: usize,
    /// How many statistical queries were answered.
    pub queries: usize,
    /// The least lead of a step of the base over the next best event.
    pub margin: Option<f64>,
    /// False if the budget ran out first.
    pub complete: bool,
    /// What the paper asks for, if there are two kinds of event or more.
    pub bound: Option<Bound>,
}

/// The paper's demands for uniform sequences as long as the longest case, and what was to hand.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Bound {
    /// The kinds of event.
    pub events: usize,
    /// The length of the longest case.
    pub length: usize,
    /// The tolerance that Theorem 5 asks for.
    pub tolerance: f64,
    /// The cases that Theorem 6 asks for.
    pub cases: f64,
    /// The tolerance that the sample guarantees.
    pub sample_tolerance: f64,
}

/// Why there is no result.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum RecoverError {
    /// The labels do not suit.
    #[error(transparent)]
    Label(#[from] LabelError),
    /// The base would be in no case.
    #[error("the base is given as {0} events long, but the longest case has {1}")]
    Length(usize, usize),
    /// A setting of the bound is out of range.
    #[error("epsilon and delta must lie between 0 and 1, and noise from 0 up to 0.5")]
    Range,
}

/// Learns the one base whose presence best tells the label `target`, in time linear in the data.
///
/// With uniform events and enough cases it finds the true base, even if labels are noisy. On
/// other data it is a quick guess, which its error should be checked for.
pub fn recover(
    data: &Dataset,
    target: &str,
    options: &Options,
    budget: &Budget,
) -> Result<Recovered, RecoverError> {
    let labels = data.labels()?;
    let length = (0..data.len()).map(|case| data.range(case).len()).max().unwrap_or(0);
    let shape = Uniform { events: data.alphabet.len(), length, noise: options.noise };
    options.check(length)?;
    let mut sample = Sample::new(data, labels, labels.target(target)?, options.score);
    let total = sample.support(&[]);
    let errors = |support: Support| total.tp - support.tp + support.fp;

    let (mut prefix, mut margins, mut support) = (Word::new(), Vec::new(), total);
    let (mut best, mut fewest, mut complete) = (0, errors(total), true);
    // A positive case that the prefix has lost is an error of every longer one too.
    while options
        .length
        .map_or(total.tp - support.tp < fewest && length > 0, |steps| prefix.len() < steps)
    {
        complete = !budget.is_spent();
        if !complete {
            break;
        }
        let mut means = sample.means(&prefix, 0.0);
        let event = largest(&means);
        let top = means.swap_remove(event.index());
        margins.push(means.into_iter().reduce(f64::max).map(|second| top - second));
        prefix.push(event);
        support = sample.support(&prefix);
        if errors(support) < fewest || options.length.is_some() {
            (best, fewest) = (prefix.len(), errors(support));
        }
    }
    let cases = data.len() as f64;
    Ok(Recovered {
        base: spelled(&prefix[..best], &data.alphabet),
        error: fewest as f64 / cases,
        baseline_error: total.tp.min(total.fp) as f64 / cases,
        cases: data.len(),
        queries: prefix.len() * shape.events,
        margin: margins[..best].iter().flatten().copied().reduce(f64::min),
        complete,
        bound: (shape.events > 1 && length > 0).then(|| Bound {
            events: shape.events,
            length,
            tolerance: shape.approximate_tolerance(options.epsilon),
            cases: shape.sample_bound(options.epsilon, options.delta),
            sample_tolerance: shape.tolerance_of(cases, options.delta),
        }),
    })
}

impl Options {
    fn check(&self, longest: usize) -> Result<(), RecoverError> {
        let is_share = |value: f64| value > 0.0 && value < 1.0;
        match self.length {
            Some(steps) if steps > longest => Err(RecoverError::Length(steps, longest)),
            _ if is_share(self.epsilon)
                && is_share(self.delta)
                && (0.0..0.5).contains(&self.noise) =>
            {
                Ok(())
            }
            _ => Err(RecoverError::Range),
        }
    }
}
