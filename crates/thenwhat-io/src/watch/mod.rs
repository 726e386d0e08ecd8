//! Applying a model to a stream of text as it arrives.
//!
//! One thread, the `feed`, turns the text into rows by the same code that reads files. The
//! caller's thread hands them to a [`Monitor`], writes its verdicts as alerts, tells it how long
//! the stream has been quiet, and saves a `checkpoint` from time to time.

mod alert;
mod checkpoint;
mod feed;
mod notice;

pub use checkpoint::CheckpointError;
pub use notice::Notice;
pub use thenwhat::monitor::{Counts, Patience};

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::RecvTimeoutError;
use std::time::{Duration, Instant};

use thenwhat::data::{Names, SpanError};
use thenwhat::monitor::{Breaks, Monitor};

use self::alert::Alerts;
use self::checkpoint::Bookmark;
use self::feed::{Batch, Message};
use self::notice::Reporter;
use crate::model_file::ModelFile;
use crate::output::check_output;
use crate::read::source::Source;
use crate::read::{Note, list};
use crate::{ReadError, Reading};

/// How often a quiet stream is checked for deadlines and for a request to stop.
const TICK: Duration = Duration::from_millis(50);
/// After so many rows, an event of the model that has yet to come is worth a word.
const ROWS_COMPARED: usize = 10_000;

/// How to watch a stream. Each field is named like its flag.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// How the stream is read, where that differs from the model's data.
    pub reading: Reading,
    /// How long to wait for late events and idle cases.
    pub patience: Patience,
    /// The events after which a case is over: names, or regular expressions after `re:`.
    pub end: Vec<String>,
    /// The labels that raise an alert. If there are none, all but the model's default do.
    pub only: Vec<String>,
    /// Every verdict is an alert.
    pub all: bool,
    /// The file in which the state is kept between runs.
    pub state: Option<PathBuf>,
    /// The least time between saves of the state.
    pub save_every: Duration,
    /// The end of the input ends every case, even though the state is kept.
    pub finish: bool,
}

/// Why watching had to stop.
#[derive(Debug, thiserror::Error)]
pub enum WatchError {
    /// The stream as a whole cannot be read.
    #[error(transparent)]
    Read(#[from] ReadError),
    /// The model's limits on time do not suit the stream.
    #[error(transparent)]
    Span(#[from] SpanError),
    /// The state cannot be used or saved.
    #[error(transparent)]
    Checkpoint(#[from] CheckpointError),
    /// The model lacks a label that was asked for.
    #[error("the model has no label {0:?}; its labels are {labels}", labels = list(.1))]
    NoSuchLabel(String, Vec<String>),
    /// The alerts cannot be written.
    #[error(transparent)]
    Output(#[from] io::Error),
}

/// Watches the file at `path`, or standard input for `-`, until it ends or `stop` is set.
///
/// Each alert is written to `out` as one line of JSON, and is flushed before the state that
/// follows it is saved. So after a crash an alert may be repeated, but none is lost.
pub fn watch(
    file: &ModelFile,
    path: &Path,
    options: &Options,
    stop: &AtomicBool,
    out: &mut dyn Write,
    notify: &mut dyn FnMut(Notice),
) -> Result<Counts, WatchError> {
    let mut alerts = Alerts::new(&file.model, options, out)?;
    let (monitor, bookmark) = match &options.state {
        Some(state) => {
            check_output(state, &[path]).map_err(CheckpointError::from)?;
            checkpoint::open(state, &file.model, options.patience)?.unzip()
        }
        None => (None, None),
    };
    let reading = options.reading.over(&file.reading);
    let mut reporter = Reporter::new(notify, monitor.as_ref().map(Monitor::counts));
    if reading.lead.is_some() {
        reporter.say(Notice::Lead);
    }
    let cases_end = options.patience.expire.is_some()
        || !options.end.is_empty()
        || reading.first.is_some()
        || Breaks { idle: reading.idle, chunk: reading.chunk } != Breaks::default();
    // A file is never quiet, however slowly it is read.
    let is_live = !Source::is_regular(path);
    let warns = is_live && !cases_end && alerts.wait_for_ends();
    let bookmark = bookmark.unwrap_or_default();
    let messages = feed::start(path, reading, &options.end, bookmark.clone());
    alerts.clock = monitor.as_ref().map(|monitor| monitor.framing().clock);
    let first_events = Some(Default::default());
    let mut session =
        Session { file, options, monitor, bookmark, alerts, reporter, warns, first_events };

    let mut next_save = Instant::now() + options.save_every;
    while !stop.load(Relaxed) {
        let asked = Instant::now();
        let message = messages.recv_timeout(TICK);
        if is_live && matches!(message, Ok(Ok(Message::Rows(_))) | Err(RecvTimeoutError::Timeout)) {
            session.wait(asked.elapsed());
        }
        match message {
            Ok(Ok(Message::Rows(batch))) => session.take(*batch)?,
            Ok(Ok(Message::Notice(notice))) => session.reporter.say(notice),
            Ok(Ok(Message::CatchingUp)) | Err(RecvTimeoutError::Timeout) => {}
            Ok(Ok(Message::End)) => return session.end(),
            Ok(Err(error)) => return session.save().and(Err(error)),
            Err(RecvTimeoutError::Disconnected) => panic!("the feed ended without saying why"),
        }
        session.alerts.flush()?;
        if options.state.is_some() && Instant::now() >= next_save {
            let started = Instant::now();
            session.save()?;
            // However large the state, saving takes at most a tenth of the time.
            next_save = Instant::now() + options.save_every.max(9 * started.elapsed());
        }
    }
    session.save()?;
    Ok(session.summarise())
}

struct Session<'a> {
    file: &'a ModelFile,
    options: &'a Options,
    /// There is none until the first row has shown what the times are like.
    monitor: Option<Monitor>,
    bookmark: Bookmark,
    alerts: Alerts<'a>,
    reporter: Reporter<'a>,
    /// Whether the user is still to be told that some alerts wait for ends that may never come.
    warns: bool,
    /// The events of this run, and how many rows held them, until they are compared with the model's.
    first_events: Option<(Names, usize)>,
}

impl Session<'_> {
    fn take(&mut self, mut batch: Batch) -> Result<(), WatchError> {
        if let Some(framing) = batch.framing {
            let monitor = match &mut self.monitor {
                Some(monitor) if monitor.framing() == framing => monitor,
                Some(_) => return Err(CheckpointError::OtherFraming.into()),
                none => {
                    none.insert(Monitor::new(&self.file.model, framing, self.options.patience)?)
                }
            };
            if std::mem::take(&mut self.warns) && !batch.are_whole_cases() {
                self.reporter.say(Notice::NoEnds);
            }
            self.alerts.clock = Some(framing.clock);
            batch.feed(monitor, &mut |verdict| self.alerts.write(&verdict));
            self.reporter.keep_up(monitor.counts());
        }
        self.reporter.passed_over(&mut batch);
        if let Some((names, rows)) = &mut self.first_events {
            batch.events().for_each(|name| _ = names.intern(name));
            *rows += batch.part.lines.len();
            if *rows >= ROWS_COMPARED {
                self.compare_events();
            }
        }
        self.bookmark = batch.bookmark;
        Ok(())
    }

    fn compare_events(&mut self) {
        let seen = self.first_events.take().filter(|&(_, rows)| rows > 0);
        if let Some(note) = seen.and_then(|(names, _)| Note::lacking(&self.file.model, &names)) {
            self.reporter.say(Notice::SoFar(note));
        }
    }

    fn wait(&mut self, quiet: Duration) {
        if let Some(monitor) = &mut self.monitor {
            let ticks = quiet.as_nanos().try_into().unwrap_or(i64::MAX);
            monitor.wait(ticks, &mut |verdict| self.alerts.write(&verdict));
        }
    }

    fn end(mut self) -> Result<Counts, WatchError> {
        if let Some(monitor) = &mut self.monitor {
            let is_final = self.options.finish || self.options.state.is_none();
            let end = if is_final { Monitor::finish } else { Monitor::flush };
            end(monitor, &mut |verdict| self.alerts.write(&verdict));
        }
        self.save()?;
        Ok(self.summarise())
    }

    fn save(&mut self) -> Result<(), WatchError> {
        self.alerts.flush()?;
        if let (Some(path), Some(monitor)) = (&self.options.state, &self.monitor) {
            checkpoint::save(path, &self.bookmark, monitor.state())?;
        }
        Ok(())
    }

    fn summarise(mut self) -> Counts {
        self.compare_events();
        let counts = self.monitor.map(|monitor| monitor.counts()).unwrap_or_default();
        self.reporter.summarise(counts, self.alerts.written, self.options.patience.late);
        counts
    }
}
