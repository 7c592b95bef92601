//! Matching channels by name, and choosing them by pattern.

use dtw_lmnn_core::nalgebra::Vector3;
use dtw_lmnn_core::{Channel, Recording, Silent};
use dtw_lmnn_prepare::{Error, Preparation, mirror};

use crate::support::*;
use crate::walker::*;

fn walk() -> Recording {
    Walker { turn: 40.0, ..Walker::default() }.markers(PLUG_IN_GAIT)
}

/// Puts a box first, which has more markers than the walker, and one by the name of one of the walker's.
fn with_box(recording: &Recording) -> Recording {
    let markers = (0..9).map(|corner| format!("box:C{corner}")).chain(["box:M1".into(), "box:LWRA".into()]);
    let marker = |name: String| position_columns(|axis| Channel::marker(&name, axis), |t| Vector3::repeat(t as f64));
    edit(recording, |columns| drop(columns.splice(0..0, markers.flat_map(marker))))
}

#[test]
fn channels_are_found_in_any_order_and_letter_case() {
    let preparer = fit(&[plain(&[("a", &[1.0, 2.0]), ("Bb", &[3.0, 4.0])]), plain(&[("BB", &[0.0]), ("A", &[0.0])])]);
    assert_eq!(names(&preparer), ["a", "Bb"]);
    let new = plain(&[("extra", &[0.0]), ("bb", &[6.0]), ("a", &[5.0])]);
    assert_eq!(preparer.apply(&new).unwrap().values(), [5.0, 6.0]);

    let both_cases = fit(&[plain(&[("f", &[1.0, 2.0]), ("F", &[3.0, 4.0])])]);
    assert_eq!(both_cases.apply(&plain(&[("F", &[6.0]), ("f", &[5.0])])).unwrap().values(), [5.0, 6.0]);
}

#[test]
fn missing_channels_are_all_listed() {
    let training = plain(&[("a", &[1.0, 2.0]), ("b", &[3.0, 4.0]), ("c", &[5.0, 6.0])]);
    let short = plain(&[("b", &[1.0])]).with_name("new");
    let missing = fit(std::slice::from_ref(&training)).apply(&short).unwrap_err();
    assert!(
        matches!(&missing, Error::Missing { recording, channels, .. } if recording == "new" && channels == &["a", "c"])
    );
    assert_eq!(Preparation::default().fit(&[short, training], &Silent), Err(missing));
}

#[test]
fn a_marker_that_few_trials_list_is_left_out_with_a_warning() {
    let (training, warnings) = ([walk(), without(&walk(), "LWRA"), without(&walk(), "LWRA")], Warnings::default());
    assert_eq!(Preparation::default().fit(&training, &warnings).unwrap().channels().len(), 21);
    assert_mentions(&warnings.text(), &["LWRA", "most trials"]);
}

#[test]
fn a_prop_is_not_taken_for_the_subject() {
    for (set, subjects) in [(PLUG_IN_GAIT, ["Anna:", "Anna:"]), (PLUG_IN_GAIT, ["", ""]), (NUMBERED, ["Anna:", "Bob:"])]
    {
        let (bare, warnings) = (Walker::default().markers(set), Warnings::default());
        let training = subjects.map(|subject| hide(&with_box(&prefixed(&bare, subject)), "box:C1", 0..FRAMES));
        let preparer = Preparation::default().fit(&training, &warnings).unwrap();
        assert_mentions(&warnings.text(), &["box", "`include = "]);
        let expected = prepare(Preparation::default(), &bare);
        for new in [&training[1], &bare, &with_box(&prefixed(&bare, "Cleo:"))] {
            assert_eq!(preparer.apply(new).unwrap(), expected);
        }
    }
}

#[test]
fn a_prop_does_not_stand_in_for_a_missing_marker() {
    for subject in ["", "Anna:"] {
        let new = with_box(&prefixed(&without(&walk(), "LWRA"), subject));
        assert!(matches!(fit(&[walk()]).apply(&new), Err(Error::Missing { .. })));
    }
}

#[test]
fn a_prop_is_kept_on_request_under_its_own_prefix() {
    let settings = Preparation::default().with_include(["*", "box:LWRA"]);
    let preparer = settings.fit(&[with_box(&prefixed(&walk(), "Anna:"))], &Silent).unwrap();
    assert_eq!(names(&preparer)[2..4], ["box:LWRA.z", "LASI.x"]);
    assert!(preparer.apply(&with_box(&prefixed(&walk(), "Bob:"))).is_ok());
}

#[test]
fn of_two_people_neither_is_guessed_to_be_the_subject() {
    let couple = edit(&prefixed(&walk(), "Anna:"), |all| all.extend(columns(&prefixed(&walk(), "Bob:"))));
    assert_mentions(&fit(&[walk()]).apply(&couple).unwrap_err().to_string(), &["Anna:, Bob:"]);
    assert_eq!(fit(&[couple]).channels().len(), 48);
}

#[test]
fn plain_columns_with_colons_are_all_kept() {
    let sensors = plain(&[("acc:x", &[1.0, 2.0]), ("acc:y", &[1.0, 3.0]), ("gyro:x", &[1.0, 4.0])]);
    assert_eq!(names(&fit(&[sensors])), ["acc:x", "acc:y", "gyro:x"]);
}

#[test]
fn patterns_match_channels_or_joints() {
    let training = [prefixed(&walk(), "Anna:")];
    let settings = Preparation::default().with_include(["?wra", "Anna:LHEE.y"]).with_exclude(["*.z", "RWRA.x"]);
    let preparer = settings.fit(&training, &Silent).unwrap();
    assert_eq!(names(&preparer), ["LHEE.y", "LWRA.x", "LWRA.y", "RWRA.y"]);
    let (some, all) = (preparer.apply(&walk()).unwrap(), prepare(Preparation::default(), &walk()));
    assert_eq!(channel(&some, "LWRA.x"), channel(&all, "LWRA.x"));

    assert_mentions(
        &refusal(Preparation::default().with_exclude(["LHEL"]), &training),
        &["`exclude`", "`LHEL`", "`LHEE`"],
    );
    assert_mentions(&refusal(Preparation::default().with_exclude(["*"]), &training), &["no channel is left"]);
}

#[test]
fn a_settled_pattern_need_not_match_in_every_fold() {
    let all = [walk(), without(&walk(), "LWRA")];
    let settings = Preparation::default().with_exclude(["LWRA"]);
    assert!(matches!(settings.settle(&all[1..]), Err(Error::NoMatch { .. })));
    assert_eq!(settings.settle(&all).unwrap().fit(&all[1..], &Silent).unwrap().channels().len(), 21);
}

#[test]
fn excluding_the_roots_rotation_still_removes_its_heading() {
    let walk = Walker { heading: 70.0, turn: 30.0, ..Walker::default() }.skeleton();
    let [some, all] =
        [Preparation::default().with_exclude(["root.r?"]), Preparation::default()].map(|s| prepare(s, &walk));
    assert_eq!(channel(&some, "root.tx"), channel(&all, "root.tx"));
}

#[test]
fn joints_find_their_mirror() {
    let pairs = [
        ["lfemur", "rfemur"],
        ["LeftArm", "RightArm"],
        ["LASI", "RASI"],
        ["knee_l", "knee_r"],
        ["ASISl", "ASISr"],
        ["Bip01 L Thigh", "Bip01 R Thigh"],
        ["WaistLFront", "WaistRFront"],
        ["hand_left", "hand_right"],
        ["lradius", "rradius"],
        ["LHEEL", "RHEEL"],
    ];
    let lone = ["lowerback", "root", "lowerneck", "RBAK", "", "é"];
    let joints = [pairs.as_flattened(), &lone].concat();
    for (at, joint) in joints.iter().enumerate() {
        assert_eq!(mirror(joint, &joints), (at < 2 * pairs.len()).then_some(at ^ 1), "{joint}");
    }
}

#[test]
fn one_sensor_does_not_stand_in_for_another() {
    for [own, other] in [["acc:x", "gyro:x"], ["wrist:x", "ankle:x"], ["imu1:roll", "imu2:roll"]] {
        let preparer = fit(&[plain(&[(own, &[1.0, 2.0])])]);
        assert_mentions(
            &preparer.apply(&plain(&[(other, &[3.0])])).unwrap_err().to_string(),
            &[&format!("lacks {own}")],
        );
        assert_eq!(preparer.apply(&plain(&[(other, &[3.0]), (own, &[4.0])])).unwrap().values(), [4.0]);
    }
    assert!(fit(&[plain(&[("Anna:knee", &[1.0, 2.0])])]).apply(&plain(&[("Bob:knee", &[3.0])])).is_ok());
}
