//! Running the engines in turn, on no more cases than it takes.
//!
//! The engines see a working set of cases, which grows by those that refute their answers. What
//! does not fit some cases does not fit all, so a proof on the working set is a proof.

use super::cases::{Case, Cases, SHORTCUT};
use super::effort::{Effort, Spent};
use super::{Engine, Fit, Room, direct, sat};
use crate::data::Event;
use crate::oracle::{Word, infallible};
use crate::shrink::scan_to_base;

/// The cases of each kind that the working set starts with, and the most that it gains at a time.
const BATCH: usize = 500;
/// The work that each strategy is allowed at first, and how that grows with each round.
const FIRST_QUOTA: u64 = 3_000_000;
const GROWTH: u64 = 3;
/// Narrowing down a conflict may take twice the work of the proof, and this much more.
const CONFLICT_WORK: u64 = 300_000_000;

type Fitter = fn(&Cases, Room, &mut Effort) -> Result<Fit, Spent>;

/// An engine, and whether it tries short bases first or goes straight down.
#[derive(Clone, Copy)]
struct Strategy {
    fit: Fitter,
    deepens: bool,
}

impl Strategy {
    fn run(
        self,
        cases: &Cases,
        room: Room,
        effort: &mut Effort,
    ) -> Result<Option<Vec<Word>>, Spent> {
        let (mut each, mut stride, mut last_work) =
            (if self.deepens { 1 } else { room.each }, 1, 0);
        loop {
            let before = effort.done();
            match (self.fit)(cases, Room { each, ..room }, effort)? {
                Fit::Found(bases) => return Ok(Some(bases)),
                Fit::None => return Ok(None),
                Fit::NoneSoShort => {}
            }
            // Rounds should double in cost, so that the last one is most of it.
            let work = effort.done() - before;
            stride = if work < 2 * last_work { (2 * stride).min(each / 3).max(1) } else { stride };
            (each, last_work) = (each + stride, work);
        }
    }
}

/// The strategies, the latest winner first, and the working set.
#[derive(Clone)]
pub struct Portfolio<'a> {
    all: &'a Cases<'a>,
    working: Cases<'a>,
    strategies: Vec<Strategy>,
    /// Two cases that no number of bases can fit.
    clash: Option<[Case<'a>; 2]>,
}

impl<'a> Portfolio<'a> {
    pub fn new(all: &'a Cases, engine: Engine) -> Self {
        let direct = [true, false].map(|deepens| Strategy { fit: direct::fit, deepens });
        let sat = Strategy { fit: sat::fit, deepens: true };
        let strategies = match engine {
            Engine::Auto => vec![direct[0], direct[1], sat],
            Engine::Direct => direct.into(),
            Engine::Sat => vec![sat],
        };
        Self { all, working: all.first(BATCH, |_| true).collect(), strategies, clash: None }
    }

    /// Whether it is known that no number of bases fits.
    pub fn is_hopeless(&self) -> bool {
        self.clash.is_some()
    }

    /// Bases within `room` that fit all the cases, or `None` if there are none.
    pub fn fit(&mut self, room: Room, effort: &mut Effort) -> Result<Option<Vec<Word>>, Spent> {
        loop {
            if room.total == usize::MAX {
                self.clash = effort
                    .within(10 * SHORTCUT, |effort| self.working.clash(effort))
                    .unwrap_or(None);
            }
            let found = if self.is_hopeless() { None } else { self.race(room, effort)? };
            let Some(bases) = found else { return Ok(None) };
            let refuting: Vec<Case> = self.all.first(BATCH, |case| case.refutes(&bases)).collect();
            if refuting.is_empty() {
                assert!(self.all.confirm(&bases), "the engines agree with the reference matcher");
                return Ok(Some(bases));
            }
            self.working = self.working.iter().chain(refuting).collect();
        }
    }

    fn race(&mut self, room: Room, effort: &mut Effort) -> Result<Option<Vec<Word>>, Spent> {
        if let [only] = self.strategies[..] {
            return only.run(&self.working, room, effort);
        }
        let mut quota = FIRST_QUOTA;
        loop {
            for (index, strategy) in self.strategies.iter().enumerate() {
                if let Ok(answer) =
                    effort.within(quota, |effort| strategy.run(&self.working, room, effort))
                {
                    self.strategies[..=index].rotate_right(1);
                    return Ok(answer);
                }
                effort.spend(0)?;
            }
            quota = quota.saturating_mul(GROWTH);
        }
    }

    /// The numbers of a few cases that `bases` bases cannot fit, once that is proved of all.
    ///
    /// This is a shrink, whose test is the solver. A test that runs out of work keeps its cases.
    pub fn conflict(&self, bases: usize, effort: &mut Effort) -> Vec<usize> {
        let mut conflict: Vec<Case> =
            self.clash.map_or_else(|| self.working.iter().collect(), Vec::from);
        if self.clash.is_none() {
            effort.budget().report("narrowing down the conflict", 1.0);
            let (all, proof, mut racer) = (conflict, effort.done(), self.clone());
            let chosen =
                |word: &[Event]| word.iter().map(|index| all[index.index()]).collect::<Vec<_>>();
            let whole: Word = (0..all.len() as u32).map(Event).collect();
            let kept = effort.within(2 * proof + CONFLICT_WORK, |effort| {
                let mut conflicts = infallible(|word| {
                    racer.working = chosen(word).into_iter().collect();
                    let quota = proof + CONFLICT_WORK / 20;
                    matches!(
                        effort.within(quota, |effort| racer.race(Room::for_bases(bases), effort)),
                        Ok(None)
                    )
                });
                scan_to_base(&whole, &mut conflicts).unwrap_or(whole)
            });
            conflict = chosen(&kept);
        }
        let mut numbers: Vec<usize> = conflict.iter().map(|case| case.number).collect();
        numbers.sort_unstable();
        numbers
    }
}
