//! Views that align: each series is resampled, transformed and scaled, and then handed to the distance.

use std::{num::NonZeroUsize, sync::Arc};

use dtw_lmnn_core::Series;
use dtw_lmnn_dtw::{Bound, Coupling, Distance, Progress, pairs_among};
use serde::{Deserialize, Serialize};

use super::{Comparison, View, channels::Channels, components::Components};
use crate::coarse::median_frames;
use crate::map::signals;
use crate::{BoundMap, Error, Feature, FittedMap, error::check_output};

/// The principal components that guide a path. More found no better paths on held-out subjects.
const GUIDES: usize = 4;

/// All that fitting finds, and that is saved.
#[derive(Debug, Clone, Serialize, Deserialize)]
struct State {
    channels: Channels,
    /// The frames that are aligned, over those that they stand for in the median training series.
    ratio: f64,
    guides: Option<Components>,
}

#[derive(Debug, Clone)]
pub(super) struct AlignedView {
    state: State,
    coupling: Coupling,
    /// The model's distance, resampled and guided as the state says.
    distance: Arc<dyn Distance>,
}

impl AlignedView {
    /// The id of a saved view that aligns all frames, with no guide.
    pub(super) const PLAIN_ID: &str = "view";
    /// The id of a saved view that resamples or is guided.
    pub(super) const ID: &str = "coarse-view";

    pub(super) fn fit(channels: Channels, training: &[Series], distance: &Arc<dyn Distance>) -> Result<Self, Error> {
        let view = channels.view;
        if !view.comparison.coupling().is_some_and(|coupling| distance.supports(coupling)) {
            return Err(Error::Input(format!("the distance cannot compute the view '{view}'")));
        }
        let ratio = view.frames.map_or(1.0, |frames| frames as f64 / channels.seen(median_frames(training)) as f64);
        let is_guided = view.comparison == Comparison::Guided
            && channels.live().count() > GUIDES
            && distance.guided(NonZeroUsize::MIN).is_some();
        let guides = is_guided.then(|| Components::fit(GUIDES, &channels, training));
        Self::new(State { channels, ratio, guides }, distance)
    }

    pub(super) fn restore(id: &str, state: &[u8], distance: &Arc<dyn Distance>) -> Result<Self, Error> {
        let plain = |(transform, coupling, scales)| {
            let channels = Channels { view: View::new(transform, coupling), scales, share: 1.0 };
            State { channels, ratio: 1.0, guides: None }
        };
        let state = if id == Self::ID { postcard::from_bytes(state) } else { postcard::from_bytes(state).map(plain) };
        Self::new(state.map_err(|_| Error::Damaged)?, distance)
    }

    fn new(state: State, distance: &Arc<dyn Distance>) -> Result<Self, Error> {
        let State { channels, ratio, guides } = &state;
        let view = channels.view;
        let sound_guides = |guides: &Components| view.comparison == Comparison::Guided && guides.suit(channels);
        let is_sound = channels.is_sound() && *ratio > 0.0 && guides.as_ref().is_none_or(sound_guides);
        let coupling = view.comparison.coupling().filter(|_| is_sound).ok_or(Error::Damaged)?;
        let mut distance = view.frames.and_then(|_| distance.resampled(*ratio)).unwrap_or_else(|| distance.clone());
        if let Some(count) = guides.as_ref().and_then(|guides| NonZeroUsize::new(guides.count())) {
            let refusal = || Error::Input(format!("the distance cannot be guided, as the view '{view}' needs"));
            distance = distance.guided(count).ok_or_else(refusal)?;
        }
        Ok(Self { state, coupling, distance })
    }

    /// The values that the distance sees: the guides if there are any, and then the live channels.
    fn laid_out(&self, series: &[Series]) -> Result<Vec<Vec<f64>>, Error> {
        self.state.channels.map(series, |values, _| match &self.state.guides {
            Some(guides) => [guides.of(&values).as_slice(), &values].concat(),
            None => values,
        })
    }

    /// The number of channels that the distance sees.
    fn width(&self) -> usize {
        self.state.guides.as_ref().map_or(0, Components::count) + self.state.channels.live().count()
    }

    /// The lengths at which series of these lengths are aligned.
    fn lengths(&self, (p, q): (usize, usize)) -> (usize, usize) {
        (self.state.channels.length(p), self.state.channels.length(q))
    }

    /// Has `align` fill `out` for the live channels, then moves each value to its channel's place.
    fn fill(
        &self,
        pairs: usize,
        out: &mut [f64],
        align: impl FnOnce(&mut [f64]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let channels = &self.state.channels;
        let (live, features): (Vec<usize>, _) = (channels.live().collect(), self.coupling.outputs(channels.count()));
        check_output(pairs, features, out)?;
        if live.is_empty() {
            out.fill(0.0);
            return Ok(());
        }
        let packed = self.coupling.outputs(live.len());
        align(&mut out[..pairs * packed])?;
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

impl FittedMap for AlignedView {
    fn features(&self) -> Vec<Feature> {
        let (channels, own) = (&self.state.channels, self.coupling != Coupling::Dependent);
        let outputs = 0..self.coupling.outputs(channels.count());
        outputs.map(|channel| Feature::new(own.then_some(channel), channels.view.to_string())).collect()
    }

    fn block(&self, rows: &[Series], columns: &[Series], out: &mut [f64], progress: Progress<'_>) -> Result<(), Error> {
        let (rows, columns) = (self.laid_out(rows)?, self.laid_out(columns)?);
        self.fill(rows.len() * columns.len(), out, |out| {
            let (rows, columns) = (signals(&rows, self.width())?, signals(&columns, self.width())?);
            Ok(self.distance.block(self.coupling, &rows, &columns, out, progress)?)
        })
    }

    fn triangle(&self, set: &[Series], out: &mut [f64], progress: Progress<'_>) -> Result<(), Error> {
        let set = self.laid_out(set)?;
        self.fill(pairs_among(set.len()), out, |out| {
            Ok(self.distance.triangle(self.coupling, &signals(&set, self.width())?, out, progress)?)
        })
    }

    fn bind(&self, columns: &[Series], needed: &[bool]) -> Result<Option<Box<dyn BoundMap>>, Error> {
        let mut view = self.clone();
        // Otherwise a channel that nobody reads still has a say in the others' features.
        if self.keeps_channels_apart() {
            let scales = view.state.channels.scales.iter_mut().zip(needed);
            scales.filter(|(_, needed)| !**needed).for_each(|(scale, _)| *scale = 0.0);
        }
        let (width, values) = (view.width(), view.laid_out(columns)?);
        let bound = if width == 0 { None } else { self.distance.bind(self.coupling, &signals(&values, width)?)? };
        Ok(Some(Box::new(BoundView { view, columns: columns.to_vec(), bound })))
    }

    fn scratch_bytes(&self, frames: (usize, usize)) -> u64 {
        self.distance.scratch_bytes(self.coupling, self.width(), self.lengths(frames))
    }

    fn check_lengths(&self, frames: (usize, usize)) -> Result<(), Error> {
        if self.width() == 0 { Ok(()) } else { Ok(self.distance.check_lengths(self.coupling, self.lengths(frames))?) }
    }

    fn keeps_channels_apart(&self) -> bool {
        self.state.channels.view.keeps_channels_apart()
    }

    fn save(&self) -> Option<(String, Vec<u8>)> {
        let Channels { view, scales, .. } = &self.state.channels;
        Some(match *view == View::new(view.transform, self.coupling) {
            true => (Self::PLAIN_ID.into(), postcard::to_stdvec(&(view.transform, self.coupling, scales)).ok()?),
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
        self.view.fill(pairs, out, |out| Ok(bound.block(&signals(&rows, self.view.width())?, out, progress)?))
    }
}
