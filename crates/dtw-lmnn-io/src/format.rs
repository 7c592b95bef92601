use std::path::Path;
use std::str::FromStr;

use dtw_lmnn_core::{Recording, Take};

use crate::sheet::recognise::{Context, recognise};
use crate::sheet::roles::is_one_of;
use crate::source::Source;
use crate::{Error, Reader, formats, log::Log, packed, text};

dtw_lmnn_core::named! {
    /// A kind of file. Its `Display` and `FromStr` use the names that `--format` takes.
    #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
    pub enum Format {
        /// Acclaim motion, with or without its ASF skeleton.
        Amc => "amc",
        /// Biovision hierarchy.
        Bvh => "bvh",
        /// Binary marker data.
        C3d => "c3d",
        /// Marker trajectories as text.
        Trc => "trc",
        /// One recording, a row for each frame, with any delimiter. Vicon's and OptiTrack's exports are included.
        Csv => "csv",
        /// Many recordings in one table, a row for each frame, told apart by an id column.
        Long => "long",
        /// The format of aeon, sktime and the UEA archive.
        Ts => "ts",
        /// Weka's format, flat or relational.
        Arff => "arff",
        /// A row for each series, its label first.
        Ucr => "ucr",
        /// A NumPy array of samples × channels × frames.
        Npy => "npy",
        /// A table that lists other files.
        Manifest => "manifest",
        /// Plain feature vectors, a row for each sample.
        Table => "table",
        /// OpenSim's `.mot` and `.sto`.
        Mot => "mot",
        /// An archive of NumPy arrays.
        Npz => "npz",
        /// MATLAB's arrays and cell arrays, up to version 7. It needs the feature `containers`.
        Mat => "mat",
        /// A sample from Edge Impulse, or in a folder a frame from OpenPose. It needs the feature `containers`.
        Json => "json",
    }
}

impl Format {
    /// Reads recordings from bytes in memory, with default settings. `name` stands for the path in names and errors.
    ///
    /// No file is opened, so an AMC has no skeleton and an array no labels. A feature table is read as one recording.
    ///
    /// # Errors
    /// If the bytes are not valid in this format or pass a limit, and for any manifest.
    pub fn parse(self, name: &str, bytes: &[u8]) -> Result<Vec<Recording>, Error> {
        let source = Source { path: Path::new(name), reader: &Reader::default(), log: &Log::default() };
        let takes = formats::parse(self, source, bytes).map_err(|fault| fault.in_file(source.path))?;
        Ok(takes.into_iter().flat_map(Take::into_trials).collect())
    }

    pub(crate) fn names() -> String {
        Self::ALL.iter().map(|format| format.name()).collect::<Vec<_>>().join(", ")
    }

    /// Whether files of this format are rows and columns, and so share their extensions.
    pub(crate) fn is_tabular(self) -> bool {
        matches!(self, Self::Csv | Self::Long | Self::Ucr | Self::Manifest | Self::Table)
    }

    /// The format that an extension names; `Csv` stands for all tabular formats.
    pub(crate) fn from_extension(path: &Path) -> Option<Self> {
        let format: Self = packed::extension(path).parse().ok()?;
        (format == Self::Csv || !format.is_tabular()).then_some(format)
    }

    /// The format that was set, or that the extension names, or that the first bytes announce. Text files that are
    /// left are tables, which their content tells apart.
    pub(crate) fn recognise(source: Source, bytes: &[u8], context: Context) -> Result<Self, Error> {
        if let Some(format) = source.reader.format {
            return Ok(format);
        }
        let by_extension = Self::from_extension(source.path);
        let extension = packed::extension(source.path);
        let is_text = by_extension.is_some() || is_one_of(&extension, "txt tab dat data ");
        match by_extension.filter(|format| !format.is_tabular()).or_else(|| Self::from_signature(bytes)) {
            Some(format) => Ok(format),
            None if is_text => Ok(recognise(source, &text::decode(bytes), context)),
            // The AMC parser knows a skeleton, and says what to give in its place.
            None if extension == "asf" => Ok(Self::Amc),
            None => Err(Error::UnknownFormat { path: source.path.into() }),
        }
    }

    /// The format that a file's first bytes announce.
    fn from_signature(bytes: &[u8]) -> Option<Self> {
        const KEYWORDS: [(&str, Format); 8] = [
            ("hierarchy", Format::Bvh),
            ("pathfiletype", Format::Trc),
            ("@relation", Format::Arff),
            ("@problemname", Format::Ts),
            ("@classlabel", Format::Ts),
            ("@data", Format::Ts),
            (":fully-specified", Format::Amc),
            (":degrees", Format::Amc),
        ];
        match bytes {
            _ if bytes.starts_with(formats::arrays::npy::MAGIC) => return Some(Self::Npy),
            [2..=8, 0x50, ..] => return Some(Self::C3d),
            _ => {}
        }
        let head = text::decode(&bytes[..bytes.len().min(1 << 16)]);
        let (_, line) = text::lines(&head).find(|(_, line)| !line.starts_with(['#', '%']))?;
        let word = line.split([' ', '\t', ',', ';']).next()?;
        KEYWORDS.iter().find(|(keyword, _)| word.eq_ignore_ascii_case(keyword)).map(|&(_, format)| format)
    }
}

impl FromStr for Format {
    type Err = Error;

    /// Takes a format's name in either case, `tsv` or `xlsx` for `csv`, and `sto` for `mot`.
    fn from_str(name: &str) -> Result<Self, Error> {
        let wanted = [("tsv", "csv"), ("xlsx", "csv"), ("sto", "mot")]
            .into_iter()
            .find(|alias| name.eq_ignore_ascii_case(alias.0))
            .map_or(name, |alias| alias.1);
        let found = Self::ALL.iter().copied().find(|format| format.name().eq_ignore_ascii_case(wanted));
        found.ok_or_else(|| Error::Setting(format!("{name} is not a format; the formats are {}", Self::names())))
    }
}
