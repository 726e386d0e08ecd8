//! When a label is certain, and why.

use std::borrow::Cow;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::case::{Case, Stage};
use super::machine::{Machine, Word};
use super::{Breaks, Framing};
use crate::data::{Label, Time};
use crate::model::{Form, Model, RuleList, Scorecard};
use crate::pattern::Truth;

/// What made a verdict certain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    /// An event.
    Event,
    /// A deadline passed without the event that it waited for.
    Deadline,
    /// The case ended.
    End,
}

/// The label of a case, which no later event can change.
pub struct Verdict<'a> {
    /// The label.
    pub label: Label,
    /// The index of a rule that holds and gives this label.
    pub rule: Option<usize>,
    /// What made it certain.
    pub cause: Cause,
    pub(super) judge: &'a Judge,
    pub(super) case: &'a Case,
    pub(super) words: &'a [Word],
}

impl<'a> Verdict<'a> {
    /// The id of the case, with the number of the visit if cases are cut up.
    pub fn case(&self) -> Cow<'a, str> {
        match self.judge.framing.breaks == Breaks::default() {
            true => self.case.id.as_str().into(),
            false => format!("{}#{}", self.case.id, u64::from(self.case.visit) + 1).into(),
        }
    }

    /// The time of the case's latest event, if it has one.
    pub fn time(&self) -> Option<Time> {
        (self.case.events > 0).then_some(self.case.time)
    }

    /// The name and the time of each event that fills a step of the rule, pattern by pattern.
    pub fn evidence(&self) -> Vec<(&'a str, Time)> {
        let (Some(rule), Form::Rules(list)) = (self.rule, &self.judge.form) else {
            return Vec::new();
        };
        let literals = self.judge.tracks[rule].clone().zip(&list.rules[rule].condition.literals);
        let mut steps = Vec::new();
        for (track, _) in literals.rev().filter(|(_, literal)| literal.present) {
            steps.extend(self.judge.machine.evidence(track, &self.case.trail));
        }
        steps.reverse();
        steps
    }

    /// The indices of the terms of a scorecard that occur in the case.
    pub fn terms(&self) -> impl Iterator<Item = usize> {
        let terms = match &self.judge.form {
            Form::Scorecard(card) => card.terms.len(),
            Form::Rules(_) => 0,
        };
        (0..terms).filter(|&term| self.judge.truth(term, self.case, self.words) == Truth::Yes)
    }
}

/// A model, ready for cases that are not yet whole.
pub(super) struct Judge {
    pub machine: Machine,
    pub framing: Framing,
    form: Form<String>,
    /// The tracks of each rule's patterns.
    tracks: Vec<Range<usize>>,
}

impl Judge {
    pub fn new(model: &Model, framing: Framing) -> Self {
        let (mut patterns, mut tracks) = (Vec::new(), Vec::new());
        match &model.form {
            Form::Rules(list) => {
                for literals in list.rules.iter().map(|rule| &rule.condition.literals) {
                    tracks.push(patterns.len()..patterns.len() + literals.len());
                    patterns.extend(literals.iter().map(|test| (&test.pattern, test.present)));
                }
            }
            Form::Scorecard(card) => {
                patterns.extend(card.terms.iter().map(|term| (&term.pattern, false)));
            }
        }
        let machine = Machine::new(patterns.into_iter(), framing.simultaneous);
        Self { machine, framing, form: model.form.clone(), tracks }
    }

    /// The label and the rule, if they are certain. At the last, what is pending does not hold.
    pub fn decide(
        &self,
        case: &Case,
        words: &[Word],
        is_last_chance: bool,
    ) -> Option<(Label, Option<usize>)> {
        let truth = |track| self.truth(track, case, words);
        match &self.form {
            Form::Rules(list) => self.by_rules(list, truth, is_last_chance),
            Form::Scorecard(card) => Some((by_points(card, truth, is_last_chance)?, None)),
        }
    }

    #[inline]
    fn truth(&self, track: usize, case: &Case, words: &[Word]) -> Truth {
        self.machine.truth(track, words, case.moments, case.stage != Stage::Open)
    }

    /// An earlier rule that may yet hold stands in the way only if it gives another label.
    fn by_rules(
        &self,
        list: &RuleList<String>,
        truth: impl Fn(usize) -> Truth,
        is_last_chance: bool,
    ) -> Option<(Label, Option<usize>)> {
        let mut possible = None;
        for (index, (rule, tracks)) in list.rules.iter().zip(&self.tracks).enumerate() {
            let tests = rule.condition.literals.iter().zip(tracks.clone());
            let holds = tests
                .map(|(test, track)| if test.present { truth(track) } else { !truth(track) })
                .fold(Truth::Yes, Truth::min);
            match holds {
                Truth::No => {}
                Truth::Pending if is_last_chance => {}
                _ if *possible.get_or_insert(rule.label) != rule.label => return None,
                Truth::Pending => {}
                Truth::Yes => return Some((rule.label, Some(index))),
            }
        }
        possible.is_none_or(|label| label == list.otherwise).then_some((list.otherwise, None))
    }
}

fn by_points(
    card: &Scorecard<String>,
    truth: impl Fn(usize) -> Truth,
    is_last_chance: bool,
) -> Option<Label> {
    if !is_last_chance && (0..card.terms.len()).any(|term| truth(term) == Truth::Pending) {
        return None;
    }
    let mut scores: Vec<i64> = card.base.iter().map(|&points| points.into()).collect();
    for (_, term) in card.terms.iter().enumerate().filter(|&(term, _)| truth(term) == Truth::Yes) {
        scores.iter_mut().zip(&term.points).for_each(|(score, &gain)| *score += i64::from(gain));
    }
    let best = scores.iter().max()?;
    scores.iter().position(|score| score == best).map(|label| Label(label as u32))
}
