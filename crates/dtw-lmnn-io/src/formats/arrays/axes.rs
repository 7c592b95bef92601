//! Decides which of an array's axes run over samples, channels and frames, and reads it so.

use dtw_lmnn_core::axes::are_swapped;
use dtw_lmnn_core::{Channel, Recording, Setting, hint};

use super::{Array, named::Value};
use crate::collection::pattern::Tags;
use crate::error::{Fault, Parsed, refuse};
use crate::{frames, source::Source};

/// The axes of samples, channels and frames, as far as the array has them.
type Axes = [Option<usize>; 3];

const CHANNELS_FIRST: Axes = [Some(0), Some(1), Some(2)];
const FRAMES_FIRST: Axes = [Some(0), Some(2), Some(1)];
const SERIES_ROWS: Axes = [Some(0), None, Some(1)];
const CHANNEL_ROWS: Axes = [None, Some(0), Some(1)];
const FRAME_ROWS: Axes = [None, Some(1), Some(0)];

/// A recording takes hundreds of bytes of memory, however short it is.
pub(super) fn check_samples(samples: usize) -> Parsed<()> {
    const MOST: usize = 1_000_000;
    if samples > MOST {
        refuse!("an array may hold at most {MOST} samples");
    }
    Ok(())
}

/// How many samples an array holds, if it comes with so many `labels`. A single label is that of one recording.
pub(super) fn samples(array: &Array, labels: usize) -> usize {
    if labels == 1 && array.shape.len() == 2 { 1 } else { array.samples() }
}

/// The recordings, with these labels and groups if there are any.
pub(crate) fn recordings(source: Source, array: &Array, tags: &[Tags]) -> Parsed<Vec<Recording>> {
    if array.is_text() {
        refuse!(["the array holds text; give it to ", Setting::Labels, ", and name the array of values as the data"]);
    }
    if !tags.is_empty() && tags.len() != samples(array, tags.len()) {
        refuse!("it has {} samples, and there are {} labels", array.samples(), tags.len());
    }
    // A pose estimator gives one frame's points as a batch of one.
    if let [1, .., points, 2..=4] = array.shape[..]
        && tags.is_empty()
        && points > 4
        && array.shape.iter().rev().skip(2).all(|&extent| extent == 1)
    {
        return recordings(source, &array.without_first_axis(), tags);
    }
    if let Some(poses) = as_poses(source, array).filter(|_| tags.is_empty()) {
        return Ok(vec![read_poses(source, &poses)?]);
    }
    let axes = choose(source, array, tags.len())?;
    check_samples(array.extent(axes[0])).and_then(|()| frames::check_frames(array.extent(axes[2])))?;
    let channels = frames::numbered_channels(array.extent(axes[1]))?;
    let recording = |sample: usize| match axes[0] {
        None => frames::by_channel(source.name(), channels.clone(), array.series(axes, 0)),
        Some(_) => frames::unpadded(source.name_of(sample + 1), channels.clone(), array.series(axes, sample))
            .map_err(|fault| fault.within(format_args!("sample {}", sample + 1))),
    };
    Ok(Tags::apply_each(tags, (0..array.extent(axes[0])).map(recording).collect::<Parsed<_>>()?))
}

/// A recording from each of MATLAB's cells.
pub(super) fn of_cells(source: Source, cells: &[Value], tags: &[Tags]) -> Parsed<Vec<Recording>> {
    if !tags.is_empty() && tags.len() != cells.len() {
        refuse!("it has {} samples, and there are {} labels", cells.len(), tags.len());
    }
    let mut matrices = Vec::new();
    for (at, cell) in cells.iter().enumerate() {
        match cell {
            Value::Array(array) if array.shape.len() == 2 => matrices.push(array),
            _ => refuse!("cell {} is not a matrix of numbers, such as frames × channels", at + 1),
        }
    }
    let Some(first) = matrices.first() else { refuse!("it has no cells") };
    // Recordings differ in their lengths, and never in their number of channels.
    let axes = match (stated(source, first.shape[0], first.shape[1]), [0, 1].map(|axis| differ(&matrices, axis))) {
        (Some(true), _) | (None, [false, true]) => CHANNEL_ROWS,
        (Some(false), _) | (None, [true, _]) => FRAME_ROWS,
        _ if first.shape[0] == 1 => CHANNEL_ROWS,
        _ if run_across(matrices.len(), first.shape[1], |at| matrices[at].series(FRAME_ROWS, 0)) => {
            return Err(swapped(first, "channels × frames", Setting::ChannelsFirst, Setting::FramesFirst));
        }
        _ => FRAME_ROWS,
    };
    let recording = |(at, matrix): (usize, &&Array)| {
        let read = |channels| frames::unpadded(source.name_of(at + 1), channels, matrix.series(axes, 0));
        let channels = frames::numbered_channels(matrix.extent(axes[1]));
        channels.and_then(read).map_err(|fault| fault.within(format_args!("cell {}", at + 1)))
    };
    Ok(Tags::apply_each(tags, matrices.iter().enumerate().map(recording).collect::<Parsed<_>>()?))
}

fn differ(matrices: &[&Array], axis: usize) -> bool {
    matrices.iter().any(|matrix| matrix.shape[axis] != matrices[0].shape[axis])
}

/// Whether the channels are the first of two axes with these lengths, if an option, the names or the model says.
fn stated(source: Source, first: usize, second: usize) -> Option<bool> {
    let reader = source.reader;
    source.uses(&[Setting::FramesFirst, Setting::ChannelsFirst]);
    let counted = |count: usize| (first != second && [first, second].contains(&count)).then_some(count == first);
    let told = (reader.channels_first || reader.frames_first).then_some(!reader.frames_first);
    told.or(counted(reader.names.len())).or(counted(reader.expected.len()))
}

fn choose(source: Source, array: &Array, labels: usize) -> Parsed<Axes> {
    let reader = source.reader;
    let runs_across =
        |axes: Axes| run_across(array.extent(axes[0]), array.extent(axes[1]), |at| array.series(axes, at));
    Ok(match array.shape[..] {
        [_] => [None, None, Some(0)],
        [rows, columns] => {
            source.uses(&[Setting::SeriesRows]);
            let is_for_series = !reader.channels_first && source.expects_series(rows, columns);
            match stated(source, rows, columns) {
                _ if labels == rows || reader.series_rows || is_for_series => SERIES_ROWS,
                Some(true) => CHANNEL_ROWS,
                Some(false) => FRAME_ROWS,
                None if rows == 1 => CHANNEL_ROWS,
                None if runs_across(FRAME_ROWS) => refuse!([
                    format!("the values of {} run along its rows; if each is a channel, use ", shape(array)),
                    Setting::ChannelsFirst,
                    "; if a series, ",
                    Setting::SeriesRows,
                    "; and if a frame after all, ",
                    Setting::FramesFirst
                ]),
                None => FRAME_ROWS,
            }
        }
        [_, middle, last] => {
            let is_told = reader.frames_first || reader.channels_first;
            match stated(source, middle, last) {
                Some(false) => FRAMES_FIRST,
                _ if labels == 0 && !is_told && runs_across([Some(1), Some(0), Some(2)]) => refuse!([
                    format!("the values of {} run along its first axis, where samples belong; ", shape(array)),
                    "save it with the samples first, or if they are, use ",
                    Setting::ChannelsFirst,
                    " or ",
                    Setting::FramesFirst
                ]),
                None if runs_across(CHANNELS_FIRST) => {
                    let layout = "samples × frames × channels";
                    return Err(swapped(array, layout, Setting::FramesFirst, Setting::ChannelsFirst));
                }
                _ => CHANNELS_FIRST,
            }
        }
        _ => refuse!("expected samples × channels × frames, found the shape {:?}", array.shape),
    })
}

/// Whether the values of so many `samples` plainly run across their channels. A few of them are enough to tell.
fn run_across(samples: usize, channels: usize, series: impl Fn(usize) -> Vec<f64>) -> bool {
    let some: Vec<Vec<f64>> = (0..samples).step_by(samples.div_ceil(64)).map(series).collect();
    are_swapped(&some.iter().map(Vec::as_slice).collect::<Vec<_>>(), channels)
}

fn swapped(array: &Array, layout: &str, swaps: Setting, keeps: Setting) -> Fault {
    let cause = format!("the values of {} run along the axis that would be its channels", shape(array));
    Fault::new(hint![format!("{cause}; if it is {layout}, use "), swaps, ", and if not, ", keeps])
}

fn shape(array: &Array) -> String {
    array.shape.iter().map(usize::to_string).collect::<Vec<_>>().join(" × ")
}

/// The array as frames × points × coordinates, if it holds poses. No set of recordings is 2 or 3 frames long.
fn as_poses<'a>(source: Source, array: &'a Array) -> Option<Array<'a>> {
    let reader = source.reader;
    let view =
        || Array { data: array.data[..].into(), shape: array.shape.clone(), strides: array.strides.clone(), ..*array };
    let is_named = |points: usize| reader.names.len() == points || source.expects("point_0.x");
    match array.shape[..] {
        _ if reader.frames_first || reader.channels_first || source.expects("dim_0") => None,
        [(4..), points, dims @ (2 | 3)] => {
            let runs_across_points = || run_across(dims, points, |at| array.series([Some(2), Some(1), Some(0)], at));
            (is_named(points) || !runs_across_points()).then(view)
        }
        // MATLAB's users put the frames last, and its arrays have the first axis run fastest.
        [points @ (4..), 2 | 3, (4..)] if array.strides[0] == 1 => {
            (is_named(points) || lie_apart(array)).then(|| view().rotated())
        }
        _ => None,
    }
}

/// Whether the rows of the first axis lie further apart than they move, as a body's joints do and samples do not.
fn lie_apart(array: &Array) -> bool {
    let (mut apart, mut moved) = (0.0, 0.0);
    let (rows, frames) = (array.shape[0], array.shape[2]);
    let square = |a: f64, b: f64| Some((a - b).powi(2)).filter(|square| square.is_finite()).unwrap_or(0.0);
    for coordinate in 0..array.shape[1] {
        let values = array.series([Some(1), Some(0), Some(2)], coordinate);
        for (at, &value) in values.iter().enumerate() {
            let (row, frame) = (at / frames, at % frames);
            apart += square(value, values[(row + 1) % rows * frames + frame]);
            moved += square(value, values[row * frames + (frame + frames / 3) % frames]);
        }
    }
    apart > 2.0 * moved
}

fn read_poses(source: Source, poses: &Array) -> Parsed<Recording> {
    let [length, points, dims] = [0, 1, 2].map(|axis| poses.shape[axis]);
    if source.reader.expected.is_empty() && source.reader.names.len() != points {
        let hint = hint!["if it holds samples, use ", Setting::FramesFirst, " or ", Setting::ChannelsFirst];
        source.advise(format_args!("it is read as one recording of {points} points and {length} frames"), hint);
    }
    frames::check_frames(length).and_then(|()| frames::check_channels(points * dims))?;
    let name = |at: usize| Channel::new(format!("point_{}.{}", at / dims, ["x", "y", "z"][at % dims]));
    let values = (0..points).flat_map(|point| poses.series([Some(1), Some(2), Some(0)], point));
    frames::by_channel(source.name(), (0..points * dims).map(name).collect(), values.collect())
}
