//! Cutting a failing sequence down to the few steps that cause the failure.
//!
//! The cost that counts is how often the test runs. A scan from right to left finds each needed
//! step by a search that is steered by what earlier gaps were like, and so comes within a few
//! runs of log2 C(n, k) for k steps among n. Then each step that is left is shown to be needed.
//!
//! The scan takes the test to be steady (the same answer each time) and monotone (more steps
//! never hide the failure). A few runs check both, and if either is false the search adapts.
//!
//! ```
//! use thenwhat::oracle::infallible;
//! use thenwhat::shrink::{Options, shrink};
//! use thenwhat::{Budget, Event};
//!
//! let input: Vec<Event> = (0..1000).map(Event).collect();
//! let mut test = infallible(|steps| steps.contains(&Event(17)) && steps.contains(&Event(600)));
//! let shrunk = shrink(&input, &mut test, &Options::default(), &Budget::default())?;
//! assert_eq!(shrunk.positions, [[17, 600]]);
//! assert!(shrunk.complete && shrunk.tests < 30);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod avoiders;
mod gaps;
mod judge;
mod pass;
mod reducer;
mod removals;
mod role;
mod scan;

pub(crate) use scan::scan_to_base;

use serde::{Deserialize, Serialize};

use crate::budget::Budget;
use crate::data::Event;
use crate::oracle::{Oracle, Stop};
use reducer::Reducer;

/// Positions in the input, ascending.
type Places = Vec<u32>;

/// The most steps that an input may have.
pub const MAX_STEPS: usize = 100_000_000;

/// How to look for the steps that can go.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Algorithm {
    /// Jump over gaps, then check the result.
    #[default]
    Adaptive,
    /// The Shrink of Matsumoto and Shinohara: one run for each step, and no check.
    Published,
}

/// What to look for, and how hard.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    /// The algorithm.
    pub algorithm: Algorithm,
    /// Find every distinct minimal cause, not just one.
    pub all: bool,
    /// The failure is known to show only sometimes.
    pub flaky: bool,
    /// Try removing steps in twos and threes even if nothing suggests that it would help.
    pub thorough: bool,
    /// The most runs of the test in all.
    pub max_tests: Option<u64>,
    /// The most candidates to try in proof that there is no further cause.
    pub max_proof: usize,
    /// The seed of the few random choices.
    pub seed: u64,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            algorithm: Algorithm::default(),
            all: false,
            flaky: false,
            thorough: false,
            max_tests: None,
            max_proof: 5_000,
            seed: 0,
        }
    }
}

/// Why a search ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    /// No single step of a cause can go and, if all were wanted, there is no further cause.
    Proved,
    /// Time or tests ran out, or the work was cancelled. The last cause may not be minimal.
    CutShort,
    /// The causes are minimal, but ruling out others would take more than `max_proof` candidates.
    ProofTooLong,
    /// The causes are minimal, but extra steps can hide the failure, so others may be hidden.
    NotMonotone,
    /// Shorter sequences showed the failure and then never again, so they were not trusted.
    Unrepeatable,
}

/// What a shrink found.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Shrunk {
    /// The positions in the input of each cause, shortest cause first. Each showed the failure.
    pub positions: Vec<Vec<usize>>,
    /// How often the test ran.
    pub tests: u64,
    /// Whether the ending is [`Ending::Proved`].
    pub complete: bool,
    /// Why the search ended.
    pub ending: Ending,
    /// For a flaky test, the estimated share of runs on which a cause shows.
    pub flaky_rate: Option<f64>,
    /// False if extra steps were seen to hide the failure.
    pub monotone: bool,
}

/// Why there is no result.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ShrinkError<E> {
    /// The input does not show the failure.
    #[error("nothing to shrink: the whole input did not show the failure in {0} runs")]
    NoFailure(u64),
    /// The budget ran out before the input was seen to fail.
    #[error("stopped before the test had shown the failure on the whole input")]
    NotStarted,
    /// The input is over [`MAX_STEPS`].
    #[error("the input has {0} steps, and the most that can be shrunk is {MAX_STEPS}")]
    TooLong(usize),
    /// The oracle went wrong.
    #[error(transparent)]
    Oracle(E),
}

/// Finds a short subsequence of `input` for which `oracle` still says yes.
///
/// Equal steps should be equal events: that saves runs, and makes causes that read the same
/// count as one. The result does not depend on the oracle's [width](Oracle::width).
pub fn shrink<O: Oracle>(
    input: &[Event],
    oracle: &mut O,
    options: &Options,
    budget: &Budget,
) -> Result<Shrunk, ShrinkError<O::Error>> {
    if input.len() > MAX_STEPS {
        return Err(ShrinkError::TooLong(input.len()));
    }
    let mut reducer = Reducer::new(input, oracle, options, budget);
    match reducer.judge.check_input() {
        Ok(true) => {}
        Ok(false) => return Err(ShrinkError::NoFailure(reducer.judge.runs())),
        Err(Stop::Spent) => return Err(ShrinkError::NotStarted),
        Err(Stop::Failed(error)) => return Err(ShrinkError::Oracle(error)),
    }
    let ending = match reducer.find_causes() {
        Ok(ending) => ending,
        Err(Stop::Spent) => Ending::CutShort,
        Err(Stop::Failed(error)) => return Err(ShrinkError::Oracle(error)),
    };
    Ok(reducer.finish(ending))
}

/// The events of `input` at `places`.
fn word_at(input: &[Event], places: &[u32]) -> Vec<Event> {
    places.iter().map(|&place| input[place as usize]).collect()
}
