//! Cross-validated experiments: how well does it work, and why?

mod copies;
mod covariates;
mod evaluate;
mod evaluation;
mod evidence;
mod explain;
mod explanation;
mod maps;
mod movement;
mod permutations;
mod regression;
mod run;
mod score;
mod splits;
mod study;
mod summary;

use dtw_lmnn_validation::Splitter;

pub use covariates::{Adjustment, Covariate, CovariatesAlone};
pub use evaluation::{ClassSize, Evaluation, GroupScore, HeldOut, MethodScore, TwoClassScore};
pub use evidence::JointEvidence;
pub use explanation::{
    ChannelPoint, ChannelRelevance, DimsPoint, Explanation, JointRelevance, JointTest, ViewRelevance,
};
pub use maps::{MapPoint, Maps};
pub use movement::{ClassChannels, Movement};
pub use regression::{HeldOutValue, RegressionResults, RegressionScore};

dtw_lmnn_core::settings! {
    /// How methods are tested. The default is one stratified 10-fold cross-validation that keeps groups apart.
    ///
    /// Everything is fitted, ranked and chosen on each training fold alone, with two exceptions that see no label. So that
    /// each pair is aligned only once, what the built-in views take from the data is fitted on all folds together: channel
    /// scales and principal components. And a channel that is dropped for its gaps is dropped from every
    /// fold.
    #[derive(Debug, Clone, Copy, PartialEq)]
    pub struct Experiment {
        /// Says whether groups are kept apart. Mixing them measures how well known subjects are recognised.
        groups: bool = true, with_groups(groups: bool) => groups;
        /// Says whether to draw [`Maps`] of the first split.
        maps: bool = false, with_maps(maps: bool) => maps;
        /// Has [`explain`](Self::explain) learn this many times from shuffled labels, to test each channel's relevance.
        /// It takes 19 to reach p = 0.05.
        permutations: usize = 0, with_permutations(permutations: usize) => permutations;
        /// Has [`explain`](Self::explain) also score each selected joint dropped, and swapped for its mirror.
        joint_tests: bool = false, with_joint_tests(joint_tests: bool) => joint_tests;
        /// Has [`explain`](Self::explain) first cut each recording into its repetitions. Those of a recording, and of a
        /// group, stay together in every split and count once in every test.
        cycles: bool = false, with_cycles(cycles: bool) => cycles;
        /// Has [`explain`](Self::explain) also train with each of the three leading joints alone, and without it.
        /// That aligns the pairs six more times. The command line and Python always ask for it.
        evidence: bool = false, with_evidence(evidence: bool) => evidence;

        ..
        splitter: Splitter = Splitter::default();
        seed: u64 = 0;
    }
}

impl Experiment {
    /// Sets the number of folds. With no more groups than that, each group is left out once.
    pub fn with_folds(self, folds: usize) -> Self {
        Self { splitter: self.splitter.with_folds(folds), ..self }
    }

    /// Tests on one random split a repeat, which holds out this share, in place of folds.
    pub fn with_holdout(self, share: f64) -> Self {
        Self { splitter: self.splitter.with_holdout(share), ..self }
    }

    /// Repeats with fresh splits.
    pub fn with_repeats(self, repeats: usize) -> Self {
        Self { splitter: self.splitter.with_repeats(repeats), ..self }
    }

    /// Seeds the splits and the shuffles.
    pub fn with_seed(self, seed: u64) -> Self {
        Self { splitter: self.splitter.with_seed(seed), seed, ..self }
    }
}

/// The mean and the sample variance; zeros if there are too few values.
fn mean_and_variance(values: impl Iterator<Item = f64> + Clone) -> (f64, f64) {
    let count = values.clone().count() as f64;
    let mean = values.clone().sum::<f64>() / count.max(1.0);
    (mean, values.map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0).max(1.0))
}
