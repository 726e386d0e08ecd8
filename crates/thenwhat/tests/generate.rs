//! Simulated cases have the labels, the balance and the randomness that were asked for.

use std::time::Duration;

use thenwhat::generate::{GenerateError, Generated, Options, Source, generate};
use thenwhat::{Budget, Condition, Dataset, Model};

const RULES: [&str; 7] = [
    "a > b > c",
    "a > a > a > a > a > a > a > a > a > a > a > a",
    "a",
    "a >> b >> c >> a >> b",
    "a > b and not b > a",
    "a > b > c within 2m",
    "a > no b",
];

fn model(rule: &str) -> Model {
    Model::any_of([rule.parse::<Condition<String>>().unwrap()])
}

fn run(rule: &str, options: &Options) -> Generated {
    generate(&model(rule), options, &Budget::default()).unwrap()
}

fn timed() -> Options {
    Options { cases: 200, length: 15..=40, mean_gap: "1m".parse().ok(), ..Options::default() }
}

fn mislabelled(rule: &str, data: &Dataset) -> usize {
    let truth = model(rule).predict(data).unwrap();
    truth.iter().zip(&data.labels().unwrap().of_case).filter(|(a, b)| a != b).count()
}

/// The share of each event among those that follow `before`, or among all.
fn shares(data: &Dataset, before: Option<usize>) -> Vec<f64> {
    let mut counts = vec![0.0; data.alphabet.len()];
    for pair in data.sequences().flat_map(|case| case.events.windows(2)) {
        counts[pair[1].index()] += f64::from(before.is_none_or(|event| event == pair[0].index()));
    }
    counts.iter().map(|count| count / counts.iter().sum::<f64>()).collect()
}

fn distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
}

#[test]
fn classes_are_balanced_however_rare_one_is() {
    for rule in RULES {
        let data = run(rule, &Options { balanced: true, ..timed() }).data;
        assert_eq!(
            (data.labels().unwrap().counts(), mislabelled(rule, &data)),
            (vec![100, 100], 0)
        );
        for case in data.sequences() {
            assert!(timed().length.contains(&case.events.len()));
            assert!(case.times.unwrap().is_sorted_by(|a, b| a < b));
        }
    }
    assert_eq!(run(RULES[0], &Options { balanced: true, ..timed() }).edited, 0);
    assert_eq!(run(RULES[3], &Options { balanced: true, ..timed() }).edited, 100);
}

#[test]
fn near_misses_differ_in_one_event_and_in_their_label() {
    for rule in RULES {
        let data = run(rule, &Options { near_misses: true, ..timed() }).data;
        assert_eq!(mislabelled(rule, &data), 0);
        for (pair, labels) in data.labels().unwrap().of_case.chunks(2).enumerate() {
            let [one, other] = [0, 1].map(|half| data.sequence(2 * pair + half).events);
            let changes = one.iter().zip(other).filter(|(a, b)| a != b).count();
            assert!(changes == 1 && one.len() == other.len() && labels[0] != labels[1], "{rule}");
        }
    }
}

#[test]
fn noise_flips_its_share_of_the_labels() {
    let noisy = run("a > b", &Options { cases: 10_000, noise: 0.2, ..Options::default() });
    assert_eq!(mislabelled("a > b", &noisy.data), noisy.flipped);
    assert!((1850..2150).contains(&noisy.flipped));
}

#[test]
fn events_follow_their_source() {
    let data = |source| {
        run("a", &Options { cases: 5000, kinds: Some(4), source, ..Options::default() }).data
    };
    assert!(distance(&shares(&data(Source::Uniform), None), &[0.25; 4]) < 0.01);
    let weighted = data("5,3,2,0".parse().unwrap());
    assert!(distance(&shares(&weighted, None), &[0.5, 0.3, 0.2, 0.0]) < 0.01);
    let mut skewed = shares(&data(Source::Skewed), None);
    skewed.sort_by(f64::total_cmp);
    assert!(distance(&skewed, &[0.12, 0.16, 0.24, 0.48]) < 0.01);
    let memory = |data: &Dataset| distance(&shares(data, Some(0)), &shares(data, Some(1)));
    assert!(memory(&weighted) < 0.02 && memory(&data(Source::Markov)) > 0.05);
}

#[test]
fn only_the_seed_decides_the_cases() {
    let events = |threads, seed| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| run("a > b", &Options { near_misses: true, seed, ..timed() }).data.events)
    };
    assert_eq!(events(1, 7), events(3, 7));
    assert_ne!(events(1, 7), events(1, 8));
}

#[test]
fn limits_and_errors_are_reported() {
    let error = |rule, options| generate(&model(rule), &options, &Budget::default()).unwrap_err();
    let plain = Options::default;
    assert!(matches!(
        error("a", Options { cases: usize::MAX, ..plain() }),
        GenerateError::TooLarge(_)
    ));
    assert!(matches!(error("a > b within 5m", plain()), GenerateError::Span(_)));
    let impossible = error("a > b and not a", Options { balanced: true, ..plain() });
    assert_eq!(impossible, GenerateError::Unreachable("yes".into()));
    for options in [
        Options { noise: f64::NAN, ..plain() },
        Options { kinds: Some(1), ..plain() },
        Options { source: Source::Weighted(vec![1.0, -1.0]), ..plain() },
        Options { length: 0..=5, ..timed() },
    ] {
        assert!(matches!(error("a > b", options), GenerateError::Setting(_)));
    }
    let spent = Budget::default().with_time_limit(Duration::ZERO);
    assert_eq!(generate(&model("a"), &plain(), &spent).unwrap_err(), GenerateError::Stopped);
}
