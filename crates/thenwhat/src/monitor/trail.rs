//! When a case filled which steps: the evidence for its alerts, and the times that limits need.
//!
//! This is most of the memory of an open case, so a fill is packed into about four bytes.

use serde::{Deserialize, Serialize};

use crate::data::Time;

/// Times are mostly whole seconds or milliseconds, and are stored in the largest unit that fits.
const UNITS: [u64; 4] = [1_000_000_000, 1_000_000, 1_000, 1];
/// The most bytes that one fill takes.
const LARGEST_FILL: usize = 15;
/// A trail shorter than this is not worth pruning.
const SHORT: usize = 96;

/// A step, by its bit in the machine, and the time of the event that filled it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Fill {
    pub bit: usize,
    pub time: Time,
}

/// A stack of fills.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Trail {
    /// The time of the case's first event, from which the others are counted.
    pub began: Time,
    bytes: Vec<u8>,
}

impl Trail {
    pub fn push(&mut self, Fill { bit, time }: Fill) {
        let offset = time.wrapping_sub(self.began) as u64;
        let unit = UNITS.iter().position(|&unit| offset.is_multiple_of(unit)).unwrap_or(3);
        self.push_number(offset / UNITS[unit]);
        self.push_number((bit << 2 | unit) as u64);
    }

    /// The fills, the latest first.
    #[inline]
    pub fn fills(&self) -> impl Iterator<Item = Fill> {
        let mut rest = self.bytes.as_slice();
        std::iter::from_fn(move || {
            let (tag, count) = (pop_number(&mut rest)?, pop_number(&mut rest)?);
            let offset = count.wrapping_mul(UNITS[tag as usize & 3]);
            Some(Fill { bit: tag as usize >> 2, time: self.began.wrapping_add(offset as Time) })
        })
    }

    /// Whether the trail is about to grow, and is long enough to be worth pruning first.
    #[inline]
    pub fn is_crowded(&self) -> bool {
        self.bytes.len() >= SHORT && self.bytes.len() + LARGEST_FILL > self.bytes.capacity()
    }

    /// Keeps the fills that pass `keep`, which is also given their place in [`Self::fills`].
    pub fn retain(&mut self, keep: impl Fn(usize, Fill) -> bool) {
        let fills: Vec<_> = self.fills().enumerate().collect();
        self.bytes.clear();
        for (_, fill) in fills.into_iter().rev().filter(|&(place, fill)| keep(place, fill)) {
            self.push(fill);
        }
        // Room in proportion to what is left spreads the cost of pruning over many fills.
        self.bytes.reserve_exact(self.bytes.len() / 2);
    }

    /// Seven bits a byte, with the top bit clear in the first, so that it reads from the end.
    fn push_number(&mut self, number: u64) {
        let groups = (number | 1).ilog2() / 7 + 1;
        if self.bytes.len() + groups as usize > self.bytes.capacity() {
            // Doubling would waste a third of the memory of a million short trails.
            let length = self.bytes.len();
            self.bytes.reserve_exact(if length == 0 { 24 } else { (length / 4).max(16) });
        }
        self.bytes.extend(
            (0..groups).rev().map(|group| {
                (number >> (7 * group)) as u8 & 0x7f | u8::from(group + 1 < groups) << 7
            }),
        );
    }
}

#[inline]
fn pop_number(bytes: &mut &[u8]) -> Option<u64> {
    let mut number = 0;
    for shift in (0..64).step_by(7) {
        let &byte = bytes.split_off_last()?;
        number |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            break;
        }
    }
    Some(number)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fills_come_back_whatever_their_size() {
        let times = [Time::MIN, -1, 0, 7, 5_000, 3_000_000, 60_000_000_000, Time::MAX];
        for began in times {
            let fills = [0, 31, 32, 1 << 20].map(|bit| times.map(|time| Fill { bit, time }));
            let mut trail = Trail { began, ..Trail::default() };
            fills.as_flattened().iter().for_each(|&fill| trail.push(fill));
            assert!(trail.fills().eq(fills.as_flattened().iter().rev().copied()));
        }
    }
}
