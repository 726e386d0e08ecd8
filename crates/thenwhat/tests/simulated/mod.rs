//! Small seeded data sets and patterns for the property tests.
#![allow(dead_code, reason = "each test file uses a part")]

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use thenwhat::data::{Clock, Span, TICKS_PER_UNIT, Times};
use thenwhat::model::{Form, Rule, RuleList, Scorecard, Term};
use thenwhat::pattern::{Absence, Link, Literal};
use thenwhat::{Condition, Dataset, Label, Model, Pattern};

pub type Random = ChaCha8Rng;

pub fn seeded(seed: u64) -> Random {
    Random::seed_from_u64(seed)
}

pub fn name(random: &mut Random, symbols: usize) -> String {
    format!("e{}", random.random_range(0..symbols))
}

pub fn word(random: &mut Random, symbols: usize, length: usize) -> Vec<String> {
    (0..length).map(|_| name(random, symbols)).collect()
}

/// Uniform cases whose lengths lie in `lengths`.
pub fn cases(
    random: &mut Random,
    count: usize,
    symbols: usize,
    lengths: std::ops::RangeInclusive<usize>,
) -> Dataset {
    Dataset::from_sequences((0..count).map(|_| {
        let length = random.random_range(lengths.clone());
        word(random, symbols, length)
    }))
}

/// Gives the events times that advance by 0 to `largest_step` units, so that some are tied.
pub fn add_times(random: &mut Random, data: &mut Dataset, largest_step: i64, simultaneous: bool) {
    let mut ticks = Vec::new();
    for case in 0..data.len() {
        let mut now = 0;
        ticks.extend(data.range(case).map(|_| {
            now += random.random_range(0..=largest_step) * TICKS_PER_UNIT;
            now
        }));
    }
    let horizon = ticks.iter().copied().max().unwrap_or(0);
    data.times = Some(Times { ticks, clock: Clock::Number, simultaneous, horizon });
}

pub fn maybe_span(random: &mut Random) -> Option<Span> {
    random.random_bool(0.3).then(|| Span::Plain(random.random_range(0..7) * TICKS_PER_UNIT))
}

/// A pattern that may use any feature of the language.
pub fn pattern(
    random: &mut Random,
    mut name: impl FnMut(&mut Random) -> String,
) -> Pattern<String> {
    let mut names = |random: &mut Random, most: usize| -> Vec<String> {
        (0..random.random_range(1..=most)).map(|_| name(random)).collect()
    };
    let mut pattern = Pattern::gapped(names(random, 4));
    for step in &mut pattern.steps[1..] {
        step.link = match random.random_range(0..5) {
            0 => Link::Next,
            1 => Link::Without(names(random, 2)),
            _ => Link::Later,
        };
    }
    for absence in [&mut pattern.before, &mut pattern.after] {
        if random.random_bool(0.3) {
            *absence = Absence { events: names(random, 2), within: maybe_span(random) };
        }
    }
    pattern.position = random.random_bool(0.1).then(|| random.random_range(1..4));
    (pattern.window, pattern.max_gap) = (maybe_span(random), maybe_span(random));
    pattern
}

/// A list of up to `size` rules, or now and then a scorecard, over three labels.
pub fn model(random: &mut Random, size: usize, symbols: usize) -> Model {
    let pattern = |random: &mut Random| pattern(random, |random| name(random, symbols));
    let points = |random: &mut Random| Vec::from_iter((0..3).map(|_| random.random_range(-3..4)));
    let label = |random: &mut Random| Label(random.random_range(0..3));
    let size = 0..random.random_range(0..=size);
    let form = if random.random_bool(0.2) {
        let terms = size.map(|_| Term { pattern: pattern(random), points: points(random) });
        Form::Scorecard(Scorecard { terms: terms.collect(), base: points(random) })
    } else {
        let rules = size.map(|_| {
            let literals = (0..random.random_range(1..=2))
                .map(|_| Literal { pattern: pattern(random), present: random.random_bool(0.85) });
            Rule { condition: Condition { literals: literals.collect() }, label: label(random) }
        });
        Form::Rules(RuleList::new(rules.collect(), label(random)))
    };
    Model { labels: ["x", "y", "z"].map(String::from).into(), form }
}
