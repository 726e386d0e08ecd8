//! Answering membership queries by running the test.

use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use thenwhat::oracle::{Asked, Oracle, Stop, Word};
use thenwhat::{Budget, Event};

use super::journal::{Answer, Journal};
use super::process::{Run, Watch};
use super::scratch::Scratch;
use super::steps::Steps;
use super::{CommandError, End, Expect, Test, Transcript};
use crate::output::write_atomically;

/// A run may take this many times as long as the first, and this much more.
const TIMEOUT_FACTOR: u32 = 10;
const TIMEOUT_SLACK: Duration = Duration::from_secs(1);
/// A result of this many steps is saved no more often than this.
const LONG_RESULT: usize = 50_000;
const SAVE_INTERVAL: Duration = Duration::from_secs(2);

/// A test command as an [`Oracle`].
pub struct CommandOracle<'a> {
    test: &'a Test,
    steps: &'a Steps,
    scratch: Scratch<'a>,
    budget: &'a Budget,
    timeout: Option<Duration>,
    /// A best result that has yet to be saved.
    unsaved: Option<Word>,
    saved_at: Option<Instant>,
    /// Where the best result so far is saved.
    pub out: Option<&'a Path>,
    pub journal: Option<Journal>,
    /// How many answers came from the journal.
    pub replayed: u64,
    /// How many runs were killed at the timeout, unless that is the failure.
    pub timeouts: u64,
    /// The latest run that did not show the failure.
    pub last_miss: Option<Transcript>,
}

impl<'a> CommandOracle<'a> {
    pub fn new(test: &'a Test, steps: &'a Steps, scratch: Scratch<'a>, budget: &'a Budget) -> Self {
        Self {
            test,
            steps,
            scratch,
            budget,
            timeout: test.timeout,
            saved_at: None,
            unsaved: None,
            out: None,
            journal: None,
            replayed: 0,
            timeouts: 0,
            last_miss: None,
        }
    }

    /// The answer for each of `words`: from the journal, or else from runs side by side.
    fn answer(&mut self, words: &[impl AsRef<[Event]>]) -> Asked<Vec<bool>, Self> {
        let (mut answers, mut trials, mut commands) = (vec![false; words.len()], vec![], vec![]);
        for (index, word) in words.iter().enumerate() {
            let candidate = self.steps.candidate(word.as_ref());
            let key = candidate.key();
            if let Some(answer) = self.journal.as_mut().and_then(|journal| journal.replay(key)) {
                self.replayed += 1;
                answers[index] = self.accept(answer);
            } else {
                let (folder, command) =
                    self.scratch.prepare(&candidate.pieces()).map_err(Stop::Failed)?;
                trials.push((index, key, folder));
                commands.push(command);
            }
        }
        if !trials.is_empty() {
            self.save().map_err(Stop::Failed)?;
        }
        let watch = Watch {
            timeout: self.timeout,
            wanted: self.test.output.as_ref(),
            takes_stderr: true,
            budget: self.budget,
            warden: &self.scratch.warden,
        };
        let runs: Vec<_> = thread::scope(|scope| {
            let start = |command| scope.spawn(move || watch.run(command));
            let running: Vec<_> = commands.into_iter().map(start).collect();
            running.into_iter().map(|run| run.join().expect("a run does not panic")).collect()
        });
        // Every finished run is recorded, even if one beside it was broken off.
        let mut stop = None;
        for ((index, key, _folder), run) in trials.into_iter().zip(runs) {
            match run.and_then(|run| self.record(key, run).map_err(Stop::Failed)) {
                Ok(shows) => answers[index] = shows,
                Err(cause) => stop = Some(cause),
            }
        }
        stop.map_or(Ok(answers), Err)
    }

    fn record(&mut self, key: u128, run: Run) -> Result<bool, CommandError> {
        let end = run.transcript.end;
        let answer = Answer { shows: run.matched && self.test.end.is_met_by(end), took: run.took };
        self.timeouts += u64::from(end == End::TimedOut && self.test.end != Expect::Timeout);
        if !answer.shows {
            self.last_miss = Some(run.transcript);
        }
        self.journal.as_mut().map_or(Ok(()), |journal| journal.record(key, answer))?;
        Ok(self.accept(answer))
    }

    fn accept(&mut self, answer: Answer) -> bool {
        // A run that shows the failure has done all its work, where another may have quit early.
        if answer.shows {
            self.timeout.get_or_insert(answer.took * TIMEOUT_FACTOR + TIMEOUT_SLACK);
        }
        answer.shows
    }

    /// Saves the best result. Doing so only ahead of a real run spares a replay the writing, and
    /// keeps it from replacing the saved result with an earlier one.
    fn save(&mut self) -> Result<(), CommandError> {
        let is_fresh = self.saved_at.is_some_and(|saved_at| saved_at.elapsed() < SAVE_INTERVAL);
        let due = self.unsaved.take_if(|best| best.len() < LONG_RESULT || !is_fresh);
        if let Some((best, out)) = due.zip(self.out) {
            write_atomically(out, &self.steps.candidate(&best).pieces().concat())?;
            self.saved_at = Some(Instant::now());
        }
        Ok(())
    }
}

impl Oracle for CommandOracle<'_> {
    type Error = CommandError;

    fn ask(&mut self, word: &[Event]) -> Asked<bool, Self> {
        Ok(self.answer(&[word])?[0])
    }

    fn width(&self) -> usize {
        self.test.jobs.max(1)
    }

    fn ask_all(&mut self, words: &[Word]) -> Asked<Vec<bool>, Self> {
        self.answer(words)
    }

    fn keep(&mut self, best: &[Event]) {
        self.unsaved = Some(best.to_vec());
    }

    fn text(&self, event: Event) -> String {
        self.steps.text(event)
    }
}
