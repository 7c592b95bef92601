//! The default model: what it saves, how it is updated, and its stages.

use std::collections::HashSet;
use std::sync::Arc;

use approx::assert_relative_eq;
use dtw_lmnn::dtw::Signal;
use dtw_lmnn::templates::{self, FittedHead, FittedSummary, Head, HeadFit, HeadTraining, Part, Summary, TemplateMaker};
use dtw_lmnn::{Contents, DtwLmnn, Error, Experiment, Grid, Model, Recording, Selection, Series, Stages, WarningKind};

use crate::support::*;

fn named(count: usize) -> Vec<Recording> {
    let all = gestures(0..4, count, 1).into_iter().enumerate();
    all.map(|(at, one)| one.with_name(format!("clinic/visit{at}.csv")).with_group(format!("patient{}", at / 8)))
        .collect()
}

fn reloaded(model: &Model) -> Model {
    Model::from_bytes(&model.to_bytes().unwrap()).unwrap()
}

#[test]
fn a_saved_model_holds_no_value_and_no_name_unless_it_is_told_to() {
    let train = named(8);
    let values = train.iter().flat_map(Recording::values);
    let doubles: HashSet<[u8; 8]> =
        values.clone().flat_map(|value| [value.to_le_bytes(), value.to_be_bytes()]).collect();
    // Four bytes would match by chance, so single precision is sought in pairs.
    let singles: Vec<u8> = values.flat_map(|&value| (value as f32).to_le_bytes()).collect();
    let pairs: HashSet<&[u8]> = singles.windows(8).step_by(4).collect();
    let holds = |settings: DtwLmnn| {
        let listener = Listener::new(None);
        let bytes = settings.with_monitor(listener.clone()).fit(&train).unwrap().to_bytes().unwrap();
        let (text, contents) = (String::from_utf8_lossy(&bytes), Contents::of(&bytes).unwrap());
        let has_values = bytes.windows(8).any(|eight| doubles.contains(eight) || pairs.contains(eight));
        assert_eq!(
            (contents.recordings_held > 0, contents.names_held, contents.format),
            (has_values, text.contains("visit"), 3)
        );
        [has_values, text.contains("visit"), text.contains("patient"), !listener.heard(WarningKind::Privacy).is_empty()]
    };
    assert_eq!(holds(DtwLmnn::default()), [false; 4]);
    assert_eq!(holds(DtwLmnn::default().with_keep_examples(true)), [true, true, true, false]);
    assert_eq!([holds(full()), holds(paper())], [[true, false, false, true]; 2]);
}

#[test]
fn four_times_the_recordings_give_at_most_twice_the_size() {
    let sizes = [3, 12, 48].map(|count| DtwLmnn::default().fit(&named(count)).unwrap().to_bytes().unwrap().len());
    assert!(sizes[1] <= 2 * sizes[0] && sizes[2] <= 2 * sizes[1], "{sizes:?}");
}

#[test]
fn without_its_examples_a_model_still_answers_explains_learns_and_forgets() {
    let (trained, test) = (DtwLmnn::default().fit(&named(8)).unwrap(), gestures(0..4, 10, 2));
    let model = reloaded(&trained);
    assert_eq!((model.why(&test).unwrap(), model.samples()), (trained.why(&test).unwrap(), 32));
    assert_eq!(model.predict_proba(&test).unwrap(), trained.predict_proba(&test).unwrap());
    let nearest = model.why(&test[0]).unwrap().remove(0).nearest.remove(0);
    assert_relative_eq!(nearest.shares.iter().sum::<f64>(), nearest.neighbour.distance, max_relative = 1e-9);
    assert!(nearest.neighbour.sample.starts_with("class 0, template "));
    assert_eq!(model.warping_path(&test[0], nearest.neighbour.index, "pace").unwrap()[0], (0, 0));
    assert_eq!(model.embed(2).unwrap().examples().unwrap().nrows(), 8);
    assert_eq!(model.for_streams().unwrap().classes().len(), 4);
    for refused in
        [model.search(&test, 1).map(drop), model.example_distances().map(drop), model.remove_examples(["x"]).map(drop)]
    {
        assert!(refused.unwrap_err().to_string().contains("keep_examples"));
    }

    let taught = reloaded(&model.add(&gestures(4..6, 5, 3)).unwrap());
    assert!(accuracy(&taught, &gestures(0..6, 10, 2)) >= 0.9);
    assert_eq!(
        taught.remove_classes(["class 4", "class 5"]).unwrap().predict(&test).unwrap(),
        model.predict(&test).unwrap()
    );
    let fewer = taught.remove_classes(["class 0", "class 3"]).unwrap();
    assert!(!String::from_utf8_lossy(&fewer.to_bytes().unwrap()).contains("class 3"));
    assert!(accuracy(&reloaded(&fewer), &gestures(1..3, 10, 2)) >= 0.9);
    assert!(matches!(model.remove_classes(["class 0", "class 1", "class 2"]), Err(Error::OneClass(_))));
}

#[test]
fn what_was_of_another_size_is_known_once_it_is_added() {
    let (model, usual) = (DtwLmnn::default().fit(&named(8)).unwrap(), gestures(0..1, 1, 2));
    let scaled =
        |by: f64| edited(&usual, |columns| columns.iter_mut().flat_map(|one| &mut one.1).for_each(|x| *x *= by));
    let label = |model: &Model, by| model.predict(&scaled(by)).unwrap().remove(0).label;
    let taught = reloaded(&model.add(&relabelled(&scaled(50.0), |_, _| "large".into())).unwrap());
    assert_eq!([label(&model, 50.0), label(&taught, 50.0)], [None, Some("large".into())]);
    assert_eq!([label(&taught, 8.0), label(&taught, 500.0)], [None, None]);
}

#[test]
fn a_removed_example_leaves_its_template() {
    let (train, test) = (named(3), gestures(0..4, 5, 2));
    let model = reloaded(&DtwLmnn::default().with_keep_examples(true).fit(&train).unwrap());
    let sizes =
        |model: &Model| Vec::from_iter(model.templates().iter().map(|one| (one.class().to_owned(), one.recordings())));
    let fewer = reloaded(&model.remove_examples([train[0].name()]).unwrap());
    assert_eq!(sizes(&fewer), [(1, 3), (2, 3), (3, 3), (0, 2)].map(|(class, count)| (format!("class {class}"), count)));
    let undone = model.add(&test[0]).unwrap().remove_examples([test[0].name()]).unwrap();
    assert_eq!(undone.predict(&test).unwrap(), model.predict(&test).unwrap());
}

#[test]
fn every_number_of_recordings_around_a_panel_or_a_limit_of_the_head_is_learned() {
    let (all, test) = (gestures(0..2, 1_502, 1), gestures(0..2, 10, 2));
    for count in [5, 129, 130, 3_003] {
        let model = DtwLmnn::default().fit(&all[..count]).unwrap();
        assert!(accuracy(&model, &test) >= if count == 5 { 0.7 } else { 1.0 } && model.has_probabilities(), "{count}");
    }
}

#[test]
fn tuning_and_selection_work_on_templates_with_the_same_result_on_any_threads() {
    let settings =
        DtwLmnn::default().with_tuning(Grid::default().with_k([1]).with_c([0.1, 1.0])).with_selection(Selection::Auto);
    let fit = |threads| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
            .install(|| settings.fit(&named(10)).unwrap())
    };
    assert_eq!(fit(1).channels(), ["level", "pace"]);
    assert!(fit(1).to_bytes().unwrap() == fit(3).to_bytes().unwrap());
    let found = Experiment::default()
        .with_folds(2)
        .with_permutations(19)
        .explain(&DtwLmnn::default(), &gestures(0..4, 10, 1))
        .unwrap();
    assert_eq!(
        Vec::from_iter(found.channels.iter().filter(|one| one.significant).map(|one| &one.name)),
        ["level", "pace"]
    );
}

/// A class's first recording as its template, a channel's mean as its summary, and each class's mean as its weights.
#[derive(Debug, Clone, Default)]
struct Own(Vec<Vec<f32>>);

impl TemplateMaker for Own {
    fn make(&self, recordings: &[Signal<'_>], _: usize, _: usize) -> Result<Vec<Part>, templates::Error> {
        Ok(vec![Part::new(recordings[0].values().into(), vec![0])])
    }
}

impl Summary for Own {
    fn fit(&self, _: &[Series]) -> Result<Arc<dyn FittedSummary>, templates::Error> {
        Ok(Arc::new(Self::default()))
    }
}

impl FittedSummary for Own {
    fn features(&self) -> Vec<Option<usize>> {
        vec![Some(1)]
    }

    fn write(&self, recording: &Series, out: &mut [f32]) -> Result<(), templates::Error> {
        out[0] = recording.channel_values(1).unwrap().iter().sum::<f64>() as f32 / recording.frames() as f32;
        Ok(())
    }

    fn save(&self) -> Option<(String, Vec<u8>)> {
        Some(("mean".into(), Vec::new()))
    }
}

impl Head for Own {
    fn fit(&self, training: &HeadTraining<'_>) -> Result<HeadFit, templates::Error> {
        let mean = |members: &Vec<usize>| Ok(training.of(members)?.column_mean().data.into());
        Ok(HeadFit::new(Self(training.labels.members().iter().map(mean).collect::<Result<_, templates::Error>>()?)))
    }
}

impl FittedHead for Own {
    fn scores(&self, features: &[f32]) -> Result<Vec<f64>, templates::Error> {
        Ok(self.0.iter().map(|mean| mean.iter().zip(features).map(|(a, b)| f64::from(a * b)).sum()).collect())
    }

    fn save(&self) -> Option<(String, Vec<u8>)> {
        Some(("means".into(), serde_json::to_vec(&self.0).ok()?))
    }
}

/// A summary of one feature: its weight, its channel and its value.
#[derive(Debug, Clone, Copy)]
struct Fixed(f64, usize, f32);

impl Summary for Fixed {
    fn fit(&self, _: &[Series]) -> Result<Arc<dyn FittedSummary>, templates::Error> {
        Ok(Arc::new(*self))
    }

    fn weight(&self) -> f64 {
        self.0
    }
}

impl FittedSummary for Fixed {
    fn features(&self) -> Vec<Option<usize>> {
        vec![Some(self.1)]
    }

    fn write(&self, _: &Series, out: &mut [f32]) -> Result<(), templates::Error> {
        out.fill(self.2);
        Ok(())
    }
}

#[test]
fn a_summary_joins_the_built_in_ones_unless_it_is_unsound() {
    let (train, test) = (named(8), gestures(0..4, 2, 2));
    let scores = |settings: DtwLmnn| {
        Vec::from_iter(settings.fit(&train).unwrap().predict(&test).unwrap().into_iter().flat_map(|one| one.scores))
    };
    let with = |summary| DtwLmnn::default().with_summary(summary);
    let apart =
        |own: Vec<f64>| own.iter().zip(scores(DtwLmnn::default())).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max);
    assert!(apart(scores(with(Fixed(0.0, 0, 1.0)))) < 1e-3);
    assert!(apart(scores(with(Fixed(0.0, 0, 1.0)).without_built_in_summaries())) > 1e-2);
    for unsound in [Fixed(f64::NAN, 0, 1.0), Fixed(-1.0, 0, 1.0), Fixed(1.0, 100, 1.0), Fixed(1.0, 0, f32::NAN)] {
        assert!(with(unsound).fit(&train).unwrap_err().to_string().contains("a summary"), "{unsound:?}");
    }
}

#[test]
fn each_stage_can_be_replaced_and_restored() {
    let settings = DtwLmnn::default()
        .without_built_in_summaries()
        .with_template_maker(Own::default())
        .with_summary(Own::default())
        .with_head(Own::default());
    let (model, test) = (settings.fit(&named(8)).unwrap(), gestures(0..4, 10, 2));
    assert!(model.templates().iter().all(|one| one.recordings() == 1) && !model.has_probabilities());
    assert!(accuracy(&model, &test) >= 0.9);
    let bytes = model.to_bytes().unwrap();
    assert!(matches!(Model::from_bytes(&bytes), Err(Error::MissingStage { stage: "summary", .. })));
    let stages = Stages::default()
        .with_summary("mean", |_| Ok(Arc::new(Own::default())))
        .with_head("means", |state| Ok(Arc::new(Own(serde_json::from_slice(state).unwrap()))));
    assert_eq!(stages.restore(&bytes).unwrap().predict(&test).unwrap(), model.predict(&test).unwrap());
    assert!(settings.with_landmarks(8).fit(&test).unwrap_err().to_string().contains("templates"));
}
