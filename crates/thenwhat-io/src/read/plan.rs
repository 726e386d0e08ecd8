//! Settings, checked and compiled before any file is opened.

use encoding_rs::Encoding;
use regex::Regex;

use super::formats::LineFormat;
use super::time::TimeRules;
use super::{Fault, Reading};

/// A [`Reading`] that is ready to use.
pub(crate) struct Plan {
    pub reading: Reading,
    pub purpose: Purpose,
    pub encoding: Option<&'static Encoding>,
    pub line_format: Option<LineFormat>,
    pub case_pattern: Option<Regex>,
    pub bad_line: Option<Regex>,
    pub times: TimeRules,
    pub happens: Selection,
    ignore: Selection,
    keep: Selection,
}

/// What the input is read for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// Cases, from this many files.
    Cases { files: usize },
    /// Ids and labels, without events.
    Labels,
    /// Events as they arrive.
    Stream,
}

impl Plan {
    pub fn new(reading: &Reading, purpose: Purpose) -> Result<Self, Fault> {
        let mut outcomes = reading.outcome_settings();
        outcomes.retain(|setting| !reading.inherits(setting));
        if let [one, other, ..] = outcomes[..] {
            return Err(Fault::TwoOutcomes(one, other));
        }
        if reading.lead.is_some() && reading.happens.is_empty() {
            return Err(Fault::NeedsSetting { setting: "lead", needs: "happens" });
        }
        if let Some(separator) =
            reading.separator.filter(|&c| !c.is_ascii() || "\0\"\r\n".contains(c))
        {
            return Err(Fault::setting(
                "separator",
                &separator.to_string(),
                "it cannot separate cells",
            ));
        }
        let encoding = reading.encoding.as_deref().map(|label| {
            Encoding::for_label_no_replacement(label.as_bytes())
                .ok_or_else(|| Fault::setting("encoding", label, "no encoding has this name"))
        });
        let compile = |setting, pattern: &Option<String>| {
            pattern.as_deref().map(|text| regex(setting, text)).transpose()
        };
        Ok(Self {
            reading: reading.clone(),
            purpose,
            encoding: encoding.transpose()?,
            line_format: reading.line_format.as_deref().map(LineFormat::new).transpose()?,
            case_pattern: compile("case_pattern", &reading.case_pattern)?,
            bad_line: compile("bad_line", &reading.bad_line)?,
            times: TimeRules::new(reading, purpose == Purpose::Stream)?,
            happens: Selection::new("happens", &reading.happens)?,
            ignore: Selection::new("ignore", &reading.ignore)?,
            keep: Selection::new("keep", &reading.keep)?,
        })
    }

    /// Whether events of this name are read at all.
    pub fn keeps(&self, event: &str) -> bool {
        let wanted = self.keep.0.is_empty() || self.keep.contains(event);
        wanted && !self.ignore.contains(event) || self.happens.contains(event)
    }

    /// The entries that the user gave to keep or ignore, and that match none of `events`.
    pub fn idle_filters(&self, events: &thenwhat::data::Names) -> Vec<String> {
        let filters = [("ignore", &self.ignore), ("keep", &self.keep)].into_iter();
        let given = filters.filter(|(setting, _)| !self.reading.inherits(setting));
        given.flat_map(|(_, selection)| selection.unmatched(events)).collect()
    }

    /// Whether a bad row is counted and left out, rather than refused.
    pub fn is_lenient(&self) -> bool {
        self.reading.skip_bad_rows || self.purpose == Purpose::Stream
    }
}

fn regex(setting: &'static str, pattern: &str) -> Result<Regex, Fault> {
    Regex::new(pattern).map_err(|error| {
        // The library draws the pattern over several lines, and gives the cause in the last.
        let message = error.to_string();
        Fault::setting(
            setting,
            pattern,
            message.lines().last().unwrap_or_default().trim_start_matches("error: "),
        )
    })
}

/// Events picked by name, or by a regular expression after `re:`.
pub(crate) struct Selection(Vec<(String, Option<Regex>)>);

impl Selection {
    pub fn new(setting: &'static str, entries: &[String]) -> Result<Self, Fault> {
        let entries = entries.iter().map(|entry| {
            let pattern = entry.strip_prefix("re:").map(|pattern| regex(setting, pattern));
            Ok((super::part::composed(entry).into_owned(), pattern.transpose()?))
        });
        entries.collect::<Result<_, _>>().map(Self)
    }

    pub fn contains(&self, event: &str) -> bool {
        self.0.iter().any(|entry| matches(entry, event))
    }

    /// The entries that match none of `events`.
    pub fn unmatched(&self, events: &thenwhat::data::Names) -> Vec<String> {
        let unmatched =
            self.0.iter().filter(|entry| !events.iter().any(|event| matches(entry, event)));
        unmatched.map(|(name, _)| name.clone()).collect()
    }
}

fn matches((name, pattern): &(String, Option<Regex>), event: &str) -> bool {
    name == event || pattern.as_ref().is_some_and(|pattern| pattern.is_match(event))
}
