//! What `explain` prints.

use std::io;

use thenwhat::evidence::Finding;
use thenwhat_io::study::{Explanation, Located, RuleCases};

use super::study::rule_text;
use crate::display::{Out, printable, row, table};

/// How many of a scorecard's patterns are shown for a case.
const TERMS_SHOWN: usize = 8;

/// Prints why a case got its label.
pub fn explanation(out: Out, explanation: &Explanation) -> io::Result<()> {
    let Explanation { case, prediction, label, rule, findings } = explanation;
    let is_scorecard = findings.iter().any(|finding| finding.points.is_some());
    let reason = match rule {
        Some(rule) => format!("by rule {rule}"),
        None if is_scorecard => "on points".into(),
        None => "as nothing in the model holds".into(),
    };
    let truth = label.as_ref().map_or(String::new(), |label| format!("; its label is {label}"));
    writeln!(out, "{}", printable(&format!("Case {case}: {prediction}, {reason}{truth}")))?;
    for finding in findings.iter().take(if is_scorecard { TERMS_SHOWN } else { usize::MAX }) {
        writeln!(out, "  {}", printable(&describe(finding, rule.is_none())))?;
        table(out, "llll", &finding.events.iter().map(event_row).collect::<Vec<_>>())?;
    }
    Ok(())
}

/// Prints a rule with its examples and counterexamples.
pub fn rule_cases(out: Out, cases: &RuleCases) -> io::Result<()> {
    writeln!(out, "{}", printable(&rule_text(cases.rule, &cases.label, Some(&cases.condition))))?;
    for (title, cases) in
        [("Examples", &cases.examples), ("Counterexamples", &cases.counterexamples)]
    {
        writeln!(out, "\n{title}:{}", if cases.is_empty() { " none" } else { "" })?;
        cases.iter().try_for_each(|case| explanation(out, case))?;
    }
    Ok(())
}

fn describe(finding: &Finding<Located>, names_rule: bool) -> String {
    let lead = match (finding.points, finding.rule) {
        (Some(points), _) => format!("{points:+}: "),
        (None, Some(rule)) if names_rule => format!("rule {rule} fails: "),
        _ => String::new(),
    };
    let state = match (finding.pending, finding.occurs) {
        (true, _) => "is waiting for its deadline",
        (false, true) => "occurs",
        (false, false) => "does not occur",
    };
    format!("{lead}{} {state}", finding.pattern)
}

fn event_row(event: &Located) -> Vec<String> {
    let place = match (&event.file, event.line) {
        (Some(file), Some(line)) => format!("{file}:{line}"),
        (file, _) => file.clone().unwrap_or_default(),
    };
    row![
        format!("  event {}", event.position),
        event.time.as_deref().unwrap_or_default(),
        place,
        event.event
    ]
}
