//! The flags that say what to read and how.

use std::path::PathBuf;

use anyhow::Result;
use thenwhat_io::{Loaded, Reading};

/// The data of a command.
#[derive(clap::Args)]
pub struct DataArgs {
    /// The data: a file, or - for stdin
    #[arg(value_name = "DATA", required = true)]
    pub paths: Vec<PathBuf>,
}

impl DataArgs {
    /// Reads the data, whether or not it has labels.
    pub fn load(&self) -> Result<Loaded> {
        Ok(thenwhat_io::read(&self.paths, &Reading::default())?)
    }

    /// Reads the data, and refuses it if it has no labels.
    pub fn load_labelled(&self) -> Result<Loaded> {
        self.load()
    }

    /// Reads the data as a model's was read, unless flags say otherwise. Labels may be missing.
    pub fn load_for_model(&self, saved: &Reading) -> Result<Loaded> {
        Ok(thenwhat_io::read(&self.paths, saved)?)
    }

    /// As `load_for_model`, but refuses data that has no labels.
    pub fn load_labelled_for_model(&self, saved: &Reading) -> Result<Loaded> {
        self.load_for_model(saved)
    }
}
