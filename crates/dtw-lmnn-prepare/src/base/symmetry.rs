//! A prepared series as it would be if the other side of the body had moved, or a sensor had been worn another way.

use std::{collections::HashMap, fmt};

use dtw_lmnn_core::{Axis, Channel, ChannelKind, Error, Labels, Series, stats};
use serde::{Deserialize, Serialize};

use crate::base::{anatomy, names};

/// A device has at most so many sensors with three axes: an accelerometer, a gyroscope and a magnetometer.
const MOST_SENSORS: usize = 3;

/// An exchange of channels, and of their signs, that is its own inverse. It prints as a clause, such as `mirrored`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Symmetry {
    /// The axis of a half turn; `None` for a mirror image.
    turn: Option<Axis>,
    /// For each channel, the one whose values it takes, and whether they are negated.
    sources: Vec<(usize, bool)>,
}

impl Symmetry {
    /// Those that the channels of some training series allow: the mirror image, or a single device's three half turns.
    pub fn find(series: &[Series]) -> Vec<Self> {
        let channels = series.first().map_or(&[][..], |first| first.channels());
        Self::mirror(series)
            .into_iter()
            .chain(Axis::ALL.into_iter().filter_map(|axis| Self::half_turn(channels, axis)))
            .collect()
    }

    /// Left for right. `None` unless the channels' names have sides, and it is known what a mirror does to each.
    pub fn mirror(series: &[Series]) -> Option<Self> {
        let channels = series.first()?.channels();
        // How a sensor's axes lie on its limb is not known.
        let is_known = |channel: &Channel| match channel.kind() {
            ChannelKind::Position | ChannelKind::Angle => true,
            kind => kind == ChannelKind::Other && sensor_axis(channel).is_none(),
        };
        let pairs = anatomy::pairs(&Vec::from_iter(channels.iter().map(Channel::name)));
        (channels.iter().all(is_known) && !pairs.is_empty()).then_some(())?;
        let level = |at: usize| {
            stats::mean(series.iter().filter_map(|one| one.channel_values(at)).flatten().copied()).unwrap_or(0.0)
        };
        let width = |axis: Axis| {
            let is_along =
                |at: usize| channels[at].axis() == Some(axis) && channels[at].kind() == ChannelKind::Position;
            pairs
                .iter()
                .filter(|pair| is_along(pair.left))
                .map(|pair| level(pair.left) - level(pair.right))
                .sum::<f64>()
                .abs()
        };
        // A skeleton of angles has no width, and its sides lie along X.
        let sideways = [Axis::Z, Axis::Y, Axis::X].into_iter().max_by(|&a, &b| width(a).total_cmp(&width(b)))?;
        let is_negated = |channel: &Channel| {
            channel.axis().is_some_and(|axis| (axis == sideways) != (channel.kind() == ChannelKind::Angle))
        };
        let mut sources = Vec::from_iter(channels.iter().map(is_negated).enumerate());
        pairs.iter().for_each(|pair| (sources[pair.left].0, sources[pair.right].0) = (pair.right, pair.left));
        Some(Self { turn: None, sources })
    }

    fn half_turn(channels: &[Channel], about: Axis) -> Option<Self> {
        let (axes, mut counts) = (Vec::from_iter(channels.iter().map(sensor_axis)), HashMap::new());
        axes.iter().flatten().for_each(|(sensor, _)| *counts.entry(sensor).or_insert(0) += 1);
        let is_device = (1..=MOST_SENSORS).contains(&counts.len()) && counts.values().all(|&count| count == 3);
        let sources =
            axes.iter().map(|axis| axis.as_ref().is_some_and(|(_, axis)| *axis != about)).enumerate().collect();
        is_device.then_some(Self { turn: Some(about), sources })
    }

    /// Whether it is for series of so many channels.
    pub fn fits(&self, channels: usize) -> bool {
        self.sources.len() == channels && self.sources.iter().all(|&(source, _)| source < channels)
    }

    /// The image of a series.
    ///
    /// # Errors
    /// If the series has other channels, so that the values do not fill them.
    pub fn apply(&self, series: &Series) -> Result<Series, Error> {
        let mut values = Vec::with_capacity(series.values().len());
        for &(source, is_negated) in &self.sources {
            let sign = if is_negated { -1.0 } else { 1.0 };
            values.extend(series.channel_values(source).unwrap_or_default().iter().map(|value| sign * value));
        }
        series.with_values(values)
    }
}

impl fmt::Display for Symmetry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.turn {
            None => f.write_str("mirrored"),
            Some(axis) => write!(f, "with the sensor turned half round its {} axis", axis.letter()),
        }
    }
}

/// The sensor of each channel that is named like `acc_x`. All other channels share one label.
pub fn sensors(channels: &[Channel]) -> Labels {
    Labels::new(channels.iter().map(|channel| sensor_axis(channel).map(|(sensor, _)| sensor).unwrap_or_default()))
}

/// The sensor and the axis of a plain channel that is named like `acc_x`.
pub(super) fn sensor_axis(channel: &Channel) -> Option<(String, Axis)> {
    names::coordinate(channel.name()).filter(|_| channel.kind() == ChannelKind::Other)
}
