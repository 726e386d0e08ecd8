//! Turning runs of a test that may be flaky into verdicts.

use super::role::Role;
use super::{Options, Places, word_at};
use crate::budget::Budget;
use crate::data::Event;
use crate::oracle::{Asked, Cached, Metered, Oracle, Tally};

/// How often the whole input is tried before giving up, without and with warning of flakiness.
const FIRST_TRIES: u32 = 5;
const FIRST_TRIES_IF_FLAKY: u32 = 50;
/// How often the whole input must show the failure for its rate to be measured.
const CALIBRATION_SHOWS: u32 = 6;
const MAX_PATIENCE: u32 = 500;
/// The most times that a candidate can be required to show the failure.
const MAX_PROOFS: u32 = 4;

/// How sure a no must be, when the test is flaky.
#[derive(Clone, Copy)]
pub enum Care {
    /// A no is expected already, as for a step that the scan kept.
    Low,
    /// Nothing speaks for a no.
    Usual,
    /// A no would be a surprise, and costly to act on.
    High,
}

impl Care {
    /// The accepted chance that a cause misses on every run.
    fn risk(self) -> f64 {
        match self {
            Care::Low => 0.03,
            Care::Usual => 0.01,
            Care::High => 0.001,
        }
    }
}

/// The test, with what has been learnt about how far its answers can be trusted.
pub struct Judge<'a, O> {
    input: &'a [Event],
    oracle: Cached<Metered<'a, O>>,
    is_flaky: bool,
    /// The runs of candidates that are known to hold a cause.
    evidence: Tally,
    /// How often a candidate must show the failure to be believed.
    proofs: u32,
}

impl<'a, O: Oracle> Judge<'a, O> {
    pub fn new(input: &'a [Event], oracle: &'a mut O, options: &Options, budget: &Budget) -> Self {
        let oracle = Cached::new(Metered::new(oracle, budget, options.max_tests));
        Self { input, oracle, is_flaky: options.flaky, evidence: Tally::default(), proofs: 1 }
    }

    pub fn runs(&self) -> u64 {
        self.oracle.inner().runs()
    }

    pub fn is_flaky(&self) -> bool {
        self.is_flaky
    }

    /// The estimated chance that a candidate which holds a cause shows the failure.
    pub fn rate(&self) -> f64 {
        rate_of(self.evidence)
    }

    /// Counts misses of candidates that turned out to hold a cause.
    pub fn add_misses(&mut self, count: u32) {
        self.evidence.misses += count;
    }

    /// Forgets the rate, since the kind of error that it describes has changed.
    pub fn reset_rate(&mut self) {
        self.evidence = Tally::default();
    }

    /// From now on, wants to see each failure once more than before. False if that is no use.
    pub fn grow_wary(&mut self) -> bool {
        self.proofs += 1;
        self.proofs <= MAX_PROOFS
    }

    /// Whether the whole input shows the failure.
    pub fn check_input(&mut self) -> Asked<bool, O> {
        let tries = if self.is_flaky { FIRST_TRIES_IF_FLAKY } else { FIRST_TRIES };
        (_, self.evidence) =
            self.oracle.ask_while(self.input, |_, now| now.shows == 0 && now.misses < tries)?;
        self.is_flaky |= self.evidence.misses > 0;
        Ok(self.evidence.shows > 0)
    }

    /// Whether `places` show the failure, after as many runs as it takes to be fairly sure.
    pub fn verdict(&mut self, places: &[u32], care: Care) -> Asked<bool, O> {
        let patience = self.patience(care);
        self.decide(places, |_| patience)
    }

    /// Whether `places` show the failure. A flaky test gets one more run, so a no may be wrong.
    pub fn glance(&mut self, places: &[u32]) -> Asked<bool, O> {
        let is_flaky = self.is_flaky;
        self.decide(places, |before| if is_flaky { before.misses + 1 } else { 1 })
    }

    fn decide(&mut self, places: &[u32], max_misses: impl Fn(Tally) -> u32) -> Asked<bool, O> {
        let (proofs, patience) = (self.proofs, self.patience(Care::Usual));
        let (before, now) =
            self.oracle.ask_while(&word_at(self.input, places), |before, now| {
                now.shows < proofs && now.misses < max_misses(before) + now.shows * patience
            })?;
        let shows = now.shows >= proofs;
        if shows {
            self.evidence.shows += now.shows - before.shows;
            self.evidence.misses += now.misses - before.misses;
        }
        Ok(shows)
    }

    /// Runs `places` again, and turns to treating the test as flaky unless it says `expected`.
    pub fn repeat(&mut self, places: &[u32], expected: bool) -> Asked<(), O> {
        if !self.is_flaky && self.oracle.ask_again(&word_at(self.input, places))? != expected {
            self.is_flaky = true;
            self.calibrate()?;
        }
        Ok(())
    }

    /// Whether `places`, which showed the failure before, still do.
    pub fn confirm(&mut self, places: &[u32]) -> Asked<bool, O> {
        self.repeat(places, true)?;
        if !self.is_flaky || places.len() == self.input.len() {
            return Ok(true);
        }
        let (word, wanted) = (word_at(self.input, places), self.proofs + 1);
        let fresh = self.measure(&word, wanted, self.patience(Care::High))?;
        if fresh.shows < wanted {
            // Either the rate is lower than was thought, or these steps are not to blame.
            self.calibrate()?;
            let again = self.measure(&word, wanted, self.patience(Care::High))?;
            return Ok(again.shows == wanted);
        }
        // The scan overrates the rate, since it cannot count the misses that fooled it.
        if fresh.misses > self.patience(Care::Usual) {
            self.evidence = Tally::default();
        }
        self.evidence.shows += fresh.shows;
        self.evidence.misses += fresh.misses;
        Ok(true)
    }

    /// Measures the rate afresh, on the whole input.
    fn calibrate(&mut self) -> Asked<(), O> {
        self.evidence = self.measure(self.input, CALIBRATION_SHOWS, FIRST_TRIES_IF_FLAKY)?;
        Ok(())
    }

    /// Runs `word` until it has shown the failure `wanted` more times, allowing `patience`
    /// misses for each. Returns the tally of these runs alone.
    fn measure(&mut self, word: &[Event], wanted: u32, patience: u32) -> Asked<Tally, O> {
        let since = |before: Tally, now: Tally| Tally {
            shows: now.shows - before.shows,
            misses: now.misses - before.misses,
        };
        let (before, now) = self.oracle.ask_while(word, |before, now| {
            let Tally { shows, misses } = since(before, now);
            shows < wanted && misses < patience * (shows + 1)
        })?;
        Ok(since(before, now))
    }

    /// Runs the first of `candidates`, and the next ones beside it if the oracle can.
    pub fn fetch_ahead(&mut self, candidates: impl Iterator<Item = Places>) -> Asked<(), O> {
        let input = self.input;
        self.oracle.fetch_ahead(candidates.map(|places| word_at(input, &places)))
    }

    /// Whether the oracle gains from [`Judge::fetch_ahead`].
    pub fn is_parallel(&self) -> bool {
        self.oracle.inner().width() > 1
    }

    /// Tells the oracle of the best result so far.
    pub fn keep(&mut self, places: &[u32]) {
        self.oracle.keep(&word_at(self.input, places));
    }

    /// The role that its text suggests for the step at `place`.
    pub fn role(&self, place: u32) -> Role {
        Role::of(self.oracle.text(self.input[place as usize]).as_bytes())
    }

    /// How many misses make a verdict.
    pub fn patience(&self, care: Care) -> u32 {
        if self.is_flaky { self.misses_rarer_than(care.risk()) } else { 1 }
    }

    /// The fewest misses in a row that a cause gives with a chance below `risk`. Each miss
    /// lowers the estimated rate (Laplace's rule), which allows for the rate being uncertain.
    fn misses_rarer_than(&self, risk: f64) -> u32 {
        let Tally { shows, misses } = self.evidence;
        let mut chance = 1.0;
        let enough = (1..MAX_PATIENCE).find(|count| {
            chance *= f64::from(misses + count) / f64::from(shows + misses + count + 1);
            chance < risk
        });
        enough.unwrap_or(MAX_PATIENCE)
    }
}

fn rate_of(tally: Tally) -> f64 {
    f64::from(tally.shows + 1) / f64::from(tally.shows + tally.misses + 2)
}
