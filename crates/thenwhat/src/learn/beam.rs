//! A beam search for patterns that explain a signal. A step may be added anywhere in a pattern,
//! so a long one is reached through whichever of its subsequences show first.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::chain::{Chain, Join, MAX_STEPS};
use super::code::{Code, DIRECT_BITS};
use super::signal::{Row, Signal, Sums};
use super::training::Training;
use crate::data::Event;
use crate::pattern::{Link, Pattern};

/// The last moment of a case to which a first step may be tied, where cases line up and where
/// they do not. There, "the 17th event" says nothing to a reader, and seldom holds on new cases.
const LAST_POSITION: usize = 100;
const LAST_UNALIGNED_POSITION: usize = 3;

/// A pattern, and the bits that it saves less its price.
#[derive(Clone)]
pub(super) struct Proposal {
    pub pattern: Pattern,
    pub merit: f64,
}

pub(super) fn best_first(proposals: &mut [Proposal]) {
    proposals.sort_by(|a, b| b.merit.total_cmp(&a.merit));
}

#[derive(Clone, Copy)]
pub(super) struct Beam<'a> {
    pub training: &'a Training<'a>,
    pub signal: &'a Signal,
    pub width: usize,
    /// How many more steps are tried after the last that helped.
    pub patience: usize,
    /// What a bit of a pattern's description weighs against a bit saved.
    pub price: f64,
}

struct Candidate {
    pattern: Pattern,
    merit: f64,
    sums: Sums,
    /// Rows among which are all that it covers.
    rows: Arc<Vec<Row>>,
}

impl Beam<'_> {
    /// Patterns grown from nothing, best first.
    pub fn propose(&self) -> Vec<Proposal> {
        let rows = Arc::new(self.signal.rows.clone());
        let mut first = self.grow(&Pattern::gapped([]), &rows).1;
        // Fixed positions get few places in the beam, or they would crowd out what grows better.
        first.extend(self.positioned(&rows).into_iter().take(self.width.div_ceil(3)));
        self.run(first, Vec::new())
    }

    /// Patterns a few edits away from `pattern`, best first.
    pub fn polish(&self, pattern: &Pattern) -> Vec<Proposal> {
        let rows = Arc::new(self.signal.rows.clone());
        let grown: Vec<_> = neighbours(pattern)
            .into_par_iter()
            .map(|near| (self.grow(&near, &rows), near))
            .collect();
        let (mut found, mut next) = (Vec::new(), Vec::new());
        for ((sums, children), pattern) in grown {
            found.push(Proposal { merit: self.merit(&pattern, sums), pattern });
            next.extend(children);
        }
        self.run(self.fittest(next), found)
    }

    fn merit(&self, pattern: &Pattern, sums: Sums) -> f64 {
        self.signal.gain(sums) - self.price * self.training.code.bits(pattern)
    }

    fn run(&self, mut beam: Vec<Candidate>, mut found: Vec<Proposal>) -> Vec<Proposal> {
        let mut best = found.iter().map(|proposal| proposal.merit).fold(f64::MIN, f64::max);
        let mut idle = 0;
        while !beam.is_empty() {
            let leader = beam.iter().map(|candidate| candidate.merit).fold(f64::MIN, f64::max);
            (best, idle) = if leader > best { (leader, 0) } else { (best, idle + 1) };
            found.extend(
                beam.iter()
                    .map(|next| Proposal { pattern: next.pattern.clone(), merit: next.merit }),
            );
            // While patterns occur almost everywhere they say little, so that is no time to give up.
            let is_young =
                |candidate: &Candidate| candidate.sums.weight > 0.9 * self.signal.weight();
            if idle >= self.patience && !(self.patience > 1 && beam.iter().all(is_young)) {
                break;
            }
            let growing =
                beam.par_iter().filter(|candidate| candidate.pattern.steps.len() < MAX_STEPS);
            beam = self.fittest(
                growing
                    .flat_map_iter(|parent| self.grow(&parent.pattern, &parent.rows).1)
                    .collect(),
            );
        }
        best_first(&mut found);
        let mut seen = HashSet::default();
        found.retain(|proposal| seen.insert(proposal.pattern.clone()));
        found
    }

    /// The best candidates that do not cover the same cases as a better one.
    fn fittest(&self, mut candidates: Vec<Candidate>) -> Vec<Candidate> {
        candidates.sort_by(|a, b| b.merit.total_cmp(&a.merit));
        let mut seen = HashSet::default();
        candidates.retain(|candidate| seen.insert(fingerprint(candidate.sums)));
        candidates.truncate(self.width);
        candidates
    }

    /// The sums of `pattern`, and its best growths by one step.
    fn grow(&self, pattern: &Pattern, rows: &[Row]) -> (Sums, Vec<Candidate>) {
        let Training { data, code, .. } = self.training;
        let chain = Chain::new(pattern, data.alphabet.len()).expect("the beam holds only chains");
        let growth = chain.grow(data, rows);
        let bits = code.bits(pattern);
        let mut best: Vec<(f64, _, Sums)> = Vec::with_capacity(self.width + 1);
        for (insertion, sums) in growth.insertions().filter(|_| pattern.steps.len() < MAX_STEPS) {
            let direct_bits = if insertion.join == Join::Loose { 0.0 } else { DIRECT_BITS };
            let merit = self.signal.gain(sums)
                - self.price * (bits + code.step_bits(insertion.event) + direct_bits);
            if best.get(self.width - 1).is_none_or(|last| merit > last.0)
                && !best.iter().any(|other| other.2 == sums && other.0 >= merit)
            {
                best.retain(|other| other.2 != sums);
                best.insert(
                    best.partition_point(|other| other.0 >= merit),
                    (merit, insertion, sums),
                );
                best.truncate(self.width);
            }
        }
        let sums = growth.covered.iter().map(|row| row.sums).sum();
        let rows = Arc::new(growth.covered);
        let children = best.into_iter().map(|(merit, insertion, sums)| Candidate {
            pattern: insertion.apply(pattern),
            merit,
            sums,
            rows: rows.clone(),
        });
        (sums, children.collect())
    }

    /// The best single events at a fixed position.
    fn positioned(&self, rows: &Arc<Vec<Row>>) -> Vec<Candidate> {
        let last = if self.training.is_aligned { LAST_POSITION } else { LAST_UNALIGNED_POSITION };
        let mut place_of: HashMap<Event, usize> = HashMap::default();
        let mut table: Vec<(Event, Vec<Sums>)> = Vec::new();
        for row in rows.iter() {
            for moment in self.training.data.sequence(row.case).moments().take(last) {
                for (index, &event) in moment.events.iter().enumerate() {
                    let place = *place_of.entry(event).or_insert_with(|| {
                        table.push((event, vec![Sums::default(); last]));
                        table.len() - 1
                    });
                    if !moment.events[..index].contains(&event) {
                        table[place].1[moment.rank] += row.sums;
                    }
                }
            }
        }
        let mut scored = Vec::new();
        for (event, by_position) in &table {
            for (position, &sums) in (1..).zip(by_position).filter(|(_, sums)| sums.weight > 0.0) {
                let gain =
                    self.signal.gain(sums) - self.price * self.training.code.step_bits(*event);
                if gain > 0.0 {
                    scored.push((
                        gain - self.price * Code::position_bits(position),
                        *event,
                        position,
                        sums,
                    ));
                }
            }
        }
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        let candidate = |&(merit, event, position, sums)| {
            let pattern = Pattern { position: Some(position), ..Pattern::gapped([event]) };
            Candidate { pattern, merit, sums, rows: rows.clone() }
        };
        scored.iter().take(self.width).map(candidate).collect()
    }
}

fn fingerprint(sums: Sums) -> [u32; 2] {
    [sums.gradient.to_bits(), sums.weight.to_bits()]
}

/// The steps of `pattern` as they are, without one of them, with one link changed, and all loose.
fn neighbours(pattern: &Pattern) -> Vec<Pattern> {
    let chain =
        Pattern { steps: pattern.steps.clone(), position: pattern.position, ..Pattern::gapped([]) };
    let mut near = vec![
        Pattern { position: None, ..chain.clone() },
        Pattern::gapped(pattern.events().copied()),
    ];
    for index in 0..chain.steps.len() {
        let mut shorter = chain.clone();
        shorter.steps.remove(index);
        let was_direct =
            shorter.steps.get_mut(index).map(|next| std::mem::replace(&mut next.link, Link::Later));
        if index == 0 {
            shorter.position = chain
                .position
                .filter(|_| was_direct == Some(Link::Next))
                .map(|position| position + 1);
        } else {
            let mut relinked = chain.clone();
            let link = &mut relinked.steps[index].link;
            *link = if *link == Link::Next { Link::Later } else { Link::Next };
            near.push(relinked);
        }
        near.push(shorter);
    }
    near.push(chain);
    near.sort();
    near.dedup();
    near
}
