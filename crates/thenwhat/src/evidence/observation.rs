//! How much of each case the learner may see.

use crate::data::{Dataset, Span, SpanError, TICKS_PER_UNIT, Time};

/// The start of each case: its first events for a bare number, or its first time for a duration.
///
/// Simultaneous events stay together, so a tie at the cut is kept whole.
pub fn first_part(data: &Dataset, first: Span) -> Result<Dataset, SpanError> {
    if let Span::Duration(_) = first {
        data.clock().check(first)?;
    }
    Ok(data.retain(|case, position| {
        let sequence = data.sequence(case);
        match first {
            Span::Plain(ticks) => (sequence.before(position) as i64) < ticks / TICKS_PER_UNIT,
            Span::Duration(_) => first.covers(sequence.time(0), sequence.time(position)),
        }
    }))
}

/// Observes the cases without an outcome for as long as those with it.
///
/// `cuts` has, for each case that was cut at its outcome, the time of the cut. Left whole, the
/// other cases would be told apart by whatever comes late in a case. So each is cut too, at a
/// length of observation taken from the cut cases. The shortest gets the shortest, so that as
/// many as can be are still under way at their cut, as the cut cases were.
pub fn matched_windows(data: &Dataset, cuts: &[Option<Time>]) -> Dataset {
    let elapsed = |case: usize, until: Time| {
        let sequence = data.sequence(case);
        if sequence.events.is_empty() { 0 } else { until.saturating_sub(sequence.time(0)) }
    };
    let mut windows: Vec<i64> =
        cuts.iter().enumerate().filter_map(|(case, cut)| Some(elapsed(case, (*cut)?))).collect();
    windows.sort_unstable();
    let mut whole: Vec<usize> = (0..data.len()).filter(|&case| cuts[case].is_none()).collect();
    whole.sort_by_cached_key(|&case| {
        let sequence = data.sequence(case);
        sequence.events.len().checked_sub(1).map(|last| elapsed(case, sequence.time(last)))
    });
    let mut window_of = vec![i64::MAX; data.len()];
    for (rank, &case) in whole.iter().enumerate().filter(|_| !windows.is_empty()) {
        window_of[case] = windows[(2 * rank + 1) * windows.len() / (2 * whole.len())];
    }
    data.retain(|case, position| {
        elapsed(case, data.sequence(case).time(position)) < window_of[case]
    })
}
