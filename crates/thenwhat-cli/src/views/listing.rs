//! What `top` prints.

use std::io;

use thenwhat::top::Listing;
use thenwhat_io::study::{ASSOCIATION, NOTATION, top_headline, top_remarks};
use thenwhat_io::words::{count, counted, p_value, percent_of};

use super::{EVIDENCE_HEADER, evidence_cells, order_row, paragraph};
use crate::display::{Out, printable, row, wide_table};

/// Prints the best patterns, and then their check on held-out cases.
pub fn listing(out: Out, listing: &Listing) -> io::Result<()> {
    writeln!(out, "{}", printable(&top_headline(listing)))?;
    if listing.patterns.is_empty() {
        return paragraph(out, "warning: ", &top_remarks(listing));
    }
    let mut rows =
        vec![row!["pattern", "score", format!("in {}", listing.target), "in the rest", "p"]];
    let side = |cases, all| format!("{} {:>7}", count(cases), percent_of(cases, all));
    rows.extend(listing.patterns.iter().map(|listed| {
        let score = format!("{:.4}", listed.score);
        row![
            listed.pattern,
            score,
            side(listed.tp, listing.positives),
            side(listed.fp, listing.negatives),
            p_value(listed.p_value)
        ]
    }));
    writeln!(out)?;
    wide_table(out, "lrrrr", &rows)?;
    if let Some(check) = &listing.held_out {
        writeln!(
            out,
            "\nThe same search without {}, measured on those:\n",
            counted(check.cases, "case")
        )?;
        let mut rows = vec![row!["pattern", "held out"]];
        rows[0].extend(EVIDENCE_HEADER.map(String::from));
        for checked in &check.patterns {
            rows.push([row![checked.pattern], evidence_cells(&checked.evidence)].concat());
            rows.extend(order_row(&checked.evidence));
        }
        wide_table(out, "lrrrr", &rows)?;
    }
    paragraph(out, "warning: ", &top_remarks(listing))?;
    paragraph(
        out,
        "",
        &["Each p allows for the other patterns that were tried.", NOTATION, ASSOCIATION],
    )
}
