//! The user's names for channels that their file only numbers.

use dtw_lmnn_core::{Channel, Recording, Setting};

use crate::error::{Parsed, refuse};
use crate::source::Source;

/// Renames `dim_0`, `point_0.x` and the like: by a name for each channel, or by one for each point of 2 or 3 axes.
pub(crate) fn apply(source: Source, recording: &Recording) -> Parsed<Option<Recording>> {
    let (names, channels) = (&source.reader.names, recording.channels());
    let is_numbered = |channel: &Channel| ["dim_", "point_"].iter().any(|start| channel.name().starts_with(start));
    if names.is_empty() || !channels.iter().all(is_numbered) {
        return Ok(None);
    }
    source.uses(&[Setting::Names]);
    let new: Vec<String> = match (channels.len() / names.len(), channels.len() % names.len()) {
        (1, 0) => names.clone(),
        (axes @ (2 | 3), 0) => names
            .iter()
            .flat_map(|name| ["x", "y", "z"].into_iter().take(axes).map(move |axis| format!("{name}.{axis}")))
            .collect(),
        _ => refuse!([
            format!("it has {} channels, and ", channels.len()),
            Setting::Names,
            format!(" gives {} names; name each column, or each point of 2 or 3 coordinates", names.len()),
        ]),
    };
    let rename = |(channel, name): (&Channel, String)| match channel.axis().zip(name.rsplit_once('.')) {
        Some((axis, (point, _))) => channel.clone().with_joint(point, axis).with_name(&name),
        None => channel.clone().with_name(name),
    };
    let channels = channels.iter().zip(new).map(rename).collect();
    Ok(Some(recording.clone().with_channels(channels, recording.values().to_vec())?))
}
