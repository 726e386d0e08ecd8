//! Arrow record batches: from Parquet, from Arrow files and streams, and from data frames.

use std::borrow::Cow;
use std::io::{BufReader, Cursor, Read, Seek, SeekFrom};

use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use arrow_array::{Array, ArrayRef, Int64Array, LargeListArray, RecordBatch, StringViewArray};
use arrow_cast::cast;
use arrow_ipc::reader::{FileReader, StreamReader, read_footer_length};
use arrow_schema::{ArrowError, DataType, TimeUnit};
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use parquet::file::reader::ChunkReader;
use thenwhat::data::Time;

use crate::read::columns::{Header, SAMPLE_ROWS};
use crate::read::layout::{Input, Layout};
use crate::read::parallel::in_order;
use crate::read::part::{Part, Row, Writer, trimmed};
use crate::read::source::Source;
use crate::read::table::Table;
use crate::read::time::NO_TIME;
use crate::read::{Fault, ReadError};

/// How many rows one thread takes at a time.
const BATCH_ROWS: usize = 1 << 15;

type Batch = Result<RecordBatch, ArrowError>;

pub(super) fn read_parquet<'a>(
    source: Source,
    input: Input<'a>,
    table: &mut Table<'a>,
) -> Result<(), ReadError> {
    match source.file {
        Some(file) => parquet(|| file.try_clone(), input, table),
        None => {
            let bytes = bytes::Bytes::from(source.into_bytes()?);
            parquet(|| Ok(bytes.clone()), input, table)
        }
    }
}

/// Reads a few rows of every column to choose among them, and then only the chosen ones.
fn parquet<'a, C: ChunkReader + 'static>(
    open: impl Fn() -> std::io::Result<C>,
    input: Input<'a>,
    table: &mut Table<'a>,
) -> Result<(), ReadError> {
    let builder = || Ok::<_, ArrowError>(ParquetRecordBatchReaderBuilder::try_new(open()?)?);
    let sample = builder()
        .and_then(|builder| builder.with_batch_size(SAMPLE_ROWS).build()?.next().transpose());
    let sample = first_batch(sample, &input)?;
    let layout = choose(&sample, input)?;
    let is_used = |(name, _): &(String, ArrayRef)| layout.used_names().any(|used| used == name);
    let roots = (0..sample.num_columns())
        .filter(|&root| leaves(&sample, root..root + 1).iter().any(is_used));
    let batches = builder().and_then(|builder| {
        let projection = ProjectionMask::roots(builder.parquet_schema(), roots);
        Ok(builder.with_projection(projection).with_batch_size(BATCH_ROWS).build()?)
    });
    write_all(batches.map_err(|cause| layout.input.malformed(cause))?, &layout, table)
}

pub(super) fn read_ipc<'a>(
    source: Source,
    input: Input<'a>,
    table: &mut Table<'a>,
) -> Result<(), ReadError> {
    let batches = match source.file {
        _ if source.magic != b"ARROW1" => {
            StreamReader::try_new(BufReader::new(source.reader), None).map(|all| Box::new(all) as _)
        }
        Some(file) => ipc_file(BufReader::new(file)),
        None => ipc_file(Cursor::new(source.into_bytes()?)),
    };
    read_batches(batches.map_err(|cause| input.malformed(cause))?, input, table)
}

/// Checks the footer first, since the library allocates whatever that asks for.
fn ipc_file(
    mut file: impl Read + Seek + 'static,
) -> Result<Box<dyn Iterator<Item = Batch>>, ArrowError> {
    let damaged = || ArrowError::IpcError("the footer is damaged".into());
    let mut tail = [0; 10];
    let end = file.seek(SeekFrom::End(-10))?;
    file.read_exact(&mut tail)?;
    let length = read_footer_length(tail)?;
    let start = end.checked_sub(length as u64).ok_or_else(damaged)?;
    let mut footer = vec![0; length];
    file.seek(SeekFrom::Start(start))?;
    file.read_exact(&mut footer)?;

    let footer = arrow_ipc::root_as_footer(&footer).map_err(|_| damaged())?;
    let mut blocks =
        [footer.dictionaries(), footer.recordBatches()].into_iter().flatten().flatten();
    let fits = |size: i64| (0..=start as i64).contains(&size);
    match blocks.all(|block| fits(block.metaDataLength().into()) && fits(block.bodyLength())) {
        true => Ok(Box::new(FileReader::try_new(file, None)?)),
        false => Err(damaged()),
    }
}

pub(crate) fn read_batches<'a>(
    mut batches: impl Iterator<Item = Batch>,
    input: Input<'a>,
    table: &mut Table<'a>,
) -> Result<(), ReadError> {
    let first = batches.find(|batch| !batch.as_ref().is_ok_and(|batch| batch.num_rows() == 0));
    let first = first_batch(first.transpose(), &input)?;
    let layout = choose(&first.slice(0, first.num_rows().min(SAMPLE_ROWS)), input)?;
    write_all([Ok(first)].into_iter().chain(batches), &layout, table)
}

fn first_batch(
    batch: Result<Option<RecordBatch>, ArrowError>,
    input: &Input,
) -> Result<RecordBatch, ReadError> {
    batch
        .map_err(|cause| input.malformed(cause))?
        .ok_or_else(|| Fault::Empty.at(input.place.clone()))
}

fn choose<'a>(sample: &RecordBatch, mut input: Input<'a>) -> Result<Layout<'a>, ReadError> {
    let (names, columns): (Vec<_>, Vec<_>) =
        leaves(sample, 0..sample.num_columns()).into_iter().unzip();
    // A column of a type that has no text is an error only if it is used.
    let texts: Vec<_> = columns.iter().map(|column| texts(column).ok()).collect();
    let cell = |column: &Option<StringViewArray>, row| {
        column.as_ref().map_or("", |column| text(column, row)).to_owned()
    };
    let rows =
        (0..sample.num_rows()).map(|row| texts.iter().map(|column| cell(column, row)).collect());
    input.place.unit = "row";
    input.with_columns(&Header { names, sample: rows.collect() })
}

fn write_all<'a>(
    batches: impl Iterator<Item = Batch>,
    layout: &Layout<'a>,
    table: &mut Table<'a>,
) -> Result<(), ReadError> {
    table.begin(layout)?;
    let mut next_row = 1;
    let slices = batches.flat_map(|batch| match batch {
        Err(cause) => vec![Err(layout.input.malformed(cause))],
        Ok(batch) => {
            let (first_row, rows) = (next_row, batch.num_rows());
            next_row += rows as u64;
            let slice = |start| {
                Ok((first_row + start as u64, batch.slice(start, BATCH_ROWS.min(rows - start))))
            };
            (0..rows).step_by(BATCH_ROWS).map(slice).collect()
        }
    });
    in_order(
        slices,
        |(first_row, batch)| write(first_row, &batch, layout),
        |part| table.append(part),
    )
}

fn write(first_row: u64, batch: &RecordBatch, layout: &Layout) -> Result<Part, ReadError> {
    let leaves = leaves(batch, 0..batch.num_columns());
    let columns = layout.names.iter().enumerate().map(|(column, name)| {
        match leaves.iter().find(|(own, _)| own == name).filter(|_| layout.uses(column)) {
            Some((_, array)) => {
                Column::new(array, layout.time == [column], layout.shape.whole_cases)
            }
            None => Ok(Column::Unused),
        }
    });
    let columns =
        columns.collect::<Result<Vec<_>, _>>().map_err(|cause| layout.input.malformed(cause))?;
    let mut writer = Writer::new(layout);
    for row in 0..batch.num_rows() {
        writer.push(first_row + row as u64, &BatchRow { columns: &columns, row })?;
    }
    Ok(writer.part)
}

/// Some columns of `batch`, with each struct replaced by its fields under names like `user.id`.
fn leaves(batch: &RecordBatch, roots: std::ops::Range<usize>) -> Vec<(String, ArrayRef)> {
    let named = |root| (batch.schema_ref().field(root).name().clone(), batch.column(root).clone());
    let (mut open, mut leaves): (Vec<_>, _) = (roots.rev().map(named).collect(), Vec::new());
    while let Some((name, array)) = open.pop() {
        match array.as_struct_opt().map(|parent| parent.flatten()) {
            Some((fields, children)) => {
                open.extend(
                    fields
                        .iter()
                        .map(|field| format!("{name}.{}", field.name()))
                        .zip(children)
                        .rev(),
                );
            }
            None => leaves.push((name, array)),
        }
    }
    leaves
}

enum Column {
    Unused,
    Text(StringViewArray),
    Times {
        counts: Int64Array,
        ticks_each: i64,
        zoned: bool,
    },
    /// Lists, and the text of their items from the first list on.
    Lists(LargeListArray, StringViewArray),
}

impl Column {
    fn new(array: &ArrayRef, is_time: bool, may_be_list: bool) -> Result<Self, ArrowError> {
        let times = |unit: &TimeUnit, zoned| {
            let ticks_each = match unit {
                TimeUnit::Second => 1_000_000_000,
                TimeUnit::Millisecond => 1_000_000,
                TimeUnit::Microsecond => 1_000,
                TimeUnit::Nanosecond => 1,
            };
            let counts = cast(array, &DataType::Int64)?.as_primitive::<Int64Type>().clone();
            Ok(Self::Times { counts, ticks_each, zoned })
        };
        match array.data_type() {
            DataType::Timestamp(unit, zone) if is_time => times(unit, zone.is_some()),
            DataType::Duration(unit) if is_time => times(unit, true),
            DataType::List(item)
            | DataType::LargeList(item)
            | DataType::FixedSizeList(item, _)
            | DataType::ListView(item)
            | DataType::LargeListView(item)
                if may_be_list =>
            {
                let lists =
                    cast(array, &DataType::LargeList(item.clone()))?.as_list::<i64>().clone();
                let [first, end] = [0, lists.len()].map(|at| lists.value_offsets()[at] as usize);
                let items = texts(&lists.values().slice(first, end - first))?;
                Ok(Self::Lists(lists, items))
            }
            _ => texts(array).map(Self::Text),
        }
    }
}

fn texts(array: &ArrayRef) -> Result<StringViewArray, ArrowError> {
    let plain = match (array.as_any_dictionary_opt(), array.data_type()) {
        // Casting would go through the whole dictionary for every batch.
        (Some(dictionary), _) => {
            arrow_select::take::take(dictionary.values(), dictionary.keys(), None)?
        }
        // The values are in UTC, and a zone by name would need a database to be printed.
        (_, DataType::Timestamp(unit, Some(_))) => {
            cast(array, &DataType::Timestamp(*unit, Some("+00:00".into())))?
        }
        _ => array.clone(),
    };
    let texts = cast(&plain, &DataType::Utf8View)?.as_string_view().clone();
    if !plain.data_type().is_floating() {
        return Ok(texts);
    }
    // pandas turns whole numbers into floats as soon as one is missing, and 7.0 is still 7.
    Ok(texts.iter().map(|text| text.map(|text| text.strip_suffix(".0").unwrap_or(text))).collect())
}

#[inline]
fn text(texts: &StringViewArray, at: usize) -> &str {
    if texts.is_null(at) { "" } else { trimmed(texts.value(at)) }
}

struct BatchRow<'a> {
    columns: &'a [Column],
    row: usize,
}

impl Row for BatchRow<'_> {
    #[inline]
    fn text(&self, column: usize) -> &str {
        match &self.columns[column] {
            Column::Text(texts) => text(texts, self.row),
            _ => "",
        }
    }

    #[inline]
    fn time(&self, column: usize) -> Option<(Time, bool)> {
        let Column::Times { counts, ticks_each, zoned } = &self.columns[column] else {
            return None;
        };
        let ticks = || counts.value(self.row).checked_mul(*ticks_each).unwrap_or(NO_TIME);
        counts.is_valid(self.row).then(|| (ticks(), *zoned))
    }

    fn list(&self, column: usize) -> Option<Vec<Cow<'_, str>>> {
        let Column::Lists(lists, items) = &self.columns[column] else { return None };
        let offset = |row: usize| (lists.value_offsets()[row] - lists.value_offsets()[0]) as usize;
        let range =
            if lists.is_null(self.row) { 0..0 } else { offset(self.row)..offset(self.row + 1) };
        Some(range.map(|at| text(items, at).into()).collect())
    }
}
