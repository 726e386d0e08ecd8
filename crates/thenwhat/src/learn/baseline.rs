//! What can be told without order: from a case's length, its event counts or its times alone.

use std::sync::Arc;

use rayon::prelude::*;
use serde::Serialize;

use super::training::{Feature, Training, heaviest};
use super::tree::{Node, Tree};
use crate::data::{Event, Label, Sequence};

/// How many of the commonest events the baseline of counts may use.
const COUNTED_EVENTS: usize = 256;
/// The most thresholds that are tried on a count, and on a length or a time.
const COUNT_THRESHOLDS: usize = 6;
const THRESHOLDS: usize = 32;
const MAX_DEPTH: usize = 8;

/// What a baseline may look at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    /// Nothing: it always guesses the commonest label.
    CommonestLabel,
    /// The number of events.
    Length,
    /// How often each event occurs.
    EventCounts,
    /// The time from the first event to the last.
    Duration,
    /// When the case began, and so how long it could be observed.
    StartTime,
}

impl Basis {
    /// What it is called in a table.
    pub fn describe(self) -> &'static str {
        match self {
            Basis::CommonestLabel => "always the commonest label",
            Basis::Length => "case length alone",
            Basis::EventCounts => "event counts alone",
            Basis::Duration => "case duration alone",
            Basis::StartTime => "start time alone",
        }
    }
}

/// "This number of a case is at least that."
struct Threshold {
    number: usize,
    least: i64,
}

/// Fits a small tree on `basis`, and predicts `cases` with it.
pub(super) fn predict(
    basis: Basis,
    training: &Training,
    weights: &[f64],
    cases: &[usize],
) -> Vec<Label> {
    let data = training.data;
    let counted = if basis == Basis::EventCounts {
        training.code.commonest(COUNTED_EVENTS)
    } else {
        Vec::new()
    };
    let number_of = |number: usize, sequence: Sequence| {
        let (first, last) =
            sequence.times.and_then(|times| times.first().zip(times.last())).unwrap_or((&0, &0));
        match basis {
            Basis::EventCounts => {
                sequence.events.iter().filter(|&&event| event == counted[number]).count() as i64
            }
            Basis::Duration => last.saturating_sub(*first),
            Basis::StartTime => *first,
            Basis::Length | Basis::CommonestLabel => sequence.events.len() as i64,
        }
    };
    let features = match basis {
        Basis::CommonestLabel => {
            return vec![heaviest(&training.count(&training.all()), weights); cases.len()];
        }
        Basis::EventCounts => count_features(training, &counted),
        _ => {
            let values = (0..training.cases.len())
                .map(|place| (place, number_of(0, training.sequence(place))));
            features(training, 0, values.collect(), THRESHOLDS, 0.0)
        }
    };
    let choose = |node: &Node| {
        let open = features.iter().filter(|_| node.depth < MAX_DEPTH && node.is_mixed());
        let scored = open.map(|feature| (node.merit(training, feature, 1.0), feature));
        scored
            .filter(|(merit, _)| *merit > 0.0)
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, feature)| feature.clone())
    };
    let tree = Tree::grow(training, Node::new(training, training.all(), 0), &choose);
    let label = |&case: &usize| {
        tree.predict(weights, |test| number_of(test.number, data.sequence(case)) >= test.least)
    };
    cases.par_iter().map(label).collect()
}

fn count_features(training: &Training, counted: &[Event]) -> Vec<Arc<Feature<Threshold>>> {
    let mut number_of = vec![None; training.data.alphabet.len()];
    counted.iter().enumerate().for_each(|(number, event)| number_of[event.index()] = Some(number));
    let mut values: Vec<Vec<(usize, i64)>> = vec![Vec::new(); counted.len()];
    for place in 0..training.cases.len() {
        for number in
            training.sequence(place).events.iter().filter_map(|event| number_of[event.index()])
        {
            match values[number].last_mut() {
                Some((last, count)) if *last == place => *count += 1,
                _ => values[number].push((place, 1)),
            }
        }
    }
    let choice_bits = libm::log2(counted.len() as f64);
    let values = values.into_par_iter().enumerate();
    values
        .flat_map_iter(|(number, values)| {
            features(training, number, values, COUNT_THRESHOLDS, choice_bits)
        })
        .collect()
}

/// Tests at up to `most` thresholds among `values`, which are `(place, value)`. Other cases fail all.
fn features(
    training: &Training,
    number: usize,
    mut values: Vec<(usize, i64)>,
    most: usize,
    choice_bits: f64,
) -> Vec<Arc<Feature<Threshold>>> {
    values.sort_unstable_by_key(|&(_, value)| value);
    let mut thresholds: Vec<i64> = values.iter().map(|&(_, value)| value).collect();
    thresholds.dedup();
    if thresholds.len() > most {
        thresholds = (0..most).map(|step| values[step * values.len() / most].1).collect();
        thresholds.dedup();
    }
    let bits = choice_bits + libm::log2(thresholds.len() as f64);
    let feature = |least: i64| {
        let mut absent = training.all();
        let passing = &values[values.partition_point(|&(_, value)| value < least)..];
        passing.iter().for_each(|&(place, _)| absent.remove(place));
        Arc::new(Feature {
            test: Threshold { number, least },
            bits,
            present: &training.all() ^ &absent,
            absent,
        })
    };
    thresholds.into_iter().map(feature).collect()
}
