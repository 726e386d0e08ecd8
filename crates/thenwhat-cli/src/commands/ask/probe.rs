//! `thenwhat probe`

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use thenwhat::Pattern;
use thenwhat::query::{Algorithm, Ending, Form, Options, Probed};
use thenwhat_io::Reading;
use thenwhat_io::command::{CommandProbe, Teaching, read_events};
use thenwhat_io::model_file::ModelFile;
use thenwhat_io::output::check_output;
use thenwhat_io::words::counted;

use super::test_args::{TestArgs, note_timeouts};
use crate::data_args::explained;
use crate::display::{self, Out};
use crate::work::{Common, TimeLimit, word};

/// Learn which orders of events make a test fail, with no failing example
#[derive(clap::Args)]
#[command(after_help = "Examples:
  thenwhat probe --events calls.txt -- ./fails.sh
  thenwhat probe --events calls.txt --examples runs.tsv --target crash --out model.json -- ./fails.sh")]
pub struct Probe {
    /// The events that the test takes, one a line
    #[arg(long, value_name = "FILE")]
    events: PathBuf,
    /// Without a teacher, patterns of more events than this may be missed
    #[arg(long, value_name = "B", default_value_t = Options::default().max_length)]
    max_length: usize,
    /// 'union' if the failure needs any one of the patterns, or 'intersection' if it needs all
    #[arg(long, default_value = "union", value_parser = word::<Form>)]
    form: Form,
    /// Save the result as a model for predict
    #[arg(long, short, value_name = "MODEL")]
    out: Option<PathBuf>,
    /// Stop after this many runs of the test
    #[arg(long, value_name = "N", default_value_t = 20_000)]
    max_tests: u64,
    /// 'learn-1' and 'learn-star' are LEARN_1 and LEARN_* as published
    #[arg(long, value_name = "NAME", default_value = "auto", value_parser = word::<Algorithm>, hide_short_help = true)]
    algorithm: Algorithm,
    /// The seed of the random sequences that check the result
    #[arg(long, value_name = "N", default_value_t = 0, hide_short_help = true)]
    seed: u64,
    /// Labelled sequences that the result must agree with
    #[arg(long, value_name = "DATA", group = "teacher", help_heading = "A teacher")]
    examples: Option<PathBuf>,
    /// A model that the result must be equivalent to
    #[arg(long, value_name = "MODEL", group = "teacher", help_heading = "A teacher")]
    reference: Option<PathBuf>,
    /// A command that gets a model file. It exits 0 if that is right, or prints a counterexample,
    /// one event a line, and exits 1
    #[arg(long, value_name = "COMMAND", group = "teacher", help_heading = "A teacher")]
    equivalence: Option<String>,
    /// The label of the failure
    #[arg(
        long,
        value_name = "LABEL",
        default_value = "yes",
        allow_hyphen_values = true,
        help_heading = "A teacher"
    )]
    target: String,
    #[command(flatten)]
    test: TestArgs,
    #[command(flatten)]
    pub common: Common,
    #[command(flatten)]
    limit: TimeLimit,
}

impl Probe {
    pub fn run(&self, out: Out) -> Result<()> {
        let test = self.test.test();
        if let Some(path) = &self.out {
            let named = test.command.iter().map(PathBuf::from).filter(|path| path.is_file());
            let given = [&self.events].into_iter().chain(&self.examples).chain(&self.reference);
            check_output(path, &named.chain(given.cloned()).collect::<Vec<_>>())?;
        }
        let job = CommandProbe {
            events: read_events(&self.events)?,
            name: Path::new("candidate")
                .with_extension(self.events.extension().unwrap_or_default())
                .into(),
            teaching: self.teaching()?,
            target: self.target.clone(),
        };
        let found = job.run(&test, &self.options(), &self.limit.start()?)?;
        note_timeouts(found.timeouts);
        let saw_nothing = found.probed.bases.is_empty() && found.probed.contradiction.is_none();
        if let Some(run) = found.last_miss.as_ref().filter(|_| saw_nothing) {
            display::note(format_args!(
                "note: no run showed the failure; the last was\n{run}\nhelp: {}",
                self.test.help(run)
            ));
        }
        if let Some(path) = &self.out {
            ModelFile::new(found.model.clone()).save(path)?;
        }
        if self.common.json { Ok(display::json(out, &found)?) } else { print(&found.probed, out) }
    }

    fn options(&self) -> Options {
        Options {
            algorithm: self.algorithm,
            form: self.form,
            max_length: self.max_length,
            max_tests: Some(self.max_tests),
            seed: self.seed,
            ..Options::default()
        }
    }

    fn teaching(&self) -> Result<Option<Teaching>> {
        Ok(if let Some(path) = &self.examples {
            let loaded = thenwhat_io::read(std::slice::from_ref(path), &Reading::default());
            Some(Teaching::Examples(
                loaded.and_then(|loaded| loaded.labelled()).map_err(explained)?.data.into(),
            ))
        } else if let Some(path) = &self.reference {
            Some(Teaching::Reference(ModelFile::open(path)?.model))
        } else if let Some(line) = &self.equivalence {
            let words =
                shlex::split(line).context("--equivalence has a quote that is not closed")?;
            Some(Teaching::Command(words.into_iter().map(Into::into).collect()))
        } else {
            None
        })
    }
}

fn print(probed: &Probed, out: Out) -> Result<()> {
    let heading = match (probed.form, probed.bases.len()) {
        (Form::Union, 0) if probed.contradiction.is_some() => {
            "The failure shows on the sequence below, but more events can hide it."
        }
        (Form::Union, 0) => "No sequence was found to show the failure.",
        (Form::Intersection, 0) => "The failure was not found to need any event.",
        (_, 1) => "The failure shows on sequences that contain",
        (Form::Union, _) => "The failure shows on sequences that contain any of",
        (Form::Intersection, _) => "The failure shows on sequences that contain all of",
    };
    writeln!(out, "{heading}")?;
    probed.bases.iter().try_for_each(|base| writeln!(out, "  {}", Pattern::gapped(base)))?;
    writeln!(out, "\nProved: {}.\nAssumed: {}.", probed.proved, probed.assumed.join("; "))?;
    if let Some(sequence) = &probed.contradiction {
        let sequence = Pattern::gapped(sequence).to_string();
        writeln!(out, "The answer that does not fit is for: {sequence:.300}")?;
    }
    match probed.ending {
        Ending::CutShort => writeln!(out, "Cut short by --max-tests, --time-limit or Ctrl-C.")?,
        Ending::TooLarge => writeln!(
            out,
            "A proof would take too many questions; a teacher such as --examples avoids them."
        )?,
        Ending::Proved | Ending::Contradicted => {}
    }
    Ok(writeln!(out, "{} of the test.", counted(probed.tests, "run"))?)
}
