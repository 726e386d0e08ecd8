//! From files to cases.

use std::io::Read;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use thenwhat::Dataset;

/// How files are turned into cases. Saved with a model, so that new data is read the same way.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reading {}

/// Cases, and how they were read.
pub struct Loaded {
    /// The cases.
    pub data: Dataset,
    /// The settings, with every guess filled in.
    pub reading: Reading,
}

/// Why data could not be read.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct ReadError(#[from] std::io::Error);

/// Reads sequence lines.
pub fn read(paths: &[PathBuf], reading: &Reading) -> Result<Loaded, ReadError> {
    let mut text = String::new();
    for path in paths {
        let mut file = std::fs::File::open(path)?;
        match path.extension().is_some_and(|extension| extension == "gz") {
            true => flate2::read::MultiGzDecoder::new(file).read_to_string(&mut text)?,
            false => file.read_to_string(&mut text)?,
        };
    }
    let lines = || text.lines().filter_map(|line| line.split_once('\t'));
    let data = Dataset::from_sequences(lines().map(|(_, events)| events.split_ascii_whitespace()))
        .with_labels(lines().map(|(label, _)| label));
    Ok(Loaded { data, reading: reading.clone() })
}
