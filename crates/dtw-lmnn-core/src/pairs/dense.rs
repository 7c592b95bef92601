use super::{PairSource, all_but};
use crate::Error;

const NAME: &str = "the pair features";

/// The features of all pairs, each unordered pair stored once, with `D_ji = D_ij`.
#[derive(Debug, Clone, PartialEq)]
pub struct DensePairs {
    samples: usize,
    features: usize,
    values: Vec<f64>,
}

impl DensePairs {
    /// Takes `values` in which the pair `(i, j)`, for `j < i`, starts at `(i (i − 1) / 2 + j) * features`.
    ///
    /// # Errors
    /// If there are no samples or features, or the values are of the wrong number or not finite.
    pub fn new(samples: usize, features: usize, values: Vec<f64>) -> Result<Self, Error> {
        Error::check_count(NAME, "samples", samples, u32::MAX as usize)?;
        Error::check_count(NAME, "features", features, usize::MAX)?;
        let expected = (samples.saturating_mul(samples - 1) / 2).saturating_mul(features);
        Error::check_shape(NAME, "values", expected, values.len())?;
        if let Some(at) = values.iter().position(|value| !value.is_finite()) {
            let pair = at / features;
            let i = (8 * pair + 1).isqrt().div_ceil(2);
            let j = pair - i * (i - 1) / 2;
            let place = format!("samples {} and {}, feature {}", j + 1, i + 1, at % features + 1);
            return Err(Error::NotFinite { name: NAME.into(), place, value: values[at] });
        }
        Ok(Self { samples, features, values })
    }

    /// The values, laid out as for [`new`](Self::new).
    pub fn values(&self) -> &[f64] {
        &self.values
    }
}

impl PairSource for DensePairs {
    fn samples(&self) -> usize {
        self.samples
    }

    fn features(&self) -> usize {
        self.features
    }

    fn partners(&self, sample: usize) -> Vec<usize> {
        all_but(sample, self.samples)
    }

    fn pair(&self, i: usize, j: usize, out: &mut [f64]) {
        match self.stored(i, j) {
            Some(values) => out.copy_from_slice(values),
            None => out.fill(0.0),
        }
    }

    fn stored(&self, i: usize, j: usize) -> Option<&[f64]> {
        let (later, earlier) = (i.max(j), i.min(j));
        (i != j).then(|| &self.values[(later * (later - 1) / 2 + earlier) * self.features..][..self.features])
    }

    fn is_complete(&self) -> bool {
        true
    }
}
