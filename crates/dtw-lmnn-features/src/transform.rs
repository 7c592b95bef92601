use dtw_lmnn_core::stats::mean_and_deviation;
use serde::{Deserialize, Serialize};

/// Differences below this share of a channel's magnitude are rounding noise.
pub(crate) const NOISE: f64 = 1e-12;

dtw_lmnn_core::named! {
    /// What is done to each channel of a series before it is aligned.
    #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub enum Transform {
        /// Nothing: the channel's level counts.
        #[default]
        Values => "values",
        /// Mean 0 and deviation 1 within the series, so that only its shape counts. A flat channel becomes zeros.
        ZScore => "z-score",
        /// The change from frame to frame, as a central difference, so that its speed counts.
        Derivative => "derivative",
        /// The smoothed derivative over the speed of all channels together, so that only where the movement heads counts.
        Direction => "direction",
    }
}

impl Transform {
    /// Appends the transformed channel, of the same length and times `scale`, to `out`. A direction is not yet
    /// [divided by its speed](divide_by_speed).
    pub(crate) fn apply(self, channel: &[f64], scale: f64, out: &mut Vec<f64>) {
        match self {
            Self::Values => out.extend(channel.iter().map(|value| value * scale)),
            Self::ZScore => {
                let (mean, deviation) = mean_and_deviation(channel);
                let scale = if deviation > NOISE * mean.abs() { scale / deviation } else { 0.0 };
                out.extend(channel.iter().map(|value| (value - mean) * scale));
            }
            Self::Derivative => {
                let (second, last) = (1.min(channel.len() - 1), channel.len() - 1);
                out.push((channel[second] - channel[0]) * scale);
                out.extend(channel.windows(3).map(|near| (near[2] - near[0]) * scale / 2.0));
                out.extend((last > 0).then(|| (channel[last] - channel[last - 1]) * scale));
            }
            Self::Direction => {
                let padded = [&channel[..1], channel, &channel[channel.len() - 1..]].concat();
                let smooth: Vec<f64> =
                    padded.windows(3).map(|near| (near[0] + near[2]) / 4.0 + near[1] / 2.0).collect();
                Self::Derivative.apply(&smooth, scale, out);
            }
        }
    }
}

/// Divides each frame of `velocities`, which are scaled channels of `frames` frames, by its speed.
#[doc(hidden)]
pub fn divide_by_speed(velocities: &mut [f64], frames: usize) {
    /// This share of the series' usual speed is added to each frame's, so that a pause has no direction.
    const PAUSE: f64 = 0.3;
    let (mut squares, share) = (vec![0.0; frames], frames as f64 / velocities.len() as f64);
    for channel in velocities.chunks(frames) {
        squares.iter_mut().zip(channel).for_each(|(square, velocity)| *square += share * velocity * velocity);
    }
    let floor = PAUSE * (squares.iter().sum::<f64>() / frames as f64).sqrt() + NOISE.sqrt();
    let factors: Vec<f64> = squares.iter().map(|square| 1.0 / (square.sqrt() + floor)).collect();
    for channel in velocities.chunks_mut(frames) {
        channel.iter_mut().zip(&factors).for_each(|(velocity, factor)| *velocity *= factor);
    }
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
