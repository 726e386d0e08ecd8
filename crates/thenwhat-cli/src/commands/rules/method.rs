//! The flags that say how a finding is checked.

use serde::de::{DeserializeOwned, IntoDeserializer, value};
use thenwhat_io::study::{Method, SplitBy};

/// The flag of every command that compares the labels.
#[derive(clap::Args)]
#[command(next_help_heading = "Checking")]
pub struct LeakArgs {
    /// Turn off the guards against leaks, such as cutting all cases alike with --happens
    #[arg(long)]
    pub keep_leaks: bool,
}

/// The flags of the commands that hold cases out.
#[derive(clap::Args)]
#[command(next_help_heading = "Checking")]
pub struct MethodArgs {
    /// Hold cases out at random, by time or by group [default: by group if there are groups]
    #[arg(long, value_name = "HOW", value_parser = word::<SplitBy>)]
    split: Option<SplitBy>,
    /// The seed of the random choices
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    leaks: LeakArgs,
}

impl MethodArgs {
    pub fn method(&self) -> Method {
        Method { split: self.split, seed: self.seed, keep_leaks: self.leaks.keep_leaks }
    }
}

/// Parses a flag's value as the same word is parsed in JSON and from Python.
pub fn word<T: DeserializeOwned>(text: &str) -> Result<T, value::Error> {
    T::deserialize(text.into_deserializer())
}
