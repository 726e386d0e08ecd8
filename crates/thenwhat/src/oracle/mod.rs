//! Black boxes that answer yes or no for a sequence of events.
//!
//! A closure that returns `Result<bool, E>` is an [`Oracle`]. [`Metered`] adds counting and
//! limits to any oracle, and [`Cached`] adds memory.
//!
//! ```
//! use thenwhat::oracle::{Cached, Metered, Oracle, infallible};
//! use thenwhat::{Budget, Event};
//!
//! let mut long = infallible(|word| word.len() > 1);
//! let mut oracle = Cached::new(Metered::new(&mut long, &Budget::default(), None));
//! for _ in 0..3 {
//!     assert_eq!(oracle.ask(&[Event(0), Event(1)]), Ok(true));
//! }
//! assert_eq!(oracle.inner().runs(), 1);
//! ```

mod cached;
mod metered;

pub use cached::{Cached, Tally};
pub use metered::Metered;

use std::convert::Infallible;

use crate::data::{Event, Names, Sequence};
use crate::pattern::leftmost_embedding;

/// A sequence of events without times.
pub type Word = Vec<Event>;

/// Why a question got no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop<E> {
    /// Time or tests ran out, or the work was cancelled. What was found so far stands.
    Spent,
    /// The oracle itself went wrong.
    Failed(E),
}

/// The result of work that puts questions to the oracle `O`.
pub type Asked<T, O> = Result<T, Stop<<O as Oracle>::Error>>;

/// Says whether a sequence shows the outcome of interest: a membership oracle.
pub trait Oracle {
    /// What can go wrong. It reaches the caller of the algorithm unchanged.
    type Error;

    /// Whether `word` shows the outcome.
    fn ask(&mut self, word: &[Event]) -> Asked<bool, Self>;

    /// How many words [`Oracle::ask_all`] can try in the time of one.
    fn width(&self) -> usize {
        1
    }

    /// The answer for each of `words`.
    fn ask_all(&mut self, words: &[Word]) -> Asked<Vec<bool>, Self> {
        words.iter().map(|word| self.ask(word)).collect()
    }

    /// Hears of each change to the best result of a shrink, so that it can be saved.
    fn keep(&mut self, _best: &[Event]) {}

    /// What `event` reads as, if anything. A shrink takes hints from it, such as that `BEGIN`
    /// and `COMMIT` may have to go together.
    fn text(&self, _event: Event) -> String {
        String::new()
    }
}

impl<E, F: FnMut(&[Event]) -> Result<bool, E>> Oracle for F {
    type Error = E;

    fn ask(&mut self, word: &[Event]) -> Result<bool, Stop<E>> {
        self(word).map_err(Stop::Failed)
    }
}

/// The oracle of a function that cannot go wrong.
pub fn infallible(mut test: impl FnMut(&[Event]) -> bool) -> impl Oracle<Error = Infallible> {
    move |word: &[Event]| Ok(test(word))
}

/// The names of the events of `word`.
pub fn spelled(word: &[Event], names: &Names) -> Vec<String> {
    word.iter().map(|event| names.name(event.0).to_owned()).collect()
}

/// Whether deleting events of `word` can give `base`.
pub fn embeds(base: &[Event], word: &[Event]) -> bool {
    leftmost_embedding(base, Sequence::new(word)).is_some()
}
