//! Input and output for thenwhat: data files, model files, reports and test commands.

pub mod bases_file;
pub mod cases_file;
pub mod command;
pub mod export;
pub mod model_file;
pub mod output;
pub mod plain_text;
pub mod read;
pub mod report;
pub mod study;
pub mod watch;
pub mod words;

pub use read::{Loaded, Outcome, Place, ReadError, Reading, Wording, read, read_batches};
