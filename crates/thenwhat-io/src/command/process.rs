//! One run of a command, which leaves no process behind.

use std::io::{self, PipeReader, Read};
use std::process::Command;
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::thread;
use std::time::{Duration, Instant};

use process_wrap::std::{ChildWrapper, CommandWrap};
use regex::bytes::Regex;
use thenwhat::Budget;
use thenwhat::oracle::Stop;

use super::warden::Warden;
use super::{CommandError, End, Transcript};

/// The longest and the shortest wait between looks at a running command.
const LONG_PAUSE: Duration = Duration::from_millis(20);
const SHORT_PAUSE: Duration = Duration::from_micros(50);
/// How long output may trail the command's end. Only a process that left the group needs this.
const LINGER: Duration = Duration::from_millis(200);
/// Output is searched and dropped each time that it reaches this size, but for its last part.
const MAX_OUTPUT: usize = 16 << 20;
const KEPT_OUTPUT: usize = 1 << 20;

/// How a command is watched.
#[derive(Clone, Copy)]
pub struct Watch<'a> {
    pub timeout: Option<Duration>,
    /// What to look for in the output.
    pub wanted: Option<&'a Regex>,
    /// Whether standard error is part of the output, or is passed on.
    pub takes_stderr: bool,
    pub budget: &'a Budget,
    pub warden: &'a Warden,
}

/// A finished run.
pub struct Run {
    pub transcript: Transcript,
    /// Whether the output matched, or nothing was wanted of it.
    pub matched: bool,
    pub took: Duration,
}

impl Watch<'_> {
    /// Runs `command` until it ends or times out, or the budget is spent.
    pub fn run(self, command: Command) -> Result<Run, Stop<CommandError>> {
        let program = command.get_program().to_string_lossy().into_owned();
        let run = self.try_run(command);
        run.map_err(|cause| Stop::Failed(CommandError::Run { program, cause }))?.ok_or(Stop::Spent)
    }

    fn try_run(self, mut command: Command) -> io::Result<Option<Run>> {
        let shown = shell_words(&command);
        let (reader, writer) = io::pipe()?;
        if self.takes_stderr {
            command.stderr(writer.try_clone()?);
        }
        command.stdout(writer);
        let mut output = Output::new(reader, self.wanted)?;
        let started = Instant::now();
        let mut child = spawn_group(command)?;
        let group = child.id();
        self.warden.tell(group, true);
        let end = self.wait(&mut *child, &mut output, started);
        let took = started.elapsed();
        // What the command started dies with it. This fails only if nothing is left to kill.
        let _ = child.kill();
        self.warden.tell(group, false);
        let Some(end) = end? else { return Ok(None) };
        while started.elapsed() < took + LINGER && output.gather(LONG_PAUSE) {}
        output.search();
        let transcript = Transcript { command: shown, end, output: output.bytes };
        Ok(Some(Run { transcript, matched: output.wanted.is_none(), took }))
    }

    fn wait(
        self,
        child: &mut dyn ChildWrapper,
        output: &mut Output,
        started: Instant,
    ) -> io::Result<Option<End>> {
        let mut pause = SHORT_PAUSE;
        loop {
            // The output closes just before the command ends, so that is when to look often.
            let is_open = output.gather(LONG_PAUSE);
            if let Some(status) = child.try_wait()? {
                return Ok(Some(status.into()));
            } else if self.budget.is_spent() {
                return Ok(None);
            } else if self.timeout.is_some_and(|timeout| started.elapsed() >= timeout) {
                return Ok(Some(End::TimedOut));
            } else if !is_open {
                thread::sleep(pause);
                pause = LONG_PAUSE.min(pause * 2);
            }
        }
    }
}

/// Starts `command` as the leader of a new process group, where the system has those.
pub fn spawn_group(command: Command) -> io::Result<Box<dyn ChildWrapper>> {
    let mut command = CommandWrap::from(command);
    #[cfg(unix)]
    command.wrap(process_wrap::std::ProcessGroup::leader());
    #[cfg(windows)]
    command.wrap(process_wrap::std::JobObject);
    command.spawn()
}

fn shell_words(command: &Command) -> String {
    let words = std::iter::once(command.get_program()).chain(command.get_args());
    let words: Vec<_> = words.map(|word| word.to_string_lossy()).collect();
    shlex::try_join(words.iter().map(AsRef::as_ref)).unwrap_or_else(|_| words.join(" "))
}

/// What a command prints, gathered in bounded memory.
struct Output<'a> {
    chunks: Receiver<Vec<u8>>,
    bytes: Vec<u8>,
    /// What has yet to be seen in it.
    wanted: Option<&'a Regex>,
}

impl<'a> Output<'a> {
    fn new(mut pipe: PipeReader, wanted: Option<&'a Regex>) -> io::Result<Self> {
        let (sender, chunks) = sync_channel(16);
        thread::Builder::new().spawn(move || {
            let mut buffer = [0; 1 << 16];
            loop {
                match pipe.read(&mut buffer) {
                    Ok(size @ 1..) if sender.send(buffer[..size].to_vec()).is_ok() => {}
                    Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                    _ => return,
                }
            }
        })?;
        Ok(Self { chunks, bytes: Vec::new(), wanted })
    }

    /// Waits up to `patience` for more, and says whether more may still come.
    fn gather(&mut self, patience: Duration) -> bool {
        match self.chunks.recv_timeout(patience) {
            Ok(chunk) => self.bytes.extend(chunk),
            Err(error) => return error == RecvTimeoutError::Timeout,
        }
        if self.bytes.len() > MAX_OUTPUT {
            self.search();
            self.bytes.drain(..self.bytes.len() - KEPT_OUTPUT);
        }
        true
    }

    fn search(&mut self) {
        self.wanted.take_if(|wanted| wanted.is_match(&self.bytes));
    }
}
