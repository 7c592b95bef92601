//! What devices and their loggers write beside the movement.

use dtw_lmnn_io::Reader;

use crate::{Lab, names, read_file, read_warned};

/// A reading that follows no pattern.
fn value(frame: u32) -> f64 {
    f64::from(frame * frame % 17) / 4.0 + 0.125
}

fn table(head: &str, row: &dyn Fn(u32, f64) -> String) -> String {
    format!("{head}{}", String::from_iter((0..120).map(|frame| row(frame, value(frame)) + "\n")))
}

#[test]
fn each_log_gives_its_channels_frames_and_rate() {
    type Row<'a> = &'a dyn Fn(u32, f64) -> String;
    let seconds = |frame: u32| f64::from(frame) / 50.0;
    let logs: [(&str, Row, &str, Option<f64>); 13] = [
        ("Sampling rate: 1,000 Hz\na,b\n", &|_, v| format!("{v},1"), "a b", Some(1000.0)),
        ("Abtastrate: 50 Hz\na,b\n", &|_, v| format!("{v},1"), "a b", Some(50.0)),
        ("1600000000.0, 1600000000.0\n32.0, 32.0\n", &|_, v| format!("{v},1"), "dim_0 dim_1", Some(32.0)),
        ("Time,a\n", &|n, v| format!("{} sec,{v}", seconds(n)), "a", Some(50.0)),
        ("Time,a\n", &|n, v| format!("10:15:{:02}:{:03},{v}", n / 50, n % 50 * 20), "a", Some(50.0)),
        ("Time,a\n", &|n, v| format!("{},{v}", 0.25 + seconds(n) / 86_400.0), "a", Some(50.0)),
        ("", &|_, v| format!("Accel: {v}, 1"), "dim_0 dim_1", None),
        ("", &|_, v| format!("({v}, 1)"), "dim_0 dim_1", None),
        ("nSeq,a\n", &|n, v| format!("{},{v}", n % 16), "a", None),
        ("x1,y1,conf\n", &|_, v| format!("{v},1,0.9"), "x1 y1", None),
        ("a,battery,BodyID\n", &|n, v| format!("{v},{},7", 90 - n / 50), "a", None),
        ("hour,minute,a\n", &|_, v| format!("10,15,{v}"), "a", None),
        ("northing,easting,a\n", &|_, v| format!("{},{},{v}", 5e6 + v, 4e5 - v), "a", None),
    ];
    for (head, row, channels, rate) in logs {
        let log = read_file("a.csv", table(head, row)).0;
        let found = (names(&log), log.frames(), log.frame_rate(), log.channel_values(0).unwrap()[3]);
        assert_eq!(found, (channels.into(), 120, rate, value(3)), "{head}{}", row(0, 0.0));
    }
}

#[test]
fn long_bursts_keep_the_rate_at_which_they_were_measured() {
    let row = |frame: u32, value: f64| format!("{},{value}", 400_000 * (frame / 20) + 100 * (frame % 20));
    let rate = read_file("a.csv", table("time (us),a\n", &row)).0.frame_rate().unwrap();
    assert!((45.0..=60.0).contains(&rate), "{rate}");
}

#[test]
fn a_models_rate_tells_milliseconds_from_frames() {
    let lab = Lab::new();
    let path = lab.write("a.csv", table("time,a\n", &|frame, value| format!("{},{value}", 10 * frame)));
    let rate = |expected| read_warned(Reader::default().with_expected_rate(expected), path.clone()).0[0].frame_rate();
    assert_eq!([rate(None), rate(Some(50.0))], [None, Some(100.0)]);
}

#[test]
fn zeros_that_fill_up_a_slow_clock_are_no_stamps() {
    let row = |frame: u32, value: f64| {
        let slow = if frame < 60 { (f64::from(frame) / 50.0, f64::from(frame % 2)) } else { (0.0, 0.0) };
        format!("{},{value},{},{}", f64::from(frame) / 100.0, slow.0, slow.1)
    };
    let log = read_file("a.csv", table("X[s],emg,X[s],acc\n", &row)).0;
    assert_eq!((log.frame_rate(), &log.channel_values(1).unwrap()[..3]), (Some(100.0), &[0.0, 0.5, 1.0][..]));
}
