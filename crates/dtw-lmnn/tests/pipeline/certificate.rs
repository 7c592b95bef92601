//! The bound that a model reports, held against an optimum that is worked out here from the documented problem.

use dtw_lmnn::{DtwLmnn, SolverKind};
use dtw_lmnn::{Labels, Table, nalgebra::DMatrix};

const SAMPLES: usize = 16;
const K: usize = 2;
const C: f64 = 0.7;

/// Two overlapping classes, taken in turn, in two columns of different sizes.
fn value(sample: usize, column: usize) -> f64 {
    (((1 + 2 * sample + column).pow(2) as f64).sin() + (sample % 2) as f64) * [1.0, 30.0][column]
}

/// The least value of a convex function on `0..100`, by ternary search.
fn least(f: impl Fn(f64) -> f64) -> f64 {
    let (mut low, mut high) = (0.0, 100.0);
    for _ in 0..60 {
        let third = (high - low) / 3.0;
        if f(low + third) < f(high - third) { high -= third } else { low += third }
    }
    f(low)
}

/// The optimum among diagonal metrics, on scaled features.
fn optimum(shrinkage: f64) -> f64 {
    let square = |i, j, column| (value(i, column) - value(j, column)).powi(2);
    let all_pairs = || (0..SAMPLES).flat_map(|i| (0..i).map(move |j| (i, j)));
    let sizes = [0, 1].map(|column| all_pairs().map(|(i, j)| square(i, j, column)).sum::<f64>());
    let distance = |i, j, [a, b]: [f64; 2]| a * square(i, j, 0) / sizes[0] + b * square(i, j, 1) / sizes[1];
    let targets_of = |i: usize| {
        let mut classmates: Vec<usize> = (i % 2..SAMPLES).step_by(2).filter(|&j| j != i).collect();
        classmates.sort_by(|&a, &b| distance(i, a, [1.0; 2]).total_cmp(&distance(i, b, [1.0; 2])));
        classmates.into_iter().take(K).map(move |j| (i, j))
    };
    let targets: Vec<_> = (0..SAMPLES).flat_map(targets_of).collect();
    let unit = targets.iter().map(|&(i, j)| distance(i, j, [1.0; 2])).sum::<f64>() / targets.len() as f64;
    let lambda = shrinkage * targets.len() as f64 / 2.0;
    let objective = |a: f64, b: f64| {
        let d = |i, j| distance(i, j, [a / unit, b / unit]);
        let hinges = |i: usize, j| (1 - i % 2..SAMPLES).step_by(2).map(move |l| (1.0 + d(i, j) - d(i, l)).max(0.0));
        let loss: f64 = targets.iter().map(|&(i, j)| d(i, j) + C * hinges(i, j).sum::<f64>()).sum();
        loss + lambda * (a - b).powi(2) / 2.0
    };
    least(|a| least(|b| objective(a, b)))
}

#[test]
fn the_bound_and_the_objective_enclose_the_optimum() {
    let labels = Labels::new((0..SAMPLES).map(|sample| sample % 2));
    let table = Table::new(DMatrix::from_fn(SAMPLES, 2, value)).unwrap().with_labels(labels).unwrap();
    let settings = DtwLmnn::default().with_solver_kind(SolverKind::Diagonal).with_scaling(true).with_k(K).with_c(C);
    for shrinkage in [0.0, 0.1] {
        let expected = optimum(shrinkage);
        // A loose solve ends above the optimum, where capping the bound at the objective would hide nothing.
        for tolerance in [0.1, 1e-5] {
            let model = settings.clone().with_shrinkage(shrinkage).with_tolerance(tolerance).fit(&table).unwrap();
            let found = model.optimum().unwrap();
            let share = |value: f64| value / expected - 1.0;
            assert!((-tolerance..1e-12).contains(&share(found.lower_bound.unwrap())), "{found:?}, not {expected}");
            assert!((-1e-8..1.2 * tolerance).contains(&share(found.objective)), "{found:?}, not {expected}");
        }
    }
}
