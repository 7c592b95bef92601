use std::fmt;

use dtw_lmnn_core::{Labels, Metric, PairSource};
use nalgebra::DMatrix;

use crate::scan::Scanner;
use crate::{Control, Error, Targets};

/// The LMNN problem: with `d(i, j) = D_ijᵀ M D_ij`, minimise over `M ⪰ 0`
///
/// ```text
/// Σ d(i, j)  +  c Σ max(0, 1 + d(i, j) − d(i, l))  +  λ |M − (tr M / n) I|²
/// ```
///
/// The first sum runs over each sample `i` and its targets `j`, the second also over its partners `l` of another
/// class. The last term, the shrinkage, leaves out features that are zero on all pairs, as they carry no weight.
#[derive(Clone, Copy)]
#[must_use]
pub struct Problem<'a> {
    pairs: &'a dyn PairSource,
    labels: &'a Labels,
    targets: &'a Targets,
    c: f64,
    shrinkage: f64,
}

impl<'a> Problem<'a> {
    /// The problem with c = 1 and no shrinkage.
    ///
    /// # Errors
    /// If the sizes disagree, there are fewer than two classes, or a target is not a partner of the same class.
    pub fn new(pairs: &'a dyn PairSource, labels: &'a Labels, targets: &'a Targets) -> Result<Self, Error> {
        targets.check(pairs, labels)?;
        Ok(Self { pairs, labels, targets, c: 1.0, shrinkage: 0.0 })
    }

    /// Sets the weight c of the margin violations.
    ///
    /// # Errors
    /// Unless it is finite and above 0.
    pub fn with_c(self, c: f64) -> Result<Self, Error> {
        Error::check_setting("c", c, c > 0.0, "a finite number above 0").map(|()| Self { c, ..self })
    }

    /// Sets the weight λ of the pull toward a multiple of the identity. Its effect depends on the features' scale.
    ///
    /// # Errors
    /// Unless it is finite and at least 0.
    pub fn with_shrinkage(self, lambda: f64) -> Result<Self, Error> {
        Error::check_setting("the shrinkage", lambda, lambda >= 0.0, "a finite number, 0 or more")?;
        Ok(Self { shrinkage: lambda, ..self })
    }

    /// The pair features.
    pub fn pairs(&self) -> &'a dyn PairSource {
        self.pairs
    }

    /// Each sample's class.
    pub fn labels(&self) -> &'a Labels {
        self.labels
    }

    /// Each sample's targets.
    pub fn targets(&self) -> &'a Targets {
        self.targets
    }

    /// The weight c of the margin violations.
    pub fn c(&self) -> f64 {
        self.c
    }

    /// The weight λ of the shrinkage.
    pub fn shrinkage(&self) -> f64 {
        self.shrinkage
    }

    /// The objective of `metric`, from a scan of all triplets.
    ///
    /// # Errors
    /// If the metric has the wrong number of features, or a distance is not finite.
    pub fn objective(&self, metric: &Metric) -> Result<f64, Error> {
        Error::check_shape("features in the metric", self.pairs.features(), metric.features())?;
        let loss = Scanner::new(*self).loss(metric, &Control::default().start()?)?;
        if self.shrinkage == 0.0 {
            return Ok(loss);
        }
        Ok(loss + self.shrinkage_term(&select_features(metric, &self.live_features()?)?))
    }

    /// The shrinkage term of a metric on live features only.
    pub(crate) fn shrinkage_term(&self, metric: &Metric) -> f64 {
        if self.shrinkage == 0.0 {
            return 0.0;
        }
        let weights = metric.weights();
        let mean = weights.mean();
        let spread = match metric.as_diagonal() {
            Some(_) => weights.add_scalar(-mean).norm_squared(),
            None => {
                // L Lᵀ has the non-zero eigenvalues of M, and is smaller at low rank.
                let l = metric.l();
                let gram = if l.nrows() < l.ncols() { &l * l.transpose() } else { metric.m() };
                let size = gram.nrows();
                (gram - DMatrix::identity(size, size) * mean).norm_squared() + (l.ncols() - size) as f64 * mean * mean
            }
        };
        self.shrinkage * spread
    }

    /// The number of triplets, which can pass what an integer holds.
    pub(crate) fn triplets(&self) -> f64 {
        let (class, members) = (self.labels.ids(), self.labels.members());
        let impostors = |i: usize| match self.pairs.is_complete() {
            true => class.len() - members[class[i]].len(),
            false => self.pairs.partners(i).into_iter().filter(|&l| class[l] != class[i]).count(),
        };
        (0..class.len()).map(|i| impostors(i) as f64 * self.targets.of(i).len() as f64).sum()
    }

    /// The features that are not zero on all pairs.
    pub(crate) fn live_features(&self) -> Result<Vec<usize>, Error> {
        let targets = self.targets.pairs();
        let mut squares = self.pairs.diagonal_scatter(&targets, &vec![1.0; targets.len()]);
        if squares.contains(&0.0) {
            squares = self.pairs.mean_squares();
        }
        if squares.iter().any(|square| !square.is_finite() || square.is_subnormal()) {
            return Err(Error::NotFinite);
        }
        Ok((0..squares.len()).filter(|&feature| squares[feature] > 0.0).collect())
    }

    /// The same problem on other features of the same pairs.
    pub(crate) fn with_pairs<'b>(&self, pairs: &'b dyn PairSource) -> Problem<'b>
    where
        'a: 'b,
    {
        Problem { pairs, ..*self }
    }
}

/// The metric with only these columns of L. With none, it is zero.
pub(crate) fn select_features(metric: &Metric, features: &[usize]) -> Result<Metric, Error> {
    match metric.as_diagonal() {
        _ if features.is_empty() => Metric::new(DMatrix::zeros(1, 1)),
        Some(l) => Metric::from_diagonal(l.select_rows(features)),
        None => Metric::new(metric.l().select_columns(features)),
    }
    .map_err(|_| Error::NotFinite)
}

impl fmt::Debug for Problem<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Problem")
            .field("samples", &self.pairs.samples())
            .field("features", &self.pairs.features())
            .field("c", &self.c)
            .field("shrinkage", &self.shrinkage)
            .finish_non_exhaustive()
    }
}
