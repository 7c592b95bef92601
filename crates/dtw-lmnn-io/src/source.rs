use std::path::Path;

use dtw_lmnn_core::{Hint, Warning, WarningKind};

use crate::Reader;
use crate::error::{Fault, Parsed, Place};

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

    /// Refuses a file that ends, at `end`, before the frames that it claims. Frames beyond them are kept.
    pub(crate) fn check_frame_count(self, claimed: Option<usize>, found: usize, end: impl Fn() -> Place) -> Parsed<()> {
        match claimed {
            Some(claimed) if claimed > found => return Err(Fault::Truncated { place: end(), claimed, found }),
            Some(claimed) if claimed < found => {
                self.warn(format_args!("it claims {claimed} frames, and has {found}; all are read"));
            }
            _ => {}
        }
        Ok(())
    }

    pub(crate) fn warn(self, oddity: impl std::fmt::Display) {
        self.reader.monitor.warn(self.warning(oddity));
    }

    /// Warns, and names the setting that would help.
    pub(crate) fn advise(self, oddity: impl std::fmt::Display, hint: Hint) {
        self.reader.monitor.warn(self.warning(oddity).with_hint(hint));
    }

    fn warning(self, oddity: impl std::fmt::Display) -> Warning {
        Warning::new(WarningKind::OddFile, format!("{}: {oddity}", self.path.display()))
    }
}
