//! What the values of a time column prove about all of them.

use thenwhat::data::{Clock, TICKS_PER_UNIT, Time};

use super::{DAY, NO_TIME, Order, TimeRules, compact};
use crate::read::error::excerpt;
use crate::read::{Fault, Note};

/// Numbers from here on are seconds since 1970: this is in 1979.
const EPOCH_SECONDS: Time = 300_000_000 * TICKS_PER_UNIT;
/// The numbers that spreadsheets give the days from 1990 to 2050.
const SERIAL_DATES: std::ops::Range<Time> = 32_874 * TICKS_PER_UNIT..55_154 * TICKS_PER_UNIT;

/// Kinds of value that cannot be compared with one another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Instant,
    Local,
    TimeOfDay,
    /// A number that may yet turn out to be a date.
    Number,
    /// A number that is said to be nothing more.
    Count,
    Milliseconds,
    Microseconds,
    Nanoseconds,
}

impl Kind {
    fn describe(self, example: &str) -> String {
        let kind = match self {
            Kind::Instant => "times with an offset",
            Kind::Local => "times without an offset",
            Kind::TimeOfDay => "times of day",
            Kind::Number | Kind::Count => "numbers or seconds",
            Kind::Milliseconds => "milliseconds",
            Kind::Microseconds => "microseconds",
            Kind::Nanoseconds => "nanoseconds",
        };
        if example.is_empty() { kind.into() } else { format!("{kind} such as {example:?}") }
    }
}

/// A value, and which time of the column it is.
type Example = (usize, String);

/// What has been seen in a column of times.
#[derive(Debug, Default)]
pub(crate) struct Evidence {
    /// The first value of each kind.
    kinds: Vec<(Kind, Example)>,
    /// The first date that rules out each order.
    against: [Option<Example>; 3],
    /// The first date that has more than one reading.
    ambiguous: Option<Example>,
    /// For each such date, the minutes by which each order differs from the reading that was kept.
    shifts: Vec<(usize, [i32; 3])>,
    /// The earliest and the latest date in each order.
    ranges: [Option<(Time, Time)>; 3],
    /// Whether a stream has had a date of open order.
    has_open_dates: bool,
}

/// What a column of times turned out to be.
pub(crate) struct Settled {
    pub clock: Clock,
    /// The `time_format` that was inferred, if another file may need it.
    pub format: Option<&'static str>,
    pub note: Option<Note>,
}

impl Evidence {
    #[inline]
    pub(super) fn saw(&mut self, kind: Kind, text: &str, index: usize) {
        if !self.kinds.iter().any(|(known, _)| *known == kind) {
            self.kinds.push((kind, (index, excerpt(text))));
        }
    }

    #[inline]
    pub(super) fn has_other_than(&self, kind: Kind) -> bool {
        self.kinds.iter().any(|(known, _)| *known != kind)
    }

    /// Takes in a date's ticks in each order that fits it. The first of them was kept.
    pub(super) fn saw_open_date(&mut self, readings: [Option<Time>; 3], text: &str, index: usize) {
        let Some(kept) = readings.into_iter().flatten().next() else { return };
        for (order, reading) in readings.into_iter().enumerate() {
            match reading {
                Some(ticks) => widen(&mut self.ranges[order], (ticks, ticks)),
                None => _ = self.against[order].get_or_insert_with(|| (index, text.to_owned())),
            }
        }
        let minutes = |ticks: Time| (ticks / (DAY / 1440)) as i32;
        let shifts = readings.map(|reading| reading.map_or(0, |ticks| minutes(ticks - kept)));
        if shifts != [0; 3] {
            self.ambiguous.get_or_insert_with(|| (index, text.to_owned()));
            self.shifts.push((index, shifts));
        }
    }

    /// The reading of a stream's date, if the orders that earlier dates leave agree on it.
    pub(super) fn settle_open_date(
        &mut self,
        readings: [Option<(Time, Kind)>; 3],
        text: &str,
    ) -> Option<(Time, Kind)> {
        let open = readings.iter().zip(&self.against).filter(|(_, against)| against.is_none());
        let mut open = open.filter_map(|(&reading, _)| reading);
        let kept = open.next()?;
        if open.any(|other| other != kept) {
            // Among dates of another spelling, it is just a bad line.
            if self.has_open_dates || self.kinds.is_empty() {
                self.ambiguous.get_or_insert_with(|| (0, text.to_owned()));
            }
            return None;
        }
        self.has_open_dates = true;
        for (against, reading) in self.against.iter_mut().zip(readings) {
            if reading.is_none() {
                against.get_or_insert_with(|| (0, text.to_owned()));
            }
        }
        Some(kept)
    }

    /// The first date of a stream that could not be settled, since this was last called.
    pub fn take_unsettled(&mut self) -> Option<String> {
        self.ambiguous.take().map(|(_, date)| date)
    }

    /// Forgets the times from `index` on, whose row was rejected.
    pub fn truncate(&mut self, index: usize) {
        self.shifts.truncate(self.shifts.partition_point(|&(at, _)| at < index));
    }

    /// Adds the evidence of times that come after `before` others.
    pub fn append(&mut self, later: Evidence, before: usize) {
        let moved = |(index, text): Example| (before + index, text);
        for (kind, (index, text)) in later.kinds {
            self.saw(kind, &text, before + index);
        }
        for (known, found) in self.against.iter_mut().zip(later.against) {
            *known = known.take().or(found.map(moved));
        }
        for (known, found) in self.ranges.iter_mut().zip(later.ranges) {
            found.into_iter().for_each(|found| widen(known, found));
        }
        self.ambiguous = self.ambiguous.take().or(later.ambiguous.map(moved));
        self.shifts
            .extend(later.shifts.into_iter().map(|(index, shifts)| (before + index, shifts)));
    }

    pub(super) fn is_calendar(&self, ticks: Time) -> bool {
        self.kinds.iter().all(|(kind, _)| *kind != Kind::Number || ticks >= EPOCH_SECONDS)
    }

    /// Puts `ticks` right in the light of the whole column. A fault comes with the time it is in.
    pub fn settle(
        &mut self,
        ticks: &mut [Time],
        rules: &TimeRules,
        column: &str,
    ) -> Result<Settled, (usize, Fault)> {
        let column = column.to_owned();
        if let [(one, (_, first)), (other, (index, second)), ..] = &self.kinds[..] {
            let zones = [one, other].iter().all(|kind| matches!(kind, Kind::Instant | Kind::Local));
            let kinds = [one.describe(first), other.describe(second)];
            return Err((*index, Fault::MixedTimes { column, kinds, zones }));
        }
        let order = self.order(rules, &column, ticks.len())?;
        for (index, shifts) in self.shifts.drain(..) {
            ticks[index] +=
                i64::from(order.map_or(0, |order| shifts[order as usize])) * (DAY / 1440);
        }
        let kind = self.kinds.first().map(|&(kind, _)| kind);
        let (mut clock, mut format) = (Clock::Calendar, order.map(Order::name));
        let all =
            |test: &dyn Fn(Time) -> bool| ticks.iter().all(|&time| time == NO_TIME || test(time));
        match kind {
            None => clock = Clock::Position,
            Some(Kind::Count) => clock = Clock::Number,
            Some(Kind::Number) if all(&|time| time >= EPOCH_SECONDS) => {}
            Some(Kind::Number) if all(&|time| compact_date(time).is_some()) => {
                ticks.iter_mut().for_each(|time| *time = compact_date(*time).unwrap_or(NO_TIME));
                format = Some("%Y%m%d");
            }
            Some(Kind::Number) if !rules.is_live && all(&|time| SERIAL_DATES.contains(&time)) => {
                return Err((0, Fault::SerialDates(column)));
            }
            Some(Kind::Number) => clock = Clock::Number,
            _ => {}
        }
        let is_unproved = self.against[..2].iter().all(Option::is_none);
        let note = self.ambiguous.take().and_then(|(_, date)| match order {
            None => Some(Note::OneDay(date)),
            Some(order) => (is_unproved && rules.likely_order == Some(order))
                .then(|| Note::ModelsOrder(date, order.name())),
        });
        let note = note.or((kind == Some(Kind::TimeOfDay)).then_some(Note::TimesOfDay));
        Ok(Settled { clock, format, note })
    }

    /// The one order that fits every date, if any date needs one.
    fn order(
        &self,
        rules: &TimeRules,
        column: &str,
        count: usize,
    ) -> Result<Option<Order>, (usize, Fault)> {
        let mut fitting = Order::ALL.to_vec();
        fitting.retain(|&order| self.against[order as usize].is_none());
        // `25/03/04` always fits with the year first or last. But the wrong one of the two
        // spreads the days of a month over as many years.
        let length = |order: Order| {
            self.ranges[order as usize].map_or(0, |(first, last)| last.saturating_sub(first))
        };
        let shortest = fitting.iter().map(|&order| length(order)).min().unwrap_or(0);
        if fitting.contains(&Order::Year) {
            let year_first_is_tight = length(Order::Year) <= shortest + 300 * DAY;
            fitting.retain(|&order| match order {
                Order::Year => year_first_is_tight,
                _ => !year_first_is_tight || length(order) <= shortest + 300 * DAY,
            });
        }
        let likely = rules.likely_order.filter(|&order| self.against[order as usize].is_none());
        // If all dates are of one day, its name changes neither their order nor their distances.
        let is_one_day =
            self.shifts.len() == count && self.shifts.windows(2).all(|pair| pair[0].1 == pair[1].1);
        match (&fitting[..], &self.ambiguous, &self.against) {
            ([], _, [Some((one, first)), Some((other, second)), _]) => {
                let kinds = [
                    format!("month-first dates such as {first:?}"),
                    format!("day-first ones such as {second:?}"),
                ];
                Err((
                    *one.max(other),
                    Fault::MixedTimes { column: column.into(), kinds, zones: false },
                ))
            }
            ([order], ..) => Ok(Some(*order)),
            (_, Some((index, value)), _) if likely.is_none() && !is_one_day => {
                Err((*index, Fault::AmbiguousDates { column: column.into(), value: value.clone() }))
            }
            _ => Ok(likely),
        }
    }
}

fn widen(range: &mut Option<(Time, Time)>, (first, last): (Time, Time)) {
    *range = Some(range.map_or((first, last), |known| (known.0.min(first), known.1.max(last))));
}

/// The day that a number such as 20250304 stands for.
fn compact_date(ticks: Time) -> Option<Time> {
    let digits = u64::try_from(ticks / TICKS_PER_UNIT).ok()?;
    compact(digits * 1_000_000).filter(|_| ticks % TICKS_PER_UNIT == 0)
}
