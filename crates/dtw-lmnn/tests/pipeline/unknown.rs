//! What the default model makes of recordings that were not made as its own were.

use dtw_lmnn::{DtwLmnn, Experiment, Model, Recording};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

use crate::support::*;

/// Eight recordings of each of three classes, whose `columns` follow the class and the time from 0 to 1.
fn takes(seed: u64, names: &[String], value: fn(usize, usize, f64) -> f64) -> Vec<Recording> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let take = |at: usize| {
        let (frames, size) = (rng.random_range(30..40), rng.random_range(0.9..1.1));
        let mut column = |column| {
            Vec::from_iter((0..frames).map(|t| {
                size * value(at % 3, column, f64::from(t) / f64::from(frames)) + rng.random_range(-0.01..0.01)
            }))
        };
        let columns = names.iter().cloned().zip((0..names.len()).map(&mut column)).collect();
        recording(&format!("{seed}/{at}"), columns).with_label((at % 3).to_string())
    };
    (0..24).map(take).collect()
}

fn names(things: &str) -> Vec<String> {
    things.split(' ').flat_map(|thing| ["x", "y", "z"].map(|axis| format!("{thing}_{axis}"))).collect()
}

/// Class 1 is much like class 0 with the sensor turned.
fn wrist(seed: u64) -> Vec<Recording> {
    takes(seed, &names("acc gyro"), |class, column, t| {
        let wave = (6.0 * t * [1.0, 1.2, 2.5][class] + column as f64).sin()
            * if class == 1 && column % 3 > 0 { -0.6 } else { 1.0 };
        wave + if column == 0 { 3.0 } else { 0.0 }
    })
}

/// The right hand rises once, or the left one twice, or the head nods.
fn body(seed: u64) -> Vec<Recording> {
    takes(
        seed,
        &names("head hip left_shoulder right_shoulder left_hand right_hand left_foot right_foot"),
        |class, column, t| {
            let pose = [
                0.0, 8.0, 0.0, 0.0, 4.0, 0.0, 1.0, 7.0, 0.0, -1.0, 7.0, 0.0, 1.5, 5.0, 0.0, -1.5, 5.0, 0.0, 0.5, 0.0,
                0.0, -0.5, 0.0, 0.0,
            ];
            pose[column] + if column == [16, 13, 2][class] { ([3.0, 6.0, 3.0][class] * t).sin().abs() } else { 0.0 }
        },
    )
}

fn mirrored(all: &[Recording]) -> Vec<Recording> {
    edited(all, |columns| {
        for (name, values) in columns {
            values.iter_mut().filter(|_| name.ends_with('x')).for_each(|value| *value = -*value);
            *name = if name.contains("left") { name.replace("left", "right") } else { name.replace("right", "left") };
        }
    })
}

/// No query gets a wrong class, and some are unknown for this reason.
#[track_caller]
fn assert_unknown(model: &Model, queries: &[Recording], reason: &str) {
    let answers = model.predict(queries).unwrap();
    assert!(
        answers
            .iter()
            .zip(queries)
            .all(|(answer, one)| answer.label.is_none() || answer.label.as_deref() == one.label())
    );
    let reasons = Vec::from_iter(answers.iter().filter_map(|answer| answer.reason.as_deref()));
    assert!(reasons.iter().any(|given| given.contains(reason)), "{reasons:?}");
    assert!(
        model
            .clone()
            .with_rejection(0.0)
            .unwrap()
            .predict(queries)
            .unwrap()
            .iter()
            .all(|answer| answer.label.is_some())
    );
}

#[test]
fn a_faulty_sensor_gets_no_wrong_class_and_the_reason_says_what_is_the_matter() {
    let (model, test) = (DtwLmnn::default().fit(&wrist(1)).unwrap(), wrist(2));
    assert_eq!(accuracy(&model, &test), 1.0);
    let scaled = |factors: [f64; 6]| {
        edited(&test, |columns| {
            columns
                .iter_mut()
                .zip(factors)
                .for_each(|((_, all), factor)| all.iter_mut().for_each(|value| *value *= factor))
        })
    };
    assert_unknown(&model, &scaled([1.0 / 9.81; 6]), "times smaller than in training");
    assert_unknown(&model, &scaled([1.0, 1.0, 1.0, 57.3, 57.3, 57.3]), "as in other units: gyro_x, gyro_y, gyro_z");
    assert_unknown(&model, &scaled([1.0, 1.0, 1.0, 0.0, 0.0, 0.0]), "flat: gyro_x, gyro_y, gyro_z");
    assert_unknown(&model, &scaled([1.0, -1.0, -1.0, 1.0, -1.0, -1.0]), "half round its x axis, it would fit '0'");
    assert_unknown(
        &model,
        &edited(&test, |columns| columns.iter_mut().for_each(|(_, all)| all.truncate(1))),
        "too few frames",
    );

    let found = Experiment::default()
        .evaluate_on(&[DtwLmnn::default()], &wrist(1), &[scaled([1e3; 6]), test.clone()].concat())
        .unwrap();
    assert_eq!(found.methods[0].unknown, 0.5);
}

#[test]
fn idle_ends_change_no_score() {
    let (model, test) = (DtwLmnn::default().fit(&wrist(1)).unwrap(), wrist(2));
    let pad = |all: &mut Vec<f64>| *all = [vec![all[0]; 50], all.clone(), vec![all[all.len() - 1]; 9]].concat();
    let padded = edited(&test, |columns| columns.iter_mut().for_each(|(_, all)| pad(all)));
    assert_eq!(model.predict(&padded).unwrap(), model.predict(&test).unwrap());
}

#[test]
fn the_other_hand_is_unknown_unless_either_side_will_do() {
    let (train, test) = (body(1), mirrored(&body(2)));
    assert_unknown(&DtwLmnn::default().fit(&train).unwrap(), &test, "mirrored, it would fit");
    let either = DtwLmnn::default().with_either_side(true);
    let model = either.fit(&train).unwrap();
    assert_eq!((accuracy(&model, &test), accuracy(&model, &body(2)), model.examples().len()), (1.0, 1.0, 24));
    assert!(either.fit(&wrist(1)).unwrap_err().to_string().contains("left and right"));
}
