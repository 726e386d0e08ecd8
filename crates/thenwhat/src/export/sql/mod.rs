//! A model as one SQL query over a table with one event a row.
//!
//! Events are never joined to events, which would explode where they repeat. As in
//! [`crate::pattern::Matcher`], only the latest way to reach a step matters, and that is a running
//! maximum. So the query makes one pass with window functions for each step of the longest
//! pattern, and all patterns share the passes.

mod dialect;
mod log;
mod steps;

pub use dialect::Dialect;
pub use log::{Table, Timing};

use super::ExportError;
use crate::model::{Form, Model, RuleList, Scorecard};
use crate::pattern::{Literal, Pattern};

/// The most steps in one pattern, since each is a pass.
pub const MOST_STEPS: usize = 100;

/// The values of the column `truth`. A pattern that does not occur has no row.
const PENDING: u8 = 1;
const OCCURS: u8 = 2;

/// A query for `case_id` and `prediction`, without a final semicolon, so that it can be nested.
pub fn query(model: &Model, table: &Table, dialect: Dialect) -> Result<String, ExportError> {
    let mut patterns: Vec<&Pattern<String>> = Vec::new();
    for pattern in model.form.patterns() {
        if pattern.steps.len() > MOST_STEPS {
            return Err(ExportError::TooLong { pattern: pattern.to_string(), limit: MOST_STEPS });
        } else if !pattern.steps.is_empty() && !patterns.contains(&pattern) {
            patterns.push(pattern);
        }
    }
    let names = patterns.iter().flat_map(|pattern| pattern.mentioned());
    names.chain(&model.labels).chain(table.names()).try_for_each(|name| dialect.check(name))?;

    let mut query = Query { model, table, dialect, patterns, parts: Vec::new() };
    query.add_log();
    query.add_steps();
    let select = match &model.form {
        Form::Rules(list) => query.by_rules(list),
        Form::Scorecard(card) => query.by_points(card),
    };
    Ok(format!("WITH\n{}\n{select}\n", query.parts.join(",\n")))
}

struct Query<'a> {
    model: &'a Model,
    table: &'a Table,
    dialect: Dialect,
    /// The distinct patterns. They are numbered from 1, and 0 is the one that every case has.
    patterns: Vec<&'a Pattern<String>>,
    /// The common table expressions so far.
    parts: Vec<String>,
}

impl Query<'_> {
    /// Adds a common table expression. `name` may go on with its columns.
    fn add(&mut self, name: &str, purpose: &str, is_reused: bool, select: &str) {
        let how = if is_reused { " MATERIALIZED" } else { "" };
        let select = select.replace('\n', "\n  ");
        self.parts.push(format!("-- {purpose}\n{name} AS{how} (\n  {select}\n)"));
    }

    fn number(&self, pattern: &Pattern<String>) -> usize {
        self.patterns.iter().position(|known| *known == pattern).map_or(0, |index| index + 1)
    }

    fn by_rules(&self, list: &RuleList<String>) -> String {
        let label = |label| self.dialect.text(self.model.label_name(label));
        let passes = |test: &Literal<String>| {
            let (number, wanted) =
                (self.number(&test.pattern), if test.present { OCCURS } else { 0 });
            format!("MAX(CASE pattern WHEN {number} THEN truth ELSE 0 END) = {wanted}")
        };
        let branches = list.rules.iter().map(|rule| {
            let mut tests: Vec<_> = rule.condition.literals.iter().map(passes).collect();
            tests.extend(tests.is_empty().then(|| "TRUE".into()));
            let tests = tests.join("\n    AND ");
            format!("  -- {}\n  WHEN {tests} THEN {}\n", rule.condition, label(rule.label))
        });
        let prediction = match branches.collect::<String>() {
            none if none.is_empty() => label(list.otherwise),
            branches => format!("CASE\n{branches}  ELSE {}\nEND", label(list.otherwise)),
        };
        format!("SELECT case_id, {prediction} AS prediction\nFROM tw_found GROUP BY case_id")
    }

    fn by_points(&mut self, card: &Scorecard<String>) -> String {
        let terms = card.terms.iter().map(|term| (self.number(&term.pattern), &term.points));
        let rows = [(0, &card.base)].into_iter().chain(terms).map(|(number, points)| {
            let gains = points.iter().enumerate().filter(|&(_, &gain)| gain != 0 || number == 0);
            Vec::from_iter(gains.map(|(label, gain)| format!("({number}, {label}, {gain})")))
        });
        let rows: Vec<_> = rows.filter(|row| !row.is_empty()).map(|row| row.join(", ")).collect();
        let points = format!("VALUES\n{}", rows.join(",\n"));
        self.add("tw_points(pattern, label, points)", "What each label gains", false, &points);
        let ranks = format!(
            "SELECT case_id, label,\n  \
             ROW_NUMBER() OVER (PARTITION BY case_id ORDER BY SUM(points) DESC, label) AS place\n\
             FROM (SELECT DISTINCT case_id, pattern FROM tw_found WHERE truth = {OCCURS}) AS found\n\
             JOIN tw_points USING (pattern)\n\
             GROUP BY case_id, label"
        );
        self.add("tw_ranks", "The labels of each case, by their points", false, &ranks);
        let names = self.model.labels.iter().enumerate();
        let names =
            names.map(|(label, name)| format!("  WHEN {label} THEN {}\n", self.dialect.text(name)));
        let names: String = names.collect();
        format!(
            "SELECT case_id, CASE label\n{names}END AS prediction\nFROM tw_ranks WHERE place = 1"
        )
    }
}
