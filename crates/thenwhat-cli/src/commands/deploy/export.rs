//! `thenwhat export`

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use serde_json::json;
use thenwhat_io::Wording;
use thenwhat_io::export::{Dialect, Options, Target, TimeType, export};
use thenwhat_io::model_file::ModelFile;
use thenwhat_io::read::Ties;

use crate::display::{self, Out};

/// Write a saved model as SQL, a regular expression or a graph
#[derive(clap::Args)]
#[command(after_help = "Examples:
  thenwhat export model.json --to sql --dialect postgresql --table shop.clicks --case visit
  thenwhat export model.json --to regex > rule.txt && grep -P -f rule.txt cases.tsv
  thenwhat export model.json --to dot | dot -Tsvg > model.svg")]
pub struct Export {
    /// A model saved by `learn --out`
    model: PathBuf,
    /// sql, regex or dot
    #[arg(long, value_name = "TARGET")]
    to: Target,
    /// The data already holds just the cases and events that the model is to see
    #[arg(long)]
    prepared: bool,
    /// Print one JSON object and nothing else
    #[arg(long)]
    json: bool,

    /// duckdb, postgresql or sqlite [default: duckdb]
    #[arg(long, value_name = "ENGINE", help_heading = "SQL")]
    dialect: Option<Dialect>,
    /// The table or view, with one event a row [default: events]
    #[arg(long, value_name = "NAME", help_heading = "SQL")]
    table: Option<String>,
    /// Its column of case ids [default: case_id]
    #[arg(long, value_name = "COLUMN", help_heading = "SQL")]
    case: Option<String>,
    /// Its column of event names [default: event]
    #[arg(long, value_name = "COLUMN", help_heading = "SQL")]
    event: Option<String>,
    /// Its column of times, or of anything else that gives the order [default: time]
    #[arg(long, value_name = "COLUMN", help_heading = "SQL")]
    time: Option<String>,
    /// What that column holds, for limits on time: timestamp, s, ms, us or ns
    #[arg(long, value_name = "TYPE", help_heading = "SQL")]
    time_type: Option<TimeType>,
    /// A column that orders events with equal times
    #[arg(long, value_name = "COLUMN", help_heading = "SQL")]
    order: Option<String>,
    /// What equal times mean: simultaneous or row-order [default: as for the model]
    #[arg(long, value_name = "RULE", help_heading = "SQL", conflicts_with = "order")]
    ties: Option<Ties>,

    /// The label whose lines are to match [default: of two, the one that needs a rule]
    #[arg(long, help_heading = "Regular expression")]
    label: Option<String>,
    /// What stands between the events of a line: a space, or one of , ; | >
    #[arg(long, value_name = "CHAR", help_heading = "Regular expression")]
    separator: Option<char>,
}

impl Export {
    pub fn run(self, out: Out) -> Result<()> {
        let options = Options {
            dialect: self.dialect,
            table: self.table,
            case: self.case,
            event: self.event,
            time: self.time,
            time_type: self.time_type,
            order: self.order,
            ties: self.ties,
            label: self.label,
            separator: self.separator,
            prepared: self.prepared,
        };
        let exported = export(&ModelFile::open(&self.model)?, self.to, &options)
            .map_err(|error| anyhow!(error.explain(Wording::Flags)))?;
        exported.note.iter().for_each(|note| display::note(format_args!("note: {note}")));
        match self.json {
            true => display::json(out, &json!({"to": self.to, "text": exported.text}))?,
            false => out.write_all(exported.text.as_bytes())?,
        }
        Ok(())
    }
}
