//! The current folder as a run sees it, so that relative paths work and the user's files stay whole.
//!
//! A data file is copied once, and runs are linked to the copy. If one writes to it, each later run
//! gets a copy of its own. Folders and scripts, which may look around themselves, are linked as they are.

use std::ffi::OsString;
use std::fs::{self, File, Metadata};
use std::io;
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

/// Of a folder with more entries than this, only those that the command mentions are mirrored.
const MAX_ENTRIES: usize = 300;
/// The largest file that is copied if the command mentions it.
const MENTIONED_BYTES: u64 = 1 << 30;
/// The most that is copied of all other files, the smallest first.
const OTHER_BYTES: u64 = 64 << 20;
const SCRIPTS: [&str; 12] =
    ["bash", "cjs", "jl", "js", "lua", "mjs", "php", "pl", "py", "r", "rb", "sh"];

pub struct Mirror {
    entries: Vec<Entry>,
}

struct Entry {
    /// Its path in the folder of a run.
    name: PathBuf,
    original: PathBuf,
    /// The shared copy, and its size and time while no run has written to it.
    copy: Option<(PathBuf, Stamp)>,
}

type Stamp = (u64, SystemTime);

impl Mirror {
    /// Mirrors `folders` as one, for `command`. Of two entries with one name, the first is seen.
    /// Copies are kept in `store`.
    pub fn new(folders: &[&Path], command: &[OsString], store: &Path) -> io::Result<Self> {
        let words = command.join(" ".as_ref()).to_string_lossy().into_owned();
        let is_mentioned = |entry: &Entry| words.contains(&*entry.name.to_string_lossy());
        let mut entries: Vec<Entry> = Vec::new();
        for folder in folders {
            let mut listed = list(folder, Path::new(""));
            let is_large = listed.len() > MAX_ENTRIES;
            listed.retain(|entry| !is_large || is_mentioned(entry));
            listed.retain(|entry| entries.iter().all(|earlier| earlier.name != entry.name));
            entries.extend(listed);
        }
        for word in command {
            open_way_to(word.as_ref(), &mut entries);
        }

        let mut data: Vec<_> =
            entries.iter_mut().filter_map(|entry| Some((entry.data_size()?, entry))).collect();
        data.sort_by_key(|&(size, _)| size);
        let mut other_bytes = 0;
        for (number, (size, entry)) in data.into_iter().enumerate() {
            let is_copied = if is_mentioned(entry) {
                size <= MENTIONED_BYTES
            } else {
                other_bytes += size;
                // An empty file has nothing to lose, and is most likely there to log the runs.
                size > 0 && other_bytes <= OTHER_BYTES
            };
            if is_copied {
                let path = store.join(format!("copy-{number}")).join(&entry.name);
                entry.copy = Some((path.clone(), copy(&entry.original, &path)?));
            }
        }
        Ok(Self { entries })
    }

    /// Fills the folder of a run, around what is already there.
    pub fn fill(&self, folder: &Path) -> io::Result<()> {
        for Entry { name, original, copy: shared } in &self.entries {
            let path = folder.join(name);
            let made = match shared {
                None => link(original, &path),
                Some((shared, fresh)) if stamp(shared).is_ok_and(|now| now == *fresh) => {
                    link(shared, &path)
                }
                Some(_) => copy(original, &path).map(drop),
            };
            match made {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                made => made?,
            }
        }
        Ok(())
    }
}

impl Entry {
    /// Its size, if it is a file that can be read and is no program.
    fn data_size(&self) -> Option<u64> {
        let extension = self.name.extension().unwrap_or_default();
        let is_script = SCRIPTS.iter().any(|script| extension.eq_ignore_ascii_case(script));
        let found = self.original.metadata().ok().filter(Metadata::is_file)?;
        #[cfg(unix)]
        let is_script = is_script || std::os::unix::fs::MetadataExt::mode(&found) & 0o111 != 0;
        (!is_script && File::open(&self.original).is_ok()).then_some(found.len())
    }
}

fn list(folder: &Path, name: &Path) -> Vec<Entry> {
    let found = fs::read_dir(folder).into_iter().flatten().flatten();
    found
        .map(|found| Entry {
            name: name.join(found.file_name()),
            original: found.path(),
            copy: None,
        })
        .collect()
}

/// If `word` is a path such as `data/app.db`, puts the contents of each folder on the way in place
/// of that folder, so that the file is an entry of its own.
fn open_way_to(word: &Path, entries: &mut Vec<Entry>) {
    let mut name = PathBuf::new();
    for part in word.components().filter(|part| *part != Component::CurDir) {
        name.push(part);
        let Some(at) = entries.iter().position(|entry| entry.name == name) else { continue };
        let inside = list(&entries[at].original, &name);
        if word.is_file() && (1..=MAX_ENTRIES).contains(&inside.len()) {
            entries.splice(at..=at, inside);
        }
    }
}

fn stamp(path: &Path) -> io::Result<Stamp> {
    let found = path.metadata()?;
    Ok((found.len(), found.modified()?))
}

/// Copies a file with its time, which a build tool may go by. Nothing is replaced.
fn copy(original: &Path, path: &Path) -> io::Result<Stamp> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let (mut from, mut to) = (File::open(original)?, File::create_new(path)?);
    io::copy(&mut from, &mut to)?;
    let found = from.metadata()?;
    to.set_permissions(found.permissions())?;
    to.set_modified(found.modified()?)?;
    stamp(path)
}

#[cfg(unix)]
fn link(original: &Path, path: &Path) -> io::Result<()> {
    match std::os::unix::fs::symlink(original, path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
            std::os::unix::fs::symlink(original, path)
        }
        linked => linked,
    }
}

#[cfg(not(unix))]
fn link(_: &Path, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
