//! How rows form frames and recordings.

use dtw_lmnn_io::{Cut, Format, Reader, Role};

use crate::{Lab, assert_refused, assert_says, names, read_file, values};

/// Each recording as `names @rate: values`.
#[track_caller]
fn read_with(reader: &Reader, text: &str) -> String {
    let all = reader.read(Lab::new().write("a.csv", text)).unwrap_or_else(|error| panic!("{error}: {text}"));
    let rate = |rate: Option<f64>| rate.map(|rate| format!(" @{rate}")).unwrap_or_default();
    Vec::from_iter(all.iter().map(|one| format!("{}{}: {}", names(one), rate(one.frame_rate()), values(one))))
        .join("; ")
}

/// Checks each text, in which `/` ends a line, with commas, semicolons and tabs.
#[track_caller]
fn check(cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        for separator in [",", ";", "\t"] {
            let text = text.replace('/', "\n").replace(',', separator) + "\n";
            assert_eq!(read_with(&Reader::default(), &text), *expected, "{text}");
        }
    }
}

#[test]
fn a_repeated_stamp_means_several_rows_for_each_frame() {
    check(&[
        ("frame,joint,x/0,hip,1/0,knee,8/1,knee,9/1,hip,2/2,hip,1", "hip.x knee.x: 1 2 1 | 8 9 NaN"),
        ("joint,frame,x/hip,0,1/hip,1,2/knee,0,8/knee,1,9", "hip.x knee.x: 1 2 | 8 9"),
        ("x,lm_id,Frame #/1,0,1/8,1,1/2,0,2/9,1,2", "lm_id_0.x lm_id_1.x: 1 2 | 8 9"),
        ("frame,k,x/0,0,1/0,1,80/1,0,2/1,1,90/2,0,1/2,1,70", "k_0.x k_1.x: 1 2 1 | 80 90 70"),
        ("time,x,what/0,1,a/0,8,g/0.1,2,a/0.1,9,g/0.2,1,a/0.2,7,g/0.3,3,a/0.3,7,g", "a.x g.x @10: 1 2 1 3 | 8 9 7 7"),
        (
            "frame,hand,landmark,x/0,L,a,1/0,L,b,2/0,R,a,3/0,R,b,4/1,L,a,5/1,L,b,6",
            "L.a.x L.b.x R.a.x R.b.x: 1 5 | 2 6 | 3 NaN | 4 NaN",
        ),
        ("frame,joint_id,joint_name,x/0,0,hip,1/0,1,knee,8/1,0,hip,2/1,1,knee,9", "hip.x knee.x: 1 2 | 8 9"),
        (
            "frame,joint,x,y,visibility/0,a,1,2,0.9/0,b,3,4,0.1/1,a,5,6,0.8/1,b,7,8,0.7",
            "a.x a.y b.x b.y: 1 5 | 2 6 | NaN 7 | NaN 8",
        ),
        ("sensor,x/acc,1/gyro,8/acc,2/gyro,9", "acc.x gyro.x: 1 2 | 8 9"),
        ("index,sensor,x/0,acc,1/1,gyro,8/2,acc,2/3,gyro,9/4,acc,1/5,gyro,7", "acc.x gyro.x: 1 2 1 | 8 9 7"),
        ("frame,person_id,x/0,1,1/0,2,8/1,1,2/1,2,9", "x: 1 2; x: 8 9"),
        ("frame,subject,x/0,an,1/0,bo,8/1,an,2/1,bo,9/2,an,1/2,bo,7", "x: 1 2 1; x: 8 9 7"),
        (
            "frame,person,joint,x/0,p,a,1/0,p,b,2/0,q,a,3/0,q,b,4/1,p,a,5/1,p,b,6/1,q,a,7/1,q,b,8",
            "a.x b.x: 1 5 | 2 6; a.x b.x: 3 7 | 4 8",
        ),
        ("frame,joint,x/0,a,1/0,b,8/1,a,2/1,b,9/0,a,3/0,b,6/1,a,4/1,b,7", "a.x b.x: 1 2 | 8 9; a.x b.x: 3 4 | 6 7"),
        ("frame,subframe,x/1,0,1/1,1,2/2,0,5/2,1,7", "x: 1 2 5 7"),
    ]);
}

#[test]
fn each_channel_follows_its_own_clock() {
    check(&[
        (
            "time,sensor,x/0,a,1/0,g,0/0.25,a,2/0.5,a,1/0.5,g,4/0.75,a,3/1,a,1/1,g,2",
            "a.x g.x @4: 1 2 1 3 1 | 0 2 4 3 2",
        ),
        ("time,type,x/0,a,1/0.125,g,80/0.25,a,2/0.375,g,90/0.5,a,1/0.625,g,70", "a.x g.x @4: 1 2 1 | 80 85 80"),
        ("time_g,g,time_a,a/0,0,0,1/0.5,4,0.25,2/1,2,0.5,1/,,0.75,3/,,1,1", "g a @4: 0 2 4 3 2 | 1 2 1 3 1"),
        ("a,t1,g,t2/1,0,0,0/2,0.25,4,0.5/1,0.5,2,1/3,0.75,,/1,1,,", "a g @4: 1 2 1 3 1 | 0 2 4 3 2"),
        ("a,g/4 Hz,2 Hz/1,0/2,4/1,2/3,/1,", "a g @4: 1 2 1 3 1 | 0 2 4 3 2"),
        ("time,a,timestamp,b/0,1,0,5/0.25,2,250,3/0.5,1,500,4", "a b @4: 1 2 1 | 5 3 4"),
    ]);
}

#[test]
fn a_skipped_frame_number_is_a_gap() {
    check(&[
        ("frame,x/4,1/5,2/8,1/9,3", "x: 1 2 NaN NaN 1 3"),
        ("frame,x/0,1/2,2/6,1/8,3", "x: 1 2 NaN 1 3"),
        ("frame,time,x/0,0,1/1,0.25,2/3,0.75,1/4,1,3", "x @4: 1 2 NaN 1 3"),
        ("frame,time,x/0,0,1/1,0.25,2/3,0.5,1/4,0.75,3", "x @4: 1 2 1 3"),
        ("frame,x/0,1/3,2/7,1/10,3", "x: 1 2 1 3"),
        ("frame,x/65534,1/65535,2/1,1/2,3", "x: 1 2 NaN 1 3"),
        ("frame,x,label/0,1,a/1,2,a/3,1,a/6,3,b/7,1,b", "x: 1 2 NaN 1; x: 3 1"),
    ]);
    assert_refused(Format::Csv, "frame,x\n0,1\n1,2\n1e15,1\n", "at most 1000000 frames");
}

#[test]
fn a_clock_may_wrap_restart_or_run_backwards() {
    check(&[
        ("millis (ms),x/65516,1/65526,2/0,1/10,3", "x @100: 1 2 1 3"),
        ("time,x/23:59:59.5,1/23:59:59.75,2/00:00:00.0,1/00:00:00.25,3", "x @4: 1 2 1 3"),
        ("seconds,x/59.25,4/59.5,1/59.75,2/0,1/0.25,3", "x @4: 4 1 2 1 3"),
        ("time,x/0,1/0.25,2/0.5,1/0,3/0.25,1", "x @4: 1 2 1; x @4: 3 1"),
        ("time,x/0.75,1/0.5,2/0.25,5/0,3", "x @4: 3 5 2 1"),
    ]);
}

#[test]
fn stamps_that_come_in_bursts_give_the_rate_of_the_frames() {
    for burst in [2, 4, 10, 25] {
        let row = |frame: u32| format!("{},{}\n", 20 * (frame - frame % burst) + frame % burst, frame * frame % 7);
        let walk = read_file("a.csv", format!("time (ms),x\n{}", (0..200).map(row).collect::<String>())).0;
        assert_eq!((walk.frame_rate(), walk.times().unwrap()[1]), (Some(50.0), 0.02), "{burst}");
    }
}

#[test]
fn blank_lines_and_repeated_headers_part_recordings_unless_they_are_strays() {
    check(&[
        ("x,y/1,5/2,3/x,y/4,1/2,2", "x y: 1 2 | 5 3; x y: 4 2 | 1 2"),
        ("time,x/0,1/0.25,2/time,x/0.5,1/0.75,3", "x @4: 1 2 1 3"),
        ("x/1/2/1/3//4/2/4/1/", "x: 1 2 1 3; x: 4 2 4 1"),
        ("x/1/2/1/3//4/2/4/1/5//3/1/3/1", "x: 1 2 1 3; x: 4 2 4 1 5; x: 3 1 3 1"),
        ("x/1/2/1/3//4/2/4/1", "x: 1 2 1 3 4 2 4 1"),
        ("x//1//2//1//3", "x: 1 2 1 3"),
    ]);
}

#[test]
fn a_serial_monitors_lines_are_a_table() {
    for text in [
        "10:15:01.00 -> ax,ay\n10:15:01.25 -> 1,-2\n10:15:01.50 -> 3,4\n10:15:01.75 -> 2,5\n",
        "[2024-05-01 10:15:01.00] ax:1 ay:-2\n[2024-05-01 10:15:01.25] ax:3 ay:4\n[2024-05-01 10:15:01.50] ax:2 ay:5\n",
        "10:15:01.00 > ax ay\n10:15:01.25 > 1 -2\n10:15:01.50 > 3 4\n10:15:01.75 > 2 5\n",
        "Ready\ntime = 0, ax = 1 g, ay = -2 g\ntime = 0.25, ax = 3 g, ay = 4 g\ntime = 0.5, ay = 5 g, ax = 2 g\n",
        "{\"t\": 0, \"ax\": 1, \"ay\": -2}\n{\"t\": 0.25, \"ax\": 3, \"ay\": 4}\n{\"t\": 0.5, \"ax\": 2, \"ay\": 5}\n",
    ] {
        assert_eq!(read_with(&Reader::default(), text), "ax ay @4: 1 3 2 | -2 4 5", "{text}");
    }
    let spaced = "10:15:01.00 1,-2\n10:15:01.25 3,4\n";
    assert_eq!(read_with(&Reader::default(), spaced), "dim_0 dim_1 @4: 1 3 | -2 4");
}

#[test]
fn a_title_may_state_the_rate() {
    for title in [
        "# Sampling Rate (Hz):= 250.00",
        "fs=250",
        "Frame rate,250 fps",
        "Device: A, Frequency: 0.25 kHz",
        "name,frequency\nx,250\n",
    ] {
        assert_eq!(
            read_with(&Reader::default(), &format!("{title}\na,b\n1,2\n3,1\n2,2\n")),
            "a b @250: 1 3 2 | 2 1 2",
            "{title}"
        );
    }
    check(&[
        ("Heart rate: 60/a,b/1,2/3,1/2,2", "a b: 1 3 2 | 2 1 2"),
        ("Sample rate: 50 Hz/time,b/0,2/20,1/40,2", "b @50: 2 1 2"),
    ]);
}

#[test]
fn what_is_not_movement_is_no_channel() {
    check(&[
        ("x,lat,lon,alt/1,50.1,8.2,90/3,50.2,8.1,91/2,50.1,8.3,89", "x: 1 3 2"),
        ("acc_lat,acc_long/1,5/3,4/2,6", "acc_lat acc_long: 1 3 2 | 5 4 6"),
        ("x,Steps/1,500/3,500/2,501", "x: 1 3 2"),
        ("a_x,a_y,a_conf,confidence/1,2,90,0.7/3,4,0,0.2", "a_x a_y: 1 NaN | 2 NaN"),
        ("a_x,a_y,a_conf/0,0,0/0,0,0", "a_x a_y: NaN NaN | NaN NaN"),
        ("index,ring/0.5,1/0.1,3/0.9,2/0.3,1", "index ring: 0.5 0.1 0.9 0.3 | 1 3 2 1"),
    ]);
    let row = |frame: u32| format!("{},{}\n", frame * frame % 7, (200 + 2 * frame + frame % 2) % 256);
    assert_eq!(names(&read_file("a.csv", format!("x,Nr\n{}", (0..60).map(row).collect::<String>())).0), "x");
}

#[test]
fn where_the_data_cannot_tell_it_asks_and_each_answer_works() {
    for (text, answers) in [
        ("frame,id,x\n0,0,1\n0,1,8\n1,0,2\n1,1,9\n", &[("id", Role::Key, "id_0.x id_1.x: 1 2 | 8 9")][..]),
        ("frame,x\n0,1.5\n0,8\n1,2\n1,9\n", &[("frame", Role::Ignored, "x: 1.5 8 2 9")]),
        (
            "frame,k,x\n0,0,1.5\n0,1,2\n1,0,3\n1,1,2\n",
            &[("k", Role::Key, "k_0.x k_1.x: 1.5 3 | 2 2"), ("k", Role::Counter, "x: 1.5 2 3 2")],
        ),
        (
            "t,x\n5,1\n3,2\n9,1\n4,3\n8,1\n7,2\n9,1\n",
            &[("t", Role::Channel, "t x: 5 3 9 4 8 7 9 | 1 2 1 3 1 2 1"), ("t", Role::Ignored, "x: 1 2 1 3 1 2 1")],
        ),
    ] {
        let error = Reader::default().read(Lab::new().write("a.csv", text)).unwrap_err();
        for &(column, role, expected) in answers {
            assert_says(&error, &format!("`roles = {column}={role}`"));
            assert_eq!(read_with(&Reader::default().with_role(column, role), text), expected);
        }
    }
}

#[test]
fn each_part_of_a_description_can_be_overruled() {
    let reader = Reader::default;
    for (reader, text, expected) in [
        (reader().with_separator("!").unwrap(), "a!b\n1!2\n", "a b: 1 | 2"),
        (reader().with_decimal_mark(',').unwrap(), "a\tb\n1,234\t2\n", "a b: 1.234 | 2"),
        (reader().with_decimal_mark('.').unwrap(), "a\tb\n1,234\t2\n", "a b: 1234 | 2"),
        (reader().with_header_line(1), "10,20\n1,2\n", "10 20: 1 | 2"),
        (reader().with_header_line(0), "0,1,2,3\n5,1,1,1\n", "dim_0 dim_1 dim_2 dim_3: 0 5 | 1 1 | 2 1 | 3 1"),
        (reader().with_cut("never").unwrap(), "frame,x\n0,1\n1,2\n0,1\n1,3\n", "x: 1 2 1 3"),
        (reader().with_cut("blank-lines").unwrap(), "x\n1\n2\n\n3\n", "x: 1 2; x: 3"),
        (reader().with_recorded_rate(30.0).unwrap(), "time,x\n0,1\n0.5,2\n", "x @30: 1 2"),
        (reader().with_time_unit("0.1ms").unwrap(), "time,x\n0,1\n100,2\n", "x @100: 1 2"),
        (reader().with_role("1", Role::Time).with_role("2", Role::Ignored), "0,7,1\n0.5,3,2\n", "dim_2 @2: 1 2"),
        (reader().with_role("target", Role::Channel), "target,x\n1,5\n1,3\n", "target x: 1 1 | 5 3"),
        (reader().with_role("a_q", Role::Confidence), "a_x,a_y,a_q\n1,5,1\n2,3,0.1\n", "a_x a_y: 1 NaN | 5 NaN"),
    ] {
        assert_eq!(read_with(&reader, text), expected);
    }
}

#[test]
fn a_models_channels_decide_the_roles_in_any_order() {
    let for_model =
        |channels: &[&str], text| read_with(&Reader::default().with_expected_channels(channels.to_vec()), text);
    assert_eq!(for_model(&["target", "x"], "x;target\n5;1\n3;1\n"), "x target: 5 3 | 1 1");
    assert_eq!(
        for_model(&["id_0.x", "id_1.x"], "frame,id,x\n0,0,1\n0,1,8\n1,0,2\n1,1,9\n"),
        "id_0.x id_1.x: 1 2 | 8 9"
    );
    assert_eq!(for_model(&["L.x", "R.x"], "frame,hand,x\n0,R,1\n1,R,8\n"), "R.x: 1 8");
}

#[test]
fn tables_that_are_read_alike_share_a_description() {
    let text =
        "My study\nframe;joint;x;y;score;note\n0;a;1,5;2;0,9;so\n0;b;3;4;0,9;so\n1;a;2;1;0,9;so\n1;b;1;1;0,9;so\n";
    let lab = Lab::with(&[("a/1.csv", text), ("a/2.csv", text), ("b/1.csv", "time,x\n0,1\n0.5,2\n0,3\n0.5,1\n")]);
    let [first, second] = &Reader::default().describe(lab.path("")).unwrap()[..] else { panic!("not two") };
    let roles = Vec::from_iter(first.columns.iter().map(|column| column.role.to_string())).join(" ");
    assert_eq!(roles, "frame key channel channel confidence ignored");
    assert_eq!((first.files.len(), first.separator, first.decimal_mark, first.header_line), (2, ';', ',', Some(2)));
    assert_eq!((&second.cuts[..], second.columns[0].time_unit), (&[Cut::Restart][..], Some(1.0)));
}
