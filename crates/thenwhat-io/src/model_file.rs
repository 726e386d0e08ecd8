//! Saved models: versioned JSON that holds the model and how its input was read.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use thenwhat::Model;
use thenwhat::model::InvalidModel;

use crate::Reading;
use crate::output::{WriteError, write_atomically};

/// The version of the format that is written.
pub const VERSION: u32 = 1;

/// A model with what is needed to apply it to new files.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModelFile {
    /// The model.
    pub model: Model,
    /// How its training data was read.
    #[serde(default)]
    pub reading: Reading,
}

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    thenwhat_model: u32,
    #[serde(flatten)]
    contents: T,
}

/// Why some text is not a usable model.
#[derive(Debug, thiserror::Error)]
pub enum ModelError {
    /// It is not JSON, or not the JSON of a model.
    #[error("not a thenwhat model: {0}")]
    Malformed(#[from] serde_json::Error),
    /// It is of a version that this release does not know.
    #[error(
        "the model has format version {0}, and this release reads version {VERSION}; upgrade thenwhat"
    )]
    Version(u32),
    /// Its parts disagree.
    #[error(transparent)]
    Invalid(#[from] InvalidModel),
    /// It could not be read.
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

/// Why a model file could not be opened.
#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct OpenError {
    /// The file.
    pub path: PathBuf,
    /// What is wrong with it.
    pub cause: ModelError,
}

impl ModelFile {
    /// A model that was not learnt from a file.
    pub fn new(model: Model) -> Self {
        Self { model, reading: Reading::default() }
    }

    /// Reads and checks the JSON of a model.
    pub fn from_json(json: &str) -> Result<Self, ModelError> {
        let json = json.trim_start_matches('\u{feff}');
        let version = serde_json::from_str::<Versioned<()>>(json)?.thenwhat_model;
        if version != VERSION {
            return Err(ModelError::Version(version));
        }
        let file: Self = serde_json::from_str(json)?;
        file.model.validate()?;
        Ok(file)
    }

    /// The JSON of the model.
    pub fn to_json(&self) -> String {
        let versioned = Versioned { thenwhat_model: VERSION, contents: self };
        serde_json::to_string_pretty(&versioned).expect("every key is a string") + "\n"
    }

    /// Opens a saved model.
    pub fn open(path: &Path) -> Result<Self, OpenError> {
        let json = std::fs::read_to_string(path).map_err(ModelError::from);
        json.and_then(|json| Self::from_json(&json))
            .map_err(|cause| OpenError { path: path.to_owned(), cause })
    }

    /// Saves the model, replacing any file at `path` in one step.
    pub fn save(&self, path: &Path) -> Result<(), WriteError> {
        write_atomically(path, self.to_json().as_bytes())
    }
}
