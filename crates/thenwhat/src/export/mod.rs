//! Models as text for other tools: SQL, regular expressions and Graphviz.
//!
//! An export means exactly what the model means. What a target cannot say is refused.

pub mod dot;
pub mod regex;
pub mod sql;

use crate::automaton::AutomatonError;

/// Why a model cannot be written for some target.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ExportError {
    /// A regular expression was asked of a scorecard.
    #[error("a regular expression cannot add up the points of a scorecard")]
    Scorecard,
    /// A regular expression was asked of a pattern with `within` or `gap`.
    #[error("a regular expression cannot keep time, and `{0}` has a limit (within or gap)")]
    Timed(String),
    /// An event's name holds the separator, so that a line cannot show it.
    #[error("the event {0:?} holds the character that separates events")]
    HoldsSeparator(String),
    /// A name holds a character for which the target has no spelling.
    #[error("{name:?} holds a control character that {target} cannot spell")]
    Unspellable {
        /// The name.
        name: String,
        /// The target, in words.
        target: &'static str,
    },
    /// A pattern is too long for the target's engines.
    #[error("`{pattern}` spans more than the limit of {limit} events")]
    TooLong {
        /// The pattern.
        pattern: String,
        /// The most steps, or the last position, that can be written.
        limit: usize,
    },
    /// There is no automaton to draw.
    #[error(transparent)]
    Automaton(#[from] AutomatonError),
}
