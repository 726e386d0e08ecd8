//! `thenwhat recover`

use anyhow::Result;
use thenwhat::Pattern;
use thenwhat::statistical::{Options, Recovered, Score, recover};
use thenwhat_io::words::{count, counted, percent};

use super::TargetArgs;
use crate::display::{self, Out, row};
use crate::work::{Common, TimeLimit, word};

/// Read one pattern off the averages of the data, with the statistical-query learner
#[derive(clap::Args)]
#[command(after_help = "Example:
  thenwhat generate 'b > a > d > c' --events 4 --length 16 --noise 0.2 --cases 5000 > noisy.tsv
  thenwhat recover noisy.tsv --target yes --bound")]
pub struct Recover {
    /// 'centred' allows for some events being commoner; 'published' is the query of the paper
    #[arg(long, default_value = "centred", value_parser = word::<Score>)]
    score: Score,
    /// The number of steps, if it is known [default: whatever errs least]
    #[arg(long, value_name = "N")]
    length: Option<usize>,
    /// Print the tolerance and the number of cases that the paper asks for, beside those used
    #[arg(long)]
    bound: bool,
    /// The error that the bound allows
    #[arg(long, value_name = "SHARE", default_value_t = Options::default().epsilon, hide_short_help = true)]
    epsilon: f64,
    /// The chance of failure that the bound allows
    #[arg(long, value_name = "SHARE", default_value_t = Options::default().delta, hide_short_help = true)]
    delta: f64,
    /// The share of flipped labels that the bound allows; the learner need not know it
    #[arg(long, value_name = "SHARE", default_value_t = 0.0, hide_short_help = true)]
    noise: f64,
    #[command(flatten)]
    task: TargetArgs,
    #[command(flatten)]
    pub common: Common,
    #[command(flatten)]
    limit: TimeLimit,
}

impl Recover {
    pub fn run(&self, out: Out) -> Result<()> {
        let loaded = self.task.load()?;
        let Self { score, length, epsilon, delta, noise, .. } = *self;
        let options = Options { score, length, epsilon, delta, noise };
        let found = recover(&loaded.data, &self.task.target, &options, &self.limit.start()?)?;
        self.task.save(&loaded, std::slice::from_ref(&found.base))?;
        if self.common.json { Ok(display::json(out, &found)?) } else { self.print(&found, out) }
    }

    fn print(&self, found: &Recovered, out: Out) -> Result<()> {
        let (error, baseline) = (percent(found.error), percent(found.baseline_error));
        writeln!(out, "  {}\n", Pattern::gapped(&found.base))?;
        writeln!(
            out,
            "It is wrong on {error} of {}. Always giving the commoner answer is wrong on {baseline}.",
            counted(found.cases, "case")
        )?;
        if !found.complete {
            writeln!(out, "Cut short, so the pattern may go on.")?;
        } else if found.error >= found.baseline_error {
            writeln!(out, "So this pattern explains nothing; thenwhat learn tries far more.")?;
        }
        if let Some(bound) = found.bound.filter(|_| self.bound) {
            let Self { epsilon, delta, noise, .. } = self;
            writeln!(
                out,
                "\nFor {} uniform events of {} kinds, with epsilon {epsilon}, delta {delta} and noise {noise}:",
                bound.length, bound.events
            )?;
            let rows = [
                row!["", "the paper asks", "used"],
                row!["cases", format!("{:.1e}", bound.cases), count(found.cases)],
                row![
                    "tolerance",
                    format!("{:.1e}", bound.tolerance),
                    format!("{:.1e}", bound.sample_tolerance)
                ],
                row!["queries", count(bound.length * bound.events), count(found.queries)],
            ];
            display::table(out, "lrr", &rows)?;
            if let Some(margin) = found.margin {
                writeln!(out, "Each step led the next best event by at least {margin:.1e}.")?;
            }
        }
        Ok(())
    }
}
