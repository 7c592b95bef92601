//! One rotation gives the same values, however it is spelled.

use dtw_lmnn_core::nalgebra::{UnitQuaternion, Vector3};
use dtw_lmnn_core::{Axis, Channel, ChannelKind, Recording, RotationOrder, Unit};
use dtw_lmnn_prepare::Preparation;
use proptest::prelude::*;

use crate::support::*;
use crate::walker::*;

fn arm(order: RotationOrder, rotation: impl Fn(usize) -> UnitQuaternion<f64>) -> Recording {
    recording("arm", rotation_columns("arm", order, rotation))
}

fn root(rotation: impl Fn(usize) -> UnitQuaternion<f64>) -> Recording {
    let position = position_columns(|axis| Channel::translation("root", axis), |t| Vector3::repeat(t as f64));
    recording("root", [position, rotation_columns("root", ZYX, rotation)].concat())
}

fn share(t: usize) -> f64 {
    t as f64 / (FRAMES - 1) as f64
}

fn largest_step_of(recording: &Recording) -> f64 {
    largest(prepare(Preparation::default(), recording).values().chunks(FRAMES).map(largest_step))
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn every_spelling_gives_the_same_values(
        start in prop::array::uniform3(-3.0..3.0),
        spin in prop::array::uniform3(-0.1..0.1),
        order in Just(Axis::ALL).prop_shuffle(),
        respellings in prop::collection::vec((any::<bool>(), prop::array::uniform3(-3..3)), FRAMES),
        in_radians: bool,
    ) {
        let start = UnitQuaternion::new(Vector3::from(start));
        let rotation = |t| UnitQuaternion::new(Vector3::from(spin) * t as f64) * start;
        for joint in ["arm", "root"] {
            let place = position_columns(|axis| Channel::translation("root", axis), |t| Vector3::repeat(t as f64));
            let mut respelled = rotation_columns(joint, order, rotation);
            for (slot, (channel, values)) in respelled.iter_mut().enumerate() {
                for (value, (flip, turns)) in values.iter_mut().zip(&respellings) {
                    let flipped = if slot == 1 { 180.0 - *value } else { *value + 180.0 };
                    *value = if *flip { flipped } else { *value } + 360.0 * f64::from(turns[slot]);
                }
                if in_radians {
                    values.iter_mut().for_each(|value| *value = value.to_radians());
                    *channel = channel.clone().with_unit(Unit::Radians);
                }
            }
            let original = recording("a", [place.clone(), rotation_columns(joint, ZYX, rotation)].concat());
            let preparer = fit(std::slice::from_ref(&original));
            assert_same(&preparer.apply(&original)?, &preparer.apply(&recording("b", [place, respelled].concat()))?);
        }
    }
}

#[test]
fn a_turn_about_one_axis_keeps_its_angle_through_gimbal_lock() {
    let bend: Vec<f64> = (0..FRAMES).map(|t| 1.5 * t as f64).collect();
    let series = prepare(Preparation::default(), &arm(ZXY, |t| about(Axis::X, bend[t] + 1e-4)));
    assert!(difference(channel(&series, "arm.rx"), &bend) < 1e-3);
    assert_eq!([channel(&series, "arm.ry"), channel(&series, "arm.rz")], [[0.0; FRAMES]; 2]);
}

#[test]
fn an_arm_circle_is_smooth_and_ends_where_it_began() {
    let circle = arm(ZYX, |t| {
        let (sin, cos) = (share(t) * std::f64::consts::TAU).sin_cos();
        UnitQuaternion::new(Vector3::new(0.0, sin, cos) * 89_f64.to_radians())
    });
    assert!(largest(circle.values().chunks(FRAMES).map(largest_step)) > 45.0);
    assert!(largest_step_of(&circle) < 5.0);
    let series = prepare(Preparation::default(), &circle);
    assert!(series.values().chunks(FRAMES).all(|angle| (angle[0] - angle[FRAMES - 1]).abs() < 1e-9));
}

#[test]
fn a_root_that_lies_down_and_trembles_keeps_its_heading() {
    let lying = root(|t| {
        let tremor = about(Axis::Z, 2.0 * (t as f64).sin()) * about(Axis::Y, 2.0 * (t as f64).cos());
        about(Axis::Y, 50.0) * about(Axis::X, (-200.0 * share(t)).max(-90.0)) * tremor
    });
    assert!(largest_step_of(&lying) < 8.0);
    let series = prepare(Preparation::default(), &lying);
    assert!(largest(channel(&series, "root.ry").to_vec()) < 8.0);
    assert!((channel(&series, "root.rx")[FRAMES - 1] + 90.0).abs() < 1.0);
}

#[test]
fn a_somersault_and_a_cartwheel_are_one_turn_about_one_axis() {
    let turn: Vec<f64> = (0..FRAMES).map(|t| 360.0 * share(t)).collect();
    for (axis, name) in [(Axis::X, "root.rx"), (Axis::Z, "root.rz")] {
        let series = prepare(Preparation::default(), &root(|t| about(Axis::Y, 30.0) * about(axis, turn[t])));
        assert!(difference(channel(&series, name), &turn) < 1e-6);
        assert!(largest(channel(&series, "root.ry").to_vec()) < 1e-6);
    }
}

#[test]
fn a_joint_that_rests_at_half_a_turn_does_not_split_trials() {
    let swinging = |from: f64| {
        let angle = move |t| from + 20.0 * share(t);
        let hinge = Channel::rotation("knee", Axis::X).with_rotation_order(ZYX);
        let wrapped = (0..FRAMES).map(|t| (angle(t) + 180.0).rem_euclid(360.0) - 180.0).collect();
        edit(&arm(ZYX, |t| about(Axis::Z, angle(t))), |columns| columns.push((hinge, wrapped)))
    };
    let trials = [swinging(178.0), swinging(182.0)];
    let preparer = fit(&trials);
    let [a, b] = trials.map(|trial| preparer.apply(&trial).unwrap());
    assert!(difference(a.values(), b.values()) < 4.001);
}

#[test]
fn joints_with_one_or_two_angles_lose_their_whole_turns() {
    let foot = |x: &[f64], z: &[f64]| {
        let column = |axis, values: &[f64]| (Channel::rotation("foot", axis).with_rotation_order(ZYX), values.to_vec());
        prepare(
            Preparation::default().with_trim(false),
            &recording("foot", vec![column(Axis::X, x), column(Axis::Z, z)]),
        )
    };
    assert_eq!(foot(&[730.0, 20.0, -330.0], &[-180.0, 170.0, -310.0]).values(), [10.0, 20.0, 30.0, 180.0, 170.0, 50.0]);
    assert_eq!(foot(&[10.0, 20.0, 30.0], &[180.0, 170.0, 50.0]).values(), [10.0, 20.0, 30.0, 180.0, 170.0, 50.0]);
    // A joint that a tracking fault has spun comes back to its range.
    assert_eq!(
        channel(&foot(&[0.0, 120.0, 240.0, 360.0, 370.0], &[0.0; 5]), "foot.rx"),
        [0.0, 120.0, 240.0, 0.0, 10.0]
    );
}

#[test]
fn declared_angles_count_their_turns_in_degrees_or_radians() {
    let degrees = [300.0, 60.0, 180.0, 300.0, 60.0];
    for values in [degrees, degrees.map(f64::to_radians)] {
        let series = prepare(Preparation::default().with_angles(["crank"]), &plain(&[("crank", &values)]));
        assert!(difference(series.values(), &[-60.0, 60.0, 180.0, 300.0, 420.0]) < 1e-9);
    }
    let both = Preparation::default().with_angles(["*"]).with_positions(["crank"]);
    assert_mentions(&refusal(both, &[plain(&[("crank", &degrees)])]), &["`angles`", "`positions`", "crank"]);
}

#[test]
fn raw_angles_are_left_alone_and_differing_orders_are_refused() {
    let settings =
        Preparation::default().with_canonical_angles(false).with_remove_heading(false).with_remove_position(false);
    let walk = Walker { turn: 180.0, ..Walker::default() };
    assert_eq!(prepare(settings.clone(), &walk.skeleton()).values(), walk.skeleton().values());

    let (mixed, warnings) = ([walk.skeleton(), Walker { order: ZXY, ..walk }.skeleton()], Warnings::default());
    Preparation::default().fit(&mixed, &warnings).unwrap();
    assert_eq!(warnings.text(), "");
    assert_mentions(&refusal(settings, &mixed), &["another rotation order", "`exclude`"]);
}

#[test]
fn two_angles_are_refused_only_if_their_own_order_differs() {
    let knee = |order| {
        let angle = |axis: Axis| {
            let channel = Channel::new(format!("knee.{axis:?}")).with_joint("knee", axis).with_kind(ChannelKind::Angle);
            channel.with_rotation_order(order).with_unit(Unit::Degrees)
        };
        let channels = [Axis::X, Axis::Z].map(angle).into();
        Recording::from_channel_major("knee", channels, vec![0.0, 10.0, 20.0, 5.0, 6.0, 9.0]).unwrap()
    };
    let preparer = fit(&[knee([Axis::X, Axis::Y, Axis::Z])]);
    assert!(preparer.apply(&knee([Axis::Y, Axis::X, Axis::Z])).is_ok());
    let error = preparer.apply(&knee([Axis::Z, Axis::X, Axis::Y])).unwrap_err();
    assert_mentions(&error.to_string(), &["the angles of knee are in another rotation order"]);
}

#[test]
fn an_added_t_pose_is_trimmed() {
    let walk = Walker { start: [2.0, 1.0], heading: 50.0, turn: 20.0, ..Walker::default() }.skeleton();
    let preparer = fit(std::slice::from_ref(&walk));
    for poses in [&[0.0][..], &[-21.0, 0.0], &[0.0; 12]] {
        let posed =
            edit(&walk, |columns| columns.iter_mut().for_each(|(_, values)| *values = [poses, values].concat()));
        assert_eq!(preparer.apply(&posed).unwrap(), preparer.apply(&walk).unwrap());
        assert_eq!(prepare(Preparation::default().with_include(["root.t?"]), &posed).frames(), FRAMES);
        assert_eq!(prepare(Preparation::default().with_trim(false), &posed).frames(), FRAMES + poses.len());
    }
}

#[test]
fn motion_that_starts_from_the_rest_pose_is_not_trimmed() {
    for (rest, speed) in [(0, 1.0), (0, 25.0), (10, 25.0)] {
        let swing = arm(ZYX, |t| about(Axis::X, speed * t.saturating_sub(rest) as f64));
        assert_eq!(prepare(Preparation::default(), &swing).frames(), FRAMES);
    }
}
