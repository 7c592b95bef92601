//! Models that released versions saved must open whole, and answer as they did.

use std::{fs, path::Path};

use approx::assert_relative_eq;
use dtw_lmnn::{Model, Silent, io::Reader, stream};
use serde_json::{Value, from_value};

const VERSIONS: [&str; 2] = ["v1", "v2"];

#[test]
fn every_saved_model_answers_as_it_did_and_again_once_saved_anew() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    for folder in VERSIONS.map(|version| root.join("tests/models").join(version)) {
        let cases: Vec<Value> = serde_json::from_slice(&fs::read(folder.join("expected.json")).unwrap()).unwrap();
        for case in cases {
            let query = root.join(case["query"].as_str().unwrap());
            let model = Model::load(folder.join(case["model"].as_str().unwrap())).unwrap().with_rejection(0.2).unwrap();
            let predict = |model: &Model| match model.preparer() {
                Some(_) => model.predict(&dtw_lmnn::read(&query).unwrap()).unwrap(),
                None => model.predict(&Reader::default().read_table(&query).unwrap()).unwrap(),
            };
            let answers = predict(&model);
            let labels: Vec<_> = answers.iter().map(|answer| answer.label.clone()).collect();
            assert_eq!(labels, from_value::<Vec<Option<String>>>(case["labels"].clone()).unwrap(), "{model:?}");
            for (answer, nearest) in answers.iter().zip(from_value::<Vec<f64>>(case["nearest"].clone()).unwrap()) {
                assert_relative_eq!(answer.neighbours[0].distance, nearest, max_relative = 1e-3, epsilon = 1e-12);
            }

            let again = Model::from_bytes(&model.to_bytes().unwrap()).unwrap();
            assert_eq!(predict(&again), answers);
            let whole = |model: &Model| (model.settings().clone(), model.optimum().cloned(), model.relevance());
            assert_eq!(whole(&again), whole(&model));
        }
    }
}

#[test]
fn the_saved_stream_model_finds_the_events_that_it_did() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let model = stream::from_bytes(&fs::read(root.join("tests/models/stream-v1/gestures.model")).unwrap()).unwrap();
    let session = dtw_lmnn::read(root.join("../fixtures/manual/gestures/session.csv")).unwrap().remove(0);
    let events = model.spot(&session, &Silent).unwrap();
    assert_eq!(
        Vec::from_iter(events.iter().map(|event| (event.label.as_str(), event.frames.clone()))),
        [("shake", 28..47), ("circle", 71..96), ("circle", 96..119), ("flick", 131..150), ("shake", 170..193)]
    );
    assert_relative_eq!(events[0].score, 0.92978, max_relative = 1e-3);
}
