//! `thenwhat solve`

use anyhow::Result;
use thenwhat::consistency::{Engine, Options, Solved, Status, solve};
use thenwhat::oracle::spelled;
use thenwhat::{Dataset, Pattern};
use thenwhat_io::words::counted;

use super::TargetArgs;
use crate::display::{self, Out, row};
use crate::work::{Common, TimeLimit, word};

/// The most cases of a conflict that are printed, and the most characters of each.
const SHOWN_CASES: usize = 20;
const SHOWN_WIDTH: usize = 70;

/// Find the fewest and shortest patterns that fit the data exactly, or prove that none do
#[derive(clap::Args)]
#[command(after_help = "Examples:
  thenwhat solve cases.tsv --target yes --bases 3 --time-limit 1m
  thenwhat reduce cnf formula.cnf | thenwhat solve - --target yes")]
pub struct Solve {
    /// The most patterns. A case has the target label if it contains any of them
    #[arg(long, value_name = "K", default_value_t = Options::default().bases)]
    bases: usize,
    /// Stop at the first fit, rather than go on to the fewest and shortest patterns
    #[arg(long)]
    any: bool,
    /// 'direct' for the direct search, 'sat' for the SAT solver, or 'auto' for both in turn
    #[arg(long, default_value = "auto", value_parser = word::<Engine>, hide_short_help = true)]
    engine: Engine,
    #[command(flatten)]
    task: TargetArgs,
    #[command(flatten)]
    pub common: Common,
    #[command(flatten)]
    limit: TimeLimit,
}

impl Solve {
    pub fn run(&self, out: Out) -> Result<()> {
        let loaded = self.task.load()?;
        let options = Options { bases: self.bases, engine: self.engine, minimise: !self.any };
        let solved = solve(&loaded.data, &self.task.target, &options, &self.limit.start()?)?;
        if solved.status == Status::Found {
            self.task.save(&loaded, &solved.bases)?;
        }
        if self.common.json {
            let mut json = serde_json::to_value(&solved)?;
            json["conflict"] = solved.conflict.iter().map(|&case| loaded.data.id(case)).collect();
            Ok(display::json(out, &json)?)
        } else {
            self.print(&solved, &loaded.data, out)
        }
    }

    fn print(&self, solved: &Solved, data: &Dataset, out: Out) -> Result<()> {
        let allowed = if self.bases == 1 {
            "single pattern".into()
        } else {
            format!("set of up to {} patterns", self.bases)
        };
        match solved.status {
            Status::Found => {
                writeln!(
                    out,
                    "Found {} for all {}:",
                    counted(solved.bases.len(), "pattern"),
                    counted(data.len(), "case")
                )?;
                solved
                    .bases
                    .iter()
                    .try_for_each(|base| writeln!(out, "  {}", Pattern::gapped(base)))?;
                let verdict = if solved.minimal {
                    "No fewer or shorter ones fit."
                } else {
                    "Fewer or shorter ones may fit."
                };
                writeln!(out, "{verdict}")?;
            }
            Status::None => {
                writeln!(
                    out,
                    "None: no {allowed} fits. These {} are enough to prove it:",
                    counted(solved.conflict.len(), "case")
                )?;
                print_cases(&solved.conflict, data, out)?;
            }
            Status::Unknown => writeln!(
                out,
                "Unknown: the search was cut short, with no {allowed} found and none ruled out."
            )?,
        }
        Ok(())
    }
}

fn print_cases(cases: &[usize], data: &Dataset, out: Out) -> Result<()> {
    let (labels, mut rows) = (data.labels()?, vec![row!["case", "label", "events"]]);
    for &case in cases.iter().take(SHOWN_CASES) {
        let events = spelled(data.sequence(case).events, &data.alphabet).join(" ");
        let more = if events.chars().count() > SHOWN_WIDTH { "..." } else { "" };
        rows.push(row![
            data.id(case),
            labels.names.name(labels.of_case[case].0),
            format!("{events:.SHOWN_WIDTH$}{more}")
        ]);
    }
    display::table(out, "rll", &rows)?;
    if cases.len() > SHOWN_CASES {
        writeln!(out, "  and {} more, which --json lists", cases.len() - SHOWN_CASES)?;
    }
    Ok(())
}
