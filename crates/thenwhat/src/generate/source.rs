//! The random processes that events come from.

use std::str::FromStr;

use rand::distr::Distribution;
use rand::distr::weighted::WeightedIndex;
use rand::seq::SliceRandom;
use rand::{Rng, RngExt};
use serde::Deserialize;

use super::GenerateError;
use crate::data::Event;

/// How events are drawn.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    /// Independently, each as often as any other.
    Uniform,
    /// Independently, by Zipf's law: the k-th commonest has a weight of 1/k. The seed ranks them.
    Skewed,
    /// Independently, with a weight for each kind of event.
    Weighted(Vec<f64>),
    /// Each by the one before it, in a Markov chain whose rows are drawn from Dirichlet(2).
    Markov,
}

impl FromStr for Source {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "uniform" => Ok(Source::Uniform),
            "skewed" => Ok(Source::Skewed),
            "markov" => Ok(Source::Markov),
            _ => (text.split(',').map(|weight| weight.trim().parse()).collect::<Result<_, _>>())
                .map(Source::Weighted)
                .map_err(|_| "the sources are uniform, skewed, markov, or weights such as 5,3,1,1"),
        }
    }
}

/// A source, ready to be drawn from.
pub struct Chain {
    kinds: u32,
    /// The weights after each event: none if they are uniform, and one row if they never change.
    rows: Vec<WeightedIndex<f64>>,
}

impl Chain {
    pub fn new(source: &Source, kinds: usize, rng: &mut impl Rng) -> Result<Self, GenerateError> {
        let rows: Vec<Vec<f64>> = match source {
            Source::Uniform => Vec::new(),
            Source::Weighted(weights) => vec![weights.clone()],
            Source::Skewed => {
                let mut weights: Vec<f64> = (1..=kinds).map(|rank| 1.0 / rank as f64).collect();
                weights.shuffle(rng);
                vec![weights]
            }
            Source::Markov => {
                let mut gamma = || exponential(rng) + exponential(rng);
                (0..kinds).map(|_| (0..kinds).map(|_| gamma()).collect()).collect()
            }
        };
        let is_sound = |row: &Vec<f64>| row.len() == kinds && row.iter().sum::<f64>().is_finite();
        let rows = rows.into_iter().map(|row| WeightedIndex::new(Some(row).filter(is_sound)?).ok());
        let unsound = || {
            GenerateError::Setting(format!(
                "give {kinds} weights, one for each kind of event, none negative and not all 0"
            ))
        };
        Ok(Self { kinds: kinds as u32, rows: rows.collect::<Option<_>>().ok_or_else(unsound)? })
    }

    /// The event that follows `before`.
    #[inline]
    pub fn next(&self, before: Option<Event>, rng: &mut impl Rng) -> Event {
        Event(match (&self.rows[..], before) {
            ([row], _) => row.sample(rng) as u32,
            ([], _) | (_, None) => rng.random_range(0..self.kinds),
            (rows, Some(before)) => rows[before.index()].sample(rng) as u32,
        })
    }
}

/// A draw from the exponential distribution with a mean of 1. It is always below 37.
pub fn exponential(rng: &mut impl Rng) -> f64 {
    -libm::log1p(-rng.random::<f64>())
}
