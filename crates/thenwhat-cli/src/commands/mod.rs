//! The commands, in groups.

mod ask;
mod deploy;
mod papers;
mod read;
mod rules;

use clap::{CommandFactory, Subcommand};

use crate::display::Out;

type AddGroup = fn(clap::Command) -> clap::Command;

const GROUPS: [(&str, &[AddGroup]); 4] = [
    (
        "Find rules in data",
        &[read::Command::augment_subcommands, rules::Command::augment_subcommands],
    ),
    ("Put them to work", &[deploy::Command::augment_subcommands]),
    ("Find causes by running a test", &[ask::Command::augment_subcommands]),
    ("For research and teaching", &[papers::Command::augment_subcommands]),
];

const EXAMPLES: &str = "Examples:
  thenwhat learn orders.csv --report report.html
  thenwhat count orders.csv --pattern 'pay > no ship within 3d'
  thenwhat shrink script.sql --expect-output 'constraint failed' -- sqlite3 :memory: '.read {}'

For the flags of a command, use `thenwhat COMMAND --help`.
For tab completion, load the output of `thenwhat completions SHELL`.";

/// Which events, in which order, lead to this outcome?
#[derive(clap::Parser)]
#[command(name = "thenwhat", bin_name = "thenwhat", version, max_term_width = 100)]
#[command(help_template = help_template(), after_help = EXAMPLES)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

/// clap lists all commands under one heading, so the groups are written out here.
fn help_template() -> String {
    let mut template = String::from("{about}\n\n{usage-heading} {usage}");
    for (heading, parts) in GROUPS {
        template += &format!("\n\n{heading}:");
        let group = parts.iter().fold(clap::Command::default(), |group, add| add(group));
        for command in group.get_subcommands() {
            let about = command.get_about().unwrap_or_default();
            template += &format!("\n  {:10} {about}", command.get_name());
        }
    }
    template + "\n\nOptions:\n{options}{after-help}"
}

#[derive(Subcommand)]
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
    /// Print the script for tab completion in a shell
    Completions { shell: clap_complete::Shell },
}

impl Command {
    pub fn run(self, out: Out) -> anyhow::Result<()> {
        match self {
            Command::Rules(command) => command.run(out),
            Command::Read(command) => command.run(out),
            Command::Deploy(command) => command.run(out),
            Command::Ask(command) => command.run(out),
            Command::Papers(command) => command.run(out),
            Command::Completions { shell } => {
                // The generator panics if a write fails, so it is given one that cannot.
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "thenwhat", &mut script);
                Ok(out.write_all(&script)?)
            }
        }
    }
}
