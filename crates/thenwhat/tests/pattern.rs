//! The matcher against the definition of a match, and the pattern language against itself.

mod simulated;

use rand::RngExt;
use rand::seq::IndexedRandom;
use thenwhat::data::Span;
use thenwhat::pattern::{self, Link, Literal, Truth};
use thenwhat::{Condition, Dataset, Event, Pattern, Sequence};

/// What the definition says of one choice of positions.
fn truth_at(pattern: &Pattern, sequence: Sequence, places: &[usize]) -> Truth {
    let ranks: Vec<usize> = sequence
        .moments()
        .flat_map(|moment| moment.events.iter().map(move |_| moment.rank))
        .collect();
    let near = |limit: Option<Span>, from, to| {
        limit.is_none_or(|limit| sequence.time(to) - sequence.time(from) <= limit.ticks())
    };
    let none_of = |events: &[Event], lies: &dyn Fn(usize) -> bool| {
        !(0..ranks.len()).any(|place| lies(place) && events.contains(&sequence.events[place]))
    };
    let (first, last) = (places[0], places[places.len() - 1]);
    let linked = places.windows(2).zip(&pattern.steps[1..]).all(|(pair, step)| {
        let (from, to) = (ranks[pair[0]], ranks[pair[1]]);
        let follows = match &step.link {
            Link::Later => true,
            Link::Next => from + 1 == to,
            Link::Without(events) => {
                none_of(events, &|place| from < ranks[place] && ranks[place] < to)
            }
        };
        from < to && follows && near(pattern.max_gap, pair[0], pair[1])
    });
    let fits = linked
        && places.iter().map(|&place| &sequence.events[place]).eq(pattern.events())
        && pattern.position.is_none_or(|position| position as usize == ranks[first] + 1)
        && near(pattern.window, first, last)
        && none_of(&pattern.before.events, &|place| {
            ranks[place] < ranks[first] && near(pattern.before.within, place, first)
        })
        && none_of(&pattern.after.events, &|place| {
            ranks[place] > ranks[last] && near(pattern.after.within, last, place)
        });
    let waits = pattern
        .after
        .within
        .is_some_and(|wait| sequence.time(last) + wait.ticks() > sequence.horizon);
    match (fits, waits) {
        (false, _) => Truth::No,
        (true, true) => Truth::Pending,
        (true, false) => Truth::Yes,
    }
}

fn by_brute_force(pattern: &Pattern, sequence: Sequence) -> Truth {
    let length = sequence.events.len();
    let choices =
        (0_u32..1 << length).filter(|choice| choice.count_ones() as usize == pattern.steps.len());
    let places =
        |choice: u32| (0..length).filter(|place| choice >> place & 1 == 1).collect::<Vec<_>>();
    choices.map(|choice| truth_at(pattern, sequence, &places(choice))).max().unwrap_or(Truth::No)
}

#[test]
fn the_matcher_agrees_with_trying_every_embedding() {
    let mut seen = [0; 3];
    for seed in 0..1500 {
        let mut random = simulated::seeded(seed);
        let mut data = simulated::cases(&mut random, 8, 3, 0..=9);
        if seed % 3 > 0 {
            simulated::add_times(&mut random, &mut data, 2, seed % 3 == 1);
        }
        let named = simulated::pattern(&mut random, |random| simulated::name(random, 3));
        let pattern = named.bind(&data).unwrap();
        for sequence in data.sequences() {
            let expected = by_brute_force(&pattern, sequence);
            assert_eq!(pattern.test(sequence), expected, "{named} in {sequence:?}");
            let shown = pattern
                .embedding(sequence)
                .map_or(Truth::No, |places| truth_at(&pattern, sequence, &places));
            assert_eq!(shown, expected, "the embedding of {named} in {sequence:?}");
            seen[expected as usize] += 1;
        }
    }
    assert!(seen.iter().all(|&cases| cases > 50), "every answer is exercised: {seen:?}");
}

#[test]
fn embeddings_and_spans_are_those_of_the_paper() {
    let data = Dataset::from_sequences(["cabacbabc".chars().map(String::from)]);
    let (steps, case) = (["a", "a", "b"].map(|name| data.event(name)), data.sequence(0));
    assert_eq!(pattern::leftmost_embedding(&steps, case), Some(vec![1, 3, 5]));
    assert_eq!(pattern::rightmost_embedding(&steps, case), Some(vec![3, 6, 7]));
    assert_eq!(pattern::leftmost_span(&steps, case), Some(0..6));
    assert_eq!(pattern::rightmost_span(&steps, case), Some(3..9));
    assert_eq!(pattern::leftmost_span(&[], case), Some(0..0));
    assert_eq!(pattern::rightmost_span(&[], case), Some(9..9));
    assert_eq!(pattern::rightmost_embedding(&[steps[0]; 4], case), None);
}

#[test]
fn printed_conditions_parse_back() {
    let names = [
        "a",
        "a",
        "b",
        "no",
        "not",
        "and",
        "within",
        "at",
        "gap",
        "x2",
        "×3",
        "()",
        "",
        "a b",
        "t > 9",
        "q\"",
        "\\u{41}",
        "\\",
        "\u{1b}[0m\n",
        "承認",
    ];
    for seed in 0..3000 {
        let mut random = simulated::seeded(seed);
        let literals = (0..random.random_range(1..4)).map(|_| Literal {
            pattern: simulated::pattern(&mut random, |random| {
                names.choose(random).unwrap().to_string()
            }),
            present: random.random_bool(0.5),
        });
        let condition = Condition { literals: literals.collect() };
        let text = condition.to_string();
        assert!(!text.contains(char::is_control));
        assert_eq!(text.parse(), Ok(condition), "{text}");
    }
}

#[test]
fn any_text_parses_or_is_refused_without_a_panic() {
    let pieces = [
        "a",
        " ",
        " ",
        ">",
        ">>",
        "\"",
        "\\",
        "u{",
        "}",
        "no",
        "not",
        "and",
        "within",
        "gap",
        "at",
        "1",
        "0",
        "10m",
        ".",
        "×2",
        "x99999999999",
        "()",
    ];
    let mut random = simulated::seeded(0);
    let mut accepted = 0;
    for _ in 0..100_000 {
        let text: String =
            (0..random.random_range(0..12)).map(|_| *pieces.choose(&mut random).unwrap()).collect();
        if let Ok(condition) = text.parse::<Condition<String>>() {
            assert_eq!(condition.to_string().parse(), Ok(condition), "{text}");
            accepted += 1;
        }
    }
    assert!(accepted > 1000);
}

#[test]
fn the_notation_is_forgiving_and_its_errors_point_at_the_cause() {
    let reprint = |text: &str| text.parse::<Condition<String>>().unwrap().to_string();
    assert_eq!(reprint("a>a>a>b"), "a ×3 > b");
    assert_eq!(reprint("a x2 > b gap 90s within 1h30m"), "a ×2 > b within 90m gap 90s");
    assert_eq!(reprint("no > yes"), "\"no\" > yes");
    assert_eq!(reprint(r#""C:\users\u1""#), r"C:\users\u1");
    let error = "Return ER > x".parse::<Pattern<String>>().unwrap_err();
    assert_eq!((error.column, error.cause.contains("double quotes")), (8, true));
    for bad in [
        "",
        "a >",
        "> a",
        "\"a",
        "a within soon",
        "no a",
        "a > not b",
        "a at 0",
        "a ×0",
        "a within 1s > b",
    ] {
        assert!(bad.parse::<Condition<String>>().is_err(), "{bad}");
    }
}

#[test]
fn a_set_of_patterns_agrees_with_the_reference_matcher() {
    for seed in 0..40 {
        let mut random = simulated::seeded(seed);
        let mut data =
            simulated::cases(&mut random, 30, 3, 0..=if seed % 4 == 0 { 300 } else { 12 });
        if seed % 3 > 0 {
            simulated::add_times(&mut random, &mut data, 2, seed % 3 == 1);
        }
        let mut patterns: Vec<_> = (0..200)
            .map(|_| simulated::pattern(&mut random, |random| simulated::name(random, 4)))
            .collect();
        let lengths = [0, 62, 63, 64, 70];
        patterns
            .extend(lengths.map(|steps| Pattern::gapped(simulated::word(&mut random, 3, steps))));
        patterns.push("e0 at 200 > e1".parse().unwrap());
        let patterns: Vec<_> =
            patterns.iter().map(|pattern| pattern.bind(&data).unwrap()).collect();
        let set = thenwhat::pattern::PatternSet::new(&patterns);
        for case in data.sequences() {
            let mut found = Vec::new();
            set.for_each_in(case, |index| found.push(index));
            let expected = (0..patterns.len()).filter(|&index| patterns[index].occurs_in(case));
            assert_eq!(found, Vec::from_iter(expected), "seed {seed}");
        }
    }
}
