//! `thenwhat top`

use anyhow::Result;
use thenwhat::data::Span;
use thenwhat::search::{Search, SimdLevel};
use thenwhat_io::report;
use thenwhat_io::study::{self, MeasureKind, Query};

use super::method::MethodArgs;
use super::report::ReportArgs;
use crate::data_args::DataArgs;
use crate::display::{self, Out};
use crate::views;
use crate::work::{Common, TimeLimit, word};

const EXAMPLES: &str = "Examples:
  thenwhat top visits.tsv --target purchase
  thenwhat top orders.csv --target refunded --within 2d --measure precision --min-support 50";

/// List the exact best patterns for a label
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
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
    /// difference (tp/P - fp/N), chi-squared, information-gain or precision
    #[arg(long, value_parser = word::<MeasureKind>, default_value = "difference")]
    measure: MeasureKind,
    /// With --measure precision, the fewest target cases of a pattern [default: 20]
    #[arg(long, value_name = "N")]
    min_support: Option<u64>,
    /// The most time from first step to last, such as 10m; with no times, a number of events
    #[arg(long, value_name = "TIME")]
    within: Option<Span>,
    /// The most time from one step to the next
    #[arg(long, value_name = "TIME")]
    gap: Option<Span>,
    /// Also try steps that follow directly, as in a >> b
    #[arg(long)]
    direct: bool,
    /// Whether to search again and measure on held-out cases [default: true unless --redundant]
    #[arg(long, value_name = "BOOL", help_heading = "Checking")]
    check: Option<bool>,
    /// The vector instructions to use [default: the widest that the processor has]
    #[arg(long, value_name = "NAME", hide_short_help = true)]
    simd: Option<SimdLevel>,
    #[command(flatten)]
    page: ReportArgs,
    #[command(flatten)]
    data: DataArgs,
    #[command(flatten)]
    method: MethodArgs,
    #[command(flatten)]
    pub common: Common,
    #[command(flatten)]
    limit: TimeLimit,
}

impl Top {
    pub fn run(&self, out: Out) -> Result<()> {
        let &Self {
            k,
            max_length,
            redundant,
            measure,
            min_support,
            within,
            gap,
            direct,
            check,
            ..
        } = self;
        let (target, simd) = (self.target.clone(), self.simd.unwrap_or_default());
        let query = Query {
            target,
            k,
            max_length,
            redundant,
            measure,
            min_support,
            within,
            gap,
            direct,
            check,
            simd,
        };
        self.page.check(&self.data.inputs(), None)?;
        let (loaded, method) = (self.data.load_labelled()?, self.method.method());
        let listing = study::top(&loaded, &query, method, &self.limit.start()?)?;
        self.page.write(method, |options| report::of_listing(&listing, &loaded, options))?;
        Ok(if self.common.json {
            display::json(out, &listing)
        } else {
            views::listing(out, &listing)
        }?)
    }
}
