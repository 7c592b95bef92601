use std::{fmt, str::FromStr};

use dtw_lmnn_regularize::EffectiveDims;
use serde::{Deserialize, Serialize};

use crate::Error;

macro_rules! parse_names {
    ($($type:ident: $what:literal),+) => {$(
        impl FromStr for $type {
            type Err = Error;

            fn from_str(name: &str) -> Result<Self, Error> {
                let found = Self::ALL.iter().copied().find(|choice| choice.name() == name);
                found.ok_or_else(|| Error::unknown($what, name, Self::ALL.iter().map(|choice| choice.name())))
            }
        }
    )+};
}

parse_names!(Preset: "preset", Method: "method", SolverKind: "solver", ClassifierKind: "classifier", PairStorage: "pair storage");

dtw_lmnn_core::named! {
    /// A set of defaults for the other settings.
    #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
    #[serde(rename_all = "kebab-case")]
    pub enum Preset {
        /// The published method: one view, Euclidean cost in f64, the exact optimum with no scaling or shrinkage, and kNN.
        /// The default for feature tables.
        Paper => "paper",
        /// Six views on every frame, absolute cost in f32, roots, scaling, a full metric with a shrinkage of 0.3, and kernel
        /// ridge.
        Full => "full",
        /// Posture, a few templates of each class, a diagonal metric on their costs, and a linear head that is fair to
        /// rare classes. The default for recordings.
        Fast => "fast",
    }
}

impl Preset {
    /// The preset that applies when none is set, for the kind of data that `method` takes.
    pub fn default_for(method: Method) -> Self {
        if method.takes_table() { Self::Paper } else { Self::Fast }
    }
}

/// How many frames or landmarks to use. It prints as, and parses from, `auto`, `all` or a number.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Amount {
    /// As many as suit the training data.
    Auto,
    /// All that there are.
    All,
    /// So many; at least 1.
    Count(usize),
}

impl From<usize> for Amount {
    fn from(count: usize) -> Self {
        Self::Count(count)
    }
}

impl fmt::Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Auto => f.pad("auto"),
            Self::All => f.pad("all"),
            Self::Count(count) => count.fmt(f),
        }
    }
}

impl FromStr for Amount {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let named = [Self::Auto, Self::All].into_iter().find(|amount| amount.to_string() == text);
        named
            .or(text.parse().ok().map(Self::Count))
            .ok_or(Error::setting(format!("'{text}' is not a count, all or auto")))
    }
}

dtw_lmnn_core::named! {
    /// What is fitted. All but `DtwLmnn` and `Lmnn` are for comparison, and keep [`Preset::Paper`]'s settings.
    #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
    #[serde(rename_all = "kebab-case")]
    pub enum Method {
        /// LMNN on DTW features. The default for recordings.
        DtwLmnn => "dtw-lmnn",
        /// kNN under dependent DTW.
        DtwKnn => "dtw-knn",
        /// kNN under per-channel DTW, with `M = I`.
        DtwiKnn => "dtwi-knn",
        /// LMNN on per-channel Euclidean distances, with the longer series subsampled.
        EuclideanLmnn => "euclidean-lmnn",
        /// kNN under dependent DTW on three principal components.
        PcaDtwKnn => "pca-dtw-knn",
        /// LMNN on a feature table. The default for tables.
        Lmnn => "lmnn",
        /// Euclidean kNN on a feature table.
        Knn => "knn",
    }
}

impl Method {
    /// Whether it takes a feature table, and not recordings.
    pub fn takes_table(self) -> bool {
        matches!(self, Self::Lmnn | Self::Knn)
    }

    /// Whether it learns a metric.
    pub fn learns(self) -> bool {
        matches!(self, Self::DtwLmnn | Self::EuclideanLmnn | Self::Lmnn)
    }
}

dtw_lmnn_core::named! {
    /// A built-in solver.
    #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
    #[serde(rename_all = "kebab-case")]
    pub enum SolverKind {
        /// [`Lagrangian`](crate::solver::Lagrangian): a full metric, or one of limited rank.
        Lagrangian => "lagrangian",
        /// [`Diagonal`](crate::solver::Diagonal): one weight for each feature.
        Diagonal => "diagonal",
        /// [`Sdp`](crate::solver::Sdp), which needs the cargo feature `sdp`.
        Sdp => "sdp",
    }
}

dtw_lmnn_core::named! {
    /// A built-in classifier.
    #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
    #[serde(rename_all = "kebab-case")]
    pub enum ClassifierKind {
        /// [`Knn`](crate::knn::Knn).
        Knn => "knn",
        /// [`KernelRidge`](crate::ridge::KernelRidge), or its form for rare classes or for landmarks.
        KernelRidge => "kernel-ridge",
        /// A linear head on the costs against a few [templates](crate::templates) of each class. It needs no recordings.
        Templates => "templates",
    }
}

dtw_lmnn_core::named! {
    /// Which pair features are held while learning.
    #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    #[serde(rename_all = "kebab-case")]
    pub enum PairStorage {
        /// Dense up to 1 GB of features, and sparse beyond, whatever the machine.
        #[default]
        Auto => "auto",
        /// All pairs.
        Dense => "dense",
        /// Each recording's candidate targets and impostors. Every pair is aligned twice, and memory is linear.
        Sparse => "sparse",
    }
}

/// How many effective dimensions the regulariser keeps. It parses as [`EffectiveDims`] does, or from `auto`.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Dims {
    /// By a fixed rule.
    Rule(EffectiveDims),
    /// The fewest that give the best accuracy in an inner cross-validation of the training data.
    Auto,
}

impl Dims {
    pub(crate) const ALL: Self = Self::Rule(EffectiveDims::All);

    /// The rule, or all dimensions while `Auto` has not been replaced by a count.
    pub(crate) fn rule(self) -> EffectiveDims {
        if let Self::Rule(rule) = self { rule } else { EffectiveDims::All }
    }
}

impl From<EffectiveDims> for Dims {
    fn from(rule: EffectiveDims) -> Self {
        Self::Rule(rule)
    }
}

impl fmt::Display for Dims {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rule(rule) => rule.fmt(f),
            Self::Auto => f.write_str("auto"),
        }
    }
}

impl FromStr for Dims {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Ok(if text == "auto" { Self::Auto } else { Self::Rule(text.parse()?) })
    }
}

/// Which channels a model keeps. It then needs no others, but for those from which preparation computes them.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Selection {
    /// All of them.
    #[default]
    All,
    /// The fewest of the most relevant that keep the leave-one-out accuracy on the training data.
    Auto,
    /// So many of the most relevant.
    Count(usize),
    /// Those with these names.
    Channels(Vec<String>),
}

dtw_lmnn_core::settings! {
    /// The values among which tuning chooses k and c. By default k is 1, 3, 5 or 7, and c is 0.01, 0.1, 1 or 10.
    #[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
    #[serde(default, deny_unknown_fields)]
    pub struct Grid {
        /// Sets the values of k.
        k: Vec<usize> = vec![1, 3, 5, 7], with_k(k: impl Into<Vec<usize>>) => k.into();
        /// Sets the values of c. Each solve starts from that of the value before, so give them in order.
        c: Vec<f64> = vec![0.01, 0.1, 1.0, 10.0], with_c(c: impl Into<Vec<f64>>) => c.into();
    }
}
