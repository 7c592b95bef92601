use std::fmt::Debug;

use dtw_lmnn_core::parallel::*;
use dtw_lmnn_core::{Labels, Metric, PairSource};

use crate::Error;

/// For each sample, the samples of its class that the metric should keep close to it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Targets(Vec<Vec<usize>>);

impl Targets {
    /// Takes one list of indexes for each sample. [`Problem::new`](crate::Problem::new) checks them.
    pub fn new(lists: Vec<Vec<usize>>) -> Self {
        Self(lists)
    }

    /// The targets of one sample; none if it is past the end.
    pub fn of(&self, sample: usize) -> &[usize] {
        self.0.get(sample).map_or(&[], Vec::as_slice)
    }

    /// Each `(sample, target)`, in order of the samples.
    pub fn pairs(&self) -> Vec<(usize, usize)> {
        self.0.iter().enumerate().flat_map(|(i, list)| list.iter().map(move |&j| (i, j))).collect()
    }

    pub(crate) fn check(&self, pairs: &dyn PairSource, labels: &Labels) -> Result<(), Error> {
        check_labels(pairs, labels)?;
        Error::check_shape("lists of targets", pairs.samples(), self.0.len())?;
        let class = labels.ids();
        for (sample, list) in self.0.iter().enumerate() {
            let partners = (!pairs.is_complete()).then(|| pairs.partners(sample));
            for (at, &target) in list.iter().enumerate() {
                let cause = match class.get(target) {
                    None => "there is no such sample",
                    _ if target == sample => "it is the same sample",
                    Some(&other) if other != class[sample] => "their classes differ",
                    _ if list[..at].contains(&target) => "it is listed twice",
                    _ if partners.as_ref().is_some_and(|kept| !kept.contains(&target)) => "the pair has no features",
                    _ => continue,
                };
                return Err(Error::Target { sample, target, cause });
            }
        }
        Ok(())
    }
}

fn check_labels(pairs: &dyn PairSource, labels: &Labels) -> Result<(), Error> {
    Error::check_shape("labels", pairs.samples(), labels.len())?;
    Error::check_setting("the number of features", pairs.features() as f64, pairs.features() > 0, "at least 1")?;
    match labels.names().len() {
        found @ ..2 => Err(Error::TooFewClasses { found }),
        _ => Ok(()),
    }
}

/// Picks each sample's targets.
pub trait TargetChooser: Send + Sync + Debug {
    /// Up to `k` targets for each sample, judged by `metric`.
    ///
    /// # Errors
    /// If the sizes disagree, there are fewer than two classes, or `k` is 0.
    fn choose(&self, pairs: &dyn PairSource, labels: &Labels, k: usize, metric: &Metric) -> Result<Targets, Error>;

    /// As [`choose`](Self::choose), but among the samples of other `groups`: a subject's own repeats teach nothing
    /// about new subjects. A sample whose class has no partner in another group takes targets from its own.
    /// By default the groups are ignored.
    fn choose_across_groups(
        &self,
        pairs: &dyn PairSource,
        labels: &Labels,
        groups: &Labels,
        k: usize,
        metric: &Metric,
    ) -> Result<Targets, Error> {
        let _ = groups;
        self.choose(pairs, labels, k, metric)
    }

    /// Whether it fits one training set only, and so cannot serve a part of it. By default it serves any.
    fn is_fixed(&self) -> bool {
        false
    }
}

/// Targets that the user gives are used as they are, whatever `k` and the metric.
impl TargetChooser for Targets {
    fn choose(&self, pairs: &dyn PairSource, labels: &Labels, _: usize, _: &Metric) -> Result<Targets, Error> {
        self.check(pairs, labels).map(|()| self.clone())
    }

    fn is_fixed(&self) -> bool {
        true
    }
}

/// Chooses the `k` nearest partners of the same class, nearest first, with ties going to the lower index.
/// A sample of a small class gets the targets that there are.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct NearestTargets;

impl TargetChooser for NearestTargets {
    fn choose(&self, pairs: &dyn PairSource, labels: &Labels, k: usize, metric: &Metric) -> Result<Targets, Error> {
        nearest_classmates(pairs, labels, None, k, metric)
    }

    fn choose_across_groups(
        &self,
        pairs: &dyn PairSource,
        labels: &Labels,
        groups: &Labels,
        k: usize,
        metric: &Metric,
    ) -> Result<Targets, Error> {
        Error::check_shape("groups", pairs.samples(), groups.len())?;
        nearest_classmates(pairs, labels, Some(groups.ids()), k, metric)
    }
}

fn nearest_classmates(
    pairs: &dyn PairSource,
    labels: &Labels,
    groups: Option<&[usize]>,
    k: usize,
    metric: &Metric,
) -> Result<Targets, Error> {
    // Samples that share one bulk call, and so one projection of vector data.
    const BLOCK: usize = 64;
    check_labels(pairs, labels)?;
    Error::check_setting("k", k as f64, k > 0, "at least 1")?;
    Error::check_shape("features in the metric", pairs.features(), metric.features())?;
    let (class, members) = (labels.ids(), labels.members());
    let candidates_of = |i: usize| {
        let mut others = if pairs.is_complete() { members[class[i]].clone() } else { pairs.partners(i) };
        others.retain(|&j| j != i && class[j] == class[i]);
        let is_of_other_group = |&j: &usize| groups.is_some_and(|group| group[j] != group[i]);
        if others.iter().any(is_of_other_group) {
            others.retain(is_of_other_group);
        }
        others.into_iter().map(move |j| (i, j))
    };
    let choose_block = |samples: &[usize]| {
        let candidates: Vec<_> = samples.iter().copied().flat_map(candidates_of).collect();
        let mut ranked = vec![Vec::new(); samples.len()];
        for (&(i, j), distance) in candidates.iter().zip(pairs.distances(metric, &candidates)) {
            if !distance.is_finite() {
                return Err(Error::NotFinite);
            }
            ranked[i - samples[0]].push((distance, j));
        }
        Ok(ranked.into_iter().map(|ranked| nearest(ranked, k)).collect::<Vec<_>>())
    };
    let samples: Vec<usize> = (0..pairs.samples()).collect();
    let blocks: Result<Vec<_>, _> = samples.par_chunks(BLOCK).map(choose_block).collect();
    Ok(Targets(blocks?.concat()))
}

fn nearest(mut ranked: Vec<(f64, usize)>, k: usize) -> Vec<usize> {
    let order = |a: &(f64, usize), b: &(f64, usize)| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1));
    if ranked.len() > k {
        ranked.select_nth_unstable_by(k, order);
        ranked.truncate(k);
    }
    ranked.sort_unstable_by(order);
    ranked.iter().map(|&(_, j)| j).collect()
}
