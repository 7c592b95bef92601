use std::{fmt::Display, path::Path};

use dtw_lmnn_core::{Hint, Setting};

use crate::Reader;
use crate::collection::inventory::{FileRole, Reason};
use crate::error::{Fault, Parsed, Place};
use crate::log::{Log, Oddity};

/// The file that a parser is reading, the settings to read it with, and where to report.
#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    pub(crate) path: &'a Path,
    pub(crate) reader: &'a Reader,
    pub(crate) log: &'a Log,
}

impl<'a> Source<'a> {
    /// Another file of the same reading.
    pub(crate) fn at<'b>(self, path: &'b Path) -> Source<'b>
    where
        'a: 'b,
    {
        Source { path, ..self }
    }

    /// Notes what this file is to the data.
    pub(crate) fn is(self, role: FileRole) {
        self.log.note_file(self.path, role);
    }

    pub(crate) fn skip(self, reason: Reason) {
        self.is(FileRole::Skipped { reason });
    }

    /// The name of the file's only recording.
    pub(crate) fn name(self) -> String {
        self.path.display().to_string()
    }

    /// The name of one of the file's many recordings.
    pub(crate) fn name_of(self, id: impl Display) -> String {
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

    /// Notes that these settings, if they were given, bear on this file.
    pub(crate) fn uses(self, settings: &[Setting]) {
        settings.iter().for_each(|&setting| self.log.mark_used(setting));
    }

    /// Says why nothing right can be learned from this: as an error if the data is to learn from, and else as a warning.
    #[track_caller]
    pub(crate) fn unfit_to_learn(self, why: Hint) -> Parsed<()> {
        if self.reader.needs_labels {
            return Err(Fault::new(why));
        }
        self.advise("it cannot be learned from as it is", why);
        Ok(())
    }

    /// Whether the data is for a model that takes a channel of this name.
    pub(crate) fn expects(self, channel: &str) -> bool {
        self.reader.expected.contains(channel)
    }

    /// Whether the data is for a model of one channel, and these unnamed columns are too many to be channels.
    pub(crate) fn expects_series(self, rows: usize, columns: usize) -> bool {
        const MANY_COLUMNS: usize = 12;
        self.reader.expected.len() == 1 && !self.reader.frames_first && columns > rows.clamp(3, MANY_COLUMNS)
    }

    #[track_caller]
    pub(crate) fn warn(self, oddity: impl Display) {
        self.log.report(Oddity { path: self.path.into(), text: oddity.to_string(), hint: None });
    }

    /// Warns, and names the setting that would help.
    #[track_caller]
    pub(crate) fn advise(self, oddity: impl Display, hint: Hint) {
        self.log.report(Oddity { path: self.path.into(), text: oddity.to_string(), hint: Some(hint) });
    }
}
