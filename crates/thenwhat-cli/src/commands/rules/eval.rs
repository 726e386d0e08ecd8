//! `thenwhat eval`

use std::path::PathBuf;

use anyhow::Result;
use thenwhat::census::{Evaluation, evaluate};
use thenwhat_io::model_file::ModelFile;

use super::method::LeakArgs;
use crate::data_args::DataArgs;
use crate::display::{self, Out, count, percent, percent_of, row};
use crate::work::Common;

/// Measure a saved model on labelled cases
#[derive(clap::Args)]
#[command(after_help = "Example:\n  thenwhat eval model.json last-month.csv")]
pub struct Eval {
    /// A model saved by `learn --out`
    model: PathBuf,
    #[command(flatten)]
    data: DataArgs,
    #[command(flatten)]
    leaks: LeakArgs,
    #[command(flatten)]
    pub common: Common,
}

impl Eval {
    pub fn run(&self, out: Out) -> Result<()> {
        let file = ModelFile::open(&self.model)?;
        let loaded = self.data.load_labelled_for_model(&file)?;
        let evaluation = evaluate(&file.model, &self.leaks.observed(&loaded))?;
        if self.common.json {
            return Ok(display::json(out, &evaluation)?);
        }
        let Evaluation { cases, accuracy, macro_f1, labels, confusion } = evaluation;
        writeln!(
            out,
            "{} cases: accuracy {}, macro-F1 {macro_f1:.3}\n",
            count(cases),
            percent(accuracy)
        )?;
        let mut rows = vec![row!["label", "cases", "found", "predicted", "right"]];
        rows.extend(labels.iter().enumerate().map(|(label, name)| {
            let (actual, predicted) = (confusion.actual(label), confusion.predicted(label));
            let right = confusion.rows[label][label];
            row![
                name,
                count(actual),
                percent_of(right, actual),
                count(predicted),
                percent_of(right, predicted)
            ]
        }));
        Ok(display::table(out, "lrrrr", &rows)?)
    }
}
