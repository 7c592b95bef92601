//! The default preset, and landmarks.

use approx::assert_relative_eq;
use dtw_lmnn::nalgebra::DMatrix;
use dtw_lmnn::ridge::KernelRidge;
use dtw_lmnn::{Amount, DtwLmnn, Experiment, Labels, Model, Preset, Recording, SolverKind, Table};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

use crate::support::*;

fn preset(preset: Preset) -> DtwLmnn {
    DtwLmnn::default().with_preset(preset)
}

#[test]
fn fast_is_the_default() {
    let data = gestures(0..4, 6, 1);
    let [default, fast, full] = [DtwLmnn::default(), preset(Preset::Fast), preset(Preset::Full)]
        .map(|settings| settings.fit(&data).unwrap().to_bytes().unwrap());
    assert!(default == fast && fast != full);
    let model = Model::from_bytes(&fast).unwrap();
    assert!(model.metric().as_diagonal().is_some() && model.optimum().unwrap().gap() < Some(1e-3));
}

#[test]
fn other_solvers_and_lengths_work_under_fast() {
    let (train, test, fast) = (gestures(0..4, 8, 1), gestures(0..4, 5, 2), || preset(Preset::Fast));
    let forms = [fast().with_rank(3), fast().with_solver_kind(SolverKind::Lagrangian), fast().with_frames(Amount::All)];
    let [low, full, whole] = forms.map(|settings| settings.fit(&train).unwrap());
    assert!(low.metric().rank() <= 3 && full.metric().as_diagonal().is_none() && whole.settings().frames > Some(17));
    let coarse = fast().with_frames(10).fit(&train).unwrap();
    assert!([&low, &full, &whole, &coarse].iter().all(|model| accuracy(model, &test) >= 0.95));
    let path = coarse.warping_path(&test[0], 3, "pace").unwrap();
    assert_eq!(path.last(), Some(&(test[0].frames() - 1, train[3].frames() - 1)));
}

#[test]
fn units_dead_channels_and_copies_change_nothing_under_fast() {
    // Two of the tested classes are untaught, so their answers are close calls.
    let (train, test, fast) =
        (gestures(0..4, 8, 1), gestures(0..6, 8, 2), preset(Preset::Fast).with_calibration(false));
    let edit = |columns: &mut Columns| {
        for ((_, values), power) in columns.iter_mut().zip([20, -20, 3, 0, 9, -7]) {
            values.iter_mut().for_each(|value| *value *= 2_f64.powi(power));
        }
        columns.push(("constant".into(), vec![3.0; columns[0].1.len()]));
    };
    let model = fast.fit(&edited(&train, edit)).unwrap();
    assert_eq!(answers(&model, &edited(&test, edit)), answers(&fast.fit(&train).unwrap(), &test));
    assert_eq!(model.relevance()[6].relevance, 0.0);

    let copied = fast.fit(&edited(&train, |columns| columns.push(("copy".into(), columns[3].1.clone())))).unwrap();
    assert_relative_eq!(copied.relevance()[3].relevance, copied.relevance()[6].relevance, max_relative = 1e-3);
}

#[test]
fn a_warm_start_with_other_features_is_refused() {
    let data = gestures(0..4, 6, 1);
    let other = preset(Preset::Paper).fit(&data).unwrap();
    let error = DtwLmnn::default().with_warm_start(other.metric().clone()).fit(&data).unwrap_err();
    assert!(error.to_string().starts_with("the warm start has"), "{error}");
}

#[test]
fn a_model_of_landmarks_does_all_that_another_does() {
    let (train, test) = (gestures(0..4, 30, 1), gestures(0..4, 10, 2));
    let on_landmarks = DtwLmnn::default().with_landmarks(48).with_keep_examples(true);
    for settings in [
        on_landmarks.clone(),
        on_landmarks.clone().with_classifier_kind(dtw_lmnn::ClassifierKind::Knn),
        on_landmarks.with_classifier(KernelRidge::new()),
    ] {
        let model = Model::from_bytes(&settings.fit(&train).unwrap().to_bytes().unwrap()).unwrap();
        let landmarks = model.landmarks().unwrap();
        assert_eq!((landmarks.len(), model.examples().len(), accuracy(&model, &test)), (48, 120, 1.0));

        let other = (0..120).find(|at| !landmarks.contains(at)).unwrap();
        assert_eq!(model.search(&train[other], 1).unwrap()[0][0].index, other);
        let (reasons, all) = (model.why(&train[other]).unwrap().remove(0), model.distances(&train[other]).unwrap());
        for comparison in reasons.nearest.iter().chain(&reasons.runner_up) {
            assert!(landmarks.contains(&comparison.neighbour.index));
            assert_relative_eq!(
                comparison.shares.iter().sum::<f64>(),
                all[comparison.neighbour.index],
                max_relative = 1e-9
            );
        }
        assert_eq!(model.embed(2).unwrap().examples().unwrap().nrows(), 120);

        let wary = model.clone().with_rejection(0.05).unwrap();
        let unknown =
            |model: &Model, queries: &[Recording]| answers(model, queries).iter().filter(|one| one.is_none()).count();
        assert!(unknown(&wary, &test) <= 4 && unknown(&wary, &gestures(4..6, 10, 2)) >= 15);

        let taught = wary.add(&gestures(4..5, 20, 3)).unwrap();
        assert!(accuracy(&taught, &gestures(4..5, 20, 2)) >= 0.8 && taught.landmarks().unwrap().len() <= 68);
        // Without the first example, the classes come in another order.
        let fewer = taught.remove_classes(["class 2"]).unwrap().remove_examples([train[0].name()]).unwrap();
        assert_eq!(accuracy(&fewer.with_rejection(0.0).unwrap(), &gestures(0..2, 10, 2)), 1.0);
    }
}

#[test]
fn explain_works_on_landmarks() {
    let experiment = Experiment::default().with_folds(3).with_maps(true).with_permutations(2);
    let found = experiment.explain(&DtwLmnn::default().with_landmarks(32), &gestures(0..4, 20, 1)).unwrap();
    assert!(found.selected.contains(&"level".into()) && found.selected_accuracy > 0.95, "{found:?}");
    assert_eq!(found.evaluation.methods[0].settings.landmarks, Some(32));
}

#[test]
fn a_large_set_takes_landmarks_and_keeps_its_ridge() {
    let table = |rows: usize| {
        let values = DMatrix::from_fn(rows, 1, |row, _| (row % 2) as f64 + row as f64 / 1e4);
        Table::new(values).unwrap().with_labels(Labels::new((0..rows).map(|row| row % 2))).unwrap()
    };
    let fast = preset(Preset::Fast).with_calibration(false);
    for model in [fast.fit(&table(3010)).unwrap(), fast.fit(&table(10)).unwrap().add(&table(3000)).unwrap()] {
        assert_eq!(
            (model.settings().classifier.as_deref(), model.settings().landmarks),
            (Some("kernel-ridge"), Some(600))
        );
        assert_eq!(model.predict(&table(2)).unwrap()[1].label.as_deref(), Some("1"));
    }
}

/// Rows in so many classes, each a cloud around a point of its own, beside a column of noise.
fn clouds(classes: usize, rows: usize, seed: u64) -> Table {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let centre = |row: usize, column: usize| if column == 0 { 3.0 * (row % classes) as f64 } else { 0.0 };
    let values = DMatrix::from_fn(rows, 3, |row, column| centre(row, column) + rng.random_range(-1.0..1.0));
    Table::new(values).unwrap().with_labels(Labels::new((0..rows).map(|row| row % classes))).unwrap()
}

#[test]
fn many_classes_get_enough_landmarks_to_have_targets() {
    let model = preset(Preset::Fast).with_k(1).with_calibration(false).fit(&clouds(340, 1020, 1)).unwrap();
    assert!(model.settings().landmarks == Some(680) && model.optimum().is_some());
}

#[test]
fn rejection_keeps_its_share_when_adding_moves_a_model_to_landmarks() {
    let mut model = preset(Preset::Fast).fit(&clouds(4, 100, 1)).unwrap();
    for (rows, seed) in [(800, 2), (2200, 3)] {
        model = model.add(&clouds(4, rows, seed)).unwrap();
    }
    let answers = model.with_rejection(0.1).unwrap().predict(&clouds(4, 1000, 4)).unwrap();
    let rejected = answers.iter().filter(|answer| answer.label.is_none()).count();
    assert!((60..140).contains(&rejected), "{rejected}");
}
