//! Small imitations of real exports, in `fixtures/cases`, and the result that each must give.

use serde_json::{Value, json};

use crate::support::{Lab, assert_says, each, fixtures, run_in};

fn run(line: &str) -> (Value, String) {
    run_in("cases", line, 0)
}

#[test]
fn each_export_gives_its_recordings_channels_and_rate() {
    let shimmer =
        |names: &[&str]| names.iter().map(|name| format!("Unit_1A2B_{name}_CAL")).collect::<Vec<_>>().join("|");
    let sensors = "Accelerometer.z|Accelerometer.y|Accelerometer.x|Gyroscope.z|Gyroscope.y|Gyroscope.x";
    let markers = "Knee.x|Knee.y|Knee.z|Heel.x|Heel.y|Heel.z";
    let windows = "windows.txt --labels windows_y.txt";
    for (data, samples, frames, channels, rate) in [
        ("timestamps.csv", 1, 6, "x|y|z", Some(4.0)),
        ("shimmer.csv", 1, 6, &shimmer(&["Accel_X", "Accel_Y"]), Some(50.0)),
        ("shimmer_units.csv", 1, 3, &shimmer(&["Accel_X", "Range", "Skin", "Mag_X"]), Some(50.0)),
        ("dlc.csv", 1, 6, "nose.x|nose.y|tail.x|tail.y", None),
        ("dlc_multi.csv", 1, 6, "m1.nose.x|m1.nose.y|m2.nose.x|m2.nose.y", None),
        ("multiindex.csv", 4, 3, "x|y", None),
        ("repeated_time.csv", 2, 20, "ax", None),
        ("repeated_time.csv --time-unit ms", 2, 20, "ax", Some(100.0)),
        ("late_sample.csv", 1, 40, "x|y", Some(100.0)),
        ("jitter.csv", 1, 50, "ax", Some(100.0)),
        ("empty_time.csv", 1, 5, "x|y", Some(50.0)),
        ("dot.csv", 1, 6, "Acc_X|Acc_Y|Acc_Z", Some(60.0)),
        ("iso_time.csv", 1, 6, "x (g)", Some(12.5)),
        ("two_sensors", 4, 6, sensors, Some(100.0)),
        ("phone_export", 4, 6, "ax (m/s^2)|ay (m/s^2)", Some(100.0)),
        ("flat_with_subfolder --pattern {group}-{label}-*", 4, 6, "x", Some(100.0)),
        ("label_runs.csv", 3, 3, "ax", Some(10.0)),
        ("wisdm_head.csv", 4, 4, "x|y|z", Some(20.0)),
        ("wisdm.txt --label 2 --group 1 --id 1,2", 4, 4, "dim_1|dim_2|dim_3", Some(20.0)),
        ("wisdm.txt --names user,activity,time,x,y,z", 4, 4, "x|y|z", Some(20.0)),
        ("text_id.csv", 1, 5, "ax", None),
        ("total_row.csv", 2, 2, "x", Some(50.0)),
        ("table_a.csv table_b.csv", 8, 1, "width|height", None),
        ("table_remarks.csv", 4, 1, "width|height", None),
        (windows, 8, 10, "dim_0", None),
        ("keras_order.npy --frames-first --names a,b,c", 8, 40, "a|b|c", None),
        ("angles.mot", 1, 6, "hip_r|knee_r", Some(100.0)),
        ("unnamed.trc", 1, 6, "point_0.x|point_0.y|point_0.z|point_1.x|point_1.y|point_1.z", Some(100.0)),
        ("qualisys_7_events.tsv", 1, 30, markers, Some(100.0)),
        ("qualisys_frequency_ext.tsv", 1, 30, markers, Some(100.0)),
        ("c3d_latin1_labels.c3d", 1, 5, "KnäV.x|KnäV.y|KnäV.z|TåV.x|TåV.y|TåV.z|TöV.x|TöV.y|TöV.z", Some(100.0)),
    ] {
        let found = run(&format!("inspect {data}")).0;
        let found = json!([found["samples"], found["frames"]["max"], found["channels"], found["frame_rates"]]);
        assert_eq!(
            found,
            json!([samples, frames, Vec::from_iter(channels.split('|')), Vec::from_iter(rate)]),
            "{data}"
        );
    }
}

#[test]
fn labels_and_units_are_found() {
    let tags = |data: &str| {
        let all = dtw_lmnn::read(fixtures().join("cases").join(data)).unwrap();
        all.iter().map(|one| [one.group(), one.label()].map(Option::unwrap_or_default).concat()).collect::<Vec<_>>()
    };
    assert_eq!(tags("label_runs.csv"), ["sit", "walk", "sit"]);
    assert_eq!(tags("wisdm_head.csv"), ["3Stroll", "3Hop", "8Stroll", "8Hop"]);
    assert_eq!(tags("two_sensors"), ["hop", "hop", "sit", "sit"]);
    assert_eq!(tags("total_row.csv"), ["nhop", "nsit"]);
    for (data, unit) in [("angles.mot", "degrees"), ("qualisys_7_events.tsv", "mm"), ("c3d_unit_mete.c3d", "m")] {
        assert_eq!(run(&format!("inspect {data}")).0["units"], json!([unit]));
    }
    let takes = dtw_lmnn::io::Reader::default().read_takes(fixtures().join("cases/repeated_time.csv")).unwrap();
    assert_eq!(takes.iter().map(|take| (take.recording().frames(), take.spans().len())).collect::<Vec<_>>(), [(40, 2)]);
    let head = &dtw_lmnn::read(fixtures().join("cases/c3d_analog_count.c3d")).unwrap()[0];
    assert_eq!(head.values()[..40], Vec::from_iter((10..50).map(f64::from)));
}

#[test]
fn what_is_guessed_or_left_out_is_said() {
    for (data, expected) in [
        ("clock_leak", "read: 12 recordings of 1 channel"),
        ("clock_leak", "\"Unit_Timestamp_Unix_CAL\" ticks like a clock, and is set aside (the first of 12 like it)"),
        ("table_a.csv table_b.csv", "read: a table of 8 rows"),
        (
            "repeated_time.csv",
            "no frame rate, as its clock \"timestamp\" states no unit; name the unit with --time-unit",
        ),
        ("text_id.csv", "column 1 (\"session_id\") holds text, and is left out"),
        ("table_remarks.csv", "column 4 (\"remarks\") holds text, and is left out"),
        ("total_row.csv", "line 6 on (\"Total\")"),
        ("dropout.csv", "dropout.csv (1.96 s after frame 4)"),
        ("asf_axis", "the axis line of \"arm\" differs"),
        ("angles.mot --labels windows_y.txt", "an option had no effect; --labels"),
    ] {
        assert_says(&run(&format!("inspect {data}")).1, expected);
    }
    assert_says(&run_in("cases", "inspect keras_order.npy", 1).1, "use --frames-first");
    assert_says(&run_in("cases", "inspect npy_rows/X_test.npy", 1).1, "if a series, --series-rows");
    let said = run("inspect iso_time.csv --pattern {label}_*").1;
    assert!(!said.contains("warning: iso_time.csv"), "{said}");
}

#[test]
fn a_refusal_names_the_cause_or_the_option_that_works() {
    let lab = Lab::empty();
    let train = |data: &str, status| run_in("cases", &format!("train {data} -o {}", lab.path("m").display()), status);
    assert!(train("regress.ts", 0).0.get("reach").is_some());
    assert_says(&run_in("cases", "inspect wronghead.ts", 1).1, "the header says \"@univariate true\"");
    assert_says(&train("label_first.csv", 1).1, "--label 1");
    assert_eq!(train("label_first.csv --label 1", 0).0["classes"], json!(["0", "1"]));
    assert_eq!(train("table_remarks.csv", 0).0["samples"], 4);
}

#[test]
fn a_clock_neither_gives_the_class_away_nor_drowns_the_sensors() {
    let accuracy =
        |data: &str| run(&format!("evaluate {data} --folds 3 --method dtw-lmnn")).0["methods"][0]["accuracy"].as_f64();
    assert!(accuracy("clock_leak").unwrap() <= 0.75);
    assert!(accuracy("nanoseconds").unwrap() >= 0.9);
    let lab = Lab::empty();
    let train = |options| run(&format!("train nanoseconds {options} -o {}", lab.path("m").display()));
    let (kept, said) = train("--include * --include ts");
    assert!(!said.contains("set aside") && train("--include *").1.contains("set aside"), "{said}");
    assert_eq!(each(&kept["channels"], "name"), json!(["ax", "ay", "ts"]));
}

#[test]
fn one_motion_in_two_units_or_rotation_orders_is_at_no_distance_from_itself() {
    let lab = Lab::empty();
    for data in ["motive_order", "mot_units"] {
        run(&format!("distances {data} -o {}", lab.path("d.npy").display()));
        let distances = dtw_lmnn::read(lab.path("d.npy")).unwrap();
        let largest = distances.iter().flat_map(|row| row.values()).copied().reduce(f64::max).unwrap();
        assert!(largest < 1e-3, "{data}: {largest}");
    }
}

#[test]
fn a_point_of_low_confidence_is_filled() {
    let lab = Lab::empty();
    let (found, said) = run_in("released", &format!("train animals -o {}", lab.path("m").display()), 0);
    assert_says(&said, "are read as gaps");
    assert_eq!(each(&found["channels"], "name"), json!(["m1.nose.x", "m1.nose.y", "m2.nose.x", "m2.nose.y"]));
}

#[test]
fn new_rows_are_read_as_the_training_rows_were() {
    let lab = Lab::empty();
    let model = lab.path("m").display().to_string();
    for (training, new) in
        [("npy_rows/X_train.npy", "npy_rows/X_test.npy"), ("windows.txt --labels windows_y.txt", "windows.txt")]
    {
        run(&format!("train {training} -o {model}"));
        assert_eq!(run(&format!("predict {model} {new}")).0["predictions"].as_array().unwrap().len(), 8);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn classes_whose_names_are_not_text_are_refused_and_pipes_are_passed_over() {
    use std::{ffi::OsStr, fs, os::unix::ffi::OsStrExt};
    let lab = Lab::new();
    assert!(std::process::Command::new("mkfifo").arg(lab.path("data/slow/live.csv")).status().unwrap().success());
    assert_eq!(lab.json("inspect data")["samples"], 24);
    for (class, name) in [("slow", b"M\xfcller"), ("fast", b"M\xf6ller")] {
        fs::rename(lab.path("data").join(class), lab.path("data").join(OsStr::from_bytes(name))).unwrap();
    }
    assert_says(&lab.run("train data -o m", 1)[1], "is not UTF-8 text");
}

#[test]
fn a_released_model_predicts_its_training_files_as_it_did() {
    let cases = ["clock_leak", "nanoseconds", "two_sensors"].map(|name| ("cases", name));
    for (folder, name) in
        cases.into_iter().chain(["animals", "units", "headerless", "phases"].map(|name| ("released", name)))
    {
        let now = run_in("", &format!("predict released/{name}.model {folder}/{name}"), 0).0["predictions"].take();
        let then: Value =
            serde_json::from_slice(&std::fs::read(fixtures().join(format!("released/{name}.json"))).unwrap()).unwrap();
        assert_eq!(each(&now, "label"), each(&then, "label"), "{name}");
        for (now, then) in now.as_array().unwrap().iter().zip(then.as_array().unwrap()) {
            for (class, score) in then["scores"].as_object().unwrap() {
                let change = now["scores"][class].as_f64().unwrap() - score.as_f64().unwrap();
                assert!(change.abs() < 1e-6, "{}: {change}", then["sample"]);
            }
        }
    }
}

#[test]
fn a_small_file_that_unpacks_to_too_much_is_refused() {
    use std::io::Write;
    let (lab, mut member) = (Lab::empty(), flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default()));
    member.write_all(&vec![b'1'; 1 << 20]).unwrap();
    lab.write("a.csv.gz", member.finish().unwrap().repeat(2000));
    assert_says(&lab.run("inspect a.csv.gz", 1)[1], "unpacks to 512 MiB or more");
}
