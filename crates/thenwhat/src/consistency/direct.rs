//! The direct search, which grows a base from the left with a cursor in each case.
//!
//! If k bases cover the positives, one of them covers a k-th. So the search lists the bases that
//! do and are in no negative, and goes on with the positives that each of them leaves.

use std::cmp::Reverse;

use foldhash::HashSet;

use super::cases::{Case, Cases};
use super::effort::{Effort, Spent};
use super::lessons::{Cursor, Lessons, PER_STATE, Reason};
use super::outlook::{GUIDES, Outlook};
use super::{Fit, Room};
use crate::data::Event;
use crate::oracle::Word;

/// The work of moving a cursor, and of making a node, beyond that of the events passed.
const STEP_WORK: usize = 4;
const NODE_WORK: usize = 100 + 10 * PER_STATE;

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

/// A prefix whose extensions are being tried.
struct Frame {
    node: Node,
    /// Those that are left, the most promising last.
    children: Vec<Node>,
    /// Why those that were tried lead to nothing more.
    reason: Reason,
}

/// A prefix, known by its length and last event.
struct Node {
    len: usize,
    last: Option<Event>,
    positives: Vec<Cursor>,
    negatives: Vec<Cursor>,
    /// The negatives that have ruled out positives at this event.
    blamed: Vec<u32>,
}

/// The listing of the bases that cover enough of the positives.
struct Walk<'a> {
    positives: &'a [Case<'a>],
    negatives: &'a [Case<'a>],
    outlooks: Vec<Vec<Outlook>>,
    room: Room,
    /// The fewest positives that a base must cover.
    quorum: usize,
    lessons: Lessons,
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
        let (lessons, found) = Default::default();
        Ok(Self { positives, negatives, outlooks, room, quorum, lessons, found, was_cut: false })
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
            blamed: Vec::new(),
        };
        let (mut stack, mut next) = (Vec::<Frame>::new(), Some(root));
        loop {
            let (node, mut reason) = if let Some(mut node) = next.take() {
                effort.spend(NODE_WORK + STEP_WORK * (node.negatives.len() + self.found.len()))?;
                if let Some(reason) = self.dead_end(&mut node) {
                    (node, reason)
                } else if node.negatives.is_empty() {
                    let path = stack.iter().map(|frame| &frame.node).chain([&node]);
                    self.accept(path.filter_map(|node| node.last).collect(), &node.positives);
                    if node.positives.len() == self.positives.len() {
                        return Ok(());
                    }
                    let least_len = self.price(node.len);
                    (node, Reason { least_len, ..Reason::default() })
                } else {
                    let mut children = self.children(&node, effort)?;
                    next = children.pop();
                    stack.push(Frame { node, children, reason: Reason::default() });
                    continue;
                }
            } else {
                let Some(Frame { node, mut reason, .. }) = stack.pop() else { return Ok(()) };
                effort.spend(STEP_WORK * (node.positives.len() + 4 * reason.negatives.len()))?;
                self.lessons.learn(&mut reason, &node.positives, &node.negatives);
                (node, reason)
            };
            if let Some(parent) = stack.last_mut() {
                reason.negatives.extend(node.blamed);
                parent.reason.absorb(reason);
                next = parent.children.pop();
            }
        }
    }

    /// What a base of `len` events counts for. Without a limit on the total, lengths are all alike.
    fn price(&self, len: usize) -> usize {
        if self.room.total == usize::MAX { 0 } else { len }
    }

    fn outlook(&self, negative: &Cursor) -> &Outlook {
        &self.outlooks[negative.case as usize][negative.place as usize]
    }

    /// Why `node` leads to no base worth having, if that is plain.
    fn dead_end(&mut self, node: &mut Node) -> Option<Reason> {
        self.drop_lost_positives(node);
        if node.positives.len() < self.quorum {
            return Some(Reason::default());
        }
        let covers_no_less = |known: &&Candidate| {
            known.count >= node.positives.len()
                && node.positives.iter().all(|cursor| known.covers[cursor.case as usize])
        };
        let rivals = self.found.iter().filter(covers_no_less);
        // The length from which a base is of no use.
        let useless = rivals
            .map(|known| self.price(known.base.len()))
            .fold(self.room.total.saturating_add(1), usize::min);
        if let Some(reason) = self.too_long(node, useless) {
            return Some(reason);
        }
        if let Some(reason) = self.too_long(node, self.room.each.saturating_add(1)) {
            self.was_cut = true;
            return Some(reason);
        }
        self.lessons.recall(node.len, &node.positives, &node.negatives)
    }

    /// Drops each guide whose rest is in the rest of a negative, since no base can cover it now.
    fn drop_lost_positives(&self, node: &mut Node) {
        for negative in &node.negatives {
            let Outlook { guides, .. } = self.outlook(negative);
            let is_lost = |cursor: &Cursor| {
                guides.get(cursor.case as usize).is_some_and(|&from| cursor.place >= from)
            };
            if node.positives.iter().take(GUIDES).any(is_lost) {
                node.positives.retain(|cursor| !is_lost(cursor));
                node.blamed.push(negative.case);
                if node.positives.len() < self.quorum {
                    return;
                }
            }
        }
    }

    /// Why no base that begins with `node` has fewer than `limit` events, if that is plain.
    fn too_long(&self, node: &Node, limit: usize) -> Option<Reason> {
        if limit == usize::MAX {
            return None;
        } else if node.len >= limit {
            return Some(Reason { negatives: Vec::new(), least_len: limit });
        }
        node.negatives.iter().find_map(|negative| {
            let least_len = limit.saturating_sub(self.outlook(negative).universal as usize + 1);
            (node.len >= least_len).then(|| Reason { negatives: vec![negative.case], least_len })
        })
    }

    fn accept(&mut self, base: Word, positives: &[Cursor]) {
        let mut covers = vec![false; self.positives.len()];
        positives.iter().for_each(|cursor| covers[cursor.case as usize] = true);
        let price = self.price(base.len());
        let is_worse = |known: &Candidate| {
            known.base.len() >= price
                && known.covers.iter().zip(&covers).all(|(&theirs, &ours)| ours || !theirs)
        };
        self.found.retain(|known| !is_worse(known));
        self.found.push(Candidate { base, covers, count: positives.len() });
    }

    /// The extensions of `node` by one event that keep a quorum, the most promising last.
    fn children(&self, node: &Node, effort: &mut Effort) -> Result<Vec<Node>, Spent> {
        let mut children = Vec::new();
        for event in self.next_events(node, effort)? {
            children.extend(self.child(node, event, effort)?);
        }
        children.sort_by(|a, b| a.0.total_cmp(&b.0));
        Ok(children.into_iter().map(|(_, child)| child).collect())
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
        let (len, blamed) = (node.len + 1, Vec::new());
        Ok(Some((promise, Node { len, last: Some(event), positives, negatives, blamed })))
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
