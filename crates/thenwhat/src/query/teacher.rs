//! Equivalence oracles: teachers who say whether a hypothesis is right.

use super::{Hypothesis, Unfinished};
use crate::automaton::{AutomatonError, Dfa, MAX_STATES};
use crate::data::{Dataset, Event, Label, LabelError, Names};
use crate::model::Model;
use crate::oracle::{Stop, Word};

/// Answers equivalence queries. `E` is the error of the oracle that it works beside.
pub trait Teacher<E> {
    /// A sequence on which `hypothesis` is wrong, or `None` if the teacher knows of none.
    fn counterexample(&mut self, hypothesis: &Hypothesis) -> Result<Option<Word>, Unfinished<E>>;
}

impl<E, F: FnMut(&Hypothesis) -> Result<Option<Word>, E>> Teacher<E> for F {
    fn counterexample(&mut self, hypothesis: &Hypothesis) -> Result<Option<Word>, Unfinished<E>> {
        Ok(self(hypothesis).map_err(Stop::Failed)?)
    }
}

/// Labelled sequences that stand in for a teacher. The shortest mislabelled one is the answer.
pub struct Examples {
    examples: Vec<(Word, bool)>,
}

impl Examples {
    /// Sequences, each with whether it is accepted.
    pub fn new(examples: impl IntoIterator<Item = (Word, bool)>) -> Self {
        let mut examples: Vec<_> = examples.into_iter().collect();
        examples.sort_by_key(|(word, _)| word.len());
        Self { examples }
    }

    /// The cases of `data`, of which those labelled `target` are accepted. Events are numbered
    /// as in `events`, which gains those that it lacks.
    pub fn of_cases(data: &Dataset, target: &str, events: &mut Names) -> Result<Self, LabelError> {
        let labels = data.labels()?;
        let target = labels.occurring(target)?;
        let renumbered: Vec<_> =
            data.alphabet.iter().map(|name| Event(events.intern(name))).collect();
        Ok(Self::new(data.sequences().zip(&labels.of_case).map(|(sequence, &label)| {
            (
                sequence.events.iter().map(|event| renumbered[event.index()]).collect(),
                label == target,
            )
        })))
    }
}

impl<E> Teacher<E> for Examples {
    fn counterexample(&mut self, hypothesis: &Hypothesis) -> Result<Option<Word>, Unfinished<E>> {
        let wrong = self.examples.iter().find(|(word, yes)| hypothesis.accepts(word) != *yes);
        Ok(wrong.map(|(word, _)| word.clone()))
    }
}

/// An exact teacher who knows the target as a model, and gives shortest counterexamples.
pub struct ModelTeacher {
    target: Dfa,
    accepted: Label,
}

impl ModelTeacher {
    /// The teacher of the sequences over `events` to which `model` gives the label `accepted`.
    pub fn new(model: &Model, accepted: Label, events: &Names) -> Result<Self, AutomatonError> {
        Ok(Self { target: Dfa::of_model(model, events, events.len(), MAX_STATES)?, accepted })
    }
}

impl<E> Teacher<E> for ModelTeacher {
    fn counterexample(&mut self, hypothesis: &Hypothesis) -> Result<Option<Word>, Unfinished<E>> {
        let differ = |target, guess| (target == self.accepted) != (guess == Label(1));
        Dfa::of_rules(&hypothesis.rules(), self.target.width(), MAX_STATES)
            .and_then(|guess| self.target.shortest_where(&guess, differ, MAX_STATES))
            .map_err(|_| Unfinished::TooLarge)
    }
}
