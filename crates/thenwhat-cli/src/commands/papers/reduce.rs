//! `thenwhat reduce`

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use serde_json::json;
use thenwhat::consistency::Status;
use thenwhat::reduction::{Assignments, Formula, ReductionError, cnf, dnf, threshold};
use thenwhat::{Dataset, Model, Pattern};
use thenwhat_io::Reading;
use thenwhat_io::cases_file::{sequences_json, write_sequence_lines};
use thenwhat_io::model_file::ModelFile;
use thenwhat_io::output::check_output;
use thenwhat_io::plain_text::{name_of, read_text};

use crate::data_args::explained;
use crate::display::{self, Out};
use crate::work::Common;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Kind {
    /// Cases that one pattern fits exactly when a CNF can be satisfied
    Cnf,
    /// The assignments of a DNF, whose terms become patterns
    Dnf,
    /// Cases that K patterns fit exactly when K terms fit labelled assignments such as 'yes<TAB>011'
    Terms,
    /// The assignments of any formula, which becomes one pattern
    Threshold,
}

/// Turn a problem of logic into labelled sequences, and a solution back
#[derive(clap::Args)]
#[command(after_help = "Examples:
  thenwhat reduce cnf f.cnf | thenwhat solve - --target yes --json | thenwhat reduce cnf f.cnf --decode -
  echo 'x1 & !x3 | x2' | thenwhat reduce dnf - --model terms.json
  echo 'atleast(2, x1, x2, !x3)' | thenwhat reduce threshold - --cases 100")]
pub struct Reduce {
    /// The reduction
    kind: Kind,
    /// The formula, in DIMACS or written out; for terms, the assignments; - for stdin
    file: PathBuf,
    /// For cnf and terms: turn the output of solve --json back into an assignment or a DNF
    #[arg(long, value_name = "FILE")]
    decode: Option<PathBuf>,
    /// For dnf and threshold: save the patterns that the formula becomes
    #[arg(long, value_name = "FILE", conflicts_with = "decode")]
    model: Option<PathBuf>,
    /// For dnf and threshold: this many random assignments, rather than all
    #[arg(long, value_name = "N", conflicts_with = "decode")]
    cases: Option<usize>,
    /// The seed of those
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// For terms: the label of the assignments that are to satisfy the DNF
    #[arg(long, value_name = "LABEL", default_value = "yes", allow_hyphen_values = true)]
    target: String,
    #[command(flatten)]
    pub common: Common,
}

/// What `solve --json` printed.
#[derive(serde::Deserialize)]
struct Solution {
    status: Status,
    bases: Vec<Vec<String>>,
}

impl Reduce {
    pub fn run(&self, out: Out) -> Result<()> {
        let data = match (self.kind, &self.decode) {
            (Kind::Cnf | Kind::Terms, _) if self.model.is_some() || self.cases.is_some() => {
                bail!("--model and --cases are for dnf and threshold")
            }
            (Kind::Dnf | Kind::Threshold, Some(_)) => bail!("--decode is for cnf and terms"),
            (_, Some(path)) => return self.decode(path, out),
            (Kind::Cnf, None) => cnf::sample(&self.formula()?)?,
            (Kind::Terms, None) => dnf::instance(&self.examples()?, &self.target)?,
            (Kind::Dnf | Kind::Threshold, None) => self.assignments()?,
        };
        if self.common.json {
            display::json(out, &sequences_json(&data))?
        } else {
            write_sequence_lines(&data, out)?
        }
        Ok(())
    }

    fn formula(&self) -> Result<Formula> {
        read_text(&self.file)?.parse().map_err(|error| anyhow!("{}, {error}", name_of(&self.file)))
    }

    fn examples(&self) -> Result<Dataset> {
        let loaded = thenwhat_io::read(std::slice::from_ref(&self.file), &Reading::default());
        Ok(loaded.and_then(|loaded| loaded.labelled()).map_err(explained)?.data)
    }

    fn assignments(&self) -> Result<Dataset> {
        self.model.iter().try_for_each(|path| check_output(path, &[&self.file]))?;
        let (formula, is_dnf) = (self.formula()?, self.kind == Kind::Dnf);
        let assignments = self
            .cases
            .map_or(Assignments::All, |count| Assignments::Random { count, seed: self.seed });
        let sample = if is_dnf { dnf::sample } else { threshold::sample };
        let data = sample(&formula, assignments).map_err(|error| match error {
            ReductionError::TooLarge(_) => anyhow!(
                "{error}\nhelp: ask for fewer assignments with --cases, or use a smaller formula"
            ),
            _ => error.into(),
        })?;
        if let Some(path) = &self.model {
            let bases =
                if is_dnf { dnf::bases(&formula)? } else { vec![threshold::base(&formula)?] };
            ModelFile::new(Model::any_of(bases.into_iter().map(Pattern::gapped))).save(path)?;
        }
        Ok(data)
    }

    fn decode(&self, path: &Path, out: Out) -> Result<()> {
        let Solution { status, bases } = serde_json::from_str(&read_text(path)?)
            .with_context(|| format!("{}: not the output of solve --json", name_of(path)))?;
        let (json, text) = match (status, self.kind) {
            (Status::Found, Kind::Cnf) => {
                let values = cnf::decode(
                    &self.formula()?,
                    bases.first().ok_or(ReductionError::NotSolution)?,
                )?;
                let literals: Vec<i64> = (1..)
                    .zip(values)
                    .map(|(number, value)| if value { number } else { -number })
                    .collect();
                let listed: String = literals.iter().map(|literal| format!("{literal} ")).collect();
                (
                    json!({"status": status, "assignment": literals}),
                    format!("s SATISFIABLE\nv {listed}0"),
                )
            }
            (Status::Found, _) => {
                let formula =
                    dnf::decode(&self.examples()?, &self.target, &bases)?.root.to_string();
                (json!({"status": status, "formula": formula}), formula)
            }
            (Status::None, _) => (json!({"status": status}), "s UNSATISFIABLE".into()),
            (Status::Unknown, _) => (json!({"status": status}), "s UNKNOWN".into()),
        };
        if self.common.json {
            display::json(out, &json)?
        } else {
            writeln!(out, "{text}")?
        }
        Ok(())
    }
}
