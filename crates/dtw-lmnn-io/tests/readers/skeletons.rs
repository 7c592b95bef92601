use dtw_lmnn_core::Axis::{X, Y, Z};
use dtw_lmnn_core::{Recording, Unit};
use dtw_lmnn_io::{Format, read};

use crate::samples::{AMC, ASF, BVH};
use crate::{Lab, assert_refused, assert_says, names, parse, read_file, values};

fn joints(recording: &Recording) -> Vec<(&str, Option<usize>, [f64; 3])> {
    let joints = recording.skeleton().unwrap().joints();
    joints.iter().map(|joint| (joint.name(), joint.parent(), joint.position())).collect()
}

#[test]
fn an_amc_takes_axes_units_and_rest_pose_from_its_subjects_skeleton() {
    let other = ASF.replace("dof rz rx", "dof ry rz");
    let lab = Lab::with(&[("0.asf", &other), ("07.ASF", ASF), ("walk/07_01.AMC", AMC)]);
    let walk = &read(lab.path("walk/07_01.AMC")).unwrap()[0];
    assert_eq!(names(walk), "root.tx root.ty root.tz root.rx root.ry root.rz lfemur.rz lfemur.rx ltibia.rx");
    assert_eq!(walk.channel_values(5), Some(&[-732.5, 7.0][..]));
    assert_eq!(walk.channel_values(8), Some(&[-1.5e-14, 10.0][..]));
    assert_eq!(walk.channels()[0].unit(), Some(&Unit::Metres(0.0508)));
    assert_eq!([3, 6].map(|at| walk.channels()[at].rotation_order()), [Some([Z, Y, X]), Some([X, Y, Z])]);
    assert_eq!(walk.up(), Some(Y));
    let expected = [
        ("root", None, [0.0, 1.0, 0.0]),
        ("lfemur", Some(0), [0.0, 1.0, 0.0]),
        ("ltibia", Some(1), [0.0, -3.0, 0.0]),
        ("ltibia_end", Some(2), [0.0, -3.0, 3.0]),
    ];
    assert_eq!(joints(walk), expected);
}

#[test]
fn a_standard_amc_has_the_same_channels_without_its_skeleton() {
    let amc = AMC.replace("lfemur", "lfoot");
    let asf = ASF.replace("lfemur", "lfoot").replace("rz rx", "rx rz").replace("0.5", "0.45");
    let lab = Lab::with(&[("anyone.asf", &asf), ("walk.amc", &amc)]);
    let (with, without) = (&read(lab.path("walk.amc")).unwrap()[0], &parse(Format::Amc, &amc)[0]);
    assert!(with.skeleton().is_some() && without.skeleton().is_none());
    assert_eq!(with.channels(), without.channels());
    assert_says(names(&parse(Format::Amc, AMC)[0]), "lfemur.r0 lfemur.r1 ltibia.rx");
}

#[test]
fn a_skeleton_that_is_named_for_the_trial_must_be_sound_and_fit() {
    for (asf, cause) in [
        (ASF.replace("dof rz rx", "dof rz"), "line 6: \"lfemur\" has 2 values, and 1 in the skeleton"),
        (ASF.replace("lfemur ltibia", "ltibia ltibia"), "does not join \"ltibia\" to the root"),
        (ASF.replace("length 4", "length four"), "07.asf, line 12: \"four\" is not a finite number"),
    ] {
        let lab = Lab::with(&[("07.asf", &asf), ("07_01.amc", AMC)]);
        assert_says(read(lab.path("07_01.amc")).unwrap_err(), cause);
    }
}

#[test]
fn amc_comments_need_not_be_utf8_and_bones_may_change_places() {
    let swapped = AMC.replace("lfemur 8 9\nltibia 10", "ltibia 10\nlfemur 8 9");
    let odd = [b"#!OML:ASF X:\\f\xfcr Bonn\\a.ASF\r\n", swapped.as_bytes()].concat();
    assert_eq!(values(&parse(Format::Amc, odd)[0]), values(&parse(Format::Amc, AMC)[0]));
}

#[test]
fn an_amc_that_is_cut_inside_a_frame_is_never_read_in_silence() {
    assert_refused(Format::Amc, AMC.replace("ltibia 10\n", ""), "frame 2 lacks the bone \"ltibia\", after 1 whole");
    assert_refused(Format::Amc, AMC.replace("8 9\nltibia 10\n", "8"), "line 10: expected 2 values");
    assert_says(read_file("a.amc", AMC.trim_end_matches("0\n")).1, "may be cut short");
}

#[test]
fn a_bvh_keeps_each_joints_order_and_its_rest_pose() {
    let walk = &parse(Format::Bvh, BVH)[0];
    assert_says(names(walk), "rig:Hips.tz rig:Hips.rz rig:Hips.rx rig:Hips.ry Left Knee.rx");
    assert_eq!([0, 3, 6].map(|at| walk.channels()[at].rotation_order()), [None, Some([Z, X, Y]), Some([X, Y, Z])]);
    assert_eq!(values(walk), "1 2 | 2 3 | 3 4 | 4 5 | 5 6 | 6 7 | 7 8 | 8 9 | 9 10");
    assert_eq!(walk.frame_rate(), Some(120.0));
    assert_eq!(
        joints(walk)[1..],
        [("Left Knee", Some(0), [1.0, -3.0, 0.0]), ("Left Knee_end", Some(1), [1.0, -6.0, 0.0])]
    );
}

#[test]
fn any_bvh_joint_may_translate_and_braces_may_share_a_line() {
    let text = "hierarchy\nROOT a { OFFSET 0 0 0 CHANNELS 0\nJOINT b {OFFSET 0 1 0 CHANNELS 2 Yposition Xrotation}}\n\
                MOTION\nFrames : 1\nFrameTime: 0,033367\n1,5 2\n";
    let walk = &parse(Format::Bvh, text)[0];
    assert_eq!((names(walk).as_str(), values(walk).as_str()), ("b.ty b.rx", "1.5 | 2"));
    approx::assert_relative_eq!(walk.frame_rate().unwrap(), 29.97, max_relative = 1e-4);
}

#[test]
fn a_bvh_is_held_to_its_counts_and_limits() {
    assert_refused(
        Format::Bvh,
        BVH.replace(" 9 1e1\n", ""),
        "line 20: the file is cut short: it claims 2 frames, and 1",
    );
    assert_refused(Format::Bvh, BVH.replace("Frames: 2", "Frames: 4000000000"), "claims 4000000000 frames, and 2");
    assert_refused(Format::Bvh, BVH.replace("1 2 3 4 5", "1 2"), "line 19: expected 9 values in frame 1, found 6");
    assert_refused(Format::Bvh, format!("HIERARCHY\nROOT a\n{}", "{\nJOINT b\n".repeat(300)), "at most 256 levels");
    assert_says(read_file("a.bvh", BVH.replace("Frames: 2", "Frames: 1")).1, "claims 1 frames, and has 2");
}
