//! Names prepared channels as a reader should see them.

use dtw_lmnn_core::{Channel, ChannelKind, Series, Unit};
use serde::Serialize;

use crate::apply::preparer::Preparer;
use crate::base::{anatomy, units};

/// Words that name an angle's kind, and so are no part of its joint's name.
const ANGLE_WORDS: &[&str] = &[
    "angle",
    "angles",
    "flexion",
    "extension",
    "flex",
    "adduction",
    "abduction",
    "add",
    "abd",
    "rotation",
    "rot",
    "tilt",
    "list",
    "bending",
    "obliquity",
    "roll",
    "pitch",
    "yaw",
];
const AXIS_WORDS: &[&str] = &["x", "y", "z", "rx", "ry", "rz"];

/// How to speak of one prepared channel.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Caption {
    /// Its name, or its joint and direction where turning the trials has changed what x, y and z mean: `Hand forward`.
    pub title: String,
    /// Its unit, if that is known.
    pub unit: Option<String>,
    /// What takes its values to that unit. It is 1, except for a skeleton's own unit of length, which becomes metres.
    #[serde(skip)]
    pub factor: f64,
    /// What a higher value means, and what a lower one: `further left` and `further right`, or just `higher` and `lower`.
    #[serde(skip)]
    pub senses: [&'static str; 2],
    /// Its joint or marker. That of a plain column such as `hip_flexion_r` comes from its name.
    #[serde(skip)]
    pub joint: Option<String>,
}

impl Caption {
    /// Gives this `unit` to each of the named captions that has none, if its name or its joint matches the `pattern`.
    ///
    /// # Errors
    /// If the pattern matches nothing.
    pub fn name_unit(all: &mut [(&str, &mut Self)], pattern: &str, unit: &str) -> Result<(), crate::Error> {
        let names = Vec::from_iter(
            all.iter().map(|(name, own)| Vec::from_iter([*name].into_iter().chain(own.joint.as_deref()))),
        );
        let matched = crate::base::pattern::select(dtw_lmnn_core::Setting::Unit, &[pattern.into()], &names, true)?;
        for ((_, caption), _) in all.iter_mut().zip(matched).filter(|(_, is_matched)| *is_matched) {
            caption.unit.get_or_insert_with(|| unit.into());
        }
        Ok(())
    }

    /// For a channel that was not turned.
    pub fn new(channel: &Channel) -> Self {
        let joint = channel.joint().map(Into::into).or_else(|| joint_of_angle(channel));
        let (factor, unit) = match (channel.unit(), channel.unit().map(units::name)) {
            (Some(&Unit::Metres(size)), Some(name)) if name.contains(' ') => (size, Some("m".into())),
            (_, name) => (1.0, name),
        };
        Self { title: channel.name().into(), unit, factor, senses: ["higher", "lower"], joint }
    }
}

fn joint_of_angle(channel: &Channel) -> Option<String> {
    let is_among = |word: &str, words: &[&str]| words.iter().any(|known| word.eq_ignore_ascii_case(known));
    let words = channel.name().split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let is_angle = channel.kind() == ChannelKind::Angle || words.clone().any(|word| is_among(word, ANGLE_WORDS));
    let joint: Vec<&str> = words.filter(|word| !is_among(word, ANGLE_WORDS) && !is_among(word, AXIS_WORDS)).collect();
    Some(joint.join("_")).filter(|joint| is_angle && joint.contains(char::is_alphabetic))
}

/// A caption for each of the preparer's channels. Some `series` that it gave show which way up the body is.
///
/// Forward is where the toes point. If no toes are named, the axes are taken to be right-handed.
pub fn captions(preparer: &Preparer, series: &[Series]) -> Vec<Caption> {
    let (state, channels) = (&preparer.state, preparer.channels());
    let direction = |channel: usize| state.direction(state.outputs[channel]);
    let mean = |channel: usize| {
        let means = series
            .iter()
            .filter_map(|one| Some(one.channel_values(channel)?.iter().sum::<f64>() / one.frames() as f64));
        means.sum::<f64>() / series.len().max(1) as f64
    };
    let joints_along = |wanted: &str| -> Vec<(&str, f64)> {
        let along = (0..channels.len()).filter(|&at| direction(at) == Some(wanted));
        along.filter_map(|at| Some((channels[at].joint()?, mean(at)))).collect()
    };
    let is_upright = anatomy::rise(joints_along("up").into_iter()).is_none_or(|rise| rise >= 0.0);
    let toes_ahead = anatomy::toes_ahead(joints_along("forward").into_iter());
    let names: Vec<&str> = state.inputs.iter().map(|input| input.owner()).collect();
    let knows_left = state.room.heading.is_some() || !anatomy::pairs(&names).is_empty();

    let caption = |(at, channel): (usize, &Channel)| {
        let mut caption = Caption::new(channel);
        let (Some(direction), Some(joint)) = (direction(at), channel.joint()) else { return caption };
        // The body is turned by this many quarters from facing along the forward axis.
        let facing = state.facing(state.outputs[at]).unwrap_or(0) % 4;
        let (senses, agrees) = match direction {
            "up" => (["further up", "further down"], is_upright),
            _ if !knows_left => (caption.senses, true),
            "sideways" => (["further left", "further right"], matches!(facing, 0 | 3)),
            _ => (["further forward", "further back"], toes_ahead.map_or((facing < 2) == is_upright, |by| by > 0.0)),
        };
        caption.senses = if agrees { senses } else { [senses[1], senses[0]] };
        Caption { title: format!("{joint} {direction}"), ..caption }
    };
    channels.iter().enumerate().map(caption).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_angles_joint_is_read_from_its_name() {
        let joint = |name: &str, kind| Caption::new(&Channel::new(name).with_kind(kind)).joint.unwrap_or_default();
        let plain = ["hip_flexion_r", "hip_adduction_r", "Knee angle L", "angle_12", "acc_x"];
        assert_eq!(plain.map(|name| joint(name, ChannelKind::Other)), ["hip_r", "hip_r", "Knee_L", "", ""]);
        assert_eq!(joint("LKneeAngles.X", ChannelKind::Angle), "LKneeAngles");
    }
}
