//! Ridge regression on features.
//!
//! With few samples it solves for a coefficient for each sample, from all their dot products. With many it solves
//! from their [`LinearSums`], so that its memory does not grow.

use std::borrow::Cow;

use dtw_lmnn_core::{BoxError, Target};
use dtw_lmnn_knn::{Error, Training};
use nalgebra::DMatrix;

use crate::regression::{blocks, inverse_factor, solve_and_hold_out};
use crate::sums::{BLOCK, Float, LinearSums, MOST_UNKNOWNS, Role, add_products};
use crate::{Watch, cannot_invert, landmark::shuffled_folds, search::Tally};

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
    /// Up to so many samples, [`fit`](Self::fit) needs no [`LinearSums`], and so folds no features onto each other.
    pub const MOST_WITHOUT_SUMS: usize = MOST_UNKNOWNS;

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
        if target.samples() <= Self::MOST_WITHOUT_SUMS {
            let fit = self.by_samples(training, &*rows(&Vec::from_iter(0..target.samples()))?, &watch);
            watch.finish()?;
            return Ok(self.boosted(target, fit.ok_or_else(cannot_invert)?));
        }
        let mut sums = LinearSums::<f64>::new(features, target.outputs(&[]).ncols());
        for block in Self::roles(training)?.chunks(BLOCK) {
            let places = Vec::from_iter(block.iter().map(|&(at, _)| at));
            let (rows, wanted) = (rows(&places)?, target.outputs(&places).cast::<f32>());
            for ((&sample, row), wanted) in block.iter().zip(rows.as_slice().chunks(features)).zip(wanted.row_iter()) {
                sums.push(sample, row, &Vec::from_iter(wanted.iter().copied()), &|| watch.go_on())?;
            }
            watch.advance(block.len());
        }
        self.solve(training, features, sums)
    }

    /// Each sample's place and its role in [`LinearSums`]. One fold of five is held out, with groups kept apart.
    ///
    /// # Errors
    /// If there are no samples, or too many to split.
    pub fn roles(training: &Training<'_, impl Target>) -> Result<Vec<(usize, Role)>, Error> {
        let folds = shuffled_folds(training)?;
        let held_out = std::iter::repeat_n(Role::Tested, BLOCK).chain(std::iter::repeat(Role::HeldOut));
        let fitted = folds[1..].iter().flatten().map(|&at| (at, Role::Fitted));
        Ok(fitted.chain(folds[0].iter().copied().zip(held_out)).collect())
    }

    /// Fits it to the `sums` of all samples of `training`, which have so many `features`.
    ///
    /// # Errors
    /// If the sums are of other samples or features, a feature was not finite, or the monitor cancels.
    pub fn solve<T: Target>(
        &self,
        training: &Training<'_, T>,
        features: usize,
        sums: LinearSums<impl Float>,
    ) -> Result<LinearFit, Error> {
        let (target, watch) = (training.target(), Watch::new(training.monitor(), training.target().samples()));
        let sizes = (target.samples(), (features, target.outputs(&[]).ncols()));
        watch.advance(target.samples());
        Ok(self.boosted(target, sums.solve(self.ridge, sizes, &|| watch.go_on())?))
    }

    fn boosted(&self, target: &impl Target, mut fit: LinearFit) -> LinearFit {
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
        fit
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
        let lower = kernel.as_mut_slice().chunks_mut(n.max(1)).enumerate().map(|(at, column)| &mut column[at..]);
        add_products(&mut Vec::from_iter(lower), rows, &|| watch.go_on())?;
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
}
