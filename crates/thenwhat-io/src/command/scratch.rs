//! A fresh folder for each run, and the command line that goes with it.
//!
//! The folder holds the candidate and a mirror of the current folder. So relative paths work,
//! even inside a script, and the files that a run writes are its own.

use std::env;
use std::ffi::OsString;
use std::fs::{self, File, Permissions};
use std::io::{self, BufWriter, Write};
use std::path::{Component, Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;

use super::mirror::Mirror;
use super::warden::Warden;
use super::{CommandError, Test};

/// What stands for the candidate's path in a command.
const SLOT: &str = "{}";

/// The makings of the runs of one test.
pub struct Scratch<'a> {
    test: &'a Test,
    /// The name of the candidate file.
    name: OsString,
    pub permissions: Option<Permissions>,
    home: PathBuf,
    /// What a run finds around it, unless it runs in `home` itself.
    mirror: Option<Mirror>,
    pub warden: Warden,
    root: TempDir,
}

impl<'a> Scratch<'a> {
    /// Candidates take the name of `input`, and have its neighbours, such as modules, beside them.
    pub fn new(test: &'a Test, input: &Path) -> Result<Self, CommandError> {
        if test.command.is_empty() {
            return Err(CommandError::NoCommand);
        }
        let home = env::current_dir().map_err(CommandError::at(Path::new(".")))?;
        let root = TempDir::with_prefix("thenwhat-").map_err(CommandError::at(&env::temp_dir()))?;
        let warden = Warden::new(root.path());
        let beside = home.join(input.parent().filter(|_| input.is_file()).unwrap_or(&home));
        let mirror = (!test.here && cfg!(unix))
            .then(|| Mirror::new(&[&home, &beside], &test.command, root.path()));
        let mirror = mirror.transpose().map_err(CommandError::at(root.path()))?;
        let name = input.file_name().unwrap_or_default().to_owned();
        Ok(Self { test, name, permissions: None, home, mirror, warden, root })
    }

    /// A folder with the candidate made of `pieces`, and the command to run while that lasts.
    pub fn prepare(&self, pieces: &[&[u8]]) -> Result<(TempDir, Command), CommandError> {
        let prepare = || {
            let folder = TempDir::with_prefix_in("run-", &self.root)?;
            let path = folder.path().join(&self.name);
            let mut file = BufWriter::new(File::create(&path)?);
            pieces.iter().try_for_each(|piece| file.write_all(piece))?;
            file.flush()?;
            if let Some(permissions) = &self.permissions {
                fs::set_permissions(&path, permissions.clone())?;
            }
            let mut command = self.command(&path)?;
            command.stdin(if self.test.stdin { File::open(&path)?.into() } else { Stdio::null() });
            if let Some(mirror) = &self.mirror {
                mirror.fill(folder.path())?;
                command.current_dir(&folder).env("PWD", folder.path());
            }
            Ok((folder, command))
        };
        prepare().map_err(CommandError::at(self.root.path()))
    }

    fn command(&self, candidate: &Path) -> io::Result<Command> {
        let words = &self.test.command;
        let mut has_slot = words.iter().any(|word| word == SLOT);
        let mut filled = Vec::new();
        for (index, word) in words.iter().enumerate() {
            filled.push(match word.to_str() {
                Some(SLOT) => candidate.into(),
                // Beside a bare slot, braces within a word belong to that word.
                Some(text) if text.contains(SLOT) && !words.iter().any(|word| word == SLOT) => {
                    has_slot = true;
                    text.replace(SLOT, &plainly_named(candidate)?.to_string_lossy()).into()
                }
                _ if self.needs_home(word.as_ref(), index == 0) => self.home.join(word).into(),
                _ => word.clone(),
            });
        }
        filled.extend((!has_slot && !self.test.stdin).then(|| candidate.into()));
        let mut command = Command::new(&filled[0]);
        command.args(&filled[1..]);
        Ok(command)
    }

    /// Whether a relative path leads out of the mirror, or is that of a program, which may look
    /// around itself.
    fn needs_home(&self, path: &Path, is_program: bool) -> bool {
        let is_outside = path.starts_with(Component::ParentDir) && path.exists();
        let is_own_program = is_program && path.components().count() > 1;
        is_outside || (is_own_program && path != Path::new(".").join(&self.name))
    }
}

/// A path to `file` that means nothing special to a shell, since it may land inside a script.
fn plainly_named(file: &Path) -> io::Result<PathBuf> {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let plain = file
        .with_file_name(name.replace(|c: char| !(c.is_alphanumeric() || ".-".contains(c)), "_"));
    if !plain.exists() {
        fs::hard_link(file, &plain)?;
    }
    Ok(plain)
}
