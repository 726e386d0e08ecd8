//! The paper's formulas, for sequences of one length whose events are uniform and independent.

use crate::stats::ln_choose;

/// The uniform distribution on sequences of `length` events, out of at least two kinds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Uniform {
    /// How many kinds of event there are: s.
    pub events: usize,
    /// How many events a sequence has: n.
    pub length: usize,
    /// The chance that a label is flipped, below a half: η.
    pub noise: f64,
}

impl Uniform {
    /// The chance that a sequence contains a given base of `steps` events, whatever those are.
    pub fn positive_rate(self, steps: usize) -> f64 {
        (steps..=self.length).map(|hits| self.binomial(self.length, hits)).sum()
    }

    /// P of Lemma 3: the chance that one event decides whether a base of `steps` is contained.
    pub fn pivot(self, steps: usize) -> f64 {
        if (1..=self.length).contains(&steps) {
            self.binomial(self.length - 1, steps - 1)
        } else {
            0.0
        }
    }

    /// Lemma 3: after a proper prefix of a base of `steps`, the mean of the query for the right
    /// next event, and for any other.
    pub fn means(self, steps: usize) -> (f64, f64) {
        let right = 2.0 * self.pivot(steps) / self.events as f64 * self.signal();
        (right, -right / self.others())
    }

    /// Theorem 4: the tolerance that is enough to learn a base of `steps` exactly.
    pub fn exact_tolerance(self, steps: usize) -> f64 {
        2.0 * self.pivot(steps) / (3.0 * self.others()) * self.signal()
    }

    /// Theorem 5: the tolerance that is enough to learn any base with an error of `epsilon`.
    pub fn approximate_tolerance(self, epsilon: f64) -> f64 {
        2.0 * epsilon / (9.0 * self.others() * self.length as f64) * self.signal()
    }

    /// Theorem 6, by Hoeffding's inequality: how many cases give an error of at most `epsilon`,
    /// but for a chance of `delta`. Far fewer do in practice.
    pub fn sample_bound(self, epsilon: f64, delta: f64) -> f64 {
        (self.tolerance_of(1.0, delta) / self.approximate_tolerance(epsilon)).powi(2).ceil()
    }

    /// The tolerance that means over so many `cases` keep to, but for a chance of `delta`.
    pub fn tolerance_of(self, cases: f64, delta: f64) -> f64 {
        let queries = self.length as f64 * self.events as f64;
        (2.0 * libm::log(4.0 * queries / delta) / cases).sqrt()
    }

    /// Under any distribution, the most that a base errs if it fits so many `cases` exactly, but
    /// for a chance of `delta`.
    pub fn consistent_error(self, cases: f64, delta: f64) -> f64 {
        let log_power = (self.length + 1) as f64 * libm::log(self.events as f64);
        let log_bases = log_power + libm::log1p(-libm::exp(-log_power)) - libm::log(self.others());
        (log_bases - libm::log(delta)) / cases
    }

    /// What noise leaves of each mean.
    pub(super) fn signal(self) -> f64 {
        1.0 - 2.0 * self.noise
    }

    fn others(self) -> f64 {
        self.events as f64 - 1.0
    }

    fn binomial(self, trials: usize, hits: usize) -> f64 {
        let chance = 1.0 / self.events as f64;
        let log_odds =
            hits as f64 * libm::log(chance) + (trials - hits) as f64 * libm::log1p(-chance);
        libm::exp(ln_choose(trials as u64, hits as u64) + log_odds)
    }
}
