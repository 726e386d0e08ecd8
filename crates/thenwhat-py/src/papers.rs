//! Exact consistency, the statistical-query learner, and simulated cases.

use pyo3::prelude::*;
use pyo3::types::{PyList, PyString};
use thenwhat::data::TICKS_PER_UNIT;
use thenwhat::{Condition, consistency, statistical};
use thenwhat_io::bases_file::bases_file;

use crate::cases::Cases;
use crate::convert::{data_error, json, pattern_error, settings, value_error};
use crate::model::Model;
use crate::work::Running;

#[pyfunction]
pub fn solve(
    cases: &Cases,
    target: &str,
    options: &str,
    running: Running,
) -> PyResult<(String, Model)> {
    let (loaded, options) = (cases.labelled()?, settings(options)?);
    let solved = running.run(|budget| {
        consistency::solve(&loaded.data, target, &options, budget).map_err(data_error)
    })?;
    Ok((json(&solved), Model(bases_file(loaded, target, &solved.bases))))
}

#[pyfunction]
pub fn recover(
    cases: &Cases,
    target: &str,
    options: &str,
    running: Running,
) -> PyResult<(String, Model)> {
    let (loaded, options) = (cases.labelled()?, settings(options)?);
    let found = running.run(|budget| {
        statistical::recover(&loaded.data, target, &options, budget).map_err(data_error)
    })?;
    Ok((json(&found), Model(bases_file(loaded, target, std::slice::from_ref(&found.base)))))
}

/// What labels simulated cases.
#[derive(FromPyObject)]
pub enum Truth {
    Model(Py<Model>),
    Rules(Vec<String>),
}

/// The events of each case, the number of its label, and the second of each event of them all.
type Simulated<'py> = (Vec<Bound<'py, PyList>>, Vec<u32>, Vec<i64>);

#[pyfunction]
pub fn generate<'py>(
    py: Python<'py>,
    truth: Truth,
    options: &str,
    running: Running,
) -> PyResult<Simulated<'py>> {
    let model = match truth {
        Truth::Model(model) => model.get().0.model.clone(),
        Truth::Rules(rules) => {
            let rules = rules.iter().map(|rule| rule.parse().map_err(pattern_error));
            thenwhat::Model::any_of(rules.collect::<PyResult<Vec<Condition<String>>>>()?)
        }
    };
    let options = settings(options)?;
    let data = running
        .run(|budget| thenwhat::generate::generate(&model, &options, budget).map_err(value_error))?
        .data;
    // Each name is made once, so that a case costs only a pointer for each event.
    let names: Vec<_> = data.alphabet.iter().map(|name| PyString::new(py, name)).collect();
    let sequences = data.sequences().map(|case| {
        py.check_signals()?;
        PyList::new(py, case.events.iter().map(|event| &names[event.index()]))
    });
    let labels = data.labels.iter().flat_map(|labels| &labels.of_case).map(|label| label.0);
    let seconds =
        data.times.iter().flat_map(|times| &times.ticks).map(|tick| tick / TICKS_PER_UNIT);
    Ok((sequences.collect::<PyResult<_>>()?, labels.collect(), seconds.collect()))
}
