//! The formats of the `containers` feature.

mod edge_impulse;
pub(crate) mod mat;
pub(crate) mod openpose;
mod people;
pub(crate) mod xlsx;

use dtw_lmnn_core::Recording;
use serde::de::DeserializeOwned;

pub(crate) use edge_impulse::labels as edge_impulse_labels;

use crate::error::{Fault, Parsed, Place, refuse};
use crate::{source::Source, text};

/// The recording in a JSON file.
pub(crate) fn parse_json(source: Source, bytes: &[u8]) -> Parsed<Recording> {
    match super::Json::of(bytes) {
        Some(super::Json::EdgeImpulse) => edge_impulse::parse(source, bytes),
        Some(super::Json::OpenPose) => {
            refuse!("it is one frame from OpenPose; name its folder, which is the recording")
        }
        None => refuse!("it is not JSON from OpenPose or Edge Impulse, and no other is read"),
    }
}

fn from_json<T: DeserializeOwned>(bytes: &[u8]) -> Parsed<T> {
    serde_json::from_str(&text::decode(bytes)).map_err(|error| {
        let cause = if error.is_eof() { "the file is cut short".into() } else { error.to_string() };
        Fault::new(cause).place(Place::Line(error.line()))
    })
}
