//! Probing a test command for the orders of events that make it show a failure.

use std::ffi::OsString;
use std::path::Path;

use serde::Serialize;
use thenwhat::data::Names;
use thenwhat::oracle::{Stop, Word};
use thenwhat::query::{
    Examples, Hypothesis, ModelTeacher, Options, ProbeError, Probed, Teacher, Unfinished, probe,
};
use thenwhat::{Budget, Dataset, Event, Model};

use super::oracle::CommandOracle;
use super::process::Watch;
use super::scratch::Scratch;
use super::steps::Steps;
use super::{CommandError, End, Test};
use crate::ReadError;
use crate::model_file::ModelFile;
use crate::plain_text::read_text;
use crate::read::part::composed;

/// Reads a list of events, one a line. Blank lines and repeats are passed over.
pub fn read_events(path: &Path) -> Result<Names, ReadError> {
    let text = read_text(path)?;
    Ok(text.lines().map(str::trim).filter(|line| !line.is_empty()).map(composed).collect())
}

/// Who answers equivalence queries.
#[derive(Clone, Debug)]
pub enum Teaching {
    /// Labelled sequences. Any events that they add are used too.
    Examples(Box<Dataset>),
    /// A model of the target.
    Reference(Model),
    /// A command that gets the path of a model file. It exits 0 if the model is right, or prints
    /// a sequence on which it is wrong, one event a line, and exits 1.
    Command(Vec<OsString>),
}

/// What to probe a command with.
#[derive(Clone, Debug)]
pub struct CommandProbe {
    /// The events. A candidate file has one a line.
    pub events: Names,
    /// The name of the candidate file.
    pub name: OsString,
    /// The teacher, if there is one.
    pub teaching: Option<Teaching>,
    /// The label of the failure, for the teacher and in the model.
    pub target: String,
}

/// What the probe of a command found.
#[derive(Clone, Debug, Serialize)]
pub struct ProbedCommand {
    /// The bases, and what it took to find them.
    #[serde(flatten)]
    pub probed: Probed,
    /// How many runs were killed at the timeout, where that is not the failure.
    pub timeouts: u64,
    /// The bases as a model.
    #[serde(skip)]
    pub model: Model,
    /// The last run that did not show the failure.
    #[serde(skip)]
    pub last_miss: Option<super::Transcript>,
}

impl CommandProbe {
    /// Learns which sequences make `test` show the failure.
    pub fn run(
        &self,
        test: &Test,
        options: &Options,
        budget: &Budget,
    ) -> Result<ProbedCommand, CommandError> {
        let mut events = self.events.clone();
        let equivalence;
        let mut teacher: Option<Box<dyn Teacher<CommandError>>> = match &self.teaching {
            None => None,
            Some(Teaching::Examples(data)) => {
                Some(Box::new(Examples::of_cases(data, &self.target, &mut events)?))
            }
            Some(Teaching::Reference(model)) => {
                Some(Box::new(ModelTeacher::new(model, model.label_named(&self.target)?, &events)?))
            }
            Some(Teaching::Command(command)) => {
                equivalence = Test { here: test.here, ..Test::new(command) };
                let scratch = Scratch::new(&equivalence, "hypothesis.json".as_ref())?;
                Some(Box::new(CommandTeacher { probe: self, scratch, budget }))
            }
        };
        let steps = Steps::of_names(&events);
        let mut oracle =
            CommandOracle::new(test, &steps, Scratch::new(test, self.name.as_ref())?, budget);
        let teacher = teacher.as_deref_mut().map(|teacher| teacher as &mut dyn Teacher<_>);
        match probe(&events, &mut oracle, teacher, options, budget) {
            Ok(probed) => Ok(ProbedCommand {
                model: self.model(&probed.hypothesis, &events),
                probed,
                timeouts: oracle.timeouts,
                last_miss: oracle.last_miss,
            }),
            Err(ProbeError::Oracle(error)) => Err(error),
            Err(error) => Err(CommandError::Probe(error.into())),
        }
    }

    fn model(&self, hypothesis: &Hypothesis, events: &Names) -> Model {
        let labels = match &self.teaching {
            Some(Teaching::Examples(data)) => {
                data.labels.iter().flat_map(|labels| labels.names.iter()).collect()
            }
            Some(Teaching::Reference(model)) => model.labels.iter().map(String::as_str).collect(),
            Some(Teaching::Command(_)) | None => vec!["yes", "no"],
        };
        hypothesis.to_model(events, &self.target, labels)
    }
}

struct CommandTeacher<'a> {
    probe: &'a CommandProbe,
    scratch: Scratch<'a>,
    budget: &'a Budget,
}

impl Teacher<CommandError> for CommandTeacher<'_> {
    fn counterexample(
        &mut self,
        hypothesis: &Hypothesis,
    ) -> Result<Option<Word>, Unfinished<CommandError>> {
        let (events, budget, warden) = (&self.probe.events, self.budget, &self.scratch.warden);
        let json = ModelFile::new(self.probe.model(hypothesis, events)).to_json();
        let (_folder, command) = self.scratch.prepare(&[json.as_bytes()]).map_err(Stop::Failed)?;
        let watch = Watch { timeout: None, wanted: None, takes_stderr: false, budget, warden };
        let run = watch.run(command)?.transcript;
        let output = String::from_utf8_lossy(&run.output);
        let names = output.lines().map(str::trim).filter(|name| !name.is_empty());
        let word = names.map(|name| events.number(name).map(Event).ok_or(name));
        let problem = match (run.end, word.collect::<Result<Word, _>>()) {
            (End::Exit(0), _) => return Ok(None),
            (End::Exit(1), Ok(word)) => return Ok(Some(word)),
            (End::Exit(1), Err(name)) => format!("printed {name:?}, which is not a listed event"),
            _ => "must exit 0 if the model is right, or print a counterexample and exit 1".into(),
        };
        Err(Stop::Failed(CommandError::Teacher { problem, run: run.into() }).into())
    }
}
