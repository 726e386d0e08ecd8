//! Counting: where a condition holds, how far cases get through a pattern, how a model fares.

use rayon::prelude::*;
use serde::Serialize;

use crate::data::{Dataset, LabelError, Labels, Names, SpanError};
use crate::model::Model;
use crate::pattern::{Condition, Literal, Pattern, Truth};
use crate::stats::Confusion;

/// A number of cases, in all and for each label.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Tally {
    /// How many cases.
    pub cases: u64,
    /// How many of each label. Empty if there are no labels.
    pub by_label: Vec<u64>,
}

impl Tally {
    /// Counts the given cases.
    pub fn of(labels: Option<&Labels>, cases: impl IntoIterator<Item = usize>) -> Self {
        let mut tally =
            Self { cases: 0, by_label: vec![0; labels.map_or(0, |labels| labels.names.len())] };
        for case in cases {
            tally.cases += 1;
            if let Some(labels) = labels {
                tally.by_label[labels.of_case[case].index()] += 1;
            }
        }
        tally
    }
}

/// Where a condition holds.
#[derive(Clone, Debug, Serialize)]
pub struct Count {
    /// How many cases there are.
    pub cases: u64,
    /// In how many the condition holds.
    pub matched: u64,
    /// In how many more it turns on a deadline that has not passed.
    pub pending: u64,
    /// The same for each label.
    pub by_label: Vec<LabelCount>,
    /// Names in the condition that no case has, which are often slips of the keyboard.
    pub unknown_events: Vec<String>,
    /// How many cases get how far, if that was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub funnel: Option<Vec<Stage>>,
    /// The ids of the matching cases, if they were asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ids: Option<Vec<String>>,
}

/// Where a condition holds among the cases of one label.
#[derive(Clone, Debug, Serialize)]
pub struct LabelCount {
    /// The label.
    pub label: String,
    /// How many cases have it.
    pub cases: u64,
    /// In how many of them the condition holds.
    pub matched: u64,
}

/// The cases that meet the first part of a condition.
#[derive(Clone, Debug, Serialize)]
pub struct Stage {
    /// That part, as `count` reads it.
    pub reached: String,
    /// The cases.
    #[serde(flatten)]
    pub tally: Tally,
}

/// Tests `condition` on every case, in parallel.
pub fn count_matches(
    condition: &Condition<String>,
    data: &Dataset,
    with_funnel: bool,
    with_ids: bool,
) -> Result<Count, SpanError> {
    let truths = truths(&condition.bind(data)?, data);
    let having = |truth| {
        (0..data.len()).filter({
            let truths = &truths;
            move |&case| truths[case] == truth
        })
    };
    let (all, matched) = (
        Tally::of(data.labels.as_ref(), 0..data.len()),
        Tally::of(data.labels.as_ref(), having(Truth::Yes)),
    );
    let names = data.labels.iter().flat_map(|labels| labels.names.iter());
    let by_label = (names.zip(all.by_label).zip(matched.by_label))
        .map(|((label, cases), matched)| LabelCount { label: label.to_owned(), cases, matched });
    let mentioned = condition.patterns().flat_map(Pattern::mentioned);
    let unknown: Names = mentioned.filter(|name| data.alphabet.number(name).is_none()).collect();
    Ok(Count {
        cases: all.cases,
        matched: matched.cases,
        pending: having(Truth::Pending).count() as u64,
        by_label: by_label.collect(),
        unknown_events: unknown.iter().map(str::to_owned).collect(),
        funnel: with_funnel.then(|| funnel(condition, data)).transpose()?,
        ids: with_ids.then(|| having(Truth::Yes).map(|case| data.id(case).into_owned()).collect()),
    })
}

/// Whether `condition` holds, for each case.
pub fn truths(condition: &Condition, data: &Dataset) -> Vec<Truth> {
    data.par_sequences().map(|sequence| condition.test(sequence)).collect()
}

/// How many cases are left as `condition` is applied one step, or one absence, at a time.
pub fn funnel(condition: &Condition<String>, data: &Dataset) -> Result<Vec<Stage>, SpanError> {
    let mut left: Vec<usize> = (0..data.len()).collect();
    let mut stages = Vec::new();
    for (index, literal) in condition.literals.iter().enumerate() {
        let steps = if literal.present { literal.pattern.steps.len() } else { 0 };
        let has_ending = !literal.pattern.after.events.is_empty();
        let partial = (1..steps + usize::from(has_ending))
            .map(|steps| Literal { pattern: literal.pattern.prefix(steps), present: true });
        for part in partial.chain([literal.clone()]) {
            let so_far = Condition { literals: [&condition.literals[..index], &[part]].concat() };
            let bound = so_far.bind(data)?;
            left =
                left.into_par_iter().filter(|&case| bound.holds_in(data.sequence(case))).collect();
            stages.push(Stage {
                reached: so_far.to_string(),
                tally: Tally::of(data.labels.as_ref(), left.iter().copied()),
            });
        }
    }
    Ok(stages)
}

/// How a model's predictions compare with the labels of a data set.
#[derive(Clone, Debug, Serialize)]
pub struct Evaluation {
    /// How many cases there are.
    pub cases: u64,
    /// The share that the model gets right.
    pub accuracy: f64,
    /// See [`Confusion::macro_f1`].
    pub macro_f1: f64,
    /// The model's labels, then any that only the data has.
    pub labels: Vec<String>,
    /// The counts, over `labels`.
    pub confusion: Confusion,
}

impl Evaluation {
    /// The figures of a confusion matrix over `labels`.
    pub fn new(labels: Vec<String>, confusion: Confusion) -> Self {
        let (cases, accuracy, macro_f1) =
            (confusion.cases(), confusion.accuracy(), confusion.macro_f1());
        Self { cases, accuracy, macro_f1, labels, confusion }
    }
}

/// Why a model cannot be evaluated on some data.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum EvaluationError {
    /// The data has no labels.
    #[error(transparent)]
    Labels(#[from] LabelError),
    /// The model's limits on time do not suit the data.
    #[error(transparent)]
    Span(#[from] SpanError),
    /// The data's labels are of another kind than the model's.
    #[error("no case has any of the model's labels, such as {model:?}; the data has {data:?}")]
    NoSharedLabel {
        /// The first few labels of the model.
        model: Vec<String>,
        /// Those of the data.
        data: Vec<String>,
    },
}

/// Applies `model` to labelled data. A label that the model lacks always counts as a miss.
pub fn evaluate(model: &Model, data: &Dataset) -> Result<Evaluation, EvaluationError> {
    let truth = data.labels()?;
    truth.check_count()?;
    let Labels { names, of_case } = model.renumber(truth);
    if of_case.iter().all(|label| label.index() >= model.labels.len()) {
        let few = |names: &Names| names.iter().take(12).map(str::to_owned).collect();
        let (model, data) = (few(&model.labels.iter().collect()), few(&truth.names));
        return Err(EvaluationError::NoSharedLabel { model, data });
    }
    let confusion = Confusion::new(names.len(), of_case.into_iter().zip(model.predict(data)?));
    Ok(Evaluation::new(names.iter().map(str::to_owned).collect(), confusion))
}
