//! Patterns that must be present and patterns that must be absent.

use std::ops::Not;

use super::Pattern;
use crate::data::{Dataset, Event, Sequence, Span, SpanError};

/// Whether something holds in a case. The order makes "and" a minimum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Truth {
    /// It does not hold.
    No,
    /// It turns on a deadline that has not yet passed.
    Pending,
    /// It holds.
    Yes,
}

impl Not for Truth {
    type Output = Truth;

    fn not(self) -> Truth {
        match self {
            Truth::No => Truth::Yes,
            Truth::Pending => Truth::Pending,
            Truth::Yes => Truth::No,
        }
    }
}

/// One test of a condition: `a > b`, or `not a > b`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Literal<E = Event> {
    /// The pattern to look for.
    pub pattern: Pattern<E>,
    /// Whether it must occur, or must not.
    pub present: bool,
}

/// Tests that must all pass: `a > b and not c ×3`. With no tests it always holds.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Condition<E = Event> {
    /// The tests.
    pub literals: Vec<Literal<E>>,
}

impl<E> Condition<E> {
    /// The same condition over other symbols.
    pub fn map<T>(&self, mut rename: impl FnMut(&E) -> T) -> Condition<T> {
        let literals = self.literals.iter().map(|literal| Literal {
            pattern: literal.pattern.map(&mut rename),
            present: literal.present,
        });
        Condition { literals: literals.collect() }
    }

    /// The condition with this window and largest gap on each pattern that has none of its own.
    pub fn limited(mut self, window: Option<Span>, max_gap: Option<Span>) -> Self {
        for Literal { pattern, .. } in &mut self.literals {
            pattern.window = pattern.window.or(window);
            pattern.max_gap = pattern.max_gap.or(max_gap);
        }
        self
    }

    /// The patterns of the tests.
    pub fn patterns(&self) -> impl Iterator<Item = &Pattern<E>> {
        self.literals.iter().map(|literal| &literal.pattern)
    }
}

impl<E> From<Pattern<E>> for Condition<E> {
    fn from(pattern: Pattern<E>) -> Self {
        Self { literals: vec![Literal { pattern, present: true }] }
    }
}

impl Condition<String> {
    /// The condition over the events of `data`. Names that `data` lacks never occur.
    pub fn bind(&self, data: &Dataset) -> Result<Condition, SpanError> {
        self.patterns().try_for_each(|pattern| pattern.check(data.clock()))?;
        Ok(self.map(|name| data.event(name)))
    }
}

impl Condition {
    /// The condition with its events named as in `data`.
    pub fn named(&self, data: &Dataset) -> Condition<String> {
        self.map(|&event| data.name(event).to_owned())
    }

    /// Whether every test passes in `sequence`.
    #[inline]
    pub fn test(&self, sequence: Sequence) -> Truth {
        let mut all = Truth::Yes;
        for Literal { pattern, present } in &self.literals {
            let occurs = pattern.test(sequence);
            all = all.min(if *present { occurs } else { !occurs });
            if all == Truth::No {
                break;
            }
        }
        all
    }

    /// Whether the condition holds in `sequence`. A pending case does not count.
    #[inline]
    pub fn holds_in(&self, sequence: Sequence) -> bool {
        self.test(sequence) == Truth::Yes
    }
}
