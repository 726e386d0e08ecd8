//! Subsequences of the input that hold no known cause, which is where a new one must be.
//!
//! If none of the maximal ones shows the failure, a monotone test has no further cause. When all
//! steps differ they are the complements of the causes' minimal hitting sets, and no proof can
//! skip one. When steps repeat, each occurrence of a cause has to be hit.

use foldhash::HashSet;
use rand::seq::SliceRandom;
use rand::{Rng, RngExt};

use super::{Places, word_at};
use crate::data::{Event, Sequence};
use crate::oracle::Word;
use crate::pattern::leftmost_embedding;

/// How many steps may be looked at in listing the avoiders: a fraction of a second's work.
const MAX_WORK: usize = 100_000_000;
/// What one look for a cause costs beyond its steps.
const OVERHEAD: usize = 20;

/// The known causes, and the steps of the input that could be part of one.
pub struct Avoiders<'a> {
    input: &'a [Event],
    causes: Vec<Word>,
    suspects: Places,
}

impl<'a> Avoiders<'a> {
    pub fn new(input: &'a [Event], causes: &[Places]) -> Self {
        let causes: Vec<Word> = causes.iter().map(|cause| word_at(input, cause)).collect();
        let events: HashSet<Event> = causes.iter().flatten().copied().collect();
        let places = 0..input.len() as u32;
        let suspects = places.filter(|&place| events.contains(&input[place as usize])).collect();
        Self { input, causes, suspects }
    }

    /// What to drop from the input for each maximal avoider, or `None` if there are over `limit`.
    pub fn all(&self, limit: usize) -> Option<Vec<Places>> {
        let cost = (self.suspects.len() + OVERHEAD) * self.causes.len();
        let (mut found, mut work) = (Vec::new(), 0);
        // Pinned steps may not be dropped: an earlier branch has covered that.
        let mut branches = vec![(Places::new(), Places::new())];
        while let Some((dropped, mut pinned)) = branches.pop() {
            work += cost * (dropped.len() + 1);
            if work > MAX_WORK || found.len() > limit {
                return None;
            }
            let Some(occurrence) = self.occurrence(&dropped) else {
                let is_vital = |place| self.occurrence(&without(&dropped, &[place])).is_some();
                if dropped.iter().copied().all(is_vital) {
                    found.push(dropped);
                }
                continue;
            };
            for place in occurrence {
                if !pinned.contains(&place) {
                    let mut dropped = dropped.clone();
                    dropped.insert(dropped.partition_point(|&other| other < place), place);
                    branches.push((dropped, pinned.clone()));
                    pinned.push(place);
                }
            }
        }
        (found.len() <= limit).then_some(found)
    }

    /// What to drop from the input for one avoider, chosen at random.
    pub fn sample(&self, rng: &mut impl Rng) -> Places {
        let mut kept = self.suspects.clone();
        let mut causes: Vec<&Word> = self.causes.iter().collect();
        causes.shuffle(rng);
        for cause in causes {
            // A cause advances to its next step only past a random place, and never to its end.
            let mut gates: Vec<usize> =
                cause.iter().skip(1).map(|_| rng.random_range(0..=self.input.len())).collect();
            gates.sort_unstable();
            gates.truncate(rng.random_range(0..=2 * gates.len()));
            let mut reached = 0;
            kept.retain(|&place| {
                if cause.get(reached) != Some(&self.input[place as usize]) {
                    return true;
                }
                let is_open = gates.get(reached).is_some_and(|&gate| gate <= place as usize);
                reached += usize::from(is_open);
                is_open
            });
        }
        without(&self.suspects, &kept)
    }

    /// Where some known cause still occurs once `dropped` are gone.
    fn occurrence(&self, dropped: &[u32]) -> Option<Places> {
        let places = without(&self.suspects, dropped);
        let word = word_at(self.input, &places);
        let found =
            self.causes.iter().find_map(|cause| leftmost_embedding(cause, Sequence::new(&word)));
        found.map(|indices| indices.into_iter().map(|index| places[index]).collect())
    }
}

/// The `places` that are not among `dropped`, which must be some of them, in order.
pub fn without(places: &[u32], dropped: &[u32]) -> Places {
    let mut dropped = dropped.iter().peekable();
    places.iter().filter(|place| dropped.next_if_eq(place).is_none()).copied().collect()
}
