//! The certificate, on random problems.

use dtw_lmnn_core::{Labels, Metric, VectorPairs};
use dtw_lmnn_solver::{Control, Diagonal, Lagrangian, Solver};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::*;

fn config() -> ProptestConfig {
    ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..ProptestConfig::default()
    }
}

/// A problem's data and settings. The ranges take in singular scatter, ties, outliers and heavy overlap.
#[derive(Debug, Clone)]
struct Draw {
    seed: u64,
    shape: (usize, usize),
    k: usize,
    apart: f64,
    texture: u8,
    is_dense: bool,
    c: f64,
    lambda: f64,
}

prop_compose! {
    fn draws()(
        seed in 0..1_000_000u64,
        shape in (4..50usize, prop_oneof![1..8usize, 1..30usize]),
        k in 1..5usize,
        apart in 0.0..2.0,
        texture in 0..4u8,
        is_dense in any::<bool>(),
        c in (-2.0..2.0).prop_map(|power| 10f64.powf(power)),
        lambda in prop_oneof![Just(0.0), (-2.0..3.0).prop_map(|power| 10f64.powf(power))],
    ) -> Draw {
        Draw { seed, shape, k, apart, texture, is_dense, c, lambda }
    }
}

impl Draw {
    fn case(&self) -> Case {
        let points = blobs(self.shape.0, self.shape.1, self.apart, self.seed).map(|value| match self.texture {
            0 => value.round(),
            1 => value.powi(5),
            _ => value,
        });
        let labels = Labels::new((0..self.shape.0).map(|sample| sample % 3));
        match self.is_dense {
            true => Case::labelled(distances_of(&points), labels, self.k),
            false => Case::labelled(VectorPairs::new(&points).unwrap(), labels, self.k),
        }
    }
}

proptest! {
    #![proptest_config(config())]

    /// A solution caps its bound at its own objective, so the bound of an early stop is held against other metrics.
    #[test]
    fn no_feasible_metric_beats_a_bound(draw in draws(), steps in 1..60usize) {
        let (case, n) = (draw.case(), draw.shape.1);
        let problem = case.problem().with_c(draw.c).unwrap().with_shrinkage(draw.lambda).unwrap();
        for solver in [&Lagrangian::default() as &dyn Solver, &Diagonal::default()] {
            let early = solver.solve(&problem, &Control::default().with_max_iterations(steps)).unwrap();
            let best = solved(solver, &problem);
            let bound = early.lower_bound.unwrap().max(best.lower_bound.unwrap());
            let nudged = [0.0, 1e-3, 1.0].map(|size| best.metric.absorb((noise(n, 1, draw.seed) * size).add_scalar(1.0).as_slice()).unwrap());
            for metric in nudged.iter().chain([&early.metric, &Metric::identity(n)]) {
                prop_assert!(bound <= naive_objective(&problem, metric) * (1.0 + 1e-9) + 1e-9);
            }
        }
    }
}
