//! Ordered lists of rules.

use serde::{Deserialize, Serialize};

use crate::data::{Event, Label, Sequence};
use crate::pattern::Condition;

/// Rules that are tried in order: the first whose condition holds gives the label.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(bound(serialize = "Rule<E>: Serialize", deserialize = "Rule<E>: Deserialize<'de>"))]
pub struct RuleList<E = Event> {
    /// The rules.
    pub rules: Vec<Rule<E>>,
    /// The label of a case for which no rule holds.
    pub otherwise: Label,
    /// The cases of each label that each rule decided in training, with a last row for
    /// `otherwise`. Empty if the rules were not learnt from labelled cases.
    #[serde(default)]
    pub counts: Vec<Vec<u64>>,
}

/// "This label if this condition holds."
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(bound(
    serialize = "Condition<E>: Serialize",
    deserialize = "Condition<E>: Deserialize<'de>"
))]
pub struct Rule<E = Event> {
    /// The label.
    pub label: Label,
    /// The condition.
    pub condition: Condition<E>,
}

impl<E> RuleList<E> {
    /// Rules that are given, not learnt from labelled cases.
    pub fn new(rules: Vec<Rule<E>>, otherwise: Label) -> Self {
        Self { rules, otherwise, counts: Vec::new() }
    }

    /// The label given by the rule at `index`, or by `otherwise` for `None`.
    pub fn label(&self, index: Option<usize>) -> Label {
        index.map_or(self.otherwise, |index| self.rules[index].label)
    }

    /// The chance of each of so many labels, where the rule at `index` or none decides.
    pub(super) fn chances(&self, index: Option<usize>, labels: usize) -> Vec<f64> {
        let counts = self.counts.get(index.unwrap_or(self.rules.len()));
        let weight = |label: usize| match counts {
            // One more case, shared evenly, keeps a small rule from claiming certainty.
            Some(counts) => counts[label] as f64 + 1.0 / labels as f64,
            None => f64::from(label == self.label(index).index()),
        };
        let total: f64 = (0..labels).map(weight).sum();
        (0..labels).map(|label| weight(label) / total).collect()
    }

    /// The same rules over other symbols.
    pub fn map<T>(&self, mut rename: impl FnMut(&E) -> T) -> RuleList<T> {
        let rules = (self.rules.iter())
            .map(|rule| Rule { label: rule.label, condition: rule.condition.map(&mut rename) });
        RuleList { rules: rules.collect(), otherwise: self.otherwise, counts: self.counts.clone() }
    }

    pub(super) fn fits(&self, labels: usize) -> bool {
        self.rules
            .iter()
            .map(|rule| rule.label)
            .chain([self.otherwise])
            .all(|label| label.index() < labels)
            && (self.counts.is_empty() || self.counts.len() == self.rules.len() + 1)
            && self.counts.iter().all(|row| row.len() == labels)
    }
}

impl RuleList {
    /// The index of the first rule that holds in `sequence`. A pending rule does not hold.
    pub fn first_match(&self, sequence: Sequence) -> Option<usize> {
        self.rules.iter().position(|rule| rule.condition.holds_in(sequence))
    }
}
