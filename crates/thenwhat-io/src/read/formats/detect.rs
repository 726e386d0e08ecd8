//! Telling the format of a file from its name, its first bytes and the settings.

use super::csv::SEPARATORS;
use super::log::words_before_time;
use crate::read::columns::{Header, header_score};
use crate::read::plan::{Plan, Purpose};
use crate::read::{Fault, Format};

/// The binary format that starts with `magic`, if any does.
pub(super) fn binary(magic: &[u8]) -> Result<Option<Format>, Fault> {
    Ok(Some(match magic {
        [b'P', b'A', b'R', b'1', 0x15, ..] => Format::Parquet,
        b"ARROW1" | [0xff, 0xff, 0xff, 0xff, ..] => Format::Arrow,
        [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => Format::Xlsx,
        [b'B', b'Z', b'h', b'1'..=b'9', b'1', b'A'] => {
            return Err(Fault::Unsupported("a bzip2 archive"));
        }
        [0xfd, b'7', b'z', b'X', b'Z', ..] => return Err(Fault::Unsupported("an xz archive")),
        b"SQLite" => return Err(Fault::Unsupported("an SQLite database")),
        _ => return Ok(None),
    }))
}

/// The format of text that starts with `head`.
pub(super) fn text(head: &str, extension: &str, plan: &Plan) -> Result<Format, Fault> {
    let reading = &plan.reading;
    let start = head.trim_start();
    let lines = || start.lines().filter(|line| !line.trim_ascii().is_empty()).take(20);
    let inside = |text: &'_ str, bracket| {
        text.strip_prefix(bracket).map(|rest: &str| rest.trim_start().chars().next())
    };
    let is_json = inside(start, '{') == Some(Some('"')) || inside(start, '[') == Some(Some('{'));
    let is_spmf = |line: &str| line.trim_end().ends_with(" -1 -2") && !line.contains(['\t', ',']);
    let given = |setting, is_set: bool| is_set && !reading.inherits(setting);
    let names_columns = given("case", reading.case.is_some())
        || given("event", !reading.event.is_empty())
        || given("sequence", reading.sequence.is_some())
        || given("message", reading.message.is_some())
        || given("no_header", reading.no_header)
        || reading.separator.is_some();
    let is_for_logs = reading.line_format.is_some()
        || reading.case_pattern.is_some()
        || reading.bad_line.is_some()
        || !reading.templates.is_empty();

    Ok(match extension {
        "jsonocel" | "xmlocel" => return Err(Fault::Unsupported("an object-centric log (OCEL)")),
        "parquet" | "pq" => Format::Parquet,
        _ if given("line_format", reading.line_format.is_some()) => Format::Log,
        "jsonl" | "ndjson" | "json" => Format::Jsonl,
        "xes" => Format::Xes,
        "csv" => Format::Csv,
        _ if is_json && extension != "tsv" => Format::Jsonl,
        _ if plan.purpose == Purpose::Labels => Format::Csv,
        "fa" | "fasta" | "faa" | "fna" | "fas" => Format::Fasta,
        "spmf" => Format::Spmf,
        _ if start.starts_with('<') && (start.starts_with("<?xml") || start.contains("<trace")) => {
            Format::Xes
        }
        _ if names_columns || lines().any(|line| is_header(line, plan)) => Format::Csv,
        "tsv" => Format::Sequences,
        "log" | "out" => Format::Log,
        _ if is_for_logs => Format::Log,
        _ if start.starts_with('>') && !start.contains('\t') => Format::Fasta,
        _ if lines().any(is_spmf) => Format::Spmf,
        _ if words_before_time(start, &plan.times) == Some(0)
            && !lines().all(|line| line.contains([',', ';'])) =>
        {
            Format::Log
        }
        _ if lines().any(|line| line.contains('\t')) => Format::Sequences,
        _ if lines().all(|line| line.contains([',', ';', '|'])) => Format::Csv,
        _ if words_before_time(start, &plan.times).is_some()
            || reading.case_per_file
            || reading.chunk.is_some() =>
        {
            Format::Log
        }
        _ => Format::Sequences,
    })
}

/// Whether `line` names the columns of a table: those of a model, or the usual ones.
fn is_header(line: &str, plan: &Plan) -> bool {
    const LONGEST: usize = 1 << 14;
    let cells =
        line.split(SEPARATORS.map(char::from)).map(|cell| cell.trim().trim_matches('"').to_owned());
    line.len() < LONGEST && {
        let header = Header { names: cells.collect(), sample: Vec::new() };
        let score = header_score(&header.names, &plan.reading);
        score >= 4
            || score >= 2
                && ["event", "message", "sequence"]
                    .iter()
                    .any(|setting| !header.usual(setting).is_empty())
    }
}
