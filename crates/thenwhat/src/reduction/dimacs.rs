//! Reading the DIMACS format: a line `p cnf VARIABLES CLAUSES`, then literals, with 0 after each
//! clause. With `p dnf`, the groups are the terms of a disjunction.

use super::{Formula, FormulaError, Literal, MAX_VARIABLES, Node};

pub fn parse(text: &str) -> Result<Formula, FormulaError> {
    let lines = (1..).zip(text.lines().map(str::trim));
    // The files of SATLIB end with a line `%` and a stray 0.
    let mut lines = lines
        .filter(|(_, line)| !line.is_empty() && !line.starts_with('c'))
        .take_while(|(_, line)| *line != "%");
    let (first, header) = lines.next().unwrap_or((1, ""));
    let (is_cnf, variables, declared) =
        parse_header(header).map_err(|cause| FormulaError { line: first, cause })?;
    let (mut groups, mut group) = (Vec::new(), Vec::new());
    for (line, words) in lines {
        for word in words.split_whitespace() {
            let fail = |cause| Err(FormulaError { line, cause });
            match word.parse::<i64>().map(|number| (number.unsigned_abs() as usize, number > 0)) {
                Ok((0, _)) => groups.push(std::mem::take(&mut group)),
                Ok((number, value)) if number <= variables => {
                    group.push(Node::Literal(Literal { variable: number - 1, value }))
                }
                Ok((number, _)) => {
                    return fail(format!(
                        "there is no variable {number}, since the header declares {variables}"
                    ));
                }
                Err(_) => {
                    return fail(format!("expected a whole number, but found \"{word:.30}\""));
                }
            }
        }
    }
    groups.extend((!group.is_empty()).then_some(group));
    if groups.len() != declared {
        let (noun, found) = (if is_cnf { "clauses" } else { "terms" }, groups.len());
        let cause = format!(
            "the header declares {declared} {noun}, but there are {found}; each ends with 0"
        );
        return Err(FormulaError { line: first, cause });
    }
    let groups = groups.into_iter();
    let root = if is_cnf {
        Node::and(groups.map(Node::or).collect())
    } else {
        Node::or(groups.map(Node::and).collect())
    };
    Ok(Formula { variables: variables.max(1), root })
}

/// Whether the formula is a CNF, and how many variables and groups it has.
fn parse_header(line: &str) -> Result<(bool, usize, usize), String> {
    if let ["p", kind @ ("cnf" | "dnf"), variables, groups] =
        line.split_whitespace().collect::<Vec<_>>()[..]
        && let (Ok(variables), Ok(groups)) = (variables.parse(), groups.parse())
    {
        return match variables {
            0..=MAX_VARIABLES => Ok((kind == "cnf", variables, groups)),
            _ => Err(format!("there are {variables} variables, and the limit is {MAX_VARIABLES}")),
        };
    }
    Err(format!("expected a header such as \"p cnf 20 85\", but found \"{line:.30}\""))
}
