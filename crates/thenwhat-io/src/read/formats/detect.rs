//! Telling the format of a file from its name, its first bytes and the settings.

use super::csv::SEPARATORS;
use super::log::words_before_time;
use crate::read::columns::{Header, header_score};
use crate::read::plan::{Plan, Purpose};
use crate::read::source::Source;
use crate::read::{Fault, Format};

const OCEL: Fault = Fault::Unsupported("an object-centric log (OCEL)");

pub(crate) fn is_fasta(extension: &str) -> bool {
    matches!(extension, "fa" | "fasta" | "faa" | "fna" | "fas")
}

/// The format of `source`, if it is not text.
pub(super) fn binary(source: &Source, plan: &Plan) -> Result<Option<Format>, Fault> {
    if let Some(format) = plan.reading.format {
        return Ok(
            matches!(format, Format::Parquet | Format::Arrow | Format::Xlsx).then_some(format)
        );
    }
    Ok(Some(match source.magic[..] {
        [b'P', b'A', b'R', b'1', 0..0x20, ..] => Format::Parquet,
        [b'A', b'R', b'R', b'O', b'W', b'1'] | [0xff, 0xff, 0xff, 0xff, ..] => Format::Arrow,
        [b'P', b'K', 3, 4, ..] => Format::Xlsx,
        [0xd0, 0xcf, 0x11, 0xe0, ..] => {
            return Err(Fault::Unsupported("an xls workbook, or one with a password"));
        }
        [b'B', b'Z', b'h', b'1'..=b'9', b'1', b'A'] => {
            return Err(Fault::Unsupported("a bzip2 archive"));
        }
        [0xfd, b'7', b'z', b'X', b'Z', ..] => return Err(Fault::Unsupported("an xz archive")),
        _ if source.magic == b"SQLite" => return Err(Fault::Unsupported("an SQLite database")),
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
    let is_json = inside(start, '{') == Some(Some('"'))
        || inside(start, '[') == Some(Some('{'))
        || plan.purpose == Purpose::Stream
            && lines().nth(1).is_some_and(|line| line.starts_with("{\""));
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
        "jsonocel" | "xmlocel" => return Err(OCEL),
        _ if start.starts_with('{')
            && ["\"ocel:", "\"objectTypes\""].iter().any(|key| start.contains(key)) =>
        {
            return Err(OCEL);
        }
        "parquet" => return Err(Fault::malformed(Format::Parquet, "it does not start with PAR1")),
        _ if start.bytes().filter(|&byte| byte == 0).count() > start.len() / 4 => {
            return Err(Fault::NotText);
        }
        _ if given("line_format", reading.line_format.is_some()) => Format::Log,
        "jsonl" | "ndjson" | "json" => Format::Jsonl,
        "xes" => Format::Xes,
        "csv" => Format::Csv,
        _ if is_json && extension != "tsv" => Format::Jsonl,
        _ if plan.purpose == Purpose::Labels => Format::Csv,
        _ if is_fasta(extension) => Format::Fasta,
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
