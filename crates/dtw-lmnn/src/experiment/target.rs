//! What `evaluate` needs of a kind of target. Class labels are the one kind so far.

use dtw_lmnn_core::{Labels, Monitor, Target};

use super::{Evaluation, run::TestSet, score::Outcome, splits::SplitData};
use crate::{Error, data::Data, train::Fitted};

/// A target that can be cross-validated. Each split learns its metric from the strata of its training samples.
pub(super) trait Evaluate: Target {
    /// What one method did on one split.
    type Outcome: Send;
    type Scores;

    /// The target of each sample.
    fn read(data: Data<'_>) -> Result<Self, Error>;

    /// These samples, then those of `other`.
    fn chain(&self, other: &Self) -> Self;

    /// Answers a split's test samples, given what was `fitted` to the training samples that have this target.
    fn answer(
        &self,
        fitted: &Fitted,
        test: &TestSet<'_>,
        maps: bool,
        monitor: &dyn Monitor,
    ) -> Result<Self::Outcome, Error>;

    /// Sums up each method's outcome on each split.
    fn score(all: &SplitData<Self>, outcomes: Vec<Vec<Self::Outcome>>) -> Result<Self::Scores, Error>;
}

impl Evaluate for Labels {
    type Outcome = Outcome;
    type Scores = Evaluation;

    fn read(data: Data<'_>) -> Result<Self, Error> {
        data.labels()
    }

    fn chain(&self, other: &Self) -> Self {
        Self::new(self.iter().chain(other.iter()))
    }

    fn answer(&self, fitted: &Fitted, test: &TestSet<'_>, maps: bool, monitor: &dyn Monitor) -> Result<Outcome, Error> {
        Outcome::new(fitted, test, maps, monitor)
    }

    fn score(all: &SplitData, outcomes: Vec<Vec<Outcome>>) -> Result<Evaluation, Error> {
        all.score(outcomes)
    }
}

#[cfg(test)]
mod tests;
