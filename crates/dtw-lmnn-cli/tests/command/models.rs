//! What a model file holds, and the cases in `fixtures/models`.

use serde_json::json;

use crate::support::{Lab, assert_says, each};

#[test]
fn inspect_says_what_a_model_holds_and_what_needs_more_names_the_option() {
    let lab = Lab::new();
    for (options, kind, held) in
        [("", "templates", 0), (" --keep-examples", "templates", 24), (" --preset full", "examples", 24)]
    {
        let said = &lab.run(&format!("train data -o m{options}"), 0)[1];
        assert_eq!(said.contains("holds its 24 training samples, by number"), kind == "examples");
        let found = &lab.json("inspect m")["model"];
        assert_eq!(json!([found["kind"], found["format"], found["recordings_held"]]), json!([kind, 3, held]));
        assert_eq!(
            [&found["classes"], &found["channels"]],
            [&json!(["fast", "slow"]), &json!(["wrist", "knee", "neck"])]
        );
    }
    lab.run("train data -o m", 0);
    for line in ["search m new", "search m --matrix all.csv", "remove m data/slow/s0_0.csv -o n"] {
        assert_says(&lab.run(line, 1)[1], "--keep-examples");
    }
    assert_eq!(lab.json("embed m new -o map.csv")["rows"][0], "fast, template 1");
}

#[test]
fn other_units_are_unknown_and_the_reason_names_the_size() {
    let lab = Lab::copy_of("models/units");
    lab.run("train data -o m", 0);
    let found = lab.json("predict m fast_in_g.csv big_times_1000.csv")["predictions"].take();
    assert_eq!(each(&found, "label"), json!([null, null]));
    assert_says(found[0]["reason"].as_str().unwrap(), "times smaller");
    assert_says(&lab.run("predict m big_times_1000.csv", 0)[0], "unknown\tthe size of these channels");
    assert!(lab.json("predict m fast_in_g.csv --reject 0")["predictions"][0]["label"].is_string());
}

#[test]
fn new_subjects_are_not_turned_away_for_want_of_groups() {
    let lab = Lab::copy_of("models/reject_no_groups");
    for options in ["", " --pattern {group}_*"] {
        lab.run(&format!("train train -o m{options}"), 0);
        let labels = each(&lab.json("predict m new --reject 0.05")["predictions"], "label");
        assert!(labels.as_array().unwrap().iter().filter(|label| label.is_null()).count() <= 5, "{options}: {labels}");
    }
}
