//! From `tw_log` to `tw_found`: the patterns that each case has.

use super::{OCCURS, PENDING, Query};
use crate::pattern::{Link, Pattern};

/// The roles of a row in a pass. Within a moment they sort in this order, so that an event that
/// may fill a step sees only what came strictly before it.
const FILLS: u8 = 0;
const BARS: u8 = 1;
const PRECEDES: u8 = 2;
/// The number that stands for the place after the last step.
const AFTER: usize = 0;

/// What a pass may need to know of the rows so far: a name, and the role and column behind it.
const FIGURES: [(&str, u8, &str); 5] = [
    ("last_moment", PRECEDES, "moment"),
    ("last_t", PRECEDES, "t"),
    ("last_start", PRECEDES, "start_t"),
    ("barred_moment", BARS, "moment"),
    ("barred_t", BARS, "t"),
];

/// Tests, each with the numbers of the patterns that it is for.
#[derive(Default)]
struct Tests(Vec<(String, Vec<usize>)>);

impl Tests {
    fn add(&mut self, number: usize, test: String) {
        match self.0.iter_mut().find(|(known, _)| *known == test) {
            Some((_, numbers)) => numbers.push(number),
            None => self.0.push((test, vec![number])),
        }
    }

    fn conjuncts(&self) -> String {
        let each = |(test, numbers): &(String, Vec<usize>)| {
            format!("\n  AND (pattern NOT IN ({}) OR {test})", joined(numbers))
        };
        self.0.iter().map(each).collect()
    }
}

impl Query<'_> {
    pub(super) fn add_steps(&mut self) {
        let mut found =
            vec![format!("SELECT DISTINCT case_id, 0 AS pattern, {OCCURS} AS truth FROM tw_rows")];
        if let Some(longest) = self.patterns.iter().map(|pattern| pattern.steps.len()).max() {
            self.add_marks();
            (1..=longest).for_each(|step| self.add_pass(step));
            found.extend(self.completed(&OCCURS.to_string(), false));
            found.extend(self.unfollowed());
        }
        let purpose =
            "The patterns of each case: truth 2 if they occur, 1 if a deadline is pending";
        self.add("tw_found", purpose, false, &found.join("\nUNION ALL "));
    }

    fn add_marks(&mut self) {
        let patterns = (1..).zip(&self.patterns).map(|(number, pattern)| {
            let mut roles: Vec<_> = pattern.before.events.iter().map(|e| (1, BARS, e)).collect();
            for (place, step) in (1..).zip(&pattern.steps) {
                if let Link::Without(events) = &step.link {
                    roles.extend(events.iter().map(|event| (place, BARS, event)));
                }
                roles.push((place, FILLS, &step.event));
            }
            roles.extend(pattern.after.events.iter().map(|event| (AFTER, BARS, event)));
            let rows = roles.into_iter().map(|(step, role, event)| {
                format!("({number}, {step}, {role}, {})", self.dialect.text(event))
            });
            format!("-- {pattern}\n{}", rows.collect::<Vec<_>>().join(", "))
        });
        let roles = format!("VALUES\n{}", patterns.collect::<Vec<_>>().join(",\n"));
        let purpose = "The events that fill a step (role 0), or must not come before it (role 1)";
        self.add("tw_roles(pattern, step, role, event)", purpose, false, &roles);
        self.add(
            "tw_marks",
            "Each event, once for each of its roles",
            true,
            "SELECT case_id, pattern, step, role, moment, t FROM tw_log JOIN tw_roles USING (event)",
        );
    }

    /// Adds the events that can fill `step` of each pattern, with the latest start of a way there.
    fn add_pass(&mut self, step: usize) {
        let mut tests = Tests::default();
        let numbers = self.numbers(|pattern| pattern.steps.len() >= step);
        for &number in &numbers {
            let pattern = self.patterns[number - 1];
            self.limits(pattern, step).into_iter().for_each(|test| tests.add(number, test));
        }
        let has_window = numbers.iter().any(|&number| self.patterns[number - 1].window.is_some());
        let start = if step > 1 && has_window { "last_start" } else { "t" };
        let follows = if step > 1 { " AND last_moment IS NOT NULL" } else { "" };
        let head = format!("SELECT case_id, pattern, moment, t, {start} AS start_t");
        let filter = format!("WHERE role = {FILLS}{follows}{}", tests.conjuncts());

        let mut rows = format!(
            "SELECT case_id, pattern, role, moment, t, t AS start_t FROM tw_marks WHERE step = {step}"
        );
        if step > 1 {
            rows += &format!(
                "\nUNION ALL SELECT case_id, pattern, {PRECEDES}, moment, t, start_t \
                 FROM tw_step_{} WHERE pattern IN ({})",
                step - 1,
                joined(&numbers),
            );
        }
        let figures =
            FIGURES.iter().filter(|(name, ..)| head.contains(name) || filter.contains(name));
        let figures = figures.map(|(name, role, column)| {
            format!("MAX(CASE role WHEN {role} THEN {column} END) OVER w AS {name}")
        });
        let select = format!("{head}\nFROM {}\n{filter}", pass(&rows, figures.collect(), "moment"));
        self.add(
            &format!("tw_step_{step}"),
            &format!("Step {step} of each pattern"),
            true,
            &select,
        );
    }

    /// What an event must satisfy to fill `step`, beyond coming after the step before.
    fn limits(&self, pattern: &Pattern<String>, step: usize) -> Vec<String> {
        let mut tests = Vec::new();
        if step == 1 {
            tests.extend(pattern.position.map(|position| format!("moment = {position}")));
            tests.extend((!pattern.before.events.is_empty()).then(
                || match pattern.before.within {
                    Some(span) => {
                        format!("barred_t IS NULL OR t - barred_t > {}", self.length(span))
                    }
                    None => "barred_t IS NULL".into(),
                },
            ));
            return tests;
        }
        tests.extend(match pattern.steps[step - 1].link {
            Link::Later => None,
            Link::Next => Some("last_moment = moment - 1".into()),
            Link::Without(_) => Some("COALESCE(barred_moment, 0) <= last_moment".into()),
        });
        tests.extend(pattern.max_gap.map(|gap| format!("t - last_t <= {}", self.length(gap))));
        tests.extend(pattern.window.map(|span| format!("t - last_start <= {}", self.length(span))));
        tests
    }

    /// The rows that fill the last step of the patterns with, or without, an absence after it.
    fn completed(&self, columns: &str, has_absence: bool) -> Vec<String> {
        let selects = (1..=super::MOST_STEPS).filter_map(|step| {
            let numbers = self.numbers(|pattern| {
                pattern.steps.len() == step && pattern.after.events.is_empty() != has_absence
            });
            let numbers = Some(joined(&numbers)).filter(|numbers| !numbers.is_empty())?;
            Some(format!(
                "SELECT case_id, pattern, {columns} FROM tw_step_{step} WHERE pattern IN ({numbers})"
            ))
        });
        selects.collect()
    }

    /// The matches that nothing forbidden follows: one more pass, from the end of the case.
    fn unfollowed(&self) -> Option<String> {
        let mut rows = self.completed(&format!("{FILLS} AS role, moment, t"), true);
        if rows.is_empty() {
            return None;
        }
        rows.push(format!(
            "SELECT case_id, pattern, role, moment, t FROM tw_marks WHERE step = {AFTER}"
        ));
        let waits = (1..).zip(&self.patterns).filter_map(|(number, pattern)| {
            Some(format!(" WHEN {number} THEN {}", self.length(pattern.after.within?)))
        });
        let (truth, horizon, is_past) = match waits.collect::<String>() {
            none if none.is_empty() => (OCCURS.to_string(), "", String::new()),
            waits => (
                format!(
                    "CASE WHEN horizon - t < CASE pattern{waits} END THEN {PENDING} ELSE {OCCURS} END"
                ),
                self.horizon(),
                format!(" OR next_t - t > CASE pattern{waits} END"),
            ),
        };
        let next = format!("MIN(CASE role WHEN {BARS} THEN t END) OVER w AS next_t");
        Some(format!(
            "SELECT case_id, pattern, {truth}\nFROM {} {horizon}\n\
             WHERE role = {FILLS} AND (next_t IS NULL{is_past})",
            pass(&rows.join("\nUNION ALL "), vec![next], "moment DESC"),
        ))
    }

    fn numbers(&self, test: impl Fn(&Pattern<String>) -> bool) -> Vec<usize> {
        (1..=self.patterns.len()).filter(|number| test(self.patterns[number - 1])).collect()
    }
}

/// `rows` as a subquery, with running `figures` for each case and pattern.
fn pass(rows: &str, figures: Vec<String>, order: &str) -> String {
    let rows = rows.replace('\n', "\n    ");
    if figures.is_empty() {
        return format!("({rows}) AS pass");
    }
    format!(
        "(\n  SELECT *,\n    {}\n  FROM (\n    {rows}\n  ) AS marks\n  \
         WINDOW w AS (PARTITION BY case_id, pattern ORDER BY {order}, role ROWS UNBOUNDED PRECEDING)\n\
         ) AS pass",
        figures.join(",\n    "),
    )
}

fn joined(numbers: &[usize]) -> String {
    numbers.iter().map(usize::to_string).collect::<Vec<_>>().join(", ")
}
