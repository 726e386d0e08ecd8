//! Small inputs that are read whole: formulas, lists of events, and saved answers.

use std::path::Path;

use crate::ReadError;
use crate::read::source::Source;
use crate::read::text::Text;

/// The text of a file, or of standard input for `-`, unpacked, decoded and with plain line ends.
pub fn read_text(path: &Path) -> Result<String, ReadError> {
    let mut whole = String::new();
    Text::new(Source::open(path)?, None, false).for_each_line(|_, line| {
        whole.extend([line, "\n"]);
        Ok(())
    })?;
    Ok(whole)
}
