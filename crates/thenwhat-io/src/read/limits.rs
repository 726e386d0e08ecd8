//! Limits on input, set far above real use, past which a file is refused.

/// The bytes in one line, or in one row of a table.
pub const LINE_BYTES: usize = 256 << 20;
/// The levels of nesting in JSON and XML.
pub const NESTING: usize = 100;
/// The rows of all files together.
pub const ROWS: usize = u32::MAX as usize - 1;
/// The bytes that any compressed file may unpack to.
pub const FREELY_UNPACKED_BYTES: u64 = 256 << 20;
/// How many times its own size a compressed file may unpack to beyond that.
pub const EXPANSION: u64 = 500;
/// The unpacked bytes of input that has to be held whole, such as a workbook.
pub const HELD_BYTES: u64 = 4 << 30;
