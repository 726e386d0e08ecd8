//! The one call that chooses a learner, runs it and checks its answer.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use super::{
    Form, Hypothesis, Learnt, MAX_QUESTION, Teacher, Unfinished, learn_intersection,
    learn_intersection_with_teacher, learn_one, learn_star, learn_union, shrink_word,
};
use crate::budget::Budget;
use crate::data::{Event, Names};
use crate::oracle::{Asked, Cached, Metered, Oracle, Stop, Word, spelled};
use crate::shrink::scan_to_base;

/// The most events that a black box may take.
pub const MAX_EVENTS: usize = 10_000;
/// The highest bound on the length of a base.
pub const MAX_LENGTH: usize = 1_000;
/// On words this short, trying each event alone takes fewer queries than jumping.
const SHORT: usize = 12;

/// Which learner runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Algorithm {
    /// The one that suits the form and the teacher, with the adaptive shrink and checks.
    #[default]
    Auto,
    /// LEARN_1 as published: one base, by membership queries.
    #[serde(rename = "learn-1")]
    LearnOne,
    /// LEARN_* as published: a union, with a teacher.
    #[serde(rename = "learn-star")]
    LearnStar,
}

/// What to look for.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    /// The learner.
    pub algorithm: Algorithm,
    /// How the bases combine.
    pub form: Form,
    /// Without a teacher, longer bases may be missed.
    pub max_length: usize,
    /// How many random sequences put the result to the test, with [`Algorithm::Auto`].
    pub checks: usize,
    /// The most runs of the black box.
    pub max_tests: Option<u64>,
    /// The seed of the checks.
    pub seed: u64,
}

impl Default for Options {
    fn default() -> Self {
        let (algorithm, form) = Default::default();
        Self { algorithm, form, max_length: 8, checks: 12, max_tests: None, seed: 0 }
    }
}

/// Why a probe ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    /// The learner finished.
    Proved,
    /// Time or tests ran out, or the work was cancelled.
    CutShort,
    /// The questions that remained were too many or too long.
    TooLarge,
    /// An answer showed an assumption to be false.
    Contradicted,
}

/// What a probe found.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Probed {
    /// The names of the events of each base, shortest base first.
    pub bases: Vec<Vec<String>>,
    /// How the bases combine.
    pub form: Form,
    /// The same by number. It is the empty union if nothing was accepted.
    #[serde(skip)]
    pub hypothesis: Hypothesis,
    /// How often the black box ran.
    pub tests: u64,
    /// How often the teacher was asked.
    pub equivalence_queries: u64,
    /// Whether the ending is [`Ending::Proved`].
    pub complete: bool,
    /// Why the probe ended.
    pub ending: Ending,
    /// The sequence that showed an assumption to be false.
    pub contradiction: Option<Vec<String>>,
    /// What follows from the answers, in words.
    pub proved: String,
    /// What that rests on, in words.
    pub assumed: Vec<&'static str>,
}

/// Why there is no result.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ProbeError<E> {
    /// The number of events is out of range.
    #[error("there are {0} events, and there must be from 1 to {MAX_EVENTS}")]
    Events(usize),
    /// The bound on length is out of range.
    #[error("the longest base is given as {0}, and it must be from 1 to {MAX_LENGTH}")]
    Length(usize),
    /// The algorithm cannot do what was asked.
    #[error("LEARN_1 and LEARN_* learn unions; LEARN_* needs a teacher, and LEARN_1 takes none")]
    Unsuited,
    /// The oracle or the teacher went wrong.
    #[error(transparent)]
    Oracle(E),
}

/// Learns which sequences of the events in `names` make `oracle` say yes.
pub fn probe<O: Oracle>(
    names: &Names,
    oracle: &mut O,
    teacher: Option<&mut dyn Teacher<O::Error>>,
    options: &Options,
    budget: &Budget,
) -> Result<Probed, ProbeError<O::Error>> {
    let (events, has_teacher) = (names.len(), teacher.is_some());
    check(events, has_teacher, options)?;
    let cached = Cached::new(Metered::new(oracle, budget, options.max_tests));
    let mut oracle = Recorded { oracle: cached, answers: Vec::new(), room: MAX_QUESTION };
    let mut teacher = teacher.map(|teacher| Counted { teacher, queries: 0 });
    let mut found = Hypothesis::default();
    let learnt = learn(events, &mut oracle, teacher.as_mut(), options, budget, &mut found)
        .and_then(|()| match options.algorithm {
            Algorithm::Auto => spot_check(events, &mut oracle, options, &found),
            Algorithm::LearnOne | Algorithm::LearnStar => Ok(()),
        });
    let (ending, contradiction) = match learnt {
        Ok(()) => (Ending::Proved, None),
        Err(Unfinished::Stopped(Stop::Spent)) => (Ending::CutShort, None),
        Err(Unfinished::TooLarge) => (Ending::TooLarge, None),
        Err(Unfinished::Contradiction(word)) => (Ending::Contradicted, Some(spelled(&word, names))),
        Err(Unfinished::Stopped(Stop::Failed(error))) => return Err(ProbeError::Oracle(error)),
    };
    found.bases.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
    Ok(Probed {
        bases: found.named(names),
        form: found.form,
        tests: oracle.oracle.inner().runs(),
        equivalence_queries: teacher.map_or(0, |teacher| teacher.queries),
        complete: ending == Ending::Proved,
        proved: conclusion(ending, &found, has_teacher, options),
        assumed: assumptions(options),
        hypothesis: found,
        ending,
        contradiction,
    })
}

fn check<E>(events: usize, has_teacher: bool, options: &Options) -> Result<(), ProbeError<E>> {
    match (options.algorithm, options.form, has_teacher) {
        _ if !(1..=MAX_EVENTS).contains(&events) => Err(ProbeError::Events(events)),
        _ if !(1..=MAX_LENGTH).contains(&options.max_length) => {
            Err(ProbeError::Length(options.max_length))
        }
        (Algorithm::Auto, ..)
        | (Algorithm::LearnOne, Form::Union, false)
        | (Algorithm::LearnStar, Form::Union, true) => Ok(()),
        _ => Err(ProbeError::Unsuited),
    }
}

fn learn<O: Oracle>(
    events: usize,
    oracle: &mut O,
    teacher: Option<&mut Counted<O::Error>>,
    options: &Options,
    budget: &Budget,
    found: &mut Hypothesis,
) -> Learnt<(), O> {
    let max_length = options.max_length;
    match (options.algorithm, options.form, teacher) {
        (Algorithm::LearnOne, ..) => {
            found.bases.extend(learn_one(events, max_length, oracle)?);
            Ok(())
        }
        (Algorithm::LearnStar, _, Some(teacher)) => learn_star(oracle, teacher, shrink_word, found),
        (_, Form::Union, Some(teacher)) => learn_star(oracle, teacher, shrink_adaptively, found),
        (_, Form::Union, None) => {
            learn_union(events, max_length, oracle, shrink_adaptively, budget, found)
        }
        (_, Form::Intersection, Some(teacher)) => {
            learn_intersection_with_teacher(events, max_length, oracle, teacher, found)
        }
        (_, Form::Intersection, None) => {
            learn_intersection(events, max_length, oracle, budget, found)
        }
    }
}

fn shrink_adaptively<O: Oracle>(word: &[Event], oracle: &mut O) -> Asked<Word, O> {
    if word.len() <= SHORT { shrink_word(word, oracle) } else { scan_to_base(word, oracle) }
}

/// Compares `found` with every answer so far, and with those for a few sequences near its edge.
fn spot_check<O: Oracle>(
    events: usize,
    oracle: &mut Recorded<O>,
    options: &Options,
    found: &Hypothesis,
) -> Learnt<(), O> {
    let mut rng = ChaCha8Rng::seed_from_u64(options.seed);
    let accepted = match found.form {
        Form::Union => found.bases.clone(),
        Form::Intersection => vec![found.bases.concat()],
    };
    for word in &accepted {
        oracle.ask(word)?;
    }
    for check in 0..options.checks {
        let mut word = accepted.get(check % accepted.len().max(1)).cloned().unwrap_or_default();
        if !word.is_empty() && rng.random_ratio(1, 3) {
            word.remove(rng.random_range(0..word.len()));
        }
        for _ in 0..rng.random_range(1..=(2 * events).max(options.max_length)) {
            word.insert(
                rng.random_range(0..=word.len()),
                Event(rng.random_range(0..events as u32)),
            );
        }
        oracle.ask(&word)?;
    }
    let wrong = oracle.answers.iter().filter(|(word, yes)| found.accepts(word) != *yes);
    match &wrong.min_by_key(|(word, _)| word.len()).cloned() {
        Some((word, false)) => Err(Unfinished::Contradiction(word.clone())),
        // No part of a failure that `found` misses is accepted either, so a short one does as well.
        Some((word, true)) => Err(Unfinished::Contradiction(shrink_adaptively(word, oracle)?)),
        None => Ok(()),
    }
}

fn conclusion(ending: Ending, found: &Hypothesis, has_teacher: bool, options: &Options) -> String {
    let each = match found.form {
        Form::Union => "each base shows the failure, and none of its events can go",
        Form::Intersection => "the failure needs each base",
    };
    let bound = options.max_length;
    match (ending, found.form) {
        (Ending::Contradicted, _) => "nothing, since an assumption is false".into(),
        (Ending::CutShort | Ending::TooLarge, _) => format!("{each}; there may be more"),
        (Ending::Proved, _) if has_teacher => format!("{each}; the teacher found no mistake"),
        _ if *found == Hypothesis::default() => format!("there is no base of up to {bound} events"),
        _ if options.algorithm == Algorithm::LearnOne => each.into(),
        (_, Form::Union) => format!("{each}; there is no other base of up to {bound} events"),
        (_, Form::Intersection) => format!("{each}, and nothing else"),
    }
}

fn assumptions(options: &Options) -> Vec<&'static str> {
    let mut assumed =
        vec!["the test always gives the same answer", "more events never hide the failure"];
    assumed.extend((options.algorithm == Algorithm::LearnOne).then_some("there is only one base"));
    assumed.extend(
        (options.form == Form::Intersection)
            .then_some("the failure is an intersection of patterns"),
    );
    assumed
}

/// An oracle whose questions and answers are kept, as far as there is room.
struct Recorded<O> {
    oracle: O,
    answers: Vec<(Word, bool)>,
    /// How many more events of long questions are kept. Short ones always are.
    room: usize,
}

impl<O: Oracle> Oracle for Recorded<O> {
    type Error = O::Error;

    fn ask(&mut self, word: &[Event]) -> Asked<bool, O> {
        let answer = self.oracle.ask(word)?;
        if word.len() <= self.room.max(MAX_LENGTH) {
            self.room = self.room.saturating_sub(word.len());
            self.answers.push((word.to_vec(), answer));
        }
        Ok(answer)
    }
}

struct Counted<'a, E> {
    teacher: &'a mut dyn Teacher<E>,
    queries: u64,
}

impl<E> Teacher<E> for Counted<'_, E> {
    fn counterexample(&mut self, hypothesis: &Hypothesis) -> Result<Option<Word>, Unfinished<E>> {
        self.queries += 1;
        self.teacher.counterexample(hypothesis)
    }
}
