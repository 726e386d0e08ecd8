//! Learning, and using what was learnt.

use std::path::{Path, PathBuf};

use pyo3::prelude::*;
use pyo3::types::PyBytes;
use thenwhat::census::{Evaluation, evaluate};
use thenwhat::learn::FormKind;
use thenwhat::stats::Confusion;
use thenwhat_cli::views;
use thenwhat_io::export::{Export, export};
use thenwhat_io::model_file::ModelFile;
use thenwhat_io::output::{check_output, write_atomically};
use thenwhat_io::study::{self, Method, StudyError, observed};
use thenwhat_io::{Loaded, Wording, report};

use crate::cases::Cases;
use crate::convert::{data_error, json, model_error, settings, text, write_error};
use crate::work::Running;

/// A model, and how its data was read.
#[pyclass(frozen, module = "thenwhat._native")]
pub struct Model(pub ModelFile);

#[pymethods]
impl Model {
    #[new]
    fn new(json: &str) -> PyResult<Self> {
        ModelFile::from_json(json).map(Self).map_err(model_error)
    }

    fn __getnewargs__(&self) -> (String,) {
        (self.to_json(),)
    }

    fn to_json(&self) -> String {
        self.0.to_json()
    }

    /// Replaces the file at `path` with `json` in one step.
    #[staticmethod]
    fn save(path: PathBuf, json: &str) -> PyResult<()> {
        write_atomically(&path, json.as_bytes()).map_err(write_error)
    }

    /// Each pattern, with the events that it speaks of.
    fn patterns(&self) -> Vec<(String, Vec<&String>)> {
        let patterns = self.0.model.form.patterns().into_iter();
        patterns.map(|pattern| (pattern.to_string(), pattern.mentioned().collect())).collect()
    }

    fn text(&self) -> PyResult<String> {
        text(|out| views::model(out, &self.0.model))
    }

    fn html(&self) -> PyResult<String> {
        report::fragment(&self.0.model, None).map_err(data_error)
    }

    /// The model in another language, and what its user needs to know.
    fn export(&self, target: &str, options: &str) -> PyResult<(String, Option<String>)> {
        let Export { text, note } = export(&self.0, settings(&json(&target))?, &settings(options)?)
            .map_err(|error| model_error(error.explain(Wording::Keywords)))?;
        Ok((text, note))
    }

    /// The prediction for each case, as the item of `labels` in the place of the model's label.
    fn predict<'py>(
        &self,
        cases: &Cases,
        labels: Vec<Bound<'py, PyAny>>,
        running: Running,
    ) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let predictions =
            running.run(|_| self.0.model.predict(&cases.0.data).map_err(data_error))?;
        Ok(predictions.iter().map(|label| labels[label.index()].clone()).collect())
    }

    /// A double for each case and label, case by case.
    fn probabilities<'py>(
        &self,
        py: Python<'py>,
        cases: &Cases,
        running: Running,
    ) -> PyResult<Bound<'py, PyBytes>> {
        let chances =
            running.run(|_| self.0.model.probabilities(&cases.0.data).map_err(data_error))?;
        Ok(PyBytes::new(py, &chances.into_iter().flat_map(f64::to_ne_bytes).collect::<Vec<_>>()))
    }

    fn evaluate(&self, cases: &Cases, keep_leaks: bool, running: Running) -> PyResult<String> {
        let loaded = cases.labelled()?;
        running.run(|_| {
            Ok(json(&evaluate(&self.0.model, &observed(loaded, keep_leaks)).map_err(data_error)?))
        })
    }

    fn assess(&self, cases: &Cases, method: &str, running: Running) -> PyResult<Study> {
        let (loaded, method) = (cases.labelled()?, settings(method)?);
        running
            .run(|_| Ok(Study(study::assess(&self.0, loaded, method).map_err(data_error)?, method)))
    }

    /// The explanation as JSON and as text.
    fn explain_case(&self, cases: &Cases, id: &str) -> PyResult<(String, String)> {
        let case = study::explain_case(&self.0.model, &cases.0, id).map_err(data_error)?;
        Ok((json(&case), text(|out| views::explanation(out, &case))?))
    }

    /// The cases of a rule as JSON and as text.
    fn explain_rule(
        &self,
        cases: &Cases,
        rule: usize,
        examples: usize,
        running: Running,
    ) -> PyResult<(String, String)> {
        let found = running.run(|_| {
            study::explain_rule(&self.0.model, &cases.0, Some(rule), examples).map_err(data_error)
        })?;
        Ok((json(&found[0]), text(|out| views::rule_cases(out, &found[0]))?))
    }
}

/// A model with what was measured about it.
#[pyclass(frozen, module = "thenwhat._native")]
pub struct Study(study::Study, Method);

#[pymethods]
impl Study {
    fn model(&self) -> Model {
        Model(self.0.file())
    }

    fn to_json(&self) -> String {
        json(&self.0)
    }

    fn text(&self) -> PyResult<String> {
        text(|out| views::study(out, &self.0))
    }

    fn html(&self) -> PyResult<String> {
        report::fragment(&self.0.learnt.model, Some(&self.0)).map_err(data_error)
    }

    fn write_report(
        &self,
        cases: &Cases,
        path: PathBuf,
        details: bool,
        running: Running,
    ) -> PyResult<()> {
        running.run(|_| {
            write_page(&cases.0, &path, details, self.1, |options| {
                report::of_study(&self.0, &cases.0, options)
            })
        })
    }
}

/// Writes what `render` gives to `path`, unless that is one of the inputs.
pub fn write_page(
    loaded: &Loaded,
    path: &Path,
    details: bool,
    method: Method,
    render: impl FnOnce(&report::Options) -> Result<String, StudyError>,
) -> PyResult<()> {
    let inputs: Vec<_> =
        loaded.files().map(PathBuf::from).chain(loaded.reading.labels.clone()).collect();
    check_output(path, &inputs).map_err(write_error)?;
    let options = report::Options {
        command: None,
        wording: Wording::Keywords,
        details,
        keep_leaks: method.keep_leaks,
    };
    write_atomically(path, render(&options).map_err(data_error)?.as_bytes()).map_err(write_error)
}

#[pyfunction]
pub fn learn(
    cases: &Cases,
    form: &str,
    method: &str,
    weights: Option<Vec<f64>>,
    running: Running,
) -> PyResult<Study> {
    let (loaded, form, method) =
        (cases.labelled()?, settings::<FormKind>(&json(&form))?, settings(method)?);
    running.run(|budget| {
        Ok(Study(study::learn(loaded, form, method, weights, budget).map_err(data_error)?, method))
    })
}

/// The evaluation that a confusion matrix over these labels stands for.
#[pyfunction]
pub fn evaluation_of(labels: Vec<String>, rows: Vec<Vec<u64>>) -> String {
    json(&Evaluation::new(labels, Confusion { rows }))
}
