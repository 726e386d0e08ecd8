//! The flags that say how a finding is checked.

use std::borrow::Cow;

use thenwhat::Dataset;
use thenwhat_io::Loaded;
use thenwhat_io::study::{Method, SplitBy, observed};

use crate::display;
use crate::work::word;

/// The flag of every command that compares the labels.
#[derive(clap::Args)]
#[command(next_help_heading = "Checking")]
pub struct LeakArgs {
    /// Turn off the guards against leaks, such as cutting all cases alike with --happens
    #[arg(long)]
    pub keep_leaks: bool,
}

impl LeakArgs {
    /// The cases as they are compared, with a note if that is not as `predict` sees them.
    pub fn observed<'a>(&self, loaded: &'a Loaded) -> Cow<'a, Dataset> {
        let data = observed(loaded, self.keep_leaks);
        if let Cow::Owned(_) = data {
            display::note(
                "note: cases without the outcome event are cut after as long as those with it; \
                 --keep-leaks leaves them whole",
            );
        }
        data
    }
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
