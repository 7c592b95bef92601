//! The samples that queries are compared with.

use std::ops::ControlFlow;

use dtw_lmnn_core::parallel::*;
use dtw_lmnn_core::{Metric, Monitor, Series, Step, hint};
use dtw_lmnn_dtw::Progress;
use dtw_lmnn_features::{BoundSet, FeatureSet};
use nalgebra::DMatrix;

use crate::data::{PreparedSamples, concatenated};
use crate::memory::{self, floats};
use crate::{Error, progress::report};

/// The most pair features held for one batch of queries: 16 MB, which allocators still reuse.
const BATCH_VALUES: usize = 2 << 20;
/// A series of this many frames is never aligned with its own copy. The features of that pair are zero, and its path
/// might be the only one that is past the limit. Shorter series are quicker left in their batch.
const LONG: usize = 2_000;

/// Samples that are laid out once, to be compared with many queries under one metric.
#[derive(Debug)]
pub(crate) struct ReferenceSet {
    series: Vec<Series>,
    laid_out: LaidOut,
    metric: Metric,
}

#[derive(Debug)]
enum LaidOut {
    Series(FeatureSet, BoundSet),
    /// `L x` of each of a table's rows, rank × samples.
    Points(DMatrix<f64>),
}

impl ReferenceSet {
    pub(crate) fn new(samples: &PreparedSamples, metric: &Metric) -> Result<Self, Error> {
        let laid_out = match &samples.feature_set {
            Some(set) => LaidOut::Series(set.clone(), set.bind(&samples.series, metric.weights().as_slice())?),
            None => LaidOut::Points(metric.project(&concatenated(&samples.series))),
        };
        Ok(Self { series: samples.series.clone(), laid_out, metric: metric.clone() })
    }

    pub(crate) fn metric(&self) -> &Metric {
        &self.metric
    }

    /// Calls `answer` with each query's index and its distances to all samples. Only a batch of rows is held at a time.
    pub(crate) fn map<T: Send>(
        &self,
        queries: &[Series],
        monitor: &dyn Monitor,
        answer: impl Fn(usize, &[f64]) -> Result<T, Error> + Sync,
    ) -> Result<Vec<T>, Error> {
        // Each thread holds a query in every lane, as values and as the kernel sees them.
        let largest = queries.iter().map(|query| query.values().len()).max().unwrap_or(0);
        let needed = floats(&[24, current_num_threads(), largest]);
        memory::check(needed, hint!["cut the recordings shorter, or use fewer threads"])?;

        let (per_query, total) = (self.series.len() * self.metric.features(), queries.len());
        let mut answers = Vec::with_capacity(total);
        for batch in queries.chunks((BATCH_VALUES / per_query).max(1)) {
            let start = answers.len();
            let progress = |done: u64, of: u64| {
                let rows = start as f64 + batch.len() as f64 * done as f64 / of.max(1) as f64;
                monitor.progress(Step::Aligning, (1000.0 * rows) as u64, 1000 * total as u64)
            };
            // One product for each query, so that its distances do not depend on the batch that it came in.
            let rows: Vec<Vec<f64>> = match &self.laid_out {
                LaidOut::Series(..) => self
                    .features(batch, &progress)?
                    .par_chunks(per_query)
                    .map(|row| self.metric.distances(row))
                    .collect(),
                LaidOut::Points(points) => {
                    batch.par_iter().map(|row| to_each(points, self.metric.project(row.values()).as_slice())).collect()
                }
            };
            if let Some(at) = rows.iter().position(|row| !row.iter().all(|distance| distance.is_finite())) {
                return Err(Error::Mismatch(format!("{}: its values are too large to compare", batch[at].name())));
            }
            let results: Vec<_> = rows.par_iter().enumerate().map(|(at, row)| answer(start + at, row)).collect();
            answers.extend(results.into_iter().collect::<Result<Vec<T>, _>>()?);
            report(monitor, Step::Aligning, 1000 * answers.len(), 1000 * total)?;
        }
        Ok(answers)
    }

    /// Each query's distances to all samples.
    pub(crate) fn rows(&self, queries: &[Series], monitor: &dyn Monitor) -> Result<Vec<Vec<f64>>, Error> {
        self.map(queries, monitor, |_, row| Ok(row.to_vec()))
    }

    /// Each feature's part of the distance from `query` to the first sample.
    pub(crate) fn parts(&self, query: &Series) -> Result<Vec<f64>, Error> {
        Ok(self.metric.parts(&self.features(std::slice::from_ref(query), &|_, _| ControlFlow::Continue(()))?))
    }

    /// The features of each query with each sample, queries × samples × features.
    fn features(&self, queries: &[Series], progress: Progress<'_>) -> Result<Vec<f64>, Error> {
        let LaidOut::Series(set, bound) = &self.laid_out else {
            let pairs = queries.iter().flat_map(|query| self.series.iter().map(move |sample| (query, sample)));
            return Ok(pairs.flat_map(|(a, b)| a.values().iter().zip(b.values()).map(|(a, b)| a - b)).collect());
        };
        let is_long_copy = |a: &Series, b: &Series| a.frames() >= LONG && a.values() == b.values();
        if !queries.iter().any(|query| self.series.iter().any(|sample| is_long_copy(query, sample))) {
            return Ok(bound.block(queries, progress)?);
        }
        let (weights, mut all) = (self.metric.weights(), Vec::new());
        for (at, query) in queries.iter().enumerate() {
            let progress = |_, _| progress(at as u64, queries.len() as u64);
            let between_copies = self.series.split(|sample| is_long_copy(query, sample)).map(|run| match run {
                [] => Ok(Vec::new()),
                _ => set.bind(run, weights.as_slice())?.block(&queries[at..=at], &progress),
            });
            all.extend(between_copies.collect::<Result<Vec<_>, _>>()?.join(&vec![0.0; weights.len()][..]));
        }
        Ok(all)
    }
}

/// The squared Euclidean distance from `query` to each column of `points`.
fn to_each(points: &DMatrix<f64>, query: &[f64]) -> Vec<f64> {
    let distance = |point: &[f64]| point.iter().zip(query).map(|(a, b)| (a - b) * (a - b)).sum();
    points.as_slice().chunks(query.len()).map(distance).collect()
}
