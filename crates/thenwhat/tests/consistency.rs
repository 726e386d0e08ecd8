//! Each engine of `solve` against brute force.

mod words;

use std::collections::BTreeMap;
use std::time::Duration;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use thenwhat::consistency::{Engine, MAX_BASES, Options, SolveError, Solved, Status, solve};
use thenwhat::data::{Clock, Times};
use thenwhat::{Budget, Dataset, Pattern};
use words::{fits, in_union, labelled, letters, random_word, word, words, words_up_to};

const ENGINES: [Engine; 3] = [Engine::Auto, Engine::Direct, Engine::Sat];
const LONGEST: usize = 6;

fn run(data: &Dataset, options: Options) -> Solved {
    solve(data, "yes", &options, &Budget::default()).unwrap()
}

/// The fewest bases that fit, up to `most`, and then the fewest events in them.
fn brute_force(data: &Dataset, most: usize) -> Option<(usize, usize)> {
    let labels = data.labels().unwrap();
    let set_of = |has: &dyn Fn(usize) -> bool| {
        (0..data.len()).fold(0_u32, |set, case| set | u32::from(has(case)) << case)
    };
    let positives = set_of(&|case| labels.names.name(labels.of_case[case].0) == "yes");
    let mut shortest = BTreeMap::new();
    for base in words_up_to(data.alphabet.len() as u32, LONGEST) {
        let pattern = Pattern::gapped(base.iter().copied());
        let covered = set_of(&|case| pattern.occurs_in(data.sequence(case)));
        if covered & !positives == 0 {
            shortest.entry(covered).or_insert(base.len());
        }
    }
    let mut unions = BTreeMap::from([(0, 0)]);
    (1..=most).find_map(|bases| {
        for (known, events) in unions.clone() {
            for (covered, len) in &shortest {
                let least = unions.entry(known | covered).or_insert(usize::MAX);
                *least = (events + len).min(*least);
            }
        }
        unions.get(&positives).map(|&events| (bases, events))
    })
}

fn random_data(rng: &mut ChaCha8Rng) -> Dataset {
    let symbols = rng.random_range(2..=3);
    let planted: Vec<_> = (0..3).map(|_| random_word(rng, symbols, 2..=4)).collect();
    let mut cases = vec![(true, random_word(rng, symbols, 3..=LONGEST))];
    for _ in 0..rng.random_range(0..14) {
        let case = random_word(rng, symbols, 0..=LONGEST);
        cases.push((in_union(&planted, &case) != rng.random_ratio(1, 30), case));
    }
    let mut data = labelled(symbols, cases);
    if rng.random_ratio(1, 3) {
        let mut now = 0;
        let mut tick = |_| {
            now += i64::from(rng.random_ratio(2, 3));
            now
        };
        let ticks = data.events.iter().map(&mut tick).collect();
        data.times =
            Some(Times { ticks, clock: Clock::Calendar, simultaneous: true, horizon: now });
    }
    data
}

#[test]
fn every_engine_agrees_with_brute_force() {
    let (rng, mut found) = (&mut ChaCha8Rng::seed_from_u64(1), 0);
    for round in 0..400 {
        let (data, bases) = (random_data(rng), rng.random_range(1..=3));
        let best = brute_force(&data, bases);
        found += usize::from(best.is_some());
        for (engine, minimise) in ENGINES.into_iter().flat_map(|it| [(it, true), (it, false)]) {
            let solved = run(&data, Options { bases, engine, minimise });
            let context = format!("round {round}, {engine:?}: {solved:?}");
            let size = (solved.bases.len(), solved.bases.concat().len());
            if let Some(best) = best {
                assert!(solved.status == Status::Found && fits(&data, &solved.bases), "{context}");
                assert_eq!(solved.minimal, minimise, "{context}");
                assert!(if minimise { size == best } else { size.0 <= bases }, "{context}");
            } else {
                assert_eq!(solved.status, Status::None, "{context}");
            }
        }
    }
    assert!((100..300).contains(&found), "both answers should be common, but {found} were found");
}

#[test]
fn a_conflict_has_no_fit_and_no_spare_case() {
    let rng = &mut ChaCha8Rng::seed_from_u64(2);
    for _ in 0..200 {
        let (data, bases) = (random_data(rng), rng.random_range(1..=2));
        let Solved { status, conflict, .. } = run(&data, Options { bases, ..Options::default() });
        let has_fit =
            |cases: &[usize]| brute_force(&data.select(cases, |_, _| true), bases).is_some();
        assert_eq!(has_fit(&conflict), status == Status::Found);
        for spare in 0..conflict.len() {
            assert!(has_fit(&[&conflict[..spare], &conflict[spare + 1..]].concat()));
        }
    }
}

#[test]
fn planted_bases_are_found_among_more_cases_than_the_engines_see() {
    let (rng, planted) = (&mut ChaCha8Rng::seed_from_u64(3), words(&["dab", "bbca"]));
    let cases = (0..5000).map(|_| random_word(rng, 4, 5..=14));
    let data = labelled(4, cases.map(|case| (in_union(&planted, &case), case)));
    for engine in ENGINES {
        let solved = run(&data, Options { bases: 3, engine, minimise: true });
        assert_eq!(solved.bases, planted.iter().map(|base| letters(base)).collect::<Vec<_>>());
    }
}

#[test]
fn with_no_negative_case_the_empty_base_fits() {
    let solved = run(&labelled(2, [(true, word("ab")), (true, word("b"))]), Options::default());
    assert_eq!(solved.bases, [letters(&[])]);
}

#[test]
fn limits_and_errors_are_reported() {
    let data = labelled(2, [(true, word("ab")), (true, word("ba")), (false, word("aa"))]);
    let spent = Budget::default().with_time_limit(Duration::ZERO);
    for engine in ENGINES {
        let solved = solve(&data, "yes", &Options { engine, ..Options::default() }, &spent);
        assert_eq!(solved.unwrap().status, Status::Unknown);
    }
    for bases in [0, MAX_BASES + 1] {
        let solved = solve(&data, "yes", &Options { bases, ..Options::default() }, &spent);
        assert_eq!(solved, Err(SolveError::Bases(bases)));
    }
    let unknown = solve(&data, "maybe", &Options::default(), &spent);
    assert!(matches!(unknown, Err(SolveError::Label(_))));
}
