use std::{collections::HashSet, ops::Range, sync::Arc};

use crate::limits::{MAX_CHANNELS, MAX_FRAMES};
use crate::{AuxiliaryColumn, Axis, Channel, Error, Skeleton};

/// One trial as it was recorded: named channels by frames, where NaN marks a gap.
///
/// ```
/// # use dtw_lmnn_core::Recording;
/// let wave = Recording::from_frames("wave 1", ["x", "y"], &[[0.0, 1.0], [0.5, 0.8], [0.9, 0.1]])?.with_label("wave");
/// assert_eq!(wave.channel_values(1), Some(&[1.0, 0.8, 0.1][..]));
/// # Ok::<(), dtw_lmnn_core::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Recording {
    name: String,
    channels: Arc<[Channel]>,
    values: Arc<[f64]>,
    label: Option<String>,
    group: Option<String>,
    attributes: Vec<(String, String)>,
    frame_rate: Option<f64>,
    times: Option<Arc<[f64]>>,
    auxiliary_columns: Vec<AuxiliaryColumn>,
    up: Option<Axis>,
    skeleton: Option<Arc<Skeleton>>,
}

impl Recording {
    /// Builds a recording from one slice of values for each frame.
    ///
    /// # Errors
    /// If it is empty, ragged or past the [`limits`](crate::limits), a channel name repeats, or a value is infinite.
    pub fn from_frames(
        name: impl Into<String>,
        channels: impl IntoIterator<Item = impl Into<Channel>>,
        frames: &[impl AsRef<[f64]>],
    ) -> Result<Self, Error> {
        let (name, channels): (String, Arc<[Channel]>) = (name.into(), channels.into_iter().map(Into::into).collect());
        if let Some(at) = frames.iter().position(|frame| frame.as_ref().len() != channels.len()) {
            let what = format!("values in frame {}", at + 1);
            Error::check_shape(&name, &what, channels.len(), frames[at].as_ref().len())?;
        }
        let values = (0..channels.len()).flat_map(|c| frames.iter().map(move |frame| frame.as_ref()[c])).collect();
        Self::from_channel_major(name, channels, values)
    }

    /// Builds a recording from one slice of values for each channel.
    ///
    /// # Errors
    /// As [`from_frames`](Self::from_frames).
    pub fn from_channels(
        name: impl Into<String>,
        channels: impl IntoIterator<Item = impl Into<Channel>>,
        values: &[impl AsRef<[f64]>],
    ) -> Result<Self, Error> {
        let (name, channels): (String, Arc<[Channel]>) = (name.into(), channels.into_iter().map(Into::into).collect());
        Error::check_shape(&name, "channels", channels.len(), values.len())?;
        let frames = values.first().map_or(0, |first| first.as_ref().len());
        if let Some(at) = values.iter().position(|channel| channel.as_ref().len() != frames) {
            let what = format!("frames in channel {}", channels[at].name());
            Error::check_shape(&name, &what, frames, values[at].as_ref().len())?;
        }
        Self::from_channel_major(name, channels, values.iter().flat_map(AsRef::as_ref).copied().collect())
    }

    /// Builds a recording from all frames of the first channel, then all of the second, and so on.
    /// Many recordings can share one list of channels.
    ///
    /// # Errors
    /// As [`from_frames`](Self::from_frames).
    pub fn from_channel_major(
        name: impl Into<String>,
        channels: Arc<[Channel]>,
        values: Vec<f64>,
    ) -> Result<Self, Error> {
        let name = name.into();
        check_layout(&name, &channels, &values, f64::is_infinite)?;
        let mut seen = HashSet::with_capacity(channels.len());
        if let Some(twin) = channels.iter().find(|channel| !seen.insert(channel.name())) {
            return Err(Error::Invalid { name, cause: format!("two channels are named {}", twin.name()) });
        }
        let (label, group, frame_rate, times, auxiliary_columns, up, skeleton) = Default::default();
        Ok(Self {
            name,
            channels,
            values: values.into(),
            label,
            group,
            attributes: Vec::new(),
            frame_rate,
            times,
            auxiliary_columns,
            up,
            skeleton,
        })
    }

    /// Replaces the values, which run channel by channel. If the number of frames changes, times and auxiliary columns are dropped.
    ///
    /// # Errors
    /// As [`from_frames`](Self::from_frames).
    pub fn with_values(self, values: Vec<f64>) -> Result<Self, Error> {
        let channels = self.channels.clone();
        self.with_channels(channels, values)
    }

    /// As [`with_values`](Self::with_values), for other channels.
    ///
    /// # Errors
    /// As [`from_frames`](Self::from_frames).
    pub fn with_channels(mut self, channels: Arc<[Channel]>, values: Vec<f64>) -> Result<Self, Error> {
        let new = Self::from_channel_major(&self.name, channels, values)?;
        if new.frames() != self.frames() {
            (self.times, self.auxiliary_columns) = (None, Vec::new());
        }
        Ok(Self { channels: new.channels, values: new.values, ..self })
    }

    /// Renames the recording.
    pub fn with_name(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Sets the class.
    pub fn with_label(self, label: impl Into<String>) -> Self {
        Self { label: Some(label.into()), ..self }
    }

    /// Takes the class away.
    pub fn without_label(self) -> Self {
        Self { label: None, ..self }
    }

    /// Sets the group, usually the subject. Splits keep groups apart.
    pub fn with_group(self, group: impl Into<String>) -> Self {
        Self { group: Some(group.into()), ..self }
    }

    /// Sets the frames per second.
    ///
    /// # Errors
    /// Unless the rate is positive and finite.
    pub fn with_frame_rate(self, rate: f64) -> Result<Self, Error> {
        if rate.is_finite() && rate > 0.0 {
            return Ok(Self { frame_rate: Some(rate), ..self });
        }
        Err(Error::Invalid { name: self.name, cause: format!("the frame rate {rate} is not a positive number") })
    }

    /// Sets the time of each frame. They count seconds if the recording has a frame rate.
    ///
    /// # Errors
    /// Unless there is one for each frame, and they are finite and never fall.
    pub fn with_times(self, times: impl Into<Arc<[f64]>>) -> Result<Self, Error> {
        let times = times.into();
        Error::check_shape(&self.name, "times", self.frames(), times.len())?;
        if times.is_sorted() && times.iter().all(|time| time.is_finite()) {
            return Ok(Self { times: Some(times), ..self });
        }
        Err(Error::Invalid { name: self.name, cause: "its times must be finite, and must never fall".into() })
    }

    /// Sets the time of each frame in seconds, and takes the frame rate from their median step. The frames may come
    /// unevenly, as a camera's do.
    ///
    /// # Errors
    /// As [`with_times`](Self::with_times), or if the times of several frames never rise.
    pub fn with_clock(self, seconds: &[f64]) -> Result<Self, Error> {
        let (timed, steps) = (self.with_times(seconds)?, seconds.windows(2).map(|pair| pair[1] - pair[0]));
        match crate::stats::median(steps.filter(|&step| step > 0.0)) {
            Some(step) => timed.with_frame_rate(step.recip()),
            None if seconds.len() == 1 => Ok(timed),
            None => Err(Error::Invalid { name: timed.name, cause: "all its frames have the same time".into() }),
        }
    }

    /// Keeps a column that is not a channel.
    ///
    /// # Errors
    /// Unless it has a value for each frame, none of them infinite.
    pub fn with_auxiliary_column(mut self, auxiliary: AuxiliaryColumn) -> Result<Self, Error> {
        for column in auxiliary.columns() {
            Error::check_shape(&self.name, "frames", self.frames(), column.values.len())?;
            check_layout(&self.name, &[Channel::new(&column.name)], &column.values, f64::is_infinite)?;
        }
        self.auxiliary_columns.push(auxiliary);
        Ok(self)
    }

    /// A copy in which the auxiliary columns whose names are `wanted` are channels, after the others.
    pub fn restore(&self, wanted: impl Fn(&str) -> bool) -> Self {
        let (back, auxiliary_columns): (Vec<_>, _) =
            self.auxiliary_columns.iter().cloned().partition(|auxiliary| wanted(&auxiliary.name));
        let mut restored = Self { auxiliary_columns, ..self.clone() };
        if back.is_empty() {
            return restored;
        }
        if back.iter().any(|auxiliary| auxiliary.gave_times) {
            (restored.times, restored.frame_rate) = (None, None);
        }
        let (mut channels, mut values) = (self.channels.to_vec(), self.values.to_vec());
        for column in back.iter().flat_map(AuxiliaryColumn::columns) {
            match channels.iter().position(|channel| channel.name() == column.name) {
                Some(at) => values[at * self.frames()..][..self.frames()].copy_from_slice(&column.values),
                None => {
                    channels.push(Channel::new(&column.name));
                    values.extend_from_slice(&column.values);
                }
            }
        }
        Self { channels: channels.into(), values: values.into(), ..restored }
    }

    /// Says which axis points up.
    pub fn with_up(self, up: Axis) -> Self {
        Self { up: Some(up), ..self }
    }

    /// Attaches the skeleton whose joints the channels move.
    pub fn with_skeleton(self, skeleton: Arc<Skeleton>) -> Self {
        Self { skeleton: Some(skeleton), ..self }
    }

    /// A copy that holds only these frames, counted from 0.
    ///
    /// # Errors
    /// If the range is empty or passes the end.
    pub fn cut(&self, frames: Range<usize>) -> Result<Self, Error> {
        self.check_range(&frames).map(|()| self.slice(frames))
    }

    pub(crate) fn check_range(&self, frames: &Range<usize>) -> Result<(), Error> {
        if frames.is_empty() || frames.end > self.frames() {
            let (first, last) = (frames.start.saturating_add(1), frames.end);
            let cause = format!("frames {first} to {last} are not among its {} frames", self.frames());
            return Err(Error::Invalid { name: self.name.clone(), cause });
        }
        Ok(())
    }

    /// As [`cut`](Self::cut), for a range that has been checked.
    pub(crate) fn slice(&self, frames: Range<usize>) -> Self {
        let values = self.values.chunks(self.frames()).flat_map(|channel| &channel[frames.clone()]).copied().collect();
        let times = self.times.as_ref().map(|times| times[frames.clone()].into());
        Self {
            values,
            times,
            auxiliary_columns: self.auxiliary_columns.iter().map(|auxiliary| auxiliary.cut(&frames)).collect(),
            ..self.clone()
        }
    }

    /// Sets what else is known of it, such as the subject's age. A manifest's other columns become these.
    #[must_use]
    pub fn with_attribute(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        let name = name.into();
        self.attributes.retain(|(other, _)| *other != name);
        self.attributes.push((name, value.into()));
        self
    }

    /// Sets a number to predict. It stands in place of the label, and is also the attribute `target`.
    #[must_use]
    pub fn with_target(self, value: f64) -> Self {
        self.with_label(value.to_string()).with_attribute("target", value.to_string())
    }

    /// The number to predict, if its label is [one](Self::with_target).
    pub fn target(&self) -> Option<f64> {
        crate::parse_number(
            &self.attributes.iter().find(|(name, value)| name == "target" && self.label() == Some(value))?.1,
        )
    }

    /// The name and the value of each [attribute](Self::with_attribute). An empty value is unknown.
    pub fn attributes(&self) -> &[(String, String)] {
        &self.attributes
    }

    /// The name used in messages and results; usually the path.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The channels, in the order of the values.
    pub fn channels(&self) -> &[Channel] {
        &self.channels
    }

    /// The number of frames; at least 1.
    pub fn frames(&self) -> usize {
        self.values.len() / self.channels.len()
    }

    /// All values, one channel after another.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// The values of the channel at `index`.
    pub fn channel_values(&self, index: usize) -> Option<&[f64]> {
        self.values.chunks(self.frames()).nth(index)
    }

    /// The class.
    pub fn label(&self) -> Option<&str> {
        self.label.as_deref()
    }

    /// The group.
    pub fn group(&self) -> Option<&str> {
        self.group.as_deref()
    }

    /// The frames per second.
    pub fn frame_rate(&self) -> Option<f64> {
        self.frame_rate
    }

    /// The time of each frame on the file's own clock: in seconds if there is a frame rate, and else in no known unit.
    pub fn times(&self) -> Option<&[f64]> {
        self.times.as_deref()
    }

    /// The columns that were read, and are not channels.
    pub fn auxiliary_columns(&self) -> &[AuxiliaryColumn] {
        &self.auxiliary_columns
    }

    /// The axis that points up, where the format or the user says so.
    pub fn up(&self) -> Option<Axis> {
        self.up
    }

    /// The skeleton.
    pub fn skeleton(&self) -> Option<&Arc<Skeleton>> {
        self.skeleton.as_ref()
    }
}

/// Checks that channel-major `values` fill whole frames within the limits, and that none is `refused`.
pub(crate) fn check_layout(
    name: &str,
    channels: &[Channel],
    values: &[f64],
    refused: impl Fn(f64) -> bool,
) -> Result<(), Error> {
    Error::check_count(name, "channels", channels.len(), MAX_CHANNELS)?;
    let frames = values.len() / channels.len();
    Error::check_shape(name, "values", frames * channels.len(), values.len())?;
    Error::check_count(name, "frames", frames, MAX_FRAMES)?;
    // A pass that cannot stop early runs in SIMD.
    let has_any = values.iter().fold(false, |any, &value| any | refused(value));
    match has_any.then(|| values.iter().position(|&value| refused(value))).flatten() {
        None => Ok(()),
        Some(at) => {
            let place = format!("channel {}, frame {}", channels[at / frames].name(), at % frames + 1);
            Err(Error::NotFinite { name: name.into(), place, value: values[at] })
        }
    }
}
