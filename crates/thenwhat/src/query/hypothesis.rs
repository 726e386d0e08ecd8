//! Unions and intersections of subsequence languages.

use serde::{Deserialize, Serialize};

use crate::data::{Event, Label, Names};
use crate::model::{Model, Rule, RuleList};
use crate::oracle::{Word, embeds, spelled};
use crate::pattern::{Condition, Literal, Pattern};

/// How bases combine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Form {
    /// A sequence must contain some base. With none, nothing is accepted.
    #[default]
    Union,
    /// A sequence must contain every base. With none, everything is accepted.
    Intersection,
}

/// A guess at which sequences a black box accepts.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Hypothesis {
    /// How the bases combine.
    pub form: Form,
    /// The bases.
    pub bases: Vec<Word>,
}

impl Hypothesis {
    /// Whether `word` is accepted.
    pub fn accepts(&self, word: &[Event]) -> bool {
        match self.form {
            Form::Union => self.bases.iter().any(|base| embeds(base, word)),
            Form::Intersection => self.bases.iter().all(|base| embeds(base, word)),
        }
    }

    /// The bases as lists of names.
    pub fn named(&self, events: &Names) -> Vec<Vec<String>> {
        self.bases.iter().map(|base| spelled(base, events)).collect()
    }

    /// A model that gives the label `target` to what is accepted; see [`Model::telling`].
    pub fn to_model<'a>(
        &self,
        events: &Names,
        target: &str,
        labels: impl IntoIterator<Item = &'a str>,
    ) -> Model {
        let rules = self.rules().map(|event| events.name(event.0).to_owned()).rules;
        Model::telling(target, labels, rules.into_iter().map(|rule| rule.condition))
    }

    /// Rules that give label 1 to what is accepted, and 0 to the rest.
    pub(super) fn rules(&self) -> RuleList {
        let patterns = self.bases.iter().map(|base| Pattern::gapped(base.iter().copied()));
        let conditions = match self.form {
            Form::Union => patterns.map(Condition::from).collect(),
            Form::Intersection => {
                let literals = patterns.map(|pattern| Literal { pattern, present: true });
                vec![Condition { literals: literals.collect() }]
            }
        };
        let rule = |condition| Rule { label: Label(1), condition };
        RuleList::new(conditions.into_iter().map(rule).collect(), Label(0))
    }
}
