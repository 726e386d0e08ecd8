//! Learning a target that requires all of a few words.
//!
//! The key is a word that avoids w but contains every short word that avoids w. The target
//! rejects it exactly when w is part of a required word, so that can be asked directly.

use foldhash::HashSet;

use super::published::first_accepted_round;
use super::{Form, Hypothesis, Learnt, MAX_QUESTION, Teacher, Unfinished, alphabet};
use crate::budget::Budget;
use crate::data::Event;
use crate::oracle::{Oracle, Stop, Word, embeds};

/// The most parts of one length that the known words may have, for their gaps to be listed.
const MAX_PARTS: usize = 200_000;

/// Sets `found` to the intersection of the required words, by membership queries alone. The
/// queries can grow exponentially with the length of the words.
///
/// If nothing that needs only words of `max_length` events is accepted, `found` is the empty union.
pub fn learn_intersection<O: Oracle>(
    events: usize,
    max_length: usize,
    oracle: &mut O,
    budget: &Budget,
    found: &mut Hypothesis,
) -> Learnt<(), O> {
    let Some(mut learner) = Learner::start(events, max_length, oracle, found)? else {
        return Ok(());
    };
    while let Some(part) = learner.new_part(&found.bases, budget)? {
        found.bases.push(learner.grow(part)?);
    }
    Ok(())
}

/// As [`learn_intersection`], but in polynomial time, with one equivalence query for each
/// required word and one more.
pub fn learn_intersection_with_teacher<O: Oracle>(
    events: usize,
    max_length: usize,
    oracle: &mut O,
    teacher: &mut dyn Teacher<O::Error>,
    found: &mut Hypothesis,
) -> Learnt<(), O> {
    let Some(mut learner) = Learner::start(events, max_length, oracle, found)? else {
        // The teacher may know of an accepted sequence, whose length then bounds the words.
        return match teacher.counterexample(found)? {
            None => Ok(()),
            Some(word) if word.len() <= max_length => Err(Unfinished::Contradiction(word)),
            Some(word) => {
                learn_intersection_with_teacher(events, word.len(), oracle, teacher, found)
            }
        };
    };
    while let Some(word) = teacher.counterexample(found)? {
        // What has been found includes the target, so it can only err by accepting.
        let part = if found.accepts(&word) { learner.missing_part(&word)? } else { None };
        match part {
            Some(part) => found.bases.push(learner.grow(part)?),
            None => return Err(Unfinished::Contradiction(word)),
        }
    }
    Ok(())
}

struct Learner<'a, O> {
    oracle: &'a mut O,
    events: usize,
    /// No required word is longer than this.
    bound: usize,
}

impl<'a, O: Oracle> Learner<'a, O> {
    /// Finds an accepted word, whose length bounds the required ones, and resets `found`.
    fn start(
        events: usize,
        max_length: usize,
        oracle: &'a mut O,
        found: &mut Hypothesis,
    ) -> Learnt<Option<Self>, O> {
        *found = Hypothesis::default();
        let Some(rounds) = first_accepted_round(events, max_length, oracle)? else {
            return Ok(None);
        };
        found.form = Form::Intersection;
        Ok(Some(Self { oracle, events, bound: events * rounds }))
    }

    /// `word`, with every short word that lacks the next event put in before each event.
    fn padded(&self, word: &[Event]) -> Learnt<Word, O> {
        if word.len() * self.bound * self.events > MAX_QUESTION {
            return Err(Unfinished::TooLarge);
        }
        let padded = word.iter().flat_map(|&event| {
            let others = alphabet(self.events).filter(move |&other| other != event);
            std::iter::repeat_n(others, self.bound).flatten().chain([event])
        });
        Ok(padded.collect())
    }

    /// Whether the nonempty `word` is part of a required word.
    fn is_required(&mut self, word: &[Event]) -> Learnt<bool, O> {
        let mut avoider = self.padded(word)?;
        avoider.pop();
        match !self.oracle.ask(&avoider)? {
            true if word.len() > self.bound => Err(Unfinished::Contradiction(avoider)),
            is_required => Ok(is_required),
        }
    }

    /// Extends `word`, a part of a required word, to a whole one.
    fn grow(&mut self, mut word: Word) -> Learnt<Word, O> {
        let mut gap = 0;
        'gaps: while gap <= word.len() {
            for event in alphabet(self.events) {
                word.insert(gap, event);
                if self.is_required(&word)? {
                    continue 'gaps;
                }
                word.remove(gap);
            }
            gap += 1;
        }
        Ok(word)
    }

    /// The first of the minimal words outside all of `known` that is part of a required word.
    fn new_part(&mut self, known: &[Word], budget: &Budget) -> Learnt<Option<Word>, O> {
        let mut parts = vec![Word::new()];
        while !parts.is_empty() {
            if parts.len() > MAX_PARTS {
                return Err(Unfinished::TooLarge);
            }
            let shorter: HashSet<&[Event]> = parts.iter().map(Vec::as_slice).collect();
            let mut longer = Vec::new();
            for part in &parts {
                if budget.is_spent() {
                    return Err(Stop::Spent.into());
                }
                for event in alphabet(self.events) {
                    let word = [&part[..], &[event]].concat();
                    let is_part_without =
                        |at: usize| shorter.contains(&[&word[..at], &word[at + 1..]].concat()[..]);
                    if known.iter().any(|whole| embeds(&word, whole)) {
                        longer.push(word);
                    } else if (0..word.len()).all(is_part_without) && self.is_required(&word)? {
                        return Ok(Some(word));
                    }
                }
            }
            parts = longer;
        }
        Ok(None)
    }

    /// A part of a required word that the rejected `word` lacks.
    fn missing_part(&mut self, word: &[Event]) -> Learnt<Option<Word>, O> {
        let (mut part, mut rest) = (Word::new(), word);
        'extend: loop {
            for event in alphabet(self.events) {
                part.push(event);
                match rest.iter().position(|&seen| seen == event) {
                    None if self.is_required(&part)? => return Ok(Some(part)),
                    Some(at)
                        if !self
                            .oracle
                            .ask(&[&self.padded(&part)?, &rest[at + 1..]].concat())? =>
                    {
                        rest = &rest[at + 1..];
                        continue 'extend;
                    }
                    _ => part.pop(),
                };
            }
            return Ok(None);
        }
    }
}
