//! Saved models answer in any build. `.ci/run` also runs this without default features, where nothing can train or read.

use std::{fs, path::PathBuf};

use dtw_lmnn::{Model, Recording};
use serde_json::{Value, from_value};

fn read(path: &str) -> Vec<u8> {
    fs::read(PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../examples").join(path)).unwrap()
}

/// Each line after `@data` holds six channels and a label, with colons between.
fn motions(channels: &[String]) -> Vec<Recording> {
    let text = String::from_utf8(read("data/BasicMotions_TEST.ts")).unwrap();
    let recording = |line: &str| {
        let values = line.split(':').take(6).map(|channel| channel.split(',').map(|x| x.parse().unwrap()).collect());
        Recording::from_channels("query", channels.to_vec(), &values.collect::<Vec<Vec<f64>>>()).unwrap()
    };
    text.lines().skip_while(|line| *line != "@data").skip(1).map(recording).collect()
}

#[test]
fn saved_models_give_the_answers_that_they_gave() {
    let mut tried = 0;
    for version in ["v1", "v2"] {
        let cases: Vec<Value> =
            serde_json::from_slice(&read(&format!("tests/models/{version}/expected.json"))).unwrap();
        for case in cases.iter().filter(|case| case["query"] == "data/BasicMotions_TEST.ts") {
            let bytes = read(&format!("tests/models/{version}/{}", case["model"].as_str().unwrap()));
            let model = Model::from_bytes(&bytes).unwrap().with_rejection(0.2).unwrap();
            let answers = model.predict(&motions(&model.channels())).unwrap();
            let labels: Vec<Option<String>> = answers.into_iter().map(|answer| answer.label).collect();
            assert_eq!(labels, from_value::<Vec<Option<String>>>(case["labels"].clone()).unwrap(), "{model:?}");
            tried += 1;
        }
    }
    assert_eq!(tried, 4);
}
