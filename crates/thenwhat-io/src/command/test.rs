//! A test command, and what counts as the failure.

use std::ffi::OsString;
use std::fmt;
use std::process::ExitStatus;
use std::time::Duration;

use regex::bytes::Regex;

/// A shell reports a child that died of signal n as this plus n.
const SHELL_SIGNALS: i32 = 128;
const LAST_SIGNAL: i32 = 31;

/// A command that says whether a candidate file shows a failure.
#[derive(Clone, Debug)]
pub struct Test {
    /// The program and its arguments. The candidate's path replaces `{}`, or else comes last.
    pub command: Vec<OsString>,
    /// Give the candidate on standard input, and add no path.
    pub stdin: bool,
    /// How the command ends when the failure shows.
    pub end: Expect,
    /// What its standard output or error must match as well.
    pub output: Option<Regex>,
    /// When a run is killed. By default that is derived from the first run, which has no limit.
    pub timeout: Option<Duration>,
    /// How many runs may go side by side.
    pub jobs: usize,
    /// Run in the current folder, not in the scratch folder that mirrors it.
    pub here: bool,
}

impl Test {
    /// A command that exits 0 when the failure shows.
    pub fn new(command: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        Self {
            command: command.into_iter().map(Into::into).collect(),
            stdin: false,
            end: Expect::Exit(0),
            output: None,
            timeout: None,
            jobs: 1,
            here: false,
        }
    }
}

/// The ways of ending that count as the failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expect {
    /// Any, since the output decides.
    Anything,
    /// This exit status.
    Exit(i32),
    /// Death by this signal, or by any, even if a shell stands between.
    Signal(Option<i32>),
    /// Still running at the timeout.
    Timeout,
}

impl Expect {
    pub(super) fn is_met_by(self, end: End) -> bool {
        let signal = match end {
            End::Signal(signal) => Some(signal),
            End::Exit(status) => status.checked_sub(SHELL_SIGNALS),
            End::TimedOut => None,
        };
        match self {
            Expect::Anything => true,
            Expect::Exit(status) => end == End::Exit(status),
            Expect::Signal(None) => {
                signal.is_some_and(|signal| (1..=LAST_SIGNAL).contains(&signal))
            }
            Expect::Signal(wanted) => signal == wanted,
            Expect::Timeout => end == End::TimedOut,
        }
    }
}

/// How a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    /// With this exit status.
    Exit(i32),
    /// By this signal.
    Signal(i32),
    /// It was killed at the timeout.
    TimedOut,
}

impl From<ExitStatus> for End {
    fn from(status: ExitStatus) -> Self {
        #[cfg(unix)]
        if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
            return End::Signal(signal);
        }
        End::Exit(status.code().unwrap_or(-1))
    }
}

impl fmt::Display for End {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            End::Exit(status) => write!(f, "exit {status}"),
            End::Signal(signal) => write!(f, "signal {signal}"),
            End::TimedOut => f.write_str("timed out"),
        }
    }
}
