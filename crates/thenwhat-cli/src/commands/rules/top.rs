//! `thenwhat top`

use anyhow::Result;
use serde_json::json;
use thenwhat::data::Span;
use thenwhat::search::{Search, SimdLevel};

use crate::data_args::DataArgs;
use crate::display::{self, Out};
use crate::work::{Common, TimeLimit};

/// List the exact best patterns for a label
#[derive(clap::Args)]
pub struct Top {
    /// The label to tell from the rest
    #[arg(long, value_name = "LABEL", allow_hyphen_values = true)]
    target: String,
    /// How many patterns to list
    #[arg(short, default_value_t = Search::default().k)]
    k: usize,
    /// The most steps in a pattern
    #[arg(long, value_name = "N", default_value_t = Search::default().max_length)]
    max_length: usize,
    /// Also list patterns that score no higher than one of their own subsequences
    #[arg(long)]
    redundant: bool,
    /// The most time from first step to last, such as 10m; with no times, a number of events
    #[arg(long, value_name = "TIME")]
    within: Option<Span>,
    /// The vector instructions to use [default: the widest that the processor has]
    #[arg(long, value_name = "NAME", hide_short_help = true)]
    simd: Option<SimdLevel>,
    #[command(flatten)]
    data: DataArgs,
    #[command(flatten)]
    pub common: Common,
    #[command(flatten)]
    limit: TimeLimit,
}

impl Top {
    pub fn run(&self, out: Out) -> Result<()> {
        let data = self.data.load_labelled()?.data;
        let search = Search {
            k: self.k,
            max_length: self.max_length,
            redundant: self.redundant,
            window: self.within,
            simd: self.simd.unwrap_or_default(),
            ..Search::default()
        };
        let t = std::time::Instant::now();
        let top = search.run(&data, &self.target, &self.limit.start()?)?;
        display::note(format_args!("{:?}", t.elapsed()));
        let patterns: Vec<_> = top.patterns.iter().map(|found| json!({"steps": found.pattern.events().collect::<Vec<_>>(), "score": found.score, "tp": found.support.tp, "fp": found.support.fp})).collect();
        Ok(display::json(out, &json!({"proved": top.is_proved(), "patterns": patterns}))?)
    }
}
