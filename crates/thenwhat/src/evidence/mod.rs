//! Whether a finding means anything: its strength, whether order matters, leaks, and the events behind it.

mod explain;
mod leaks;
mod observation;
mod strength;

pub use explain::{CaseExplanation, Finding, RuleExamples, Sighting, explain_case, rule_examples};
pub use leaks::{Leak, leaking_events, unequal_observation, used_by, without_leaks};
pub use observation::{first_part, matched_windows};
pub use strength::{Evidence, Order, Scope};
