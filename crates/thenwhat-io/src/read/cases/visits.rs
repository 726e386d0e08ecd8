//! Cutting long streams of events into cases.

use std::fmt::Write;

use thenwhat::data::Names;
use thenwhat::monitor::Breaks;
use thenwhat::{Dataset, Event};

/// Splits each case at its breaks into `ID#1`, `ID#2` and so on, and says whose each piece is.
pub(super) fn split(data: &mut Dataset, breaks: Breaks) -> Vec<u32> {
    let (mut ids, mut ends, mut owners) = (Names::default(), Vec::new(), Vec::new());
    let mut id = String::new();
    for case in 0..data.len() {
        let (sequence, range) = (data.sequence(case), data.range(case));
        let (first, mut count, mut previous) = (ends.len(), 0, 0);
        for position in
            (0..range.len()).filter(|&position| sequence.events[position] != Event::UNSEEN)
        {
            let time = sequence.time(position);
            if count > 0 && breaks.falls_between(previous, time, count) {
                ends.push(range.start + position);
                count = 0;
            }
            (count, previous) = (count + 1, time);
        }
        ends.push(range.end);
        for number in 1..=ends.len() - first {
            id.clear();
            write!(id, "{}#{number}", data.id(case)).expect("a string takes any text");
            ids.intern(&id);
        }
        owners.resize(ends.len(), case as u32);
    }
    (data.ids, data.ends) = (Some(ids), ends);
    owners
}
