//! The three algorithms of Matsumoto and Shinohara (Theorems 1 to 3).

use super::{Hypothesis, Learnt, Shrinker, Teacher, Unfinished, alphabet};
use crate::data::Event;
use crate::oracle::{Asked, Oracle, Word};

/// Shrink: cuts the accepted `word` down to a base, in exactly one query for each event.
pub fn shrink_word<O: Oracle>(word: &[Event], oracle: &mut O) -> Asked<Word, O> {
    let mut word = word.to_vec();
    // One pass is enough, since a deletion that is refused stays refused in any shorter word.
    for position in (0..word.len()).rev() {
        let event = word.remove(position);
        if !oracle.ask(&word)? {
            word.insert(position, event);
        }
    }
    Ok(word)
}

/// LEARN_1: the base of a target that has just one, or `None` if there is none of at most
/// `max_length` events. For s events and a base of l, takes at most sl + l + 1 queries.
pub fn learn_one<O: Oracle>(
    events: usize,
    max_length: usize,
    oracle: &mut O,
) -> Asked<Option<Word>, O> {
    let rounds = first_accepted_round(events, max_length, oracle)?;
    rounds.map(|rounds| shrink_word(&every_event(events, rounds), oracle)).transpose()
}

/// LEARN_*: adds the bases of a union to `found`, which must be an empty union or a part of the
/// target. For n bases it takes n + 1 equivalence queries and, with [`shrink_word`], one
/// membership query for each event of the counterexamples.
pub fn learn_star<O: Oracle>(
    oracle: &mut O,
    teacher: &mut dyn Teacher<O::Error>,
    shrink: Shrinker<O>,
    found: &mut Hypothesis,
) -> Learnt<(), O> {
    while let Some(word) = teacher.counterexample(found)? {
        // What has been found is part of the target, so it can only err by rejecting.
        if found.accepts(&word) {
            return Err(Unfinished::Contradiction(word));
        }
        found.bases.push(shrink(&word, oracle)?);
    }
    Ok(())
}

/// The alphabet, `rounds` times over. It contains every word of at most `rounds` events.
pub(super) fn every_event(events: usize, rounds: usize) -> Word {
    alphabet(events).collect::<Word>().repeat(rounds)
}

/// The fewest rounds of the alphabet that are accepted, up to `max_rounds`.
pub(super) fn first_accepted_round<O: Oracle>(
    events: usize,
    max_rounds: usize,
    oracle: &mut O,
) -> Asked<Option<usize>, O> {
    for rounds in 0..=max_rounds {
        if oracle.ask(&every_event(events, rounds))? {
            return Ok(Some(rounds));
        }
    }
    Ok(None)
}
