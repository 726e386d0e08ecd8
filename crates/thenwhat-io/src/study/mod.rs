//! The questions that are asked of loaded data, answered once for the command and for Python.
//!
//! The algorithms know only cases. This is where the way that the cases were read has its say:
//! what the learner may see of them, how they may be split, and where an event stands in a file.

mod explain;
mod learn;
mod remarks;
mod top;

pub use explain::{Explanation, Located, RuleCases, explain_case, explain_rule};
pub use learn::{Stage, Study, assess, learn};
pub use remarks::{ASSOCIATION, NOTATION, order_remark, top_headline, top_remarks};
pub use top::{MeasureKind, Query, top};

use std::borrow::Cow;

use serde::Deserialize;
use thenwhat::Dataset;
use thenwhat::data::{LabelError, SpanError};
use thenwhat::evidence::{first_part, matched_windows};
use thenwhat::learn::{LearnError, Split};
use thenwhat::search::SearchError;

use crate::{Loaded, Outcome};

/// Why a question cannot be answered on some data.
#[derive(Debug, thiserror::Error)]
pub enum StudyError {
    /// Nothing can be learnt.
    #[error(transparent)]
    Learn(#[from] LearnError),
    /// Nothing can be searched for.
    #[error(transparent)]
    Search(#[from] SearchError),
    /// The labels do not suit.
    #[error(transparent)]
    Labels(#[from] LabelError),
    /// A length of time does not suit the data.
    #[error(transparent)]
    Span(#[from] SpanError),
    /// There is no such case.
    #[error("no case has the id {0:?}")]
    NoSuchCase(String),
    /// There is no such rule.
    #[error("there is no rule {wanted}: the model has {rules}")]
    NoSuchRule {
        /// The number that was asked for.
        wanted: usize,
        /// How many rules there are.
        rules: usize,
    },
}

/// How cases are chosen to be held out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SplitBy {
    /// At random.
    Random,
    /// The cases that start last.
    Time,
    /// Whole groups.
    Group,
}

/// How a finding is checked.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Method {
    /// By default, by group if the cases have enough groups, and otherwise at random.
    pub split: Option<SplitBy>,
    /// The seed of every random choice.
    pub seed: u64,
    /// Turns off the guards against leaks. See [`observed`].
    pub keep_leaks: bool,
}

impl Method {
    fn split_of(self, loaded: &Loaded) -> Split {
        let groups = loaded.groups.as_deref().unwrap_or_default();
        match self.split {
            Some(SplitBy::Time) => Split::Time,
            Some(SplitBy::Group) => Split::Groups(groups.to_vec()),
            None if groups.iter().any(|&group| group != groups[0]) => {
                Split::Groups(groups.to_vec())
            }
            None | Some(SplitBy::Random) => Split::Random,
        }
    }
}

/// The cases as they may fairly be compared.
///
/// Where the outcome is an event, cases that have it end there. Unless `keep_leaks`, the others
/// are then cut after as long, or anything that comes late would seem to prevent the outcome.
pub fn observed(loaded: &Loaded, keep_leaks: bool) -> Cow<'_, Dataset> {
    let Some(matched) = matched_whole(loaded, keep_leaks) else {
        return Cow::Borrowed(&loaded.data);
    };
    Cow::Owned(match loaded.reading.first {
        Some(first) => first_part(&matched, first).expect("the reader has checked it"),
        None => matched,
    })
}

/// The whole cases under matched windows, if they need them. Windows are dealt out by the length of
/// a case, so they have to come before `first`, or the busiest cases would get the shortest.
fn matched_whole(loaded: &Loaded, keep_leaks: bool) -> Option<Dataset> {
    let Outcome::Happens { cut_at } = &loaded.outcome else { return None };
    (!keep_leaks).then(|| matched_windows(loaded.whole.as_ref().unwrap_or(&loaded.data), cut_at))
}
