//! Finds the files of a folder that are one take, with a file for each sensor.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use dtw_lmnn_core::{AuxiliaryColumn, Recording, Setting, Take};

use super::folder::{self, File};
use super::inventory::FileRole;
use super::{join, select::depth};
use crate::sheet::roles::{has_word, is_one_of, words};
use crate::{Format, packed, source::Source};

/// What sensors are called, and where they are worn.
const SENSORS: &str = "acc accel accelerometer acceleration gyr gyro gyros gyroscope mag magn magnet magnetometer \
                       magnetic compass gravity orientation attitude quat quaternion euler barometer pressure gps \
                       location emg ecg ppg eda wrist ankle chest waist hip thigh shank foot arm forearm pocket watch \
                       phone";
/// Words that only tell two such sensors apart.
const QUALIFIERS: &str = "left right l r upper lower linear total user raw uncalibrated field data";
/// Words that a device's number follows.
const DEVICES: &str = "imu sensor device node";

/// A file that may be one sensor's.
struct Member<'a> {
    /// Its place among the folder's files.
    at: usize,
    path: &'a Path,
    take: &'a Take,
    stem: String,
    /// Its name, split by the words for sensors; and by those together with serial numbers.
    by_word: Name,
    by_device: Name,
}

/// The words of a file's name that name a sensor, and the others. Both are empty if none does.
#[derive(Default)]
struct Name {
    sensor: String,
    rest: String,
}

/// A take's path, and its files under their sensors' names.
type Sensors<'a> = (PathBuf, Vec<(&'a str, &'a Member<'a>)>);

/// Puts one joined take in the place of the files that make it up.
pub(super) fn join_sensors(root: Source, files: Vec<File>) -> Vec<File> {
    let mut folders: BTreeMap<_, Vec<Member>> = BTreeMap::new();
    for (at, file) in files.iter().enumerate() {
        if let (Some(Format::Csv | Format::Mot), Some(_)) = (file.format, file.only()) {
            let tags = root.reader.pattern.as_ref().and_then(|pattern| pattern.tags(&file.path).ok());
            let members = folders.entry((file.path.parent().unwrap_or(root.path), tags)).or_default();
            members.push(Member::new(at, &file.path, &file.takes()[0]));
        }
    }
    let mut joined = Vec::new();
    for ((folder, _), members) in folders.iter_mut().filter(|(_, members)| members.len() > 1) {
        root.uses(&[Setting::Join]);
        find_devices(members);
        for (path, sensors) in takes_in(root, folder, members) {
            let parts = sensors.iter().map(|&(name, member)| (name, member.path, member.take)).collect();
            let take = join::on_clocks(root.at(&path), parts).map_err(|fault| fault.in_file(&path));
            if take.is_err() {
                sensors.iter().for_each(|(_, member)| root.at(member.path).is(FileRole::Unreadable));
            }
            let places = sensors.iter().map(|(_, member)| member.at).collect();
            joined.push((places, vec![sensors[0].1.path.into(), path], take.map(|take| vec![take])));
        }
    }
    folder::replace(files, joined)
}

fn takes_in<'a>(root: Source, folder: &Path, members: &'a [Member]) -> Vec<Sensors<'a>> {
    // Takes may lie side by side, as `1_acc`, `1_gyro`, `2_acc` and `2_gyro` do.
    let cover_most = |takes: &Vec<Sensors>| 2 * takes.iter().map(|take| take.1.len()).sum::<usize>() > members.len();
    let mut by_device = by_rest(folder, members, |member| &member.by_device);
    by_device.retain(|(_, sensors)| ran_together(sensors));
    let side_by_side = [by_device, by_rest(folder, members, |member| &member.by_word)].into_iter().find(cover_most);
    let side_by_side = side_by_side.or_else(|| Some(by_time(folder, members)).filter(cover_most));
    let is_found = side_by_side.is_some();
    let mut takes = side_by_side.unwrap_or_else(|| {
        vec![(folder.into(), members.iter().map(|member| (member.stem.as_str(), member)).collect())]
    });
    takes.retain(|(_, sensors)| {
        let is_expected = |(name, member): &(&str, &Member)| {
            member.recording().channels().iter().any(|channel| root.expects(&join::channel_name(name, channel)))
        };
        root.reader.join.unwrap_or_else(|| match root.reader.expected.is_empty() {
            true => is_found || look_like_sensors(members, depth(root.path, folder)),
            false => sensors.iter().any(is_expected),
        })
    });
    takes
}

/// The files whose names differ only in the sensor.
fn by_rest<'a>(folder: &Path, members: &'a [Member], name: fn(&'a Member) -> &'a Name) -> Vec<Sensors<'a>> {
    let mut takes: BTreeMap<&str, Vec<_>> = BTreeMap::new();
    for member in members.iter().filter(|member| !name(member).rest.is_empty()) {
        takes.entry(&name(member).rest).or_default().push((name(member).sensor.as_str(), member));
    }
    takes
        .into_iter()
        .filter(|(_, sensors)| sensors.len() > 1)
        .map(|(rest, sensors)| (folder.join(rest), sensors))
        .collect()
}

/// The files of different sensors that ran at the same date and time, though each may have its own stamp in its name.
fn by_time<'a>(folder: &Path, members: &'a [Member]) -> Vec<Sensors<'a>> {
    let named = members.iter().filter(|member| !member.name().rest.is_empty());
    let mut timed: Vec<_> = named.filter_map(|member| Some((join::unix_span(member.recording())?, member))).collect();
    timed.sort_by(|a, b| a.0.0.total_cmp(&b.0.0));
    let mut takes = Vec::new();
    for together in timed.chunk_by(|(a, _), (b, _)| b.0 < a.0.midpoint(a.1)) {
        let mut sensors: Vec<_> = together.iter().map(|&(_, member)| (member.name().sensor.as_str(), member)).collect();
        sensors.sort_by_key(|&(name, _)| name);
        if sensors.len() > 1 && sensors.windows(2).all(|pair| pair[0].0 != pair[1].0) {
            takes.push((folder.join(&sensors[0].1.name().rest), sensors));
        }
    }
    takes
}

/// Whether files that are told apart by a device ran at once. Another person's trial may also be named after another
/// device, so their clocks, counters or lengths must nearly agree.
fn ran_together(sensors: &[(&str, &Member)]) -> bool {
    let span = |one: &Recording| {
        let mut columns = one.auxiliary_columns().iter().map(AuxiliaryColumn::values);
        let stamps = one.times().or(columns.find(|values| values.is_sorted()));
        let own = stamps.map_or((0.0, one.frames() as f64), |stamps| (stamps[0], stamps[stamps.len() - 1]));
        join::unix_span(one).unwrap_or(own)
    };
    let (start, end) = span(sensors[0].1.recording());
    let share = if join::unix_span(sensors[0].1.recording()).is_some() { 0.5 } else { 0.1 };
    let is_near = |(from, to): (f64, f64)| (from - start).abs() + (to - end).abs() <= share * (end - start);
    sensors.iter().all(|(_, member)| is_near(span(member.recording())))
}

/// Finds what names a device in each file's name: `imu2`, or a serial number that differs among the files and begins
/// like another, as one maker's do and random ids do not.
fn find_devices(members: &mut [Member]) {
    let is_serial = |field: &&str| {
        let is_hex = field.len() >= 6 && field.bytes().all(|byte| byte.is_ascii_hexdigit());
        // Digits alone may be a date or a time.
        is_hex && (field.contains(char::is_alphabetic) || field.len() == 8 && field.starts_with("00"))
    };
    let serials: BTreeSet<String> =
        members.iter().flat_map(|member| fields(&member.stem).filter(is_serial)).map(String::from).collect();
    let mut makers: HashMap<(&str, usize), usize> = HashMap::new();
    serials.iter().for_each(|serial| *makers.entry((&serial[..3], serial.len())).or_default() += 1);
    let is_device = |field: &str| {
        let mut parts = words(field);
        let is_numbered =
            field.ends_with(char::is_numeric) && parts.next().is_some_and(|word| is_one_of(word, DEVICES));
        is_numbered && parts.count() == 1 || is_serial(&field) && makers[&(&field[..3], field.len())] > 1
    };
    for member in members {
        let (devices, others): (Vec<&str>, Vec<&str>) = fields(&member.stem).partition(|field| is_device(field));
        if !devices.is_empty() {
            let others = others.join("_");
            let Name { sensor, rest } = Name::new(&others);
            member.by_device = match sensor.is_empty() {
                true => Name { sensor: devices.join("_"), rest: others },
                false => Name { sensor: format!("{}_{sensor}", devices.join("_")), rest },
            };
        }
    }
}

fn fields(stem: &str) -> impl Iterator<Item = &str> {
    stem.split(['_', '-', ' '])
}

/// Whether the files of a folder, `depth` below the one that is read, are sensors and not trials.
fn look_like_sensors(members: &[Member], depth: usize) -> bool {
    let are_named_so =
        members.iter().filter(|member| !member.by_word.sensor.is_empty() && member.by_word.rest.is_empty()).count() > 1;
    let all_differ = |keys: &dyn Fn(&Member) -> Vec<String>| {
        let mut seen = HashSet::new();
        members.iter().flat_map(keys).all(|key| seen.insert(key))
    };
    let have_own_channels = || all_differ(&|one| one.recording().channels().iter().map(|c| c.name().into()).collect());
    // Trials are told apart by numbers, and follow each other in time.
    let are_not_numbered = || {
        all_differ(&|one| vec![one.stem.replace(char::is_numeric, "")])
            || members.iter().all(|one| has_word(&one.stem, DEVICES))
    };
    let spans: Option<Vec<_>> = members.iter().map(|one| join::unix_span(one.recording())).collect();
    let are_at_once = spans.is_some_and(|spans| {
        spans.iter().map(|span| span.0).fold(f64::MIN, f64::max)
            < spans.iter().map(|span| span.1).fold(f64::MAX, f64::min)
    });
    let have_clocks = members.iter().all(|one| one.recording().times().is_some());
    are_named_so || depth > 0 && have_clocks && have_own_channels() || depth > 1 && are_at_once && are_not_numbered()
}

impl Name {
    fn new(stem: &str) -> Self {
        if !has_word(stem, SENSORS) {
            return Self::default();
        }
        // Each sensor may have a rate of its own, as in `12.500Hz`.
        let is_rate = |field: &str| {
            let number = field.strip_suffix("Hz").or(field.strip_suffix("hz"));
            number.is_some_and(|number| number.parse::<f64>().is_ok())
        };
        let is_sensor = |word: &&str| is_one_of(word, SENSORS) || is_one_of(word, QUALIFIERS);
        let (sensor, rest): (Vec<&str>, Vec<&str>) =
            fields(stem).filter(|field| !is_rate(field)).flat_map(words).partition(is_sensor);
        Self { sensor: sensor.join("_"), rest: rest.join("_") }
    }
}

impl<'a> Member<'a> {
    fn new(at: usize, path: &'a Path, take: &'a Take) -> Self {
        let stem = packed::stem(path);
        Self { at, path, take, by_word: Name::new(&stem), by_device: Name::default(), stem }
    }

    fn name(&self) -> &Name {
        if self.by_device.sensor.is_empty() { &self.by_word } else { &self.by_device }
    }

    fn recording(&self) -> &Recording {
        self.take.recording()
    }
}
