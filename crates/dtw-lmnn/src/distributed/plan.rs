//! The steps that run in one place: choosing the sample, fitting it, and solving for the head.

use std::ops::Range;

use dtw_lmnn_core::{Labels, Recording, Setting, Warning, WarningKind, hint, listed};
use dtw_lmnn_knn::Training;
use dtw_lmnn_ridge::{LinearRidge, Role, choose_landmarks};
use dtw_lmnn_templates::{Aligned, ClassSizes};

use super::partition::{Partition, PartitionSums, templates_of};
use crate::model::{Model, counts};
use crate::{
    Error, data::refuse_measurements, params::DtwLmnn, predict::TemplateFacts, train::templates::TrainedTemplates,
};

/// How to train on recordings that lie in partitions. From [`DtwLmnn::plan`].
///
/// A recording is known by its place among the labels. Only the [`sample`](Self::sample) has to be in one place. The
/// preparation, templates, metric, norms and thresholds for "unknown" come from it, and the head from all recordings.
///
/// ```
/// use dtw_lmnn::{DtwLmnn, Labels, Model, Recording};
///
/// fn train(labels: Labels, read: impl Fn(usize) -> Recording) -> Result<Model, dtw_lmnn::Error> {
///     let plan = DtwLmnn::default().plan(labels.clone(), None)?;
///     let model = plan.fit_sample(&Vec::from_iter(plan.sample().iter().map(|&at| read(at))))?;
///
///     // Each of these two could run on a machine of its own.
///     let [first, second] = [0..labels.len() / 2, labels.len() / 2..labels.len()]
///         .map(|places| plan.partition(places.clone())?.sums(&model, &Vec::from_iter(places.map(&read))));
///     plan.finish(&model, first?.merge(second?)?)
/// }
/// ```
#[derive(Debug, Clone)]
pub struct TrainingPlan {
    settings: DtwLmnn,
    ridge: LinearRidge,
    labels: Labels,
    groups: Option<Labels>,
    sample: Vec<usize>,
    roles: Vec<Role>,
}

impl DtwLmnn {
    /// Plans to train on recordings with these labels and groups, which need not be on this machine.
    ///
    /// # Errors
    /// If there are no labels or the groups are not one for each, or if the settings need all recordings in one place:
    /// those without templates, a head of your own, mirror images, or keeping the examples.
    pub fn plan(&self, labels: Labels, groups: Option<Labels>) -> Result<TrainingPlan, Error> {
        let settings = self.resolve(false)?;
        let refuse = |cause| Err(Error::setting(hint!["training in partitions ", cause]));
        if !settings.uses_templates() {
            return refuse(hint!["needs ", Setting::Classifier.to("templates")]);
        } else if settings.either_side {
            return refuse(hint!["does not go with ", Setting::EitherSide]);
        } else if settings.keep_examples {
            return refuse(hint!["does not go with ", Setting::KeepExamples]);
        } else if settings.has_own_head() {
            return refuse(hint!["needs the built-in head"]);
        } else if labels.is_empty() {
            return Err(Error::NoSamples);
        }
        refuse_measurements(&labels)?;
        let groups = groups.map(|groups| Labels::of_groups(groups.iter()));
        let training = Training::new(&labels).with_groups(groups.as_ref())?;

        // A small set gets the exact ridge, and one that is mostly sample would leave too few to test.
        let (count, size) = (labels.len(), Aligned::sizes(&labels, &ClassSizes::new()).1);
        let size = if count <= LinearRidge::MOST_WITHOUT_SUMS.max(2 * size) { count } else { size };
        let sample = choose_landmarks(&labels, groups.as_ref(), size)?;
        let mut roles = vec![Role::Fitted; count];
        LinearRidge::roles(&training)?.into_iter().for_each(|(at, role)| roles[at] = role);
        // A recording that helped to make a template is recognised too easily.
        let mut fair = roles.clone();
        sample.iter().filter(|&&at| roles[at] == Role::Tested).for_each(|&at| fair[at] = Role::HeldOut);
        let roles = if fair.contains(&Role::Tested) { fair } else { roles };
        let (ridge, settings) = (settings.linear_head().ridge(), self.clone().for_sample_of(counts(&labels)));
        Ok(TrainingPlan { settings, ridge, labels, groups, sample, roles })
    }
}

impl TrainingPlan {
    /// The places of the recordings that [`fit_sample`](Self::fit_sample) needs, ascending.
    ///
    /// They are 1,000, or 16 for each template if that is more. They are all, if there are at most 3,000 or twice that.
    pub fn sample(&self) -> &[usize] {
        &self.sample
    }

    /// Whether any recording is outside the sample. If not, the sample's model is the ordinary one, and is final.
    pub fn needs_sums(&self) -> bool {
        self.sample.len() < self.labels.len()
    }

    /// Fits a model to the sample's recordings, in its order. They get the plan's labels and groups.
    ///
    /// # Errors
    /// If they are too few or too many, or as [`DtwLmnn::fit`].
    pub fn fit_sample(&self, recordings: &[Recording]) -> Result<Model, Error> {
        if recordings.len() != self.sample.len() {
            return Err(Error::Mismatch(format!(
                "{} recordings for a sample of {}",
                recordings.len(),
                self.sample.len()
            )));
        }
        let describe = |(one, &at): (&Recording, &usize)| {
            let labelled = self.labels.get(at).into_iter().fold(one.clone(), Recording::with_label);
            self.groups.iter().filter_map(|groups| groups.get(at)).fold(labelled, Recording::with_group)
        };
        let model = self.settings.fit(&Vec::from_iter(recordings.iter().zip(&self.sample).map(describe)))?;
        // The sample must not be searched or trained on again as if it were all.
        Ok(if self.needs_sums() { model.without_examples() } else { model })
    }

    /// What the machine that holds the recordings at these places must know of them.
    ///
    /// # Errors
    /// If a place is past the end.
    pub fn partition(&self, places: Range<usize>) -> Result<Partition, Error> {
        let past = || Error::Mismatch(format!("the places {places:?} are not among the {} planned", self.labels.len()));
        let (ids, roles) =
            self.labels.ids().get(places.clone()).zip(self.roles.get(places.clone())).ok_or_else(past)?;
        let members = places.zip(ids).zip(roles).map(|((place, &class), &role)| (place, class, role)).collect();
        Ok(Partition { classes: self.labels.names().to_vec(), members })
    }

    /// The sample's `model`, with the head, the probabilities and the counts of all recordings.
    ///
    /// # Errors
    /// If the sums are of another model or do not cover each recording once, or the monitor cancels.
    pub fn finish(&self, model: &Model, sums: PartitionSums) -> Result<Model, Error> {
        let PartitionSums { sums, mut covered, dropped } = sums;
        covered.sort_by_key(|places| places.start);
        if !covered.into_iter().flatten().eq(0..self.labels.len()) {
            let cause = format!("the sums must cover each of the {} recordings once", self.labels.len());
            return Err(Error::Mismatch(cause));
        }
        let (own, monitor) = (templates_of(model)?, &self.settings.monitor);
        if !self.needs_sums() {
            return Ok(model.clone());
        }
        let training = Training::new(&self.labels).with_monitor(&**monitor);
        let fit = self.ridge.solve(&training, own.classifier.input_channels().len(), sums)?;
        let classifier = own.classifier.with_linear_head(&fit, self.labels.names())?;
        let trained = TrainedTemplates::scored(classifier, fit.held_out, &self.labels, self.groups.as_ref());

        let mut counts = counts(&self.labels);
        for class in dropped.iter().filter_map(|(at, _)| self.labels.get(*at)) {
            counts.entry(class.into()).and_modify(|count| *count = count.saturating_sub(1));
        }
        counts.retain(|class, _| own.facts.counts.contains_key(class));
        if !dropped.is_empty() {
            let names = listed(dropped.iter().map(|(_, name)| name), 8);
            let message = format!("left out the recordings with gaps, {} in all: {names}", dropped.len());
            monitor.warn(Warning::new(WarningKind::Gaps, message));
        }
        let temperature = trained.temperature().filter(|_| own.facts.is_calibrated);
        let facts = TemplateFacts { counts, temperature, ..own.facts.clone() };
        Ok(model.with_templates(model.archive.clone(), trained.classifier, facts))
    }
}
