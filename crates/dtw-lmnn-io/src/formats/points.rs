//! What marker formats share: which points are markers, and what their units mean.

use std::collections::HashSet;

use dtw_lmnn_core::{Axis, Channel, ChannelKind, Recording, Setting, Unit};

use crate::error::Parsed;
use crate::frames::{self, UniqueNames};
use crate::{source::Source, text};

/// What the three values of a point are.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Quantity {
    /// A position that was measured, unless its name shows otherwise.
    Marker,
    /// A position that a model computed.
    Virtual,
    Angles,
    /// A force, moment, power or the like.
    Other,
}

pub(super) struct Point {
    pub(super) label: String,
    pub(super) quantity: Quantity,
    pub(super) unit: Option<Unit>,
}

impl Point {
    pub(super) fn marker(label: &str, unit: Option<Unit>) -> Self {
        Self { label: label.into(), quantity: Quantity::Marker, unit }
    }

    /// Whether the system tracked it without knowing what it is, so that it differs from trial to trial.
    pub(super) fn is_unlabelled(&self) -> bool {
        let name = self.label.rsplit(':').next().unwrap_or_default();
        name.is_empty() || name.starts_with('*') || text::after(&self.label, "unlabel").is_some()
    }

    fn channel(&self, name: &str, axis: Axis) -> Channel {
        let kind = match self.quantity {
            Quantity::Marker | Quantity::Virtual => ChannelKind::Position,
            Quantity::Angles => ChannelKind::Angle,
            Quantity::Other => ChannelKind::Other,
        };
        frames::with_unit(Channel::marker(name, axis).with_kind(kind), self.unit.clone())
    }
}

/// The indexes of the points to read, and their channels, three for each.
///
/// These are the labelled markers, or all labelled points on request. Failing that, they are whatever the file has.
pub(super) fn select(source: Source, points: &[Point]) -> Parsed<(Vec<usize>, Vec<Channel>)> {
    source.uses(&[Setting::C3dExtras]);
    let labels: HashSet<&str> = points.iter().map(|point| point.label.as_str()).collect();
    let is_marker = |point: &Point| point.quantity == Quantity::Marker && !is_modelled(&point.label, &labels);
    let pick = |wanted: &dyn Fn(&Point) -> bool| (0..points.len()).filter(|&at| wanted(&points[at])).collect();
    let choices: [Vec<usize>; 3] = [
        pick(&|point| !point.is_unlabelled() && (source.reader.c3d_extras || is_marker(point))),
        pick(&|point| !point.is_unlabelled()),
        pick(&|_| true),
    ];
    let chosen = choices.into_iter().find(|choice| !choice.is_empty()).unwrap_or_default();
    frames::check_channels(chosen.len() * 3)?;

    let (mut names, mut channels) = (UniqueNames::default(), Vec::new());
    for &at in &chosen {
        let point = &points[at];
        let name = names.claim(&if point.label.is_empty() { format!("point_{at}") } else { point.label.clone() })?;
        channels.extend(Axis::ALL.map(|axis| point.channel(&name, axis)));
    }
    names.warn_of_repeats(source);
    Ok((chosen, channels))
}

/// Whether a name is one that Vicon's Plug-in Gait gives to a computed point, which files do not always declare: a
/// segment's origin and three axes (`PELO`, `PELA`, `PELL`, `PELP`), a joint centre (`LHJC`), or the centre of mass.
fn is_modelled(label: &str, labels: &HashSet<&str>) -> bool {
    const ENDS: [char; 4] = ['O', 'A', 'L', 'P'];
    let name = label.rsplit(':').next().unwrap_or_default();
    let has_frame = |segment: &str| ENDS.iter().all(|end| labels.contains(format!("{segment}{end}").as_str()));
    let is_centre = matches!(name.as_bytes(), [b'L' | b'R', _, b'J', b'C']) && has_frame(&label.replace(name, "PEL"));
    name.len() == 4 && label.strip_suffix(ENDS).is_some_and(has_frame) || is_centre || name.starts_with("CentreOfMass")
}

/// Some systems write a marker that they did not see as 0, 0, 0. The file does not call that a gap, so it is kept.
pub(super) fn warn_of_zeros(source: Source, recording: &Recording) {
    let frames = recording.frames();
    let zeros =
        |values: &[f64]| (0..frames).filter(|&at| values[at..].iter().step_by(frames).all(|&x| x == 0.0)).count();
    let triples = recording.channels().chunks_exact(3).zip(recording.values().chunks_exact(3 * frames));
    let is_marker = |channels: &[Channel]| {
        channels.iter().all(|channel| channel.kind() == ChannelKind::Position && channel.joint() == channels[0].joint())
    };
    let suspects = triples.filter(|(channels, values)| is_marker(channels) && zeros(values) > 0);
    let names: Vec<&str> = suspects.filter_map(|(channels, _)| channels[0].joint()).collect();
    if !names.is_empty() {
        let names = text::list(&names);
        source
            .warn(format_args!("some frames put {names} at exactly 0, 0, 0; if those are gaps, export them as empty"));
    }
}

/// The unit that a header spells out.
pub(super) fn unit(name: &str) -> Option<Unit> {
    const LONG: [&str; 7] = ["millimeters", "centimeters", "decimeters", "meters", "inches", "degrees", "radians"];
    let word = name.trim().to_lowercase().replace("metr", "meter").replace("metere", "meter");
    // Some writers cut the word to four letters.
    Some(match LONG.into_iter().find(|long| word.len() >= 4 && long.starts_with(&word)).unwrap_or(&word) {
        "" => return None,
        "mm" | "millimeters" => Unit::Metres(0.001),
        "cm" | "centimeters" => Unit::Metres(0.01),
        "dm" | "decimeters" => Unit::Metres(0.1),
        "m" | "meters" => Unit::Metres(1.0),
        "in" | "inches" => Unit::Metres(0.0254),
        "ft" | "foot" | "feet" => Unit::Metres(0.3048),
        "deg" | "degrees" | "°" => Unit::Degrees,
        "rad" | "radians" => Unit::Radians,
        _ => Unit::Named(name.trim().into()),
    })
}
