//! Deterministic automata whose states carry labels.

use std::hash::Hash;

use foldhash::HashMap;
use serde::Serialize;

use super::{AutomatonError, MAX_TRANSITIONS};
use crate::data::{Event, Label};

/// The number of a state. The start is 0, and the rest are numbered breadth first.
pub type State = u32;

/// A complete deterministic automaton over the events `0..width`, with a label on each state.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Dfa {
    width: usize,
    /// One row of `width` targets for each state.
    transitions: Vec<State>,
    labels: Vec<Label>,
}

impl Dfa {
    /// How many states there are.
    pub fn states(&self) -> usize {
        self.labels.len()
    }

    /// How many events there are.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The state that follows `state` on `event`.
    pub fn next(&self, state: State, event: Event) -> State {
        self.transitions[state as usize * self.width + event.index()]
    }

    /// The label of the sequences that end in `state`.
    pub fn label(&self, state: State) -> Label {
        self.labels[state as usize]
    }

    /// The label of a whole sequence.
    pub fn label_of(&self, word: &[Event]) -> Label {
        self.label(word.iter().fold(0, |state, &event| self.next(state, event)))
    }

    /// The first of the shortest sequences whose labels here and in `other` satisfy `wanted`.
    /// The two must have the same width.
    pub fn shortest_where(
        &self,
        other: &Dfa,
        wanted: impl Fn(Label, Label) -> bool,
        max_states: usize,
    ) -> Result<Option<Vec<Event>>, AutomatonError> {
        let both = self.product(other, |a, b| Label(wanted(a, b).into()), max_states)?;
        let Some(mut state) = both.labels.iter().position(|&label| label == Label(1)) else {
            return Ok(None);
        };
        // States are numbered breadth first, so the first way into each is the end of a shortest.
        let mut way_in = vec![0; both.states()];
        for (transition, &target) in both.transitions.iter().enumerate().rev() {
            way_in[target as usize] = transition;
        }
        let mut word = Vec::new();
        while state > 0 {
            word.push(Event((way_in[state] % both.width) as u32));
            state = way_in[state] / both.width;
        }
        word.reverse();
        Ok(Some(word))
    }

    /// The automaton of the values that `step` can reach from `start`.
    pub(super) fn explore<T: Clone + Eq + Hash>(
        width: usize,
        start: T,
        step: impl Fn(&T, Event) -> T,
        label: impl FnMut(&T) -> Label,
        max_states: usize,
    ) -> Result<Self, AutomatonError> {
        let max_states = max_states.min(MAX_TRANSITIONS / width.max(1));
        let mut numbers = HashMap::from_iter([(start.clone(), 0)]);
        let (mut values, mut transitions, mut done) = (vec![start], Vec::new(), 0);
        while done < values.len() {
            for event in (0..width as u32).map(Event) {
                let target =
                    numbers.entry(step(&values[done], event)).or_insert_with_key(|value| {
                        values.push(value.clone());
                        values.len() as State - 1
                    });
                transitions.push(*target);
            }
            if values.len() > max_states {
                return Err(AutomatonError::TooLarge(max_states));
            }
            done += 1;
        }
        Ok(Self { width, transitions, labels: values.iter().map(label).collect() })
    }

    /// The automaton that gives every sequence the same label.
    pub(super) fn constant(width: usize, label: Label) -> Self {
        Self { width, transitions: vec![0; width], labels: vec![label] }
    }

    /// The automaton that runs both, and labels with `combine` of their labels.
    pub(super) fn product(
        &self,
        other: &Dfa,
        mut combine: impl FnMut(Label, Label) -> Label,
        max_states: usize,
    ) -> Result<Self, AutomatonError> {
        let step = |&(a, b): &(State, State), event| (self.next(a, event), other.next(b, event));
        let label = |&(a, b): &(State, State)| combine(self.label(a), other.label(b));
        Self::explore(self.width, (0, 0), step, label, max_states)
    }

    pub(super) fn relabelled(mut self, relabel: impl Fn(Label) -> Label) -> Self {
        self.labels.iter_mut().for_each(|label| *label = relabel(*label));
        self
    }
}
