//! `thenwhat shrink`

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use thenwhat::shrink::{Algorithm, Ending, Options};
use thenwhat_io::command::{CommandError, FileShrink, ShrunkFile, Test, Unit};
use thenwhat_io::words::counted;

use super::test_args::{TestArgs, note_timeouts};
use crate::display::{self, Out, row};
use crate::work::{Common, TimeLimit};

/// The most steps of a cause that are printed.
const SHOWN_STEPS: usize = 60;

/// Cut a failing file down to the few lines that cause the failure
#[derive(clap::Args)]
#[command(after_help = "Examples:
  thenwhat shrink crash.log -- ./still-fails.sh
  thenwhat shrink load.sql --stdin --expect-output 'UNIQUE constraint' -- sqlite3
  thenwhat shrink input.txt --all --expect-signal SEGV -- ./parser --strict {}")]
pub struct Shrink {
    /// The file that shows the failure; it is never changed
    file: PathBuf,
    /// Find every distinct minimal cause, and say whether there can be more
    #[arg(long)]
    all: bool,
    /// The failure shows only on some runs
    #[arg(long)]
    flaky: bool,
    /// Also try removing all nearby pairs and triples, at the cost of more runs
    #[arg(long)]
    thorough: bool,
    /// What to remove: lines, words or characters
    #[arg(long, default_value = "lines")]
    unit: Unit,
    /// Where the best result so far is kept [default: FILE with .shrunk before its extension]
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Run this many tests side by side; the result is the same
    #[arg(long, short, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=256))]
    jobs: u16,
    /// Stop after this many runs of the test
    #[arg(long, value_name = "N")]
    max_tests: Option<u64>,
    /// With --all, the most runs to spend on proving that there is no further cause
    #[arg(long, value_name = "N", default_value_t = Options::default().max_proof, hide_short_help = true)]
    max_proof: usize,
    /// Start over rather than resume an interrupted shrink
    #[arg(long)]
    fresh: bool,
    /// 'published' is the Shrink of Matsumoto and Shinohara, which takes one run for each line
    #[arg(long, value_name = "NAME", default_value = "adaptive", value_parser = ["adaptive", "published"], hide_short_help = true)]
    algorithm: String,
    /// The seed of the few random choices
    #[arg(long, value_name = "N", default_value_t = 0, hide_short_help = true)]
    seed: u64,
    #[command(flatten)]
    test: TestArgs,
    #[command(flatten)]
    pub common: Common,
    #[command(flatten)]
    limit: TimeLimit,
}

impl Shrink {
    pub fn run(&self, out: Out) -> Result<()> {
        let options = Options {
            algorithm: if self.algorithm == "published" {
                Algorithm::Published
            } else {
                Algorithm::Adaptive
            },
            all: self.all,
            flaky: self.flaky,
            thorough: self.thorough,
            max_tests: self.max_tests,
            max_proof: self.max_proof,
            seed: self.seed,
        };
        let test = Test { jobs: self.jobs.into(), ..self.test.test() };
        let job = FileShrink {
            input: self.file.clone(),
            unit: self.unit,
            out: self.out.clone(),
            resume: !self.fresh,
        };
        let found =
            job.run(&test, &options, &self.limit.start()?).map_err(|error| match &error {
                CommandError::NoFailure { last, .. } => {
                    anyhow!("{error}\nhelp: {}", self.test.help(last))
                }
                _ => error.into(),
            })?;
        self.note(&found);
        if self.common.json { Ok(display::json(out, &found)?) } else { self.print(&found, out) }
    }

    fn note(&self, found: &ShrunkFile) {
        if found.resumed > 0 {
            display::note(format_args!(
                "note: resumed after {}; --fresh starts over",
                counted(found.resumed, "run")
            ));
        }
        note_timeouts(found.timeouts);
        if let Some(rate) = found.shrunk.flaky_rate.filter(|_| !self.flaky) {
            display::note(format_args!(
                "note: the test is flaky: the failure shows on about {:.0}% of runs; --flaky would save some",
                100.0 * rate
            ));
        }
        if found.causes[0].is_empty() && found.steps > 0 {
            display::note(
                "note: the failure shows even on an empty file; does the test read the candidate? Write {} where its path goes",
            );
        }
    }

    fn print(&self, found: &ShrunkFile, out: Out) -> Result<()> {
        let noun = self.unit.noun();
        for (index, (cause, places)) in found.causes.iter().zip(&found.shrunk.positions).enumerate()
        {
            let title = if self.all { format!("Cause {}", index + 1) } else { "Cause".into() };
            writeln!(
                out,
                "{title}: {} of {}",
                display::count(cause.len()),
                counted(found.steps, noun)
            )?;
            let steps = places.iter().zip(cause).take(SHOWN_STEPS);
            display::table(
                out,
                "rl",
                &steps.map(|(place, text)| row![place + 1, text]).collect::<Vec<_>>(),
            )?;
            if cause.len() > SHOWN_STEPS {
                writeln!(out, "  and {} more", display::count(cause.len() - SHOWN_STEPS))?;
            }
            writeln!(out)?;
        }
        let minimal = match found.shrunk.flaky_rate {
            Some(_) => format!("Very likely, no single {noun} can go"),
            None => format!("No single {noun} can go"),
        };
        let conclusion = match found.shrunk.ending {
            Ending::Proved if self.all => format!("{minimal}, and there is no other cause."),
            Ending::Proved => format!("{minimal}."),
            Ending::CutShort => "Cut short, so more may go. The same command resumes.".into(),
            Ending::ProofTooLong => format!(
                "{minimal}. There may be other causes: a proof takes more than --max-proof."
            ),
            Ending::NotMonotone => {
                format!("{minimal}. There may be other causes, since extra {noun}s can hide one.")
            }
            Ending::Unrepeatable => {
                "Stopped early: shorter files showed the failure once and never again.".into()
            }
        };
        let saved = display::printable(&found.out.to_string_lossy());
        Ok(writeln!(
            out,
            "{conclusion}\n{} of the test. Saved to {saved}",
            counted(found.shrunk.tests, "run")
        )?)
    }
}
