//! The commands that learn by running the user's test.

mod probe;
mod shrink;
mod test_args;

use crate::display::Out;

#[derive(clap::Subcommand)]
pub enum Command {
    Shrink(shrink::Shrink),
    Probe(probe::Probe),
}

impl Command {
    pub fn run(self, out: Out) -> anyhow::Result<()> {
        match self {
            Command::Shrink(command) => command.common.on_threads(|| command.run(out)),
            Command::Probe(command) => command.common.on_threads(|| command.run(out)),
        }
    }
}
