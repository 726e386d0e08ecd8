//! The commands, in groups.

mod ask;
mod deploy;
mod papers;
mod read;
mod rules;

use crate::display::Out;

#[derive(clap::Subcommand)]
pub enum Command {
    #[command(flatten)]
    Rules(rules::Command),
    #[command(flatten)]
    Read(read::Command),
    #[command(flatten)]
    Deploy(deploy::Command),
    #[command(flatten)]
    Ask(ask::Command),
    #[command(flatten)]
    Papers(papers::Command),
}

impl Command {
    pub fn run(self, out: Out) -> anyhow::Result<()> {
        match self {
            Command::Rules(command) => command.run(out),
            Command::Read(command) => command.run(out),
            Command::Deploy(command) => command.run(out),
            Command::Ask(command) => command.run(out),
            Command::Papers(command) => command.run(out),
        }
    }
}
