//! Models that are written down rather than learnt.

use super::{Form, Model, Rule, RuleList};
use crate::data::{Label, LabelError};
use crate::pattern::Condition;

impl Model {
    /// The model that says `yes` where any of `conditions` holds, and `no` elsewhere.
    pub fn any_of(conditions: impl IntoIterator<Item = impl Into<Condition<String>>>) -> Self {
        Self::telling("yes", ["no"], conditions)
    }

    /// The model's label with this name.
    pub fn label_named(&self, name: &str) -> Result<Label, LabelError> {
        let index = self.labels.iter().position(|label| label == name);
        let unknown = || LabelError::Unknown { wanted: name.into(), known: self.labels.clone() };
        index.map(|index| Label(index as u32)).ok_or_else(unknown)
    }

    /// The model that gives the label `target`, as label 1, where any of `conditions` holds.
    ///
    /// The rest gets the one other among `labels` or, if there is not just one, `not` and the target.
    pub fn telling<'a>(
        target: &str,
        labels: impl IntoIterator<Item = &'a str>,
        conditions: impl IntoIterator<Item = impl Into<Condition<String>>>,
    ) -> Self {
        let others: Vec<&str> = labels.into_iter().filter(|&label| label != target).collect();
        let rest = if let [other] = others[..] { other.into() } else { format!("not {target}") };
        let rules = conditions
            .into_iter()
            .map(|condition| Rule { label: Label(1), condition: condition.into() });
        Self {
            labels: vec![rest, target.into()],
            form: Form::Rules(RuleList::new(rules.collect(), Label(0))),
        }
    }
}
