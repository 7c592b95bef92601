//! A loaded model, and its spotter.

use std::sync::Arc;

use dtw_lmnn::{AnyModel, Error, prepare::Preparer, stream};
use serde::Serialize;
use serde_wasm_bindgen::Serializer;
use wasm_bindgen::prelude::*;

use crate::{frames::Frames, warnings::Warnings};

fn to_object(answer: &impl Serialize) -> Result<JsValue, JsError> {
    Ok(answer.serialize(&Serializer::json_compatible())?)
}

#[wasm_bindgen]
pub struct Model {
    model: AnyModel,
    warnings: Arc<Warnings>,
}

#[wasm_bindgen]
impl Model {
    /// `None` if only the module `every-model` opens it.
    pub fn open(bytes: &[u8], reject: Option<f64>) -> Result<Option<Model>, JsError> {
        let warnings = Arc::new(Warnings::default());
        let model = match AnyModel::from_bytes(bytes) {
            Err(Error::LeftOut(_)) => return Ok(None),
            model => model?.with_monitor(warnings.clone()),
        };
        Ok(Some(Self { model: reject.into_iter().try_fold(model, AnyModel::with_rejection)?, warnings }))
    }

    pub fn kind(&self) -> String {
        self.model.kind().into()
    }

    pub fn classes(&self) -> Vec<String> {
        self.model.classes().into()
    }

    pub fn channels(&self) -> Vec<String> {
        self.model.inputs()
    }

    pub fn frame_rate(&self) -> Option<f64> {
        self.model.preparer().and_then(Preparer::frame_rate)
    }

    pub fn take_warnings(&self) -> Vec<String> {
        self.warnings.take()
    }

    pub fn predict(&self, frames: Frames) -> Result<JsValue, JsError> {
        to_object(&self.model.predict(&frames.0)?)
    }

    pub fn compare(&self, frames: Frames) -> Result<JsValue, JsError> {
        to_object(&self.model.compare(&frames.0)?)
    }

    pub fn count(&self, frames: Frames) -> Result<JsValue, JsError> {
        to_object(&self.model.count(&frames.0)?)
    }

    pub fn for_streams(&self, threshold: Option<f64>) -> Result<StreamModel, JsError> {
        let model = threshold.into_iter().try_fold(self.model.for_streams()?, stream::StreamModel::with_threshold)?;
        Ok(StreamModel(model))
    }
}

/// It waits for a stream's first frame, which may name the channels.
#[wasm_bindgen]
pub struct StreamModel(stream::StreamModel);

#[wasm_bindgen]
impl StreamModel {
    pub fn spotter(&self, like: Frames) -> Result<Spotter, JsError> {
        Ok(Spotter(self.0.spotter_like(&like.0)?))
    }
}

#[wasm_bindgen]
pub struct Spotter(stream::Spotter);

#[wasm_bindgen]
impl Spotter {
    pub fn push(&mut self, frame: &[f64], seconds: Option<f64>) -> Result<JsValue, JsError> {
        to_object(&self.0.push_at(seconds, frame)?)
    }

    pub fn skip(&mut self, frames: usize) {
        self.0.skip(frames);
    }

    pub fn finish(&mut self) -> Result<JsValue, JsError> {
        to_object(&self.0.finish())
    }

    pub fn count(&self) -> usize {
        self.0.count()
    }

    pub fn phase(&self) -> Result<JsValue, JsError> {
        to_object(&self.0.phase())
    }

    pub fn take_warnings(&mut self) -> Vec<String> {
        self.0.take_warnings().iter().map(ToString::to_string).collect()
    }
}
