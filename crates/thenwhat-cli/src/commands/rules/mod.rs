//! The commands that find rules in labelled cases and apply them.

mod count;
mod eval;
mod predict;
mod top;

use crate::display::Out;

#[derive(clap::Subcommand)]
pub enum Command {
    Predict(predict::Predict),
    Eval(eval::Eval),
    Count(count::Count),
    Top(top::Top),
}

impl Command {
    pub fn run(self, out: Out) -> anyhow::Result<()> {
        match self {
            Command::Predict(command) => command.common.on_threads(|| command.run(out)),
            Command::Eval(command) => command.common.on_threads(|| command.run(out)),
            Command::Count(command) => command.common.on_threads(|| command.run(out)),
            Command::Top(command) => command.common.on_threads(|| command.run(out)),
        }
    }
}
