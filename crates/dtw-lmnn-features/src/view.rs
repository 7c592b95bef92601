use std::{fmt, str::FromStr, sync::Arc};

use dtw_lmnn_core::Series;
use dtw_lmnn_dtw::{Bound, Coupling, Distance, Progress};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::map::{check_channels, pairs_among, signals, training_channels};
use crate::transform::{NOISE, magnitude, mean_and_deviation};
use crate::{BoundMap, Error, Feature, FeatureMap, FittedMap, Transform, error::check_output};

/// A feature map that transforms each channel and then aligns. The default is the paper's: values, channel by channel.
///
/// For a shared path, channels are first scaled to a deviation of 1 over the training frames, so that their units do
/// not decide the path. Dependent DTW takes them as they are. Channels that are zero throughout the training series
/// are not aligned, and give 0.
///
/// It prints as, and parses from, a name such as `values`, `z-score` or `shared-derivative`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct View {
    transform: Transform,
    coupling: Coupling,
}

impl Default for View {
    fn default() -> Self {
        Self::new(Transform::Values, Coupling::PerChannel)
    }
}

impl View {
    /// The id under which it is saved.
    pub const ID: &str = "view";

    /// Aligns the transformed channels with this coupling.
    pub const fn new(transform: Transform, coupling: Coupling) -> Self {
        Self { transform, coupling }
    }

    /// Restores what [`FittedMap::save`] wrote.
    ///
    /// # Errors
    /// [`Error::Damaged`].
    pub fn restore(state: &[u8], distance: &Arc<dyn Distance>) -> Result<Arc<dyn FittedMap>, Error> {
        let (view, scales): (Self, Vec<f64>) = postcard::from_bytes(state).map_err(|_| Error::Damaged)?;
        if scales.is_empty() || !scales.iter().all(|scale| scale.is_finite()) {
            return Err(Error::Damaged);
        }
        Ok(Arc::new(FittedView { view, scales, distance: distance.clone() }))
    }

    /// The factor for one channel; 0 if this view of it holds nothing but rounding noise.
    fn scale(self, training: &[Series], channel: usize) -> f64 {
        let channels = || training.iter().filter_map(|series| series.channel_values(channel));
        let size = channels().map(magnitude).fold(0.0, f64::max);
        if self.transform == Transform::Values && self.coupling != Coupling::SharedPath {
            return f64::from(size > 0.0);
        }
        let mut values = Vec::new();
        channels().for_each(|channel| self.transform.apply(channel, 1.0, &mut values));
        // A clock, for one, has the same derivative and z-scores in every series but for rounding.
        let noise = if self.transform == Transform::ZScore { NOISE.sqrt() } else { NOISE * size };
        let frames = training[0].frames();
        let alike = training.iter().all(|series| series.frames() == frames)
            && values.iter().zip(values[..frames].iter().cycle()).all(|(a, b)| (a - b).abs() <= noise);
        match mean_and_deviation(&values).1 {
            deviation if alike || deviation <= noise => 0.0,
            deviation if self.coupling == Coupling::SharedPath => 1.0 / deviation,
            _ => 1.0,
        }
    }
}

impl fmt::Display for View {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.coupling {
            Coupling::SharedPath => "shared-",
            Coupling::Dependent => "dependent-",
            _ => "",
        })?;
        f.write_str(self.transform.name())
    }
}

impl FromStr for View {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let couplings = [Coupling::PerChannel, Coupling::SharedPath, Coupling::Dependent].into_iter();
        let transforms = [Transform::Values, Transform::ZScore, Transform::Derivative];
        let mut all = couplings.flat_map(|coupling| transforms.map(|transform| Self::new(transform, coupling)));
        let known = "values, z-score or derivative, alone or after shared- or dependent-";
        all.find(|view| view.to_string() == name)
            .ok_or_else(|| Error::Input(format!("'{name}' is no view: use {known}")))
    }
}

impl FeatureMap for View {
    fn fit(&self, training: &[Series], distance: &Arc<dyn Distance>) -> Result<Arc<dyn FittedMap>, Error> {
        if !distance.supports(self.coupling) {
            return Err(Error::Input(format!("the distance cannot compute the view '{self}'")));
        }
        let channels = 0..training_channels(training)?;
        let scales = channels.into_par_iter().map(|channel| self.scale(training, channel)).collect();
        Ok(Arc::new(FittedView { view: *self, scales, distance: distance.clone() }))
    }

    fn depends_on_training(&self) -> bool {
        false
    }
}

#[derive(Debug, Clone)]
struct FittedView {
    view: View,
    /// One for each channel. Those with 0 are not aligned.
    scales: Vec<f64>,
    distance: Arc<dyn Distance>,
}

impl FittedView {
    fn live(&self) -> impl Iterator<Item = usize> + '_ {
        (0..self.scales.len()).filter(|&channel| self.scales[channel] != 0.0)
    }

    fn transformed(&self, series: &[Series]) -> Result<Vec<Vec<f64>>, Error> {
        check_channels(series, self.scales.len())?;
        let transform = |series: &Series| {
            let mut out = Vec::with_capacity(series.frames() * self.live().count());
            for (channel, &scale) in series.values().chunks(series.frames()).zip(&self.scales) {
                if scale != 0.0 {
                    self.view.transform.apply(channel, scale, &mut out);
                }
            }
            out
        };
        Ok(series.iter().map(transform).collect())
    }

    /// Has `align` fill `out` for so many live channels, then moves each value to its channel's place.
    fn fill(
        &self,
        pairs: usize,
        out: &mut [f64],
        align: impl FnOnce(usize, &mut [f64]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (live, features): (Vec<usize>, _) = (self.live().collect(), self.view.coupling.outputs(self.scales.len()));
        check_output(pairs, features, out)?;
        if live.is_empty() {
            out.fill(0.0);
            return Ok(());
        }
        let packed = self.view.coupling.outputs(live.len());
        align(live.len(), &mut out[..pairs * packed])?;
        if packed < features {
            let mut values = vec![0.0; packed];
            for pair in (0..pairs).rev() {
                values.copy_from_slice(&out[pair * packed..][..packed]);
                let place = &mut out[pair * features..][..features];
                place.fill(0.0);
                live.iter().zip(&values).for_each(|(&channel, &value)| place[channel] = value);
            }
        }
        Ok(())
    }
}

impl FittedMap for FittedView {
    fn features(&self) -> Vec<Feature> {
        let own = self.view.coupling != Coupling::Dependent;
        let outputs = 0..self.view.coupling.outputs(self.scales.len());
        outputs.map(|channel| Feature::new(own.then_some(channel), self.view.to_string())).collect()
    }

    fn block(&self, rows: &[Series], columns: &[Series], out: &mut [f64], progress: Progress<'_>) -> Result<(), Error> {
        let (rows, columns) = (self.transformed(rows)?, self.transformed(columns)?);
        self.fill(rows.len() * columns.len(), out, |live, out| {
            let (rows, columns) = (signals(&rows, live)?, signals(&columns, live)?);
            Ok(self.distance.block(self.view.coupling, &rows, &columns, out, progress)?)
        })
    }

    fn triangle(&self, set: &[Series], out: &mut [f64], progress: Progress<'_>) -> Result<(), Error> {
        let set = self.transformed(set)?;
        self.fill(pairs_among(set.len()), out, |live, out| {
            Ok(self.distance.triangle(self.view.coupling, &signals(&set, live)?, out, progress)?)
        })
    }

    fn bind(&self, columns: &[Series], needed: &[bool]) -> Result<Option<Box<dyn BoundMap>>, Error> {
        let mut view = self.clone();
        // On a shared path, a channel that nobody reads still helps to choose the path.
        if self.view.coupling == Coupling::PerChannel {
            view.scales.iter_mut().zip(needed).filter(|(_, needed)| !**needed).for_each(|(scale, _)| *scale = 0.0);
        }
        let (live, transformed) = (view.live().count(), view.transformed(columns)?);
        let laid_out =
            if live == 0 { None } else { self.distance.bind(self.view.coupling, &signals(&transformed, live)?)? };
        Ok(Some(Box::new(BoundView { view, columns: columns.to_vec(), laid_out })))
    }

    fn scratch_bytes(&self, frames: usize) -> u64 {
        self.distance.scratch_bytes(self.view.coupling, self.live().count(), frames)
    }

    fn save(&self) -> Option<(String, Vec<u8>)> {
        Some((View::ID.into(), postcard::to_stdvec(&(self.view, &self.scales)).ok()?))
    }
}

struct BoundView {
    view: FittedView,
    columns: Vec<Series>,
    laid_out: Option<Box<dyn Bound>>,
}

impl BoundMap for BoundView {
    fn block(&self, rows: &[Series], out: &mut [f64], progress: Progress<'_>) -> Result<(), Error> {
        let Some(laid_out) = &self.laid_out else { return self.view.block(rows, &self.columns, out, progress) };
        let rows = self.view.transformed(rows)?;
        let pairs = rows.len() * self.columns.len();
        self.view.fill(pairs, out, |live, out| Ok(laid_out.block(&signals(&rows, live)?, out, progress)?))
    }
}
