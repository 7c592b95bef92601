//! What counts as one observation, and how labels are shuffled.

use dtw_lmnn_core::Labels;
use dtw_lmnn_knn::{group_classes, shuffled_labels};

use crate::Error;

/// The least p-value is one over this plus 1.
pub(crate) const SHUFFLES: usize = 999;
/// Subjects are the observations if at most one shuffle in this many leaves a class as it was.
const ENOUGH_SHUFFLES: f64 = 100.0;

/// An *observation* is the mean of a subject's series of one class, or else a single series. A *block* is a set of
/// observations among which labels move: a subject's, or else all.
pub(crate) struct Design {
    /// The series behind each observation.
    pub(crate) members: Vec<Vec<usize>>,
    /// The observations of each block.
    pub(crate) blocks: Vec<Vec<usize>>,
    /// Each observation's class as it is, and then under each shuffle.
    pub(crate) labellings: Vec<Vec<usize>>,
    /// For each class, how many observations' worth of information its difference from the others rests on.
    pub(crate) weights: Vec<f64>,
    pub(crate) by_subject: bool,
}

impl Design {
    pub(crate) fn new(labels: &Labels, groups: Option<&Labels>, seed: u64) -> Result<Self, Error> {
        let classes = labels.names().len();
        let is_pure = groups.is_some_and(|groups| group_classes(labels, groups).is_some());
        let is_many = |groups: &&Labels| (classes as f64).powf(groups.names().len() as f64 - 1.0) >= ENOUGH_SHUFFLES;
        let subjects = groups.filter(|groups| is_pure || is_many(groups));
        let observation = |at: usize| subjects.map_or(at, |subjects| subjects.ids()[at] * classes + labels.ids()[at]);
        let members = Labels::new((0..labels.len()).map(observation)).members();

        // Classes are numbered by first appearance, so the observations number them as the series do.
        let firsts: Vec<usize> = members.iter().map(|members| members[0]).collect();
        let (own, blocks) = (labels.select(&firsts), groups.filter(|_| !is_pure).map(|groups| groups.select(&firsts)));
        let numbered = Labels::new(own.ids());
        let shuffle = |draw: usize| {
            let shuffled = shuffled_labels(&numbered, blocks.as_ref(), seed, draw as u64)?;
            let classes: Vec<usize> = shuffled.names().iter().filter_map(|name| name.parse().ok()).collect();
            Ok(shuffled.ids().iter().map(|&id| classes[id]).collect())
        };
        let labellings = [Ok(own.ids().to_vec())].into_iter().chain((0..SHUFFLES).map(shuffle));
        let labellings = labellings.collect::<Result<_, Error>>()?;

        let blocks = blocks.map_or_else(|| vec![(0..members.len()).collect()], |blocks| blocks.members());
        let mut weights = vec![0.0; classes];
        for block in &blocks {
            let mut counts = vec![0.0; classes];
            block.iter().for_each(|&at| counts[own.ids()[at]] += 1.0);
            let add = |(weight, count): (&mut f64, f64)| *weight += count * (1.0 - count / block.len() as f64);
            weights.iter_mut().zip(counts).for_each(add);
        }
        Ok(Self { members, blocks, labellings, weights, by_subject: subjects.is_some() })
    }

    pub(crate) fn series_by_block(&self) -> Vec<Vec<usize>> {
        self.blocks.iter().map(|block| block.iter().flat_map(|&at| self.members[at].clone()).collect()).collect()
    }
}
