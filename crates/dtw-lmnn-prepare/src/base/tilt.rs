//! A prepared series as it would be from a camera that is not level, or a sensor that sits askew.

use std::collections::BTreeMap;

use dtw_lmnn_core::nalgebra::{Rotation3, Vector3};
use dtw_lmnn_core::{Axis, Channel, ChannelKind, Error, Series};

use crate::base::{names, symmetry::sensor_axis};

/// Fewer points than these are no body.
const FEWEST_POINTS: usize = 5;

/// Turns a body's points about the origin, or else the axes of inertial sensors.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Tilt {
    /// The channels of each point's three coordinates.
    points: Vec<[usize; 3]>,
}

impl Tilt {
    /// For series of these channels. Unless they have a body's points or such sensors, it changes nothing.
    pub fn new(channels: &[Channel]) -> Self {
        let is_joint = |channel: &Channel| channel.kind() == ChannelKind::Position;
        let joints = triples(channels, |one| Some((one.joint()?.into(), one.axis()?)).filter(|_| is_joint(one)));
        // A skeleton's translations are measured against its bones.
        let is_body = joints.len() >= FEWEST_POINTS && channels.iter().all(|one| one.kind() != ChannelKind::Angle);
        let is_inertial =
            |(sensor, _): &(String, Axis)| names::has_word_starting(sensor, &["acc", "gyr", "mag", "grav"]);
        let sensors = triples(channels, |one| sensor_axis(one).filter(is_inertial));
        Self { points: if is_body { joints } else { sensors } }
    }

    /// Whether there is nothing to turn.
    pub fn changes_nothing(&self) -> bool {
        self.points.is_empty()
    }

    /// The series turned by about so many `radians` round each axis.
    ///
    /// # Errors
    /// If a value overflows.
    pub fn apply(&self, series: &Series, radians: [f64; 3]) -> Result<Series, Error> {
        let (turn, frames, mut values) =
            (Rotation3::new(Vector3::from(radians)), series.frames(), series.values().to_vec());
        for point in self.points.iter().filter(|point| point.iter().all(|&at| at < series.channels().len())) {
            for places in (0..frames).map(|frame| point.map(|channel| channel * frames + frame)) {
                let turned = turn * Vector3::from(places.map(|at| values[at]));
                places.into_iter().zip(&turned).for_each(|(at, &value)| values[at] = value);
            }
        }
        series.with_values(values)
    }
}

/// The channels of each thing that has all three axes.
fn triples(channels: &[Channel], place: impl Fn(&Channel) -> Option<(String, Axis)>) -> Vec<[usize; 3]> {
    let mut all = BTreeMap::<String, [Option<usize>; 3]>::new();
    for (at, (name, axis)) in channels.iter().enumerate().filter_map(|(at, channel)| Some((at, place(channel)?))) {
        all.entry(name).or_default()[axis.index()] = Some(at);
    }
    all.into_values().filter_map(|[x, y, z]| Some([x?, y?, z?])).collect()
}
