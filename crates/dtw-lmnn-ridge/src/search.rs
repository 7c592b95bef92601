//! Chooses γ, the ridge and the boost of rare classes from held-out scores.

use dtw_lmnn_core::{Target, parallel::*};
use nalgebra::DMatrix;

use crate::FittedRidge;

/// The settings of the grid. The ridges go from the largest down, and the kernel's diagonal is 1.
pub(crate) const GRID_SHARPNESS: [f64; 5] = [0.5, 1.0, 2.0, 4.0, 8.0];
const GRID_RIDGES: [f64; 4] = [1.0, 0.3, 0.1, 0.03];
/// About how many fits a walk takes.
pub(crate) const TYPICAL_TRIALS: usize = 5;
/// Where a walk starts, and how far it may go.
const FIRST_SHARPNESS: f64 = 2.0;
const SHARPNESS: std::ops::RangeInclusive<f64> = 0.25..=32.0;
const FIRST_RIDGE: f64 = 0.1;
const MOST_RIDGE: f64 = 1.0;

/// A class's scores are multiplied by `(the largest class's size / its size)` to one of these powers. A ridge shrinks
/// the scores of a small class most. Past the root, the noise in those scores would be boosted above the others'.
const BOOST_POWERS: [f64; 5] = [0.5, 0.375, 0.25, 0.125, 0.0];
/// The share of held-out samples that a boost may get wrong beyond the best. Where classes overlap, a boost takes
/// more samples from the large ones than it wins for the small.
const BOOST_COST: f64 = 0.005;

/// What the held-out scores of one fit come to.
pub(crate) struct Tally {
    /// For each of [`BOOST_POWERS`], each class's factor. Other targets have none.
    boosts: [Vec<f64>; BOOST_POWERS.len()],
    /// For each of [`BOOST_POWERS`], the samples that were given a wrong class.
    errors: [usize; BOOST_POWERS.len()],
    samples: usize,
    loss: f64,
}

impl Tally {
    pub(crate) fn new(target: &impl Target) -> Self {
        let members = target.classes().map(|classes| classes.members()).unwrap_or_default();
        let sizes: Vec<f64> = members.iter().map(|members| members.len() as f64).collect();
        let largest = sizes.iter().copied().fold(1.0, f64::max);
        let boosts = BOOST_POWERS.map(|power| sizes.iter().map(|size| (largest / size).powf(power)).collect());
        Self { boosts, errors: Default::default(), samples: 0, loss: 0.0 }
    }

    /// Counts some samples of `target`, given their `scores` as outputs × samples.
    pub(crate) fn add(&mut self, target: &impl Target, samples: &[usize], scores: &DMatrix<f64>) {
        self.samples += samples.len();
        let Some(classes) = target.classes() else {
            self.loss += (target.outputs(samples).transpose() - scores).norm_squared();
            return;
        };
        for (&sample, scores) in samples.iter().zip(scores.as_slice().chunks_exact(scores.nrows())) {
            let own = classes.ids()[sample];
            // A score above 1 for the sample's own class, or below 0 for another, is no miss.
            let miss = |class: usize| (if class == own { 1.0 - scores[class] } else { scores[class] }).max(0.0);
            self.loss += (0..scores.len()).map(|class| miss(class).powi(2)).sum::<f64>();
            for (errors, boost) in self.errors.iter_mut().zip(&self.boosts) {
                let to_beat = scores[own] * boost[own];
                *errors += usize::from(scores.iter().zip(boost).any(|(score, factor)| score * factor > to_beat));
            }
        }
    }

    pub(crate) fn merge(mut self, other: Self) -> Self {
        self.errors.iter_mut().zip(other.errors).for_each(|(errors, more)| *errors += more);
        Self { samples: self.samples + other.samples, loss: self.loss + other.loss, ..self }
    }

    /// The strongest boost that the held-out samples allow.
    pub(crate) fn boost(&self) -> &[f64] {
        let allowed = self.errors.iter().min().unwrap_or(&0) + (BOOST_COST * self.samples as f64) as usize;
        &self.boosts[self.errors.iter().position(|&errors| errors <= allowed).unwrap_or(0)]
    }
}

/// A fit, and how it did on held-out samples.
pub(crate) struct Trial {
    pub(crate) settings: Settings,
    /// Samples × outputs, or landmarks × outputs.
    pub(crate) coefficients: DMatrix<f64>,
    pub(crate) tally: Tally,
}

impl Trial {
    /// The fit with its rare classes boosted.
    pub(crate) fn boosted(mut self) -> Self {
        self.coefficients.column_iter_mut().zip(self.tally.boost()).for_each(|(mut class, &boost)| class *= boost);
        self
    }

    pub(crate) fn fitted(self, id: &'static str, median_distance: f64) -> FittedRidge {
        FittedRidge::new(id, self.settings.sharpness / median_distance, &self.coefficients)
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Settings {
    /// γ times the median distance.
    pub(crate) sharpness: f64,
    pub(crate) ridge: f64,
}

/// The best fit of the grid. `fit` gives `None` where the ridge is too small for the kernel, as the rest then are.
pub(crate) fn grid(fit: impl Fn(Settings) -> Option<Trial> + Sync) -> Option<Trial> {
    let fits =
        |&sharpness: &f64| Vec::from_iter(GRID_RIDGES.iter().map_while(|&ridge| fit(Settings { sharpness, ridge })));
    let all: Vec<Trial> = GRID_SHARPNESS.par_iter().flat_map_iter(fits).collect();
    all.into_iter().min_by(|a, b| a.tally.loss.total_cmp(&b.tally.loss))
}

/// Steps to a wider kernel, a sharper one or a larger ridge, for as long as one of them lowers the held-out loss.
///
/// `fit` gives `None` where the ridge is too small for the kernel. A sharper kernel is nearer the identity, so the
/// walk starts at the first one that fits.
pub(crate) fn walk(fit: impl Fn(Settings) -> Option<Trial>) -> Option<Trial> {
    let mut tried = Vec::new();
    let mut attempt = |settings: Settings| {
        if tried.contains(&settings) || !SHARPNESS.contains(&settings.sharpness) || settings.ridge > MOST_RIDGE {
            return None;
        }
        tried.push(settings);
        fit(settings)
    };
    let wider: fn(Settings) -> Settings = |from| Settings { sharpness: from.sharpness / 2.0, ..from };
    let sharper: fn(Settings) -> Settings = |from| Settings { sharpness: from.sharpness * 2.0, ..from };
    let smoother: fn(Settings) -> Settings = |from| Settings { ridge: from.ridge * 3.0, ..from };

    let first = Settings { sharpness: FIRST_SHARPNESS, ridge: FIRST_RIDGE };
    let starts = std::iter::successors(Some(first), |&from| Some(sharper(from)));
    let mut best = starts.take_while(|start| SHARPNESS.contains(&start.sharpness)).find_map(&mut attempt)?;
    while let Some(better) = [wider, sharper, smoother]
        .into_iter()
        .find_map(|step| attempt(step(best.settings)).filter(|next| next.tally.loss < best.tally.loss))
    {
        best = better;
    }
    Some(best)
}
