//! Rows that arrive one by one.

use dtw_lmnn_io::Reader;

use crate::{Lab, assert_says, names};

/// Each frame's values, or its error.
fn rows(reader: &Reader, text: &str) -> Vec<String> {
    let mut rows = reader.read_live("input", text.as_bytes()).unwrap();
    let all = std::iter::from_fn(|| rows.next_frame().transpose());
    all.map(|frame| frame.map_or_else(|error| error.to_string(), |frame| format!("{:?}", frame.values))).collect()
}

#[test]
fn each_dialect_gives_the_same_rows() {
    for text in [
        "x\ty\n1.5\t1,065\n2\t3\n",
        "\u{feff}\"x\";y\r1,5;1.065\r\r2;3\r",
        " 1.5   1065\n 2     3\n",
        "x|y\n1.5|1065\nx|y\n2|3",
        "x,y;\n1.5,\"1,065\";\n2,3;\n",
        "x,y,,\n1.5,1065,,\n2,3\n",
        "x:1.5,y:1065\nx:2,y:3\n",
    ] {
        assert_eq!(rows(&Reader::default(), text), ["[1.5, 1065.0]", "[2.0, 3.0]"], "{text:?}");
    }
    assert!(Reader::default().read_live("input", &b"\n"[..]).is_err());
}

#[test]
fn a_bad_row_stops_nothing_among_the_first_rows_or_later() {
    let reader = Reader::default().with_expected_channels(["x", "y"]);
    for good in [3, 40] {
        let (long, good_rows) = ("7".repeat(2 << 20), "1.5,0,2\n".repeat(good));
        let found = rows(&reader, &format!("x,z,y\n{good_rows}3\n4,0,oops\n{long}\n\"1,0,2\n,oops,5\n1,2,3\n1,2,3\n"));
        assert_eq!(found.len(), good + 7);
        assert_eq!(found[good], format!("input, line {}: expected 3 cells, found 1", good + 2));
        for (found, expected) in
            found[good + 1..].iter().zip(["\"oops\" in column 3", "longer than 1 MiB", "found 1", "[NaN, NaN, 5.0]"])
        {
            assert_says(found, expected);
        }
    }
}

#[test]
fn a_stream_gives_the_frames_that_its_file_does() {
    let banner =
        "ets Jun  8 2016 00:22:57\nrst:0x1 (POWERON_RESET),boot:0x13\nload:0x3fff0018,len:4\nReady\n".repeat(9);
    let wave = |frame: u32| frame * frame % 7;
    let tables: [(&str, &dyn Fn(u32) -> String); 7] = [
        ("time,a\n", &|n| format!("{},{}\n", if n == 40 { 900.0 } else { f64::from(n) / 64.0 }, wave(n))),
        (&format!("{banner}time,a,b\n"), &|n| format!("{},{},2\n", f64::from(n) / 50.0, wave(n))),
        ("a,time_ms\n", &|n| format!("{},{}\n", wave(n), (65_000 + 20 * n) % 65_536)),
        ("frame,a\n", &|n| if (30..33).contains(&n) { String::new() } else { format!("{n},{}\n", wave(n)) }),
        ("a_x,a_y,a_score\n", &|n| format!("{},1,{}\n", wave(n), if n % 9 == 4 { 0.1 } else { 0.9 })),
        ("frame,landmark,x\n", &|n| (0..33).map(|point| format!("{n},{point},{}\n", wave(n + point))).collect()),
        ("", &|n| format!("10:15:0{:.2} -> ax:{}\n", f64::from(n) / 50.0, wave(n))),
    ];
    for (header, row) in tables {
        let text = format!("{header}{}", (0..60).map(row).collect::<String>());
        let file = dtw_lmnn_io::read(Lab::new().write("a.csv", &text)).unwrap().remove(0);
        let mut live = Reader::default().read_live("input", text.as_bytes()).unwrap();
        assert_eq!((live.columns().join(" "), live.frame_rate()), (names(&file), file.frame_rate()), "{header}");
        let mut at = 0;
        while let Some(frame) = live.next_frame().unwrap() {
            at += frame.skipped;
            let expected: Vec<f64> = file.values().iter().skip(at).step_by(60).copied().collect();
            assert_eq!(
                format!("{:?}", (frame.values, frame.time)),
                format!("{:?}", (expected, file.times().map(|times| times[at])))
            );
            at += 1;
        }
        assert_eq!(at, 60, "{header}");
    }
}

#[test]
fn the_readers_settings_apply() {
    let reader = Reader::default().with_names(["time", "x", "y", "score"]).unwrap().with_time_unit("ms").unwrap();
    let text = "0.7\n0,1,2,0.6\n20,3,4,0.9\n40,1,4,0.9\n";
    let mut live = reader.with_min_confidence(0.7).unwrap().read_live("input", text.as_bytes()).unwrap();
    assert_eq!((live.columns().join(" ").as_str(), live.frame_rate()), ("x y", Some(50.0)));
    assert!(live.next_frame().unwrap().unwrap().values[0].is_nan());
    assert_eq!(live.next_frame().unwrap().unwrap().time, Some(0.02));
}
