//! The cases, each in a numbered slot, and the way from an id to its slot.

use std::hash::BuildHasher;
use std::hint::black_box;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use serde::{Deserialize, Serialize};

use super::case::{Case, Stage};
use super::machine::Word;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Roster {
    pub cases: Vec<Case>,
    /// The bits of each slot, end to end.
    words: Vec<Word>,
    width: usize,
    #[serde(skip)]
    free: Vec<u32>,
    #[serde(skip)]
    slots: HashTable<u32>,
    #[serde(skip)]
    hasher: RandomState,
}

impl Roster {
    /// Room for cases of `width` words of bits.
    pub fn new(width: usize) -> Self {
        Self { width, ..Self::default() }
    }

    /// Rebuilds what is not saved. Fails unless each case has `width` words of bits.
    pub fn restore(&mut self, width: usize) -> Option<()> {
        (self.width == width && self.words.len() == self.cases.len() * width).then(|| {
            for slot in 0..self.cases.len() {
                match &self.cases[slot] {
                    Case { is_listed: true, .. } => self.list(slot),
                    Case { stage: Stage::Vacant, .. } => self.free.push(slot as u32),
                    _ => {}
                }
            }
        })
    }

    /// How many ids are known.
    #[inline]
    pub fn listed(&self) -> usize {
        self.slots.len()
    }

    #[inline]
    pub fn get(&self, slot: usize) -> (&Case, &[Word]) {
        (&self.cases[slot], &self.words[slot * self.width..][..self.width])
    }

    #[inline]
    pub fn get_mut(&mut self, slot: usize) -> (&mut Case, &mut [Word]) {
        (&mut self.cases[slot], &mut self.words[slot * self.width..][..self.width])
    }

    /// The slot of `id`, which may well be the `guess`.
    #[inline]
    pub fn find(&self, id: &str, guess: Option<u32>) -> Option<usize> {
        let is_it = |&slot: &u32| {
            let case = &self.cases[slot as usize];
            case.id == id && case.is_listed
        };
        let search = || self.slots.find(self.hasher.hash_one(id), is_it).copied();
        guess.filter(is_it).or_else(search).map(|slot| slot as usize)
    }

    /// The likely slot of each id, with its case fetched. The cache misses of many overlap.
    pub fn guess<'a>(&self, ids: impl Iterator<Item = &'a str>) -> Vec<Option<u32>> {
        let hashes: Vec<_> = ids.map(|id| self.hasher.hash_one(id)).collect();
        let slots =
            Vec::from_iter(hashes.iter().map(|&hash| self.slots.find(hash, |_| true).copied()));
        for (case, words) in slots.iter().flatten().map(|&slot| self.get(slot as usize)) {
            black_box((case.id.len(), case.time, case.stage, words[0]));
        }
        slots
    }

    /// Puts a case in a slot, and lists its id if it says so.
    pub fn add(&mut self, case: Case) -> usize {
        let slot = self.free.pop().map_or(self.cases.len(), |slot| slot as usize);
        if slot == self.cases.len() {
            self.cases.push(case);
            self.words.resize(self.cases.len() * self.width, Word::default());
        } else {
            self.cases[slot] = case;
            self.get_mut(slot).1.fill(Word::default());
        }
        if self.cases[slot].is_listed {
            self.list(slot);
        }
        slot
    }

    /// Lets the id of a case stand for another.
    pub fn unlist(&mut self, slot: usize) {
        if std::mem::take(&mut self.cases[slot].is_listed) {
            let hash = self.hasher.hash_one(self.cases[slot].id.as_str());
            if let Ok(entry) = self.slots.find_entry(hash, |&other| other as usize == slot) {
                entry.remove();
            }
        }
    }

    /// Frees the slot of a case that is not listed.
    pub fn release(&mut self, slot: usize) {
        self.cases[slot] = Case::default();
        self.free.push(slot as u32);
    }

    fn list(&mut self, slot: usize) {
        let hash = |&slot: &u32| self.hasher.hash_one(self.cases[slot as usize].id.as_str());
        self.slots.insert_unique(hash(&(slot as u32)), slot as u32, hash);
    }
}
