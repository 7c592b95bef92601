//! The bound, held against optima that no solver had a part in.

use dtw_lmnn_core::{Metric, PairSource, PairView};
use dtw_lmnn_solver::{Control, Diagonal, Problem};

use crate::support::*;

/// The least value of a convex function between two ends, by golden-section search.
fn least(mut low: f64, mut high: f64, f: impl Fn(f64) -> f64) -> f64 {
    const SHARE: f64 = 0.618_033_988_749_895;
    let mut inner = low + SHARE * (high - low);
    let mut value = f(inner);
    for _ in 0..42 {
        let other = high - SHARE * (high - low);
        match f(other) {
            better if better < value => (high, inner, value) = (inner, other, better),
            _ => (low, high) = (high, other),
        }
    }
    value
}

/// The optimum for two features, by searching over `M = [a b; b d]` with `b² ≤ ad`, or with `b = 0`.
fn searched_optimum(problem: &Problem<'_>, is_diagonal: bool) -> f64 {
    let (samples, class) = (problem.pairs().samples(), problem.labels().ids());
    let terms = |i, j| {
        let mut d = [0.0; 2];
        problem.pairs().pair(i, j, &mut d);
        [d[0] * d[0], 2.0 * d[0] * d[1], d[1] * d[1]]
    };
    let impostors = |i: usize| (0..samples).filter(|&l| class[l] != class[i]).map(|l| terms(i, l)).collect();
    let all: Vec<(_, Vec<_>)> = problem.targets().pairs().iter().map(|&(i, j)| (terms(i, j), impostors(i))).collect();
    let objective = |a: f64, b: f64, d: f64| {
        let distance = |terms: &[f64; 3]| a * terms[0] + b * terms[1] + d * terms[2];
        let loss = all.iter().map(|(target, impostors)| {
            let hinges = impostors.iter().map(|impostor| (1.0 + distance(target) - distance(impostor)).max(0.0));
            distance(target) + problem.c() * hinges.sum::<f64>()
        });
        loss.sum::<f64>() + problem.shrinkage() * (0.5 * (a - d).powi(2) + 2.0 * b * b)
    };
    let over_b = |a: f64, d: f64| match is_diagonal {
        true => objective(a, 0.0, d),
        false => least(-(a * d).sqrt(), (a * d).sqrt(), |b| objective(a, b, d)),
    };
    least(0.0, 30.0, |a| least(0.0, 30.0, |d| over_b(a, d)))
}

#[test]
fn the_bound_stays_below_a_searched_optimum_and_closes_on_it() {
    let points = blobs(12, 2, 1.5, 11);
    for (case, lambda) in [(Case::of_points(&points), 0.0), (Case::new(distances_of(&points)), 2.0)] {
        let problem = case.problem().with_shrinkage(lambda).unwrap();
        for solver in convex_solvers() {
            let optimum = searched_optimum(&problem, solver.is_diagonal());
            // A loose solve ends well above the optimum, where capping the bound at the objective would hide nothing.
            for tolerance in [0.5, 0.1, 1e-2, 1e-5] {
                let solution = solver.solve(&problem, &Control::default().with_tolerance(tolerance)).unwrap();
                let bound = solution.lower_bound.unwrap();
                assert!(bound <= optimum * (1.0 + 1e-12), "{solver:?}: {bound} is above {optimum}");
                assert!(bound >= optimum * (1.0 - tolerance - 1e-6), "{solver:?}: {bound} is far below {optimum}");
            }
        }
    }
}

#[test]
fn a_shrunk_diagonal_metric_takes_few_steps_on_both_sides_of_a_lane_and_in_any_unit() {
    for (features, unit) in [(15, 1.0), (16, 1e-30), (17, 1e30), (70, 1.0)] {
        let case = Case::new(distances_of(&blobs(90, features, 0.6, 12)));
        // As the pipeline poses it: targets have a mean squared length of one unit.
        let lengths = case.pairs.distances(&Metric::identity(features), &case.targets.pairs());
        let scale = unit * (lengths.len() as f64 / lengths.iter().sum::<f64>()).sqrt();
        let pairs = PairView::new(case.pairs.as_ref()).with_scales(vec![scale; features]).unwrap();
        let lambda = 0.1 * lengths.len() as f64 / features as f64 * f64::powi(unit, 4);
        let problem = Problem::new(&pairs, &case.labels, &case.targets).unwrap().with_shrinkage(lambda).unwrap();
        let solution = solved(&Diagonal::default(), &problem);
        assert!(solution.iterations < 30, "{} steps on {} features", solution.iterations, pairs.features());
    }
}
