//! Patterns as text.

use pyo3::prelude::*;
use thenwhat::{Condition, Pattern};

use crate::convert::pattern_error;

pub fn parse_patterns(patterns: &[String]) -> PyResult<Vec<Pattern<String>>> {
    patterns.iter().map(|text| text.parse().map_err(pattern_error)).collect()
}

/// The text of the pattern with these events in order.
#[pyfunction]
pub fn gapped(events: Vec<String>) -> String {
    Pattern::gapped(events).to_string()
}

/// Whether the truth of a condition can turn on when observation ended.
#[pyfunction]
pub fn has_deadline(condition: &str) -> PyResult<bool> {
    let condition: Condition<String> = condition.parse().map_err(pattern_error)?;
    Ok(condition.patterns().any(|pattern| pattern.after.within.is_some()))
}
