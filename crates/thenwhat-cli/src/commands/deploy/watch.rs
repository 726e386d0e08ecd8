//! `thenwhat watch`

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use thenwhat::data::Span;
use thenwhat_io::Wording;
use thenwhat_io::model_file::ModelFile;
use thenwhat_io::watch::{Notice, Options, Patience, WatchError, watch};

use crate::data_args::{EventArgs, explained};
use crate::display::{self, Out};
use crate::work::{interruption, parse_duration};

/// Follow a stream of events, and print a JSON alert as soon as a case's label is certain
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tail -f app.log | thenwhat watch model.json --expire 30m
  tail -n +1 -F orders.csv | thenwhat watch model.json --end delivered --state watch.state")]
pub struct Watch {
    /// A model saved by `learn --out`
    model: PathBuf,
    /// The events, in any format whose rows are lines
    #[arg(value_name = "DATA", default_value = "-")]
    data: PathBuf,
    /// Alert on this label; may be repeated [default: all but the model's default label]
    #[arg(long, value_name = "LABEL")]
    only: Vec<String>,
    /// Print the verdict on every case
    #[arg(long, conflicts_with = "only")]
    all: bool,
    /// A case is over after this event, or one that matches re:REGEX; may be repeated
    #[arg(long, value_name = "EVENT")]
    end: Vec<String>,
    /// End and forget a case that has had no event for this long
    #[arg(long, value_name = "TIME")]
    expire: Option<Span>,
    /// Wait this long for events that come out of order
    #[arg(long, value_name = "TIME", default_value_t = Patience::default().late)]
    late: Span,
    /// Past this many cases, end and forget the idlest
    #[arg(long, value_name = "N", default_value_t = Patience::default().max_cases)]
    max_cases: usize,
    /// Keep the state in this file, and go on from it after a restart
    #[arg(long, value_name = "FILE")]
    state: Option<PathBuf>,
    /// How often the state is saved, besides on exit
    #[arg(long, value_name = "TIME", default_value = "5s", value_parser = parse_duration)]
    save_every: Duration,
    /// With --state, end all cases when the input ends
    #[arg(long, requires = "state")]
    finish: bool,
    /// Accepted as by every command; alerts are always JSON
    #[arg(long, hide = true)]
    json: bool,
    /// Accepted as by every command; one thread reads and one matches
    #[arg(long, hide = true)]
    threads: Option<u16>,
    #[command(flatten)]
    events: EventArgs,
}

impl Watch {
    pub fn run(self, out: Out) -> Result<()> {
        let file = ModelFile::open(&self.model)?;
        let options = Options {
            reading: self.events.reading(),
            patience: Patience { late: self.late, expire: self.expire, max_cases: self.max_cases },
            end: self.end,
            only: self.only,
            all: self.all,
            state: self.state,
            save_every: self.save_every,
            finish: self.finish,
        };
        let mut notify = |notice: Notice| {
            display::note(format_args!("note: {}", notice.explain(Wording::Flags)))
        };
        match watch(&file, &self.data, &options, &*interruption()?, out, &mut notify) {
            Ok(_) => Ok(()),
            Err(WatchError::Read(error)) => Err(explained(error)),
            Err(WatchError::Output(error)) => Err(error.into()),
            Err(error) => Err(error.into()),
        }
    }
}
