//! What `learn` prints.

use std::io;

use thenwhat::Model;
use thenwhat::learn::{Learnt, RuleReport, Verdict};
use thenwhat::model::{Form, Scorecard};
use thenwhat::pattern::quote;
use thenwhat_io::study::{ASSOCIATION, NOTATION, Study};
use thenwhat_io::words::{count, counted, percent};

use super::{EVIDENCE_HEADER, evidence_cells, order_row, paragraph};
use crate::display::{Out, printable, row, table, wide_table};

/// How many lines of a scorecard are printed.
const TERMS_SHOWN: usize = 15;

/// Prints a model with all that was measured about it.
pub fn study(out: Out, study: &Study) -> io::Result<()> {
    let learnt = &study.learnt;
    writeln!(out, "{}\n", printable(&study.headline()))?;
    measured_model(out, study, learnt)?;
    paragraph(out, "warning: ", &study.warnings())?;
    if let Some(clean) = &learnt.without_suspects {
        let verdict = if clean.verdict == Verdict::Nothing { ", nothing is found" } else { "" };
        writeln!(out, "\nWithout the suspect events{verdict}:\n")?;
        measured_model(out, study, clean)?;
    }

    let mut rows = vec![row![
        format!("on {}", counted(learnt.held_out.cases, study.measured_on())),
        "accuracy",
        "macro-F1"
    ]];
    rows.extend(
        study.comparison().into_iter().map(|(name, accuracy, macro_f1)| {
            row![name, percent(accuracy), format!("{macro_f1:.3}")]
        }),
    );
    writeln!(out)?;
    table(out, "lrr", &rows)?;

    let mut remarks = study.remarks();
    if learnt.verdict == Verdict::Found {
        remarks.extend([NOTATION, ASSOCIATION].map(String::from));
    }
    paragraph(out, "", &remarks)
}

/// Prints a model alone.
pub fn model(out: Out, model: &Model) -> io::Result<()> {
    match &model.form {
        Form::Scorecard(card) => scorecard(out, model, card),
        Form::Rules(list) => {
            let rules =
                list.rules.iter().map(|rule| (rule.label, Some(rule.condition.to_string())));
            let rules = (1..).zip(rules.chain([(list.otherwise, None)]));
            let rows = rules.map(|(number, (label, condition))| {
                row![rule_text(number, model.label_name(label), condition.as_deref())]
            });
            table(out, "l", &rows.collect::<Vec<_>>())
        }
    }
}

fn measured_model(out: Out, study: &Study, learnt: &Learnt) -> io::Result<()> {
    if learnt.rules.is_empty() || learnt.verdict == Verdict::Nothing {
        return model(out, &learnt.model);
    }
    let support = if study.learnt.split == "none" { "measured" } else { "held out" };
    let mut rows = vec![row!["the first rule that holds decides", "cases", support]];
    rows[0].extend(EVIDENCE_HEADER.map(String::from));
    for (number, RuleReport { label, condition, covers, held_out, suspects }) in
        (1..).zip(&learnt.rules)
    {
        let rule = rule_text(number, label, condition.as_deref());
        rows.push([row![rule, count(*covers)], evidence_cells(held_out)].concat());
        rows.extend(order_row(held_out));
        rows.extend(
            suspects
                .iter()
                .map(|event| row![format!("     {} may give the outcome away", quote(event))]),
        );
    }
    wide_table(out, "lrrrrr", &rows)
}

pub(super) fn rule_text(number: usize, label: &str, condition: Option<&str>) -> String {
    match condition {
        Some(condition) => format!("{number}. {label} if {condition}"),
        None if number == 1 => format!("always {label}"),
        None => format!("otherwise {label}"),
    }
}

fn scorecard(out: Out, model: &Model, card: &Scorecard<String>) -> io::Result<()> {
    let mut rows = vec![row!["pattern", "points", "towards"]];
    rows.extend(card.terms.iter().take(TERMS_SHOWN).map(|term| {
        let (label, points) = term.favours();
        row![term.pattern, format!("{points:+}"), model.label_name(label)]
    }));
    if let Some(rest @ 1..) = card.terms.len().checked_sub(TERMS_SHOWN) {
        rows.push(row![format!("and {rest} more, which are in the saved model and the report")]);
    }
    wide_table(out, "lrl", &rows)
}
