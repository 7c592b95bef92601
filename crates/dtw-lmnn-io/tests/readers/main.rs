//! Every reader, on small files that the tests write.

mod archives;
mod c3d;
mod clocks;
mod collections;
mod damage;
mod exports;
mod headers;
mod loggers;
mod packed;
mod samples;
mod skeletons;
mod tables;
mod takes;

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use dtw_lmnn_core::{Channel, Monitor, Recording, Warning};
use dtw_lmnn_io::{Format, Reader};

/// A temporary folder.
struct Lab(tempfile::TempDir);

impl Lab {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn with(files: &[(&str, &str)]) -> Self {
        let lab = Self::new();
        for (name, text) in files {
            lab.write(name, text);
        }
        lab
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, bytes).unwrap();
        path
    }
}

#[derive(Default)]
struct Warnings(Mutex<String>);

impl Monitor for Warnings {
    fn warn(&self, warning: Warning) {
        *self.0.lock().unwrap() += &format!("{warning}\n");
    }
}

/// What a reader gives for a path, and its warnings.
fn read_warned(reader: Reader, path: PathBuf) -> (Vec<Recording>, String) {
    let warnings = Arc::new(Warnings::default());
    let recordings = reader.with_monitor(warnings.clone()).read(path).unwrap();
    (recordings, warnings.0.lock().unwrap().clone())
}

/// The only recording of a file with this name, and the warnings.
fn read_file(name: &str, bytes: impl AsRef<[u8]>) -> (Recording, String) {
    let lab = Lab::new();
    let (mut recordings, warnings) = read_warned(Reader::default(), lab.write(name, bytes));
    assert_eq!(recordings.len(), 1);
    (recordings.remove(0), warnings)
}

#[track_caller]
fn parse(format: Format, bytes: impl AsRef<[u8]>) -> Vec<Recording> {
    format.parse("file", bytes.as_ref()).unwrap()
}

#[track_caller]
fn assert_says(message: impl ToString, expected: &str) {
    let message = message.to_string();
    assert!(message.contains(expected), "expected {expected:?} in {message:?}");
}

#[track_caller]
fn assert_refused(format: Format, bytes: impl AsRef<[u8]>, expected: &str) {
    assert_says(format.parse("file", bytes.as_ref()).unwrap_err(), expected);
}

fn names(recording: &Recording) -> String {
    recording.channels().iter().map(Channel::name).collect::<Vec<_>>().join(" ")
}

/// The values as `1 2 | 3 NaN`, a channel at a time, so that gaps compare equal.
fn values(recording: &Recording) -> String {
    let spell = |channel: &[f64]| channel.iter().map(f64::to_string).collect::<Vec<_>>().join(" ");
    recording.values().chunks(recording.frames()).map(spell).collect::<Vec<_>>().join(" | ")
}

/// Each recording as `label/group: values`.
fn contents(recordings: &[Recording]) -> Vec<String> {
    let spell = |r: &Recording| format!("{}/{}: {}", r.label().unwrap_or("-"), r.group().unwrap_or("-"), values(r));
    recordings.iter().map(spell).collect()
}
