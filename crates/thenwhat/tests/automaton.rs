//! Automata against the reference matcher and brute force.

mod words;

use std::collections::HashSet;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use thenwhat::automaton::{Automaton, AutomatonError, MAX_STATES, compare};
use thenwhat::model::{Form, Rule, RuleList, Scorecard, Term};
use thenwhat::pattern::{Condition, Link, Literal};
use thenwhat::{Dataset, Event, Label, Model, Pattern};
use words::{letters, random_word, words_of_length, words_up_to};

fn random_pattern(rng: &mut ChaCha8Rng) -> Pattern<String> {
    let mut pattern = Pattern::gapped(letters(&random_word(rng, 2, 1..=3)));
    let absent = |rng: &mut ChaCha8Rng| letters(&random_word(rng, 2, 1..=1));
    for step in &mut pattern.steps[1..] {
        match rng.random_range(0..4) {
            0 => step.link = Link::Next,
            1 => step.link = Link::Without(absent(rng)),
            _ => {}
        }
    }
    pattern.position = rng.random_ratio(1, 5).then(|| rng.random_range(1..3));
    for side in [&mut pattern.before, &mut pattern.after] {
        side.events = if rng.random_ratio(1, 5) { absent(rng) } else { vec![] };
    }
    pattern
}

fn random_model(rng: &mut ChaCha8Rng) -> Model {
    let points = |rng: &mut ChaCha8Rng| (0..3).map(|_| rng.random_range(-2..3)).collect();
    let literal = |rng: &mut ChaCha8Rng| Literal {
        pattern: random_pattern(rng),
        present: rng.random_ratio(2, 3),
    };
    let rule = |rng: &mut ChaCha8Rng| Rule {
        label: Label(rng.random_range(0..3)),
        condition: Condition {
            literals: (0..rng.random_range(1..3)).map(|_| literal(rng)).collect(),
        },
    };
    let count = rng.random_range(0..4);
    let form = if rng.random() {
        Form::Rules(RuleList::new((0..count).map(|_| rule(rng)).collect(), Label(0)))
    } else {
        let terms = (0..count)
            .map(|_| Term { pattern: random_pattern(rng), points: points(rng) })
            .collect();
        Form::Scorecard(Scorecard { terms, base: points(rng) })
    };
    Model { labels: vec!["x".into(), "y".into(), "z".into()], form }
}

fn model_of(conditions: &[&str]) -> Model {
    let rule = |text: &&str| Rule { label: Label(1), condition: text.parse().unwrap() };
    let form = Form::Rules(RuleList::new(conditions.iter().map(rule).collect(), Label(0)));
    Model { labels: vec!["no".into(), "yes".into()], form }
}

#[test]
fn canonical_automaton_vector() {
    let automaton = Automaton::of_pattern(&"a > a > b".parse().unwrap(), MAX_STATES).unwrap();
    let rows = (0..4).map(|state| [0, 1, 2].map(|event| automaton.dfa.next(state, Event(event))));
    assert!(rows.eq([[1, 0, 0], [2, 1, 1], [2, 3, 2], [3, 3, 3]]));
    let accepted = |len| {
        words_of_length(3, len)
            .iter()
            .filter(|word| automaton.label_of(letters(word)) == "yes")
            .count()
    };
    assert!((0..=6).map(accepted).eq([0, 0, 0, 1, 9, 51, 233]));
}

#[test]
fn piecewise_testable_vector() {
    let automaton = Automaton::of_model(&model_of(&["a > b and not b > a"]), MAX_STATES).unwrap();
    let all = words_up_to(2, 4).into_iter().map(|word| letters(&word));
    let accepted = all.filter(|word| automaton.label_of(word) == "yes").map(|word| word.concat());
    assert!(accepted.eq(["ab", "aab", "abb", "aaab", "aabb", "abbb"]));
}

#[test]
fn automata_agree_with_the_matcher_and_have_no_spare_state() {
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    let all: Vec<_> = words_up_to(3, 6).iter().map(|word| letters(word)).collect();
    let data = Dataset::from_sequences(&all);
    for _ in 0..400 {
        let model = random_model(rng);
        let automaton = Automaton::of_model(&model, MAX_STATES).unwrap();
        for (word, label) in all.iter().zip(model.predict(&data).unwrap()) {
            assert_eq!(automaton.label_of(word), model.label_name(label), "{model:?} on {word:?}");
        }
        // Moore's refinement, the slow and plain way, must tell every state from every other.
        let dfa = &automaton.dfa;
        let states = || 0..dfa.states() as u32;
        let mut class: Vec<usize> = states().map(|state| dfa.label(state).index()).collect();
        for _ in states() {
            let row = |state| {
                (0..dfa.width() as u32)
                    .map(move |event| dfa.next(state, Event(event)))
                    .chain([state])
            };
            let rows: Vec<Vec<usize>> =
                states().map(|state| row(state).map(|to| class[to as usize]).collect()).collect();
            class = rows
                .iter()
                .map(|row| rows.iter().position(|other| other == row).unwrap())
                .collect();
        }
        assert_eq!(class.iter().collect::<HashSet<_>>().len(), dfa.states());
    }
}

#[test]
fn a_difference_is_a_shortest_one() {
    let rng = &mut ChaCha8Rng::seed_from_u64(2);
    let data = Dataset::from_sequences(words_up_to(3, 6).iter().map(|word| letters(word)));
    for _ in 0..400 {
        let models = [random_model(rng), random_model(rng)];
        let [first, second] = models.each_ref().map(|model| model.predict(&data).unwrap());
        let shortest = (0..data.len())
            .find(|&case| first[case] != second[case])
            .map(|case| data.range(case).len());
        let found = compare(&models[0], &models[1], MAX_STATES).unwrap();
        assert_eq!(
            found.as_ref().map(|found| found.sequence.len()).filter(|&len| len <= 6),
            shortest
        );
        if let Some(found) = found {
            let witness = Dataset::from_sequences([&found.sequence]);
            let labels = models
                .each_ref()
                .map(|model| model.label_name(model.predict(&witness).unwrap()[0]));
            assert!(labels[0] != labels[1] && labels == found.labels);
        }
    }
}

#[test]
fn models_that_read_differently_can_be_equivalent() {
    assert_eq!(
        compare(&model_of(&["a and b"]), &model_of(&["a > b", "b > a"]), MAX_STATES),
        Ok(None)
    );
}

#[test]
fn time_limits_and_huge_automata_are_refused() {
    let timed = Automaton::of_model(&model_of(&["a > b within 3"]), MAX_STATES);
    assert_eq!(timed, Err(AutomatonError::Timed("a > b within 3".into())));
    let wide = model_of(&["a ×9 and b ×9 and c ×9"]);
    assert_eq!(Automaton::of_model(&wide, 999), Err(AutomatonError::TooLarge(999)));
    assert_eq!(Automaton::of_model(&wide, 1000).unwrap().dfa.states(), 1000);
    assert_eq!(
        Automaton::of_model(&model_of(&["a ×50000"]), MAX_STATES).unwrap().dfa.states(),
        50_001
    );
}
