//! Many cases, stored column by column.

use std::borrow::Cow;
use std::ops::Range;

use rayon::prelude::*;

use super::{Clock, Event, Label, Names, Sequence, Time};

/// Cases of events. Cases are numbered from 0, and their events lie end to end.
///
/// ```
/// let data = thenwhat::Dataset::from_sequences([vec!["view", "pay"], vec![]])
///     .with_labels(["bought", "left"]);
/// assert_eq!(data.len(), 2);
/// assert_eq!(data.name(data.sequence(0).events[1]), "pay");
/// ```
#[derive(Clone, Debug, Default)]
pub struct Dataset {
    /// The names of the events.
    pub alphabet: Names,
    /// The events of all cases.
    pub events: Vec<Event>,
    /// Where in `events` each case ends.
    pub ends: Vec<usize>,
    /// The time of each event.
    pub times: Option<Times>,
    /// The outcome of each case.
    pub labels: Option<Labels>,
    /// The id of each case. Without ids, cases are called 1, 2, 3 and so on.
    pub ids: Option<Names>,
    /// The source row of each event, numbered as its reader chose.
    pub rows: Option<Vec<u32>>,
}

/// When the events of a data set happened.
#[derive(Clone, Debug)]
pub struct Times {
    /// The time of each event, never decreasing within a case.
    pub ticks: Vec<Time>,
    /// What the times mean.
    pub clock: Clock,
    /// Whether events of a case with equal times are simultaneous.
    pub simultaneous: bool,
    /// When observation ended: as a rule, the latest time in the source.
    pub horizon: Time,
}

/// The outcomes of a data set's cases.
#[derive(Clone, Debug, Default)]
pub struct Labels {
    /// The names of the labels.
    pub names: Names,
    /// The label of each case.
    pub of_case: Vec<Label>,
}

/// The most labels that can be told apart. A column with more is not an outcome.
pub const MAX_LABELS: usize = 1000;

/// Why the labels of a data set do not suit the question.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LabelError {
    /// There are none.
    #[error("the cases have no labels")]
    Missing,
    /// The label that was asked for is not among them.
    #[error("no case is labelled {wanted:?}; the labels include {known:?}")]
    Unknown {
        /// The label that was asked for.
        wanted: String,
        /// The first few labels that do occur.
        known: Vec<String>,
    },
    /// There is nothing to tell apart.
    #[error("every case is labelled {0:?}, so there is no other outcome to compare it with")]
    OnlyOne(String),
    /// There are too many to be outcomes.
    #[error(
        "there are {0} different labels, and the limit is {MAX_LABELS}; is that the right column?"
    )]
    TooMany(usize),
}

impl Labels {
    /// Refuses more labels than [`MAX_LABELS`].
    pub fn check_count(&self) -> Result<(), LabelError> {
        let count = self.names.len();
        if count > MAX_LABELS { Err(LabelError::TooMany(count)) } else { Ok(()) }
    }

    /// The label with this name, which some cases but not all must have.
    pub fn target(&self, name: &str) -> Result<Label, LabelError> {
        let label = self.find(name).filter(|label| self.of_case.contains(label));
        match label {
            Some(label) if self.of_case.iter().any(|&other| other != label) => Ok(label),
            Some(_) => Err(LabelError::OnlyOne(name.to_owned())),
            None => {
                let known = self.names.iter().take(12).map(str::to_owned).collect();
                Err(LabelError::Unknown { wanted: name.to_owned(), known })
            }
        }
    }

    /// The label with this name, which some cases must have, and all may.
    pub fn occurring(&self, name: &str) -> Result<Label, LabelError> {
        self.target(name).or_else(|error| {
            self.find(name).filter(|label| self.of_case.contains(label)).ok_or(error)
        })
    }

    /// The label with this name, if there is one.
    pub fn find(&self, name: &str) -> Option<Label> {
        self.names.number(name).map(Label)
    }

    /// How many cases have each label.
    pub fn counts(&self) -> Vec<u64> {
        let mut counts = vec![0; self.names.len()];
        for label in &self.of_case {
            counts[label.index()] += 1;
        }
        counts
    }
}

impl<S: AsRef<str>> FromIterator<S> for Labels {
    fn from_iter<I: IntoIterator<Item = S>>(labels: I) -> Self {
        let mut names = Names::default();
        let of_case = labels.into_iter().map(|name| Label(names.intern(name.as_ref()))).collect();
        Self { names, of_case }
    }
}

impl Dataset {
    /// Cases without times or labels, from lists of event names.
    pub fn from_sequences(
        sequences: impl IntoIterator<Item = impl IntoIterator<Item = impl AsRef<str>>>,
    ) -> Self {
        let mut data = Self::default();
        for sequence in sequences {
            let events =
                sequence.into_iter().map(|name| Event(data.alphabet.intern(name.as_ref())));
            data.events.extend(events);
            data.ends.push(data.events.len());
        }
        data
    }

    /// The same cases with labels. Panics unless there is one label for each case.
    pub fn with_labels(mut self, labels: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let labels: Labels = labels.into_iter().collect();
        assert_eq!(labels.of_case.len(), self.len(), "each case needs one label");
        self.labels = Some(labels);
        self
    }

    /// The labels, for work that needs them.
    pub fn labels(&self) -> Result<&Labels, LabelError> {
        self.labels.as_ref().ok_or(LabelError::Missing)
    }

    /// How many cases there are.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether there are no cases.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// Where a case's events lie in `events`, `rows` and the times.
    #[inline]
    pub fn range(&self, case: usize) -> Range<usize> {
        case.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[case]
    }

    /// The events of one case.
    #[inline]
    pub fn sequence(&self, case: usize) -> Sequence<'_> {
        let range = self.range(case);
        let events = &self.events[range.clone()];
        match &self.times {
            None => Sequence::new(events),
            Some(times) => Sequence {
                events,
                times: Some(&times.ticks[range]),
                simultaneous: times.simultaneous,
                horizon: times.horizon,
            },
        }
    }

    /// Every case, in order.
    pub fn sequences(&self) -> impl ExactSizeIterator<Item = Sequence<'_>> {
        (0..self.len()).map(|case| self.sequence(case))
    }

    /// Every case, for work on all threads.
    pub fn par_sequences(&self) -> impl IndexedParallelIterator<Item = Sequence<'_>> {
        (0..self.len()).into_par_iter().map(|case| self.sequence(case))
    }

    /// What a case is called.
    pub fn id(&self, case: usize) -> Cow<'_, str> {
        match &self.ids {
            Some(ids) => ids.name(case as u32).into(),
            None => (case + 1).to_string().into(),
        }
    }

    /// The event with this name, or [`Event::UNSEEN`].
    pub fn event(&self, name: &str) -> Event {
        self.alphabet.number(name).map_or(Event::UNSEEN, Event)
    }

    /// The name of an event of the alphabet.
    pub fn name(&self, event: Event) -> &str {
        self.alphabet.name(event.0)
    }

    /// What the times mean.
    pub fn clock(&self) -> Clock {
        self.times.as_ref().map_or(Clock::Position, |times| times.clock)
    }

    /// A copy of every case, with only the events for which `keep(case, position)` holds.
    pub fn retain(&self, keep: impl FnMut(usize, usize) -> bool) -> Self {
        self.select(&(0..self.len()).collect::<Vec<_>>(), keep)
    }

    /// A copy of the given distinct cases, with only the events for which
    /// `keep(case, position)` holds. Events and labels keep their numbers.
    pub fn select(&self, cases: &[usize], mut keep: impl FnMut(usize, usize) -> bool) -> Self {
        fn gather<T: Copy>(column: &[T], places: &[usize]) -> Vec<T> {
            places.iter().map(|&place| column[place]).collect()
        }
        let (mut places, mut ends) = (Vec::new(), Vec::with_capacity(cases.len()));
        for &case in cases {
            let range = self.range(case);
            places.extend(range.clone().filter(|place| keep(case, place - range.start)));
            ends.push(places.len());
        }
        Self {
            alphabet: self.alphabet.clone(),
            events: gather(&self.events, &places),
            ends,
            times: (self.times.as_ref())
                .map(|times| Times { ticks: gather(&times.ticks, &places), ..*times }),
            labels: self.labels.as_ref().map(|labels| Labels {
                names: labels.names.clone(),
                of_case: gather(&labels.of_case, cases),
            }),
            ids: Some(cases.iter().map(|&case| self.id(case)).collect()),
            rows: self.rows.as_ref().map(|rows| gather(rows, &places)),
        }
    }
}
