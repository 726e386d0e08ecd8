//! Points and lengths of time.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// A point in time, in ticks. See [`Clock`] for what a tick is.
pub type Time = i64;

/// Ticks in a second, in one unit of a numeric time column, or between events that have no times.
pub const TICKS_PER_UNIT: i64 = 1_000_000_000;

const UNITS: [(&str, &[&str], i64); 8] = [
    ("w", &["week", "weeks"], 7 * 86_400 * TICKS_PER_UNIT),
    ("d", &["day", "days"], 86_400 * TICKS_PER_UNIT),
    ("h", &["hr", "hour", "hours"], 3_600 * TICKS_PER_UNIT),
    ("m", &["min", "minute", "minutes"], 60 * TICKS_PER_UNIT),
    ("s", &["sec", "second", "seconds"], TICKS_PER_UNIT),
    ("ms", &[], 1_000_000),
    ("us", &["µs"], 1_000),
    ("ns", &[], 1),
];

/// What the times of a data set mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Clock {
    /// There are no times: each event comes one unit after the one before.
    Position,
    /// Plain numbers. A length of time with a unit takes them for seconds.
    Number,
    /// Nanoseconds since 1970, UTC.
    Calendar,
}

impl Clock {
    /// Refuses a length that has no meaning on this clock, such as `10m` where there are no times.
    pub fn check(self, span: Span) -> Result<(), SpanError> {
        match (self, span) {
            (Clock::Position, Span::Duration(_)) => Err(SpanError::NoTimes(span)),
            (Clock::Calendar, Span::Plain(ticks)) if ticks > 0 => Err(SpanError::NoUnit(span)),
            _ => Ok(()),
        }
    }

    /// A length of `ticks`, written as suits this clock.
    pub fn span(self, ticks: i64) -> Span {
        match self {
            Clock::Calendar => Span::Duration(ticks),
            Clock::Position | Clock::Number => Span::Plain(ticks),
        }
    }
}

/// A length of time, in ticks, never negative.
///
/// ```
/// use thenwhat::data::Span;
/// assert_eq!("1.5h".parse::<Span>()?.to_string(), "90m");
/// # Ok::<(), thenwhat::data::SpanError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Span {
    /// Written as a bare number: events, or units of a numeric time column.
    Plain(i64),
    /// Written with a unit, as in `10m` or `1h30m`.
    Duration(i64),
}

impl Span {
    /// The length in ticks.
    #[inline]
    pub fn ticks(self) -> i64 {
        let (Span::Plain(ticks) | Span::Duration(ticks)) = self;
        ticks
    }

    /// Whether no more than this passes from `earlier` to `later`.
    #[inline]
    pub fn covers(self, earlier: Time, later: Time) -> bool {
        later.saturating_sub(earlier) <= self.ticks()
    }
}

/// Why a length of time cannot be used.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum SpanError {
    /// The text is no length of time.
    #[error(
        "{0:?} is not a length of time; write it like 500ms, 30s, 10m, 2h or 7d (at most 290 years)"
    )]
    Syntax(String),
    /// A unit was given for events without times.
    #[error(
        "{0} is a length of time, but the events have no times; name a time column, or give a number of events"
    )]
    NoTimes(Span),
    /// No unit was given for events with dates.
    #[error("the events have dates and times, so {0} needs a unit, such as {0}s, {0}m or {0}d")]
    NoUnit(Span),
}

impl FromStr for Span {
    type Err = SpanError;

    fn from_str(text: &str) -> Result<Self, SpanError> {
        let trimmed = text.trim();
        scale(trimmed, TICKS_PER_UNIT)
            .map(Span::Plain)
            .or_else(|| duration_ticks(trimmed).map(Span::Duration))
            .ok_or_else(|| SpanError::Syntax(text.to_owned()))
    }
}

/// The sum of parts such as `1h` and `30m`.
fn duration_ticks(text: &str) -> Option<i64> {
    let (number, rest) = text.split_at(text.find(char::is_alphabetic)?);
    let (unit, rest) = rest.split_at(rest.find(|c: char| !c.is_alphabetic()).unwrap_or(rest.len()));
    let (.., size) =
        UNITS.iter().find(|(short, long, _)| *short == unit || long.contains(&unit))?;
    let ticks = scale(number.trim(), *size)?;
    match rest.is_empty() {
        true => Some(ticks),
        // One part for each unit is the most that makes sense, and bounds the recursion.
        false if rest.len() < 100 => ticks.checked_add(duration_ticks(rest)?),
        false => None,
    }
}

/// A decimal number times `unit`, without rounding through a float.
fn scale(number: &str, unit: i64) -> Option<i64> {
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let digits = [whole, fraction].concat();
    if !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let scaled = digits.parse::<i128>().ok()?.checked_mul(unit.into())?;
    (scaled / 10_i128.checked_pow(fraction.len() as u32)?).try_into().ok()
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Span::Plain(ticks) => {
                let decimal = format!("{}.{:09}", ticks / TICKS_PER_UNIT, ticks % TICKS_PER_UNIT);
                f.write_str(decimal.trim_end_matches('0').trim_end_matches('.'))
            }
            Span::Duration(0) => f.write_str("0s"),
            Span::Duration(ticks) => {
                // Days read better than weeks.
                let exact = UNITS[1..].iter().find(|(.., size)| ticks % size == 0);
                let (unit, _, size) = exact.expect("the last unit is one tick");
                write!(f, "{}{unit}", ticks / size)
            }
        }
    }
}

impl TryFrom<String> for Span {
    type Error = SpanError;

    fn try_from(text: String) -> Result<Self, SpanError> {
        text.parse()
    }
}

impl From<Span> for String {
    fn from(span: Span) -> Self {
        span.to_string()
    }
}
