//! The frames that a caller hands in.

use dtw_lmnn::Recording;

use crate::pointers::{many, one};
use crate::status::{Failure, Status};

/// Some frames. The library only reads them, and only during the call.
#[repr(C)]
pub struct Frames {
    /// One frame after another, each with the model's channels in their order. NaN marks a gap.
    pub values: *const f64,
    /// The length of `values`. It must be `frame_count` times the model's `channel_count`.
    pub value_count: usize,
    /// At least 1.
    pub frame_count: usize,
    /// The time of each frame, which may be uneven; or null, if they come at the model's rate.
    pub seconds: *const f64,
}

/// The same, checked.
pub(crate) struct Rows<'a> {
    pub(crate) rows: Vec<&'a [f64]>,
    pub(crate) seconds: Option<&'a [f64]>,
}

impl Rows<'_> {
    /// # Safety
    /// Unless they are null, `frames` and the pointers in it lead to as much as it says.
    pub(crate) unsafe fn new(frames: *const Frames, channels: usize) -> Result<Self, Failure> {
        // SAFETY: the caller vouches for it.
        let &Frames { values, value_count, frame_count, seconds } = unsafe { one(frames, "frames") }?;
        if value_count == 0 || frame_count.checked_mul(channels) != Some(value_count) {
            let message =
                format!("{value_count} values are not {frame_count} frames of {channels} channels, or are none");
            return Err(Failure(Status::BadLength, message));
        }
        // SAFETY: the caller vouches for the length.
        let values = unsafe { many(values, value_count, "values") }?;
        // SAFETY: the caller vouches for the length.
        let seconds = (!seconds.is_null()).then(|| unsafe { many(seconds, frame_count, "seconds") }).transpose()?;
        Ok(Self { rows: values.chunks(channels).collect(), seconds })
    }

    pub(crate) fn recording(&self, channels: &[String], label: Option<&str>) -> Result<Recording, Failure> {
        let recording = Recording::from_frames("the movement", channels.to_vec(), &self.rows)?;
        let recording = self.seconds.into_iter().try_fold(recording, Recording::with_clock)?;
        Ok(label.into_iter().fold(recording, Recording::with_label))
    }
}
