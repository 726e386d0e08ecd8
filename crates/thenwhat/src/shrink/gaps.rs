//! A forecast of the gap to the next needed step, which learns from the gaps seen so far.
//!
//! A search that always tests at the median of this forecast takes about -log2 P(gap) runs, so
//! the forecast is a code, and the scan costs what it takes to write the cause down in it. It is
//! a Bayesian mixture of simple theories; not knowing the right one costs a few bits, once.

/// A cause is expected to have about this many steps, give or take a factor of `SPREAD`.
const USUAL_STEPS: f64 = 5.0;
/// A cause that comes in bursts is expected to have about this many of them.
const USUAL_BURSTS: f64 = 1.0;
const SPREAD: f64 = 2.0;
/// The prior chance that the steps of a cause come in bursts.
const BURSTY: f64 = 0.25;
/// The chance that a burst goes on after a step.
const BURST_STAYS: [f64; 3] = [0.4, 0.8, 0.95];
/// The share of steps within a burst that are needed, and the prior weight of that share.
const BURST_DENSITIES: [(f64, f64); 4] = [(0.95, 0.2), (0.5, 0.45), (0.15, 0.2), (0.03, 0.15)];
/// How much less likely it is that no step at all is needed than the theories say.
const EMPTY_DISCOUNT: f64 = 0.02;
/// The weight that returns to the prior after each gap, so that a change of habit is followed.
const FORGETTING: f64 = 0.005;

/// One account of where needed steps lie.
#[derive(Clone, Copy)]
struct Theory {
    prior: f64,
    weight: f64,
    /// The log of the chance that a step outside a burst can go.
    log_skip: f64,
    /// The chance that the next needed step is in the same burst.
    stay: f64,
    /// The log of the chance that a step within a burst can go.
    log_burst_skip: f64,
    /// If the cause occurs many times over, the usual length of the first prefix that holds it.
    early_end: Option<f64>,
}

impl Theory {
    fn scattered(prior: f64, density: f64) -> Self {
        let log_skip = libm::log1p(-density);
        Self { prior, weight: prior, log_skip, stay: 0.0, log_burst_skip: 0.0, early_end: None }
    }

    /// The chance that the steps from `cut` up to `end` can all go.
    fn can_cut(&self, cut: usize, end: usize, is_first: bool) -> f64 {
        let skip = |log_skip: f64, steps: usize| libm::exp(log_skip * steps as f64);
        if !is_first {
            let in_burst = if self.stay > 0.0 { skip(self.log_burst_skip, end - cut) } else { 0.0 };
            return (1.0 - self.stay) * skip(self.log_skip, end - cut) + self.stay * in_burst;
        }
        if let Some(usual) = self.early_end {
            let ends_by = |cut: usize| 1.0 - 1.0 / (1.0 + (cut as f64 / usual).powi(2));
            return ends_by(cut) / ends_by(end);
        }
        let discounted = (1.0 - EMPTY_DISCOUNT) * skip(self.log_skip, end);
        (skip(self.log_skip, end - cut) - discounted) / (1.0 - discounted)
    }
}

/// The mixture of theories, weighted by how well each has forecast the gaps so far.
#[derive(Clone)]
pub struct Gaps {
    theories: Vec<Theory>,
    is_first: bool,
}

impl Gaps {
    /// The forecast for a sequence of `len` steps, of which `distinct` differ.
    pub fn new(len: usize, distinct: usize) -> Self {
        let (len, distinct) = (len.max(1) as f64, distinct.max(1) as f64);
        // Among few distinct steps, a cause is likely to occur early and often.
        let repeated = 0.9 * (1.0 - distinct / len).powi(4);
        let mut theories = Vec::new();
        for (share, density) in densities(len, USUAL_STEPS / len, std::f64::consts::SQRT_2) {
            theories.push(Theory::scattered((1.0 - repeated) * (1.0 - BURSTY) * share, density));
        }
        for (share, density) in densities(len, USUAL_BURSTS / len, 3.0) {
            for stay in BURST_STAYS {
                for (burst_density, burst_share) in BURST_DENSITIES {
                    let prior = (1.0 - repeated) * BURSTY * share * burst_share;
                    let base = Theory::scattered(prior / BURST_STAYS.len() as f64, density);
                    let log_burst_skip = libm::log1p(-burst_density);
                    theories.push(Theory { stay, log_burst_skip, ..base });
                }
            }
        }
        for (share, density) in densities(len, 1.0 / distinct, 2.0) {
            let early_end = Some(USUAL_STEPS / density);
            theories.push(Theory { early_end, ..Theory::scattered(repeated * share, density) });
        }
        Self { theories, is_first: true }
    }

    /// The chance that the steps from `cut` up to `end` can all go.
    pub fn can_cut(&self, cut: usize, end: usize) -> f64 {
        let chances = self.theories.iter();
        chances.map(|theory| theory.weight * theory.can_cut(cut, end, self.is_first)).sum()
    }

    /// Learns that the steps from `cut` up to `end` could go, and the one before them could not.
    pub fn learn(&mut self, cut: usize, end: usize) {
        for theory in &mut self.theories {
            let [this, longer] = [cut, cut - 1].map(|cut| theory.can_cut(cut, end, self.is_first));
            theory.weight *= (this - longer).max(f64::MIN_POSITIVE);
        }
        let total: f64 = self.theories.iter().map(|theory| theory.weight).sum();
        for theory in &mut self.theories {
            theory.weight = (1.0 - FORGETTING) * theory.weight / total + FORGETTING * theory.prior;
        }
        self.is_first = false;
    }
}

/// Densities of needed steps that are a factor of `ratio` apart, each with its share of a prior
/// that is centred on `usual` and has heavy tails.
fn densities(len: f64, usual: f64, ratio: f64) -> Vec<(f64, f64)> {
    let grid = std::iter::successors(Some(0.3 / len), |density| Some(density * ratio));
    let mut weighted: Vec<_> = (grid.take_while(|&density| density < 0.9))
        .map(|density| {
            let distance = libm::log(density / usual) / libm::log(SPREAD);
            ((1.0 + distance * distance / 3.0).powi(-2), density)
        })
        .collect();
    let total: f64 = weighted.iter().map(|(weight, _)| weight).sum();
    weighted.iter_mut().for_each(|(weight, _)| *weight /= total);
    weighted
}
