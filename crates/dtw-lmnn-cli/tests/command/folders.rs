//! How the files of a folder form recordings.

use dtw_lmnn::io::read;
use serde_json::{Value, json};

use crate::arrays::{noise, npy};
use crate::support::{Lab, assert_says, each, fixtures, recording, run_in};

/// The number of recordings, of channels and of frames at the most, from `inspect`.
pub(crate) fn sizes(found: &Value) -> Value {
    json!([found["samples"], found["channels"].as_array().unwrap().len(), found["frames"]["max"]])
}

/// Each skipped file's path, and the reason.
pub(crate) fn skipped(found: &Value) -> Value {
    let files = found["files"].as_array().unwrap().iter().filter(|file| file["role"] == "skipped");
    Value::Object(files.map(|file| (file["path"].as_str().unwrap().into(), file["reason"].clone())).collect())
}

#[test]
fn frames_and_sensors_in_files_of_their_own_are_joined() {
    for (data, expected, rates) in [
        ("frame_files", [12, 12, 12], json!([])),
        ("unit_serial_in_name", [8, 4, 12], json!([100.0])),
        ("unit_serial_in_name --format csv", [8, 4, 12], json!([100.0])),
        ("sensor_and_rate_in_name --pattern {group}-{label}-*", [8, 4, 25], json!([25.0])),
    ] {
        let (found, said) = run_in("files", &format!("inspect {data}"), 0);
        assert_eq!((sizes(&found), &found["frame_rates"]), (json!(expected), &rates), "{data}");
        assert_says(&said, &format!("(joined into {})", expected[0]));
    }
    // Every value of this case rises from frame to frame.
    let takes = read(fixtures().join("files/frame_files")).unwrap();
    assert!(takes[0].name().ends_with("hello/0") && takes[0].channel_values(0).unwrap().is_sorted());
    let accuracy = run_in("files", "evaluate frame_files --folds 3", 0).0["methods"][0]["accuracy"].take();
    assert!(accuracy.as_f64().unwrap() < 0.8, "{accuracy}");
}

/// A value of a pose that moves a little in each frame.
fn pose(take: usize, frame: usize, at: usize) -> f64 {
    noise(100 * take + at) + 0.05 * (0.3 * frame as f64 + at as f64).sin()
}

#[test]
fn a_frame_may_be_a_list_or_a_table_of_points_under_any_numbered_name() {
    let values = |take, frame| (0..18).map(move |at| pose(take, frame, at));
    let rows = |take, frame, width| {
        let cells: Vec<String> = values(take, frame).map(|value| value.to_string()).collect();
        cells.chunks(width).map(|row| row.join(",") + "\n").collect::<String>()
    };
    type Write<'a> = &'a dyn Fn(usize, usize) -> Vec<u8>;
    let layouts: [(&str, &str, Write); 6] = [
        ("T/frame_F_cam1.npy", "dim_1", &|take, frame| npy(&[18], values(take, frame))),
        ("clipT_F.npy", "dim_1", &|take, frame| npy(&[1, 18], values(take, frame))),
        ("T/F.npy", "point_0.y", &|take, frame| npy(&[6, 3], values(take, frame))),
        ("T/F.txt", "dim_1", &|take, frame| rows(take, frame, 1).into()),
        ("T/F.csv", "dim_1", &|take, frame| rows(take, frame, 18).into()),
        ("T/F.csv", "point_0.y", &|take, frame| format!("x,y,z\n{}", rows(take, frame, 3)).into()),
    ];
    for (name, second, write) in layouts {
        let lab = Lab::empty();
        for (take, frame) in (0..8).flat_map(|take| (0..12).map(move |frame| (take, frame))) {
            let name = name.replace('T', &take.to_string()).replace('F', &frame.to_string());
            if (take, frame) != (0, 4) {
                lab.write(&format!("data/{}/{name}", ["a", "b"][take / 4]), write(take, frame));
            }
        }
        let takes = read(lab.path("data")).unwrap();
        assert_eq!((takes.len(), takes[0].channels()[1].name(), takes[7].label()), (8, second, Some("b")), "{name}");
        let moved = takes[0].channel_values(1).unwrap();
        assert!(moved[4].is_nan() && moved[2] == pose(0, 2, 1) && moved[11] == pose(0, 11, 1), "{name}: {moved:?}");
    }
}

#[test]
fn numbered_series_stay_recordings_and_a_doubt_is_put_to_the_user() {
    let (lab, files) = (Lab::empty(), || (0..12).map(|at| (["a", "b"][at % 2], at, at / 2)));
    for (class, at, number) in files() {
        let wave = (0..30).map(|frame| (0.2 * f64::from(frame) + noise(at)).sin());
        lab.write(&format!("waves/{class}/s1/{number}.npy"), npy(&[30], wave));
        lab.write(&format!("noise/{class}/s1/{number}.npy"), npy(&[30], (0..30).map(|frame| noise(30 * at + frame))));
    }
    assert_eq!(sizes(&lab.json("inspect waves")), json!([12, 1, 30]));
    assert_says(&lab.run("inspect noise", 1)[1], "for frames, use --join always, and else --join never");
    assert_eq!(sizes(&lab.json("inspect noise --join always")), json!([2, 30, 6]));
    assert_eq!(sizes(&lab.json("inspect noise --join never")), json!([12, 1, 30]));
}

#[test]
fn a_model_of_frames_takes_one_folder_of_them() {
    let lab = Lab::empty();
    let data = fixtures().join("files/frame_files");
    lab.run(&format!("train {} -o m", data.display()), 0);
    let found = lab.json(&format!("predict m {}", data.join("hello/3").display()));
    assert_eq!(each(&found["predictions"], "label"), json!(["hello"]));
}

#[test]
fn devices_are_told_from_trials_by_their_names_and_clocks() {
    let file = |start: f64, frames: u32| {
        let row = |frame| format!("{:.1},{}\n", start + f64::from(frame) / 10.0, noise(frame as usize));
        format!("time,x\n{}", (0..frames).map(row).collect::<String>())
    };
    let (now, later) = (1.7e9, 1.7e9 + 60.0);
    for (names, starts, frames, expected) in [
        (["t1_imu1", "t1_imu2", "t2_imu1", "t2_imu2"], [0.0; 4], [20, 20, 30, 30], [2, 2]),
        (
            ["1_D422CD01_0930", "2_D422CD02_0931", "1_D422CD01_1100", "2_D422CD02_1101"],
            [now, now, later, later],
            [20; 4],
            [2, 2],
        ),
        (["acc_10-00-01", "gyro_10-00-02", "acc_10-01-01", "gyro_10-01-02"], [now, now, later, later], [20; 4], [2, 2]),
        // People with random ids, days, and trials on two devices in turn.
        (["3fa9c2d1_1", "77ab01ff_1", "3fa9c2d1_2", "77ab01ff_2"], [0.0; 4], [20; 4], [4, 1]),
        (["20240101_1", "20240102_1", "20240101_2", "20240102_2"], [0.0; 4], [20; 4], [4, 1]),
        (
            ["D422CD01_1", "D422CD02_1", "D422CD01_2", "D422CD02_2"],
            [now, later, now + 9.0, later + 9.0],
            [20; 4],
            [4, 1],
        ),
    ] {
        let lab = Lab::empty();
        (0..4).for_each(|at| lab.write(&format!("hop/{}.csv", names[at]), file(starts[at], frames[at])));
        let takes = read(lab.path("")).unwrap();
        assert_eq!([takes.len(), takes[0].channels().len()], expected, "{names:?}");
        assert!(takes.iter().all(|take| take.channels() == takes[0].channels()), "{names:?}");
    }
}

#[test]
fn every_file_is_read_or_counted_with_the_reason() {
    assert_eq!(run_in("files/silent_skip", "inspect data", 0).0["samples"], 8);
    let lab = Lab::new();
    let reasons = json!({
        "data/.DS_Store": "hidden", "data/README.md": "note", "data/subjects.csv": "outside_classes",
        "data/fast/clip.mp4": "unknown_format", "data/fast/log.txt": "unlike", "data/fast/s0_0.txt": "twin",
        "data/fast/setup.json": "unknown_format", "data/slow/trial_labels.csv": "note",
    });
    reasons.as_object().unwrap().keys().for_each(|path| lab.write(path, "age\n30\n"));
    lab.write("data/slow/late.txt", recording(0.2, 1));
    let found = lab.json("inspect data");
    assert_eq!((&found["samples"], skipped(&found)), (&json!(25), reasons));
    let said = &lab.run("train data -o m", 0)[1];
    assert_says(said, "read: 33 files: 25 of recordings, 8 skipped");
    assert_says(said, "read: 1 skipped, as it does not have the recordings' channels: data/fast/log.txt");
}

#[test]
fn the_parts_of_a_data_set_are_not_classes() {
    let (_, said) = run_in("answers/split_folders", "evaluate data --folds 4", 1);
    assert_says(&said, "give data/train as the data, and to evaluate, add --test data/test");
    run_in("answers/split_folders", "evaluate data/train --test data/test", 0);
    assert_says(&said, "if they are classes, use --pattern '{label}/*/*'");
    let classes = |line| run_in("answers/split_folders", line, 0).0["classes"].take();
    assert_eq!(classes("inspect data --pattern {label}/*/*"), json!({"test": 8, "train": 8}));
    assert_eq!(classes("inspect data"), json!({"fast": 8, "slow": 8}));

    for (tops, status) in
        [(["Training_Set", "TestSet"], 1), (["train", "val"], 1), (["bus", "train"], 0), (["control", "test"], 0)]
    {
        let lab = Lab::new();
        std::fs::rename(lab.path("data/slow"), lab.path("data").join(tops[0])).unwrap();
        std::fs::rename(lab.path("data/fast"), lab.path("data").join(tops[1])).unwrap();
        assert_eq!(lab.run("train data -o m", status)[1].contains("--test"), status == 1);
    }
}

#[test]
fn people_are_not_taken_for_classes() {
    let lab = Lab::empty();
    for (at, (class, pace)) in [("slow", 0.2), ("fast", 0.6)].into_iter().cycle().take(12).enumerate() {
        let file = recording(pace, at as u32);
        lab.write(&format!("people/{}/{class}/{at}.csv", ["anna", "bo", "cy"][at / 4]), &file);
        lab.write(&format!("classes/{class}/s{}/{at}.csv", at / 4), &file);
    }
    assert_says(&lab.run("train people -o m", 1)[1], "and for theirs, --pattern '{group}/{label}/*'");
    assert_says(&lab.run("train classes -o m", 0)[1], "if those are people, use --pattern '{label}/{group}/*'");
    for line in ["people --pattern {group}/{label}/*", "classes --pattern {label}/{group}/*"] {
        let found = lab.json(&format!("inspect {line}"));
        assert_eq!(
            (&found["classes"], found["groups"].as_object().unwrap().len()),
            (&json!({"fast": 6, "slow": 6}), 3)
        );
    }
}

#[test]
fn nothing_is_learned_from_angles_about_different_axes() {
    assert_says(&run_in("cases", "evaluate asf_axis", 1).1, "export all trials with one skeleton's axes");
}
