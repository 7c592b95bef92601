#![doc = include_str!("../README.md")]

mod clock;
mod collection;
mod description;
mod error;
mod format;
mod formats;
mod frames;
mod live;
mod log;
mod names;
mod overrule;
mod packed;
mod read;
mod reader;
mod sheet;
mod source;
mod text;

use std::path::Path;

use dtw_lmnn_core::Recording;

pub use collection::inventory::{Collection, DataFile, FileRole, Inventory, Reason};
pub use description::{Column, Cut, Description, Descriptions, Role};
pub use error::{Error, Place};
pub use format::Format;
pub use live::{LiveFrame, LiveRows};
pub use reader::Reader;

/// Reads the recordings in a file, or in a folder with one subfolder for each class.
///
/// # Errors
/// As [`Reader::read`].
pub fn read(path: impl AsRef<Path>) -> Result<Vec<Recording>, Error> {
    Reader::default().read(path)
}
