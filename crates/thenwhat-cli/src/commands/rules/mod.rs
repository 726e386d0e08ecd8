//! The commands that find rules in labelled cases and apply them.

mod count;
mod eval;
mod explain;
mod learn;
mod method;
mod predict;
mod report;
mod top;

use crate::display::Out;

#[derive(clap::Subcommand)]
pub enum Command {
    Learn(learn::Learn),
    Top(top::Top),
    Count(count::Count),
    Predict(predict::Predict),
    Eval(eval::Eval),
    Explain(explain::Explain),
    Report(report::Report),
}

impl Command {
    pub fn run(self, out: Out) -> anyhow::Result<()> {
        match self {
            Command::Learn(command) => command.common.on_threads(|| command.run(out)),
            Command::Explain(command) => command.common.on_threads(|| command.run(out)),
            Command::Report(command) => command.common.on_threads(|| command.run(out)),
            Command::Predict(command) => command.common.on_threads(|| command.run(out)),
            Command::Eval(command) => command.common.on_threads(|| command.run(out)),
            Command::Count(command) => command.common.on_threads(|| command.run(out)),
            Command::Top(command) => command.common.on_threads(|| command.run(out)),
        }
    }
}
