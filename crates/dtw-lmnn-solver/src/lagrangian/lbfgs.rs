//! Limited-memory BFGS (Nocedal 1980) with a preconditioner.

use std::collections::VecDeque;

use nalgebra::DMatrix;

use crate::{Error, Tracker};

const MEMORY: usize = 8;
const LINE_SEARCH_TRIALS: usize = 25;

/// A point with the function's value and gradient there.
pub(super) struct Point {
    pub(super) x: DMatrix<f64>,
    pub(super) value: f64,
    pub(super) gradient: DMatrix<f64>,
    /// A decrease this small is not worth another step from here.
    pub(super) negligible: f64,
}

pub(super) trait Function {
    fn at(&self, x: DMatrix<f64>, tracker: &Tracker<'_>) -> Result<Point, Error>;

    /// An estimate of the inverse Hessian times `gradient`.
    fn precondition(&self, gradient: &DMatrix<f64>, tracker: &Tracker<'_>) -> Result<DMatrix<f64>, Error>;
}

/// A past step, the change of gradient along it, that change preconditioned, and the first two's dot product.
struct Secant {
    step: DMatrix<f64>,
    change: DMatrix<f64>,
    preconditioned: DMatrix<f64>,
    curvature: f64,
}

fn add_multiple(sum: &mut DMatrix<f64>, factor: f64, term: &DMatrix<f64>) {
    sum.as_mut_slice().iter_mut().zip(term.as_slice()).for_each(|(sum, term)| *sum += factor * term);
}

fn dot(a: &DMatrix<f64>, b: &DMatrix<f64>) -> f64 {
    let column = |matrix| nalgebra::DVectorView::from_slice(DMatrix::as_slice(matrix), a.len());
    column(a).dot(&column(b))
}

/// Takes up to `steps` steps from `point`.
pub(super) fn minimise(
    function: &dyn Function,
    mut point: Point,
    steps: usize,
    tracker: &mut Tracker<'_>,
) -> Result<Point, Error> {
    let mut preconditioned = function.precondition(&point.gradient, tracker)?;
    let (mut history, mut scale) = (VecDeque::<Secant>::new(), 0.5);
    // A quadratic model can mislead for a step, so the decrease is judged over several.
    let mut recent = f64::INFINITY;
    for _ in 0..steps {
        if tracker.limit().is_some() {
            break;
        }
        // The preconditioner is linear, so the first loop can carry its result along instead of calling it again.
        let (mut residual, mut direction) = (-&point.gradient, -&preconditioned);
        let mut shares = Vec::with_capacity(MEMORY);
        for secant in history.iter().rev() {
            let share = dot(&secant.step, &residual) / secant.curvature;
            add_multiple(&mut residual, -share, &secant.change);
            add_multiple(&mut direction, -share, &secant.preconditioned);
            shares.push(share);
        }
        direction *= scale;
        for (secant, share) in history.iter().zip(shares.iter().rev()) {
            let correction = share - dot(&secant.change, &direction) / secant.curvature;
            add_multiple(&mut direction, correction, &secant.step);
        }
        let promised = -0.5 * dot(&point.gradient, &direction);
        recent = if recent.is_finite() { 0.5 * (recent + promised) } else { 8.0 * promised };
        if !(promised > 0.0 && recent > point.negligible) {
            break;
        }
        let Some(next) = line_search(function, &point, &direction, tracker)? else { break };
        tracker.step()?;
        let (step, change) = (&next.x - &point.x, &next.gradient - &point.gradient);
        let curvature = dot(&step, &change);
        let before = std::mem::replace(&mut preconditioned, function.precondition(&next.gradient, tracker)?);
        if curvature > 0.0 {
            let preconditioned = &preconditioned - before;
            scale = curvature / dot(&change, &preconditioned);
            if history.len() == MEMORY {
                history.pop_front();
            }
            history.push_back(Secant { step, change, preconditioned, curvature });
        }
        point = next;
    }
    Ok(point)
}

/// A point along `direction` that meets the Wolfe conditions, or else the best seen that is lower than `start`.
fn line_search(
    function: &dyn Function,
    start: &Point,
    direction: &DMatrix<f64>,
    tracker: &Tracker<'_>,
) -> Result<Option<Point>, Error> {
    let first_slope = dot(&start.gradient, direction);
    // Close to the optimum, differences of values drown in rounding while slopes are still exact.
    let noise = 1e-13 * start.value.abs();
    let (mut short, mut long, mut length, mut best) = (0.0, f64::INFINITY, 1.0, None);
    for _ in 0..LINE_SEARCH_TRIALS {
        let mut x = start.x.clone();
        add_multiple(&mut x, length, direction);
        let trial = function.at(x, tracker)?;
        let (rise, slope) = (trial.value - start.value, dot(&trial.gradient, direction));
        let is_lower = rise <= 1e-4 * length * first_slope || (rise <= noise && slope <= -0.8 * first_slope);
        if is_lower && (slope >= 0.9 * first_slope || trial.negligible == f64::INFINITY) {
            return Ok(Some(trial));
        }
        if is_lower {
            (short, best) = (length, Some(trial));
            length = if long.is_finite() { 0.5 * (short + long) } else { 3.0 * length };
        } else {
            // The least point of the parabola through what is known, kept inside the bracket.
            let vertex = -0.5 * first_slope * length * length / (rise - first_slope * length);
            long = length;
            length = vertex.max(short + 0.1 * (long - short)).min(short + 0.6 * (long - short));
        }
    }
    Ok(best)
}
