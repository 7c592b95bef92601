//! The names of columns that are not measurements.

/// What a column's name says that it holds.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Role {
    Label,
    Group,
    Id,
    Time,
    /// A count of frames or rows.
    Counter,
}

const NAMES: [(Role, &str); 5] = [
    (Role::Label, "label labels class classlabel classname target activity action gesture"),
    (Role::Group, "group groupid subject subjectid actor participant participantid patient patientid user userid"),
    (
        Role::Id,
        "id trial trialid recording recordingid series seriesid sequence sequenceid sample sampleid case caseid \
         instance instanceid take rep repetition",
    ),
    (
        Role::Time,
        "time t timestamp datetime date seconds secs elapsed elapsedtime timeelapsed secondselapsed epoch sampletimefine",
    ),
    (
        Role::Counter,
        "frame frames frameno framenum framenumber frameid frameidx frameindex subframe index idx step timestep \
         timepoint timepoints sampleno samplenumber sampleindex packetcounter unnamed0",
    ),
];

/// Names of clocks that a measurement may have too: a temperature, a finger, a count of steps.
pub(super) const AMBIGUOUS: &str = "t index idx step";

/// Units of time, and their size in seconds.
const TIME_UNITS: [(&str, f64); 4] = [
    ("s sec secs second seconds", 1.0),
    ("ms msec millis milliseconds", 1e-3),
    ("us µs usec micros microseconds", 1e-6),
    ("ns nanos nanoseconds", 1e-9),
];

/// A name in lower case with only its letters and digits, so that `Subject ID` equals `subject_id`.
pub(crate) fn plain(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Whether a name is among the space-separated plain `names`.
pub(crate) fn is_one_of(name: &str, names: &str) -> bool {
    let name = plain(name);
    names.split(' ').any(|known| known == name)
}

impl Role {
    pub(crate) fn of(name: &str) -> Option<Self> {
        let (name, unit) = split_time_unit(name);
        let name = plain(name);
        let (role, _) = NAMES.iter().find(|(_, names)| names.split(' ').any(|known| known == name))?;
        (unit.is_none() || *role == Self::Time).then_some(*role)
    }

    /// The first of the numbered `names` with this role. Beside a subject's column, `group` means a cohort.
    pub(crate) fn find<'a>(self, names: impl Iterator<Item = (usize, &'a str)>) -> Option<usize> {
        let own = names.filter(|(_, name)| Self::of(name) == Some(self));
        own.min_by_key(|(_, name)| is_one_of(name, "group groupid")).map(|(at, _)| at)
    }
}

/// Splits `Time (ms)` or `time_ms` into the name and the size of the unit in seconds.
pub(crate) fn split_time_unit(name: &str) -> (&str, Option<f64>) {
    let split = name.trim_end_matches([')', ']']).rsplit_once([' ', '_', '(', '[', '/']).and_then(|(name, unit)| {
        let (_, size) = TIME_UNITS.iter().find(|(names, _)| is_one_of(unit, names))?;
        Some((name, Some(*size)))
    });
    split.unwrap_or((name, None))
}

/// Whether a cell of a header gives a unit and not a name.
pub(super) fn is_unit(cell: &str) -> bool {
    const UNITS: &str = "s ms sec seconds mm cm m meters metres deg degrees rad radians g n nm nmm v mv uv hz ms2 degs \
                         dps rads mms kg ut ";
    cell.starts_with(['(', '[']) && cell.ends_with([')', ']']) || is_one_of(cell, UNITS)
}
