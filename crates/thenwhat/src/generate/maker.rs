//! Making one case: freely, with a given label, or beside a near miss.

use rand::seq::{IndexedRandom, SliceRandom, index};
use rand::{Rng, RngExt};

use super::source::{Chain, exponential};
use super::{GenerateError, Options};
use crate::data::{Dataset, Label, Sequence, Span, TICKS_PER_UNIT, Time};
use crate::model::Form;
use crate::oracle::Word;
use crate::pattern::{Link, Pattern};

/// Cases begin within 30 days of the start of 2025, in seconds since 1970.
const STARTS: std::ops::Range<i64> = 1_735_689_600..1_735_689_600 + 30 * 86_400;
/// The longest mean duration of a case. The longest gaps then still end before times overflow.
const MAX_SECONDS: f64 = 5.0 * 365.0 * 86_400.0;
/// The most cases and events that are drawn to see how common each label is.
const PILOT_CASES: usize = 2000;
const PILOT_EVENTS: usize = 2_000_000;
/// A label that is rarer than one in this many is reached by editing, not by waiting.
const RARE: usize = 100;
/// How many cases are begun for a label before giving up, and how often each may be edited.
const ATTEMPTS: usize = 50 * RARE;
const ATTEMPTS_WITH_EDITS: usize = 300;
const EDITS: usize = 30;

/// Whether cases of `length` events can have a mean gap of `gap`.
pub fn is_fair_gap(gap: Span, length: usize) -> bool {
    seconds(gap) >= 1.0 && seconds(gap) * length as f64 <= MAX_SECONDS
}

fn seconds(span: Span) -> f64 {
    span.ticks() as f64 / TICKS_PER_UNIT as f64
}

/// A case in the making.
#[derive(Clone)]
pub struct Case {
    events: Word,
    times: Option<Vec<Time>>,
    pub is_edited: bool,
}

impl Case {
    fn sequence(&self) -> Sequence<'_> {
        let untimed = Sequence::new(&self.events);
        self.times.as_deref().map_or(untimed, |times| Sequence {
            times: Some(times),
            horizon: Time::MAX,
            ..untimed
        })
    }

    pub fn append_to(self, data: &mut Dataset) {
        data.events.extend(self.events);
        data.ends.push(data.events.len());
        if let Some((all, own)) = data.times.as_mut().zip(self.times) {
            all.horizon = own.iter().copied().fold(all.horizon, Time::max);
            all.ticks.extend(own);
        }
    }
}

/// The model, the source, and how common they make each label.
pub struct Maker<'a> {
    form: Form,
    options: &'a Options,
    chain: Chain,
    /// Whether each label is too rare to wait for.
    is_rare: Vec<bool>,
}

impl<'a> Maker<'a> {
    pub fn new(
        form: Form,
        labels: usize,
        kinds: usize,
        options: &'a Options,
        rng: &mut impl Rng,
    ) -> Result<Self, GenerateError> {
        let mut maker = Self {
            form,
            options,
            chain: Chain::new(&options.source, kinds, rng)?,
            is_rare: Vec::new(),
        };
        let (pilot, mut counts) =
            (PILOT_CASES.min(PILOT_EVENTS / (options.length.end() + 1)), vec![0; labels]);
        for _ in 0..pilot {
            counts[maker.label(&maker.fresh(rng)).index()] += 1;
        }
        maker.is_rare = counts.into_iter().map(|count| count * RARE <= pilot).collect();
        Ok(maker)
    }

    /// One case or a pair, as the options say. Fails with a label that it could not reach.
    pub fn draw(&self, wanted: Label, rng: &mut impl Rng) -> Result<Vec<Case>, Label> {
        if self.options.near_misses {
            self.near_misses(wanted, rng)
        } else if self.options.balanced {
            Ok(vec![self.labelled(wanted, rng, |rng| self.fresh(rng))?])
        } else {
            Ok(vec![self.fresh(rng)])
        }
    }

    fn label(&self, case: &Case) -> Label {
        self.form.predict(case.sequence())
    }

    fn fresh(&self, rng: &mut impl Rng) -> Case {
        let length = rng.random_range(self.options.length.clone());
        let times = self.options.mean_gap.map(|gap| {
            let mut second = rng.random_range(STARTS);
            let next = |_| {
                second += 1 + ((seconds(gap) - 1.0) * exponential(rng)).round() as i64;
                second * TICKS_PER_UNIT
            };
            (0..length).map(next).collect()
        });
        Case { events: self.events(length, rng), times, is_edited: false }
    }

    fn events(&self, length: usize, rng: &mut impl Rng) -> Word {
        let mut before = None;
        (0..length).map(|_| *before.insert(self.chain.next(before, rng))).collect()
    }

    /// A case from `begin` that has the label `wanted`, edited only if that is rare.
    fn labelled<R: Rng>(
        &self,
        wanted: Label,
        rng: &mut R,
        begin: impl Fn(&mut R) -> Case,
    ) -> Result<Case, Label> {
        let (attempts, edits) =
            if self.is_rare[wanted.index()] { (ATTEMPTS_WITH_EDITS, EDITS) } else { (ATTEMPTS, 0) };
        for _ in 0..attempts {
            let mut case = begin(rng);
            let mut label = self.label(&case);
            for _ in 0..edits {
                if label != wanted {
                    self.edit(&mut case, rng);
                    label = self.label(&case);
                }
            }
            if label == wanted {
                return Ok(case);
            }
        }
        Err(wanted)
    }

    /// Turns a random pattern of the model from absent to present, or the reverse, if it can.
    fn edit(&self, case: &mut Case, rng: &mut impl Rng) {
        let Some(&pattern) = self.form.patterns().choose(rng) else { return };
        case.is_edited = true;
        if !pattern.occurs_in(case.sequence()) {
            return self.plant(pattern, &mut case.events, rng);
        }
        // Aiming at one step wears a pattern down far sooner than aiming anywhere.
        let step = rng.random_range(0..pattern.steps.len().max(1));
        for _ in 0..4 * case.events.len() {
            let place =
                pattern.embedding(case.sequence()).and_then(|places| places.get(step).copied());
            let Some(place) = place else { return };
            self.redraw(&mut case.events, place, rng);
        }
    }

    fn plant(&self, pattern: &Pattern, events: &mut Word, rng: &mut impl Rng) {
        let steps = pattern.steps.len();
        let Some(slack) = events.len().checked_sub(steps) else { return };
        for place in 0..events.len() {
            if pattern.mentioned().skip(steps).any(|&absent| absent == events[place]) {
                self.redraw(events, place, rng);
            }
        }
        // A limit on time needs the steps close together.
        let spread =
            if pattern.spans().next().is_some() { rng.random_range(0..=slack) } else { slack };
        let mut places = index::sample(rng, steps + spread, steps).into_vec();
        places.sort_unstable();
        let start = match pattern.position.zip(places.first()) {
            Some((position, &first)) => position as isize - 1 - first as isize,
            None => rng.random_range(0..=slack - spread) as isize,
        };
        let mut last = 0;
        for (step, place) in pattern.steps.iter().zip(places) {
            last =
                if step.link == Link::Next { last + 1 } else { place.saturating_add_signed(start) };
            if let Some(event) = events.get_mut(last) {
                *event = step.event;
            }
        }
    }

    fn redraw(&self, events: &mut Word, place: usize, rng: &mut impl Rng) {
        events[place] = self.chain.next(events[..place].last().copied(), rng);
    }

    /// A case with the label `wanted`, and one that differs from it in one event and its label.
    fn near_misses<R: Rng>(&self, wanted: Label, rng: &mut R) -> Result<Vec<Case>, Label> {
        let other = Label((wanted.0 + 1) % self.is_rare.len() as u32);
        for _ in 0..EDITS {
            let from = self.labelled(wanted, rng, |rng| self.fresh(rng))?;
            let twin =
                |rng: &mut R| Case { events: self.events(from.events.len(), rng), ..from.clone() };
            let Ok(to) = self.labelled(other, rng, twin) else { continue };
            // On the way from one to the other, an event at a time, the label has to change.
            let mut order: Vec<usize> = (0..from.events.len()).collect();
            order.shuffle(rng);
            let after = |changes: usize| {
                let mut case = Case { is_edited: to.is_edited, ..from.clone() };
                order[..changes].iter().for_each(|&place| case.events[place] = to.events[place]);
                case
            };
            let (mut same, mut changed) = (0, order.len());
            while changed - same > 1 {
                let middle = same.midpoint(changed);
                *(if self.label(&after(middle)) == wanted { &mut same } else { &mut changed }) =
                    middle;
            }
            return Ok(vec![after(same), after(changed)]);
        }
        Err(other)
    }
}
