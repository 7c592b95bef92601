//! The few triplets on which one round works, and the model of the objective that they make.

use dtw_lmnn_core::{Metric, PairSource};
use nalgebra::DMatrix;

use crate::scan::{self, Pair, slice_len};
use crate::{Error, Problem, Tracker};

/// Which matrices M are allowed. A sum of `D Dᵀ` is held whole for `Full`, and as one row for `Diagonal`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shape {
    Full,
    Diagonal,
}

impl Shape {
    /// `Σ w D Dᵀ`, or its diagonal.
    pub(crate) fn scatter(self, source: &dyn PairSource, pairs: &[Pair], weights: &[f64]) -> DMatrix<f64> {
        match self {
            Self::Full => source.scatter(pairs, weights),
            Self::Diagonal => DMatrix::from_vec(1, source.features(), source.diagonal_scatter(pairs, weights)),
        }
    }

    /// [`scatter`](Self::scatter) that can be cancelled.
    pub(crate) fn sum(
        self,
        source: &dyn PairSource,
        pairs: &[Pair],
        weights: &[f64],
        tracker: &Tracker<'_>,
    ) -> Result<DMatrix<f64>, Error> {
        let cost = source.features() * if self == Self::Full { source.features() } else { 8 };
        sum_slices(pairs, weights, cost, tracker, |pairs, weights| self.scatter(source, pairs, weights))
    }
}

/// Adds up `part` over slices of the pairs, with a chance to cancel between them.
pub(crate) fn sum_slices(
    pairs: &[Pair],
    weights: &[f64],
    cost: usize,
    tracker: &Tracker<'_>,
    part: impl Fn(&[Pair], &[f64]) -> DMatrix<f64>,
) -> Result<DMatrix<f64>, Error> {
    let mut slices = pairs.chunks(slice_len(cost)).zip(weights.chunks(slice_len(cost)));
    let (pairs, weights) = slices.next().unwrap_or_default();
    slices.try_fold(part(pairs, weights), |sum, (pairs, weights)| tracker.poll().map(|()| sum + part(pairs, weights)))
}

/// A triplet's term in the model is `max(low z, high z)`, for its violation z.
///
/// The range is `[0, c]` for a triplet that stands for itself, and wider for one drawn to stand for others.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Triplet {
    /// The position of `(i, j)` among the set's pairs.
    pub(crate) target: usize,
    /// The position of `(i, l)` among the set's pairs.
    pub(crate) impostor: usize,
    pub(crate) low: f64,
    pub(crate) high: f64,
    /// The multiplier, between `low` and `high`.
    pub(crate) alpha: f64,
}

impl Triplet {
    pub(crate) fn violation(&self, distances: &[f64]) -> f64 {
        1.0 + distances[self.target] - distances[self.impostor]
    }

    pub(crate) fn loss(&self, violation: f64) -> f64 {
        violation * if violation > 0.0 { self.high } else { self.low }
    }

    pub(crate) fn is_free(&self) -> bool {
        self.low < self.alpha && self.alpha < self.high
    }
}

/// Violated triplets that are not held. While they stay violated their loss is linear: `constant + ⟨sum, M⟩`.
pub(crate) struct Frozen {
    pub(crate) sum: DMatrix<f64>,
    pub(crate) constant: f64,
}

pub(crate) struct WorkingSet<'a> {
    pub(crate) problem: Problem<'a>,
    pub(crate) shape: Shape,
    /// All target pairs, and then the impostor pairs.
    pub(crate) pairs: Vec<Pair>,
    /// The number of target pairs.
    pub(crate) targets: usize,
    pub(crate) triplets: Vec<Triplet>,
    pub(crate) frozen: Option<Frozen>,
    /// The number of violated triplets, held or not, when the set was picked.
    pub(crate) violated: u64,
}

impl WorkingSet<'_> {
    pub(crate) fn distances(&self, metric: &Metric, tracker: &Tracker<'_>) -> Result<Vec<f64>, Error> {
        scan::distances(self.problem.pairs(), metric, &self.pairs, tracker)
    }

    /// Each pair's weight in `S + A`, for one multiplier a triplet.
    pub(crate) fn weights(&self, multipliers: impl IntoIterator<Item = f64>) -> Vec<f64> {
        let mut weights = vec![0.0; self.pairs.len()];
        weights[..self.targets].fill(1.0);
        for (triplet, alpha) in self.triplets.iter().zip(multipliers) {
            weights[triplet.target] += alpha;
            weights[triplet.impostor] -= alpha;
        }
        weights
    }

    /// `Σ α` and `G = S + A` at the current multipliers, frozen triplets included.
    pub(crate) fn dual(&self, tracker: &Tracker<'_>) -> Result<(f64, DMatrix<f64>), Error> {
        let multipliers = self.triplets.iter().map(|triplet| triplet.alpha);
        let sum = self.shape.sum(self.problem.pairs(), &self.pairs, &self.weights(multipliers.clone()), tracker)?;
        let total = multipliers.sum::<f64>() + self.constant();
        Ok((total, if let Some(frozen) = &self.frozen { sum + &frozen.sum } else { sum }))
    }

    /// Whether the multipliers are those of the whole problem, so that their bound holds for it.
    pub(crate) fn certifies(&self) -> bool {
        self.triplets.iter().all(|triplet| (0.0..=self.problem.c()).contains(&triplet.alpha))
    }

    /// Whether some triplets stand for others.
    pub(crate) fn is_sample(&self) -> bool {
        self.triplets.iter().any(|triplet| triplet.high - triplet.low > self.problem.c())
    }

    pub(crate) fn constant(&self) -> f64 {
        self.frozen.as_ref().map_or(0.0, |frozen| frozen.constant)
    }

    /// The terms of the model that are linear in M: the targets' distances and the frozen triplets.
    pub(crate) fn linear(&self, metric: &Metric, distances: &[f64]) -> f64 {
        let frozen = self.frozen.as_ref().map_or(0.0, |frozen| match self.shape {
            Shape::Full => (metric.l() * &frozen.sum).dot(&metric.l()),
            Shape::Diagonal => frozen.sum.tr_dot(&metric.weights()),
        });
        distances[..self.targets].iter().sum::<f64>() + frozen
    }

    /// The t for which the model is least at `t M`, and its value there.
    ///
    /// An iterate that misses its margins by ε pays c ε for each, but meets them all when it is stretched by ε.
    pub(crate) fn best_scale(&self, metric: &Metric, distances: &[f64]) -> (f64, f64) {
        let (linear, quadratic) = (self.linear(metric, distances), self.problem.shrinkage_term(metric));
        let lead = |triplet: &Triplet| distances[triplet.impostor] - distances[triplet.target];
        // The slope rises at each t where a triplet meets its margin. Only 1/2 < t < 2 is searched.
        let (mut slope, mut kinks) = (linear, Vec::new());
        for triplet in &self.triplets {
            let lead = lead(triplet);
            slope -= lead * if lead < 2.0 { triplet.high } else { triplet.low };
            if 0.5 < lead && lead < 2.0 {
                kinks.push((1.0 / lead, lead * (triplet.high - triplet.low)));
            }
        }
        kinks.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let mut scale = 0.5;
        for (kink, rise) in kinks.into_iter().chain([(2.0, 0.0)]) {
            if slope + 2.0 * quadratic * kink >= 0.0 {
                scale = if quadratic > 0.0 { (-0.5 * slope / quadratic).max(scale) } else { scale };
                break;
            }
            (scale, slope) = (kink, slope + rise);
        }
        let hinge: f64 = self.triplets.iter().map(|triplet| triplet.loss(1.0 - scale * lead(triplet))).sum();
        (scale, self.constant() + scale * linear + scale * scale * quadratic + hinge)
    }
}
