//! Says "unknown", with thresholds from distances that the metric was not fitted on.

use dtw_lmnn_core::{Labels, Monitor, Step, Warning, WarningKind};
use serde::{Deserialize, Serialize};

use super::{Examples, Model};
use crate::progress::{Quiet, run_each};
use crate::subset::{Queries, Subset, classify};
use crate::{Error, learn::Learned, settings::Plan};

/// A probe remembers so many classes, and so many examples of each, so that it outlives the removal of a few.
const REMEMBERED: (usize, usize) = (6, 3);
/// A sample is far from everything past this multiple of the distance that nearly all known samples stay within.
const FAR: f64 = 3.0;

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

    /// The evidence of each probe that had both its own class and another to compare with.
    fn evidence(&self, examples: &Examples) -> Vec<Evidence> {
        let classes = examples.labels.ids();
        let of_probe = |probe: &Probe| {
            let by_class = || probe.near.iter().map(|&(other, distance)| (classes[other], distance));
            let has = |own: bool| by_class().any(|(class, _)| (class == classes[probe.example]) == own);
            let &(nearest, _) = probe.near.first().filter(|_| has(true) && has(false))?;
            // The vote was taken before any example was added.
            let voted = probe.voted.filter(|_| !examples.added[nearest]).unwrap_or(nearest);
            Some(Evidence::new(classes[voted], by_class()))
        };
        self.probes.iter().filter_map(of_probe).collect()
    }
}

/// How well a sample fits the class that it is taken for.
#[derive(Debug, Clone, Copy)]
struct Evidence {
    /// The distance to the nearest example of that class.
    distance: f64,
    /// That distance over the one to the nearest example of any other.
    ratio: f64,
}

impl Evidence {
    fn new(class: usize, by_class: impl Iterator<Item = (usize, f64)>) -> Self {
        let mut nearest = [f64::INFINITY; 2];
        for (other, distance) in by_class {
            let nearest = &mut nearest[usize::from(other != class)];
            *nearest = nearest.min(distance);
        }
        Self { distance: nearest[0], ratio: if nearest[0] == nearest[1] { 1.0 } else { nearest[0] / nearest[1] } }
    }
}

/// The most that the evidence for a known sample may be.
#[derive(Debug, Clone, Copy)]
pub(super) struct Thresholds {
    pub(super) share: f64,
    most: Evidence,
}

impl Thresholds {
    pub(super) fn accept(self, class: usize, by_class: impl Iterator<Item = (usize, f64)>) -> bool {
        let evidence = Evidence::new(class, by_class);
        evidence.distance <= self.most.distance && evidence.ratio <= self.most.ratio
    }
}

/// The value that a new draw exceeds with probability at most `share`, or the largest finite one if there are too few.
fn quantile(mut values: Vec<f64>, share: f64) -> f64 {
    values.sort_by(f64::total_cmp);
    let place = ((values.len() + 1) as f64 * (1.0 - share)).ceil() as usize;
    values.into_iter().take(place).rfind(|value| value.is_finite()).unwrap_or(f64::MAX)
}

impl Model {
    /// Makes predictions answer "unknown", with no label, when a sample fits no class well enough. About `share` of
    /// known samples are rejected too; 0 rejects none. The setting follows updates, but is not saved.
    ///
    /// A sample is rejected when the nearest example of its predicted class is hardly nearer than that of another, or
    /// is far beyond the distances that known samples have. Without groups, the share holds only for new samples of the
    /// same subjects. It is pooled over classes. The monitor is warned when there are too few examples for so small
    /// a share, and of classes that were added with few.
    ///
    /// # Errors
    /// If `share` is not in [0, 1), or the model was not calibrated.
    pub fn with_rejection(self, share: f64) -> Result<Self, Error> {
        if !(0.0..1.0).contains(&share) {
            return Err(Error::Setting(format!(
                "the share to reject must be from 0 to below 1, such as 0.05, not {share}"
            )));
        }
        if share == 0.0 {
            return Ok(Self { rejection: None, ..self });
        }
        let calibration = self.examples.calibration.as_ref();
        let evidence = calibration
            .ok_or_else(|| Error::Setting("the model was trained without calibration, so it cannot reject".into()))?
            .evidence(&self.examples);
        if evidence.is_empty() {
            let cause = "rejection needs a class with two examples, from different groups if there are groups";
            return Err(Error::Setting(cause.into()));
        }
        let (count, needed) = (evidence.len(), (1.0 / share).ceil() - 1.0);
        if (count as f64) < needed {
            let message = format!(
                "rejecting a share of {share} needs {needed} held-out examples, but there are {count}, so more may be rejected"
            );
            self.monitor.warn(Warning::new(WarningKind::Calibration, message));
        }
        for (_, class) in self.labels().names().iter().enumerate().filter(|(class, _)| self.is_newly_taught(*class)) {
            let message =
                format!("the class '{class}' was added with few examples, so it may be rejected far more often");
            self.monitor.warn(Warning::new(WarningKind::Calibration, message));
        }
        // The two rules share one budget: what the distance rejects is counted against the ratio.
        let distance = FAR * quantile(evidence.iter().map(|one| one.distance).collect(), share / 4.0);
        let ratios = evidence.iter().map(|one| if one.distance > distance { f64::INFINITY } else { one.ratio });
        let most = Evidence { distance, ratio: quantile(ratios.collect(), share) };
        Ok(Self { rejection: Some(Thresholds { share, most }), ..self })
    }
}
