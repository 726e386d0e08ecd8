//! Patterns and conditions as text that parses back to the same thing.

use std::borrow::Cow;
use std::fmt::{self, Display};

use serde::{Serialize, Serializer};

use super::parse::{EMPTY, KEYWORDS};
use super::{Absence, Condition, Link, Literal, Pattern};

/// An event name as it is written in a pattern: in double quotes if it has to be.
///
/// Control characters are escaped, so the result is safe to print on a terminal.
pub fn quote(name: &str) -> Cow<'_, str> {
    let is_plain = |c: char| !(c.is_whitespace() || is_hidden(c) || c == '>' || c == '"');
    if !name.is_empty() && name != EMPTY && name.chars().all(is_plain) && !KEYWORDS.contains(&name)
    {
        return name.into();
    }
    let mut quoted = String::from('"');
    for c in name.chars() {
        match c {
            '"' | '\\' => quoted.extend(['\\', c]),
            _ if is_hidden(c) => quoted.extend(c.escape_unicode()),
            _ => quoted.push(c),
        }
    }
    (quoted + "\"").into()
}

/// Control characters, and the marks that reverse the direction of the text after them.
fn is_hidden(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn write_absent(f: &mut fmt::Formatter, events: &[impl AsRef<str>]) -> fmt::Result {
    for (index, event) in events.iter().enumerate() {
        write!(f, "{}no {}", if index == 0 { "" } else { " > " }, quote(event.as_ref()))?;
    }
    Ok(())
}

fn write_option(f: &mut fmt::Formatter, word: &str, value: Option<impl Display>) -> fmt::Result {
    value.map_or(Ok(()), |value| write!(f, " {word} {value}"))
}

impl<E: AsRef<str>> Display for Absence<E> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write_absent(f, &self.events)?;
        write_option(f, "within", self.within)
    }
}

impl<E: AsRef<str>> Display for Pattern<E> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.steps.is_empty() {
            return f.write_str(EMPTY);
        }
        if !self.before.events.is_empty() {
            write!(f, "{} > ", self.before)?;
        }
        let mut index = 0;
        while let Some(step) = self.steps.get(index) {
            match &step.link {
                _ if index == 0 => {}
                Link::Later => f.write_str(" > ")?,
                Link::Next => f.write_str(" >> ")?,
                Link::Without(events) => {
                    f.write_str(" > ")?;
                    write_absent(f, events)?;
                    f.write_str(" > ")?;
                }
            }
            f.write_str(&quote(step.event.as_ref()))?;
            let position = self.position.filter(|_| index == 0);
            write_option(f, "at", position)?;
            let repeats = if position.is_some() { 1 } else { self.repeats_from(index) };
            if repeats > 1 {
                write!(f, " ×{repeats}")?;
            }
            index += repeats;
        }
        write_option(f, "within", self.window)?;
        write_option(f, "gap", self.max_gap)?;
        if !self.after.events.is_empty() {
            write!(f, " > {}", self.after)?;
        }
        Ok(())
    }
}

impl<E: AsRef<str>> Pattern<E> {
    /// How many steps from `first` on can be written as one, with a count.
    pub fn repeats_from(&self, first: usize) -> usize {
        // `a >> b ×2` would read as if both followed directly, so such steps stand alone.
        let is_loose = |index: usize| {
            self.steps[index..].iter().take(2).all(|step| !matches!(step.link, Link::Next))
        };
        let repeats = (first..self.steps.len()).take_while(|&index| {
            let step = &self.steps[index];
            step.event.as_ref() == self.steps[first].event.as_ref()
                && (index == first || matches!(step.link, Link::Later))
                && is_loose(index)
        });
        repeats.count().max(1)
    }
}

impl<E: AsRef<str>> Display for Literal<E> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", if self.present { "" } else { "not " }, self.pattern)
    }
}

impl<E: AsRef<str>> Display for Condition<E> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Some((first, rest)) = self.literals.split_first() else {
            return f.write_str(EMPTY);
        };
        first.fmt(f)?;
        rest.iter().try_for_each(|literal| write!(f, " and {literal}"))
    }
}

impl Serialize for Pattern<String> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl Serialize for Condition<String> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
