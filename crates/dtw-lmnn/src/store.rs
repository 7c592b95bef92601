//! Prepared samples, with all that is needed to compare new ones with them.

use std::sync::Arc;

use dtw_lmnn_core::{Channel, Labels, Metric, Monitor, Recording, Series, Silent};
use dtw_lmnn_dtw::Distance;
use dtw_lmnn_features::{FeatureSet, prepare::Preparer};
use rayon::prelude::*;

use crate::{Error, cohort::Raw, index::Index, layout::Layout, settings::Plan, vectors::Vectors};

#[derive(Debug, Clone)]
pub(crate) enum Store {
    Series { preparer: Arc<Preparer>, set: FeatureSet, series: Vec<Series> },
    Vectors(Vectors),
}

pub(crate) fn prepare(preparer: &Preparer, recordings: &[Recording]) -> Result<Vec<Series>, Error> {
    // Collecting in two steps reports the first failure in input order, whatever the threads do.
    let results: Vec<_> = recordings.par_iter().map(|recording| preparer.apply(recording)).collect();
    Ok(results.into_iter().collect::<Result<_, _>>()?)
}

impl Store {
    /// Fits preparation and the feature maps to `raw`.
    pub(crate) fn fit(plan: &Plan, raw: &Raw) -> Result<Self, Error> {
        match raw {
            Raw::Recordings(recordings) => {
                Self::with_preparer(plan, plan.preparation.fit(recordings, &Silent)?, recordings)
            }
            Raw::Vectors(vectors) => Ok(Self::Vectors(vectors.clone())),
        }
    }

    pub(crate) fn with_preparer(plan: &Plan, preparer: Preparer, recordings: &[Recording]) -> Result<Self, Error> {
        let series = prepare(&preparer, recordings)?;
        let set = FeatureSet::fit(&plan.maps()?, &series, plan.distance()?)?.with_roots(plan.roots());
        Self::of_series(Arc::new(preparer), set, series)
    }

    pub(crate) fn of_series(preparer: Arc<Preparer>, set: FeatureSet, series: Vec<Series>) -> Result<Self, Error> {
        let channels = preparer.channels().len();
        if let Some(stray) = set.features().iter().find(|feature| feature.channel.is_some_and(|at| at >= channels)) {
            return Err(Error::Mismatch(format!(
                "the view '{}' names a channel past the {channels} there are",
                stray.view
            )));
        }
        Ok(Self::Series { preparer, set, series })
    }

    /// Other samples, prepared as these were.
    pub(crate) fn encode(&self, raw: &Raw) -> Result<Self, Error> {
        match (self, raw) {
            (Self::Series { preparer, .. }, Raw::Recordings(new)) => Ok(self.with_series(prepare(preparer, new)?)),
            (Self::Vectors(ours), Raw::Vectors(new)) => Ok(Self::Vectors(ours.conform(new)?)),
            _ => Err(self.wrong_kind()),
        }
    }

    /// The same preparation and maps around other series; a table stays as it is.
    pub(crate) fn with_series(&self, series: Vec<Series>) -> Self {
        match self {
            Self::Series { preparer, set, .. } => Self::Series { preparer: preparer.clone(), set: set.clone(), series },
            Self::Vectors(_) => self.clone(),
        }
    }

    pub(crate) fn select(&self, samples: &[usize]) -> Self {
        match self {
            Self::Series { series, .. } => self.with_series(samples.iter().map(|&at| series[at].clone()).collect()),
            Self::Vectors(vectors) => Self::Vectors(vectors.select(samples)),
        }
    }

    /// These samples, then those that [`encode`](Self::encode) gave.
    pub(crate) fn join(&self, other: &Self) -> Result<Self, Error> {
        match (self, other) {
            (Self::Series { series, .. }, Self::Series { series: more, .. }) => {
                Ok(self.with_series([&series[..], more].concat()))
            }
            (Self::Vectors(ours), Self::Vectors(more)) => Ok(Self::Vectors(ours.join(more))),
            _ => Err(self.wrong_kind()),
        }
    }

    pub(crate) fn wrong_kind(&self) -> Error {
        Error::Mismatch(match self {
            Self::Series { .. } => "the model was trained on recordings, not on a feature table".into(),
            Self::Vectors(_) => "the model was trained on a feature table, not on recordings".into(),
        })
    }

    pub(crate) fn len(&self) -> usize {
        match self {
            Self::Series { series, .. } => series.len(),
            Self::Vectors(vectors) => vectors.names.len(),
        }
    }

    pub(crate) fn name(&self, sample: usize) -> &str {
        match self {
            Self::Series { series, .. } => series[sample].name(),
            Self::Vectors(vectors) => &vectors.names[sample],
        }
    }

    pub(crate) fn features(&self) -> usize {
        match self {
            Self::Series { set, .. } => set.features().len(),
            Self::Vectors(vectors) => vectors.points.nrows(),
        }
    }

    pub(crate) fn preparer(&self) -> Option<&Preparer> {
        match self {
            Self::Series { preparer, .. } => Some(preparer),
            Self::Vectors(_) => None,
        }
    }

    pub(crate) fn distance(&self) -> Option<&Arc<dyn Distance>> {
        match self {
            Self::Series { set, .. } => Some(set.distance()),
            Self::Vectors(_) => None,
        }
    }

    pub(crate) fn layout(&self) -> Layout {
        match self {
            Self::Series { preparer, set, .. } => Layout {
                channels: preparer.channels().to_vec(),
                owners: set.features().iter().map(|feature| feature.channel).collect(),
                views: Labels::new(set.features().iter().map(|feature| &feature.view)),
            },
            Self::Vectors(vectors) => Layout {
                channels: vectors.column_names().into_iter().map(Channel::new).collect(),
                owners: (0..self.features()).map(Some).collect(),
                views: Labels::new((0..self.features()).map(|_| "values")),
            },
        }
    }

    /// The distance of each unordered pair of samples; that of `i` and `j < i` lies at `i(i − 1)/2 + j`.
    pub(crate) fn condensed(&self, plan: &Plan, metric: &Metric, monitor: &dyn Monitor) -> Result<Vec<f64>, Error> {
        let Self::Series { set, series, .. } = self else {
            return Ok(Index::new(self, metric)?.map(self, monitor, |i, row| Ok(row[..i].to_vec()))?.concat());
        };
        let mut all = vec![0.0; pairs_among(series.len())];
        plan.aligner(set, monitor).for_each_tile(series, |tile| {
            tile.pairs()
                .zip(metric.distances(tile.values()))
                .for_each(|((i, j), distance)| all[pairs_among(i) + j] = distance);
            Ok::<_, Error>(())
        })?;
        Ok(all)
    }
}

pub(crate) fn pairs_among(samples: usize) -> usize {
    samples.saturating_mul(samples.saturating_sub(1)) / 2
}
