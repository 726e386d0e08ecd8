//! The order of the passes, and what is done when the test breaks their assumptions.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::avoiders::{Avoiders, without};
use super::judge::{Care, Judge};
use super::pass::{Pass, likely_candidates};
use super::removals::Removals;
use super::scan::{Miss, Scan};
use super::{Algorithm, Ending, Options, Places, Shrunk, word_at};
use crate::budget::Budget;
use crate::data::Event;
use crate::oracle::{Asked, Oracle, Stop, embeds};

/// The scan's assumptions are checked each time that it has kept this many more steps.
const AUDIT_INTERVAL: usize = 11;
const FLAKY_AUDIT_INTERVAL: usize = 3;
/// After this many misses in a row, the best result is run again in case it showed by chance.
const DROUGHT: u32 = 8;
/// Each round of repeats exposes a flaky test with a chance of at least 3 in 4.
const FLAKINESS_ROUNDS: usize = 4;
/// On this few steps, trying each one alone is cheaper than a second scan.
const SHORT: usize = 16;
/// Two steps look like a pair if they are this many times closer than the others are.
const TWIN_RATIO: usize = 10;
/// Steps this close may be a group rather than a step and its need, and earn this many more tries.
const CLOSE: usize = 3;
const CLOSE_PATIENCE: usize = 11;
/// How many random candidates are searched for a further cause when a proof is out of reach.
const SAMPLES: usize = 100;

/// What is known about whether more steps can hide the failure.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Shape {
    /// Nothing says so.
    Monotone,
    /// Some steps spoil a candidate. They may just need earlier ones, which the scan allows for.
    Dependent,
    /// The scan has been misled, so some steps can only go together.
    Tangled,
}

/// Why the passes were broken off.
enum Halt<E> {
    Stop(Stop<E>),
    /// The test is not as was assumed, so the passes start again from the best result.
    Rethink,
    /// The best result no longer shows the failure.
    Discredited,
}

impl<E> From<Stop<E>> for Halt<E> {
    fn from(stop: Stop<E>) -> Self {
        Halt::Stop(stop)
    }
}

type Step<T, O> = Result<T, Halt<<O as Oracle>::Error>>;

/// A shrink in progress.
pub struct Reducer<'a, O> {
    pub judge: Judge<'a, O>,
    input: &'a [Event],
    options: &'a Options,
    budget: &'a Budget,
    rng: ChaCha8Rng,
    shape: Shape,
    /// The finished causes.
    causes: Vec<Places>,
    /// The cause being worked on, as it is and as it was before its last cut.
    best: Places,
    previous: Places,
    is_working: bool,
}

impl<'a, O: Oracle> Reducer<'a, O> {
    pub fn new(
        input: &'a [Event],
        oracle: &'a mut O,
        options: &'a Options,
        budget: &'a Budget,
    ) -> Self {
        Self {
            judge: Judge::new(input, oracle, options, budget),
            input,
            options,
            budget,
            rng: ChaCha8Rng::seed_from_u64(options.seed),
            shape: Shape::Monotone,
            causes: Vec::new(),
            best: Vec::new(),
            previous: Vec::new(),
            is_working: false,
        }
    }

    /// Finds one cause, or all of them. The whole input must show the failure.
    pub fn find_causes(&mut self) -> Asked<Ending, O> {
        let whole: Places = (0..self.input.len() as u32).collect();
        let mut start = whole.clone();
        loop {
            if !self.add_cause(&start)? {
                return Ok(Ending::Unrepeatable);
            }
            if !self.options.all {
                return Ok(Ending::Proved);
            }
            let avoiders = Avoiders::new(self.input, &self.causes);
            let (drops, ending) = match avoiders.all(self.options.max_proof) {
                Some(drops) if self.shape == Shape::Monotone => (drops, Ending::Proved),
                Some(drops) => (drops, Ending::NotMonotone),
                None => {
                    let samples = (0..SAMPLES).map(|_| avoiders.sample(&mut self.rng));
                    (samples.collect(), Ending::ProofTooLong)
                }
            };
            match self.first_failing(&whole, &drops)? {
                Some(places) => start = places,
                None => return Ok(ending),
            }
        }
    }

    pub fn finish(mut self, ending: Ending) -> Shrunk {
        if self.is_working {
            self.causes.push(self.best);
        }
        self.causes.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
        let widen = |cause: &Places| cause.iter().map(|&place| place as usize).collect();
        Shrunk {
            positions: self.causes.iter().map(widen).collect(),
            tests: self.judge.runs(),
            complete: ending == Ending::Proved,
            ending,
            flaky_rate: self.judge.is_flaky().then(|| self.judge.rate()),
            monotone: self.shape == Shape::Monotone,
        }
    }

    /// The first of `whole` less one of `drops` that shows the failure.
    fn first_failing(&mut self, whole: &[u32], drops: &[Places]) -> Asked<Option<Places>, O> {
        for (index, dropped) in drops.iter().enumerate() {
            self.budget.report("looking for another cause", index as f64 / drops.len() as f64);
            self.judge.fetch_ahead(drops[index..].iter().map(|dropped| without(whole, dropped)))?;
            let candidate = without(whole, dropped);
            if self.judge.verdict(&candidate, Care::Usual)? {
                return Ok(Some(candidate));
            }
        }
        Ok(None)
    }

    /// Shrinks `start` to a new cause. False if the test proved too erratic for that.
    fn add_cause(&mut self, start: &[u32]) -> Asked<bool, O> {
        self.is_working = true;
        self.restart(start);
        loop {
            match self.descend(start) {
                Ok(()) => break,
                Err(Halt::Stop(stop)) => return Err(stop),
                Err(Halt::Rethink) => {}
                Err(Halt::Discredited) => {
                    self.restart(start);
                    if !self.judge.grow_wary() {
                        self.is_working = self.causes.is_empty();
                        return Ok(false);
                    }
                }
            }
        }
        self.is_working = false;
        let cause = word_at(self.input, &self.best);
        self.causes.retain(|known| !embeds(&cause, &word_at(self.input, known)));
        self.causes.push(std::mem::take(&mut self.best));
        Ok(true)
    }

    fn restart(&mut self, start: &[u32]) {
        self.best = start.to_vec();
        self.improve(start.to_vec());
    }

    fn improve(&mut self, places: Places) {
        self.previous = std::mem::replace(&mut self.best, places);
        if self.causes.is_empty() {
            self.judge.keep(&self.best);
        }
    }

    /// Runs the passes until nothing more can go.
    fn descend(&mut self, start: &[u32]) -> Step<(), O> {
        if self.options.algorithm == Algorithm::Published {
            return self.remove(Removals::singles(&self.best), |_, _| None).map(drop);
        }
        let scanned = self.best.clone();
        if scanned.len() > SHORT || scanned.len() == start.len() {
            self.scan()?;
        }
        // The scan kept a step because the candidate with all the steps before it missed.
        let scan_witness = |best: &[u32], group: &[u32]| {
            let before = scanned.iter().take_while(|&&step| step < group[0]);
            Some(before.chain(best.iter().filter(|&&step| step > group[0])).copied().collect())
        };
        let half_witness = |best: &[u32], group: &[u32]| Some(without(best, &group[..1]));
        loop {
            while self.remove(Removals::singles(&self.best), scan_witness)? {}
            self.check_monotone(start)?;
            let role = |place| self.judge.role(place);
            if !self.remove(Removals::brackets(&self.best, role), half_witness)?
                && !self.remove(self.neighbours(), half_witness)?
            {
                break;
            }
        }
        if self.judge.is_flaky() || self.shape > Shape::Monotone { self.confirm() } else { Ok(()) }
    }

    /// The pass that removes steps together, as patient as the evidence for such steps warrants.
    fn neighbours(&self) -> Removals {
        let count = self.best.len();
        let gaps = || self.best.windows(2).map(|pair| (pair[1] - pair[0]) as usize);
        let has_twins = gaps().min().is_some_and(|least| least * TWIN_RATIO * count < gaps().sum());
        let patience = match self.shape {
            _ if self.options.thorough => usize::MAX,
            // If the result holds every pair of the input, nothing else can have given them away.
            Shape::Monotone => count / 7 + usize::from(has_twins),
            Shape::Dependent if gaps().any(|gap| gap <= CLOSE) => count + CLOSE_PATIENCE,
            Shape::Dependent => count + 1,
            Shape::Tangled => 2 * count + 100,
        };
        Removals::neighbours(&self.best, patience)
    }

    fn scan(&mut self) -> Step<(), O> {
        let mut scan = Scan::new(self.input, &self.best, self.miss());
        let (mut audited, mut drought, mut drought_limit) = (0, 0, DROUGHT);
        while let Some(candidate) = self.next_candidate(&scan)? {
            self.budget.report("shrinking", scan.progress());
            let shows = self.judge.glance(&candidate)?;
            if shows {
                self.improve(candidate);
            }
            scan.record(shows);
            let overturned = scan.revise(self.miss());
            self.judge.add_misses(overturned);

            drought = if shows { 0 } else { drought + 1 };
            if drought >= drought_limit * self.judge.patience(Care::Usual) {
                drought_limit *= 2;
                self.confirm()?;
            }
            let interval =
                if self.judge.is_flaky() { FLAKY_AUDIT_INTERVAL } else { AUDIT_INTERVAL };
            if scan.needed() >= audited + interval {
                audited = scan.needed();
                self.audit(&scan)?;
            }
        }
        Ok(())
    }

    /// Checks what the scan takes a miss to mean.
    fn audit(&mut self, scan: &Scan) -> Step<(), O> {
        match self.miss() {
            Miss::Certain => {
                let wider = scan.widened(self.rng.random());
                if self.judge.verdict(&wider, Care::High)? { Ok(()) } else { self.explain(&wider) }
            }
            Miss::Flaky(_) => self.confirm(),
            Miss::Spoilt(_) => Ok(()),
        }
    }

    fn miss(&self) -> Miss {
        let luck = (1.0 - self.judge.rate()).clamp(0.1, 0.98);
        match self.shape {
            _ if self.judge.is_flaky() => Miss::Flaky(luck),
            Shape::Tangled => Miss::Spoilt(luck),
            Shape::Monotone | Shape::Dependent => Miss::Certain,
        }
    }

    /// Runs a pass and says whether it removed anything. From the steps and a group that could
    /// go, `witness` gives an earlier miss which said that it could not.
    fn remove(
        &mut self,
        mut pass: Removals,
        witness: impl Fn(&[u32], &[u32]) -> Option<Places>,
    ) -> Step<bool, O> {
        let before = self.best.len();
        while let Some(candidate) = self.next_candidate(&pass)? {
            self.budget.report("checking what is left", pass.progress());
            let shows = self.judge.verdict(&candidate, Care::Low)?;
            if shows {
                self.improve(candidate);
                if self.miss() == Miss::Certain
                    && let Some(missed) = witness(&self.previous, pass.group())
                {
                    self.explain(&missed)?;
                } else if self.judge.is_flaky() && pass.group().len() > 1 {
                    self.shape = Shape::Tangled;
                }
            }
            pass.record(shows);
        }
        Ok(self.best.len() < before)
    }

    fn next_candidate(&mut self, pass: &impl Pass) -> Asked<Option<Places>, O> {
        if self.judge.is_parallel() {
            self.judge.fetch_ahead(likely_candidates(pass))?;
        }
        Ok(pass.candidate())
    }

    /// Finds out why `missed`, which holds the best result, did not show the failure.
    fn explain(&mut self, missed: &[u32]) -> Step<(), O> {
        for _ in 0..FLAKINESS_ROUNDS {
            self.judge.repeat(missed, false)?;
            self.judge.repeat(&self.best, true)?;
        }
        if self.judge.is_flaky() {
            self.confirm()?;
        } else {
            self.shape = Shape::Tangled;
            self.judge.reset_rate();
        }
        Err(Halt::Rethink)
    }

    /// Puts back a random half of the removed steps. If the test cares about more than the
    /// cause, that all but surely spoils the candidate, so one run tells.
    fn check_monotone(&mut self, start: &[u32]) -> Step<(), O> {
        if self.shape > Shape::Monotone {
            return Ok(());
        }
        // What the last cut removed stays out, so that this run also confirms that cut.
        let last_cut = without(&self.previous, &self.best);
        let mut wider = without(start, &last_cut);
        let mut best = self.best.iter().peekable();
        wider.retain(|step| best.next_if_eq(&step).is_some() || self.rng.random());
        if wider.len() == self.best.len() {
            return self.confirm();
        }
        if !self.judge.verdict(&wider, Care::High)? {
            self.confirm()?;
            self.shape = Shape::Dependent;
        }
        Ok(())
    }

    /// Makes sure that the best result still shows the failure.
    fn confirm(&mut self) -> Step<(), O> {
        let was_flaky = self.judge.is_flaky();
        match self.judge.confirm(&self.best)? {
            false => Err(Halt::Discredited),
            true if self.judge.is_flaky() != was_flaky => Err(Halt::Rethink),
            true => Ok(()),
        }
    }
}
