//! Applying a model to cases as their events arrive.

mod breaks;

pub use breaks::Breaks;
