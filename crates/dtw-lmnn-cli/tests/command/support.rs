use std::process::Command;
use std::{fs, path::Path, path::PathBuf};

use serde_json::Value;

/// A working folder for the binary.
pub(crate) struct Lab(tempfile::TempDir);

impl Lab {
    pub(crate) fn empty() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// Has `data/` with the classes `slow` and `fast`, by four subjects, and `new/` with one recording of each.
    pub(crate) fn new() -> Self {
        let lab = Self::empty();
        for (class, pace) in [("slow", 0.2), ("fast", 0.6)] {
            for take in 0..12 {
                lab.write(&format!("data/{class}/s{}_{take}.csv", take % 4), recording(pace, take));
            }
            lab.write(&format!("new/{class}.csv"), recording(1.01 * pace, 6));
        }
        lab
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub(crate) fn bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// Has a copy of a folder of the fixtures.
    pub(crate) fn copy_of(folder: &str) -> Self {
        let (lab, root, mut open) = (Self::empty(), fixtures().join(folder), vec![PathBuf::new()]);
        while let Some(name) = open.pop() {
            match fs::read_dir(root.join(&name)) {
                Ok(entries) => open.extend(entries.map(|entry| name.join(entry.unwrap().file_name()))),
                Err(_) => lab.write(name.to_str().unwrap(), fs::read(root.join(&name)).unwrap()),
            }
        }
        lab
    }

    pub(crate) fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_dtw-lmnn"));
        command.current_dir(self.0.path()).args(line.split(' '));
        command
    }

    /// Standard output and standard error, of a run that must end with this status.
    pub(crate) fn run(&self, line: &str, status: i32) -> [String; 2] {
        let output = self.command(line).output().unwrap();
        let texts = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(output.status.code(), Some(status), "{line}: {texts:?}");
        texts
    }

    pub(crate) fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{line} --json"), 0)[0]).unwrap()
    }
}

/// A CSV file in which only `knee` follows the pace.
pub(crate) fn recording(pace: f64, take: u32) -> String {
    let row = |frame: u32| {
        let (t, take) = (f64::from(frame), f64::from(take));
        format!("{:.4},{:.4},{:.4}\n", (t * (1.0 + take)).sin(), (pace * t + take / 30.0).sin(), (t * take).cos())
    };
    format!("wrist,knee,neck\n{}", (0..24 + take % 5).map(row).collect::<String>())
}

/// The field `key` of each object in an array.
pub(crate) fn each(array: &Value, key: &str) -> Value {
    array.as_array().unwrap().iter().map(|item| item.get(key).unwrap().clone()).collect()
}

pub(crate) fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures")
}

/// The JSON, if there is any, and standard error, of a run in a folder of the fixtures.
pub(crate) fn run_in(folder: &str, line: &str, status: i32) -> (Value, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_dtw-lmnn"));
    let output = command.current_dir(fixtures().join(folder)).args(line.split(' ')).arg("--json").output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(status), "{line}: {said}");
    (serde_json::from_slice(&output.stdout).unwrap_or_default(), said)
}

#[track_caller]
pub(crate) fn assert_says(said: &str, expected: &str) {
    assert!(said.contains(expected), "expected {expected:?} in {said:?}");
}
