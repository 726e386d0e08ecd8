//! `thenwhat report`, and the `--report` flag of other commands.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use thenwhat_io::Wording;
use thenwhat_io::model_file::ModelFile;
use thenwhat_io::output::{check_output, write_atomically};
use thenwhat_io::report::{self, Options};
use thenwhat_io::study::{self, Method, StudyError};

use super::method::LeakArgs;
use crate::data_args::DataArgs;
use crate::display::{self, Out};
use crate::views;
use crate::work::Common;

/// Measure a saved model on labelled cases, and write a page to share
#[derive(clap::Args)]
#[command(after_help = "Example:\n  thenwhat report model.json last-month.csv --out report.html")]
pub struct Report {
    /// A model saved by `learn --out`
    model: PathBuf,
    /// The HTML file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Show case ids and rare events in the examples
    #[arg(long)]
    details: bool,
    #[command(flatten)]
    data: DataArgs,
    #[command(flatten)]
    leaks: LeakArgs,
    #[command(flatten)]
    pub common: Common,
}

impl Report {
    pub fn run(&self, out: Out) -> Result<()> {
        let page = ReportArgs { report: Some(self.out.clone()), details: self.details };
        page.check(&[self.data.inputs(), vec![self.model.clone()]].concat(), None)?;
        let file = ModelFile::open(&self.model)?;
        let loaded = self.data.load_labelled_for_model(&file)?;
        let method = Method { keep_leaks: self.leaks.keep_leaks, ..Method::default() };
        let study = study::assess(&file, &loaded, method)?;
        page.write(method, |options| report::of_study(&study, &loaded, options))?;
        Ok(if self.common.json { display::json(out, &study) } else { views::study(out, &study) }?)
    }
}

/// The flags that ask for a page beside the printed result.
#[derive(clap::Args)]
pub struct ReportArgs {
    /// Write a self-contained HTML page to share
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Show case ids and rare events in the page's examples
    #[arg(long, requires = "report")]
    details: bool,
}

impl ReportArgs {
    /// Refuses a page that would replace an input or the `other` output.
    pub fn check(&self, inputs: &[PathBuf], other: Option<&Path>) -> Result<()> {
        let Some(path) = &self.report else { return Ok(()) };
        let absolute = |path: &Path| std::path::absolute(path).ok();
        ensure!(
            other.and_then(absolute) != absolute(path),
            "--out and --report name the same file"
        );
        Ok(check_output(path, inputs)?)
    }

    /// Writes what `render` gives, if a page was asked for.
    pub fn write(
        &self,
        method: Method,
        render: impl FnOnce(&Options) -> Result<String, StudyError>,
    ) -> Result<()> {
        let Some(path) = &self.report else { return Ok(()) };
        let typed: Vec<_> =
            std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
        let command = Some(Wording::command(&typed, &[]).trim_end().to_owned());
        let options = Options {
            command,
            wording: Wording::Flags,
            details: self.details,
            keep_leaks: method.keep_leaks,
        };
        Ok(write_atomically(path, render(&options)?.as_bytes())?)
    }
}
