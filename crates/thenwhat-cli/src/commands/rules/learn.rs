//! `thenwhat learn`

use std::path::PathBuf;

use anyhow::Result;
use thenwhat::learn::FormKind;
use thenwhat_io::output::check_output;
use thenwhat_io::report;
use thenwhat_io::study;

use super::method::MethodArgs;
use super::report::ReportArgs;
use crate::data_args::DataArgs;
use crate::display::{self, Out};
use crate::views;
use crate::work::{Common, TimeLimit, word};

const EXAMPLES: &str = "Examples:
  thenwhat learn visits.tsv
  thenwhat learn orders.csv --case id --event step --time at --label outcome --out model.json
  thenwhat learn patients.xes --happens 'Admission IC' --first 2h --report report.html";

/// Learn a few readable rules that tell the labels apart
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Learn {
    /// rules, or a scorecard of up to 300 weighted patterns when accuracy matters more
    #[arg(long, value_parser = word::<FormKind>, default_value = "rules")]
    form: FormKind,
    /// Save the model, for predict, explain, export and watch
    #[arg(long, value_name = "MODEL")]
    out: Option<PathBuf>,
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

impl Learn {
    pub fn run(&self, out: Out) -> Result<()> {
        self.out.iter().try_for_each(|path| check_output(path, &self.data.inputs()))?;
        self.page.check(&self.data.inputs(), self.out.as_deref())?;
        let (loaded, method) = (self.data.load_labelled()?, self.method.method());
        let study = study::learn(&loaded, self.form, method, None, &self.limit.start()?)?;
        self.out.iter().try_for_each(|path| study.file().save(path))?;
        self.page.write(method, |options| report::of_study(&study, &loaded, options))?;
        Ok(if self.common.json { display::json(out, &study) } else { views::study(out, &study) }?)
    }
}
