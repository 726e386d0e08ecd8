//! Oracles that answer with averages, and the paper's two algorithms over them.

use super::Uniform;
use crate::data::Event;
use crate::oracle::Word;

/// Answers statistical queries, each to within a tolerance.
pub trait StatisticalOracle {
    /// The share of the sequences that are labelled positive.
    fn positive_rate(&mut self, tolerance: f64) -> f64;

    /// For each event a, the mean of the query χ(`prefix`, a).
    ///
    /// With y = ±1 for the label, that is y if a comes just after the leftmost span of `prefix`,
    /// -y/(s-1) if another event does, and 0 if none does.
    fn means(&mut self, prefix: &[Event], tolerance: f64) -> Vec<f64>;
}

/// Theorem 4: a base of `steps` events, exactly, in one query for each step and kind of event.
pub fn learn_exact(oracle: &mut impl StatisticalOracle, shape: Uniform, steps: usize) -> Word {
    grow(oracle, steps, shape.exact_tolerance(steps))
}

/// Theorem 5: a base that errs by at most `epsilon`, or `None` if rejecting everything does.
pub fn learn_approximate(
    oracle: &mut impl StatisticalOracle,
    shape: Uniform,
    steps: usize,
    epsilon: f64,
) -> Option<Word> {
    let noisy_rate = oracle.positive_rate(epsilon / 3.0 * shape.signal());
    match (noisy_rate - shape.noise) / shape.signal() {
        rate if rate <= 2.0 * epsilon / 3.0 => None,
        rate if rate >= 1.0 - 2.0 * epsilon / 3.0 => Some(Word::new()),
        _ => Some(grow(oracle, steps, shape.approximate_tolerance(epsilon))),
    }
}

fn grow(oracle: &mut impl StatisticalOracle, steps: usize, tolerance: f64) -> Word {
    let mut base = Word::new();
    for _ in 0..steps {
        base.push(largest(&oracle.means(&base, tolerance)));
    }
    base
}

/// The first event with the largest answer. A threshold at 0 could fail within the tolerance.
pub(super) fn largest(answers: &[f64]) -> Event {
    let best =
        (0..answers.len()).reduce(|best, at| if answers[at] > answers[best] { at } else { best });
    Event(best.unwrap_or(0) as u32)
}

/// The oracle that knows the base, and works out each answer for uniform sequences.
#[derive(Clone, Debug)]
pub struct Exact {
    /// The distribution.
    pub shape: Uniform,
    /// The base.
    pub target: Word,
}

impl StatisticalOracle for Exact {
    fn positive_rate(&mut self, _: f64) -> f64 {
        self.shape.noise + self.shape.signal() * self.shape.positive_rate(self.target.len())
    }

    fn means(&mut self, prefix: &[Event], _: f64) -> Vec<f64> {
        let Self { shape, target } = self;
        let (events, steps) = (shape.events, target.len());
        let advance = |word: &[Event], done: usize, event| {
            done + usize::from(word.get(done) == Some(&Event(event as u32)))
        };
        // The chance that the events so far fill so much of the prefix, and so much of the base.
        let blank = vec![vec![0.0; steps + 1]; prefix.len() + 1];
        let mut chances = blank.clone();
        chances[0][0] = 1.0;
        // For each event, the mean of y where it follows the span, and of 0 elsewhere.
        let mut sums = vec![0.0; events];
        for length in (0..shape.length).rev() {
            let rest = Uniform { length, ..*shape };
            let label: Vec<f64> =
                (0..=steps).map(|done| 2.0 * rest.positive_rate(steps - done) - 1.0).collect();
            for (of_prefix, row) in
                std::mem::replace(&mut chances, blank.clone()).iter().enumerate()
            {
                for (of_base, event) in
                    (0..=steps).flat_map(|done| (0..events).map(move |event| (done, event)))
                {
                    let (chance, of_base) =
                        (row[of_base] / events as f64, advance(target, of_base, event));
                    if of_prefix == prefix.len() {
                        sums[event] += chance * label[of_base] * shape.signal();
                    } else {
                        chances[advance(prefix, of_prefix, event)][of_base] += chance;
                    }
                }
            }
        }
        chi(sums)
    }
}

/// The means of the published query, from the mean of y·[a follows the span] for each event a.
pub(super) fn chi(sums: Vec<f64>) -> Vec<f64> {
    let (total, others) = (sums.iter().sum::<f64>(), (sums.len() as f64 - 1.0).max(1.0));
    sums.into_iter().map(|sum| sum - (total - sum) / others).collect()
}

/// An oracle that uses the whole tolerance to mislead.
#[derive(Clone, Debug)]
pub struct Adversary<O> {
    /// The source of the true answers.
    pub truth: O,
    /// Its error as a multiple of the tolerance. Beyond 1 it breaks the rules.
    pub reach: f64,
}

impl<O: StatisticalOracle> StatisticalOracle for Adversary<O> {
    /// Leans towards the nearer of 0 and 1, which tempts a learner to give up early.
    fn positive_rate(&mut self, tolerance: f64) -> f64 {
        let rate = self.truth.positive_rate(0.0);
        rate + (self.reach * tolerance).copysign(rate - 0.5)
    }

    /// Lowers the best answer, and raises all the others.
    fn means(&mut self, prefix: &[Event], tolerance: f64) -> Vec<f64> {
        let (mut means, error) = (self.truth.means(prefix, 0.0), self.reach * tolerance);
        let best = largest(&means).index();
        (0..)
            .zip(&mut means)
            .for_each(|(event, mean)| *mean += if event == best { -error } else { error });
        means
    }
}
