use serde::{Deserialize, Serialize};

/// Differences below this share of a channel's magnitude are rounding noise.
pub(crate) const NOISE: f64 = 1e-12;

/// What is done to each channel of a series before it is aligned.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Transform {
    /// Nothing: the channel's level counts.
    #[default]
    Values,
    /// Mean 0 and deviation 1 within the series, so that only its shape counts. A flat channel becomes zeros.
    ZScore,
    /// The change from frame to frame, as a central difference, so that its speed counts.
    Derivative,
}

impl Transform {
    pub(crate) const ALL: [Self; 3] = [Self::Values, Self::ZScore, Self::Derivative];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Values => "values",
            Self::ZScore => "z-score",
            Self::Derivative => "derivative",
        }
    }

    /// Appends the transformed channel, of the same length and times `scale`, to `out`.
    pub(crate) fn apply(self, channel: &[f64], scale: f64, out: &mut Vec<f64>) {
        match self {
            Self::Values => out.extend(channel.iter().map(|value| value * scale)),
            Self::ZScore => {
                let (mean, deviation) = mean_and_deviation(channel);
                let scale = if deviation > NOISE * mean.abs() { scale / deviation } else { 0.0 };
                out.extend(channel.iter().map(|value| (value - mean) * scale));
            }
            Self::Derivative => out.extend((0..channel.len()).map(|frame| {
                let (before, after) = (frame.saturating_sub(1), (frame + 1).min(channel.len() - 1));
                (channel[after] - channel[before]) * scale / (after - before).max(1) as f64
            })),
        }
    }
}

pub(crate) fn magnitude(values: &[f64]) -> f64 {
    values.iter().fold(0.0, |largest, value| value.abs().max(largest))
}

pub(crate) fn mean_and_deviation(values: &[f64]) -> (f64, f64) {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    // Squares are taken in units of the largest value, so that they neither overflow nor vanish.
    let unit = magnitude(values).max(f64::MIN_POSITIVE);
    (mean, unit * (values.iter().map(|value| ((value - mean) / unit).powi(2)).sum::<f64>() / count).sqrt())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn transforms_give_the_expected_values_and_never_blow_up_rounding() {
        let of = |transform: Transform, channel: &[f64]| {
            let mut out = Vec::new();
            transform.apply(channel, 1.0, &mut out);
            out
        };
        assert_eq!(of(Transform::Derivative, &[0.0, 1.0, 4.0, 9.0]), [1.0, 2.0, 4.0, 5.0]);
        assert_eq!(of(Transform::Derivative, &[7.0]), [0.0]);
        assert_eq!(of(Transform::ZScore, &[2.0, 4.0]), [-1.0, 1.0]);
        assert_eq!(of(Transform::ZScore, &[0.1 + 0.2, 0.3, 0.3]), [0.0; 3]);
    }
}
