//! Huge channels, sentinels, spikes, and recordings that leave the training range.

use dtw_lmnn_core::{Recording, Silent};
use dtw_lmnn_prepare::{Error, Preparation, Preparer, inspect};
use proptest::prelude::*;

use crate::support::*;

const NAMES: [&str; 4] = ["knee", "toe", "clavicle", "finger"];

/// Two live channels, rounding noise and a constant.
fn take(number: usize) -> Recording {
    let wave = |size: f64, speed: f64| (0..40).map(|t| size * (speed * (t + 3 * number) as f64).sin()).collect();
    let values: [Vec<f64>; 4] = [wave(1.0, 0.2), wave(0.01, 0.5), wave(1e-15, 1.3), vec![5.0; 40]];
    Recording::from_channels(format!("take{number}"), NAMES, &values).unwrap()
}

fn takes() -> Vec<Recording> {
    (0..8).map(take).collect()
}

fn with_cell(recording: &Recording, channel: usize, frame: usize, value: f64) -> Recording {
    edit(recording, |columns| columns[channel].1[frame] = value)
}

fn heard(preparer: &Preparer, recording: Recording) -> String {
    let warnings = Warnings::default();
    preparer.review(&[recording], &warnings);
    warnings.text()
}

#[test]
fn a_channel_that_was_quiet_in_the_only_example_may_move_as_the_others_do() {
    let sizes = |quiet: f64| {
        let wave = |size: f64| Vec::from_iter((0..40).map(|t| size * (0.2 * f64::from(t)).sin()));
        Recording::from_channels("stride", ["heel", "ball", "toe"], &[wave(300.0), wave(200.0), wave(quiet)]).unwrap()
    };
    let preparer = Preparation::default().fit(&[sizes(2.0)], &Silent).unwrap();
    assert_eq!(heard(&preparer, sizes(150.0)), "");
    assert_mentions(&heard(&preparer, sizes(3000.0)), &["far outside", "toe"]);
}

#[test]
fn sound_data_draws_no_warning() {
    let warnings = Warnings::default();
    let preparer = Preparation::default().fit(&takes(), &warnings).unwrap();
    assert_eq!((warnings.text(), heard(&preparer, take(20))), (String::new(), String::new()));
    assert_eq!(preparer.dead(), [2, 3]);
}

#[test]
fn a_huge_channel_makes_no_other_dead() {
    let [clock, other] = [[1.7e18, 1.8e18], [3e15, -2e15]];
    assert_eq!(fit(&[plain(&[("ts", &clock), ("a", &[0.1, 0.2])])]).dead(), [0; 0]);
    assert_eq!(
        fit(&[plain(&[("ts", &clock), ("id", &other), ("a", &[0.1, 0.2]), ("b", &[0.0, 1e-4])])]).dead(),
        [0; 0]
    );
}

#[test]
fn a_sentinel_or_a_spike_is_named_and_bridged() {
    for value in [3.4e38, -f64::MAX, 9.96921e36, -9999.0, 70.0] {
        let (mut training, warnings) = (takes(), Warnings::default());
        training[2] = with_cell(&training[2], 1, 6, value);
        let preparer = Preparation::default().fit(&training, &warnings).unwrap();
        let inspected: String = inspect(&training).warnings.iter().map(ToString::to_string).collect();
        for text in [warnings.text(), inspected, heard(&preparer, training[2].clone())] {
            assert_mentions(&text, &["take2 (frame 7, channel toe: "]);
        }
        let series = preparer.apply(&training[2]).unwrap();
        let toe = channel(&series, "toe");
        assert!((toe[6] - (toe[5] + toe[7]) / 2.0).abs() < 1e-15);
        assert_eq!(preparer.dead(), [2, 3]);
    }
}

#[test]
fn sentinels_are_gaps_even_if_every_recording_has_them() {
    for value in [3.402_823_5e38, -9999.0] {
        let training: Vec<Recording> = takes().iter().map(|take| with_cell(take, 0, 9, value)).collect();
        assert!(largest(fit(&training).apply(&training[0]).unwrap().values().iter().copied()) <= 1.0);
        let long = edit(&take(0), |columns| columns[0].1[10..30].fill(value));
        assert!(matches!(fit(&training).apply(&long), Err(Error::Gap { first: 11, last: 30, .. })));
    }
}

#[test]
fn one_blip_does_not_bring_a_constant_channel_to_life() {
    let mut training = takes();
    training[0] = with_cell(&training[0], 3, 7, 5.001);
    let preparer = fit(&training);
    assert_eq!(preparer.dead(), [2, 3]);
    let moving = with_cell(&edit(&take(9), |columns| columns[3].1 = columns[0].1.clone()), 3, 1, 5.0);
    assert!(!heard(&preparer, moving.clone()).contains("taken for gaps"));
    assert_mentions(&heard(&preparer, moving), &["far outside the range of the training data", "channel finger"]);
}

#[test]
fn a_pulse_that_many_recordings_have_is_a_signal() {
    let pulsed = |number: usize| with_cell(&take(number), 3, number, if number < 4 { 900.0 } else { 5.0 });
    let training: Vec<Recording> = (0..8).map(pulsed).collect();
    assert_eq!(channel(&fit(&training).apply(&training[1]).unwrap(), "finger")[1], 900.0);
}

#[test]
fn a_recording_in_other_units_is_named_but_not_changed() {
    let scaled = |factor: f64| edit(&take(9), |columns| columns[0].1.iter_mut().for_each(|value| *value *= factor));
    let preparer = fit(&takes());
    assert_mentions(&heard(&preparer, scaled(9.81)), &["take9 (frame ", "channel knee"]);
    assert_eq!(heard(&preparer, scaled(2.0)), "");

    let (training, warnings) = ([takes(), vec![scaled(1e20)]].concat(), Warnings::default());
    let preparer = Preparation::default().fit(&training, &warnings).unwrap();
    assert_mentions(&warnings.text(), &["take9 (frame 1, channel knee"]);
    assert_eq!(preparer.dead(), [2, 3]);
    assert_eq!(preparer.apply(&training[8]).unwrap().values()[..80], training[8].values()[..80]);
}

#[test]
fn a_sensor_that_sticks_at_the_end_of_its_range_gives_gaps_however_many_recordings_have_them() {
    let training = Vec::from_iter(takes().iter().map(|take| with_cell(take, 0, 9, 32767.0)));
    assert!(channel(&fit(&training).apply(&training[1]).unwrap(), "knee")[9].abs() <= 1.0);
}

#[test]
fn a_spike_does_not_make_radians_look_like_degrees() {
    let (mut training, settings) = (takes(), Preparation::default().with_angles(["knee", "toe"]));
    let clean = settings.fit(&training, &Silent).unwrap().apply(&take(9)).unwrap();
    training[0] = with_cell(&training[0], 1, 3, 65535.0);
    assert_eq!(settings.fit(&training, &Silent).unwrap().apply(&take(9)).unwrap(), clean);
}

#[test]
fn an_older_preparer_takes_values_as_they_are_and_a_newer_one_is_refused() {
    let mut saved = serde_json::to_value(fit(&takes())).unwrap();
    let remove = |value: &mut serde_json::Value, key| assert!(value.as_object_mut().unwrap().remove(key).is_some());
    remove(&mut saved, "figure");
    ["sentinels", "own_times", "wild_stretches"].into_iter().for_each(|key| remove(&mut saved["gaps"], key));
    (0..4).for_each(|input| remove(&mut saved["inputs"][input], "bounds"));
    let older: Preparer = serde_json::from_value(saved.clone()).unwrap();
    assert_eq!(older.apply(&with_cell(&take(0), 0, 0, 3.4e38)).unwrap().values()[0], 3.4e38);

    saved["inputs"][0]["filter"] = true.into();
    assert!(serde_json::from_value::<Preparer>(saved).is_err());
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn one_corrupt_cell_never_changes_another_channel(
        (number, column, frame) in (0..8_usize, 0..4_usize, 0..40_usize),
        (digits, exponent) in (-9.0..9.0_f64, -3..308),
    ) {
        let (clean, mut training) = (fit(&takes()), takes());
        training[number] = with_cell(&training[number], column, frame, digits * 10_f64.powi(exponent));
        let preparer = fit(&training);
        prop_assert_eq!(&serde_json::from_str::<Preparer>(&serde_json::to_string(&preparer)?)?, &preparer);
        let (expected, found) = (clean.apply(&take(number))?, preparer.apply(&training[number])?);
        for other in (0..4).filter(|&other| other != column) {
            prop_assert_eq!(found.channel_values(other), expected.channel_values(other));
        }
    }
}
