//! Models: what `learn` finds and `predict` applies.
//!
//! A model names its events, so it can be applied to any data set.

mod given;
mod rules;
mod scorecard;

pub use rules::{Rule, RuleList};
pub use scorecard::{Scorecard, Term};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::data::{Dataset, Event, Label, Labels, MAX_LABELS, Names, Sequence, SpanError};
use crate::pattern::Pattern;

/// A way to tell a case's label from its events.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Model {
    /// The names of the labels; a [`Label`] in the model is an index into these.
    pub labels: Vec<String>,
    /// The rules or the scorecard.
    #[serde(flatten)]
    pub form: Form<String>,
}

/// The two kinds of model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "form", rename_all = "snake_case")]
#[serde(bound(
    serialize = "RuleList<E>: Serialize, Scorecard<E>: Serialize",
    deserialize = "RuleList<E>: Deserialize<'de>, Scorecard<E>: Deserialize<'de>"
))]
pub enum Form<E = Event> {
    /// A few rules, tried in order.
    Rules(RuleList<E>),
    /// Many patterns, each adding points to the labels.
    Scorecard(Scorecard<E>),
}

/// A model whose parts do not agree on the labels.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "the model needs 1 to {MAX_LABELS} distinct labels that its rules, points and counts agree with; it lists {0}"
)]
pub struct InvalidModel(usize);

impl Model {
    /// How many pattern tests a reader meets in the model.
    pub fn size(&self) -> usize {
        self.form.patterns().len()
    }

    /// The name of one of the model's labels.
    pub fn label_name(&self, label: Label) -> &str {
        &self.labels[label.index()]
    }

    /// The labels of some cases, numbered as the model's are. Any that it lacks come after those.
    ///
    /// File formats spell one value in several ways, so `True` may stand for `true`, and `1.0` for `1`.
    pub fn renumber(&self, truth: &Labels) -> Labels {
        let mut names: Names = self.labels.iter().collect();
        let is_alike = |one: &str, other: &str| {
            one.eq_ignore_ascii_case(other)
                || one.trim_end_matches(".0") == other.trim_end_matches(".0")
        };
        let number = |name: &str| {
            let mut unused = self.labels.iter().filter(|own| truth.names.number(own).is_none());
            let twin = unused.find(|own| is_alike(own, name) && names.number(name).is_none());
            Label(names.intern(twin.map_or(name, String::as_str)))
        };
        let numbers: Vec<_> = truth.names.iter().map(number).collect();
        Labels {
            names,
            of_case: truth.of_case.iter().map(|label| numbers[label.index()]).collect(),
        }
    }

    /// Checks a model that came from outside, so that using it cannot panic.
    pub fn validate(&self) -> Result<(), InvalidModel> {
        let labels = self.labels.len();
        let fits = match &self.form {
            Form::Rules(list) => list.fits(labels),
            Form::Scorecard(card) => card.fits(labels),
        };
        let distinct = self.labels.iter().collect::<Names>().len() == labels;
        if fits && distinct && (1..=MAX_LABELS).contains(&labels) {
            Ok(())
        } else {
            Err(InvalidModel(labels))
        }
    }

    /// The model over the events of `data`. Events that only one of the two knows do no harm.
    pub fn bind(&self, data: &Dataset) -> Result<Form, SpanError> {
        self.form.patterns().iter().try_for_each(|pattern| pattern.check(data.clock()))?;
        Ok(self.form.map(|name| data.event(name)))
    }

    /// The label that the model gives each case of `data`.
    pub fn predict(&self, data: &Dataset) -> Result<Vec<Label>, SpanError> {
        Ok(self.bind(data)?.predict_each(data.par_sequences()))
    }

    /// The chance of each label, for each case in turn.
    ///
    /// For rules it is the label's share of the cases that the same rule decided in training.
    /// Rules favour rare labels, so the label that is predicted need not be the likeliest.
    pub fn probabilities(&self, data: &Dataset) -> Result<Vec<f64>, SpanError> {
        let sequences = data.par_sequences();
        Ok(match self.bind(data)? {
            Form::Rules(list) => {
                let chances = |case| list.chances(list.first_match(case), self.labels.len());
                sequences.flat_map_iter(chances).collect()
            }
            Form::Scorecard(card) => {
                card.scores_of_each(sequences).flat_map_iter(scorecard::chances).collect()
            }
        })
    }
}

impl<E> Form<E> {
    /// Every pattern that is tested, in reading order, with repeats.
    pub fn patterns(&self) -> Vec<&Pattern<E>> {
        match self {
            Form::Rules(list) => {
                list.rules.iter().flat_map(|rule| rule.condition.patterns()).collect()
            }
            Form::Scorecard(card) => card.terms.iter().map(|term| &term.pattern).collect(),
        }
    }

    /// The same model over other symbols.
    pub fn map<T>(&self, rename: impl FnMut(&E) -> T) -> Form<T> {
        match self {
            Form::Rules(list) => Form::Rules(list.map(rename)),
            Form::Scorecard(card) => Form::Scorecard(card.map(rename)),
        }
    }
}

impl Form {
    /// The label of each case. For a scorecard this is far quicker than one case at a time.
    pub fn predict_each<'a>(
        &self,
        sequences: impl IndexedParallelIterator<Item = Sequence<'a>>,
    ) -> Vec<Label> {
        match self {
            Form::Rules(_) => sequences.map(|sequence| self.predict(sequence)).collect(),
            Form::Scorecard(card) => {
                card.scores_of_each(sequences).map(|scores| scorecard::highest(&scores)).collect()
            }
        }
    }

    /// The label of one case.
    pub fn predict(&self, sequence: Sequence) -> Label {
        match self {
            Form::Rules(list) => list.label(list.first_match(sequence)),
            Form::Scorecard(card) => scorecard::highest(&card.scores(sequence)),
        }
    }
}
