//! The monitor against `predict`, which sees each case whole.

mod simulated;

use std::collections::BTreeMap;

use rand::RngExt;
use thenwhat::data::{Clock, Span, TICKS_PER_UNIT, Time};
use thenwhat::model::{Form, Rule, RuleList};
use thenwhat::monitor::{Cause, Framing, Happening, Monitor, Patience, Row, Verdict};
use thenwhat::{Dataset, Label, Model, Sequence};

const SECOND: Time = TICKS_PER_UNIT;
const TIMED: Framing = Framing {
    clock: Clock::Calendar,
    sorts_by_time: true,
    simultaneous: true,
    has_outcome: false,
    breaks: thenwhat::monitor::Breaks { idle: None, chunk: None },
    first: None,
};

/// Checks that the evidence of a verdict is, on its own, a way through each pattern of its rule.
fn check_evidence(verdict: &Verdict, model: &Model, data: &Dataset, whole: Sequence) {
    let (Some(rule), Form::Rules(list)) = (verdict.rule, &model.form) else { return };
    let condition = &list.rules[rule].condition;
    assert!(condition.bind(data).unwrap().holds_in(whole), "{condition}");
    let mut evidence = verdict.evidence().into_iter();
    for test in condition.literals.iter().filter(|test| test.present) {
        let steps: Vec<_> = evidence.by_ref().take(test.pattern.steps.len()).collect();
        assert!(steps.iter().map(|step| step.0).eq(test.pattern.events()), "{condition}");
        for &(name, time) in &steps {
            let is_it = |at| data.name(whole.events[at]) == name && whole.time(at) == time;
            assert!((0..whole.events.len()).any(is_it), "{name} at {time} for {condition}");
        }
        let fits = |limit: Option<Span>, from, to| limit.is_none_or(|limit| limit.covers(from, to));
        assert!(fits(test.pattern.window, steps[0].1, steps[steps.len() - 1].1), "{condition}");
        for pair in steps.windows(2) {
            let (from, to) = (pair[0].1, pair[1].1);
            assert!(from < to || from == to && !whole.simultaneous, "{condition}");
            assert!(fits(test.pattern.max_gap, from, to), "{condition}");
        }
    }
    assert_eq!(evidence.next(), None);
}

#[test]
fn each_case_gets_the_label_of_predict_once_and_with_true_evidence() {
    let mut causes = [0; 3];
    for seed in 0..1200 {
        let mut random = simulated::seeded(seed);
        // Long cases make trails that have to be pruned, and many rules need several words.
        let (longest, rules) = [(12, 3), (12, 25), (300, 3), (40, 8)][seed as usize % 4];
        let symbols = random.random_range(3..7);
        let mut data = simulated::cases(&mut random, 10, symbols, 1..=longest);
        if seed % 3 > 0 {
            simulated::add_times(&mut random, &mut data, 2, seed % 3 == 1);
        }
        let model = simulated::model(&mut random, rules, symbols);
        let framing = match &data.times {
            Some(times) => {
                Framing { clock: times.clock, simultaneous: times.simultaneous, ..TIMED }
            }
            None => Framing::default(),
        };
        let mut rows = Vec::new();
        for (case, sequence) in data.sequences().enumerate() {
            let events = sequence.events.iter().enumerate();
            rows.extend(events.map(|(at, &event)| (sequence.time(at), case, data.name(event))));
        }
        // Streams come in order of time, but finished files often come case by case.
        if seed % 5 > 0 {
            rows.sort_by_key(|&(time, ..)| time);
        }
        let mut monitor = Monitor::new(&model, framing, Patience::default()).unwrap();
        let mut labels = BTreeMap::new();
        let mut sink = |verdict: Verdict| {
            let case: usize = verdict.case().parse().unwrap();
            check_evidence(&verdict, &model, &data, data.sequence(case));
            assert_eq!(labels.insert(case, verdict.label), None);
            causes[verdict.cause as usize] += 1;
        };
        for (time, case, name) in rows {
            let happening = Happening::Event(monitor.number(name));
            monitor.observe(Row { id: &case.to_string(), time, happening }, &mut sink);
        }
        monitor.finish(&mut sink);
        assert_eq!(Vec::from_iter(labels.into_values()), model.predict(&data).unwrap(), "{seed}");
    }
    assert!(causes.iter().all(|&count| count > 100), "every cause is exercised: {causes:?}");
}

#[test]
fn rows_that_come_together_give_the_same_verdicts_as_one_by_one() {
    for seed in 0..400 {
        let mut random = simulated::seeded(seed);
        let model = simulated::model(&mut random, 4, 4);
        let [late, expire] = [3, 20].map(|seconds| Span::Plain(seconds * SECOND));
        let patience = Patience { late, expire: Some(expire), ..Patience::default() };
        let framing = Framing { clock: Clock::Number, ..TIMED };
        let mut monitors = [(); 2].map(|()| Monitor::new(&model, framing, patience).unwrap());
        let rows = Vec::from_iter((0..300).map(|second| {
            let lag = if random.random_bool(0.02) { random.random_range(0..6) } else { 0 };
            let event = monitors[0].number(&simulated::name(&mut random, 4));
            let id = ["a", "b", "c", "d", "e", "f", "g", "h"][random.random_range(0..8)];
            Row { id, time: (second - lag) * SECOND, happening: Happening::Event(event) }
        }));
        let size = random.random_range(1..100);
        let [singly, together] = [0, 1].map(|way| {
            let (monitor, mut verdicts) = (&mut monitors[way], Vec::new());
            let sink = &mut |verdict: Verdict| {
                verdicts.push((verdict.case().into_owned(), verdict.label, verdict.time()));
            };
            match way {
                0 => rows.iter().for_each(|&row| monitor.observe(row, sink)),
                _ => rows
                    .chunks(size)
                    .for_each(|rows| monitor.observe_all(rows.iter().copied(), sink)),
            }
            monitor.finish(sink);
            (verdicts, monitor.counts())
        });
        assert_eq!(singly, together, "seed {seed}");
    }
}

/// A monitor that is played by hand, and that answers with the verdicts of each move.
struct Played(Monitor);

type Verdicts = Vec<(String, u32, Cause)>;

impl Played {
    /// Each rule is a label and a condition. The label 0 is the default.
    fn new(rules: &[(u32, &str)], patience: Patience) -> Self {
        let rule = |&(label, text): &(u32, &str)| Rule {
            label: Label(label),
            condition: text.parse().unwrap(),
        };
        let form = Form::Rules(RuleList::new(rules.iter().map(rule).collect(), Label(0)));
        let model = Model { labels: ["0", "1", "2"].map(String::from).into(), form };
        Self(Monitor::new(&model, TIMED, patience).unwrap())
    }

    fn play(&mut self, act: impl FnOnce(&mut Monitor, thenwhat::monitor::Sink)) -> Verdicts {
        let mut verdicts = Vec::new();
        act(&mut self.0, &mut |verdict| {
            verdicts.push((verdict.case().into(), verdict.label.0, verdict.cause))
        });
        verdicts
    }

    fn event(&mut self, id: &str, second: Time, name: &str) -> Verdicts {
        let row =
            Row { id, time: second * SECOND, happening: Happening::Event(self.0.number(name)) };
        self.play(|monitor, sink| monitor.observe(row, sink))
    }

    fn wait(&mut self, seconds: Time) -> Verdicts {
        self.play(|monitor, sink| monitor.wait(seconds * SECOND, sink))
    }
}

fn prompt() -> Patience {
    Patience { late: Span::Duration(0), ..Patience::default() }
}

fn only(id: &str, label: u32, cause: Cause) -> Verdicts {
    vec![(id.into(), label, cause)]
}

#[test]
fn a_verdict_waits_only_for_earlier_rules_with_other_labels() {
    let mut played = Played::new(&[(1, "x > y"), (1, "a"), (2, "b")], prompt());
    assert_eq!(played.event("same", 1, "a"), only("same", 1, Cause::Event));
    assert_eq!(played.event("other", 2, "b"), []);
    assert_eq!(played.play(Monitor::finish), only("other", 2, Cause::End));
}

#[test]
fn a_rule_that_has_become_impossible_stands_in_nobodys_way() {
    let mut played = Played::new(&[(1, "x at 1"), (1, "no a > y"), (2, "b")], prompt());
    assert_eq!(played.event("c", 1, "b"), []);
    assert_eq!(played.event("c", 2, "a"), []);
    assert_eq!(played.wait(1), []);
    assert_eq!(played.event("c", 4, "z"), only("c", 2, Cause::Event));
}

#[test]
fn a_deadline_passes_while_the_stream_is_quiet() {
    let mut played = Played::new(&[(1, "paid > no shipped within 10s")], prompt());
    played.event("kept", 0, "paid");
    played.event("missed", 1, "paid");
    assert_eq!(played.event("kept", 10, "shipped"), []);
    assert_eq!(played.wait(1), []);
    assert_eq!(played.wait(1), only("missed", 1, Cause::Deadline));
}

#[test]
fn idle_cases_expire_and_their_ids_start_afresh() {
    let patience = Patience { expire: Some(Span::Duration(5 * SECOND)), ..prompt() };
    let mut played = Played::new(&[(1, "open and not close")], patience);
    played.event("a", 0, "open");
    assert_eq!(played.event("b", 5, "open"), []);
    assert_eq!(played.event("b", 6, "other"), only("a", 1, Cause::End));
    assert_eq!(played.event("a", 7, "close"), only("a", 0, Cause::Event));
    assert_eq!(played.wait(5), only("b", 1, Cause::End));
}

#[test]
fn late_events_are_put_in_order_or_counted() {
    let patience = Patience { late: Span::Duration(5 * SECOND), ..prompt() };
    let mut played = Played::new(&[(1, "a > b")], patience);
    played.event("in time", 10, "b");
    played.event("too late", 10, "b");
    played.event("in time", 5, "a");
    assert_eq!(played.event("other", 15, "x"), only("in time", 1, Cause::Event));
    assert_eq!(played.event("too late", 9, "a"), []);
    assert_eq!(played.event("behind", 1, "a"), []);
    assert_eq!(played.event("behind", 2, "b"), only("behind", 1, Cause::Event));
    assert_eq!((played.0.counts().late, played.0.counts().dropped), (3, 1));
}

#[test]
fn past_the_limit_on_cases_the_idlest_are_ended() {
    let mut played = Played::new(&[(1, "not close")], Patience { max_cases: 3, ..prompt() });
    for (second, id) in (0..).zip(["a", "b", "c", "a"]) {
        assert_eq!(played.event(id, second, "open"), []);
    }
    assert_eq!(played.event("d", 9, "open"), only("b", 1, Cause::End));
    assert_eq!(played.0.counts().evicted, 1);
}

#[test]
fn the_state_of_a_case_does_not_grow_with_its_length() {
    let rules = [(1, "a > b > never within 1h"), (1, "b >> a > no c > b > never")];
    let (mut played, mut random) = (Played::new(&rules, prompt()), simulated::seeded(0));
    for second in 0..20_000 {
        played.event("long", second, ["a", "b", "c"][random.random_range(0..3)]);
    }
    assert!(serde_json::to_string(played.0.state()).unwrap().len() < 1500);
}
