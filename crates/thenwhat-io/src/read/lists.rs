//! Lists that are written in one cell, such as `['view', 'pay']` or `view > pay`.

use std::borrow::Cow;

const SEPARATORS: [&str; 5] = ["->", ",", ">", ";", "|"];

/// What stands between the items of a column's lists.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ListStyle {
    Separator(&'static str),
    Spaces,
    /// Nothing, as in `ACGT`.
    Letters,
}

impl ListStyle {
    /// The style of a column. It is not chosen cell by cell, since a list of one item shows none.
    pub fn of<'a>(cells: impl Iterator<Item = &'a str>) -> Self {
        let cells: Vec<_> = cells.collect();
        let outside_quotes = |cell: &&'a str| cell.split(['\'', '"']).step_by(2);
        let is_used = |separator: &&str| {
            cells.iter().flat_map(outside_quotes).any(|part| part.contains(separator))
        };
        let is_bracketed = are_bracketed(cells.iter().copied());
        let are_letters =
            cells.iter().all(|cell| cell.bytes().all(|byte| byte.is_ascii_alphabetic()));
        match SEPARATORS
            .into_iter()
            .filter(|&separator| !is_bracketed || separator == ",")
            .find(is_used)
        {
            Some(separator) => Self::Separator(separator),
            None if are_letters && cells.iter().any(|cell| cell.len() > 1) => Self::Letters,
            None => Self::Spaces,
        }
    }

    /// The items of one cell.
    pub fn split(self, cell: &str) -> Vec<Cow<'_, str>> {
        let bracketed = inside_brackets(cell);
        let (mut rest, mut items) = (bracketed.unwrap_or(cell).trim_start(), Vec::new());
        while let Some(first) = rest.chars().next() {
            let (item, after) = match bracketed.and_then(|_| quoted(rest)) {
                Some((item, after)) => (item, after.trim_start().trim_start_matches(',')),
                None => {
                    let parts = match self {
                        Self::Separator(separator) if bracketed.is_none() => {
                            rest.split_once(separator)
                        }
                        Self::Separator(_) => rest.split_once(','),
                        Self::Letters if bracketed.is_none() => {
                            Some(rest.split_at(first.len_utf8()))
                        }
                        _ => rest.split_once(|c: char| c.is_whitespace() || c == ','),
                    };
                    let (item, after) = parts.unwrap_or((rest, ""));
                    (item.trim_end().into(), after)
                }
            };
            items.extend((!item.is_empty()).then_some(item));
            rest = after.trim_start();
        }
        items
    }
}

/// Whether most of `cells` are lists in brackets.
pub(crate) fn are_bracketed<'a>(cells: impl Iterator<Item = &'a str>) -> bool {
    cells.map(|cell| if inside_brackets(cell).is_some() { 1 } else { -1 }).sum::<i64>() > 0
}

/// The inside of a list as Python, JSON or PostgreSQL writes it.
pub(crate) fn inside_brackets(cell: &str) -> Option<&str> {
    [('[', ']'), ('{', '}'), ('(', ')')]
        .iter()
        .find_map(|&(open, close)| cell.strip_prefix(open)?.strip_suffix(close))
}

/// The string literal with which `text` starts, and what follows it.
fn quoted(text: &str) -> Option<(Cow<'_, str>, &str)> {
    let quote = text.bytes().next().filter(|first| matches!(first, b'"' | b'\''))?;
    let mut escaped = false;
    let length = text.bytes().skip(1).position(|byte| {
        let closes = byte == quote && !escaped;
        escaped = byte == b'\\' && !escaped;
        closes
    })?;
    let (literal, after) = text.split_at(length + 2);
    let inside = &literal[1..=length];
    let item = match inside.contains('\\') {
        false => inside.into(),
        true => serde_json::from_str(literal)
            .unwrap_or_else(|_| inside.replace("\\'", "'").replace("\\\\", "\\"))
            .into(),
    };
    Some((item, after))
}
