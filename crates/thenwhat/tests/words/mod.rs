//! Words over the letters a, b, c, ..., for the tests of the papers' algorithms.
#![allow(dead_code, reason = "each test file uses a part")]

use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use thenwhat::data::Names;
use thenwhat::oracle::{Word, embeds};
use thenwhat::{Dataset, Event, Model, Pattern};

pub fn word(letters: &str) -> Word {
    letters.bytes().map(|letter| Event((letter - b'a').into())).collect()
}

pub fn words(list: &[&str]) -> Vec<Word> {
    list.iter().copied().map(word).collect()
}

pub fn letters(word: &[Event]) -> Vec<String> {
    word.iter().map(|event| char::from(b'a' + event.0 as u8).into()).collect()
}

/// The first `symbols` letters.
pub fn names(symbols: u32) -> Names {
    letters(&(0..symbols).map(Event).collect::<Word>()).into_iter().collect()
}

/// Every word of exactly `len` of the first `symbols` letters, in order.
pub fn words_of_length(symbols: u32, len: usize) -> Vec<Word> {
    let longer = |word: &Word| {
        (0..symbols).map(|last| [word, &[Event(last)][..]].concat()).collect::<Vec<_>>()
    };
    (0..len).fold(vec![vec![]], |shorter, _| shorter.iter().flat_map(longer).collect())
}

/// Every word of at most `len` letters, shortest first.
pub fn words_up_to(symbols: u32, len: usize) -> Vec<Word> {
    (0..=len).flat_map(|len| words_of_length(symbols, len)).collect()
}

pub fn random_word(
    rng: &mut ChaCha8Rng,
    symbols: u32,
    lens: std::ops::RangeInclusive<usize>,
) -> Word {
    (0..rng.random_range(lens)).map(|_| Event(rng.random_range(0..symbols))).collect()
}

/// The distinct `words` that no other one makes `redundant`, shortest first.
pub fn reduced(mut words: Vec<Word>, redundant: impl Fn(&Word, &Word) -> bool) -> Vec<Word> {
    words.sort_by_key(|word| (word.len(), word.clone()));
    words.dedup();
    let is_needed =
        |word: &&Word| words.iter().all(|other| other == *word || !redundant(word, other));
    words.iter().filter(is_needed).cloned().collect()
}

pub fn in_union(bases: &[Word], word: &[Event]) -> bool {
    bases.iter().any(|base| embeds(base, word))
}

/// Cases over the first `symbols` letters, each labelled `yes` or `no`.
pub fn labelled(symbols: u32, cases: impl IntoIterator<Item = (bool, Word)>) -> Dataset {
    let mut data = Dataset { alphabet: names(symbols), ..Dataset::default() };
    let mut labels = Vec::new();
    for (is_positive, word) in cases {
        data.events.extend(word);
        data.ends.push(data.events.len());
        labels.push(if is_positive { "yes" } else { "no" });
    }
    data.with_labels(labels)
}

/// Whether the cases labelled `yes` are just those that contain one of `bases`.
pub fn fits(data: &Dataset, bases: &[Vec<String>]) -> bool {
    let model = Model::any_of(bases.iter().cloned().map(Pattern::gapped));
    let (predicted, labels) = (model.predict(data).unwrap(), data.labels().unwrap());
    let predicted = predicted.iter().map(|&label| model.label_name(label));
    predicted.eq(labels.of_case.iter().map(|label| labels.names.name(label.0)))
}
