//! An experiment scores the very model that `fit` gives.

use dtw_lmnn::dtw::{Band, Cost};
use dtw_lmnn::prepare::{GapPolicy, Preparation};
use dtw_lmnn::regularize::EffectiveDims;
use dtw_lmnn::validation::{Confusion, Protocol, Split};
use dtw_lmnn::{ClassifierKind, Data, Dims, DtwLmnn, Error, Experiment, Grid, Labels, Method, Model, PairStorage};
use dtw_lmnn::{Params, Preset, Recording, Selection, SolverKind, Table, WarningKind, nalgebra::DMatrix};
use proptest::prelude::*;
use proptest::{option, sample::select, test_runner::RngSeed};

use crate::support::*;

prop_compose! {
    fn any_params()(
        (preset, method) in (option::of(select(Preset::ALL)), option::weighted(0.2, select(Method::ALL))),
        (cost, band) in (option::of(Just(Cost::Squared)), select(vec![Band::None, Band::Radius(2), Band::Fraction(0.123)])),
        (k, c, passes, seed) in (1..5_usize, 0.1..3.0, 1..3_usize, 0..9_u64),
        (roots, scaling, shrinkage) in (any::<Option<bool>>(), any::<Option<bool>>(), option::of(0.0..1.0)),
        (solver, rank) in select(vec![(None, None), (Some(SolverKind::Diagonal), None), (None, Some(2))]),
        dims in select(vec![EffectiveDims::All.into(), EffectiveDims::Share(2.0 / 3.0).into(), Dims::Auto]),
        tuning in option::weighted(0.2, Just(Grid::default().with_k([1, 2]).with_c([0.5]))),
        selection in select(vec![Selection::All, Selection::Auto, Selection::Count(2), Selection::Channels(vec!["pace".into()])]),
        (classifier, storage) in (option::of(select(ClassifierKind::ALL)), select(PairStorage::ALL)),
        (exclude, frames, landmarks) in (option::of(Just("noise a")), option::of(8..30_usize), option::weighted(0.3, 9..30_usize)),
    ) -> Params {
        let mut params = Params::default();
        (params.preset, params.method, params.cost, params.band) = (preset, method, cost, band);
        (params.k, params.c, params.passes, params.seed) = (k, c, passes, seed);
        (params.roots, params.scaling, params.shrinkage) = (roots, scaling, shrinkage);
        (params.solver, params.rank, params.effective_dims, params.tuning) = (solver, rank, dims, tuning);
        (params.selection, params.classifier, params.pair_storage) = (selection, classifier, storage);
        params.preparation = Preparation::default().with_exclude(exclude);
        (params.frames, params.landmarks) = (frames.map(Into::into), landmarks.map(Into::into));
        params.calibration = false;
        params
    }
}

/// One frame of each recording as a row.
fn table(recordings: &[Recording]) -> Table {
    let values = DMatrix::from_fn(recordings.len(), 6, |row, column| {
        recordings[row].values()[column * recordings[row].frames() + 5]
    });
    let table = Table::new(values).unwrap().with_columns(CHANNELS.map(String::from).into()).unwrap();
    table.with_labels(Labels::new(recordings.iter().filter_map(Recording::label))).unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn evaluating_on_a_test_set_equals_fitting_and_then_predicting(params in any_params(), as_table: bool, grouped: bool) {
        let group = |(at, one): (usize, Recording)| if grouped { one.with_group((at / 8).to_string()) } else { one };
        let train: Vec<_> = gestures(0..4, 6, 1).into_iter().enumerate().map(group).collect();
        // Each test recording is a class of its own, so the confusion matrix shows every answer.
        let test = relabelled(&gestures(0..6, 3, 2), |at, _| at.to_string());
        let tables = [table(&train), table(&test)];
        let as_table = params.method.map_or(as_table, Method::takes_table);
        let [from, to]: [Data<'_>; 2] = if as_table { [(&tables[0]).into(), (&tables[1]).into()] } else { [(&train).into(), (&test).into()] };

        let mut params = params;
        let compares_samples = as_table || params.views.is_some() || matches!(params.landmarks, Some(dtw_lmnn::Amount::Count(_)));
        params.classifier.take_if(|kind| compares_samples && *kind == dtw_lmnn::ClassifierKind::Templates);
        let settings = DtwLmnn::from(params);
        let score = Experiment::default().evaluate_on(std::slice::from_ref(&settings), from, to).unwrap().methods.remove(0);
        let model = settings.fit(from).unwrap();
        let predictions = model.predict(to).unwrap();
        let answers = test.iter().zip(&predictions).map(|(one, answer)| (one.label().unwrap(), answer.best.as_str()));
        prop_assert_eq!(&score.confusion, &Confusion::new(score.confusion.classes(), answers));
        prop_assert_eq!((&score.settings, Some(&score.params)), (model.settings(), model.params()));

        // What the model saved repeats it, with no preset.
        let saved = Model::from_bytes(&model.to_bytes().unwrap()).unwrap().params().unwrap().clone();
        prop_assert_eq!(saved.preset, None);
        prop_assert_eq!(DtwLmnn::from(saved).fit(from).unwrap().to_bytes().unwrap(), model.to_bytes().unwrap());
    }

    #[test]
    fn params_survive_json_and_the_builder(params in any_params()) {
        let read: Params = serde_json::from_str(&serde_json::to_string(&params).unwrap()).unwrap();
        prop_assert_eq!(DtwLmnn::from(read).params().clone(), params);
    }
}

#[test]
fn channels_that_only_work_together_are_not_selected_alone() {
    // The class says which of two bumps comes first. Under the path of both, either channel's cost shows that.
    let bumps = |at: usize| {
        let bump = |peak: usize| (0..60).map(|t| (-(t as f64 - peak as f64).powi(2) / 4.0).exp()).collect::<Vec<_>>();
        let [a, b] = [[0, 8], [8, 0]][at % 2].map(|lag| 10 + lag + at * at * 7 % 31);
        let noisy = |values: Vec<f64>, seed: usize| {
            values.iter().zip(seed..).map(|(v, t)| v + 0.01 * ((t * t) as f64).sin()).collect()
        };
        let columns = vec![("a".into(), noisy(bump(a), 100 * at)), ("b".into(), noisy(bump(b), 100 * at + 7777))];
        recording(&at.to_string(), columns).with_label((at % 2).to_string())
    };
    let data: Vec<_> = (0..32).map(bumps).collect();
    let (experiment, full) = (Experiment::default().with_folds(4), DtwLmnn::default().with_preset(Preset::Full));
    let methods = [Selection::Count(1), Selection::Auto].map(|selection| full.clone().with_selection(selection));
    let [one, auto] = &experiment.evaluate(&methods, &data).unwrap().methods[..] else { panic!() };
    assert!(one.accuracy < 0.8 && auto.accuracy == 1.0, "{one:?} {auto:?}");
    let found = experiment.explain(&full, &data).unwrap();
    assert_eq!((found.selected.len(), found.selected_accuracy), (2, auto.accuracy));
}

#[test]
fn each_method_on_a_table_has_its_own_columns() {
    let data = table(&gestures(0..2, 15, 1));
    let only = |name| paper().with_preparation(Preparation::default().with_include([name]));
    let found = Experiment::default().evaluate(&[only("noise a"), only("level")], &data).unwrap();
    assert!(found.methods[0].accuracy < 0.8 && found.methods[1].accuracy == 1.0, "{found:?}");
}

#[test]
fn given_splits_index_the_data_as_it_was_given() {
    let mut data = gestures(0..4, 6, 1);
    data[0] = edited(&data[..1], |columns| columns[0].1[4..9].fill(f64::NAN)).remove(0);
    let settings = [paper().with_preparation(Preparation::default().with_on_gap(GapPolicy::DropTrial))];
    let splits = [Split::from_indexes(24, (0..16).collect(), vec![17, 21]).unwrap()];
    let found = Experiment::default().evaluate_splits(&settings, &data, &splits).unwrap();
    assert_eq!((found.protocol, found.samples), (Protocol::Given { splits: 1 }, 23));
    let confusion = &found.methods[0].confusion;
    let tested = confusion.classes().iter().zip(confusion.counts()).filter(|(_, row)| row.iter().any(|&n| n > 0));
    assert_eq!(tested.map(|(class, _)| class).collect::<Vec<_>>(), ["class 1"]);

    let explained = Experiment::default().explain_splits(&settings[0], &data, &splits).unwrap();
    assert_eq!(explained.evaluation, found);
    for wrong in [&[][..], &[Split::new(25, |at| at > 20)], &[Split::new(24, |_| true)]] {
        assert!(Experiment::default().evaluate_splits(&settings, &data, wrong).is_err());
    }
}

#[test]
fn a_model_keeps_the_monitor_of_its_fit_and_saves_its_rejection() {
    let listener = Listener::new(None);
    let model = DtwLmnn::default().with_monitor(listener.clone()).fit(&gestures(0..2, 5, 1)).unwrap();
    let model = model.with_rejection(0.01).unwrap();
    assert_eq!(listener.heard(WarningKind::Calibration).len(), 1);
    let loaded = Model::from_bytes(&model.to_bytes().unwrap()).unwrap();
    let far = edited(&gestures(0..1, 1, 2), |columns| columns[1].1.iter_mut().for_each(|value| *value += 1e3));
    assert_eq!((loaded.rejection(), answers(&loaded, &far)), (0.01, vec![None]));
}

#[test]
fn a_misspelled_setting_is_refused() {
    assert!(serde_json::from_str::<Params>(r#"{"shrinkge": 1}"#).unwrap_err().to_string().contains("shrinkge"));
    let params: Params = serde_json::from_str(r#"{"time_limit": -1}"#).unwrap();
    assert!(matches!(DtwLmnn::from(params).fit(&gestures(0..2, 2, 1)), Err(Error::Setting(_))));
}
