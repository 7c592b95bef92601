//! Chooses γ, the ridge and the boost of rare classes from held-out scores, in few fits.

use dtw_lmnn_core::Labels;
use nalgebra::DMatrix;

use super::expansion::Expansion;

/// About how many fits a search takes.
pub(super) const TYPICAL_TRIALS: usize = 5;
/// Where a search starts, and how far it may go. Sharpness is γ times the median distance.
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

/// A score's loss. A score past its target, which is 1 for a member of the class and 0 for others, has none.
pub(super) fn squared_miss(score: f64, is_member: bool) -> f64 {
    (if is_member { 1.0 - score } else { score }).max(0.0).powi(2)
}

/// What the held-out scores of one fit come to.
pub(super) struct Tally {
    /// For each of [`BOOST_POWERS`], each class's factor.
    boosts: [Vec<f64>; BOOST_POWERS.len()],
    /// For each of [`BOOST_POWERS`], the samples that were given a wrong class.
    errors: [usize; BOOST_POWERS.len()],
    samples: usize,
    loss: f64,
}

impl Tally {
    pub(super) fn new(labels: &Labels) -> Self {
        let sizes: Vec<f64> = labels.members().iter().map(|members| members.len() as f64).collect();
        let largest = sizes.iter().copied().fold(1.0, f64::max);
        let boosts = BOOST_POWERS.map(|power| sizes.iter().map(|size| (largest / size).powf(power)).collect());
        Self { boosts, errors: Default::default(), samples: 0, loss: 0.0 }
    }

    /// Counts samples of these classes, given their `scores` as classes × samples.
    pub(super) fn add(&mut self, classes: impl Iterator<Item = usize>, scores: &DMatrix<f64>) {
        for (own, scores) in classes.zip(scores.as_slice().chunks_exact(scores.nrows())) {
            self.samples += 1;
            self.loss += (0..scores.len()).map(|class| squared_miss(scores[class], class == own)).sum::<f64>();
            for (errors, boost) in self.errors.iter_mut().zip(&self.boosts) {
                let to_beat = scores[own] * boost[own];
                *errors += usize::from(scores.iter().zip(boost).any(|(score, factor)| score * factor > to_beat));
            }
        }
    }

    pub(super) fn merge(mut self, other: Self) -> Self {
        self.errors.iter_mut().zip(other.errors).for_each(|(errors, more)| *errors += more);
        Self { samples: self.samples + other.samples, loss: self.loss + other.loss, ..self }
    }

    /// The strongest boost that the held-out samples allow.
    fn boost(&self) -> &[f64] {
        let allowed = self.errors.iter().min().unwrap_or(&0) + (BOOST_COST * self.samples as f64) as usize;
        &self.boosts[self.errors.iter().position(|&errors| errors <= allowed).unwrap_or(0)]
    }
}

/// A fit, and how it did on held-out samples.
pub(super) struct Trial {
    /// Samples × classes, or landmarks × classes.
    pub(super) coefficients: DMatrix<f64>,
    pub(super) tally: Tally,
}

impl Trial {
    /// The classifier, with its rare classes boosted.
    pub(super) fn into_expansion(self, gamma: f64) -> Expansion {
        let boost = self.tally.boost();
        Expansion::new(gamma, &self.coefficients.map_with_location(|_, class, value| value * boost[class]))
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Settings {
    pub(super) sharpness: f64,
    pub(super) ridge: f64,
}

/// Steps to a wider kernel, a sharper one or a larger ridge, for as long as one of them lowers the held-out loss.
///
/// `fit` gives `None` where the ridge is too small for the kernel. A sharper kernel is nearer the identity, so the
/// walk starts at the first one that fits.
pub(super) fn search(fit: impl Fn(Settings) -> Option<Trial>) -> Option<(Settings, Trial)> {
    let mut tried = Vec::new();
    let mut attempt = |settings: Settings| {
        if tried.contains(&settings) || !SHARPNESS.contains(&settings.sharpness) || settings.ridge > MOST_RIDGE {
            return None;
        }
        tried.push(settings);
        fit(settings).map(|trial| (settings, trial))
    };
    let wider: fn(Settings) -> Settings = |from| Settings { sharpness: from.sharpness / 2.0, ..from };
    let sharper: fn(Settings) -> Settings = |from| Settings { sharpness: from.sharpness * 2.0, ..from };
    let smoother: fn(Settings) -> Settings = |from| Settings { ridge: from.ridge * 3.0, ..from };

    let first = Settings { sharpness: FIRST_SHARPNESS, ridge: FIRST_RIDGE };
    let starts = std::iter::successors(Some(first), |&from| Some(sharper(from)));
    let mut best = starts.take_while(|start| SHARPNESS.contains(&start.sharpness)).find_map(&mut attempt)?;
    while let Some(better) = [wider, sharper, smoother]
        .into_iter()
        .find_map(|step| attempt(step(best.0)).filter(|next| next.1.tally.loss < best.1.tally.loss))
    {
        best = better;
    }
    Some(best)
}
