//! What can go wrong with a test command.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use thenwhat::automaton::AutomatonError;
use thenwhat::data::LabelError;
use thenwhat::query::ProbeError;
use thenwhat::shrink::ShrinkError;

use super::{End, MAX_BYTES};
use crate::ReadError;
use crate::output::WriteError;

/// Why a shrink or a probe has no result.
#[derive(Debug, thiserror::Error)]
pub enum CommandError {
    /// The command has no words.
    #[error("the command is empty")]
    NoCommand,
    /// The command could not be started, or waited for.
    #[error("cannot run {program}: {cause}")]
    Run {
        /// The program.
        program: String,
        /// What the system said.
        cause: io::Error,
    },
    /// The input does not show the failure.
    #[error("nothing to shrink: the whole input did not show the failure in {runs} runs\n{last}")]
    NoFailure {
        /// How often it was tried.
        runs: u64,
        /// The last try.
        last: Box<Transcript>,
    },
    /// The equivalence command neither accepted the hypothesis nor gave a counterexample.
    #[error("the equivalence command {problem}\n{run}")]
    Teacher {
        /// What it did.
        problem: String,
        /// The run.
        run: Box<Transcript>,
    },
    /// The input is over [`MAX_BYTES`].
    #[error("{}: a file to shrink may have at most {} MiB", .0.display(), MAX_BYTES >> 20)]
    TooLarge(PathBuf),
    /// A file or folder could not be used.
    #[error("{}: {cause}", path.display())]
    File {
        /// Which.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// The shrink could not begin.
    #[error(transparent)]
    Shrink(Box<ShrinkError<CommandError>>),
    /// The probe could not begin.
    #[error(transparent)]
    Probe(Box<ProbeError<CommandError>>),
    /// The reference model cannot serve as a teacher.
    #[error(transparent)]
    Automaton(#[from] AutomatonError),
    /// The teacher lacks the label of the failure.
    #[error(transparent)]
    Label(#[from] LabelError),
    /// The list of events could not be read.
    #[error(transparent)]
    Read(#[from] ReadError),
    /// The result could not be written.
    #[error(transparent)]
    Write(#[from] WriteError),
}

impl CommandError {
    /// Ties an error of the system to the file that it concerns.
    pub(super) fn at(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| CommandError::File { path: path.to_owned(), cause }
    }
}

/// What was run, and what came back.
#[derive(Clone, Debug)]
pub struct Transcript {
    /// The command, as a shell would take it.
    pub command: String,
    /// How it ended.
    pub end: End,
    /// The end of what it printed.
    pub output: Vec<u8>,
}

impl fmt::Display for Transcript {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        const LINES: usize = 10;
        const WIDTH: usize = 200;
        write!(f, "  ran:    {}\n  ended:  {}\n  output:", self.command, self.end)?;
        let output = String::from_utf8_lossy(&self.output);
        let last: Vec<&str> = output.lines().rev().take(LINES).collect();
        if last.is_empty() {
            return f.write_str(" none");
        }
        last.iter().rev().try_for_each(|line| write!(f, "\n    {line:.WIDTH$}"))
    }
}
