use std::fmt;
use std::sync::OnceLock;

use nalgebra::DMatrix;

use super::vector::about_median;
use super::{PairSource, all_but, bulk};
use crate::{Error, Metric};

const NAME: &str = "the view of the pairs";

/// Some of a source's samples and features, rescaled. It never copies pair features.
///
/// Each `with_*` call works on the view as it stands: indexes count its samples or features, not the source's.
#[derive(Clone)]
#[must_use]
pub struct PairView<'a> {
    source: &'a dyn PairSource,
    /// The source's index of each sample.
    samples: Vec<usize>,
    /// The view's index of each of the source's samples.
    places: Vec<Option<usize>>,
    features: Option<Vec<usize>>,
    scales: Option<Vec<f64>>,
    points: OnceLock<Option<DMatrix<f64>>>,
}

impl<'a> PairView<'a> {
    /// The whole of `source`.
    pub fn new(source: &'a dyn PairSource) -> Self {
        let samples: Vec<usize> = (0..source.samples()).collect();
        let places = samples.iter().copied().map(Some).collect();
        Self { source, samples, places, features: None, scales: None, points: OnceLock::new() }
    }

    /// Keeps these samples, in this order.
    ///
    /// # Errors
    /// If there are none, or one is repeated or past the end.
    pub fn with_samples(self, samples: Vec<usize>) -> Result<Self, Error> {
        let samples = select(&self.samples, &samples, "samples")?;
        let mut places = vec![None; self.places.len()];
        for (place, &sample) in samples.iter().enumerate() {
            if places[sample].replace(place).is_some() {
                return Err(Error::Invalid { name: NAME.into(), cause: format!("sample index {sample} is repeated") });
            }
        }
        Ok(Self { samples, places, points: OnceLock::new(), ..self })
    }

    /// Keeps these features, in this order.
    ///
    /// # Errors
    /// If there are none, or one is past the end.
    pub fn with_features(self, features: Vec<usize>) -> Result<Self, Error> {
        let scales = self.scales.map(|scales| select(&scales, &features, "features")).transpose()?;
        let current = self.features.unwrap_or_else(|| (0..self.source.features()).collect());
        let features = select(&current, &features, "features")?;
        let is_all = features.iter().copied().eq(0..self.source.features());
        Ok(Self { features: (!is_all).then_some(features), scales, points: OnceLock::new(), ..self })
    }

    /// Multiplies each of the view's features by its scale.
    ///
    /// # Errors
    /// Unless there is one finite scale for each feature.
    pub fn with_scales(self, mut scales: Vec<f64>) -> Result<Self, Error> {
        Error::check_shape(NAME, "scales", self.features(), scales.len())?;
        scales.iter_mut().zip(self.scales.iter().flatten()).for_each(|(scale, earlier)| *scale *= earlier);
        if let Some(at) = scales.iter().position(|scale| !scale.is_finite()) {
            return Err(Error::NotFinite { name: NAME.into(), place: format!("scale {}", at + 1), value: scales[at] });
        }
        Ok(Self { scales: Some(scales), points: OnceLock::new(), ..self })
    }

    /// Writes the view's features of a pair to `out`, given `all` that the source has.
    fn narrow(&self, all: &[f64], out: &mut [f64]) {
        match (&self.features, &self.scales) {
            (None, None) => out.copy_from_slice(all),
            (None, Some(scales)) => out.iter_mut().zip(all).zip(scales).for_each(|((out, d), scale)| *out = d * scale),
            (Some(kept), None) => out.iter_mut().zip(kept).for_each(|(out, &at)| *out = all[at]),
            (Some(kept), Some(scales)) => {
                out.iter_mut().zip(kept).zip(scales).for_each(|((out, &at), scale)| *out = all[at] * scale);
            }
        }
    }

    /// Each feature's index in the source and its scale, if sums over pairs are the source's to give: one that is not
    /// complete may have summed pairs that it no longer holds.
    fn summed_by_source(&self) -> Option<Vec<(usize, f64)>> {
        let describe = |at: usize| {
            (self.features.as_ref().map_or(at, |kept| kept[at]), self.scales.as_ref().map_or(1.0, |scales| scales[at]))
        };
        let applies = !self.is_complete() && self.samples.len() == self.source.samples();
        applies.then(|| (0..self.features()).map(describe).collect())
    }
}

fn select<T: Copy>(items: &[T], indexes: &[usize], what: &'static str) -> Result<Vec<T>, Error> {
    Error::check_count(NAME, what, indexes.len(), usize::MAX)?;
    let past_end = |index| format!("index {index} is past the last of {} {what}", items.len());
    let item =
        |&at: &usize| items.get(at).copied().ok_or_else(|| Error::Invalid { name: NAME.into(), cause: past_end(at) });
    indexes.iter().map(item).collect()
}

impl PairSource for PairView<'_> {
    fn samples(&self) -> usize {
        self.samples.len()
    }

    fn features(&self) -> usize {
        self.features.as_ref().map_or(self.source.features(), Vec::len)
    }

    fn partners(&self, sample: usize) -> Vec<usize> {
        if self.is_complete() {
            return all_but(sample, self.samples());
        }
        let partners = self.source.partners(self.samples[sample]);
        let mut kept: Vec<usize> = partners.into_iter().filter_map(|partner| self.places[partner]).collect();
        kept.sort_unstable();
        kept
    }

    fn pair(&self, i: usize, j: usize, out: &mut [f64]) {
        self.gather(&[(i, j)], out);
    }

    fn is_complete(&self) -> bool {
        self.source.is_complete()
    }

    fn points(&self) -> Option<&DMatrix<f64>> {
        let select = |all: &DMatrix<f64>| {
            let kept = about_median(DMatrix::from_fn(self.features(), self.samples(), |feature, sample| {
                all[(self.features.as_ref().map_or(feature, |kept| kept[feature]), self.samples[sample])]
            }));
            kept.map_with_location(|feature, _, value| self.scales.as_ref().map_or(value, |by| value * by[feature]))
        };
        self.points.get_or_init(|| self.source.points().map(select)).as_ref()
    }

    fn second_moments(&self) -> DMatrix<f64> {
        let Some(kept) = self.summed_by_source() else { return bulk::second_moments(self) };
        let all = self.source.second_moments();
        DMatrix::from_fn(kept.len(), kept.len(), |a, b| all[(kept[a].0, kept[b].0)] * (kept[a].1 * kept[b].1))
    }

    fn mean_squares(&self) -> Vec<f64> {
        let Some(kept) = self.summed_by_source() else { return bulk::mean_squares(self) };
        let all = self.source.mean_squares();
        kept.into_iter().map(|(feature, scale)| all[feature] * scale * scale).collect()
    }

    fn stored(&self, i: usize, j: usize) -> Option<&[f64]> {
        let is_unchanged = self.features.is_none() && self.scales.is_none();
        self.source.stored(self.samples[i], self.samples[j]).filter(|_| is_unchanged)
    }

    fn gather(&self, pairs: &[(usize, usize)], out: &mut [f64]) {
        let n = self.features().max(1);
        let pairs: Vec<_> = pairs.iter().map(|&(i, j)| (self.samples[i], self.samples[j])).collect();
        let is_stored = pairs.first().is_some_and(|&(i, j)| self.source.stored(i, j).is_some());
        if self.features.is_none() && !is_stored {
            // The source may have a quick way to gather many pairs.
            self.source.gather(&pairs, out);
            if let Some(scales) = &self.scales {
                for out in out.chunks_exact_mut(n) {
                    out.iter_mut().zip(scales).for_each(|(out, scale)| *out *= scale);
                }
            }
            return;
        }
        let mut buffer = Vec::new();
        for (&pair, out) in pairs.iter().zip(out.chunks_exact_mut(n)) {
            self.narrow(bulk::read(self.source, pair, &mut buffer), out);
        }
    }

    fn distances(&self, metric: &Metric, pairs: &[(usize, usize)]) -> Vec<f64> {
        let (Some(l), Some(scales)) = (metric.as_diagonal(), &self.scales) else {
            return bulk::distances(self, metric, pairs);
        };
        // Reading a pair once, where it lies, makes a scan as quick as memory allows.
        bulk::in_lanes(pairs, 4 * l.len(), &|lane| {
            let (mut buffer, mut kept) = (Vec::new(), vec![0.0; l.len()]);
            let distance = |&(i, j): &(usize, usize)| {
                let all = bulk::read(self.source, (self.samples[i], self.samples[j]), &mut buffer);
                if self.features.is_none() {
                    return crate::stats::sum_of([all, scales, l.as_slice()], |[d, scale, l]| (d * scale * l).powi(2));
                }
                self.narrow(all, &mut kept);
                crate::stats::sum_of([&kept, l.as_slice()], |[d, l]| (d * l).powi(2))
            };
            lane.iter().map(distance).collect()
        })
    }
}

impl fmt::Debug for PairView<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut view = f.debug_struct("PairView");
        view.field("samples", &self.samples()).field("features", &self.features()).finish_non_exhaustive()
    }
}
