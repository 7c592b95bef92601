//! Views that align: each series is resampled, transformed and scaled, and then handed to the distance.

use std::{borrow::Cow, num::NonZeroUsize, sync::Arc};

use dtw_lmnn_core::{Series, limits::MAX_FRAMES};
use dtw_lmnn_dtw::{Bound, Coupling, Distance, Progress};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Comparison, View, guide::Guide, scale::scales};
use crate::coarse::{median_frames, resample};
use crate::map::{check_channels, pairs_among, signals, training_channels};
use crate::{BoundMap, Error, Feature, FittedMap, Transform, error::check_output};

/// All that fitting finds, and that is saved.
#[derive(Debug, Clone, Serialize, Deserialize)]
struct State {
    view: View,
    /// One for each channel. Those with 0 are not aligned.
    scales: Vec<f64>,
    /// The view's frames over those of the median training series.
    ratio: f64,
    guide: Option<Guide>,
}

#[derive(Debug, Clone)]
pub(super) struct AlignedView {
    state: State,
    coupling: Coupling,
    /// The model's distance, resampled and guided as the state says.
    distance: Arc<dyn Distance>,
}

impl AlignedView {
    /// The id of a saved view that resamples or is guided.
    pub(super) const ID: &str = "coarse-view";

    pub(super) fn fit(
        view: View,
        coupling: Coupling,
        training: &[Series],
        distance: &Arc<dyn Distance>,
    ) -> Result<Self, Error> {
        if !distance.supports(coupling) {
            return Err(Error::Input(format!("the distance cannot compute the view '{view}'")));
        }
        if let Some(frames) = view.frames.filter(|frames| !(1..=MAX_FRAMES).contains(frames)) {
            return Err(Error::Input(format!("a view aligns from 1 to {MAX_FRAMES} frames, not {frames}")));
        }
        training_channels(training)?;
        let ratio = view.frames.map_or(1.0, |frames| frames as f64 / median_frames(training) as f64);
        let mut state = State { view, scales: scales(view, training), ratio, guide: None };
        if view.comparison == Comparison::Guided && distance.guided(NonZeroUsize::MIN).is_some() {
            state.guide = Guide::fit(training, state.live().count(), |series| state.transformed(series));
        }
        Self::new(state, distance)
    }

    pub(super) fn restore(state: &[u8], distance: &Arc<dyn Distance>) -> Result<Arc<dyn FittedMap>, Error> {
        Ok(Arc::new(Self::new(postcard::from_bytes(state).map_err(|_| Error::Damaged)?, distance)?))
    }

    pub(super) fn restore_plain(state: &[u8], distance: &Arc<dyn Distance>) -> Result<Arc<dyn FittedMap>, Error> {
        let (transform, coupling, scales): (Transform, Coupling, _) =
            postcard::from_bytes(state).map_err(|_| Error::Damaged)?;
        let state = State { view: View::new(transform, coupling), scales, ratio: 1.0, guide: None };
        Ok(Arc::new(Self::new(state, distance)?))
    }

    fn new(state: State, distance: &Arc<dyn Distance>) -> Result<Self, Error> {
        let coupling = state.view.comparison.coupling().filter(|_| state.is_sound()).ok_or(Error::Damaged)?;
        let resampled = state.view.frames.and_then(|_| distance.resampled(state.ratio));
        let mut distance = resampled.unwrap_or_else(|| distance.clone());
        if let Some(guides) = NonZeroUsize::new(state.guides()) {
            let refusal = || Error::Input(format!("the distance cannot be guided, as the view '{}' needs", state.view));
            distance = distance.guided(guides).ok_or_else(refusal)?;
        }
        Ok(Self { state, coupling, distance })
    }

    /// The values that the distance sees: the guide's channels if there is one, and then the live channels.
    fn laid_out(&self, series: &[Series]) -> Result<Vec<Vec<f64>>, Error> {
        check_channels(series, self.state.scales.len())?;
        let lay_out = |series: &Series| match &self.state.guide {
            Some(guide) => guide.in_front_of(&self.state.transformed(series)),
            None => self.state.transformed(series),
        };
        Ok(series.par_iter().with_min_len(16).map(lay_out).collect())
    }

    /// Has `align` write its outputs for signals of so many channels, and moves each to its channel's place in `out`.
    fn fill(
        &self,
        pairs: usize,
        out: &mut [f64],
        align: impl FnOnce(usize, &mut [f64]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (live, guides): (Vec<usize>, _) = (self.state.live().collect(), self.state.guides());
        let features = self.coupling.outputs(self.state.scales.len());
        check_output(pairs, features, out)?;
        if live.is_empty() {
            out.fill(0.0);
            return Ok(());
        }
        if guides == 0 && self.coupling.outputs(live.len()) == features {
            return align(live.len(), out);
        }
        let mut packed = vec![0.0; pairs * (guides + live.len())];
        align(guides + live.len(), &mut packed)?;
        out.fill(0.0);
        for (place, values) in out.chunks_mut(features).zip(packed.chunks(guides + live.len())) {
            live.iter().zip(&values[guides..]).for_each(|(&channel, &value)| place[channel] = value);
        }
        Ok(())
    }
}

impl State {
    fn is_sound(&self) -> bool {
        !self.scales.is_empty()
            && self.scales.iter().all(|scale| scale.is_finite())
            && self.view.frames.is_none_or(|frames| (1..=MAX_FRAMES).contains(&frames))
            && self.ratio > 0.0
            && self.guide.as_ref().is_none_or(|guide| {
                self.view.comparison == Comparison::Guided && guide.is_sound_for(self.live().count())
            })
    }

    fn live(&self) -> impl Iterator<Item = usize> + '_ {
        (0..self.scales.len()).filter(|&channel| self.scales[channel] != 0.0)
    }

    fn guides(&self) -> usize {
        self.guide.as_ref().map_or(0, Guide::components)
    }

    /// The lengths at which series of these lengths are aligned.
    fn lengths(&self, frames: (usize, usize)) -> (usize, usize) {
        self.view.frames.map_or(frames, |coarse| (coarse, coarse))
    }

    /// The live channels, one after another.
    fn transformed(&self, series: &Series) -> Vec<f64> {
        let mut out = Vec::with_capacity(self.view.frames.unwrap_or(series.frames()) * self.live().count());
        for (channel, &scale) in series.values().chunks(series.frames()).zip(&self.scales) {
            if scale != 0.0 {
                self.view.apply(channel, scale, &mut out);
            }
        }
        out
    }
}

impl View {
    /// Appends the channel to `out` as this view sees it, times `scale`.
    pub(super) fn apply(self, channel: &[f64], scale: f64, out: &mut Vec<f64>) {
        let channel = self.frames.map_or(Cow::Borrowed(channel), |frames| resample(channel, frames).into());
        self.transform.apply(&channel, scale, out);
    }
}

impl FittedMap for AlignedView {
    fn features(&self) -> Vec<Feature> {
        let own = self.coupling != Coupling::Dependent;
        let outputs = 0..self.coupling.outputs(self.state.scales.len());
        outputs.map(|channel| Feature::new(own.then_some(channel), self.state.view.to_string())).collect()
    }

    fn block(&self, rows: &[Series], columns: &[Series], out: &mut [f64], progress: Progress<'_>) -> Result<(), Error> {
        let (rows, columns) = (self.laid_out(rows)?, self.laid_out(columns)?);
        self.fill(rows.len() * columns.len(), out, |channels, out| {
            let (rows, columns) = (signals(&rows, channels)?, signals(&columns, channels)?);
            Ok(self.distance.block(self.coupling, &rows, &columns, out, progress)?)
        })
    }

    fn triangle(&self, set: &[Series], out: &mut [f64], progress: Progress<'_>) -> Result<(), Error> {
        let set = self.laid_out(set)?;
        self.fill(pairs_among(set.len()), out, |channels, out| {
            Ok(self.distance.triangle(self.coupling, &signals(&set, channels)?, out, progress)?)
        })
    }

    fn bind(&self, columns: &[Series], needed: &[bool]) -> Result<Option<Box<dyn BoundMap>>, Error> {
        let mut view = self.clone();
        // On a shared path, a channel that nobody reads still helps to choose the path.
        if self.coupling == Coupling::PerChannel {
            let scales = view.state.scales.iter_mut().zip(needed);
            scales.filter(|(_, needed)| !**needed).for_each(|(scale, _)| *scale = 0.0);
        }
        let (channels, values) = (view.state.guides() + view.state.live().count(), view.laid_out(columns)?);
        let bound =
            if channels == 0 { None } else { self.distance.bind(self.coupling, &signals(&values, channels)?)? };
        Ok(Some(Box::new(BoundView { view, columns: columns.to_vec(), bound })))
    }

    fn scratch_bytes(&self, frames: usize) -> u64 {
        self.pair_scratch_bytes((frames, frames))
    }

    fn pair_scratch_bytes(&self, frames: (usize, usize)) -> u64 {
        let channels = self.state.guides() + self.state.live().count();
        self.distance.pair_scratch_bytes(self.coupling, channels, self.state.lengths(frames))
    }

    fn check_lengths(&self, frames: (usize, usize)) -> Result<(), Error> {
        match self.state.live().next() {
            Some(_) => Ok(self.distance.check_lengths(self.coupling, self.state.lengths(frames))?),
            None => Ok(()),
        }
    }

    fn keeps_channels_apart(&self) -> bool {
        self.coupling == Coupling::PerChannel
    }

    fn save(&self) -> Option<(String, Vec<u8>)> {
        let State { view, scales, .. } = &self.state;
        Some(match *view == View::new(view.transform, self.coupling) {
            true => (View::ID.into(), postcard::to_stdvec(&(view.transform, self.coupling, scales)).ok()?),
            false => (Self::ID.into(), postcard::to_stdvec(&self.state).ok()?),
        })
    }
}

struct BoundView {
    view: AlignedView,
    columns: Vec<Series>,
    bound: Option<Box<dyn Bound>>,
}

impl BoundMap for BoundView {
    fn block(&self, rows: &[Series], out: &mut [f64], progress: Progress<'_>) -> Result<(), Error> {
        let Some(bound) = &self.bound else { return self.view.block(rows, &self.columns, out, progress) };
        let rows = self.view.laid_out(rows)?;
        let pairs = rows.len() * self.columns.len();
        self.view.fill(pairs, out, |channels, out| Ok(bound.block(&signals(&rows, channels)?, out, progress)?))
    }
}
