//! From patterns and models to automata.
//!
//! A model is built up one pattern at a time and minimised at each step, so the automata on the
//! way stay far smaller than the product of all patterns.

use std::cmp::Reverse;

use super::{AutomatonError, Dfa};
use crate::data::{Event, Label, Names};
use crate::model::{Form, Model, RuleList, Scorecard};
use crate::pattern::{Link, Pattern};

const NO: Label = Label(0);
const YES: Label = Label(1);

type Built = Result<Dfa, AutomatonError>;

impl Dfa {
    /// The minimal automaton of `model` over `width` events, of which the first are `events`.
    /// An event that is not among those never occurs.
    pub fn of_model(model: &Model, events: &Names, width: usize, max_states: usize) -> Built {
        let is_timed = |pattern: &&Pattern<String>| pattern.spans().next().is_some();
        if let Some(timed) = model.form.patterns().into_iter().find(is_timed) {
            return Err(AutomatonError::Timed(timed.to_string()));
        }
        match model.form.map(|name| events.number(name).map_or(Event::UNSEEN, Event)) {
            Form::Rules(list) => Self::of_rules(&list, width, max_states),
            Form::Scorecard(card) => Self::of_scorecard(&card, width, max_states),
        }
    }

    /// The minimal automaton of rules that have no limits on time.
    pub(crate) fn of_rules(list: &RuleList, width: usize, max_states: usize) -> Built {
        let mut rest = Dfa::constant(width, list.otherwise);
        for rule in list.rules.iter().rev() {
            let mut holds = Dfa::constant(width, YES);
            for literal in &rule.condition.literals {
                let occurs = Self::of_pattern(&literal.pattern, width, max_states)?;
                let both = |all, this| if (this == YES) == literal.present { all } else { NO };
                holds = holds.product(&occurs, both, max_states)?.minimised();
            }
            let decide = |holds, otherwise| if holds == YES { rule.label } else { otherwise };
            rest = holds.product(&rest, decide, max_states)?.minimised();
        }
        Ok(rest)
    }

    fn of_scorecard(card: &Scorecard, width: usize, max_states: usize) -> Built {
        // Until the end, a label is an index into these totals.
        let mut totals: Vec<Vec<i64>> = vec![card.base.iter().map(|&base| base.into()).collect()];
        let mut sum = Dfa::constant(width, Label(0));
        for term in &card.terms {
            let occurs = Self::of_pattern(&term.pattern, width, max_states)?;
            let mut numbers = foldhash::HashMap::default();
            let add = |so_far: Label, this| {
                let gained = term.points.iter().map(|&points| if this == YES { points } else { 0 });
                let total =
                    totals[so_far.index()].iter().zip(gained).map(|(a, b)| a + i64::from(b));
                let fresh = Label(numbers.len() as u32);
                *numbers.entry(total.collect::<Vec<_>>()).or_insert(fresh)
            };
            sum = sum.product(&occurs, add, max_states)?.minimised();
            totals = vec![Vec::new(); numbers.len()];
            numbers.into_iter().for_each(|(total, label)| totals[label.index()] = total);
        }
        let winner = |total: Label| {
            let ranked = totals[total.index()].iter().map(Reverse).zip(0..);
            Label(ranked.min().map_or(0, |(_, label)| label))
        };
        Ok(sum.relabelled(winner).minimised())
    }

    fn of_pattern(pattern: &Pattern, width: usize, max_states: usize) -> Built {
        if pattern.steps.is_empty() {
            return Ok(Dfa::constant(width, YES));
        }
        let start = Progress { wanted: vec![0], seen: 0, complete: false };
        let step = |progress: &Progress, event| progress.after(pattern, event);
        let label = |progress: &Progress| if progress.complete { YES } else { NO };
        Ok(Dfa::explore(width, start, step, label, max_states)?.minimised())
    }
}

/// All that matters about the events so far, for one pattern.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Progress {
    /// The steps that the next event may fill, descending.
    wanted: Vec<usize>,
    /// How many events have passed, while the first step waits for its position.
    seen: u32,
    /// Whether the pattern occurs if the case ends here.
    complete: bool,
}

impl Progress {
    fn after(&self, pattern: &Pattern, event: Event) -> Self {
        let mut complete = self.complete && !pattern.after.events.contains(&event);
        let mut wanted = Vec::new();
        for &index in &self.wanted {
            let step = &pattern.steps[index];
            let in_place = index > 0 || pattern.position.is_none_or(|place| place == self.seen + 1);
            if step.event == event && in_place {
                complete |= index + 1 == pattern.steps.len();
                wanted.extend(Some(index + 1).filter(|&next| next < pattern.steps.len()));
            }
            let can_wait = match &step.link {
                _ if index == 0 => {
                    !pattern.before.events.contains(&event)
                        && pattern.position.is_none_or(|place| place > self.seen + 1)
                }
                Link::Later => true,
                Link::Next => false,
                Link::Without(events) => !events.contains(&event),
            };
            wanted.extend(can_wait.then_some(index));
        }
        wanted.dedup();
        // A step that can wait for ever makes those before it irrelevant.
        let is_safe = |&index: &usize| pattern.steps[index].link == Link::Later;
        wanted.truncate(wanted.iter().position(is_safe).map_or(wanted.len(), |at| at + 1));
        let is_counting = pattern.position.is_some() && wanted.last() == Some(&0);
        Self { wanted, seen: if is_counting { self.seen + 1 } else { 0 }, complete }
    }
}
