//! What a new pattern should explain: for each case, how the model errs on it.

use std::f64::consts::LN_2;
use std::ops::{Add, AddAssign};

use crate::data::{Dataset, Variants};

/// However long the cases are, fewer than this would show too little.
const FEWEST_ROWS: f64 = 2000.0;

/// The slope and the curvature of the log-likelihood, summed over some cases.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Sums {
    pub gradient: f32,
    pub weight: f32,
}

impl Add for Sums {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { gradient: self.gradient + other.gradient, weight: self.weight + other.weight }
    }
}

impl AddAssign for Sums {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl std::iter::Sum for Sums {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), Add::add)
    }
}

/// A case of the data set, standing for itself or for all that are like it.
#[derive(Clone, Copy)]
pub(super) struct Row {
    pub case: usize,
    pub sums: Sums,
}

pub(super) struct Signal {
    pub rows: Vec<Row>,
    total: Sums,
    /// Added to each side's weight, so that a few cases cannot promise much.
    damping: f32,
}

impl Signal {
    pub fn new(rows: Vec<Row>, damping: f32) -> Self {
        Self { total: rows.iter().map(|row| row.sums).sum(), rows, damping }
    }

    /// Adds up the sums of `(place, sums)` pairs that belong to one variant.
    pub fn merged(
        variants: &Variants,
        parts: impl Iterator<Item = (usize, Sums)>,
        damping: f32,
    ) -> Self {
        let mut rows: Vec<_> =
            variants.first_case.iter().map(|&case| Row { case, sums: Sums::default() }).collect();
        for (place, sums) in parts {
            rows[variants.of_case[place] as usize].sums += sums;
        }
        rows.retain(|row| row.sums.weight > 0.0);
        Self::new(rows, damping)
    }

    pub fn weight(&self) -> f32 {
        self.total.weight
    }

    /// About how many bits are saved by treating the cases of `inside` apart from the rest.
    #[inline]
    pub fn gain(&self, inside: Sums) -> f64 {
        let saved =
            |gradient: f32, weight: f32| gradient * gradient / (weight.max(0.0) + self.damping);
        let Sums { gradient, weight } = self.total;
        let twice_nats = saved(inside.gradient, inside.weight)
            + saved(gradient - inside.gradient, weight - inside.weight)
            - saved(gradient, weight);
        f64::from(twice_nats) / (2.0 * LN_2)
    }

    /// The same signal, roughly, on about `events` events. The rows that matter most are
    /// all kept, and each of the others stands for several.
    pub fn thinned(self, data: &Dataset, events: usize) -> Self {
        let length = |row: &Row| data.range(row.case).len() as f64 + 1.0;
        let importance =
            |row: &Row| f64::from(row.sums.gradient.abs() + row.sums.weight) / length(row).sqrt();
        if self.rows.iter().map(length).sum::<f64>() <= events as f64 {
            return self;
        }
        let chance = |scale: f64, row: &Row| (scale * importance(row)).min(1.0);
        let mut scale =
            events as f64 / self.rows.iter().map(|row| importance(row) * length(row)).sum::<f64>();
        for _ in 0..3 {
            scale *= events as f64
                / self.rows.iter().map(|row| chance(scale, row) * length(row)).sum::<f64>();
        }
        scale = scale.max(FEWEST_ROWS / self.rows.iter().map(importance).sum::<f64>());
        let mut due = 0.5;
        let rows = self.rows.iter().filter_map(|row| {
            let chance = chance(scale, row);
            due += chance;
            (due >= 1.0).then(|| {
                due -= 1.0;
                let Sums { gradient, weight } = row.sums;
                Row {
                    case: row.case,
                    sums: Sums {
                        gradient: gradient / chance as f32,
                        weight: weight / chance as f32,
                    },
                }
            })
        });
        Self::new(rows.collect(), self.damping)
    }
}
