//! Small inputs that are read whole: formulas, lists of events, and saved answers.

use std::path::Path;

use crate::read::source::{Source, place_of};
use crate::read::text::Text;
use crate::read::{Fault, ReadError};

/// The text of a file, or of standard input for `-`, unpacked, decoded and with plain line ends.
/// A blank one is refused.
pub fn read_text(path: &Path) -> Result<String, ReadError> {
    let mut whole = String::new();
    Text::new(Source::open(path)?, None, false).for_each_line(|_, line| {
        whole.extend([line, "\n"]);
        Ok(())
    })?;
    if whole.trim().is_empty() { Err(Fault::Empty.at(place_of(path))) } else { Ok(whole) }
}

/// What an error calls the input at `path`.
pub fn name_of(path: &Path) -> String {
    place_of(path).to_string()
}
