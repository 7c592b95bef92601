//! The factor that a view gives each channel, so that units do not matter and rounding noise is never amplified.

use dtw_lmnn_core::Series;
use rayon::prelude::*;

use super::{Comparison, View};
use crate::Transform;
use crate::transform::{NOISE, magnitude, mean_and_deviation};

/// One factor for each channel of `training`, which is not empty; 0 where the view holds nothing but rounding noise.
pub(super) fn scales(view: View, training: &[Series]) -> Vec<f64> {
    (0..training[0].channels().len()).into_par_iter().map(|channel| scale(view, training, channel)).collect()
}

fn scale(view: View, training: &[Series], channel: usize) -> f64 {
    let keeps_units = matches!(view.comparison, Comparison::PerChannel | Comparison::Dependent);
    let channels = || training.iter().filter_map(|series| series.channel_values(channel));
    let size = channels().map(magnitude).fold(0.0, f64::max);
    if view.transform == Transform::Values && keeps_units {
        return f64::from(size > 0.0);
    }
    let mut values = Vec::new();
    channels().for_each(|channel| view.apply(channel, 1.0, &mut values));
    // A clock, for one, has the same derivative and z-scores in every series but for rounding.
    let noise = if view.transform == Transform::ZScore { NOISE.sqrt() } else { NOISE * size };
    let length = |series: &Series| view.frames.unwrap_or(series.frames());
    let frames = length(&training[0]);
    let alike = training.iter().all(|series| length(series) == frames)
        && values.iter().zip(values[..frames].iter().cycle()).all(|(a, b)| (a - b).abs() <= noise);
    match mean_and_deviation(&values).1 {
        deviation if alike || deviation <= noise => 0.0,
        _ if keeps_units => 1.0,
        deviation => 1.0 / deviation,
    }
}
