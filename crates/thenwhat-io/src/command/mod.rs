//! The user's test command as an oracle, and the shrinking and probing that run it.
//!
//! ```
//! use thenwhat::{Budget, shrink::Options};
//! use thenwhat_io::command::{FileShrink, Test};
//!
//! let folder = tempfile::tempdir()?;
//! let input = folder.path().join("crash.log");
//! std::fs::write(&input, "open\nboom\nclose\n")?;
//! let test = Test::new(["grep", "-q", "boom"]);
//! let shrunk = FileShrink::new(input).run(&test, &Options::default(), &Budget::default())?;
//! assert_eq!(std::fs::read(&shrunk.out)?, b"boom\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod error;
mod journal;
mod mirror;
mod oracle;
mod probe;
mod process;
mod scratch;
mod shrink;
mod steps;
mod test;
mod warden;

pub use error::{CommandError, Transcript};
pub use probe::{CommandProbe, ProbedCommand, Teaching, read_events};
pub use shrink::{FileShrink, MAX_BYTES, ShrunkFile};
pub use steps::Unit;
pub use test::{End, Expect, Test};
