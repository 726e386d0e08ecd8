//! From the text of a time to ticks.
//!
//! One value cannot say whether `03/04/2025` is in March. So each block reads its values as best
//! it can and gathers [`Evidence`], and the whole column's evidence settles the matter at the end.

mod calendar;
mod evidence;

pub(crate) use calendar::is_calendar_word;
pub(crate) use evidence::Evidence;

use std::fmt;

use jiff::civil;
use jiff::fmt::strtime;
use jiff::tz::{AmbiguousOffset, TimeZone};
use thenwhat::data::{Clock, Span, TICKS_PER_UNIT, Time};

use self::calendar::{Date, Written, full_year, since_midnight};
use self::evidence::Kind;
use super::{Fault, Reading};

const DAY: i64 = 86_400 * TICKS_PER_UNIT;
const EPOCH: civil::Date = civil::date(1970, 1, 1);
/// The number that spreadsheets give 1 January 1970.
const EXCEL_EPOCH: f64 = 25_569.0;
/// Ticks in each unit of time since 1970, the largest first.
const UNITS: [(&str, i64); 4] =
    [("s", TICKS_PER_UNIT), ("ms", 1_000_000), ("us", 1_000), ("ns", 1)];

/// Stands for the time of a row that has neither an event nor a time.
pub(crate) const NO_TIME: Time = Time::MIN;

/// The order of the numbers in a date, by which comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Order {
    Day,
    Month,
    Year,
}

impl Order {
    const ALL: [Order; 3] = [Order::Day, Order::Month, Order::Year];

    fn name(self) -> &'static str {
        ["day-first", "month-first", "year-first"][self as usize]
    }

    fn arrange(self, [first, second, third]: [u32; 3]) -> [u32; 3] {
        match self {
            Order::Day => [full_year(third), second, first],
            Order::Month => [full_year(third), first, second],
            Order::Year => [full_year(first), second, third],
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
enum Spelling {
    #[default]
    Any,
    Ordered(Order),
    /// Ticks in one unit since 1970.
    Epoch(i64),
    Excel,
    Number,
    Strptime(String),
}

/// What the settings say about times.
#[derive(Clone, Debug, Default)]
pub(crate) struct TimeRules {
    spelling: Spelling,
    /// Whether the spelling is a model's, so that values may have another.
    yields: bool,
    /// The order for dates that prove none.
    likely_order: Option<Order>,
    zone: Option<TimeZone>,
    /// Whether values are judged as they arrive, a few at a time.
    is_live: bool,
}

impl TimeRules {
    /// A `live` stream cannot wait for evidence, so it takes a model's order of dates as given.
    pub fn new(reading: &Reading, live: bool) -> Result<Self, Fault> {
        let zone = reading.time_zone.as_deref().map(|name| {
            let zone = TimeZone::get(name)
                .or_else(|_| jiff::fmt::temporal::DateTimeParser::new().parse_time_zone(name));
            zone.map_err(|_| {
                Fault::setting("time_zone", name, "it is not a zone such as Europe/Paris or +01:00")
            })
        });
        let yields = reading.inherits("time_format");
        let (spelling, likely_order) =
            match reading.time_format.as_deref().map_or(Ok(Spelling::Any), spelling)? {
                Spelling::Ordered(order) if yields && !live => (Spelling::Any, Some(order)),
                spelling => (spelling, None),
            };
        Ok(Self { spelling, yields, likely_order, zone: zone.transpose()?, is_live: live })
    }

    /// The ticks of `text`, which is the time numbered `index` among those of `evidence`.
    #[inline]
    pub fn parse(&self, text: &str, index: usize, evidence: &mut Evidence) -> Option<Time> {
        let (ticks, kind) = match &self.spelling {
            Spelling::Any | Spelling::Ordered(_) => self.any(text, index, evidence),
            spelling => self
                .spelled(spelling, text)
                .or_else(|| self.yields.then(|| self.any(text, index, evidence))?),
        }?;
        if self.is_live && evidence.has_other_than(kind) {
            return None;
        }
        evidence.saw(kind, text, index);
        (ticks != NO_TIME).then_some(ticks)
    }

    /// The ticks of a time that came as a number of nanoseconds, in UTC if it is `zoned`.
    #[inline]
    pub fn typed(
        &self,
        ticks: Time,
        zoned: bool,
        index: usize,
        evidence: &mut Evidence,
    ) -> Option<Time> {
        let (ticks, kind) = if zoned { (ticks, Kind::Instant) } else { self.local(ticks)? };
        evidence.saw(kind, "", index);
        (ticks != NO_TIME).then_some(ticks)
    }

    /// The ticks of a time that its format says is a plain number.
    pub fn count(text: &str, evidence: &mut Evidence) -> Option<Time> {
        scaled(decimal(text)?, TICKS_PER_UNIT).inspect(|_| evidence.saw(Kind::Count, text, 0))
    }

    /// How many bytes at the start of a log's line are a date with a time.
    pub fn prefix_length(&self, line: &str) -> Option<usize> {
        if let Spelling::Strptime(format) = &self.spelling
            && let Ok((_, length)) = strtime::BrokenDownTime::parse_prefix(format, line)
        {
            return line.is_char_boundary(length).then_some(length);
        }
        let word = line.bytes().take_while(|byte| byte.is_ascii_digit() || *byte == b'.').count();
        let is_epoch = || {
            let digits = line[..word].split('.').next().map_or(0, str::len);
            line.starts_with('1') && [10, 13].contains(&digits) && decimal(&line[..word]).is_some()
        };
        calendar::scan(line).map(|(_, length)| length).or_else(|| is_epoch().then_some(word))
    }

    /// Whether `text` is a date, in one order or another.
    pub fn is_date(text: &str) -> bool {
        let mut evidence = Evidence::default();
        Self::default()
            .parse(text, 0, &mut evidence)
            .is_some_and(|ticks| evidence.is_calendar(ticks))
    }

    #[inline]
    fn any(&self, text: &str, index: usize, evidence: &mut Evidence) -> Option<(Time, Kind)> {
        match calendar::iso(text) {
            Some(written @ Written { date: Date::Known(date), .. }) => self.on_date(date, written),
            _ => self.other_than_iso(text, index, evidence),
        }
    }

    #[inline(never)]
    fn other_than_iso(
        &self,
        text: &str,
        index: usize,
        evidence: &mut Evidence,
    ) -> Option<(Time, Kind)> {
        // A hyphen after the year is the quickest sign that this is no number.
        if text.as_bytes().get(4) != Some(&b'-')
            && let Some(billionths) = decimal(text)
        {
            return self.number(billionths);
        }
        let (written, _) = calendar::scan(text).filter(|&(_, length)| length == text.len())?;
        match (written.date, &self.spelling) {
            (Date::Known(date), _) => self.on_date(date, written),
            (Date::Absent, _) => Some((written.time, Kind::TimeOfDay)),
            (Date::Open { numbers, .. }, Spelling::Ordered(order)) => {
                self.on_date(order.arrange(numbers), written)
            }
            (Date::Open { numbers, year_first, dotted }, _) => {
                // No country writes the month first with dots.
                let allowed = [true, !dotted, year_first];
                let readings = Order::ALL.map(|order| {
                    allowed[order as usize]
                        .then(|| self.on_date(order.arrange(numbers), written))?
                });
                if self.is_live {
                    return evidence.settle_open_date(readings, text);
                }
                let kept = readings.into_iter().flatten().next();
                evidence.saw_open_date(readings.map(|reading| Some(reading?.0)), text, index);
                kept
            }
        }
    }

    /// A number is in the largest unit that keeps it before the year 2262.
    #[inline]
    fn number(&self, billionths: i128) -> Option<(Time, Kind)> {
        if let Ok(ticks) = billionths.try_into() {
            return Some((ticks, Kind::Number));
        }
        let digits = u64::try_from(billionths / i128::from(TICKS_PER_UNIT)).unwrap_or(0);
        if let Some(on_the_wall) = compact(digits).or_else(|| compact(digits.checked_mul(100)?)) {
            return self.local(on_the_wall);
        }
        let kinds = [Kind::Milliseconds, Kind::Microseconds, Kind::Nanoseconds];
        UNITS[1..]
            .iter()
            .zip(kinds)
            .find_map(|(&(_, unit), kind)| Some((scaled(billionths, unit)?, kind)))
    }

    fn spelled(&self, spelling: &Spelling, text: &str) -> Option<(Time, Kind)> {
        match spelling {
            Spelling::Epoch(unit) => Some((scaled(decimal(text)?, *unit)?, Kind::Instant)),
            Spelling::Number => Some((scaled(decimal(text)?, TICKS_PER_UNIT)?, Kind::Count)),
            Spelling::Excel => {
                // A fraction of a day is seldom exact, so it is rounded as the spreadsheet shows it.
                let days =
                    text.replace(',', ".").parse::<f64>().ok().filter(|days| days.is_finite())?;
                let rounding = if text.len() < 15 { 1_000 } else { 1 };
                let steps = ((days - EXCEL_EPOCH) * 86_400_000.0 / rounding as f64).round() as i64;
                self.local(steps.checked_mul(rounding * 1_000_000)?)
            }
            Spelling::Strptime(format) => {
                let parsed = strtime::parse(format, text).ok()?;
                if let Ok(instant) = parsed.to_timestamp() {
                    return Some((instant.as_nanosecond().try_into().ok()?, Kind::Instant));
                }
                let date = parsed.to_date().ok().or_else(|| {
                    civil::Date::new(
                        parsed.year().unwrap_or(2000),
                        parsed.month().unwrap_or(1),
                        parsed.day().unwrap_or(1),
                    )
                    .ok()
                })?;
                let moment = date.to_datetime(parsed.to_time().unwrap_or_default());
                self.local(moment.duration_since(EPOCH.into()).as_nanos().try_into().ok()?)
            }
            Spelling::Any | Spelling::Ordered(_) => None,
        }
    }

    #[inline(always)]
    fn on_date(&self, date: [u32; 3], written: Written) -> Option<(Time, Kind)> {
        let on_the_wall = midnight(date)?.checked_add(written.time)?;
        match written.offset {
            Some(offset) => {
                Some((on_the_wall.checked_sub(i64::from(offset) * TICKS_PER_UNIT)?, Kind::Instant))
            }
            None => self.local(on_the_wall),
        }
    }

    /// A reading of the wall clock.
    #[inline]
    fn local(&self, on_the_wall: Time) -> Option<(Time, Kind)> {
        match &self.zone {
            None => Some((on_the_wall, Kind::Local)),
            Some(zone) => Some((in_zone(on_the_wall, zone)?, Kind::Instant)),
        }
    }
}

/// The time that a number such as 20250304090000 spells out.
#[inline]
fn compact(digits: u64) -> Option<Time> {
    if !(19_000_101_000_000..22_000_101_000_000).contains(&digits) {
        return None;
    }
    let [date, time] = [digits / 1_000_000, digits % 1_000_000].map(|part| part as u32);
    let time = since_midnight(time / 10_000, time / 100 % 100, time % 100)?;
    midnight([date / 10_000, date / 100 % 100, date % 100])?.checked_add(time)
}

/// When the clocks of `zone` showed a time. One that a change of clocks repeats is the first.
fn in_zone(on_the_wall: Time, zone: &TimeZone) -> Option<Time> {
    let since_epoch = jiff::SignedDuration::from_nanos(on_the_wall);
    let moment = civil::DateTime::from(EPOCH).checked_add(since_epoch).ok()?;
    let (AmbiguousOffset::Unambiguous { offset }
    | AmbiguousOffset::Gap { before: offset, .. }
    | AmbiguousOffset::Fold { before: offset, .. }) = zone.to_ambiguous_timestamp(moment).offset();
    on_the_wall.checked_sub(i64::from(offset.seconds()) * TICKS_PER_UNIT)
}

/// A time as people write it: in UTC on a calendar, and else as a number.
pub fn show_time(time: Time, clock: Clock) -> String {
    Shown(time, clock).to_string()
}

/// What [`show_time`] gives, for writing straight to a stream.
pub(crate) struct Shown(pub Time, pub Clock);

impl fmt::Display for Shown {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let &Self(time, clock) = self;
        match (clock, jiff::Timestamp::from_nanosecond(time.into())) {
            (Clock::Calendar, Ok(instant)) => instant.fmt(f),
            _ if time < 0 => write!(f, "-{}", Span::Plain(time.saturating_abs())),
            _ => Span::Plain(time).fmt(f),
        }
    }
}

fn spelling(text: &str) -> Result<Spelling, Fault> {
    let order = Order::ALL.into_iter().find(|order| order.name() == text).map(Spelling::Ordered);
    let unit = UNITS.iter().find(|(name, _)| *name == text).map(|&(_, unit)| Spelling::Epoch(unit));
    match (order.or(unit), text) {
        (Some(spelling), _) => Ok(spelling),
        (_, "excel") => Ok(Spelling::Excel),
        (_, "number") => Ok(Spelling::Number),
        _ if text.contains('%') => Ok(Spelling::Strptime(text.to_owned())),
        _ => Err(Fault::setting(
            "time_format",
            text,
            "it is not day-first, month-first, year-first, s, ms, us, ns, excel, number or a format such as %d.%m.%Y",
        )),
    }
}

/// The start of a day, given as year, month and day.
#[inline]
pub(crate) fn midnight([year, month, day]: [u32; 3]) -> Option<Time> {
    let date =
        civil::Date::new(year.try_into().ok()?, month.try_into().ok()?, day.try_into().ok()?)
            .ok()?;
    date.duration_since(EPOCH).as_secs().checked_mul(TICKS_PER_UNIT)
}

/// A number such as `-12.5` or `1.7e9` in billionths, without rounding through a float.
#[inline]
fn decimal(text: &str) -> Option<i128> {
    if let Ok(whole) = text.parse::<i64>() {
        return Some(i128::from(whole) * i128::from(TICKS_PER_UNIT));
    }
    let (number, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = number.split_once(['.', ',']).unwrap_or((number, ""));
    // `1,250` may be a thousand or one and a quarter.
    if number.contains(',') && fraction.len() == 3 && whole.len() <= 3 {
        return None;
    }
    let sign = if whole.starts_with('-') { -1 } else { 1 };
    let whole = whole.strip_prefix(['-', '+']).unwrap_or(whole);
    let digits = whole
        .chars()
        .chain(fraction.chars())
        .try_fold(0_i128, |sum, c| sum.checked_mul(10)?.checked_add(c.to_digit(10)?.into()));
    let digits = sign * digits.filter(|_| whole.len() + fraction.len() > 0)?;
    let shift = 9 + i64::from(exponent.parse::<i8>().ok()?) - fraction.len() as i64;
    let power = 10_i128.checked_pow(shift.unsigned_abs().try_into().ok()?)?;
    if shift < 0 { Some(digits / power) } else { digits.checked_mul(power) }
}

#[inline]
fn scaled(billionths: i128, unit: i64) -> Option<Time> {
    (billionths / i128::from(TICKS_PER_UNIT / unit)).try_into().ok()
}
