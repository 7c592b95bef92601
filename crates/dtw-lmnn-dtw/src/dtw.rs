use std::ops::ControlFlow;

use serde::{Deserialize, Deserializer, Serialize, de};

use crate::{Band, Bound, Cost, Coupling, Distance, Error, Precision, Progress, Signal, engine::Engine};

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
pub struct Dtw {
    cost: Cost,
    #[serde(deserialize_with = "validated_band")]
    band: Band,
    precision: Precision,
}

fn validated_band<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Band, D::Error> {
    Band::deserialize(deserializer)?.validated().map_err(de::Error::custom)
}

impl Dtw {
    /// The id that [`Distance::save`] gives.
    pub const ID: &str = "dtw";

    /// Sets the cost.
    #[must_use]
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
    #[must_use]
    pub fn with_precision(self, precision: Precision) -> Self {
        Self { precision, ..self }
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
        Engine::path(*self, a, b)
    }

    fn scratch_bytes(&self, coupling: Coupling, channels: usize, frames: usize) -> u64 {
        Engine::scratch_bytes(*self, coupling, channels, frames)
    }

    fn save(&self) -> Option<(String, Vec<u8>)> {
        Some((Self::ID.into(), postcard::to_stdvec(self).ok()?))
    }
}
