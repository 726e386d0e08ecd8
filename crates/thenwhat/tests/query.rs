//! Learning by queries: the papers' vectors and bounds, and random targets.

mod words;

use std::cell::Cell;
use std::convert::Infallible;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use thenwhat::oracle::{Cached, Metered, Oracle, Word, embeds, infallible};
use thenwhat::query::{
    Algorithm, Ending, Examples, Form, Hypothesis, ModelTeacher, Options, ProbeError, Probed,
    Teacher, learn_intersection, learn_one, learn_star, learn_union, probe, shrink_word,
};
use thenwhat::{Budget, Event, Label};
use words::{in_union, names, random_word, reduced, word, words, words_up_to};

fn counted_union<'a>(
    bases: &'a [Word],
    count: &'a Cell<usize>,
) -> impl Oracle<Error = Infallible> + 'a {
    infallible(move |word| {
        count.set(count.get() + 1);
        in_union(bases, word)
    })
}

fn random_target(rng: &mut ChaCha8Rng, symbols: u32, form: Form) -> Hypothesis {
    let bases = (0..rng.random_range(1..=3)).map(|_| random_word(rng, symbols, 1..=4)).collect();
    let bases = match form {
        Form::Union => reduced(bases, |word, other| embeds(other, word)),
        Form::Intersection => reduced(bases, |word, other| embeds(word, other)),
    };
    Hypothesis { form, bases }
}

fn teacher_of(target: &Hypothesis, symbols: u32) -> ModelTeacher {
    let names = names(symbols);
    ModelTeacher::new(&target.to_model(&names, "yes", ["no"]), Label(1), &names).unwrap()
}

fn run(
    symbols: u32,
    teacher: Option<&mut dyn Teacher<Infallible>>,
    options: &Options,
    test: impl FnMut(&[Event]) -> bool,
) -> Probed {
    probe(&names(symbols), &mut infallible(test), teacher, options, &Budget::default()).unwrap()
}

#[test]
fn shrink_vector() {
    let (bases, count) = (words(&["ab", "ca"]), Cell::new(0));
    assert_eq!(shrink_word(&word("cabcab"), &mut counted_union(&bases, &count)), Ok(word("ca")));
    assert_eq!(count.get(), 6);
}

#[test]
fn learn_one_vectors() {
    for (base, queries) in [("", 1), ("abc", 5), ("aab", 9), ("cba", 13)] {
        let (bases, count) = (words(&[base]), Cell::new(0));
        assert_eq!(learn_one(3, 10, &mut counted_union(&bases, &count)), Ok(Some(word(base))));
        assert_eq!(count.get(), queries);
    }
    assert_eq!(learn_one(3, 10, &mut infallible(|_| false)), Ok(None));
}

#[test]
fn learn_one_keeps_to_its_bound() {
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    for _ in 0..500 {
        let symbols = rng.random_range(1..8);
        let (bases, count) = ([random_word(rng, symbols, 0..=10)], Cell::new(0));
        let found = learn_one(symbols as usize, 10, &mut counted_union(&bases, &count));
        assert_eq!(found, Ok(Some(bases[0].clone())));
        assert!(count.get() <= (symbols as usize + 1) * bases[0].len() + 1);
    }
}

#[test]
fn learn_star_vector() {
    let (bases, count) = (words(&["ca", "ab"]), Cell::new(0));
    let (mut script, mut asked) = (words(&["cabc", "aabb"]).into_iter(), 0);
    let mut teacher = |_: &Hypothesis| {
        asked += 1;
        Ok(script.next())
    };
    let mut found = Hypothesis::default();
    learn_star(&mut counted_union(&bases, &count), &mut teacher, shrink_word, &mut found).unwrap();
    assert_eq!((found.bases, count.get(), asked), (bases, 8, 3));
}

#[test]
fn learn_star_keeps_to_its_bounds() {
    let rng = &mut ChaCha8Rng::seed_from_u64(2);
    for _ in 0..300 {
        let (target, count) = (random_target(rng, 4, Form::Union), Cell::new(0));
        let (mut asked, mut longest) = (0, 0);
        let mut teacher = |guess: &Hypothesis| {
            asked += 1;
            let Some(base) = target.bases.iter().find(|base| !guess.accepts(base)) else {
                return Ok(None);
            };
            let padded = [random_word(rng, 4, 0..=6), base.clone()].concat();
            let word = if guess.accepts(&padded) { base.clone() } else { padded };
            longest = longest.max(word.len());
            Ok(Some(word))
        };
        let mut found = Hypothesis::default();
        learn_star(
            &mut counted_union(&target.bases, &count),
            &mut teacher,
            shrink_word,
            &mut found,
        )
        .unwrap();
        assert_eq!(reduced(found.bases, |_, _| false), target.bases);
        assert_eq!(asked, target.bases.len() + 1);
        assert!(count.get() <= longest * target.bases.len());
    }
}

#[test]
fn union_vectors() {
    for (symbols, bases, queries) in [(2, ["ab", "ba"], 13), (3, ["ab", "ca"], 19)] {
        let (bases, count, mut found) = (words(&bases), Cell::new(0), Hypothesis::default());
        let mut oracle = counted_union(&bases, &count);
        learn_union(symbols, 2, &mut oracle, shrink_word, &Budget::default(), &mut found).unwrap();
        assert_eq!((&found.bases, count.get()), (&bases, queries));
    }
}

#[test]
fn intersection_vectors() {
    for (symbols, bases, queries) in [(3, ["ab", "ca"], 27), (2, ["aaaaaaaaaa", "bbbbbbbbbb"], 65)]
    {
        let target = Hypothesis { form: Form::Intersection, bases: words(&bases) };
        let (budget, mut found) = (Budget::default(), Hypothesis::default());
        let mut test = infallible(|word| target.accepts(word));
        let mut oracle = Cached::new(Metered::new(&mut test, &budget, None));
        learn_intersection(symbols, 10, &mut oracle, &budget, &mut found).unwrap();
        found.bases.sort();
        assert_eq!((&found, oracle.inner().runs()), (&target, queries));
    }
}

#[test]
fn random_targets_are_learnt_exactly_with_and_without_a_teacher() {
    let rng = &mut ChaCha8Rng::seed_from_u64(3);
    for round in 0..400 {
        let (symbols, form) =
            (rng.random_range(1..=4), [Form::Union, Form::Intersection][round % 2]);
        let target = random_target(rng, symbols, form);
        let options = Options { form, max_length: 4, ..Options::default() };
        let alone = run(symbols, None, &options, |word| target.accepts(word));
        // A teacher makes up for too low a bound.
        let options = Options { max_length: 1, ..options };
        let taught = run(symbols, Some(&mut teacher_of(&target, symbols)), &options, |word| {
            target.accepts(word)
        });
        assert!(alone.complete && taught.complete, "{target:?}");
        assert_eq!((&alone.hypothesis, &taught.hypothesis), (&target, &target));
        assert!(taught.equivalence_queries <= target.bases.len() as u64 + 2);
    }
}

#[test]
fn labelled_sequences_stand_in_for_a_teacher() {
    let bases = words(&["ab", "cca"]);
    let examples =
        words_up_to(3, 5).into_iter().skip(40).map(|word| (word.clone(), in_union(&bases, &word)));
    let options = Options { algorithm: Algorithm::LearnStar, ..Options::default() };
    let probed =
        run(3, Some(&mut Examples::new(examples)), &options, |word| in_union(&bases, word));
    assert_eq!((probed.hypothesis.bases, probed.equivalence_queries), (bases, 3));
}

#[test]
fn false_assumptions_are_reported() {
    let options = Options::default();
    let reset_hides_it = |sequence: &[Event]| {
        sequence.split(|&event| event == Event(0)).any(|part| embeds(&word("bc"), part))
    };
    assert_eq!(run(3, None, &options, reset_hides_it).ending, Ending::Contradicted);

    let either = words(&["ab", "cc"]);
    let as_intersection = Options { form: Form::Intersection, ..Options::default() };
    assert_eq!(
        run(3, None, &as_intersection, |word| in_union(&either, word)).ending,
        Ending::Contradicted
    );

    let mut mislabelled = Examples::new([(word("ba"), true)]);
    let probed = run(3, Some(&mut mislabelled), &options, |word| in_union(&either, word));
    assert_eq!(probed.contradiction.unwrap(), ["b", "a"]);
}

#[test]
fn any_black_box_at_all_gives_an_ending() {
    let rng = &mut ChaCha8Rng::seed_from_u64(4);
    for round in 0..200 {
        let form = [Form::Union, Form::Intersection][round % 2];
        let options = Options { form, max_tests: Some(300), ..Options::default() };
        let probed = run(3, None, &options, |_| rng.random_bool(0.4));
        // By luck, a box may refuse the few sequences that prove that there is no base.
        assert!(probed.tests <= 300 && (!probed.complete || probed.bases.is_empty()));
    }
}

#[test]
fn errors_come_back_intact() {
    let mut broken = |_: &[Event]| Err("broken");
    let (options, budget) = (Options::default(), Budget::default());
    assert_eq!(
        probe(&names(2), &mut broken, None, &options, &budget),
        Err(ProbeError::Oracle("broken"))
    );
    assert_eq!(probe(&names(0), &mut broken, None, &options, &budget), Err(ProbeError::Events(0)));
}
