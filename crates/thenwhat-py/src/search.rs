//! The exact search, on one machine and in rounds over shards.

use std::path::PathBuf;

use pyo3::prelude::*;
use thenwhat::search::{self, Proof};
use thenwhat::stats::Support;
use thenwhat::{Pattern, top};
use thenwhat_cli::views;
use thenwhat_io::report;
use thenwhat_io::study::{self, Method, Query};

use crate::cases::Cases;
use crate::convert::{data_error, json, settings, text};
use crate::model::write_page;
use crate::pattern::parse_patterns;
use crate::work::Running;

/// Cases with the target label, and cases without it.
type Pair = (u64, u64);

/// The best patterns for a label.
#[pyclass(frozen, module = "thenwhat._native")]
pub struct Listing(top::Listing, Method);

#[pymethods]
impl Listing {
    fn to_json(&self) -> String {
        json(&self.0)
    }

    fn text(&self) -> PyResult<String> {
        text(|out| views::listing(out, &self.0))
    }

    fn write_report(
        &self,
        cases: &Cases,
        path: PathBuf,
        details: bool,
        running: Running,
    ) -> PyResult<()> {
        running.run(|_| {
            write_page(&cases.0, &path, details, self.1, |options| {
                report::of_listing(&self.0, &cases.0, options)
            })
        })
    }
}

#[pyfunction(name = "top")]
pub fn best(cases: &Cases, query: &str, method: &str, running: Running) -> PyResult<Listing> {
    let (loaded, query, method) = (cases.labelled()?, settings(query)?, settings(method)?);
    running.run(|budget| {
        Ok(Listing(study::top(loaded, &query, method, budget).map_err(data_error)?, method))
    })
}

#[pyfunction]
pub fn nominate(shard: &Cases, query: &str, running: Running) -> PyResult<Vec<String>> {
    let (data, query) = (&shard.labelled()?.data, settings::<Query>(query)?);
    running.run(|budget| {
        Ok(texts(&query.search().nominate(data, &query.target, budget).map_err(data_error)?))
    })
}

#[pyfunction]
pub fn shortlist(
    shard: &Cases,
    query: &str,
    whole: Pair,
    least_score: f64,
    running: Running,
) -> PyResult<(Vec<String>, Option<f64>)> {
    let (data, query) = (&shard.labelled()?.data, settings::<Query>(query)?);
    running.run(|budget| {
        let listed =
            query.search().shortlist(data, &query.target, support(whole), least_score, budget);
        listed.map(|(patterns, unlisted)| (texts(&patterns), unlisted)).map_err(data_error)
    })
}

#[pyfunction]
pub fn supports(
    shard: &Cases,
    target: &str,
    patterns: Vec<String>,
    running: Running,
) -> PyResult<Vec<Pair>> {
    let (data, patterns) = (&shard.labelled()?.data, parse_patterns(&patterns)?);
    let supports =
        running.run(|_| search::supports(data, target, &patterns).map_err(data_error))?;
    Ok(supports.into_iter().map(|Support { tp, fp }| (tp, fp)).collect())
}

/// The best of the counted patterns. `score_bound` is the most that any other can score,
/// if one may belong among them.
#[pyfunction]
pub fn merge(
    query: &str,
    counted: Vec<(String, Pair)>,
    whole: Pair,
    event_kinds: usize,
    score_bound: Option<f64>,
) -> PyResult<Listing> {
    let query: Query = settings(query)?;
    let (patterns, counts): (Vec<_>, Vec<_>) = counted.into_iter().unzip();
    let counted: Vec<_> =
        parse_patterns(&patterns)?.into_iter().zip(counts.into_iter().map(support)).collect();
    let mut best = query.search().merge(&counted, support(whole));
    if let Some(score_bound) = score_bound {
        best.proof = Proof::CutShort { score_bound };
    }
    Ok(Listing(
        top::Listing::new(&query.search(), &query.target, best, event_kinds),
        Method::default(),
    ))
}

fn support((tp, fp): Pair) -> Support {
    Support { tp, fp }
}

fn texts(patterns: &[Pattern<String>]) -> Vec<String> {
    patterns.iter().map(ToString::to_string).collect()
}
