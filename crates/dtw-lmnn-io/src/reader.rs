use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{num::NonZeroUsize, sync::Arc};

use dtw_lmnn_core::{Monitor, Setting, Silent};

use crate::collection::pattern::Pattern;
use crate::sheet::{Row, Sheet};
use crate::{Descriptions, Error, Format, overrule::Given, text};

dtw_lmnn_core::settings! {
    /// Settings for reading files, folders, manifests and feature tables.
    ///
    /// ```no_run
    /// let reader = dtw_lmnn_io::Reader::default().with_name_pattern("HDM_{group}_{label}_*")?;
    /// for recording in reader.read("hdm05/")? {
    ///     println!("{:?} by {:?}", recording.label(), recording.group());
    /// }
    /// # Ok::<(), dtw_lmnn_io::Error>(())
    /// ```
    #[derive(Debug, Clone)]
    pub struct Reader {
        /// Overrides the guess of the format. In a folder, only files of this format are read.
        format: Option<Format> = None, with_format(format: Format) => Some(format);
        /// Names a table's label column, or gives its number from 1.
        label_column: Option<String> = None, with_label_column(column: impl Into<String>) => Some(column.into());
        /// Names a table's group column, or gives its number from 1.
        group_column: Option<String> = None, with_group_column(column: impl Into<String>) => Some(column.into());
        /// Names the column that tells a long table's recordings apart or names a feature table's rows, or gives its
        /// number from 1. A long table may take several, as in `activity,trial`.
        id_column: Option<String> = None, with_id_column(column: impl Into<String>) => Some(column.into());
        /// Names the labels of an array, or of a table with a series in each row: a text file with one on each line,
        /// or another `.npy`. By default `NAME_labels.txt`, `labels.txt` and the like are looked for beside `NAME.npy`.
        labels_file: Option<PathBuf> = None, with_labels_file(path: impl Into<PathBuf>) => Some(path.into());
        /// Names the array of values in a `.npz` file that has several.
        array: Option<String> = None, with_array(name: impl Into<String>) => Some(name.into());
        /// Says that arrays are samples × frames × channels, as Keras has them.
        frames_first: bool = false, with_frames_first(frames_first: bool) => frames_first;
        /// Says that arrays are samples × channels × frames, even where their values seem to run along the other axis.
        channels_first: bool = false, with_channels_first(channels_first: bool) => channels_first;
        /// Says that each row of a table, or of an array with two axes, is a series of one channel.
        series_rows: bool = false, with_series_rows(series_rows: bool) => series_rows;
        /// Says whether the tables in one folder are the sensors of one take. By default their names and clocks decide.
        join: Option<bool> = None, with_join(join: bool) => Some(join);
        /// Says whom to follow where OpenPose found several people: 1 is the most prominent.
        person: Option<NonZeroUsize> = None, with_person(person: NonZeroUsize) => Some(person);
        /// Also reads the angles, forces, moments, powers and virtual points stored beside the markers. Off by default.
        c3d_extras: bool = false, with_c3d_extras(extras: bool) => extras;
        /// Names the channels of the model that the data is for. Where a file can be read in two ways, it is then read in
        /// the way that gives them.
        expected: HashSet<String> = HashSet::new(),
            with_expected_channels(names: impl IntoIterator<Item = impl Into<String>>) => set_of(names);
        /// Gives the frame rate of the model that the data is for, which helps to tell the unit of a clock.
        expected_rate: Option<f64> = None, with_expected_rate(rate: Option<f64>) => rate;
        /// Names the classes of the model that the data is for. Labels on a take's rows then cut it only if one is among them.
        expected_classes: HashSet<String> = HashSet::new(),
            with_expected_classes(names: impl IntoIterator<Item = impl Into<String>>) => set_of(names);
        /// Says that the data is to learn from, so that folders which cannot be classes are refused.
        #[doc(hidden)]
        needs_labels: bool = false, with_labels_needed(needs_labels: bool) => needs_labels;
        /// Sets who hears of progress (in files) and of oddities, and may cancel.
        monitor: Arc<dyn Monitor> = Arc::new(Silent), with_monitor(monitor: Arc<dyn Monitor>) => monitor;

        ..
        pattern: Option<Pattern> = None;
        names: Vec<String> = Vec::new();
        time_unit: Option<f64> = None;
        tables: Given = Given::default();
        descriptions: Option<Descriptions> = None;
        min_confidence: Option<f64> = None;
    }
}

impl Reader {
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

    /// The file of labels that was named.
    #[doc(hidden)]
    pub fn labels_file(&self) -> Option<&Path> {
        self.labels_file.as_deref()
    }

    /// Names the columns of a table that has no header, or the channels of an array. With half or a third as many names
    /// as channels, each is a point's: `knee` gives `knee.x`, `knee.y` and `knee.z`.
    ///
    /// # Errors
    /// If there are none, or one is empty or given twice.
    pub fn with_names(self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, Error> {
        let names: Vec<String> = names.into_iter().map(|name| text::composed(name.as_ref().trim())).collect();
        let mut seen = HashSet::from([""]);
        match names.iter().find(|name| !seen.insert(name)) {
            Some(name) => Err(Error::Setting(format!("the name {} is empty, or is given twice", text::show(name)))),
            None if names.is_empty() => Err(Error::Setting("the list of names is empty".into())),
            None => Ok(Self { names, ..self }),
        }
    }

    /// As [`with_names`](Self::with_names), from a file that has them in a row or in a column.
    ///
    /// # Errors
    /// If the file cannot be read, or a name is given twice.
    pub fn with_names_file(self, path: impl AsRef<Path>) -> Result<Self, Error> {
        let bytes = self.bytes_of(path.as_ref())?;
        let text = text::decode(&bytes);
        let rows: Vec<Row> = Sheet::of_names(&text).rows().owned().collect();
        self.with_names(rows.iter().flat_map(Row::cells).filter(|name| !name.is_empty()))
    }

    /// Sets the confidence below which a pose estimator's point is a gap; 0.5 by default.
    ///
    /// # Errors
    /// Unless it is from 0 to 1.
    pub fn with_min_confidence(self, minimum: f64) -> Result<Self, Error> {
        match minimum {
            0.0..=1.0 => Ok(Self { min_confidence: Some(minimum), ..self }),
            _ => Err(Error::Setting(format!("the least confidence must be from 0 to 1, not {minimum}"))),
        }
    }

    /// The settings that were given and that only some files have a use for, and what those are.
    pub(crate) fn given(&self) -> impl Iterator<Item = (Setting, &'static str)> {
        let all = [
            (self.pattern.is_some(), Setting::Pattern, "files of recordings"),
            (self.label_column.is_some(), Setting::Label, "tables"),
            (self.group_column.is_some(), Setting::Group, "tables"),
            (self.id_column.is_some(), Setting::Id, "long tables and feature tables"),
            (self.labels_file.is_some(), Setting::Labels, "arrays, and tables with a series in each row"),
            (!self.names.is_empty(), Setting::Names, "arrays, and tables with no header and a name for each column"),
            (self.array.is_some(), Setting::Array, ".npz files"),
            (self.frames_first, Setting::FramesFirst, "arrays"),
            (self.channels_first, Setting::ChannelsFirst, "arrays"),
            (self.series_rows, Setting::SeriesRows, "plain tables, and arrays with two axes"),
            (self.time_unit.is_some(), Setting::TimeUnit, "clocks that state no unit"),
            (!self.tables.roles.is_empty(), Setting::Roles, "plain tables that have the columns which it names"),
            (self.tables.separator.is_some(), Setting::Separator, "tables"),
            (self.tables.decimal_mark.is_some(), Setting::DecimalMark, "tables"),
            (self.tables.header_line.is_some(), Setting::HeaderLine, "plain tables"),
            (self.tables.cuts.is_some(), Setting::Cut, "tables of frames that have no id"),
            (self.tables.rate.is_some(), Setting::RecordedRate, "tables of frames"),
            (self.join.is_some(), Setting::Join, "folders with several tables"),
            (self.min_confidence.is_some(), Setting::MinConfidence, "points that have a column of confidence"),
            (self.person.is_some(), Setting::Person, "OpenPose's frames"),
            (self.c3d_extras, Setting::C3dExtras, "marker files"),
        ];
        all.into_iter().filter(|setting| setting.0).map(|(_, setting, purpose)| (setting, purpose))
    }
}

fn set_of(names: impl IntoIterator<Item = impl Into<String>>) -> HashSet<String> {
    names.into_iter().map(Into::into).collect()
}
