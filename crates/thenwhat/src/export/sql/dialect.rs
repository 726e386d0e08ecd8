//! Where the engines differ: the spelling of text and the arithmetic of time.

use serde::Deserialize;

use crate::data::TICKS_PER_UNIT;
use crate::export::ExportError;

/// A database engine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub enum Dialect {
    /// DuckDB.
    #[default]
    DuckDb,
    /// PostgreSQL 14 or later.
    PostgreSql,
    /// SQLite 3.35 or later.
    Sqlite,
}

impl std::str::FromStr for Dialect {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match name {
            "duckdb" => Ok(Self::DuckDb),
            "postgresql" | "postgres" => Ok(Self::PostgreSql),
            "sqlite" => Ok(Self::Sqlite),
            _ => Err("choose from duckdb, postgresql, sqlite"),
        }
    }
}

impl TryFrom<String> for Dialect {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        name.parse()
    }
}

impl Dialect {
    pub(super) fn check(self, name: &str) -> Result<(), ExportError> {
        match self == Self::PostgreSql && name.contains('\0') {
            true => Err(ExportError::Unspellable { name: name.into(), target: "PostgreSQL" }),
            false => Ok(()),
        }
    }

    /// A string literal. Characters that a terminal or an engine's settings might act on are
    /// given by number.
    pub(super) fn text(self, text: &str) -> String {
        let by_number = if self == Self::Sqlite { "char" } else { "chr" };
        let mut literal = String::from('\'');
        for c in text.chars() {
            match c {
                '\'' => literal += "''",
                _ if c.is_control() || c == '\\' && self == Self::PostgreSql => {
                    literal += &format!("' || {by_number}({}) || '", u32::from(c));
                }
                _ => literal.push(c),
            }
        }
        literal + "'"
    }

    /// The timestamp in `column` as an exact number, and the ticks in one unit of that.
    pub(super) fn instant(self, column: &str) -> (String, i64) {
        match self {
            Self::DuckDb => (format!("epoch_ns({column})"), 1),
            Self::PostgreSql => (format!("EXTRACT(EPOCH FROM {column})"), TICKS_PER_UNIT),
            // SQLite has no type for times, and its functions keep milliseconds.
            Self::Sqlite => (
                format!(
                    "ROUND(CASE typeof({column}) WHEN 'text' THEN julianday({column}) * 86400000 \
                     ELSE {column} * 1000 END)"
                ),
                1_000_000,
            ),
        }
    }
}
