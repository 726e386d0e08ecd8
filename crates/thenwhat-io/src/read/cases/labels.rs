//! One label, or one group, for each case.

use std::path::Path;

use rayon::prelude::*;
use thenwhat::Dataset;
use thenwhat::data::Names;

use crate::read::part::{ANOMALY, Coded, NONE, NORMAL};
use crate::read::place::Places;
use crate::read::plan::{Plan, Purpose};
use crate::read::table::Table;
use crate::read::{Fault, Note, ReadError, Reading, formats, source};

/// The one value that the rows of each case have, empty cells apart.
pub(super) fn agreed(
    column: Coded,
    setting: &'static str,
    data: &Dataset,
    places: &Places,
) -> Result<Coded, ReadError> {
    let Some(rows) = &data.rows else { return Ok(column) };
    let code = |row: u32| column.codes[row as usize];
    let filled = |case| rows[data.range(case)].iter().copied().filter(|&row| code(row) != NONE);
    let conflict = |case| {
        let first = filled(case).next()?;
        filled(case)
            .find(|&row| code(row) != code(first))
            .map(|row| (case, first.min(row), first.max(row)))
    };
    let cases = || (0..data.len()).into_par_iter().with_min_len(1 << 12);
    if let Some((case, earlier, later)) = cases().find_map_first(conflict) {
        let [value, earlier_value] =
            [later, earlier].map(|row| column.names.name(code(row)).to_owned());
        let earlier_place = Box::new(places.of_row(earlier as usize));
        let fault = Fault::Conflict {
            setting,
            case: data.id(case).into(),
            value,
            earlier: earlier_value,
            earlier_place,
        };
        return Err(fault.at(places.of_row(later as usize)));
    }
    let codes = cases().map(|case| filled(case).next().map_or(NONE, code)).collect();
    Ok(Coded { codes, names: column.names })
}

/// `anomaly` for each case with a row whose label is not `normal`, and `normal` for the others.
pub(super) fn any_abnormal(column: &Coded, normal: &str, data: &Dataset) -> Coded {
    let normal = column.names.number(normal);
    let is_bad = |row: usize| column.codes[row] != NONE && Some(column.codes[row]) != normal;
    let mut labels = Coded::default();
    for case in 0..data.len() {
        let is_bad = match &data.rows {
            Some(rows) => rows[data.range(case)].iter().any(|&row| is_bad(row as usize)),
            None => is_bad(case),
        };
        labels.push(if is_bad { ANOMALY } else { NORMAL });
    }
    labels
}

/// The label of each case from a file of its own: a table, a list of ids, or a line for each case.
pub(super) fn from_file(
    path: &Path,
    data: &Dataset,
    reading: &mut Reading,
    given: &Reading,
    notes: &mut Vec<Note>,
) -> Result<Coded, ReadError> {
    let inherited =
        ["case"].into_iter().chain(given.inherits("label").then_some("label")).collect();
    let settings = Reading {
        case: reading.case.clone(),
        label: given.label.clone(),
        encoding: given.encoding.clone(),
        inherited,
        ..Reading::default()
    };
    let plan = Plan::new(&settings, Purpose::Labels)?;
    let mut table = Table::default();
    formats::read(source::Source::open(path)?, &plan, None, &mut table)?;
    let Table { layout, ids, cases: listed, labels, places, .. } = table;
    let layout = layout.expect("a file was read");
    reading.label = layout.label.map(|column| layout.names[column].clone());
    notes.extend((!layout.guessed.is_empty()).then(|| Note::Guessed(layout.guessed.clone())));
    let guessed_ids = layout.case.filter(|_| layout.guesses_ids);
    notes.extend(guessed_ids.map(|column| Note::LabelIds(layout.names[column].clone())));
    notes.extend(table.notes);

    let numbered: Option<Names> =
        data.ids.is_none().then(|| (0..data.len()).map(|case| data.id(case)).collect());
    let own_ids = data.ids.as_ref().or(numbered.as_ref()).expect("one of the two");
    let cases: Vec<_> = ids.names.iter().map(|id| own_ids.number(id)).collect();
    let unused = cases.iter().filter(|case| case.is_none()).count();
    // Labels such as 1 and 2 look like ids, but a list of ids has no need to repeat one.
    let are_not_ids = unused == cases.len() || !layout.shape.labels && cases.len() < listed.len();
    if listed.len() == data.len() && are_not_ids && (!layout.shape.labels || data.ids.is_none()) {
        return Ok(if layout.shape.labels {
            labels
        } else {
            Coded { names: ids.names, codes: listed }
        });
    }
    if unused == cases.len() && !listed.is_empty() || are_not_ids && 2 * cases.len() < listed.len()
    {
        let examples = [&ids.names, own_ids].map(|ids| ids.iter().take(1).collect());
        let fault = Fault::UnrelatedLabels { lines: listed.len(), cases: data.len(), examples };
        return Err(fault.at(layout.input.place));
    }
    notes.extend((unused > 0).then_some(Note::UnusedLabels(unused)));
    if !layout.shape.labels {
        let mut codes = vec![1; data.len()];
        cases.into_iter().flatten().for_each(|case| codes[case as usize] = 0);
        return Ok(Coded { names: ["listed", "unlisted"].into_iter().collect(), codes });
    }
    let (rows, ends) = super::order::group(listed, cases.len());
    let by_id = Dataset { ends, rows: Some(rows), ids: Some(ids.names), ..Dataset::default() };
    let labels = match &reading.normal {
        Some(normal) => any_abnormal(&labels, normal, &by_id),
        None => agreed(labels, "label", &by_id, &places)?,
    };
    let mut codes = vec![NONE; data.len()];
    for (case, code) in cases.into_iter().zip(labels.codes) {
        case.into_iter().for_each(|case| codes[case as usize] = code);
    }
    Ok(Coded { names: labels.names, codes })
}
