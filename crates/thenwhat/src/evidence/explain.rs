//! The very events behind a prediction, and the cases behind a rule.

use serde::Serialize;

use crate::data::{Dataset, Label, SpanError};
use crate::model::{Form, Model, RuleList};
use crate::pattern::{Pattern, Truth};

/// Why a case got its label.
#[derive(Clone, Debug, Serialize)]
pub struct CaseExplanation<S = Sighting> {
    /// The case's id.
    pub case: String,
    /// The label that the model gives it.
    pub prediction: String,
    /// Its own label, if it has one.
    pub label: Option<String>,
    /// The number of the rule that fired, from 1. There is none for "otherwise" or a scorecard.
    pub rule: Option<usize>,
    /// The tests of that rule. If no rule fired, the test that failed each rule.
    /// For a scorecard, the patterns that occur, those that most favour the prediction first.
    pub findings: Vec<Finding<S>>,
}

/// What one pattern came to in one case.
#[derive(Clone, Debug, Serialize)]
pub struct Finding<S = Sighting> {
    /// The number of the rule that it belongs to, from 1.
    pub rule: Option<usize>,
    /// The pattern.
    pub pattern: Pattern<String>,
    /// Whether the rule wants it to occur.
    pub wanted: bool,
    /// Whether it occurs.
    pub occurs: bool,
    /// Whether it is waiting for a deadline.
    pub pending: bool,
    /// In a scorecard, its points for the prediction, less those for the runner-up.
    pub points: Option<i64>,
    /// The events that fill its steps.
    pub events: Vec<S>,
}

/// An event that fills a step.
#[derive(Clone, Debug, Serialize)]
pub struct Sighting {
    /// Its name.
    pub event: String,
    /// Its place in the case, from 0.
    pub position: usize,
}

/// Explains one case. `describe` turns each event that fills a step into what the caller shows.
pub fn explain_case<S>(
    model: &Model,
    data: &Dataset,
    case: usize,
    describe: impl Fn(Sighting) -> S,
) -> Result<CaseExplanation<S>, SpanError> {
    let (form, sequence) = (model.bind(data)?, data.sequence(case));
    let finding = |named: &Pattern<String>, rule: Option<usize>, wanted: bool| {
        let pattern = named.map(|name| data.event(name));
        let sighting = |position: usize| {
            describe(Sighting { event: data.name(sequence.events[position]).to_owned(), position })
        };
        let events =
            pattern.embedding(sequence).unwrap_or_default().into_iter().map(sighting).collect();
        let (occurs, pending) =
            [Truth::Yes, Truth::Pending].map(|truth| pattern.test(sequence) == truth).into();
        Finding {
            rule: rule.map(|place| place + 1),
            pattern: named.clone(),
            wanted,
            occurs,
            pending,
            points: None,
            events,
        }
    };
    let prediction = form.predict(sequence);
    let (mut rule, mut findings) = (None, Vec::new());
    match (&form, &model.form) {
        (Form::Rules(bound), Form::Rules(list)) => {
            let tests = |place: usize| {
                let literals = list.rules[place].condition.literals.iter();
                literals.map(move |literal| finding(&literal.pattern, Some(place), literal.present))
            };
            rule = bound.first_match(sequence);
            match rule {
                Some(place) => findings.extend(tests(place)),
                None => findings.extend((0..list.rules.len()).filter_map(|place| {
                    tests(place).find(|test| test.pending || test.occurs != test.wanted)
                })),
            }
        }
        (Form::Scorecard(bound), Form::Scorecard(card)) => {
            let scores = bound.scores(sequence);
            let rivals = (0..scores.len()).filter(|&label| label != prediction.index());
            let runner_up = rivals.max_by_key(|&label| scores[label]).unwrap_or(0);
            findings.extend(card.terms.iter().map(|term| {
                let points =
                    i64::from(term.points[prediction.index()]) - i64::from(term.points[runner_up]);
                Finding { points: Some(points), ..finding(&term.pattern, None, true) }
            }));
            findings.retain(|finding| finding.occurs);
            findings.sort_by_key(|finding| std::cmp::Reverse(finding.points));
        }
        _ => unreachable!("binding keeps the form"),
    }
    Ok(CaseExplanation {
        case: data.id(case).into_owned(),
        prediction: model.label_name(prediction).to_owned(),
        label: data
            .labels
            .as_ref()
            .map(|labels| labels.names.name(labels.of_case[case].0).to_owned()),
        rule: rule.map(|place| place + 1),
        findings,
    })
}

/// Some of the cases that a rule decides.
#[derive(Clone, Debug, Default)]
pub struct RuleExamples {
    /// Cases that have the rule's label, or no label.
    pub examples: Vec<usize>,
    /// Cases that have another.
    pub counterexamples: Vec<usize>,
}

/// For each rule, up to `most` examples and counterexamples, each with other events than those before it.
pub fn rule_examples(
    list: &RuleList,
    label_names: &[String],
    data: &Dataset,
    most: usize,
) -> Vec<RuleExamples> {
    let mut found = vec![RuleExamples::default(); list.rules.len()];
    for (case, sequence) in data.sequences().enumerate() {
        let Some(place) = list.first_match(sequence) else { continue };
        let agrees = |label: Label| {
            data.labels.as_ref().is_none_or(|labels| {
                labels.names.name(labels.of_case[case].0) == label_names[label.index()]
            })
        };
        let RuleExamples { examples, counterexamples } = &mut found[place];
        let kept = if agrees(list.rules[place].label) { examples } else { counterexamples };
        if kept.len() < most
            && kept.iter().all(|&other| data.sequence(other).events != sequence.events)
        {
            kept.push(case);
        }
    }
    found
}
