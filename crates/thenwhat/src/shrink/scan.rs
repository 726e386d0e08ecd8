//! The scan: the published right-to-left Shrink, jumping over whole gaps.
//!
//! Each candidate is a prefix of the undecided steps, followed by the steps known to be needed.
//! So a step that needs an earlier one never loses it by accident. The unknown is the shortest
//! prefix that still fails, and its last step is the next needed one.

use std::rc::Rc;

use super::gaps::Gaps;
use super::pass::Pass;
use super::{Places, word_at};
use crate::data::Event;
use crate::oracle::{Asked, Oracle, Word};

/// Where misses may mislead, a step is kept once the chance that it could go is below this.
/// A mistake only leaves an extra step, which a later pass removes.
const DOUBT: f64 = 0.1;
/// Where misses may mislead, a run tells most when the cut is right with about this chance.
const NOISY_AIM: f64 = 0.42;

/// What it means that a candidate did not show the failure.
#[derive(Clone, Copy, PartialEq)]
pub enum Miss {
    /// It lacks a needed step.
    Certain,
    /// It may have been bad luck, which has this chance. Running it again tells more.
    Flaky(f64),
    /// The cut may have spoilt the input, which has this chance. Only another cut tells more.
    Spoilt(f64),
}

/// A scan in progress.
#[derive(Clone)]
pub struct Scan {
    /// The steps being shrunk. Cuts are indices into these.
    steps: Rc<[u32]>,
    /// The steps known to be needed, last first.
    needed: Places,
    gaps: Gaps,
    /// Where the undecided steps ended when the present gap was begun.
    end: usize,
    /// The lowest cut that is known to show the failure.
    shown: usize,
    /// The cuts below that which missed, ascending, with repeats.
    misses: Vec<usize>,
    cut: Option<usize>,
    miss: Miss,
    overturned: u32,
}

impl Scan {
    /// A scan of the `steps` of `input`, which show the failure.
    pub fn new(input: &[Event], steps: &[u32], miss: Miss) -> Self {
        let mut events = word_at(input, steps);
        events.sort_unstable();
        events.dedup();
        let mut scan = Self {
            steps: steps.into(),
            needed: Vec::new(),
            gaps: Gaps::new(steps.len(), events.len()),
            end: steps.len(),
            shown: steps.len(),
            misses: Vec::new(),
            cut: None,
            miss,
            overturned: 0,
        };
        scan.advance();
        scan
    }

    /// How many steps have been found to be needed.
    pub fn needed(&self) -> usize {
        self.needed.len()
    }

    /// The share of the steps that are decided.
    pub fn progress(&self) -> f64 {
        1.0 - self.shown as f64 / self.steps.len().max(1) as f64
    }

    /// Sets what further misses mean, and returns how many have proved misleading since the
    /// last call.
    pub fn revise(&mut self, miss: Miss) -> u32 {
        self.miss = miss;
        std::mem::take(&mut self.overturned)
    }

    /// The best candidate so far, with a `share` of the decided steps put back, from the left.
    pub fn widened(&self, share: f64) -> Places {
        self.cut_at(self.shown + ((self.steps.len() - self.shown) as f64 * share) as usize)
    }

    fn cut_at(&self, cut: usize) -> Places {
        let prefix = &self.steps[..cut];
        let rest = self.needed.iter().rev().filter(|&step| Some(step) > prefix.last());
        let mut places = Vec::with_capacity(cut + self.needed.len());
        places.extend_from_slice(prefix);
        places.extend(rest);
        places
    }

    /// Chooses the next cut, first keeping each step that is no longer in doubt.
    fn advance(&mut self) {
        self.cut = None;
        while self.shown > 0 {
            self.cut = self.best_cut();
            if self.cut.is_some() {
                return;
            }
            self.gaps.learn(self.shown, self.end);
            self.shown -= 1;
            self.needed.push(self.steps[self.shown]);
            self.end = self.shown;
            self.misses.clear();
        }
    }

    /// The cut whose answer tells most, or `None` if the step before `shown` is needed.
    fn best_cut(&self) -> Option<usize> {
        let lowest = match self.miss {
            Miss::Certain => self.misses.last().map_or(0, |missed| missed + 1),
            Miss::Flaky(_) | Miss::Spoilt(_) => 0,
        };
        let is_open =
            |cut: &usize| matches!(self.miss, Miss::Flaky(_)) || !self.misses.contains(cut);
        let highest = (lowest..self.shown).rfind(is_open)?;
        let belief = self.belief();
        let total = belief(self.shown);
        let aim = match self.miss {
            Miss::Certain => total / 2.0,
            Miss::Flaky(luck) | Miss::Spoilt(luck) => {
                // The misses must speak too. A forecast alone would learn from its own guesses.
                let by_luck = luck.powi(self.misses.len() as i32);
                if by_luck <= DOUBT && belief(highest) <= DOUBT * total {
                    return None;
                }
                NOISY_AIM * total
            }
        };
        let (mut low, mut high) = (lowest, highest);
        while low < high {
            let middle = low.midpoint(high);
            if belief(middle) < aim { low = middle + 1 } else { high = middle }
        }
        let around = [(lowest..high).rfind(is_open), (high..=highest).find(is_open)];
        let error = |cut| (belief(cut) - aim).abs();
        around.into_iter().flatten().min_by(|&a, &b| error(a).total_cmp(&error(b)))
    }

    /// The unscaled chance, given the misses, that a cut keeps every needed step.
    fn belief(&self) -> impl Fn(usize) -> f64 {
        let prior = |cut| self.gaps.can_cut(cut, self.end);
        let (misses, luck) = match self.miss {
            Miss::Certain => (&self.misses[self.misses.len().saturating_sub(1)..], 0.0),
            Miss::Flaky(luck) | Miss::Spoilt(luck) => (&self.misses[..], luck),
        };
        // The misses divide the cuts into stretches. A stretch is discounted once for each miss
        // above it. `starts` has the prior and the belief that lie below each.
        let discount = move |stretch: usize| luck.powi((misses.len() - stretch) as i32);
        let mut starts = vec![(0.0, 0.0)];
        for (stretch, &missed) in misses.iter().enumerate() {
            let (prior_below, belief_below) = starts[stretch];
            let reachable = match self.miss {
                Miss::Spoilt(_) => missed.checked_sub(1).map_or(0.0, prior),
                Miss::Certain | Miss::Flaky(_) => prior(missed),
            };
            starts.push((
                prior(missed),
                belief_below + discount(stretch) * (reachable - prior_below),
            ));
        }
        move |cut| {
            let stretch = misses.partition_point(|&missed| missed <= cut);
            let (prior_below, belief_below) = starts[stretch];
            belief_below + discount(stretch) * (prior(cut) - prior_below)
        }
    }
}

impl Pass for Scan {
    const HIT_RATE: f64 = 0.5;

    fn candidate(&self) -> Option<Places> {
        self.cut.map(|cut| self.cut_at(cut))
    }

    fn record(&mut self, shows: bool) {
        let Some(cut) = self.cut else { return };
        let below = self.misses.partition_point(|&missed| missed < cut);
        if shows {
            self.shown = cut;
            self.overturned += self.misses.drain(below..).len() as u32;
        } else {
            self.misses.insert(below, cut);
        }
        self.advance();
    }
}

/// A minimal subsequence of `word` that `oracle` accepts, if it is steady and monotone and
/// accepts `word`.
pub fn scan_to_base<O: Oracle>(word: &[Event], oracle: &mut O) -> Asked<Word, O> {
    let steps: Places = (0..word.len() as u32).collect();
    let mut scan = Scan::new(word, &steps, Miss::Certain);
    while let Some(candidate) = scan.candidate() {
        scan.record(oracle.ask(&word_at(word, &candidate))?);
    }
    Ok(word_at(word, &scan.cut_at(0)))
}
