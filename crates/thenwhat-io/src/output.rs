//! Writing files so that nothing is lost.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// Why a file was not written. Whatever was there before is untouched.
#[derive(Debug, thiserror::Error)]
pub enum WriteError {
    /// The output is one of the inputs.
    #[error("{}: this is an input, so it will not be overwritten", .0.display())]
    IsInput(PathBuf),
    /// The system refused.
    #[error("cannot write {}: {cause}", path.display())]
    Io {
        /// The output.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
}

/// Refuses, before any work is done, an output that is an input or that cannot be written.
///
/// A file that exists inside an input folder counts as an input, as does one that `-` reads.
pub fn check_output(path: &Path, inputs: &[impl AsRef<Path>]) -> Result<(), WriteError> {
    if let Some(output) = path.canonicalize().ok().filter(|output| output.is_file()) {
        let paths = inputs.iter().map(AsRef::as_ref);
        let paths = paths.map(|input| if input == "-" { "/dev/stdin".as_ref() } else { input });
        let mut inputs = paths.filter_map(|input| input.canonicalize().ok());
        if inputs.any(|input| output.starts_with(input)) {
            return Err(WriteError::IsInput(path.to_owned()));
        }
    }
    let writable = match fs::metadata(path) {
        Ok(found) if found.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
        Ok(found) if !found.is_file() => Ok(()),
        _ => tempfile::tempfile_in(folder_of(path)).map(drop),
    };
    writable.map_err(|cause| WriteError::Io { path: path.to_owned(), cause })
}

/// Replaces the file at `path` in one step: a reader sees the old contents or the new, never a part.
pub fn write_atomically(path: &Path, contents: &[u8]) -> Result<(), WriteError> {
    replace(path, contents).map_err(|cause| WriteError::Io { path: path.to_owned(), cause })
}

fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        // A device or a pipe is written to, not replaced.
        return fs::write(path, contents);
    }
    let target = if old.is_some() { path.canonicalize()? } else { path.to_owned() };
    // Made as an ordinary file is, since a temporary one would be private to its owner.
    let mut draft = tempfile::Builder::new()
        .make_in(folder_of(&target), |draft| fs::File::create_new(draft))?;
    if let Some(old) = old {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.as_file_mut().write_all(contents)?;
    draft.as_file().sync_data()?;
    draft.persist(target)?;
    Ok(())
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
