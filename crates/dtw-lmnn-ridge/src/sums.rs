//! All that a linear ridge needs of its samples, in a size that does not grow with their number.

use std::ops::AddAssign;

use dtw_lmnn_core::{cholesky, parallel::*};
use dtw_lmnn_knn::Error;
use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

use crate::{LinearFit, cannot_invert};

/// The most unknowns of the equations. Past that in both samples and features, features are folded onto each other.
pub(crate) const MOST_UNKNOWNS: usize = 3_000;
/// The samples whose features are multiplied at once, and the most that are tested.
pub(crate) const BLOCK: usize = 1_024;
/// The width of the bands into which a triangle is cut, to multiply it as rectangles.
const PANEL: usize = 128;

/// Asked now and then; `false` cancels the work.
type GoOn<'a> = &'a (dyn Fn() -> bool + Sync);

/// What a sample does in the trial fit that gives held-out outputs. The final fit learns from all.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Role {
    /// The trial fit learns from it.
    Fitted,
    /// It is left out.
    HeldOut,
    /// It is left out, and its outputs are found.
    Tested,
}

/// The precision in which products are added up: `f64`, or `f32` to halve the size of sums that travel.
pub trait Float: Copy + Default + Send + AddAssign + From<f32> + Into<f64> {}

impl Float for f32 {}
impl Float for f64 {}

/// The sums from which [`LinearRidge::solve`](crate::LinearRidge::solve) finds its weights. Those of different samples
/// can be made apart and merged.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct LinearSums<P> {
    features: usize,
    outputs: usize,
    fitted: Fold<P>,
    held_out: Fold<P>,
    /// The places of the tested samples, and their folded features one after another.
    tested: (Vec<usize>, Vec<f32>),
}

/// The sums of some samples. Less than a block of them is kept as it is, which takes less room than its products.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
struct Fold<P> {
    /// The folded features of the samples that are not yet in the sums, one after another, and their wanted outputs.
    waiting: Vec<f32>,
    wanted: Vec<f32>,
    /// The lower triangle of the features' products, column by column. Like `moments`, it is empty at first.
    products: Vec<P>,
    /// Their products with the wanted outputs, unknowns × outputs.
    moments: Vec<f64>,
}

impl<P: Float> LinearSums<P> {
    /// The sums of no samples.
    pub fn new(features: usize, outputs: usize) -> Self {
        Self { features, outputs, fitted: Fold::default(), held_out: Fold::default(), tested: Default::default() }
    }

    /// Adds the sample at this `place` of the training set.
    ///
    /// # Errors
    /// If it has too few or too many features or outputs, or `go_on` says to stop.
    pub fn push(
        &mut self,
        (place, role): (usize, Role),
        features: &[f32],
        wanted: &[f32],
        go_on: GoOn<'_>,
    ) -> Result<(), Error> {
        self.check_shape((features.len(), wanted.len()))?;
        // The offset is the weight of a further feature that is always 1.
        let (mut folded, width) = (vec![0.0; self.unknowns()], self.unknowns() - 1);
        folded[width] = 1.0;
        for (values, start) in features.chunks(width).zip((0..).step_by(width)) {
            folded.iter_mut().zip(values).zip(start..).for_each(|((sum, value), at)| *sum += sign(at) * value);
        }
        if role == Role::Tested {
            self.tested.0.push(place);
            self.tested.1.extend(&folded);
        }
        let fold = if role == Role::Fitted { &mut self.fitted } else { &mut self.held_out };
        fold.push(&folded, wanted, go_on)
    }

    /// Adds the sums of other samples.
    ///
    /// # Errors
    /// If they have another shape, or `go_on` says to stop.
    pub fn merge(&mut self, other: Self, go_on: GoOn<'_>) -> Result<(), Error> {
        other.check_shape((self.features, self.outputs)).and(self.check_shape((other.features, other.outputs)))?;
        self.tested.0.extend(other.tested.0);
        self.tested.1.extend(other.tested.1);
        let (n, outputs) = (self.unknowns(), self.outputs);
        for (own, other) in [(&mut self.fitted, other.fitted), (&mut self.held_out, other.held_out)] {
            add(&mut own.products, other.products);
            add(&mut own.moments, other.moments);
            let mut waiting = other.waiting.chunks(n).zip(other.wanted.chunks(outputs));
            waiting.try_for_each(|(folded, wanted)| own.push(folded, wanted, go_on))?;
        }
        Ok(())
    }

    /// The fit to so many `samples`, whose numbers of features and outputs are `shape`.
    pub(crate) fn solve(
        self,
        ridge: f64,
        (samples, shape): (usize, (usize, usize)),
        go_on: GoOn<'_>,
    ) -> Result<LinearFit, Error> {
        self.check_shape(shape).and(require(self.tested.0.iter().all(|&place| place < samples)))?;
        let (n, outputs, (places, tested)) = (self.unknowns(), self.outputs, self.tested);
        let (mut products, mut moments) = (vec![0.0; triangle(n)], DMatrix::zeros(n, outputs));
        columns(&mut products, n).iter_mut().for_each(|column| column[0] = ridge);
        let mut solve_with = |mut fold: Fold<P>| {
            fold.flush(n, go_on)?;
            products.iter_mut().zip(fold.products).for_each(|(sum, more)| *sum += more.into());
            moments.iter_mut().zip(fold.moments).for_each(|(sum, more)| *sum += more);
            let mut equations = DMatrix::zeros(n, n);
            for (at, column) in columns(&mut products, n).into_iter().enumerate() {
                equations.view_range_mut(at.., at).copy_from_slice(column);
                // Sums in single precision are a little off, which must not outweigh the ridge.
                equations[(at, at)] *= 1.0 + 1e-4;
            }
            cholesky::factor(equations, go_on)
                .and_then(|factor| factor.tr_solve_lower_triangular(&factor.solve_lower_triangular(&moments)?))
                .ok_or_else(|| if go_on() { cannot_invert() } else { Error::Cancelled })
        };
        let (trial, all) = (solve_with(self.fitted)?, solve_with(self.held_out)?);
        let scores = trial.transpose() * DMatrix::from_vec(n, places.len(), tested).cast::<f64>();
        let weight = |at, output| sign(at) * all[(at % (n - 1), output)] as f32;
        Ok(LinearFit {
            weights: DMatrix::from_fn(self.features, outputs, weight),
            offsets: all.row(n - 1).iter().copied().collect(),
            held_out: places.into_iter().zip(scores.column_iter().map(|one| one.iter().copied().collect())).collect(),
        })
    }

    /// Refuses other numbers of features and outputs, and sums that were damaged before they were deserialised.
    fn check_shape(&self, shape: (usize, usize)) -> Result<(), Error> {
        let (n, outputs) = (self.unknowns(), self.outputs);
        let is_sound = |Fold { waiting, wanted, products, moments }: &Fold<P>| {
            [(0, 0), (triangle(n), n.saturating_mul(outputs))].contains(&(products.len(), moments.len()))
                && (waiting.len() % n, (waiting.len() / n).saturating_mul(outputs)) == (0, wanted.len())
        };
        require(shape == (self.features, outputs) && self.features > 0 && outputs > 0)?;
        require(is_sound(&self.fitted) && is_sound(&self.held_out))?;
        require(self.tested.0.len().saturating_mul(n) == self.tested.1.len())
    }

    fn unknowns(&self) -> usize {
        self.features.min(MOST_UNKNOWNS) + 1
    }
}

impl<P: Float> Fold<P> {
    fn push(&mut self, folded: &[f32], wanted: &[f32], go_on: GoOn<'_>) -> Result<(), Error> {
        self.waiting.extend(folded);
        self.wanted.extend(wanted);
        if self.waiting.len() < BLOCK * folded.len() { Ok(()) } else { self.flush(folded.len(), go_on) }
    }

    /// Moves the waiting samples, of `n` values each, into the sums.
    fn flush(&mut self, n: usize, go_on: GoOn<'_>) -> Result<(), Error> {
        let (some, wanted) = (std::mem::take(&mut self.waiting), std::mem::take(&mut self.wanted));
        let count = some.len() / n;
        if count > 0 {
            let some = DMatrix::from_vec(n, count, some);
            let wanted = DMatrix::from_row_slice(count, wanted.len() / count, &wanted);
            self.products.resize(triangle(n), P::default());
            add_products(&mut columns(&mut self.products, n), &some.transpose(), go_on).ok_or(Error::Cancelled)?;
            add(&mut self.moments, (some * wanted).cast::<f64>().data.into());
        }
        Ok(())
    }
}

/// Adds the dot product of each two `vectors` to a lower triangle, given as its columns from the diagonal down. `None`
/// if `go_on` says to stop.
pub(crate) fn add_products<P: Float>(lower: &mut [&mut [P]], vectors: &DMatrix<f32>, go_on: GoOn<'_>) -> Option<()> {
    lower.par_chunks_mut(PANEL).enumerate().try_for_each(|(panel, sums)| {
        go_on().then_some(())?;
        // The transpose is a copy, since nalgebra reads out of bounds when it multiplies a small view with strides.
        let start = panel * PANEL;
        let products = vectors.columns(start, sums.len()).transpose() * vectors.columns_range(start..);
        for (at, sums) in sums.iter_mut().enumerate() {
            let own = products.as_slice().iter().skip(at * products.nrows() + at).step_by(products.nrows());
            sums.iter_mut().zip(own).for_each(|(sum, &product)| *sum += product.into());
        }
        Some(())
    })
}

/// A random sign keeps like features from piling up where they are folded.
fn sign(feature: usize) -> f32 {
    if (feature as u64).wrapping_pow(2).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 63 == 0 { 1.0 } else { -1.0 }
}

fn triangle(side: usize) -> usize {
    side * (side + 1) / 2
}

/// The columns of a lower triangle, each from the diagonal down.
fn columns<P>(mut lower: &mut [P], side: usize) -> Vec<&mut [P]> {
    (1..=side).rev().filter_map(|len| lower.split_off_mut(..len)).collect()
}

/// An empty vector stands for zeros.
fn add<P: Float>(sums: &mut Vec<P>, more: Vec<P>) {
    if sums.is_empty() { *sums = more } else { sums.iter_mut().zip(more).for_each(|(sum, more)| *sum += more) }
}

fn require(fits: bool) -> Result<(), Error> {
    if fits { Ok(()) } else { Err(Error::Input("the sums are of other features, outputs or samples".into())) }
}
