//! Data that is degenerate, badly scaled or large.

use dtw_lmnn_core::{Labels, Metric, VectorPairs};
use dtw_lmnn_solver::{Diagonal, Lagrangian};
use nalgebra::DMatrix;

use crate::support::*;

fn labelled(points: DMatrix<f64>, labels: &str, k: usize) -> Case {
    Case::labelled(VectorPairs::new(&points).unwrap(), Labels::new(labels.chars()), k)
}

#[test]
fn one_feature_reaches_the_true_optimum() {
    // The nearest impostor must be 1 further than the target: (3² − 1²) m = 1, and four targets cost m each.
    let case = labelled(DMatrix::from_row_slice(4, 1, &[0.0, 1.0, 4.0, 5.0]), "aabb", 1);
    for solver in convex_solvers() {
        assert_close(solved(solver.as_ref(), &case.problem()).objective, 4.0 / 8.0, 1e-5);
    }
}

#[test]
fn small_classes_use_the_targets_they_have() {
    let case = labelled(noise(8, 3, 1), "aaaaabbc", 3);
    assert_eq!([0, 5, 6, 7].map(|sample| case.targets.of(sample).len()), [3, 1, 1, 0]);
    // The naive objective counts the singleton as an impostor.
    all_solvers().iter().for_each(|solver| drop(solved(solver.as_ref(), &case.problem())));
}

#[test]
fn a_zero_metric_is_exactly_zero() {
    let all_equal = labelled(DMatrix::repeat(4, 2, 7.0), "aabb", 1);
    let singletons = labelled(noise(3, 2, 1), "abc", 1);
    let mirrored = labelled(DMatrix::from_row_slice(4, 2, &[0.0, 1.0, 5.0, 2.0, 0.0, 1.0, 5.0, 2.0]), "aabb", 1);
    let mixed = Case::of_points(&noise(30, 2, 2));
    let problems =
        [all_equal.problem(), singletons.problem(), mirrored.problem(), mixed.problem().with_c(1e-4).unwrap()];
    for problem in problems.into_iter().flat_map(|problem| [problem, problem.with_shrinkage(1.0).unwrap()]) {
        for solver in all_solvers() {
            assert_eq!(solved(solver.as_ref(), &problem).metric.weights().max(), 0.0, "{solver:?} on {problem:?}");
        }
    }
}

#[test]
fn duplicate_samples_are_fine_even_across_classes() {
    let (points, some, all) =
        (blobs(30, 3, 2.0, 3), |row: usize| row % 20, |row: usize| row % 3 + usize::from(row > 17));
    for copy_of in [&some as &dyn Fn(usize) -> usize, &all] {
        let case = Case::of_points(&DMatrix::from_fn(30, 3, |row, column| points[(copy_of(row), column)]));
        for problem in [case.problem(), case.problem().with_shrinkage(1.0).unwrap()] {
            let at_identity = naive_objective(&problem, &Metric::identity(3));
            for solver in convex_solvers() {
                assert!(solved(solver.as_ref(), &problem).lower_bound.unwrap() <= at_identity);
            }
        }
    }
}

#[test]
fn units_and_offsets_do_not_matter() {
    let points = blobs(36, 4, 1.0, 4);
    let case = Case::of_points(&points);
    let rescaled = |scales: [f64; 4]| points.map_with_location(|_, column, value| value * scales[column]);
    for power in [-20, 20] {
        assert_eq!(Case::of_points(&(&points * 2f64.powi(power))).targets, case.targets);
    }
    let variants =
        [[2f64.powi(-20); 4], [2f64.powi(20); 4], [1e-12, 1.0, 1e9, 1e-3], [1e-100, 1e100, 1.0, 1.0]].map(rescaled);
    for solver in convex_solvers() {
        let optimum = solved(solver.as_ref(), &case.problem()).objective;
        for points in variants.iter().chain([&points.add_scalar(1e8)]) {
            let variant = Case { targets: case.targets.clone(), ..Case::of_points(points) };
            assert_close(solved(solver.as_ref(), &variant.problem()).objective, optimum, 1e-5);
        }
    }
}

#[test]
fn constant_features_get_zero_columns_and_change_nothing() {
    let points = blobs(36, 3, 1.0, 5);
    let (plain, padded) = (Case::of_points(&points), Case::of_points(&points.insert_columns(1, 2, 0.1)));
    for lambda in [0.0, 2.0] {
        for solver in all_solvers() {
            let [plain, padded] =
                [&plain, &padded].map(|case| solved(solver.as_ref(), &case.problem().with_shrinkage(lambda).unwrap()));
            assert_eq!(padded.metric.l().columns(1, 2).amax(), 0.0);
            assert_close(padded.objective, plain.objective, 1e-5);
        }
    }
}

#[test]
fn copies_and_near_copies_of_features_keep_the_optimum() {
    let case = Case::of_points(&blobs(36, 3, 1.0, 6));
    let copies =
        DMatrix::from_row_slice(3, 5, &[1.0, 0.0, 0.0, 1.0, 0.3, 0.0, 1.0, 0.0, 0.0, 0.7, 0.0, 0.0, 1.0, 0.0, 0.0]);
    // The third feature survives only in the seventh digit of a copy of the first.
    let near_copy = DMatrix::from_row_slice(3, 3, &[1.0, 0.0, 1.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1e-7]);
    let optimum = solved(&Lagrangian::default(), &case.problem()).objective;
    for mix in [copies, near_copy] {
        let mixed = Case { targets: case.targets.clone(), ..Case::of_points(&(blobs(36, 3, 1.0, 6) * mix)) };
        assert_close(solved(&Lagrangian::default(), &mixed.problem()).objective, optimum, 1e-5);
    }
}

#[test]
fn a_feature_on_which_targets_agree_separates_for_free() {
    // The new feature sets one class apart, which leaves only the triplets between the other two.
    let points = blobs(36, 3, 0.5, 7);
    let marked =
        points.clone().insert_column(3, 0.0).map_with_location(|row, at, x| x + f64::from(at == 3 && row % 3 == 0));
    let (plain, marked) = (Case::of_points(&points), Case::of_points(&marked));
    for solver in convex_solvers() {
        let without = solved(solver.as_ref(), &plain.problem());
        let with = solved(solver.as_ref(), &marked.problem());
        let mut l = without.metric.l().insert_column(3, 0.0).insert_row(0, 0.0);
        l[(0, 3)] = 1e3;
        let feasible = naive_objective(&marked.problem(), &Metric::new(l).unwrap());
        assert!(with.lower_bound.unwrap() <= feasible && feasible < 0.9 * without.objective);
    }
}

#[test]
fn more_features_than_target_pairs_cost_nothing() {
    let case = Case::new(distances_of(&blobs(9, 30, 0.2, 8)));
    assert!(solved(&Lagrangian::default(), &case.problem()).objective < 1e-5);
    assert!(solved(&Lagrangian::default().with_rank(3), &case.problem()).objective < 1e-4);
}

#[test]
fn heavy_overlap_converges_from_a_sample_of_the_triplets() {
    // Of 180,000 triplets, far more are violated than the 3,856 of a first working set.
    let points = blobs(300, 3, 0.3, 9);
    for case in [Case::of_points(&points), Case::new(distances_of(&points))] {
        assert!(solved(&Lagrangian::default(), &case.problem()).objective > 4e3);
        solved(&Diagonal::default(), &case.problem());
        solved(&Lagrangian::default().with_rank(2), &case.problem().with_shrinkage(0.1).unwrap());
    }
}

#[test]
fn the_diagonal_solver_takes_ten_thousand_features() {
    let case = Case::of_points(&blobs(12, 10_000, 0.3, 10));
    let solution = dtw_lmnn_solver::Solver::solve(&Diagonal::default(), &case.problem(), &Default::default()).unwrap();
    assert!(solution.stop_reason.is_converged());
    assert_close(case.problem().objective(&solution.metric).unwrap(), solution.objective, 1e-10);
}
