//! Proposes windows (`a > b within 10m`) and deadlines (`a > no b within 2d`).
//!
//! Each case has one critical length for a pattern: the tightest window that it meets, or the
//! longest wait that it shows. One pass finds those, and with them the best limit.

use rayon::prelude::*;

use super::beam::{Proposal, best_first};
use super::ladder;
use super::signal::{Signal, Sums};
use super::training::Training;
use crate::data::{Event, Sequence, Time};
use crate::pattern::{Absence, Pattern};

/// How many of the commonest events are tried in pairs. Rarer ones show without their times.
const COMMON_EVENTS: usize = 48;
/// Pairs are screened on a scale of powers of two.
const SCALES: usize = 64;
const PAIRS_KEPT: usize = 3;
const MOST_STEPS: usize = 6;

/// A pattern whose limit is still to be chosen: a deadline if an event is `awaited`, else a window.
#[derive(Clone, PartialEq)]
pub(super) struct Shape {
    steps: Vec<Event>,
    awaited: Option<Event>,
}

impl Shape {
    pub fn of(pattern: &Pattern) -> Self {
        Self {
            steps: pattern.events().copied().collect(),
            awaited: pattern.after.events.first().copied(),
        }
    }

    /// The deadline that is missed where this window is: `a > no b` for `a > b`.
    pub fn as_deadline(&self) -> Option<Self> {
        let (&last, steps) = self.steps.split_last().filter(|_| self.awaited.is_none())?;
        Some(Self { steps: steps.to_vec(), awaited: Some(last) })
    }

    /// The shortest time in which the steps occur. `starts` is scratch space.
    fn tightest_window(&self, sequence: Sequence, starts: &mut Vec<Option<Time>>) -> Option<i64> {
        starts.clear();
        starts.resize(self.steps.len(), None);
        let mut tightest = None;
        for moment in sequence.moments() {
            for (index, _) in
                self.steps.iter().enumerate().rev().filter(|(_, step)| moment.events.contains(step))
            {
                starts[index] = if index == 0 { Some(moment.time) } else { starts[index - 1] };
                if let Some(start) = starts[index].filter(|_| index + 1 == self.steps.len()) {
                    let window = moment.time.saturating_sub(start);
                    tightest = Some(tightest.map_or(window, |other: i64| other.min(window)));
                }
            }
        }
        tightest
    }

    /// The longest deadline that passes after the steps without `awaited`.
    fn longest_wait(&self, awaited: Event, sequence: Sequence) -> Option<i64> {
        let (mut filled, mut waiting_since, mut longest) = (0, None, None);
        for moment in sequence.moments() {
            if moment.events.contains(&awaited) {
                longest = longest
                    .max(waiting_since.take().map(|since| moment.time.saturating_sub(since) - 1));
            }
            if moment.events.contains(&self.steps[filled]) {
                match filled + 1 < self.steps.len() {
                    true => filled += 1,
                    false => waiting_since = waiting_since.or(Some(moment.time)),
                }
            }
        }
        longest.max(waiting_since.map(|since| sequence.horizon.saturating_sub(since)))
    }
}

pub(super) struct Timing<'a> {
    training: &'a Training<'a>,
    signal: &'a Signal,
    with_deadlines: bool,
    rungs: Vec<i64>,
}

impl<'a> Timing<'a> {
    pub fn new(training: &'a Training<'a>, signal: &'a Signal, with_deadlines: bool) -> Self {
        Self { training, signal, with_deadlines, rungs: ladder::rungs(training.data.clock()) }
    }

    /// Timed patterns grown from `shapes`, and from the best pairs if `from_pairs`, best first.
    /// They are given only if they beat `rivals`, the best patterns without limits.
    pub fn propose(
        &self,
        mut shapes: Vec<Shape>,
        from_pairs: bool,
        rivals: &[&Pattern],
    ) -> Vec<Proposal> {
        let events = self.training.code.commonest(COMMON_EVENTS);
        if from_pairs {
            shapes.extend(self.promising_pairs(&events));
        }
        let bar = rivals.iter().map(|rival| self.merit(rival)).fold(0.0, f64::max);
        let mut found = self.with_best_limits(&shapes);
        found.retain(|proposal| proposal.merit > bar);
        while let Some(leader) = found.first() {
            let grown = self.with_best_limits(&neighbours(&Shape::of(&leader.pattern), &events));
            match grown.into_iter().next() {
                Some(better) if better.merit > leader.merit => found.insert(0, better),
                _ => break,
            }
        }
        found
    }

    fn merit(&self, pattern: &Pattern) -> f64 {
        let covered = self
            .signal
            .rows
            .iter()
            .filter(|row| pattern.occurs_in(self.training.data.sequence(row.case)));
        self.signal.gain(covered.map(|row| row.sums).sum()) - self.training.code.bits(pattern)
    }

    fn with_best_limits(&self, shapes: &[Shape]) -> Vec<Proposal> {
        let mut found: Vec<_> =
            shapes.par_iter().filter_map(|shape| self.with_best_limit(shape)).collect();
        best_first(&mut found);
        found
    }

    fn with_best_limit(&self, shape: &Shape) -> Option<Proposal> {
        if shape.steps.len() + usize::from(shape.awaited.is_some()) < 2 || shape.steps.is_empty() {
            return None;
        }
        // Slot i holds the cases whose answer changes between rung i - 1 and rung i.
        let mut slots = vec![Sums::default(); self.rungs.len() + 1];
        let mut starts = Vec::new();
        for row in &self.signal.rows {
            let sequence = self.training.data.sequence(row.case);
            let change = match shape.awaited {
                _ if !sequence.has_all(&shape.steps) => None,
                None => shape.tightest_window(sequence, &mut starts),
                Some(awaited) => {
                    shape.longest_wait(awaited, sequence).map(|wait| wait.saturating_add(1))
                }
            };
            if let Some(change) = change {
                slots[self.rungs.partition_point(|&rung| rung < change)] += row.sums;
            }
        }
        let clock = self.training.data.clock();
        let merits = coverage(&slots, shape.awaited.is_some())
            .zip(&self.rungs)
            .map(|(sums, &rung)| (self.signal.gain(sums), clock.span(rung)));
        let (mut best, mut best_gain, mut limit) = (f64::MIN, 0.0, None);
        for (gain, span) in merits {
            if gain > best && gain - ladder::bits(span) > best {
                (best, best_gain, limit) = (gain - ladder::bits(span), gain, Some(span));
            }
        }
        let mut pattern = Pattern::gapped(shape.steps.iter().copied());
        match shape.awaited {
            None => pattern.window = limit,
            Some(awaited) => pattern.after = Absence { events: vec![awaited], within: limit },
        }
        Some(Proposal { merit: best_gain - self.training.code.bits(&pattern), pattern })
    }

    /// The pairs of `events` whose timing says most, from one pass for all pairs.
    fn promising_pairs(&self, events: &[Event]) -> Vec<Shape> {
        let data = self.training.data;
        let mut number_of = vec![None; data.alphabet.len()];
        for (number, event) in events.iter().enumerate() {
            number_of[event.index()] = Some(number);
        }
        let pairs = events.len() * events.len();
        let mut slots = vec![[[Sums::default(); SCALES + 1]; 2]; pairs];
        let mut delays = Delays::new(events.len());
        let scale = |length: f32| (length.max(1.0).to_bits() >> 23) as usize - 127;
        for row in &self.signal.rows {
            delays.measure(data.sequence(row.case), &number_of);
            for &first in &delays.seen {
                for pair in first * events.len()..(first + 1) * events.len() {
                    if delays.shortest[pair].is_finite() {
                        slots[pair][0][scale(delays.shortest[pair])] += row.sums;
                    }
                    slots[pair][1][scale(delays.longest[pair])] += row.sums;
                }
            }
        }
        let kinds = if self.with_deadlines { 0..2 } else { 0..1 };
        let best_of_kind = |kind: usize| {
            let gain = |pair: usize| {
                coverage(&slots[pair][kind], kind == 1)
                    .map(|sums| self.signal.gain(sums))
                    .fold(0.0, f64::max)
            };
            let mut scored: Vec<_> = (0..pairs)
                .map(|pair| (gain(pair), events[pair / events.len()], events[pair % events.len()]))
                .collect();
            scored.sort_by(|a, b| b.0.total_cmp(&a.0));
            scored.into_iter().take(PAIRS_KEPT).map(move |(_, first, second)| match kind {
                0 => Shape { steps: vec![first, second], awaited: None },
                _ => Shape { steps: vec![first], awaited: Some(second) },
            })
        };
        kinds.flat_map(best_of_kind).collect()
    }
}

/// The sums of the covered cases at each limit. A longer window gains cases; a longer deadline loses them.
fn coverage(slots: &[Sums], is_deadline: bool) -> impl Iterator<Item = Sums> {
    let all: Sums = slots.iter().copied().sum();
    slots.iter().scan(Sums::default(), move |passed, &slot| {
        *passed += slot;
        let rest =
            Sums { gradient: all.gradient - passed.gradient, weight: all.weight - passed.weight };
        Some(if is_deadline { rest } else { *passed })
    })
}

/// The shapes with one step more or one fewer.
fn neighbours(shape: &Shape, events: &[Event]) -> Vec<Shape> {
    let edited = |at: usize, removed: usize, added: Option<Event>| {
        let mut near = shape.clone();
        near.steps.splice(at..at + removed, added);
        near
    };
    let length = shape.steps.len();
    let mut near: Vec<Shape> = (0..length).map(|at| edited(at, 1, None)).collect();
    for &event in events {
        near.extend(
            (0..=length).filter(|_| length < MOST_STEPS).map(|at| edited(at, 0, Some(event))),
        );
    }
    near
}

/// For each pair of events in one case, the shortest and the longest time from the first
/// to the next occurrence of the second. Rough, as it only screens.
struct Delays {
    shortest: Vec<f32>,
    longest: Vec<f32>,
    seen: Vec<usize>,
    next_time: Vec<f32>,
}

impl Delays {
    fn new(events: usize) -> Self {
        let table = vec![0.0; events * events];
        Self {
            shortest: table.clone(),
            longest: table,
            seen: Vec::new(),
            next_time: vec![0.0; events],
        }
    }

    fn measure(&mut self, sequence: Sequence, number_of: &[Option<usize>]) {
        let events = self.next_time.len();
        self.seen.clear();
        self.next_time.fill(f32::INFINITY);
        let since_start = |time: Time| time.saturating_sub(sequence.time(0)) as f32;
        for (position, event) in sequence.events.iter().enumerate().rev() {
            let Some(first) = number_of[event.index()] else { continue };
            let shortest = &mut self.shortest[first * events..][..events];
            let longest = &mut self.longest[first * events..][..events];
            if self.next_time[first].is_infinite() {
                self.seen.push(first);
                shortest.fill(f32::INFINITY);
                longest.fill(0.0);
            }
            let (now, end) = (since_start(sequence.time(position)), since_start(sequence.horizon));
            for ((shortest, longest), &next) in
                shortest.iter_mut().zip(longest).zip(&self.next_time)
            {
                *shortest = shortest.min(next - now);
                *longest = longest.max(next.min(end) - now);
            }
            self.next_time[first] = now;
        }
    }
}
