//! The targets for model files and settings. What is accepted is also used.

use std::time::{Duration, Instant};
use std::{ops::ControlFlow, sync::Arc};

use dtw_lmnn::nalgebra::DMatrix;
use dtw_lmnn::prepare::Preparer;
use dtw_lmnn::{AnyModel, Data, DtwLmnn, Labels, Model, Monitor, Params, Recording, Step, Table, stream};

pub(crate) const CHECKSUM_BYTES: usize = 16;

/// Hears warnings, so that the work of finding them is done, and cancels a job that is merely long.
struct Deadline(Instant);

impl Deadline {
    fn new() -> Arc<Self> {
        crate::use_one_thread();
        Arc::new(Self(Instant::now() + Duration::from_millis(200)))
    }
}

impl Monitor for Deadline {
    fn progress(&self, _: Step, _: u64, _: u64) -> ControlFlow<()> {
        if Instant::now() < self.0 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }
}

/// The file with a checksum that matches it, which no fuzzer would find.
fn resealed(file: &[u8]) -> Vec<u8> {
    let body = &file[..file.len().saturating_sub(CHECKSUM_BYTES)];
    [body, &twox_hash::XxHash3_128::oneshot(body).to_le_bytes()].concat()
}

fn waves(name: &str, channels: &[String], frames: usize, pace: f64) -> Option<Recording> {
    let wave = |at| Vec::from_iter((0..frames).map(|frame| at as f64 + (pace * (frame * (at + 1)) as f64).sin()));
    let values = Vec::from_iter((0..channels.len()).map(wave));
    Recording::from_channels(name, channels.iter().map(String::as_str), &values).ok()
}

/// A labelled recording that has whatever channels and rate the preparer asks for.
fn query(preparer: &Preparer, frames: usize) -> Option<Recording> {
    let recording = waves("query", &preparer.inputs(), frames, 0.3)?.with_label("new");
    preparer.frame_rate().into_iter().try_fold(recording, Recording::with_frame_rate).ok()
}

fn table(rows: usize, width: usize) -> Option<Table> {
    let values = DMatrix::from_fn(rows, width, |row, column| ((row % 2 + row * column) as f64).sin());
    Table::new(values).ok()?.with_labels(Labels::new((0..rows).map(|row| row % 2))).ok()
}

/// The bytes as a model of any kind and format, whatever its checksum.
pub fn model(bytes: &[u8]) {
    let (deadline, bytes) = (Deadline::new(), resealed(bytes));
    let Ok(model) = AnyModel::from_bytes(&bytes) else { return };
    serve_an_app(&model.with_monitor(deadline.clone()));
    let Ok(model) = Model::from_bytes(&bytes) else { return };
    let model = model.with_monitor(deadline);
    Model::from_bytes(&model.to_bytes().unwrap()).expect("a model that was opened can be saved and opened again");
    let _ = (model.relevance(), model.features(), model.preparer().map(Preparer::summary));
    let model = model.clone().with_rejection(0.2).unwrap_or(model);
    match model.preparer() {
        Some(preparer) => query(preparer, 9).map(|query| serve(&model, (&query).into())),
        None => table(1, model.metric().features()).map(|table| serve(&model, (&table).into())),
    };
}

/// What JavaScript and C ask of whatever file they are given.
fn serve_an_app(model: &AnyModel) {
    let asked = model.preparer().map_or_else(|| waves("row", &model.inputs(), 1, 0.3), |preparer| query(preparer, 24));
    let Some(asked) = asked.map(Recording::without_label) else { return };
    let _ = (model.predict(&asked), model.compare(&asked), model.count(&asked));
}

fn serve(model: &Model, data: Data<'_>) {
    let _ = (model.why(data), model.predict_proba(data), model.search(data, 2), model.transform(data));
    let _ = model.add(data).and_then(|more| more.remove_examples(model.examples().take(1))?.predict(data));
    let _ = model.embed(2).and_then(|map| map.place(data));
}

/// The bytes as a stream model, whatever its checksum.
pub fn stream_model(bytes: &[u8]) {
    let deadline = Deadline::new();
    let Ok(model) = stream::from_bytes(&resealed(bytes)) else { return };
    stream::from_bytes(&stream::to_bytes(&model).unwrap()).expect("it can be saved and opened again");
    let Some(take) = query(model.preparer(), 40) else { return };
    for event in model.spot(&take, &*deadline).unwrap_or_default() {
        assert!(!event.frames.is_empty() && event.frames.end <= take.frames(), "{event:?}");
    }
}

/// The bytes as a file of settings, with which a few recordings and a small table are then learned.
pub fn params(bytes: &[u8]) {
    let Ok(mut params) = serde_json::from_slice::<Params>(bytes) else { return };
    assert_eq!(serde_json::from_slice::<Params>(&serde_json::to_vec(&params).unwrap()).unwrap(), params);
    // It would name a folder to write in.
    params.cache = None;
    let settings = DtwLmnn::from(params).with_monitor(Deadline::new());

    let channels = ["a.x", "a.y", "a.z", "b"].map(String::from);
    let recording = |at: usize| {
        let recording = waves(&at.to_string(), &channels, 6 + at % 3, 0.3 * (1 + at % 2) as f64 + 0.01 * at as f64)?;
        recording.with_label(["slow", "fast"][at % 2]).with_group(["Anna", "Bo"][at / 4]).with_frame_rate(10.0).ok()
    };
    let (recordings, table) = (Vec::from_iter((0..8).flat_map(recording)), table(8, 3).unwrap());
    for data in [Data::from(&recordings), Data::from(&table)] {
        if let Ok(model) = settings.fit(data) {
            let again = Model::from_bytes(&model.to_bytes().unwrap()).expect("a fitted model can be opened");
            let _ = again.with_monitor(Deadline::new()).predict(data);
        }
    }
}
