//! Exact consistency: do at most K bases cover every positive case and no negative one?
//!
//! The problem is NP-complete even for one base over two events, so two engines take turns at it:
//! a direct search over prefixes, and a SAT solver. The reference matcher checks their answers.
//!
//! ```
//! use thenwhat::consistency::{Options, Status, solve};
//! use thenwhat::{Budget, Dataset};
//!
//! let data = Dataset::from_sequences([["a", "b"], ["b", "a"], ["a", "a"], ["b", "b"]])
//!     .with_labels(["yes", "yes", "no", "no"]);
//! let one = solve(&data, "yes", &Options::default(), &Budget::default())?;
//! assert_eq!(one.status, Status::None);
//! let two = solve(&data, "yes", &Options { bases: 2, ..Options::default() }, &Budget::default())?;
//! assert_eq!(two.bases, [["a", "b"], ["b", "a"]]);
//! # Ok::<(), thenwhat::consistency::SolveError>(())
//! ```

mod cases;
mod direct;
mod effort;
mod lessons;
mod outlook;
mod portfolio;
mod sat;

use serde::{Deserialize, Serialize};

use crate::budget::Budget;
use crate::data::{Dataset, LabelError};
use crate::oracle::{Word, spelled};
use cases::Cases;
use effort::{Effort, Spent};
use portfolio::Portfolio;

/// The most bases that can be asked for.
pub const MAX_BASES: usize = 1000;

/// Which engines run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Engine {
    /// Both in turn, with ever more work allowed, until one has the answer.
    #[default]
    Auto,
    /// The direct search, which suits one base, and many or long cases.
    Direct,
    /// The SAT solver, which suits several bases over short cases.
    Sat,
}

/// What to look for.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    /// The most bases.
    pub bases: usize,
    /// The engines.
    pub engine: Engine,
    /// Whether to go on from the first fit to the fewest and shortest bases.
    pub minimise: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { bases: 1, engine: Engine::default(), minimise: true }
    }
}

/// Whether some bases fit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// These do.
    Found,
    /// It is proved that none do.
    None,
    /// The budget ran out first.
    Unknown,
}

/// The answer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Solved {
    /// Whether some bases fit.
    pub status: Status,
    /// The names of the events of each base, shortest base first.
    pub bases: Vec<Vec<String>>,
    /// Whether it is proved that no fewer bases fit, nor as many with fewer events in all.
    pub minimal: bool,
    /// If none fit, the numbers of a few cases that are enough to prove it.
    pub conflict: Vec<usize>,
}

/// Why there is no answer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SolveError {
    /// The labels do not suit.
    #[error(transparent)]
    Label(#[from] LabelError),
    /// The number of bases is out of range.
    #[error("the number of bases is given as {0}, and it must be from 1 to {MAX_BASES}")]
    Bases(usize),
}

/// Limits on a set of bases.
#[derive(Clone, Copy)]
struct Room {
    bases: usize,
    /// The events of one base.
    each: usize,
    /// The events of all together.
    total: usize,
}

impl Room {
    fn for_bases(bases: usize) -> Self {
        Self { bases, each: usize::MAX, total: usize::MAX }
    }
}

/// What an engine proved.
enum Fit {
    Found(Vec<Word>),
    /// Nothing fits the room, however long each base may be.
    None,
    /// Nothing fits, unless a base is longer than the room allows for each.
    NoneSoShort,
}

/// Looks for the fewest and shortest bases such that the cases labelled `target` are exactly
/// those that contain one. The answer does not depend on the speed of the machine, unless the
/// budget runs out.
pub fn solve(
    data: &Dataset,
    target: &str,
    options: &Options,
    budget: &Budget,
) -> Result<Solved, SolveError> {
    if !(1..=MAX_BASES).contains(&options.bases) {
        return Err(SolveError::Bases(options.bases));
    }
    let cases = Cases::of(data, target)?;
    let mut effort = Effort::new(budget);
    let mut portfolio = Portfolio::new(&cases, options.engine);
    let mut best = None;
    let finished = search(&cases, &mut portfolio, options, &mut effort, &mut best).is_ok();
    let status = match best {
        Some(_) => Status::Found,
        None if finished => Status::None,
        None => Status::Unknown,
    };
    let mut bases = best.unwrap_or_default();
    bases.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
    Ok(Solved {
        status,
        bases: bases.iter().map(|base| spelled(base, &data.alphabet)).collect(),
        minimal: status == Status::Found && finished && options.minimise,
        conflict: if status == Status::None {
            portfolio.conflict(options.bases, &mut effort)
        } else {
            Vec::new()
        },
    })
}

/// Keeps the best fit so far in `best`.
fn search(
    cases: &Cases,
    portfolio: &mut Portfolio,
    options: &Options,
    effort: &mut Effort,
    best: &mut Option<Vec<Word>>,
) -> Result<(), Spent> {
    // Proving that fewer bases do not fit can take for ever, so have some answer ready.
    *best = cases.cover_greedily(options.bases, effort).ok().flatten();
    if !options.minimise {
        if best.is_none() {
            *best = portfolio.fit(Room::for_bases(options.bases), effort)?;
        }
        return Ok(());
    }
    for bases in 1..best.as_ref().map_or(options.bases + 1, Vec::len) {
        effort
            .budget()
            .report("looking for the fewest bases", bases as f64 / (options.bases + 1) as f64);
        if let Some(fewer) = portfolio.fit(Room::for_bases(bases), effort)? {
            *best = Some(fewer);
            break;
        } else if portfolio.is_hopeless() {
            break;
        }
    }
    while let Some(bases) = best {
        effort.budget().report("looking for shorter bases", 1.0);
        let Some(total) = bases.concat().len().checked_sub(1) else { break };
        match portfolio.fit(Room { total, ..Room::for_bases(bases.len()) }, effort)? {
            Some(shorter) => *bases = shorter,
            None => break,
        }
    }
    Ok(())
}
