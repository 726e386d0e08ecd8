//! Commands that look at data without learning from it.

mod inspect;

use crate::display::Out;

#[derive(clap::Subcommand)]
pub enum Command {
    Inspect(inspect::Inspect),
}

impl Command {
    pub fn run(self, out: Out) -> anyhow::Result<()> {
        match self {
            Command::Inspect(command) => command.common.on_threads(|| command.run(out)),
        }
    }
}
