use dtw_lmnn_core::{Metric, Monitor, Step};
use dtw_lmnn_features::BoundSet;
use nalgebra::DMatrix;
use rayon::prelude::*;

use crate::memory::{self, floats};
use crate::{Error, progress::report, store::Store};

/// The most pair features, or distances, held for one batch of queries: 32 MB.
const BATCH_VALUES: usize = 4 << 20;

/// Samples that are laid out to be compared with queries under one metric.
#[derive(Debug)]
pub(crate) struct Index {
    columns: Columns,
    samples: usize,
    metric: Metric,
}

#[derive(Debug)]
enum Columns {
    Series(BoundSet),
    /// Rank × samples.
    Points(DMatrix<f64>),
}

impl Index {
    pub(crate) fn new(store: &Store, metric: &Metric) -> Result<Self, Error> {
        let columns = match store {
            Store::Series { set, series, .. } => Columns::Series(set.bind(series, metric.weights().as_slice())?),
            Store::Vectors(vectors) => Columns::Points(metric.project(vectors.points.as_slice())),
        };
        Ok(Self { columns, samples: store.len(), metric: metric.clone() })
    }

    pub(crate) fn metric(&self) -> &Metric {
        &self.metric
    }

    /// Calls `answer` with each query's index and its distances to all samples. Only a batch of rows is held at a time.
    pub(crate) fn map<T: Send>(
        &self,
        queries: &Store,
        monitor: &dyn Monitor,
        answer: impl Fn(usize, &[f64]) -> Result<T, Error> + Sync,
    ) -> Result<Vec<T>, Error> {
        let (n, total) = (self.metric.features(), queries.len());
        if let Store::Series { series, .. } = queries {
            // Each thread holds a query in every lane, as values and as the kernel sees them.
            let largest = series.iter().map(|series| series.values().len()).max().unwrap_or(0);
            let threads = rayon::current_num_threads();
            memory::check(
                None,
                &[(floats(&[24, threads, largest]), "cut the recordings shorter, or use fewer threads")],
            )?;
        }
        let batch = (BATCH_VALUES / (self.samples * n)).max(1);
        let mut answers = Vec::with_capacity(total);
        for start in (0..total).step_by(batch) {
            let end = total.min(start + batch);
            let checked = |at: usize, row: Vec<f64>| match row.iter().all(|distance| distance.is_finite()) {
                true => answer(start + at, &row),
                false => {
                    Err(Error::Mismatch(format!("{}: its values are too large to compare", queries.name(start + at))))
                }
            };
            // One product for each query, so that its distances do not depend on the batch that it came in.
            let results: Vec<_> = match (&self.columns, queries) {
                (Columns::Series(bound), Store::Series { series, .. }) => {
                    let progress = |done: u64, of: u64| {
                        let rows = start as f64 + (end - start) as f64 * done as f64 / of.max(1) as f64;
                        monitor.progress(Step::Aligning, (1000.0 * rows) as u64, 1000 * total as u64)
                    };
                    let features = bound.block(&series[start..end], &progress)?;
                    let rows = features.par_chunks(self.samples * n).enumerate();
                    rows.map(|(at, row)| checked(at, self.metric.distances(row))).collect()
                }
                (Columns::Points(points), Store::Vectors(vectors)) => {
                    let rows = vectors.points.as_slice()[start * n..end * n].par_chunks(n).enumerate();
                    rows.map(|(at, query)| checked(at, to_each(points, self.metric.project(query).as_slice())))
                        .collect()
                }
                _ => return Err(Error::Mismatch("recordings cannot be compared with a feature table".into())),
            };
            answers.extend(results.into_iter().collect::<Result<Vec<T>, _>>()?);
            report(monitor, Step::Aligning, 1000 * end, 1000 * total)?;
        }
        Ok(answers)
    }
}

fn to_each(points: &DMatrix<f64>, query: &[f64]) -> Vec<f64> {
    let distance = |point: &[f64]| point.iter().zip(query).map(|(a, b)| (a - b) * (a - b)).sum();
    points.as_slice().chunks(query.len()).map(distance).collect()
}
