//! A body's joints become its posture and its travel.

use dtw_lmnn_core::nalgebra::Vector3;
use dtw_lmnn_core::{Axis, Channel, Recording, Silent};
use dtw_lmnn_prepare::{Error, GapPolicy, Posture, Preparation, Preparer, body, captions};
use proptest::prelude::*;

use crate::support::*;
use crate::walker::*;

fn auto() -> Preparation {
    Preparation::default().with_posture(Posture::Auto)
}

/// Plain columns such as `LASI_x`, as a tracker exports them.
fn table(walker: Walker, names: [[&str; 2]; 4]) -> Recording {
    let rename = |(channel, values): (Channel, _)| (Channel::new(channel.name().replace('.', "_")), values);
    recording("table", columns(&walker.markers(names)).into_iter().map(rename).collect())
}

fn tables() -> [Recording; 3] {
    Walker::default().trials().map(|walker| table(walker, PLUG_IN_GAIT))
}

fn summary(preparer: &Preparer) -> String {
    preparer.summary().join("\n")
}

#[test]
fn only_a_preset_fills_an_unset_posture_and_unset_is_off() {
    let fit = |settings: Preparation| settings.fit(&tables(), &Silent).unwrap().channels().len();
    assert_eq!(fit(Preparation::default()), 24);
    assert_eq!(fit(Preparation::default().with_default_posture(Posture::Auto)), 27);
    assert_eq!(fit(Preparation::default().with_posture(Posture::Off).with_default_posture(Posture::Auto)), 24);
}

#[test]
fn joints_are_measured_from_the_centre_in_bone_lengths() {
    // A chain of five joints, two apart, that stands on its head in the second frame while it rises and slides.
    let chain = (0..5).flat_map(|joint| {
        let height = move |t: usize| 2.0 * f64::from(if t == 1 { 4 - joint } else { joint }) + 3.0 * t as f64;
        let place = move |t: usize| Vector3::new(7.0 + t as f64, height(t), 1.0);
        position_columns(move |axis| Channel::new(format!("j{joint}_{}", axis.letter())), place)
    });
    let series = prepare(
        Preparation::default().with_posture(Posture::On).with_remove_heading(false),
        &recording("chain", chain.collect()),
    );
    assert!(difference(&channel(&series, "j0_y")[..3], &[-2.0, 2.0, -2.0]) < 1e-9);
    assert!(difference(&channel(&series, "centre.x")[..3], &[0.0, 0.5, 1.0]) < 1e-9);
    assert!(difference(&channel(&series, "centre.y")[..3], &[0.0, 1.5, 3.0]) < 1e-9);
    assert_eq!(series.channels()[1].joint().zip(series.channels()[1].axis()), Some(("j0", Axis::Y)));
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn a_body_is_the_same_anywhere_at_any_size_and_facing_any_way(
        heading in -180.0..180.0,
        turn in prop::sample::select(vec![0.0, 60.0, 360.0]),
        unit in 0.0005..2.0,
        up in prop::sample::select(vec![Axis::Y, Axis::Z]),
        names in prop::sample::select(vec![PLUG_IN_GAIT, NUMBERED]),
    ) {
        let walker = Walker { turn, up, ..Walker::default() };
        let preparer = auto().fit(&walker.trials().map(|walker| table(walker, names)), &Silent)?;
        let moved = table(Walker { heading, unit, start: [3.0, -5.0], ..walker }, names);
        assert_same(&preparer.apply(&table(walker, names))?, &preparer.apply(&moved)?);
    }
}

#[test]
fn axes_keep_their_meaning_when_the_subjects_face_one_way() {
    for (heading, travel, direction) in [(5.0, "centre.z", "sideways"), (93.0, "centre.x", "forward")] {
        let training = [table(Walker { heading, ..Walker::default() }, PLUG_IN_GAIT)];
        let preparer = auto().fit(&training, &Silent).unwrap();
        assert!(channel(&preparer.apply(&training[0]).unwrap(), travel)[FRAMES - 1] > 3.0);
        let captions = captions(&preparer, &[]);
        assert_eq!([&captions[0].title, &captions[1].title], [&format!("LASI {direction}"), "LASI up"]);
        assert_mentions(&summary(&preparer), &["8 joints are a body", &format!("x is {direction}"), "4 pairs"]);
    }
    // Without a posture, a body always faces +X when Z is up.
    let preparer = fit(&[Walker { up: Axis::Z, ..Walker::default() }.markers(PLUG_IN_GAIT)]);
    assert_mentions(&summary(&preparer), &["x is forward, y is sideways, z is up"]);
}

#[test]
fn captions_know_left_up_and_forward_whichever_way_the_body_faces_or_the_axes_point() {
    for (heading, is_upside_down) in [0.0, 90.0, 180.0, 270.0].into_iter().flat_map(|one| [(one, false), (one, true)]) {
        // As a camera sees it, y and z are both reversed.
        let training = [edit(&table(Walker { heading, ..Walker::default() }, PLUG_IN_GAIT), |columns| {
            let reversed = columns.iter_mut().filter(|(channel, _)| is_upside_down && !channel.name().ends_with('x'));
            reversed.for_each(|(_, values)| values.iter_mut().for_each(|value| *value = -*value));
        })];
        let preparer = auto().with_up(Axis::Y).fit(&training, &Silent).unwrap();
        let series = [preparer.apply(&training[0]).unwrap()];
        let captions = captions(&preparer, &series);
        let sense = |title: &str| {
            let at = captions.iter().position(|caption| caption.title == title).unwrap();
            captions[at].senses[usize::from(series[0].channel_values(at).unwrap()[FRAMES - 1] < 0.0)]
        };
        let senses = ["LSHO sideways", "LSHO up", "centre forward"].map(sense);
        assert_eq!(senses, ["further left", "further up", "further forward"], "{heading} {is_upside_down}");

        let body = body(&training, &preparer).unwrap();
        let [shoulder, heel] = ["LSHO", "RHEE"].map(|name| body.points.iter().find(|one| one.name == name).unwrap());
        assert!(shoulder.x > heel.x && shoulder.y > heel.y && body.bones.len() == 4, "{body:?}");
    }
}

#[test]
fn sensors_are_not_a_body_unless_the_user_says_so() {
    let sensors = |name: &'static str, swing: f64| {
        let sensor = |at: usize| {
            let wave = move |t: usize, axis: usize| (0.07 * (t * (1 + at + 7 * axis)) as f64).sin();
            let value = move |t| Vector3::from_fn(|axis, _| swing * wave(t, axis)).add_scalar(at as f64);
            position_columns(move |axis| Channel::new(format!("s{at}{name}_{}", axis.letter())), value)
        };
        [recording("sensors", (0..6).flat_map(sensor).collect())]
    };
    // The first swing about, and the second are at rest but are named as what they are.
    for training in [sensors("", 5.0), sensors("_acc", 0.01), sensors("Gyro", 0.01)] {
        assert_eq!(prepare(auto(), &training[0]).values(), training[0].values());
    }
    assert_mentions(&summary(&auto().fit(&sensors("", 5.0), &Silent).unwrap()), &["no posture", "6 points"]);
    let on = Preparation::default().with_posture(Posture::On);
    assert_eq!(on.fit(&sensors("", 5.0), &Silent).unwrap().channels().len(), 21);
    assert_mentions(&refusal(on, &[Walker::default().skeleton()]), &["`posture`", "three markers"]);
}

#[test]
fn a_rigid_object_has_no_posture_however_it_travels_and_turns() {
    let carried = |turn: f64| {
        let columns = (0..6).flat_map(|at| {
            let on_object = Vector3::from_fn(|axis, _| 50.0 * f64::from(at * (axis as u32 + 1)).sin());
            position_columns(
                |axis| Channel::new(format!("m{at}_{}", axis.letter())),
                |t| {
                    let jitter = 0.5 * ((t * t) as f64 + f64::from(at)).sin();
                    (about(Axis::Y, turn * t as f64) * on_object).add_scalar(4.0 * t as f64 + jitter)
                },
            )
        });
        recording("wand", columns.collect())
    };
    let preparer = auto().fit(&[0.0, 1.0, -2.0].map(carried), &Silent).unwrap();
    assert_eq!(preparer.channels().len(), 18);
    assert_mentions(&summary(&preparer), &["no posture", "rigid"]);
}

#[test]
fn a_body_that_curls_up_in_some_trials_is_a_body() {
    let curled = |bend: f64| {
        let joint =
            |at: u32| (0..at).map(|bone| about(Axis::Z, bend * f64::from(bone)) * Vector3::y()).sum::<Vector3<f64>>();
        let columns = (0..8).flat_map(|at| {
            position_columns(
                |axis| Channel::new(format!("j{at}_{}", axis.letter())),
                |t| joint(at).add_scalar(1.0 + t as f64),
            )
        });
        recording("finger", columns.collect())
    };
    assert_mentions(
        &summary(&auto().fit(&[0.0, 5.0, 38.0, 40.0].map(curled), &Silent).unwrap()),
        &["8 joints are a body"],
    );
}

#[test]
fn a_skeleton_is_left_as_it_is() {
    let walk = Walker::default().skeleton();
    assert_eq!(prepare(auto(), &walk), prepare(Preparation::default(), &walk));
}

#[test]
fn landmarks_in_a_picture_do_not_depend_on_the_zoom() {
    let picture = |unit| {
        let flat = |columns: &mut Columns| columns.retain(|(channel, _)| !channel.name().ends_with('z'));
        edit(&table(Walker { unit, ..Walker::default() }, PLUG_IN_GAIT), flat)
    };
    let warnings = Warnings::default();
    let preparer = auto().fit(&[picture(0.001)], &warnings).unwrap();
    assert_eq!((&names(&preparer)[16..], &*warnings.text()), (&["centre.x", "centre.y"][..], ""));
    assert_same(&preparer.apply(&picture(0.001)).unwrap(), &preparer.apply(&picture(0.3)).unwrap());
}

#[test]
fn a_selection_has_the_same_values_and_needs_the_whole_body() {
    let training = tables();
    let preparer = auto().fit(&training, &Silent).unwrap();
    let (all, selected) = (preparer.apply(&training[0]).unwrap(), preparer.select(&[24, 18]).unwrap());
    let expected = [channel(&all, "centre.x"), channel(&all, "LWRA_x")].concat();
    assert_eq!(selected.apply(&training[0]).unwrap().values(), expected);
    assert_eq!(selected.inputs(), names(&preparer)[..24]);
    assert!(matches!(selected.apply(&without(&training[0], "RHEE")), Err(Error::Missing { .. })));
    assert_eq!(body(&training, &preparer).unwrap().points.len(), 8);
    let saved = serde_json::to_string(&selected).unwrap();
    assert_eq!(serde_json::from_str::<Preparer>(&saved).unwrap().inputs(), selected.inputs());
}

#[test]
fn patterns_match_joints_and_the_centre() {
    let kept = |settings: Preparation| names(&settings.fit(&tables(), &Silent).unwrap()).join(" ");
    assert_eq!(kept(auto().with_include(["lwra", "centre.y"])), "LWRA_x LWRA_y LWRA_z centre.y");
    assert_eq!(kept(auto().with_include(["centre"])), "centre.x centre.y centre.z");
    assert_eq!(kept(Preparation::default().with_include(["lwra"])), "LWRA_x LWRA_y LWRA_z");
    assert!(!kept(auto().with_exclude(["centre"])).contains("centre"));
    assert_mentions(&refusal(Preparation::default().with_exclude(["centre"]), &tables()), &["nothing matches"]);
    assert_eq!(auto().with_exclude(["LWRA"]).fit(&tables(), &Silent).unwrap().inputs().len(), 21);
}

#[test]
fn markers_with_gaps_are_filled_or_dropped_before_the_centre_is_taken() {
    let walk = Walker::default().markers(PLUG_IN_GAIT);
    let preparer = auto().fit(std::slice::from_ref(&walk), &Silent).unwrap();
    let [whole, gapped] = [&walk, &hide(&walk, "LHEE", 50..53)].map(|one| preparer.apply(one).unwrap());
    assert!(difference(whole.values(), gapped.values()) < 0.1);

    let training = [hide(&walk, "LWRA", 30..90), walk];
    assert_mentions(&refusal(auto(), &training), &["LWRA", "frame 31"]);
    let preparer = auto().with_on_gap(GapPolicy::DropChannel).fit(&training, &Silent).unwrap();
    assert_mentions(&summary(&preparer), &["7 joints are a body"]);
    assert_eq!(preparer.apply(&training[0]).unwrap(), preparer.apply(&training[1]).unwrap());
}

#[test]
fn frames_of_zeros_are_a_lost_body() {
    let walk = table(Walker { start: [4.0, 4.0], ..Walker::default() }, PLUG_IN_GAIT);
    let lost = edit(&walk, |columns| {
        columns.iter_mut().for_each(|(_, values)| [40..70, 110..FRAMES].into_iter().for_each(|t| values[t].fill(0.0)));
    });
    let (training, warnings) = ([walk, lost.with_name("lost")], Warnings::default());
    let preparer = auto().fit(&training, &warnings).unwrap();
    let [whole, bridged] = training.each_ref().map(|one| preparer.apply(one).unwrap());
    assert!(difference(channel(&bridged, "centre.z"), &channel(&whole, "centre.z")[..110]) < 0.3);
    assert_mentions(&warnings.text(), &["zeros", ": lost;"]);
    assert!(auto().with_on_gap(GapPolicy::DropTrial).fit(&training, &Silent).unwrap().drops(&training[1]));
}
