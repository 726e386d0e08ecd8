//! A table that numbers distinct strings in order of first appearance.
//!
//! Reading spends most of its time here. A string of up to seven bytes is packed into its key,
//! so that finding it compares one word and never touches the text.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::fast::FixedState;
use hashbrown::HashTable;

/// The most bytes that a key holds beside their count.
const PACKED: usize = 7;
/// Set in a key that is a hash, and so may stand for several strings.
const HASHED: u64 = 1 << 63;

/// Distinct strings, numbered from 0: event names, label names or case ids.
#[derive(Clone, Debug, Default)]
pub struct Names {
    text: String,
    ends: Vec<usize>,
    numbers: HashTable<(u64, u32)>,
}

impl Names {
    /// The number of `name`, which is added if it is new.
    #[inline]
    pub fn intern(&mut self, name: &str) -> u32 {
        let key = key(name.as_bytes());
        self.find(key, || name).unwrap_or_else(|| self.add(key, name))
    }

    /// The same as `intern(&text[range])`, but quicker for short names of mixed lengths.
    #[inline]
    pub fn intern_part(&mut self, text: &str, range: Range<usize>) -> u32 {
        let length = range.len();
        let Some(&word) = text.as_bytes()[range.start..].first_chunk().filter(|_| length <= PACKED)
        else {
            return self.intern(&text[range]);
        };
        // Reading past the name and masking needs no branch on its length.
        let key = u64::from_le_bytes(word) & ((1 << (8 * length)) - 1) | (length as u64) << 56;
        self.find(key, || "").unwrap_or_else(|| self.add(key, &text[range]))
    }

    /// Appends the number of each of `names` to `numbers`, adding those that are new.
    ///
    /// In a large table, finding a name is a chain of cache misses. Here each link is taken for
    /// many names in a row, so that the processor waits for all of them at once.
    pub fn intern_all<'a>(&mut self, names: impl Iterator<Item = &'a str>, numbers: &mut Vec<u32>) {
        const BATCH: usize = 256;
        let mut keyed = names.map(|name| (key(name.as_bytes()), name, None)).peekable();
        let mut batch = Vec::with_capacity(BATCH);
        while keyed.peek().is_some() {
            batch.extend(keyed.by_ref().take(BATCH));
            for (key, _, found) in &mut batch {
                *found =
                    self.numbers.find(spread(*key), |entry| entry.0 == *key).map(|entry| entry.1);
            }
            for (key, name, found) in &mut batch {
                *found = found.filter(|&number| *key & HASHED == 0 || self.name(number) == *name);
            }
            numbers.extend(batch.drain(..).map(|(key, name, found)| {
                found.or_else(|| self.find(key, || name)).unwrap_or_else(|| self.add(key, name))
            }));
        }
    }

    /// The number of `name`, if it is known.
    #[inline]
    pub fn number(&self, name: &str) -> Option<u32> {
        self.find(key(name.as_bytes()), || name)
    }

    /// The string with this number. Panics if there is none.
    #[inline]
    pub fn name(&self, number: u32) -> &str {
        let number = number as usize;
        let start = number.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.text[start..self.ends[number]]
    }

    /// How many strings there are.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// The strings, in order of number.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.len() as u32).map(|number| self.name(number))
    }

    #[inline]
    fn find<'a>(&self, key: u64, name: impl Fn() -> &'a str) -> Option<u32> {
        let is_it = |&(known, number): &(u64, u32)| {
            known == key && (key & HASHED == 0 || self.name(number) == name())
        };
        self.numbers.find(spread(key), is_it).map(|&(_, number)| number)
    }

    #[inline(never)]
    fn add(&mut self, key: u64, name: &str) -> u32 {
        let number = self.len() as u32;
        self.text.push_str(name);
        self.ends.push(self.text.len());
        self.numbers.insert_unique(spread(key), (key, number), |&(old, _)| spread(old));
        number
    }
}

impl<S: AsRef<str>> FromIterator<S> for Names {
    fn from_iter<I: IntoIterator<Item = S>>(names: I) -> Self {
        let mut table = Self::default();
        for name in names {
            table.intern(name.as_ref());
        }
        table
    }
}

#[inline]
fn key(name: &[u8]) -> u64 {
    let length = name.len();
    let packed = match (name.first_chunk(), name.last_chunk()) {
        _ if length > PACKED => return FixedState::default().hash_one(name) | HASHED,
        // Two reads that overlap cover every length without a loop.
        (Some(&head), Some(&tail)) => {
            u64::from(u32::from_le_bytes(head))
                | u64::from(u32::from_le_bytes(tail)) << (8 * (length - 4))
        }
        _ if length == 0 => 0,
        _ => [0, length / 2, length - 1]
            .into_iter()
            .fold(0, |word, at| word | u64::from(name[at]) << (8 * at)),
    };
    packed | (length as u64) << 56
}

#[inline]
fn spread(key: u64) -> u64 {
    let product = u128::from(key) * 0x9e37_79b9_7f4a_7c15;
    product as u64 ^ (product >> 64) as u64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_part_of_a_text_gets_one_number_by_either_route() {
        let text = "ab\0\0abcabcdefgh\0abcdefghi";
        let (mut names, mut expected) = (Names::default(), Vec::new());
        for (start, end) in (0..text.len()).flat_map(|a| (a..=text.len()).map(move |b| (a, b))) {
            let name = &text[start..end];
            if !expected.contains(&name) {
                expected.push(name);
            }
            let number = names.intern_part(text, start..end);
            assert_eq!(expected[number as usize], name);
            assert_eq!(names.intern(name), number);
        }
        assert!(names.iter().eq(expected));
    }

    #[test]
    fn names_get_the_same_numbers_together_as_one_by_one() {
        let all: Vec<_> = (0..2000_u64).map(|n| (n * n % 701).pow(3).to_string()).collect();
        let (mut single, mut numbers) = (Names::default(), Vec::new());
        Names::default().intern_all(all.iter().map(String::as_str), &mut numbers);
        assert!(all.iter().map(|name| single.intern(name)).eq(numbers));
    }
}
