//! Cases of events, with their times, labels and source rows.

mod dataset;
mod names;
mod sequence;
mod time;
mod variants;

pub use dataset::{Dataset, LabelError, Labels, MAX_LABELS, Times};
pub use names::Names;
pub use sequence::{Event, Label, Moment, Sequence};
pub use time::{Clock, Span, SpanError, TICKS_PER_UNIT, Time};
pub use variants::Variants;
