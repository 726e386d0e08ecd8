//! Satisfiability as the consistency of one base over 0 and 1 (Angluin et al., Theorem 7).
//!
//! Two positive cases and four negative ones for each variable leave just 2^n bases, one for each
//! assignment (Lemma 8). One more negative case for each clause rules out those that falsify it.

use super::{Formula, Literal, ReductionError, alphabet, bit, check_size, dataset};
use crate::data::Dataset;
use crate::oracle::Word;

/// A block of each of the positive cases.
const POSITIVES: [&str; 2] = ["00010011", "00100011"];
const NEGATIVES: [&str; 4] = ["0001011", "0100011", "000011", "0001001"];
/// The block of a base for a variable that is false, and for one that is true.
const VALUES: [&str; 2] = ["0000011", "0010011"];

/// Cases that one base fits exactly when `formula`, a CNF, can be satisfied.
pub fn sample(formula: &Formula) -> Result<Dataset, ReductionError> {
    let clauses = formula
        .root
        .groups(true)
        .ok_or(ReductionError::Shape("an \"and\" of \"or\"s of literals"))?;
    let variables = formula.variables;
    let cases = POSITIVES.len() + NEGATIVES.len() * variables + clauses.len();
    check_size(cases as f64 * (variables * POSITIVES[0].len()) as f64)?;
    let positives = POSITIVES.map(|block| (word(&block.repeat(variables)), true));
    let guards = (0..variables).flat_map(|variable| NEGATIVES.map(|block| vec![(variable, block)]));
    let falsifying = |literal: &Literal| (literal.variable, VALUES[usize::from(!literal.value)]);
    let clauses = clauses.iter().map(|clause| clause.iter().map(falsifying).collect());
    let negatives = guards.chain(clauses).map(|changes| {
        let mut blocks = vec![POSITIVES[0]; variables];
        changes.into_iter().for_each(|(variable, block)| blocks[variable] = block);
        (word(&blocks.concat()), false)
    });
    Ok(dataset(alphabet([]), positives.into_iter().chain(negatives)))
}

/// The base that stands for `assignment`.
pub fn encode(assignment: &[bool]) -> Vec<String> {
    assignment
        .iter()
        .flat_map(|&value| VALUES[usize::from(value)].chars())
        .map(String::from)
        .collect()
}

/// The assignment that a fitting `base` stands for, which is checked to satisfy `formula`.
pub fn decode(formula: &Formula, base: &[String]) -> Result<Vec<bool>, ReductionError> {
    let assignment: Vec<bool> =
        base.chunks(VALUES[1].len()).map(|block| block.concat() == VALUES[1]).collect();
    let is_right = assignment.len() == formula.variables
        && encode(&assignment) == base
        && formula.root.holds(&assignment);
    is_right.then_some(assignment).ok_or(ReductionError::NotSolution)
}

fn word(digits: &str) -> Word {
    digits.bytes().map(|digit| bit(digit == b'1')).collect()
}
