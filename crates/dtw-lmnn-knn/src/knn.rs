use std::{num::NonZeroUsize, sync::Arc};

use dtw_lmnn_core::Labels;
use serde::{Deserialize, Serialize};

use crate::{Classifier, Decision, Error, FittedClassifier, Training, error::check_distances};

/// The indexes of the `k` smallest distances, nearest first. Ties go to the lower index.
pub fn nearest(distances: &[f64], k: usize) -> Vec<usize> {
    let closer = |&a: &usize, &b: &usize| distances[a].total_cmp(&distances[b]).then(a.cmp(&b));
    let mut order: Vec<usize> = (0..distances.len()).collect();
    if k < order.len() {
        order.select_nth_unstable_by(k, closer);
        order = order[..k].to_vec();
    }
    order.sort_unstable_by(closer);
    order
}

/// A vote among the k nearest training samples. A tie goes to the class of the nearest tied neighbour.
///
/// A class's score is its share of the votes. Samples at an infinite distance vote only if all are.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Knn {
    k: NonZeroUsize,
}

impl Knn {
    /// The id under which it is saved.
    pub const ID: &str = "knn";

    /// A vote among `k` neighbours, or among all samples when they are fewer.
    ///
    /// # Errors
    /// If `k` is 0.
    pub fn new(k: usize) -> Result<Self, Error> {
        NonZeroUsize::new(k).map(|k| Self { k }).ok_or_else(|| Error::Setting("k must be at least 1".into()))
    }

    /// Restores what [`FittedClassifier::save`] wrote.
    ///
    /// # Errors
    /// [`Error::Damaged`].
    pub fn restore(state: &[u8]) -> Result<Arc<dyn FittedClassifier>, Error> {
        let (knn, labels): (Self, Labels) = postcard::from_bytes(state).map_err(|_| Error::Damaged)?;
        knn.fit(&Training::new(&labels)).map_err(|_| Error::Damaged)
    }
}

impl Classifier for Knn {
    fn fit(&self, training: &Training<'_>) -> Result<Arc<dyn FittedClassifier>, Error> {
        if training.labels().is_empty() {
            return Err(Error::Input("there are no training samples".into()));
        }
        Ok(Arc::new(Voters { knn: *self, labels: training.labels().clone() }))
    }
}

#[derive(Debug)]
struct Voters {
    knn: Knn,
    labels: Labels,
}

impl FittedClassifier for Voters {
    fn predict(&self, distances: &[f64]) -> Result<Decision, Error> {
        check_distances(self.labels.len(), distances)?;
        let mut voters = nearest(distances, self.knn.k.get());
        voters.truncate(voters.partition_point(|&voter| distances[voter].is_finite()).max(1));
        let ballots: Vec<usize> = voters.iter().map(|&voter| self.labels.ids()[voter]).collect();
        let mut votes = vec![0.0; self.labels.names().len()];
        ballots.iter().for_each(|&class| votes[class] += 1.0);
        let winner =
            ballots.iter().fold(ballots[0], |best, &class| if votes[class] > votes[best] { class } else { best });
        Ok(Decision::new(winner, votes.into_iter().map(|votes| votes / ballots.len() as f64).collect()))
    }

    fn refit(&self, training: &Training<'_>) -> Result<Arc<dyn FittedClassifier>, Error> {
        self.knn.fit(training)
    }

    fn save(&self) -> Option<(String, Vec<u8>)> {
        Some((Knn::ID.into(), postcard::to_stdvec(&(self.knn, &self.labels)).ok()?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_majority_wins_and_a_tie_goes_to_the_nearest_tied_class() {
        let labels = Labels::new(["a", "b", "b", "c", "c"]);
        let class = |k, distances: [f64; 5]| {
            Knn::new(k).unwrap().fit(&Training::new(&labels)).unwrap().predict(&distances).unwrap().class
        };
        assert_eq!(class(3, [1.0, 2.0, 3.0, 4.0, 5.0]), 1);
        assert_eq!(class(3, [3.0, 2.0, 9.0, 1.0, 9.0]), 2);
        assert_eq!(class(99, [1.0, 3.0, 4.0, 2.0, 5.0]), 2);
        assert_eq!(class(3, [1.0, f64::INFINITY, f64::INFINITY, f64::INFINITY, f64::INFINITY]), 0);
        assert!(Knn::new(0).is_err());
    }
}
