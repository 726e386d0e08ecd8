//! `thenwhat predict`

use std::borrow::Cow;
use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;
use thenwhat_io::model_file::ModelFile;

use crate::data_args::DataArgs;
use crate::display::{self, Out};
use crate::work::Common;

/// Label each case with a saved model, as CSV
#[derive(clap::Args)]
#[command(after_help = "Example:\n  thenwhat predict model.json today.csv > predictions.csv")]
pub struct Predict {
    /// A model saved by `learn --out`
    model: PathBuf,
    /// Write ids and labels exactly, even those that a spreadsheet would run as a formula
    #[arg(long)]
    verbatim: bool,
    #[command(flatten)]
    data: DataArgs,
    #[command(flatten)]
    pub common: Common,
}

impl Predict {
    pub fn run(&self, out: Out) -> Result<()> {
        let file = ModelFile::open(&self.model)?;
        let (model, data) = (&file.model, self.data.load_for_model(&file)?.data);
        let predictions = model.predict(&data)?;
        let rows = predictions
            .iter()
            .enumerate()
            .map(|(case, &label)| (data.id(case), model.label_name(label)));
        if self.common.json {
            let rows: Vec<_> =
                rows.map(|(case, label)| json!({"case": case, "prediction": label})).collect();
            return Ok(display::json(out, &json!({"predictions": rows}))?);
        }
        let mut table = csv::Writer::from_writer(out);
        let mut write = |case: &str, label: &str| {
            let cells =
                [case, label].map(|cell| if self.verbatim { cell.into() } else { inert(cell) });
            table.write_record(cells.iter().map(|cell| cell.as_bytes())).map_err(io_error)
        };
        write("case", "prediction")?;
        for (case, label) in rows {
            write(&case, label)?;
        }
        Ok(table.flush()?)
    }
}

/// `text` in a form that neither a spreadsheet nor a terminal will act on.
fn inert(text: &str) -> Cow<'_, str> {
    let is_formula = text.starts_with(['=', '+', '-', '@', '\t', '\r'])
        && text.len() > 1
        && text.parse::<f64>().is_err();
    let steers_terminal = |c: char| c.is_control() && !matches!(c, '\n' | '\r' | '\t');
    let text = if text.contains(steers_terminal) {
        display::printable(text).into()
    } else {
        Cow::from(text)
    };
    if is_formula { format!("'{text}").into() } else { text }
}

/// The error of the stream itself, so that a closed pipe is recognised as one.
fn io_error(error: csv::Error) -> std::io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => std::io::Error::other(format!("{other:?}")),
    }
}
