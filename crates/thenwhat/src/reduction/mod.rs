//! The papers' reductions from logic to subsequence languages, and the ways back.
//!
//! They show what no learner can do quickly, and give hard data with a known answer. Cases are
//! labelled `yes` and `no`, and their events are `0`, `1` and separators that begin with `#`.
//!
//! ```
//! use thenwhat::consistency::{Options, solve};
//! use thenwhat::reduction::{Formula, cnf};
//!
//! let formula: Formula = "(x1 | !x2) & x2".parse()?;
//! let data = cnf::sample(&formula)?;
//! let solved = solve(&data, "yes", &Options::default(), &Default::default())?;
//! assert_eq!(cnf::decode(&formula, &solved.bases[0])?, [true, true]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod cnf;
mod dimacs;
pub mod dnf;
mod expression;
mod formula;
pub mod threshold;

pub use formula::{Assignments, Formula, FormulaError, Literal, MAX_VARIABLES, Node};

use crate::data::{Dataset, Event, Labels, Names};
use crate::oracle::Word;

/// The most events that a construction may have.
pub const MAX_EVENTS: usize = 100_000_000;

const ZERO: Event = Event(0);
const ONE: Event = Event(1);

/// Why a reduction, or the way back, failed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ReductionError {
    /// The construction would have this many events.
    #[error("the output would have {0:.2e} events, and the limit is {MAX_EVENTS:.0e}")]
    TooLarge(f64),
    /// The formula is not of this shape.
    #[error("the formula is not {0}")]
    Shape(&'static str),
    /// Cases that should be assignments are not.
    #[error(
        "case {0} is not an assignment: each case needs as many 0s and 1s as the first, and one at least"
    )]
    NotAssignment(String),
    /// The labels do not suit.
    #[error(transparent)]
    Label(#[from] crate::data::LabelError),
    /// The bases do not fit the reduction of this input.
    #[error("that is not a solution for this input")]
    NotSolution,
}

fn check_size(events: f64) -> Result<(), ReductionError> {
    if events > MAX_EVENTS as f64 { Err(ReductionError::TooLarge(events)) } else { Ok(()) }
}

fn bit(value: bool) -> Event {
    if value { ONE } else { ZERO }
}

/// The names `0` and `1`, then `separators`.
fn alphabet(separators: impl IntoIterator<Item = String>) -> Names {
    ["0".into(), "1".into()].into_iter().chain(separators).collect()
}

fn dataset(alphabet: Names, cases: impl IntoIterator<Item = (Word, bool)>) -> Dataset {
    let (mut data, mut labels) = (Dataset { alphabet, ..Dataset::default() }, Vec::new());
    for (word, is_positive) in cases {
        data.events.extend(word);
        data.ends.push(data.events.len());
        labels.push(if is_positive { "yes" } else { "no" });
    }
    Dataset { labels: Some(Labels::from_iter(labels)), ..data }
}
