//! Excel workbooks, read cell by cell so that a stray cell far away costs nothing.

use std::io::Cursor;
use std::ops::ControlFlow;

use calamine::{DataRef, Dimensions, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx};

use crate::read::columns::{Header, SAMPLE_ROWS, header_score};
use crate::read::layout::{Input, Layout};
use crate::read::part::{Writer, trimmed};
use crate::read::plan::Purpose;
use crate::read::source::{Source, is_bomb};
use crate::read::table::Table;
use crate::read::{Fault, Note, ReadError, Skip, limits};

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

struct Sheet {
    name: String,
    header: Header,
    /// The numbers of the rows before the data.
    above: Vec<u64>,
}

pub(super) fn read<'a>(
    source: Source,
    mut input: Input<'a>,
    table: &mut Table<'a>,
) -> Result<(), ReadError> {
    input.place.unit = "row";
    let bytes = source.into_bytes()?;
    check_archive(&bytes, &input)?;
    let mut workbook =
        Xlsx::new(Cursor::new(&bytes[..])).map_err(|cause| input.malformed(cause))?;
    let sheet = choose_sheet(&mut workbook, &input, &mut table.notes)?;

    let layout = input.with_columns(&sheet.header)?;
    table.begin(&layout)?;
    let mut writer = Writer::new(&layout);
    let (titles, last_above) =
        sheet.above.split_last().map_or((&[][..], 0), |(last, titles)| (titles, *last));
    titles.iter().for_each(|&row| writer.part.skip(Skip::Heading, row));
    let mut merges = Merges::of(&mut workbook, &sheet, &layout)?;
    for_each_row(&mut workbook, &sheet.name, &layout.input, |number, cells| {
        if number > last_above {
            merges.fill(number, cells);
            writer.push(number, &cells[..])?;
        }
        Ok(ControlFlow::Continue(()))
    })?;
    table.append(writer.part)
}

/// Cells that are merged down a column, as an id often is. Only the top one holds the value.
struct Merges {
    /// Those that have yet to begin, the last first.
    ahead: Vec<Dimensions>,
    /// Those under way: the column, the number of the last row, and the value.
    open: Vec<(usize, u64, String)>,
}

impl Merges {
    /// They cost a second pass over the sheet, so they are read only if its start has a gap.
    fn of(workbook: &mut Workbook, sheet: &Sheet, layout: &Layout) -> Result<Self, ReadError> {
        let header = &sheet.header;
        let has_gap = |column| header.values(column).count() < header.sample.len();
        let mut ahead = match layout.needed().any(has_gap) {
            true => workbook.merge_cells_by_sheet_name(&sheet.name),
            false => Ok(Vec::new()),
        }
        .map_err(|cause| layout.input.malformed(cause))?;
        ahead.retain(|merge| layout.uses(merge.start.1 as usize));
        ahead.sort_by_key(|merge| std::cmp::Reverse(merge.start));
        Ok(Self { ahead, open: Vec::new() })
    }

    fn fill(&mut self, number: u64, cells: &mut Vec<String>) {
        self.open.retain(|&(_, last, _)| number <= last);
        for (column, _, value) in &self.open {
            cells.resize(cells.len().max(column + 1), String::new());
            cells[*column].clone_from(value);
        }
        while let Some(merge) = self.ahead.pop_if(|merge| u64::from(merge.start.0) < number) {
            let column = merge.start.1 as usize;
            let value = cells.get(column).filter(|_| u64::from(merge.start.0) + 1 == number);
            self.open
                .extend(value.map(|value| (column, u64::from(merge.end.0) + 1, value.clone())));
        }
    }
}

fn check_archive(bytes: &[u8], input: &Input) -> Result<(), ReadError> {
    let archive =
        zip::ZipArchive::new(Cursor::new(bytes)).map_err(|cause| input.malformed(cause))?;
    let size = archive.decompressed_size().map_or(0, |size| size.try_into().unwrap_or(u64::MAX));
    let fault = if archive.index_for_name("[Content_Types].xml").is_none() {
        Fault::Unsupported("a zip archive that is not an xlsx workbook")
    } else if is_bomb(bytes.len() as u64, size) {
        Fault::Expansion
    } else if size > limits::HELD_BYTES {
        Fault::TooLarge
    } else {
        return Ok(());
    };
    Err(fault.at(input.place.clone()))
}

/// The sheet that is asked for, or else the first of those that look most like a log.
fn choose_sheet(
    workbook: &mut Workbook,
    input: &Input,
    notes: &mut Vec<Note>,
) -> Result<Sheet, ReadError> {
    let reading = &input.plan.reading;
    let wanted = workbook.sheets_metadata().iter().filter(|sheet| match &reading.sheet {
        Some(name) => sheet.name.to_lowercase() == name.to_lowercase(),
        None => sheet.visible == SheetVisible::Visible && sheet.typ == SheetType::WorkSheet,
    });
    let names: Vec<_> = wanted.map(|sheet| sheet.name.clone()).collect();
    if let (Some(name), []) = (reading.sheet.clone(), &names[..]) {
        return Err(
            Fault::NoSuchSheet { name, sheets: workbook.sheet_names() }.at(input.place.clone())
        );
    }
    let mut sheets = Vec::new();
    for name in names {
        let (mut rows, mut above) = (Vec::new(), Vec::new());
        for_each_row(workbook, &name, input, |number, cells| {
            rows.push(cells.to_vec());
            above.push(number);
            Ok(if rows.len() < SAMPLE_ROWS {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            })
        })?;
        if !rows.is_empty() {
            let (header, count) =
                Header::find(rows, reading, input.plan.purpose == Purpose::Labels);
            above.truncate(count);
            sheets.push(Sheet { name, header, above });
        }
    }
    let are_several = sheets.len() > 1;
    let best = sheets
        .into_iter()
        .min_by_key(|sheet| std::cmp::Reverse(header_score(&sheet.header.names, reading)));
    notes.extend(best.iter().filter(|_| are_several).map(|sheet| Note::Sheet(sheet.name.clone())));
    best.ok_or_else(|| Fault::Empty.at(input.place.clone()))
}

/// Calls `take` with the number and the cells of each row that is not empty.
fn for_each_row(
    workbook: &mut Workbook,
    sheet: &str,
    input: &Input,
    mut take: impl FnMut(u64, &mut Vec<String>) -> Result<ControlFlow<()>, ReadError>,
) -> Result<(), ReadError> {
    const MOST_COLUMNS: usize = 16_384;
    let mut reader =
        workbook.worksheet_cells_reader(sheet).map_err(|cause| input.malformed(cause))?;
    let (mut current, mut cells) = (0, Vec::new());
    loop {
        let cell = reader.next_cell().map_err(|cause| input.malformed(cause))?;
        if !cells.is_empty() && cell.as_ref().is_none_or(|cell| cell.get_position().0 != current) {
            if take(u64::from(current) + 1, &mut cells)?.is_break() {
                return Ok(());
            }
            cells.clear();
        }
        let Some(cell) = cell else { return Ok(()) };
        let (text, column) = (text(cell.get_value()), cell.get_position().1 as usize);
        current = cell.get_position().0;
        if column >= MOST_COLUMNS {
            return Err(input.malformed("a cell lies beyond the last column"));
        } else if !text.is_empty() {
            cells.resize(cells.len().max(column + 1), String::new());
            cells[column] = text;
        }
    }
}

fn text(value: &DataRef) -> String {
    match value {
        DataRef::Empty => String::new(),
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => number.to_string(),
        DataRef::Bool(truth) => truth.to_string(),
        DataRef::SharedString(text) => trimmed(text).to_owned(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            trimmed(text).to_owned()
        }
        DataRef::DateTime(time) => time_text(time),
        DataRef::Error(error) => error.to_string(),
    }
}

/// A date, a time of day or both in ISO 8601, or a duration in seconds.
fn time_text(time: &ExcelDateTime) -> String {
    const LAST_DAY: f64 = 2_958_465.0;
    if time.is_duration() || !(0.0..=LAST_DAY).contains(&time.as_f64()) {
        return ((time.as_f64() * 86_400_000.0).round() / 1000.0).to_string();
    }
    let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
    let (date, clock) = (
        format!("{year}-{month:02}-{day:02}"),
        format!("{hour:02}:{minute:02}:{second:02}.{milli:03}"),
    );
    match time.as_f64() {
        ..1.0 => clock,
        days if days.fract() == 0.0 => date,
        _ => format!("{date} {clock}"),
    }
}
