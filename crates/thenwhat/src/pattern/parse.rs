//! The pattern language.
//!
//! ```text
//! condition = ["not"] pattern {"and" ["not"] pattern}
//! pattern   = "()" | [absence ">"] step {link step} {limit} [">" absence]
//! link      = ">" {"no" name ">"} | ">>"
//! step      = name ["at" number] ["×" number]
//! limit     = "within" span | "gap" span
//! absence   = "no" name {">" "no" name} ["within" span]
//! ```

use std::str::FromStr;

use serde::{Deserialize, Deserializer};

use super::{Absence, Condition, Link, Literal, Pattern, Step};
use crate::data::Span;

/// The most steps that the text of one condition may stand for.
pub const MAX_STEPS: usize = 1_000_000;

/// The pattern with no steps.
pub(super) const EMPTY: &str = "()";
pub(super) const KEYWORDS: [&str; 6] = ["and", "not", "no", "at", "within", "gap"];

/// Where and why some text is not a pattern.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("at character {column} of the pattern: {cause}")]
pub struct SyntaxError {
    /// The place, in characters, counted from 1.
    pub column: usize,
    /// What is wrong there.
    pub cause: String,
}

#[derive(Debug, PartialEq)]
enum Token {
    Word(String),
    Quoted(String),
    Later,
    Next,
    End,
}

fn tokenize(text: &str) -> Result<Vec<(usize, Token)>, SyntaxError> {
    let mut chars = (1..).zip(text.chars()).peekable();
    let mut tokens = Vec::new();
    while let Some((column, first)) = chars.next() {
        let token = match first {
            _ if first.is_whitespace() => continue,
            '>' if chars.next_if(|&(_, c)| c == '>').is_some() => Token::Next,
            '>' => Token::Later,
            '"' => Token::Quoted(unquote(chars.by_ref().map(|(_, c)| c)).ok_or_else(|| {
                SyntaxError {
                    column,
                    cause: "this quoted name is not closed, or has a bad \\u{…}".into(),
                }
            })?),
            _ => {
                let mut word = String::from(first);
                while let Some((_, c)) = chars.next_if(|&(_, c)| !c.is_whitespace() && c != '>') {
                    word.push(c);
                }
                Token::Word(word)
            }
        };
        tokens.push((column, token));
    }
    tokens.push((text.chars().count() + 1, Token::End));
    Ok(tokens)
}

/// Reads up to and including the closing quote. A backslash that escapes nothing stands for itself.
fn unquote(mut chars: impl Iterator<Item = char>) -> Option<String> {
    let mut name = String::new();
    let mut next = chars.next()?;
    while next != '"' {
        let current = std::mem::replace(&mut next, chars.next()?);
        match (current, next) {
            ('\\', '"' | '\\') => name.push(std::mem::replace(&mut next, chars.next()?)),
            ('\\', 'u') => {
                next = chars.next()?;
                if next == '{' {
                    let digits: String = chars.by_ref().take_while(|&c| c != '}').collect();
                    name.push(char::from_u32(u32::from_str_radix(&digits, 16).ok()?)?);
                    next = chars.next()?;
                } else {
                    name.push_str("\\u");
                }
            }
            _ => name.push(current),
        }
    }
    Some(name)
}

struct Parser {
    tokens: Vec<(usize, Token)>,
    at: usize,
    steps_left: usize,
}

impl Parser {
    /// Applies `rule` to the whole of `text`.
    fn parse<T>(
        text: &str,
        rule: fn(&mut Self) -> Result<T, SyntaxError>,
    ) -> Result<T, SyntaxError> {
        let mut parser = Self { tokens: tokenize(text)?, at: 0, steps_left: MAX_STEPS };
        let parsed = rule(&mut parser)?;
        match parser.peek(0) {
            Token::End => Ok(parsed),
            Token::Later | Token::Next => parser.fail("no step can follow `within`, `gap` or `()`"),
            _ => parser.fail("expected `>`; a name with spaces goes in double quotes"),
        }
    }

    fn fail<T>(&self, cause: impl ToString) -> Result<T, SyntaxError> {
        Err(SyntaxError { column: self.tokens[self.at].0, cause: cause.to_string() })
    }

    fn peek(&self, ahead: usize) -> &Token {
        self.tokens.get(self.at + ahead).map_or(&Token::End, |(_, token)| token)
    }

    fn take(&mut self, wanted: &Token) -> bool {
        let found = self.peek(0) == wanted;
        self.at += usize::from(found);
        found
    }

    /// Whether `word` stands `ahead` of here as a keyword. With nothing to act on it is a name.
    fn is_keyword(&self, ahead: usize, word: &str) -> bool {
        matches!(self.peek(ahead), Token::Word(found) if found == word)
            && matches!(self.peek(ahead + 1), Token::Word(_) | Token::Quoted(_))
    }

    fn take_keyword(&mut self, word: &str) -> bool {
        let found = self.is_keyword(0, word);
        self.at += usize::from(found);
        found
    }

    fn name(&mut self) -> Result<String, SyntaxError> {
        let (Token::Word(name) | Token::Quoted(name)) = self.peek(0) else {
            return self.fail("expected the name of an event");
        };
        let name = name.clone();
        self.at += 1;
        Ok(name)
    }

    /// The value after `word`, if `word` is next.
    fn value<T: FromStr<Err: ToString>>(&mut self, word: &str) -> Result<Option<T>, SyntaxError> {
        if !self.take_keyword(word) {
            return Ok(None);
        }
        self.name()?.parse().map(Some).or_else(|cause: T::Err| {
            self.at -= 1;
            self.fail(format!("after `{word}`: {}", cause.to_string()))
        })
    }

    fn repeats(&mut self) -> Result<usize, SyntaxError> {
        let written = match self.peek(0) {
            Token::Word(word) => word.strip_prefix(['×', 'x', '*']).and_then(|n| n.parse().ok()),
            _ => None,
        };
        let repeats = written.unwrap_or(1);
        if !(1..=self.steps_left).contains(&repeats) {
            return self.fail(format!("a pattern has 1 to {MAX_STEPS} steps"));
        }
        self.steps_left -= repeats;
        self.at += usize::from(written.is_some());
        Ok(repeats)
    }

    fn absence(&mut self) -> Result<Absence<String>, SyntaxError> {
        let mut events = Vec::new();
        while self.take_keyword("no") {
            events.push(self.name()?);
            if !(self.is_keyword(1, "no") && self.take(&Token::Later)) {
                return Ok(Absence { events, within: self.value::<Span>("within")? });
            }
        }
        Ok(Absence::default())
    }

    fn pattern(&mut self) -> Result<Pattern<String>, SyntaxError> {
        let mut pattern = Pattern::gapped([]);
        if self.take(&Token::Word(EMPTY.into())) {
            return Ok(pattern);
        }
        pattern.before = self.absence()?;
        if !pattern.before.events.is_empty() && !self.take(&Token::Later) {
            return self
                .fail("`no` needs `>` and a step; for an event that never occurs, write `not`");
        }
        let mut link = Link::Later;
        loop {
            if self.is_keyword(0, "no") || self.is_keyword(0, "not") {
                return self.fail(
                    "an absent step is written `> no NAME`, and `not` goes before a whole pattern",
                );
            }
            let event = self.name()?;
            if pattern.steps.is_empty() {
                pattern.position = self.value::<std::num::NonZeroU32>("at")?.map(u32::from);
            }
            let again = Step { event: event.clone(), link: Link::Later };
            pattern.steps.push(Step { event, link });
            pattern.steps.extend(std::iter::repeat_n(again, self.repeats()? - 1));
            match self.link(&mut pattern)? {
                Some(next) => link = next,
                None => return Ok(pattern),
            }
        }
    }

    /// Reads what follows a step: the link to the next step, or else the end of `pattern`.
    fn link(&mut self, pattern: &mut Pattern<String>) -> Result<Option<Link<String>>, SyntaxError> {
        pattern.max_gap = self.value("gap")?;
        pattern.window = self.value("within")?;
        if pattern.max_gap.is_none() {
            pattern.max_gap = self.value("gap")?;
        }
        let is_last = pattern.window.is_some() || pattern.max_gap.is_some();
        if !is_last && self.take(&Token::Next) {
            return Ok(Some(Link::Next));
        }
        if (is_last && !self.is_keyword(1, "no")) || !self.take(&Token::Later) {
            return Ok(None);
        }
        let absence = self.absence()?;
        if absence.events.is_empty() {
            Ok(Some(Link::Later))
        } else if !is_last && absence.within.is_none() && self.take(&Token::Later) {
            Ok(Some(Link::Without(absence.events)))
        } else {
            pattern.after = absence;
            Ok(None)
        }
    }

    fn condition(&mut self) -> Result<Condition<String>, SyntaxError> {
        let mut literals = Vec::new();
        while literals.is_empty() || self.take_keyword("and") {
            let present = !self.take_keyword("not");
            literals.push(Literal { pattern: self.pattern()?, present });
        }
        Ok(Condition { literals })
    }
}

impl FromStr for Pattern<String> {
    type Err = SyntaxError;

    fn from_str(text: &str) -> Result<Self, SyntaxError> {
        Parser::parse(text, Parser::pattern)
    }
}

impl FromStr for Condition<String> {
    type Err = SyntaxError;

    fn from_str(text: &str) -> Result<Self, SyntaxError> {
        Parser::parse(text, Parser::condition)
    }
}

impl<'de> Deserialize<'de> for Pattern<String> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

impl<'de> Deserialize<'de> for Condition<String> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}
