//! Which axis of an array is which, and where its labels come from.

use dtw_lmnn::io::read;
use serde_json::json;

use crate::containers::zip;
use crate::folders::sizes;
use crate::support::{Lab, assert_says, fixtures, run_in};

pub(crate) fn npy(shape: &[usize], values: impl IntoIterator<Item = f64>) -> Vec<u8> {
    let shape: String = shape.iter().map(|extent| format!("{extent},")).collect();
    let header = format!("{{'descr': '<f8', 'fortran_order': False, 'shape': ({shape}), }}\n");
    let start = [&b"\x93NUMPY\x01\x00"[..], &(header.len() as u16).to_le_bytes(), header.as_bytes()].concat();
    start.into_iter().chain(values.into_iter().flat_map(f64::to_le_bytes)).collect()
}

/// A number from 0 to 1 that has nothing to do with the next one's.
pub(crate) fn noise(at: usize) -> f64 {
    (((at + 1) as f64 * 12.9898).sin() * 43_758.545).rem_euclid(1.0)
}

/// An array whose values are waves along the axis `time`.
fn waves(shape: &[usize], time: usize) -> Vec<u8> {
    let step: usize = shape[time + 1..].iter().product();
    let value = |at: usize| {
        let frame = at / step % shape[time];
        (0.2 * frame as f64 + 6.0 * noise(at - frame * step)).sin()
    };
    npy(shape, (0..shape.iter().product()).map(value))
}

#[test]
fn values_that_run_along_the_other_axis_are_refused_and_the_advice_works() {
    let run = |line, status| run_in("answers/npy_frames_first", line, status);
    assert_says(&run("evaluate X.npy", 1).1, "use --frames-first, and if not, --channels-first");
    assert_eq!(run("evaluate X.npy --frames-first", 0).0["methods"][0]["accuracy"], 1.0);
    assert_eq!(sizes(&run("inspect X.npy --channels-first", 0).0), json!([40, 30, 4]));

    let lab = Lab::empty();
    for (shape, time, advice) in [
        (
            &[3, 80][..],
            1,
            &[("--channels-first", [1, 3, 80]), ("--series-rows", [3, 1, 80]), ("--frames-first", [1, 80, 3])][..],
        ),
        (&[8, 40, 5], 1, &[("--frames-first", [8, 5, 40]), ("--channels-first", [8, 40, 5])]),
        (&[8, 40, 3], 1, &[("--frames-first", [8, 3, 40])]),
        (&[40, 5, 8], 0, &[("--channels-first", [40, 5, 8])]),
    ] {
        lab.write("a.npy", waves(shape, time));
        lab.write("a.npz", zip(&[("X.npy", waves(shape, time))]));
        for (file, (option, expected)) in advice.iter().flat_map(|advice| [("a.npy", advice), ("a.npz", advice)]) {
            assert_says(&lab.run(&format!("inspect {file}"), 1)[1], option);
            assert_eq!(sizes(&lab.json(&format!("inspect {file} {option}"))), json!(expected));
        }
    }
    for (shape, time, expected) in
        [(&[80, 3][..], 0, [1, 3, 80]), (&[8, 50, 20], 2, [8, 50, 20]), (&[40, 8, 3], 0, [1, 24, 40])]
    {
        lab.write("a.npy", waves(shape, time));
        assert_eq!(sizes(&lab.json("inspect a.npy")), json!(expected));
    }
}

#[test]
fn a_file_of_labels_does_not_label_the_test_set_too() {
    let found = run_in("answers/labels_reused", "evaluate train.npy --labels y.txt --test test.npy", 0).0;
    assert_eq!(found["methods"][0]["accuracy"], 1.0);

    let lab = Lab::empty();
    let copy = |from, to| lab.write(to, std::fs::read(fixtures().join("answers/labels_reused").join(from)).unwrap());
    for (from, to) in [("train.npy", "train.npy"), ("test.npy", "test.npy"), ("y.txt", "labels.txt")] {
        copy(from, to);
    }
    assert_says(&lab.run("evaluate train.npy --test test.npy", 1)[1], "copy them to train_labels.txt");
    let line = "evaluate train.npy --labels labels.txt --test test.npy";
    assert_says(&lab.run(line, 1)[1], "labels.txt labels only the training data; put them in test_labels.txt");
    copy("test_labels.txt", "test_labels.txt");
    for line in [line, "evaluate train.npy --test test.npy"] {
        assert_eq!(lab.json(line)["methods"][0]["accuracy"], 1.0);
    }
}

#[test]
fn y_holds_the_classes_whatever_else_an_archive_has() {
    for (file, has_groups) in [("d.npz", true), ("names.npz", false)] {
        let found = run_in("answers/npz_wrong_labels", &format!("inspect {file}"), 0).0;
        assert_eq!((&found["classes"], found["groups"] != json!({})), (&json!({"0": 10, "1": 10}), has_groups));
    }
    let (lab, list) = (Lab::empty(), |first| npy(&[2], [first, first + 1.0]));
    let archive = |other: &str, own: &str| {
        let names = [format!("{other}.npy"), format!("{own}.npy")];
        lab.write("a.npz", zip(&[("X.npy", waves(&[2, 1, 9], 2)), (&names[0], list(7.0)), (&names[1], list(0.0))]));
        read(lab.path("a.npz"))
    };
    for (other, own) in [("classes", "y"), ("y_pred", "y"), ("coarse_labels", "labels"), ("label_names", "target")] {
        assert_eq!(archive(other, own).unwrap()[1].label(), Some("1"), "{other}");
    }
    assert_says(&archive("coarse_labels", "fine_labels").unwrap_err().to_string(), "give a file to `labels_file`");
    lab.write("y.txt", "a\nb\n");
    assert_eq!(lab.json("inspect a.npz --labels y.txt")["classes"], json!({"a": 1, "b": 1}));
}

#[test]
fn named_arrays_of_one_length_are_the_columns_of_one_recording() {
    let lab = Lab::empty();
    let list = |seed: usize| npy(&[40], (0..40).map(|at| noise(seed + at)));
    let time = || npy(&[40], (0..40).map(|at| f64::from(at) / 50.0));
    lab.write("a.npz", zip(&[("t.npy", time()), ("x.npy", list(0)), ("y.npy", list(40)), ("z.npy", list(80))]));
    lab.write("b.npz", zip(&[("time.npy", time()), ("acc.npy", waves(&[40, 2], 0)), ("gyr.npy", waves(&[2, 40], 1))]));
    for (name, channels) in [("a", json!(["x", "y", "z"])), ("b", json!(["acc.1", "acc.2", "gyr.1", "gyr.2"]))] {
        let found = lab.json(&format!("inspect {name}.npz"));
        assert_eq!(json!([found["samples"], found["channels"], found["frame_rates"]]), json!([1, channels, [50.0]]));
    }
}

#[test]
fn a_frame_may_be_a_batch_of_one_or_a_table_that_numbers_its_points() {
    let lab = Lab::empty();
    for frame in 0..12 {
        // Nobody was found in one frame.
        let value = |at: usize| if frame == 5 { 0.0 } else { noise(at) + (0.1 * frame as f64).sin() / 20.0 };
        lab.write(&format!("batch/wave/1/{frame}.npy"), npy(&[1, 17, 3], (0..51).map(value)));
        lab.write(&format!("batches/wave/1/{frame}.npy"), npy(&[1, 1, 17, 3], (0..51).map(value)));
        let row = |at: usize| format!("{at},{},{},{}\n", value(3 * at), value(3 * at + 1), value(3 * at + 2));
        lab.write(
            &format!("table/wave/1/{frame}.csv"),
            format!("landmark,x,y,z\n{}", String::from_iter((0..17).map(row))),
        );
    }
    for data in ["batch", "batches", "table"] {
        assert_eq!(sizes(&lab.json(&format!("inspect {data}"))), json!([1, 51, 12]), "{data}");
    }
}
