//! What counts as one observation, and how the classes' effects follow from the observations.

use dtw_lmnn_core::{Labels, nalgebra::DMatrix, nalgebra::DVector};
use dtw_lmnn_validation::Design;

use crate::{Error, nuisance::Nuisance};

/// An *observation* is the mean of a subject's series of one class. A *block* is a set of observations that are compared
/// with each other: a subject's, or else all.
pub(crate) struct Layout {
    /// The series behind each observation.
    pub(crate) members: Vec<Vec<usize>>,
    /// The class of each observation.
    pub(crate) classes: Vec<usize>,
    /// The observations of each block.
    pub(crate) blocks: Vec<Vec<usize>>,
    /// All series in sets that are alike: each subject's if subjects are blocks, and else one set.
    pub(crate) alike: Vec<Vec<usize>>,
    /// The classes that have observations.
    pub(crate) compared: Vec<usize>,
    /// Turns each class's sum of residuals into its effect, by least squares. It is also the effects' covariance. Unless
    /// some subjects lack some classes, it only divides each sum by its count.
    pub(crate) inverse: DMatrix<f64>,
    /// The blocks and the covariates, if there are any of those.
    pub(crate) nuisance: Option<Nuisance>,
}

impl Layout {
    pub(crate) fn new(labels: &Labels, groups: &Labels) -> Result<Self, Error> {
        let (design, count) = (Design::of(labels, groups)?, labels.names().len());
        let (class_of, group_of) = (labels.ids(), groups.ids());
        let is_used = |members: &Vec<usize>| match &design {
            Design::Within { linked } => linked[class_of[members[0]]],
            Design::Between { classes } => classes[group_of[members[0]]] == class_of[members[0]],
        };
        let mut members = Labels::new((0..labels.len()).map(|at| group_of[at] * count + class_of[at])).members();
        members.retain(is_used);
        let classes: Vec<usize> = members.iter().map(|members| class_of[members[0]]).collect();
        let block_of = |at: usize| if matches!(design, Design::Within { .. }) { group_of[at] } else { 0 };
        let blocks = Labels::new(members.iter().map(|members| block_of(members[0]))).members();
        let alike = Labels::new((0..labels.len()).map(block_of)).members();

        let mut sizes = vec![0.0; count];
        classes.iter().for_each(|&class| sizes[class] += 1.0);
        // Effects are known only up to a constant. The product of the sizes settles it, and changes no difference.
        let mut information = DMatrix::from_fn(count, count, |a, b| {
            sizes[a] * sizes[b] / classes.len() as f64 + if a == b { f64::max(sizes[a], 1.0) } else { 0.0 }
        });
        for block in &blocks {
            let own = Labels::new(block.iter().map(|&at| classes[at])).members();
            for (a, b) in own.iter().flat_map(|a| own.iter().map(move |b| (a, b))) {
                let place = (classes[block[a[0]]], classes[block[b[0]]]);
                information[place] -= (a.len() * b.len()) as f64 / block.len() as f64;
            }
        }
        let inverse = information.try_inverse().ok_or(Error::Input)?.map(|x| if x.abs() < 1e-12 { 0.0 } else { x });
        let compared = (0..count).filter(|&class| sizes[class] > 0.0).collect();
        Ok(Self { members, classes, blocks, alike, compared, inverse, nuisance: None })
    }

    /// The same, allowing for `covariates`: series × columns.
    pub(crate) fn adjusted(self, covariates: &DMatrix<f64>) -> Result<Self, Error> {
        let count = self.members.len();
        let blocks = self
            .blocks
            .iter()
            .map(|block| DVector::from_fn(count, |at, _| f64::from(block.binary_search(&at).is_ok())));
        let means = covariates
            .column_iter()
            .map(|column| DVector::from_fn(count, |at, _| column.select_rows(&self.members[at]).mean()));
        let nuisance = Nuisance::new(blocks.chain(means));
        let (plain, design) = (self.design(), nuisance.removed(self.design(), None));
        let sizes = plain.row_sum();
        let unused = DMatrix::from_diagonal(&sizes.transpose().map(|size| f64::from(size == 0.0)));
        let information = design.tr_mul(&design) + sizes.tr_mul(&sizes) / count as f64 + unused;
        let is_told =
            information.symmetric_eigenvalues().min() < 1e-6 || count < nuisance.rank() + self.compared.len() + 1;
        let inverse = information.try_inverse().filter(|_| !is_told).ok_or(Error::Confounded)?;
        Ok(Self { inverse, nuisance: Some(nuisance), ..self })
    }

    /// Observations × classes: 1 where the observation is of the class.
    pub(crate) fn design(&self) -> DMatrix<f64> {
        DMatrix::from_fn(self.members.len(), self.inverse.nrows(), |at, class| f64::from(self.classes[at] == class))
    }

    /// The degrees of freedom that are left for the variance.
    pub(crate) fn freedom(&self) -> usize {
        (self.members.len() + 1)
            .saturating_sub(self.nuisance.as_ref().map_or(self.blocks.len(), Nuisance::rank) + self.compared.len())
    }

    /// The variance of the difference between two classes' effects, if that of an observation is 1.
    pub(crate) fn variance(&self, a: usize, b: usize) -> f64 {
        self.inverse[(a, a)] + self.inverse[(b, b)] - 2.0 * self.inverse[(a, b)]
    }
}
