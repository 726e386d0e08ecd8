//! DNF formulas as unions of bases over 0, 1 and # (Matsumoto and Shinohara, Theorems 4 and 5).
//!
//! An assignment is its values with # between them. A term is the same with a gap for each
//! variable that it lacks. A negative *guard* case forces every useful base to be such a term.

use super::{
    Assignments, Formula, Literal, Node, ONE, ReductionError, ZERO, alphabet, bit, check_size,
    dataset,
};
use crate::data::{Dataset, Event, Names};
use crate::oracle::{Word, embeds, spelled};

const HASH: Event = Event(2);

/// Theorem 4: the bases whose union holds just the assignments that satisfy `formula`, a DNF.
pub fn bases(formula: &Formula) -> Result<Vec<Vec<String>>, ReductionError> {
    let terms = terms_of(formula)?;
    check_size(2.0 * terms.len() as f64 * formula.variables as f64)?;
    let base = |term: &Vec<Literal>| {
        let mut slots = vec![Word::new(); formula.variables];
        term.iter().for_each(|literal| slots[literal.variable].push(bit(literal.value)));
        spelled(&slots.join(&HASH), &names())
    };
    Ok(terms.iter().map(base).collect())
}

/// Some `assignments` labelled by `formula`, a DNF, as [`instance`] writes them.
pub fn sample(formula: &Formula, assignments: Assignments) -> Result<Dataset, ReductionError> {
    terms_of(formula)?;
    check_size(2.0 * assignments.count(formula.variables) * formula.variables as f64)?;
    let labelled = assignments.list(formula.variables).map(|values| {
        let holds = formula.root.holds(&values);
        (values, holds)
    });
    Ok(guarded(formula.variables, labelled))
}

/// Theorem 5: cases that k bases fit exactly when a DNF of k terms fits `examples`.
///
/// Each example is an assignment, as `0 1 1` or `011`. Those labelled `target` are to satisfy it.
pub fn instance(examples: &Dataset, target: &str) -> Result<Dataset, ReductionError> {
    let examples = assignments_of(examples, target)?;
    let variables = examples[0].0.len();
    check_size(2.0 * examples.len() as f64 * variables as f64)?;
    Ok(guarded(variables, examples))
}

/// The DNF that `bases` stand for, if they fit the [`instance`] of `examples`.
pub fn decode(
    examples: &Dataset,
    target: &str,
    bases: &[Vec<String>],
) -> Result<Formula, ReductionError> {
    let (examples, names) = (assignments_of(examples, target)?, names());
    let variables = examples[0].0.len();
    let mut terms = Vec::new();
    for base in bases {
        let base: Word =
            base.iter().map(|name| names.number(name).map_or(Event::UNSEEN, Event)).collect();
        if examples
            .iter()
            .any(|(values, is_positive)| *is_positive && embeds(&base, &encode(values)))
        {
            let slots = base.split(|&event| event == HASH).enumerate();
            let literals = slots.filter_map(|(variable, slot)| {
                Some(Literal { variable, value: *slot.first()? == ONE })
            });
            terms.push(Node::and(literals.map(Node::Literal).collect()));
        }
    }
    let root = Node::or(terms);
    let fits = examples.iter().all(|(values, is_positive)| root.holds(values) == *is_positive);
    fits.then_some(Formula { variables, root }).ok_or(ReductionError::NotSolution)
}

fn terms_of(formula: &Formula) -> Result<Vec<Vec<Literal>>, ReductionError> {
    formula.root.groups(false).ok_or(ReductionError::Shape("an \"or\" of \"and\"s of literals"))
}

/// At least one assignment, all of one length.
fn assignments_of(data: &Dataset, target: &str) -> Result<Vec<(Vec<bool>, bool)>, ReductionError> {
    let labels = data.labels()?;
    let target = labels.occurring(target)?;
    let mut examples: Vec<(Vec<bool>, bool)> = Vec::new();
    for (case, sequence) in data.sequences().enumerate() {
        let digits = sequence.events.iter().flat_map(|&event| data.name(event).chars());
        let values: Option<Vec<bool>> = digits.map(|digit| Some(digit.to_digit(2)? == 1)).collect();
        let is_regular = |values: &Vec<bool>| {
            examples.first().map_or(!values.is_empty(), |first| first.0.len() == values.len())
        };
        let values = values
            .filter(is_regular)
            .ok_or_else(|| ReductionError::NotAssignment(data.id(case).into()))?;
        examples.push((values, labels.of_case[case] == target));
    }
    Ok(examples)
}

fn guarded(variables: usize, examples: impl IntoIterator<Item = (Vec<bool>, bool)>) -> Dataset {
    // It holds every part of an assignment that lacks some #. With one variable there is no #.
    let guard =
        (variables > 1).then(|| (vec![[ZERO, ONE, ZERO, ONE]; variables - 1].join(&HASH), false));
    let cases = examples.into_iter().map(|(values, is_positive)| (encode(&values), is_positive));
    dataset(names(), cases.chain(guard))
}

fn encode(assignment: &[bool]) -> Word {
    assignment.iter().flat_map(|&value| [HASH, bit(value)]).skip(1).collect()
}

fn names() -> Names {
    alphabet(["#".into()])
}
