//! The files that a run writes, and the rule that none of them costs the user another.
//!
//! A command can only write through a [`Destination`], which it gets by claiming a path before it starts work. The
//! readers announce each file that they read. Once a claim is refused, the monitor cancels the job and nothing is
//! written.

mod destination;
pub(crate) mod kinds;
pub(crate) mod manifest;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub(crate) use destination::Destination;
use dtw_lmnn::FileKind;

use crate::failure::Failure;

/// What a run has read, and what it means to write.
#[derive(Default)]
pub(crate) struct Files(Mutex<Ledger>);

#[derive(Default)]
struct Ledger {
    inputs: HashSet<Identity>,
    outputs: Vec<(Identity, PathBuf)>,
    refusal: Option<String>,
}

/// What all the names of one file have in common.
#[derive(PartialEq, Eq, Hash)]
enum Identity {
    #[cfg(unix)]
    Inode(u64, u64),
    Path(PathBuf),
}

impl Identity {
    fn of(path: &Path) -> Self {
        #[cfg(unix)]
        if let Ok(file) = path.metadata() {
            use std::os::unix::fs::MetadataExt;
            return Self::Inode(file.dev(), file.ino());
        }
        let to_be = || Some(folder_of(path).canonicalize().ok()?.join(path.file_name()?));
        Self::Path(path.canonicalize().ok().or_else(to_be).unwrap_or_else(|| path.into()))
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn cannot_write(path: &Path, fault: &str) -> String {
    format!("{} cannot be written: {fault}", path.display())
}

const IS_INPUT: &str = "it is an input, which would be lost";

impl Files {
    fn ledger(&self) -> MutexGuard<'_, Ledger> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Notes that the run reads this file.
    pub(crate) fn reads(&self, path: &Path) {
        let (file, mut ledger) = (Identity::of(path), self.ledger());
        if let Some((_, output)) = ledger.outputs.iter().find(|(output, _)| *output == file) {
            ledger.refusal = Some(cannot_write(output, IS_INPUT));
        }
        ledger.inputs.insert(file);
    }

    /// Notes that the run will write a file of this kind.
    pub(crate) fn claim(self: &Arc<Self>, path: &Path, kind: FileKind) -> Result<Destination, Failure> {
        let (file, mut ledger) = (Identity::of(path), self.ledger());
        let faults = [
            (path.is_dir(), "it is a folder"),
            (path.exists() && !path.is_file(), "it is not a regular file"),
            (!folder_of(path).is_dir(), "its folder does not exist"),
            (ledger.inputs.contains(&file), IS_INPUT),
            (ledger.outputs.iter().any(|(other, _)| *other == file), "another output of this run has that name"),
        ];
        if let Some((_, fault)) = faults.into_iter().find(|(holds, _)| *holds) {
            return Err(Failure::Refused(cannot_write(path, fault)));
        }
        match kind.check(path) {
            // The refusal waits for the reading to end, which may show the plainer cause that the file is an input.
            Err(fault) if path.exists() => ledger.refusal = Some(fault.to_string()),
            checked => checked?,
        }
        ledger.outputs.push((file, path.into()));
        Ok(Destination { path: path.into(), kind, files: self.clone() })
    }

    /// Fails if an output was refused.
    pub(crate) fn check(&self) -> Result<(), Failure> {
        self.ledger().refusal.clone().map(Failure::Refused).map_or(Ok(()), Err)
    }
}
