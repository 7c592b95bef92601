//! Teaches a model of templates more, or has it forget.

use std::collections::{BTreeMap, HashSet};

use dtw_lmnn_core::{Labels, Monitor, Series, Warning, WarningKind, listed};
use dtw_lmnn_templates::{Convolutions, LinearHead, Statistics, TemplateClassifier};

use super::{Archive, Model};
use crate::predict::{Predictor, TemplateFacts, TemplatePredictor};
use crate::train::templates::{TrainedTemplates, align};
use crate::{Error, data::check_classes, pairs::TrainingSet, params::DtwLmnn};

/// The number of recordings of each class.
pub(crate) fn counts(labels: &Labels) -> BTreeMap<String, usize> {
    labels.names().iter().cloned().zip(labels.members().iter().map(Vec::len)).collect()
}

pub(super) fn warn_of_few_recordings(labels: &Labels, monitor: &dyn Monitor) {
    let few = Vec::from_iter(counts(labels).into_iter().filter(|&(_, count)| count < 3).map(|(class, _)| class));
    if !few.is_empty() {
        let message = "a template of under three recordings is nearly one of them, and the model holds it";
        monitor.warn(Warning::new(WarningKind::Privacy, format!("{message}: {}", listed(few, 8))));
    }
}

impl Model {
    /// `archive` has the old examples and the new ones. It is kept only if there were old ones.
    pub(super) fn add_templates(
        &self,
        own: &TemplatePredictor,
        series: &[Series],
        labels: &Labels,
        archive: Archive,
    ) -> Result<Self, Error> {
        warn_of_few_recordings(labels, &*self.monitor);
        let mut facts = own.facts.clone();
        for (class, count) in counts(labels) {
            facts.counts.entry(class).and_modify(|old| *old = old.saturating_add(count)).or_insert(count);
        }
        let archive = if self.check_examples().is_ok() { archive } else { self.archive.clone() };
        Ok(self.with_templates(archive, own.classifier.with_added(series, labels)?, facts))
    }

    pub(super) fn remove_templates(&self, own: &TemplatePredictor, classes: &HashSet<String>) -> Result<Self, Error> {
        let kept = |labels: &Labels| {
            Vec::from_iter(labels.iter().enumerate().filter(|(_, class)| !classes.contains(*class)).map(|(at, _)| at))
        };
        check_classes(&self.labels().select(&kept(self.labels())))?;
        let mut facts = own.facts.clone();
        facts.counts.retain(|class, _| !classes.contains(class));
        let classifier = own.classifier.retaining(|template| !classes.contains(template.class()))?;
        Ok(self.with_templates(self.archive.select(&kept(&self.archive.examples.labels)), classifier, facts))
    }

    /// The model of only the `kept` examples, under the same metric.
    pub(super) fn remake_templates(&self, own: &TemplatePredictor, kept: &[usize]) -> Result<Self, Error> {
        let is_added = &self.archive.examples.added;
        let (added, trained): (Vec<usize>, Vec<usize>) = kept.iter().partition(|&&at| is_added[at]);
        let (mut classifier, mut facts) = if trained.len() == is_added.iter().filter(|added| !**added).count() {
            (own.classifier.retaining(|template| !template.is_added())?, own.facts.clone())
        } else {
            let templates = self.train_again(own, self.archive.select(&trained))?;
            let temperature = templates.temperature().filter(|_| own.facts.is_calibrated);
            (templates.classifier, TemplateFacts { temperature, ..own.facts.clone() })
        };
        if !added.is_empty() {
            let Archive { samples, examples, .. } = self.archive.select(&added);
            classifier = classifier.with_added(&samples.series, &examples.labels)?;
        }
        let archive = self.archive.select(kept);
        warn_of_few_recordings(&archive.examples.labels, &*self.monitor);
        facts.counts = counts(&archive.examples.labels);
        let people = archive.examples.groups.clone();
        self.with_templates(archive, classifier, facts).with_norms(people.as_ref())
    }

    /// It with the norms of its examples, who are these `people`, if it has templates.
    pub(super) fn with_norms(mut self, people: Option<&Labels>) -> Result<Self, Error> {
        if let Predictor::ByTemplates(TemplatePredictor { classifier, .. }) = &mut self.predictor {
            let Archive { samples, examples, .. } = &self.archive;
            let relevance = samples.layout().by_channel(&self.learning.weights);
            *classifier = classifier.with_norms(&samples.series, &examples.labels, people, &relevance)?;
        }
        Ok(self)
    }

    /// A model does not hold the settings of a user's own stages, so it can only repeat the built-in ones.
    fn train_again(
        &self,
        own: &TemplatePredictor,
        Archive { samples, examples, .. }: Archive,
    ) -> Result<TrainedTemplates, Error> {
        let is_one_of =
            |saved: Option<(String, Vec<u8>)>, ids: &[&str]| saved.is_some_and(|(id, _)| ids.contains(&id.as_str()));
        let is_built_in = is_one_of(own.classifier.head().save(), &[LinearHead::ID])
            && own
                .classifier
                .summaries()
                .iter()
                .all(|summary| is_one_of(summary.save(), &[Statistics::ID, Convolutions::ID]));
        let params = self.params().filter(|_| is_built_in).ok_or(dtw_lmnn_knn::Error::NoRefit)?;
        check_classes(&examples.labels)?;
        let (settings, set) = (
            DtwLmnn::from(params.clone()).resolve(false)?,
            TrainingSet::whole(samples, &examples.labels, &examples.groups),
        );
        let (settings, set) = match settings.either_side {
            true => (settings.after_mirroring(set.groups.is_some()), set.with_mirror_images()?),
            false => (settings, set),
        };
        TrainedTemplates::new(&settings, &set, &align(&settings, &set, &*self.monitor)?, self.metric(), &*self.monitor)
    }

    /// A model of templates as it would be saved without its examples.
    pub(crate) fn without_examples(self) -> Self {
        Self { archive: self.archive.select(&[]), ..self }
    }

    pub(crate) fn with_templates(
        &self,
        archive: Archive,
        classifier: TemplateClassifier,
        facts: TemplateFacts,
    ) -> Self {
        Self::by_templates(archive, classifier, facts, self.learning.clone()).with_monitor(self.monitor.clone())
    }
}
