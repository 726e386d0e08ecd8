//! Verdicts as lines of JSON.

use std::cmp::Reverse;
use std::io::{self, BufWriter, Write};

use serde::{Serialize, Serializer};
use serde_json::value::{RawValue, to_raw_value};
use thenwhat::data::{Clock, TICKS_PER_UNIT, Time};
use thenwhat::model::{Form, Scorecard};
use thenwhat::monitor::{Cause, Verdict};
use thenwhat::{Label, Model, Pattern};

use super::{Options, WatchError};
use crate::read::time::Shown;

/// How many terms of a scorecard are given as evidence.
const TERMS_SHOWN: usize = 5;

pub(super) struct Alerts<'a> {
    model: &'a Model,
    /// Whether each label raises an alert.
    raises: Vec<bool>,
    /// The condition of each rule, written once.
    conditions: Vec<Box<RawValue>>,
    out: BufWriter<&'a mut dyn Write>,
    failure: Option<io::Error>,
    pub clock: Option<Clock>,
    pub written: u64,
}

#[derive(Serialize)]
struct Alert<'a> {
    case: &'a str,
    prediction: &'a str,
    cause: Cause,
    #[serde(flatten)]
    when: Option<When>,
    /// Counted from 1.
    rule: Option<usize>,
    condition: Option<&'a RawValue>,
    evidence: Vec<Evidence<'a>>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Evidence<'a> {
    Step {
        event: &'a str,
        #[serde(flatten)]
        when: When,
    },
    Term {
        pattern: &'a Pattern<String>,
        points: i32,
    },
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum When {
    Time(#[serde(serialize_with = "as_text")] Shown),
    /// Counted from 1.
    Position(Time),
}

fn as_text<S: Serializer>(time: &Shown, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(time)
}

impl<'a> Alerts<'a> {
    pub fn new(
        model: &'a Model,
        options: &Options,
        out: &'a mut dyn Write,
    ) -> Result<Self, WatchError> {
        if let Some(unknown) = options.only.iter().find(|name| !model.labels.contains(name)) {
            return Err(WatchError::NoSuchLabel(unknown.clone(), model.labels.clone()));
        }
        let (default, conditions) = match &model.form {
            Form::Rules(list) => {
                let conditions = list.rules.iter().map(|rule| to_raw_value(&rule.condition));
                (list.otherwise, conditions.collect::<Result<_, _>>().map_err(io::Error::from)?)
            }
            Form::Scorecard(card) => (usual_label(card), Vec::new()),
        };
        let raises = model.labels.iter().enumerate().map(|(label, name)| match &options.only[..] {
            [] => options.all || label != default.index(),
            only => only.contains(name),
        });
        let out = BufWriter::with_capacity(1 << 16, out);
        let raises = raises.collect();
        Ok(Self { model, raises, conditions, out, failure: None, clock: None, written: 0 })
    }

    /// Whether some alert can be certain only once its case has ended.
    pub fn wait_for_ends(&self) -> bool {
        let Form::Rules(list) = &self.model.form else { return true };
        let is_open_ended = |pattern: &Pattern<String>| {
            !pattern.after.events.is_empty() && pattern.after.within.is_none()
        };
        let mut raising = list.rules.iter().filter(|rule| self.raises[rule.label.index()]);
        self.raises[list.otherwise.index()]
            || raising.any(|rule| {
                let tests = &rule.condition.literals;
                rule.label != list.rules[0].label
                    || tests.iter().any(|test| !test.present || is_open_ended(&test.pattern))
            })
    }

    /// Writes an alert if the verdict calls for one. A failure is kept for [`Self::flush`].
    #[inline]
    pub fn write(&mut self, verdict: &Verdict) {
        if self.raises[verdict.label.index()] && self.failure.is_none() {
            self.failure = self.try_write(verdict).err();
            self.written += 1;
        }
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.failure.take().map_or_else(|| self.out.flush(), Err)
    }

    fn try_write(&mut self, verdict: &Verdict) -> io::Result<()> {
        let when = |time| match self.clock {
            None | Some(Clock::Position) => When::Position(time / TICKS_PER_UNIT + 1),
            Some(clock) => When::Time(Shown(time, clock)),
        };
        let evidence = match &self.model.form {
            Form::Rules(_) => {
                let steps = verdict.evidence().into_iter();
                steps.map(|(event, time)| Evidence::Step { event, when: when(time) }).collect()
            }
            Form::Scorecard(card) => strongest_terms(card, verdict),
        };
        let alert = Alert {
            case: &verdict.case(),
            prediction: self.model.label_name(verdict.label),
            cause: verdict.cause,
            when: verdict.time().map(when),
            rule: verdict.rule.map(|rule| rule + 1),
            condition: verdict.rule.map(|rule| &*self.conditions[rule]),
            evidence,
        };
        serde_json::to_writer(&mut self.out, &alert)?;
        self.out.write_all(b"\n")
    }
}

/// The label of a case in which no term occurs.
fn usual_label(card: &Scorecard<String>) -> Label {
    let best = (0..card.base.len()).min_by_key(|&label| Reverse(card.base[label]));
    Label(best.unwrap_or(0) as u32)
}

/// The terms that did most for the verdict, with their points over the label's best rival.
fn strongest_terms<'a>(card: &'a Scorecard<String>, verdict: &Verdict) -> Vec<Evidence<'a>> {
    let lead = |points: &[i32]| {
        let label = verdict.label.index();
        let others = points.iter().enumerate().filter(|&(other, _)| other != label);
        points[label].saturating_sub(others.map(|(_, &points)| points).max().unwrap_or(0))
    };
    let terms = verdict.terms().map(|term| &card.terms[term]);
    let mut terms: Vec<_> = terms.map(|term| (lead(&term.points), &term.pattern)).collect();
    terms.sort_by_key(|&(points, _)| Reverse(points));
    let helpful = terms.into_iter().take(TERMS_SHOWN).take_while(|&(points, _)| points > 0);
    helpful.map(|(points, pattern)| Evidence::Term { pattern, points }).collect()
}
