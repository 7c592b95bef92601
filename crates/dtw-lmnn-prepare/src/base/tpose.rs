//! Finds the rest pose that exporters put before the motion.

use std::{collections::BTreeMap, ops::Range};

use dtw_lmnn_core::Recording;

use crate::base::{angles::Euler, units::degrees_per};

/// Some files have a T-pose, and then a frame of zeros.
const MOST_POSES: usize = 2;
/// The motion after a jump is judged by this many steps.
const LOOK_AHEAD: usize = 5;
/// A jump turns some joint by this many degrees, and all joints by this many times their typical step.
const JUMP: (f64, f64) = (15.0, 4.0);

/// The first frame of real motion within `window`.
///
/// An added pose need not be all zeros, and may be held. What gives it away is the jump to the next frame. Steps are
/// measured between rotations, so their spelling does not matter, and over all the recording's joints, so neither does
/// the choice of channels.
pub(crate) fn motion_start(recording: &Recording, window: Range<usize>) -> usize {
    let mut joints: BTreeMap<&str, Euler> = BTreeMap::new();
    for (channel, values) in recording.channels().iter().zip(recording.values().chunks(recording.frames())) {
        if let (Some(joint), Some(axis), Some(order)) = (channel.joint(), channel.axis(), channel.rotation_order()) {
            let euler = joints.entry(joint).or_insert(Euler { order, angles: Default::default() });
            euler.angles[axis.index()] = (values, degrees_per(channel.unit()));
        }
    }
    if joints.is_empty() {
        return window.start;
    }
    // The largest and the summed turn of the joints, on the way to this frame.
    let step = |frame: usize| {
        let turns = joints.values().map(|euler| euler.at(frame - 1).angle_to(&euler.at(frame)).to_degrees());
        turns.filter(|turn| !turn.is_nan()).fold((0.0, 0.0), |(most, sum), turn| (turn.max(most), sum + turn))
    };
    let is_jump = |&(frame, (most, sum)): &(usize, (f64, f64))| {
        if most < JUMP.0 {
            return false;
        }
        let mut after: Vec<f64> = (frame + 1..window.end).take(LOOK_AHEAD).map(|frame| step(frame).1).collect();
        after.sort_by(f64::total_cmp);
        after.get(after.len() / 2).is_some_and(|typical| sum > JUMP.1 * typical)
    };
    let first_half = window.start + 1..window.start + window.len().div_ceil(2);
    let changes = first_half.map(|frame| (frame, step(frame))).filter(|(_, (most, _))| *most > 1e-4);
    changes.take(MOST_POSES).filter(is_jump).last().map_or(window.start, |(frame, _)| frame)
}
