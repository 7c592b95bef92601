//! Strips a problem of what would make it singular, and puts that back into the solution.

use dtw_lmnn_core::{Metric, PairSource, PairView};
use nalgebra::{DMatrix, DMatrixView};

use crate::linalg::{dense_metric, diagonal_metric, eigen, eigenvalues, product, scale_rows, stack};
use crate::problem::select_features;
use crate::rounds::{self, Method};
use crate::scan::{Impostor, NullSpace, Pair, Scanner};
use crate::solution::gap;
use crate::working_set::Shape;
use crate::{Control, Error, Problem, Solution, StopReason, Tracker};

/// The ratio of the least eigenvalue of S to the largest, at a unit diagonal, below which features are whitened first.
const ILL_CONDITIONED: f64 = 1e-7;
/// The ratio below which a direction is rounding noise.
const NULL: f64 = 1e-18;

/// Solves a problem on its live features, and gives the dead ones zero columns.
pub(crate) fn on_live_features(
    problem: &Problem<'_>,
    control: &Control<'_>,
    shape: Shape,
    solve: impl FnOnce(Problem<'_>, Option<Metric>, &mut Tracker<'_>) -> Result<Solution, Error>,
) -> Result<Solution, Error> {
    let (source, mut tracker) = (problem.pairs(), control.start()?);
    let n = source.features();
    if let Some(start) = control.warm_start() {
        Error::check_shape("features in the warm start", n, start.features())?;
    }
    tracker.poll()?;
    let (live, at_zero) = (problem.live_features()?, problem.c() * problem.triplets());
    let mut solution = Solution::new(Metric::identity(n), at_zero, StopReason::Converged).with_lower_bound(at_zero);
    if !live.is_empty() && at_zero > 0.0 {
        let view = PairView::new(source).with_features(live.clone()).map_err(|error| Error::Custom(error.into()))?;
        let start = control.warm_start().map(|start| select_features(start, &live)).transpose()?;
        solution = solve(problem.with_pairs(if live.len() < n { &view } else { source }), start, &mut tracker)?;
    }
    solution.iterations = tracker.iterations();
    // A solver only approaches zero, and what is left of its metric then is noise.
    let reference = solution.lower_bound.filter(|_| solution.stop_reason.is_converged()).unwrap_or(solution.objective);
    let slack = if solution.stop_reason.is_converged() { control.tolerance().min(1e-5) } else { 0.0 };
    let is_zero = at_zero <= solution.objective || at_zero - reference <= slack * at_zero;
    if is_zero {
        solution.objective = at_zero;
    }
    let kept = if is_zero { &[] } else { live.as_slice() };
    solution.metric = embed(&solution.metric, kept, n, shape)?;
    Ok(solution)
}

/// The metric on `n` features that has the columns of `metric` at `places`, and zeros elsewhere.
fn embed(metric: &Metric, places: &[usize], n: usize, shape: Shape) -> Result<Metric, Error> {
    let rows = match shape {
        _ if places.is_empty() => DMatrix::zeros(1, 0),
        Shape::Full => metric.l(),
        Shape::Diagonal => DMatrix::from_row_slice(1, places.len(), metric.weights().map(f64::sqrt).as_slice()),
    };
    let mut l = DMatrix::zeros(rows.nrows(), n);
    places.iter().zip(rows.column_iter()).for_each(|(&place, column)| l.set_column(place, &column));
    if shape == Shape::Full { dense_metric(l) } else { diagonal_metric(l.iter().copied()) }
}

/// A source's features after a linear map.
struct Mapped<'a> {
    source: &'a dyn PairSource,
    map: DMatrix<f64>,
    points: Option<DMatrix<f64>>,
}

impl<'a> Mapped<'a> {
    fn new(source: &'a dyn PairSource, map: DMatrix<f64>) -> Self {
        Self { source, points: source.points().map(|points| &map * points), map }
    }
}

impl PairSource for Mapped<'_> {
    fn samples(&self) -> usize {
        self.source.samples()
    }

    fn features(&self) -> usize {
        self.map.nrows()
    }

    fn partners(&self, sample: usize) -> Vec<usize> {
        self.source.partners(sample)
    }

    fn pair(&self, i: usize, j: usize, out: &mut [f64]) {
        self.gather(&[(i, j)], out);
    }

    fn is_complete(&self) -> bool {
        self.source.is_complete()
    }

    fn points(&self) -> Option<&DMatrix<f64>> {
        self.points.as_ref()
    }

    fn gather(&self, pairs: &[Pair], out: &mut [f64]) {
        let mut raw = vec![0.0; pairs.len() * self.map.ncols()];
        self.source.gather(pairs, &mut raw);
        out.copy_from_slice((&self.map * DMatrixView::from_slice(&raw, self.map.ncols(), pairs.len())).as_slice());
    }
}

/// The features split into the range of the targets' scatter S, and its null space.
struct RangeSplit<'a> {
    /// The features within the range, unless that is empty.
    range: Option<Box<dyn PairSource + 'a>>,
    coordinates: Coordinates,
    /// The metric that is zero on the range.
    null: Option<Metric>,
}

enum Coordinates {
    Features(Vec<usize>),
    /// The map into the range, and a right inverse of it.
    Mapped(DMatrix<f64>, DMatrix<f64>),
}

/// Each feature's root sum of squares over the targets, or what it would be on typical pairs where that is zero.
pub(crate) fn feature_sizes(scanner: &Scanner<'_>) -> (Vec<f64>, Vec<usize>) {
    let (source, targets) = (scanner.problem.pairs(), &scanner.targets);
    let mut squares = source.diagonal_scatter(targets, &vec![1.0; targets.len()]);
    let pulled: Vec<usize> = (0..squares.len()).filter(|&feature| squares[feature] > 0.0).collect();
    if pulled.len() < squares.len() {
        let fill = squares.iter_mut().zip(source.mean_squares()).filter(|(square, _)| **square == 0.0);
        fill.for_each(|(square, mean)| *square = mean * targets.len() as f64);
    }
    (squares.into_iter().map(f64::sqrt).collect(), pulled)
}

/// `None` if S is fit to work with as it is.
fn split<'a>(scanner: &Scanner<'a>, shape: Shape, tracker: &Tracker<'_>) -> Result<Option<RangeSplit<'a>>, Error> {
    let (source, targets) = (scanner.problem.pairs(), &scanner.targets);
    let ((sizes, pulled), n) = (feature_sizes(scanner), source.features());
    let unit = (targets.len() as f64).sqrt();
    if shape == Shape::Diagonal {
        if pulled.len() == n {
            return Ok(None);
        }
        let null = (0..n).map(|at| if pulled.binary_search(&at).is_ok() { 0.0 } else { unit / sizes[at] });
        let null = Some(diagonal_metric(null)?);
        let range = PairView::new(source).with_features(pulled.clone()).ok().map(|view| Box::new(view) as _);
        return Ok(Some(RangeSplit { range, coordinates: Coordinates::Features(pulled), null }));
    }

    let ones = vec![1.0; targets.len()];
    let scatter = shape.sum(source, targets, &ones, tracker)?;
    let scatter = scatter.map_with_location(|row, column, value| value / sizes[row] / sizes[column]);
    let spectrum = eigenvalues(scatter.clone(), tracker)?;
    if spectrum[n - 1] > ILL_CONDITIONED * spectrum[0] {
        return Ok(None);
    }
    let (values, vectors) = eigen(scatter, tracker)?;
    let sure = values.iter().filter(|&&value| value > ILL_CONDITIONED * values[0]).count();
    let unscale = |rows: DMatrix<f64>| rows.map_with_location(|_, column, value| value / sizes[column]);
    // Squaring has lost the small eigenvalues. Measuring the targets again along those directions recovers them.
    let faint = vectors.rows_range(sure..).into_owned();
    let faint_pairs = Mapped { source, map: unscale(faint.clone()), points: None };
    let (faint_values, turn) = eigen(shape.sum(&faint_pairs, targets, &ones, tracker)?, tracker)?;
    let (mut values, mut vectors) = (values, vectors);
    vectors.rows_range_mut(sure..).copy_from(&product(&turn, &faint, tracker)?);
    values.splice(sure.., faint_values);
    let rank = values.iter().take_while(|&&value| value > NULL * values[0].max(1.0)).count();

    let map = unscale(scale_rows(&vectors, values[..rank].iter().map(|value| 1.0 / value.sqrt())));
    let inverse =
        scale_rows(&scale_rows(&vectors, values[..rank].iter().map(|value| value.sqrt())).transpose(), sizes.clone());
    let null = (rank < n).then(|| dense_metric(unscale(vectors.rows_range(rank..) * unit))).transpose()?;
    let range = (rank > 0).then(|| Box::new(Mapped::new(source, map.clone())) as _);
    Ok(Some(RangeSplit { range, coordinates: Coordinates::Mapped(map, inverse), null }))
}

/// Runs the rounds of a convex method, on the range of S if there is no shrinkage.
///
/// Dropping the null space of S would give a false bound. Instead, impostors that reach into it are set aside with a
/// multiplier of zero, and then pushed out along it, which costs nothing.
pub(crate) fn on_range<M: Method>(
    problem: Problem<'_>,
    shape: Shape,
    (start, tolerance): (Option<Metric>, f64),
    tracker: &mut Tracker<'_>,
    method: impl FnOnce(&Scanner<'_>, &Tracker<'_>) -> Result<M, Error>,
) -> Result<Solution, Error> {
    let whole = Scanner::new(problem);
    let split = if problem.shrinkage() == 0.0 { split(&whole, shape, tracker)? } else { None };
    let Some(RangeSplit { range, coordinates, null }) = split else {
        return rounds::run(&whole, &mut method(&whole, tracker)?, start, tolerance, tracker);
    };
    let n = problem.pairs().features();
    let null_space = null.as_ref().map(|null| NullSpace { pairs: problem.pairs(), null });
    let mut solution = if let Some(range) = &range {
        let scanner = Scanner::new(problem.with_pairs(range.as_ref())).with_null_space(null_space);
        let start = start.map(|start| match &coordinates {
            Coordinates::Features(kept) => select_features(&start, kept),
            Coordinates::Mapped(_, inverse) => dense_metric(start.l() * inverse),
        });
        // A little of the tolerance is left for the rounding of the way back.
        let mut method = method(&scanner, tracker)?;
        let mut solution = rounds::run(&scanner, &mut method, start.transpose()?, 0.9 * tolerance, tracker)?;
        solution.metric = match &coordinates {
            Coordinates::Features(kept) => embed(&solution.metric, kept, n, shape)?,
            Coordinates::Mapped(map, _) => dense_metric(product(&solution.metric.l(), map, tracker)?)?,
        };
        solution
    } else {
        // Every target is a copy of its sample, so the impostors that are left are copies too.
        let zero = embed(&Metric::identity(n), &[], n, shape)?;
        let loss = Scanner::new(problem).with_null_space(null_space).loss(&zero, tracker)?;
        Solution::new(zero, loss, StopReason::Converged).with_lower_bound(loss)
    };
    if let Some(null_space) = null_space {
        solution.metric = push_out(&whole, &solution.metric, null_space, tracker)?;
    }
    solution.objective = whole.loss(&solution.metric, tracker)?;
    solution.lower_bound = solution.lower_bound.map(|bound| bound.min(solution.objective));
    if solution.stop_reason.is_converged() && gap(solution.objective, solution.lower_bound.unwrap_or(0.0)) > tolerance {
        solution.stop_reason = StopReason::Stalled;
    }
    Ok(solution)
}

/// Adds to `metric` the least multiple of the null metric that satisfies the triplets that were set aside.
fn push_out(
    scanner: &Scanner<'_>,
    metric: &Metric,
    null_space: NullSpace<'_>,
    tracker: &Tracker<'_>,
) -> Result<Metric, Error> {
    let scan = scanner.scan(metric, 1.0, tracker)?;
    let needed = |near: &[Impostor]| {
        let outside = near.iter().zip(null_space.lengths(near)).filter_map(|(near, length)| Some((near, length?)));
        outside.flat_map(|(near, length)| scan.margins(near).map(move |(_, z)| z / length)).fold(0.0, f64::max)
    };
    let mut multiple = 0.0;
    for wave in scan.waves() {
        multiple = scan.visit(wave, tracker, needed)?.into_iter().fold(multiple, f64::max);
    }
    if multiple == 0.0 {
        return Ok(metric.clone());
    }
    let root = (multiple * (1.0 + 1e-9)).sqrt();
    if let (Some(l), Some(null)) = (metric.as_diagonal(), null_space.null.as_diagonal()) {
        return diagonal_metric((l + null * root).iter().copied());
    }
    // A zero metric has one row, which only holds a place.
    let outward = null_space.null.l() * root;
    dense_metric(if metric.weights().max() > 0.0 { stack(&metric.l(), &outward) } else { outward })
}
