//! The flags that say what test to run, and what counts as the failure.

use std::ffi::OsString;
use std::time::Duration;

use regex::bytes::{Regex, RegexBuilder};
use signal_hook::low_level::signal_name;
use thenwhat_io::command::{End, Expect, Test, Transcript};
use thenwhat_io::words::counted;

use crate::display;
use crate::work::parse_duration;

/// The test of a command.
#[derive(clap::Args)]
#[command(next_help_heading = "The test")]
pub struct TestArgs {
    /// The test. It gets the path of a candidate in place of {}, or else as its last argument.
    /// Exit 0 means that the failure shows
    #[arg(value_name = "TEST", last = true, required = true)]
    command: Vec<OsString>,
    /// The failure is this exit status
    #[arg(long, value_name = "N", group = "end")]
    expect_exit: Option<u8>,
    /// The failure is output, on stdout or stderr, that matches
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true, value_parser = parse_regex)]
    expect_output: Option<Regex>,
    /// The failure is death by this signal: a name such as SEGV, a number, or 'any'
    #[arg(long, value_name = "SIGNAL", group = "end", value_parser = parse_signal)]
    expect_signal: Option<Expect>,
    /// The failure is that the test is still running after this long
    #[arg(long, value_name = "TIME", group = "end", value_parser = parse_duration)]
    expect_timeout: Option<Duration>,
    /// Give the candidate on stdin
    #[arg(long)]
    stdin: bool,
    /// Kill a run after this long [default: 1s more than ten times the first failing run]
    #[arg(long, value_name = "TIME", conflicts_with = "expect_timeout", value_parser = parse_duration)]
    timeout: Option<Duration>,
    /// Run the test in the current folder, not in a scratch folder that mirrors it
    #[arg(long)]
    here: bool,
}

impl TestArgs {
    /// The test that these flags give.
    pub fn test(&self) -> Test {
        let end = (self.expect_exit.map(|status| Expect::Exit(status.into())))
            .or(self.expect_signal)
            .or(self.expect_timeout.map(|_| Expect::Timeout))
            .or(self.expect_output.as_ref().map(|_| Expect::Anything));
        let plain = Test::new(&self.command);
        Test {
            stdin: self.stdin,
            end: end.unwrap_or(plain.end),
            output: self.expect_output.clone(),
            timeout: self.timeout.or(self.expect_timeout),
            here: self.here,
            ..plain
        }
    }

    /// What to try, given a run that should have shown the failure and did not.
    pub fn help(&self, run: &Transcript) -> String {
        match (run.end, self.test().end) {
            (_, Expect::Anything) => "the output does not match --expect-output".into(),
            (End::TimedOut, _) => {
                "raise --timeout, or use --expect-timeout if a hang is the failure".into()
            }
            (End::Exit(126 | 127), _) => "a shell exits so when it cannot run a program; if the \
                                          path is relative, try --here"
                .into(),
            (End::Exit(status), Expect::Exit(0)) if status != 0 => format!(
                "exit 0 means \"the failure shows\"; to keep exit {status} instead, add --expect-exit {status}"
            ),
            (End::Signal(signal), Expect::Exit(_)) => {
                format!("to keep this crash, use --expect-signal {signal}")
            }
            _ => "check the --expect flags; if the failure is rare, shrink takes --flaky".into(),
        }
    }
}

/// Says so if runs were killed, since those count as not showing the failure.
pub fn note_timeouts(count: u64) {
    if count > 0 {
        let runs = counted(count, "run");
        display::note(format_args!(
            "note: {runs} timed out; if the test is just slow, set --timeout"
        ));
    }
}

fn parse_regex(text: &str) -> Result<Regex, regex::Error> {
    RegexBuilder::new(text).multi_line(true).crlf(true).build()
}

fn parse_signal(text: &str) -> Result<Expect, &'static str> {
    let name = format!("SIG{}", text.to_uppercase().trim_start_matches("SIG"));
    let is_it = |&signal: &i32| text.parse() == Ok(signal) || signal_name(signal) == Some(&name);
    match (1..=64).find(is_it) {
        None if name != "SIGANY" => Err("give a name such as SEGV or ABRT, a number, or 'any'"),
        signal => Ok(Expect::Signal(signal)),
    }
}
