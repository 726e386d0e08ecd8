//! Reserved.

use crate::display::Out;

#[derive(clap::Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self, _: Out) -> anyhow::Result<()> {
        match self {}
    }
}
