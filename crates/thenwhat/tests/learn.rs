//! The learner on simulated cases whose rule is known.

mod simulated;

use rand::RngExt;
use rand::seq::SliceRandom;
use simulated::Random;
use thenwhat::data::{Clock, Times};
use thenwhat::evidence::{Leak, Scope};
use thenwhat::learn::{FormKind, Learner, Learnt, MAX_TERMS, Split, Verdict};
use thenwhat::{Budget, Condition, Dataset};

fn learn(data: &Dataset) -> Learnt {
    Learner::default().run(data, &Budget::default()).unwrap()
}

fn truths(condition: &str, data: &Dataset) -> Vec<bool> {
    let condition = condition.parse::<Condition<String>>().unwrap().bind(data).unwrap();
    data.sequences().map(|case| condition.holds_in(case)).collect()
}

/// `data` labelled by `condition`, with the share `noise` of the labels flipped.
fn labelled(random: &mut Random, data: Dataset, condition: &str, noise: f64) -> Dataset {
    let label = |holds: bool| if holds != random.random_bool(noise) { "yes" } else { "no" };
    let labels: Vec<_> = truths(condition, &data).into_iter().map(label).collect();
    data.with_labels(labels)
}

/// The share of the cases on which the model says what `condition` says.
fn agreement(learnt: &Learnt, condition: &str, data: &Dataset) -> f64 {
    let predictions = learnt.model.predict(data).unwrap();
    let says_yes = predictions.iter().map(|label| learnt.model.labels[label.index()] == "yes");
    let agreed = says_yes.zip(truths(condition, data)).filter(|(said, truth)| said == truth);
    agreed.count() as f64 / data.len() as f64
}

#[test]
fn planted_rules_are_recovered_exactly() {
    let planted = [
        ("e1 > e2 > e3", 1, 10, 25, 0.0),
        ("e1 > e2 > e3", 1, 10, 25, 0.1),
        ("e1 > e2 and not e3 ×3", 2, 8, 16, 0.0),
        ("e1 > e2 and not e3 > e4", 2, 10, 16, 0.1),
        ("e1 >> e2", 1, 6, 16, 0.1),
        ("e0 > e1 > e1 > e3 > e2 > e0 > e3 > e2", 1, 4, 32, 0.0),
    ];
    for (seed, (rule, size, symbols, length, noise)) in (0..).zip(planted) {
        let mut random = simulated::seeded(seed);
        let [cases, unseen] =
            [(); 2].map(|()| simulated::cases(&mut random, 3000, symbols, length..=length));
        let learnt = learn(&labelled(&mut random, cases, rule, noise));
        assert_eq!((learnt.size, agreement(&learnt, rule, &unseen)), (size, 1.0), "{rule}");
    }
}

#[test]
fn a_pattern_too_long_for_the_beam_is_recovered() {
    let mut random = simulated::seeded(0);
    let rule = simulated::word(&mut random, 2, 22).join(" > ");
    let cases = simulated::cases(&mut random, 20_000, 2, 44..=44);
    let data = labelled(&mut random, cases, &rule, 0.05);
    assert_eq!(agreement(&learn(&data), &rule, &data), 1.0);
}

#[test]
fn windows_and_deadlines_are_proposed() {
    for (seed, rule) in (0..).zip(["e1 > e2 within 30", "e1 > no e2 within 50"]) {
        let mut random = simulated::seeded(seed);
        let [cases, unseen] = [(); 2].map(|()| {
            let mut data = simulated::cases(&mut random, 3000, 8, 10..=20);
            simulated::add_times(&mut random, &mut data, 20, false);
            data.times.iter_mut().for_each(|times| times.horizon *= 2);
            data
        });
        let learnt = learn(&labelled(&mut random, cases, rule, 0.1));
        assert!(learnt.size == 1 && agreement(&learnt, rule, &unseen) > 0.98, "{:?}", learnt.rules);
    }
}

#[test]
fn a_rare_label_gets_a_rule() {
    let (mut random, rule) = (simulated::seeded(0), "e1 > e2 > e3");
    let cases = simulated::cases(&mut random, 4000, 20, 14..=14);
    let data = labelled(&mut random, cases, rule, 0.0);
    assert!(data.labels().unwrap().counts().into_iter().min() < Some(160));
    assert_eq!(agreement(&learn(&data), rule, &data), 1.0);
}

#[test]
fn unrelated_labels_give_nothing() {
    let mut findings = 0;
    for seed in 0..30 {
        let mut random = simulated::seeded(seed);
        let mut labels = [vec!["yes"; 100], vec!["no"; 200]].concat();
        labels.shuffle(&mut random);
        let data = simulated::cases(&mut random, 300, 6, 0..=15).with_labels(labels);
        let learnt = learn(&data);
        if learnt.verdict == Verdict::Found {
            findings += 1;
        } else {
            assert_eq!((learnt.size, agreement(&learnt, "not ()", &data)), (0, 1.0));
        }
    }
    assert!(findings <= 2, "{findings} findings");
}

#[test]
fn a_scorecard_adds_up_weak_signs_of_several_labels() {
    let mut random = simulated::seeded(0);
    let cases = simulated::cases(&mut random, 2000, 12, 14..=14);
    let mut votes = vec![0; cases.len()];
    for sign in ["e0 > e1", "e2 > e3", "e4 > e5", "e6 >> e7", "e8 ×2", "e9 > e10"] {
        votes.iter_mut().zip(truths(sign, &cases)).for_each(|(sum, holds)| *sum += holds as usize);
    }
    let data =
        cases.with_labels(votes.iter().map(|&sum| ["low", "middle", "high"][sum.clamp(1, 3) - 1]));
    let learner = Learner { form: FormKind::Scorecard, ..Learner::default() };
    let learnt = learner.run(&data, &Budget::default()).unwrap();
    assert!(learnt.held_out.accuracy > 0.9 && learnt.size <= MAX_TERMS, "{:?}", learnt.held_out);
}

#[test]
fn the_model_is_the_same_on_any_number_of_threads() {
    let mut random = simulated::seeded(0);
    let cases = simulated::cases(&mut random, 1500, 8, 5..=20);
    let data = labelled(&mut random, cases, "e1 > e2 and not e3 > e4", 0.2);
    for form in [FormKind::Rules, FormKind::Scorecard] {
        let [one, three] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let learner = Learner { form, ..Learner::default() };
            pool.install(|| learner.run(&data, &Budget::default()).unwrap().model)
        });
        assert_eq!(one, three);
    }
}

/// Cases of which every other is `refunded`, each finished by `ending`.
fn with_endings(ending: impl Fn(&mut Random, bool) -> Vec<String>) -> Dataset {
    let mut random = simulated::seeded(0);
    let cases = (0..600).map(|case| {
        [simulated::word(&mut random, 6, 10), ending(&mut random, case % 2 == 0)].concat()
    });
    Dataset::from_sequences(cases).with_labels(["refunded", "kept"].repeat(300))
}

#[test]
fn an_event_named_after_the_label_is_cut_with_all_after_it() {
    let data = with_endings(|_, is_refunded| match is_refunded {
        true => vec!["Order refunded".into(), "apology".into()],
        false => Vec::new(),
    });
    let learnt = learn(&data);
    assert_eq!(learnt.verdict, Verdict::Nothing);
    assert_eq!(Vec::from_iter(learnt.leaks.iter().filter_map(Leak::removed)), ["Order refunded"]);
}

#[test]
fn a_late_event_is_suspected_and_the_result_shown_without_it() {
    let data = with_endings(|random, is_refunded| {
        vec![if is_refunded && random.random_bool(0.6) { "survey" } else { "e0" }.into()]
    });
    let learnt = learn(&data);
    assert!(learnt.rules.iter().any(|rule| rule.suspects == ["survey"]), "{:?}", learnt.rules);
    assert!(learnt.without_suspects.is_some());
}

#[test]
fn an_outcome_that_length_gives_away_is_reported() {
    let data =
        with_endings(|random, is_refunded| simulated::word(random, 6, 15 * is_refunded as usize));
    assert!(learn(&data).leaks.iter().any(|leak| matches!(leak, Leak::Length { .. })));
}

#[test]
fn a_label_that_late_cases_lack_is_reported() {
    let mut data = with_endings(|_, _| Vec::new());
    let ticks = (0..data.events.len() as i64).collect();
    data.times = Some(Times { ticks, clock: Clock::Number, simultaneous: true, horizon: 6000 });
    assert_eq!(learn(&data).leaks, []);
    let labels = (0..600).map(|case| if case % 2 == 0 && case < 500 { "refunded" } else { "kept" });
    let leaks = learn(&data.with_labels(labels)).leaks;
    assert!(matches!(&leaks[..], [Leak::StartTime { label, .. }] if label == "refunded"));
}

#[test]
fn order_is_said_to_matter_only_where_it_does() {
    let mut random = simulated::seeded(0);
    let cases = simulated::cases(&mut random, 2000, 10, 12..=12);
    let ordered = learn(&labelled(&mut random, cases.clone(), "e1 > e2", 0.05));
    assert!(ordered.rules[0].held_out.order.as_ref().unwrap().matters);
    let unordered = learn(&labelled(&mut random, cases, "e1 and e2", 0.05));
    assert!(unordered.rules.iter().all(|rule| rule.held_out.order.is_none()));
}

#[test]
fn no_group_is_on_both_sides_of_a_split() {
    let mut random = simulated::seeded(0);
    let data = simulated::cases(&mut random, 500, 3, 1..=3).with_labels(["a", "b"].repeat(250));
    let groups: Vec<u32> = (0..500).map(|_| random.random_range(0..40)).collect();
    let parts = Split::Groups(groups.clone()).apply(&data, data.labels().unwrap(), 0.2, 0);
    assert!((80..=120).contains(&parts.held_out.len()));
    for held in parts.held_out {
        assert!(parts.fitted.iter().all(|&fitted| groups[fitted] != groups[held]));
    }
}

#[test]
fn counts_are_not_taken_for_order() {
    let mut random = simulated::seeded(0);
    let data = simulated::cases(&mut random, 8000, 6, 5..=15);
    let data = labelled(&mut random, data, "e0 ×2 and e1 ×2", 0.1);
    let (labels, cases) = (data.labels().unwrap(), &Vec::from_iter(0..data.len()));
    let scope =
        Scope { data: &data, labels, label: labels.target("yes").unwrap(), cases, rivals: 4.0 };
    for pattern in ["e0 > e1", "e1 > e0 > e1", "e0 >> e1", "e0 > e1 within 3"] {
        let condition = pattern.parse::<Condition<String>>().unwrap().bind(&data).unwrap();
        let evidence = scope.evidence(Some(&condition), cases);
        assert!(evidence.p_value < 1e-6 && !evidence.order.unwrap().matters, "{pattern}");
    }
}

#[test]
fn a_model_that_only_knows_repeated_cases_is_found_out() {
    let mut random = simulated::seeded(0);
    let words = Vec::from_iter((0..30).map(|_| simulated::word(&mut random, 6, 10)));
    let fresh = Vec::from_iter((0..400).map(|_| simulated::word(&mut random, 6, 10)));
    let cases = words.iter().cycle().take(900).chain(&fresh);
    let data = Dataset::from_sequences(cases).with_labels(["yes", "no"].repeat(650));
    assert!(learn(&data).rests_on_copies());
    assert!(!learn(&labelled(&mut random, data, "e0 > e1", 0.1)).rests_on_copies());
}
