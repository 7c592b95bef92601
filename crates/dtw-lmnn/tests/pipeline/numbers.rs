//! Numbers as targets, and covariates, on simulated people.

use std::f64::consts::{PI, TAU};

use dtw_lmnn::{DtwLmnn, Experiment, Recording, Regressor};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus as Random};

fn normal(random: &mut Random) -> f64 {
    (0..12).map(|_| random.random::<f64>()).sum::<f64>() - 6.0
}

/// One person's movement, in which the knee and the hip bend further by so much.
fn movement(person: usize, [knee, hip]: [f64; 2], random: &mut Random) -> Recording {
    let values = [knee, hip].map(|more| {
        let level = 0.2 * normal(random);
        let value = |t: f64| level + 5.0 * (TAU * t).sin() + more * (PI * t).sin().powi(4) + 0.3 * normal(random);
        Vec::from_iter((0..16).map(|frame| f64::from(frame) / 15.0).map(value))
    });
    Recording::from_channels(format!("r{person}"), ["knee", "hip"], &values).unwrap().with_group(format!("p{person}"))
}

/// The rating follows the knee by `link`, and has noise of its own.
fn rated(people: usize, link: f64, random: &mut Random) -> (Vec<Recording>, Vec<f64>) {
    let one = |person| {
        let knee = normal(random);
        let rating = 50.0 + link * knee + 3.0 * normal(random);
        (movement(person, [knee, 0.0], random).with_target(rating), rating)
    };
    (0..people).map(one).unzip()
}

#[test]
fn a_rating_is_traced_to_its_channel_and_is_not_taken_for_classes() {
    let (data, _) = rated(60, 10.0, &mut Random::seed_from_u64(0));
    let found = Experiment::default().with_folds(3).explain_regression(&DtwLmnn::default(), &data).unwrap();
    let score = &found.methods[0];
    assert!(score.beats_baseline && score.spearman > 0.8 && score.mae < 0.6 * score.baseline_mae, "{score:?}");
    let knee = found.channels.iter().find(|channel| channel.name == "knee").unwrap();
    assert!(knee.relevance == 1.0 && knee.when.iter().any(|span| span.from < 0.5 && span.to > 0.5), "{knee:?}");
    assert!(DtwLmnn::default().fit(&data).unwrap_err().to_string().contains("target"));
}

#[test]
fn a_saved_regressor_answers_alike_and_gives_a_stranger_no_value() {
    let random = &mut Random::seed_from_u64(1);
    let model = DtwLmnn::default().fit_regression(&rated(40, 10.0, random).0).unwrap();
    let opened = Regressor::from_bytes(&model.to_bytes().unwrap()).unwrap();
    let new = [movement(0, [0.5, 0.0], random), movement(1, [80.0, -80.0], random)];
    let [before, after] = [model, opened].map(|model| model.predict(&new).unwrap());
    assert!(before[0].value == after[0].value && (after[0].value.unwrap() - 55.0).abs() < 8.0, "{after:?}");
    assert!(after[1].value.is_none() && after[1].reason.is_some(), "{after:?}");
}

#[test]
fn intervals_hold_nine_new_people_in_ten() {
    let (random, mut held) = (&mut Random::seed_from_u64(2), 0);
    for _ in 0..30 {
        let model = DtwLmnn::default().fit_regression(&rated(40, 10.0, random).0).unwrap();
        let ((new, ratings), reach) = (rated(50, 10.0, random), model.reach().unwrap());
        let answers = model.predict(&new).unwrap();
        held += answers.iter().zip(ratings).filter(|(answer, rating)| (answer.best - rating).abs() <= reach).count();
    }
    println!("{held} of 1500 held");
    assert!((1275..=1425).contains(&held), "{held} of 1500");
}

#[test]
fn targets_that_mean_nothing_seldom_beat_the_mean() {
    let (random, experiment) = (&mut Random::seed_from_u64(3), Experiment::default().with_folds(3));
    let claims = |_: &i32| {
        let found = experiment.evaluate_regression(&DtwLmnn::default(), &rated(24, 0.0, random).0).unwrap();
        found.methods[0].beats_baseline
    };
    let claims = (0..200).filter(claims).count();
    println!("{claims} of 200 beat the mean");
    assert!(claims <= 14, "{claims} of 200");
}

/// In how many studies the knee and the hip get a span. Patients are slower, speed bends the knee, and `hip` is truly theirs.
fn marked(studies: usize, hip: f64, covariates: &[String]) -> [usize; 3] {
    let (random, experiment) = (&mut Random::seed_from_u64(4), Experiment::default().with_folds(2));
    let mut counts = [0; 3];
    for _ in 0..studies {
        let data = Vec::from_iter((0..24).map(|person| {
            let ill = (person % 2) as f64;
            let speed = normal(random) - 2.0 * ill;
            let one = movement(person, [speed, hip * ill], random);
            one.with_label(["control", "patient"][person % 2]).with_attribute("speed", speed.to_string())
        }));
        let found = experiment.explain_adjusted(&DtwLmnn::default(), &data, covariates).unwrap();
        let has = |name: &str| found.channels.iter().any(|channel| channel.name == name && !channel.when.is_empty());
        for (count, has) in counts.iter_mut().zip([has("knee"), has("hip"), has("knee") || has("hip")]) {
            *count += usize::from(has);
        }
    }
    counts
}

#[test]
fn a_difference_that_a_covariate_explains_is_not_marked_and_a_true_one_is() {
    let speed = ["speed".to_owned()];
    let ([.., adjusted], [plain, ..], [_, hip, _]) =
        (marked(200, 0.0, &speed), marked(40, 0.0, &[]), marked(20, 1.5, &speed));
    println!("{adjusted} of 200 adjusted, {plain} of 40 plain, {hip} of 20 true");
    assert!(adjusted <= 14 && plain > 20 && hip >= 16, "{adjusted} of 200, {plain} of 40, {hip} of 20");
}
