//! Zips, workbooks, MATLAB's files and JSON.

use std::io::{Cursor, Write};

use dtw_lmnn::Recording;
use dtw_lmnn::io::{Format, read};
use flate2::{Compression, write::ZlibEncoder};
use serde_json::json;

use crate::folders::{sizes, skipped};
use crate::support::{Lab, assert_says, each, fixtures, recording, run_in};

pub(crate) fn zip(files: &[(&str, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes.as_ref()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(fixtures().join(name)).unwrap()
}

fn written(name: &str) -> Vec<Recording> {
    read(fixtures().join("files/containers").join(name)).unwrap()
}

#[test]
fn a_zip_is_a_folder_whoever_packed_it() {
    let names = ["slow/s1_1.csv", "slow/s2_1.csv", "fäst/s1_1.csv", "fäst/s2_1.csv"];
    for (wrapper, slash) in [("", "/"), ("walks/", "/"), ("walks/walks/", "/"), ("./", "/"), ("walks\\", "\\")] {
        let mut files =
            Vec::from_iter(names.map(|name| (wrapper.to_owned() + &name.replace('/', slash), recording(0.2, 0))));
        files.push(("__MACOSX/slow/._s1_1.csv".into(), "litter".into()));
        files.push(("README.txt".into(), "Walks".into()));
        files.push((format!("{wrapper}list.csv"), "path,label,last\n./slow/s1_1.csv,sit,5\n".into()));
        let lab = Lab::empty();
        lab.write("a.zip", zip(&Vec::from_iter(files.iter().map(|(name, text)| (name.as_str(), text)))));
        let found = lab.json("inspect a.zip --pattern {group}_*");
        assert_eq!([&found["classes"], &found["groups"]], [&json!({"fäst": 2, "slow": 2}), &json!({"s1": 2, "s2": 2})]);
        assert_eq!(skipped(&found)["a.zip/__MACOSX"], "hidden");
        let manifest = format!("inspect a.zip/{}list.csv", wrapper.replace('\\', "/"));
        assert_eq!(sizes(&lab.json(&manifest)), json!([1, 3, 5]));
    }
}

#[test]
fn skeletons_and_labels_are_found_inside_a_zip() {
    let seed = |name: &str| std::fs::read(fixtures().join("../fuzz/seeds").join(name)).unwrap();
    let lab = Lab::empty();
    lab.write("a.zip", zip(&[("07.asf", seed("walk.asf")), ("walk/07_01.amc", seed("walk.amc"))]));
    assert!(read(lab.path("a.zip")).unwrap()[0].skeleton().is_some());
    assert_eq!(each(&lab.json("inspect a.zip")["files"], "role"), json!(["skeleton", "recordings"]));
    lab.write(
        "b.zip",
        zip(&["X_train.npy", "y_train.txt"].map(|name| (name, fixture(&format!("cases/npy_rows/{name}"))))),
    );
    assert_eq!(lab.json("inspect b.zip")["classes"], run_in("cases", "inspect npy_rows/X_train.npy", 0).0["classes"]);
}

#[test]
fn each_recording_may_be_a_zip_of_its_sensors() {
    let export = |take: &str| {
        zip(&["Accelerometer.csv", "Gyroscope.csv"]
            .map(|name| (name, fixture(&format!("cases/two_sensors/{take}/{name}")))))
    };
    let exports = [("hop/anna_1.zip", export("hop/take1")), ("sit/bo_1.zip", export("sit/take1"))];
    let lab = Lab::empty();
    exports.iter().for_each(|(name, bytes)| lab.write(&format!("data/{name}"), bytes));
    lab.write("data.zip", zip(&exports));
    lab.write("data/backup.zip", zip(&exports));
    lab.write("list.csv", "path,label,group\ndata/hop/anna_1.zip,hop,anna\ndata.zip/sit/bo_1.zip,sit,bo\n");
    let unpacked = read(fixtures().join("cases/two_sensors")).unwrap();
    for data in ["data", "data.zip", "list.csv"] {
        let takes = read(lab.path(data)).unwrap();
        assert_eq!((takes.len(), takes[1].label(), takes[1].values()), (2, Some("sit"), unpacked[2].values()));
    }
    let found = lab.json("inspect data --pattern {group}_*");
    assert_eq!(
        [&found["groups"], &skipped(&found)],
        [&json!({"anna": 1, "bo": 1}), &json!({"data/backup.zip": "outside_classes"})]
    );
}

#[test]
fn a_workbook_is_a_table_or_a_folder_of_them() {
    assert_eq!(sizes(&run_in("files", "inspect some_workbooks", 0).0), json!([6, 2, 8]));
    let titled = &written("titled.xlsx")[0];
    let knee = titled.channel_values(0).unwrap();
    assert_eq!((titled.channels()[0].name(), titled.frame_rate(), knee[1]), ("knee", Some(10.0), 0.2));
    assert!(knee[2].is_nan() && knee.len() == 12);
    let found = run_in("files/containers", "inspect sensors.xlsx", 0).0;
    assert_eq!((sizes(&found), &found["frame_rates"]), (json!([1, 4, 12]), &json!([50.0])));
    assert_eq!(found["channels"][2], "Gyroscope.x, left");
    assert_eq!(skipped(&found), json!({"sensors.xlsx/Metadata Device.csv": "sheet"}));
    assert_eq!(written("sensors.xlsx/Gyroscope.csv")[0].channel_values(0).unwrap()[..2], [0.1, 0.48]);
    assert_says(&run_in("files/containers", "inspect far_cell.xlsx", 1).1, "line 1048576: the sheet \"Sheet1\"");
}

#[test]
fn matlab_gives_arrays_cells_and_structs_with_their_labels() {
    for (file, frames) in [("stack.mat", 12), ("samples_last.mat", 12), ("cells.mat", 13), ("structs.mat", 13)] {
        let second = &written(file)[1];
        assert_eq!((second.label(), second.channels().len(), second.frames()), (Some("fast"), 2, frames), "{file}");
        assert_eq!(second.channel_values(0).unwrap()[..2], [0.1, 0.48], "{file}");
    }
    let last = &written("stack.mat")[3];
    assert_eq!((last.group(), last.frame_rate()), (Some("2"), Some(50.0)));
    assert_eq!(written("poses.mat")[0].channel_values(2).unwrap()[..2], [1.0, 1.02]);

    let run = |line: &str, status| run_in("files/containers", &format!("inspect {line}"), status);
    assert_eq!(sizes(&run("channel_rows.mat", 0).0), json!([1, 2, 60]));
    assert_eq!(sizes(&run("two.mat", 0).0), json!([1, 4, 12]));
    assert_eq!(sizes(&run("two.mat --array gyro", 0).0), json!([1, 2, 12]));
    assert_says(&run("v73.mat", 1).1, "version 7.3 of MATLAB's format is not read; load it, and save it again");
}

#[test]
fn no_cut_or_changed_byte_of_a_matlab_file_causes_a_panic() {
    for name in ["stack.mat", "cells.mat", "structs.mat"] {
        let bytes = fixture(&format!("files/containers/{name}"));
        let whole = Format::Mat.parse(name, &bytes).unwrap();
        for at in 0..bytes.len() {
            // A file that is cut between two variables cannot be told from one that never had the second.
            let cut = Format::Mat.parse(name, &bytes[..at]);
            assert!(cut.is_err() || cut.is_ok_and(|cut| cut[0].values().len() <= whole[0].values().len()));
            for byte in [0, 1, 0x7f, 0xff] {
                let changed = [&bytes[..at], &[byte], &bytes[at + 1..]].concat();
                assert!(Format::Mat.parse(name, &changed).err().is_none_or(|error| error.path().is_some()));
            }
        }
    }
}

#[test]
fn an_archive_that_is_too_large_or_lies_about_its_size_is_refused() {
    let stating = |name: &str, size: u32| {
        let mut bytes = zip(&[(name, "1\n".repeat(500))]);
        let directory = bytes.windows(4).position(|start| start == b"PK\x01\x02").unwrap();
        bytes[directory + 24..][..4].copy_from_slice(&size.to_le_bytes());
        bytes
    };
    let matlab = |size: u32| {
        let mut packed = ZlibEncoder::new(Vec::new(), Compression::default());
        packed.write_all(&[&14u32.to_le_bytes()[..], &size.to_le_bytes(), &[0; 1000]].concat()).unwrap();
        let packed = packed.finish().unwrap();
        [&[b' '; 124][..], b"\x00\x01IM\x0f\0\0\0", &(packed.len() as u32).to_le_bytes(), &packed].concat()
    };
    let lab = Lab::empty();
    for (size, expected) in [(4_000_000_000, "512 MiB or more, which is the limit"), (8, "it cannot be unpacked")] {
        for (name, bytes) in [
            ("a.zip", stating("a.csv", size)),
            ("a.xlsx", stating("xl/workbook.xml", size)),
            ("a.npz", stating("X.npy", size)),
            ("a.mat", matlab(size)),
            ("b.zip", zip(&[("a/a.zip", stating("a.csv", size))])),
        ] {
            lab.write(name, bytes);
            assert_says(&lab.run(&format!("inspect {name}"), 1)[1], expected);
        }
    }
    // The limit is for all that one file holds.
    lab.write("c.zip", zip(&["a/1.zip", "a/2.zip"].map(|name| (name, stating("a.csv", 300 << 20)))));
    assert_says(&lab.run("inspect c.zip", 1)[1], "which is the limit");
    lab.write("d.zip", (0..4).fold(zip(&[("a.csv", "1")]), |inner, _| zip(&[("a.zip", inner)])));
    assert_says(&lab.run("inspect d.zip", 1)[1], "at most 3 deep");
}

#[test]
fn edge_impulse_gives_names_a_rate_and_the_labels_of_its_export() {
    let found = run_in("files", "inspect ingestion.json", 0).0;
    assert_eq!([&found["channels"], &found["frame_rates"]], [&json!(["accX", "accY", "accZ"]), &json!([62.5])]);
    let sample = &read(fixtures().join("files/ingestion.json")).unwrap()[0];
    assert_eq!((sample.frames(), &sample.channel_values(1).unwrap()[..2]), (8, &[0.95, 0.97][..]));

    let lab = Lab::empty();
    let flat =
        json!({"payload": {"interval_ms": 10, "sensors": [{"name": "emg", "units": "N/A"}], "values": [3, 1, 2]}});
    let info = json!({"version": 1, "files": [{"path": "up.1.json", "label": {"type": "label", "label": "up"}}]});
    lab.write("a.zip", zip(&[("training/up.1.json", flat.to_string()), ("training/info.labels", info.to_string())]));
    let sample = &read(lab.path("a.zip/training")).unwrap()[0];
    assert_eq!((sample.label(), sample.values()), (Some("up"), &[3.0, 1.0, 2.0][..]));
    lab.write("cut.json", &fixture("files/ingestion.json")[..300]);
    assert_says(&lab.run("inspect cut.json", 1)[1], "cut short");
}

/// A frame of OpenPose's, with a body of 25 points at each of these places and heights.
fn openpose(people: &[(usize, usize)]) -> String {
    let person = |&(x, height): &(usize, usize)| {
        // The neck is never found, and the right shoulder is doubted.
        let point = |at: usize| match at {
            1 => [0.0; 3],
            _ => [(x + at % 3) as f64, (at * height / 24) as f64, if at == 2 { 0.2 } else { 0.9 }],
        };
        json!({"person_id": [-1], "pose_keypoints_2d": Vec::from_iter((0..25).flat_map(point)), "face_keypoints_2d": []})
    };
    json!({"version": 1.3, "people": Vec::from_iter(people.iter().map(person))}).to_string()
}

#[test]
fn a_single_frame_of_openpose_is_a_recording() {
    let lab = Lab::empty();
    lab.write("out/hop/still_000000000000_keypoints.json", openpose(&[(100, 300)]));
    assert_eq!(read(lab.path("out")).unwrap()[0].channel_values(0).unwrap(), [100.0]);
}

#[test]
fn openpose_follows_one_person_while_others_come_and_go() {
    let lab = Lab::empty();
    let xs = [100, 104, 103, 109, 0, 111, 118, 117];
    for (frame, x) in xs.into_iter().enumerate() {
        let (subject, other) = ((x, 300), (600, 300));
        let people = [&[subject][..], &[subject], &[subject, other], &[other, subject], &[other], &[subject]];
        lab.write(&format!("out/hop/anna_{frame:012}_keypoints.json"), openpose(people[frame.min(5)]));
        lab.write(&format!("out/hop/bo_{frame:012}_keypoints.json"), openpose(&[subject][..usize::from(x > 0)]));
        lab.write(&format!("pair/v_{frame:012}_keypoints.json"), openpose(&[(600, 290), (100 + frame % 2, 300)]));
    }
    let takes = read(lab.path("out")).unwrap();
    assert_eq!((takes.len(), takes[0].channels().len(), takes[0].channels()[48].name()), (2, 50, "RHeel.x"));
    for take in &takes {
        let seen = |channel| Vec::from_iter(take.channel_values(channel).unwrap().iter().map(|&x| x as usize));
        assert_eq!((take.label(), seen(0)), (Some("hop"), xs.to_vec()));
        assert!([0, 2, 4].iter().all(|&channel| take.channel_values(channel).unwrap()[4].is_nan()));
        assert!([2, 4].iter().all(|&channel| take.channel_values(channel).unwrap()[0].is_nan()));
    }
    assert_eq!(lab.json("inspect out --pattern {label}/{group}")["groups"], json!({"anna": 1, "bo": 1}));

    assert_says(&lab.run("inspect pair", 1)[1], "--person 1 for the one who ends at x = 101.0, or --person 2");
    let second = dtw_lmnn::io::Reader::default().with_person(2.try_into().unwrap()).read(lab.path("pair")).unwrap();
    assert_eq!(second[0].channel_values(0).unwrap(), [600.0; 8]);
    assert_says(&lab.run("inspect pair --person 3", 1)[1], "it shows 2 people");
    assert_says(&lab.run("inspect pair/v_000000000000_keypoints.json", 1)[1], "name its folder");
    lab.write("out/hop/bo_000000000001_keypoints.json", &openpose(&[(1, 1)])[..90]);
    assert_says(&lab.run("inspect out", 1)[1], "bo_000000000001_keypoints.json, line 1: the file is cut short");
}
