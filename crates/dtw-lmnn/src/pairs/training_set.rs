//! The samples that one fit learns from.

use std::sync::Arc;

use dtw_lmnn_core::parallel::*;
use dtw_lmnn_core::{Labels, Metric, Monitor, PairView, Series, Setting, Step, hint};
use dtw_lmnn_knn::Training;
use dtw_lmnn_prepare::Symmetry;
use dtw_lmnn_validation::Splitter;

use super::{PairFeatures, aligner, held::HeldDistances};
use crate::data::{FittedPreparation, LabelledData, PreparedSamples};
use crate::order::{evenly, pairs_among, pick};
use crate::{Error, params::Resolved, predict::ReferenceSet, progress::report};

const INNER_FOLDS: usize = 5;
/// An inner cross-validation stops once it has tested this many samples.
pub(crate) const INNER_TESTS: usize = 500;

/// Some labelled samples of a pool. The folds of a cross-validation share one pool, so that each pair is aligned once.
#[derive(Clone)]
pub(crate) struct TrainingSet {
    pub(crate) pool: Arc<PreparedSamples>,
    /// The features of the pool's pairs, once they are computed.
    pub(crate) pairs: Option<Arc<PairFeatures>>,
    /// Indexes into the pool, ascending.
    pub(crate) members: Vec<usize>,
    pub(crate) labels: Labels,
    pub(crate) groups: Option<Labels>,
    /// The only channels whose features may get weight; `None` for all.
    pub(crate) mask: Option<Vec<usize>>,
}

/// Samples to compare with a [`TrainingSet`].
pub(crate) enum Queries {
    /// Indexes into its pool.
    Pooled(Vec<usize>),
    New(Vec<Series>),
}

/// A training set, and the samples of its pool that were held out of it.
pub(crate) struct Fold {
    pub(crate) train: TrainingSet,
    pub(crate) held_out: Vec<usize>,
    pub(crate) truth: Labels,
}

impl TrainingSet {
    /// Prepares all of `data` as a pool of its own.
    pub(crate) fn new(settings: &Resolved, preparation: FittedPreparation, data: &LabelledData) -> Result<Self, Error> {
        let series = preparation.apply(&data.raw)?;
        Ok(Self::whole(PreparedSamples::fit(settings, preparation, series)?, &data.labels, &data.groups))
    }

    pub(crate) fn whole(pool: PreparedSamples, labels: &Labels, groups: &Option<Labels>) -> Self {
        let (members, labels, groups) = ((0..labels.len()).collect(), labels.clone(), groups.clone());
        Self { pool: Arc::new(pool), pairs: None, members, labels, groups, mask: None }
    }

    /// The members, apart from the rest of the pool.
    pub(crate) fn samples(&self) -> PreparedSamples {
        self.pool.select(&self.members)
    }

    /// The same set as a pool of its own, with no pair features yet.
    pub(crate) fn detached(&self) -> Self {
        Self { mask: self.mask.clone(), ..Self::whole(self.samples(), &self.labels, &self.groups) }
    }

    pub(crate) fn with_pairs(&self, pairs: PairFeatures) -> Self {
        Self { pairs: Some(Arc::new(pairs)), ..self.clone() }
    }

    /// The members at these places.
    pub(crate) fn select(&self, places: &[usize]) -> Self {
        let (labels, groups) = (self.labels.select(places), self.groups.as_ref().map(|groups| groups.select(places)));
        let (pool, pairs, mask) = (self.pool.clone(), self.pairs.clone(), self.mask.clone());
        Self { pool, pairs, members: pick(&self.members, places), labels, groups, mask }
    }

    pub(crate) fn select_or_all(&self, places: Option<&[usize]>) -> Self {
        places.map_or_else(|| self.clone(), |places| self.select(places))
    }

    /// Its labels and groups, as a classifier takes them.
    pub(crate) fn for_classifier<'a>(&'a self, monitor: &'a dyn Monitor) -> Result<Training<'a>, Error> {
        Ok(Training::new(&self.labels).with_groups(self.groups.as_ref())?.with_monitor(monitor))
    }

    /// The same set with no weight on other channels. That is free, but they still steer any shared path.
    pub(crate) fn masked(&self, channels: &[usize]) -> Self {
        Self { mask: Some(channels.to_vec()), ..self.clone() }
    }

    /// The same set as if it never had other channels, which must be aligned afresh.
    /// The columns of a table without a header must keep their places, so they are only masked.
    pub(crate) fn narrowed(&self, settings: &Resolved, channels: &[usize]) -> Result<Self, Error> {
        let narrowed = self.samples().narrow(settings, channels)?;
        Ok(narrowed.map_or_else(|| self.masked(channels), |pool| Self::whole(pool, &self.labels, &self.groups)))
    }

    /// The members and then their mirror images, as a pool of its own. An image is held out with its original.
    pub(crate) fn with_mirror_images(&self) -> Result<Self, Error> {
        let series = self.samples().series;
        let cause = " needs a body whose channels' names say left and right, as left_hand.x and right_hand.x do";
        let mirror = Symmetry::mirror(&series).ok_or_else(|| Error::setting(hint![Setting::EitherSide, cause]))?;
        let images = series.iter().map(|one| mirror.apply(one)).collect::<Result<Vec<_>, _>>()?;
        let twice = |labels: &Labels| Labels::new(labels.iter().chain(labels.iter()));
        let groups = Some(twice(&self.groups.clone().unwrap_or_else(|| Labels::new(0..series.len()))));
        Ok(Self::whole(self.pool.with_series([series, images].concat()), &twice(&self.labels), &groups))
    }

    /// The groups, if there are enough to keep apart.
    pub(crate) fn distinct_groups(&self) -> Option<&Labels> {
        self.groups.as_ref().filter(|groups| groups.names().len() > 1)
    }

    /// Folds for choosing settings from the training data alone.
    pub(crate) fn inner_folds(&self, seed: u64) -> Result<Vec<Fold>, Error> {
        if self.members.len() < 2 {
            return Ok(Vec::new());
        }
        let groups = self.distinct_groups();
        let (_, splits) = Splitter::default().with_folds(INNER_FOLDS).with_seed(seed).split(&self.labels, groups)?;
        // One group tells little about the next, so with groups every fold runs.
        let count = if groups.is_some() { splits.len() } else { INNER_TESTS.div_ceil(splits[0].test.len()) };
        let folds = splits.iter().take(count).map(|split| {
            let test = self.select(&pick(&split.test, &evenly(split.test.len(), 2 * INNER_TESTS)));
            Fold { train: self.select(&split.train), held_out: test.members, truth: test.labels }
        });
        Ok(folds.collect())
    }

    /// The features of the members' pairs.
    pub(crate) fn member_pairs(&self) -> Result<PairView<'_>, Error> {
        let pairs = self.pairs.as_ref().ok_or(Error::setting("this needs a method that learns a metric"))?;
        let (view, is_whole) = (PairView::new(pairs.source()), self.members.len() == self.pool.series.len());
        Ok(if is_whole { view } else { view.with_samples(self.members.clone())? })
    }

    /// Calls `answer` with each query's index and its distances to the members.
    pub(crate) fn map<T: Send>(
        &self,
        queries: &Queries,
        metric: &Metric,
        monitor: &dyn Monitor,
        answer: impl Fn(usize, &[f64]) -> Result<T, Error> + Sync,
    ) -> Result<Vec<T>, Error> {
        let reference = || ReferenceSet::new(&self.samples(), metric);
        match (queries, self.pairs.as_deref()) {
            (Queries::Pooled(queries), Some(PairFeatures::Dense(pairs))) => {
                let held = HeldDistances::new(pairs, metric, self.mask.is_some())?;
                let row = |(at, &query): (usize, &usize)| answer(at, &held.row(query, &self.members));
                let answers = queries.par_iter().enumerate().map(row).collect();
                report(monitor, Step::Classifying, 1, 1).and(answers)
            }
            (Queries::Pooled(queries), _) => reference()?.map(&pick(&self.pool.series, queries), monitor, answer),
            (Queries::New(queries), _) => reference()?.map(queries, monitor, answer),
        }
    }

    /// The distance of each pair of members, condensed as [`pairs_among`] says.
    pub(crate) fn distances(
        &self,
        settings: &Resolved,
        metric: &Metric,
        monitor: &dyn Monitor,
    ) -> Result<Vec<f64>, Error> {
        if let Some(PairFeatures::Dense(pairs)) = self.pairs.as_deref() {
            let held = HeldDistances::new(pairs, metric, self.mask.is_some())?;
            let row = |(at, &sample): (usize, &usize)| held.row(sample, &self.members[..at]);
            return Ok(self.members.par_iter().enumerate().flat_map_iter(row).collect());
        }
        let Some(set) = &self.pool.feature_set else {
            let members = Queries::Pooled(self.members.clone());
            return Ok(self.map(&members, metric, monitor, |i, row| Ok(row[..i].to_vec()))?.concat());
        };
        let mut all = vec![0.0; pairs_among(self.members.len())];
        aligner(settings, set, monitor).for_each_tile(&self.samples().series, |tile| {
            let distances = tile.pairs().zip(metric.distances(tile.values()));
            distances.for_each(|((i, j), distance)| all[pairs_among(i) + j] = distance);
            Ok::<_, Error>(())
        })?;
        Ok(all)
    }
}
