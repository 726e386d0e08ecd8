//! Shrinking a file with a test command.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use serde::Serialize;
use thenwhat::Budget;
use thenwhat::oracle::Word;
use thenwhat::shrink::{Ending, Options, ShrinkError, Shrunk, shrink};

use super::journal::Journal;
use super::oracle::CommandOracle;
use super::scratch::Scratch;
use super::steps::{Steps, Unit};
use super::{CommandError, Test};
use crate::output::{check_output, write_atomically};

/// The largest file that can be shrunk.
pub const MAX_BYTES: u64 = 1 << 30;

/// A file to shrink, and where the result goes.
#[derive(Clone, Debug)]
pub struct FileShrink {
    /// The file that shows the failure. It is never changed.
    pub input: PathBuf,
    /// What one step of it is.
    pub unit: Unit,
    /// The file of the best result so far. By default `crash.log` gives `crash.shrunk.log`.
    /// Until the shrink is over, its answers are kept beside that, with `.journal` added.
    pub out: Option<PathBuf>,
    /// Whether to use the answers of an interrupted shrink with the same test.
    pub resume: bool,
}

/// What the shrink of a file found.
#[derive(Clone, Debug, Serialize)]
pub struct ShrunkFile {
    /// The text of the steps of each cause.
    pub causes: Vec<Vec<String>>,
    /// The positions of those steps, and what it took to find them.
    #[serde(flatten)]
    pub shrunk: Shrunk,
    /// How many steps the input has.
    pub steps: usize,
    /// How many answers came from an interrupted shrink. They do not count as tests.
    pub resumed: u64,
    /// How many runs were killed at the timeout, where that is not the failure.
    pub timeouts: u64,
    /// The file that holds the first cause.
    #[serde(serialize_with = "lossy")]
    pub out: PathBuf,
}

impl FileShrink {
    /// Shrinks `input` by lines, to the default file.
    pub fn new(input: PathBuf) -> Self {
        Self { input, unit: Unit::default(), out: None, resume: true }
    }

    /// Finds the steps that make `test` show the failure, and writes them out.
    pub fn run(
        &self,
        test: &Test,
        options: &Options,
        budget: &Budget,
    ) -> Result<ShrunkFile, CommandError> {
        let (steps, input) = Steps::split(&self.read()?, self.unit);
        let out = self.out(test)?;
        let mut scratch = Scratch::new(test, &self.input)?;
        scratch.permissions = self.input.metadata().ok().map(|found| found.permissions());
        let mut oracle = CommandOracle::new(test, &steps, scratch, budget);
        // A device or a pipe gets only the final result.
        if out.is_file() || !out.exists() {
            oracle.out = Some(&out);
            oracle.journal =
                Journal::open(out.with_added_extension("journal"), test, &steps, self.resume)?;
        }
        let known = oracle.journal.as_ref().map_or(0, Journal::waiting);
        let max_tests = options.max_tests.map(|limit| limit.saturating_add(known));
        let result = shrink(&input, &mut oracle, &Options { max_tests, ..*options }, budget);

        let is_unfinished = match &result {
            Ok(shrunk) => shrunk.ending == Ending::CutShort,
            Err(ShrinkError::NoFailure(_)) => false,
            Err(_) => known > 0 || out.exists(),
        };
        if let Some(journal) = oracle.journal.take().filter(|_| !is_unfinished) {
            journal.discard();
        }
        let mut shrunk = result.map_err(|error| match (error, oracle.last_miss.take()) {
            (ShrinkError::Oracle(error), _) => error,
            (ShrinkError::NoFailure(runs), Some(last)) => {
                CommandError::NoFailure { runs, last: last.into() }
            }
            (error, _) => CommandError::Shrink(error.into()),
        })?;
        shrunk.tests = shrunk.tests.saturating_sub(oracle.replayed);

        let word_at = |places: &Vec<usize>| places.iter().map(|&place| input[place]).collect();
        let causes: Vec<Word> = shrunk.positions.iter().map(word_at).collect();
        write_atomically(&out, &steps.candidate(&causes[0]).pieces().concat())?;
        let texts = |cause: &Word| cause.iter().map(|&event| steps.text(event)).collect();
        Ok(ShrunkFile {
            causes: causes.iter().map(texts).collect(),
            shrunk,
            steps: input.len(),
            resumed: oracle.replayed,
            timeouts: oracle.timeouts,
            out: out.clone(),
        })
    }

    fn read(&self) -> Result<Vec<u8>, CommandError> {
        let mut bytes = Vec::new();
        let size = File::open(&self.input).and_then(|file| match file.metadata()?.len() {
            size if size > MAX_BYTES => Ok(size),
            _ => file.take(MAX_BYTES + 1).read_to_end(&mut bytes).map(|size| size as u64),
        });
        match size.map_err(CommandError::at(&self.input))? {
            ..=MAX_BYTES => Ok(bytes),
            _ => Err(CommandError::TooLarge(self.input.clone())),
        }
    }

    fn out(&self, test: &Test) -> Result<PathBuf, CommandError> {
        let named = test.command.iter().map(Path::new).filter(|path| path.is_file());
        let inputs: Vec<&Path> = named.chain([&*self.input]).collect();
        let out = self.out.clone().unwrap_or_else(|| {
            let extension = self.input.extension().unwrap_or_default();
            let beside = self.input.with_extension("shrunk").with_added_extension(extension);
            let is_usable = self.input.is_file() && check_output(&beside, &inputs).is_ok();
            if is_usable { beside } else { beside.file_name().unwrap_or_default().into() }
        });
        check_output(&out, &inputs)?;
        Ok(out)
    }
}

fn lossy<S: serde::Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&path.display())
}
