use dtw_lmnn_core::{DensePairs, Labels, Metric, PairSource, VectorPairs};
use dtw_lmnn_solver::{
    Control, Diagonal, Lagrangian, NearestTargets, Problem, Solution, Solver, TargetChooser, Targets,
};
use nalgebra::{DMatrix, DVector};

/// Seeded values between −1 and 1.
pub(crate) fn noise(rows: usize, columns: usize, seed: u64) -> DMatrix<f64> {
    let mut state = seed.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    DMatrix::from_fn(rows, columns, |_, _| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 11) as f64 / 2f64.powi(52) - 1.0
    })
}

/// Points of three classes, taken in turn, whose means lie about `apart` from each other in each feature.
pub(crate) fn blobs(samples: usize, features: usize, apart: f64, seed: u64) -> DMatrix<f64> {
    let means = noise(3, features, seed + 1) * apart;
    noise(samples, features, seed).map_with_location(|row, column, value| value + means[(row % 3, column)])
}

/// Absolute differences, which like DTW distances are positive and are not the differences of any points.
pub(crate) fn distances_of(points: &DMatrix<f64>) -> DensePairs {
    let pair = |i, j| (0..points.ncols()).map(move |at| f64::abs(points[(i, at)] - points[(j, at)]));
    let values = (0..points.nrows()).flat_map(|i| (0..i).flat_map(move |j| pair(i, j))).collect();
    DensePairs::new(points.nrows(), points.ncols(), values).unwrap()
}

/// Keeps about two thirds of the pairs, not symmetrically, and refuses to give any other.
pub(crate) struct Sparse(pub(crate) DensePairs);

fn is_kept(i: usize, j: usize) -> bool {
    i != j && (2 * i + j) % 7 > 1
}

impl PairSource for Sparse {
    fn samples(&self) -> usize {
        self.0.samples()
    }

    fn features(&self) -> usize {
        self.0.features()
    }

    fn partners(&self, sample: usize) -> Vec<usize> {
        (0..self.samples()).filter(|&other| is_kept(sample, other)).collect()
    }

    fn pair(&self, i: usize, j: usize, out: &mut [f64]) {
        assert!(is_kept(i, j), "{j} is not a partner of {i}");
        self.0.pair(i, j, out);
    }
}

/// What a [`Problem`] borrows.
pub(crate) struct Case {
    pub(crate) pairs: Box<dyn PairSource>,
    pub(crate) labels: Labels,
    pub(crate) targets: Targets,
}

impl Case {
    pub(crate) fn labelled(pairs: impl PairSource + 'static, labels: Labels, k: usize) -> Self {
        let targets = NearestTargets.choose(&pairs, &labels, k, &Metric::identity(pairs.features())).unwrap();
        Self { pairs: Box::new(pairs), labels, targets }
    }

    /// With the classes of [`blobs`], and three targets.
    pub(crate) fn new(pairs: impl PairSource + 'static) -> Self {
        let labels = Labels::new((0..pairs.samples()).map(|sample| sample % 3));
        Self::labelled(pairs, labels, 3)
    }

    pub(crate) fn of_points(points: &DMatrix<f64>) -> Self {
        Self::new(VectorPairs::new(points).unwrap())
    }

    pub(crate) fn problem(&self) -> Problem<'_> {
        Problem::new(self.pairs.as_ref(), &self.labels, &self.targets).unwrap()
    }
}

/// The objective as it is written down, one triplet at a time.
pub(crate) fn naive_objective(problem: &Problem<'_>, metric: &Metric) -> f64 {
    let (pairs, class, l) = (problem.pairs(), problem.labels().ids(), metric.l());
    let (mut sum, mut live) = (0.0, vec![false; pairs.features()]);
    for i in 0..pairs.samples() {
        let (mut distances, mut vector) = (vec![f64::NAN; pairs.samples()], DVector::zeros(pairs.features()));
        let partners = pairs.partners(i);
        for &j in &partners {
            pairs.pair(i, j, vector.as_mut_slice());
            live.iter_mut().zip(&vector).for_each(|(live, &value)| *live |= value != 0.0);
            distances[j] = (&l * &vector).norm_squared();
        }
        for &j in problem.targets().of(i) {
            let hinges = partners.iter().filter(|&&l| class[l] != class[i]).map(|&l| 1.0 + distances[j] - distances[l]);
            sum += distances[j] + problem.c() * hinges.map(|hinge| hinge.max(0.0)).sum::<f64>();
        }
    }
    let live: Vec<usize> = (0..live.len()).filter(|&feature| live[feature]).collect();
    if problem.shrinkage() == 0.0 || live.is_empty() {
        return sum;
    }
    let m = metric.m().select_rows(&live).select_columns(&live);
    let mean = DMatrix::identity(live.len(), live.len()) * m.diagonal().mean();
    sum + problem.shrinkage() * (m - mean).norm_squared()
}

/// The solvers that give a certificate.
pub(crate) fn convex_solvers() -> Vec<Box<dyn Solver>> {
    vec![
        Box::new(Lagrangian::default()),
        Box::new(Diagonal::default()),
        #[cfg(feature = "sdp")]
        Box::new(dtw_lmnn_solver::Sdp::default()),
    ]
}

pub(crate) fn all_solvers() -> Vec<Box<dyn Solver>> {
    convex_solvers().into_iter().chain([Box::new(Lagrangian::default().with_rank(2)) as _]).collect()
}

#[track_caller]
pub(crate) fn assert_close(a: f64, b: f64, tolerance: f64) {
    assert!((a - b).abs() <= tolerance * a.abs().max(b.abs()).max(1.0), "{a} is not {b}");
}

/// Solves to convergence, and checks what every solution must satisfy.
#[track_caller]
pub(crate) fn solved(solver: &dyn Solver, problem: &Problem<'_>) -> Solution {
    let solution = solver.solve(problem, &Control::default()).unwrap();
    let gap = solution.gap();
    assert!(solution.stop_reason.is_converged(), "{solver:?} {} on {problem:?}, gap {gap:?}", solution.stop_reason);
    assert!(gap.is_none_or(|gap| (0.0..=1e-5).contains(&gap)), "{solver:?} left a gap of {gap:?}");
    assert_close(solution.objective, naive_objective(problem, &solution.metric), 1e-7);
    solution
}
