//! The ridges that are fair to rare classes, and the choice of landmarks.

mod contract;

use std::ops::ControlFlow;

use dtw_lmnn_core::{Labels, Monitor, Step};
use dtw_lmnn_knn::{Classifier, Error, FittedClassifier, Knn, Training};
use dtw_lmnn_ridge::{FittedRidge, KernelRidge, LandmarkRidge, choose_landmarks};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

/// Points in a cube, with each class moved along an axis of its own.
struct Cloud {
    points: Vec<Vec<f64>>,
    labels: Labels,
}

/// Like DTW, it is no Euclidean distance, and gives an indefinite kernel.
fn distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).sum::<f64>().powi(2)
}

impl Cloud {
    fn new(sizes: &[usize], apart: f64, seed: u64) -> Self {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let classes: Vec<usize> = sizes.iter().enumerate().flat_map(|(class, &size)| vec![class; size]).collect();
        let point = |&class: &usize| {
            (0..30).map(|axis| rng.random_range(-1.0..1.0) + apart * f64::from(axis == class)).collect()
        };
        Self { points: classes.iter().map(point).collect(), labels: Labels::new(&classes) }
    }

    fn row(&self, query: &[f64], references: &[usize]) -> Vec<f64> {
        references.iter().map(|&at| distance(query, &self.points[at])).collect()
    }

    fn all(&self) -> Vec<usize> {
        (0..self.points.len()).collect()
    }

    fn with_training<T>(&self, fit: impl Fn(&Training<'_>) -> T) -> T {
        let all = self.all();
        let distances = || Ok(all.iter().flat_map(|&i| self.row(&self.points[i], &all[..i])).collect());
        fit(&Training::new(&self.labels).with_distances(&distances))
    }

    fn fit_on(&self, landmarks: &[usize], training: &Training<'_>) -> Result<FittedRidge, Error> {
        let rows: Vec<f32> = self.points.iter().flat_map(|x| self.row(x, landmarks)).map(|d| d as f32).collect();
        LandmarkRidge::fit(training, landmarks, &rows)
    }

    fn accuracy(&self, fitted: &dyn FittedClassifier, references: &[usize], test: &Self) -> f64 {
        let answers = test.points.iter().map(|query| fitted.predict(&self.row(query, references)).unwrap().class);
        answers.zip(test.labels.ids()).filter(|(answer, truth)| answer == *truth).count() as f64
            / test.points.len() as f64
    }

    fn accuracy_of(&self, classifier: &dyn Classifier, test: &Self) -> f64 {
        self.accuracy(&*self.with_training(|training| classifier.fit(training)).unwrap(), &self.all(), test)
    }

    fn accuracy_on_landmarks(&self, count: usize, test: &Self) -> f64 {
        let landmarks = choose_landmarks(&self.labels, None, count).unwrap();
        self.accuracy(&self.fit_on(&landmarks, &Training::new(&self.labels)).unwrap(), &landmarks, test)
    }
}

#[test]
fn five_samples_among_five_hundred_are_not_overlooked() {
    let (train, test) = (Cloud::new(&[500, 5], 2.6, 1), Cloud::new(&[100, 100], 2.6, 2));
    let [plain, balanced, knn] =
        [&KernelRidge::new() as &dyn Classifier, &KernelRidge::balanced(), &Knn::new(3).unwrap()]
            .map(|classifier| train.accuracy_of(classifier, &test));
    let on_landmarks = train.accuracy_on_landmarks(100, &test);
    assert!(plain < 0.8 && balanced.min(on_landmarks) >= knn.max(0.97), "{plain} {balanced} {on_landmarks} {knn}");
}

#[test]
fn balanced_classes_lose_nothing() {
    let mean_accuracy = |classifier: &dyn Classifier| {
        let test = Cloud::new(&[200; 5], 1.2, 0);
        (1..=8).map(|seed| Cloud::new(&[30; 5], 1.2, seed).accuracy_of(classifier, &test)).sum::<f64>() / 8.0
    };
    let (plain, balanced) = (mean_accuracy(&KernelRidge::new()), mean_accuracy(&KernelRidge::balanced()));
    assert!((0.5..0.95).contains(&plain) && balanced >= plain - 0.005, "{plain} {balanced}");
}

#[test]
fn a_boost_does_not_rob_a_large_class_that_overlaps_a_small_one() {
    let (train, test) = (Cloud::new(&[400, 40], 0.4, 5), Cloud::new(&[1000, 100], 0.4, 6));
    let [plain, balanced] = [&KernelRidge::new() as &dyn Classifier, &KernelRidge::balanced()]
        .map(|classifier| train.accuracy_of(classifier, &test));
    assert!(balanced >= plain - 0.02, "{plain} {balanced}");
}

#[test]
fn a_refit_keeps_the_kind() {
    let train = Cloud::new(&[8, 3], 3.0, 7);
    let (id, state) = train.with_training(|training| KernelRidge::balanced().fit(training)).unwrap().save().unwrap();
    let refitted = train.with_training(|training| FittedRidge::restore(&id, &state).unwrap().refit(training)).unwrap();
    assert_eq!(refitted.save().unwrap(), ("balanced-ridge".into(), state));
}

#[test]
fn samples_that_are_no_landmarks_still_teach() {
    // More samples than the search looks at.
    let (train, test) = (Cloud::new(&[1500; 3], 1.2, 8), Cloud::new(&[300; 3], 1.2, 9));
    let (all, few) = (train.accuracy_on_landmarks(60, &test), Cloud::new(&[20; 3], 1.2, 8));
    let alone = few.accuracy_on_landmarks(60, &test);
    assert!(all > alone + 0.03, "{all} {alone}");
}

#[test]
fn the_landmark_ridge_is_saved_checked_cancelled_and_the_same_on_any_threads() {
    struct Stop;
    impl Monitor for Stop {
        fn progress(&self, _: Step, _: u64, _: u64) -> ControlFlow<()> {
            ControlFlow::Break(())
        }
    }
    let (train, groups) = (Cloud::new(&[300, 200, 1], 3.0, 10), Labels::new((0..501).map(|i| i % 7)));
    let training = Training::new(&train.labels).with_groups(Some(&groups)).unwrap();
    let landmarks = choose_landmarks(&train.labels, Some(&groups), 140).unwrap();
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| train.fit_on(&landmarks, &training)).unwrap()
    });
    let ((id, state), row) = (one.save().unwrap(), train.row(&train.points[400], &landmarks));
    assert_eq!((id.as_str(), &state), ("landmark-ridge", &three.save().unwrap().1));
    let decision = FittedRidge::restore(&id, &state).unwrap().predict(&row).unwrap();
    assert_eq!((decision.class, decision.scores.len(), &decision), (1, 3, &one.predict(&row).unwrap()));
    assert!(one.predict(&row[1..]).is_err() && FittedRidge::restore(&id, &state[1..]).is_err());
    assert!(matches!(train.fit_on(&landmarks, &training.with_monitor(&Stop)), Err(Error::Cancelled)));

    let single = Labels::new(["a"]);
    let fit = |landmarks: &[usize], rows: &[f32]| LandmarkRidge::fit(&Training::new(&single), landmarks, rows);
    assert!(fit(&[0], &[0.0]).is_ok());
    assert!([fit(&[], &[]), fit(&[1], &[0.0]), fit(&[0], &[]), fit(&[0], &[f32::NAN])].iter().all(Result::is_err));
}

#[test]
fn landmarks_follow_the_root_of_each_class_and_are_spread_over_groups() {
    let labels = Labels::new([(0, 900), (1, 100), (2, 1)].into_iter().flat_map(|(class, size)| vec![class; size]));
    let groups = Labels::new((0..1001).map(|i| (i % 20).min(2)));
    let sizes = |labels: Labels| labels.members().iter().map(Vec::len).collect::<Vec<_>>();
    let choose = |count| choose_landmarks(&labels, Some(&groups), count).unwrap();
    assert_eq!(sizes(labels.select(&choose(41))), [30, 10, 1]);
    assert_eq!(sizes(groups.select(&choose(41)[..30])), [10; 3]);
    assert_eq!(sizes(labels.select(&choose(1))), [1; 3]);
    assert_eq!(sizes(labels.select(&choose(801))), [700, 100, 1]);
    assert_eq!(choose(5000), (0..1001).collect::<Vec<_>>());
    assert!(choose_landmarks(&labels, None, 0).is_err());
}
