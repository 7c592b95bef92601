//! Keeps an output from replacing a file of another kind, and from belying its name.

use std::{fs::File, io::Read, path::Path};

use super::in_file;
use crate::Error;
use crate::format::{MAGIC, REGRESSION_MAGIC, STREAM_MAGIC};

/// How much of an existing file is read to tell its kind.
const HEAD_BYTES: u64 = 1 << 20;

/// Extensions that promise something other than a model.
const NOT_MODELS: &str = "amc arff asf bvh c3d csv gz h5 htm html json mat mot npy npz onnx parquet pdf png sto svg tar \
                          trc ts tsv txt xls xlsx xml yaml zip";

/// A kind of file that we write.
#[derive(Debug, Clone, Copy)]
#[doc(hidden)]
pub struct FileKind {
    /// Such as "a model".
    pub name: &'static str,
    /// The extensions that it is written with. If none is listed, any will do that promises no other format.
    pub extensions: &'static [&'static str],
    /// Whether a file that starts with these bytes is of this kind.
    pub recognises: fn(&[u8]) -> bool,
}

impl FileKind {
    /// A model of any kind.
    pub const MODEL: Self = Self {
        name: "a model",
        extensions: &[],
        recognises: |head| [MAGIC, STREAM_MAGIC, REGRESSION_MAGIC].iter().any(|magic| head.starts_with(*magic)),
    };

    /// Checks that such a file may be written at `path`. A name with no extension suits every kind.
    ///
    /// # Errors
    /// [`Error::File`], if the extension promises another format, or a file of another kind is there.
    pub fn check(&self, path: &Path) -> Result<(), Error> {
        let (name, extension) = (self.name, path.extension().unwrap_or_default().to_string_lossy().to_lowercase());
        let mut head = Vec::new();
        if path.is_file() {
            let read = File::open(path).and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut head));
            read.map_err(|cause| in_file(path, cause.into()))?;
        }
        let fault = match self.extensions {
            _ if !head.is_empty() && !(self.recognises)(&head) => {
                format!("it is not {name}, and would be lost; choose another name, or delete it first")
            }
            [] if NOT_MODELS.split(' ').any(|other| other == extension) => {
                format!("{name} cannot be written as .{extension}; end its name with .model")
            }
            [_, ..] if !extension.is_empty() && !self.extensions.contains(&extension.as_str()) => {
                format!("{name} is written as .{}", self.extensions.join(" or ."))
            }
            _ => return Ok(()),
        };
        Err(in_file(path, Error::setting(fault)))
    }

    /// Writes a file of this kind atomically, if [`check`](Self::check) allows it.
    ///
    /// # Errors
    /// [`Error::File`].
    pub fn write(&self, path: &Path, bytes: &[u8]) -> Result<(), Error> {
        self.check(path)?;
        super::write_atomically(path, |file| Ok(std::io::Write::write_all(file, bytes)?))
    }
}
