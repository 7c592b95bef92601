//! What a [`Reader`] does with its settings.

use std::path::Path;

use dtw_lmnn_core::{Recording, Table, Take};

use crate::collection::files::{self, Kind};
use crate::collection::inventory::Collection;
use crate::collection::{Scan, Scanned, load};
use crate::formats::table::{self, Wanted};
use crate::sheet::recognise::Context;
use crate::{Error, Format, Reader, log::Log, source::Source, text};

impl Reader {
    /// Reads the recordings of a file, folder or manifest. A folder's files are read in parallel, and come sorted by
    /// path. A plain table is read as one recording, even if [`format_of`](Self::format_of) takes it for features.
    ///
    /// # Errors
    /// The first that [`scan`](Self::scan) finds.
    pub fn read(&self, path: impl AsRef<Path>) -> Result<Vec<Recording>, Error> {
        self.scan(path)?.into_iter().collect()
    }

    /// Reads all that can be read, with one error in the place of each unreadable file or manifest row.
    ///
    /// # Errors
    /// If `path` does not exist, is a folder with no recordings or a broken manifest, or the monitor cancels.
    pub fn scan(&self, path: impl AsRef<Path>) -> Result<Vec<Result<Recording, Error>>, Error> {
        Ok(trials(Scan::run(self, &[path.as_ref()], false).0.remove(0)?))
    }

    /// As [`scan`](Self::scan), for paths that make one data set: clocks are judged on all of them, and each warning is
    /// given once. A path that cannot be read is an error in its place. It also says what became of each file.
    pub fn collect(&self, paths: &[impl AsRef<Path>]) -> Collection<Recording> {
        let Collection { items, files } = self.gather(paths, false);
        Collection { items: trials(items), files }
    }

    /// As [`collect`](Self::collect), for [whole takes](Self::read_takes).
    pub fn collect_takes(&self, paths: &[impl AsRef<Path>]) -> Collection<Take> {
        self.gather(paths, true)
    }

    fn gather(&self, paths: &[impl AsRef<Path>], keeps_takes: bool) -> Collection<Take> {
        let (all, files) = Scan::run(self, &paths.iter().map(AsRef::as_ref).collect::<Vec<_>>(), keeps_takes);
        let items = all.into_iter().flat_map(|scanned| scanned.unwrap_or_else(|error| vec![Err(error)]));
        Collection { items: items.collect(), files }
    }

    /// The same settings for a test set, which the training set's file of labels does not describe.
    #[doc(hidden)]
    pub fn without_labels_file(self) -> Self {
        Self { labels_file: None, ..self }
    }

    /// Reads whole takes, with the spans that a manifest or a label on each row marks. [`read`](Self::read) cuts them.
    pub fn read_takes(&self, path: impl AsRef<Path>) -> Result<Vec<Take>, Error> {
        Scan::run(self, &[path.as_ref()], true).0.remove(0)?.into_iter().collect()
    }

    /// The format that was set, or else the one that the file's name and content suggest; `None` for a folder
    /// or a zip.
    ///
    /// # Errors
    /// If the file cannot be read or is not recognised.
    pub fn format_of(&self, path: impl AsRef<Path>) -> Result<Option<Format>, Error> {
        let source = Source { path: path.as_ref(), reader: self, log: &Log::default() };
        if files::kind(source)? == Kind::Folder {
            return Ok(None);
        }
        load(source, Context::Open).map(|(format, _)| Some(format))
    }

    /// Reads a feature table with labels, which are in the last column unless another is named.
    ///
    /// # Errors
    /// If a feature is empty or not a number, a label is empty, or a named column is missing.
    pub fn read_table(&self, path: impl AsRef<Path>) -> Result<Table, Error> {
        self.table(path.as_ref(), None)
    }

    /// Reads new rows for a model of `width` features, named `columns` if it knows their names.
    ///
    /// Features are picked by name, in the model's order, when the file has a header too. Otherwise the file must
    /// have `width` columns, or one more that holds labels. The table has labels if the file has one for every row.
    ///
    /// # Errors
    /// As [`read_table`](Self::read_table), and if the model's features are not there.
    pub fn read_table_for(
        &self,
        path: impl AsRef<Path>,
        columns: Option<&[String]>,
        width: usize,
    ) -> Result<Table, Error> {
        self.table(path.as_ref(), Some(Wanted { names: columns, width }))
    }

    /// The bytes of a file that is read by itself.
    pub(crate) fn bytes_of(&self, path: &Path) -> Result<Vec<u8>, Error> {
        files::read(Source { path, reader: self, log: &Log::default() })
    }

    fn table(&self, path: &Path, wanted: Option<Wanted>) -> Result<Table, Error> {
        let (bytes, log) = (self.bytes_of(path)?, Log::default());
        let table = table::parse(Source { path, reader: self, log: &log }, &text::decode(&bytes), wanted);
        log.close(self, table.is_ok());
        table.map_err(|fault| fault.in_file(path))
    }
}

/// Cuts each take into its trials.
fn trials(takes: Scanned) -> Vec<Result<Recording, Error>> {
    let cut = |take: Result<Take, Error>| {
        take.map_or_else(|error| vec![Err(error)], |take| take.into_trials().into_iter().map(Ok).collect())
    };
    takes.into_iter().flat_map(cut).collect()
}
