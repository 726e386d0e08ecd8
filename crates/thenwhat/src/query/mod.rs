//! Learning which orders of events make a black box say yes, by asking it.
//!
//! The box is taken to be steady, and closed under insertion: more events never turn a yes into
//! a no. Its yes-sequences are then those that contain one of finitely many *bases* (a union),
//! or, for some boxes far more briefly, all of a few words (an intersection).
//!
//! [`probe`] chooses an algorithm and checks the result. The published ones are [`shrink_word`],
//! [`learn_one`] and [`learn_star`]. Events are `0..events`, and their order is the alphabet's.
//!
//! ```
//! use thenwhat::oracle::{embeds, infallible};
//! use thenwhat::query::{Options, probe};
//! use thenwhat::{Budget, Event};
//!
//! let base = [Event(2), Event(0), Event(0)];
//! let mut black_box = infallible(|word| embeds(&base, word));
//! let events = ["open", "read", "close"].into_iter().collect();
//! let probed = probe(&events, &mut black_box, None, &Options::default(), &Budget::default())?;
//! assert_eq!(probed.bases, [["close", "open", "open"]]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod hypothesis;
mod intersection;
mod probe;
mod product;
mod published;
mod teacher;
mod union;

pub use hypothesis::{Form, Hypothesis};
pub use intersection::{learn_intersection, learn_intersection_with_teacher};
pub use probe::{Algorithm, Ending, MAX_EVENTS, MAX_LENGTH, Options, ProbeError, Probed, probe};
pub use published::{learn_one, learn_star, shrink_word};
pub use teacher::{Examples, ModelTeacher, Teacher};
pub use union::learn_union;

use crate::data::Event;
use crate::oracle::{Oracle, Stop, Word};

/// The most events in one question.
pub const MAX_QUESTION: usize = 10_000_000;

/// Why a learner did not finish. The bases that it had found by then stand.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unfinished<E> {
    /// A question got no answer.
    Stopped(Stop<E>),
    /// The questions that remain are too many or too long to list.
    TooLarge,
    /// The answers about this sequence fit no target of the assumed form.
    Contradiction(Word),
}

impl<E> From<Stop<E>> for Unfinished<E> {
    fn from(stop: Stop<E>) -> Self {
        Unfinished::Stopped(stop)
    }
}

/// The result of a learner that questions the oracle `O`.
pub type Learnt<T, O> = Result<T, Unfinished<<O as Oracle>::Error>>;

/// A way to cut a yes-sequence down to a base, such as [`shrink_word`].
pub type Shrinker<O> = fn(&[Event], &mut O) -> crate::oracle::Asked<Word, O>;

/// The events `0..count`.
fn alphabet(count: usize) -> impl Iterator<Item = Event> + Clone {
    (0..count as u32).map(Event)
}
