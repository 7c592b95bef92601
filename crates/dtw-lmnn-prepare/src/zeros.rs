//! Some capture systems write a hidden marker as (0, 0, 0).

use std::collections::HashMap;

use dtw_lmnn_core::nalgebra::Vector3;
use dtw_lmnn_core::{ChannelKind, Recording};

use crate::{Error, names, plan::Input};

/// A marker that gets to the origin by this many times its own step was lost, and did not travel there.
const LEAP: f64 = 10.0;

/// The recording with NaN wherever a marker leaps to or from exactly the origin, and for a marker that never leaves it
/// though one of its channels is `expected` elsewhere.
pub(crate) fn as_gaps(recording: &Recording, expected: impl Fn(usize) -> bool) -> Recording {
    let (frames, values) = (recording.frames(), recording.values());
    let mut markers: HashMap<&str, [Option<usize>; 3]> = HashMap::new();
    for (at, channel) in recording.channels().iter().enumerate().filter(|_| recording.skeleton().is_none()) {
        if let (ChannelKind::Position, Some(marker), Some(axis)) = (channel.kind(), channel.joint(), channel.axis()) {
            markers.entry(marker).or_default()[axis.index()] = Some(at * frames);
        }
    }
    let mut blanked: Option<Vec<f64>> = None;
    for starts in markers.into_values().filter_map(|[x, y, z]| Some([x?, y?, z?])) {
        if !values[starts[0]..][..frames].contains(&0.0) {
            continue;
        }
        let path: Vec<Vector3<f64>> = (0..frames).map(|t| starts.map(|start| values[start + t]).into()).collect();
        let is_zero = |point: &Vector3<f64>| *point == Vector3::zeros();
        let leaps =
            |zero, next: &Vector3<f64>, beyond| is_zero(zero) && next.norm() > LEAP * next.metric_distance(beyond);
        let is_lost = path.iter().all(is_zero) && starts.iter().any(|start| expected(start / frames));
        if is_lost || path.windows(3).any(|w| leaps(&w[0], &w[1], &w[2]) || leaps(&w[2], &w[1], &w[0])) {
            let blanked = blanked.get_or_insert_with(|| values.to_vec());
            for t in (0..frames).filter(|&t| is_zero(&path[t])) {
                starts.iter().for_each(|start| blanked[start + t] = f64::NAN);
            }
        }
    }
    blanked.and_then(|values| with_values(recording, values)).unwrap_or_else(|| recording.clone())
}

/// Notes which inputs are zero in every frame of every training recording.
pub(crate) fn mark(inputs: &mut [Input], training: &[Recording]) -> Result<(), Error> {
    inputs.iter_mut().for_each(|input| input.always_zero = true);
    for recording in training {
        for (column, input) in names::locate(inputs, recording)?.into_iter().zip(&mut *inputs) {
            let values = column.and_then(|column| recording.channel_values(column)).unwrap_or_default();
            input.always_zero &= values.iter().all(|&value| value == 0.0 || value.is_nan());
        }
    }
    Ok(())
}

/// A copy with all that preparation looks at.
fn with_values(recording: &Recording, values: Vec<f64>) -> Option<Recording> {
    let copy = Recording::from_channel_major(recording.name(), recording.channels().into(), values).ok()?;
    let copy = recording.up().into_iter().fold(copy, Recording::with_up);
    recording.frame_rate().into_iter().try_fold(copy, Recording::with_frame_rate).ok()
}
