//! What the direct search has learnt from prefixes that led nowhere.
//!
//! A dead end is usually the work of a few negative cases. Any later prefix that is at the same
//! places in the positives, and no further on in those few, is a dead end too. This is the clause
//! learning of SAT solvers, and it spares the search the same failure under each earlier choice.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::quality::FixedState;

/// The most lessons for the same places in the positives. The one that was used longest ago goes.
pub const PER_STATE: usize = 32;
/// The most memory, in bytes, and about what a lesson takes beside its cursors.
const MAX_BYTES: usize = 300 << 20;
const LESSON_BYTES: usize = 200;

/// A case that contains the prefix, and the place just after its leftmost span.
#[derive(Clone, Copy, Hash)]
pub struct Cursor {
    pub case: u32,
    pub place: u32,
}

/// Why a prefix leads to nothing new.
#[derive(Default)]
pub struct Reason {
    /// The negative cases that are to blame.
    pub negatives: Vec<u32>,
    /// The reason does not hold for a prefix that is shorter than this.
    pub least_len: usize,
}

impl Reason {
    /// Adds the reason of a prefix that is one event longer.
    pub fn absorb(&mut self, other: Reason) {
        self.negatives.extend(other.negatives);
        self.least_len = self.least_len.max(other.least_len.saturating_sub(1));
    }
}

struct Lesson {
    negatives: Box<[Cursor]>,
    least_len: usize,
}

/// The lessons, by a 128-bit hash of the cursors in the positives, the latest to be used last.
#[derive(Default)]
pub struct Lessons {
    by_state: HashMap<[u64; 2], Vec<Lesson>>,
    bytes: usize,
}

impl Lessons {
    /// Why a prefix of `len` events with these cursors leads nowhere, if that is known.
    pub fn recall(
        &mut self,
        len: usize,
        positives: &[Cursor],
        negatives: &[Cursor],
    ) -> Option<Reason> {
        let is_behind = |known: &Cursor| {
            find(negatives, known.case).is_some_and(|own| own.place <= known.place)
        };
        let lessons = self.by_state.get_mut(&key(positives))?;
        let index = lessons.iter().rposition(|lesson| {
            lesson.least_len <= len && lesson.negatives.iter().all(is_behind)
        })?;
        lessons[index..].rotate_left(1);
        let Lesson { negatives, least_len } = lessons.last()?;
        Some(Reason {
            negatives: negatives.iter().map(|it| it.case).collect(),
            least_len: *least_len,
        })
    }

    /// Remembers the `reason` of the prefix with these cursors, and takes the repeats out of it.
    pub fn learn(&mut self, reason: &mut Reason, positives: &[Cursor], negatives: &[Cursor]) {
        reason.negatives.sort_unstable();
        reason.negatives.dedup();
        if self.bytes > MAX_BYTES {
            *self = Self::default();
        }
        let cursors = reason.negatives.iter().filter_map(|&case| find(negatives, case));
        let lesson = Lesson { negatives: cursors.collect(), least_len: reason.least_len };
        let size = |lesson: &Lesson| LESSON_BYTES + size_of_val(&*lesson.negatives);
        let lessons = self.by_state.entry(key(positives)).or_default();
        if lessons.len() == PER_STATE {
            self.bytes -= size(&lessons.remove(0));
        }
        self.bytes += size(&lesson);
        lessons.push(lesson);
    }
}

fn key(positives: &[Cursor]) -> [u64; 2] {
    [1, 2].map(|seed| FixedState::with_seed(seed).hash_one(positives))
}

/// The cursor of `case` among `cursors`, which are in the order of their cases.
fn find(cursors: &[Cursor], case: u32) -> Option<Cursor> {
    cursors.binary_search_by_key(&case, |cursor| cursor.case).ok().map(|index| cursors[index])
}
