//! Simulated cases, labelled by a model, so that the right answer is known.
//!
//! ```
//! use thenwhat::generate::{Options, generate};
//! use thenwhat::{Budget, Condition, Model};
//!
//! let model = Model::any_of(["login > export and not logout".parse::<Condition<String>>()?]);
//! let options = Options { cases: 100, balanced: true, ..Options::default() };
//! let data = generate(&model, &options, &Budget::default())?.data;
//! assert_eq!(data.labels()?.counts(), [50, 50]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod maker;
mod source;

pub use source::Source;

use std::ops::RangeInclusive;

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use serde::Deserialize;

use crate::budget::Budget;
use crate::data::{Clock, Dataset, Label, Labels, Names, Span, SpanError, Times};
use crate::model::Model;
use crate::pattern::Pattern;
use maker::{Case, Maker};

/// The most events in all, counting each case as one more. They take four bytes each, or twelve
/// with times.
pub const MAX_EVENTS: usize = 500_000_000;
/// The most kinds of event, and the most for a Markov chain.
pub const MAX_KINDS: usize = 1_000_000;
/// See [`MAX_KINDS`].
pub const MAX_MARKOV_KINDS: usize = 2_000;
/// How many kinds of event there are beside the model's, unless it is said.
const SPARE_KINDS: usize = 4;
/// How many cases are made between looks at the budget.
const BATCH: usize = 8192;

/// What to simulate.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    /// How many cases.
    pub cases: usize,
    /// How many events a case may have. Each length is equally likely.
    pub length: RangeInclusive<usize>,
    /// Names of events. Those that the model mentions are added after them.
    pub events: Vec<String>,
    /// How many kinds of event there are, with made-up names for the rest. By default, four more
    /// than the model mentions, unless `events` are given.
    pub kinds: Option<usize>,
    /// How events are drawn.
    pub source: Source,
    /// The chance that a label is replaced by another.
    pub noise: f64,
    /// Make as many cases of each label, before noise.
    pub balanced: bool,
    /// Make cases in pairs that differ in one event, and so in their label.
    pub near_misses: bool,
    /// The mean time between events, if they are to have times. Gaps are whole seconds.
    pub mean_gap: Option<Span>,
    /// The seed. The cases are the same on any machine and any number of threads.
    pub seed: u64,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            cases: 1000,
            length: 20..=20,
            events: Vec::new(),
            kinds: None,
            source: Source::Uniform,
            noise: 0.0,
            balanced: false,
            near_misses: false,
            mean_gap: None,
            seed: 0,
        }
    }
}

/// Simulated cases.
#[derive(Clone, Debug)]
pub struct Generated {
    /// The cases. Their labels are numbered as the model's are.
    pub data: Dataset,
    /// How many were edited into their label, since it is too rare to wait for. The events of
    /// those follow the source only roughly.
    pub edited: usize,
    /// How many labels the noise replaced.
    pub flipped: usize,
}

/// Why there are no cases.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum GenerateError {
    /// There would be up to this many events.
    #[error("there would be up to {0:.2e} events, and the limit is {MAX_EVENTS:.0e}")]
    TooLarge(f64),
    /// A setting is out of range, as this says.
    #[error("{0}")]
    Setting(String),
    /// The model has a limit on time that does not suit the cases.
    #[error(transparent)]
    Span(#[from] SpanError),
    /// No case with this label could be made.
    #[error(
        "could not make a case that the rule labels {0:?}; it may need other lengths, gaps or events"
    )]
    Unreachable(String),
    /// The budget ran out.
    #[error("stopped before all the cases were made")]
    Stopped,
}

/// Makes cases, and labels them with `model`.
pub fn generate(
    model: &Model,
    options: &Options,
    budget: &Budget,
) -> Result<Generated, GenerateError> {
    options.check(model)?;
    let times = options.mean_gap.map(|_| Times {
        ticks: Vec::new(),
        clock: Clock::Calendar,
        simultaneous: false,
        horizon: 0,
    });
    let mut data = Dataset { alphabet: options.alphabet(model)?, times, ..Dataset::default() };
    let mut rng = ChaCha8Rng::seed_from_u64(options.seed);
    let maker =
        Maker::new(model.bind(&data)?, model.labels.len(), data.alphabet.len(), options, &mut rng)?;

    // A draw gives one case, or a pair of near misses.
    let draws = options.cases.div_ceil(1 + usize::from(options.near_misses));
    let mut wanted: Vec<u32> = (0..model.labels.len() as u32).cycle().take(draws).collect();
    wanted.shuffle(&mut rng);
    let draw = |index: usize| {
        let mut rng = ChaCha8Rng::seed_from_u64(options.seed);
        rng.set_stream(index as u64 + 1);
        if budget.is_spent() {
            return Err(GenerateError::Stopped);
        }
        maker
            .draw(Label(wanted[index]), &mut rng)
            .map_err(|label| GenerateError::Unreachable(model.label_name(label).into()))
    };
    let mut edited = 0;
    for start in (0..draws).step_by(BATCH) {
        budget.report("generating", start as f64 / draws as f64);
        let batch: Vec<Vec<Case>> = (start..draws.min(start + BATCH))
            .into_par_iter()
            .map(draw)
            .collect::<Result<_, _>>()?;
        for case in batch.into_iter().flatten().take(options.cases - data.len()) {
            edited += usize::from(case.is_edited);
            case.append_to(&mut data);
        }
    }

    let mut of_case = model.predict(&data)?;
    let (count, mut flipped) = (model.labels.len() as u32, 0);
    for label in &mut of_case {
        if count > 1 && rng.random_bool(options.noise) {
            *label = Label((label.0 + rng.random_range(1..count)) % count);
            flipped += 1;
        }
    }
    data.labels = Some(Labels { names: model.labels.iter().collect(), of_case });
    Ok(Generated { data, edited, flipped })
}

impl Options {
    fn check(&self, model: &Model) -> Result<(), GenerateError> {
        let (shortest, longest) = (*self.length.start(), *self.length.end());
        let events = self.cases.max(1) as f64 * (longest as f64 + 1.0);
        let problem = match self.mean_gap {
            _ if events > MAX_EVENTS as f64 => return Err(GenerateError::TooLarge(events)),
            _ if shortest > longest => "the shortest length is above the longest",
            _ if !(0.0..=1.0).contains(&self.noise) => "the noise must be from 0 to 1",
            _ if self.near_misses && model.labels.len() < 2 => {
                "near misses need a model with two labels"
            }
            Some(_) if shortest == 0 => "cases with times need at least one event",
            Some(gap) if !maker::is_fair_gap(gap, longest) => {
                "the mean gap must be at least 1s, and a case last under 5 years"
            }
            _ => return Ok(()),
        };
        Err(GenerateError::Setting(problem.into()))
    }

    fn alphabet(&self, model: &Model) -> Result<Names, GenerateError> {
        let mentioned = model.form.patterns().into_iter().flat_map(Pattern::mentioned);
        let mut names: Names = self.events.iter().chain(mentioned).collect();
        let usual = match &self.source {
            Source::Weighted(weights) => weights.len(),
            _ => names.len() + if self.events.is_empty() { SPARE_KINDS } else { 0 },
        };
        let (kinds, least) = (self.kinds.unwrap_or(usual), names.len().max(1));
        let most = if self.source == Source::Markov { MAX_MARKOV_KINDS } else { MAX_KINDS };
        if !(least..=most).contains(&kinds) {
            let problem = format!(
                "this rule and source need from {least} to {most} kinds of event, not {kinds}"
            );
            return Err(GenerateError::Setting(problem));
        }
        for name in ('a'..='z').map(String::from).chain((27..).map(|number| format!("e{number}"))) {
            if names.len() == kinds {
                break;
            }
            names.intern(&name);
        }
        Ok(names)
    }
}
