//! A recording that JavaScript has built.

use dtw_lmnn::Recording;
use wasm_bindgen::prelude::*;

/// Each function that takes it also frees it.
#[wasm_bindgen]
pub struct Frames(pub(crate) Recording);

#[wasm_bindgen]
impl Frames {
    /// `values` has one frame after another.
    #[wasm_bindgen(constructor)]
    pub fn new(
        name: String,
        channels: Vec<String>,
        values: &[f64],
        seconds: Option<Vec<f64>>,
        frame_rate: Option<f64>,
        label: Option<String>,
        group: Option<String>,
    ) -> Result<Self, JsError> {
        let frames = Vec::from_iter(values.chunks(channels.len().max(1)));
        let mut recording = Recording::from_frames(name, channels, &frames)?;
        recording = seconds.as_deref().into_iter().try_fold(recording, Recording::with_clock)?;
        recording = frame_rate.into_iter().try_fold(recording, Recording::with_frame_rate)?;
        recording = label.into_iter().fold(recording, Recording::with_label);
        Ok(Self(group.into_iter().fold(recording, Recording::with_group)))
    }
}
