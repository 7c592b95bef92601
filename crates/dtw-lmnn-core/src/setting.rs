//! The one list of the settings that messages name.

macro_rules! settings {
    ($($variant:ident: $name:literal, $flag:literal;)+) => {
        /// A setting that a [`Hint`](struct@crate::Hint) can name.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Setting {
            $(#[doc = concat!("`", $name, "`, or `", $flag, "` on the command line.")] $variant),+
        }

        impl Setting {
            /// Every setting.
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            /// Its name in the library, such as `max_gap`.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name),+ }
            }

            /// Its name on the command line, such as `--max-gap`.
            pub fn flag(self) -> &'static str {
                match self { $(Self::$variant => $flag),+ }
            }
        }
    };
}

settings! {
    // Reading
    Format: "format", "--format";
    Pattern: "name_pattern", "--pattern";
    Label: "label_column", "--label";
    Group: "group_column", "--group";
    Id: "id_column", "--id";
    Labels: "labels_file", "--labels";
    Names: "names", "--names";
    Array: "array", "--array";
    FramesFirst: "frames_first", "--frames-first";
    ChannelsFirst: "channels_first", "--channels-first";
    SeriesRows: "series_rows", "--series-rows";
    TimeUnit: "time_unit", "--time-unit";
    Roles: "roles", "--role";
    Separator: "separator", "--separator";
    DecimalMark: "decimal_mark", "--decimal-mark";
    HeaderLine: "header_line", "--header-line";
    Cut: "cut", "--cut";
    RecordedRate: "recorded_rate", "--recorded-rate";
    Join: "join", "--join";
    MinConfidence: "min_confidence", "--min-confidence";
    Person: "person", "--person";
    C3dExtras: "c3d_extras", "--c3d-extras";

    // Preparing
    Include: "include", "--include";
    Exclude: "exclude", "--exclude";
    Angles: "angles", "--angles";
    Positions: "positions", "--positions";
    Quaternions: "quaternions", "--quaternions";
    Posture: "posture", "--posture";
    FrameRate: "frame_rate", "--rate";
    Downsample: "downsample", "--downsample";
    MaxGap: "max_gap", "--max-gap";
    OnGap: "on_gap", "--on-gap";
    NoTrim: "trim", "--no-trim";
    RawAngles: "canonical_angles", "--raw-angles";
    KeepPosition: "remove_position", "--keep-position";
    KeepHeading: "remove_heading", "--keep-heading";
    Up: "up", "--up";
    HeadingMarkers: "heading_markers", "--heading";

    // Learning
    Preset: "preset", "--preset";
    Band: "band", "--band";
    Frames: "frames", "--frames";
    Landmarks: "landmarks", "--landmarks";
    Solver: "solver", "--solver";
    Classifier: "classifier", "--classifier";
    PairStorage: "pair_storage", "--pairs";
    MaxMemory: "max_memory", "--max-memory";
    Threads: "threads", "--threads";

    // Spotting
    Threshold: "threshold", "--threshold";
    Background: "background", "--background";
}
