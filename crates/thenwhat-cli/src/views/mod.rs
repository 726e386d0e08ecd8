//! Results as text for people. The Python package prints the same.

mod explanation;
mod listing;
mod study;

pub use explanation::{explanation, rule_cases};
pub use listing::listing;
pub use study::{model, study};

use std::io;

use thenwhat::evidence::Evidence;
use thenwhat_io::study::order_remark;
use thenwhat_io::words::{count, p_value, ratio, share};

use crate::display::{Out, printable, row};

const EVIDENCE_HEADER: [&str; 3] = ["right (95%)", "lift (95%)", "p"];

/// The cells for how many held-out cases a rule covers, and then those under [`EVIDENCE_HEADER`].
fn evidence_cells(evidence: &Evidence) -> Vec<String> {
    row![
        count(evidence.support),
        share(evidence.precision),
        ratio(evidence.lift),
        p_value(evidence.p_value)
    ]
}

fn order_row(evidence: &Evidence) -> Option<Vec<String>> {
    order_remark(evidence).map(|remark| row![format!("     {remark}")])
}

/// Prints each of `lines` after `mark`, with a blank line first if there are any.
fn paragraph(out: Out, mark: &str, lines: &[impl AsRef<str>]) -> io::Result<()> {
    if !lines.is_empty() {
        writeln!(out)?;
    }
    lines.iter().try_for_each(|line| writeln!(out, "{mark}{}", printable(line.as_ref())))
}
