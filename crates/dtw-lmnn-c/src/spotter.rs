//! Finding movements in a live stream.

use dtw_lmnn::stream;

use crate::answers::{self, Spotted};
use crate::frames::{Frames, Rows};
use crate::pointers::{free, give, one, one_mut};
use crate::{model::Model, status::Status};

/// Finds movements in one stream. Its memory does not grow. One thread at a time may use it.
pub struct Spotter {
    spotter: stream::Spotter,
    channels: usize,
}

/// Starts on a stream. `threshold` is the least score of an event, between 0 and 1. Below 0, the model's own holds.
///
/// # Safety
/// The model is from `dtw_lmnn_load`, and `spotter` may be written to.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dtw_lmnn_spotter_new(
    model: *const Model,
    threshold: f64,
    spotter: *mut *mut Spotter,
) -> Status {
    let start = || {
        // SAFETY: the caller vouches for it.
        let Model { model, channels, .. } = unsafe { one(model, "model") }?;
        let model = model.for_streams()?;
        let model = if threshold < 0.0 { model } else { model.with_threshold(threshold)? };
        Ok(Box::into_raw(Box::new(Spotter { spotter: model.spotter(channels.clone())?, channels: channels.len() })))
    };
    // SAFETY: the caller vouches for the output.
    unsafe { give(spotter, start) }
}

/// Takes the next frames, one or many. Free the answer with `dtw_lmnn_answer_free`. If it fails, none of them counts.
///
/// # Safety
/// The spotter is from `dtw_lmnn_spotter_new`, the frames are as long as they say, and `answer` may be written to.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dtw_lmnn_spotter_push(
    spotter: *mut Spotter,
    frames: *const Frames,
    answer: *mut *mut Spotted,
) -> Status {
    let push = || {
        // SAFETY: the caller vouches for it, and that no other thread uses it.
        let Spotter { spotter, channels } = unsafe { one_mut(spotter, "spotter") }?;
        // SAFETY: the caller vouches for the frames.
        let Rows { rows, seconds } = unsafe { Rows::new(frames, *channels) }?;
        Ok(answers::spotted(&spotter.push_chunk_at(seconds.unwrap_or_default(), &rows)?, spotter.phase()))
    };
    // SAFETY: the caller vouches for the output.
    unsafe { give(answer, push) }
}

/// Decides what is still open, as at the end of a set. More frames may follow.
///
/// # Safety
/// As `dtw_lmnn_spotter_push`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dtw_lmnn_spotter_finish(spotter: *mut Spotter, answer: *mut *mut Spotted) -> Status {
    // SAFETY: the caller vouches for the spotter, that no other thread uses it, and for the output.
    unsafe { give(answer, || Ok(answers::spotted(&one_mut(spotter, "spotter")?.spotter.finish(), None))) }
}

/// Frees a spotter. Null is allowed.
///
/// # Safety
/// The spotter is from `dtw_lmnn_spotter_new`, and is not used again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dtw_lmnn_spotter_free(spotter: *mut Spotter) {
    // SAFETY: `dtw_lmnn_spotter_new` boxed it, and the caller vouches for the rest.
    unsafe { free(spotter) }
}
