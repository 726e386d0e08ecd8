//! Input and output for thenwhat: data files, model files, reports and test commands.

pub mod command;
pub mod model_file;
pub mod output;
mod reading;
pub mod report;
pub mod watch;

pub use reading::{Loaded, ReadError, Reading, read};
