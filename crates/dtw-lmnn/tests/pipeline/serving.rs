use approx::assert_relative_eq;
use dtw_lmnn::nalgebra::DMatrix;
use dtw_lmnn::{ClassifierKind, DtwLmnn, Error, Model, Recording, WarningKind};

use crate::support::*;

/// A calibrated model of four classes under each classifier.
fn models() -> [Model; 2] {
    [ClassifierKind::KernelRidge, ClassifierKind::Knn]
        .map(|kind| DtwLmnn::default().with_classifier_kind(kind).fit(&gestures(0..4, 20, 1)).unwrap())
}

fn rejected(model: &Model, queries: &[Recording]) -> f64 {
    answers(model, queries).iter().filter(|answer| answer.is_none()).count() as f64 / queries.len() as f64
}

#[test]
fn rejection_keeps_its_share_and_turns_away_strangers() {
    let far = edited(&gestures(0..4, 5, 3), |columns| columns[1].1.iter_mut().for_each(|value| *value += 1e3));
    for model in models() {
        assert_eq!(rejected(&model, &far), 0.0);
        let [few, many] = [0.05, 0.4].map(|share| model.clone().with_rejection(share).unwrap());
        assert!(rejected(&few, &gestures(0..4, 50, 2)) <= 0.1);
        assert!((0.2..0.55).contains(&rejected(&many, &gestures(0..4, 50, 2))));
        assert!(rejected(&few, &gestures(4..6, 20, 2)) >= 0.8);
        assert_eq!(rejected(&few, &far), 1.0);
    }
}

#[test]
fn a_sample_far_beyond_one_class_is_rejected_though_its_ratio_passes() {
    // The classes overlap, so known samples have ratios near 1, as a far one has.
    let x = DMatrix::from_fn(60, 1, |row, _| (row * 37 % 60) as f64 / 60.0 + 0.3 * (row % 2) as f64);
    let model = DtwLmnn::default().fit_vectors(&x, (0..60).map(|row| row % 2)).unwrap().with_rejection(0.05).unwrap();
    let answers = model.predict(&DMatrix::from_column_slice(2, 1, &[1.25, 3.0])).unwrap();
    assert_eq!([answers[0].label.as_deref(), answers[1].label.as_deref()], [Some("1"), None]);
}

#[test]
fn rejection_says_when_it_cannot_keep_its_promise() {
    let (data, listener) = (gestures(0..2, 5, 1), Listener::new(None));
    let model = by_examples().fit(&data).unwrap().with_monitor(listener.clone());
    model.clone().with_rejection(0.2).unwrap();
    assert!(listener.heard(WarningKind::Calibration).is_empty());
    assert_eq!(listener.heard(WarningKind::Groups).len(), 1);
    model.clone().with_rejection(0.01).unwrap();
    assert_eq!(listener.heard(WarningKind::Calibration).len(), 1);
    assert!([1.0, -0.1, f64::NAN].iter().all(|&share| model.clone().with_rejection(share).is_err()));
    assert!(full().fit(&data).unwrap().with_rejection(0.05).is_err());
}

#[test]
fn a_class_taught_with_one_example_is_not_outvoted() {
    for model in models() {
        for count in [1, 2, 5] {
            let taught = model.add(&gestures(4..5, count, 3)).unwrap();
            assert!(accuracy(&taught, &gestures(4..5, 20, 2)) >= 0.9, "{count}");
            assert!(accuracy(&taught, &gestures(0..4, 10, 2)) >= 0.95, "{count}");
        }
    }
}

#[test]
fn adding_and_then_removing_restores_every_answer() {
    let (queries, new) = (gestures(0..6, 15, 2), gestures(3..5, 4, 3));
    for model in models() {
        let model = model.with_rejection(0.3).unwrap();
        let (before, taught) = (model.predict(&queries).unwrap(), model.add(&new).unwrap());
        assert!(rejected(&taught, &gestures(4..5, 20, 2)) < rejected(&model, &gestures(4..5, 20, 2)));
        let restored = taught.remove_classes(["class 4"]).unwrap();
        let restored = restored.remove_examples(new.iter().step_by(2).map(Recording::name)).unwrap();
        assert_eq!(restored.predict(&queries).unwrap(), before);
    }
}

#[test]
fn impossible_updates_are_refused() {
    let model = full().fit(&gestures(0..2, 4, 1)).unwrap();
    assert!(matches!(model.remove_classes(["class 1"]), Err(Error::OneClass(_))));
    assert!(matches!(model.remove_examples(["nobody"]), Err(Error::Unknown { .. })));
    assert!(matches!(model.add(&edited(&gestures(0..1, 1, 1), |columns| columns.truncate(2))), Err(Error::Prepare(_))));
}

#[test]
fn channels_are_matched_by_name_and_a_bad_query_fails_alone() {
    let (model, good) = (full().fit(&gestures(0..4, 5, 1)).unwrap(), gestures(0..4, 1, 2));
    let expected = model.predict(&good).unwrap();
    assert_eq!(model.predict(&edited(&good, |columns| columns.reverse())).unwrap(), expected);
    let bad = [
        edited(&good[..1], |columns| columns.retain(|(name, _)| name != "pace")),
        edited(&good[..1], |columns| columns[3].1[5] = f64::NAN),
        edited(&good[..1], |columns| columns[3].1.fill(f64::MAX)),
    ];
    for bad in bad {
        let results = model.predict_each(&[&good[..2], &bad, &good[2..]].concat()).unwrap();
        assert!(results[2].is_err());
        assert_eq!(results.into_iter().flatten().collect::<Vec<_>>(), expected);
    }
    assert!(Recording::from_frames("empty", CHANNELS, &[[0.0; 6]; 0]).is_err());
}

#[test]
fn shares_sum_to_the_distance_and_agree_with_search() {
    let queries = gestures(0..4, 2, 2);
    for model in [paper(), full()].map(|settings| settings.fit(&gestures(0..4, 8, 1)).unwrap()) {
        let (found, matrix) = (model.search(&queries, 3).unwrap(), model.distances(&queries).unwrap());
        for (at, reasons) in model.why(&queries).unwrap().into_iter().enumerate() {
            assert_eq!(reasons.prediction.neighbours, found[at]);
            assert_eq!(found[at][0].distance, matrix.row(at).min());
            let runner_up = reasons.runner_up.unwrap();
            assert_ne!(Some(&runner_up.neighbour.label), reasons.prediction.label.as_ref());
            for comparison in reasons.nearest.iter().chain([&runner_up]) {
                let sum: f64 = comparison.shares.iter().sum();
                assert_relative_eq!(sum, comparison.neighbour.distance, max_relative = 1e-9);
            }
        }
    }
}

#[test]
fn a_warping_path_joins_both_ends() {
    let (train, query) = (gestures(0..2, 4, 1), gestures(0..1, 1, 2).remove(0));
    let path = paper().fit(&train).unwrap().warping_path(&query, 3, "pace").unwrap();
    assert_eq!([path[0], path[path.len() - 1]], [(0, 0), (query.frames() - 1, train[3].frames() - 1)]);
}

#[test]
fn a_map_of_points_on_a_plane_keeps_their_distances() {
    let x = DMatrix::from_fn(24, 2, |row, column| {
        [row % 2, row / 2 % 2][column] as f64 + (row * (column + 3) % 7) as f64 / 9.0
    });
    let model = DtwLmnn::default().fit_vectors(&x, (0..24).map(|row| row % 4)).unwrap();
    let map = model.embed(2).unwrap();
    let places = map.examples().unwrap();
    let distances = DMatrix::from_fn(24, 24, |i, j| (places.row(i) - places.row(j)).norm_squared());
    assert_relative_eq!(distances, model.example_distances().unwrap(), epsilon = 1e-8);
    assert_relative_eq!(map.kept(), 1.0, epsilon = 1e-9);
    assert_relative_eq!(map.place(&x.rows(3, 2).into_owned()).unwrap(), places.rows(3, 2).into_owned());
}

#[test]
fn threads_share_one_model_and_a_query_ignores_its_batch() {
    let (model, queries) = (full().fit(&gestures(0..4, 5, 1)).unwrap(), gestures(0..4, 1, 2));
    std::thread::scope(|scope| {
        for (query, expected) in queries.iter().zip(model.predict(&queries).unwrap()) {
            let model = &model;
            scope.spawn(move || assert_eq!(model.predict(query).unwrap(), [expected]));
        }
    });
}

#[test]
fn adding_past_what_kernel_ridge_takes_hands_over_to_knn() {
    let table = |rows: usize| {
        let values = DMatrix::from_fn(rows, 1, |row, _| (row % 2) as f64 + row as f64 / 1e4);
        dtw_lmnn::Table::new(values).unwrap().with_labels(dtw_lmnn::Labels::new((0..rows).map(|row| row % 2))).unwrap()
    };
    let model =
        paper().with_classifier_kind(ClassifierKind::KernelRidge).fit(&table(10)).unwrap().add(&table(3000)).unwrap();
    let model = Model::from_bytes(&model.to_bytes().unwrap()).unwrap();
    assert_eq!(model.settings().classifier.as_deref(), Some("knn"));
    assert_eq!(model.predict(&table(2)).unwrap()[1].label.as_deref(), Some("1"));
}
