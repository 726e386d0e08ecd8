//! `thenwhat generate`

use std::ops::RangeInclusive;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use thenwhat::data::{Span, SpanError};
use thenwhat::generate::{GenerateError, Generated, Options, Source, generate};
use thenwhat::{Condition, Model};
use thenwhat_io::cases_file::{sequences_json, write_event_table, write_sequence_lines};
use thenwhat_io::model_file::ModelFile;
use thenwhat_io::words::{count, counted};

use crate::display::{self, Out};
use crate::work::{Common, TimeLimit};

/// Simulate labelled cases from a rule, so that the right answer is known
#[derive(clap::Args)]
#[command(after_help = "Examples:
  thenwhat generate 'a > b > c' --cases 5000 --noise 0.1 > noisy.tsv
  thenwhat generate 'a > a > b' 'c > b and not d' --near-misses --source markov
  thenwhat generate 'login > export within 5m' --table --balanced > events.csv")]
pub struct Generate {
    /// A case is labelled yes if any of these rules holds, and no otherwise
    #[arg(value_name = "RULE", required_unless_present = "model")]
    rules: Vec<String>,
    /// Label the cases with this model instead
    #[arg(long, value_name = "MODEL", conflicts_with = "rules")]
    model: Option<PathBuf>,
    /// How many cases
    #[arg(long, value_name = "N", default_value_t = Options::default().cases)]
    cases: usize,
    /// The events in a case: a number, or a range such as 10..30
    #[arg(long, value_name = "N", default_value = "20", value_parser = parse_length)]
    length: RangeInclusive<usize>,
    /// How many kinds of event, or names with commas between [default: four beside the rule's]
    #[arg(long, value_name = "N|NAMES")]
    events: Option<String>,
    /// How events are drawn: uniform, skewed, markov, or by weights such as 5,3,1,1
    #[arg(long, default_value = "uniform")]
    source: Source,
    /// The share of labels to flip
    #[arg(long, value_name = "SHARE", default_value_t = 0.0)]
    noise: f64,
    /// Make as many cases of each label
    #[arg(long)]
    balanced: bool,
    /// Make pairs of cases that differ in one event, and so in their label
    #[arg(long)]
    near_misses: bool,
    /// Write a CSV table of events with times, rather than sequence lines
    #[arg(long, conflicts_with = "json")]
    table: bool,
    /// The mean time between the events of a table
    #[arg(long, value_name = "TIME", default_value = "1m")]
    mean_gap: Span,
    /// The same seed gives the same cases
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    pub common: Common,
    #[command(flatten)]
    limit: TimeLimit,
}

impl Generate {
    pub fn run(&self, out: Out) -> Result<()> {
        let generated =
            generate(&self.model()?, &self.options(), &self.limit.start()?).map_err(|error| {
                match error {
                    GenerateError::Span(SpanError::NoTimes(span)) => anyhow!(
                        "the rule has a time, {span}, so the events need times; add --table"
                    ),
                    _ => error.into(),
                }
            })?;
        if self.common.json {
            display::json(out, &sequences_json(&generated.data))?;
        } else if self.table {
            write_event_table(&generated.data, out)?;
        } else {
            write_sequence_lines(&generated.data, out)?;
        }
        summarise(&generated)
    }

    fn model(&self) -> Result<Model> {
        if let Some(path) = &self.model {
            return Ok(ModelFile::open(path)?.model);
        }
        let parse = |rule: &String| rule.parse().with_context(|| format!("the rule {rule:?}"));
        Ok(Model::any_of(self.rules.iter().map(parse).collect::<Result<Vec<Condition<String>>>>()?))
    }

    fn options(&self) -> Options {
        let kinds = self.events.as_ref().and_then(|events| events.parse().ok());
        let names =
            self.events.iter().filter(|_| kinds.is_none()).flat_map(|events| events.split(','));
        Options {
            cases: self.cases,
            length: self.length.clone(),
            events: names
                .map(str::trim)
                .filter(|name| !name.is_empty())
                .map(String::from)
                .collect(),
            kinds,
            source: self.source.clone(),
            noise: self.noise,
            balanced: self.balanced,
            near_misses: self.near_misses,
            mean_gap: self.table.then_some(self.mean_gap),
            seed: self.seed,
        }
    }
}

fn summarise(Generated { data, edited, flipped }: &Generated) -> Result<()> {
    let labels = data.labels()?;
    let mut parts: Vec<_> = labels
        .names
        .iter()
        .zip(labels.counts())
        .map(|(name, cases)| format!("{} {name}", count(cases)))
        .collect();
    parts.extend((*flipped > 0).then(|| format!("{} flipped", counted(*flipped, "label"))));
    parts.extend((*edited > 0).then(|| format!("{} edited into a rare label", count(*edited))));
    display::note(format_args!("{}: {}", counted(data.len(), "simulated case"), parts.join(", ")));
    Ok(())
}

fn parse_length(text: &str) -> Result<RangeInclusive<usize>, &'static str> {
    let (shortest, longest) =
        text.split_once("..").or(text.split_once('-')).unwrap_or((text, text));
    let range = shortest.parse().and_then(|shortest| Ok(shortest..=longest.parse()?));
    range.map_err(|_| "give a number, or a range such as 10..30")
}
