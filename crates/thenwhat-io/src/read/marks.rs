//! Finding separators that stand close together.
//!
//! `memchr` pays to start each search, which is most of the cost when cells are a few bytes
//! long. This tests 64 bytes at once into a bit mask, and then hands out the bits.

const WIDTH: usize = 64;

/// The positions of the bytes that equal one of `N` wanted ones, in order.
pub(crate) struct Marks<'a, const N: usize> {
    bytes: &'a [u8],
    wanted: [u8; N],
    base: usize,
    mask: u64,
}

impl<'a, const N: usize> Marks<'a, N> {
    /// No wanted byte may be zero.
    pub fn new(bytes: &'a [u8], wanted: [u8; N]) -> Self {
        let mut marks = Self { bytes, wanted, base: 0, mask: 0 };
        marks.load(0);
        marks
    }

    /// Passes over the marks before `position`, which must not lie behind the last one given.
    #[inline]
    pub fn skip_to(&mut self, position: usize) {
        match position - self.base {
            offset if offset < WIDTH => self.mask &= u64::MAX << offset,
            _ => self.load(position),
        }
    }

    #[inline]
    fn load(&mut self, base: usize) {
        let rest = self.bytes.get(base..).unwrap_or_default();
        self.base = base;
        self.mask = match rest.first_chunk() {
            Some(window) => mask(window, self.wanted),
            None => {
                let mut padded = [0; WIDTH];
                padded[..rest.len()].copy_from_slice(rest);
                mask(&padded, self.wanted)
            }
        };
    }
}

impl<const N: usize> Iterator for Marks<'_, N> {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        while self.mask == 0 {
            if self.base + WIDTH >= self.bytes.len() {
                return None;
            }
            self.load(self.base + WIDTH);
        }
        let position = self.base + self.mask.trailing_zeros() as usize;
        self.mask &= self.mask - 1;
        Some(position)
    }
}

// Kept out of line so that the compiler turns it into vector comparisons.
#[inline(never)]
fn mask<const N: usize>(window: &[u8; WIDTH], wanted: [u8; N]) -> u64 {
    let mut hits = [0_u8; WIDTH];
    for (hit, &byte) in hits.iter_mut().zip(window) {
        *hit = wanted.iter().fold(0, |any, &one| any | u8::from(one == byte));
    }
    // The product gathers the low bit of each of eight bytes in its top byte.
    let gather =
        |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    hits.as_chunks().0.iter().rev().fold(0, |mask, eight| mask << 8 | gather(eight))
}
