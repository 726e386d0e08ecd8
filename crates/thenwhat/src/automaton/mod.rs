//! Minimal automata of patterns and models, and the exact comparison of two models.
//!
//! An automaton reads events one at a time, with no times and no ties. So it covers `>`, `>>`,
//! `at` and `no`, and refuses `within` and `gap`.
//!
//! ```
//! use thenwhat::automaton::{Automaton, MAX_STATES};
//!
//! let automaton = Automaton::of_pattern(&"a > a > b".parse()?, MAX_STATES)?;
//! assert_eq!(automaton.dfa.states(), 4);
//! assert_eq!(automaton.label_of(["a", "x", "a", "b"]), "yes");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod compile;
mod dfa;
mod minimise;

pub use dfa::{Dfa, State};

use serde::Serialize;

use crate::data::{Event, Names};
use crate::model::Model;
use crate::oracle::spelled;
use crate::pattern::Pattern;

/// The usual limit on the states of an automaton, and of each one built on the way to it.
pub const MAX_STATES: usize = 100_000;
/// The limit on states times events, which bounds memory at a few hundred megabytes.
pub const MAX_TRANSITIONS: usize = 20_000_000;

/// Why there is no automaton.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum AutomatonError {
    /// A pattern uses `within` or `gap`.
    #[error("an automaton cannot keep time, and `{0}` has a limit on time (within or gap)")]
    Timed(String),
    /// Building it takes more states than this.
    #[error("building the automaton takes more than {0} states")]
    TooLarge(usize),
}

/// The minimal automaton of a model, with names for its events and labels.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Automaton {
    /// The events that the model mentions, by number. The next number stands for all others.
    pub events: Vec<String>,
    /// The names of the labels, by number.
    pub labels: Vec<String>,
    /// The states and transitions.
    pub dfa: Dfa,
}

impl Automaton {
    /// The canonical automaton of one pattern, labelled `no` and `yes`.
    pub fn of_pattern(
        pattern: &Pattern<String>,
        max_states: usize,
    ) -> Result<Self, AutomatonError> {
        Self::of_model(&Model::any_of([pattern.clone()]), max_states)
    }

    /// The automaton with the fewest states that labels every sequence as `model` does.
    pub fn of_model(model: &Model, max_states: usize) -> Result<Self, AutomatonError> {
        let events = mentioned(&[model]);
        let dfa = Dfa::of_model(model, &events, events.len() + 1, max_states)?;
        Ok(Self {
            events: events.iter().map(String::from).collect(),
            labels: model.labels.clone(),
            dfa,
        })
    }

    /// The label of a sequence of event names.
    pub fn label_of(&self, names: impl IntoIterator<Item = impl AsRef<str>>) -> &str {
        let number = |name: &str| self.events.iter().position(|known| known == name);
        let event = |name: &str| Event(number(name).unwrap_or(self.events.len()) as u32);
        let word: Vec<Event> = names.into_iter().map(|name| event(name.as_ref())).collect();
        &self.labels[self.dfa.label_of(&word).index()]
    }
}

/// A shortest sequence that two models label differently.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Difference {
    /// The events. One that neither model mentions is called `other`.
    pub sequence: Vec<String>,
    /// The label that each model gives.
    pub labels: [String; 2],
}

/// Where two models disagree, or `None` if they are equivalent. Labels are compared by name.
pub fn compare(
    first: &Model,
    second: &Model,
    max_states: usize,
) -> Result<Option<Difference>, AutomatonError> {
    let mut events = mentioned(&[first, second]);
    let spare = (1..).map(|count| format!("other{}", "_".repeat(count - 1)));
    let spare = spare.take(events.len() + 1).find(|name| events.number(name).is_none());
    events.intern(&spare.expect("there are more names than events"));
    let one = Dfa::of_model(first, &events, events.len(), max_states)?;
    let other = Dfa::of_model(second, &events, events.len(), max_states)?;
    let differ = |a, b| first.label_name(a) != second.label_name(b);
    Ok(one.shortest_where(&other, differ, max_states)?.map(|word| Difference {
        sequence: spelled(&word, &events),
        labels: [(first, &one), (second, &other)]
            .map(|(model, dfa)| model.label_name(dfa.label_of(&word)).to_owned()),
    }))
}

fn mentioned(models: &[&Model]) -> Names {
    models.iter().flat_map(|model| model.form.patterns()).flat_map(Pattern::mentioned).collect()
}
