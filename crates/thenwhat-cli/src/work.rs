//! The flags that every computing command shares: threads, time limit, Ctrl-C and progress.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::de::{DeserializeOwned, IntoDeserializer, value};
use signal_hook::consts::{SIGINT, SIGTERM};
use thenwhat::Budget;
use thenwhat::data::{Span, SpanError};

/// Work that ends sooner than this shows no progress bar.
const QUIET_TIME: Duration = Duration::from_millis(700);
const BAR_STEPS: u64 = 1000;

/// Flags of every command that computes.
#[derive(clap::Args)]
#[command(next_help_heading = "Running")]
pub struct Common {
    /// Print one JSON object and nothing else
    #[arg(long)]
    pub json: bool,
    /// Threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

impl Common {
    /// Runs `work`, and all parallel work within it, on the chosen number of threads.
    pub fn on_threads<T: Send>(&self, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        let threads = self.threads.map_or(0, usize::from);
        rayon::ThreadPoolBuilder::new().num_threads(threads).build()?.install(work)
    }
}

/// The flag of every command that searches.
#[derive(clap::Args)]
#[command(next_help_heading = "Running")]
pub struct TimeLimit {
    /// Stop after this long, such as 30s or 5m, and give the best so far
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    time_limit: Option<Duration>,
}

impl TimeLimit {
    /// A budget that starts now, ends at the limit or on Ctrl-C, and draws a bar on long work.
    ///
    /// A second Ctrl-C ends the process at once. The bar goes when the budget is dropped.
    pub fn start(&self) -> Result<Budget> {
        let interrupted = interruption()?;
        let style = ProgressStyle::with_template("{msg} {bar:30} {percent:>3}% {elapsed}")?;
        let bar =
            ProgressBar::new(BAR_STEPS).with_style(style).with_finish(ProgressFinish::AndClear);
        let started = Instant::now();
        let budget =
            Budget::default().with_cancel_flag(interrupted).with_progress(move |stage, share| {
                if started.elapsed() > QUIET_TIME {
                    bar.set_message(stage.to_owned());
                    bar.set_position((share * BAR_STEPS as f64) as u64);
                }
            });
        Ok(match self.time_limit {
            Some(limit) => budget.with_time_limit(limit),
            None => budget,
        })
    }
}

/// A flag that Ctrl-C or a request to terminate sets. A second one ends the process at once.
pub fn interruption() -> Result<Arc<AtomicBool>> {
    let interrupted = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register_conditional_default(signal, interrupted.clone())?;
        signal_hook::flag::register(signal, interrupted.clone())?;
    }
    Ok(interrupted)
}

/// A length of real time. A bare number is seconds.
pub fn parse_duration(text: &str) -> Result<Duration, SpanError> {
    Ok(Duration::from_nanos(text.parse::<Span>()?.ticks().unsigned_abs()))
}

/// Parses a flag's value as the same word is parsed in JSON and from Python.
pub fn word<T: DeserializeOwned>(text: &str) -> Result<T, value::Error> {
    T::deserialize(text.into_deserializer())
}
