//! From log messages to event names, after Drain (He, Zhu, Zheng and Lyu, 2017).
//!
//! Values such as numbers and paths are masked first, on all threads. That leaves few distinct
//! messages, and only those are clustered. Drain alone would merge `login failed` with
//! `login succeeded`, which is the very difference that an outcome may turn on. So each cluster is
//! then split again wherever its messages differ by only a few alternatives, or by a word that
//! keeps changing within a case, as the name of a step does and the name of a user does not.

use foldhash::{HashMap, HashSet};
use thenwhat::data::Names;

use super::part::{Coded, NONE};
use super::time::is_calendar_word;

const WILDCARD: &str = "<*>";
/// Stands between the cells that name an event and its message.
const AFTER_NAME: char = '\u{1f}';
/// Words past this many add nothing to what kind of message it is.
const MOST_WORDS: usize = 64;
/// The share of its constant words that a message must have in common with a cluster.
const SIMILARITY: f64 = 0.6;
/// A place where fewer different words than this occur tells messages apart.
const FEWEST_VALUES: usize = 8;
/// More messages than this that differ in several words running hold free text.
const MOST_WORDINGS: usize = 50;
/// The most names of steps that one place may hold, and how often each must occur on average.
const MOST_STEPS: usize = 100;
const USES_OF_A_STEP: usize = 5;
/// How many rows show whether a word changes within cases.
const ROWS_SAMPLED: usize = 100_000;
/// A message is compared with at most this many clusters, so that time stays linear.
const MOST_COMPARED: usize = 200;

const SPACE: u8 = 1;
const PUNCTUATION: u8 = 2;
const VALUE: u8 = 4;
/// What each byte means for masking.
const CLASSES: [u8; 256] = {
    let (mut classes, mut byte) = ([0; 256], 0);
    while byte < 256 {
        classes[byte] = match byte as u8 {
            0..=b' ' => SPACE,
            b'=' | b':' | b',' | b';' | b'(' | b')' | b'[' | b']' | b'{' | b'}' | b'"' | b'\''
            | b'|' => PUNCTUATION,
            b'0'..=b'9' | b'@' => VALUE,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

/// Appends `message` with each value replaced by `<*>`, and a run of values by just one.
pub(crate) fn append_masked(message: &str, masked: &mut String) {
    if !masked.is_empty() {
        masked.push(AFTER_NAME);
    }
    let (bytes, first) = (message.as_bytes(), masked.len());
    // Text from `copied` on is still to be written, so that plain words go over in one piece.
    let (mut at, mut copied, mut words) = (0, 0, 1);
    while at < bytes.len() && words <= MOST_WORDS {
        let (start, mut seen) = (at, 0);
        while let Some(class) = bytes
            .get(at)
            .map(|&byte| CLASSES[usize::from(byte)])
            .filter(|class| class & (SPACE | PUNCTUATION) == 0)
        {
            seen |= class;
            at += 1;
        }
        let piece = &bytes[start..at];
        if seen != 0 || piece.len() > 1 && piece[0] == b'/' || is_calendar_word(piece) {
            masked.push_str(&message[copied..start]);
            let joined = masked.trim_end_matches([' ', ',', ':']).len();
            match masked[first.min(joined)..joined].ends_with(WILDCARD) {
                true => masked.truncate(joined),
                false => masked.push_str(WILDCARD),
            }
            copied = at;
        }
        match bytes.get(at).map(|&byte| CLASSES[usize::from(byte)]) {
            Some(SPACE) => {
                let end = at + bytes[at..].iter().take_while(|&&byte| byte <= b' ').count();
                if &bytes[at..end] != b" " {
                    masked.push_str(&message[copied..at]);
                    masked.push(' ');
                    copied = end;
                }
                // A value that is merged with the one before it is not another word.
                words += usize::from(seen == 0);
                at = end;
            }
            Some(_) => at += 1,
            None => {}
        }
    }
    masked.push_str(&message[copied..at]);
    masked.truncate(masked.trim_end_matches([' ', AFTER_NAME]).len());
}

fn words(message: &str) -> impl Iterator<Item = &str> {
    message.split([' ', AFTER_NAME]).filter(|word| !word.is_empty())
}

/// A distinct masked message.
struct Message<'a> {
    words: Vec<&'a str>,
    /// The case and the row of each use of it in the sample.
    uses: Vec<(u32, usize)>,
}

/// The templates of a column of masked messages, whose rows belong to `cases`.
pub(crate) fn mine(column: &Coded, cases: &[u32]) -> Vec<String> {
    let new = |message| Message { words: words(message).collect(), uses: Vec::new() };
    let mut messages: Vec<_> = column.names.iter().map(new).collect();
    let cases = &cases[..cases.len().min(ROWS_SAMPLED)];
    for (row, (&code, &case)) in column.codes.iter().zip(cases).enumerate() {
        if code != NONE {
            messages[code as usize].uses.push((case, row));
        }
    }
    // Without ids, every word seems to change. Then only a cluster that would swallow the log is split.
    let least_uses = if cases.iter().all(|&case| case == cases[0]) { cases.len() / 2 } else { 0 };

    let mut clusters: Vec<Vec<&Message>> = Vec::new();
    let mut leaves: HashMap<_, Vec<usize>> = HashMap::default();
    for (text, message @ Message { words, .. }) in column.names.iter().zip(&messages) {
        let name = text.split_once(AFTER_NAME).map(|(name, _)| name);
        let leaf = leaves.entry((name, words.len())).or_default();
        let similarities = leaf
            .iter()
            .rev()
            .take(MOST_COMPARED)
            .map(|&cluster| (similarity(&clusters[cluster][0].words, words), cluster));
        match similarities
            .filter(|&(share, _)| share >= SIMILARITY)
            .max_by(|a, b| a.0.total_cmp(&b.0))
        {
            Some((_, cluster)) => clusters[cluster].push(message),
            None => {
                leaf.push(clusters.len());
                clusters.push(vec![message]);
            }
        }
    }
    let mut templates = Names::default();
    clusters.reverse();
    while let Some(mut cluster) = clusters.pop() {
        let places = 0..cluster[0].words.len();
        let values: Vec<_> = places.clone().map(|at| count_values(&cluster, at)).collect();
        let step = || places.clone().find(|&at| names_steps(&cluster, at, values[at], least_uses));
        match telling_place(&values, cluster.len()).or_else(step) {
            Some(at) => {
                cluster.sort_by_key(|message| message.words[at]);
                clusters
                    .extend(cluster.chunk_by(|a, b| a.words[at] == b.words[at]).map(<[_]>::to_vec));
            }
            None => {
                let template = cluster[0]
                    .words
                    .iter()
                    .zip(values)
                    .map(|(word, values)| if values == 1 { word } else { WILDCARD });
                templates.intern(&template.collect::<Vec<_>>().join(" "));
            }
        }
    }
    templates.iter().map(String::from).collect()
}

/// The place at which a cluster of so many `messages` is to be split, given the values at each.
fn telling_place(values: &[usize], messages: usize) -> Option<usize> {
    let alternatives = (0..values.len()).filter(|&at| (2..FEWEST_VALUES).contains(&values[at]));
    // A value is one word. Several in a row are wording, unless there is no end to it.
    let wording =
        values.windows(2).position(|pair| pair.iter().all(|&count| count >= FEWEST_VALUES));
    alternatives.min_by_key(|&at| values[at]).or(wording.filter(|_| messages <= MOST_WORDINGS))
}

/// Whether the place `at`, which has so many `values`, holds a few words that are used again and
/// again, and mostly differ from the one before in the same case.
fn names_steps(cluster: &[&Message], at: usize, values: usize, least_uses: usize) -> bool {
    if !(2..=MOST_STEPS).contains(&values) {
        return false;
    }
    let mut uses: Vec<_> = (cluster.iter())
        .flat_map(|message| message.uses.iter().map(|&(case, row)| (case, row, message.words[at])))
        .collect();
    uses.sort_unstable();
    let changes = uses.array_windows().filter(|[(case, _, word), (next_case, _, next_word)]| {
        case == next_case && word != next_word
    });
    uses.len() >= least_uses.max(USES_OF_A_STEP * values) && 2 * changes.count() > uses.len()
}

/// The share of places with the same word, among those where either message has a constant one.
fn similarity(one: &[&str], other: &[&str]) -> f64 {
    let telling = one.iter().zip(other).filter(|(a, b)| **a != WILDCARD || **b != WILDCARD);
    let (same, all) =
        telling.fold((0, 0), |(same, all), (a, b)| (same + u32::from(a == b), all + 1));
    f64::from(same) / f64::from(all.max(1))
}

/// How many different words stand at one place of a cluster, up to one past [`MOST_STEPS`].
fn count_values(cluster: &[&Message], at: usize) -> usize {
    let mut seen = HashSet::default();
    cluster.iter().filter(|message| seen.insert(message.words[at])).take(MOST_STEPS + 1).count()
}

/// Templates in a trie of words, so that finding one does not depend on how many there are.
pub(crate) struct Templates<'a> {
    edges: HashMap<(usize, &'a str), usize>,
    /// The template that ends at each node.
    ends: Vec<Option<&'a str>>,
}

impl<'a> Templates<'a> {
    pub fn new(templates: &'a [String]) -> Self {
        let (mut edges, mut ends) = (HashMap::default(), vec![None]);
        for template in templates {
            let node = words(template).fold(0, |node, word| {
                *edges.entry((node, word)).or_insert_with(|| {
                    ends.push(None);
                    ends.len() - 1
                })
            });
            ends[node] = Some(template.as_str());
        }
        Self { edges, ends }
    }

    /// The template of a masked message, or else the message, as the name of an event. Where
    /// several templates fit, the one that is first to spell a word out wins.
    pub fn name(&self, message: &str) -> Result<&'a str, String> {
        let words: Vec<_> = words(message).collect();
        let mut open = vec![(0, 0)];
        while let Some((node, depth)) = open.pop() {
            match (words.get(depth), self.ends[node]) {
                (None, Some(template)) => return Ok(template),
                (None, None) => {}
                (Some(&word), _) => {
                    let choices = [WILDCARD].into_iter().chain((word != WILDCARD).then_some(word));
                    open.extend(
                        choices
                            .filter_map(|word| Some((*self.edges.get(&(node, word))?, depth + 1))),
                    );
                }
            }
        }
        Err(words.join(" "))
    }
}
