use std::path::Path;

use dtw_lmnn_core::{Warning, WarningKind};

use crate::Reader;

/// The file that a parser is reading, and the settings to read it with.
#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    pub(crate) path: &'a Path,
    pub(crate) reader: &'a Reader,
}

impl Source<'_> {
    /// The name of the file's only recording.
    pub(crate) fn name(self) -> String {
        self.path.display().to_string()
    }

    /// The name of one of the file's many recordings.
    pub(crate) fn name_of(self, id: impl std::fmt::Display) -> String {
        format!("{}:{id}", self.path.display())
    }

    pub(crate) fn warn(self, oddity: impl std::fmt::Display) {
        let warning = Warning::new(WarningKind::OddFile, format!("{}: {oddity}", self.path.display()));
        self.reader.monitor.warn(warning);
    }
}
