//! Threshold formulas as one base (Angluin et al., Lemma 9).
//!
//! A formula of depth d becomes a base over d + 3 events, and an assignment a sequence that
//! contains the base exactly when it satisfies the formula. At each gate the sequence offers two
//! blocks for each child. A true child uses one and a false child two, and the threshold needs
//! the rest.

use super::{
    Assignments, Formula, Node, ONE, ReductionError, ZERO, alphabet, bit, check_size, dataset,
};
use crate::data::{Dataset, Event, Names};
use crate::oracle::{Word, spelled};

/// The base r(f) of `formula`.
pub fn base(formula: &Formula) -> Result<Vec<String>, ReductionError> {
    let tree = Tree::of(formula);
    check_size(tree.lengths().0)?;
    Ok(spelled(&tree.base(&formula.root, tree.depth), &tree.names()))
}

/// The sequences s(a) of some `assignments`, labelled by `formula`.
pub fn sample(formula: &Formula, assignments: Assignments) -> Result<Dataset, ReductionError> {
    let tree = Tree::of(formula);
    check_size(assignments.count(formula.variables).max(1.0) * tree.lengths().1)?;
    let case =
        |values: Vec<bool>| (tree.sequence(&values, tree.depth), formula.root.holds(&values));
    Ok(dataset(tree.names(), assignments.list(formula.variables).map(case)))
}

/// The full tree that a formula is padded out to.
struct Tree {
    variables: usize,
    fan_in: usize,
    depth: usize,
}

impl Tree {
    fn of(formula: &Formula) -> Self {
        let (depth, fan_in) = extent(&formula.root);
        Self { variables: formula.variables, fan_in: fan_in.max(2), depth }
    }

    fn names(&self) -> Names {
        alphabet((0..=self.depth).map(|level| format!("#{level}")))
    }

    /// A bound on the length of the base, and the length of a sequence.
    fn lengths(&self) -> (f64, f64) {
        let (n, m) = (self.variables as f64, self.fan_in as f64);
        let level = |(base, sequence, filler): (f64, f64, f64), _| {
            (
                2.0 * m * (base + 2.0) + 2.0,
                2.0 * m * (sequence + filler + 2.0),
                (4.0 * m + 2.0) * (filler + 1.0),
            )
        };
        let (base, sequence, _) = (0..self.depth).fold((3.0 * n, 2.0 * n, 3.0 * n), level);
        (base, sequence)
    }

    fn base(&self, node: &Node, level: usize) -> Word {
        if level == 0 {
            let slot = |variable| match node {
                Node::Literal(literal) if literal.variable == variable => vec![bit(literal.value)],
                Node::Constant(false) => vec![ZERO, ONE],
                _ => Vec::new(),
            };
            return (0..self.variables).flat_map(|variable| ended(slot(variable), 0)).collect();
        }
        // A leaf above the bottom becomes the one real child of an "or".
        let (least, children) = match node {
            Node::AtLeast(least, children) => (*least.min(&(children.len() + 1)), &children[..]),
            leaf => (1, std::slice::from_ref(leaf)),
        };
        let padded =
            children.iter().chain(std::iter::repeat(&Node::Constant(false))).take(self.fan_in);
        let twice = padded.flat_map(|child| ended(self.base(child, level - 1), level).repeat(2));
        twice.chain(std::iter::repeat_n(separator(level), 2 * least)).collect()
    }

    fn sequence(&self, values: &[bool], level: usize) -> Word {
        let Some(below) = level.checked_sub(1) else {
            return values.iter().flat_map(|&value| [bit(value), separator(0)]).collect();
        };
        [self.sequence(values, below), self.filler(below)]
            .map(|part| ended(part, level))
            .concat()
            .repeat(2 * self.fan_in)
    }

    /// The word z, which contains every base and every sequence of its level.
    fn filler(&self, level: usize) -> Word {
        match level.checked_sub(1) {
            None => [ZERO, ONE, separator(0)].repeat(self.variables),
            Some(below) => ended(self.filler(below), level).repeat(4 * self.fan_in + 2),
        }
    }
}

/// The depth of `node`, and the most children of a gate in it.
fn extent(node: &Node) -> (usize, usize) {
    let Node::AtLeast(_, children) = node else { return (0, 0) };
    let widen =
        |(depth, fan_in): (usize, usize), (below, wide)| (depth.max(below + 1), fan_in.max(wide));
    children.iter().map(extent).fold((1, children.len()), widen)
}

fn separator(level: usize) -> Event {
    Event(2 + level as u32)
}

fn ended(mut word: Word, level: usize) -> Word {
    word.push(separator(level));
    word
}
