//! From examples to the bytes of a model.

use std::sync::Arc;

use dtw_lmnn::{DtwLmnn, Params, Recording, Silent};
use wasm_bindgen::prelude::*;

use crate::{frames::Frames, warnings::Warnings};

/// An app is shown far more movements that it was never taught than a study is.
const REJECT: f64 = 0.05;

#[wasm_bindgen]
#[derive(Default)]
pub struct Trainer {
    examples: Vec<Recording>,
    warnings: Arc<Warnings>,
}

#[wasm_bindgen]
impl Trainer {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    pub fn add(&mut self, example: Frames) {
        self.examples.push(example.0);
    }

    /// `settings` is the JSON of [`Params`].
    pub fn train(&self, settings: &str, reject: Option<f64>) -> Result<Vec<u8>, JsError> {
        let params: Params = serde_json::from_str(settings)?;
        if params.time_limit.is_some() {
            return Err(JsError::new("WebAssembly has no clock, so there can be no time_limit; use max_iterations"));
        }
        let model = DtwLmnn::from(params).with_monitor(self.warnings.clone()).fit(&self.examples)?;
        let model = match reject {
            Some(share) => model.with_rejection(share)?,
            // With one try of each class, none can be held out to set a share by.
            None => model.clone().with_monitor(Arc::new(Silent)).with_rejection(REJECT).unwrap_or(model),
        };
        Ok(model.to_bytes()?)
    }

    pub fn take_warnings(&self) -> Vec<String> {
        self.warnings.take()
    }
}
