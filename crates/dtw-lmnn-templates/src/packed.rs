//! Numbers in two bytes each, which keeps a model small.

use serde::{Deserialize, Serialize};

/// Values as multiples of one step. They are rounded as they are fitted, so that saving changes no answer.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Packed {
    step: f32,
    /// Little-endian `i16`.
    #[serde(with = "serde_bytes")]
    multiples: Vec<u8>,
}

impl Packed {
    pub(crate) fn new<T: Copy + Into<f64>>(values: &[T]) -> Self {
        let largest = values.iter().fold(0.0, |largest, &value| value.into().abs().max(largest));
        let step = (largest / f64::from(i16::MAX)).max(1e-30);
        let mut multiples = vec![0; 2 * values.len()];
        for (bytes, &value) in multiples.as_chunks_mut().0.iter_mut().zip(values) {
            let steps = value.into() * step.recip();
            *bytes = ((steps + 0.5_f64.copysign(steps)) as i16).to_le_bytes();
        }
        Self { step: step as f32, multiples }
    }

    pub(crate) fn len(&self) -> usize {
        self.multiples.len() / 2
    }

    /// Whether what was read from a file has so many values, none of which could overflow a sum.
    pub(crate) fn has(&self, count: usize) -> bool {
        self.len() == count && (0.0..1e9).contains(&self.step)
    }

    #[inline(always)]
    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = f32> + Clone {
        let step = self.step;
        self.multiples.as_chunks().0.iter().map(move |&bytes| f32::from(i16::from_le_bytes(bytes)) * step)
    }

    pub(crate) fn get(&self, at: usize) -> f32 {
        f32::from(i16::from_le_bytes(self.multiples.as_chunks().0[at])) * self.step
    }

    pub(crate) fn widened(&self) -> Vec<f64> {
        self.iter().map(f64::from).collect()
    }

    /// The dot product, in sixteen running sums so that it vectorises.
    #[inline(always)]
    pub(crate) fn dot(&self, values: &[f32]) -> f64 {
        let (ours, mut sums) = (self.multiples.as_chunks::<2>().0, [0.0_f32; 16]);
        let ((ours, our_rest), (theirs, their_rest)) = (ours.as_chunks::<16>(), values.as_chunks::<16>());
        let product = |bytes: [u8; 2], value: f32| f32::from(i16::from_le_bytes(bytes)) * value;
        for (ours, theirs) in ours.iter().zip(theirs) {
            sums = std::array::from_fn(|lane| sums[lane] + product(ours[lane], theirs[lane]));
        }
        let rest = our_rest.iter().zip(their_rest).map(|(&bytes, &value)| product(bytes, value));
        sums.into_iter().chain(rest).map(f64::from).sum::<f64>() * f64::from(self.step)
    }
}
