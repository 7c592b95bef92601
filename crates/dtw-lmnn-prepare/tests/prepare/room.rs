//! A trial's place in the room is removed, and its motion survives.

use dtw_lmnn_core::nalgebra::{UnitQuaternion, Vector3};
use dtw_lmnn_core::{Axis, Channel, Recording, Silent};
use dtw_lmnn_prepare::{Error, Preparation};
use proptest::prelude::*;

use crate::support::*;
use crate::walker::*;

/// The same walk twice: at the origin in millimetres, and elsewhere in another unit.
fn walks() -> impl Strategy<Value = (Walker, Walker)> {
    let up = prop::sample::select(vec![Axis::Y, Axis::Z]);
    let heading = prop_oneof![-180.0..180.0, prop::sample::select(vec![90.0, 180.0, -90.0])];
    let unit = prop::sample::select(vec![0.001, 0.01, 1.0]);
    (up, -200.0..200.0, [-9.0..9.0, -9.0..9.0], heading, unit).prop_map(|(up, turn, start, heading, unit)| {
        let walker = Walker { up, turn, ..Walker::default() };
        (walker, Walker { start, heading, unit, ..walker })
    })
}

fn renamed_and_reordered(recording: &Recording) -> Recording {
    edit(&prefixed(recording, "Anna:"), |columns| columns.reverse())
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn markers_are_the_same_anywhere((here, there) in walks(), set in 0..3_usize) {
        let set = [PLUG_IN_GAIT, HELEN_HAYES, GERMAN][set];
        let preparer = fit(&here.trials().map(|walker| prefixed(&walker.markers(set), "Bob:")));
        assert_mentions(&preparer.summary().join("\n"), &[&format!("up axis: {:?}", here.up)]);
        let moved = renamed_and_reordered(&there.markers(set));
        assert_same(&preparer.apply(&here.markers(set))?, &preparer.apply(&moved)?);
    }

    #[test]
    fn a_skeleton_is_the_same_anywhere((here, there) in walks()) {
        let preparer = fit(&here.trials().map(|walker| walker.skeleton()));
        let moved = renamed_and_reordered(&Walker { order: ZXY, ..there }.skeleton());
        assert_same(&preparer.apply(&here.skeleton())?, &preparer.apply(&moved)?);
    }
}

#[test]
fn turns_give_a_smooth_heading_and_a_small_tilt() {
    for (up, heading_channel, tilts) in
        [(Axis::Y, "root.ry", ["root.rx", "root.rz"]), (Axis::Z, "root.rz", ["root.rx", "root.ry"])]
    {
        for (heading, turn) in [(0.0, 90.0), (45.0, -90.0), (60.0, 180.0), (170.0, -180.0), (-90.0, 720.0)] {
            let walker = Walker { heading, turn, up, ..Walker::default() };
            let series = prepare(Preparation::default(), &walker.skeleton());
            let truth: Vec<f64> = (0..FRAMES).map(|t| walker.turned(t)).collect();
            assert!(difference(channel(&series, heading_channel), &truth) < if up == Axis::Y { 1e-9 } else { 0.5 });
            assert!(tilts.iter().all(|tilt| largest(channel(&series, tilt).to_vec()) < 7.1));
        }
    }
}

#[test]
fn the_root_walks_forward_from_the_origin_at_its_own_height() {
    let series =
        prepare(Preparation::default(), &Walker { start: [3.0, -2.0], heading: 70.0, ..Walker::default() }.skeleton());
    let forward: Vec<f64> = (0..FRAMES).map(|t| 20.0 * t as f64).collect();
    assert!(difference(channel(&series, "root.tz"), &forward) < 1e-6);
    assert_eq!(channel(&series, "root.tx"), [0.0; FRAMES]);
    assert!((channel(&series, "root.ty")[0] - 950.0).abs() < 1e-9);
}

#[test]
fn markers_keep_their_turning() {
    let preparer = fit(&Walker::default().trials().map(|walker| walker.markers(PLUG_IN_GAIT)));
    assert_mentions(&preparer.summary().join("\n"), &["LASI and RASI"]);
    let end = |turn| {
        let series =
            preparer.apply(&Walker { heading: 123.0, turn, ..Walker::default() }.markers(PLUG_IN_GAIT)).unwrap();
        channel(&series, "LASI.x")[FRAMES - 1]
    };
    assert!(end(90.0) > 1400.0 && end(-90.0) < -1400.0);
}

#[test]
fn position_and_heading_can_each_be_kept() {
    let recording = Walker { start: [3.0, -2.0], heading: 90.0, ..Walker::default() }.skeleton();
    let ends = |settings| {
        let series = prepare(settings, &recording);
        ["root.tx", "root.tz", "root.ry"].map(|name| channel(&series, name)[FRAMES - 1])
    };
    // A channel that never changes is zero, as `root.tz` and `root.ry` are when the walk runs along x.
    let settings = Preparation::default;
    assert!(difference(&ends(settings().with_remove_heading(false)), &[2380.0, 0.0, 0.0]) < 1e-6);
    assert!(difference(&ends(settings().with_remove_position(false)), &[0.0, 380.0, 0.0]) < 1e-6);

    let turning = Walker { heading: 40.0, turn: 30.0, ..Walker::default() };
    let series = prepare(settings().with_remove_heading(false), &turning.skeleton());
    assert!((channel(&series, "root.ry")[FRAMES - 1] - 70.0).abs() < 1e-9);
    let markers = turning.markers(PLUG_IN_GAIT);
    assert_eq!(
        prepare(settings().with_remove_heading(false).with_remove_position(false), &markers).values(),
        markers.values()
    );
}

#[test]
fn unknown_markers_skip_the_heading_with_a_warning_until_they_are_named() {
    let (walker, warnings) = (Walker { up: Axis::Z, ..Walker::default() }, Warnings::default());
    let training = walker.trials().map(|walker| walker.markers(NUMBERED));
    let preparer = Preparation::default().fit(&training, &warnings).unwrap();
    assert_mentions(&warnings.text(), &["heading is not removed", "`heading_markers = LEFT,RIGHT`"]);
    assert_mentions(&preparer.summary().join("\n"), &["up axis: Z", "start position removed; start heading kept"]);
    let at = |start, heading| Walker { start, heading, ..walker }.markers(NUMBERED);
    assert_same(&preparer.apply(&at([0.0, 0.0], 0.0)).unwrap(), &preparer.apply(&at([4.0, 5.0], 0.0)).unwrap());

    let warnings = Warnings::default();
    let preparer = Preparation::default().with_heading_markers("M1", "m2").fit(&training, &warnings).unwrap();
    assert_eq!(warnings.text(), "");
    assert_same(&preparer.apply(&at([0.0, 0.0], 0.0)).unwrap(), &preparer.apply(&at([4.0, 5.0], 99.0)).unwrap());

    let misspelled = refusal(Preparation::default().with_heading_markers("M1", "MM8"), &training);
    assert_mentions(&misspelled, &["`heading_markers`", "`MM8`", "`M8`"]);
    assert_mentions(&refusal(Preparation::default().with_heading_markers("M1", "M1"), &training), &["two different"]);
}

#[test]
fn the_up_axis_of_unnamed_markers_is_found_from_their_shape() {
    for (shift, up) in [(2, "X"), (0, "Y"), (1, "Z")] {
        let turned = edit(&Walker::default().markers(NUMBERED).cut(0..20).unwrap(), |columns| {
            let mut values: Vec<Vec<f64>> = columns.iter().map(|(_, values)| values.clone()).collect();
            values.chunks_mut(3).for_each(|marker| marker.rotate_right(shift));
            columns.iter_mut().zip(values).for_each(|(column, values)| column.1 = values);
        });
        assert_mentions(&fit(&[turned]).summary().join("\n"), &[&format!("up axis: {up}, from the shape")]);
    }
}

#[test]
fn an_unclear_up_axis_is_not_guessed() {
    let corners = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]].into_iter().zip(["A", "B", "C"]);
    let wobble = |t: usize| Vector3::repeat((t as f64).sin());
    let columns = corners
        .flat_map(|(at, name)| position_columns(|axis| Channel::marker(name, axis), |t| Vector3::from(at) + wobble(t)));
    let (training, warnings) = ([recording("blob", columns.collect())], Warnings::default());
    let preparer = Preparation::default().fit(&training, &warnings).unwrap();
    assert_mentions(&warnings.text(), &["which axis is up", "`up`"]);
    assert_mentions(&preparer.summary().join("\n"), &["up axis: unknown"]);
    let preparer = Preparation::default().with_up(Axis::X).fit(&training, &Silent).unwrap();
    assert_mentions(&preparer.summary().join("\n"), &["up axis: X, as set"]);
}

#[test]
fn a_recording_that_stands_another_way_up_is_refused() {
    let walk = Walker::default().markers(PLUG_IN_GAIT);
    let preparer = fit(&[walk.clone().with_up(Axis::Y)]);
    assert!(matches!(preparer.apply(&walk.with_up(Axis::Z)), Err(Error::Mismatch { .. })));
}

#[test]
fn a_skeleton_that_stands_on_z_overrules_its_formats_convention() {
    let training =
        Walker { up: Axis::Z, ..Walker::default() }.trials().map(|walker| walker.skeleton().with_up(Axis::Y));
    let preparer = fit(&training);
    assert_mentions(&preparer.summary().join("\n"), &["up axis: Z, from the skeleton"]);
    assert!((channel(&preparer.apply(&training[0]).unwrap(), "root.rz")[FRAMES - 1] - 90.0).abs() < 0.5);
}

#[test]
fn an_excluded_marker_does_not_give_the_heading_but_one_that_is_not_included_does() {
    let training = Walker::default().trials().map(|walker| walker.markers(PLUG_IN_GAIT));
    let summary = |settings: Preparation| settings.fit(&training, &Silent).unwrap().summary().join("\n");
    assert_mentions(&summary(Preparation::default().with_exclude(["LASI"])), &["LSHO and RSHO"]);
    assert_mentions(&summary(Preparation::default().with_include(["?WRA"])), &["LASI and RASI"]);
}

#[test]
fn translations_on_every_joint_are_not_places_in_the_room() {
    let with_bones = |walker: Walker, length: f64| {
        edit(&walker.skeleton(), |columns| {
            columns.extend(position_columns(|axis| Channel::translation("lfemur", axis), |_| Vector3::repeat(length)));
            let slide = |t| Vector3::new(length, t as f64, 0.0);
            columns.extend(position_columns(|axis| Channel::translation("rfemur", axis), slide));
        })
    };
    let [first, second, _] = Walker::default().trials();
    let preparer = fit(&[with_bones(first, 100.0), with_bones(second, 110.0)]);
    let series = preparer.apply(&with_bones(second, 120.0)).unwrap();
    assert_eq!(channel(&series, "lfemur.tx"), [0.0; FRAMES]);
    assert_eq!(channel(&series, "rfemur.ty")[7], 7.0);
    assert_eq!(preparer.dead().len(), 5);
}

#[test]
fn hips_below_a_motionless_reference_joint_are_the_root() {
    let carried = |walker: Walker, place: Vector3<f64>, rotation: UnitQuaternion<f64>| {
        let recording = edit(&walker.skeleton(), |columns| {
            columns.extend(position_columns(|axis| Channel::translation("world", axis), |_| place));
            columns.extend(rotation_columns("world", ZXY, |_| rotation));
        });
        recording.with_skeleton(walker.bones(Some("world")))
    };
    let trials = Walker::default().trials();
    let preparer = fit(&trials.map(|walker| carried(walker, Vector3::zeros(), UnitQuaternion::identity())));
    let moved = preparer.apply(&carried(trials[0], Vector3::new(500.0, 0.0, -900.0), about(Axis::Y, 77.0))).unwrap();
    let bare = fit(&trials.map(|walker| walker.skeleton())).apply(&trials[0].skeleton()).unwrap();
    let (body, carrier) = moved.values().split_at(bare.values().len());
    assert!(difference(body, bare.values()) < 1e-6);
    assert_eq!(carrier, [0.0; 6 * FRAMES]);

    let still = carried(trials[0], Vector3::zeros(), UnitQuaternion::identity());
    assert_same(&prepare(Preparation::default().with_exclude(["world"]), &still), &bare);
}

#[test]
fn declared_positions_are_treated_as_markers() {
    let as_table = |walker: Walker| {
        let rename = |(channel, values): (Channel, _)| (Channel::new(channel.name().replace('.', "_")), values);
        recording("table", columns(&walker.markers(PLUG_IN_GAIT)).into_iter().map(rename).collect())
    };
    let walker = Walker { turn: 30.0, up: Axis::Z, ..Walker::default() };
    let preparer = Preparation::default().with_positions(["*"]).fit(&walker.trials().map(as_table), &Silent).unwrap();
    assert_eq!(preparer.channels()[0].name(), "LASI_x");
    let moved = as_table(Walker { start: [2.0, 3.0], heading: -150.0, ..walker });
    assert_same(&preparer.apply(&as_table(walker)).unwrap(), &preparer.apply(&moved).unwrap());

    let table = plain(&[("x", &[5.0, 6.0]), ("y", &[1.0, 3.0]), ("depth", &[7.0, 4.0]), ("force", &[7.0, 4.0])]);
    let series = prepare(Preparation::default().with_positions(["x", "y", "depth"]), &table);
    assert_eq!(series.values(), [0.0, 1.0, 0.0, 2.0, 0.0, -3.0, 7.0, 4.0]);
}

#[test]
fn a_reference_joint_may_lack_its_translation() {
    let carried = |walker: Walker| {
        let angles = rotation_columns("world", ZXY, |_| about(Axis::Y, walker.heading));
        edit(&walker.skeleton(), |columns| columns.extend(angles)).with_skeleton(walker.bones(Some("world")))
    };
    let (walker, preparer) = (Walker::default(), fit(&Walker::default().trials().map(carried)));
    let moved = Walker { start: [2.0, 3.0], heading: 50.0, ..walker };
    assert_same(&preparer.apply(&carried(walker)).unwrap(), &preparer.apply(&carried(moved)).unwrap());
}

#[test]
fn a_trial_with_another_axis_up_is_refused_unless_the_user_says_what_is_up() {
    let standing = |up| Walker { up, ..Walker::default() }.markers(PLUG_IN_GAIT).with_name(format!("{up:?} up"));
    let error = fit(&[standing(Axis::Z)]).apply(&standing(Axis::Y)).unwrap_err();
    assert_mentions(&error.to_string(), &["Y up: Z is taken as up", "`up`"]);
    let mixed = [Axis::Z, Axis::Z, Axis::Y].map(standing);
    assert_mentions(&refusal(Preparation::default(), &mixed), &["Y up: Z is taken as up"]);
    assert!(Preparation::default().with_up(Axis::Z).fit(&mixed, &Silent).is_ok());
}
