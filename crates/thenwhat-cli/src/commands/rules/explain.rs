//! `thenwhat explain`

use std::path::PathBuf;

use anyhow::{Result, bail};
use serde_json::json;
use thenwhat::model::Form;
use thenwhat_io::model_file::ModelFile;
use thenwhat_io::study::{explain_case, explain_rule};

use crate::data_args::DataArgs;
use crate::display::{self, Out};
use crate::views;
use crate::work::Common;

const EXAMPLES: &str = "Examples:
  thenwhat explain model.json orders.csv --id A-17
  thenwhat explain model.json orders.csv --rule 2";

/// Show the very events behind a prediction, or the cases behind a rule
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Explain {
    /// A model saved by `learn --out`
    model: PathBuf,
    /// The id of the case to explain
    #[arg(long, allow_hyphen_values = true, conflicts_with = "rule")]
    id: Option<String>,
    /// The number of the rule to give cases for [default: every rule]
    #[arg(long, value_name = "N")]
    rule: Option<usize>,
    /// How many examples, and how many counterexamples, to give for a rule
    #[arg(long, value_name = "N", default_value_t = 3)]
    examples: usize,
    #[command(flatten)]
    data: DataArgs,
    #[command(flatten)]
    pub common: Common,
}

impl Explain {
    pub fn run(&self, out: Out) -> Result<()> {
        let file = ModelFile::open(&self.model)?;
        let model = &file.model;
        if self.id.is_none() && matches!(model.form, Form::Scorecard(_)) {
            bail!("a scorecard has no rules to give cases for\nhelp: name a case with --id");
        }
        let loaded = self.data.load_for_model(&file)?;
        if let Some(id) = &self.id {
            let case = explain_case(model, &loaded, id)?;
            return Ok(if self.common.json {
                display::json(out, &case)
            } else {
                views::explanation(out, &case)
            }?);
        }
        let rules = explain_rule(model, &loaded, self.rule, self.examples)?;
        if self.common.json {
            return Ok(display::json(out, &json!({"rules": rules}))?);
        }
        for rule in &rules {
            views::rule_cases(out, rule)?;
            writeln!(out)?;
        }
        Ok(())
    }
}
