//! Ridge regression on features.
//!
//! With few samples it solves for a coefficient for each sample, from all their dot products. With many it sums up the
//! features' products block by block, so that its memory does not grow.

use std::borrow::Cow;

use dtw_lmnn_core::{BoxError, Target, cholesky, parallel::*};
use dtw_lmnn_knn::{Error, Training};
use nalgebra::DMatrix;

use crate::regression::{blocks, inverse_factor, solve_and_hold_out};
use crate::{Watch, cannot_invert, landmark::shuffled_folds, search::Tally};

/// The most unknowns of the equations. Past that in both samples and features, features are added up into so many sums.
const MOST_UNKNOWNS: usize = 3_000;
/// The samples whose features are held at once, and the most that are held out, when there are many.
const BLOCK: usize = 1_024;
/// The width of the bands into which a triangle is cut, to multiply it as rectangles.
const PANEL: usize = 128;

/// Features × samples, for the samples at some places.
type Rows<'a, 'b> = &'b (dyn Fn(&[usize]) -> Result<Features<'a>, BoxError> + Sync);
type Features<'a> = Cow<'a, DMatrix<f32>>;

/// Linear ridge regression of a target's outputs on features, with an offset.
#[derive(Debug, Clone, Copy, PartialEq)]
#[must_use]
pub struct LinearRidge {
    ridge: f64,
    is_balanced: bool,
}

/// What [`LinearRidge`] found.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct LinearFit {
    /// Features × outputs.
    pub weights: DMatrix<f32>,
    /// What is added to each output.
    pub offsets: Vec<f64>,
    /// The places of some samples, and their outputs under a fit without them and their groups.
    pub held_out: Vec<(usize, Vec<f64>)>,
}

impl LinearRidge {
    /// With this penalty on the squared weights, which must be above 0.
    pub fn new(ridge: f64) -> Self {
        Self { ridge, is_balanced: false }
    }

    /// Says whether rare classes are boosted, as by [`KernelRidge::balanced`](crate::KernelRidge::balanced).
    pub fn with_balanced(self, is_balanced: bool) -> Self {
        Self { is_balanced, ..self }
    }

    /// About the most memory that fitting takes, the features that it asks for included.
    pub fn working_bytes(samples: usize, features: usize) -> u64 {
        let (unknowns, held) = if samples <= MOST_UNKNOWNS { (samples, samples) } else { (MOST_UNKNOWNS, 2 * BLOCK) };
        (features as u64).saturating_mul(4 * held as u64).saturating_add(36 * (unknowns as u64).pow(2))
    }

    /// Fits it to the samples of `training`, which have so many `features`, as `rows` gives them.
    ///
    /// # Errors
    /// If `rows` fails or gives another shape, a feature is not finite, or the monitor cancels.
    pub fn fit<T: Target>(
        &self,
        training: &Training<'_, T>,
        features: usize,
        rows: Rows<'_, '_>,
    ) -> Result<LinearFit, Error> {
        let (target, watch) = (training.target(), Watch::new(training.monitor(), training.target().samples()));
        let rows = |samples: &[usize]| match rows(samples).map_err(Error::Custom)? {
            some if some.shape() == (features, samples.len()) && features > 0 => Ok(some),
            _ => Err(Error::Input(format!("there must be {features} features for each sample, and at least one"))),
        };
        let fit = match target.samples() {
            ..=MOST_UNKNOWNS => self.by_samples(training, &*rows(&Vec::from_iter(0..target.samples()))?, &watch),
            _ => self.by_features(training, features, &rows, &watch)?,
        };
        watch.finish()?;
        let mut fit = fit.ok_or_else(cannot_invert)?;
        if self.is_balanced {
            let mut tally = Tally::new(target);
            fit.held_out.iter().for_each(|(at, scores)| {
                tally.add(target, &[*at], &DMatrix::from_column_slice(scores.len(), 1, scores))
            });
            for (class, &boost) in tally.boost().iter().enumerate() {
                fit.weights.column_mut(class).scale_mut(boost as f32);
                fit.offsets[class] *= boost;
                fit.held_out.iter_mut().for_each(|(_, scores)| scores[class] *= boost);
            }
        }
        Ok(fit)
    }

    fn by_samples(
        &self,
        training: &Training<'_, impl Target>,
        rows: &DMatrix<f32>,
        watch: &Watch<'_>,
    ) -> Option<LinearFit> {
        let n = rows.ncols();
        // The offset is the weight of a further feature that is always 1.
        let mut kernel = DMatrix::from_element(n, n, 1.0);
        add_products(&mut kernel, rows, watch)?;
        (0..n).for_each(|at| kernel[(at, at)] += self.ridge);
        let (factor, wanted) =
            (inverse_factor(kernel, &|| watch.go_on())?, training.target().outputs(&Vec::from_iter(0..n)));
        let (coefficients, held_out) = solve_and_hold_out(&factor, &wanted, &blocks(n, training.groups()))?;
        Some(LinearFit {
            offsets: coefficients.row_sum().iter().copied().collect(),
            weights: rows * coefficients.cast::<f32>(),
            held_out: held_out.row_iter().map(|scores| scores.iter().copied().collect()).enumerate().collect(),
        })
    }

    fn by_features<'a>(
        &self,
        training: &Training<'_, impl Target>,
        features: usize,
        rows: &dyn Fn(&[usize]) -> Result<Features<'a>, Error>,
        watch: &Watch<'_>,
    ) -> Result<Option<LinearFit>, Error> {
        let (target, sums, folds) = (training.target(), features.min(MOST_UNKNOWNS), shuffled_folds(training)?);
        // A random sign keeps like features from piling up in one sum.
        let signs = Vec::from_iter(
            (0..features as u64)
                .map(|at| if (at * at).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 63 == 0 { 1.0 } else { -1.0_f32 }),
        );
        let folded = |samples: &[usize]| {
            let mut folded = DMatrix::zeros(sums + 1, samples.len());
            for (row, out) in rows(samples)?.as_slice().chunks(features).zip(folded.as_mut_slice().chunks_mut(sums + 1))
            {
                for (values, signs) in row.chunks(sums).zip(signs.chunks(sums)) {
                    out.iter_mut().zip(values).zip(signs).for_each(|((sum, value), sign)| *sum += sign * value);
                }
                out[sums] = 1.0;
            }
            Ok::<_, Error>(folded)
        };
        let mut gram = DMatrix::from_diagonal_element(sums + 1, sums + 1, self.ridge);
        let (mut moments, mut solutions) = (DMatrix::zeros(sums + 1, target.outputs(&[]).ncols()), Vec::new());
        // The first fold comes last, so that the fit to the others can be scored on it.
        for samples in [&folds[1..].concat(), &folds[0]] {
            for block in samples.chunks(BLOCK) {
                let some = folded(block)?;
                let Some(()) = add_products(&mut gram, &some.transpose(), watch) else {
                    return Ok(None);
                };
                moments += (some * target.outputs(block).cast::<f32>()).cast::<f64>();
                watch.advance(block.len());
            }
            // Sums in single precision are a little off, which must not outweigh the ridge.
            let mut equations = gram.clone();
            (0..=sums).for_each(|at| equations[(at, at)] *= 1.0 + 1e-4);
            let factor = cholesky::factor(equations, &|| watch.go_on());
            solutions.extend(
                factor.and_then(|factor| factor.tr_solve_lower_triangular(&factor.solve_lower_triangular(&moments)?)),
            );
        }
        let ([without, all], tested) = (&solutions[..], &folds[0][..folds[0].len().min(BLOCK)]) else {
            return Ok(None);
        };
        let scores = without.transpose() * folded(tested)?.cast::<f64>();
        Ok(Some(LinearFit {
            weights: DMatrix::from_fn(features, all.ncols(), |at, output| signs[at] * all[(at % sums, output)] as f32),
            offsets: all.row(sums).iter().copied().collect(),
            held_out: tested
                .iter()
                .copied()
                .zip(scores.column_iter().map(|scores| scores.iter().copied().collect()))
                .collect(),
        }))
    }
}

/// Adds the dot product of each two `columns` to the lower triangle of `sum`. `None` if the monitor cancels.
fn add_products(sum: &mut DMatrix<f64>, columns: &DMatrix<f32>, watch: &Watch<'_>) -> Option<()> {
    let n = sum.nrows();
    sum.as_mut_slice().par_chunks_mut(PANEL * n).enumerate().try_for_each(|(panel, sums)| {
        watch.go_on().then_some(())?;
        // The transpose is a copy, since nalgebra reads out of bounds when it multiplies a small view with strides.
        let start = panel * PANEL;
        let products = columns.columns(start, sums.len() / n).transpose() * columns.columns_range(start..);
        for (sums, products) in sums.chunks_mut(n).zip(products.row_iter()) {
            sums[start..].iter_mut().zip(&products).for_each(|(sum, &product)| *sum += f64::from(product));
        }
        Some(())
    })
}
