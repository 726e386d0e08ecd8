//! The state of a watch in a file: a line with the version and a checksum, then `postcard` data.

use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use thenwhat::Model;
use thenwhat::monitor::{Monitor, Patience, State};
use xxhash_rust::xxh3::xxh3_64;

use crate::output::{WriteError, write_atomically};

const MAGIC: &str = "thenwhat-state";
const VERSION: u32 = 1;

/// How far the input has been read, so that a restart can tell a replay from new lines.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Bookmark {
    /// The lines above the data of a table, for input that goes on without them.
    pub heading: String,
    /// The first few lines of the input.
    pub start: Vec<u8>,
    /// How many bytes of it have been read, and their hash.
    pub length: u64,
    pub hash: u64,
}

/// Why the state cannot be used or saved.
#[derive(Debug, thiserror::Error)]
pub enum CheckpointError {
    /// The file is of no use, and has been left as it is.
    #[error("{}: {cause}", path.display())]
    Unusable {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// The stream is not read as it was before.
    #[error("the state was saved for a stream with other times, ties or cuts between cases")]
    OtherFraming,
    /// The input is neither a replay nor new.
    #[error(
        "the input begins as it did when the state was saved, but then differs or ends early; \
         give all of it again, or only the lines that are new"
    )]
    Diverged,
    /// The file cannot be written.
    #[error(transparent)]
    Write(#[from] WriteError),
}

pub(super) fn save(path: &Path, bookmark: &Bookmark, state: &State) -> Result<(), CheckpointError> {
    let head = |checksum: u64| format!("{MAGIC} {VERSION} {checksum:016x}\n").into_bytes();
    let mut bytes = postcard::to_extend(&(bookmark, state), head(0)).expect("it all has a length");
    let (room, body) = bytes.split_at_mut(head(0).len());
    room.copy_from_slice(&head(xxh3_64(body)));
    Ok(write_atomically(path, &bytes)?)
}

/// The monitor that was saved at `path`, if there is such a file.
pub(super) fn open(
    path: &Path,
    model: &Model,
    patience: Patience,
) -> Result<Option<(Monitor, Bookmark)>, CheckpointError> {
    let unusable = |cause| CheckpointError::Unusable { path: path.to_owned(), cause };
    let (bookmark, state) = match std::fs::read(path) {
        Ok(bytes) if !bytes.is_empty() => parse(&bytes).map_err(unusable)?,
        Err(error) if error.kind() != io::ErrorKind::NotFound => {
            return Err(unusable(error.to_string()));
        }
        _ => return Ok(None),
    };
    let monitor = Monitor::resume(model, patience, state);
    Ok(Some((monitor.map_err(|cause| unusable(cause.to_string()))?, bookmark)))
}

fn parse(bytes: &[u8]) -> Result<(Bookmark, State), String> {
    let (head, body) = bytes.split_at(memchr::memchr(b'\n', bytes).map_or(0, |end| end + 1));
    let head = String::from_utf8_lossy(head);
    let [MAGIC, version, checksum] = head.split_whitespace().collect::<Vec<_>>()[..] else {
        return Err("it is not a state that thenwhat saved".into());
    };
    if version.parse() != Ok(VERSION) {
        return Err(format!("it has format version {version:?}, and this release reads {VERSION}"));
    }
    let is_whole = u64::from_str_radix(checksum, 16) == Ok(xxh3_64(body));
    let contents = is_whole.then(|| postcard::from_bytes(body).ok()).flatten();
    contents.ok_or_else(|| "it is damaged or cut short".into())
}
