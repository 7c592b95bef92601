use dtw_lmnn_core::Recording;
use dtw_lmnn_io::Reader;

use crate::{Lab, assert_says, names, read_file, read_warned, values};

/// Noise between −1 and 1.
fn noise(seed: u32) -> f64 {
    ((f64::from(seed) * 12.9898).sin() * 43758.5453).fract()
}

/// Six files with a column of noise, and one under `heading` whose values are given by file and frame.
fn read_with(heading: &str, column: impl Fn(u32, u32) -> f64) -> (Vec<Recording>, String) {
    let lab = Lab::new();
    for file in 0..6 {
        let row = |frame| format!("{},{}\n", column(file, frame), noise(7000 + 60 * file + frame));
        lab.write(&format!("{file}.csv"), format!("{heading},emg\n{}", (0..60).map(row).collect::<String>()));
    }
    read_warned(Reader::default(), lab.path(""))
}

#[test]
fn a_clock_is_known_under_any_heading_in_spite_of_its_faults() {
    let faults: [&dyn Fn(u32, u32) -> f64; 6] = [
        &|_, _| 0.0,
        &|file, frame| 0.3 * noise(60 * file + frame),
        &|_, frame| if frame > 20 { 0.6 } else { 0.0 },
        &|_, frame| if frame == 20 { -1.0 } else { 0.0 },
        &|_, frame| if frame > 20 { 200.0 } else { 0.0 },
        &|_, frame| if frame == 20 { 1e6 } else { 0.0 },
    ];
    for (at, fault) in faults.iter().enumerate() {
        for (first, step) in [(0.0, 0.02), (1.7e9, 0.02), (1.7e12, 20.0), (1.7e15, 2e4), (5e12, 2e7)] {
            let stamp = |file, frame| first + step * (f64::from(frame + 1) + fault(file, frame));
            let (all, warnings) = read_with("Uhr", stamp);
            for one in &all {
                assert_eq!((names(one).as_str(), one.frame_rate()), ("emg", Some(50.0)), "fault {at}, from {first}");
            }
            assert_eq!(warnings.matches("\"Uhr\" ticks like a clock").count(), 1, "{warnings}");
        }
    }
}

#[test]
fn a_signal_that_merely_rises_stays_a_channel() {
    let signals: [&dyn Fn(u32, u32) -> f64; 8] = [
        &|file, frame| f64::from(frame) * (1.5 + f64::from(file) / 4.0),
        &|file, frame| f64::from(frame * (2 + file % 2)),
        &|_, frame| f64::from(frame * frame),
        &|_, frame| f64::from(frame).sqrt(),
        &|_, frame| f64::from(frame) + 0.3 * (f64::from(frame) / 3.0).sin(),
        &|file, frame| (0..frame).map(|step| noise(60 * file + step).abs()).sum(),
        &|file, frame| f64::from(frame * (2 + file % 2)) + 0.1 * noise(60 * file + frame),
        &|file, frame| if file == 4 { noise(frame) } else { f64::from(frame) },
    ];
    for (at, signal) in signals.iter().enumerate() {
        assert!(read_with("distance", signal).0.iter().all(|one| names(one) == "distance emg"), "signal {at}");
    }
}

#[test]
fn a_clock_that_was_set_aside_can_be_restored() {
    let walk = read_with("tick", |_, frame| f64::from(frame) / 4.0).0.remove(0).cut(1..3).unwrap();
    assert_eq!(walk.times(), Some(&[0.25, 0.5][..]));
    let kept = walk.restore(|name| name == "tick");
    assert_eq!((names(&kept).as_str(), kept.channel_values(1), kept.frame_rate()), ("emg tick", walk.times(), None));
}

#[test]
fn stamps_of_whole_seconds_are_spread_over_their_frames() {
    let row = |frame: u32| format!("2024/1/31 23:59:{},{}\n", 50 + (frame + 7) / 10, noise(frame));
    let text = format!("time,x\n{}2024/2/1 0:00:00,1\n", (0..93).map(row).collect::<String>());
    assert_eq!(read_file("a.csv", text).0.frame_rate(), Some(10.0));
}

#[test]
fn times_may_be_spelled_in_many_ways() {
    for time in ["2021-03-04T10:00:00.$+01:00", "2021-03-04 10:00:00.$ +0100", "03/04/2021 9:00:00.$", "00:00.$"] {
        let rows: String =
            (0..6).map(|frame| format!("{},{}\n", time.replace('$', &frame.to_string()), noise(frame))).collect();
        let (walk, warnings) = read_file("a.csv", format!("When,x\n{rows}"));
        assert_eq!((walk.frame_rate(), warnings.as_str()), (Some(10.0), ""), "{time}");
    }
}

#[test]
fn where_there_is_no_rate_the_reason_is_given() {
    for (stamps, reason) in [
        ("0 10 20 30", "states no unit; name the unit with `time_unit`"),
        ("0 0.01 0.5 0.6 3", "ticks too unevenly"),
        ("0.1 0.2 0.3 0.4 0.5 0.6 0.7 0.45 0.55 0.65", "is set back"),
        ("0 0 0", "does not advance"),
    ] {
        let (walk, warnings) = read_file("a.csv", format!("time,x\n{},1\n", stamps.replace(' ', ",1\n")));
        assert_eq!(walk.frame_rate(), None);
        assert_says(warnings, reason);
    }
}

#[test]
fn a_column_that_changes_where_the_clock_starts_again_is_an_id() {
    let lab = Lab::with(&[("a.csv", "clip,frame,x\n7,0,1\n7,1,5\n9,0,3\n9,1,2\n")]);
    assert_eq!(Vec::from_iter(dtw_lmnn_io::read(lab.path("a.csv")).unwrap().iter().map(values)), ["1 5", "3 2"]);
}
