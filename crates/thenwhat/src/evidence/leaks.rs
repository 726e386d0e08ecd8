//! Ways in which data gives its outcome away. Cross-validation cannot see these, as they
//! hold in held-out cases too.

use std::borrow::Cow;
use std::fmt;

use foldhash::HashMap;
use serde::Serialize;

use crate::data::{Dataset, Event, Label, Labels};
use crate::pattern::{Pattern, quote};
use crate::stats::{Support, fisher_p_value};

/// Leaks are looked for in at most about this many events of each label.
const EVENTS_PER_LABEL: usize = 200_000;
const FEWEST_CASES_PER_LABEL: usize = 500;
/// A telltale event is in this share of one label's cases, and this many times rarer in the others.
const TELLTALE: (f64, f64) = (0.1, 6.0);
/// One that restates the label is a far closer match.
const RESTATES: (f64, f64) = (0.9, 30.0);
/// An event is late if, on average, no more than this share of a case's ordinary events follow it.
const LATE_SHARE: f64 = 0.1;
/// The share of the cases that count as starting last, and how far a label's odds must fall in them.
const LAST_CASES: f64 = 0.2;
const ODDS_FALL: u64 = 2;
const SIGNIFICANCE: f64 = 0.01;

/// A way in which the outcome is, or may be, given away.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[allow(missing_docs, reason = "the fields are what their names say")]
pub enum Leak {
    /// An event is named after a label and occurs in just its cases. It and all after it were cut.
    Removed { event: String, label: String },
    /// An event occurs in nearly all the cases of a label and hardly any other.
    Restates { event: String, label: String },
    /// An event occurs almost only in the cases of a label, and at their very end.
    Follows { event: String, label: String },
    /// The number of events predicts about as well as the model, with this accuracy.
    Length { accuracy: f64 },
    /// The time from first to last event does.
    Duration { accuracy: f64 },
    /// A label has a far lower share of the cases that start last than of the earlier ones.
    StartTime { label: String, late: f64, earlier: f64 },
}

impl Leak {
    /// The event, if this is one that was cut out.
    pub fn removed(&self) -> Option<&str> {
        if let Leak::Removed { event, .. } = self { Some(event) } else { None }
    }

    /// The event, if this is one that is only suspected.
    pub fn suspect(&self) -> Option<&str> {
        if let Leak::Restates { event, .. } | Leak::Follows { event, .. } = self {
            Some(event)
        } else {
            None
        }
    }
}

impl fmt::Display for Leak {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Leak::Removed { event, label } => write!(
                f,
                "{} only restates the label {}, so it and everything after it were left out.",
                quote(event),
                quote(label)
            ),
            Leak::Restates { event, label } => write!(
                f,
                "{} may only restate the outcome: it is in nearly every {} case and hardly any other.",
                quote(event),
                quote(label)
            ),
            Leak::Follows { event, label } => write!(
                f,
                "{} may come after the outcome: it is almost only in {} cases, and at their end.",
                quote(event),
                quote(label)
            ),
            Leak::Length { accuracy } => write!(
                f,
                "Case length alone gets {:.1}% right, so patterns may only reflect how far a case got.",
                accuracy * 100.0
            ),
            Leak::Duration { accuracy } => write!(
                f,
                "Case duration alone gets {:.1}% right, so patterns may only reflect how long a case was observed.",
                accuracy * 100.0
            ),
            Leak::StartTime { label, late, earlier } => write!(
                f,
                "{:.1}% of the cases that start last are {}, against {:.1}% of the others: they may have had less time to reach the outcome, or the process changed.",
                late * 100.0,
                quote(label),
                earlier * 100.0
            ),
        }
    }
}

/// The events that restate a label or come after it. With `remove_named`, one that restates
/// a label and is named after it is reported as [`Leak::Removed`].
pub fn leaking_events(data: &Dataset, labels: &Labels, remove_named: bool) -> Vec<Leak> {
    let cases = spread_sample(data, labels);
    let telltales = telltales(data, labels, &cases);
    let mut is_telltale = vec![false; data.alphabet.len()];
    telltales.iter().for_each(|telltale| is_telltale[telltale.event.index()] = true);
    let lateness = shares_after(data, &cases, &is_telltale);
    let leak = |Telltale { event, label, restates }| {
        let is_late = lateness[&event] <= LATE_SHARE;
        let (event, label) = (data.name(event).to_owned(), labels.names.name(label.0).to_owned());
        match restates {
            true if remove_named && is_named_after(&event, &label) => {
                Some(Leak::Removed { event, label })
            }
            true => Some(Leak::Restates { event, label }),
            false => is_late.then_some(Leak::Follows { event, label }),
        }
    };
    telltales.into_iter().filter_map(leak).collect()
}

/// The label, if any, that is far rarer among the cases that start last.
pub fn unequal_observation(data: &Dataset, labels: &Labels) -> Option<Leak> {
    let start = |case| data.sequence(case).times?.first().copied();
    let mut starts: Vec<_> = (0..data.len()).filter_map(start).collect();
    let place = (starts.len().checked_sub(1)? as f64 * (1.0 - LAST_CASES)) as usize;
    let cut = *starts.select_nth_unstable(place).1;
    let mut counts = [(); 2].map(|()| vec![0; labels.names.len()]);
    for (case, label) in labels.of_case.iter().enumerate() {
        if let Some(start) = start(case) {
            counts[usize::from(start > cut)][label.index()] += 1;
        }
    }
    let totals = counts.each_ref().map(|counts| counts.iter().sum::<u64>());
    let leak = |(label, name): (usize, &str)| {
        let [earlier, late] = [0, 1].map(|side| Support {
            tp: counts[side][label],
            fp: totals[side] - counts[side][label],
        });
        let p_value = fisher_p_value(earlier, earlier + late) * labels.names.len() as f64;
        let share = |side: Support| side.tp as f64 / side.cases() as f64;
        (ODDS_FALL * late.tp * earlier.fp < earlier.tp * late.fp && p_value < SIGNIFICANCE).then(
            || Leak::StartTime {
                label: name.to_owned(),
                late: share(late),
                earlier: share(earlier),
            },
        )
    };
    labels.names.iter().enumerate().find_map(leak)
}

/// Whether any of `patterns` speaks of the event that `leak` suspects.
pub fn used_by<'a>(leak: &Leak, patterns: impl IntoIterator<Item = &'a Pattern<String>>) -> bool {
    patterns.into_iter().flat_map(Pattern::mentioned).any(|name| leak.suspect() == Some(name))
}

/// `data` without the events that `pick` names. A removed event takes all after it along.
pub fn without_leaks<'a>(
    data: &'a Dataset,
    leaks: &[Leak],
    pick: fn(&Leak) -> Option<&str>,
) -> Cow<'a, Dataset> {
    let mut ends_case: Vec<Option<bool>> = vec![None; data.alphabet.len()];
    for (leak, name) in leaks.iter().filter_map(|leak| Some((leak, pick(leak)?))) {
        ends_case[data.event(name).index()] = Some(leak.removed().is_some());
    }
    if ends_case.iter().all(Option::is_none) {
        return Cow::Borrowed(data);
    }
    let end = |case| {
        let sequence = data.sequence(case);
        let cut = sequence.events.iter().position(|event| ends_case[event.index()] == Some(true));
        cut.map_or(usize::MAX, |position| sequence.before(position))
    };
    let ends: Vec<usize> = (0..data.len()).map(end).collect();
    Cow::Owned(data.retain(|case, position| {
        position < ends[case] && ends_case[data.sequence(case).events[position].index()].is_none()
    }))
}

struct Telltale {
    event: Event,
    label: Label,
    restates: bool,
}

/// Evenly spaced cases of each label.
fn spread_sample(data: &Dataset, labels: &Labels) -> Vec<usize> {
    let wanted =
        (EVENTS_PER_LABEL * data.len() / data.events.len().max(1)).max(FEWEST_CASES_PER_LABEL);
    let strides: Vec<u64> =
        labels.counts().iter().map(|count| count.div_ceil(wanted as u64)).collect();
    let mut seen = vec![0; strides.len()];
    let is_due = |&case: &usize| {
        let label = labels.of_case[case].index();
        seen[label] += 1;
        u64::is_multiple_of(seen[label], strides[label])
    };
    (0..data.len()).filter(is_due).collect()
}

fn telltales(data: &Dataset, labels: &Labels, cases: &[usize]) -> Vec<Telltale> {
    let mut by_label = vec![Vec::new(); labels.names.len()];
    cases.iter().for_each(|&case| by_label[labels.of_case[case].index()].push(case));
    let symbols = data.alphabet.len();
    let (mut holders, mut last_case) = (vec![0_u64; symbols], vec![usize::MAX; symbols]);
    // For each event, the label in which it is commonest, with its support there and that label's size.
    let mut best = vec![(Label(0), 0_u64, 1_u64); symbols];
    for (label, own) in (0..).map(Label).zip(&by_label) {
        let before = holders.clone();
        for &case in own {
            for event in data.sequence(case).events {
                holders[event.index()] +=
                    u64::from(std::mem::replace(&mut last_case[event.index()], case) != case);
            }
        }
        for ((best, now), before) in best.iter_mut().zip(&holders).zip(before) {
            if (now - before) * best.2 > best.1 * own.len() as u64 {
                *best = (label, now - before, own.len() as u64);
            }
        }
    }
    let telltale = |(event, (&(label, tp, size), holders)): (Event, (&(Label, u64, u64), u64))| {
        let (support, total) =
            (Support { tp, fp: holders - tp }, Support { tp: size, fp: cases.len() as u64 - size });
        let (own, other) = (tp as f64 / size as f64, support.fp as f64 / total.fp.max(1) as f64);
        let meets = |(share, ratio): (f64, f64)| own >= share && own >= ratio * other;
        (meets(TELLTALE) && fisher_p_value(support, total) * (symbols as f64) < SIGNIFICANCE)
            .then(|| Telltale { event, label, restates: meets(RESTATES) })
    };
    (0..).map(Event).zip(best.iter().zip(holders)).filter_map(telltale).collect()
}

/// For each telltale, the mean share of a case's ordinary events that follow its first occurrence.
fn shares_after(data: &Dataset, cases: &[usize], is_telltale: &[bool]) -> HashMap<Event, f64> {
    let mut sums: HashMap<Event, (f64, f64, usize)> = HashMap::default();
    for &case in cases.iter().filter(|_| is_telltale.contains(&true)) {
        let events = data.sequence(case).events;
        let ordinary = events.iter().filter(|event| !is_telltale[event.index()]).count();
        let mut left = ordinary;
        for &event in events {
            if !is_telltale[event.index()] {
                left -= 1;
                continue;
            }
            let (sum, count, last_case) = sums.entry(event).or_insert((0.0, 0.0, usize::MAX));
            if std::mem::replace(last_case, case) != case {
                *sum += if ordinary == 0 { 0.5 } else { left as f64 / ordinary as f64 };
                *count += 1.0;
            }
        }
    }
    sums.into_iter().map(|(event, (sum, count, _))| (event, sum / count)).collect()
}

/// Whether the words of `label` stand among those of `event`, as `declined` does in `A_DECLINED`.
fn is_named_after(event: &str, label: &str) -> bool {
    let words = |text: &str| -> Vec<String> {
        text.split(|c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty())
            .map(str::to_lowercase)
            .collect()
    };
    let (event_words, label_words) = (words(event), words(label));
    // Labels such as 1 or A are codes, and an event with the same code is a coincidence.
    label.chars().filter(|c| c.is_alphabetic()).count() > 2
        && event_words.windows(label_words.len()).any(|run| run == label_words)
}
