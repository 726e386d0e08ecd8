//! Commands that put a saved model to work elsewhere.

mod export;
mod watch;

use crate::display::Out;

#[derive(clap::Subcommand)]
pub enum Command {
    Export(export::Export),
    Watch(Box<watch::Watch>),
}

impl Command {
    pub fn run(self, out: Out) -> anyhow::Result<()> {
        match self {
            Command::Export(command) => command.run(out),
            Command::Watch(command) => command.run(out),
        }
    }
}
