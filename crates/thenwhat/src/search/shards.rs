//! The exact search over cases that are spread over many machines.
//!
//! The score tp/P − fp/N is a sum over the shards. If a pattern scores at least s in all, then some
//! shard that holds a share w of the target cases contributes at least s·w. So:
//!
//! 1. each shard [nominates](Search::nominate) its own best, which are [counted](supports) everywhere;
//! 2. [merged](Search::merge), they show a score s that the true k best must reach;
//! 3. each shard [lists](Search::shortlist) all that contribute its part of s, and those are counted and merged.
//!
//! The answer is exact for any division of the cases. It is cheap when the shards are alike.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::cases::Cases;
use super::ranking::{Ranking, simpler_forms};
use super::{Search, SearchError, Top};
use crate::budget::Budget;
use crate::data::{Dataset, Event, LabelError, Names};
use crate::pattern::{Pattern, PatternSet};
use crate::stats::{Measure, Support};

/// A shard that has more than this to list gives up the proof.
const MOST_LISTED: usize = 200_000;
/// A pattern with more simpler forms than this is not nominated.
const MOST_FORMS: usize = 4096;
/// How many patterns are counted in one pass, which bounds the memory.
const PASS: usize = 4096;

impl Search {
    /// The best patterns of one shard, with the simpler forms that could make them redundant.
    pub fn nominate(
        &self,
        shard: &Dataset,
        target: &str,
        budget: &Budget,
    ) -> Result<Vec<Pattern<String>>, SearchError> {
        let top = match self.run(shard, target, budget) {
            Err(SearchError::Labels(LabelError::OnlyOne(_) | LabelError::Unknown { .. })) => {
                return Ok(Vec::new());
            }
            top => top?,
        };
        let mut nominees = HashSet::default();
        for found in top.patterns {
            let mut forms = HashSet::from_iter([found.pattern.bind(shard)?]);
            let mut pending = Vec::from_iter(forms.iter().filter(|_| !self.redundant).cloned());
            while let Some(form) = pending.pop().filter(|_| forms.len() <= MOST_FORMS) {
                pending.extend(simpler_forms(&form).filter(|next| forms.insert(next.clone())));
            }
            if forms.len() <= MOST_FORMS {
                nominees.extend(forms);
            }
        }
        Ok(nominees.iter().map(|pattern| pattern.named(shard)).collect())
    }

    /// The patterns to which this shard contributes its part of `least_score`, out of `whole`.
    ///
    /// Also gives the most that it contributes to any other, if that is more than its part.
    pub fn shortlist(
        &self,
        shard: &Dataset,
        target: &str,
        whole: Support,
        least_score: f64,
        budget: &Budget,
    ) -> Result<(Vec<Pattern<String>>, Option<f64>), SearchError> {
        let labels = shard.labels()?;
        let Some(label) = labels.find(target) else { return Ok((Vec::new(), None)) };
        let share = labels.counts()[label.index()] as f64 / whole.tp as f64;
        // A little lower, so that rounding cannot lose a pattern that is exactly on the line.
        let part = least_score * share * (1.0 - 1e-9);
        let search = Search {
            k: MOST_LISTED,
            redundant: true,
            measure: Measure::Difference,
            ..self.clone()
        };
        let top = search.run_within(shard, label, Some(whole), part, budget)?;
        let overflow = top.patterns.get(MOST_LISTED - 1).map(|last| last.score);
        let unlisted = overflow.into_iter().chain(top.score_bound()).reduce(f64::max);
        Ok((top.patterns.into_iter().map(|found| found.pattern).collect(), unlisted))
    }

    /// The best of some patterns, given their support in `whole`. A simpler form that is not
    /// among them is taken to score less.
    pub fn merge(&self, counted: &[(Pattern<String>, Support)], whole: Support) -> Top {
        let mut alphabet = Names::default();
        let numbered = counted
            .iter()
            .map(|(pattern, support)| (pattern.map(|name| Event(alphabet.intern(name))), *support));
        let known: HashMap<Pattern, Support> = numbered.collect();
        let budget = Budget::default();
        let ranking = Ranking::new(self, &alphabet, whole, 0.0, &budget);
        for (pattern, &support) in &known {
            ranking.offer(pattern, support, |form| known.get(form).copied().unwrap_or_default());
        }
        ranking.finish()
    }
}

/// In how many cases of `data` with the label `target`, and how many others, each pattern occurs.
pub fn supports(
    data: &Dataset,
    target: &str,
    patterns: &[Pattern<String>],
) -> Result<Vec<Support>, SearchError> {
    let labels = data.labels()?;
    let label = labels.find(target);
    let patterns =
        patterns.iter().map(|pattern| pattern.bind(data)).collect::<Result<Vec<_>, _>>()?;
    let is_timed = patterns.iter().any(|pattern| pattern.spans().next().is_some());
    let cases = Cases::new(data, is_timed, |case| Some(labels.of_case[case]) == label);
    let count = |patterns: &[Pattern]| {
        let (set, mut supports) =
            (PatternSet::new(patterns), vec![Support::default(); patterns.len()]);
        for (variant, &weight) in cases.weights.iter().enumerate() {
            set.for_each_in(cases.sequence(variant), |index| supports[index] += weight);
        }
        supports
    };
    Ok(patterns.par_chunks(PASS).flat_map_iter(count).collect())
}
