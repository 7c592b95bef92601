//! Tells when a bare array has its axes the other way round.
//!
//! The shape alone cannot tell, since a body may have more channels than frames. But a channel changes little from one
//! frame to the next, and neighbouring channels need not be alike. So the rule compares the roughness along the two axes.

use crate::stats::mean;

/// The most series that are looked at, spread over the set.
const LOOKED_AT: usize = 64;
/// Frames that are less rough than this follow on from each other, which settles the matter.
const CONTINUOUS: f64 = 0.65;
/// With so many channels for each frame, and frames that do not follow on, the channels are the time axis.
const LOPSIDED: usize = 8;

/// Whether the values of `series` plainly run along their channels, and not along their frames.
///
/// Each series holds so many `channels`, one after another. NaN is a gap. In doubt, as with noise, the answer is no.
///
/// ```
/// # use dtw_lmnn_core::axes::are_swapped;
/// let value = |channel: u8, frame: u8| (f64::from(frame) / 9.0 + 2.0 * f64::from(channel)).sin();
/// let by_channel: Vec<f64> = (0..3).flat_map(|channel| (0..50).map(move |frame| value(channel, frame))).collect();
/// let by_frame: Vec<f64> = (0..50).flat_map(|frame| (0..3).map(move |channel| value(channel, frame))).collect();
/// assert!(!are_swapped(&[&by_channel], 3) && are_swapped(&[&by_frame], 50));
/// ```
pub fn are_swapped(series: &[&[f64]], channels: usize) -> bool {
    let frames = series.first().and_then(|first| first.len().checked_div(channels)).unwrap_or(0);
    // Recordings differ in their lengths, and never in their number of channels.
    if frames == 0 || series.iter().any(|one| one.len() != channels * frames) {
        return false;
    }
    let (mut along, mut across) = (Vec::new(), Vec::new());
    for one in series.iter().step_by(series.len().div_ceil(LOOKED_AT)) {
        let rows = || one.chunks(frames);
        along.extend(rows().filter_map(|row| roughness(row.iter().copied())));
        // Neighbouring joints lie near each other, so only the channels' movements are compared.
        let means: Vec<f64> =
            rows().map(|row| mean(row.iter().copied().filter(|x| x.is_finite())).unwrap_or(f64::NAN)).collect();
        let movements = |frame: usize| rows().zip(&means).map(move |(row, mean)| row[frame] - mean);
        across.extend((0..frames).filter_map(|frame| roughness(movements(frame))));
    }
    // Three standard errors of the roughness of noise. Taking off the means has used up a frame of each series.
    let luck = 3.0 / ((across.len() * channels) as f64 * (1.0 - 1.0 / frames as f64)).sqrt();
    match (mean(along), mean(across)) {
        // Where both axes are smooth, only a lopsided shape gives cause to ask.
        (Some(along), across) if along < CONTINUOUS => {
            channels >= LOPSIDED * frames && across.is_some_and(|across| across < 0.25 * CONTINUOUS)
        }
        _ if channels >= LOPSIDED * frames => true,
        (Some(along), Some(across)) => {
            // Most recordings are longer than they are wide, so it takes more to doubt one that is.
            let share = if channels > frames { 0.8 } else { 0.25 };
            across < (share * along.min(1.0)).min(1.0 - luck)
        }
        _ => false,
    }
}

/// Half of von Neumann's ratio: near 0 for a smooth line, and 1 on average for values in a random order.
fn roughness(line: impl Iterator<Item = f64> + Clone) -> Option<f64> {
    let line = line.filter(|value| value.is_finite());
    let mean = mean(line.clone())?;
    let steps: f64 = line.clone().zip(line.clone().skip(1)).map(|(a, b)| (a - b).powi(2)).sum();
    let spread: f64 = line.map(|value| (value - mean).powi(2)).sum();
    Some(steps / (2.0 * spread)).filter(|roughness| steps > 0.0 && roughness.is_finite())
}

#[cfg(test)]
mod tests {
    /// The answers on eight series as they are, and transposed. `value` takes a channel, a frame and some noise.
    fn swapped(channels: usize, frames: usize, value: fn(f64, f64, f64) -> f64) -> [bool; 2] {
        let cell = |sample: usize, channel: usize, frame: usize| {
            let noise = (((sample * channels + channel) * frames + frame) as f64 * 12.9898).sin() * 43_758.545;
            value(channel as f64, frame as f64, noise.rem_euclid(1.0) - 0.5)
        };
        let laid_out = |rows: usize, at: &dyn Fn(usize, usize) -> f64| {
            let all: Vec<Vec<f64>> = (0..8).map(|one| (0..channels * frames).map(|i| at(one, i)).collect()).collect();
            super::are_swapped(&all.iter().map(Vec::as_slice).collect::<Vec<_>>(), rows)
        };
        [
            laid_out(channels, &|one, at| cell(one, at / frames, at % frames)),
            laid_out(frames, &|one, at| cell(one, at % channels, at / channels)),
        ]
    }

    #[test]
    fn movement_is_found_on_either_axis_whatever_the_shape() {
        for (channels, frames) in [(1, 40), (2, 30), (4, 30), (24, 24), (75, 16)] {
            let wave = |channel: f64, frame: f64, noise: f64| (frame / 4.0 + 2.0 * channel).sin() + 0.2 * noise;
            assert_eq!(swapped(channels, frames, wave), [false, true], "{channels} × {frames}");
        }
        let with_gaps = |channel: f64, frame: f64, noise| match noise > 0.4 {
            true => f64::NAN,
            false => (frame / 4.0 + 2.0 * channel).sin(),
        };
        assert_eq!(swapped(6, 50, with_gaps), [false, true]);
    }

    #[test]
    fn noise_is_left_alone_unless_its_shape_is_lopsided() {
        assert_eq!(swapped(60, 10, |_, _, noise| noise), [false, false]);
        assert_eq!(swapped(8, 200, |_, _, noise| noise), [false, true]);
        // A body at rest, whose neighbouring joints lie near each other.
        assert!(!swapped(60, 10, |channel, _, noise| channel + 0.01 * noise)[0]);
        assert_eq!(swapped(30, 4, |_, _, _| 0.1), [false, false]);
    }
}
