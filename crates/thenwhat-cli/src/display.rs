//! Text for a terminal: aligned tables, plain numbers, and users' text made harmless.

use std::fmt::Display;
use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;

/// Where results go.
pub type Out<'a> = &'a mut (dyn Write + Send);

/// Prints a note on stderr. A note that cannot be shown is not worth failing for.
pub fn note(text: impl Display) {
    for line in text.to_string().lines() {
        let _ = writeln!(io::stderr(), "{}", printable(line));
    }
}

/// Prints `value` as one line of JSON.
pub fn json(out: Out, value: &impl serde::Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, value)?;
    writeln!(out)
}

/// `text` with its control characters spelled out, so that it cannot steer the terminal.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        match c.is_control() {
            true => shown.extend(c.escape_default()),
            false => shown.push(c),
        }
    }
    shown
}

/// Prints rows in columns. `layout` has `l` or `r` for each column, the side it keeps to.
pub fn table(out: Out, layout: &str, rows: &[Vec<String>]) -> io::Result<()> {
    let rows: Vec<Vec<String>> =
        rows.iter().map(|row| row.iter().map(|cell| printable(cell)).collect()).collect();
    let width_of = |column| {
        rows.iter().filter_map(|row| row.get(column)).map(|cell: &String| cell.width()).max()
    };
    let widths: Vec<usize> =
        (0..layout.len()).map(|column| width_of(column).unwrap_or(0)).collect();
    for row in &rows {
        let mut line = String::new();
        for ((cell, width), side) in row.iter().zip(&widths).zip(layout.chars()) {
            let padding = " ".repeat(width - cell.width());
            line.extend(if side == 'r' { ["  ", &padding, cell] } else { ["  ", cell, &padding] });
        }
        writeln!(out, "{}", line.trim_end())?;
    }
    Ok(())
}

/// A count with its thousands set apart: `12,345`.
pub fn count(number: impl TryInto<u64>) -> String {
    indicatif::HumanCount(number.try_into().unwrap_or(u64::MAX)).to_string()
}

/// A share as a percentage that never rounds to 0% or 100% unless it is.
pub fn percent(share: f64) -> String {
    match share * 100.0 {
        points if points > 0.0 && points < 0.05 => "<0.1%".into(),
        points if (99.95..100.0).contains(&points) => ">99.9%".into(),
        points => format!("{points:.1}%"),
    }
}

/// `part` as a percentage of `whole`, or a dash if there is no whole.
pub fn percent_of(part: u64, whole: u64) -> String {
    if whole == 0 { "-".into() } else { percent(part as f64 / whole as f64) }
}

/// A row of a [`table`], from cells of any kind.
macro_rules! row {
    ($($cell:expr),* $(,)?) => { vec![$($cell.to_string()),*] };
}
pub(crate) use row;
