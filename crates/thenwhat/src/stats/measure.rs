//! How well a pattern tells one label from the rest.

use std::ops::{Add, AddAssign};

use serde::{Deserialize, Serialize};

/// A count of cases with the target label and of cases without it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Support {
    /// Cases with the target label: the true positives of a pattern that occurs in them.
    pub tp: u64,
    /// Cases with any other label.
    pub fp: u64,
}

impl Support {
    /// One case.
    pub fn of_case(is_target: bool) -> Self {
        Self { tp: is_target.into(), fp: (!is_target).into() }
    }

    /// All the cases counted.
    pub fn cases(self) -> u64 {
        self.tp + self.fp
    }

    /// The cases that are left when `part` of them is taken away.
    pub fn without(self, part: Self) -> Self {
        Self { tp: self.tp - part.tp, fp: self.fp - part.fp }
    }
}

impl Add for Support {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { tp: self.tp + other.tp, fp: self.fp + other.fp }
    }
}

impl AddAssign for Support {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl std::iter::Sum for Support {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), Add::add)
    }
}

/// A score for patterns, positive only when the target label is commoner with the pattern.
///
/// A positive score never falls as `tp` grows or as `fp` shrinks. So the score with `fp` at zero
/// bounds that of every longer pattern, which is all that the search needs to be exact.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Measure {
    /// tp/P − fp/N, where P cases have the target label and N do not.
    #[default]
    Difference,
    /// Pearson's statistic for the 2×2 table.
    ChiSquared,
    /// Bits gained about whether a case has the target label.
    InformationGain,
    /// tp/(tp + fp), or nothing if `tp` is below the given support.
    Precision(u64),
}

impl Measure {
    /// The score of a pattern that occurs in `support` out of `total`.
    #[inline]
    pub fn score(self, support: Support, total: Support) -> f64 {
        // Whole numbers until the last step, so that equal scores are exactly equal.
        let excess = (support.tp * total.fp) as i64 - (support.fp * total.tp) as i64;
        let (excess, pairs) = (excess as f64, (total.tp * total.fp) as f64);
        let rest = total.without(support);
        match self {
            Measure::Difference => excess / pairs,
            _ if excess <= 0.0 => 0.0,
            Measure::ChiSquared => {
                excess * excess / (support.cases() * rest.cases()) as f64
                    * (total.cases() as f64 / pairs)
            }
            Measure::InformationGain => {
                (bits(total) - bits(support) - bits(rest)) / total.cases() as f64
            }
            Measure::Precision(least) if support.tp < least => 0.0,
            Measure::Precision(_) => support.tp as f64 / support.cases() as f64,
        }
    }
}

/// The bits needed to say which of these cases have the target label.
fn bits(cases: Support) -> f64 {
    let term = |count: u64| count as f64 * libm::log2(count.max(1) as f64);
    term(cases.cases()) - term(cases.tp) - term(cases.fp)
}
