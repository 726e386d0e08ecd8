//! Evidence that points back into the input.

use serde::Serialize;
use thenwhat::Model;
use thenwhat::data::Clock;
use thenwhat::evidence::{self, CaseExplanation, Sighting};
use thenwhat::model::Form;

use super::StudyError;
use crate::Loaded;
use crate::read::show_time;

/// Why a case got its label, with the place of each event.
pub type Explanation = CaseExplanation<Located>;

/// An event that fills a step.
#[derive(Clone, Debug, Serialize)]
pub struct Located {
    /// Its name.
    pub event: String,
    /// Its place in the case, from 1.
    pub position: usize,
    /// Its time, if it has one.
    pub time: Option<String>,
    /// The file that holds it.
    pub file: Option<String>,
    /// Its line or row in that file, from 1.
    pub line: Option<u64>,
}

/// A rule, and some of the cases that it decides.
#[derive(Clone, Debug, Serialize)]
pub struct RuleCases {
    /// Its number, from 1.
    pub rule: usize,
    /// The label that it gives.
    pub label: String,
    /// Its condition.
    pub condition: String,
    /// Cases that have that label, or none.
    pub examples: Vec<Explanation>,
    /// Cases that have another.
    pub counterexamples: Vec<Explanation>,
}

/// Explains the case with this id.
pub fn explain_case(model: &Model, loaded: &Loaded, id: &str) -> Result<Explanation, StudyError> {
    let case = (0..loaded.data.len()).find(|&case| loaded.data.id(case) == id);
    explain(model, loaded, case.ok_or_else(|| StudyError::NoSuchCase(id.to_owned()))?)
}

/// Up to `most` examples and counterexamples of the rule with this number, or of every rule.
pub fn explain_rule(
    model: &Model,
    loaded: &Loaded,
    number: Option<usize>,
    most: usize,
) -> Result<Vec<RuleCases>, StudyError> {
    let missing = |rules| StudyError::NoSuchRule { wanted: number.unwrap_or(1), rules };
    let Form::Rules(list) = model.bind(&loaded.data)? else { return Err(missing(0)) };
    let Form::Rules(named) = &model.form else { unreachable!("binding keeps the form") };
    if number.is_some_and(|number| !(1..=list.rules.len()).contains(&number)) {
        return Err(missing(list.rules.len()));
    }
    let found = evidence::rule_examples(&list, &model.labels, &loaded.data, most);
    let each = |cases: &[usize]| {
        cases.iter().map(|&case| explain(model, loaded, case)).collect::<Result<_, _>>()
    };
    let wanted = (1..)
        .zip(named.rules.iter().zip(found))
        .filter(|(rule, _)| number.is_none_or(|number| number == *rule));
    let cases = wanted.map(|(number, (rule, found))| {
        Ok(RuleCases {
            rule: number,
            label: model.label_name(rule.label).to_owned(),
            condition: rule.condition.to_string(),
            examples: each(&found.examples)?,
            counterexamples: each(&found.counterexamples)?,
        })
    });
    cases.collect()
}

fn explain(model: &Model, loaded: &Loaded, case: usize) -> Result<Explanation, StudyError> {
    let (sequence, clock) = (loaded.data.sequence(case), loaded.data.clock());
    let locate = |Sighting { event, position }| {
        let place = loaded.place(case, position);
        Located {
            event,
            position: position + 1,
            time: (clock != Clock::Position).then(|| show_time(sequence.time(position), clock)),
            line: place.as_ref().and_then(|place| place.line),
            file: place.map(|place| place.file.to_string()),
        }
    };
    Ok(evidence::explain_case(model, &loaded.data, case, locate)?)
}
