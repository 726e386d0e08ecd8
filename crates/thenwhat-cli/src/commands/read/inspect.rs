//! `thenwhat inspect`

use std::io;

use anyhow::Result;
use serde_json::json;
use thenwhat::data::Clock;
use thenwhat::pattern::quote;
use thenwhat_io::read::{Summary, Tally, Ties, show_time};
use thenwhat_io::{Loaded, Wording};

use crate::data_args::DataArgs;
use crate::display::{self, Out, count, percent_of, printable, row};
use crate::work::Common;

/// How many labels, kinds of event, and events of a case are listed.
const LISTED: usize = 30;

/// Show how data is understood: columns, cases, labels and events
#[derive(clap::Args)]
#[command(after_help = "Examples:
  thenwhat inspect orders.csv
  thenwhat inspect sepsis.xes.gz --happens 'Return ER'
  thenwhat inspect app.log --case-pattern 'request=(\\w+)' --bad-line ERROR")]
pub struct Inspect {
    /// How many cases to show
    #[arg(long, value_name = "N", default_value_t = 3)]
    cases: usize,
    /// List every label and event, however many
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    data: DataArgs,
    #[command(flatten)]
    pub common: Common,
}

impl Inspect {
    pub fn run(&self, out: Out) -> Result<()> {
        let loaded = self.data.load()?;
        let (data, summary) = (&loaded.data, loaded.summary());
        if let Some(fault) = loaded.label_fault() {
            display::note(format_args!(
                "note: no labels were read: {}",
                fault.explain(Wording::Flags)
            ));
        }
        let shown = 0..self.cases.min(data.len());
        if self.common.json {
            let examples = shown.map(|case| {
                let sequence = data.sequence(case);
                let events: Vec<_> = sequence.events.iter().map(|&event| data.name(event)).collect();
                let times = sequence.times.map(|times| Vec::from_iter(times.iter().map(|&time| show_time(time, data.clock()))));
                json!({"case": data.id(case), "label": label(&loaded, case), "events": events, "times": times})
            });
            let mut object = serde_json::to_value(&summary)?;
            object["examples"] = examples.collect();
            return Ok(display::json(out, &object)?);
        }
        display::table(out, "ll", &overview(&summary))?;
        let cases = summary.cases as u64;
        self.list(out, &summary.labels, row!["cases", "share", "label"], |label| {
            row![count(label.cases), percent_of(label.cases, cases), label.name]
        })?;
        self.list(out, &summary.event_kinds, row!["count", "in cases", "event"], |event| {
            row![count(event.count), percent_of(event.cases, cases), event.name]
        })?;
        Ok(shown.into_iter().try_for_each(|case| self.show_case(out, &loaded, case))?)
    }

    fn limit(&self) -> usize {
        if self.all { usize::MAX } else { LISTED }
    }

    fn list(
        &self,
        out: Out,
        tallies: &[Tally],
        heading: Vec<String>,
        row: impl Fn(&Tally) -> Vec<String>,
    ) -> io::Result<()> {
        if tallies.is_empty() {
            return Ok(());
        }
        let rows: Vec<_> =
            [heading].into_iter().chain(tallies.iter().take(self.limit()).map(row)).collect();
        writeln!(out)?;
        display::table(out, "rrl", &rows)?;
        self.say_how_many_more(out, tallies.len())
    }

    fn show_case(&self, out: Out, loaded: &Loaded, case: usize) -> io::Result<()> {
        let (data, sequence) = (&loaded.data, loaded.data.sequence(case));
        let label = label(loaded, case).map_or(String::new(), |label| format!(" ({label})"));
        let place = loaded.place(case, 0).map_or("no events".into(), |place| place.to_string());
        writeln!(out, "\n{}", printable(&format!("Case {}{label}: {place}", data.id(case))))?;
        if data.clock() == Clock::Position && !sequence.events.is_empty() {
            let moments = sequence
                .moments()
                .take_while(|moment| moment.position < self.limit())
                .map(|moment| {
                    let names: Vec<_> =
                        moment.events.iter().map(|&event| quote(data.name(event))).collect();
                    names.join(" & ")
                });
            writeln!(out, "  {}", moments.collect::<Vec<_>>().join(" > "))?;
        } else {
            let events = sequence.events.iter().take(self.limit()).enumerate();
            let rows = events.map(|(at, &event)| {
                row![show_time(sequence.time(at), data.clock()), data.name(event)]
            });
            display::table(out, "ll", &rows.collect::<Vec<_>>())?;
        }
        self.say_how_many_more(out, sequence.events.len())
    }

    fn say_how_many_more(&self, out: Out, total: usize) -> io::Result<()> {
        match total.saturating_sub(self.limit()) {
            0 => Ok(()),
            more => writeln!(out, "  and {} more (see --all)", count(more)),
        }
    }
}

fn label(loaded: &Loaded, case: usize) -> Option<&str> {
    loaded.data.labels.as_ref().map(|labels| labels.names.name(labels.of_case[case].0))
}

fn overview(summary: &Summary) -> Vec<Vec<String>> {
    let [shortest, median, longest] = summary.lengths.map(count);
    let files = match summary.files[..] {
        [file] => file.to_owned(),
        _ => format!("{} files", count(summary.files.len())),
    };
    let mut rows = vec![row!["data", format!("{files}, read as {}", summary.format)]];
    let mut add = |name: &str, text: Option<String>| {
        rows.extend(text.filter(|text| !text.is_empty()).map(|text| row![name, text]))
    };
    add("columns", Some(summary.columns.join(", ")));
    add("settings", Some(summary.reading.explain(Wording::Flags)));
    add("cases", Some(count(summary.cases)));
    add("groups", summary.groups.map(count));
    add(
        "events",
        Some(format!("{} of {} kinds", count(summary.events), count(summary.event_kinds.len()))),
    );
    add("lengths", Some(format!("{shortest} to {longest} events, median {median}")));
    add("times", summary.period.as_ref().map(|period| period.join(" to ")));
    let meaning =
        if summary.reading.ties == Some(Ties::RowOrder) { "in row order" } else { "simultaneous" };
    let tied = percent_of(summary.tied_events as u64, summary.events as u64);
    add(
        "ties",
        summary
            .reading
            .ties
            .map(|_| format!("{tied} of events share their time, and are {meaning}")),
    );
    add("labels", summary.labels.is_empty().then(|| "none; see \"Outcome\" in --help".into()));
    rows
}
