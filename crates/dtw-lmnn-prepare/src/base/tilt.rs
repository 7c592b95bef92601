//! A prepared body as a camera would see it that is not quite level.

use std::collections::BTreeMap;

use dtw_lmnn_core::nalgebra::{Rotation3, Vector3};
use dtw_lmnn_core::{Channel, ChannelKind, Error, Series};

/// Fewer points than these are no body.
const FEWEST_POINTS: usize = 5;

/// Turns all points of a body about the origin.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Tilt {
    /// The channels of each point's three coordinates.
    points: Vec<[usize; 3]>,
}

impl Tilt {
    /// For series of these channels. Unless they have a body's points, it changes nothing.
    pub fn new(channels: &[Channel]) -> Self {
        let mut points = BTreeMap::<_, [Option<usize>; 3]>::new();
        for (at, channel) in channels.iter().enumerate().filter(|(_, channel)| channel.kind() == ChannelKind::Position)
        {
            if let Some((joint, axis)) = channel.joint().zip(channel.axis()) {
                points.entry(joint).or_default()[axis.index()] = Some(at);
            }
        }
        let points = Vec::from_iter(points.into_values().filter_map(|[x, y, z]| Some([x?, y?, z?])));
        // A skeleton's translations are measured against its bones.
        let is_body =
            points.len() >= FEWEST_POINTS && channels.iter().all(|channel| channel.kind() != ChannelKind::Angle);
        Self { points: if is_body { points } else { Vec::new() } }
    }

    /// The series turned by about so many `radians` round each axis.
    ///
    /// # Errors
    /// If a value overflows.
    pub fn apply(&self, series: &Series, radians: [f64; 3]) -> Result<Series, Error> {
        if self.points.is_empty() {
            return Ok(series.clone());
        }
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
