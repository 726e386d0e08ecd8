//! A table that numbers distinct strings in order of first appearance.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::HashTable;

/// Distinct strings, numbered from 0: event names, label names or case ids.
#[derive(Clone, Debug, Default)]
pub struct Names {
    text: String,
    ends: Vec<usize>,
    numbers: HashTable<u32>,
}

impl Names {
    /// The number of `name`, which is added if it is new.
    #[inline]
    pub fn intern(&mut self, name: &str) -> u32 {
        self.number(name).unwrap_or_else(|| self.add(name))
    }

    /// The number of `name`, if it is known.
    #[inline]
    pub fn number(&self, name: &str) -> Option<u32> {
        let is_it = |&number: &u32| self.name(number) == name;
        self.numbers.find(hash(name), is_it).copied()
    }

    /// The string with this number. Panics if there is none.
    #[inline]
    pub fn name(&self, number: u32) -> &str {
        slice(&self.text, &self.ends, number)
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

    fn add(&mut self, name: &str) -> u32 {
        let number = self.len() as u32;
        let Self { text, ends, numbers } = self;
        text.push_str(name);
        ends.push(text.len());
        numbers.insert_unique(hash(name), number, |&old| hash(slice(text, ends, old)));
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
fn hash(name: &str) -> u64 {
    FixedState::default().hash_one(name)
}

#[inline]
fn slice<'a>(text: &'a str, ends: &[usize], number: u32) -> &'a str {
    let number = number as usize;
    let start = number.checked_sub(1).map_or(0, |before| ends[before]);
    &text[start..ends[number]]
}
