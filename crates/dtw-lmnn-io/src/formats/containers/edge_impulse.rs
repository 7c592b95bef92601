//! Edge Impulse's data acquisition format, and the `info.labels` of its exports.

use dtw_lmnn_core::{Channel, Recording, Unit};
use serde::Deserialize;

use super::from_json;
use crate::error::{Parsed, refuse};
use crate::frames::{self, UniqueNames};
use crate::{source::Source, text};

#[derive(Deserialize)]
struct Sample {
    payload: Payload,
}

#[derive(Deserialize)]
struct Payload {
    interval_ms: Option<f64>,
    sensors: Vec<Sensor>,
    values: Vec<Frame>,
}

#[derive(Deserialize)]
struct Sensor {
    name: String,
    units: Option<String>,
}

/// With one sensor, the values may be a plain list.
#[derive(Deserialize)]
#[serde(untagged, expecting = "a frame is neither a number nor a list of numbers")]
enum Frame {
    One(Option<f64>),
    Many(Vec<Option<f64>>),
}

pub(super) fn parse(source: Source, bytes: &[u8]) -> Parsed<Recording> {
    let Payload { interval_ms, sensors, values } = from_json::<Sample>(bytes)?.payload;
    frames::check_frames(values.len()).and_then(|()| frames::check_channels(sensors.len()))?;
    let mut all = Vec::new();
    for (at, frame) in values.iter().enumerate() {
        let frame = match frame {
            Frame::One(value) => std::slice::from_ref(value),
            Frame::Many(values) => values,
        };
        if frame.len() != sensors.len() {
            refuse!("frame {} has {} values, and there are {} sensors", at + 1, frame.len(), sensors.len());
        }
        all.extend(frame.iter().map(|value| value.unwrap_or(f64::NAN)));
    }
    let mut names = UniqueNames::default();
    let channel = |Sensor { name, units }| {
        let unit = units.filter(|unit| !["", "N/A"].contains(&unit.as_str())).map(Unit::Named);
        Ok(frames::with_unit(Channel::new(names.claim(&name)?), unit))
    };
    let channels = sensors.into_iter().map(channel).collect::<Parsed<_>>()?;
    names.warn_of_repeats(source);
    Ok(frames::with_rate(frames::by_frame(source.name(), channels, all)?, interval_ms.map(|step| 1000.0 / step)))
}

/// The path and the label of each sample that has one label.
pub(crate) fn labels(bytes: &[u8]) -> Parsed<Vec<(String, String)>> {
    #[derive(Deserialize)]
    struct Info {
        files: Vec<File>,
    }
    #[derive(Deserialize)]
    struct File {
        path: String,
        label: Option<Label>,
    }
    #[derive(Deserialize)]
    struct Label {
        label: Option<String>,
    }
    let labelled = from_json::<Info>(bytes)?.files.into_iter().filter_map(|file| Some((file.path, file.label?.label?)));
    labelled.map(|(path, label)| Ok((path, text::tag(&label)?))).collect()
}
