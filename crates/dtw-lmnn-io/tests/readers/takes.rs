use dtw_lmnn_io::{Reader, read};

use crate::samples::MANIFEST;
use crate::{Lab, assert_says, contents, names, read_warned, values};

const ACC: &str = "time,x\n0,1\n0.1,5\n0.2,2\n0.3,7\n0.4,3\n0.5,9\n";
const GYRO: &str = "time,x\n0.1,10\n0.3,30\n0.5,20\n";

#[test]
fn sensors_are_joined_on_the_fastest_clock() {
    for (acc, gyro, channels) in [
        ("hop/1/Accelerometer.csv", "hop/1/Gyroscope.csv", "Accelerometer.x Gyroscope.x"),
        ("hop/anna_acc.csv", "hop/anna_gyro.csv", "acc.x gyro.x"),
    ] {
        let (acc, gyro) = ((acc, ACC.replace("0,1\n", "-0.1,0\n0,1\n")), (gyro, GYRO.replace("0.1,10", "0.1001,10")));
        let takes = read(Lab::with(&[(acc.0, &acc.1), (gyro.0, &gyro.1)]).path("")).unwrap();
        assert_eq!((takes.len(), names(&takes[0]).as_str(), takes[0].frame_rate()), (1, channels, Some(10.0)));
        assert_eq!(takes[0].channel_values(0).unwrap(), [5.0, 2.0, 7.0, 3.0, 9.0]);
        approx::assert_abs_diff_eq!(
            takes[0].channel_values(1).unwrap(),
            &[10.0, 20.0, 30.0, 25.0, 20.0][..],
            epsilon = 0.01
        );
    }
}

#[test]
fn a_join_goes_by_the_shared_clock_and_keeps_dropouts_as_gaps() {
    let file = |start: u64, frames: &[u64]| {
        let row = |frame: &u64| {
            format!(
                "{},{},{}\n",
                1_700_000_000_000 + 100 * (start + frame),
                *frame as f64 / 10.0,
                (start + frame).pow(2)
            )
        };
        format!("epoch (ms),elapsed (s),x\n{}", frames.iter().map(row).collect::<String>())
    };
    let lab = Lab::with(&[
        ("hop/1/a.csv", &file(0, &[0, 1, 2, 3, 4, 5, 6, 7, 8])),
        ("hop/1/b.csv", &file(2, &[0, 1, 2, 5, 6])),
    ]);
    assert_eq!(contents(&read(lab.path("")).unwrap()), ["hop/-: 4 9 16 25 36 49 64 | 4 9 16 NaN NaN 49 64"]);
}

#[test]
fn a_sensor_that_was_on_briefly_has_gaps_and_cuts_nothing_short() {
    let lab = Lab::with(&[("acc.csv", ACC), ("gyro.csv", "time,x\n0.1,10\n0.2,30\n")]);
    assert_eq!(contents(&read(lab.path("")).unwrap()), ["-/-: 1 5 2 7 3 9 | NaN 10 30 NaN NaN NaN"]);
}

#[test]
fn trials_in_one_folder_are_joined_only_on_request() {
    for files in [
        ["hop/anna/1.csv", "hop/anna/2.csv"],
        ["hop/day/anna.csv", "hop/day/bo.csv"],
        ["hop/wrist_1.csv", "hop/wrist_2.csv"],
    ] {
        let lab = Lab::with(&files.map(|name| (name, ACC)));
        assert_eq!(read(lab.path("")).unwrap().len(), 2);
        assert_eq!(Reader::default().with_join(true).read(lab.path("")).unwrap().len(), 1);
    }
    let lab = Lab::with(&[("acc.csv", ACC), ("gyro.csv", "time,x\n8.0,1\n8.1,2\n")]);
    assert_says(
        read(lab.path("")).unwrap_err(),
        "do not overlap; if they are not one take's sensors, use `join = never`",
    );
    assert_eq!(Reader::default().with_join(false).read(lab.path("")).unwrap().len(), 2);
}

#[test]
fn a_pattern_or_a_manifest_may_name_a_takes_folder() {
    let lab = Lab::with(&[
        ("set/bo_hop/acc.csv", ACC),
        ("set/bo_hop/mag.csv", ACC),
        ("list.csv", "path,label,last\nset/bo_hop,sit,2\n"),
    ]);
    let takes = Reader::default().with_name_pattern("{group}_{label}").unwrap().read(lab.path("set")).unwrap();
    assert_eq!(contents(&takes), ["hop/bo: 1 5 2 7 3 9 | 1 5 2 7 3 9"]);
    assert_eq!(contents(&read(lab.path("list.csv")).unwrap()), ["sit/-: 1 5 | 1 5"]);
}

#[test]
fn a_label_on_each_row_cuts_a_take() {
    for (labels, expected, warning) in [
        ("a,a,b,b,a,a", &["a/-: 1 5", "b/-: 2 7", "a/-: 3 9"][..], ""),
        ("a,,,b,,", &["a/-: 1 5 2", "b/-: 7 3 9"], ""),
        ("a,a,,,a,a", &["a/-: 1 5", "a/-: 3 9"], "2 rows have nothing in column 3"),
        (",,a,a,,", &["a/-: 2 7"], "4 rows have nothing"),
        ("a,a,a,A,a,a", &["a/-: 1 5 2", "A/-: 7", "a/-: 3 9"], "frame 4 alone has \"A\""),
        ("a,b,a,b,a,b", &["-/-: 1 5 2 7 3 9"], "changes from row to row"),
    ] {
        let rows = ACC
            .lines()
            .zip(["label"].into_iter().chain(labels.split(',')))
            .map(|(row, label)| format!("{row},{label}\n"));
        let lab = Lab::with(&[("a.csv", &rows.collect::<String>())]);
        let (trials, warnings) = read_warned(Reader::default(), lab.path("a.csv"));
        assert_eq!(
            (contents(&trials), warnings.is_empty()),
            (expected.iter().map(|&one| one.into()).collect(), warning.is_empty())
        );
        assert_says(warnings, warning);
    }
}

#[test]
fn takes_come_whole_with_their_spans() {
    let rows = "frame,x,label\n1,1,walk\n2,2,walk\n3,3,run\n4,4,run\n";
    let lab = Lab::with(&[("take.csv", rows), ("trials.csv", MANIFEST), ("listed.csv", "path\ntake.csv\n")]);
    for name in ["take.csv", "trials.csv", "listed.csv"] {
        let takes = Reader::default().read_takes(lab.path(name)).unwrap();
        let spans: Vec<_> = takes[0].spans().iter().map(|span| (span.frames.clone(), span.label.as_deref())).collect();
        assert_eq!((takes.len(), values(takes[0].recording()).as_str()), (1, "1 2 3 4"));
        assert_eq!(spans, [(0..2, Some("walk")), (2..4, Some("run"))]);
    }
}
