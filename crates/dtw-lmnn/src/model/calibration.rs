//! Keeps distances that the metric was not fitted on, from which rejection takes its thresholds.

use dtw_lmnn_core::{Labels, Monitor, Step};
use serde::{Deserialize, Serialize};

use super::{Examples, rejection::Evidence};
use crate::progress::{Quiet, run_each};
use crate::subset::{Queries, Subset, classify};
use crate::{Error, learn::Learned, settings::Plan};

/// A probe remembers so many classes, and so many examples of each, so that it outlives the removal of a few.
const REMEMBERED: (usize, usize) = (6, 3);

/// How examples look when they are new to the metric.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Calibration {
    probes: Vec<Probe>,
}

/// One example as a query, with its distances to some of the nearest examples.
#[derive(Debug, Clone, Serialize, Deserialize)]
struct Probe {
    example: usize,
    /// An example of the class that it was taken for.
    voted: Option<usize>,
    /// Nearest first.
    near: Vec<(usize, f64)>,
}

/// The entries of `all` that are worth remembering, nearest first. Those of the `kept` classes always are.
fn shortlist(mut all: Vec<(usize, f64)>, labels: &Labels, kept: &[usize]) -> Vec<(usize, f64)> {
    all.sort_by(|a, b| a.1.total_cmp(&b.1));
    let (mut taken, mut classes) = (vec![0; labels.names().len()], 0);
    all.retain(|&(example, _)| {
        let class = labels.ids()[example];
        let keep = taken[class] < REMEMBERED.1 && (taken[class] > 0 || classes < REMEMBERED.0 || kept.contains(&class));
        classes += usize::from(keep && taken[class] == 0);
        taken[class] += usize::from(keep);
        keep
    });
    all.shrink_to_fit();
    all
}

impl Calibration {
    /// Learns again without each inner fold, and probes with the samples held out. `subset` holds all the examples.
    pub(crate) fn new(
        plan: &Plan,
        subset: &Subset<'_>,
        channels: Option<&[usize]>,
        monitor: &dyn Monitor,
    ) -> Result<Self, Error> {
        let (trial, classes) = (plan.inner(), subset.labels.ids());
        let probes = run_each(&subset.inner_folds(plan.seed)?, Step::Validating, &Quiet(monitor), |fold, monitor| {
            let (train, Queries::Within(held_out)) = (&fold.train, &fold.test) else { return Ok(Vec::new()) };
            let metric = Learned::new(&trial, train, channels, monitor)?.metric()?;
            let (classifier, _) = train.fit_classifier(&trial, &metric, monitor)?;
            train.map(&fold.test, &metric, monitor, |at, row| {
                let (class, _) = classify(&*classifier, &train.labels, row)?;
                let of_class = (0..row.len()).filter(|&place| train.labels.ids()[place] == class);
                let voted = of_class.min_by(|&a, &b| row[a].total_cmp(&row[b])).map(|place| train.samples[place]);
                let kept: Vec<usize> =
                    voted.into_iter().chain([held_out[at]]).map(|example| classes[example]).collect();
                let near =
                    shortlist(train.samples.iter().copied().zip(row.iter().copied()).collect(), &subset.labels, &kept);
                Ok(Probe { example: held_out[at], voted, near })
            })
        })?;
        Ok(Self { probes: probes.concat() })
    }

    /// Takes in the last of `examples`, given their `rows` of distances to all. The metric has not seen them.
    pub(super) fn add(&mut self, examples: &Examples, rows: &[Vec<f64>]) {
        let (labels, first) = (&examples.labels, examples.labels.len() - rows.len());
        let apart =
            |a: usize, b: usize| examples.groups.as_ref().map_or(a != b, |groups| groups.ids()[a] != groups.ids()[b]);
        let extend = |probe: &mut Probe, more: &mut dyn Iterator<Item = (usize, f64)>| {
            // The first examples are listed apart from added ones, so that removing those brings back the old list.
            let all = probe.near.iter().copied().chain(more.filter(|&(other, _)| apart(probe.example, other)));
            let (added, fitted) = all.partition(|&(other, _)| examples.added[other]);
            let kept: Vec<usize> =
                probe.voted.into_iter().chain([probe.example]).map(|one| labels.ids()[one]).collect();
            probe.near = [shortlist(fitted, labels, &kept), shortlist(added, labels, &kept)].concat();
            probe.near.sort_by(|a, b| a.1.total_cmp(&b.1));
        };
        for probe in &mut self.probes {
            let example = probe.example;
            extend(probe, &mut (first..).zip(rows.iter().map(|row| row[example])));
        }
        for (example, row) in (first..).zip(rows) {
            let mut probe = Probe { example, voted: None, near: Vec::new() };
            extend(&mut probe, &mut row.iter().copied().enumerate());
            self.probes.push(probe);
        }
    }

    /// What remains when only the `kept` examples, ascending, do.
    pub(super) fn select(&self, kept: &[usize]) -> Self {
        let place = |example: usize| kept.binary_search(&example).ok();
        let follow = |probe: &Probe| {
            let near = probe.near.iter().filter_map(|&(other, distance)| Some((place(other)?, distance))).collect();
            Some(Probe { example: place(probe.example)?, voted: probe.voted.and_then(place), near })
        };
        Self { probes: self.probes.iter().filter_map(follow).collect() }
    }

    /// Whether it names only examples below `count`, at real distances.
    pub(super) fn fits(&self, count: usize) -> bool {
        self.probes.iter().all(|probe| {
            probe.voted.into_iter().chain([probe.example]).all(|example| example < count)
                && probe
                    .near
                    .iter()
                    .all(|&(example, distance)| example < count && distance.is_finite() && distance >= 0.0)
        })
    }

    /// The true class and the evidence of each probe that had both its own class and another to compare with.
    pub(super) fn evidence(&self, examples: &Examples) -> Vec<(usize, Evidence)> {
        let classes = examples.labels.ids();
        let of_probe = |probe: &Probe| {
            let by_class = || probe.near.iter().map(|&(other, distance)| (classes[other], distance));
            let has = |own: bool| by_class().any(|(class, _)| (class == classes[probe.example]) == own);
            let &(nearest, _) = probe.near.first().filter(|_| has(true) && has(false))?;
            // The vote was taken before any example was added.
            let voted = probe.voted.filter(|_| !examples.added[nearest]).unwrap_or(nearest);
            Some((classes[probe.example], Evidence::new(classes[voted], examples.labels.names().len(), by_class())))
        };
        self.probes.iter().filter_map(of_probe).collect()
    }
}
