//! The answers so far, kept on disk so that an interrupted shrink need not repeat them.
//!
//! A shrink is a function of its answers, so replaying them brings it to where it stopped.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_128;

use super::steps::Steps;
use super::{CommandError, Test};

const HEADING: &str = "thenwhat shrink journal";
/// A file with one of these extensions is taken to be part of the test, not something it writes.
const SCRIPTS: [&str; 9] = ["sh", "bash", "py", "js", "mjs", "rb", "pl", "awk", "jar"];

/// What one run said.
#[derive(Clone, Copy)]
pub struct Answer {
    pub shows: bool,
    pub took: Duration,
}

/// A file with one line for each run.
pub struct Journal {
    path: PathBuf,
    file: File,
    /// The answers of earlier runs that have yet to be replayed, by the hash of the candidate.
    earlier: HashMap<u128, VecDeque<Answer>>,
}

impl Journal {
    /// Opens the journal at `path`. Its answers are kept if `resume` is set and they are about
    /// the same test and steps. A file that is no journal is left alone, and gives `None`.
    pub fn open(
        path: PathBuf,
        test: &Test,
        steps: &Steps,
        resume: bool,
    ) -> Result<Option<Self>, CommandError> {
        let old = fs::read(&path).unwrap_or_default();
        if !old.is_empty() && !old.starts_with(HEADING.as_bytes()) {
            return Ok(None);
        }
        let heading =
            format!("{HEADING} {:032x} {:032x}\n", fingerprint(test), steps.fingerprint());
        let old = String::from_utf8_lossy(&old);
        let lines = old.strip_prefix(&heading).filter(|_| resume).unwrap_or_default();
        // A last line that was cut off is dropped.
        let lines = &lines[..lines.rfind('\n').map_or(0, |end| end + 1)];
        let mut earlier: HashMap<_, VecDeque<_>> = HashMap::default();
        for (key, answer) in lines.lines().filter_map(parse) {
            earlier.entry(key).or_default().push_back(answer);
        }
        let rewrite = || -> io::Result<File> {
            let mut file = File::create(&path)?;
            file.write_all([&heading, lines].concat().as_bytes()).map(|()| file)
        };
        let file = rewrite().map_err(CommandError::at(&path))?;
        Ok(Some(Self { path, file, earlier }))
    }

    /// How many answers have yet to be replayed.
    pub fn waiting(&self) -> u64 {
        self.earlier.values().map(|answers| answers.len() as u64).sum()
    }

    /// The next earlier answer about the candidate with this hash.
    pub fn replay(&mut self, key: u128) -> Option<Answer> {
        self.earlier.get_mut(&key)?.pop_front()
    }

    pub fn record(&mut self, key: u128, answer: Answer) -> Result<(), CommandError> {
        let line = format!("{key:032x} {} {}\n", answer.shows, answer.took.as_micros());
        self.file.write_all(line.as_bytes()).map_err(CommandError::at(&self.path))
    }

    /// Removes the journal, since there is nothing left to resume.
    pub fn discard(self) {
        let _ = fs::remove_file(self.path);
    }
}

fn parse(line: &str) -> Option<(u128, Answer)> {
    let mut fields = line.split(' ');
    let key = u128::from_str_radix(fields.next()?, 16).ok()?;
    let shows = fields.next()?.parse().ok()?;
    Some((key, Answer { shows, took: Duration::from_micros(fields.next()?.parse().ok()?) }))
}

/// A hash of all that the answers depend on, as far as can be told from outside.
fn fingerprint(test: &Test) -> u128 {
    let is_code = |&(index, path): &(usize, &Path)| {
        index == 0
            || path.extension().is_some_and(|found| SCRIPTS.iter().any(|&known| found == known))
    };
    let code = test.command.iter().map(Path::new).enumerate().filter(is_code);
    let edited: Vec<_> = code.map(|(_, path)| path.metadata().ok()?.modified().ok()).collect();
    let settings = (Test { jobs: 1, ..test.clone() }, std::env::current_dir().ok(), edited);
    xxh3_128(format!("{settings:?}").as_bytes())
}
