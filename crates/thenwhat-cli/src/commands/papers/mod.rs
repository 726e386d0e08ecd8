//! The commands that carry out the rest of the two papers.

mod automata;
mod generate;
mod recover;
mod reduce;
mod solve;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use thenwhat::{Condition, Model};
use thenwhat_io::Loaded;
use thenwhat_io::bases_file::bases_file;
use thenwhat_io::model_file::ModelFile;
use thenwhat_io::output::check_output;

use crate::data_args::DataArgs;
use crate::display::Out;

#[derive(clap::Subcommand)]
pub enum Command {
    Generate(generate::Generate),
    Solve(solve::Solve),
    Recover(recover::Recover),
    Reduce(reduce::Reduce),
    Automaton(automata::Automaton),
    Compare(automata::Compare),
}

impl Command {
    pub fn run(self, out: Out) -> Result<()> {
        match self {
            Command::Generate(command) => command.common.on_threads(|| command.run(out)),
            Command::Solve(command) => command.common.on_threads(|| command.run(out)),
            Command::Recover(command) => command.common.on_threads(|| command.run(out)),
            Command::Reduce(command) => command.common.on_threads(|| command.run(out)),
            Command::Automaton(command) => command.common.on_threads(|| command.run(out)),
            Command::Compare(command) => command.common.on_threads(|| command.run(out)),
        }
    }
}

/// The flags of a command that finds bases for one label.
#[derive(clap::Args)]
struct TargetArgs {
    /// The label to tell from the rest
    #[arg(long, value_name = "LABEL", allow_hyphen_values = true)]
    target: String,
    /// Save the result as a model for predict
    #[arg(long, short, value_name = "MODEL")]
    out: Option<PathBuf>,
    #[command(flatten)]
    data: DataArgs,
}

impl TargetArgs {
    fn load(&self) -> Result<Loaded> {
        self.out.iter().try_for_each(|path| check_output(path, &self.data.inputs()))?;
        self.data.load_labelled()
    }

    /// Saves the union of `bases`, if that was asked for.
    fn save(&self, loaded: &Loaded, bases: &[Vec<String>]) -> Result<()> {
        let Some(path) = &self.out else { return Ok(()) };
        Ok(bases_file(loaded, &self.target, bases).save(path)?)
    }
}

/// The model in the file that `text` names or, if there is none, the rule that it spells.
fn model_or_rule(text: &str) -> Result<Model> {
    let path = Path::new(text);
    if path.is_file() || path.extension().is_some_and(|extension| extension == "json") {
        return Ok(ModelFile::open(path)?.model);
    }
    let rule = text.parse::<Condition<String>>();
    Ok(Model::any_of([rule.with_context(|| format!("{text:?} is neither a file nor a rule"))?]))
}
