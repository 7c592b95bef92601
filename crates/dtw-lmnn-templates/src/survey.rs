//! Recordings without labels, and how far apart they lie.

use std::sync::Arc;

use dtw_lmnn_core::{Monitor, Series, parallel::*, stats};
use dtw_lmnn_dtw::{Cost, Distance, Dtw, Precision};

use crate::odd::{Neighbours, Oddity, oddities};
use crate::{Error, Views, go_on, report, template::Measured};

/// How much the values, the shapes and the directions count. Values mostly tell how someone stands.
const VIEWS: [f64; 3] = [0.5, 1.0, 1.0];

/// Recordings, ready to be aligned with each other.
#[derive(Debug)]
pub struct Survey {
    pub(crate) views: Arc<Views>,
    pub(crate) measured: Vec<Measured>,
    /// For each view and channel, so that a distance is about 1 on average.
    pub(crate) weights: Vec<f64>,
}

/// The distance of each pair whose costs these are.
pub(crate) fn totals(costs: &[f64], weights: &[f64]) -> Vec<f64> {
    costs.chunks(weights.len()).map(|pair| stats::sum_of([pair, weights], |[cost, weight]| cost * weight)).collect()
}

impl Survey {
    pub(crate) fn distance() -> Arc<dyn Distance> {
        Arc::new(Dtw::default().with_cost(Cost::Absolute).with_precision(Precision::F32))
    }

    /// Lays the series out.
    ///
    /// # Errors
    /// If there are none, or their channels differ.
    pub fn new(series: &[Series]) -> Result<Self, Error> {
        let views = Arc::new(Views::fit(series, Views::usual_frames(series), &Self::distance())?);
        let measured: Vec<Measured> =
            series.par_iter().map(|one| Measured::new(&views, one)).collect::<Result<_, _>>()?;
        let mut survey = Self { views, measured, weights: Vec::new() };
        let some = Vec::from_iter((0..series.len()).step_by(series.len().div_ceil(24)));
        let (costs, channels) = (survey.costs(&some, &some)?, survey.views.channels());
        for (view, weight) in VIEWS.into_iter().enumerate() {
            let sums = costs.chunks(channels).skip(view).step_by(VIEWS.len()).map(|own| own.iter().sum::<f64>());
            let typical = stats::median(sums.filter(|&sum| sum > 0.0)).unwrap_or(1.0) * VIEWS.iter().sum::<f64>();
            survey.weights.extend(vec![weight / typical.max(1e-9); channels]);
        }
        Ok(survey)
    }

    fn costs(&self, rows: &[usize], columns: &[usize]) -> Result<Vec<f64>, Error> {
        let signals = |all: &[usize]| self.views.signals(all.iter().map(|&at| &self.measured[at].laid_out.values));
        let mut costs = vec![0.0; rows.len() * columns.len() * self.views.costs()];
        self.views.distance().block(self.views.coupling(), &signals(rows)?, &signals(columns)?, &mut costs, &go_on)?;
        Ok(costs)
    }

    /// Each recording's distances to the `landmarks`, which are places among them, and how odd it is. `recorded` has the
    /// same recordings with less preparation, in which a frozen joint or another unit still shows.
    ///
    /// # Errors
    /// If the landmarks or `recorded` do not fit, or the monitor cancels.
    pub fn against(
        &self,
        landmarks: &[usize],
        recorded: &[Series],
        monitor: &dyn Monitor,
    ) -> Result<(Vec<Vec<f64>>, Vec<Oddity>), Error> {
        let (count, each) = (self.measured.len(), landmarks.len() * self.views.costs());
        let is_alike =
            recorded.len() == count && recorded.iter().all(|one| one.channels().len() == recorded[0].channels().len());
        if !is_alike || landmarks.iter().max().is_none_or(|&last| last >= count) {
            return Err(Error::Input("the landmarks do not fit the recordings".into()));
        }
        let (mut distances, mut neighbours) = (Vec::new(), Vec::new());
        for batch in Vec::from_iter(0..count).chunks(((1 << 21) / each).max(current_num_threads())) {
            for (&at, costs) in batch.iter().zip(self.costs(batch, landmarks)?.chunks(each)) {
                distances.push(totals(costs, &self.weights));
                neighbours.push(Neighbours::new(self, at, landmarks, costs, &distances[at]));
            }
            report(monitor, distances.len(), count)?;
        }
        Ok((distances, oddities(self, &neighbours, recorded)))
    }
}
