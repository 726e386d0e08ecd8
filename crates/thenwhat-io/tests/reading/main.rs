//! Files as people have them, and the cases that they must give.

mod formats;
mod logs;
mod mutations;
mod outcomes;
mod tables;
mod times;

use std::io::Cursor;
use std::path::PathBuf;

use serde_json::Value;
use thenwhat_io::read::read_from;
use thenwhat_io::{Loaded, ReadError, Reading, Wording};

fn settings(settings: Value) -> Reading {
    serde_json::from_value(settings).unwrap()
}

fn try_read(name: &str, bytes: impl AsRef<[u8]>, given: Value) -> Result<Loaded, ReadError> {
    read_from(name, Cursor::new(bytes.as_ref().to_vec()), &settings(given))
}

#[track_caller]
fn read(name: &str, bytes: impl AsRef<[u8]>, given: Value) -> Loaded {
    try_read(name, bytes, given).unwrap()
}

/// Writes files into a new folder, and reads those of `paths`. `labels` is a path within it too.
fn read_files(files: &[(&str, &str)], paths: &[&str], given: Value) -> Result<Loaded, ReadError> {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    let paths: Vec<PathBuf> = paths.iter().map(|path| folder.path().join(path)).collect();
    let mut reading = settings(given);
    reading.labels = reading.labels.map(|path| folder.path().join(path));
    thenwhat_io::read(&paths, &reading)
}

/// Each case as `id=label: a b&c`, where `&` joins simultaneous events.
fn cases(loaded: &Loaded) -> Vec<String> {
    let data = &loaded.data;
    let describe = |case| {
        let moments = data.sequence(case).moments().map(|moment| {
            Vec::from_iter(moment.events.iter().map(|&event| data.name(event))).join("&")
        });
        let label = data.labels.as_ref().map(|labels| labels.names.name(labels.of_case[case].0));
        let label = label.map_or(String::new(), |label| format!("={label}"));
        format!("{}{label}: {}", data.id(case), Vec::from_iter(moments).join(" "))
    };
    (0..data.len()).map(describe).collect()
}

fn notes(loaded: &Loaded) -> String {
    Vec::from_iter(loaded.notes.iter().map(|note| note.explain(Wording::Flags))).join("\n")
}

/// Checks that reading failed, with a message that has each of `parts`.
#[track_caller]
fn assert_refused(result: Result<Loaded, ReadError>, parts: &[&str]) {
    let message = match result {
        Ok(loaded) => panic!("it was read as {:?}", cases(&loaded)),
        Err(error) => error.explain(Wording::Flags),
    };
    assert!(parts.iter().all(|part| message.contains(part)), "{message}");
}
