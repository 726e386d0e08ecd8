//! Cases from files, Arrow streams and lists.

use std::path::PathBuf;

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString};
use pyo3_arrow::PyRecordBatchReader;
use rayon::prelude::*;
use thenwhat::census::count_matches;
use thenwhat::data::{Labels, Span};
use thenwhat::pattern::PatternSet;
use thenwhat::{Condition, Dataset, Event};
use thenwhat_io::read::{Fault, read_cases};
use thenwhat_io::study::observed;
use thenwhat_io::{Loaded, ReadError, Reading, Wording, read, read_batches};

use crate::convert::{data_error, json, pattern_error, read_error, settings};
use crate::model::Model;
use crate::pattern::parse_patterns;
use crate::work::Running;

const CASES_COMPARED: usize = 100;

/// Cases, and how they were read.
#[pyclass(module = "thenwhat._native")]
pub struct Cases(pub Loaded);

impl Cases {
    /// The cases, if they have labels.
    pub fn labelled(&self) -> PyResult<&Loaded> {
        if self.0.data.labels.is_some() {
            return Ok(&self.0);
        }
        let missing = ReadError::from(Fault::NoLabels { columns: self.0.columns.clone() });
        Err(read_error(self.0.label_fault().unwrap_or(&missing)))
    }

    fn load(
        reading: &str,
        model: Option<&Model>,
        running: &Running,
        load: impl FnOnce(&Reading) -> Result<Loaded, ReadError> + Send,
    ) -> PyResult<Self> {
        let given: Reading = settings(reading)?;
        let reading = model.map_or(given.clone(), |model| given.over(&model.0.reading));
        let mut loaded = running.run(|_| load(&reading).map_err(|error| read_error(&error)))?;
        // A few cases, as a service or a fold brings them, lack some event as a rule.
        if let Some(model) = model.filter(|_| loaded.data.len() >= CASES_COMPARED) {
            loaded.compare_with(&model.0.model);
        }
        Ok(Self(loaded))
    }
}

#[pymethods]
impl Cases {
    #[staticmethod]
    fn from_paths(
        paths: Vec<PathBuf>,
        reading: &str,
        model: Option<&Model>,
        running: Running,
    ) -> PyResult<Self> {
        Self::load(reading, model, &running, |reading| read(&paths, reading))
    }

    #[staticmethod]
    fn from_arrow(
        table: PyRecordBatchReader,
        reading: &str,
        model: Option<&Model>,
        running: Running,
    ) -> PyResult<Self> {
        let batches = table.into_reader()?;
        Self::load(reading, model, &running, |reading| {
            read_batches("the data frame", batches, reading)
        })
    }

    #[staticmethod]
    fn from_lists(
        sequences: &Bound<PyAny>,
        reading: &str,
        model: Option<&Model>,
        running: Running,
    ) -> PyResult<Self> {
        let mut data = Dataset::default();
        for (case, sequence) in sequences.try_iter()?.enumerate() {
            let sequence = sequence?;
            let events =
                sequence.try_iter().ok().filter(|_| !sequence.is_instance_of::<PyString>());
            let Some(events) = events else {
                return Err(PyTypeError::new_err(format!(
                    "case {case} is {}, not a list of events",
                    sequence.repr()?
                )));
            };
            for event in events {
                data.events.push(Event(data.alphabet.intern(event?.str()?.to_str()?)));
            }
            data.ends.push(data.events.len());
            sequences.py().check_signals()?;
        }
        Self::load(reading, model, &running, |reading| read_cases(data, reading))
    }

    fn __len__(&self) -> usize {
        self.0.data.len()
    }

    fn set_labels(&mut self, labels: Vec<String>) -> PyResult<()> {
        if labels.len() != self.0.data.len() {
            return Err(data_error(format!(
                "there are {} labels for {} cases",
                labels.len(),
                self.0.data.len()
            )));
        }
        let labels: Labels = labels.iter().collect();
        self.0.whole.iter_mut().for_each(|whole| whole.labels = Some(labels.clone()));
        self.0.data.labels = Some(labels);
        Ok(())
    }

    /// When observation ended, in ticks.
    #[getter]
    fn horizon(&self) -> Option<i64> {
        self.0.data.times.as_ref().map(|times| times.horizon)
    }

    fn extend_horizon(&mut self, horizon: i64) {
        self.0.data.times.iter_mut().for_each(|times| times.horizon = times.horizon.max(horizon));
    }

    fn ids(&self) -> Vec<std::borrow::Cow<'_, str>> {
        (0..self.0.data.len()).map(|case| self.0.data.id(case)).collect()
    }

    fn notes(&self) -> Vec<String> {
        self.0.notes.iter().map(|note| note.explain(Wording::Keywords)).collect()
    }

    fn reading(&self) -> String {
        json(&self.0.reading)
    }

    fn summary(&self) -> String {
        json(&self.0.summary())
    }

    fn count(&self, condition: &str, options: &str, running: Running) -> PyResult<String> {
        #[derive(serde::Deserialize)]
        struct Options {
            within: Option<Span>,
            gap: Option<Span>,
            funnel: bool,
            ids: bool,
            keep_leaks: bool,
        }
        let Options { within, gap, funnel, ids, keep_leaks } = settings(options)?;
        let condition =
            condition.parse::<Condition<String>>().map_err(pattern_error)?.limited(within, gap);
        running.run(|_| {
            let counted = count_matches(&condition, &observed(&self.0, keep_leaks), funnel, ids);
            Ok(json(&counted.map_err(data_error)?))
        })
    }

    /// A byte for each case and pattern, case by case: 1 if the pattern occurs.
    fn occurrences<'py>(
        &self,
        py: Python<'py>,
        patterns: Vec<String>,
        running: Running,
    ) -> PyResult<Bound<'py, PyBytes>> {
        let data = &self.0.data;
        let patterns = parse_patterns(&patterns)?;
        let bound = patterns.iter().map(|pattern| pattern.bind(data));
        let patterns = bound.collect::<Result<Vec<_>, _>>().map_err(data_error)?;
        let table = running.run(|_| {
            let (set, mut table) =
                (PatternSet::new(&patterns), vec![0; data.len() * patterns.len()]);
            let rows = table.par_chunks_mut(patterns.len().max(1)).zip(data.par_sequences());
            rows.for_each(|(row, sequence)| set.for_each_in(sequence, |index| row[index] = 1));
            Ok(table)
        })?;
        Ok(PyBytes::new(py, &table))
    }
}
