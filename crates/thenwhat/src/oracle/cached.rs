//! Remembering an oracle's answers.

use std::hash::{BuildHasher, Hasher};

use foldhash::quality::FixedState;
use foldhash::{HashMap, HashSet};

use super::{Asked, Oracle, Word};
use crate::data::Event;

/// How often one word was answered each way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// Runs that showed the outcome.
    pub shows: u32,
    /// Runs that did not.
    pub misses: u32,
}

#[derive(Default)]
struct Record {
    tally: Tally,
    /// An answer that was fetched ahead of need. It stays out of the tally until it is asked
    /// for, so that running ahead never changes what an algorithm sees.
    ahead: Option<bool>,
}

/// An oracle that runs once for each distinct word, unless told to run again.
///
/// Words are remembered by a 128-bit hash, so memory does not grow with their length.
pub struct Cached<O> {
    oracle: O,
    records: HashMap<Key, Record>,
}

type Key = [u64; 2];

impl<O: Oracle> Cached<O> {
    /// Starts with nothing remembered.
    pub fn new(oracle: O) -> Self {
        Self { oracle, records: HashMap::default() }
    }

    /// The oracle behind the cache.
    pub fn inner(&self) -> &O {
        &self.oracle
    }

    /// Runs `word` for as long as `wants_more` says so, given the tally before this call and
    /// the tally now. Returns those two tallies.
    pub fn ask_while(
        &mut self,
        word: &[Event],
        mut wants_more: impl FnMut(Tally, Tally) -> bool,
    ) -> Asked<(Tally, Tally), O> {
        let record = self.records.entry(key(word)).or_default();
        let before = record.tally;
        while wants_more(before, record.tally) {
            match record.ahead.take().map_or_else(|| self.oracle.ask(word), Ok)? {
                true => record.tally.shows += 1,
                false => record.tally.misses += 1,
            }
        }
        Ok((before, record.tally))
    }

    /// Runs `word` once more, whatever is remembered of it.
    pub fn ask_again(&mut self, word: &[Event]) -> Asked<bool, O> {
        let (before, after) = self.ask_while(word, |before, now| before == now)?;
        Ok(after.shows > before.shows)
    }

    /// If the first of `words` is new, runs it beside as many of the other new ones as the
    /// oracle can take at once. Does nothing for an oracle that takes one at a time.
    pub fn fetch_ahead(&mut self, words: impl IntoIterator<Item = Word>) -> Asked<(), O> {
        let width = self.oracle.width();
        if width == 1 {
            return Ok(());
        }
        let (mut seen, mut keys, mut batch) = (HashSet::default(), Vec::new(), Vec::new());
        for word in words.into_iter().take(4 * width) {
            let key = key(&word);
            if !self.records.contains_key(&key) && seen.insert(key) {
                keys.push(key);
                batch.push(word);
            }
            if batch.is_empty() || batch.len() == width {
                break;
            }
        }
        for (key, answer) in keys.into_iter().zip(self.oracle.ask_all(&batch)?) {
            self.records.entry(key).or_default().ahead = Some(answer);
        }
        Ok(())
    }
}

impl<O: Oracle> Oracle for Cached<O> {
    type Error = O::Error;

    fn ask(&mut self, word: &[Event]) -> Asked<bool, O> {
        let (_, tally) = self.ask_while(word, |_, now| now == Tally::default())?;
        Ok(tally.shows > 0)
    }

    fn keep(&mut self, best: &[Event]) {
        self.oracle.keep(best);
    }

    fn text(&self, event: Event) -> String {
        self.oracle.text(event)
    }
}

fn key(word: &[Event]) -> Key {
    let mut hashers = [1, 2].map(|seed| FixedState::with_seed(seed).build_hasher());
    let mut feed = |events: &[Event]| {
        let block = events.iter().fold(0, |block, event| block << 32 | u128::from(event.0));
        hashers.iter_mut().for_each(|hasher| hasher.write_u128(block));
    };
    let (blocks, rest) = word.as_chunks::<4>();
    blocks.iter().for_each(|block| feed(block));
    feed(rest);
    hashers.map(|mut hasher| {
        hasher.write_usize(word.len());
        hasher.finish()
    })
}
