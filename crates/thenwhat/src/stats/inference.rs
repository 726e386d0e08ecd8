//! Intervals and p-values for counts.

use serde::{Deserialize, Serialize};

use super::Support;

/// The normal quantile of a two-sided 95% interval.
const Z: f64 = 1.959_963_984_540_054;

/// A measured value with its 95% interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    /// What was measured.
    pub value: f64,
    /// The lower end of the interval.
    pub low: f64,
    /// The upper end of the interval.
    pub high: f64,
}

impl Estimate {
    /// The share `hits / trials` with Wilson's interval, if there were any trials.
    pub fn share(hits: u64, trials: u64) -> Option<Self> {
        (trials > 0).then(|| {
            let (value, n) = (hits as f64 / trials as f64, trials as f64);
            let centre = value + Z * Z / (2.0 * n);
            let radius = Z * (value * (1.0 - value) / n + Z * Z / (4.0 * n * n)).sqrt();
            let scale = 1.0 + Z * Z / n;
            let (low, high) = ((centre - radius) / scale, (centre + radius) / scale);
            Self { value, low: low.clamp(0.0, value), high: high.clamp(value, 1.0) }
        })
    }

    /// How many times commoner the target label is within `part` than in `total`.
    ///
    /// The interval is the delta method's on the log scale. It allows for `part` being
    /// among the cases of `total`, and for the base rate being an estimate too.
    pub fn lift(part: Support, total: Support) -> Option<Self> {
        (part.cases() > 0 && total.tp > 0).then(|| {
            let value = (part.tp * total.cases()) as f64 / (part.cases() * total.tp) as f64;
            let rest = total.without(part);
            // Half a case in each cell keeps the interval open when a cell is empty.
            let [a, b, c, d] = [part.tp, part.fp, rest.tp, rest.fp].map(|count| count as f64 + 0.5);
            let (covered, target, n) = (a + b, a + c, a + b + c + d);
            let variance =
                1.0 / a - 1.0 / covered - 1.0 / target + 2.0 * a / (covered * target) - 1.0 / n;
            let (centre, spread) =
                (a * n / (covered * target), (Z * variance.max(0.0).sqrt()).exp());
            Self { value, low: (centre / spread).min(value), high: (centre * spread).max(value) }
        })
    }
}

/// The natural logarithm of the number of ways to choose `k` of `n`.
pub fn ln_choose(n: u64, k: u64) -> f64 {
    let ln_factorial = |n: u64| libm::lgamma(n as f64 + 1.0);
    ln_factorial(n) - ln_factorial(k) - ln_factorial(n - k)
}

/// Fisher's exact test: the chance that as many cases as `part`, drawn at random
/// from `total`, hold at least as many with the target label.
pub fn fisher_p_value(part: Support, total: Support) -> f64 {
    let drawn = part.cases();
    let ln_ways = ln_choose(total.cases(), drawn);
    let chance = |tp| (ln_choose(total.tp, tp) + ln_choose(total.fp, drawn - tp) - ln_ways).exp();
    let is_past_the_mean = |tp: u64| tp * total.cases() > drawn * total.tp;
    let mut sum = 0.0;
    for tp in part.tp..=drawn.min(total.tp) {
        let term = chance(tp);
        sum += term;
        if term <= sum * f64::EPSILON && is_past_the_mean(tp) {
            break;
        }
    }
    sum.min(1.0)
}

/// The one-sided Cochran–Mantel–Haenszel test: as Fisher's, but comparing cases only
/// within each stratum. Each item is a `(part, total)` of one stratum.
pub fn stratified_p_value(strata: impl IntoIterator<Item = (Support, Support)>) -> f64 {
    let (mut excess, mut variance) = (0.0, 0.0);
    for (part, total) in strata.into_iter().filter(|(_, total)| total.cases() > 1) {
        let (n, drawn) = (total.cases() as f64, part.cases() as f64);
        let rate = total.tp as f64 / n;
        excess += part.tp as f64 - drawn * rate;
        variance += drawn * rate * (1.0 - rate) * (n - drawn) / (n - 1.0);
    }
    if variance == 0.0 { 1.0 } else { libm::erfc((excess - 0.5) / (2.0 * variance).sqrt()) / 2.0 }
}
