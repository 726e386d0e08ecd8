//! Learns a scorecard: a penalised softmax regression whose patterns are found as it goes.
//!
//! Each round searches for patterns that explain the errors so far, takes those that help most,
//! and refits every weight.

use foldhash::HashSet;
use rayon::prelude::*;

use super::beam::Beam;
use super::chain::Chain;
use super::proposer::SEARCH_EVENTS;
use super::signal::{Row, Signal, Sums};
use super::training::Training;
use crate::budget::Budget;
use crate::data::Variants;
use crate::model::{Scorecard, Term};
use crate::pattern::Pattern;

/// The most patterns in a scorecard.
pub const MAX_TERMS: usize = 300;
const TERMS_PER_ROUND: usize = 6;
const CANDIDATES_KEPT: usize = 200;
const FINAL_SWEEPS: usize = 10;
/// The ridge penalty on a pattern's log-odds, and the far weaker one on the base.
const PENALTY: f64 = 1.0;
const BASE_PENALTY: f64 = 0.01;
/// The ridge does the work of keeping noise out, so the price only breaks near ties.
const PRICE: f64 = 0.02;
/// A pattern must save this many bits, and where data is plentiful, this share of its own as well.
const LEAST_GAIN: f64 = 0.1;
const LEAST_SHARE: f64 = 0.5;
/// No weight moves further in one step, since the step assumes that the loss is quadratic.
const LARGEST_STEP: f64 = 1.5;

/// A pattern as the rows on its rarer side, which is all that an update needs to visit.
struct Column {
    pattern: Pattern,
    rows: Vec<u32>,
    /// Whether `rows` are those without the pattern.
    is_inverted: bool,
    /// The cases of each label in `rows`.
    counts: Vec<f64>,
    /// What each label's log-odds gain in `rows`.
    weights: Vec<f64>,
}

struct Regression<'a> {
    training: &'a Training<'a>,
    variants: &'a Variants,
    labels: usize,
    /// For each row, its cases of each label.
    counts: Vec<f64>,
    sizes: Vec<f64>,
    /// For each row, the chance of each label.
    chances: Vec<f64>,
    penalty: f64,
}

/// `seeds` are patterns to start from. `weights` tilt the choice of label.
pub(super) fn learn(
    training: &Training,
    mut seeds: Vec<Pattern>,
    weights: &[f64],
    budget: &Budget,
) -> Scorecard {
    seeds.sort();
    seeds.dedup();
    // Cases with the same events may differ in their times.
    let is_timed = seeds.iter().any(|pattern| pattern.spans().next().is_some());
    let separate = is_timed.then(|| Variants::separate(&training.cases));
    let mut fit = Regression::new(training, separate.as_ref().unwrap_or(&training.variants));
    let mut base = fit.column(Pattern::gapped([]), false);
    for _ in 0..8 {
        fit.step(&mut base, BASE_PENALTY);
    }
    let mut terms: Vec<Column> = Vec::new();
    let mut known = HashSet::from_iter(seeds.iter().cloned());
    let mut candidates: Vec<Column> =
        seeds.into_iter().map(|pattern| fit.rarer_side(pattern)).collect();
    let searched = if fit.labels == 2 { 1 } else { fit.labels };
    let (mut round, mut idle_rounds) = (0, 0);
    while terms.len() < MAX_TERMS && idle_rounds < searched && !budget.is_spent() {
        budget.report("building the scorecard", terms.len() as f64 / MAX_TERMS as f64);
        let signal = fit.signal(round % searched).thinned(training.data, SEARCH_EVENTS);
        let beam = Beam { training, signal: &signal, width: 6, patience: 1, price: PRICE };
        let patterns =
            beam.propose().into_iter().map(|proposal| proposal.pattern).take(4 * TERMS_PER_ROUND);
        let patterns: Vec<_> = patterns.filter(|pattern| known.insert(pattern.clone())).collect();
        candidates.par_extend(patterns.into_par_iter().map(|pattern| fit.rarer_side(pattern)));

        let room = TERMS_PER_ROUND.min(MAX_TERMS - terms.len());
        let taken = fit.take_best(&mut candidates, &mut base, room);
        idle_rounds = if taken.is_empty() { idle_rounds + 1 } else { 0 };
        terms.extend(taken);
        fit.sweep(&mut base, &mut terms);
        round += 1;
    }
    for _ in 0..FINAL_SWEEPS {
        fit.sweep(&mut base, &mut terms);
    }
    in_points(base, terms, weights)
}

impl<'a> Regression<'a> {
    fn new(training: &'a Training<'a>, variants: &'a Variants) -> Self {
        let labels = training.label_count();
        let mut counts = vec![0.0; variants.first_case.len() * labels];
        for (&row, label) in variants.of_case.iter().zip(&training.labels) {
            counts[row as usize * labels + label.index()] += 1.0;
        }
        let sizes = counts.chunks(labels).map(|row| row.iter().sum()).collect();
        let chances = vec![1.0 / labels as f64; counts.len()];
        // With two labels each weight is half of the log-odds, so it is held back twice as hard.
        let penalty = PENALTY * if labels == 2 { 2.0 } else { 1.0 };
        Self { training, variants, labels, counts, sizes, chances, penalty }
    }

    fn rarer_side(&self, pattern: Pattern) -> Column {
        self.column(pattern, true)
    }

    fn column(&self, pattern: Pattern, may_invert: bool) -> Column {
        let data = self.training.data;
        let chain = Chain::new(&pattern, data.alphabet.len());
        let occurs = |&case: &usize| match &chain {
            Some(chain) => chain.occurs_in(data.sequence(case)),
            None => pattern.occurs_in(data.sequence(case)),
        };
        let occurs: Vec<bool> = self.variants.first_case.iter().map(occurs).collect();
        let is_inverted =
            may_invert && 2 * occurs.iter().filter(|&&occurs| occurs).count() > occurs.len();
        let rows: Vec<u32> =
            (0..occurs.len() as u32).filter(|&row| occurs[row as usize] != is_inverted).collect();
        let mut counts = vec![0.0; self.labels];
        for &row in &rows {
            let own = &self.counts[row as usize * self.labels..][..self.labels];
            counts.iter_mut().zip(own).for_each(|(count, own)| *count += own);
        }
        Column { pattern, rows, is_inverted, counts, weights: vec![0.0; self.labels] }
    }

    fn signal(&self, label: usize) -> Signal {
        let rows = self.variants.first_case.iter().enumerate().map(|(row, &case)| {
            let (place, size) = (row * self.labels + label, self.sizes[row]);
            let chance = self.chances[place];
            let (gradient, weight) =
                (self.counts[place] - size * chance, size * chance * (1.0 - chance));
            Row {
                case,
                sums: Sums { gradient: gradient as f32, weight: (weight as f32).max(1e-6) },
            }
        });
        Signal::new(rows.collect(), PENALTY as f32 / 3.0)
    }

    /// For each label, the slope and the curvature of the log-likelihood in the column's weight.
    fn slopes(&self, column: &Column) -> Vec<(f64, f64)> {
        if self.labels == 2 {
            let (mut gradient, mut curvature) = ([column.counts[0]], [0.0]);
            self.add_slopes(column, &mut gradient, &mut curvature);
            // The two weights move in opposite ways, which doubles the curvature for each.
            return vec![(gradient[0], 2.0 * curvature[0]), (-gradient[0], 2.0 * curvature[0])];
        }
        let (mut gradients, mut curvatures) = (column.counts.clone(), vec![0.0; self.labels]);
        self.add_slopes(column, &mut gradients, &mut curvatures);
        std::iter::zip(gradients, curvatures)
            .map(|(slope, curvature)| (slope, 1.3 * curvature))
            .collect()
    }

    /// Goes row by row, so that the labels of a row are worked on together.
    #[inline(always)]
    fn add_slopes(&self, column: &Column, gradients: &mut [f64], curvatures: &mut [f64]) {
        for &row in &column.rows {
            let size = self.sizes[row as usize];
            let chances = &self.chances[row as usize * self.labels..][..gradients.len()];
            for ((gradient, curvature), chance) in
                gradients.iter_mut().zip(&mut *curvatures).zip(chances)
            {
                *gradient -= size * chance;
                *curvature += size * chance * (1.0 - chance);
            }
        }
    }

    /// Moves the column's weights by one damped Newton step.
    fn step(&mut self, column: &mut Column, penalty: f64) {
        let slopes = self.slopes(column);
        let factors =
            slopes.iter().zip(&mut column.weights).map(|((gradient, curvature), weight)| {
                let change = ((gradient - penalty * *weight) / (curvature + penalty))
                    .clamp(-LARGEST_STEP, LARGEST_STEP);
                *weight += change;
                libm::exp(change)
            });
        let factors: Vec<f64> = factors.collect();
        for &row in &column.rows {
            let chances = &mut self.chances[row as usize * self.labels..][..self.labels];
            let scale = 1.0
                / chances.iter().zip(&factors).map(|(chance, factor)| chance * factor).sum::<f64>();
            chances.iter_mut().zip(&factors).for_each(|(chance, factor)| *chance *= factor * scale);
        }
    }

    fn sweep(&mut self, base: &mut Column, terms: &mut [Column]) {
        for term in terms {
            self.step(term, self.penalty);
        }
        self.step(base, BASE_PENALTY);
    }

    /// The bits that adding `column` would save, less a share of its price.
    fn merit(&self, column: &Column, whole: &[(f64, f64)]) -> f64 {
        let saved = |(&(gradient, curvature), &(_, all)): (&(f64, f64), &(f64, f64))| {
            // The base weights move too, which takes out the part that all rows share.
            gradient * gradient / (curvature * (1.0 - curvature / all).max(0.0) + self.penalty)
        };
        let nats = self.slopes(column).iter().zip(whole).map(saved).sum::<f64>() / 2.0;
        nats / std::f64::consts::LN_2 - PRICE * self.bits(column)
    }

    fn bits(&self, column: &Column) -> f64 {
        self.training.code.bits(&column.pattern)
    }

    /// Takes up to `room` candidates, each the best given those before it, and forgets the worst.
    fn take_best(
        &mut self,
        candidates: &mut Vec<Column>,
        base: &mut Column,
        room: usize,
    ) -> Vec<Column> {
        let mut taken = Vec::new();
        let least_share = if self.training.is_scarce { 0.0 } else { LEAST_SHARE };
        let whole = self.slopes(base);
        let merits: Vec<f64> =
            candidates.par_iter().map(|column| self.merit(column, &whole)).collect();
        let mut queue: Vec<(f64, Column)> = merits.into_iter().zip(candidates.drain(..)).collect();
        queue.sort_by(|a, b| a.0.total_cmp(&b.0));
        // Merits seldom rise as terms are added, so only the leader needs scoring again.
        while taken.len() < room
            && let Some((_, mut column)) = queue.pop()
        {
            let merit = self.merit(&column, &whole);
            let place = queue.partition_point(|other| other.0 <= merit);
            if place < queue.len() {
                queue.insert(place, (merit, column));
            } else if merit > LEAST_GAIN + (least_share - PRICE) * self.bits(&column) {
                self.step(&mut column, self.penalty);
                self.step(base, BASE_PENALTY);
                taken.push(column);
            } else {
                break;
            }
        }
        candidates.extend(queue.into_iter().rev().take(CANDIDATES_KEPT).map(|(_, column)| column));
        taken
    }
}

fn in_points(base: Column, mut columns: Vec<Column>, label_weights: &[f64]) -> Scorecard {
    let points = |weight: f64| (weight * Scorecard::<String>::POINTS_PER_LOGIT).round() as i32;
    let effect = |column: &Column| {
        column.counts.iter().sum::<f64>()
            * column.weights.iter().map(|weight| weight * weight).sum::<f64>()
    };
    columns.sort_by(|a, b| effect(b).total_cmp(&effect(a)));
    let tilted = base
        .weights
        .iter()
        .zip(label_weights)
        .map(|(weight, tilt)| points(weight + libm::log(tilt.max(1e-9))));
    let mut card = Scorecard { base: tilted.collect(), terms: Vec::new() };
    for Column { pattern, weights, is_inverted, .. } in columns {
        let mut points: Vec<i32> = weights.into_iter().map(points).collect();
        if is_inverted {
            for (base, points) in card.base.iter_mut().zip(&mut points) {
                *base += *points;
                *points = -*points;
            }
        }
        if points.iter().any(|&other| other != points[0]) {
            card.terms.push(Term { pattern, points });
        }
    }
    card
}
