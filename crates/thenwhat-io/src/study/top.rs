//! The exact best patterns of loaded data.

use serde::Deserialize;
use thenwhat::Budget;
use thenwhat::data::Span;
use thenwhat::search::{Search, SimdLevel};
use thenwhat::stats::Measure;
use thenwhat::top::Listing;

use super::{Method, StudyError, observed};
use crate::Loaded;

/// Precision needs this many target cases, unless another number is given.
const MIN_SUPPORT: u64 = 20;

/// What patterns are ranked by. See [`Measure`].
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs, reason = "each is the `Measure` of the same name")]
pub enum MeasureKind {
    #[default]
    Difference,
    ChiSquared,
    InformationGain,
    Precision,
}

/// What to search for, with each field named like its flag. See [`Search`].
#[derive(Clone, Debug, Deserialize)]
#[allow(missing_docs, reason = "each is the field of `Search` of the same meaning")]
pub struct Query {
    pub target: String,
    pub k: usize,
    pub max_length: usize,
    pub redundant: bool,
    pub measure: MeasureKind,
    /// The fewest target cases of a pattern that is ranked by precision.
    pub min_support: Option<u64>,
    pub within: Option<Span>,
    pub gap: Option<Span>,
    pub direct: bool,
    /// Whether to make the second search, which measures on held-out cases.
    /// By default it is made unless the list is `redundant`.
    pub check: Option<bool>,
    #[serde(skip)]
    pub simd: SimdLevel,
}

impl Query {
    /// The search that answers it.
    pub fn search(&self) -> Search {
        let &Self { k, max_length, redundant, within, gap, direct, simd, .. } = self;
        let measure = match self.measure {
            MeasureKind::Difference => Measure::Difference,
            MeasureKind::ChiSquared => Measure::ChiSquared,
            MeasureKind::InformationGain => Measure::InformationGain,
            MeasureKind::Precision => Measure::Precision(self.min_support.unwrap_or(MIN_SUPPORT)),
        };
        Search { k, max_length, redundant, measure, window: within, max_gap: gap, direct, simd }
    }
}

/// Answers `query`. The check on held-out cases is left out if the search was cut short.
pub fn top(
    loaded: &Loaded,
    query: &Query,
    method: Method,
    budget: &Budget,
) -> Result<Listing, StudyError> {
    let (data, search) = (observed(loaded, method.keep_leaks), query.search());
    let found = search.run(&data, &query.target, budget)?;
    let mut listing = Listing::new(&search, &query.target, found, data.alphabet.len());
    if query.check.unwrap_or(!query.redundant) && listing.proved {
        listing.check(&search, &data, &method.split_of(loaded), method.seed, budget)?;
    }
    Ok(listing)
}
