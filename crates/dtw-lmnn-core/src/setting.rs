//! The settings that messages name. One that no message names need not be here.

crate::named! {
    /// A setting that a [`Hint`](struct@crate::Hint) can name.
    #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
    pub enum Setting {
        // Reading
        Format => "format",
        Pattern => "name_pattern",
        Label => "label_column",
        Target => "target",
        Group => "group_column",
        Id => "id_column",
        Labels => "labels_file",
        Names => "names",
        Array => "array",
        FramesFirst => "frames_first",
        ChannelsFirst => "channels_first",
        SeriesRows => "series_rows",
        TimeUnit => "time_unit",
        Roles => "roles",
        Separator => "separator",
        DecimalMark => "decimal_mark",
        HeaderLine => "header_line",
        Cut => "cut",
        RecordedRate => "recorded_rate",
        Join => "join",
        MinConfidence => "min_confidence",
        Person => "person",
        C3dExtras => "c3d_extras",

        // Preparing
        Include => "include",
        Exclude => "exclude",
        Angles => "angles",
        Positions => "positions",
        Quaternions => "quaternions",
        Posture => "posture",
        FrameRate => "frame_rate",
        Downsample => "downsample",
        MaxGap => "max_gap",
        OnGap => "on_gap",
        Trim => "trim",
        CanonicalAngles => "canonical_angles",
        RemovePosition => "remove_position",
        RemoveHeading => "remove_heading",
        Up => "up",
        HeadingMarkers => "heading_markers",

        // Learning
        Preset => "preset",
        Band => "band",
        Frames => "frames",
        Landmarks => "landmarks",
        Solver => "solver",
        Classifier => "classifier",
        EitherSide => "either_side",
        KeepExamples => "keep_examples",
        PairStorage => "pair_storage",
        MaxMemory => "max_memory",
        Threads => "threads",

        // Testing
        Test => "test",
        MixGroups => "mix_groups",
        Cycles => "cycles",
        Unit => "unit",

        // Spotting
        Threshold => "threshold",
        Background => "background",
    }
}
