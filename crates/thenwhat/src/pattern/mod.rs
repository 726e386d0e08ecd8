//! Patterns: events in order, with optional adjacency, absences and limits on time.
//!
//! A `Pattern<String>` names its events and can be parsed and printed. [`Pattern::bind`]
//! turns it into a `Pattern<Event>`, which can be matched against the cases of one data set.
//!
//! ```
//! use thenwhat::{Dataset, Pattern};
//!
//! let data = Dataset::from_sequences([["view", "cart", "view", "pay"]]);
//! let pattern: Pattern<String> = "view ×2 > pay".parse()?;
//! assert_eq!(pattern.bind(&data)?.embedding(data.sequence(0)), Some(vec![0, 2, 3]));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod condition;
mod display;
mod embedding;
mod matcher;
mod parse;
mod set;

pub use condition::{Condition, Literal, Truth};
pub use display::quote;
pub use embedding::{leftmost_embedding, leftmost_span, rightmost_embedding, rightmost_span};
pub use matcher::{Matcher, Reached};
pub use parse::{MAX_STEPS, SyntaxError};
pub use set::PatternSet;

use crate::data::{Clock, Dataset, Event, Span, SpanError};

/// Events in order. With no steps it occurs in every case.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pattern<E = Event> {
    /// The events that must occur, each filled by an event of its own.
    pub steps: Vec<Step<E>>,
    /// The moment of the case, counted from 1, at which the first step must occur: `a at 1`.
    pub position: Option<u32>,
    /// The most time from the first step to the last: `a > b within 10m`.
    pub window: Option<Span>,
    /// The most time from one step to the next: `a > b gap 2m`.
    pub max_gap: Option<Span>,
    /// What must not occur before the first step: `no login within 1h > export`.
    pub before: Absence<E>,
    /// What must not occur after the last step: `paid > no shipped within 2d`.
    pub after: Absence<E>,
}

/// One event of a pattern.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Step<E = Event> {
    /// The event.
    pub event: E,
    /// How it follows the step before. On the first step this is [`Link::Later`].
    pub link: Link<E>,
}

/// What may lie between two steps.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Link<E = Event> {
    /// Anything: `a > b`.
    Later,
    /// Nothing; the step is in the very next moment: `a >> b`.
    Next,
    /// Anything but these events: `a > no x > b`.
    Without(Vec<E>),
}

/// Events that must not occur on one side of a pattern's steps.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Absence<E = Event> {
    /// The events. With none, nothing is required.
    pub events: Vec<E>,
    /// How far from the nearest step they count, inclusive. By default, to the edge of the case.
    pub within: Option<Span>,
}

impl<E> Default for Absence<E> {
    fn default() -> Self {
        Self { events: Vec::new(), within: None }
    }
}

impl<E> Pattern<E> {
    /// The events in this order, with anything between them.
    pub fn gapped(events: impl IntoIterator<Item = E>) -> Self {
        Self {
            steps: events.into_iter().map(|event| Step { event, link: Link::Later }).collect(),
            position: None,
            window: None,
            max_gap: None,
            before: Absence::default(),
            after: Absence::default(),
        }
    }

    /// Whether this is a plain subsequence, with no adjacency, position, absence or limit on time.
    pub fn is_gapped(&self) -> bool {
        self.steps.iter().all(|step| matches!(step.link, Link::Later))
            && self.position.is_none()
            && self.spans().next().is_none()
            && self.before.events.is_empty()
            && self.after.events.is_empty()
    }

    /// The events of the steps.
    pub fn events(&self) -> impl DoubleEndedIterator<Item = &E> + ExactSizeIterator {
        self.steps.iter().map(|step| &step.event)
    }

    /// Every event that the pattern speaks of, the absent ones too, with repeats.
    pub fn mentioned(&self) -> impl Iterator<Item = &E> {
        let between = self.steps.iter().flat_map(|step| match &step.link {
            Link::Without(events) => events.as_slice(),
            Link::Later | Link::Next => &[],
        });
        self.events().chain(between).chain(&self.before.events).chain(&self.after.events)
    }

    /// Every length of time in the pattern.
    pub fn spans(&self) -> impl Iterator<Item = Span> + use<E> {
        [self.window, self.max_gap, self.before.within, self.after.within].into_iter().flatten()
    }

    /// Refuses lengths of time that have no meaning on `clock`.
    pub fn check(&self, clock: Clock) -> Result<(), SpanError> {
        self.spans().try_for_each(|span| clock.check(span))
    }

    /// The same pattern over other symbols.
    pub fn map<T>(&self, mut rename: impl FnMut(&E) -> T) -> Pattern<T> {
        let steps = self.steps.iter().map(|step| {
            let link = match &step.link {
                Link::Later => Link::Later,
                Link::Next => Link::Next,
                Link::Without(events) => Link::Without(events.iter().map(&mut rename).collect()),
            };
            Step { event: rename(&step.event), link }
        });
        let steps = steps.collect();
        let [before, after] = [&self.before, &self.after].map(|absence| Absence {
            events: absence.events.iter().map(&mut rename).collect(),
            within: absence.within,
        });
        let Self { position, window, max_gap, .. } = *self;
        Pattern { steps, position, window, max_gap, before, after }
    }
}

impl<E: Clone> Pattern<E> {
    /// The first `steps` steps, under the same limits, with nothing required after them.
    pub fn prefix(&self, steps: usize) -> Self {
        Self { steps: self.steps[..steps].to_vec(), after: Absence::default(), ..self.clone() }
    }
}

impl Pattern<String> {
    /// The pattern over the events of `data`. Names that `data` lacks never occur.
    pub fn bind(&self, data: &Dataset) -> Result<Pattern, SpanError> {
        self.check(data.clock())?;
        Ok(self.map(|name| data.event(name)))
    }
}

impl Pattern {
    /// The pattern with its events named as in `data`.
    pub fn named(&self, data: &Dataset) -> Pattern<String> {
        self.map(|&event| data.name(event).to_owned())
    }

    /// Whether it asks for more than so many of one event.
    pub fn speaks_of_order(&self) -> bool {
        !self.is_gapped() || self.events().any(|&event| event != self.steps[0].event)
    }

    /// What it says of counts alone: each step's event so many times, and no forbidden event.
    pub fn in_any_order(&self) -> Vec<Literal> {
        let mut parts = Vec::new();
        for &event in self.mentioned() {
            let times = self.events().filter(|&&step| step == event).count();
            let pattern = Pattern::gapped(vec![event; times.max(1)]);
            let part = Literal { pattern, present: times > 0 };
            if !parts.contains(&part) {
                parts.push(part);
            }
        }
        parts
    }
}
