//! The search in rounds over shards against the search over the whole.

mod simulated;

use std::collections::BTreeSet;

use rand::RngExt;
use thenwhat::search::{Search, Top, supports};
use thenwhat::stats::Support;
use thenwhat::{Budget, Dataset, Pattern};

const TARGET: &str = "yes";

fn in_rounds(search: &Search, shards: &[Dataset], whole: Support) -> Top {
    let budget = Budget::default();
    let merged = |candidates: &BTreeSet<Pattern<String>>| {
        let patterns = Vec::from_iter(candidates.iter().cloned());
        let mut totals = vec![Support::default(); patterns.len()];
        for shard in shards {
            let counts = supports(shard, TARGET, &patterns).unwrap();
            totals.iter_mut().zip(counts).for_each(|(total, count)| *total += count);
        }
        search.merge(&Vec::from_iter(patterns.into_iter().zip(totals)), whole)
    };
    let nominees = shards.iter().flat_map(|shard| search.nominate(shard, TARGET, &budget).unwrap());
    let mut candidates: BTreeSet<_> = nominees.collect();
    let least = merged(&candidates).patterns.get(search.k - 1).map_or(0.0, |last| last.score);
    for shard in shards {
        let (listed, unlisted) = search.shortlist(shard, TARGET, whole, least, &budget).unwrap();
        assert_eq!(unlisted, None);
        candidates.extend(listed);
    }
    merged(&candidates)
}

#[test]
fn any_division_of_the_cases_gives_the_same_answer() {
    for seed in 0..200 {
        let mut random = simulated::seeded(seed);
        let mut data = simulated::cases(&mut random, 60, 4, 0..=10);
        if seed % 2 == 0 {
            simulated::add_times(&mut random, &mut data, 2, true);
        }
        let is_target: Vec<_> =
            (0..60).map(|case| case == 0 || (case > 1 && random.random_bool(0.4))).collect();
        let data = data.with_labels(is_target.iter().map(|&is| if is { TARGET } else { "no" }));
        let search = Search {
            k: random.random_range(1..12),
            max_length: random.random_range(1..5),
            redundant: random.random_bool(0.5),
            direct: random.random_bool(0.2),
            window: simulated::maybe_span(&mut random),
            ..Search::default()
        };
        // Some divisions follow the labels, so that a shard has only one.
        let mut members = vec![Vec::new(); random.random_range(2..6)];
        for (case, &is_target) in is_target.iter().enumerate() {
            let any = random.random_range(0..members.len());
            members[if seed % 3 == 0 && is_target { any % 2 } else { any }].push(case);
        }
        let shards: Vec<_> = members.iter().map(|cases| data.select(cases, |_, _| true)).collect();
        let expected = search.run(&data, TARGET, &Budget::default()).unwrap();
        assert_eq!(in_rounds(&search, &shards, expected.total), expected, "seed {seed}");
    }
}
