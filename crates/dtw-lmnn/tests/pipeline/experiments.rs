use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use dtw_lmnn::dtw::{self, Coupling, Distance, Dtw, Signal};
use dtw_lmnn::prepare::{GapPolicy, Preparation};
use dtw_lmnn::regularize::{self, EffectiveDims, Regularized, Regularizer, Scatter};
use dtw_lmnn::validation::{Protocol, Splitter};
use dtw_lmnn::{Dims, DtwLmnn, Experiment, Grid, Labels, Method, Recording, Selection, WarningKind, nalgebra::DMatrix};

use crate::support::*;

#[test]
fn methods_share_their_splits_and_equal_results_give_p_of_one() {
    let others = [Method::DtwKnn, Method::DtwiKnn, Method::EuclideanLmnn, Method::PcaDtwKnn];
    let methods: Vec<_> = [paper(), paper()].into_iter().chain(others.map(|one| paper().with_method(one))).collect();
    let loud = edited(&gestures(0..4, 10, 1), |columns| columns[0].1.iter_mut().for_each(|value| *value *= 5.0));
    let found = Experiment::default().with_folds(5).with_repeats(2).evaluate(&methods, &loud).unwrap();
    let [first, twin, dependent, ..] = &found.methods[..] else { panic!() };
    assert_eq!((twin.p_value, twin.p_value_corrected), (1.0, 1.0));
    assert!(first.accuracy > dependent.accuracy && first.beats_chance, "{first:?} {dependent:?}");
    assert!(dependent.p_value < 0.05 && dependent.p_value < dependent.p_value_corrected);
    assert!(found.methods.iter().all(|score| score.fold_accuracies.len() == 10));
}

#[test]
fn renaming_classes_changes_no_fold() {
    let data = gestures(0..4, 6, 1);
    let renamed = relabelled(&data, |_, label| (9 - label[6..].parse::<u8>().unwrap()).to_string());
    let [a, b] = [data, renamed].map(|data| {
        Experiment::default().evaluate(&[paper().with_method(Method::DtwKnn)], &data).unwrap().methods.remove(0)
    });
    assert_eq!((&a.fold_accuracies, a.confusion.counts()), (&b.fold_accuracies, b.confusion.counts()));
}

#[test]
fn a_class_that_training_lacks_is_named() {
    let (data, listener) = ([gestures(0..2, 6, 1), gestures(2..3, 1, 1)].concat(), Listener::new(None));
    Experiment::default().evaluate(&[paper().with_monitor(listener.clone())], &data).unwrap();
    assert!(matches!(&listener.heard(WarningKind::UnseenClass)[..], [one] if one.ends_with("class 2")));
}

#[test]
fn subjects_are_kept_apart_unless_they_are_mixed() {
    // Each subject repeats one movement, and its label is arbitrary: only knowing the subject helps.
    let subjects = gestures(0..1, 16, 1).into_iter().enumerate();
    let repeats = |(at, one): (usize, Recording)| {
        let one = one.with_group(at.to_string()).with_label((at % 2).to_string());
        let louder = |take: u32| one.values().iter().map(|value| value * (1.0 + f64::from(take) / 100.0)).collect();
        Vec::from_iter((0..5).map(|take| one.clone().with_values(louder(take)).unwrap()))
    };
    let (data, methods) = (subjects.flat_map(repeats).collect::<Vec<_>>(), [paper().with_method(Method::DtwKnn)]);
    let apart = Experiment::default().evaluate(&methods, &data).unwrap();
    let score = &apart.methods[0];
    assert!(!score.beats_chance && score.by_group.len() == 16, "{score:?}");
    assert!((score.group_accuracy.unwrap() - score.accuracy).abs() < 0.03, "{score:?}");
    assert_eq!(Experiment::default().with_groups(false).evaluate(&methods, &data).unwrap().methods[0].accuracy, 1.0);
}

#[test]
fn a_fixed_test_set_scores_what_a_model_would() {
    let (train, test) = (gestures(0..4, 3, 1), gestures(0..5, 8, 2));
    let found = Experiment::default().evaluate_on(&[full()], &train, &test).unwrap();
    assert_eq!(found.protocol, Protocol::FixedTest);
    assert_eq!(found.methods[0].accuracy, accuracy(&full().fit(&train).unwrap(), &test));
}

#[test]
fn a_channel_with_a_gap_in_one_trial_leaves_every_fold() {
    let mut data = gestures(0..4, 5, 1);
    data[7] = edited(&data[7..8], |columns| columns[0].1[4..9].fill(f64::NAN)).remove(0);
    let settings = paper().with_preparation(Preparation::default().with_on_gap(GapPolicy::DropChannel));
    let found = Experiment::default().with_folds(5).explain(&settings, &data).unwrap();
    assert_eq!(found.channels.iter().map(|channel| channel.name.as_str()).collect::<Vec<_>>(), CHANNELS[1..]);
}

/// Notes every metric that is learned, and the C beside it.
#[derive(Debug, Default, Clone)]
struct Spy(Arc<Mutex<Vec<String>>>);

impl Regularizer for Spy {
    fn regularize(&self, l: &DMatrix<f64>, scatter: &Scatter) -> Result<Regularized, regularize::Error> {
        self.0.lock().unwrap().push(format!("{:?} {:?}", l.as_slice(), scatter.matrix().as_slice()));
        EffectiveDims::All.regularize(l, scatter)
    }
}

impl Spy {
    fn during<T>(settings: &DtwLmnn, job: impl FnOnce(DtwLmnn) -> T) -> (Vec<String>, T) {
        let spy = Self::default();
        let result = job(settings.clone().with_regularizer(spy.clone()));
        let mut seen = spy.0.lock().unwrap().clone();
        seen.sort();
        (seen, result)
    }
}

fn distort(columns: &mut Columns) {
    columns.iter_mut().flat_map(|(_, values)| values).for_each(|value| *value = 50.0 * (*value * 9.0).sin());
}

#[test]
fn the_values_of_a_test_fold_change_nothing_that_is_fitted_ranked_or_chosen() {
    let data = gestures(0..4, 8, 1);
    let labels = Labels::new(data.iter().filter_map(Recording::label));
    let (_, splits) = Splitter::default().with_holdout(0.3).split(&labels, None).unwrap();
    let mut changed = data.clone();
    splits[0].test.iter().for_each(|&at| changed[at] = edited(&data[at..=at], distort).remove(0));

    // Shared-path views are left out: their channel scales are the documented exception.
    let views = ["values", "z-score", "derivative"].map(|name| name.parse::<dtw_lmnn::features::View>().unwrap());
    let scaled = views.into_iter().fold(full(), DtwLmnn::with_feature_map);
    for settings in [paper().with_tuning(Grid::default().with_k([1, 3])), scaled] {
        let experiment = Experiment::default().with_holdout(0.3);
        let [a, b] =
            [&data, &changed].map(|data| Spy::during(&settings, |spied| experiment.explain(&spied, data).unwrap()));
        assert!(a.0.len() > 5 && a.0 == b.0);
        assert_eq!((&a.1.channels, &a.1.eigenvalues), (&b.1.channels, &b.1.eigenvalues));
        assert!(a.1.evaluation.methods[0].accuracy > b.1.evaluation.methods[0].accuracy);
        let auto = settings.with_effective_dims(Dims::Auto);
        let [a, b] = [&data, &changed].map(|data| experiment.explain(&auto, data).unwrap());
        assert_eq!((a.effective_dims, a.channels), (b.effective_dims, b.channels));
    }
}

#[test]
fn the_labels_and_values_of_a_test_set_change_nothing_that_is_fitted_or_chosen() {
    let (train, test) = (gestures(0..4, 6, 1), gestures(0..4, 4, 2));
    let settings =
        full().with_tuning(Grid::default().with_k([1, 3]).with_c([0.1, 1.0])).with_selection(Selection::Auto);
    let wrong = relabelled(&test, |at, _| format!("class {}", (at + 1) % 4));
    let [a, b, c] = [&test, &wrong, &edited(&test, distort)].map(|test| {
        Spy::during(&settings, |spied| {
            Experiment::default().evaluate_on(&[spied], &train, test).unwrap().methods.remove(0)
        })
    });
    assert!(a.0.len() > 20 && a.0 == b.0 && a.0 == c.0);
    assert!(a.1.settings == b.1.settings && a.1.accuracy > 0.9 && b.1.accuracy < 0.1);
}

#[test]
fn the_labels_of_a_left_out_group_change_nothing_that_is_fitted_for_it() {
    let data: Vec<_> = (0..2)
        .flat_map(|group| gestures(0..4, 5, group).into_iter().map(move |one| one.with_group(group.to_string())))
        .collect();
    let changed = relabelled(&data, |at, label| if at < 20 { label.into() } else { format!("class {}", at / 5 % 4) });
    let explain =
        |data: &[Recording]| Spy::during(&paper(), |spied| Experiment::default().explain(&spied, data).unwrap()).0;
    let (a, b) = (explain(&data), explain(&changed));
    // Each fold learns once for each of the six sizes; only the fold that trains on the changed group may differ.
    assert_eq!(a.iter().filter(|fit| b.contains(fit)).count(), 6);
}

#[derive(Debug)]
struct Counting(Arc<AtomicUsize>);

impl Distance for Counting {
    fn pair(&self, coupling: Coupling, a: Signal<'_>, b: Signal<'_>, out: &mut [f64]) -> Result<(), dtw::Error> {
        self.0.fetch_add(1, Relaxed);
        Dtw::default().pair(coupling, a, b, out)
    }
}

#[test]
fn explain_aligns_each_pair_once() {
    let count = Arc::new(AtomicUsize::new(0));
    let experiment = Experiment::default().with_repeats(2).with_maps(true).with_permutations(3).with_joint_tests(true);
    experiment.explain(&paper().with_distance(Counting(count.clone())), &gestures(0..4, 5, 1)).unwrap();
    assert_eq!(count.load(Relaxed), 20 * 19 / 2);
}

#[test]
fn leaving_one_out_is_not_repeated_and_copies_are_left_out_together() {
    let (data, listener) = ([gestures(0..2, 4, 1), gestures(0..1, 1, 1)].concat(), Listener::new(None));
    let found = Experiment::default().with_repeats(5).evaluate(&[paper().with_monitor(listener.clone())], &data);
    assert_eq!(found.unwrap().methods[0].fold_accuracies.len(), 8);
    assert_eq!(listener.heard(WarningKind::Duplicate).len(), 1);
}
