//! JSON objects, one a line or all in an array. Nested fields are columns such as `user.id`.
//!
//! Values are taken as they are written, so `7`, `7.0` and a number of thirty digits stay apart.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use thenwhat::data::Names;

use super::LineParser;
use crate::read::columns::{Header, SAMPLE_ROWS};
use crate::read::layout::{Input, Layout};
use crate::read::part::Writer;
use crate::read::table::Table;
use crate::read::text::{Text, numbered_lines};
use crate::read::{Fault, Format, ReadError, limits};

/// How often the head is doubled in search of a field that the first lines lack.
const MOST_EXTENSIONS: usize = 8;

/// The columns that are read, by name.
struct Fields {
    used: Vec<(usize, String)>,
}

pub(super) fn open<'a>(text: &mut Text, input: Input<'a>) -> super::Opened<'a> {
    let mut extensions = 0;
    let layout = loop {
        let head = text.head()?;
        let layout = choose(numbered_lines(&head, 1), input.clone());
        extensions += 1;
        if layout.is_ok() || extensions > MOST_EXTENSIONS || !text.extend_head()? {
            break layout?;
        }
    };
    let fields = Fields::of(&layout);
    Ok((layout, Box::new(fields)))
}

/// Whether text that starts with `head` is an array, or objects of several lines each.
pub(super) fn is_document(head: &str) -> bool {
    let first = head.trim_start().lines().next().unwrap_or_default().trim_end();
    first.starts_with('[') || first == "{"
}

pub(super) fn read_document<'a>(
    text: Text,
    input: Input<'a>,
    table: &mut Table<'a>,
) -> Result<(), ReadError> {
    let block = text.into_block()?;
    let document = block.text(&input.place)?;
    let mut objects: Vec<&RawValue> = Vec::new();
    for value in serde_json::Deserializer::from_str(document).into_iter::<&RawValue>() {
        let value = value.map_err(|cause| Fault::NotJson(cause).at(input.place.clone()))?;
        objects.extend(serde_json::from_str(value.get()).unwrap_or_else(|_| vec![value]));
    }
    let numbered = || {
        objects.iter().scan((0, 1), |(counted, line), object| {
            let start = object.get().as_ptr().addr() - document.as_ptr().addr();
            *line += memchr::memchr_iter(
                b'\n',
                &document.as_bytes()[std::mem::replace(counted, start)..start],
            )
            .count() as u64;
            Some((*line, object.get()))
        })
    };
    let layout = choose(numbered().take(SAMPLE_ROWS << MOST_EXTENSIONS), input)?;
    table.begin(&layout)?;
    let mut writer = Writer::new(&layout);
    Fields::of(&layout).write(numbered(), &mut writer)?;
    table.append(writer.part)
}

/// The layout of a table whose columns are the fields of `objects`.
fn choose<'a, 't>(
    objects: impl Iterator<Item = (u64, &'t str)>,
    input: Input<'a>,
) -> Result<Layout<'a>, ReadError> {
    let (mut names, mut sample, mut first_fault) = (Names::default(), Vec::new(), None);
    for (line, object) in objects {
        let mut row = Vec::new();
        let walked = walk(object, &mut String::new(), 1, &mut |path, value| {
            if !value.starts_with('{') {
                let column = names.intern(path) as usize;
                if sample.len() < SAMPLE_ROWS {
                    row.resize(row.len().max(column + 1), String::new());
                    row[column] = scalar(value).into_owned();
                }
            }
            true
        });
        match walked {
            Ok(()) => sample.extend((!row.is_empty()).then_some(row)),
            Err(fault) => _ = first_fault.get_or_insert_with(|| fault.at(input.place.at(line))),
        }
    }
    match first_fault {
        Some(fault) if sample.is_empty() || !input.plan.is_lenient() => Err(fault),
        _ if sample.is_empty() => Err(Fault::Empty.at(input.place)),
        _ => {
            input.with_columns(&Header { names: names.iter().map(String::from).collect(), sample })
        }
    }
}

impl Fields {
    fn of(layout: &Layout) -> Self {
        let columns = layout.names.iter().cloned().enumerate();
        Self { used: columns.filter(|&(column, _)| layout.uses(column)).collect() }
    }

    fn write<'t>(
        &self,
        objects: impl Iterator<Item = (u64, &'t str)>,
        writer: &mut Writer,
    ) -> Result<(), ReadError> {
        let mut cells = vec![Cow::from(""); self.used.last().map_or(0, |(last, _)| last + 1)];
        let mut path = String::new();
        for (line, object) in objects {
            self.used.iter().for_each(|&(column, _)| cells[column] = "".into());
            path.clear();
            let walked = walk(object, &mut path, 1, &mut |path, value| {
                let mut leads_on = false;
                for (column, name) in &self.used {
                    match name.strip_prefix(path) {
                        Some("") => cells[*column] = scalar(value),
                        Some(rest) => leads_on |= rest.starts_with('.'),
                        None => {}
                    }
                }
                leads_on
            });
            match walked {
                Ok(()) => writer.push(line, &cells[..])?,
                Err(fault) => writer.reject(line, fault)?,
            }
        }
        Ok(())
    }
}

impl LineParser for Fields {
    fn parse(&self, text: &str, first_line: u64, writer: &mut Writer) -> Result<(), ReadError> {
        self.write(numbered_lines(text, first_line), writer)
    }
}

/// Calls `visit` with the path and the JSON of each field. It says whether to look inside.
fn walk<'t>(
    object: &'t str,
    path: &mut String,
    depth: usize,
    visit: &mut impl FnMut(&str, &'t str) -> bool,
) -> Result<(), Fault> {
    if depth > limits::NESTING {
        return Err(Fault::TooDeep);
    }
    let (outer, mut inner) = (path.len(), Ok(()));
    let entries = Entries(|key: &str, value: &'t str| {
        path.truncate(outer);
        path.push_str(key);
        if visit(path, value) && value.starts_with('{') && inner.is_ok() {
            path.push('.');
            inner = walk(value, path, depth + 1, visit);
        }
    });
    let mut json = serde_json::Deserializer::from_str(object);
    json.deserialize_map(entries).and_then(|()| json.end()).map_err(|cause| {
        Fault::malformed(
            Format::Jsonl,
            cause.to_string().replace(" at line 1 column ", " at column "),
        )
    })?;
    inner
}

/// The text of a value: a string without its quotes, nothing for `null`, and else its JSON.
fn scalar(value: &str) -> Cow<'_, str> {
    match value.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(text) if text.contains('\\') => {
            serde_json::from_str::<String>(value).map_or(text.into(), Cow::from)
        }
        Some(text) => text.into(),
        None if value == "null" => "".into(),
        None => value.into(),
    }
}

/// Hands each key of an object, and the JSON of its value, to a function.
struct Entries<F>(F);

impl<'t, F: FnMut(&str, &'t str)> Visitor<'t> for Entries<F> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'t>>(mut self, mut map: A) -> Result<(), A::Error> {
        #[derive(serde::Deserialize)]
        struct Key<'t>(#[serde(borrow)] Cow<'t, str>);

        while let Some((Key(key), value)) = map.next_entry::<Key, &RawValue>()? {
            self.0(&key, value.get());
        }
        Ok(())
    }
}
