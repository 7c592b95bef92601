//! One contract for every classifier, and what is particular to each.

use std::{ops::ControlFlow, sync::Arc};

use dtw_lmnn_core::{Labels, Monitor, Step};
use dtw_lmnn_knn::{Classifier, Error, FittedClassifier, Knn, Training};
use dtw_lmnn_ridge::{FittedRidge, KernelRidge};

type Restore = fn(&[u8]) -> Result<Arc<dyn FittedClassifier>, Error>;

/// Three clusters on a line, under `|x − y|^power`. A power above 2 makes the kernel indefinite.
fn fit(classifier: &dyn Classifier, power: i32, monitor: &dyn Monitor) -> Result<Arc<dyn FittedClassifier>, Error> {
    let labels = Labels::new((0..30).map(|i| i / 10));
    let distances = || Ok((0..30).flat_map(|i| query(point(i), power).into_iter().take(i)).collect());
    classifier.fit(&Training::new(&labels).with_distances(&distances).with_monitor(monitor))
}

fn point(i: usize) -> f64 {
    (i / 10 * 4) as f64 + (i % 10) as f64 / 10.0
}

fn query(x: f64, power: i32) -> Vec<f64> {
    (0..30).map(|i| (x - point(i)).abs().powi(power)).collect()
}

#[test]
fn every_classifier_keeps_the_contract() {
    let all: [(&dyn Classifier, Restore); 3] = [
        (&Knn::new(3).unwrap(), Knn::restore),
        (&KernelRidge::new(), |state| FittedRidge::restore(KernelRidge::ID, state)),
        (&KernelRidge::balanced(), |state| FittedRidge::restore("balanced-ridge", state)),
    ];
    for ((classifier, restore), power) in all.into_iter().flat_map(|one| [(one, 2), (one, 6)]) {
        let fitted = fit(classifier, power, &dtw_lmnn_core::Silent).unwrap();
        let (_, state) = fitted.save().unwrap();
        for (x, class) in [(0.33, 0), (4.55, 1), (8.95, 2)] {
            let decision = fitted.predict(&query(x, power)).unwrap();
            assert_eq!((decision.class, decision.scores.len()), (class, 3), "{classifier:?}, power {power}");
            assert_eq!(restore(&state).unwrap().predict(&query(x, power)).unwrap(), decision);
        }
        assert!(fitted.predict(&query(1e9, power)).unwrap().scores.iter().all(|score| score.is_finite()));
        assert!(fitted.predict(&[1.0]).is_err() && fitted.predict(&[f64::NAN; 30]).is_err());
        assert!(matches!(restore(&state[..state.len() - 1]), Err(Error::Damaged)));
        assert!(classifier.fit(&Training::new(&Labels::default())).is_err());
    }
}

#[test]
fn kernel_ridge_can_be_cancelled() {
    struct Stop;
    impl Monitor for Stop {
        fn progress(&self, _: Step, _: u64, _: u64) -> ControlFlow<()> {
            ControlFlow::Break(())
        }
    }
    assert!(matches!(fit(&KernelRidge::new(), 2, &Stop), Err(Error::Cancelled)));
    assert!(matches!(fit(&KernelRidge::balanced(), 2, &Stop), Err(Error::Cancelled)));
}
