//! Finding columns by name, recognising the usual names, and suggesting the rest.

use foldhash::{HashMap, HashSet};

use super::part::composed;
use super::time::TimeRules;
use super::{Fault, Reading};

/// The usual names of each kind of column, the surest first, as [`simplified`] writes them.
const USUAL: [(&str, &[&str]); 6] = [
    (
        "case",
        &[
            "caseconceptname",
            "caseid",
            "case",
            "traceid",
            "sessionid",
            "session",
            "seqid",
            "sequenceid",
            "blockid",
            "requestid",
            "visitid",
            "ticketid",
            "orderid",
            "patientid",
            "userid",
            "customerid",
            "user",
        ],
    ),
    (
        "event",
        &[
            "conceptname",
            "activity",
            "activityname",
            "event",
            "eventname",
            "eventtype",
            "eventtemplate",
            "action",
        ],
    ),
    ("sequence", &["sequence", "eventsequence", "events", "seq", "tokens"]),
    ("message", &["message", "mmessage", "logmessage", "msg", "content"]),
    (
        "time",
        &[
            "timetimestamp",
            "timestamp",
            "completetimestamp",
            "eventtimestamp",
            "mtimestamp",
            "eventtime",
            "datetime",
            "time",
            "ts",
            "createdat",
            "starttimestamp",
            "starttime",
            "date",
        ],
    ),
    ("label", &["label", "caselabel", "outcome", "caseoutcome", "anomaly", "class"]),
];

/// Whether a column of this name may hold the case, but more often holds whose case it is.
pub(crate) fn names_owner(name: &str) -> bool {
    ["userid", "customerid", "user"].contains(&&*simplified(name))
}

/// The names of a table's columns, and its first few rows.
#[derive(Clone, Debug, Default)]
pub(crate) struct Header {
    pub names: Vec<String>,
    pub sample: Vec<Vec<String>>,
}

/// How many rows are enough to tell what a column holds.
pub(crate) const SAMPLE_ROWS: usize = 200;

fn simplified(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn is_same(one: &str, other: &str) -> bool {
    composed(one.trim()).to_lowercase() == composed(other.trim()).to_lowercase()
}

/// Whether a time is one of day, as `09:00` and `090000` are and seconds since 1970 are not.
fn lacks_date(time: &str) -> bool {
    let digits = time.bytes().take_while(u8::is_ascii_digit).count();
    let starts_with_hour = time.find(':').is_none_or(|colon| colon <= 2);
    digits <= 6 && time.len() <= 18 && starts_with_hour && !time.contains(['-', '/'])
}

/// Every column that the settings name.
pub(crate) fn named(reading: &Reading) -> impl Iterator<Item = &String> {
    let Reading { case, event, message, sequence, time, label, group, .. } = reading;
    let single = [case, message, sequence, label, group].into_iter().flatten();
    single.chain(event).chain(time).filter(|name| !name.is_empty())
}

/// How surely `row` is a row of column names: two points for each that is asked for, and one
/// for each kind of column that has a usual name.
pub(crate) fn header_score(row: &[impl AsRef<str>], reading: &Reading) -> usize {
    let short = || row.iter().map(AsRef::as_ref).filter(|cell| cell.len() < 200);
    let asked = named(reading).filter(|name| short().any(|cell| is_same(cell, name))).count();
    let cells: Vec<_> = short().map(simplified).collect();
    let usual = USUAL.iter().filter(|(_, names)| cells.iter().any(|cell| names.contains(&&**cell)));
    2 * asked + usual.count()
}

impl Header {
    /// Splits the first rows of a sheet or a text file into titles, names and data.
    /// Returns the header, and how many of `rows` come before the data.
    pub fn find(
        mut rows: Vec<Vec<String>>,
        reading: &Reading,
        may_lack_names: bool,
    ) -> (Self, usize) {
        const MOST_TITLES: usize = 50;
        let filled = |row: &Vec<String>| row.iter().filter(|cell| !cell.is_empty()).count();
        let width = rows.iter().map(filled).max().unwrap_or(0);
        let scores = rows
            .iter()
            .take(MOST_TITLES)
            .map(|row| if filled(row) < width.min(2) { 0 } else { header_score(row, reading) });
        let best = scores.enumerate().min_by_key(|&(_, score)| std::cmp::Reverse(score));
        let said_to_lack = reading.no_header
            && (!reading.inherits("no_header")
                || best.is_none_or(|(at, _)| header_score(&rows[at], &Reading::default()) < 2));
        let names_at = match best {
            _ if said_to_lack => None,
            Some((at, 2..)) => Some(at),
            Some((0, 1)) if width == 1 || may_lack_names && filled(&rows[0]) == width => Some(0),
            // R and pandas leave the column of row numbers without a name.
            Some(_) if may_lack_names && rows[0][0].is_empty() && filled(&rows[0]) + 1 == width => {
                Some(0)
            }
            _ if may_lack_names => None,
            // A title fills fewer cells than the names below it.
            _ => rows.iter().position(|row| 3 * filled(row) > 2 * width),
        };
        let Some(at) = names_at else {
            let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
            return (
                Self {
                    names: (1..=columns).map(|number| number.to_string()).collect(),
                    sample: rows,
                },
                0,
            );
        };
        let sample = rows.split_off(at + 1);
        (Self { names: rows.swap_remove(at), sample }, at + 1)
    }

    /// The column of this name, whatever its letter case if there is no exact match.
    pub fn position(&self, name: &str) -> Result<Option<usize>, Fault> {
        let tests: [&dyn Fn(&str) -> bool; 2] = [&|own| own == name, &|own| is_same(own, name)];
        for test in tests {
            let mut found = (0..self.names.len()).filter(|&column| test(&self.names[column]));
            match (found.next(), found.next()) {
                (Some(column), None) => return Ok(Some(column)),
                (Some(_), Some(_)) => return Err(Fault::TwinColumns(name.to_owned())),
                _ => {}
            }
        }
        Ok(None)
    }

    /// The columns that have a usual name for `setting`: one, or a date and a time of day.
    pub fn usual(&self, setting: &str) -> Vec<usize> {
        let names: Vec<_> = self.names.iter().map(|name| simplified(name)).collect();
        let find = |usual: &&str| names.iter().position(|name| name == usual);
        let usual = USUAL.iter().filter(|(kind, _)| *kind == setting).flat_map(|(_, usual)| *usual);
        let found = usual.filter_map(find).next();
        match (found, find(&"date")) {
            (Some(time), Some(date))
                if names[time] == "time" && self.values(time).all(lacks_date) =>
            {
                vec![date, time]
            }
            _ => found.into_iter().collect(),
        }
    }

    /// Whether a column holds the numbers that R or pandas gave the rows.
    pub fn is_index(&self, column: usize) -> bool {
        column == 0 && ["", "Unnamed: 0"].contains(&&*self.names[column])
    }

    /// The columns that hold the times of events, whatever they are called: a date that varies
    /// within a case, or any date with a time of day that does.
    pub fn times_by_content(&self, case: usize) -> Vec<usize> {
        let varies = |&column: &usize| {
            let mut first = HashMap::default();
            let cells = self.sample.iter().filter_map(|row| row.get(case).zip(row.get(column)));
            let mut cells = cells.filter(|(_, cell)| !cell.is_empty());
            cells.any(|(id, cell)| *first.entry(id).or_insert(cell) != cell)
        };
        // A few times may be missing, but a column that is often empty is not that of every event.
        let all = |column: usize, test: &dyn Fn(&str) -> bool| {
            10 * self.values(column).count() > 9 * self.sample.len()
                && self.values(column).all(test)
        };
        // A long number is more often an id than a time.
        let is_time = |cell: &str| cell.parse::<f64>().is_err() && TimeRules::is_date(cell);
        let times = (0..self.names.len()).filter(|&column| all(column, &is_time));
        let (of_day, dated): (Vec<_>, Vec<_>) =
            times.partition(|&column| all(column, &|cell| cell.contains(':') && lacks_date(cell)));
        let day = dated.iter().copied().find(|&column| all(column, &|cell| !cell.contains(':')));
        match (day, of_day.into_iter().find(varies)) {
            (Some(day), Some(time)) => vec![day, time],
            _ => dated.into_iter().find(varies).into_iter().collect(),
        }
    }

    /// The cells of a column in the sample that are not empty.
    pub fn values(&self, column: usize) -> impl Iterator<Item = &str> {
        self.sample
            .iter()
            .filter_map(move |row| row.get(column))
            .map(String::as_str)
            .filter(|cell| !cell.is_empty())
    }

    /// Whether a column holds lists in brackets.
    pub fn holds_lists(&self, column: usize) -> bool {
        self.values(column).all(|cell| cell.starts_with('[') && cell.ends_with(']'))
            && self.values(column).any(|cell| cell.contains(','))
    }

    /// A guess at the case, event and time from what the columns hold, for the user to confirm.
    /// `known` gives the columns that are already settled.
    pub fn suggest(&self, known: &[(&'static str, Vec<usize>)]) -> Vec<(&'static str, String)> {
        let distinct = |column| self.values(column).collect::<HashSet<_>>().len();
        let all = |column, test: fn(&str) -> bool| self.values(column).all(test);
        let changes = |column| {
            self.values(column).zip(self.values(column).skip(1)).filter(|(a, b)| a != b).count()
        };
        let is_id = |column: usize| self.names[column].to_lowercase().ends_with("id");
        let mut free: Vec<_> =
            (0..self.names.len()).filter(|&column| distinct(column) > 0).collect();
        free.retain(|column| !known.iter().any(|(_, taken)| taken.contains(column)));
        if let Some(&column) = free.iter().find(|&&column| self.holds_lists(column)) {
            return vec![("sequence", self.names[column].clone())];
        }
        let mut likely = Vec::new();
        for setting in ["time", "case", "event"] {
            if known.iter().any(|(name, taken)| *name == setting && !taken.is_empty()) {
                continue;
            }
            let candidates = free.iter().copied().rev();
            let by_content = match setting {
                "time" => candidates
                    .filter(|&column| all(column, TimeRules::is_date))
                    .max_by_key(|&column| distinct(column)),
                "case" => candidates
                    .filter(|&column| distinct(column) < self.sample.len())
                    .max_by_key(|&column| {
                        (
                            is_id(column),
                            all(column, |cell| {
                                cell.contains(|c: char| c.is_ascii_digit())
                                    && !cell.contains([' ', '.'])
                            }),
                            distinct(column) > 1,
                            4 * changes(column) < 5 * distinct(column),
                            distinct(column),
                        )
                    }),
                _ => candidates.max_by_key(|&column| {
                    (
                        all(column, |cell| cell.contains(char::is_alphabetic)),
                        distinct(column) < self.sample.len(),
                        changes(column),
                    )
                }),
            };
            for column in self
                .usual(setting)
                .into_iter()
                .find(|column| free.contains(column))
                .or(by_content)
                .into_iter()
            {
                free.retain(|&other| other != column);
                likely.push((setting, self.names[column].clone()));
            }
        }
        likely.sort_by_key(|&(setting, _)| setting);
        likely
    }
}
