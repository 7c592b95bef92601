//! Targets, and input that is refused.

use dtw_lmnn_core::{DensePairs, Labels, Metric, VectorPairs};
use dtw_lmnn_solver::{Control, Diagonal, Error, Lagrangian, NearestTargets, Problem, Solver, TargetChooser, Targets};
use nalgebra::DMatrix;

use crate::support::*;

#[test]
fn targets_are_the_nearest_classmates_with_ties_by_index() {
    let pairs = VectorPairs::new(&DMatrix::from_row_slice(
        6,
        2,
        &[0.0, 0.0, 2.0, 0.0, 0.0, 1.0, -1.0, 0.0, 0.0, 0.1, 9.0, 9.0],
    ))
    .unwrap();
    let labels = Labels::new("aaaabb".chars());
    let targets = NearestTargets.choose(&pairs, &labels, 2, &Metric::identity(2)).unwrap();
    assert_eq!((targets.of(0), targets.of(4), targets.of(6)), (&[2, 3][..], &[5][..], &[][..]));
    let vertical = Metric::new(DMatrix::from_row_slice(1, 2, &[0.0, 1.0])).unwrap();
    assert_eq!(NearestTargets.choose(&pairs, &labels, usize::MAX, &vertical).unwrap().of(0), [1, 3, 2]);
    assert_eq!(targets.choose(&pairs, &labels, 1, &vertical).unwrap(), targets);
}

#[test]
fn wrong_targets_are_named() {
    let case = Case::new(Sparse(distances_of(&noise(9, 2, 1))));
    let causes = [(vec![usize::MAX], "no such"), (vec![1], "same sample"), (vec![2], "differ"), (vec![4, 4], "twice")];
    let message = |sample: usize, list| {
        let mut lists = vec![Vec::new(); 9];
        lists[sample] = list;
        Problem::new(case.pairs.as_ref(), &case.labels, &Targets::new(lists)).unwrap_err().to_string()
    };
    for (list, cause) in causes {
        let message = message(1, list);
        assert!(message.contains("of sample 2") && message.contains(cause), "{message}");
    }
    assert!(message(3, vec![6, 0, 8]).contains("differ") && message(5, vec![8, 2, 5]).contains("same"));
    assert!(message(6, vec![3]).contains("no features"));
}

#[test]
fn impossible_problems_and_settings_are_refused() {
    let (case, identity) = (Case::of_points(&noise(6, 2, 1)), Metric::identity(2));
    let choose =
        |labels: &str, k, metric| NearestTargets.choose(case.pairs.as_ref(), &Labels::new(labels.chars()), k, metric);
    assert!(matches!(choose("aaaaaa", 1, &identity), Err(Error::TooFewClasses { found: 1, .. })));
    assert!(matches!(choose("", 1, &identity), Err(Error::Shape { what: "labels", .. })));
    assert!(matches!(choose("aaabbb", 0, &identity), Err(Error::Setting { name: "k", .. })));
    assert!(matches!(choose("aaabbb", 1, &Metric::identity(3)), Err(Error::Shape { .. })));
    assert!(matches!(case.problem().objective(&Metric::identity(3)), Err(Error::Shape { .. })));
    assert!(Problem::new(case.pairs.as_ref(), &case.labels, &Targets::new(Vec::new())).is_err());
    for bad in [f64::NAN, f64::INFINITY, -1.0] {
        assert!(case.problem().with_c(bad).is_err() && case.problem().with_shrinkage(bad).is_err());
    }
    assert!(case.problem().with_c(0.0).is_err());
    for rank in [0, 3] {
        let error = Lagrangian::default().with_rank(rank).solve(&case.problem(), &Control::default()).unwrap_err();
        assert!(error.to_string().contains("between 1 and the number of features, 2"));
    }
}

#[test]
fn too_many_features_are_refused() {
    let case = Case::new(DensePairs::new(4, 2_001, vec![1.0; 6 * 2_001]).unwrap());
    let refusal = Lagrangian::default().solve(&case.problem(), &Control::default());
    assert!(matches!(refusal, Err(Error::TooLarge { found: 2_001, .. })));
}

#[test]
fn values_that_cannot_be_squared_are_an_error() {
    let points = blobs(12, 2, 1.0, 1);
    for scale in [1e200, 1e-158] {
        let case = Case {
            targets: Case::of_points(&points).targets,
            pairs: Box::new(distances_of(&(&points * scale))),
            ..Case::of_points(&points)
        };
        for solver in all_solvers() {
            assert!(matches!(solver.solve(&case.problem(), &Control::default()), Err(Error::NotFinite)), "{solver:?}");
        }
    }
}

#[test]
fn targets_come_from_other_groups_where_the_class_has_any() {
    let pairs = VectorPairs::new(&DMatrix::from_fn(7, 1, |row, _| (row * row) as f64)).unwrap();
    let (labels, groups) = (Labels::new("aaaabbb".chars()), Labels::new("xxxyzzz".chars()));
    let choose = |groups| NearestTargets.choose_across_groups(&pairs, &labels, groups, 2, &Metric::identity(1));
    let expected = [vec![3], vec![3], vec![3], vec![2, 1], vec![5, 6], vec![4, 6], vec![5, 4]];
    assert_eq!(choose(&groups).unwrap(), Targets::new(expected.into()));
    assert!(matches!(choose(&Labels::new([1, 2])), Err(Error::Shape { .. })));
}

#[test]
fn a_solver_says_beforehand_how_many_features_it_takes() {
    let takes = |solver: &dyn Solver| [2, 2_000, 2_001, 10_000, 60_000].map(|n| solver.check_features(n).is_ok());
    assert_eq!(takes(&Lagrangian::default()), [true, true, false, false, false]);
    assert_eq!(takes(&Lagrangian::default().with_rank(3)), [false, true, false, false, false]);
    assert_eq!(takes(&Diagonal::default()), [true; 5]);
    assert_eq!(takes(&dtw_lmnn_solver::Sdp::default()), [cfg!(feature = "sdp"), false, false, false, false]);
}
