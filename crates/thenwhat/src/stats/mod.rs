//! Scores, intervals and tests of significance.

mod confusion;
mod inference;
mod measure;

pub use confusion::Confusion;
pub use inference::{Estimate, fisher_p_value, ln_choose, stratified_p_value};
pub use measure::{Measure, Support};
