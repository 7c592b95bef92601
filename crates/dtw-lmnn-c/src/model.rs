//! Loading a model, and asking it about whole recordings.

use std::ffi::c_char;

use dtw_lmnn::{AnyModel, Recording, prepare::Preparer};

use crate::answers::{self, Comparison, Prediction, Repetitions, Store};
use crate::frames::{Frames, Rows};
use crate::pointers::{free, give, many, one, optional_text};
use crate::status::{Failure, Status};

/// A loaded model. It never changes, so several threads may use it at once.
pub struct Model {
    pub(crate) model: AnyModel,
    pub(crate) channels: Vec<String>,
    description: Description,
    _store: Store,
}

/// What a model knows and needs.
#[repr(C)]
pub struct Description {
    /// "templates" or "examples" for a model of classes, "stream" for one that only spots and counts, or "regression".
    pub kind: *const c_char,
    /// In the order of a prediction's scores.
    pub classes: *const *const c_char,
    /// The length of `classes`.
    pub class_count: usize,
    /// What a frame holds, in this order.
    pub channels: *const *const c_char,
    /// The length of `channels`.
    pub channel_count: usize,
    /// The frames per second that it was taught at; NaN if it does not know them.
    pub frame_rate: f64,
}

/// Opens a model of any kind and format. The bytes are not needed afterwards.
///
/// `reject` is the share of known movements to call unknown, such as 0.05. Below 0, the model's own setting holds.
///
/// # Safety
/// `bytes` has this `length`, and `model` may be written to.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dtw_lmnn_load(bytes: *const u8, length: usize, reject: f64, model: *mut *mut Model) -> Status {
    let load = || {
        // SAFETY: the caller vouches for the length.
        let model = AnyModel::from_bytes(unsafe { many(bytes, length, "bytes") }?)?;
        let model = if reject < 0.0 { model } else { model.with_rejection(reject)? };
        let (mut store, channels) = (Store::default(), model.inputs());
        let [classes, names] = [model.classes(), &channels].map(|all| {
            let texts = all.iter().map(|one| store.text(&**one)).collect();
            store.list(texts)
        });
        let description = Description {
            kind: store.text(model.kind()),
            classes,
            class_count: model.classes().len(),
            channels: names,
            channel_count: channels.len(),
            frame_rate: model.preparer().and_then(Preparer::frame_rate).unwrap_or(f64::NAN),
        };
        Ok(Box::into_raw(Box::new(Model { model, channels, description, _store: store })))
    };
    // SAFETY: the caller vouches for the output.
    unsafe { give(model, load) }
}

/// What the model knows and needs. It belongs to the model, and lasts as long. Null if the model is.
///
/// # Safety
/// The model is from `dtw_lmnn_load`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dtw_lmnn_describe(model: *const Model) -> *const Description {
    // SAFETY: the caller vouches for it.
    unsafe { one(model, "model") }.map_or(std::ptr::null(), |model| &model.description)
}

/// Frees a model. Its answers and spotters stay valid. Null is allowed.
///
/// # Safety
/// The model is from `dtw_lmnn_load`, and is not used again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dtw_lmnn_model_free(model: *mut Model) {
    // SAFETY: `dtw_lmnn_load` boxed it, and the caller vouches for the rest.
    unsafe { free(model) }
}

/// # Safety
/// As the functions below.
unsafe fn ask<T>(
    (model, frames, label): (*const Model, *const Frames, *const c_char),
    answer: *mut *mut T,
    job: fn(&AnyModel, &Recording) -> Result<*mut T, Failure>,
) -> Status {
    let ask = || {
        // SAFETY: the caller vouches for both.
        let (model, label) = unsafe { (one(model, "model")?, optional_text(label, "label")?) };
        // SAFETY: the caller vouches for the frames.
        let rows = unsafe { Rows::new(frames, model.channels.len()) }?;
        job(&model.model, &rows.recording(&model.channels, label)?)
    };
    // SAFETY: the caller vouches for the output.
    unsafe { give(answer, ask) }
}

/// The class or the number of one movement, or of a feature table's row. Free it with `dtw_lmnn_answer_free`.
///
/// # Safety
/// The model is from `dtw_lmnn_load`, the frames are as long as they say, and `answer` may be written to.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dtw_lmnn_predict(
    model: *const Model,
    frames: *const Frames,
    answer: *mut *mut Prediction,
) -> Status {
    // SAFETY: the caller vouches for all three, and a label may be null.
    unsafe { ask((model, frames, std::ptr::null()), answer, |model, one| Ok(answers::prediction(model.predict(one)?))) }
}

/// Scores one movement against the good ones of the class `label`, or if that is null, of the class that it fits best.
///
/// # Safety
/// As `dtw_lmnn_predict`, and the label ends with a zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dtw_lmnn_compare(
    model: *const Model,
    frames: *const Frames,
    label: *const c_char,
    answer: *mut *mut Comparison,
) -> Status {
    // SAFETY: the caller vouches for all four.
    unsafe { ask((model, frames, label), answer, |model, one| Ok(answers::comparison(&model.compare(one)?))) }
}

/// Counts the repetitions in a whole take: of the class `label`, or if that is null, of the class that it holds most of.
///
/// # Safety
/// As `dtw_lmnn_compare`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dtw_lmnn_count(
    model: *const Model,
    frames: *const Frames,
    label: *const c_char,
    answer: *mut *mut Repetitions,
) -> Status {
    // SAFETY: the caller vouches for all four.
    unsafe { ask((model, frames, label), answer, |model, take| Ok(answers::repetitions(&model.count(take)?))) }
}
