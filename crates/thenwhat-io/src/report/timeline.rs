//! An example case, with the events that fill a rule's steps marked.

use thenwhat::data::{Clock, Span, TICKS_PER_UNIT};
use thenwhat::{Condition, Dataset};

use super::card::Cases;
use super::chain::shortened;

/// An event in fewer cases than this may be a raw line that no template matched.
const FEWEST_CASES: u32 = 5;
/// A case up to this long is shown whole; a longer one around its marked events.
const SHORT_CASE: usize = 12;
const MOST_EVENTS: usize = 30;

pub(super) struct Timeline {
    pub title: String,
    pub agrees: bool,
    pub entries: Vec<Entry>,
    /// How many events follow the last entry.
    pub rest: usize,
}

pub(super) struct Entry {
    /// How many events were left out before it.
    pub skipped: usize,
    pub name: String,
    pub time: Option<String>,
    pub marked: bool,
}

/// Whether each event is in enough cases to say nothing of any one.
pub(super) fn common_events(data: &Dataset) -> Vec<bool> {
    let mut seen = vec![(0, usize::MAX); data.alphabet.len()];
    for (case, sequence) in data.sequences().enumerate() {
        for event in sequence.events {
            let (cases, last) = &mut seen[event.index()];
            *cases += u32::from(std::mem::replace(last, case) != case);
        }
    }
    seen.into_iter().map(|(cases, _)| cases >= FEWEST_CASES).collect()
}

impl Timeline {
    pub fn new(cases: &Cases, case: usize, condition: &Condition, agrees: bool) -> Self {
        let (data, sequence) = (cases.data, cases.data.sequence(case));
        let wanted = condition.literals.iter().filter(|literal| literal.present);
        let marked: Vec<usize> =
            wanted.filter_map(|literal| literal.pattern.embedding(sequence)).flatten().collect();
        let length = sequence.events.len();
        let is_shown = |position: &usize| match marked.is_empty() || length <= SHORT_CASE {
            true => *position < SHORT_CASE,
            false => *position == 0 || marked.iter().any(|mark| mark.abs_diff(*position) <= 1),
        };
        let mut next = 0;
        let entries = (0..length).filter(is_shown).take(MOST_EVENTS).map(|position| {
            let (event, marked) = (sequence.events[position], marked.contains(&position));
            let may_name =
                marked || cases.may_name.as_ref().is_none_or(|common| common[event.index()]);
            Entry {
                skipped: position - std::mem::replace(&mut next, position + 1),
                name: if may_name {
                    shortened(data.name(event), 80)
                } else {
                    "(a rare event)".into()
                },
                time: offset(
                    sequence.time(position).saturating_sub(sequence.time(0)),
                    data.clock(),
                ),
                marked,
            }
        });
        let entries = entries.collect();
        let label =
            data.labels.as_ref().map_or("", |labels| labels.names.name(labels.of_case[case].0));
        let id = if cases.may_name.is_none() {
            format!(" {}", shortened(&data.id(case), 80))
        } else {
            String::new()
        };
        let title = format!("{}{id}: {label}", if agrees { "Example" } else { "Counterexample" });
        Self { title, agrees, entries, rest: length - next }
    }
}

/// The time since a case began, in its largest unit.
fn offset(ticks: i64, clock: Clock) -> Option<String> {
    let units = [86_400, 3_600, 60, 1]
        .map(|seconds| seconds * TICKS_PER_UNIT)
        .into_iter()
        .chain([1_000_000]);
    let rounded =
        units.into_iter().find(|&unit| ticks >= 2 * unit).map_or(ticks, |unit| ticks / unit * unit);
    match clock {
        Clock::Position => None,
        Clock::Number => Some(format!("+{}", Span::Plain(ticks))),
        Clock::Calendar => Some(format!("+{}", Span::Duration(rounded))),
    }
}
