//! What one reading keeps track of: its files, its warnings, each given once, and the settings that changed nothing.

use std::collections::{BTreeMap, HashSet};
use std::panic::Location;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use dtw_lmnn_core::{Hint, Setting, Warning, WarningKind, hint};

use crate::Reader;
use crate::collection::files::Archives;
use crate::collection::inventory::{FileRole, Inventory, Reason};

pub(crate) struct Oddity {
    pub(crate) path: PathBuf,
    pub(crate) text: String,
    pub(crate) hint: Option<Hint>,
}

#[derive(Default)]
pub(crate) struct Log {
    /// Oddities are of one kind if the same line of code reports them.
    oddities: Mutex<BTreeMap<&'static Location<'static>, Vec<Oddity>>>,
    used: Mutex<HashSet<Setting>>,
    files: Mutex<BTreeMap<PathBuf, FileRole>>,
    pub(crate) archives: Arc<Archives>,
}

impl Log {
    /// A log for trying a file out, whose warnings nobody hears.
    pub(crate) fn scratch(&self) -> Self {
        Self { archives: self.archives.clone(), ..Self::default() }
    }

    /// A file that is put to use stays so, though a folder's listing skips it.
    pub(crate) fn note_file(&self, path: &Path, role: FileRole) {
        let mut files = self.files.lock().unwrap_or_else(PoisonError::into_inner);
        if !matches!(role, FileRole::Skipped { .. }) || !files.contains_key(path) {
            files.insert(path.into(), role);
        }
    }

    #[track_caller]
    pub(crate) fn report(&self, oddity: Oddity) {
        let kind = Location::caller();
        self.oddities.lock().unwrap_or_else(PoisonError::into_inner).entry(kind).or_default().push(oddity);
    }

    pub(crate) fn mark_used(&self, setting: Setting) {
        self.used.lock().unwrap_or_else(PoisonError::into_inner).insert(setting);
    }

    /// Warns once of each kind of oddity. If all was read, also warns of the settings that no file had a use for.
    pub(crate) fn close(self, reader: &Reader, is_complete: bool) -> Inventory {
        let files = self.files.into_inner().unwrap_or_else(PoisonError::into_inner);
        let mut skipped: BTreeMap<Reason, Vec<Oddity>> = BTreeMap::new();
        for (path, role) in &files {
            if let FileRole::Skipped { reason } = *role
                && reason.may_hide_data()
            {
                let oddity =
                    Oddity { path: path.clone(), text: format!("skipped, as {reason}"), hint: reason.advice() };
                skipped.entry(reason).or_default().push(oddity);
            }
        }
        let oddities = self.oddities.into_inner().unwrap_or_else(PoisonError::into_inner);
        for mut alike in skipped.into_values().chain(oddities.into_values()) {
            alike.sort_by(|a, b| a.path.cmp(&b.path));
            alike.dedup_by(|a, b| a.path == b.path);
            let count =
                if alike.len() > 1 { format!(" (the first of {} like it)", alike.len()) } else { String::new() };
            let Oddity { path, text, hint } = alike.swap_remove(0);
            let warning = Warning::new(WarningKind::OddFile, format!("{}: {text}{count}", path.display()));
            reader.monitor.warn(hint.into_iter().fold(warning, Warning::with_hint));
        }
        let used = self.used.into_inner().unwrap_or_else(PoisonError::into_inner);
        for (setting, purpose) in reader.given().filter(|(setting, _)| is_complete && !used.contains(setting)) {
            let warning = Warning::new(WarningKind::OddFile, "an option had no effect");
            reader.monitor.warn(warning.with_hint(hint![setting, " is for ", purpose]));
        }
        Inventory::new(files)
    }
}
