use std::path::{Path, PathBuf};
use std::{fmt, fs, sync::Arc};

use dtw_lmnn_core::{Monitor, Recording, Silent, Table};

use crate::collection::{Scan, load, pattern::Pattern};
use crate::formats::table::{self, Wanted};
use crate::sheet::recognise::Context;
use crate::{Error, Format, source::Source, text};

/// Settings for reading files, folders, manifests and feature tables.
///
/// ```no_run
/// let reader = dtw_lmnn_io::Reader::default().with_name_pattern("HDM_{group}_{label}_*")?;
/// for recording in reader.read("hdm05/")? {
///     println!("{:?} by {:?}", recording.label(), recording.group());
/// }
/// # Ok::<(), dtw_lmnn_io::Error>(())
/// ```
#[derive(Clone)]
pub struct Reader {
    pub(crate) format: Option<Format>,
    pub(crate) pattern: Option<Pattern>,
    pub(crate) label_column: Option<String>,
    pub(crate) group_column: Option<String>,
    pub(crate) id_column: Option<String>,
    pub(crate) labels_file: Option<PathBuf>,
    pub(crate) c3d_extras: bool,
    pub(crate) monitor: Arc<dyn Monitor>,
}

impl Default for Reader {
    fn default() -> Self {
        Self {
            format: None,
            pattern: None,
            label_column: None,
            group_column: None,
            id_column: None,
            labels_file: None,
            c3d_extras: false,
            monitor: Arc::new(Silent),
        }
    }
}

impl fmt::Debug for Reader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader").field("format", &self.format).field("pattern", &self.pattern).finish_non_exhaustive()
    }
}

impl Reader {
    /// Overrides the guess of the format. In a folder, only files of this format are read.
    pub fn with_format(self, format: Format) -> Self {
        Self { format: Some(format), ..self }
    }

    /// Takes the label, the group or both from each file's name, by a pattern such as `HDM_{group}_{label}_*`.
    ///
    /// `*` is any text and `?` any letter. Each `/` takes in one more folder, as in `{group}/{label}/*`. Without
    /// `{label}`, the class folder still gives the label. A file whose name does not match is an error.
    ///
    /// # Errors
    /// If the pattern has no field, an unknown or repeated one, or nothing between a field and a `*` or another field.
    pub fn with_name_pattern(self, pattern: &str) -> Result<Self, Error> {
        Ok(Self { pattern: Some(Pattern::new(pattern)?), ..self })
    }

    /// Names a table's label column, or gives its number from 1.
    pub fn with_label_column(self, column: impl Into<String>) -> Self {
        Self { label_column: Some(column.into()), ..self }
    }

    /// Names a table's group column, or gives its number from 1.
    pub fn with_group_column(self, column: impl Into<String>) -> Self {
        Self { group_column: Some(column.into()), ..self }
    }

    /// Names the column that tells a long table's recordings apart or names a feature table's rows, or gives its
    /// number from 1. A long table may take several, as in `activity,trial`.
    pub fn with_id_column(self, column: impl Into<String>) -> Self {
        Self { id_column: Some(column.into()), ..self }
    }

    /// Names the labels of a `.npy` array: a text file with one on each line, or another `.npy`. By default
    /// `NAME_labels.txt`, `labels.txt` and the like are looked for beside `NAME.npy`.
    pub fn with_labels_file(self, path: impl Into<PathBuf>) -> Self {
        Self { labels_file: Some(path.into()), ..self }
    }

    /// Also reads the angles, forces, moments, powers and virtual points stored beside the markers. Off by default.
    pub fn with_c3d_extras(self, extras: bool) -> Self {
        Self { c3d_extras: extras, ..self }
    }

    /// Sets who hears of progress (in files) and of oddities, and may cancel.
    pub fn with_monitor(self, monitor: Arc<dyn Monitor>) -> Self {
        Self { monitor, ..self }
    }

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
        Scan::run(self, path.as_ref())
    }

    /// The format that was set, or else the one that the file's name and content suggest; `None` for a folder.
    ///
    /// # Errors
    /// If the file cannot be read or is not recognised.
    pub fn format_of(&self, path: impl AsRef<Path>) -> Result<Option<Format>, Error> {
        let path = path.as_ref();
        if path.is_dir() {
            return Ok(None);
        }
        load(Source { path, reader: self }, Context::Open).map(|(format, _)| Some(format))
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

    fn table(&self, path: &Path, wanted: Option<Wanted>) -> Result<Table, Error> {
        let bytes = fs::read(path).map_err(Error::io(path))?;
        table::parse(Source { path, reader: self }, &text::decode(&bytes), wanted).map_err(|fault| fault.in_file(path))
    }
}
