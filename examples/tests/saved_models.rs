//! Models that released versions saved must open whole, and answer as they did.

use std::{fs, path::Path};

use approx::assert_relative_eq;
use dtw_lmnn::{Model, Regressor, Silent, io::Reader, stream};
use serde_json::{Value, from_value};

const VERSIONS: [&str; 3] = ["v1", "v2", "v3"];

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
fn saved_norms_and_examples_are_whole() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let load = |name: &str| Model::load(root.join("tests/models/v3").join(name)).unwrap();
    let query = dtw_lmnn::read(root.join("data/BasicMotions_TEST.ts")).unwrap().remove(0);
    let found = load("fast.model").assess(&[query], &[]).unwrap().remove(0);
    assert_relative_eq!(found.distance, 1.43283, max_relative = 1e-3);
    assert_relative_eq!(found.p_value.unwrap(), 4.0 / 11.0);
    assert_eq!(load("kept.model").examples().count(), 40);
}

#[test]
fn the_saved_stream_models_find_the_events_that_they_did() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let session = dtw_lmnn::read(root.join("../fixtures/manual/gestures/session.csv")).unwrap().remove(0);
    for (version, frames, score) in [
        ("stream-v1", [28..47, 71..96, 96..119, 131..150, 170..193], 0.92978),
        ("stream-v2", [28..47, 71..96, 96..119, 131..151, 170..191], 0.94520),
    ] {
        let file = root.join("tests/models").join(version).join("gestures.model");
        let events = stream::from_bytes(&fs::read(file).unwrap()).unwrap().spot(&session, &Silent).unwrap();
        assert_eq!(
            Vec::from_iter(events.iter().map(|event| (event.label.as_str(), event.frames.clone()))),
            Vec::from_iter(["shake", "circle", "circle", "flick", "shake"].into_iter().zip(frames))
        );
        assert_relative_eq!(events[0].score, score, max_relative = 1e-3);
    }
}

#[test]
fn the_saved_regressor_gives_the_number_that_it_did() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let model = Regressor::load(root.join("tests/models/number-v1/speed.model")).unwrap();
    let estimates = model.predict(&dtw_lmnn::read(root.join("../fixtures/manual/walks/p01.csv")).unwrap()).unwrap();
    let found = serde_json::to_value(&estimates[0]).unwrap();
    assert_relative_eq!(found["value"].as_f64().unwrap(), 1.26086, max_relative = 1e-3);
    assert_relative_eq!(found["interval"][1].as_f64().unwrap(), 1.35597, max_relative = 1e-3);
}
