//! One metric: scaled, solved and regularised.

use dtw_lmnn_core::{Metric, Monitor, PairSource, Warning, WarningKind, limits::MAX_FULL_FEATURES};
use dtw_lmnn_regularize::{EffectiveDims, Regularized, Regularizer, Scatter};
use nalgebra::{DMatrix, DVector};

use super::{Optimum, solve::Task};
use crate::{Dims, Error, settings::Plan, subset::Subset};

/// A metric in the coordinates that the learner saw: the live features, scaled.
pub(crate) struct Learned {
    /// The number of all features.
    total: usize,
    /// The features that were learned on, ascending. The others have no weight.
    live: Vec<usize>,
    scales: Vec<f64>,
    /// Of the scaled features, over the training pairs.
    mean_squares: Vec<f64>,
    unregularized: Metric,
    regularized: Metric,
    /// What shrinkage adds to each regularised weight; see [`resting_weights`].
    resting: DVector<f64>,
    /// C; `None` if nothing was learned, or past the limit of features.
    scatter: Option<Scatter>,
    pub(crate) dims: usize,
    pub(crate) optimum: Option<Optimum>,
}

impl Learned {
    /// Learns on the features of `channels`, or of all.
    pub(crate) fn new(
        plan: &Plan,
        subset: &Subset<'_>,
        channels: Option<&[usize]>,
        monitor: &dyn Monitor,
    ) -> Result<Self, Error> {
        let (store, labels) = (&subset.aligned.store, &subset.labels);
        let total = store.features();
        let wanted = channels.map_or_else(|| (0..total).collect(), |channels| store.layout().features_of(channels));
        if !plan.method.learns() {
            return Ok(Self::identity(total, wanted));
        }
        let squares = subset.pairs()?.mean_squares();
        if let Some(feature) = squares.iter().position(|square| !square.is_finite()) {
            return Err(Error::Mismatch(format!("feature {} is too large to square; rescale the data", feature + 1)));
        }
        let live: Vec<usize> = wanted.iter().copied().filter(|&feature| squares[feature] > 0.0).collect();
        if live.is_empty() || labels.names().len() < 2 {
            warn_of_zero_metric(monitor);
            return Ok(Self::identity(total, wanted));
        }
        let (n, mut learned) = (live.len(), Self::identity(total, live));
        let view = |scales: &[f64]| {
            Ok::<_, Error>(subset.pairs()?.with_features(learned.live.clone())?.with_scales(scales.into())?)
        };
        let mut scales: Vec<f64> =
            learned.live.iter().map(|&at| if plan.scales() { squares[at].sqrt().recip() } else { 1.0 }).collect();
        let targets = plan.targets.choose(&view(&scales)?, labels, plan.k, &learned.unregularized)?;
        let has_triplets = !targets.pairs().is_empty();
        if plan.scales() && has_triplets {
            // Targets get a mean squared length of 1, the margin, so that one shrinkage suits all data.
            let pairs = view(&scales)?;
            dtw_lmnn_solver::Problem::new(&pairs, labels, &targets)?;
            let lengths = pairs.distances(&learned.unregularized, &targets.pairs());
            let mean = lengths.iter().sum::<f64>() / lengths.len() as f64;
            scales.iter_mut().filter(|_| mean > 1e-12).for_each(|scale| *scale /= mean.sqrt());
        }
        let pairs = view(&scales)?;
        learned.mean_squares =
            learned.live.iter().zip(&scales).map(|(&at, scale)| squares[at] * scale * scale).collect();
        learned.scales = scales;

        let mut solved = None;
        if has_triplets {
            let start = plan.warm_start.as_ref().map(|metric| learned.as_seen(metric)).transpose()?;
            let task = Task { plan, solver: &*plan.solver(n, total), pairs: &pairs, labels, monitor };
            let (metric, optimum) = task.run(targets, start.as_ref())?;
            (solved, learned.optimum) = (Some(metric).filter(|metric| metric.weights().max() > 0.0), Some(optimum));
        }
        match solved {
            Some(metric) => learned.unregularized = metric,
            None => warn_of_zero_metric(monitor),
        }
        learned.regularized = learned.unregularized.clone();
        if total <= MAX_FULL_FEATURES {
            let scatter = Scatter::from_matrix(pairs.second_moments())?;
            let rule = if let Dims::Rule(rule) = plan.dims { rule } else { EffectiveDims::All };
            let regularizer: &dyn Regularizer = plan.regularizer.as_deref().unwrap_or(&rule);
            learned.adopt(regularizer.regularize(&learned.unregularized.l(), &scatter)?)?;
            if plan.shrinkage() > 0.0 && learned.dims < n && plan.regularizer.is_none() {
                learned.resting = resting_weights(&learned.regularized, learned.dims, &scatter)?;
            }
            learned.scatter = Some(scatter);
        }
        Ok(learned)
    }

    fn identity(total: usize, live: Vec<usize>) -> Self {
        let (ones, metric) = (vec![1.0; live.len()], Metric::identity(live.len()));
        let (scales, unregularized, dims) = (ones.clone(), metric.clone(), live.len());
        Self {
            total,
            live,
            scales,
            mean_squares: ones,
            unregularized,
            regularized: metric,
            resting: DVector::zeros(dims),
            scatter: None,
            dims,
            optimum: None,
        }
    }

    fn adopt(&mut self, Regularized { l, dims, .. }: Regularized) -> Result<(), Error> {
        if l.ncols() != self.live.len() {
            return Err(Error::Mismatch(format!(
                "the regulariser gave {} columns, not {}",
                l.ncols(),
                self.live.len()
            )));
        }
        // A diagonal metric that Φ leaves alone stays cheap to store and to apply.
        if l != self.unregularized.l() {
            self.regularized = Metric::new(l)?;
        }
        self.dims = dims;
        Ok(())
    }

    /// A metric on all raw features, as the learner would see it.
    fn as_seen(&self, metric: &Metric) -> Result<Metric, Error> {
        if metric.features() != self.total {
            let (found, total) = (metric.features(), self.total);
            return Err(Error::Mismatch(format!(
                "the warm start has {found} features, but this data and these views give {total}"
            )));
        }
        let narrowed = match metric.as_diagonal() {
            Some(l) => Metric::from_diagonal(l.select_rows(&self.live))?,
            None => Metric::new(metric.l().select_columns(&self.live))?,
        };
        Ok(narrowed.absorb(&self.scales.iter().map(|scale| scale.recip()).collect::<Vec<_>>())?)
    }

    /// A metric in the learner's coordinates, on all raw features.
    fn on_raw_features(&self, seen: &Metric) -> Result<Metric, Error> {
        let scaled = seen.absorb(&self.scales)?;
        if let Some(l) = scaled.as_diagonal() {
            return Ok(Metric::from_diagonal(DVector::from_vec(self.widen(l.iter().copied())))?);
        }
        let mut l = DMatrix::zeros(scaled.rank(), self.total);
        scaled.l().column_iter().zip(&self.live).for_each(|(column, &feature)| l.set_column(feature, &column));
        Ok(Metric::new(l)?)
    }

    /// The final metric, on all raw features.
    pub(crate) fn metric(&self) -> Result<Metric, Error> {
        self.on_raw_features(&self.regularized)
    }

    /// The metric under which targets were first chosen, on all raw features.
    pub(crate) fn unlearned_metric(&self) -> Result<Metric, Error> {
        self.on_raw_features(&Metric::identity(self.live.len()))
    }

    /// The regularised weights in the learner's coordinates, for all features.
    pub(crate) fn weights(&self) -> Vec<f64> {
        self.widen((self.regularized.weights() + &self.resting).iter().copied())
    }

    /// The same as the solver left them.
    pub(crate) fn unregularized_weights(&self) -> Vec<f64> {
        self.widen(self.unregularized.weights().iter().copied())
    }

    /// The regularised weights, each times its feature's mean square, so that units do not matter.
    pub(crate) fn scale_free_weights(&self) -> Vec<f64> {
        let squares = self.widen(self.mean_squares.iter().copied());
        self.weights().into_iter().zip(squares).map(|(weight, square)| weight * square).collect()
    }

    /// The root mean square of the largest live feature over that of the smallest, as the learner saw them.
    pub(crate) fn spread_of_sizes(&self) -> f64 {
        let squares = self.mean_squares.iter().copied();
        (squares.clone().fold(0.0, f64::max) / squares.fold(f64::MAX, f64::min)).sqrt()
    }

    /// C's eigenvalues, and the metric on all raw features for each number of effective dimensions; none without C.
    pub(crate) fn cuts(&self, counts: &[usize]) -> Result<(Vec<f64>, Vec<Metric>), Error> {
        let Some(scatter) = &self.scatter else { return Ok((Vec::new(), Vec::new())) };
        let (spectrum, l) = (scatter.spectrum()?, self.unregularized.l());
        let cut = |&count: &usize| {
            self.on_raw_features(&Metric::new(spectrum.projector(EffectiveDims::Count(count))?.apply(&l)?)?)
        };
        Ok((spectrum.eigenvalues().to_vec(), counts.iter().map(cut).collect::<Result<_, _>>()?))
    }

    fn widen(&self, values: impl Iterator<Item = f64>) -> Vec<f64> {
        let mut all = vec![0.0; self.total];
        self.live.iter().zip(values).for_each(|(&feature, value)| all[feature] = value);
        all
    }
}

/// The diagonal that gives C's null space the mean weight of the kept dimensions, which changes no distance.
///
/// Under shrinkage, a direction that learning has no opinion on rests at the mean weight, not at 0. Without this, a
/// channel would lose half its resting weight to a copy of it, and rank below noise.
fn resting_weights(regularized: &Metric, dims: usize, scatter: &Scatter) -> Result<DVector<f64>, Error> {
    let mean = regularized.weights().sum() / dims.max(1) as f64;
    Ok(scatter.projector(EffectiveDims::All)?.matrix().diagonal().map(|seen| mean * (1.0 - seen).max(0.0)))
}

fn warn_of_zero_metric(monitor: &dyn Monitor) {
    let message = "no metric separates the classes better than M = 0, so all features get the same weight";
    monitor.warn(Warning::new(WarningKind::ZeroMetric, message));
}

/// `values` scaled so that the largest is 1; zeros stay zeros.
pub(crate) fn normalised(values: Vec<f64>) -> Vec<f64> {
    let largest = values.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    values.into_iter().map(|value| value / largest).collect()
}
