//! What some data holds, in a few figures.

use serde::Serialize;
use thenwhat::Dataset;
use thenwhat::data::Clock;

use super::{Format, Loaded, Reading, show_time};

/// How data was understood, for the user to check.
#[derive(Debug, Serialize)]
pub struct Summary<'a> {
    /// The format of the first file.
    pub format: Format,
    /// The files.
    pub files: Vec<&'a str>,
    /// The columns of the first file.
    pub columns: &'a [String],
    /// The settings, with every guess filled in.
    pub reading: &'a Reading,
    /// How many cases there are.
    pub cases: usize,
    /// How many events there are.
    pub events: usize,
    /// How many groups of cases there are.
    pub groups: Option<usize>,
    /// The events in the shortest, the median and the longest case.
    pub lengths: [usize; 3],
    /// The labels, the commonest first.
    pub labels: Vec<Tally<'a>>,
    /// The kinds of event, the commonest first.
    pub event_kinds: Vec<Tally<'a>>,
    /// The earliest and the latest time.
    pub period: Option<[String; 2]>,
    /// How many events have the same time as another of their case.
    pub tied_events: usize,
}

/// How often a name occurs.
#[derive(Debug, Serialize)]
pub struct Tally<'a> {
    /// The label or event.
    pub name: &'a str,
    /// Its occurrences.
    pub count: u64,
    /// The cases that have it.
    pub cases: u64,
}

impl Loaded {
    /// The figures that `inspect` shows.
    pub fn summary(&self) -> Summary<'_> {
        let data = &self.data;
        let mut lengths: Vec<_> = data.sequences().map(|sequence| sequence.events.len()).collect();
        lengths.sort_unstable();
        let labels = data.labels.iter().flat_map(|labels| labels.names.iter().zip(labels.counts()));
        let ticks = data
            .times
            .as_ref()
            .filter(|times| times.clock != Clock::Position)
            .map_or(&[][..], |times| &times.ticks);
        let period = ticks.iter().min().zip(ticks.iter().max());
        let runs = data
            .sequences()
            .flat_map(|sequence| sequence.times.unwrap_or_default().chunk_by(PartialEq::eq));
        Summary {
            format: self.format,
            files: self.files().collect(),
            columns: &self.columns,
            reading: &self.reading,
            cases: data.len(),
            events: data.events.len(),
            groups: self
                .groups
                .as_ref()
                .map(|groups| groups.iter().collect::<foldhash::HashSet<_>>().len()),
            lengths: [0, lengths.len() / 2, lengths.len().saturating_sub(1)]
                .map(|rank| lengths.get(rank).copied().unwrap_or(0)),
            labels: commonest_first(
                labels.map(|(name, count)| Tally { name, count, cases: count }).collect(),
            ),
            event_kinds: commonest_first(tally_events(data)),
            period: period
                .map(|(&first, &last)| [first, last].map(|time| show_time(time, data.clock()))),
            tied_events: runs.map(<[_]>::len).filter(|&size| size > 1).sum(),
        }
    }
}

fn tally_events(data: &Dataset) -> Vec<Tally<'_>> {
    let mut tallies: Vec<_> =
        data.alphabet.iter().map(|name| Tally { name, count: 0, cases: 0 }).collect();
    let mut last_case = vec![usize::MAX; tallies.len()];
    for (case, sequence) in data.sequences().enumerate() {
        for event in sequence.events.iter().map(|event| event.index()) {
            tallies[event].count += 1;
            tallies[event].cases +=
                u64::from(std::mem::replace(&mut last_case[event], case) != case);
        }
    }
    tallies
}

fn commonest_first(mut tallies: Vec<Tally>) -> Vec<Tally> {
    tallies.retain(|tally| tally.count > 0);
    tallies.sort_by_key(|tally| (std::cmp::Reverse(tally.count), tally.name));
    tallies
}
