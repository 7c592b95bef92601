//! The kernel ridge on landmarks, whose cost grows linearly with the samples.

use dtw_lmnn_core::{Target, parallel::*};
use dtw_lmnn_knn::{Error, Training, check_distances};
use dtw_lmnn_validation::{Splitter, generator};
use nalgebra::DMatrix;
use rand::seq::SliceRandom;

use crate::search::{Settings, TYPICAL_TRIALS, Tally, Trial, walk};
use crate::{FittedRidge, NormalEquations, Watch, cannot_invert, median_of_positive};

const FOLDS: usize = 5;
/// γ and the ridge are chosen on about so many samples.
const SEARCH_SAMPLES: usize = 4_000;
/// The samples whose kernel values are held at once.
const BLOCK: usize = 256;

/// Ridge regression of a target's outputs on each sample's kernel values `exp(−γ d)` at a few landmarks.
///
/// Its [`NormalEquations`] are positive definite even where the kernel of DTW is not. γ, the ridge and the boost of rare
/// classes are chosen as by [`KernelRidge::balanced`](crate::KernelRidge::balanced), over five folds that keep groups
/// apart. Fitting takes time in samples × landmarks².
#[derive(Debug)]
#[non_exhaustive]
pub struct LandmarkRidge;

impl LandmarkRidge {
    pub(crate) const ID: &str = "landmark-ridge";

    /// About the most memory that fitting takes on the current thread pool, beside the distances that it is given.
    pub fn working_bytes(samples: usize, landmarks: usize) -> u64 {
        let matrices = (FOLDS + 1 + current_num_threads().min(FOLDS)) as u64;
        let per_sample = (samples as u64).saturating_mul(300);
        (landmarks as u64).saturating_pow(2).saturating_mul(8 * matrices).saturating_add(per_sample)
    }

    /// Fits it to all the samples of `training`, of which those at `landmarks` are the landmarks. `distances` has each
    /// sample's distances to the landmarks, one sample after another; those of `training` are not used.
    ///
    /// The result predicts from a query's distances to the landmarks. It cannot be refitted: call this again.
    ///
    /// # Errors
    /// If there are no landmarks or one is past the end, the distances are of the wrong number, negative or NaN, or
    /// the monitor cancels.
    pub fn fit<T: Target>(
        training: &Training<'_, T>,
        landmarks: &[usize],
        distances: &[f32],
    ) -> Result<FittedRidge, Error> {
        let (target, samples) = (training.target(), training.target().samples());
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
        let row = |sample: usize| &distances[sample * landmarks.len()..][..landmarks.len()];
        let unit = median_of_positive(landmarks.iter().flat_map(|&at| row(at)).map(|&d| f64::from(d)));
        let data = Data { target, distances, landmarks: landmarks.len(), unit, watch: &watch };
        let best = walk(|settings| data.cross_validate(&thinned, settings));
        let best = if stride > 1 { best.and_then(|best| data.cross_validate(&folds, best.settings)) } else { best };
        watch.finish()?;
        Ok(best.ok_or_else(cannot_invert)?.boosted().fitted(Self::ID, unit))
    }
}

/// The samples of each fold in random order, so that the first few are a fair sample of it.
pub(crate) fn shuffled_folds(training: &Training<'_, impl Target>) -> Result<Vec<Vec<usize>>, Error> {
    if training.target().samples() == 1 {
        return Ok(vec![vec![0]]);
    }
    let groups = training.groups().filter(|groups| groups.names().len() > 1);
    let splits = Splitter::default().with_folds(FOLDS).split(training.target(), groups);
    let (_, splits) = splits.map_err(|error| Error::Input(error.to_string()))?;
    let mut folds: Vec<Vec<usize>> = splits.into_iter().map(|split| split.test).collect();
    folds.iter_mut().for_each(|fold| fold.shuffle(&mut generator(0, 0)));
    Ok(folds)
}

/// What a fit reads. Its methods give `None` if the monitor cancels.
struct Data<'a, T> {
    target: &'a T,
    distances: &'a [f32],
    landmarks: usize,
    /// The median distance.
    unit: f64,
    watch: &'a Watch<'a>,
}

impl<T: Target> Data<'_, T> {
    /// The kernel values of some samples, landmarks × samples.
    fn kernel(&self, samples: &[usize], gamma: f64) -> Option<DMatrix<f64>> {
        self.watch.go_on().then_some(())?;
        let mut values = Vec::with_capacity(self.landmarks * samples.len());
        for &sample in samples {
            let row = &self.distances[sample * self.landmarks..][..self.landmarks];
            // Single precision has no values so small that their products underflow, which would be slow.
            values.extend(row.iter().map(|&d| f64::from(((-gamma * f64::from(d)) as f32).exp())));
        }
        Some(DMatrix::from_vec(self.landmarks, samples.len(), values))
    }

    /// The fit to all folds, and the scores of each under the fit to the others.
    fn cross_validate(&self, folds: &[&[usize]], settings: Settings) -> Option<Trial> {
        let (gamma, m) = (settings.sharpness / self.unit, self.landmarks);
        let of_fold = |fold: &&[usize]| {
            let mut equations = NormalEquations::new(m, self.target.outputs(&[]).ncols());
            for block in fold.chunks(BLOCK) {
                equations.add(&self.kernel(block, gamma)?, &self.target.outputs(block))?;
                self.watch.advance(block.len());
            }
            Some(equations)
        };
        let equations: Vec<_> = folds.par_iter().map(of_fold).collect::<Option<_>>()?;
        let solve = |left_out| {
            let penalty = DMatrix::from_diagonal_element(m, m, settings.ridge);
            NormalEquations::solve(&equations, left_out, penalty, |_| false, &|| self.watch.go_on())
        };
        let score = |at: usize| {
            let (weights, mut tally) = (solve(Some(at))?.transpose(), Tally::new(self.target));
            for block in folds[at].chunks(BLOCK) {
                tally.add(self.target, block, &(&weights * self.kernel(block, gamma)?));
            }
            Some(tally)
        };
        let tallies: Vec<_> = (0..folds.len()).into_par_iter().map(score).collect::<Option<_>>()?;
        Some(Trial { settings, coefficients: solve(None)?, tally: tallies.into_iter().reduce(Tally::merge)? })
    }
}
