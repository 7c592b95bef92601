//! Reduces a tick to a row of whole numbers: a few principal components, and then the speed of each.
//!
//! Levels and travel have components of their own, since they differ in kind and in size.

use dtw_lmnn_core::{Channel, pca};
use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

/// The most components of levels, and of travel.
const COMPONENTS: [usize; 2] = [12, 4];
/// The whole number for one standard deviation of a leading component.
pub(crate) const ONE: f64 = (1 << 20) as f64;
/// Components are cut off at this many deviations, so that a spike cannot swamp a long window.
const REACH: f64 = 30.0;
/// The most ticks that the components are found on.
const SAMPLE: usize = 3000;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Basis {
    centre: Vec<f64>,
    /// Each component's weight for each channel.
    axes: Vec<Vec<f64>>,
    /// How many of the components, the first ones, are of levels.
    pub(crate) levels: usize,
}

impl Basis {
    /// From the ticks of events alone, so that a long background does not decide what is looked at.
    pub(crate) fn fit(ticks: &[&[f64]], channels: &[Channel], travels: &[bool]) -> Self {
        let sample: Vec<&[f64]> = ticks.iter().copied().step_by(ticks.len().div_ceil(SAMPLE).max(1)).collect();
        let mean = |of: &dyn Fn(&[f64]) -> f64| sample.iter().map(|tick| of(tick)).sum::<f64>() / sample.len() as f64;
        let all = 0..channels.len();
        let centre: Vec<f64> = all.clone().map(|c| if travels[c] { 0.0 } else { mean(&|tick| tick[c]) }).collect();
        let variances: Vec<f64> = all.clone().map(|c| mean(&|tick| (tick[c] - centre[c]).powi(2))).collect();

        // Channels in one known unit keep their proportions, so that a joint that hardly moves is not scaled up.
        let is_like = |a: usize, b: usize| {
            a == b
                || channels[a].unit().is_some() && channels[a].unit() == channels[b].unit() && travels[a] == travels[b]
        };
        let scale = |c| {
            let alike: Vec<f64> =
                all.clone().filter(|&other| is_like(c, other)).map(|other| variances[other]).collect();
            Some((alike.len() as f64 / alike.iter().sum::<f64>()).sqrt())
                .filter(|scale| scale.is_finite())
                .unwrap_or(0.0)
        };
        let scales: Vec<f64> = all.clone().map(scale).collect();

        let [levels, travel] = [false, true].map(|travel| {
            let scale = |c: usize| if travels[c] == travel { scales[c] } else { 0.0 };
            let data = DMatrix::from_fn(sample.len(), channels.len(), |at, c| (sample[at][c] - centre[c]) * scale(c));
            let unscaled = |axis: Vec<f64>| axis.iter().enumerate().map(|(c, weight)| weight * scale(c)).collect();
            principal_axes(&data, COMPONENTS[usize::from(travel)]).into_iter().map(unscaled).collect::<Vec<Vec<f64>>>()
        });
        Self { centre, levels: levels.len(), axes: [levels, travel].concat() }
    }

    pub(crate) fn components(&self) -> usize {
        self.axes.len()
    }

    /// The row of a tick, given the row before it in its run.
    pub(crate) fn row(&self, tick: &[f64], previous: Option<&[i64]>) -> Vec<i64> {
        let component = |axis: &Vec<f64>| {
            let sum: f64 = tick.iter().zip(&self.centre).zip(axis).map(|((x, centre), w)| (x - centre) * w).sum();
            (sum.clamp(-REACH, REACH) * ONE) as i64
        };
        let mut row: Vec<i64> = self.axes.iter().map(component).collect();
        for at in 0..self.axes.len() {
            // Travel is a change already.
            let from = if at < self.levels { previous.map_or(row[at], |previous| previous[at]) } else { 0 };
            row.push((row[at] - from).abs());
        }
        row
    }

    pub(crate) fn is_sound(&self, channels: usize) -> bool {
        (self.levels.max(1)..=COMPONENTS.iter().sum()).contains(&self.axes.len())
            && self.axes.iter().chain([&self.centre]).all(|values| values.len() == channels)
    }
}

/// Up to `count` leading axes of the rows of `data`.
///
/// They are half whitened: the first component gets deviation 1, and another the root of its ratio to the first.
fn principal_axes(data: &DMatrix<f64>, count: usize) -> Vec<Vec<f64>> {
    let span = pca::leading_subspace(&data.transpose(), 2 * count, |i, j| (((i + 1) * (j + 1)) as f64).powi(2).sin());
    let within = data * &span;
    let Some((variances, vectors)) = pca::eigen(within.tr_mul(&within) / data.nrows() as f64) else {
        return Vec::new();
    };
    let axis = |at: usize| (&span * vectors.column(at) / (variances[0] * variances[at]).powf(0.25)).data.into();
    (0..variances.len()).filter(|&at| variances[at] > 1e-8 * variances[0]).take(count).map(axis).collect()
}
