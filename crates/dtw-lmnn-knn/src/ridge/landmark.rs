//! The kernel ridge on landmarks, whose cost grows linearly with the samples.

use std::sync::Arc;

use dtw_lmnn_core::{Labels, cholesky};
use nalgebra::DMatrix;
use rand::seq::SliceRandom;
use dtw_lmnn_core::parallel::*;

use super::expansion::{Fitted, Kind};
use super::search::{Settings, TYPICAL_TRIALS, Tally, Trial, search};
use super::{Watch, cannot_invert, median_of_positive};
use crate::error::check_distances;
use crate::{Error, FittedClassifier, Splitter, Training, shuffle::generator};

const FOLDS: usize = 5;
/// γ and the ridge are chosen on about so many samples.
const SEARCH_SAMPLES: usize = 4_000;
/// The samples whose kernel values are held at once.
const BLOCK: usize = 256;
/// The width of the bands into which a triangle is cut, to multiply it as rectangles.
const PANEL: usize = 128;

/// Ridge regression of class indicators on each sample's kernel values `exp(−γ d)` at a few landmarks.
///
/// With K for those values, samples × landmarks, and Y for the indicators, the coefficients are
/// `(KᵀK + ridge I)⁻¹ KᵀY`. That matrix is positive definite even where the kernel of DTW is not. γ, the ridge and the
/// boost of rare classes are chosen as by [`BalancedRidge`](super::BalancedRidge), over five folds that keep groups
/// apart. Fitting takes time in samples × landmarks².
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LandmarkRidge;

impl LandmarkRidge {
    /// The id under which it is saved.
    pub const ID: &str = "landmark-ridge";

    /// The classifier; it has no settings.
    pub fn new() -> Self {
        Self
    }

    /// About the most memory that fitting takes on the current thread pool, beside the distances that it is given.
    #[doc(hidden)]
    pub fn working_bytes(samples: usize, landmarks: usize) -> u64 {
        let matrices = (FOLDS + 1 + current_num_threads().min(FOLDS)) as u64;
        let per_sample = (samples as u64).saturating_mul(300);
        (landmarks as u64).saturating_pow(2).saturating_mul(8 * matrices).saturating_add(per_sample)
    }

    /// Restores what [`FittedClassifier::save`] wrote.
    ///
    /// # Errors
    /// [`Error::Damaged`].
    pub fn restore(state: &[u8]) -> Result<Arc<dyn FittedClassifier>, Error> {
        Fitted::restore(Kind::Landmark, state)
    }

    /// Fits it to all the samples of `training`, of which those at `landmarks` are the landmarks. `distances` has each
    /// sample's distances to the landmarks, one sample after another; those of `training` are not used.
    ///
    /// The result predicts from a query's distances to the landmarks. It cannot be refitted: call this again.
    ///
    /// # Errors
    /// If there are no landmarks or one is past the end, the distances are of the wrong number, negative or NaN, or
    /// the monitor cancels.
    pub fn fit(
        &self,
        training: &Training<'_>,
        landmarks: &[usize],
        distances: &[f32],
    ) -> Result<Arc<dyn FittedClassifier>, Error> {
        let (labels, samples) = (training.labels(), training.labels().len());
        if landmarks.is_empty() || landmarks.iter().any(|&landmark| landmark >= samples) {
            return Err(Error::Input(format!("the landmarks must be some of the {samples} training samples")));
        }
        check_distances(samples.saturating_mul(landmarks.len()), distances)?;
        let folds = shuffled_folds(training)?;
        let folds: Vec<&[usize]> = folds.iter().map(Vec::as_slice).collect();
        let stride = samples.div_ceil(SEARCH_SAMPLES);
        let thinned: Vec<&[usize]> = folds.iter().map(|fold| &fold[..fold.len().div_ceil(stride)]).collect();

        let work = TYPICAL_TRIALS * samples / stride + if stride > 1 { samples } else { 0 };
        let watch = Watch::new(training.monitor(), work);
        let data = Data { labels, distances, landmarks: landmarks.len(), watch: &watch };
        let unit = median_of_positive(landmarks.iter().flat_map(|&at| data.row(at)).map(|&d| f64::from(d)));
        let fit = |folds, Settings { sharpness, ridge }| data.cross_validate(folds, sharpness / unit, ridge);
        let best = search(|settings| fit(&thinned, settings)).and_then(|(settings, trial)| {
            let trial = if stride > 1 { fit(&folds, settings)? } else { trial };
            Some(trial.into_expansion(settings.sharpness / unit))
        });
        watch.finish()?;
        Ok(Fitted::shared(Kind::Landmark, best.ok_or_else(cannot_invert)?))
    }
}

/// The samples of each fold in random order, so that the first few are a fair sample of it.
fn shuffled_folds(training: &Training<'_>) -> Result<Vec<Vec<usize>>, Error> {
    if training.labels().len() == 1 {
        return Ok(vec![vec![0]]);
    }
    let groups = training.groups().filter(|groups| groups.names().len() > 1);
    let (_, splits) = Splitter::default().with_folds(FOLDS).split(training.labels(), groups)?;
    let mut folds: Vec<Vec<usize>> = splits.into_iter().map(|split| split.test).collect();
    folds.iter_mut().for_each(|fold| fold.shuffle(&mut generator(0, 0)));
    Ok(folds)
}

/// The normal equations of some samples. Those of several folds add up.
struct Moments {
    /// The lower triangle of `KᵀK`.
    gram: DMatrix<f64>,
    /// `KᵀY`, landmarks × classes.
    class_sums: DMatrix<f64>,
}

/// What a fit reads. Its methods give `None` if the monitor cancels.
struct Data<'a> {
    labels: &'a Labels,
    distances: &'a [f32],
    landmarks: usize,
    watch: &'a Watch<'a>,
}

impl Data<'_> {
    fn row(&self, sample: usize) -> &[f32] {
        &self.distances[sample * self.landmarks..][..self.landmarks]
    }

    /// The kernel values of some samples, landmarks × samples.
    fn kernel(&self, samples: &[usize], gamma: f64) -> Option<DMatrix<f64>> {
        self.watch.go_on().then_some(())?;
        let mut values = Vec::with_capacity(self.landmarks * samples.len());
        for &sample in samples {
            // Single precision has no values so small that their products underflow, which would be slow.
            values.extend(self.row(sample).iter().map(|&d| f64::from(((-gamma * f64::from(d)) as f32).exp())));
        }
        Some(DMatrix::from_vec(self.landmarks, samples.len(), values))
    }

    fn moments(&self, samples: &[usize], gamma: f64) -> Option<Moments> {
        let (m, classes) = (self.landmarks, self.labels.names().len());
        let (mut gram, mut class_sums) = (DMatrix::zeros(m, m), DMatrix::zeros(m, classes));
        for block in samples.chunks(BLOCK) {
            let kernel = self.kernel(block, gamma)?;
            let transposed = kernel.transpose();
            for start in (0..m).step_by(PANEL) {
                let columns = start..m.min(start + PANEL);
                let mut panel = gram.view_range_mut(start.., columns.clone());
                panel.gemm(1.0, &kernel.rows_range(start..), &transposed.columns_range(columns), 1.0);
            }
            for (&sample, values) in block.iter().zip(kernel.column_iter()) {
                class_sums.column_mut(self.labels.ids()[sample]).axpy(1.0, &values, 1.0);
            }
            self.watch.advance(block.len());
        }
        Some(Moments { gram, class_sums })
    }

    /// The coefficients, landmarks × classes, from the moments of all folds but the one `left_out`.
    fn solve(&self, moments: &[Moments], left_out: Option<usize>, ridge: f64) -> Option<DMatrix<f64>> {
        let mut gram = DMatrix::from_diagonal_element(self.landmarks, self.landmarks, ridge);
        let mut sums = DMatrix::zeros(self.landmarks, self.labels.names().len());
        for (_, fold) in moments.iter().enumerate().filter(|&(at, _)| Some(at) != left_out) {
            gram += &fold.gram;
            sums += &fold.class_sums;
        }
        let factor = cholesky::factor(gram, &|| self.watch.go_on())?;
        factor.tr_solve_lower_triangular(&factor.solve_lower_triangular(&sums)?)
    }

    /// The fit to all folds, and the scores of each under the fit to the others.
    fn cross_validate(&self, folds: &[&[usize]], gamma: f64, ridge: f64) -> Option<Trial> {
        let moments: Vec<_> = folds.par_iter().map(|fold| self.moments(fold, gamma)).collect::<Option<_>>()?;
        let score = |at: usize| {
            let (by_class, mut tally) = (self.solve(&moments, Some(at), ridge)?.transpose(), Tally::new(self.labels));
            for block in folds[at].chunks(BLOCK) {
                let scores = &by_class * self.kernel(block, gamma)?;
                tally.add(block.iter().map(|&sample| self.labels.ids()[sample]), &scores);
            }
            Some(tally)
        };
        let tallies: Vec<_> = (0..folds.len()).into_par_iter().map(score).collect::<Option<_>>()?;
        let tally = tallies.into_iter().reduce(Tally::merge)?;
        Some(Trial { coefficients: self.solve(&moments, None, ridge)?, tally })
    }
}
