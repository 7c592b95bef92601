//! Finds the numbered files of a folder that are one recording, with a file for each frame.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use dtw_lmnn_core::{Channel, Recording, Setting, Take};
use rayon::prelude::*;

use super::folder::{self, Content, File};
use super::inventory::FileRole;
use super::select::depth;
use crate::error::{Fault, Parsed, refuse};
use crate::formats::{self, containers::openpose};
use crate::{Error, Format, Reader, Role, frames, packed, source::Source};

/// A frame's file has a list of values, or a row for each point: its coordinates, and perhaps a confidence.
const MOST_COLUMNS: usize = 4;

/// Files whose names differ in one number.
struct Sequence {
    /// The recording's name: the folder's, if it holds no other.
    path: PathBuf,
    /// Each file's number and its place among the folder's files, in the order of the numbers.
    members: Vec<(u64, usize)>,
}

/// Puts one recording in the place of the files that hold its frames.
pub(super) fn join_frames(root: Source, files: Vec<File>) -> Vec<File> {
    // Files of one shape are judged together, so that one data set is not read in two ways.
    let mut by_shape: BTreeMap<Option<[usize; 2]>, Vec<Sequence>> = BTreeMap::new();
    for sequence in numbered(&files) {
        let mut shapes: Vec<_> = sequence.members.iter().map(|&(_, at)| files[at].only().map(shape)).collect();
        shapes.sort();
        let usual = shapes[shapes.len() / 2];
        if usual.is_none() || shapes.iter().filter(|&&shape| shape == usual).count() > (shapes.len() / 2).max(1) {
            by_shape.entry(usual).or_default().push(sequence);
        }
    }
    let mut chosen = Vec::new();
    for (shape, sequences) in by_shape {
        // OpenPose's files have no shape yet, and leave no doubt.
        let finding = shape.map_or(Ok(true), |shape| are_frames(root, &files, shape, &sequences));
        chosen
            .extend(sequences.into_iter().filter(|_| !matches!(finding, Ok(false))).map(|one| (one, finding.clone())));
    }
    let join = |(Sequence { path, members }, finding): (Sequence, Parsed<bool>)| {
        let take = root.at(&path);
        let role = if finding.is_ok() { FileRole::Frame { recording: take.name() } } else { FileRole::Unreadable };
        members.iter().for_each(|&(_, at)| root.at(&files[at].path).is(role.clone()));
        let takes = finding.map_err(|fault| fault.in_file(&path)).and_then(|_| read(take, &files, &members));
        let names = vec![path.clone(), files[members[0].1].path.clone()];
        (members.into_iter().map(|(_, at)| at).collect(), names, takes)
    };
    let joined = chosen.into_par_iter().map(join).collect();
    folder::replace(files, joined)
}

/// The column that numbers a frame's points, as `landmark` does.
fn key_of(recording: &Recording) -> Option<&str> {
    let columns = recording.channels().iter().map(Channel::name).zip(recording.values().chunks(recording.frames()));
    let mut rising = columns.filter(|(_, values)| values.len() > 1 && values.is_sorted_by(|a, b| a + 1.0 == *b));
    rising.find(|(name, _)| Role::among_rows(name) == Some(Role::Key)).map(|(name, _)| name)
}

/// Rows and columns.
fn shape(recording: &Recording) -> [usize; 2] {
    [recording.frames(), recording.channels().len()]
}

fn numbered(files: &[File]) -> Vec<Sequence> {
    let may_be_frame = |file: &File| match (file.only(), &file.content) {
        (Some(one), _) => {
            let is_bare = one.frame_rate().is_none()
                && one.times().is_none()
                && one.channels().len() <= MOST_COLUMNS + usize::from(key_of(one).is_some());
            matches!(file.format, Some(Format::Csv | Format::Npy | Format::Mat)) && (one.frames() == 1 || is_bare)
        }
        (None, content) => matches!(content, Ok(Content::Pose(_))),
    };
    let mut folders: BTreeMap<_, Vec<(usize, String)>> = BTreeMap::new();
    for (at, file) in files.iter().enumerate().filter(|(_, file)| may_be_frame(file)) {
        let key = (file.path.parent().unwrap_or(Path::new("")), file.only().is_none());
        folders.entry(key).or_default().push((at, packed::stem(&file.path)));
    }
    let mut sequences = Vec::new();
    for ((folder, is_pose), stems) in folders {
        // The frame's number is the last that varies, as in `frame12_cam1`.
        let number = |stem, back| split(stem, back).map(|(_, number, _)| number);
        let varies = |&back: &usize| stems.iter().any(|(_, stem)| number(stem, back) != number(&stems[0].1, back));
        let back = (0..8).find(varies).unwrap_or(0);
        let mut by_name: BTreeMap<(&str, &str), Vec<(u64, usize)>> = BTreeMap::new();
        for (at, stem) in &stems {
            let (before, number, after) = match split(stem, back) {
                None if is_pose => (stem.as_str(), 0, ""),
                None => continue,
                Some(parts) => parts,
            };
            by_name.entry((before, after)).or_default().push((number, *at));
        }
        let is_alone = by_name.len() == 1;
        for ((before, after), mut members) in by_name {
            members.sort_unstable();
            let name = [before, after.trim_end_matches("_keypoints")].concat();
            let path = if is_alone { folder.into() } else { folder.join(name.trim_matches(['_', '-', '.', ' '])) };
            sequences.push(Sequence { path, members });
        }
    }
    sequences
}

/// A name around one of its numbers, counted `back` from the last.
fn split(stem: &str, back: usize) -> Option<(&str, u64, &str)> {
    let is_digit = |letter: char| letter.is_ascii_digit();
    let (mut start, mut end) = (stem.len(), 0);
    for _ in 0..=back {
        end = stem[..start].rfind(is_digit)? + 1;
        start = stem[..end].trim_end_matches(is_digit).len();
    }
    Some((&stem[..start], stem[start..end].parse().ok()?, &stem[end..]))
}

/// Whether files of this shape are frames and not trials. Frames follow on from each other, and the values in one need
/// not. With trials it is the other way round.
fn are_frames(root: Source, files: &[File], [rows, columns]: [usize; 2], sequences: &[Sequence]) -> Parsed<bool> {
    let first = &files[sequences[0].members[0].1];
    // Several tables that are told to be one take are its sensors.
    let has_key = first.only().and_then(key_of).is_some();
    if columns == 1 || rows == 1 || first.format != Some(Format::Csv) || has_key {
        root.uses(&[Setting::Join]);
        if let Some(join) = root.reader.join.or(has_key.then_some(true)) {
            return Ok(join);
        }
    }
    if root.reader.join == Some(false) || !root.reader.expected.is_empty() {
        let is_wider = rows == 1 || root.expects("point_0.x") || columns == 1 && root.expects("dim_1");
        return Ok(is_wider && root.reader.join.is_none_or(|join| join));
    }
    let (mut within, mut across) = (Variation::default(), Variation::default());
    for sequence in sequences.iter().step_by(sequences.len().div_ceil(64)) {
        let all = sequence.members.iter().filter_map(|&(_, at)| files[at].only());
        let mut all: Vec<&[f64]> = all.filter(|one| shape(one) == [rows, columns]).map(Recording::values).collect();
        // Zeros stand for a frame in which nobody was found.
        all.retain(|values| values.iter().any(|&value| value != 0.0));
        all.iter().flat_map(|values| values.chunks(rows)).for_each(|line| within.add(line.iter().copied()));
        (0..rows * columns).for_each(|at| across.add(all.iter().map(|values| values[at])));
    }
    let is_in_class = depth(root.path, &first.path) > 2;
    let follow_on = across.steps < 0.5 * across.spread && sequences.iter().any(|one| one.members.len() > 4);
    let are_close = 4.0 * across.steps / across.count < within.steps / within.count;
    let are_jagged = within.steps > 0.3 * within.spread;
    Ok(match () {
        () if rows == 1 => is_in_class || follow_on,
        () if !(are_jagged || follow_on) => false,
        () if columns > 1 => are_close && (is_in_class || are_jagged && follow_on),
        () if are_jagged && (are_close || follow_on) || is_in_class && are_close => true,
        () if is_in_class => refuse!([
            format!(
                "its files of {rows} values each may be the frames of one recording, or be recordings; for frames, use "
            ),
            Setting::Join.to("always"),
            ", and else ",
            Setting::Join.to("never"),
        ]),
        () => false,
    })
}

/// Sums over lines of values. In a random order, the squared steps between neighbours add up to the `spread`.
#[derive(Default)]
struct Variation {
    steps: f64,
    spread: f64,
    count: f64,
}

impl Variation {
    fn add(&mut self, line: impl Iterator<Item = f64>) {
        let line: Vec<f64> = line.filter(|value| value.is_finite()).collect();
        let mean = line.iter().sum::<f64>() / line.len() as f64;
        self.steps += line.windows(2).map(|pair| (pair[1] - pair[0]).powi(2)).sum::<f64>();
        self.spread += line.iter().map(|value| 2.0 * (value - mean).powi(2)).sum::<f64>();
        self.count += line.len().saturating_sub(1) as f64;
    }
}

/// Reads the frames as the table that has a row for each, so that gaps and confidences mean what they do there.
fn read(take: Source, files: &[File], members: &[(u64, usize)]) -> Result<Vec<Take>, Error> {
    let in_take = |fault: Fault| fault.in_file(take.path);
    let places = places(members).map_err(in_take)?;
    let files: Vec<&File> = members.iter().map(|&(_, at)| &files[at]).collect();
    let first = files[0].only();
    let (columns, rows) = match first {
        Some(first) => (columns(first), files.iter().map(|file| row(file, files[0])).collect::<Result<_, _>>()?),
        None => {
            let poses = files.iter().zip(&places).filter_map(|(file, &place)| match &file.content {
                Ok(Content::Pose(bytes)) => Some((take.at(&file.path), place, &bytes[..])),
                _ => None,
            });
            openpose::rows(take, &poses.collect::<Vec<_>>())?
        }
    };
    frames::check_channels(columns.len()).map_err(in_take)?;
    let key = first.and_then(key_of).map(|key| format!(".{key}"));
    let kept =
        Vec::from_iter((0..columns.len()).filter(|&at| key.as_ref().is_none_or(|key| !columns[at].ends_with(key))));
    let mut text = String::from("frame");
    kept.iter().for_each(|&at| text += &format!(",\"{}\"", columns[at].replace('"', "\"\"")));
    let mut rows = places.iter().zip(&rows).peekable();
    for frame in 0..=places[places.len() - 1] {
        let values = rows.next_if(|&(&place, _)| place == frame).map_or(&[][..], |(_, row)| row);
        text += &format!("\n{frame}");
        text.extend(kept.iter().map(|&at| format!(",{}", values.get(at).unwrap_or(&f64::NAN))));
    }
    // The settings that describe the user's own tables do not describe this one.
    let Reader { min_confidence, expected, .. } = take.reader.clone();
    let reader = &Reader { min_confidence, expected, ..Reader::default() };
    let takes = formats::parse(Format::Csv, Source { reader, ..take }, (text + "\n").as_bytes()).map_err(in_take)?;
    let tag = |one| frames::tagged(one, first.and_then(Recording::label), first.and_then(Recording::group));
    Ok(takes.into_iter().map(|take| take.map(tag)).collect())
}

/// The frame of each file, counted from 0. A number that is left out is a gap, if the others come in even steps.
fn places(members: &[(u64, usize)]) -> Parsed<Vec<usize>> {
    const MOST_GROWTH: u64 = 100;
    let mut steps: Vec<u64> = members.windows(2).map(|pair| pair[1].0 - pair[0].0).collect();
    steps.sort_unstable();
    if steps.first() == Some(&0) {
        refuse!("two of its frames have the same number");
    }
    let step = steps.get(steps.len().saturating_sub(1) / 2).copied().unwrap_or(1);
    let is_even = |step: &u64| steps.iter().all(|own| own % step == 0);
    // Numbers that step by 1 at times count frames. Others that are uneven are times, and only give the order.
    let Some(step) = Some(step).filter(is_even).or((steps.first() == Some(&1) && step < 4).then_some(1)) else {
        return Ok((0..members.len()).collect());
    };
    let place = |member: &(u64, usize)| (member.0 - members[0].0) / step;
    if place(&members[members.len() - 1]) > MOST_GROWTH * members.len() as u64 {
        refuse!("by its files' numbers, fewer than 1 in {MOST_GROWTH} of its frames are there");
    }
    frames::check_frames(place(&members[members.len() - 1]) as usize)?;
    Ok(members.iter().map(|member| place(member) as usize).collect())
}

/// The names of a frame's values, row by row.
fn columns(frame: &Recording) -> Vec<String> {
    let channels = frame.channels();
    let name = |row: usize, column: usize| match (shape(frame), channels[column].name()) {
        ([1, _], name) => name.into(),
        ([_, 1], _) => format!("dim_{row}"),
        (_, name) if name.starts_with("dim_") => format!("point_{row}.{}", ["x", "y", "z", "w"][column]),
        (_, name) => format!("point_{row}.{name}"),
    };
    (0..frame.frames())
        .flat_map(|row| (0..channels.len()).map(move |column| (row, column)))
        .map(|(row, column)| name(row, column))
        .collect()
}

fn row(file: &File, first: &File) -> Result<Vec<f64>, Error> {
    match file.only().zip(first.only()) {
        Some((own, usual)) if own.frames() == usual.frames() && own.channels() == usual.channels() => {
            Ok(frames::transpose(own.values().to_vec(), own.frames()))
        }
        _ => {
            let cause =
                format!("it has other values than {}, which is a frame of the same recording", first.path.display());
            Err(Fault::new(cause).in_file(&file.path))
        }
    }
}
