//! The `thenwhat` command, as a function that the binary and the Python package both call.

mod commands;
mod data_args;
mod display;
pub mod views;
mod work;

use std::ffi::OsString;
use std::io::{self, Write};

use clap::Parser;

/// The exit status for bad input or usage.
const FAILURE: u8 = 2;

/// Runs a command line, program name first, and returns the exit status.
pub fn run(args: impl IntoIterator<Item = OsString>) -> u8 {
    let cli = match commands::Cli::try_parse_from(args) {
        Ok(cli) => cli,
        Err(usage) => {
            let _ = usage.print();
            return if usage.use_stderr() { FAILURE } else { 0 };
        }
    };
    let mut out = io::BufWriter::new(io::stdout());
    match cli.command.run(&mut out).and_then(|()| Ok(out.flush()?)) {
        Ok(()) => 0,
        Err(error) if is_closed_pipe(&error) => 0,
        Err(error) => {
            display::note(format_args!("error: {error:#}"));
            FAILURE
        }
    }
}

/// Whether the reader of our output has gone, as `head` does when it has seen enough.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
