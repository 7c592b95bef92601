use std::sync::Arc;

use dtw_lmnn_core::{Metric, Series, limits::MAX_FULL_FEATURES, pca};
use dtw_lmnn_dtw::{Coupling, Distance, Progress};
use nalgebra::{DMatrix, DMatrixView, DVector};

use crate::map::{check_channels, signals, training_channels};
use crate::{Error, Feature, FeatureMap, FittedMap};

/// One feature: dependent DTW on the leading principal components of the training frames.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct PrincipalComponents {
    count: usize,
}

impl PrincipalComponents {
    /// The id under which it is saved.
    pub const ID: &str = "principal-components";

    /// Keeps `count` components: at least 1, and at most one for each channel.
    pub fn new(count: usize) -> Self {
        Self { count }
    }

    /// Restores what [`FittedMap::save`] wrote.
    ///
    /// # Errors
    /// [`Error::Damaged`].
    pub fn restore(state: &[u8], distance: &Arc<dyn Distance>) -> Result<Arc<dyn FittedMap>, Error> {
        let axes = postcard::from_bytes(state).map_err(|_| Error::Damaged)?;
        Ok(Arc::new(Projection { axes, distance: distance.clone() }))
    }
}

/// The series as a frames × channels matrix.
fn frames(series: &Series) -> DMatrixView<'_, f64> {
    DMatrixView::from_slice(series.values(), series.frames(), series.channels().len())
}

impl FeatureMap for PrincipalComponents {
    fn fit(&self, training: &[Series], distance: &Arc<dyn Distance>) -> Result<Arc<dyn FittedMap>, Error> {
        let n = training_channels(training)?;
        if n > MAX_FULL_FEATURES {
            return Err(Error::Input(format!("PCA takes at most {MAX_FULL_FEATURES} channels, not {n}")));
        }
        let total: usize = training.iter().map(Series::frames).sum();
        let mean = training.iter().fold(DVector::zeros(n), |sum, one| sum + frames(one).row_sum_tr()) / total as f64;
        let mut covariance = DMatrix::zeros(n, n);
        for series in training {
            let centred = frames(series).map_with_location(|_, channel, value| value - mean[channel]);
            covariance += centred.transpose() * centred;
        }
        let failure = || Error::Input("the principal components could not be computed".into());
        let axes = pca::eigen(covariance).ok_or_else(failure)?.1.columns(0, self.count.clamp(1, n)).transpose();
        Ok(Arc::new(Projection { axes: Metric::new(axes)?, distance: distance.clone() }))
    }
}

#[derive(Debug)]
struct Projection {
    /// Components × channels. The mean is not subtracted, since it cancels in every distance.
    axes: Metric,
    distance: Arc<dyn Distance>,
}

impl Projection {
    fn project(&self, series: &[Series]) -> Result<Vec<Vec<f64>>, Error> {
        check_channels(series, self.axes.features())?;
        let axes = self.axes.l().transpose();
        Ok(series.iter().map(|series| (frames(series) * &axes).data.into()).collect())
    }
}

impl FittedMap for Projection {
    fn features(&self) -> Vec<Feature> {
        vec![Feature::new(None, "principal components")]
    }

    fn block(&self, rows: &[Series], columns: &[Series], out: &mut [f64], progress: Progress<'_>) -> Result<(), Error> {
        let (rows, columns, count) = (self.project(rows)?, self.project(columns)?, self.axes.rank());
        let (rows, columns) = (signals(&rows, count)?, signals(&columns, count)?);
        Ok(self.distance.block(Coupling::Dependent, &rows, &columns, out, progress)?)
    }

    fn triangle(&self, set: &[Series], out: &mut [f64], progress: Progress<'_>) -> Result<(), Error> {
        let set = self.project(set)?;
        Ok(self.distance.triangle(Coupling::Dependent, &signals(&set, self.axes.rank())?, out, progress)?)
    }

    fn save(&self) -> Option<(String, Vec<u8>)> {
        Some((PrincipalComponents::ID.into(), postcard::to_stdvec(&self.axes).ok()?))
    }
}
