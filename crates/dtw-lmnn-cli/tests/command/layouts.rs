//! The layouts of single tables in `fixtures/files`, and the result that each must give.

use dtw_lmnn::{Recording, Unit};
use serde_json::{Value, json};

use crate::support::{Lab, assert_says, each, fixtures, run_in};

fn run(line: &str) -> (Value, String) {
    run_in("files", line, 0)
}

fn read(name: &str) -> Vec<Recording> {
    dtw_lmnn::read(fixtures().join("files").join(name)).unwrap()
}

fn frame(recording: &Recording, at: usize) -> Vec<f64> {
    recording.values().iter().skip(at - 1).step_by(recording.frames()).copied().collect()
}

fn accuracy(folder: &str, data: &str) -> f64 {
    run_in(folder, &format!("evaluate {data} --method dtw-lmnn"), 0).0["methods"][0]["accuracy"].as_f64().unwrap()
}

#[test]
fn each_layout_gives_its_recordings_channels_and_rate() {
    let (mouse, emg) = ("head.x|head.y|tail.x|tail.y", "Unit 1: EMG 1|Unit 1: ACC.X 1");
    let points = |points: &[&str], parts: &str| {
        let all = points.iter().flat_map(|point| parts.split(' ').map(move |part| format!("{point}{part}")));
        all.collect::<Vec<_>>().join("|")
    };
    let body = ".x .y .z .yaw .pitch .roll .rot0 .rot1 .rot2 .rot3 .rot4 .rot5 .rot6 .rot7 .rot8";
    let hand = points(&["wrist", "thumb_tip", "index_tip"], "_x _y _z");
    for (data, samples, frames, channels, rate) in [
        ("packet_counter", 12, 30, "Gyroscope X (deg/s)|Gyroscope Y (deg/s)", None),
        ("opensim_quat/orient.sto", 1, 10, &points(&["pelvis_imu", "femur_r_imu"], ".qw .qx .qy .qz"), Some(100.0)),
        ("arrow_stamp.csv", 1, 6, "dim_0|dim_1|dim_2", Some(50.0)),
        ("name_value_pairs.csv", 1, 8, "ax|ay|az", None),
        ("row_per_landmark.csv", 1, 6, &points(&["landmark_0", "landmark_1", "landmark_2"], ".x .y .z"), None),
        ("row_per_sensor.csv", 1, 8, &points(&["ACC", "GYRO"], ".x .y .z"), Some(50.0)),
        ("two_tracks.csv", 2, 8, mouse, None),
        ("skipped_frames.csv", 1, 20, mouse, None),
        ("clock_per_column.csv", 1, 21, emg, Some(1000.0)),
        ("clock_per_column_full.csv", 1, 21, emg, Some(1000.0)),
        ("clock_restart/two.csv", 2, 12, "a|b", Some(10.0)),
        ("bursty_clock.csv", 1, 121, "x_acc|y_acc", Some(100.0)),
        ("xsens_mt/data", 8, 100, "Acc_X|Acc_Y", Some(100.0)),
        ("xsens_mt/data --time-unit ms", 8, 100, "Acc_X|Acc_Y", Some(10.0)),
        ("xsens_dot_wrap/one.csv", 1, 40, "Acc_X|Acc_Y", Some(60.0)),
        // The ankle starts three frames after the wrist.
        ("xsens_dot_wrap/take", 1, 37, &points(&["ankle", "wrist"], ".Acc_X .Acc_Y"), Some(60.0)),
        ("rate_in_comment.txt", 1, 12, "Acc_X|Acc_Y", Some(120.0)),
        ("rate_row.csv", 1, 12, &points(&["Arm (1)", "Leg (2)"], ".EMG").replace("EMG", "EMG 1 (mV)"), Some(1000.0)),
        (
            "rate_row_three.csv",
            1,
            12,
            &points(&["Arm (1)", "Leg (2)", "Hip (3)"], ".EMG").replace("EMG", "EMG 1 (mV)"),
            Some(1000.0),
        ),
        ("qualisys_6d.tsv", 1, 18, &points(&["Thigh", "Shank"], body), Some(200.0)),
        ("short_preamble.csv", 1, 10, "Arm (uV)|Leg (uV)", Some(100.0)),
        ("two_line_preamble.csv", 1, 10, "Arm (uV)|Leg (uV)", Some(100.0)),
        ("confidence_c.csv", 1, 8, "Nose_x|Nose_y|Neck_x|Neck_y", None),
        ("mediapipe_hands/data", 8, 20, &hand, None),
        ("mediapipe_presence/data", 8, 20, &hand, None),
        ("blank_line_captures --pattern {label}", 10, 12, "aX|aY|aZ", None),
        ("fixed_length_captures --pattern {label} --cut 12", 10, 12, "aX|aY|aZ", None),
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
fn each_value_is_in_its_place() {
    for (data, at, values) in [
        ("arrow_stamp.csv", 1, &[0.5, 1.25, 9.75][..]),
        ("name_value_pairs.csv", 1, &[-0.11, 0.84, 0.86]),
        ("row_per_landmark.csv", 1, &[-0.02, 0.92, 0.92, 0.05]),
        ("row_per_sensor.csv", 1, &[9.01, 9.77, 10.04, -0.15, 0.89, 0.9]),
        ("two_tracks.csv", 2, &[211.8, 219.6]),
        ("clock_per_column.csv", 1, &[1.5, 0.5]),
        ("clock_per_column.csv", 11, &[2.5, 4.5]),
        ("clock_per_column_full.csv", 21, &[1.5, 1.5]),
        ("opensim_quat/orient.sto", 2, &[0.9938, 0.1109, 0.0, 0.0, 0.9898]),
        ("qualisys_6d.tsv", 1, &[1.25, 20.0, 900.0]),
    ] {
        assert_eq!(&frame(&read(data)[0], at)[..values.len()], values, "{data}");
    }
    assert_eq!(frame(&read("qualisys_6d.tsv")[0], 1)[15..19], [11.75, 20.0, 900.0, 30.0]);
    let gaps = |data: &str| {
        let recording = &read(data)[0];
        Vec::from_iter((1..=recording.frames()).filter(|&at| frame(recording, at)[0].is_nan()))
    };
    assert_eq!([gaps("skipped_frames.csv"), gaps("confidence_c.csv")], [vec![8, 9, 10], vec![4]]);
    assert_eq!([read("short_preamble.csv")[0].label(), read("two_line_preamble.csv")[0].label()], [None, None]);
    let units: Vec<_> =
        read("opensim_beta/ik.mot")[0].channels().iter().map(|channel| channel.unit().cloned()).collect();
    assert_eq!(units, [Some(Unit::Degrees), Some(Unit::Radians)]);
}

#[test]
fn what_is_not_movement_does_not_give_the_class_away() {
    for data in ["packet_counter", "sensorlogger_location/data", "sleap_score_leak/data"] {
        assert!(accuracy("files", data) <= 0.75, "{data}");
    }
    assert_eq!(accuracy("files", "sensorlogger_location/data --include * --include Location.latitude"), 1.0);
    assert!(
        run_in("answers/row_number_leak", "evaluate table.csv", 0).0["methods"][0]["accuracy"].as_f64().unwrap() <= 0.7
    );
}

#[test]
fn what_is_movement_is_kept_as_it_is() {
    assert_eq!(accuracy("files", "ramp_clock/data --folds 3"), 1.0);
    assert_eq!(accuracy("files", "opensim_forces/data --folds 5"), 1.0);
    let model = Lab::empty();
    let model = model.path("m").display().to_string();
    for data in ["mediapipe_hands/data", "mediapipe_presence/data"] {
        assert_eq!(run(&format!("inspect {data}")).0["gaps"]["values"], 0);
        assert_eq!(run(&format!("train {data} -o {model}")).0["samples"], 8);
    }
    // One ramp by itself looks like a clock.
    run(&format!("train ramp_clock/data -o {model}"));
    assert_eq!(
        each(&run(&format!("predict {model} ramp_clock/data/slow/s0.csv")).0["predictions"], "label"),
        json!(["slow"])
    );
}

#[test]
fn inspect_prints_the_description() {
    let table = &run("inspect two_tracks.csv --role tail.y=ignored").0["tables"][0];
    let roles = ["id", "frame", "confidence", "channel", "channel", "confidence", "channel", "ignored", "confidence"];
    assert_eq!((each(&table["columns"], "role"), &table["cuts"][0]), (json!(roles), &json!("id")));
    let lab = Lab::empty();
    lab.write("a.csv", "My study\ntime (ms);x\n0;1,5\n10;2\n0;1\n10;3\n");
    let said = &lab.run("inspect a.csv", 0)[0];
    for part in ["';'", "header on line 2", "time: time (ms) (in units of 0.001 s)", "where the clock starts again"] {
        assert_says(said, part);
    }
}

#[test]
fn each_piece_of_advice_reads_the_file() {
    let lab = Lab::empty();
    for text in [
        "x\ty\n1,234\t5\n",
        "frame,id,x\n0,0,1\n0,1,8\n1,0,2\n1,1,9\n",
        "Frame #,x\n0,1.5\n0,8\n1,2\n1,9\n",
        "gesture,take,frame,x\nup,1,1,1\nup,1,2,2\ndown,1,1,3\ndown,1,2,1\n",
    ] {
        lab.write("a.csv", text);
        let said = lab.run("inspect a.csv", 1)[1].replace(", and", " and").replace(';', " ;");
        let words: Vec<&str> = said.split_whitespace().collect();
        let options: Vec<String> =
            words.windows(2).filter(|pair| pair[0].starts_with("--")).map(|pair| pair.join(" ")).collect();
        assert!(!options.is_empty(), "{said}");
        for option in options {
            assert!(!lab.run(&format!("inspect a.csv {option}"), 0)[1].contains("no effect"), "{option}");
        }
    }
}
