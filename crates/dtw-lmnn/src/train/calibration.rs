//! Keeps distances that the metric was not fitted on, from which rejection takes its thresholds, and the temperature of
//! the scores that went with them.

use dtw_lmnn_core::{Labels, Monitor, Step};
use dtw_lmnn_knn::Decision;

use super::temperature::{HeldOutScores, fit_temperature};
use super::{Classifying, Fitted, fit};
use crate::predict::{Calibration, Probe, decide};
use crate::progress::{NoWarnings, run_each};
use crate::{Error, pairs::Queries};

/// A probe remembers this many classes, so that it outlives the removal of a few.
const CLASSES_KEPT: usize = 6;
/// It remembers this many examples of each, likewise.
const EXAMPLES_KEPT: usize = 3;
/// The gap at which a fold's diagonal metric is good enough. Most of its time goes to scans of all pairs, and this
/// saves the last.
const DIAGONAL_TOLERANCE: f64 = 0.02;

/// A model's examples, after some were added.
pub(crate) struct KnownExamples<'a> {
    pub(crate) labels: &'a Labels,
    pub(crate) groups: Option<&'a Labels>,
    /// Whether each came after the metric was learned.
    pub(crate) is_added: &'a [bool],
    /// Those that queries are compared with, ascending.
    pub(crate) compared: &'a [usize],
}

impl Probe {
    /// Takes more examples and their distances into its list, but for itself and those of its own group.
    fn meet(&mut self, known: &KnownExamples<'_>, more: impl Iterator<Item = (usize, f64)>) {
        let group = |example: usize| known.groups.map_or(example, |groups| groups.ids()[example]);
        let all = self.near.iter().copied().chain(more.filter(|&(other, _)| group(other) != group(self.example)));
        // Added examples get a list of their own, so that removing them brings back the old one.
        let (added, fitted) = all.partition(|&(other, _)| known.is_added[other]);
        self.near = [self.shortlist(fitted, known.labels), self.shortlist(added, known.labels)].concat();
        self.near.sort_by(|a, b| a.1.total_cmp(&b.1));
    }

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
        let (mut trial, folds) = (whole.settings.for_trials(), whole.set.inner_folds(whole.settings.seed)?);
        if trial.is_diagonal() {
            trial.tolerance = trial.tolerance.max(DIAGONAL_TOLERANCE);
        }
        let place = |member: usize| whole.set.members.partition_point(|&other| other < member);
        let example = |member: usize| whole.landmarks.as_ref().map_or(member, |landmarks| landmarks[place(member)]);
        let held_out = run_each(&folds, Step::Validating, &NoWarnings(monitor), |fold, monitor| {
            let Fitted { set, metric, classifier: Classifying::ByExamples(classifier), .. } =
                fit(&trial, &fold.train, monitor)?
            else {
                return Ok(Vec::new());
            };
            set.map(&Queries::Pooled(fold.held_out.clone()), &metric, monitor, |at, row| {
                let Decision { class, scores, .. } = decide(&*classifier.fitted, &set.labels, row)?;
                let truth = set.labels.names().iter().position(|name| Some(name.as_str()) == fold.truth.get(at));
                let of_class = (0..row.len()).filter(|&place| set.labels.ids()[place] == class);
                let voted =
                    of_class.min_by(|&a, &b| row[a].total_cmp(&row[b])).map(|place| example(set.members[place]));
                let probe = Probe { example: example(fold.held_out[at]), voted, near: Vec::new() };
                let all = set.members.iter().copied().map(example).zip(row.iter().copied()).collect();
                let probe = Probe { near: probe.shortlist(all, &whole.all.labels), ..probe };
                Ok((probe, truth.map(|truth| HeldOutScores { scores, truth })))
            })
        })?;
        let (probes, scores): (_, Vec<_>) = held_out.into_iter().flatten().unzip();
        Ok(Self { probes, temperature: fit_temperature(&scores.into_iter().flatten().collect::<Vec<_>>()) })
    }

    /// Shows the probes the `new` examples, given each one's row of distances to the compared examples.
    pub(crate) fn meet(&mut self, known: &KnownExamples<'_>, new: &[usize], rows: &[Vec<f64>]) {
        let is_compared = |example: &usize| known.compared.binary_search(example).is_ok();
        let met: Vec<_> = new.iter().copied().zip(rows).filter(|(example, _)| is_compared(example)).collect();
        for probe in &mut self.probes {
            if let Ok(place) = known.compared.binary_search(&probe.example) {
                probe.meet(known, met.iter().map(|&(example, row)| (example, row[place])));
            }
        }
    }

    /// Makes probes of `examples` that the metric has not seen, given such rows.
    pub(crate) fn add_probes(&mut self, known: &KnownExamples<'_>, examples: &[usize], rows: &[Vec<f64>]) {
        for (&example, row) in examples.iter().zip(rows) {
            let mut probe = Probe { example, voted: None, near: Vec::new() };
            probe.meet(known, known.compared.iter().copied().zip(row.iter().copied()));
            self.probes.push(probe);
        }
    }

    /// What remains when only the `kept` examples, ascending, do.
    pub(crate) fn select(&self, kept: &[usize]) -> Self {
        let place = |example: usize| kept.binary_search(&example).ok();
        let follow = |probe: &Probe| {
            let near = probe.near.iter().filter_map(|&(other, distance)| Some((place(other)?, distance))).collect();
            Some(Probe { example: place(probe.example)?, voted: probe.voted.and_then(place), near })
        };
        Self { probes: self.probes.iter().filter_map(follow).collect(), ..*self }
    }
}
