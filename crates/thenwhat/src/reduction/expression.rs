//! Reading a formula written out, as in `(x1 | !x2) & atleast(2, x1, x3, true)`.
//!
//! "And" binds tighter than "or". Brackets are kept as gates, since depth matters to a reduction.

use super::{Formula, FormulaError, Literal, MAX_VARIABLES, Node};

const MAX_DEPTH: usize = 100;
const AND: &[&str] = &["&", "&&", "∧", "and"];
const OR: &[&str] = &["|", "||", "∨", "or"];
const NOT: &[&str] = &["!", "~", "¬", "not"];

pub fn parse(text: &str) -> Result<Formula, FormulaError> {
    let mut parser = Parser { text, rest: text.trim(), variables: 1 };
    let root = parser.disjunction(0)?;
    match parser.rest {
        "" => Ok(Formula { variables: parser.variables, root }),
        _ => Err(parser.expected("& or |")),
    }
}

struct Parser<'a> {
    text: &'a str,
    rest: &'a str,
    variables: usize,
}

impl<'a> Parser<'a> {
    fn disjunction(&mut self, depth: usize) -> Result<Node, FormulaError> {
        self.joined(OR, Node::or, |parser| {
            parser.joined(AND, Node::and, |parser| parser.atom(depth))
        })
    }

    fn joined(
        &mut self,
        operator: &[&str],
        gate: fn(Vec<Node>) -> Node,
        operand: impl Fn(&mut Self) -> Result<Node, FormulaError>,
    ) -> Result<Node, FormulaError> {
        let mut operands = vec![operand(self)?];
        while self.accept(operator) {
            operands.push(operand(self)?);
        }
        Ok(if operands.len() == 1 { operands.remove(0) } else { gate(operands) })
    }

    fn atom(&mut self, depth: usize) -> Result<Node, FormulaError> {
        if depth > MAX_DEPTH {
            Err(self.expected(&format!("at most {MAX_DEPTH} levels of brackets")))
        } else if self.accept(NOT) {
            Ok(negated(self.atom(depth + 1)?))
        } else if self.accept(&["("]) {
            let inner = self.disjunction(depth + 1)?;
            self.require(")").map(|()| inner)
        } else if self.accept(&["atleast"]) {
            self.require("(")?;
            let least = self.token().parse().map_err(|_| self.expected("a count"))?;
            self.skip();
            let mut children = Vec::new();
            while self.accept(&[","]) {
                children.push(self.disjunction(depth + 1)?);
            }
            self.require(")").map(|()| Node::AtLeast(least, children))
        } else {
            self.leaf()
        }
    }

    fn leaf(&mut self) -> Result<Node, FormulaError> {
        let token = self.token().to_lowercase();
        let leaf = match (token.parse(), token.strip_prefix('x').map(str::parse)) {
            (Ok(value), _) => Node::Constant(value),
            (_, Some(Ok(number @ 1..=MAX_VARIABLES))) => {
                self.variables = self.variables.max(number);
                Node::Literal(Literal { variable: number - 1, value: true })
            }
            _ => return Err(self.expected(&format!("a variable from x1 to x{MAX_VARIABLES}"))),
        };
        self.skip();
        Ok(leaf)
    }

    /// The next word or sign, or nothing at the end.
    fn token(&self) -> &'a str {
        let after = match self.rest.chars().next() {
            Some(sign @ ('&' | '|')) => self.rest.trim_start_matches(sign),
            Some(sign) if !sign.is_alphanumeric() => &self.rest[sign.len_utf8()..],
            _ => self.rest.trim_start_matches(char::is_alphanumeric),
        };
        &self.rest[..self.rest.len() - after.len()]
    }

    fn skip(&mut self) {
        self.rest = self.rest[self.token().len()..].trim_start();
    }

    fn accept(&mut self, spellings: &[&str]) -> bool {
        let is_next = spellings.iter().any(|spelling| spelling.eq_ignore_ascii_case(self.token()));
        if is_next {
            self.skip();
        }
        is_next
    }

    fn require(&mut self, sign: &str) -> Result<(), FormulaError> {
        if self.accept(&[sign]) { Ok(()) } else { Err(self.expected(sign)) }
    }

    fn expected(&self, what: &str) -> FormulaError {
        let read = &self.text[..self.text.trim_end().len() - self.rest.len()];
        let found = if self.rest.is_empty() {
            "the end".into()
        } else {
            format!("\"{:.30}\"", self.token())
        };
        FormulaError {
            line: read.matches('\n').count() + 1,
            cause: format!("expected {what}, but found {found}"),
        }
    }
}

/// The negation, pushed down to the leaves: fewer than t of n hold when n - t + 1 fail.
fn negated(node: Node) -> Node {
    match node {
        Node::Constant(value) => Node::Constant(!value),
        Node::Literal(literal) => Node::Literal(Literal { value: !literal.value, ..literal }),
        Node::AtLeast(least, children) => Node::AtLeast(
            (children.len() + 1).saturating_sub(least),
            children.into_iter().map(negated).collect(),
        ),
    }
}
