use dtw_lmnn_validation::{Confusion, Protocol};
use serde::Serialize;

use super::Maps;
use crate::params::{FitSummary, Params};

/// How well methods classify samples that they were not trained on. From [`Experiment::evaluate`](super::Experiment::evaluate).
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Evaluation {
    /// How the samples were split.
    pub protocol: Protocol,
    /// The number of samples, a fixed test set included.
    pub samples: usize,
    /// The number of groups; 0 if there are none or they were mixed, when the figures may not hold for new subjects.
    pub groups: usize,
    /// The size of each class, in the order of a confusion matrix's classes.
    pub class_sizes: Vec<ClassSize>,
    /// How the first method prepared the recordings of the first split, in a few lines.
    pub preparation: Vec<String>,
    /// The accuracy of always answering the commonest class of the tested samples.
    pub chance: f64,
    /// The methods, in the order given.
    pub methods: Vec<MethodScore>,
    /// The first method's maps, if they were asked for and it learns.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub maps: Option<Maps>,
}

/// How much was studied of one class.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ClassSize {
    /// The class.
    pub class: String,
    /// The groups that have it; 0 if there are none.
    pub people: usize,
    /// Its samples.
    pub samples: usize,
}

/// One method's results.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct MethodScore {
    /// The [`Method`](crate::Method)'s name.
    pub name: String,
    /// The share of right answers, pooled over all test samples.
    pub accuracy: f64,
    /// A 95% interval for the accuracy. With groups, it allows for a subject's samples being right or wrong together.
    pub interval: [f64; 2],
    /// The share of the test samples that a model would call unknown by default. They are scored by their best class.
    pub unknown: f64,
    /// The mean of `recall` over the classes that were tested.
    pub balanced_accuracy: f64,
    /// More scores, if there are two classes.
    #[serde(flatten)]
    pub two_classes: Option<TwoClassScore>,
    /// The standard deviation of `fold_accuracies`; 0 for a single split.
    pub std: f64,
    /// The test against the first method: an exact one, in which each group counts once, or each sample if there are
    /// no groups. With several splits it is the paired t-test over them, if that gives more.
    pub p_value: f64,
    /// The same with Nadeau and Bengio's correction to the t-test, since splits share training samples. Trust this one.
    pub p_value_corrected: f64,
    /// The probability of doing so well by chance. A group's samples count as they do in `interval`.
    pub p_value_chance: f64,
    /// Whether `p_value_chance` is at most 0.05.
    pub beats_chance: bool,
    /// The accuracy on each split.
    pub fold_accuracies: Vec<f64>,
    /// The share of each of the confusion matrix's classes that was recognised; `None` if it was never tested.
    pub recall: Vec<Option<f64>>,
    /// How often each class was taken for each, over all splits.
    pub confusion: Confusion,
    /// The results for each tested group.
    pub by_group: Vec<GroupScore>,
    /// When each group has one class: the share of groups whose samples were mostly recognised.
    pub group_accuracy: Option<f64>,
    /// The settings as they were used on the first split.
    pub settings: FitSummary,
    /// The settings that repeat this method, with the preset's values filled in. They hold no stage of your own.
    pub params: Params,
    /// The answer to each test sample, split by split.
    pub predictions: Vec<HeldOut>,
    /// Those of `predictions` that are wrong.
    pub mistakes: Vec<HeldOut>,
}

/// How well one of two classes is detected.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TwoClassScore {
    /// The class whose name sorts last, as `patient` does beside `control`.
    pub positive: String,
    /// The share of its samples that were recognised.
    pub sensitivity: f64,
    /// The same for the other class.
    pub specificity: f64,
    /// The area under the ROC curve, of the held-out scores of all splits together.
    pub auc: f64,
    /// A 95% interval for that, in which each group counts once; `None` if they are too few to tell.
    pub auc_interval: Option<[f64; 2]>,
    /// At most about 200 corners of the curve: 1 less the specificity, and the sensitivity.
    pub roc: Vec<[f64; 2]>,
}

/// The answer to a sample that was held out of training.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct HeldOut {
    /// Its name.
    pub sample: String,
    /// Its group, if groups were kept apart.
    pub group: Option<String>,
    /// Its true class.
    pub truth: String,
    /// The class that it was taken for.
    pub label: String,
    /// The split that tested it, counted from 1.
    pub fold: usize,
}

/// How well one group's samples were recognised.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct GroupScore {
    /// The group.
    pub name: String,
    /// The share of right answers.
    pub accuracy: f64,
}
