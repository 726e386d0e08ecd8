//! From the user's table to `tw_log`: the events that the model sees, with their moments.

use super::Query;
use crate::data::{Span, TICKS_PER_UNIT};

/// A table with one event a row, and which of its events the model sees.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Table {
    /// Its name, after that of its schema and a dot if need be.
    pub name: String,
    /// The column of case ids.
    pub case: String,
    /// The column of event names.
    pub event: String,
    /// The column that orders the events of a case.
    pub time: String,
    /// A column that orders events with equal times. Without one, they are simultaneous.
    pub order: Option<String>,
    /// How lengths of time are measured.
    pub timing: Timing,
    /// The events to leave out.
    pub ignore: Vec<String>,
    /// The only events to keep, if there are any.
    pub keep: Vec<String>,
    /// The events at which a case is cut off.
    pub outcomes: Vec<String>,
    /// How long before such an event it is cut off.
    pub lead: Option<Span>,
    /// How much of the start of a case counts: so many events, or a length of time.
    pub first: Option<Span>,
}

/// What the column of times holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timing {
    /// Anything that sorts. A length of time is a number of events.
    Order,
    /// Timestamps.
    Timestamps,
    /// Numbers, whose unit has this many ticks: a power of ten up to a second's.
    Numbers(i64),
}

impl Default for Table {
    /// `events(case_id, event, time)`, with timestamps.
    fn default() -> Self {
        Self {
            name: "events".into(),
            case: "case_id".into(),
            event: "event".into(),
            time: "time".into(),
            order: None,
            timing: Timing::Timestamps,
            ignore: Vec::new(),
            keep: Vec::new(),
            outcomes: Vec::new(),
            lead: None,
            first: None,
        }
    }
}

impl Table {
    pub(super) fn names(&self) -> impl Iterator<Item = &String> {
        self.ignore.iter().chain(&self.keep).chain(&self.outcomes)
    }
}

impl Query<'_> {
    pub(super) fn add_log(&mut self) {
        let Table { name, case, event, time, order, .. } = self.table;
        // Unless it is qualified, SQLite takes a column that does not exist for a string.
        let column = |name: &str| format!("e.{}", identifier(name));
        let mut columns = vec![
            format!("{} AS case_id", column(case)),
            format!("CAST({} AS TEXT) AS event", column(event)),
            format!("{} AS stamp", column(time)),
        ];
        columns.extend(order.as_ref().map(|order| format!("{} AS place", column(order))));
        columns.extend(self.measure(&column(time)).map(|(number, _)| format!("{number} AS t")));
        let name = name.split('.').map(identifier).collect::<Vec<_>>().join(".");
        let (columns, case) = (columns.join(", "), column(case));
        let rows = format!("SELECT {columns}\nFROM {name} AS e WHERE {case} IS NOT NULL");
        self.add("tw_rows", "The table", false, &rows);

        let keys = if order.is_some() { "stamp, place" } else { "stamp" };
        let rank = if order.is_some() { "ROW_NUMBER" } else { "DENSE_RANK" };
        let moment = format!("{rank}() OVER (PARTITION BY case_id ORDER BY {keys})");
        let t = if self.measure("").is_some() { "t".into() } else { format!("{moment} AS t") };
        let events = format!(
            "SELECT case_id, event, {t},\n  {moment} AS moment\n\
             FROM tw_rows WHERE event <> '' AND stamp IS NOT NULL{}",
            self.filter()
        );
        let (figures, tests): (Vec<_>, Vec<_>) = self.cuts().into_iter().unzip();
        if tests.is_empty() {
            return self.add("tw_log", "The events of each case, in order", false, &events);
        }
        self.add("tw_whole", "The events of each case, in order", false, &events);
        let log = format!(
            "SELECT case_id, event, t, moment FROM (\n  SELECT *,\n    {}\n  \
             FROM tw_whole WINDOW c AS (PARTITION BY case_id)\n) AS whole\nWHERE {}",
            figures.join(",\n    "),
            tests.join(" AND "),
        );
        self.add("tw_log", "The part of each case that the model sees", false, &log);
    }

    /// A length of time in the units of the column `t`.
    pub(super) fn length(&self, span: Span) -> String {
        let unit = self.measure("").map_or(TICKS_PER_UNIT, |(_, unit)| unit);
        let (whole, rest) = (span.ticks() / unit, span.ticks() % unit);
        let digits = unit.ilog10() as usize;
        format!("{whole}.{rest:0digits$}").trim_end_matches('0').trim_end_matches('.').into()
    }

    /// The join that gives each row the time at which observation ended.
    pub(super) fn horizon(&self) -> &'static str {
        match self.measure("") {
            Some(_) => "CROSS JOIN (SELECT MAX(t) AS horizon FROM tw_rows) AS ends",
            None => {
                "JOIN (SELECT case_id, MAX(t) AS horizon FROM tw_log GROUP BY case_id) AS ends \
                 USING (case_id)"
            }
        }
    }

    /// The time in `column` as a number, and the ticks in its unit, unless order is enough.
    fn measure(&self, column: &str) -> Option<(String, i64)> {
        let is_needed = self.patterns.iter().any(|pattern| pattern.spans().next().is_some())
            || self.table.lead.is_some()
            || matches!(self.table.first, Some(Span::Duration(_)));
        match self.table.timing {
            Timing::Timestamps if is_needed => Some(self.dialect.instant(column)),
            Timing::Numbers(unit) if is_needed => Some((column.into(), unit)),
            _ => None,
        }
    }

    fn filter(&self) -> String {
        let Table { ignore, keep, outcomes, .. } = self.table;
        let ignored: Vec<_> = ignore.iter().filter(|name| !outcomes.contains(name)).collect();
        let mut filter = String::new();
        if !ignored.is_empty() {
            filter += &format!("\n  AND event NOT IN ({})", self.list(ignored));
        }
        if !keep.is_empty() {
            filter += &format!("\n  AND event IN ({})", self.list(keep.iter().chain(outcomes)));
        }
        filter
    }

    /// For each way in which cases are cut short, a figure of the case and the test on it.
    fn cuts(&self) -> Vec<(String, String)> {
        let Table { outcomes, lead, first, .. } = self.table;
        let at_outcome = |column, name| {
            let outcomes = self.list(outcomes);
            format!("MIN(CASE WHEN event IN ({outcomes}) THEN {column} END) OVER c AS {name}")
        };
        let mut cuts = Vec::new();
        if !outcomes.is_empty() {
            cuts.push((at_outcome("moment", "cut"), "(cut IS NULL OR moment < cut)".into()));
            cuts.extend(lead.map(|lead| {
                let test = format!("(cut_t IS NULL OR cut_t - t >= {})", self.length(lead));
                (at_outcome("t", "cut_t"), test)
            }));
        }
        cuts.extend(first.map(|first| match first {
            Span::Plain(ticks) => (
                "RANK() OVER (PARTITION BY case_id ORDER BY moment) AS nth".into(),
                format!("nth <= {}", ticks / TICKS_PER_UNIT),
            ),
            Span::Duration(_) => {
                ("MIN(t) OVER c AS began".into(), format!("t - began <= {}", self.length(first)))
            }
        }));
        cuts
    }

    fn list<'n>(&self, names: impl IntoIterator<Item = &'n String>) -> String {
        names.into_iter().map(|name| self.dialect.text(name)).collect::<Vec<_>>().join(", ")
    }
}

fn identifier(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}
