//! Learning from loaded data, and measuring a saved model on it.

use serde::Serialize;
use thenwhat::Budget;
use thenwhat::data::{Span, TICKS_PER_UNIT};
use thenwhat::evidence::{Leak, first_part};
use thenwhat::learn::{FormKind, Learner, Learnt, Limits};

use super::{Method, StudyError, matched_whole, observed};
use crate::model_file::ModelFile;
use crate::{Loaded, Outcome, Reading};

/// The parts of `first` with which accuracy is also measured, in quarters.
const QUARTERS: [i64; 5] = [1, 2, 4, 8, 16];

/// A model, what was measured about it, and how its data was read.
#[derive(Clone, Debug, Serialize)]
pub struct Study {
    /// The model and its measures.
    #[serde(flatten)]
    pub learnt: Learnt,
    /// With `first`, how accuracy grows as more of each case is seen.
    pub growth: Vec<Stage>,
    /// Whether cases without the outcome event were cut after as long as those with it.
    pub matched_windows: bool,
    /// The settings with which new data is to be read.
    #[serde(skip)]
    pub reading: Reading,
}

/// What can be learnt from the first part of each case.
#[derive(Clone, Debug, Serialize)]
pub struct Stage {
    /// How much is seen, if not all.
    pub first: Option<Span>,
    /// The held-out accuracy.
    pub accuracy: f64,
    /// The held-out macro-F1.
    pub macro_f1: f64,
}

impl Study {
    fn new(mut learnt: Learnt, loaded: &Loaded, method: Method) -> Self {
        // That slow cases take longer is the question, not a leak.
        if matches!(loaded.outcome, Outcome::LongerThan(_)) {
            learnt.leaks.retain(|leak| !matches!(leak, Leak::Duration { .. }));
            learnt.baselines.retain(|baseline| baseline.basis != thenwhat::learn::Basis::Duration);
        }
        let mut reading = loaded.reading.clone();
        let removed = learnt.leaks.iter().filter_map(Leak::removed);
        reading.happens.extend(removed.map(|event| match event.starts_with("re:") {
            true => format!("re:^{}$", regex::escape(event)),
            false => event.to_owned(),
        }));
        let matched_windows =
            matches!(loaded.outcome, Outcome::Happens { .. }) && !method.keep_leaks;
        Self { learnt, growth: Vec::new(), matched_windows, reading }
    }

    /// The model as it is saved.
    pub fn file(&self) -> ModelFile {
        ModelFile { model: self.learnt.model.clone(), reading: self.reading.clone() }
    }
}

/// Learns a model of this form. `case_weights` say how much each case counts, if not the same.
pub fn learn(
    loaded: &Loaded,
    form: FormKind,
    method: Method,
    case_weights: Option<Vec<f64>>,
    budget: &Budget,
) -> Result<Study, StudyError> {
    let limits = match loaded.outcome {
        Outcome::LongerThan(_) => Limits::None,
        Outcome::Given if loaded.whole.is_none() => Limits::WindowsAndDeadlines,
        Outcome::Given | Outcome::Happens { .. } => Limits::Windows,
    };
    let Method { seed, keep_leaks, .. } = method;
    let learner =
        Learner { form, split: method.split_of(loaded), seed, limits, keep_leaks, case_weights };
    let mut study = Study::new(learner.run(&observed(loaded, keep_leaks), budget)?, loaded, method);
    let (Some(whole), Some(first)) = (&loaded.whole, loaded.reading.first) else {
        return Ok(study);
    };
    let matched = matched_whole(loaded, keep_leaks);
    let whole = matched.as_ref().unwrap_or(whole);
    for part in parts_around(first) {
        let held_out = if part == Some(first) {
            study.learnt.held_out.clone()
        } else {
            let cut = part.map(|part| first_part(whole, part)).transpose()?;
            let learnt = learner.run(cut.as_ref().unwrap_or(whole), budget)?;
            if !learnt.complete {
                continue;
            }
            learnt.held_out
        };
        study.growth.push(Stage {
            first: part,
            accuracy: held_out.accuracy,
            macro_f1: held_out.macro_f1,
        });
    }
    Ok(study)
}

/// Lengths from a quarter of `first` to four times it, and then the whole case.
fn parts_around(first: Span) -> Vec<Option<Span>> {
    let part = |quarters: i64| {
        let ticks = (first.ticks() / 4).saturating_mul(quarters);
        match first {
            _ if quarters == 4 => first,
            Span::Plain(_) => Span::Plain((ticks / TICKS_PER_UNIT).max(1) * TICKS_PER_UNIT),
            Span::Duration(_) => Span::Duration(ticks),
        }
    };
    let mut parts: Vec<_> = QUARTERS.map(part).map(Some).into_iter().chain([None]).collect();
    parts.dedup();
    parts
}

/// Measures a saved model on all of `loaded`.
pub fn assess(file: &ModelFile, loaded: &Loaded, method: Method) -> Result<Study, StudyError> {
    let learnt = Learner::default().assess(&file.model, &observed(loaded, method.keep_leaks))?;
    Ok(Study::new(learnt, loaded, method))
}
