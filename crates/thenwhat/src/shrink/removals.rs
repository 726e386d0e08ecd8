//! Passes that try removing given groups of steps: each step alone, or steps that go together.

use std::rc::Rc;

use super::Places;
use super::pass::Pass;
use super::role::Role;

/// How far apart, among the steps that are left, the ends of a pair or a triple may be.
const PAIR_REACH: usize = 12;
const TRIPLE_REACH: usize = 5;

/// Tries removing each of some groups in turn.
#[derive(Clone)]
pub struct Removals {
    steps: Places,
    groups: Rc<[Places]>,
    next: usize,
    /// How many more misses end the pass, while nothing has been removed.
    patience: usize,
}

impl Removals {
    fn new(steps: &[u32], groups: Vec<Places>, patience: usize) -> Self {
        Self { steps: steps.to_vec(), groups: groups.into(), next: 0, patience }
    }

    /// Each step alone, from the last to the first.
    pub fn singles(steps: &[u32]) -> Self {
        Self::new(steps, steps.iter().rev().map(|&step| vec![step]).collect(), usize::MAX)
    }

    /// Each step that looks like a second half, with the likeliest first halves.
    pub fn brackets(steps: &[u32], role: impl Fn(u32) -> Role) -> Self {
        let (mut openers, mut unclosed, mut groups) = (Vec::new(), Vec::new(), Vec::new());
        for (index, &step) in steps.iter().enumerate() {
            match role(step) {
                Role::Plain => {}
                Role::Opens => {
                    openers.push(index);
                    unclosed.push(index);
                }
                Role::Closes => {
                    let nested = unclosed.pop();
                    let partners = nested.iter().chain(openers.iter().rev().take(2));
                    groups.extend(partners.map(|&opener| vec![steps[opener], step]));
                    groups.extend(nested.map(|opener| steps[opener..=index].to_vec()));
                }
            }
        }
        Self::new(steps, groups, usize::MAX)
    }

    /// Pairs, triples and runs of four, the likeliest first.
    pub fn neighbours(steps: &[u32], patience: usize) -> Self {
        let count = if patience == 0 { 0 } else { steps.len() };
        let mut groups = Vec::new();
        for first in 0..count {
            for last in first + 1..count.min(first + PAIR_REACH + 1) {
                groups.push(vec![first, last]);
                if last - first <= TRIPLE_REACH {
                    groups.extend((first + 1..last).map(|middle| vec![first, middle, last]));
                }
            }
            groups.extend((first + 4 <= count).then(|| (first..first + 4).collect()));
        }
        groups.extend((count > PAIR_REACH + 1).then(|| vec![0, count - 1]));
        // Within a kind, the tightest in the input go first. Likelier kinds get more turns.
        let kind =
            |group: &Vec<usize>| (group.len(), group[group.len() - 1] + 1 - group[0] - group.len());
        groups.sort_by_key(|group| (kind(group), steps[group[group.len() - 1]] - steps[group[0]]));
        let mut turns = Vec::new();
        for of_kind in groups.chunk_by(|a, b| kind(a) == kind(b)) {
            let (len, skipped) = kind(&of_kind[0]);
            let wait = (2 * len - 3) * (1 + skipped.min(PAIR_REACH).pow(2));
            turns.extend((1..).map(|rank| rank * wait).zip(of_kind));
        }
        turns.sort_by_key(|&(turn, _)| turn);
        let places =
            |(_, group): (_, &Vec<usize>)| group.iter().map(|&index| steps[index]).collect();
        Self::new(steps, turns.into_iter().map(places).collect(), patience)
    }

    /// The group that the candidate lacks.
    pub fn group(&self) -> &[u32] {
        &self.groups[self.next]
    }

    /// The share of the groups that have been tried.
    pub fn progress(&self) -> f64 {
        self.next as f64 / self.groups.len().max(1) as f64
    }
}

impl Pass for Removals {
    const HIT_RATE: f64 = 0.02;

    fn candidate(&self) -> Option<Places> {
        let group = self.groups.get(self.next).filter(|_| self.patience > 0)?;
        Some(self.steps.iter().copied().filter(|step| group.binary_search(step).is_err()).collect())
    }

    fn record(&mut self, shows: bool) {
        if shows && let Some(rest) = self.candidate() {
            self.steps = rest;
            self.patience = usize::MAX;
        }
        self.patience = self.patience.saturating_sub(1);
        let is_whole =
            |group: &Places| group.iter().all(|step| self.steps.binary_search(step).is_ok());
        self.next += 1;
        self.next +=
            self.groups.iter().skip(self.next).take_while(|group| !is_whole(group)).count();
    }
}
