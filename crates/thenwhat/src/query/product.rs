//! Products: the sets of words that are closed under deletion and cannot be split further.

use std::rc::Rc;

use super::alphabet;
use crate::data::Event;
use crate::oracle::Word;

#[derive(Clone, Debug, PartialEq)]
enum Atom {
    /// This event, or nothing.
    Maybe(Event),
    /// Any word that lacks these events.
    Without(Rc<[Event]>),
}

impl Atom {
    fn allows(&self, event: Event) -> bool {
        match self {
            Atom::Maybe(only) => *only == event,
            Atom::Without(lacking) => !lacking.contains(&event),
        }
    }

    fn includes(&self, other: &Atom) -> bool {
        match (self, other) {
            (_, Atom::Maybe(event)) => self.allows(*event),
            (Atom::Maybe(_), Atom::Without(_)) => false,
            (Atom::Without(lacking), _) => lacking.iter().all(|&event| !other.allows(event)),
        }
    }
}

/// The words made of one word from each atom, in order.
#[derive(Clone, Debug, PartialEq)]
pub struct Product(Vec<Atom>);

impl Product {
    /// All words.
    pub fn everything() -> Self {
        Self(vec![Atom::Without([].into())])
    }

    /// A bound on the length of [`Product::probe`].
    pub fn probe_len(&self, events: usize, max_length: usize) -> usize {
        self.0.len() * events * max_length
    }

    /// A word of the product that contains all its words of at most `max_length` events.
    pub fn probe(&self, events: usize, max_length: usize) -> Word {
        let part = |atom: &Atom| match atom {
            Atom::Maybe(event) => vec![*event],
            star => alphabet(events)
                .filter(|&event| star.allows(event))
                .collect::<Word>()
                .repeat(max_length),
        };
        self.0.iter().flat_map(part).collect()
    }

    /// Whether every word of `other` is in this product.
    pub fn includes(&self, other: &Product) -> bool {
        let mut rest = &self.0[..];
        other.0.iter().all(|atom| {
            let Some(at) = rest.iter().position(|ours| ours.includes(atom)) else { return false };
            // One event is used up by what it takes in. A star is not.
            rest = &rest[at + usize::from(matches!(rest[at], Atom::Maybe(_)))..];
            true
        })
    }

    /// Products that make up the words of this one which do not contain `base`.
    pub fn avoiding<'a>(
        &'a self,
        base: &'a [Event],
        events: usize,
    ) -> impl Iterator<Item = Product> {
        // Each entry is what has been built, the atoms still to come, and what they must avoid.
        let mut pending = vec![(Vec::new(), &self.0[..], base)];
        std::iter::from_fn(move || {
            loop {
                let (mut built, atoms, base) = pending.pop()?;
                let Some((&first, tail)) = base.split_first() else { continue };
                let Some((atom, rest)) = atoms.split_first() else { return Some(Product(built)) };
                let after_first = match atom {
                    _ if !atom.allows(first) => {
                        built.push(atom.clone());
                        None
                    }
                    Atom::Maybe(_) => Some(rest),
                    Atom::Without(lacking) => {
                        let lacking: Rc<[Event]> = lacking.iter().copied().chain([first]).collect();
                        built.extend((lacking.len() < events).then_some(Atom::Without(lacking)));
                        Some(atoms)
                    }
                };
                if let Some(atoms) = after_first {
                    pending.push(([&built[..], &[Atom::Maybe(first)]].concat(), atoms, tail));
                }
                pending.push((built, rest, base));
            }
        })
    }
}
