//! Outcomes that are read off the events themselves.

use thenwhat::data::{Clock, Labels, Span, Time};
use thenwhat::{Dataset, Label};

use super::retain_events;
use crate::read::plan::Plan;
use crate::read::{Fault, Threshold};

/// Cuts each case off before its first outcome event, and says when that was, less the lead.
pub(super) fn cut_at_outcome(data: &mut Dataset, plan: &Plan) -> Result<Vec<Option<Time>>, Fault> {
    let lead = plan.reading.lead.unwrap_or(Span::Plain(0));
    data.clock().check(lead).map_err(|cause| Fault::Span { setting: "lead", cause })?;
    let is_outcome: Vec<_> = data.alphabet.iter().map(|name| plan.happens.contains(name)).collect();
    let (mut cut_at, mut lengths) = (Vec::new(), Vec::new());
    for sequence in data.sequences() {
        let first = sequence.events.iter().position(|event| is_outcome[event.index()]);
        let cut = first.map(|first| sequence.time(first).saturating_sub(lead.ticks()));
        let before = first.map_or(sequence.events.len(), |first| sequence.before(first));
        lengths.push(
            (0..before).take_while(|&at| cut.is_none_or(|cut| sequence.time(at) <= cut)).count(),
        );
        cut_at.push(cut);
    }
    retain_events(data, |case, position, _| position < lengths[case]);
    Ok(cut_at)
}

/// Labels that say whether the outcome happened, by its name if it has just one.
pub(super) fn happened(cut_at: &[Option<Time>], events: &[String]) -> Labels {
    let names = match events {
        [event] if !event.starts_with("re:") => [event.clone(), format!("no {event}")],
        _ => ["yes".into(), "no".into()],
    };
    two_labels(names, cut_at.iter().map(Option::is_some))
}

/// Labels that say whether a case is slow, and the length of time that decided it.
pub(super) fn slow(data: &Dataset, threshold: Threshold) -> Result<(Labels, Span), Fault> {
    if data.clock() == Clock::Position {
        return Err(Fault::NeedsTimes("longer_than"));
    }
    let length = |times: &[Time]| Some(times.last()?.saturating_sub(*times.first()?));
    let lengths: Vec<_> =
        data.sequences().map(|sequence| sequence.times.and_then(length).unwrap_or(0)).collect();
    let limit = match threshold {
        Threshold::Fixed(limit) => limit,
        Threshold::Median => {
            data.clock().span(*lengths.clone().select_nth_unstable((lengths.len() - 1) / 2).1)
        }
    };
    data.clock().check(limit).map_err(|cause| Fault::Span { setting: "longer_than", cause })?;
    Ok((two_labels(["slow", "fast"], lengths.iter().map(|&length| length > limit.ticks())), limit))
}

fn two_labels(names: [impl AsRef<str>; 2], has_first: impl Iterator<Item = bool>) -> Labels {
    Labels {
        names: names.into_iter().collect(),
        of_case: has_first.map(|first| Label(u32::from(!first))).collect(),
    }
}
