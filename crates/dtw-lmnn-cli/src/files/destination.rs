//! Writing a file that was claimed. Its content follows its extension.

use std::io::{BufWriter, Write};
use std::{fmt, fs::File, path::PathBuf, sync::Arc};

use dtw_lmnn::{Error, FileKind, nalgebra::DMatrix, npy_header};

use super::Files;
use crate::{failure::Failure, interrupt, sheet};

/// A file that the run may write.
pub(crate) struct Destination {
    pub(crate) path: PathBuf,
    pub(super) kind: FileKind,
    pub(super) files: Arc<Files>,
}

impl Destination {
    /// Whether this is the extension. A name that has none gets the kind's first.
    pub(crate) fn is(&self, extension: &str) -> bool {
        let first = self.kind.extensions.first() == Some(&extension);
        self.path.extension().map_or(first, |own| own.eq_ignore_ascii_case(extension))
    }

    /// Writes a whole file, or leaves what was there.
    pub(crate) fn write(&self, write: impl FnOnce(&mut BufWriter<&File>) -> Result<(), Error>) -> Result<(), Failure> {
        self.files.check()?;
        let unless_interrupted = || if interrupt::requested() { Err(Error::Cancelled) } else { Ok(()) };
        Ok(interrupt::shielded(|| {
            dtw_lmnn::write_atomically(&self.path, |file| write(file).and_then(|()| unless_interrupted()))
        })?)
    }

    pub(crate) fn write_bytes(&self, bytes: &[u8]) -> Result<(), Failure> {
        self.write(|file| Ok(file.write_all(bytes)?))
    }

    /// Writes CSV or TSV.
    pub(crate) fn write_sheet(&self, rows: impl IntoIterator<Item = Vec<String>>) -> Result<(), Failure> {
        self.write(|file| Ok(sheet::write(file, if self.is("tsv") { b'\t' } else { b',' }, rows)?))
    }

    /// Writes `values` alone as `.npy`. In a sheet, `describe` adds the text cells to each row's numbers.
    pub(crate) fn write_numbers(
        &self,
        values: &DMatrix<f64>,
        header: Vec<String>,
        describe: impl Fn(usize, Vec<String>) -> Vec<String>,
    ) -> Result<(), Failure> {
        if !self.is("npy") {
            let row = |at: usize| describe(at, values.row(at).iter().map(f64::to_string).collect());
            return self.write_sheet([header].into_iter().chain((0..values.nrows()).map(row)));
        }
        self.write(|file| {
            file.write_all(&npy_header(&format!("{:?}", values.shape())))?;
            Ok(values.row_iter().try_for_each(|row| row.iter().try_for_each(|x| file.write_all(&x.to_le_bytes())))?)
        })
    }

    /// Writes the distances between the samples of the `rows` and those of the `columns`.
    pub(crate) fn write_distances(
        &self,
        rows: &[&str],
        columns: &[&str],
        values: &DMatrix<f64>,
    ) -> Result<(), Failure> {
        let header = ["sample"].iter().chain(columns).map(|name| sheet::text(name)).collect();
        self.write_numbers(values, header, |at, numbers| [vec![sheet::text(rows[at])], numbers].concat())
    }
}

impl fmt::Display for Destination {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.display().fmt(f)
    }
}
