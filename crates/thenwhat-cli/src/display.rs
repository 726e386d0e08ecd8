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
