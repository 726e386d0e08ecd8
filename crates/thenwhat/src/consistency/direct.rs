//! The direct search, which grows a base from the left with a cursor in each case.
//!
//! If k bases cover the positives, one of them covers a k-th. So the search lists the bases that
//! do and are in no negative, and goes on with the positives that each of them leaves.

use std::cmp::Reverse;
use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use foldhash::{HashMap, HashSet};

use super::cases::{Case, Cases};
use super::effort::{Effort, Spent};
use super::outlook::{GUIDES, Outlook};
use super::{Fit, Room};
use crate::data::Event;
use crate::oracle::Word;

/// The most states that are remembered, at about 50 bytes each.
const MAX_VISITED: usize = 3_000_000;
/// The work of moving a cursor, and of making a node, beyond that of the events passed.
const STEP_WORK: usize = 4;
const NODE_WORK: usize = 100;

/// Looks for bases within `room` that fit `cases`.
pub fn fit(cases: &Cases, room: Room, effort: &mut Effort) -> Result<Fit, Spent> {
    cover(&cases.positives, &cases.negatives, room, effort)
}

fn cover(
    positives: &[Case],
    negatives: &[Case],
    room: Room,
    effort: &mut Effort,
) -> Result<Fit, Spent> {
    if positives.is_empty() {
        return Ok(Fit::Found(Vec::new()));
    }
    let mut walk = Walk::new(positives, negatives, room, effort)?;
    walk.run(effort)?;
    let Walk { mut found, mut was_cut, .. } = walk;
    found.sort_by_key(|candidate| (Reverse(candidate.count), candidate.base.len()));
    for Candidate { base, covers, .. } in found {
        let left = positives.iter().zip(covers).filter(|(_, is_covered)| !is_covered);
        let left: Vec<Case> = left.map(|(case, _)| *case).collect();
        let total = if room.total == usize::MAX { room.total } else { room.total - base.len() };
        match cover(&left, negatives, Room { bases: room.bases - 1, total, ..room }, effort)? {
            Fit::Found(mut bases) => {
                bases.push(base);
                return Ok(Fit::Found(bases));
            }
            Fit::NoneSoShort => was_cut = true,
            Fit::None => {}
        }
    }
    Ok(if was_cut { Fit::NoneSoShort } else { Fit::None })
}

/// A base that is in no negative.
struct Candidate {
    base: Word,
    /// Whether it is in each positive, and in how many.
    covers: Vec<bool>,
    count: usize,
}

/// A case that contains the prefix, and the place just after its leftmost span.
#[derive(Clone, Copy, Hash)]
struct Cursor {
    case: u32,
    place: u32,
}

/// A prefix, known by its length and last event.
struct Node {
    len: usize,
    last: Option<Event>,
    positives: Vec<Cursor>,
    negatives: Vec<Cursor>,
}

/// The listing of the bases that cover enough of the positives.
struct Walk<'a> {
    positives: &'a [Case<'a>],
    negatives: &'a [Case<'a>],
    outlooks: Vec<Vec<Outlook>>,
    room: Room,
    /// The fewest positives that a base must cover.
    quorum: usize,
    /// The shortest prefix that has led to each state, by a 128-bit hash of its cursors.
    visited: HashMap<[u64; 2], usize>,
    found: Vec<Candidate>,
    /// Whether the limit on the length of each base has ruled anything out.
    was_cut: bool,
}

impl<'a> Walk<'a> {
    fn new(
        positives: &'a [Case],
        negatives: &'a [Case],
        room: Room,
        effort: &mut Effort,
    ) -> Result<Self, Spent> {
        effort.spend(
            positives.iter().chain(negatives).map(|case| 2 * GUIDES * (case.len() + 1)).sum(),
        )?;
        let (outlooks, quorum) =
            (Outlook::table(positives, negatives), positives.len().div_ceil(room.bases));
        let (visited, found) = Default::default();
        Ok(Self { positives, negatives, outlooks, room, quorum, visited, found, was_cut: false })
    }

    fn run(&mut self, effort: &mut Effort) -> Result<(), Spent> {
        let starts = |cases: &[Case]| {
            (0..cases.len() as u32).map(|case| Cursor { case, place: 0 }).collect()
        };
        let root = Node {
            len: 0,
            last: None,
            positives: starts(self.positives),
            negatives: starts(self.negatives),
        };
        let (mut stack, mut prefix) = (vec![root], Word::new());
        while let Some(mut node) = stack.pop() {
            prefix.truncate(node.len.saturating_sub(1));
            prefix.extend(node.last);
            effort.spend(NODE_WORK + STEP_WORK * (node.negatives.len() + self.found.len()))?;
            if !self.is_promising(&mut node) {
                continue;
            } else if node.negatives.is_empty() {
                self.accept(&prefix, &node.positives);
                if node.positives.len() == self.positives.len() {
                    break;
                }
                continue;
            }
            let mut children = Vec::new();
            for event in self.next_events(&node, effort)? {
                children.extend(self.child(&node, event, effort)?);
            }
            children.sort_by(|a, b| a.0.total_cmp(&b.0));
            stack.extend(children.into_iter().map(|(_, child)| child));
        }
        Ok(())
    }

    /// Whether `node` may lead to a base worth having. Drops the positives that none can cover.
    fn is_promising(&mut self, node: &mut Node) -> bool {
        let outlook_of =
            |cursor: &Cursor| self.outlooks[cursor.case as usize][cursor.place as usize];
        let outlook = node.negatives.iter().map(outlook_of).fold(Outlook::EMPTY, Outlook::and);
        node.positives.retain(|cursor| {
            outlook.guides.get(cursor.case as usize).is_none_or(|&from| cursor.place < from)
        });
        let least = node.len + outlook.universal as usize + usize::from(!node.negatives.is_empty());
        let is_better = |known: &Candidate| {
            (known.base.len() <= least || self.room.total == usize::MAX)
                && known.count >= node.positives.len()
                && node.positives.iter().all(|cursor| known.covers[cursor.case as usize])
        };
        if node.positives.len() < self.quorum
            || least > self.room.total
            || self.found.iter().any(is_better)
        {
            return false;
        } else if least > self.room.each {
            self.was_cut = true;
            return false;
        }
        let key = [1, 2]
            .map(|seed| FixedState::with_seed(seed).hash_one((&node.positives, &node.negatives)));
        let is_unlimited = self.room.each.min(self.room.total) == usize::MAX;
        let is_new = self.visited.get(&key).is_none_or(|&len| node.len < len && !is_unlimited);
        if is_new && self.visited.len() < MAX_VISITED {
            self.visited.insert(key, node.len);
        }
        is_new
    }

    fn accept(&mut self, base: &[Event], positives: &[Cursor]) {
        let mut covers = vec![false; self.positives.len()];
        positives.iter().for_each(|cursor| covers[cursor.case as usize] = true);
        let is_worse = |known: &Candidate| {
            (known.base.len() >= base.len() || self.room.total == usize::MAX)
                && known.covers.iter().zip(&covers).all(|(&theirs, &ours)| ours || !theirs)
        };
        self.found.retain(|known| !is_worse(known));
        self.found.push(Candidate { base: base.to_vec(), covers, count: positives.len() });
    }

    /// The events that may keep a quorum: such an event is in one of any so many positives.
    fn next_events(&self, node: &Node, effort: &mut Effort) -> Result<Word, Spent> {
        let mut events = HashSet::default();
        for cursor in &node.positives[..=node.positives.len() - self.quorum] {
            let rest =
                &self.positives[cursor.case as usize].sequence.events[cursor.place as usize..];
            effort.spend(2 * rest.len())?;
            events.extend(rest.iter().copied());
        }
        let mut events: Word = events.into_iter().collect();
        events.sort_unstable_by_key(|&event| Reverse(event));
        Ok(events)
    }

    /// The node after `event`, with how much further that takes the negatives than the positives.
    fn child(
        &self,
        node: &Node,
        event: Event,
        effort: &mut Effort,
    ) -> Result<Option<(f64, Node)>, Spent> {
        let spare = node.positives.len() - self.quorum;
        let (positives, cost) = advance(self.positives, &node.positives, event, spare);
        effort.spend(cost + STEP_WORK * positives.len())?;
        if positives.len() < self.quorum {
            return Ok(None);
        }
        let (negatives, gain) = advance(self.negatives, &node.negatives, event, usize::MAX);
        effort.spend(gain + STEP_WORK * negatives.len())?;
        let promise =
            gain as f64 / node.negatives.len() as f64 / (cost as f64 / node.positives.len() as f64);
        Ok(Some((promise, Node { len: node.len + 1, last: Some(event), positives, negatives })))
    }
}

/// The `cursors` moved past `event`, and the events passed. Gives up on losing more than `spare`.
fn advance(cases: &[Case], cursors: &[Cursor], event: Event, spare: usize) -> (Vec<Cursor>, usize) {
    let (mut moved, mut passed) = (Vec::with_capacity(cursors.len()), 0);
    for (index, cursor) in cursors.iter().enumerate() {
        let (case, from) = (&cases[cursor.case as usize], cursor.place as usize);
        let after = case.after(from, event);
        passed += after.unwrap_or(case.len() + 1) - from;
        match after {
            Some(place) => moved.push(Cursor { place: place as u32, ..*cursor }),
            None if index - moved.len() >= spare => break,
            None => {}
        }
    }
    (moved, passed)
}
