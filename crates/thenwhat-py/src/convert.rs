//! Values and errors on their way to and from Python.

use std::fmt::Display;
use std::io;

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
use thenwhat_io::output::WriteError;
use thenwhat_io::read::Fault;
use thenwhat_io::{ReadError, Wording};

pyo3::import_exception!(thenwhat.errors, DataError);
pyo3::import_exception!(thenwhat.errors, ModelError);
pyo3::import_exception!(thenwhat.errors, PatternError);

/// Settings from their JSON. An unknown name is a `TypeError`, as for any Python function.
pub fn settings<T: DeserializeOwned>(json: &str) -> PyResult<T> {
    let value: serde_json::Value = serde_json::from_str(json).map_err(value_error)?;
    serde_json::from_value(value).map_err(|error| match error.to_string() {
        message if message.starts_with("unknown field") => {
            PyTypeError::new_err(message.replace("unknown field", "unexpected keyword"))
        }
        message => PyValueError::new_err(message),
    })
}

pub fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("every key is a string")
}

/// What a view of the command prints.
pub fn text(view: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> PyResult<String> {
    let mut bytes = Vec::new();
    view(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).trim_end().to_owned())
}

pub fn value_error(error: impl Display) -> PyErr {
    PyValueError::new_err(error.to_string())
}

pub fn data_error(error: impl Display) -> PyErr {
    DataError::new_err(error.to_string())
}

pub fn model_error(error: impl Display) -> PyErr {
    ModelError::new_err(error.to_string())
}

pub fn pattern_error(error: impl Display) -> PyErr {
    PatternError::new_err(error.to_string())
}

pub fn read_error(error: &ReadError) -> PyErr {
    let message = error.explain(Wording::Keywords);
    match error.fault() {
        Fault::Io(cause) if cause.raw_os_error().is_some() => {
            io::Error::new(cause.kind(), message).into()
        }
        _ => data_error(message),
    }
}

pub fn write_error(error: WriteError) -> PyErr {
    match &error {
        WriteError::Io { cause, .. } => io::Error::new(cause.kind(), error.to_string()).into(),
        WriteError::IsInput(_) => value_error(error),
    }
}
