//! The reference matcher: one pass over a case, with constant state for each step.
//!
//! Of all the ways to reach a step, the latest is the best for every limit that can follow:
//! it has the latest start, the shortest gap and the fewest events in between. So only that
//! one is kept, and the answer holds over every embedding without backtracking.

use super::embedding::earliest_places;
use super::{Link, Pattern, Truth};
use crate::data::{Event, Moment, Sequence, Span, Time};

/// The latest way to fill a pattern up to some step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reached {
    /// When its first step happened.
    pub start: Time,
    /// When this step happened.
    pub time: Time,
    /// The rank of this step's moment.
    pub rank: usize,
}

/// A pattern part-way through a case, to be fed one moment at a time.
#[derive(Clone, Debug)]
pub struct Matcher<'a> {
    pattern: &'a Pattern,
    reached: Vec<Option<Reached>>,
    /// The last time of an event that must not precede the first step.
    blocked_at: Option<Time>,
    /// The earliest full match that nothing forbidden has followed.
    complete: Option<Reached>,
    certain: bool,
}

impl<'a> Matcher<'a> {
    /// A matcher at the start of a case.
    pub fn new(pattern: &'a Pattern) -> Self {
        let reached = vec![None; pattern.steps.len()];
        Self { pattern, certain: reached.is_empty(), reached, blocked_at: None, complete: None }
    }

    /// Whether the pattern occurs, whatever comes next.
    pub fn is_certain(&self) -> bool {
        self.certain
    }

    /// Takes in the next moment, and calls `on_reach` with each step that it can fill.
    #[inline]
    pub fn advance(&mut self, moment: Moment, mut on_reach: impl FnMut(usize)) {
        let pattern = self.pattern;
        let has_any = |events: &[Event]| events.iter().any(|event| moment.events.contains(event));
        if let Some(complete) = self.complete {
            self.certain |= !allows(pattern.after.within, complete.time, moment.time);
            if !self.certain && has_any(&pattern.after.events) {
                self.complete = None;
            }
        }
        if self.certain {
            return;
        }
        // Later steps go first, so that one moment never fills two steps.
        for (index, step) in pattern.steps.iter().enumerate().rev() {
            if moment.events.contains(&step.event)
                && let Some(start) = self.start_for(index, moment)
            {
                let reached = Reached { start, time: moment.time, rank: moment.rank };
                self.reached[index] = Some(reached);
                on_reach(index);
                if index + 1 == pattern.steps.len() {
                    self.complete.get_or_insert(reached);
                    self.certain = pattern.after.events.is_empty();
                }
            }
            if index > 0 && matches!(&step.link, Link::Without(events) if has_any(events)) {
                self.reached[index - 1] = None;
            }
        }
        if has_any(&pattern.before.events) {
            self.blocked_at = Some(moment.time);
        }
    }

    /// The answer for a case that has no more events and was observed until `horizon`.
    pub fn finish(&self, horizon: Time) -> Truth {
        match (self.complete, self.pattern.after.within) {
            _ if self.certain => Truth::Yes,
            (None, _) => Truth::No,
            (Some(last), Some(wait)) if horizon.saturating_sub(last.time) < wait.ticks() => {
                Truth::Pending
            }
            (Some(_), _) => Truth::Yes,
        }
    }

    /// When the first step happened, if `moment` may fill step `index`.
    #[inline]
    fn start_for(&self, index: usize, moment: Moment) -> Option<Time> {
        let pattern = self.pattern;
        if index == 0 {
            let in_place = pattern.position.is_none_or(|place| place as usize == moment.rank + 1);
            let blocked =
                self.blocked_at.is_some_and(|at| allows(pattern.before.within, at, moment.time));
            return (in_place && !blocked).then_some(moment.time);
        }
        let previous = self.reached[index - 1]?;
        let follows = pattern.steps[index].link != Link::Next || previous.rank + 1 == moment.rank;
        let in_time = allows(pattern.max_gap, previous.time, moment.time)
            && allows(pattern.window, previous.start, moment.time);
        (follows && in_time).then_some(previous.start)
    }

    /// Runs over a whole case, telling `on_reach` of each step and the moment that can fill it.
    fn run(
        pattern: &'a Pattern,
        sequence: Sequence,
        mut on_reach: impl FnMut(usize, Moment),
    ) -> Self {
        let mut matcher = Self::new(pattern);
        for moment in sequence.moments() {
            matcher.advance(moment, |step| on_reach(step, moment));
            if matcher.certain {
                break;
            }
        }
        matcher
    }
}

#[inline]
fn allows(limit: Option<Span>, earlier: Time, later: Time) -> bool {
    limit.is_none_or(|limit| limit.covers(earlier, later))
}

impl Pattern {
    /// Whether the pattern occurs in `sequence`, or is still waiting for a deadline.
    ///
    /// `retry > retry` needs two retries. Takes time linear in the case times the steps.
    #[inline]
    pub fn test(&self, sequence: Sequence) -> Truth {
        // The steps must occur in order in any event, and that is far quicker to rule out.
        if earliest_places(self.events(), sequence).count() < self.steps.len() {
            Truth::No
        } else if self.is_gapped() {
            Truth::Yes
        } else {
            Matcher::run(self, sequence, |_, _| {}).finish(sequence.horizon)
        }
    }

    /// Whether the pattern occurs in `sequence`. A pending case does not count.
    #[inline]
    pub fn occurs_in(&self, sequence: Sequence) -> bool {
        self.test(sequence) == Truth::Yes
    }

    /// The positions of the events that fill the steps, if the pattern occurs or is pending.
    ///
    /// Of all embeddings, this is the one that ends first and, after that, starts last.
    pub fn embedding(&self, sequence: Sequence) -> Option<Vec<usize>> {
        let mut fills = Vec::new();
        let matcher = Matcher::run(self, sequence, |step, moment| {
            let offset = moment.events.iter().position(|&event| event == self.steps[step].event);
            fills.extend(offset.map(|offset| (step, moment.rank, moment.position + offset)));
        });
        let mut positions = vec![0; self.steps.len()];
        let mut limit = if positions.is_empty() { 0 } else { matcher.complete?.rank + 1 };
        let mut latest_first = fills.into_iter().rev();
        for (wanted, position) in positions.iter_mut().enumerate().rev() {
            (_, limit, *position) =
                latest_first.find(|&(step, rank, _)| step == wanted && rank < limit)?;
        }
        Some(positions)
    }

    /// How many of the steps, from the first on, `sequence` can fill.
    pub fn steps_reached(&self, sequence: Sequence) -> usize {
        let mut reached = 0;
        Matcher::run(self, sequence, |step, _| reached = reached.max(step + 1));
        reached
    }
}
