//! The exact search against scoring every pattern with the reference matcher.

mod simulated;

use std::collections::HashMap;
use std::time::Duration;

use rand::RngExt;
use rand::seq::IndexedRandom;
use simulated::Random;
use thenwhat::pattern::{Link, Step};
use thenwhat::search::{Found, Proof, Search, SimdLevel};
use thenwhat::stats::{Measure, Support};
use thenwhat::{Budget, Dataset, Event, Label, Pattern};

/// The best patterns by definition. The first label is the target.
fn by_brute_force(search: &Search, data: &Dataset) -> Vec<Found> {
    let labels = &data.labels().unwrap().of_case;
    let support = |pattern: &Pattern| -> Support {
        let covered = data.sequences().zip(labels).filter(|(case, _)| pattern.occurs_in(*case));
        covered.map(|(_, &label)| Support::of_case(label == Label(0))).sum()
    };
    let empty = Pattern { window: search.window, max_gap: search.max_gap, ..Pattern::gapped([]) };
    let total = support(&empty);
    let links = if search.direct { vec![Link::Later, Link::Next] } else { vec![Link::Later] };
    let mut best_within: HashMap<Pattern, f64> = HashMap::new();
    let (mut level, mut listed) = (vec![empty], Vec::new());
    for length in 1..=search.max_length {
        let steps = (0..data.alphabet.len() as u32).flat_map(|event| {
            let links = if length == 1 { &links[..1] } else { &links };
            links.iter().map(move |link| Step { event: Event(event), link: link.clone() })
        });
        let grow = |prefix: &Pattern, step| Pattern {
            steps: [prefix.steps.clone(), vec![step]].concat(),
            ..prefix.clone()
        };
        level =
            level.iter().flat_map(|prefix| steps.clone().map(|step| grow(prefix, step))).collect();
        level.sort_by_key(direct_steps);
        for pattern in &level {
            let mut best_part = 0.0_f64;
            for index in 0..length {
                let mut loose = pattern.clone();
                loose.steps[index].link = Link::Later;
                let mut short = loose.clone();
                short.steps.remove(index);
                short.steps.iter_mut().skip(index).take(1).for_each(|step| step.link = Link::Later);
                best_part = [loose, short]
                    .iter()
                    .filter_map(|part| best_within.get(part))
                    .fold(best_part, |a, &b| a.max(b));
            }
            let support = support(pattern);
            let score = search.measure.score(support, total);
            best_within.insert(pattern.clone(), score.max(best_part));
            if score > if search.redundant { 0.0 } else { best_part } {
                listed.push(Found { pattern: pattern.named(data), score, support });
            }
        }
    }
    let tie_break = |found: &Found| {
        (found.pattern.steps.len(), direct_steps(&found.pattern), found.pattern.clone())
    };
    listed
        .sort_by(|a, b| b.score.total_cmp(&a.score).then_with(|| tie_break(a).cmp(&tie_break(b))));
    listed.truncate(search.k);
    listed
}

fn direct_steps<E>(pattern: &Pattern<E>) -> usize {
    pattern.steps.iter().filter(|step| matches!(step.link, Link::Next)).count()
}

fn with_random_labels(random: &mut Random, data: Dataset) -> Dataset {
    let rest: Vec<_> =
        (2..data.len()).map(|_| *["yes", "no", "other"].choose(random).unwrap()).collect();
    data.with_labels(["yes", "no"].into_iter().chain(rest))
}

fn random_search(random: &mut Random, max_length: usize) -> Search {
    let measures = [
        Measure::Difference,
        Measure::Difference,
        Measure::ChiSquared,
        Measure::InformationGain,
        Measure::Precision(3),
    ];
    Search {
        k: *[1, 3, 10, 40].choose(random).unwrap(),
        max_length,
        redundant: random.random_bool(0.5),
        measure: *measures.choose(random).unwrap(),
        ..Search::default()
    }
}

fn check(search: Search, data: &Dataset) {
    let expected = by_brute_force(&search, data);
    for (simd, threads) in SimdLevel::available().into_iter().zip([3, 1, 2, 1]) {
        let search = Search { simd, ..search.clone() };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let top = pool.install(|| search.run(data, "yes", &Budget::default())).unwrap();
        assert!(top.is_proved());
        assert_eq!(top.patterns, expected, "{search:?}");
    }
}

#[test]
fn small_alphabets_with_repeated_cases_and_ties() {
    println!("levels tested: {:?}", SimdLevel::available());
    for seed in 0..150 {
        let mut random = simulated::seeded(seed);
        let (symbols, max_length) =
            *[(2, 7), (3, 5), (3, 6), (5, 3), (4, 1), (6, 2)].choose(&mut random).unwrap();
        let (cases, longest) = (random.random_range(2..200), random.random_range(2..16));
        let mut data = simulated::cases(&mut random, cases, symbols, 0..=longest);
        if seed % 3 == 0 {
            simulated::add_times(&mut random, &mut data, 2, true);
        }
        check(random_search(&mut random, max_length), &with_random_labels(&mut random, data));
    }
}

#[test]
fn many_tiles() {
    for seed in 0..4 {
        let mut random = simulated::seeded(seed);
        let data = simulated::cases(&mut random, 12_000, 4, 2..=14);
        check(random_search(&mut random, 4), &with_random_labels(&mut random, data));
    }
}

#[test]
fn large_alphabets_and_long_cases() {
    for (seed, symbols, longest) in [(0, 200, 4), (1, 300, 6), (2, 150, 700), (3, 250, 900)] {
        let mut random = simulated::seeded(seed);
        let data = simulated::cases(&mut random, 40, symbols, 0..=longest);
        check(random_search(&mut random, 2), &with_random_labels(&mut random, data));
    }
}

#[test]
fn a_long_case_among_sparse_ones() {
    for seed in 0..4 {
        let mut random = simulated::seeded(seed);
        let lengths = (0..400).map(|case| if case % 200 == 0 { 2000 } else { 3 });
        let mut data = Dataset::from_sequences(
            lengths.map(|length| simulated::word(&mut random, 150, length)),
        );
        if seed % 2 == 0 {
            simulated::add_times(&mut random, &mut data, 2, true);
        }
        check(random_search(&mut random, 2), &with_random_labels(&mut random, data));
    }
}

#[test]
fn windows_gaps_and_direct_steps() {
    for seed in 0..150 {
        let mut random = simulated::seeded(seed);
        // With many cases, the children of a prefix are counted together.
        let (cases, symbols) = if seed % 10 == 0 { (500, 5) } else { (40, 3) };
        let mut data = simulated::cases(&mut random, cases, symbols, 0..=12);
        if seed % 3 > 0 {
            simulated::add_times(&mut random, &mut data, 2, seed % 3 == 1);
        }
        let search = Search {
            window: simulated::maybe_span(&mut random),
            max_gap: simulated::maybe_span(&mut random),
            direct: random.random_bool(0.5),
            ..random_search(&mut random, 4)
        };
        check(search, &with_random_labels(&mut random, data));
    }
}

#[test]
fn a_search_that_is_cut_short_bounds_what_it_missed() {
    let mut random = simulated::seeded(0);
    let data = simulated::cases(&mut random, 200, 4, 10..=20);
    let data = with_random_labels(&mut random, data);
    for direct in [false, true] {
        let search = Search { direct, max_length: 4, ..Search::default() };
        let top =
            search.run(&data, "yes", &Budget::default().with_time_limit(Duration::ZERO)).unwrap();
        let Proof::CutShort { score_bound } = top.proof else { panic!("nothing was searched") };
        assert!(score_bound >= by_brute_force(&search, &data)[0].score);
    }
}
