//! Cases of events, with their times, labels and source rows.

mod dataset;
mod names;
mod sequence;
mod time;

pub use dataset::{Dataset, Labels, Times};
pub use names::Names;
pub use sequence::{Event, Label, Moment, Sequence};
pub use time::{Clock, Span, SpanError, TICKS_PER_UNIT, Time};
