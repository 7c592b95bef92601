//! What became of each file: the plain account of how files form recordings.

use std::collections::{BTreeMap, BTreeSet};
use std::{fmt, path::PathBuf};

use dtw_lmnn_core::{Hint, Setting, hint};
use serde::Serialize;

use crate::Error;

/// Recordings or takes, and the files that they came from.
#[derive(Debug)]
#[non_exhaustive]
pub struct Collection<T> {
    /// In order, with an error in the place of each file or manifest row that could not be read.
    pub items: Vec<Result<T, Error>>,
    /// Every file that was found.
    pub files: Inventory,
}

/// Every file that a reading found, sorted by path.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Inventory(Vec<DataFile>);

/// A file, and what it is to the data. A folder that is skipped as a whole counts as one.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct DataFile {
    /// As recordings' names spell it.
    pub path: String,
    /// What became of it.
    #[serde(flatten)]
    pub role: FileRole,
}

/// What a file is to the data.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(tag = "role", rename_all = "snake_case")]
#[non_exhaustive]
pub enum FileRole {
    /// It holds one recording or more.
    Recordings,
    /// It holds one frame of a recording.
    Frame {
        /// The recording's name.
        recording: String,
    },
    /// It holds one sensor's channels of a recording.
    Sensor {
        /// The name before its channels' names.
        sensor: String,
        /// The recording's name.
        recording: String,
    },
    /// It lists other files.
    Manifest,
    /// It holds the labels of other files.
    Labels,
    /// It holds the skeleton of other files.
    Skeleton,
    /// It could not be read, and an error says why.
    Unreadable,
    /// It is not part of the data.
    Skipped {
        /// Why not.
        reason: Reason,
    },
}

dtw_lmnn_core::named! {
    /// Why a file is skipped. It prints as a clause that may follow "skipped, as".
    #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
    #[serde(rename_all = "snake_case")]
    pub enum Reason {
        /// It is a manifest, and lies in a folder.
        Manifest => "it is a manifest",
        /// It is a table or an archive beside the class folders.
        OutsideClasses => "it lies outside the class folders",
        /// It lies in a subfolder, and the files that match the pattern do not.
        OutsidePattern => "it lies in a subfolder, and the files that match the pattern do not",
        /// It holds OpenSim's results, and there are marker files too.
        Derived => "the folder also holds marker files",
        /// It may be about the data, and lacks the recordings' channels.
        Unlike => "it does not have the recordings' channels",
        /// It is a sensor's file without a clock, and the others have one.
        NoClock => "it has no clock to join it to the other sensors on",
        /// It is another form of a file or folder beside it.
        Twin => "it is named like a file or folder beside it",
        /// Its name is that of a note or of labels.
        Note => "it is named like a note or like labels",
        /// It is a workbook's sheet that is hidden, holds no numbers or is named like a note.
        Sheet => "the sheet is hidden, or is not one of data",
        /// It is not of the format that was asked for.
        OtherFormat => "it is not of the format that was asked for",
        /// It is of no format that holds recordings.
        UnknownFormat => "it is not of a format that holds recordings",
        /// It is hidden, or the system left it.
        Hidden => "it is hidden, or the system left it",
        /// It is a pipe, a device, or a link that cannot be followed.
        NotAFile => "it is a pipe, a device or a link that cannot be followed",
    }
}

impl Reason {
    /// Whether the user may have meant the file to be read, so that it draws a warning.
    pub(crate) fn may_hide_data(self) -> bool {
        self <= Self::NoClock
    }

    pub(crate) fn advice(self) -> Option<Hint> {
        match self {
            Self::Manifest => Some(hint!["to use it, name it in place of the folder"]),
            Self::Derived => Some(hint!["to read these instead, use ", Setting::Format.to("mot")]),
            _ => None,
        }
    }
}

impl Inventory {
    pub(crate) fn new(files: BTreeMap<PathBuf, FileRole>) -> Self {
        Self(files.into_iter().map(|(path, role)| DataFile { path: path.display().to_string(), role }).collect())
    }

    /// The files.
    pub fn files(&self) -> &[DataFile] {
        &self.0
    }

    /// The paths of the files that were skipped, by the reason.
    pub fn skipped(&self) -> BTreeMap<Reason, Vec<&str>> {
        let mut skipped: BTreeMap<_, Vec<&str>> = BTreeMap::new();
        for file in &self.0 {
            if let FileRole::Skipped { reason } = file.role {
                skipped.entry(reason).or_default().push(&file.path);
            }
        }
        skipped
    }
}

/// Counts the files by their roles, as in `25 files: 24 of frames (joined into 2), 1 skipped`.
impl fmt::Display for Inventory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut counts: BTreeMap<(u8, &str), (usize, BTreeSet<&str>)> = BTreeMap::new();
        for file in &self.0 {
            let (role, recording) = match &file.role {
                FileRole::Recordings => ((0, "of recordings"), None),
                FileRole::Frame { recording } => ((1, "of frames"), Some(recording)),
                FileRole::Sensor { recording, .. } => ((2, "of sensors"), Some(recording)),
                FileRole::Manifest => ((3, "listing others"), None),
                FileRole::Labels => ((4, "of labels"), None),
                FileRole::Skeleton => ((5, "of skeletons"), None),
                FileRole::Unreadable => ((6, "unreadable"), None),
                FileRole::Skipped { .. } => ((7, "skipped"), None),
            };
            let (count, recordings) = counts.entry(role).or_default();
            *count += 1;
            recordings.extend(recording.map(String::as_str));
        }
        let part = |((_, role), (count, recordings)): ((_, &str), (usize, BTreeSet<_>))| match recordings.len() {
            0 => format!("{count} {role}"),
            joined => format!("{count} {role} (joined into {joined})"),
        };
        let parts: Vec<String> = counts.into_iter().map(part).collect();
        write!(f, "{} {}: {}", self.0.len(), if self.0.len() == 1 { "file" } else { "files" }, parts.join(", "))
    }
}
