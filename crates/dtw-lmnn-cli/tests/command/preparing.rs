//! The cases in `fixtures/cases` whose right answer depends on preparation.

use std::{fs, path::Path};

use serde_json::{Value, json};

use crate::support::{Lab, each};

/// A working folder with copies of these cases.
fn lab(cases: &[&str]) -> Lab {
    fn copy(lab: &Lab, name: &str) {
        let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/cases").join(name);
        match fs::read_dir(&source) {
            Ok(entries) => entries.for_each(|one| copy(lab, &format!("{name}/{}", one.unwrap().file_name().display()))),
            Err(_) => lab.write(name, fs::read(source).unwrap()),
        }
    }
    let lab = Lab::empty();
    cases.iter().for_each(|case| copy(&lab, case));
    lab
}

/// The first method's accuracy, and the warnings.
fn evaluate(lab: &Lab, arguments: &str) -> (f64, String) {
    let evaluation = lab.json(&format!("evaluate {arguments}"));
    (evaluation["methods"][0]["accuracy"].as_f64().unwrap(), each(&evaluation["warnings"], "message").to_string())
}

#[test]
fn a_sentinel_is_named_and_kills_no_channel() {
    let lab = lab(&["spike"]);
    let (accuracy, warnings) = evaluate(&lab, "spike --folds 5");
    assert_eq!(accuracy, 1.0);
    for text in [warnings, lab.run("inspect spike", 0).concat(), lab.run("train spike -o model", 0).concat()] {
        assert!(text.contains("0.csv (frame 6, channel toe: 3.4e38)") && !text.contains("dead"), "{text}");
    }
}

#[test]
fn a_blip_sets_no_scale() {
    let lab = lab(&["nearly_constant_TRAIN.ts", "nearly_constant_TEST.ts"]);
    for preset in ["fast", "full"] {
        let (accuracy, warnings) =
            evaluate(&lab, &format!("nearly_constant_TRAIN.ts --test nearly_constant_TEST.ts --preset {preset}"));
        assert!(
            accuracy >= 0.95 && warnings.contains("outside the range of the training data"),
            "{accuracy} {warnings}"
        );
    }
    lab.run("train nearly_constant_TRAIN.ts -o model", 0);
    assert!(lab.run("predict model nearly_constant_TEST.ts", 0)[1].contains("outside the range"));
}

#[test]
fn negated_quaternions_are_the_same_rotations() {
    let lab = lab(&["quaternions", "motive_quaternion_sign"]);
    assert_eq!(evaluate(&lab, "quaternions/train --test quaternions/negated --method dtw-knn").0, 1.0);
    lab.run("distances motive_quaternion_sign -o d.npy", 0);
    let array = fs::read(lab.path("d.npy")).unwrap();
    let values = array.splitn(2, |&byte| byte == b'\n').nth(1).unwrap();
    assert!(!values.is_empty() && values.iter().all(|&byte| byte == 0));
}

#[test]
fn a_gyroscope_is_not_taken_for_an_accelerometer() {
    let lab = lab(&["sensor_prefix"]);
    lab.run("train sensor_prefix/train -o model", 0);
    assert!(lab.run("predict model sensor_prefix/gyro.csv", 1).concat().contains("lacks acc:x"));
    assert!(lab.run("predict model sensor_prefix/both.csv", 0)[0].contains("slow"));
}

#[test]
fn the_leading_channel_is_the_column_that_differs_or_is_called_forward() {
    let lab = lab(&["axes"]);
    let explanation = lab.json("explain axes --positions * --folds 4");
    let relevance = |channel: &&Value| (1e9 * channel["relevance"].as_f64().unwrap()) as u64;
    // The centre is the mean of the joints, so it copies the only one that moves.
    let joints = explanation["channels"].as_array().unwrap().iter().filter(|channel| channel["joint"] != "centre");
    assert_eq!(joints.max_by_key(relevance).unwrap()["name"], "Hand_y");
    let turned = lab.json("explain axes --positions * --folds 4 --preset full --include Hand");
    assert_eq!(each(&turned["channels"], "name").as_array().unwrap().len(), 3);
    assert!(turned["preparation"].to_string().contains("x is forward"));
}

#[test]
fn a_dropout_is_a_gap() {
    let lab = lab(&["dropout.csv"]);
    assert!(lab.run("inspect dropout.csv", 0).concat().contains("(1.96 s after frame 4)"));
    assert_eq!(lab.json("inspect dropout.csv")["gaps"], json!({"recordings": 1, "values": 196, "longest": 196}));
}
