//! Cleaning up even if this process is killed outright.
//!
//! Tests run in process groups of their own, so nothing that kills us reaches them. A small shell
//! outlives us: it hears which groups are running, and kills them when its input closes.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::{Mutex, PoisonError};

use process_wrap::std::ChildWrapper;

use super::process::spawn_group;

const SCRIPT: &str = r#"
while read -r line; do groups=$line; done
for group in $groups; do kill -s KILL -- "-$group"; done
rm -rf -- "$1"
"#;

/// A handle on the shell, which runs side by side can share.
pub struct Warden(Mutex<Post>);

struct Post {
    /// `None` on a system that has no shell.
    shell: Option<Box<dyn ChildWrapper>>,
    groups: Vec<u32>,
}

impl Warden {
    /// A warden that also removes the folder `scratch`.
    pub fn new(scratch: &Path) -> Self {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", SCRIPT, "thenwhat"]).arg(scratch);
        shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        Self(Mutex::new(Post { shell: spawn_group(shell).ok(), groups: Vec::new() }))
    }

    /// Says that a process group has begun, or has ended.
    pub fn tell(&self, group: u32, is_running: bool) {
        let Post { shell, groups } = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        groups.retain(|&other| other != group);
        groups.extend(is_running.then_some(group));
        let line = groups.iter().map(|group| format!("{group} ")).collect::<String>() + "\n";
        if let Some(input) = shell.as_mut().and_then(|shell| shell.stdin().as_mut()) {
            // Losing the warden is no reason to stop work.
            let _ = input.write_all(line.as_bytes());
        }
    }
}

impl Drop for Warden {
    fn drop(&mut self) {
        if let Ok(Post { shell: Some(shell), .. }) = self.0.get_mut() {
            drop(shell.stdin().take());
            let _ = shell.wait();
        }
    }
}
