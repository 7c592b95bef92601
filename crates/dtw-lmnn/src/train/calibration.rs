//! Keeps distances that the metric was not fitted on, from which rejection takes its thresholds.

use dtw_lmnn_core::{Labels, Monitor, Step};
use serde::{Deserialize, Serialize};

use super::{Fitted, decide, fit};
use crate::progress::{NoWarnings, run_each};
use crate::{Error, pairs::Queries};

/// A probe remembers this many classes, so that it outlives the removal of a few.
const CLASSES_KEPT: usize = 6;
/// It remembers this many examples of each, likewise.
const EXAMPLES_KEPT: usize = 3;

/// How examples look when they are new to the metric.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Calibration {
    pub(crate) probes: Vec<Probe>,
}

/// One example, used as a query against examples of other folds.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Probe {
    pub(crate) example: usize,
    /// An example of the class that it was taken for.
    pub(crate) voted: Option<usize>,
    /// Some of the nearest examples and their distances, nearest first.
    pub(crate) near: Vec<(usize, f64)>,
}

impl Probe {
    /// The entries of `all` that are worth remembering, nearest first. Its own class and the voted one always are.
    fn shortlist(&self, mut all: Vec<(usize, f64)>, labels: &Labels) -> Vec<(usize, f64)> {
        let is_needed = |class| self.voted.into_iter().chain([self.example]).any(|one| labels.ids()[one] == class);
        all.sort_by(|a, b| a.1.total_cmp(&b.1));
        let (mut taken, mut classes) = (vec![0; labels.names().len()], 0);
        all.retain(|&(example, _)| {
            let class = labels.ids()[example];
            let keep = taken[class] < EXAMPLES_KEPT && (taken[class] > 0 || classes < CLASSES_KEPT || is_needed(class));
            classes += usize::from(keep && taken[class] == 0);
            taken[class] += usize::from(keep);
            keep
        });
        all.shrink_to_fit();
        all
    }
}

impl Calibration {
    /// Fits again without each inner fold, and probes with the samples held out. With landmarks, the folds are of those.
    pub(crate) fn new(whole: &Fitted, monitor: &dyn Monitor) -> Result<Self, Error> {
        let (trial, folds) = (whole.settings.for_trials(), whole.set.inner_folds(whole.settings.seed)?);
        let place = |member: usize| whole.set.members.partition_point(|&other| other < member);
        let example = |member: usize| whole.landmarks.as_ref().map_or(member, |landmarks| landmarks[place(member)]);
        let probes = run_each(&folds, Step::Validating, &NoWarnings(monitor), |fold, monitor| {
            let Fitted { set, metric, classifier, .. } = fit(&trial, &fold.train, monitor)?;
            set.map(&Queries::Pooled(fold.held_out.clone()), &metric, monitor, |at, row| {
                let class = decide(&*classifier.fitted, &set.labels, row)?.class;
                let of_class = (0..row.len()).filter(|&place| set.labels.ids()[place] == class);
                let voted =
                    of_class.min_by(|&a, &b| row[a].total_cmp(&row[b])).map(|place| example(set.members[place]));
                let probe = Probe { example: example(fold.held_out[at]), voted, near: Vec::new() };
                let all = set.members.iter().copied().map(example).zip(row.iter().copied()).collect();
                Ok(Probe { near: probe.shortlist(all, &whole.all.labels), ..probe })
            })
        })?;
        Ok(Self { probes: probes.concat() })
    }

    /// Takes in new examples, which come last in `labels`, given their `rows` of distances to the `compared` examples.
    /// `added` marks them, and any others that the metric has not seen.
    pub(crate) fn add(
        mut self,
        (labels, groups): (&Labels, Option<&Labels>),
        added: &[bool],
        compared: &[usize],
        rows: &[Vec<f64>],
    ) -> Self {
        let first = labels.len() - rows.len();
        let apart = |a: usize, b: usize| groups.map_or(a != b, |groups| groups.ids()[a] != groups.ids()[b]);
        let extend = |probe: &mut Probe, more: &mut dyn Iterator<Item = (usize, f64)>| {
            // Added examples get a list of their own, so that removing them brings back the old one.
            let all = probe.near.iter().copied().chain(more.filter(|&(other, _)| apart(probe.example, other)));
            let (added, fitted) = all.partition(|&(other, _)| added[other]);
            probe.near = [probe.shortlist(fitted, labels), probe.shortlist(added, labels)].concat();
            probe.near.sort_by(|a, b| a.1.total_cmp(&b.1));
        };
        for probe in &mut self.probes {
            let Ok(place) = compared.binary_search(&probe.example) else { continue };
            let new = &compared[compared.partition_point(|&example| example < first)..];
            extend(probe, &mut new.iter().map(|&example| (example, rows[example - first][place])));
        }
        for (example, row) in (first..).zip(rows) {
            let mut probe = Probe { example, voted: None, near: Vec::new() };
            extend(&mut probe, &mut compared.iter().copied().zip(row.iter().copied()));
            self.probes.push(probe);
        }
        self
    }

    /// What remains when only the `kept` examples, ascending, do.
    pub(crate) fn select(&self, kept: &[usize]) -> Self {
        let place = |example: usize| kept.binary_search(&example).ok();
        let follow = |probe: &Probe| {
            let near = probe.near.iter().filter_map(|&(other, distance)| Some((place(other)?, distance))).collect();
            Some(Probe { example: place(probe.example)?, voted: probe.voted.and_then(place), near })
        };
        Self { probes: self.probes.iter().filter_map(follow).collect() }
    }

    /// Whether it names only examples below `count`, at real distances.
    pub(crate) fn fits(&self, count: usize) -> bool {
        let is_real = |&(example, distance): &(usize, f64)| example < count && distance.is_finite() && distance >= 0.0;
        self.probes
            .iter()
            .all(|probe| probe.example.max(probe.voted.unwrap_or(0)) < count && probe.near.iter().all(is_real))
    }
}
