//! Data on which a careless test or split gives a wrong answer.

use serde_json::{Value, json};

use crate::support::{Lab, assert_says, each, recording, run_in};

fn run(case: &str, line: &str) -> Value {
    run_in(&format!("answers/{case}"), line, 0).0
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn one_subject_with_both_classes_hides_no_effect_and_makes_none() {
    let spans = |study: &str| {
        let found = run("one_mixed_subject", &format!("explain {study}.npz --folds 4"));
        let own = |channel: &Value| json!([each(&channel["when"], "from"), each(&channel["when"], "to")]);
        Vec::from_iter(found["channels"].as_array().unwrap().iter().map(own))
    };
    let pure = spans("effect_pure");
    assert!(pure.iter().any(|channel| channel[0] != json!([])));
    assert_eq!(spans("effect_mixed"), pure);
    for study in ["null_pure", "null_mixed"] {
        assert_eq!(run("one_mixed_subject", &format!("evaluate {study}.npz"))["methods"][0]["beats_chance"], false);
    }
}

#[test]
fn two_spellings_are_one_person() {
    let found = run("group_case", "evaluate data --pattern {group}_*");
    assert_eq!((&found["groups"], &found["methods"][0]["beats_chance"]), (&json!(12), &json!(false)));
    let found = run("group_case", "evaluate data --pattern {group}_* --classifier kernel-ridge");
    assert_eq!((&found["groups"], number(&found["methods"][0]["accuracy"])), (&json!(12), 28.0 / 48.0));
    assert_eq!(run("group_case", "inspect data --pattern {group}_*")["groups"]["P1"], 4);
}

#[test]
fn copies_stay_in_one_fold() {
    let score = &run("duplicates", "evaluate data")["methods"][0];
    assert!(number(&score["accuracy"]) < 0.7 && score["beats_chance"] == false, "{}", score["accuracy"]);
    let fold_of = |name: String| {
        let own = score["predictions"]
            .as_array()
            .unwrap()
            .iter()
            .find(|one| one["sample"].as_str().unwrap().ends_with(&name));
        own.unwrap()["fold"].clone()
    };
    assert!((0..10).all(|take| fold_of(format!("t{take}.csv")) == fold_of(format!("t{take} (1).csv"))));
}

#[test]
fn a_test_set_is_scored_without_the_copies_of_training_recordings() {
    let lab = Lab::new();
    lab.write("test/slow/seen.csv", lab.read("data/slow/s1_1.csv"));
    assert_says(&lab.run("evaluate data --test test", 1)[1], "every test sample is a copy of a training sample");
    lab.write("test/fast/new.csv", recording(0.61, 20));
    let found = lab.json("evaluate data --test test");
    assert_eq!(found["methods"][0]["predictions"].as_array().unwrap().len(), 1);
}

#[test]
fn equal_rows_are_copies_unless_the_columns_have_few_values() {
    let lab = Lab::empty();
    let table = |row: fn(u32) -> String| format!("a,b,label\n{}", String::from_iter((0..120).map(row)));
    let noise = |at: u32| {
        format!("{:.4},{:.4},c{}\n", f64::from(at % 40).powi(3).sin(), f64::from(at % 40).powi(4).sin(), at % 2)
    };
    lab.write("thrice.csv", table(noise));
    assert_eq!(lab.json("evaluate thrice.csv --method knn --k 1")["methods"][0]["beats_chance"], false);
    lab.write("codes.csv", table(|at| format!("{},{},c{}\n", at % 2, at / 2 % 2, (at + at / 2) % 2)));
    assert_eq!(lab.json("evaluate codes.csv --method knn")["methods"][0]["accuracy"], 1.0);
}

#[test]
fn methods_are_compared_by_exact_tests() {
    for (case, data, exact) in [("p_zero", "t.csv", 0.25), ("p_mcnemar", "train.csv --test test.csv", 0.125)] {
        let second = &run(case, &format!("evaluate {data} --method lmnn,knn"))["methods"][1];
        assert_eq!([&second["p_value"], &second["p_value_corrected"]].map(number), [exact; 2], "{case}");
    }
}

#[test]
fn a_fixed_test_set_counts_its_subjects() {
    let lab = Lab::empty();
    // Only `a` tells the class, and `b` is large noise, which misleads plain nearest neighbours.
    let row = |at: u32| {
        format!(
            "s{},{:.4},{:.2},c{}\n",
            at / 40,
            f64::from(at % 2) + 0.1 * f64::from(at).sin(),
            900.0 * f64::from(at * at).sin(),
            at % 2
        )
    };
    lab.write("train.csv", format!("subject,a,b,label\n{}", String::from_iter((0..80).map(row))));
    lab.write("test.csv", format!("subject,a,b,label\n{}", String::from_iter((80..200).map(row))));
    let found = lab.json("evaluate train.csv --test test.csv --group subject --method lmnn,knn");
    assert_eq!(found["methods"][1]["p_value_corrected"], 0.25);
}

#[test]
fn only_the_unusual_class_is_set_apart() {
    let classes = &run("one_against_rest", "explain d.npz --folds 3")["movement"]["classes"];
    assert_eq!(
        (each(classes, "class"), each(classes, "significant")),
        (json!(["a", "b", "c"]), json!([false, false, true]))
    );
}

#[test]
fn one_corrupt_stretch_does_not_set_the_scale_of_the_rest() {
    assert_eq!(run("corrupt_size", "evaluate data")["methods"][0]["accuracy"], 1.0);
}

#[test]
fn a_recording_that_is_wild_for_long_is_left_out_unless_its_class_is_like_that() {
    let lab = Lab::new();
    let wild = |take: u32| {
        let loud = |row: &str| format!("{}e4,{}\n", row.rsplit_once(',').unwrap().0, row.rsplit_once(',').unwrap().1);
        format!("wrist,knee,neck\n{}", String::from_iter(recording(0.2, take).lines().skip(1).map(loud)))
    };
    lab.write("data/slow/wild.csv", wild(30));
    let found = lab.json("evaluate data");
    assert_eq!((&found["samples"], &found["methods"][0]["accuracy"]), (&json!(24), &json!(1.0)));
    assert_says(
        &lab.run("train data -o m.model", 0)[1],
        "would set the scale of the rest: data/slow/wild.csv (frame 1, channel knee",
    );

    std::fs::remove_file(lab.path("data/slow/wild.csv")).unwrap();
    (30..32).for_each(|take| lab.write(&format!("data/loud/{take}.csv"), wild(take)));
    assert_eq!(lab.json("evaluate data")["samples"], 26);
}

#[test]
fn a_column_of_noise_in_small_units_does_not_lead_a_table() {
    let lab = Lab::empty();
    let noise = |row: usize, step: f64| (row as f64 * step).sin();
    let row = |at: usize| format!("{},{},c{}\n", (at % 2) as f64 + 0.6 * noise(at, 1.7), 1e-4 * noise(at, 4.3), at % 2);
    lab.write("t.csv", format!("signal,noise,label\n{}", String::from_iter((0..80).map(row))));
    let found = lab.json("explain t.csv --folds 4");
    let relevance = |at: usize| found["channels"][at]["relevance"].as_f64().unwrap();
    assert!(relevance(0) == 1.0 && relevance(1) < 0.3, "{found}");
}

#[test]
fn one_wild_row_does_not_set_the_scale_of_a_table() {
    let lab = Lab::empty();
    let row = |at: u32| {
        let signal = f64::from(at % 2) + 0.2 * f64::from(at).sin();
        format!("{},{},c{}\n", if at == 7 { 32767.0 } else { signal }, f64::from(at * at).sin(), at % 2)
    };
    lab.write("t.csv", format!("signal,noise,label\n{}", String::from_iter((0..60).map(row))));
    let found = lab.json("evaluate t.csv");
    assert_eq!((&found["samples"], &found["methods"][0]["accuracy"]), (&json!(59), &json!(1.0)));
    assert_says(&lab.run("train t.csv -o m", 0)[1], "t.csv:8 (signal: 32767)");
}

#[test]
fn patients_are_not_tested_on_themselves_unless_that_is_asked_for() {
    let lab = Lab::empty();
    for take in 0..12 {
        let (part, class) = (["train", "test"][take as usize / 8], take % 2);
        lab.write(&format!("{part}/c{class}/s{}_{take}.csv", take % 4), recording(0.2, take));
    }
    let line = "evaluate train --test test --pattern {group}_*";
    assert_says(&lab.run(line, 1)[1], "knowing the person gives the class away");
    lab.run(&format!("{line} --mix-groups"), 0);
}

#[test]
fn a_number_that_runs_on_with_repeats_is_no_feature_unless_it_is_named_as_one() {
    let lab = Lab::empty();
    let row = |at: u32| format!("{},{:.4},c{}\n", at / 3, f64::from(at * at).sin(), at / 30);
    lab.write("t.csv", format!("visit,noise,label\n{}", String::from_iter((0..60).map(row))));
    assert_says(&lab.run("evaluate t.csv", 1)[1], "visit");
    assert_eq!(lab.json("inspect t.csv --role visit=ignored")["channels"], json!(["noise"]));
}
