//! Numbers in place of names. A page is drawn from a copy of the results that has passed through here.

use std::collections::HashMap;

use dtw_lmnn::{Comparisons, Evaluation, Exploration, stream};

/// Hands out "Subject 1", "Recording 1" and so on, in the order in which names are met.
#[derive(Default)]
pub(crate) struct Key {
    numbers: HashMap<&'static str, HashMap<String, usize>>,
    /// What the page says, and the name that it stands for.
    pub(crate) entries: Vec<(String, String)>,
}

impl Key {
    pub(crate) fn hide(&mut self, what: &'static str, name: &mut String) {
        let numbers = self.numbers.entry(what).or_default();
        let next = numbers.len() + 1;
        let number = *numbers.entry(name.clone()).or_insert(next);
        let real = std::mem::replace(name, format!("{what} {number}"));
        if number == next {
            self.entries.push((name.clone(), real));
        }
    }

    pub(crate) fn hide_evaluation(&mut self, evaluation: &mut Evaluation) {
        for score in &mut evaluation.methods {
            // In the order of their files, a reader who knows the names could count them off.
            score.by_group.sort_by(|a, b| b.accuracy.total_cmp(&a.accuracy));
            score.by_group.iter_mut().for_each(|group| self.hide("Subject", &mut group.name));
            for answer in score.mistakes.iter_mut().chain(&mut score.predictions) {
                answer.group.iter_mut().for_each(|group| self.hide("Subject", group));
                self.hide("Recording", &mut answer.sample);
            }
        }
        let points = evaluation.maps.iter_mut().flat_map(|maps| &mut maps.points);
        points.for_each(|point| self.hide("Recording", &mut point.sample));
    }

    pub(crate) fn hide_comparisons(&mut self, found: &mut Comparisons) {
        found.subjects.iter_mut().for_each(|subject| self.hide("Subject", subject));
        found.comparisons.iter_mut().for_each(|one| self.hide("Recording", &mut one.sample));
    }

    pub(crate) fn hide_exploration(&mut self, found: &mut Exploration) {
        // The oddest are numbered first, so that the start of the key names those that the page lists.
        let mut samples = Vec::from_iter(&mut found.samples);
        samples.sort_by(|a, b| b.oddness.total_cmp(&a.oddness));
        samples.into_iter().for_each(|one| self.hide("Recording", &mut one.sample));
        found.clusters.iter_mut().flat_map(|one| &mut one.typical).for_each(|name| self.hide("Recording", name));
    }

    pub(crate) fn hide_regression(&mut self, found: &mut dtw_lmnn::RegressionResults) {
        found.methods[0].predictions.iter_mut().for_each(|one| self.hide("Recording", &mut one.sample));
    }

    pub(crate) fn hide_spotting(&mut self, evaluation: &mut stream::SpottingResults) {
        evaluation.takes.iter_mut().for_each(|take| self.hide("Take", &mut take.sample));
    }
}
