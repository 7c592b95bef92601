//! Finds the files of a folder that are one take, with a file for each sensor.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use dtw_lmnn_core::{Recording, Setting, Take};

use super::{File, join};
use crate::sheet::roles::{has_word, is_one_of, words};
use crate::{Format, packed, source::Source};

/// What sensors are called, and where they are worn.
const SENSORS: &str = "acc accel accelerometer acceleration gyr gyro gyros gyroscope mag magn magnet magnetometer \
                       magnetic compass gravity orientation attitude quat quaternion euler barometer pressure gps \
                       location emg ecg ppg eda wrist ankle chest waist hip thigh shank foot arm forearm pocket watch \
                       phone";
/// Words that only tell two such sensors apart.
const QUALIFIERS: &str = "left right l r upper lower linear total user raw uncalibrated field data";

/// A file that may be one sensor's.
struct Member<'a> {
    /// Its place among the folder's files.
    at: usize,
    take: &'a Take,
    stem: String,
    /// The words of its name that name a sensor, and the others. Both are empty if none does.
    sensor: String,
    rest: String,
}

/// Puts one joined take in the place of the files that make it up.
pub(super) fn join_takes(root: Source, files: Vec<File>) -> Vec<File> {
    let mut folders: BTreeMap<_, Vec<Member>> = BTreeMap::new();
    for (at, file) in files.iter().enumerate() {
        if let (Some(Format::Csv | Format::Mot), Ok([take])) = (file.format, file.takes.as_deref()) {
            let tags = root.reader.pattern.as_ref().and_then(|pattern| pattern.tags(&file.path).ok());
            folders
                .entry((file.path.parent().unwrap_or(root.path), tags))
                .or_default()
                .push(Member::new(at, &file.path, take));
        }
    }
    let (mut joined, mut absorbed) = (BTreeMap::new(), HashSet::new());
    for ((folder, _), members) in folders.iter().filter(|(_, members)| members.len() > 1) {
        root.uses(&[Setting::Join]);
        for (path, sensors) in takes_in(root, folder, members) {
            let parts = sensors.iter().map(|&(name, member)| (name, member.take)).collect();
            let take = join::on_clocks(Source { path: &path, ..root }, parts).map_err(|fault| fault.in_file(&path));
            absorbed.extend(sensors.iter().map(|(_, member)| member.at));
            joined.insert(sensors[0].1.at, (path, take.map(|take| vec![take])));
        }
    }
    let replace = |(at, file): (usize, File)| match joined.remove(&at) {
        Some((path, takes)) => Some(File { takes, joined_as: Some(path), ..file }),
        None => (!absorbed.contains(&at)).then_some(file),
    };
    files.into_iter().enumerate().filter_map(replace).collect()
}

/// Each take's path, and its files under their sensors' names.
type Takes<'a> = Vec<(PathBuf, Vec<(&'a str, &'a Member<'a>)>)>;

fn takes_in<'a>(root: Source, folder: &Path, members: &'a [Member]) -> Takes<'a> {
    // Takes may lie side by side, as `1_acc`, `1_gyro`, `2_acc` and `2_gyro` do.
    let mut by_rest: BTreeMap<&str, Vec<(&str, &Member)>> = BTreeMap::new();
    for member in members.iter().filter(|member| !member.rest.is_empty()) {
        by_rest.entry(&member.rest).or_default().push((&member.sensor, member));
    }
    by_rest.retain(|_, sensors| sensors.len() > 1);
    let side_by_side = 2 * by_rest.values().map(Vec::len).sum::<usize>() > members.len();
    let mut takes: Takes = match side_by_side {
        true => by_rest.into_iter().map(|(rest, sensors)| (folder.join(rest), sensors)).collect(),
        false => vec![(folder.into(), members.iter().map(|member| (member.stem.as_str(), member)).collect())],
    };
    let depth = folder.strip_prefix(root.path).map_or(0, |inner| inner.iter().count());
    takes.retain(|(_, sensors)| {
        let is_expected = |(name, member): &(&str, &Member)| {
            member.recording().channels().iter().any(|channel| root.expects(&join::channel_name(name, channel)))
        };
        root.reader.join.unwrap_or_else(|| match root.reader.expected.is_empty() {
            true => side_by_side || look_like_sensors(members, depth),
            false => sensors.iter().any(is_expected),
        })
    });
    takes
}

/// Whether the files of a folder, `depth` below the one that is read, are sensors and not trials.
fn look_like_sensors(members: &[Member], depth: usize) -> bool {
    let are_named_so = members.iter().filter(|member| !member.sensor.is_empty() && member.rest.is_empty()).count() > 1;
    let all_differ = |keys: &dyn Fn(&Member) -> Vec<String>| {
        let mut seen = HashSet::new();
        members.iter().flat_map(keys).all(|key| seen.insert(key))
    };
    let have_own_channels = || all_differ(&|one| one.recording().channels().iter().map(|c| c.name().into()).collect());
    // Trials are told apart by numbers, and follow each other in time.
    let are_not_numbered = || {
        all_differ(&|one| vec![one.stem.replace(char::is_numeric, "")])
            || members.iter().all(|one| has_word(&one.stem, "imu sensor device node"))
    };
    let spans: Option<Vec<_>> = members.iter().map(|one| join::unix_span(one.recording())).collect();
    let are_at_once = spans.is_some_and(|spans| {
        spans.iter().map(|span| span.0).fold(f64::MIN, f64::max)
            < spans.iter().map(|span| span.1).fold(f64::MAX, f64::min)
    });
    let have_clocks = members.iter().all(|one| one.recording().times().is_some());
    are_named_so || depth > 0 && have_clocks && have_own_channels() || depth > 1 && are_at_once && are_not_numbered()
}

impl<'a> Member<'a> {
    fn new(at: usize, path: &Path, take: &'a Take) -> Self {
        let stem = packed::stem(path);
        let is_sensor = |word: &&str| is_one_of(word, SENSORS) || is_one_of(word, QUALIFIERS);
        let (sensor, rest): (Vec<&str>, Vec<&str>) =
            words(&stem).filter(|_| has_word(&stem, SENSORS)).partition(is_sensor);
        Self { at, take, sensor: sensor.join("_"), rest: rest.join("_"), stem }
    }

    fn recording(&self) -> &Recording {
        self.take.recording()
    }
}
