//! Shrinking and probing with a Python function as the test.
//!
//! The function runs on the caller's thread, so it may use connections and other things that are
//! tied to that.

use pyo3::prelude::*;
use pyo3::types::PyList;
use thenwhat::data::Names;
use thenwhat::oracle::{Asked, Oracle, Stop, Word};
use thenwhat::query::{Examples, Hypothesis, ModelTeacher, ProbeError, Teacher};
use thenwhat::shrink::ShrinkError;
use thenwhat::{Event, query};
use thenwhat_io::model_file::ModelFile;

use crate::convert::{data_error, json, model_error, settings, value_error};
use crate::model::Model;
use crate::work::Running;

/// A function of a list of steps, and the step that each event stands for.
struct Function {
    test: Py<PyAny>,
    steps: Vec<Py<PyAny>>,
}

impl Oracle for Function {
    type Error = PyErr;

    fn ask(&mut self, word: &[Event]) -> Asked<bool, Self> {
        let answer = Python::attach(|py| {
            py.check_signals()?;
            let candidate = PyList::new(py, word.iter().map(|event| &self.steps[event.index()]))?;
            self.test.bind(py).call1((candidate,))?.is_truthy()
        });
        answer.map_err(Stop::Failed)
    }

    fn text(&self, event: Event) -> String {
        // The text is only a hint, so a step that cannot be shown is no error.
        Python::attach(|py| self.steps[event.index()].bind(py).str().map(|text| text.to_string()))
            .unwrap_or_default()
    }
}

fn word(numbers: Vec<u32>) -> Word {
    numbers.into_iter().map(Event).collect()
}

/// Shrinks `input`, whose numbers are indices into `steps`.
#[pyfunction]
pub fn shrink(
    input: Vec<u32>,
    steps: Vec<Py<PyAny>>,
    test: Py<PyAny>,
    options: &str,
    running: Running,
) -> PyResult<String> {
    let (input, options, mut oracle) = (word(input), settings(options)?, Function { test, steps });
    running.run_here(|budget| {
        match thenwhat::shrink::shrink(&input, &mut oracle, &options, budget) {
            Ok(shrunk) => Ok(json(&shrunk)),
            Err(ShrinkError::Oracle(error)) => Err(error),
            Err(error) => Err(data_error(error)),
        }
    })
}

/// Who answers equivalence queries. Events are indices into the steps.
#[derive(FromPyObject)]
pub enum Teaching {
    Reference(Py<Model>),
    Examples(Vec<(Vec<u32>, bool)>),
    /// Takes the bases, and gives a counterexample or `None`.
    Function(Py<PyAny>),
}

impl Teaching {
    fn into_teacher(self, events: &Names, target: &str) -> PyResult<Box<dyn Teacher<PyErr>>> {
        Ok(match self {
            Teaching::Reference(reference) => {
                let model = &reference.get().0.model;
                let accepted = model.label_named(target).map_err(model_error)?;
                Box::new(ModelTeacher::new(model, accepted, events).map_err(model_error)?)
            }
            Teaching::Examples(examples) => Box::new(Examples::new(
                examples.into_iter().map(|(numbers, shows)| (word(numbers), shows)),
            )),
            Teaching::Function(function) => Box::new(move |hypothesis: &Hypothesis| {
                let numbers = |base: &Word| base.iter().map(|event| event.0).collect();
                let bases: Vec<Vec<u32>> = hypothesis.bases.iter().map(numbers).collect();
                Python::attach(|py| {
                    let answer: Option<Vec<u32>> = function.bind(py).call1((bases,))?.extract()?;
                    Ok(answer.map(word))
                })
            }),
        })
    }
}

/// Probes `test` with the steps in `events`, which gives each a distinct name.
#[pyfunction]
pub fn probe(
    events: Vec<(String, Py<PyAny>)>,
    test: Py<PyAny>,
    teaching: Option<Teaching>,
    target: &str,
    options: &str,
    running: Running,
) -> PyResult<(String, Model)> {
    let names: Names = events.iter().map(|(name, _)| name).collect();
    let steps = events.into_iter().map(|(_, step)| step).collect();
    let (options, mut oracle) = (settings(options)?, Function { test, steps });
    let labels = match &teaching {
        Some(Teaching::Reference(reference)) => reference.get().0.model.labels.clone(),
        _ => vec!["yes".into(), "no".into()],
    };
    let probed = running.run_here(|budget| {
        let mut teacher = teaching.map(|it| it.into_teacher(&names, target)).transpose()?;
        let teacher = teacher.as_deref_mut().map(|teacher| teacher as &mut dyn Teacher<_>);
        query::probe(&names, &mut oracle, teacher, &options, budget).map_err(|error| match error {
            ProbeError::Oracle(error) => error,
            error => value_error(error),
        })
    })?;
    let model = probed.hypothesis.to_model(&names, target, labels.iter().map(String::as_str));
    Ok((json(&probed), Model(ModelFile::new(model))))
}
