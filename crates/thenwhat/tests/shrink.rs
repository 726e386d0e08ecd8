//! Shrinking simulated failures whose causes are known.

use std::collections::BTreeSet;
use std::convert::Infallible;

use rand::seq::index::sample;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use thenwhat::oracle::{Asked, Oracle, Word, embeds, infallible};
use thenwhat::shrink::{Algorithm, Ending, Options, ShrinkError, Shrunk, shrink};
use thenwhat::{Budget, Event};

fn distinct(len: usize) -> Word {
    (0..len as u32).map(Event).collect()
}

/// `count` of the first `len` positions.
fn scattered(rng: &mut ChaCha8Rng, len: usize, count: usize) -> Vec<usize> {
    sample(rng, len, count).into_iter().collect::<BTreeSet<_>>().into_iter().collect()
}

fn has(word: &[Event], place: usize) -> bool {
    word.binary_search(&Event(place as u32)).is_ok()
}

fn has_all(word: &[Event], places: &[usize]) -> bool {
    places.iter().all(|&place| has(word, place))
}

fn at(input: &[Event], places: &[usize]) -> Word {
    places.iter().map(|&place| input[place]).collect()
}

fn run(input: &[Event], options: &Options, test: impl FnMut(&[Event]) -> bool) -> Shrunk {
    shrink(input, &mut infallible(test), options, &Budget::default()).unwrap()
}

/// The mean runs over some seeds, and the share of them that gave the cause that `case` returns.
fn score(seeds: u64, case: impl Fn(&mut ChaCha8Rng) -> (Shrunk, Vec<usize>)) -> (f64, f64) {
    let (mut runs, mut right) = (0, 0);
    for seed in 0..seeds {
        let (shrunk, cause) = case(&mut ChaCha8Rng::seed_from_u64(seed));
        runs += shrunk.tests;
        right += u32::from(shrunk.positions == [cause] && shrunk.complete);
    }
    (runs as f64 / seeds as f64, f64::from(right) / seeds as f64)
}

#[test]
fn scattered_causes_cost_little_more_than_their_information() {
    for (len, count) in [(1000, 5), (1000, 10), (1000, 20), (10_000, 5), (10_000, 50)] {
        let bits: f64 = (0..count).map(|i| ((len - i) as f64 / (i + 1) as f64).log2()).sum();
        let (runs, right) = score(40, |rng| {
            let cause = scattered(rng, len, count);
            (run(&distinct(len), &Options::default(), |word| has_all(word, &cause)), cause)
        });
        assert!(runs <= 1.3 * bits && right == 1.0, "{count} in {len}: {runs} for {bits} bits");
    }
}

#[test]
fn any_steady_test_gets_a_result_that_fails_and_has_no_spare_step() {
    for seed in 0..500 {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let (len, share) = (rng.random_range(0..11), rng.random_range(0.0..0.6));
        let mut table: Vec<bool> = (0..1 << len).map(|_| rng.random_bool(share)).collect();
        table[(1 << len) - 1] = true;
        let fails = |word: &[Event]| table[word.iter().map(|event| 1 << event.0).sum::<usize>()];
        let shrunk = run(&distinct(len), &Options::default(), fails);
        let result = at(&distinct(len), &shrunk.positions[0]);
        assert!(fails(&result) && shrunk.complete && shrunk.flaky_rate.is_none(), "seed {seed}");
        for spare in 0..result.len() {
            assert!(!fails(&[&result[..spare], &result[spare + 1..]].concat()), "seed {seed}");
        }
    }
}

#[test]
fn steps_keep_the_earlier_steps_that_they_need() {
    let (runs, right) = score(30, |rng| {
        let needs: Vec<Option<usize>> = (0..1000_usize)
            .map(|step| {
                (step > 0 && rng.random_bool(0.3))
                    .then(|| rng.random_range(step.saturating_sub(50)..step))
            })
            .collect();
        let triggers = scattered(rng, 1000, 5);
        let chain = |&step: &usize| std::iter::successors(Some(step), |&step| needs[step]);
        let cause: BTreeSet<usize> = triggers.iter().flat_map(chain).collect();
        let shrunk = run(&distinct(1000), &Options::default(), |word| {
            let is_met = |event: &Event| needs[event.index()].is_none_or(|need| has(word, need));
            has_all(word, &triggers) && word.iter().all(is_met)
        });
        (shrunk, cause.into_iter().collect())
    });
    assert!(runs < 100.0 && right == 1.0);
}

/// Groups of `size` steps, each within `reach`, that cover about `share` of `len` steps.
fn groups(
    rng: &mut ChaCha8Rng,
    len: usize,
    size: usize,
    reach: usize,
    share: f64,
) -> Vec<Vec<usize>> {
    let (mut taken, mut groups) = (BTreeSet::new(), Vec::new());
    for first in 0..len - reach {
        let group: Vec<usize> = scattered(rng, reach, size).iter().map(|at| first + at).collect();
        if rng.random_bool(share / size as f64) && group.iter().all(|step| !taken.contains(step)) {
            taken.extend(group.clone());
            groups.push(group);
        }
    }
    groups
}

#[test]
fn steps_that_can_only_go_together_go() {
    for (len, size, reach, share, most_runs) in [
        (1000, 2, 10, 0.25, 550.0),
        (1000, 2, 10, 0.02, 130.0),
        (1000, 3, 6, 0.2, 350.0),
        (20_000, 2, 10, 0.25, 650.0),
    ] {
        let (runs, right) = score(20, |rng| {
            let groups = groups(rng, len, size, reach, share);
            let tied: BTreeSet<usize> = groups.concat().into_iter().collect();
            let free: Vec<usize> = (0..len).filter(|step| !tied.contains(step)).collect();
            let cause: Vec<usize> =
                scattered(rng, free.len(), 5).iter().map(|&at| free[at]).collect();
            let shrunk = run(&distinct(len), &Options::default(), |word| {
                let is_whole = |group: &Vec<usize>| {
                    group.iter().all(|&step| has(word, step) == has(word, group[0]))
                };
                has_all(word, &cause) && groups.iter().all(is_whole)
            });
            (shrunk, cause)
        });
        assert!(runs < most_runs && right >= 0.9, "{len} {size} {reach} {share}");
    }
}

#[test]
fn a_lone_pair_is_found_by_its_text_or_when_asked_to_be_thorough() {
    let test = |word: &[Event]| has_all(word, &[20, 40, 60]) && has(word, 5) == has(word, 50);
    let (input, budget) = (distinct(100), Budget::default());
    let by_text = shrink(&input, &mut Transaction(test), &Options::default(), &budget).unwrap();
    let by_effort = run(&input, &Options { thorough: true, ..Options::default() }, test);
    assert_eq!([by_text.positions, by_effort.positions], [[[20, 40, 60]]; 2]);
}

struct Transaction<F>(F);

impl<F: Fn(&[Event]) -> bool> Oracle for Transaction<F> {
    type Error = Infallible;

    fn ask(&mut self, word: &[Event]) -> Asked<bool, Self> {
        Ok(self.0(word))
    }

    fn text(&self, event: Event) -> String {
        match event.0 {
            5 => "BEGIN;".into(),
            50 => "commit".into(),
            _ => "insert".into(),
        }
    }
}

#[test]
fn flaky_failures_are_shrunk_with_or_without_warning() {
    for (flaky, rate, most_runs) in [
        (true, 0.7, 150.0),
        (false, 0.7, 220.0),
        (false, 0.95, 130.0),
        (true, 0.25, 650.0),
        (true, 1.0, 110.0),
    ] {
        let (runs, right) = score(60, |rng| {
            let cause = scattered(rng, 1000, 5);
            let options = Options { flaky, ..Options::default() };
            let shrunk = run(&distinct(1000), &options, |word| {
                has_all(word, &cause) && rng.random_bool(rate)
            });
            assert!(cause.iter().all(|step| shrunk.positions[0].contains(step)));
            (shrunk, cause)
        });
        assert!(runs < most_runs && right >= 0.95, "{flaky} {rate}");
    }
}

#[test]
fn a_failure_that_showed_by_chance_is_not_trusted() {
    let cause = [3, 250, 600, 601, 900];
    for fluke in 2..60 {
        let mut count = 0;
        let shrunk = run(&distinct(1000), &Options::default(), |word| {
            count += 1;
            has_all(word, &cause) || count == fluke
        });
        assert_eq!(shrunk.positions, [cause], "a fluke on run {fluke}");
    }
    let (_, right) = score(60, |rng| {
        let test = |word: &[Event]| has_all(word, &cause) || rng.random_bool(0.03);
        (run(&distinct(1000), &Options::default(), test), cause.to_vec())
    });
    assert!(right >= 0.95);
}

#[test]
fn all_causes_agree_with_brute_force() {
    let options = Options { all: true, ..Options::default() };
    for seed in 0..300 {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let symbols = rng.random_range(2..30);
        let input: Word = (0..12).map(|_| Event(rng.random_range(0..symbols))).collect();
        let bases: Vec<Word> = (0..rng.random_range(1..5))
            .map(|_| {
                let count = rng.random_range(1..5);
                at(&input, &scattered(rng, 12, count))
            })
            .collect();
        let is_minimal =
            |base: &&Word| bases.iter().all(|other| other == *base || !embeds(other, base));
        let shrunk = run(&input, &options, |word| bases.iter().any(|base| embeds(base, word)));
        let mut found: Vec<Word> = shrunk.positions.iter().map(|cause| at(&input, cause)).collect();
        found.sort();
        let expected: BTreeSet<&Word> = bases.iter().filter(is_minimal).collect();
        assert!(found.iter().eq(expected) && shrunk.complete, "seed {seed}");
    }
}

#[test]
fn three_causes_are_found_and_proved_within_320_runs() {
    for seed in 0..10 {
        let steps = sample(&mut ChaCha8Rng::seed_from_u64(seed), 1000, 15).into_vec();
        let test = |word: &[Event]| steps.chunks(5).any(|cause| has_all(word, cause));
        let shrunk = run(&distinct(1000), &Options { all: true, ..Options::default() }, test);
        assert!(
            shrunk.complete && shrunk.positions.len() == 3 && shrunk.tests <= 320,
            "{shrunk:?}"
        );
        let options = Options { all: true, max_proof: 10, ..Options::default() };
        let shrunk = run(&distinct(1000), &options, test);
        assert_eq!((shrunk.ending, shrunk.positions.len()), (Ending::ProofTooLong, 3));
    }
}

#[test]
fn causes_that_occur_many_times_over_are_each_found_once() {
    for seed in 0..10 {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let mut word = |len| (0..len).map(|_| Event(rng.random_range(0..8))).collect::<Word>();
        let (input, bases) = (word(1000), BTreeSet::from([word(5), word(5), word(5)]));
        let options = Options { all: true, ..Options::default() };
        let shrunk = run(&input, &options, |word| bases.iter().any(|base| embeds(base, word)));
        assert_eq!(
            shrunk.positions.iter().map(|cause| at(&input, cause)).collect::<BTreeSet<_>>(),
            bases
        );
        assert_eq!((shrunk.positions.len(), shrunk.ending), (3, Ending::ProofTooLong));
    }
}

struct Wide<F>(F, usize);

impl<F: Fn(&[Event]) -> bool> Oracle for Wide<F> {
    type Error = Infallible;

    fn ask(&mut self, word: &[Event]) -> Asked<bool, Self> {
        Ok(self.0(word))
    }

    fn width(&self) -> usize {
        self.1
    }
}

#[test]
fn running_ahead_does_not_change_the_result() {
    for seed in 0..20 {
        let steps = sample(&mut ChaCha8Rng::seed_from_u64(seed), 200, 12).into_vec();
        let test = |word: &[Event]| {
            steps[2..].chunks(3).any(|cause| has_all(word, cause))
                && has(word, steps[0]) == has(word, steps[1])
        };
        let options = Options { all: seed % 2 == 0, ..Options::default() };
        let [one, many] = [1, 7].map(|width| {
            shrink(&distinct(200), &mut Wide(test, width), &options, &Budget::default()).unwrap()
        });
        assert_eq!((one.positions, one.ending), (many.positions, many.ending));
        assert!(many.tests > one.tests);
    }
}

#[test]
fn limits_and_errors_are_reported() {
    let (input, budget) = (distinct(100), Budget::default());
    let test = |word: &[Event]| has_all(word, &[10, 50]);
    let cut = run(&input, &Options { max_tests: Some(6), ..Options::default() }, test);
    assert_eq!((cut.tests, cut.ending, cut.complete), (6, Ending::CutShort, false));
    assert!(test(&at(&input, &cut.positions[0])));

    let published =
        run(&input, &Options { algorithm: Algorithm::Published, ..Options::default() }, test);
    assert_eq!((published.tests, &published.positions[0][..]), (101, &[10, 50][..]));

    let options = Options::default();
    let never = shrink(&input, &mut infallible(|_| false), &options, &budget);
    assert_eq!(never, Err(ShrinkError::NoFailure(5)));
    let mut broken = |word: &[Event]| if word.len() == 100 { Ok(true) } else { Err("broken") };
    assert_eq!(shrink(&input, &mut broken, &options, &budget), Err(ShrinkError::Oracle("broken")));
}
