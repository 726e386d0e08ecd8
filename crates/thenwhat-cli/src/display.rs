//! Text for a terminal: aligned tables, plain numbers, and users' text made harmless.

use std::fmt::Display;
use std::io::{self, Write};

pub use thenwhat_io::words::{count, percent, percent_of};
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

/// As [`table`], but a first cell too wide to align with the rest gets a line of its own.
pub fn wide_table(out: Out, layout: &str, rows: &[Vec<String>]) -> io::Result<()> {
    const WIDEST: usize = 52;
    let is_wide = |row: &[String]| row.len() == 1 || row[0].width() > WIDEST;
    let mut narrowed = rows.to_vec();
    narrowed.iter_mut().filter(|row| is_wide(row)).for_each(|row| row[0].clear());
    let mut aligned = Vec::new();
    table(&mut aligned, layout, &narrowed)?;
    for (row, line) in rows.iter().zip(String::from_utf8_lossy(&aligned).lines()) {
        if is_wide(row) {
            writeln!(out, "  {}", printable(&row[0]))?;
        }
        if !line.is_empty() {
            writeln!(out, "{line}")?;
        }
    }
    Ok(())
}

/// A row of a [`table`], from cells of any kind.
macro_rules! row {
    ($($cell:expr),* $(,)?) => { vec![$($cell.to_string()),*] };
}
pub(crate) use row;
