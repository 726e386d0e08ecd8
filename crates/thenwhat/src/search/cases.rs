//! The cases of a search, with equal ones merged.

use rayon::prelude::*;

use crate::data::{Dataset, Sequence, Variants};
use crate::stats::Support;

/// Distinct sequences, each with the number of cases that it stands for.
pub(super) struct Cases<'a> {
    pub data: &'a Dataset,
    first_case: Vec<usize>,
    pub weights: Vec<Support>,
    pub total: Support,
}

impl<'a> Cases<'a> {
    /// With `times_matter`, cases that differ only in their times are kept apart.
    pub fn new(data: &'a Dataset, times_matter: bool, is_target: impl Fn(usize) -> bool) -> Self {
        let all: Vec<usize> = (0..data.len()).collect();
        let Variants { of_case, first_case } = match times_matter && data.times.is_some() {
            true => Variants::separate(&all),
            false => Variants::among(data, &all),
        };
        let mut weights = vec![Support::default(); first_case.len()];
        for (case, variant) in of_case.into_iter().enumerate() {
            weights[variant as usize] += Support::of_case(is_target(case));
        }
        Self { data, first_case, total: weights.iter().copied().sum(), weights }
    }

    pub fn len(&self) -> usize {
        self.weights.len()
    }

    #[inline]
    pub fn sequence(&self, variant: usize) -> Sequence<'a> {
        self.data.sequence(self.first_case[variant])
    }

    pub fn support_of_each_event(&self) -> Vec<Support> {
        let symbols = self.data.alphabet.len();
        let share = self.len().div_ceil(rayon::current_num_threads());
        let count = |variants: Vec<usize>| {
            let mut supports = vec![Support::default(); symbols];
            let mut last_seen_in = vec![usize::MAX; symbols];
            for variant in variants {
                let Support { tp, fp } = self.weights[variant];
                for event in self.sequence(variant).events {
                    // Multiplying is quicker than a branch that cannot be predicted.
                    let is_new = u64::from(
                        std::mem::replace(&mut last_seen_in[event.index()], variant) != variant,
                    );
                    supports[event.index()] += Support { tp: tp * is_new, fp: fp * is_new };
                }
            }
            supports
        };
        let add =
            |left: Vec<Support>, right| std::iter::zip(left, right).map(|(a, b)| a + b).collect();
        (0..self.len())
            .into_par_iter()
            .chunks(share.max(1))
            .map(count)
            .reduce_with(add)
            .unwrap_or_default()
    }
}
