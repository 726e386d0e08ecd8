//! The statistical-query learner against its formulas, enumeration and simulated data.

mod words;

use std::time::Duration;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use thenwhat::data::{Clock, Times};
use thenwhat::generate::{self, Source, generate};
use thenwhat::oracle::{Word, embeds};
use thenwhat::statistical::{
    Adversary, Exact, Options, RecoverError, Recovered, Sample, Score, StatisticalOracle, Uniform,
    learn_approximate, learn_exact, recover,
};
use thenwhat::{Budget, Dataset, Model, Pattern};
use words::{labelled, letters, random_word, word, words_of_length, words_up_to};

fn uniform(events: usize, length: usize, noise: f64) -> Uniform {
    Uniform { events, length, noise }
}

fn assert_close(found: &[f64], wanted: &[f64]) {
    let is_close = found.iter().zip(wanted).all(|(a, b)| (a - b).abs() < 1e-12);
    assert!(is_close && found.len() == wanted.len(), "{found:?} is not {wanted:?}");
}

/// Every sequence of the distribution once, so that the means of the sample are the true ones.
fn population(shape: Uniform, target: &Word) -> Dataset {
    let all = words_of_length(shape.events as u32, shape.length);
    labelled(shape.events as u32, all.into_iter().map(|word| (embeds(target, &word), word)))
}

fn sample_of(data: &Dataset, score: Score) -> Sample<'_> {
    let labels = data.labels().unwrap();
    Sample::new(data, labels, labels.target("yes").unwrap(), score)
}

fn run(data: &Dataset, options: Options) -> Recovered {
    recover(data, "yes", &options, &Budget::default()).unwrap()
}

/// How many of 40 random bases of five events, out of four kinds, are recovered exactly.
fn recoveries(score: Score, simulation: generate::Options) -> usize {
    let is_recovered = |&seed: &u64| {
        let base = letters(&random_word(&mut ChaCha8Rng::seed_from_u64(seed), 4, 5..=5));
        let events = letters(&word("abcd"));
        let options = generate::Options { events, seed, ..simulation.clone() };
        let model = Model::any_of([Pattern::gapped(base.clone())]);
        let data = generate(&model, &options, &Budget::default()).unwrap().data;
        run(&data, Options { score, ..Options::default() }).base == base
    };
    (0..40).filter(is_recovered).count()
}

#[test]
fn lemma_3_vector() {
    let shape = uniform(3, 5, 0.0);
    let mut oracle = Exact { shape, target: word("aab") };
    assert_close(&[shape.pivot(3), shape.exact_tolerance(3)], &[8.0 / 27.0, 8.0 / 81.0]);
    assert_close(&oracle.means(&word("aa"), 0.0), &[-8.0 / 81.0, 16.0 / 81.0, -8.0 / 81.0]);
    assert_close(&oracle.means(&word("aab"), 0.0), &[0.0; 3]);
    assert_close(&[oracle.positive_rate(0.0)], &[51.0 / 243.0]);
}

#[test]
fn formulas_and_oracles_agree_with_enumeration() {
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    for _ in 0..60 {
        let shape = uniform(rng.random_range(2..=4), rng.random_range(1..=6), 0.0);
        let target = random_word(rng, shape.events as u32, 1..=shape.length);
        let data = population(shape, &target);
        let mut sample = sample_of(&data, Score::Published);
        let mut exact = Exact { shape, target: target.clone() };
        assert_close(&[exact.positive_rate(0.0)], &[sample.positive_rate(0.0)]);
        let (right, wrong) = shape.means(target.len());
        for (done, next) in target.iter().enumerate() {
            let mut wanted = vec![wrong; shape.events];
            wanted[next.index()] = right;
            assert_close(&sample.means(&target[..done], 0.0), &wanted);
        }
        for prefix in words_up_to(shape.events as u32, 2) {
            assert_close(&exact.means(&prefix, 0.0), &sample.means(&prefix, 0.0));
        }
    }
}

#[test]
fn theorem_4_holds_against_an_adversary_and_no_further() {
    let rng = &mut ChaCha8Rng::seed_from_u64(2);
    for _ in 0..100 {
        let shape = uniform(rng.random_range(2..=6), 12, rng.random_range(0.0..0.45));
        let target = random_word(rng, shape.events as u32, 1..=8);
        let learn = |reach| {
            let truth = Exact { shape, target: target.clone() };
            learn_exact(&mut Adversary { truth, reach }, shape, target.len())
        };
        // The gap between the means is three tolerances, and the adversary closes it from both ends.
        assert_eq!(learn(1.0), target);
        assert_ne!(learn(1.6), target);
    }
}

#[test]
fn erratum_4_a_wrong_event_can_get_a_positive_answer() {
    let shape = uniform(4, 8, 0.0);
    let mut oracle = Adversary { truth: Exact { shape, target: word("ab") }, reach: 1.0 };
    let answers = oracle.means(&[], shape.exact_tolerance(2));
    assert!(answers.iter().all(|&answer| answer > 0.0));
}

#[test]
fn theorem_5_keeps_to_its_error_against_an_adversary() {
    let mut outcomes = [0; 3];
    for (length, steps) in (1..=30).flat_map(|length| (1..=6).map(move |steps| (length, steps))) {
        let (shape, epsilon) = (uniform(3, length, 0.1), 0.1);
        let target = word("cabbac")[..steps].to_vec();
        let mut oracle = Adversary { truth: Exact { shape, target: target.clone() }, reach: 1.0 };
        let rate = shape.positive_rate(steps);
        let (outcome, error) = match learn_approximate(&mut oracle, shape, steps, epsilon) {
            None => (0, rate),
            Some(base) if base.is_empty() => (1, 1.0 - rate),
            Some(base) => (2, f64::from(base != target)),
        };
        assert!(error <= epsilon, "{length} events, {steps} steps");
        outcomes[outcome] += 1;
    }
    assert!(outcomes.iter().all(|&count| count > 0));
}

#[test]
fn sample_bound_vectors() {
    for (events, length, wanted) in
        [(2, 12, "4.4e6 2.8e7"), (4, 20, "1.3e8 8.0e8"), (8, 40, "3.2e9 2.0e10")]
    {
        let bound = |noise| uniform(events, length, noise).sample_bound(0.1, 0.05);
        assert_eq!(format!("{:.1e} {:.1e}", bound(0.0), bound(0.3)), wanted);
    }
    // There are 15 bases of up to three events out of two.
    assert_close(&[uniform(2, 3, 0.0).consistent_error(100.0, 0.05)], &[300_f64.ln() / 100.0]);
}

#[test]
fn erratum_9_noise_shrinks_the_means() {
    let clean = uniform(3, 5, 0.0);
    let all = words_of_length(3, 5).into_iter().flat_map(|sequence| {
        let label = embeds(&word("aab"), &sequence);
        [label, label, label, !label].map(|label| (label, sequence.clone()))
    });
    let data = labelled(3, all);
    let (right, wrong) = Uniform { noise: 0.25, ..clean }.means(3);
    assert_close(&[right], &[clean.means(3).0 / 2.0]);
    assert_close(&sample_of(&data, Score::Published).means(&[], 0.0), &[right, wrong, wrong]);
    let found = run(&data, Options::default());
    assert!(found.error <= 0.25 && found.base == letters(&word("aab")));
}

#[test]
fn erratum_5_the_result_is_the_prefix_with_the_fewest_errors() {
    let rng = &mut ChaCha8Rng::seed_from_u64(3);
    for _ in 0..300 {
        let mut cases = vec![(true, random_word(rng, 3, 40..=40)), (false, word(""))];
        cases.extend((0..20).map(|_| (rng.random(), random_word(rng, 3, 0..=40))));
        let data = labelled(3, cases.clone());
        let grown =
            word(&run(&data, Options { length: Some(40), ..Options::default() }).base.concat());
        let errors = |len: &usize| {
            cases.iter().filter(|(label, case)| embeds(&grown[..*len], case) != *label).count()
        };
        let (best, found) = ((0..=40).min_by_key(errors).unwrap(), run(&data, Options::default()));
        assert_eq!(found.base, letters(&grown[..best]));
        assert_close(&[found.error], &[errors(&best) as f64 / cases.len() as f64]);
    }
}

#[test]
fn erratum_10_far_fewer_cases_than_the_bound_are_enough() {
    for (cases, noise) in [(800, 0.0), (4000, 0.3)] {
        let simulation = generate::Options { cases, noise, ..generate::Options::default() };
        assert!(recoveries(Score::Published, simulation) >= 38);
    }
}

#[test]
fn the_centred_score_copes_with_events_that_are_not_uniform() {
    for (source, least) in [(Source::Weighted(vec![10., 5., 3., 2.]), 36), (Source::Markov, 28)] {
        let simulation =
            generate::Options { cases: 5000, length: 24..=24, source, ..Default::default() };
        assert!(recoveries(Score::Centred, simulation.clone()) >= least);
        assert!(recoveries(Score::Published, simulation) <= 20);
    }
}

#[test]
fn simultaneous_events_fill_one_step() {
    let mut data = labelled(2, [(true, word("ab")), (false, word("ab"))]);
    let ticks = vec![0, 1, 0, 0];
    data.times = Some(Times { ticks, clock: Clock::Calendar, simultaneous: true, horizon: 1 });
    let support = sample_of(&data, Score::Centred).support(&word("ab"));
    assert_eq!((support.tp, support.fp), (1, 0));
}

#[test]
fn limits_and_errors_are_reported() {
    let data = population(uniform(2, 4, 0.0), &word("ab"));
    let error = |options| recover(&data, "yes", &options, &Budget::default()).unwrap_err();
    assert_eq!(
        error(Options { length: Some(5), ..Options::default() }),
        RecoverError::Length(5, 4)
    );
    assert_eq!(error(Options { noise: 0.5, ..Options::default() }), RecoverError::Range);
    assert_eq!(error(Options { delta: f64::NAN, ..Options::default() }), RecoverError::Range);
    let spent = Budget::default().with_time_limit(Duration::ZERO);
    assert!(!recover(&data, "yes", &Options::default(), &spent).unwrap().complete);
    let empty = labelled(0, [(true, word("")), (false, word(""))]);
    assert_eq!(run(&empty, Options::default()).error, 0.5);
}
