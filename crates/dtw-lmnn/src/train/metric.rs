//! Learns one metric: scales the features, solves, and regularises.

use dtw_lmnn_core::{Metric, Monitor, PairSource, PairView, Warning, WarningKind};
use dtw_lmnn_regularize::{EffectiveDims, Regularized, Regularizer, Scatter};
use dtw_lmnn_solver::{Problem, Targets};
use nalgebra::{DMatrix, DVector};

use super::solve::{Task, choose_targets};
use crate::{
    Error,
    pairs::TrainingSet,
    params::{Optimum, Resolved},
};

/// A metric in the coordinates that the learner saw: the live features, scaled.
pub(crate) struct LearnedMetric {
    /// The number of all features.
    total: usize,
    /// The features that were learned on, ascending. The others are masked or always zero, and have no weight.
    live: Vec<usize>,
    /// What each live feature was multiplied by.
    scales: Vec<f64>,
    /// The mean square of each scaled feature over the training pairs.
    mean_squares: Vec<f64>,
    /// Whether the features are a table's columns. Each has a unit of its own, so its bare weight says nothing.
    is_table: bool,
    unregularized: Metric,
    regularized: Metric,
    /// The regulariser's C; `None` if it did not run.
    scatter: Option<Scatter>,
    /// Whether shrinkage gave weight to directions that the regulariser then removed.
    removed_shrunk_weight: bool,
    /// The dimensions that the regulariser kept.
    pub(crate) dims: usize,
    pub(crate) optimum: Option<Optimum>,
}

/// The diagonal of M in the learner's coordinates, with an entry for every feature. A table's is always scale-free.
pub(crate) struct Weights {
    pub(crate) regularized: Vec<f64>,
    /// As the solver left them.
    pub(crate) unregularized: Vec<f64>,
    /// Regularised, and each times its feature's mean square, so that units do not matter.
    pub(crate) scale_free: Vec<f64>,
}

impl LearnedMetric {
    /// Learns from a set that has its pair features. A method that does not learn gets the identity.
    pub(crate) fn new(settings: &Resolved, set: &TrainingSet, monitor: &dyn Monitor) -> Result<Self, Error> {
        let total = set.pool.features();
        let wanted = set.mask.as_ref().map_or_else(|| (0..total).collect(), |mask| set.pool.layout().features_of(mask));
        if !settings.method.learns() {
            return Ok(Self::identity(total, wanted));
        }
        let mut squares = vec![0.0; total];
        let of_wanted = set.member_pairs()?.with_features(wanted.clone())?.mean_squares();
        wanted.iter().zip(of_wanted).for_each(|(&feature, square)| squares[feature] = square);
        if let Some(feature) = squares.iter().position(|square| !square.is_finite()) {
            return Err(Error::Mismatch(format!("feature {} is too large to square; rescale the data", feature + 1)));
        }
        let live: Vec<usize> = wanted.iter().copied().filter(|&feature| squares[feature] > 0.0).collect();
        let has_rivals = set.labels.names().len() > 1;
        if live.is_empty() || !has_rivals {
            if has_rivals || !settings.uses_templates() {
                warn_of_zero_metric(monitor);
            }
            return Ok(Self::identity(total, wanted));
        }
        let mut learned = Self { is_table: settings.method.takes_table(), ..Self::identity(total, live) };
        let targets = learned.scale_and_choose_targets(settings, set, &squares)?;
        let pairs = learned.view_of(set)?;
        learned.solve(&Task { settings, set, pairs: &pairs, monitor }, targets)?;
        if settings.uses_full_matrices(total) {
            learned.regularize(settings, Scatter::from_matrix(pairs.second_moments())?)?;
        }
        Ok(learned)
    }

    fn identity(total: usize, live: Vec<usize>) -> Self {
        let (dims, metric) = (live.len(), Metric::identity(live.len()));
        Self {
            total,
            live,
            scales: vec![1.0; dims],
            mean_squares: vec![1.0; dims],
            is_table: false,
            unregularized: metric.clone(),
            regularized: metric,
            scatter: None,
            removed_shrunk_weight: false,
            dims,
            optimum: None,
        }
    }

    /// The set's pair features as the learner sees them.
    fn view_of<'a>(&self, set: &'a TrainingSet) -> Result<PairView<'a>, Error> {
        Ok(set.member_pairs()?.with_features(self.live.clone())?.with_scales(self.scales.clone())?)
    }

    /// Sets the scales from each feature's mean square, and chooses the targets under equal weights.
    fn scale_and_choose_targets(
        &mut self,
        settings: &Resolved,
        set: &TrainingSet,
        squares: &[f64],
    ) -> Result<Targets, Error> {
        if settings.scaling {
            self.scales = self.live.iter().map(|&at| squares[at].sqrt().recip()).collect();
        }
        let pairs = self.view_of(set)?;
        let targets = choose_targets(settings, set, &pairs, &self.unregularized)?;
        if settings.scaling && !targets.pairs().is_empty() {
            // This checks the targets, which may be a user's, before they index the pairs.
            let _ = Problem::new(&pairs, &set.labels, &targets)?;
            // Targets get a mean squared length of 1, the margin, so that one shrinkage suits all data.
            let lengths = pairs.distances(&self.unregularized, &targets.pairs());
            let mean = lengths.iter().sum::<f64>() / lengths.len() as f64;
            self.scales.iter_mut().filter(|_| mean > 1e-12).for_each(|scale| *scale /= mean.sqrt());
        }
        self.mean_squares =
            self.live.iter().zip(&self.scales).map(|(&at, scale)| squares[at] * scale * scale).collect();
        Ok(targets)
    }

    /// Replaces the identity by the solver's metric, unless there is nothing to solve or that metric is zero.
    fn solve(&mut self, task: &Task<'_>, targets: Targets) -> Result<(), Error> {
        if !targets.pairs().is_empty() {
            let start = task.settings.own.warm_start.as_ref().map(|metric| self.as_seen(metric)).transpose()?;
            let (metric, optimum) = task.run(targets, start.as_ref())?;
            self.optimum = Some(optimum);
            if metric.weights().max() > 0.0 {
                (self.unregularized, self.regularized) = (metric.clone(), metric);
                return Ok(());
            }
        }
        warn_of_zero_metric(task.monitor);
        Ok(())
    }

    fn regularize(&mut self, settings: &Resolved, scatter: Scatter) -> Result<(), Error> {
        let (rule, before, n) = (settings.effective_dims.rule(), self.unregularized.l(), self.live.len());
        let regularizer: &dyn Regularizer = settings.own.regularizer.as_deref().unwrap_or(&rule);
        let Regularized { l, dims, .. } = regularizer.regularize(&before, &scatter)?;
        if l.ncols() != n {
            return Err(Error::Mismatch(format!("the regulariser gave {} columns, not {n}", l.ncols())));
        }
        // A diagonal metric that Φ leaves alone stays cheap to store and to apply.
        if l != before {
            self.regularized = Metric::new(l)?;
        }
        self.removed_shrunk_weight = settings.shrinkage > 0.0 && dims < n && settings.own.regularizer.is_none();
        (self.dims, self.scatter) = (dims, Some(scatter));
        Ok(())
    }

    /// A metric on all unscaled features, as the learner would see it.
    fn as_seen(&self, metric: &Metric) -> Result<Metric, Error> {
        let narrowed = match metric.as_diagonal() {
            Some(l) => Metric::from_diagonal(l.select_rows(&self.live))?,
            None => Metric::new(metric.l().select_columns(&self.live))?,
        };
        Ok(narrowed.absorb(&self.scales.iter().map(|scale| scale.recip()).collect::<Vec<_>>())?)
    }

    /// A metric in the learner's coordinates, on all unscaled features.
    fn unscaled(&self, seen: &Metric) -> Result<Metric, Error> {
        let scaled = seen.absorb(&self.scales)?;
        if let Some(l) = scaled.as_diagonal() {
            return Ok(Metric::from_diagonal(self.widen(l).into())?);
        }
        let mut l = DMatrix::zeros(scaled.rank(), self.total);
        scaled.l().column_iter().zip(&self.live).for_each(|(column, &feature)| l.set_column(feature, &column));
        Ok(Metric::new(l)?)
    }

    /// A value for each live feature, with zeros put in for the others.
    fn widen(&self, values: &DVector<f64>) -> Vec<f64> {
        let mut all = vec![0.0; self.total];
        self.live.iter().zip(values).for_each(|(&feature, &value)| all[feature] = value);
        all
    }

    /// The final metric, on all unscaled features.
    pub(crate) fn metric(&self) -> Result<Metric, Error> {
        self.unscaled(&self.regularized)
    }

    /// Equal weights on the scaled features, as a metric on all unscaled ones.
    pub(crate) fn unlearned_metric(&self) -> Result<Metric, Error> {
        self.unscaled(&Metric::identity(self.live.len()))
    }

    pub(crate) fn weights(&self) -> Result<Weights, Error> {
        let mut weights = self.regularized.weights();
        // Under shrinkage, a direction that learning has no opinion on rests at the mean weight, not at 0. So C's null
        // space gets that weight back, which changes no distance. Otherwise a channel would lose half its resting weight
        // to a copy of it, and rank below noise.
        if let Some(scatter) = self.scatter.as_ref().filter(|_| self.removed_shrunk_weight) {
            let mean = weights.sum() / self.dims.max(1) as f64;
            weights +=
                scatter.projector(EffectiveDims::All)?.matrix().diagonal().map(|seen| mean * (1.0 - seen).max(0.0));
        }
        let squares = DVector::from_column_slice(&self.mean_squares);
        let scale_free = |weights: &DVector<f64>| self.widen(&weights.component_mul(&squares));
        let shown = |weights: &DVector<f64>| if self.is_table { scale_free(weights) } else { self.widen(weights) };
        Ok(Weights {
            regularized: shown(&weights),
            unregularized: shown(&self.unregularized.weights()),
            scale_free: scale_free(&weights),
        })
    }

    /// The root mean square of the largest live feature over that of the smallest, as the weights reflect them.
    pub(crate) fn spread_of_sizes(&self) -> f64 {
        let squares = self.mean_squares.iter().map(|&square| if self.is_table { 1.0 } else { square });
        (squares.clone().fold(0.0, f64::max) / squares.fold(f64::MAX, f64::min)).sqrt()
    }

    /// C's eigenvalues, and the final metric for each number of effective dimensions; none without C.
    pub(crate) fn cuts(&self, counts: &[usize]) -> Result<(Vec<f64>, Vec<Metric>), Error> {
        let Some(scatter) = &self.scatter else { return Ok((Vec::new(), Vec::new())) };
        let (spectrum, l) = (scatter.spectrum()?, self.unregularized.l());
        let cut =
            |&count: &usize| self.unscaled(&Metric::new(spectrum.projector(EffectiveDims::Count(count))?.apply(&l)?)?);
        Ok((spectrum.eigenvalues().to_vec(), counts.iter().map(cut).collect::<Result<_, _>>()?))
    }
}

fn warn_of_zero_metric(monitor: &dyn Monitor) {
    let message = "no metric separates the classes better than M = 0, so all features get the same weight";
    monitor.warn(Warning::new(WarningKind::ZeroMetric, message));
}
