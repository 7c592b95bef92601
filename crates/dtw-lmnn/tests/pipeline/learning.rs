use approx::assert_relative_eq;
use dtw_lmnn::nalgebra::DMatrix;
use dtw_lmnn::solver::{Diagonal, StopReason};
use dtw_lmnn::{DtwLmnn, Error, Experiment, Grid, Model, PairStorage, Preset, Selection, Step, WarningKind};

use crate::support::*;

fn relevance_of(model: &Model, name: &str) -> f64 {
    model.relevance().into_iter().find(|channel| channel.name == name).unwrap().relevance
}

#[test]
fn every_form_learns_the_channels_that_matter() {
    let (train, test) = (gestures(0..4, 10, 1), gestures(0..4, 10, 2));
    let forms = [
        paper(),
        full(),
        paper().with_rank(2),
        paper().with_solver(Diagonal::default()),
        paper().with_passes(3),
        paper().with_tuning(Grid::default()),
        paper().with_effective_dims(dtw_lmnn::Dims::Auto),
        full().with_pair_storage(PairStorage::Sparse),
    ];
    for settings in forms {
        let model = settings.fit(&train).unwrap();
        assert!(accuracy(&model, &test) >= 0.95, "{model:?}");
        let least = relevance_of(&model, "level").min(relevance_of(&model, "pace"));
        assert!(CHANNELS.iter().all(|name| !name.starts_with("noise") || relevance_of(&model, name) < least));
    }
}

#[test]
fn results_are_bit_equal_for_any_number_of_threads() {
    let (train, test) = (gestures(0..4, 12, 1), gestures(0..4, 3, 2));
    for settings in [paper(), DtwLmnn::default(), full().with_pair_storage(PairStorage::Sparse)] {
        let [one, two, seven] = [1, 2, 7].map(|threads| {
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
                let model = settings.fit(&train).unwrap();
                let explanation = Experiment::default().with_folds(2).explain(&settings, &train[..24]).unwrap();
                (model.to_bytes().unwrap(), model.predict(&test).unwrap(), explanation)
            })
        });
        assert!(one == two && one == seven);
    }
}

#[test]
fn impossible_jobs_are_refused_with_their_cause() {
    let data = gestures(0..2, 5, 1);
    let refusal = |settings: DtwLmnn| settings.fit(&data).unwrap_err().to_string();
    assert!(matches!(paper().fit(&data[..0]), Err(Error::NoSamples)));
    assert!(matches!(paper().fit(&gestures(0..1, 5, 1)), Err(Error::OneClass(class)) if class == "class 0"));
    assert!(refusal(paper().with_k(0)).contains("k must"));
    assert!(refusal(paper().with_c(f64::NAN)).contains("not NaN"));
    assert!(refusal(paper().with_rank(7)).contains("rank 7 is more than the 6"));
    assert!(refusal(paper().with_max_memory(10)).contains("`max_memory`"));
    assert!(refusal(paper().with_selection(Selection::Channels(vec!["levl".into()]))).contains("did you mean 'level'"));
    let unlabelled = [&data[..], &[recording("stray", vec![("level".into(), vec![1.0])])]].concat();
    assert_eq!(paper().fit(&unlabelled).unwrap_err().to_string(), "stray has no label");
    for bad in [f64::NAN, f64::INFINITY] {
        let spoilt = || {
            let columns = CHANNELS
                .map(|name| (0..9).map(|t| if (name, t) == ("pace", 4) { bad } else { 1.0 }).collect::<Vec<_>>());
            let one = dtw_lmnn::Recording::from_channels("spoilt", CHANNELS, &columns)?.with_label("class 0");
            paper().fit(&[&data[..], &[one]].concat())
        };
        let message = spoilt().unwrap_err().to_string();
        assert!(message.contains("pace") && message.contains("frame"), "{message}");
    }
}

#[test]
fn a_huge_k_uses_the_targets_there_are() {
    let data = gestures(0..2, 4, 1);
    for storage in [PairStorage::Dense, PairStorage::Sparse] {
        let model = by_examples().with_k(usize::MAX).with_pair_storage(storage).fit(&data).unwrap();
        assert_eq!(model.predict(&data[0]).unwrap()[0].neighbours.len(), 8);
    }
    assert_eq!(
        DtwLmnn::default().with_k(usize::MAX).fit(&data).unwrap().predict(&data[0]).unwrap()[0].neighbours.len(),
        2
    );
}

#[test]
fn small_classes_draw_one_warning_and_still_learn() {
    let data = [gestures(0..2, 8, 1), gestures(2..3, 2, 1), gestures(3..4, 1, 1)].concat();
    let listener = Listener::new(None);
    for (settings, kind) in [(by_examples(), WarningKind::SmallClass), (DtwLmnn::default(), WarningKind::Privacy)] {
        let model = settings.with_monitor(listener.clone()).fit(&data).unwrap();
        assert!(accuracy(&model, &gestures(0..2, 5, 2)) >= 0.9);
        assert!(matches!(&listener.heard(kind)[..], [one] if one.ends_with("class 2, class 3")));
    }
}

#[test]
fn identical_recordings_of_different_classes_give_the_identity_with_a_warning() {
    let data = relabelled(&vec![gestures(0..1, 1, 1).remove(0); 8], |at, _| (at % 2).to_string());
    for preset in [Preset::Paper, Preset::Full] {
        let listener = Listener::new(None);
        let model = DtwLmnn::default().with_preset(preset).with_monitor(listener.clone()).fit(&data).unwrap();
        assert_eq!(listener.heard(WarningKind::ZeroMetric).len(), 1);
        assert!(model.metric().m().is_identity(0.0));
        assert!(model.predict(&data).unwrap().iter().flat_map(|one| &one.scores).all(|score| score.is_finite()));
    }
}

#[test]
fn scaling_all_data_changes_no_answer_and_no_objective() {
    let (train, test) = (gestures(0..4, 8, 1), gestures(0..5, 4, 2));
    for settings in [paper(), full()] {
        let [plain, small, large] = [0, -20, 20].map(|power| {
            let scale = |columns: &mut Columns| {
                columns.iter_mut().flat_map(|(_, values)| values).for_each(|value| *value *= 2_f64.powi(power));
            };
            let model = settings.fit(&edited(&train, scale)).unwrap();
            (answers(&model, &edited(&test, scale)), model.optimum().unwrap().objective)
        });
        for other in [small, large] {
            assert_eq!(plain.0, other.0);
            assert_relative_eq!(plain.1, other.1, max_relative = 1e-4);
        }
    }
}

#[test]
fn the_unit_of_one_channel_changes_no_answer_under_full() {
    // Two of the tested classes are untaught, so their answers are close calls.
    let (train, test) = (gestures(0..4, 8, 1), gestures(0..6, 8, 2));
    let expected = answers(&full().fit(&train).unwrap(), &test);
    for channel in 0..CHANNELS.len() {
        let scale = |columns: &mut Columns| columns[channel].1.iter_mut().for_each(|value| *value *= 1000.0);
        assert_eq!(answers(&full().fit(&edited(&train, scale)).unwrap(), &edited(&test, scale)), expected);
    }
}

#[test]
fn dead_channels_get_nothing_a_tiny_live_one_counts_and_copies_share() {
    let edit = |columns: &mut Columns| {
        let (noise, pace) = (columns[0].1.clone(), columns[3].1.clone());
        columns[1].1.iter_mut().for_each(|value| *value *= 1e-7);
        columns.push(("constant".into(), vec![3.0; noise.len()]));
        columns.push(("rounding".into(), noise.iter().map(|value| value * 1e-14).collect()));
        columns.push(("copy".into(), pace));
    };
    let (train, test) = (edited(&gestures(0..4, 20, 1), edit), edited(&gestures(0..4, 10, 2), edit));
    for settings in [paper(), full()] {
        let model = settings.fit(&train).unwrap();
        assert_eq!([relevance_of(&model, "constant"), relevance_of(&model, "rounding")], [0.0; 2]);
        assert_relative_eq!(relevance_of(&model, "copy"), relevance_of(&model, "pace"), max_relative = 1e-6);
        assert!(relevance_of(&model, "level") > 0.1 && accuracy(&model, &test) > 0.75);
        let (optimum, features) = (model.optimum().unwrap(), model.features().len());
        assert!(optimum.lower_bound.unwrap() <= optimum.objective && model.effective_dims() <= features * 6 / 9);
    }
}

#[test]
fn a_spent_budget_is_reported() {
    let listener = Listener::new(None);
    let model = paper().with_max_iterations(2).with_monitor(listener.clone()).fit(&gestures(0..4, 10, 1)).unwrap();
    assert_eq!(model.optimum().unwrap().stop_reason, StopReason::IterationLimit);
    assert_eq!(listener.heard(WarningKind::NotConverged).len(), 1);
}

#[test]
fn each_long_step_can_be_cancelled() {
    let data = gestures(0..4, 6, 1);
    for step in [Step::Aligning, Step::Learning, Step::Classifying] {
        assert!(
            matches!(DtwLmnn::default().with_monitor(Listener::new(Some(step))).fit(&data), Err(Error::Cancelled)),
            "{step}"
        );
    }
    let watched = |step| by_examples().with_monitor(Listener::new(Some(step)));
    for step in [Step::Aligning, Step::Learning, Step::Classifying, Step::Validating] {
        assert!(matches!(watched(step).fit(&data), Err(Error::Cancelled)), "{step}");
    }
    let shuffling = Experiment::default().with_folds(2).with_permutations(5);
    assert!(matches!(shuffling.explain(&watched(Step::Shuffling), &data), Err(Error::Cancelled)));
}

#[test]
fn a_model_of_selected_channels_needs_no_others() {
    let test = edited(&gestures(0..4, 10, 2), |columns| columns.retain(|(name, _)| !name.starts_with("noise")));
    for selection in [Selection::Auto, Selection::Count(2)] {
        let model = full().with_selection(selection).fit(&gestures(0..4, 10, 1)).unwrap();
        assert_eq!(model.channels(), ["level", "pace"]);
        assert_eq!(accuracy(&model, &test), 1.0);
    }
}

#[test]
fn a_refit_from_the_old_metric_takes_fewer_steps_to_the_same_optimum() {
    let data = gestures(0..4, 15, 1);
    let cold = paper().fit(&data).unwrap();
    let warm = paper().with_warm_start(cold.metric().clone()).fit(&data).unwrap();
    let [cold, warm] = [cold.optimum().unwrap(), warm.optimum().unwrap()];
    assert_relative_eq!(cold.objective, warm.objective, max_relative = 1e-4);
    assert!(warm.iterations < cold.iterations, "{warm:?} {cold:?}");
}

#[test]
fn a_certificate_says_whether_it_covers_all_pairs() {
    let data = gestures(0..4, 60, 1);
    let [dense, sparse] = [PairStorage::Dense, PairStorage::Sparse]
        .map(|storage| paper().with_pair_storage(storage).fit(&data).unwrap().optimum().unwrap().clone());
    assert!(dense.covers_all_pairs && !sparse.covers_all_pairs);
    assert_relative_eq!(dense.objective, sparse.objective, max_relative = 1e-3);
}

#[test]
fn past_the_feature_limit_full_learns_one_weight_each_and_paper_refuses() {
    let widen = |copies: usize| {
        edited(&gestures(0..2, 4, 1), |columns| {
            *columns = (0..copies * 6).map(|at| (at.to_string(), columns[at % 6].1[..6].to_vec())).collect();
        })
    };
    let listener = Listener::new(None);
    let model = full().with_monitor(listener.clone()).fit(&widen(60)).unwrap();
    assert!(model.metric().as_diagonal().is_some());
    assert_eq!(listener.heard(WarningKind::CheaperForm).len(), 1);
    assert!(paper().fit(&widen(334)).unwrap_err().to_string().contains("`solver = diagonal`"));
}

#[test]
fn a_transformed_table_has_the_learned_distances() {
    let x = DMatrix::from_fn(30, 3, |row, column| [row % 3, row * row % 17, row * 7 % 11][column] as f64);
    let model = DtwLmnn::default().fit_vectors(&x, (0..30).map(|row| row % 3)).unwrap();
    let (z, distances) = (model.transform(&x).unwrap(), model.example_distances().unwrap());
    let expected = DMatrix::from_fn(30, 30, |i, j| (z.row(i) - z.row(j)).norm_squared());
    assert_relative_eq!(distances, expected, epsilon = 1e-9);
    assert!(matches!(model.predict(&DMatrix::zeros(1, 2)), Err(Error::Mismatch(_))));
    assert!(matches!(model.predict(&gestures(0..1, 1, 1)), Err(Error::Mismatch(_))));
}
