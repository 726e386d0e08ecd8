//! `thenwhat count`

use anyhow::Result;
use thenwhat::Dataset;
use thenwhat::census::{Count as Counted, Tally, count_matches};
use thenwhat::data::Span;
use thenwhat::pattern::{Condition, quote};

use super::method::LeakArgs;
use crate::data_args::DataArgs;
use crate::display::{self, Out, count, percent_of, printable, row};
use crate::work::Common;

const EXAMPLES: &str = "Examples:
  thenwhat count clicks.tsv --pattern 'view > cart > pay' --funnel
  thenwhat count orders.csv --pattern 'paid > no shipped within 2d' --ids
  thenwhat count app.csv --pattern 'retry ×3 and not \"Open valve\" >> alarm' --within 10m";

/// The most labels that get a column each.
const LABEL_COLUMNS: usize = 6;

/// Count the cases in which a pattern or a rule's condition holds
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Count {
    /// `a > b` is a, later b; `a >> b` is b directly after a; join tests with `and` or `and not`
    #[arg(long, allow_hyphen_values = true)]
    pattern: Condition<String>,
    /// The most time from first step to last, such as 10m; with no times, a number of events
    #[arg(long, value_name = "TIME")]
    within: Option<Span>,
    /// The most time from one step to the next
    #[arg(long, value_name = "TIME")]
    gap: Option<Span>,
    /// Show how many cases reach each step
    #[arg(long)]
    funnel: bool,
    /// List the ids of the matching cases
    #[arg(long)]
    ids: bool,
    #[command(flatten)]
    data: DataArgs,
    #[command(flatten)]
    leaks: LeakArgs,
    #[command(flatten)]
    pub common: Common,
}

impl Count {
    pub fn run(&self, out: Out) -> Result<()> {
        let loaded = self.data.load()?;
        if let Some(fault) = loaded.label_fault() {
            display::note(format_args!("note: counting without labels, since {fault}"));
        }
        let data = self.leaks.observed(&loaded);
        let condition = self.pattern.clone().limited(self.within, self.gap);
        let counted = count_matches(&condition, &data, self.funnel, self.ids)?;
        for name in &counted.unknown_events {
            display::note(format_args!("note: no case has an event named {}", quote(name)));
        }
        if self.common.json {
            return Ok(display::json(out, &counted)?);
        }
        if let Some(ids) = &counted.ids {
            display::note(summary(&counted, &condition));
            return Ok(ids.iter().try_for_each(|id| writeln!(out, "{}", printable(id)))?);
        }
        writeln!(out, "{}", summary(&counted, &condition))?;
        if !counted.by_label.is_empty() {
            let mut rows = vec![row!["label", "cases", "matched", "share"]];
            rows.extend(counted.by_label.iter().map(|label| {
                row![
                    label.label,
                    count(label.cases),
                    count(label.matched),
                    percent_of(label.matched, label.cases)
                ]
            }));
            writeln!(out)?;
            display::table(out, "lrrr", &rows)?;
        }
        if let Some(stages) = &counted.funnel {
            writeln!(out)?;
            let stages = stages.iter().map(|stage| (stage.reached.as_str(), &stage.tally));
            print_funnel(out, &data, stages)?;
        }
        Ok(())
    }
}

fn summary(counted: &Counted, condition: &Condition<String>) -> String {
    let &Counted { cases, matched, pending, .. } = counted;
    let share = percent_of(matched, cases);
    let mut text =
        format!("{} of {} cases ({share}) match {condition}", count(matched), count(cases));
    if pending > 0 {
        text += &format!("\n{} more are pending: their deadline has not passed", count(pending));
    }
    text
}

fn print_funnel<'a>(
    out: Out,
    data: &Dataset,
    stages: impl Iterator<Item = (&'a str, &'a Tally)>,
) -> Result<()> {
    let names = data.labels.iter().flat_map(|labels| labels.names.iter()).take(LABEL_COLUMNS);
    let mut rows = vec![[row!["reached", "cases"], names.map(str::to_owned).collect()].concat()];
    rows.extend(stages.map(|(reached, tally)| {
        let shares = tally.by_label.iter().map(|&cases| percent_of(cases, tally.cases));
        [row![reached, count(tally.cases)], shares.collect()].concat()
    }));
    Ok(display::table(out, &format!("l{}", "r".repeat(rows[0].len() - 1)), &rows)?)
}
