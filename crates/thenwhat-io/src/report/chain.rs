//! A pattern as a row of boxes and arrows.

use thenwhat::pattern::{Absence, Link, Pattern};

/// Longer names are cut, as a log's template can run to pages.
const LONGEST_NAME: usize = 240;

pub(super) struct Chain {
    pub present: bool,
    pub parts: Vec<Part>,
    /// The limits on the steps as a whole.
    pub limits: Vec<String>,
}

pub(super) struct Part {
    /// Whether it follows the part before it with nothing between.
    pub direct: bool,
    pub absent: bool,
    pub name: String,
    pub repeats: usize,
    pub note: Option<String>,
}

pub(super) fn shortened(name: &str, most: usize) -> String {
    name.char_indices().nth(most).map_or(name.to_owned(), |(cut, _)| format!("{}…", &name[..cut]))
}

impl Chain {
    pub fn new(pattern: &Pattern<String>, present: bool) -> Self {
        let part = |name: &String, absent, note| Part {
            direct: false,
            absent,
            name: shortened(name, LONGEST_NAME),
            repeats: 1,
            note,
        };
        let absent = |absence: &Absence<String>, side: &str| -> Vec<Part> {
            let note = absence.within.map(|span| format!("in the {span} {side}"));
            absence.events.iter().map(|name| part(name, true, note.clone())).collect()
        };
        let mut parts = absent(&pattern.before, "before");
        let mut index = 0;
        while let Some(step) = pattern.steps.get(index) {
            if let Link::Without(events) = &step.link {
                parts.extend(events.iter().map(|name| part(name, true, None)));
            }
            let note =
                pattern.position.filter(|_| index == 0).map(|place| format!("at position {place}"));
            let repeats = if note.is_some() { 1 } else { pattern.repeats_from(index) };
            parts.push(Part {
                direct: step.link == Link::Next,
                repeats,
                ..part(&step.event, false, note)
            });
            index += repeats;
        }
        parts.extend(absent(&pattern.after, "after"));
        let limits = [
            pattern.window.map(|span| format!("steps within {span}")),
            pattern.max_gap.map(|span| format!("gaps up to {span}")),
        ];
        Self { present, parts, limits: limits.into_iter().flatten().collect() }
    }
}
