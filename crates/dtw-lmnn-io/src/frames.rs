//! Turns parsed values into recordings, within the limits.

use std::collections::HashMap;
use std::sync::Arc;

use dtw_lmnn_core::limits::{MAX_CHANNELS, MAX_FRAMES};
use dtw_lmnn_core::{Axis, Channel, Recording, RotationOrder, Unit};

use crate::error::{Parsed, refuse};
use crate::{source::Source, text};

/// What the core's messages call a recording until it is valid; ours begin with the path already.
const UNNAMED: &str = "the recording";

pub(crate) fn check_frames(frames: usize) -> Parsed<()> {
    if frames > MAX_FRAMES {
        refuse!("a recording may have at most {MAX_FRAMES} frames; cut it into trials, or lower its frame rate");
    }
    Ok(())
}

pub(crate) fn check_channels(channels: usize) -> Parsed<()> {
    if channels > MAX_CHANNELS {
        refuse!("there may be at most {MAX_CHANNELS} channels");
    }
    Ok(())
}

/// `dim_0`, `dim_1` and so on.
pub(crate) fn numbered_channels(count: usize) -> Parsed<Arc<[Channel]>> {
    check_channels(count)?;
    Ok((0..count).map(|index| Channel::new(format!("dim_{index}"))).collect())
}

/// A recording from values that run channel by channel.
pub(crate) fn by_channel(name: String, channels: Arc<[Channel]>, values: Vec<f64>) -> Parsed<Recording> {
    Ok(Recording::from_channel_major(UNNAMED, channels, values)?.with_name(name))
}

/// A recording from values that run frame by frame.
pub(crate) fn by_frame(name: String, channels: Arc<[Channel]>, values: Vec<f64>) -> Parsed<Recording> {
    let values = transpose(values, channels.len());
    by_channel(name, channels, values)
}

/// A recording from values that run channel by channel, less the frames at its end that are gaps in every channel.
/// Archives pad unequal lengths so.
pub(crate) fn unpadded(name: String, channels: Arc<[Channel]>, mut values: Vec<f64>) -> Parsed<Recording> {
    let padded = (values.len() / channels.len().max(1)).max(1);
    let length = values.chunks(padded).filter_map(|channel| channel.iter().rposition(|value| !value.is_nan())).max();
    let Some(last) = length else { refuse!("the series has no values") };
    if last + 1 < padded {
        values = values.chunks(padded).flat_map(|channel| channel.iter().take(last + 1)).copied().collect();
    }
    by_channel(name, channels, values)
}

/// Sets the frame rate. Writers that do not know it put zero.
pub(crate) fn with_rate(recording: Recording, rate: Option<f64>) -> Recording {
    rate.and_then(|rate| recording.clone().with_frame_rate(rate).ok()).unwrap_or(recording)
}

/// Sets the label and the group, where they are given.
pub(crate) fn tagged(recording: Recording, label: Option<&str>, group: Option<&str>) -> Recording {
    group.into_iter().fold(label.into_iter().fold(recording, Recording::with_label), Recording::with_group)
}

pub(crate) fn with_unit(channel: Channel, unit: Option<Unit>) -> Channel {
    unit.into_iter().fold(channel, Channel::with_unit)
}

/// Gives each marker, joint or column a name of its own: a second `RKNE` becomes `RKNE_2`.
#[derive(Default)]
pub(crate) struct UniqueNames {
    uses: HashMap<String, usize>,
    repeated: Vec<String>,
}

impl UniqueNames {
    pub(crate) fn claim(&mut self, wanted: &str) -> Parsed<String> {
        text::check_name(wanted)?;
        let wanted = &text::composed(wanted);
        let mut name = wanted.clone();
        while let Some(uses) = self.uses.contains_key(&name).then(|| self.uses.get_mut(wanted)).flatten() {
            *uses += 1;
            name = format!("{wanted}_{uses}");
        }
        self.repeated.extend((name != *wanted).then(|| name.clone()));
        self.uses.insert(name.clone(), 1);
        Ok(name)
    }

    pub(crate) fn warn_of_repeats(&self, source: Source) {
        if !self.repeated.is_empty() {
            source.warn(format_args!("names repeat; the later ones are read as {}", text::list(&self.repeated)));
        }
    }
}

/// Turns whole rows of `width` values into columns.
pub(crate) fn transpose(rows: Vec<f64>, width: usize) -> Vec<f64> {
    // A block of rows stays in the cache while each of its columns is copied.
    const BLOCK: usize = 64;
    if width <= 1 || rows.is_empty() {
        return rows;
    }
    let height = rows.len() / width;
    let mut columns = vec![0.0; rows.len()];
    for (index, block) in rows.chunks(BLOCK * width).enumerate() {
        for (at, column) in columns.chunks_exact_mut(height).enumerate() {
            for (slot, row) in column[index * BLOCK..].iter_mut().zip(block.chunks_exact(width)) {
                *slot = row[at];
            }
        }
    }
    columns
}

/// The rotation order of a joint that turns about `factors`, which may be fewer than three. The axes that it lacks
/// keep their places in Z·Y·X, where they change nothing. `None` if an axis repeats.
pub(crate) fn rotation_order(factors: &[Axis]) -> Option<RotationOrder> {
    let mut given = factors.iter();
    let place = |axis| if factors.contains(&axis) { *given.next().unwrap_or(&axis) } else { axis };
    let order = [Axis::Z, Axis::Y, Axis::X].map(place);
    given.next().is_none().then_some(order)
}
