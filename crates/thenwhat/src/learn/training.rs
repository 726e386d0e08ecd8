//! The cases that a model is fitted to, and sets of them.

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use rayon::prelude::*;

use super::chain::Chain;
use super::code::Code;
use crate::data::{Dataset, Label, Labels, Sequence, Variants};
use crate::pattern::{Pattern, Truth};

/// Some of the training cases, by their place among them.
pub(super) type CaseSet = FixedBitSet;

/// Up to this many labels, counting a set is quickest one label at a time.
const FEW_LABELS: usize = 8;
/// Up to this many events in distinct cases, data is scarce.
const SCARCE_EVENTS: usize = 150_000;
/// The fewest variants that are worth a thread's while.
const GRAIN: usize = 2048;

pub(super) struct Training<'a> {
    pub data: &'a Dataset,
    /// The cases, as numbered in `data`. A case with a weight may come several times.
    pub cases: Vec<usize>,
    pub labels: Vec<Label>,
    pub variants: Variants,
    pub code: Code,
    /// Whether most distinct cases have one length, as windows cut from a signal or a genome do.
    pub is_aligned: bool,
    /// Whether there is so little data that a real pattern may not save its full price.
    pub is_scarce: bool,
    with_label: Vec<CaseSet>,
}

/// A test, and the training cases on either side of it. A pending case is on neither.
pub(super) struct Feature<T = Pattern> {
    pub test: T,
    /// The bits that it takes to state the test.
    pub bits: f64,
    pub present: CaseSet,
    pub absent: CaseSet,
}

impl<'a> Training<'a> {
    pub fn new(data: &'a Dataset, labels: &Labels, cases: Vec<usize>) -> Self {
        let mut with_label = vec![CaseSet::with_capacity(cases.len()); labels.names.len()];
        let labels: Vec<Label> = cases.iter().map(|&case| labels.of_case[case]).collect();
        for (place, label) in labels.iter().enumerate() {
            with_label[label.index()].insert(place);
        }
        let variants = Variants::among(data, &cases);
        let code = Code::new(data, &variants.first_case);
        let mut lengths: Vec<_> =
            variants.first_case.iter().map(|&case| data.range(case).len()).collect();
        lengths.sort_unstable();
        let is_aligned = lengths.chunk_by(|a, b| a == b).any(|run| 2 * run.len() > lengths.len());
        let is_scarce = lengths.iter().sum::<usize>() <= SCARCE_EVENTS;
        Self { data, cases, labels, variants, code, is_aligned, is_scarce, with_label }
    }

    pub fn label_count(&self) -> usize {
        self.with_label.len()
    }

    pub fn with_label(&self, label: Label) -> &CaseSet {
        &self.with_label[label.index()]
    }

    pub fn sequence(&self, place: usize) -> Sequence<'a> {
        self.data.sequence(self.cases[place])
    }

    pub fn all(&self) -> CaseSet {
        let mut all = CaseSet::with_capacity(self.cases.len());
        all.insert_range(..);
        all
    }

    /// The cases of `among` for which `keep` holds.
    pub fn filter(&self, among: &CaseSet, mut keep: impl FnMut(usize) -> bool) -> CaseSet {
        let mut kept = CaseSet::with_capacity(self.cases.len());
        among.ones().for_each(|place| kept.set(place, keep(place)));
        kept
    }

    /// How many cases of each label `set` holds.
    pub fn count(&self, set: &CaseSet) -> Vec<u64> {
        if self.label_count() <= FEW_LABELS {
            return self
                .with_label
                .iter()
                .map(|cases| cases.intersection_count(set) as u64)
                .collect();
        }
        let mut counts = vec![0; self.label_count()];
        set.ones().for_each(|place| counts[self.labels[place].index()] += 1);
        counts
    }

    /// The feature of `pattern`, known only for the cases `among`.
    pub fn feature_among(&self, pattern: &Pattern, among: &CaseSet) -> Feature {
        let (present, absent) = match Chain::new(pattern, self.data.alphabet.len()) {
            Some(chain) => {
                let Variants { of_case, first_case } = &self.variants;
                let mut occurs = vec![false; first_case.len()];
                among.ones().for_each(|place| occurs[of_case[place] as usize] = true);
                (occurs.par_iter_mut().zip(first_case).with_min_len(GRAIN)).for_each(
                    |(occurs, &case)| {
                        *occurs = *occurs && chain.occurs_in(self.data.sequence(case))
                    },
                );
                let present = self.filter(among, |place| occurs[of_case[place] as usize]);
                let absent = among ^ &present;
                (present, absent)
            }
            None => {
                let truth = |place| {
                    if among[place] { pattern.test(self.sequence(place)) } else { Truth::Pending }
                };
                let truths: Vec<Truth> =
                    (0..self.cases.len()).into_par_iter().with_min_len(GRAIN).map(truth).collect();
                let side = |truth| self.filter(among, |place| truths[place] == truth);
                (side(Truth::Yes), side(Truth::No))
            }
        };
        Feature { test: pattern.clone(), bits: self.code.bits(pattern), present, absent }
    }

    pub fn feature(&self, pattern: &Pattern) -> Arc<Feature> {
        Arc::new(self.feature_among(pattern, &self.all()))
    }
}

/// The label with the most cases once each is multiplied by its weight; the first on a tie.
pub(super) fn heaviest(counts: &[u64], weights: &[f64]) -> Label {
    let mass = |label: usize| counts[label] as f64 * weights[label];
    Label((0..counts.len()).rev().max_by(|&a, &b| mass(a).total_cmp(&mass(b))).unwrap_or(0) as u32)
}
