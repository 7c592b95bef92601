//! Settings as a file, and selections that score what `train` would save.

use std::fs;

use crate::support::*;

#[test]
fn saved_settings_repeat_a_run_and_options_override_them() {
    let lab = Lab::new();
    let options = "--preset paper --k 2 --band 15% --exclude neck --effective-dims 90% --seed 4 --views z-score";
    let first = lab.json(&format!("train data -o a.model {options} --save-settings run.json"));
    // As Notepad would save it.
    lab.write("run.json", format!("\u{feff}{}", lab.read("run.json").replace('\n', "\r\n")));
    assert_eq!(lab.json("train data -o b.model --settings run.json"), first);
    assert_eq!(fs::read(lab.path("a.model")).unwrap(), fs::read(lab.path("b.model")).unwrap());

    let mut expected = first["params"].clone();
    expected["k"] = 5.into();
    assert_eq!(lab.json("evaluate data --folds 2 --settings run.json --k 5")["params"], expected);

    let compare = "evaluate data --folds 2 --method dtw-lmnn,dtw-knn";
    let first = lab.json(&format!("{compare} --save-settings both.json"));
    assert_eq!(lab.json(&format!("{compare} --settings both.json")), first);
    assert_eq!(lab.json("train data -o c.model --settings both.json --rank 3")["settings"]["rank"], 3);

    lab.write("wrong.json", "{\n\"kk\": 1}");
    let [_, error] = lab.run("train data -o c.model --settings wrong.json", 1);
    assert!(["wrong.json", "`kk`", "line 2"].iter().all(|part| error.contains(part)), "{error}");
}

#[test]
fn a_saved_rejection_share_holds_until_predict_sets_another() {
    let lab = Lab::new();
    lab.write("odd.csv", recording(0.2, 3).replace(",0.", ",90."));
    lab.run("train data -o a.model --reject 0.1", 0);
    assert!(lab.json("predict a.model odd.csv")["predictions"][0]["label"].is_null());
    assert!(lab.json("predict a.model odd.csv --reject 0")["predictions"][0]["label"].is_string());
}

#[test]
fn a_dropped_channel_no_longer_steers_the_path() {
    let lab = Lab::empty();
    for name in ["select_TRAIN.ts", "select_TEST.ts"] {
        lab.write(name, fs::read(format!("{}/../../fixtures/cases/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap());
    }
    let score = |options: &str| {
        let found = lab.json(&format!("evaluate select_TRAIN.ts --test select_TEST.ts --preset full {options}"));
        found["methods"][0]["accuracy"].as_f64().unwrap()
    };
    assert_eq!((score("--select dim_1"), score("--include dim_1")), (18.0 / 40.0, 18.0 / 40.0));
}
