use dtw_lmnn_io::{Format, Reader, read};

use crate::samples::{ARFF, TS, UCR, counting_npy, npy};
use crate::{Lab, assert_refused, assert_says, contents, names, parse};

#[test]
fn a_ts_file_keeps_gaps_lengths_and_the_case_of_labels() {
    let moves = parse(Format::Ts, TS);
    assert_eq!(contents(&moves), ["Up/-: 1 2 3 | 4 NaN 6", "up/-: 7 8 | 9 10"]);
    assert_eq!((moves[1].name(), names(&moves[1]).as_str()), ("file:2", "dim_0 dim_1"));
}

#[test]
fn ts_tags_may_be_in_any_case_or_left_out() {
    for (text, expected) in [
        ("@TIMESTAMPS True\n@DATA\n(2007-01-01 00:00:00,1.5),(2007-01-01 00:01:00,?):a", "a/-: 1.5 NaN"),
        ("@data\n1,2:3,4", "-/-: 1 2 | 3 4"),
        ("@data\n1,2:3,4:5", "5/-: 1 2 | 3 4"),
        ("@classlabel false\n@data\n1:2", "-/-: 1 | 2"),
        ("@targetLabel true\n@data\n1:2.5", "2.5/-: 1"),
    ] {
        assert_eq!(contents(&parse(Format::Ts, text)), [expected]);
    }
    assert_refused(Format::Ts, "@data\n1:2", "may be a label or a value");
}

#[test]
fn a_cut_or_ragged_ts_row_is_refused() {
    assert_refused(Format::Ts, TS.replace(":up\n", ""), "line 8: expected 2 channels and a label");
    assert_refused(Format::Ts, TS.replace(":up\n", ":u"), "line 8: the label \"u\" is not among");
    assert_refused(Format::Ts, TS.replace("4,?,6", "4,6"), "line 7: expected 3 frames in channel dim_1, found 2");
    assert_refused(Format::Ts, TS.replace("1e1", "1e999"), "line 8: \"1e999\" is not a finite number");
    assert_refused(Format::Ts, "@seriesLength 3\n@classLabel false\n@data\n1,2,3\n1,2", "expected 3 frames");
}

#[test]
fn a_relational_arff_has_a_channel_on_each_line_of_its_bag() {
    let broken = ARFF.replace("1,2", "1,\n2").replace("',\'slow", "'\n,\'slow").replace("walk', ", "walk',\n");
    for text in [ARFF.into(), broken, ARFF.replace(r"\n", "\n")] {
        assert_eq!(contents(&parse(Format::Arff, text)), ["slow walk/-: 1 2 | 3 NaN", "Bo's run/-: 5 | 6"]);
    }
    assert_refused(Format::Arff, ARFF.replace("1,2", "1"), "line 9: expected 2 frames in channel dim_0, found 1");
    assert_refused(Format::Arff, &ARFF[..ARFF.len() - 3], "line 10: a quote is never closed");
}

#[test]
fn a_flat_arff_has_a_frame_in_each_numeric_attribute() {
    let head = "@RELATION r\n@ATTRIBUTE a REAL\n@ATTRIBUTE 'b c' numeric\n@ATTRIBUTE target {1,2}\n@DATA\n";
    let rows = parse(Format::Arff, format!("{head}1, 2, 2 % first\n3,\n4,?\n5,6,1,{{2}}\n"));
    assert_eq!(contents(&rows), ["2/-: 1 2", "-/-: 3 4", "1/-: 5 6"]);
    assert_refused(Format::Arff, format!("{head}1,2\n"), "line 6: expected 3 values, found 2");
    assert_refused(Format::Arff, format!("{head}1,2,3\n"), "\"3\" is not among");
    assert_refused(Format::Arff, format!("{head}{{0 1}}\n"), "sparse");
}

#[test]
fn trailing_nan_in_a_ucr_file_is_padding() {
    assert_eq!(contents(&parse(Format::Ucr, UCR)), ["2/-: 0.5 1.5 2.5", "1/-: 3.5", "2/-: 4.5 NaN 5.5"]);
    assert_eq!(contents(&parse(Format::Ucr, "  1.0000000e+00  -5.0e-001  2\n")), ["1/-: -0.5 2"]);
    assert_refused(Format::Ucr, UCR.replace("\tNaN\t5.5\n", ""), "line 3: expected 3 frames, found 1");
}

#[test]
fn an_array_may_have_any_numeric_type_and_order() {
    let expected = ["-/-: 0 1 | 2 3", "-/-: 4 5 | 6 7"];
    assert_eq!(contents(&parse(Format::Npy, counting_npy("(2, 2, 2)", 8))), expected);
    let fortran = [0f32, 4.0, 2.0, 6.0, 1.0, 5.0, 3.0, 7.0].into_iter().flat_map(f32::to_be_bytes);
    assert_eq!(contents(&parse(Format::Npy, npy(">f4", "True", "(2, 2, 2)", fortran))), expected);
    assert_eq!(contents(&parse(Format::Npy, npy("<i2", "False", "(2,)", [0xfe, 0xff, 1, 1]))), ["-/-: -2 257"]);
    assert_eq!(contents(&parse(Format::Npy, counting_npy("(3, 2)", 6))), ["-/-: 0 2 4 | 1 3 5"]);
    assert_refused(Format::Npy, counting_npy("(1000000000, 2)", 6), "claims 1000000000 frames, and 3");
    assert_refused(Format::Npy, npy("|O", "False", "(1,)", []), "astype");
}

#[test]
fn an_array_takes_its_labels_from_a_file_beside_it() {
    let letters =
        npy("<U2", "False", "(2,)", ['a', '\0', 'ü', 'b'].into_iter().flat_map(|c| u32::from(c).to_le_bytes()));
    for (name, labels, expected) in [
        ("X_train_labels.txt", "fast walk\nfast run\n".into(), ["fast walk/-: 0 1", "fast run/-: 2 3"]),
        ("labels.csv", "subject;class\nAnna;a\nBo;b\n".into(), ["a/Anna: 0 1", "b/Bo: 2 3"]),
        ("y_train.npy", letters, ["a/-: 0 1", "üb/-: 2 3"]),
    ] {
        let lab = Lab::new();
        lab.write("X_train.npy", counting_npy("(2, 2)", 4));
        lab.write(name, labels);
        assert_eq!(contents(&read(lab.path("")).unwrap()), expected);
    }
    let lab = Lab::with(&[("three.txt", "a\nb\nc\n")]);
    let reader = Reader::default().with_labels_file(lab.path("three.txt"));
    assert_says(reader.read(lab.write("x.npy", counting_npy("(2, 1, 2)", 4))).unwrap_err(), "three.txt has 3 labels");
}

#[test]
fn an_array_of_poses_is_one_recording() {
    let poses = crate::parse(Format::Npy, crate::samples::counting_npy("(4, 1, 2)", 8));
    assert_eq!(
        (crate::names(&poses[0]), crate::contents(&poses)),
        ("point_0.x point_0.y".into(), vec!["-/-: 0 2 4 6 | 1 3 5 7".into()])
    );
}
