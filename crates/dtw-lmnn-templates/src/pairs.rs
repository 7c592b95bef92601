//! The LMNN problem on templates: a recording's targets are its class's nearest templates, and its impostors are those of
//! other classes.

use dtw_lmnn_core::{Labels, Metric, PairSource};
use dtw_lmnn_ridge::choose_landmarks;

use crate::{Aligned, Error, from_ridge};

/// The metric is learned on at most so many recordings, or two for each class if that is more.
const MOST_RECORDINGS: usize = 300;

/// Pair features in which the first samples are recordings, and the last ones templates. Only a recording has partners:
/// the nearer half of its class's templates, and all others.
#[derive(Debug)]
pub struct TemplatePairs {
    labels: Labels,
    partners: Vec<Vec<usize>>,
    features: usize,
    /// Recordings × templates × features.
    values: Vec<f64>,
}

impl TemplatePairs {
    pub(crate) fn new(aligned: &Aligned, roots: bool) -> Result<Self, Error> {
        // A tilt would shift weight from the channels that it disturbs to others, and so mislead about what matters.
        let upright = Vec::from_iter((0..aligned.sample.len()).filter(|&place| !aligned.is_tilted[place]));
        let recordings = Vec::from_iter(upright.iter().map(|&place| aligned.sample[place]));
        let (labels, classes) = (aligned.labels.select(&recordings), aligned.classes());
        let groups = aligned.groups.as_ref().map(|groups| groups.select(&recordings));
        let count = MOST_RECORDINGS.max(2 * labels.names().len());
        let chosen = choose_landmarks(&labels, groups.as_ref(), count).map_err(from_ridge)?;
        let labels = Labels::new(labels.select(&chosen).iter().chain(classes.iter()));
        let chosen = Vec::from_iter(chosen.into_iter().map(|at| upright[at]));
        let (features, members) = (aligned.templates.views.costs(), classes.members());
        let mut values = Vec::with_capacity(chosen.len() * aligned.templates.costs_each());
        chosen.iter().for_each(|&place| values.extend(aligned.costs_as_new(place)));
        let partners = |(&place, costs): (&usize, &[f64])| {
            let own = &members[aligned.labels.ids()[aligned.sample[place]]];
            let total = |template: usize| costs[template * features..][..features].iter().sum::<f64>();
            let mut ranked = Vec::from_iter(own.iter().map(|&template| (total(template), template)));
            ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
            let is_far = |template: &usize| ranked[own.len().div_ceil(2)..].iter().any(|far| far.1 == *template);
            (0..classes.len()).filter(|template| !is_far(template)).map(|template| chosen.len() + template).collect()
        };
        let partners = chosen.iter().zip(values.chunks(aligned.templates.costs_each())).map(partners).collect();
        to_features(&mut values, roots);
        Ok(Self { labels, partners, features, values })
    }

    /// The class of each recording, and then of each template.
    pub fn labels(&self) -> &Labels {
        &self.labels
    }
}

impl PairSource for TemplatePairs {
    fn samples(&self) -> usize {
        self.labels.len()
    }

    fn features(&self) -> usize {
        self.features
    }

    fn partners(&self, sample: usize) -> Vec<usize> {
        self.partners.get(sample).cloned().unwrap_or_default()
    }

    fn pair(&self, i: usize, j: usize, out: &mut [f64]) {
        match self.stored(i, j) {
            Some(values) => out.copy_from_slice(values),
            None => out.fill(0.0),
        }
    }

    fn stored(&self, i: usize, j: usize) -> Option<&[f64]> {
        let recordings = self.partners.len();
        let pair = i.min(j) * (self.samples() - recordings) + i.max(j).checked_sub(recordings)?;
        self.values.get(pair * self.features..(pair + 1) * self.features)
    }
}

/// Turns costs into the features that the metric takes.
pub(crate) fn to_features(costs: &mut [f64], roots: bool) {
    if roots {
        costs.iter_mut().for_each(|cost| *cost = cost.sqrt());
    }
}

/// The learned distance on costs.
#[derive(Debug, Clone)]
pub(crate) struct Learned {
    pub(crate) metric: Metric,
    pub(crate) roots: bool,
    /// The diagonal of M.
    pub(crate) weights: Vec<f64>,
}

impl Learned {
    pub(crate) fn new(metric: &Metric, roots: bool) -> Self {
        Self { metric: metric.clone(), roots, weights: metric.weights().data.into() }
    }

    /// The distance of each pair whose costs these are.
    pub(crate) fn distances(&self, costs: &[f64]) -> Vec<f64> {
        if self.roots && self.metric.as_diagonal().is_some() {
            let distance = |costs| dtw_lmnn_core::stats::sum_of([costs, &self.weights], |[cost, weight]| cost * weight);
            return costs.chunks(self.weights.len()).map(distance).collect();
        }
        let mut features = costs.to_vec();
        to_features(&mut features, self.roots);
        self.metric.distances(&features)
    }
}
