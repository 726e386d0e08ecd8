//! The vector kernels, written once for every lane width and instruction set.
//!
//! A lane holds a position in one case, counted from 1. In a column of ends, 0 is the start of the
//! case and all ones means "does not occur". In a column of starts it is the other way round.

use std::fmt;
use std::str::FromStr;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64, u16x32, u32x16};
use fearless_simd_macros::simd;

/// A set of vector instructions that this processor has. The default is the widest.
#[derive(Clone, Copy)]
pub struct SimdLevel {
    name: &'static str,
    pub(super) level: Level,
}

impl SimdLevel {
    /// Every level that can run here, widest first. The last is plain scalar code.
    pub fn available() -> Vec<Self> {
        let widest = Level::new();
        let levels = [
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            ("avx512", widest.as_avx512().map(Simd::level)),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            ("avx2", widest.as_avx2().map(Simd::level)),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            ("sse4.2", widest.as_sse4_2().map(Simd::level)),
            #[cfg(target_arch = "aarch64")]
            ("neon", widest.as_neon().map(Simd::level)),
            ("scalar", Some(Level::fallback())),
        ];
        levels.into_iter().filter_map(|(name, level)| Some(Self { name, level: level? })).collect()
    }
}

impl Default for SimdLevel {
    fn default() -> Self {
        Self::available()[0]
    }
}

impl fmt::Debug for SimdLevel {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name)
    }
}

impl FromStr for SimdLevel {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let levels = Self::available();
        let found = levels.iter().find(|level| level.name == name);
        found.copied().ok_or_else(|| format!("this processor has {levels:?}"))
    }
}

/// One vector's worth of lanes.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Block(pub [u8; 64]);

/// The bytes in a lane: the fewest that can number the moments of its case.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Width {
    One = 1,
    Two = 2,
    Four = 4,
}

impl Width {
    pub fn for_moments(moments: usize) -> Self {
        match moments {
            ..0xff => Width::One,
            0xff..0xffff => Width::Two,
            _ => Width::Four,
        }
    }

    pub fn lanes(self) -> usize {
        size_of::<Block>() / self as usize
    }

    #[inline]
    pub fn set(self, block: &mut Block, lane: usize, position: u32) {
        match self {
            Width::One => block.0[lane] = position as u8,
            Width::Two => block.0.as_chunks_mut().0[lane] = (position as u16).to_ne_bytes(),
            Width::Four => block.0.as_chunks_mut().0[lane] = position.to_ne_bytes(),
        }
    }
}

/// Calls a kernel with the vector type of `$width`, compiled for `$level`.
macro_rules! run {
    ($level:expr, $width:expr, $kernel:ident($($argument:expr),*)) => {
        dispatch!($level.level, simd => match $width {
            Width::One => $kernel::<_, u8x64<_>>(simd, $($argument),*),
            Width::Two => $kernel::<_, u16x32<_>>(simd, $($argument),*),
            Width::Four => $kernel::<_, u32x16<_>>(simd, $($argument),*),
        })
    };
}

trait Lanes<S: Simd>: SimdInt<S, ByteVector = u8x64<S>> {
    #[inline(always)]
    fn load(simd: S, block: &Block) -> Self {
        Self::from_bytes(u8x64::load_array_ref(simd, &block.0))
    }
}

impl<S: Simd, V: SimdInt<S, ByteVector = u8x64<S>>> Lanes<S> for V {}

/// Which end of a pattern grows.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Direction {
    /// A step is appended, and the column holds where the leftmost embedding ends.
    Forward,
    /// A step is put in front, and the column holds where the rightmost embedding starts.
    Backward,
}

/// Where one event occurs in a run of blocks: row j of a block holds each lane's j-th occurrence,
/// or 0. The rows of block b are `rows[bounds[b]..bounds[b + 1]]`.
#[derive(Clone, Copy)]
pub(super) struct Occurrences<'a> {
    pub rows: &'a [Block],
    pub bounds: &'a [u32],
}

/// Moves each lane of `from` to its nearest occurrence in `direction`, and appends the result to `to`.
pub(super) fn step(
    level: SimdLevel,
    width: Width,
    direction: Direction,
    occurrences: Occurrences,
    from: &[Block],
    to: &mut Vec<Block>,
) {
    run!(level, width, step_lanes(direction, occurrences, from, to));
}

#[simd]
fn step_lanes<S: Simd, V: Lanes<S>>(
    simd: S,
    direction: Direction,
    occurrences: Occurrences,
    from: &[Block],
    to: &mut Vec<Block>,
) {
    let (zero, one) = (V::splat(simd, false.into()), V::splat(simd, true.into()));
    for (block, bounds) in from.iter().zip(occurrences.bounds.windows(2)) {
        let rows = &occurrences.rows[bounds[0] as usize..bounds[1] as usize];
        // An occurrence on the wrong side wraps round to a distance so great that
        // the sum saturates at "does not occur". So a row costs a subtraction and a minimum.
        let mut distance = !zero;
        let moved = if direction == Direction::Forward {
            let first = V::load(simd, block).saturating_add(one);
            for row in rows {
                distance = distance.min(V::load(simd, row) - first);
            }
            first.saturating_add(distance)
        } else {
            let last = V::load(simd, block).saturating_sub(one);
            for row in rows {
                distance = distance.min(last - V::load(simd, row));
            }
            last.saturating_sub(distance)
        };
        to.push(Block(moved.to_bytes().to_array()));
    }
}

/// How many cases each lane of a run of blocks stands for: `bits[block][b]` marks the lanes whose
/// number has bit b. With no `bits`, each lane is one case.
#[derive(Default)]
pub(super) struct Weights {
    pub bits: Vec<Vec<u64>>,
}

/// A prefix and a suffix whose joint cases are being counted.
#[derive(Clone, Copy)]
pub(super) struct Meeting {
    pub prefix: u32,
    pub suffix: u32,
    pub count: u64,
    /// The caller's number for it.
    pub tag: u32,
}

/// Adds to each meeting the cases in which its prefix ends before its suffix starts.
/// `ends` and `starts` hold their columns one after another, `blocks` blocks to a column.
pub(super) fn meet(
    level: SimdLevel,
    width: Width,
    weights: &Weights,
    blocks: usize,
    (ends, starts): (&[Block], &[Block]),
    meetings: &mut [Meeting],
) {
    run!(level, width, meet_lanes(weights, blocks, ends, starts, meetings));
}

#[simd]
fn meet_lanes<S: Simd, V: Lanes<S>>(
    simd: S,
    weights: &Weights,
    blocks: usize,
    ends: &[Block],
    starts: &[Block],
    meetings: &mut [Meeting],
) {
    for meeting in meetings {
        let ends = &ends[meeting.prefix as usize * blocks..][..blocks];
        let starts = &starts[meeting.suffix as usize * blocks..][..blocks];
        let mut count = 0;
        if weights.bits.is_empty() {
            for (end, start) in ends.iter().zip(starts) {
                count += u64::from(
                    V::load(simd, end).simd_lt(V::load(simd, start)).to_bitmask().count_ones(),
                );
            }
        } else {
            for ((end, start), bits) in ends.iter().zip(starts).zip(&weights.bits) {
                let met = V::load(simd, end).simd_lt(V::load(simd, start)).to_bitmask();
                for (bit, lanes) in bits.iter().enumerate() {
                    count += u64::from((met & lanes).count_ones()) << bit;
                }
            }
        }
        meeting.count += count;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A block whose first lane holds `position`.
    fn block(width: Width, position: u32) -> Block {
        let mut block = Block([0; 64]);
        width.set(&mut block, 0, position);
        block
    }

    #[test]
    fn every_width_and_level_works_up_to_its_last_position() {
        for (width, last) in [(Width::One, 0xfe), (Width::Two, 0xfffe), (Width::Four, 0xffff_fffe)]
        {
            let rows = [3, last, 0].map(|position| block(width, position));
            let occurrences = Occurrences { rows: &rows, bounds: &[0, 3] };
            let forward = [(0, 3), (3, last), (last, last + 1), (last + 1, last + 1)];
            let backward = [(last + 1, last), (last, 3), (3, 0), (0, 0)];
            for level in SimdLevel::available() {
                for (direction, moves) in
                    [(Direction::Forward, forward), (Direction::Backward, backward)]
                {
                    for (from, to) in moves {
                        let mut moved = Vec::new();
                        step(
                            level,
                            width,
                            direction,
                            occurrences,
                            &[block(width, from)],
                            &mut moved,
                        );
                        assert_eq!(
                            moved[0].0[..width as usize],
                            block(width, to).0[..width as usize]
                        );
                        let mut meeting = [Meeting { prefix: 0, suffix: 0, count: 0, tag: 0 }];
                        let columns = (&[block(width, from)][..], &[block(width, to)][..]);
                        meet(level, width, &Weights::default(), 1, columns, &mut meeting);
                        assert_eq!(meeting[0].count, u64::from(from < to));
                    }
                }
            }
        }
    }
}
