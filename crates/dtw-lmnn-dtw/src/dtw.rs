use std::{num::NonZeroUsize, ops::ControlFlow, sync::Arc};

use serde::{Deserialize, Deserializer, Serialize, de};

use crate::{Band, Bound, Cost, Coupling, Distance, Error, Precision, Progress, Signal};
use crate::{distance::common_channels, engine::Engine};

/// Dynamic time warping with the unweighted steps (1, 0), (0, 1) and (1, 1), on the processor.
///
/// The default has the Euclidean cost, no band, and `f64` precision. A pair's distances have the same bits in either
/// order, in any batch and on any number of threads. Processors without fused multiply-add round differently.
///
/// Of equally cheap steps back, a path takes the diagonal, and otherwise the step in the shorter series. Between
/// equal lengths, that is the one whose values come first when the two are compared frame by frame.
///
/// Memory is linear in the length, except that [`Coupling::SharedPath`] and [`Distance::path`] store 4 bytes for each
/// cell inside the band. Past 2 GB a thread, about 22,000 unbanded frames, they give [`Error::PathMemory`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct Dtw {
    cost: Cost,
    #[serde(deserialize_with = "validated_band")]
    band: Band,
    precision: Precision,
    #[serde(skip)]
    guides: Option<NonZeroUsize>,
}

fn validated_band<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Band, D::Error> {
    Band::deserialize(deserializer)?.validated().map_err(de::Error::custom)
}

impl Dtw {
    /// The id that [`Distance::save`] gives.
    pub const ID: &str = "dtw";

    /// Sets the cost.
    pub fn with_cost(self, cost: Cost) -> Self {
        Self { cost, ..self }
    }

    /// Sets the band.
    ///
    /// # Errors
    /// [`Error::Setting`] if it is a fraction outside 0 to 1.
    pub fn with_band(self, band: Band) -> Result<Self, Error> {
        Ok(Self { band: band.validated()?, ..self })
    }

    /// Sets the precision.
    pub fn with_precision(self, precision: Precision) -> Self {
        Self { precision, ..self }
    }

    /// What [`Distance::guided`] gives. Guides belong to a layout of channels, not to a model's settings, so such a
    /// distance cannot be saved.
    pub fn with_guides(self, guides: NonZeroUsize) -> Self {
        Self { guides: Some(guides), ..self }
    }

    /// These settings for series that were resampled to `ratio` times their frames: a radius is scaled, and rounded up.
    pub fn with_resampling(self, ratio: f64) -> Self {
        match self.band {
            // Without the nudge, 0.07 × 100 would round up to 8.
            Band::Radius(radius) => Self { band: Band::Radius((radius as f64 * ratio - 1e-9).ceil() as usize), ..self },
            Band::None | Band::Fraction(_) => self,
        }
    }

    /// How many of a series' `channels` only choose the path, and give no output. 0 unless it is guided.
    pub fn guides(&self, coupling: Coupling, channels: usize) -> usize {
        self.guides.filter(|_| coupling == Coupling::SharedPath).map_or(0, |guides| guides.get().min(channels))
    }

    /// Does what [`Coupling::check`] does, but counts no outputs for guides.
    ///
    /// # Errors
    /// As [`Coupling::check`].
    pub fn check<'a>(
        &self,
        coupling: Coupling,
        signals: impl IntoIterator<Item = &'a Signal<'a>>,
        pairs: usize,
        out: &[f64],
    ) -> Result<usize, Error> {
        let channels = common_channels(signals.into_iter().map(Signal::channels))?;
        coupling.check_output(channels - self.guides(coupling, channels), pairs, out)
    }

    /// The [`path`](Distance::path) from `a` to each of `others`. Each lane finds one, so this is far quicker than a loop.
    ///
    /// # Errors
    /// If the channels differ; [`Error::PathMemory`] or [`Error::Cancelled`].
    pub fn paths(
        &self,
        a: Signal<'_>,
        others: &[Signal<'_>],
        progress: Progress<'_>,
    ) -> Result<Vec<Vec<(usize, usize)>>, Error> {
        Engine::new(*self, Coupling::SharedPath, &[&[a], others].concat())?.paths(a, others, progress)
    }

    /// The cost.
    pub fn cost(&self) -> Cost {
        self.cost
    }

    /// The band.
    pub fn band(&self) -> Band {
        self.band
    }

    /// The precision.
    pub fn precision(&self) -> Precision {
        self.precision
    }

    /// Reads the state that [`Distance::save`] gave.
    ///
    /// # Errors
    /// [`Error::State`] if it is damaged.
    pub fn restore(state: &[u8]) -> Result<Self, Error> {
        match postcard::take_from_bytes(state) {
            Ok((dtw, [])) => Ok(dtw),
            Ok((_, rest)) => Err(Error::State(format!("{} bytes are left over", rest.len()))),
            Err(cause) => Err(Error::State(cause.to_string())),
        }
    }
}

impl Distance for Dtw {
    fn pair(&self, coupling: Coupling, a: Signal<'_>, b: Signal<'_>, out: &mut [f64]) -> Result<(), Error> {
        self.block(coupling, &[a], &[b], out, &|_, _| ControlFlow::Continue(()))
    }

    fn supports(&self, _coupling: Coupling) -> bool {
        true
    }

    fn block(
        &self,
        coupling: Coupling,
        rows: &[Signal<'_>],
        columns: &[Signal<'_>],
        out: &mut [f64],
        progress: Progress<'_>,
    ) -> Result<(), Error> {
        Engine::new(*self, coupling, columns)?.bind(columns).block(rows, out, progress)
    }

    fn triangle(
        &self,
        coupling: Coupling,
        set: &[Signal<'_>],
        out: &mut [f64],
        progress: Progress<'_>,
    ) -> Result<(), Error> {
        Engine::new(*self, coupling, set)?.triangle(set, out, progress)
    }

    fn bind(&self, coupling: Coupling, columns: &[Signal<'_>]) -> Result<Option<Box<dyn Bound>>, Error> {
        Ok(Some(Box::new(Engine::new(*self, coupling, columns)?.bind(columns))))
    }

    fn path(&self, a: Signal<'_>, b: Signal<'_>) -> Result<Vec<(usize, usize)>, Error> {
        Ok(self.paths(a, &[b], &|_, _| ControlFlow::Continue(()))?.concat())
    }

    fn scratch_bytes(&self, coupling: Coupling, channels: usize, frames: (usize, usize)) -> u64 {
        Engine::scratch_bytes(*self, coupling, channels, frames)
    }

    fn check_lengths(&self, coupling: Coupling, frames: (usize, usize)) -> Result<(), Error> {
        if coupling == Coupling::SharedPath { Engine::check_path(*self, frames) } else { Ok(()) }
    }

    fn resampled(&self, ratio: f64) -> Option<Arc<dyn Distance>> {
        Some(Arc::new(self.with_resampling(ratio)))
    }

    fn guided(&self, guides: NonZeroUsize) -> Option<Arc<dyn Distance>> {
        Some(Arc::new(self.with_guides(guides)))
    }

    fn save(&self) -> Option<(String, Vec<u8>)> {
        self.guides.is_none().then_some((Self::ID.into(), postcard::to_stdvec(self).ok()?))
    }
}
