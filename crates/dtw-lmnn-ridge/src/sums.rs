//! All that a linear ridge needs of its samples, in a size that does not grow with their number.

use dtw_lmnn_core::{cholesky, parallel::*};
use dtw_lmnn_knn::Error;
use nalgebra::DMatrix;
use serde::{Deserialize, Serialize, Serializer};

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

/// The sums from which [`LinearRidge::solve`](crate::LinearRidge::solve) finds its weights.
///
/// Those of different samples can be made apart and merged. Serialising rounds the features' products to single
/// precision, in which they were multiplied.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct LinearSums {
    features: usize,
    outputs: usize,
    fitted: Fold,
    held_out: Fold,
    /// The place and the folded features of each tested sample.
    tested: Vec<(usize, Vec<f32>)>,
}

/// The sums of some samples. Less than a block of them is kept as it is, which takes less room than its products.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
struct Fold {
    /// The folded features and the wanted outputs of each sample that is not yet in the sums.
    waiting: Vec<(Vec<f32>, Vec<f32>)>,
    /// The lower triangle of the features' products, column by column. Like `moments`, it is empty at first.
    #[serde(serialize_with = "narrow", deserialize_with = "widen")]
    products: Vec<f64>,
    /// Their products with the wanted outputs, unknowns × outputs.
    moments: Vec<f64>,
}

impl LinearSums {
    /// The sums of no samples.
    pub fn new(features: usize, outputs: usize) -> Self {
        Self { features, outputs, fitted: Fold::default(), held_out: Fold::default(), tested: Vec::new() }
    }

    /// The numbers of features and of outputs.
    pub fn shape(&self) -> (usize, usize) {
        (self.features, self.outputs)
    }

    /// Adds the sample at this `place` of the training set.
    ///
    /// # Errors
    /// If it has too few or too many features or outputs, or `go_on` says to stop.
    pub fn push(
        &mut self,
        (place, role): (usize, Role),
        features: &[f32],
        wanted: Vec<f32>,
        go_on: GoOn<'_>,
    ) -> Result<(), Error> {
        require((features.len(), wanted.len()) == self.shape() && self.is_sound())?;
        // The offset is the weight of a further feature that is always 1.
        let (mut folded, width) = (vec![0.0; self.unknowns()], self.unknowns() - 1);
        folded[width] = 1.0;
        for (values, start) in features.chunks(width).zip((0..).step_by(width)) {
            folded.iter_mut().zip(values).zip(start..).for_each(|((sum, value), at)| *sum += sign(at) * value);
        }
        self.tested.extend((role == Role::Tested).then(|| (place, folded.clone())));
        let fold = if role == Role::Fitted { &mut self.fitted } else { &mut self.held_out };
        fold.push((folded, wanted), go_on)
    }

    /// Adds the sums of other samples.
    ///
    /// # Errors
    /// If they have another shape, or `go_on` says to stop.
    pub fn merge(&mut self, other: Self, go_on: GoOn<'_>) -> Result<(), Error> {
        other.check(self.shape(), usize::MAX).and(self.check(other.shape(), usize::MAX))?;
        self.tested.extend(other.tested);
        self.fitted.merge(other.fitted, go_on)?;
        self.held_out.merge(other.held_out, go_on)
    }

    pub(crate) fn solve(mut self, ridge: f64, go_on: GoOn<'_>) -> Result<LinearFit, Error> {
        let (n, outputs) = (self.unknowns(), self.outputs);
        self.fitted.flush(go_on).and_then(|()| self.held_out.flush(go_on))?;
        let mut total = Fold { products: vec![0.0; triangle(n)], moments: vec![0.0; n * outputs], ..Fold::default() };
        columns(&mut total.products, n).iter_mut().for_each(|column| column[0] = ridge);
        let mut solve_with = |fold: Fold| {
            total.merge(fold, go_on)?;
            let mut equations = DMatrix::zeros(n, n);
            for (at, column) in columns(&mut total.products, n).into_iter().enumerate() {
                equations.view_range_mut(at.., at).copy_from_slice(column);
                // Sums in single precision are a little off, which must not outweigh the ridge.
                equations[(at, at)] *= 1.0 + 1e-4;
            }
            let moments = DMatrix::from_column_slice(n, outputs, &total.moments);
            cholesky::factor(equations, go_on)
                .and_then(|factor| factor.tr_solve_lower_triangular(&factor.solve_lower_triangular(&moments)?))
                .ok_or_else(|| if go_on() { cannot_invert() } else { Error::Cancelled })
        };
        let (trial, all) = (solve_with(self.fitted)?, solve_with(self.held_out)?);
        let tested = DMatrix::from_fn(n, self.tested.len(), |row, sample| f64::from(self.tested[sample].1[row]));
        let scores = trial.transpose() * tested;
        let scores = scores.column_iter().map(|scores| scores.iter().copied().collect());
        Ok(LinearFit {
            weights: DMatrix::from_fn(self.features, outputs, |at, output| {
                sign(at) * all[(at % (n - 1), output)] as f32
            }),
            offsets: all.row(n - 1).iter().copied().collect(),
            held_out: self.tested.iter().map(|(place, _)| *place).zip(scores).collect(),
        })
    }

    /// Refuses sums of another `shape`, or of more than so many `samples`. They may have been deserialised.
    pub(crate) fn check(&self, shape: (usize, usize), samples: usize) -> Result<(), Error> {
        let fits = |(place, folded): &(usize, Vec<f32>)| *place < samples && folded.len() == self.unknowns();
        require(self.shape() == shape && self.is_sound() && self.tested.iter().all(fits))
    }

    fn is_sound(&self) -> bool {
        let (n, outputs) = (self.unknowns(), self.outputs);
        let fits = |Fold { waiting, products, moments }: &Fold| {
            [(0, 0), (triangle(n), n.saturating_mul(outputs))].contains(&(products.len(), moments.len()))
                && waiting.iter().all(|(folded, wanted)| (folded.len(), wanted.len()) == (n, outputs))
        };
        self.features > 0 && fits(&self.fitted) && fits(&self.held_out)
    }

    fn unknowns(&self) -> usize {
        self.features.min(MOST_UNKNOWNS) + 1
    }
}

impl Fold {
    fn push(&mut self, sample: (Vec<f32>, Vec<f32>), go_on: GoOn<'_>) -> Result<(), Error> {
        self.waiting.push(sample);
        if self.waiting.len() < BLOCK { Ok(()) } else { self.flush(go_on) }
    }

    fn merge(&mut self, other: Self, go_on: GoOn<'_>) -> Result<(), Error> {
        add(&mut self.products, other.products);
        add(&mut self.moments, other.moments);
        other.waiting.into_iter().try_for_each(|sample| self.push(sample, go_on))
    }

    /// Moves the waiting samples into the sums.
    fn flush(&mut self, go_on: GoOn<'_>) -> Result<(), Error> {
        let waiting = std::mem::take(&mut self.waiting);
        let Some((n, outputs)) = waiting.first().map(|(folded, wanted)| (folded.len(), wanted.len())) else {
            return Ok(());
        };
        let some = DMatrix::from_iterator(n, waiting.len(), waiting.iter().flat_map(|one| &one.0).copied());
        let wanted = DMatrix::from_fn(waiting.len(), outputs, |sample, output| waiting[sample].1[output]);
        drop(waiting);
        self.products.resize(triangle(n), 0.0);
        add_products(&mut columns(&mut self.products, n), &some.transpose(), go_on).ok_or(Error::Cancelled)?;
        add(&mut self.moments, (some * wanted).cast::<f64>().data.into());
        Ok(())
    }
}

/// Adds the dot product of each two `vectors` to a lower triangle, given as its columns from the diagonal down. `None`
/// if `go_on` says to stop.
pub(crate) fn add_products(lower: &mut [&mut [f64]], vectors: &DMatrix<f32>, go_on: GoOn<'_>) -> Option<()> {
    lower.par_chunks_mut(PANEL).enumerate().try_for_each(|(panel, sums)| {
        go_on().then_some(())?;
        // The transpose is a copy, since nalgebra reads out of bounds when it multiplies a small view with strides.
        let start = panel * PANEL;
        let products = vectors.columns(start, sums.len()).transpose() * vectors.columns_range(start..);
        for (at, sums) in sums.iter_mut().enumerate() {
            let own = products.as_slice().iter().skip(at * products.nrows() + at).step_by(products.nrows());
            sums.iter_mut().zip(own).for_each(|(sum, &product)| *sum += f64::from(product));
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
fn columns(mut lower: &mut [f64], side: usize) -> Vec<&mut [f64]> {
    (1..=side).rev().filter_map(|len| lower.split_off_mut(..len)).collect()
}

/// An empty vector stands for zeros.
fn add(sums: &mut Vec<f64>, more: Vec<f64>) {
    if sums.is_empty() { *sums = more } else { sums.iter_mut().zip(more).for_each(|(sum, more)| *sum += more) }
}

fn narrow<S: Serializer>(values: &[f64], out: S) -> Result<S::Ok, S::Error> {
    out.collect_seq(values.iter().map(|&value| value as f32))
}

fn widen<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Vec<f64>, D::Error> {
    Ok(Vec::<f32>::deserialize(from)?.into_iter().map(f64::from).collect())
}

fn require(fits: bool) -> Result<(), Error> {
    if fits { Ok(()) } else { Err(Error::Input("the sums are of other features, outputs or samples".into())) }
}
