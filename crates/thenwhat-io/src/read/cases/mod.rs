//! From rows to cases. Order, ties, visits, labels and outcomes are decided here, for all formats.

mod labels;
mod order;
mod outcome;
mod visits;

use std::borrow::Cow;
use std::mem::take;

use thenwhat::data::{Clock, Labels, Names, Times};
use thenwhat::evidence::first_part;
use thenwhat::monitor::Breaks;
use thenwhat::{Dataset, Event, Label};
use unicode_normalization::UnicodeNormalization;

use super::layout::Layout;
use super::part::{Coded, NONE, NORMAL};
use super::plan::Plan;
use super::table::Table;
use super::templates::{self, Templates};
use super::{Fault, Format, Loaded, Note, Outcome, ReadError, Reading, Skip, Threshold, Ties};

/// The cases in the rows of `table`.
pub(crate) fn assemble(mut table: Table) -> Result<Loaded, ReadError> {
    let layout = table.layout.take().expect("a file was read");
    let (plan, file) = (layout.input.plan, &layout.input.place);
    if table.places.lines.len() == 0 {
        return Err(no_rows(table.notes, &layout));
    }
    let mut reading = layout.reading();
    if layout.shape.messages {
        if reading.templates.is_empty() {
            reading.templates = templates::mine(&table.events, &table.cases);
        }
        let (templates, mut strangers) = (Templates::new(&reading.templates), Vec::new());
        table.events.rename(|message| {
            let name = templates.name(message).inspect_err(|own| strangers.push(own.clone()));
            Some(name.map_or_else(Cow::from, Cow::from))
        });
        let count = strangers.len() as u64;
        table
            .notes
            .extend(strangers.into_iter().next().map(|first| Note::NoTemplate(count, first)));
    }
    let data = arrange(&mut table, &layout, &mut reading)?;
    let mut loaded = Loaded {
        data,
        whole: None,
        reading,
        outcome: Outcome::Given,
        groups: None,
        notes: Vec::from_iter(
            (!layout.guessed.is_empty()).then(|| Note::Guessed(layout.guessed.clone())),
        ),
        format: layout.input.format,
        columns: layout.names.clone(),
        places: table.places,
        case_rows: None,
        label_fault: None,
    };
    loaded.notes.extend(table.notes);
    loaded.notes.extend((table.ids.repeats > 0).then_some(Note::RepeatedIds(table.ids.repeats)));

    let in_file = |fault: Fault| fault.at(file.clone());
    loaded.split(&layout).map_err(in_file)?;
    if layout.shape.groups {
        loaded.group(table.groups)?;
    }
    loaded.label(layout.shape.labels.then_some(table.labels), &layout)?;
    loaded.derive_outcome(plan).map_err(in_file)?;
    loaded.keep_first().map_err(in_file)?;
    loaded.note_lookalikes(&layout);
    Ok(loaded)
}

/// Cases that were never rows, under the settings that speak of events.
pub(crate) fn adopt(data: Dataset, plan: &Plan) -> Result<Loaded, ReadError> {
    let mut loaded = Loaded {
        data,
        whole: None,
        reading: plan.reading.clone(),
        outcome: Outcome::Given,
        groups: None,
        notes: Vec::new(),
        format: Format::Sequences,
        columns: Vec::new(),
        places: Default::default(),
        case_rows: None,
        label_fault: None,
    };
    loaded.derive_outcome(plan)?;
    loaded.keep_first()?;
    loaded.label_fault =
        loaded.data.labels.is_none().then(|| Fault::NoLabels { columns: Vec::new() }.into());
    Ok(loaded)
}

/// Why a file gave nothing.
fn no_rows(notes: Vec<Note>, layout: &Layout) -> ReadError {
    let reason = notes.into_iter().find_map(|note| match note {
        Note::BadRows(_, first) => Some(first),
        Note::Skipped { reason: Skip::NoCase | Skip::Unformatted, first, .. } => {
            Some(Fault::NoCaseIds.at(first))
        }
        _ => None,
    });
    reason.unwrap_or_else(|| Fault::Empty.at(layout.input.place.clone()))
}

/// Moves the events out of `table`, case by case and in order of time.
fn arrange(
    table: &mut Table,
    layout: &Layout,
    reading: &mut Reading,
) -> Result<Dataset, ReadError> {
    let shape = layout.shape;
    let settled =
        table.evidence.settle(&mut table.times, &layout.input.plan.times, &layout.time_name());
    let settled = settled
        .map_err(|(index, fault)| fault.at(table.places.of_row(table.row_of_time(index))))?;
    if let Some(format) = settled.format {
        reading.time_format = Some(format.into());
    }
    table.notes.extend(settled.note);

    let (mut codes, mut ticks) = (take(&mut table.events.codes), take(&mut table.times));
    let (mut rows, ends) = match shape.whole_cases {
        true => (None, take(&mut table.ends)),
        false => {
            let (rows, ends) = order::group(take(&mut table.cases), table.ids.names.len());
            (Some(rows), ends)
        }
    };
    if shape.times {
        if let Some(rows) = &rows {
            ticks = order::gather(ticks, rows);
        }
        if layout.sorts_by_time() {
            order::sort(&mut ticks, rows.as_mut().unwrap_or(&mut codes), &ends, 0);
        } else if let backdated @ 1.. = order::level(&mut ticks, &ends) {
            table.notes.push(Note::Backdated(backdated));
        }
    }
    if let Some(rows) = &rows {
        codes = order::gather(codes, rows);
    }
    let mut data = Dataset {
        alphabet: take(&mut table.events.names),
        events: codes.into_iter().map(Event).collect(),
        ends,
        ids: shape.ids.then(|| take(&mut table.ids.names)),
        rows,
        ..Dataset::default()
    };
    // Places in an SPMF sequence are times only if some hold several items.
    let has_ties = || {
        (0..data.len())
            .any(|case| ticks[data.range(case)].windows(2).any(|pair| pair[0] == pair[1]))
    };
    if shape.times && (settled.clock != Clock::Position || has_ties()) {
        let simultaneous = *reading.ties.insert(layout.ties()) == Ties::Simultaneous;
        let horizon = ticks.iter().copied().max().unwrap_or(0);
        data.times = Some(Times { ticks, clock: settled.clock, simultaneous, horizon });
    }
    Ok(data)
}

/// Keeps the events for which `keep(case, position, event)` holds, and the names still in use.
fn retain_events(data: &mut Dataset, mut keep: impl FnMut(usize, usize, Event) -> bool) {
    let names = take(&mut data.alphabet);
    let mut renumbered = vec![None; names.len()];
    let (mut start, mut kept) = (0, 0);
    for case in 0..data.ends.len() {
        for at in start..data.ends[case] {
            let event = data.events[at];
            if !keep(case, at - start, event) {
                continue;
            }
            data.events[kept] = renumbered.get_mut(event.index()).map_or(event, |new| {
                *new.get_or_insert_with(|| Event(data.alphabet.intern(names.name(event.0))))
            });
            data.times.iter_mut().for_each(|times| times.ticks[kept] = times.ticks[at]);
            data.rows.iter_mut().for_each(|rows| rows[kept] = rows[at]);
            kept += 1;
        }
        start = std::mem::replace(&mut data.ends[case], kept);
    }
    data.events.truncate(kept);
    data.times.iter_mut().for_each(|times| times.ticks.truncate(kept));
    data.rows.iter_mut().for_each(|rows| rows.truncate(kept));
}

impl Loaded {
    /// Cuts cases into visits or chunks, which are then grouped by whose they are.
    fn split(&mut self, layout: &Layout) -> Result<(), Fault> {
        let breaks = layout.breaks(self.data.clock())?;
        if breaks != Breaks::default() {
            let owners = self.data.len();
            self.groups = Some(visits::split(&mut self.data, breaks)).filter(|_| owners > 1);
        }
        Ok(())
    }

    fn group(&mut self, column: Coded) -> Result<(), ReadError> {
        let Coded { codes, names } = labels::agreed(column, "group", &self.data, &self.places)?;
        // A case without a group is a group of its own.
        let mut fresh = names.len() as u32..;
        let groups = codes
            .into_iter()
            .filter_map(|code| if code == NONE { fresh.next() } else { Some(code) });
        self.groups = Some(groups.collect());
        Ok(())
    }

    /// Gives each case the label that came with it. Labels that the user did not ask for by name
    /// may be unusable without harm, until a command needs them.
    fn label(&mut self, column: Option<Coded>, layout: &Layout) -> Result<(), ReadError> {
        let given = &layout.input.plan.reading;
        let normal = if layout.bad_text.is_some() { Some(NORMAL) } else { given.normal.as_deref() };
        let labels = match (&given.labels, column, normal) {
            (Some(path), ..) => {
                labels::from_file(path, &self.data, &mut self.reading, given, &mut self.notes)?
            }
            (None, None, _) => return Ok(()),
            (None, Some(column), Some(normal)) => {
                if given.normal.is_some()
                    && !normal.is_empty()
                    && !given.inherits("normal")
                    && column.names.number(normal).is_none()
                {
                    return Err(Fault::setting("normal", normal, "no row has this label").into());
                }
                labels::any_abnormal(&column, normal, &self.data)
            }
            (None, Some(column), None) => {
                match labels::agreed(column, "label", &self.data, &self.places) {
                    Ok(labels) => labels,
                    Err(fault) if given.label.is_some() && !given.inherits("label") => {
                        return Err(fault);
                    }
                    Err(fault) => {
                        self.label_fault = Some(fault);
                        return Ok(());
                    }
                }
            }
        };
        self.set_labels(labels, given.unlabelled.as_deref());
        Ok(())
    }

    fn set_labels(&mut self, mut labels: Coded, unlabelled: Option<&str>) {
        if let Some(first) = labels.codes.iter().position(|&code| code == NONE) {
            let count = labels.codes.iter().filter(|&&code| code == NONE).count();
            // A last case with neither an event nor a label is a spreadsheet's row of totals.
            let is_totals =
                first + 1 == self.data.len() && self.data.sequence(first).events == [Event::UNSEEN];
            match unlabelled.or((is_totals && first > 0).then_some("drop")) {
                Some("drop") if count < self.data.len() => {
                    self.retain_cases(
                        &labels.codes.iter().map(|&code| code != NONE).collect::<Vec<_>>(),
                    );
                    labels.codes.retain(|&code| code != NONE);
                    self.notes.push(Note::Dropped(count));
                }
                Some(label) if label != "drop" => {
                    let label = labels.names.intern(label);
                    labels
                        .codes
                        .iter_mut()
                        .filter(|code| **code == NONE)
                        .for_each(|code| *code = label);
                }
                _ => {
                    let row = self
                        .data
                        .rows
                        .as_ref()
                        .map_or(first, |rows| rows[self.data.range(first).start] as usize);
                    let fault = Fault::Unlabelled { case: self.data.id(first).into(), count };
                    self.label_fault = Some(fault.at(self.places.of_row(row)));
                    return;
                }
            }
        }
        labels.rename(|name| Some(name.to_owned().into()));
        self.data.labels = Some(Labels {
            names: labels.names,
            of_case: labels.codes.into_iter().map(Label).collect(),
        });
    }

    fn retain_cases(&mut self, keep: &[bool]) {
        let data = &mut self.data;
        retain_events(data, |case, _, _| keep[case]);
        let kept = || (0..keep.len()).filter(|&case| keep[case]);
        data.ids = Some(kept().map(|case| data.id(case)).collect());
        data.ends = kept().map(|case| data.ends[case]).collect();
        self.groups = self.groups.take().map(|groups| kept().map(|case| groups[case]).collect());
        self.case_rows = data.rows.is_none().then(|| kept().map(|case| case as u32).collect());
    }

    /// Leaves out unwanted events, and makes the labels that follow from the events.
    fn derive_outcome(&mut self, plan: &Plan) -> Result<(), Fault> {
        let (data, given) = (&mut self.data, &plan.reading);
        // Rows without an event have done their work, which was to give a case or its label.
        if data.events.contains(&Event::UNSEEN) {
            retain_events(data, |_, _, event| event != Event::UNSEEN);
        }
        let yields = |setting| {
            given.inherits(setting)
                && (data.labels.is_some() || setting == "longer_than" && data.times.is_none())
        };
        let (keeps_labels, threshold) =
            (yields("happens"), given.longer_than.filter(|_| !yields("longer_than")));
        if let Some(threshold) = threshold {
            let (labels, limit) = outcome::slow(data, threshold)?;
            (data.labels, self.outcome, self.label_fault) =
                (Some(labels), Outcome::LongerThan(limit), None);
            self.reading.longer_than = Some(Threshold::Fixed(limit));
        }
        let idle = plan.idle_filters(&data.alphabet);
        self.notes.extend((!idle.is_empty()).then_some(Note::NeverOccur(idle)));
        if !(given.keep.is_empty() && given.ignore.is_empty()) {
            let kept: Vec<_> = data.alphabet.iter().map(|name| plan.keeps(name)).collect();
            retain_events(data, |_, _, event| kept[event.index()]);
        }
        if given.happens.is_empty() {
            return Ok(());
        }
        if let Some(name) =
            plan.happens.unmatched(&data.alphabet).pop().filter(|_| !given.inherits("happens"))
        {
            return Err(Fault::NoSuchEvent {
                name,
                events: data.alphabet.iter().map(String::from).collect(),
            });
        }
        let cut_at = outcome::cut_at_outcome(data, plan)?;
        if !keeps_labels && threshold.is_none() {
            (data.labels, self.label_fault) =
                (Some(outcome::happened(&cut_at, &given.happens)), None);
            self.outcome = Outcome::Happens { cut_at };
        }
        Ok(())
    }

    fn keep_first(&mut self) -> Result<(), Fault> {
        if let Some(first) = self.reading.first {
            let part = first_part(&self.data, first)
                .map_err(|cause| Fault::Span { setting: "first", cause })?;
            self.whole = Some(std::mem::replace(&mut self.data, part));
        }
        Ok(())
    }

    fn note_lookalikes(&mut self, layout: &Layout) {
        // Tokens of a text, and messages, differ in this way all the time.
        let are_typed = !layout.event.is_empty()
            && !layout.shape.messages
            && layout.input.format != Format::Log;
        let events = are_typed.then_some(&self.data.alphabet);
        let labels = self.data.labels.as_ref().map(|labels| &labels.names);
        self.notes.extend(events.into_iter().chain(labels).filter_map(lookalikes));
    }
}

fn lookalikes(names: &Names) -> Option<Note> {
    const MOST_CHECKED: usize = 10_000;
    let mut plain = Names::default();
    names.iter().take(MOST_CHECKED).enumerate().find_map(|(index, name)| {
        let twin =
            plain.intern(&name.trim_end_matches('.').nfkc().collect::<String>().to_lowercase());
        (twin as usize != index).then(|| Note::Lookalikes(names.name(twin).into(), name.into()))
    })
}
