use serde::{Deserialize, Deserializer, Serialize, de};

use crate::{Band, Cost, Coupling, Distance, Error, Precision, Signal, kernel};

/// Dynamic time warping with the unweighted steps (1, 0), (0, 1) and (1, 1), on the processor.
///
/// The default has the Euclidean cost, no band, and `f64` precision.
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
        coupling.check([&a, &b], 1, out)?;
        kernel::pair(self, coupling, a, b, out);
        if self.cost == Cost::Euclidean {
            out.iter_mut().for_each(|sum| *sum = sum.sqrt());
        }
        if out.iter().all(|value| value.is_finite()) { Ok(()) } else { Err(Error::Overflow) }
    }

    fn supports(&self, _coupling: Coupling) -> bool {
        true
    }

    fn path(&self, a: Signal<'_>, b: Signal<'_>) -> Result<Vec<(usize, usize)>, Error> {
        Coupling::Dependent.check([&a, &b], 1, &[0.0])?;
        Ok(kernel::path(self, a, b))
    }

    fn save(&self) -> Option<(String, Vec<u8>)> {
        Some((Self::ID.into(), postcard::to_stdvec(self).ok()?))
    }
}
