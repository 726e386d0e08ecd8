//! Guessing from their text which steps come in pairs.

/// Words that begin something which a later step must end, and words that end it.
const OPENERS: [&str; 13] = [
    "begin",
    "start",
    "open",
    "push",
    "lock",
    "acquire",
    "enter",
    "savepoint",
    "connect",
    "if",
    "ifdef",
    "ifndef",
    "do",
];
const CLOSERS: [&str; 14] = [
    "commit",
    "rollback",
    "end",
    "stop",
    "close",
    "pop",
    "unlock",
    "release",
    "exit",
    "leave",
    "disconnect",
    "fi",
    "endif",
    "done",
];

/// Whether a step looks like half of a pair. It is only a hint of what to try removing together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    /// Neither half.
    #[default]
    Plain,
    /// A first half, such as `BEGIN`, `<ul>` or a line that leaves a bracket open.
    Opens,
    /// A second half, such as `COMMIT`, `</ul>` or `}`.
    Closes,
}

impl Role {
    /// The role that the text of a step suggests.
    pub fn of(text: &[u8]) -> Self {
        let count = |marks: &[u8]| text.iter().filter(|byte| marks.contains(byte)).count();
        let is_in = |list: &[&str], word: &[u8]| {
            list.iter().any(|known| known.as_bytes().eq_ignore_ascii_case(word))
        };
        let by_word = || {
            text.split(|byte| !byte.is_ascii_alphabetic()).find_map(|word| match word {
                _ if is_in(&OPENERS, word) => Some(Role::Opens),
                _ if is_in(&CLOSERS, word) => Some(Role::Closes),
                _ => None,
            })
        };
        match (count(b"([{").cmp(&count(b")]}")), text.trim_ascii()) {
            (std::cmp::Ordering::Greater, _) => Role::Opens,
            (std::cmp::Ordering::Less, _) | (_, [b'<', b'/', ..]) => Role::Closes,
            (_, [b'<', .., b'>']) if count(b"<") == 1 => Role::Opens,
            _ => by_word().unwrap_or_default(),
        }
    }
}
