//! Boolean formulas made of threshold gates, of which "and" and "or" are two.

use std::fmt;
use std::str::FromStr;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{dimacs, expression};

/// The most variables in a formula.
pub const MAX_VARIABLES: usize = 1_000_000;

/// A variable or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Literal {
    /// The variable, from 0. It is written from 1: this is 0 for `x1`.
    pub variable: usize,
    /// The value of the variable that makes the literal true.
    pub value: bool,
}

/// A part of a formula.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Node {
    /// True or false.
    Constant(bool),
    /// A literal.
    Literal(Literal),
    /// True when at least so many of the children are.
    AtLeast(usize, Vec<Node>),
}

/// A formula, read from DIMACS (`p cnf` or `p dnf`) or from text such as
/// `(x1 | !x2) & atleast(2, x1, x3, true)`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Formula {
    /// How many variables there are: at least one, and every one that occurs.
    pub variables: usize,
    /// The whole.
    pub root: Node,
}

/// Why some text is not a formula.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct FormulaError {
    /// Where, from 1.
    pub line: usize,
    /// What is wrong.
    pub cause: String,
}

impl FromStr for Formula {
    type Err = FormulaError;

    fn from_str(text: &str) -> Result<Self, FormulaError> {
        let is_dimacs = |c: char| "cp-".contains(c) || c.is_ascii_digit();
        if text.trim_start().starts_with(is_dimacs) {
            dimacs::parse(text)
        } else {
            expression::parse(text)
        }
    }
}

impl Node {
    /// The gate that needs all of `children`.
    pub fn and(children: Vec<Node>) -> Self {
        Node::AtLeast(children.len(), children)
    }

    /// The gate that needs one of `children`.
    pub fn or(children: Vec<Node>) -> Self {
        Node::AtLeast(1, children)
    }

    /// Its value, given that of each variable.
    pub fn holds(&self, assignment: &[bool]) -> bool {
        match self {
            Node::Constant(value) => *value,
            Node::Literal(literal) => assignment[literal.variable] == literal.value,
            Node::AtLeast(least, children) => {
                children.iter().filter(|child| child.holds(assignment)).count() >= *least
            }
        }
    }

    /// The groups of literals, if this is an "and" of "or"s or, for `is_cnf` false, the reverse.
    ///
    /// Each is sorted. One that has a variable both ways is left out, since it changes nothing.
    pub(super) fn groups(&self, is_cnf: bool) -> Option<Vec<Vec<Literal>>> {
        let literal =
            |node: &Node| if let Node::Literal(literal) = node { Some(*literal) } else { None };
        let mut groups = Vec::new();
        for group in self.operands(is_cnf) {
            let mut group: Vec<_> =
                group.operands(!is_cnf).into_iter().map(literal).collect::<Option<_>>()?;
            group.sort_unstable();
            group.dedup();
            groups.extend(group.is_sorted_by(|a, b| a.variable < b.variable).then_some(group));
        }
        Some(groups)
    }

    /// The parts that "and" joins, or "or", through any brackets.
    fn operands(&self, of_and: bool) -> Vec<&Node> {
        match self {
            Node::Constant(value) if *value == of_and => Vec::new(),
            Node::AtLeast(least, children) if *least == if of_and { children.len() } else { 1 } => {
                children.iter().flat_map(|child| child.operands(of_and)).collect()
            }
            _ => vec![self],
        }
    }
}

impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Node::Constant(value) => write!(f, "{value}"),
            Node::Literal(Literal { variable, value }) => {
                write!(f, "{}x{}", if *value { "" } else { "!" }, variable + 1)
            }
            Node::AtLeast(least, children) => {
                let parts: Vec<String> = children.iter().map(Node::to_string).collect();
                match (*least, parts.len()) {
                    (least, 0) => write!(f, "{}", least == 0),
                    (1, 1) => f.write_str(&parts[0]),
                    (1, _) => write!(f, "({})", parts.join(" | ")),
                    (least, count) if least == count => write!(f, "({})", parts.join(" & ")),
                    (least, _) => write!(f, "atleast({least}, {})", parts.join(", ")),
                }
            }
        }
    }
}

/// Which assignments become cases.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Assignments {
    /// All of them, counting up in binary.
    All,
    /// Some, drawn uniformly with repeats.
    Random {
        /// How many.
        count: usize,
        /// The seed.
        seed: u64,
    },
}

impl Assignments {
    pub(super) fn count(self, variables: usize) -> f64 {
        match self {
            Assignments::All => libm::exp2(variables as f64),
            Assignments::Random { count, .. } => count as f64,
        }
    }

    /// The assignments. Their count must have been checked.
    pub(super) fn list(self, variables: usize) -> impl Iterator<Item = Vec<bool>> {
        let mut rng = match self {
            Assignments::All => None,
            Assignments::Random { seed, .. } => Some(ChaCha8Rng::seed_from_u64(seed)),
        };
        (0..self.count(variables) as usize).map(move |number| {
            let value =
                |digit| rng.as_mut().map_or_else(|| number >> digit & 1 == 1, RngExt::random);
            (0..variables).rev().map(value).collect()
        })
    }
}
