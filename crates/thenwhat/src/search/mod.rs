//! The exact best patterns for a label, with no support threshold to guess.
//!
//! Both engines are branch and bound over prefixes. `meet` compares columns of positions, 64 cases
//! an instruction. `scan` walks the cases themselves, which suits large alphabets and limits on time.
//!
//! ```
//! use thenwhat::{Budget, Dataset, search::Search};
//!
//! let data = Dataset::from_sequences([["a", "b"], ["b", "a"]]).with_labels(["yes", "no"]);
//! let top = Search::default().run(&data, "yes", &Budget::default())?;
//! assert_eq!(top.patterns[0].pattern.to_string(), "a > b");
//! assert!(top.is_proved());
//! # Ok::<(), thenwhat::search::SearchError>(())
//! ```

mod cases;
mod columns;
mod index;
mod kernel;
mod meet;
mod ranking;
mod scan;
mod shards;
mod sieve;

pub use kernel::SimdLevel;
pub use shards::supports;

use crate::budget::Budget;
use crate::data::{Dataset, Event, Label, LabelError, Span, SpanError};
use crate::pattern::Pattern;
use crate::stats::{Measure, Support};
use cases::Cases;
use index::Index;
use ranking::Ranking;
use sieve::Symbols;

/// The most steps that a search may allow.
pub const MAX_LENGTH: usize = 64;
/// The most patterns that a search may list.
pub const MAX_PATTERNS: usize = 1_000_000;

/// What to search for.
#[derive(Clone, Debug)]
pub struct Search {
    /// How many patterns to list.
    pub k: usize,
    /// The most steps in a pattern.
    pub max_length: usize,
    /// Whether to list a pattern that scores no higher than one of its own subsequences.
    pub redundant: bool,
    /// The score.
    pub measure: Measure,
    /// The most time from a pattern's first step to its last.
    pub window: Option<Span>,
    /// The most time from one step to the next.
    pub max_gap: Option<Span>,
    /// Whether steps may be required to follow directly.
    pub direct: bool,
    /// The instructions to use. The answer is the same with any.
    pub simd: SimdLevel,
}

impl Default for Search {
    fn default() -> Self {
        Self {
            k: 10,
            max_length: 5,
            redundant: false,
            measure: Measure::default(),
            window: None,
            max_gap: None,
            direct: false,
            simd: SimdLevel::default(),
        }
    }
}

/// The answer of a search.
#[derive(Clone, Debug, PartialEq)]
pub struct Top {
    /// The patterns with a positive score, best first. Ties go to the shorter, then by name.
    pub patterns: Vec<Found>,
    /// All the cases.
    pub total: Support,
    /// Whether these are the best.
    pub proof: Proof,
}

impl Top {
    /// Whether no better pattern exists.
    pub fn is_proved(&self) -> bool {
        self.proof == Proof::Optimal
    }

    /// If the search was cut short, the most that a pattern it did not reach can score.
    pub fn score_bound(&self) -> Option<f64> {
        if let Proof::CutShort { score_bound } = self.proof { Some(score_bound) } else { None }
    }
}

/// A pattern with its score.
#[derive(Clone, Debug, PartialEq)]
pub struct Found {
    /// The pattern.
    pub pattern: Pattern<String>,
    /// Its score.
    pub score: f64,
    /// The cases in which it occurs.
    pub support: Support,
}

/// How far a search got.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Proof {
    /// Every pattern was scored or ruled out.
    Optimal,
    /// The budget ran out.
    CutShort {
        /// No pattern that was left out scores more.
        score_bound: f64,
    },
}

/// Why a search cannot start.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum SearchError {
    /// The labels do not suit.
    #[error(transparent)]
    Labels(#[from] LabelError),
    /// A limit on time does not suit the data.
    #[error(transparent)]
    Span(#[from] SpanError),
    /// The data is too large for one machine's search.
    #[error("a search takes at most {most} events, not {0}; use thenwhat.spark", most = u32::MAX)]
    TooManyEvents(usize),
    /// A size is out of range.
    #[error(
        "a search lists 1 to {MAX_PATTERNS} patterns of 1 to {MAX_LENGTH} steps, not {k} of up to {max_length}"
    )]
    Size {
        /// The number of patterns asked for.
        k: usize,
        /// The number of steps asked for.
        max_length: usize,
    },
}

impl Search {
    /// Finds the patterns that best tell the cases labelled `target` from the rest.
    ///
    /// A proved answer is the same for any number of threads. The worst case is exponential
    /// in `max_length`, as the problem is NP-hard, so give `budget` a limit on hard data.
    pub fn run(&self, data: &Dataset, target: &str, budget: &Budget) -> Result<Top, SearchError> {
        self.run_within(data, data.labels()?.target(target)?, None, 0.0, budget)
    }

    /// Lists what scores above `floor`, where `data` is a part of `whole` if that is given.
    fn run_within(
        &self,
        data: &Dataset,
        target: Label,
        whole: Option<Support>,
        floor: f64,
        budget: &Budget,
    ) -> Result<Top, SearchError> {
        self.check()?;
        self.shape([]).check(data.clock())?;
        if u32::try_from(data.events.len()).is_err() {
            return Err(SearchError::TooManyEvents(data.events.len()));
        }
        let labels = data.labels()?;
        let is_timed = self.window.is_some() || self.max_gap.is_some();
        let cases = Cases::new(data, is_timed, |case| labels.of_case[case] == target);
        let ranking =
            Ranking::new(self, &data.alphabet, whole.unwrap_or(cases.total), floor, budget);
        let singles = ranking.offer_singles(&cases.support_of_each_event());
        if self.max_length > 1 && !singles.is_empty() {
            let symbols = Symbols::new(data.alphabet.len(), &singles);
            if self.is_gapped() && Index::suits(&cases, &singles) {
                meet::search(&Index::new(&cases, symbols, self), &singles, &ranking);
            } else {
                scan::search(&cases, symbols, &singles, &ranking);
            }
        }
        Ok(ranking.finish())
    }

    fn check(&self) -> Result<(), SearchError> {
        let Self { k, max_length, .. } = *self;
        let fits = (1..=MAX_PATTERNS).contains(&k) && (1..=MAX_LENGTH).contains(&max_length);
        if fits { Ok(()) } else { Err(SearchError::Size { k, max_length }) }
    }

    /// Whether it seeks plain subsequences, for which the earliest embedding of a prefix is the best.
    fn is_gapped(&self) -> bool {
        !self.direct && self.shape([]).is_gapped()
    }

    /// A pattern of these events under the search's limits on time.
    fn shape(&self, events: impl IntoIterator<Item = Event>) -> Pattern {
        Pattern { window: self.window, max_gap: self.max_gap, ..Pattern::gapped(events) }
    }
}
