//! Which events, in which order, lead to this outcome?
//!
//! This crate holds the algorithms and does no input or output.

pub mod automaton;
pub mod budget;
pub mod census;
pub mod consistency;
pub mod data;
pub mod evidence;
pub mod export;
pub mod generate;
pub mod learn;
pub mod model;
pub mod monitor;
pub mod oracle;
pub mod pattern;
pub mod query;
pub mod reduction;
pub mod search;
pub mod shrink;
pub mod statistical;
pub mod stats;
pub mod top;

pub use budget::Budget;
pub use data::{Dataset, Event, Label, Sequence};
pub use model::Model;
pub use pattern::{Condition, Pattern};
