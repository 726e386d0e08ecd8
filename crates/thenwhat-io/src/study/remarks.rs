//! What is said about a result in words, the same in the terminal and in a report.

use thenwhat::evidence::Evidence;
use thenwhat::learn::{Learnt, Verdict};
use thenwhat::model::Form;
use thenwhat::top::Listing;

use super::Study;
use crate::words::{count, counted, percent};

/// How to read a pattern.
pub const NOTATION: &str =
    "a > b: a, and later b, with anything between. a >> b: b directly after a. a ×3: three of a.";
/// What a finding is not.
pub const ASSOCIATION: &str = "These are associations. To test causes, use shrink or probe.";
/// The share of held-out cases that must be copies before that is said.
const MANY_COPIES: f64 = 0.1;
const SIGNIFICANCE: f64 = 0.05;

impl Study {
    /// The answer in a sentence.
    pub fn headline(&self) -> String {
        let Learnt { verdict, held_out, baselines, model, cases, .. } = &self.learnt;
        if *verdict == Verdict::Nothing {
            return format!(
                "Nothing found: in {}, no pattern tells the labels apart beyond what luck explains.",
                counted(*cases, "case")
            );
        }
        let model = match &model.form {
            Form::Rules(list) if list.rules.len() == 1 => "1 rule gets".to_owned(),
            Form::Rules(list) => format!("{} rules get", list.rules.len()),
            Form::Scorecard(card) => {
                format!("A scorecard of {} gets", counted(card.terms.len(), "pattern"))
            }
        };
        format!(
            "{model} {} of {} right (macro-F1 {:.2}); guessing the commonest label gets {} ({:.2}).",
            percent(held_out.accuracy),
            counted(held_out.cases, self.measured_on()),
            held_out.macro_f1,
            percent(baselines[0].accuracy),
            baselines[0].macro_f1,
        )
    }

    /// What one of the cases behind the figures is called.
    pub fn measured_on(&self) -> &'static str {
        if self.learnt.split == "none" { "case" } else { "held-out case" }
    }

    /// The name, accuracy and macro-F1 of the model, and then of each rival.
    pub fn comparison(&self) -> Vec<(String, f64, f64)> {
        let of_model = |name: &str, learnt: &Learnt| {
            (name.into(), learnt.held_out.accuracy, learnt.held_out.macro_f1)
        };
        let mut rows = vec![of_model("this model", &self.learnt)];
        rows.extend(
            self.learnt
                .without_suspects
                .iter()
                .map(|clean| of_model("without suspect events", clean)),
        );
        rows.extend(self.learnt.baselines.iter().map(|baseline| {
            (baseline.basis.describe().into(), baseline.accuracy, baseline.macro_f1)
        }));
        rows.extend(self.growth.iter().map(|stage| {
            let seen =
                stage.first.map_or("whole cases".into(), |first| format!("the first {first}"));
            (format!("learnt from {seen}"), stage.accuracy, stage.macro_f1)
        }));
        rows
    }

    /// Reasons to doubt the result.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings: Vec<_> = self.learnt.leaks.iter().map(ToString::to_string).collect();
        if self.learnt.rests_on_copies() {
            warnings.push(
                "On held-out cases that repeat no training case, the model is no better than luck. \
                 It may only have learnt the repeated cases by heart; were some entered twice?"
                    .into(),
            );
        }
        if !self.learnt.complete {
            warnings.push("The search was cut short; more time may find a better model.".into());
        }
        warnings
    }

    /// How the figures came about.
    pub fn remarks(&self) -> Vec<String> {
        let Learnt { split, copies, cases, searched_cases, held_out, model, .. } = &self.learnt;
        let mut remarks = vec![String::from(match *split {
            "time" => "The held-out cases are those that start last.",
            "group" => "Whole groups were held out, so none is on both sides.",
            "random" => "The held-out cases were chosen at random.",
            _ => {
                "All the cases were measured on. If the model was learnt from them, the figures flatter it."
            }
        })];
        if *copies >= MANY_COPIES {
            remarks[0] +=
                &format!(" {} of them repeat the events of a training case.", percent(*copies));
            if let Some(novel) = &self.learnt.without_copies {
                let (cases, right) = (count(novel.cases), percent(novel.accuracy));
                remarks[0] += &format!(" Of the other {cases}, {right} are right.");
            }
        }
        if held_out.accuracy < self.learnt.baselines[0].accuracy && self.learnt.size > 0 {
            remarks.push("The model gives up some accuracy to pick out where a rarer label is commoner than usual.".into());
        }
        if self.matched_windows {
            remarks.push(
                "Cases end before the outcome event, and those without it were cut after as long."
                    .into(),
            );
        }
        if (*searched_cases as u64) < *cases as u64 - held_out.cases {
            remarks.push(format!(
                "The model was chosen on a sample of {} cases.",
                count(*searched_cases)
            ));
        } else if matches!(model.form, Form::Scorecard(_)) && *split != "none" {
            remarks.push(
                "After it was measured, the scorecard was fitted again to every case.".into(),
            );
        }
        remarks
    }
}

/// Whether the order in a rule matters, unless it has none or no case put it to the test.
pub fn order_remark(evidence: &Evidence) -> Option<String> {
    let order = evidence.order.as_ref().filter(|_| evidence.support > 0)?;
    let (own, any_order) = (evidence.precision?.value, order.any_order_precision);
    Some(match (any_order, &order.any_order) {
        (Some(share), Some(_)) if order.matters && share < own => {
            format!("order matters: in any order, {} right", percent(share))
        }
        _ if order.matters => "order matters".into(),
        (Some(share), Some(simpler)) => {
            format!("no sign that order matters; simpler, and {} right: {simpler}", percent(share))
        }
        _ => "no sign that order matters".into(),
    })
}

/// The answer of a search in a sentence.
pub fn top_headline(listing: &Listing) -> String {
    let Listing { target, positives, negatives, patterns, proved, .. } = listing;
    let sides =
        format!("{target} ({}) from the rest ({})", counted(*positives, "case"), count(*negatives));
    match (patterns.len(), proved) {
        (0, true) => format!("No pattern tells {sides}."),
        (found, true) => {
            format!("The {} that best tell {sides}, proved best.", counted(found, "pattern"))
        }
        (found, false) => {
            format!("The best {} found so far to tell {sides}.", counted(found, "pattern"))
        }
    }
}

/// Reasons to doubt the answer of a search.
pub fn top_remarks(listing: &Listing) -> Vec<String> {
    let mut remarks: Vec<_> = listing.leaks.iter().map(ToString::to_string).collect();
    if let Some(bound) = listing.score_bound {
        remarks.push(format!(
            "The search was cut short. No pattern that it missed scores above {bound:.4}."
        ));
    }
    let checked = listing.held_out.iter().flat_map(|check| &check.patterns);
    let mut p_values = listing
        .patterns
        .iter()
        .map(|listed| listed.p_value)
        .chain(checked.map(|checked| checked.evidence.p_value));
    // Each of the two tests is given half of the chance of error.
    if !listing.patterns.is_empty() && p_values.all(|p_value| p_value >= SIGNIFICANCE / 2.0) {
        remarks
            .push("None of these patterns is stronger than luck would give among so many.".into());
    }
    remarks
}
