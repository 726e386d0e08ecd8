//! The round lengths of time from which windows and deadlines are chosen.

use crate::data::{Clock, Span, TICKS_PER_UNIT};

const SECOND: i64 = TICKS_PER_UNIT;
/// Units, each with the most of it that a person would write.
const UNITS: [(i64, i64); 6] = [
    (1_000, 990),
    (1_000_000, 990),
    (SECOND, 90),
    (60 * SECOND, 90),
    (3_600 * SECOND, 48),
    (86_400 * SECOND, 990),
];

/// Every length that may be proposed on `clock`, ascending.
pub(super) fn rungs(clock: Clock) -> Vec<i64> {
    let two_digits = |unit: i64, most: i64| {
        (1..=most).filter(|n| *n < 100 || n % 10 == 0).map(move |n| n * unit)
    };
    let powers = |range: std::ops::Range<u32>| {
        range.flat_map(|power| two_digits(10_i64.pow(power), 99)).collect()
    };
    let mut rungs: Vec<i64> = match clock {
        Clock::Calendar => UNITS.iter().flat_map(|&(unit, most)| two_digits(unit, most)).collect(),
        Clock::Number => powers(6..17),
        Clock::Position => powers(9..13),
    };
    rungs.sort_unstable();
    rungs.dedup();
    rungs
}

/// The bits that it takes to state a length: fewer for a rounder one.
pub(super) fn bits(span: Span) -> f64 {
    let unit = match span {
        Span::Duration(ticks) => {
            UNITS.iter().map(|&(unit, _)| unit).rfind(|unit| ticks % unit == 0)
        }
        Span::Plain(ticks) => {
            (0..19).map(|power| 10_i64.pow(power)).rfind(|unit| ticks % unit == 0)
        }
    };
    match span.ticks() / unit.unwrap_or(1) {
        1 | 2 | 5 | 10 | 30 => 5.0,
        count if count < 10 || count % 5 == 0 || count == 12 || count == 14 => 7.5,
        _ => 11.0,
    }
}
