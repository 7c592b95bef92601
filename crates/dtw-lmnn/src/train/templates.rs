//! Learns the metric on pairs of a recording and a template, and fits the head under it.

use dtw_lmnn_core::{Labels, Metric, Monitor, PairSource};
use dtw_lmnn_knn::Decision;
use dtw_lmnn_templates::{Aligned, TemplateClassifier};

use super::temperature::{HeldOutScores, fit_temperature};
use crate::pairs::{PairFeatures, Queries, TrainingSet, check_templates};
use crate::{Error, order::pick, order::ranking, params::Resolved};

/// Makes the templates of `set`, and aligns with them. Every limit is checked first.
pub(crate) fn align(settings: &Resolved, set: &TrainingSet, monitor: &dyn Monitor) -> Result<Aligned, Error> {
    let (samples, groups) = (set.samples(), set.groups.as_ref().filter(|_| settings.targets_across_groups));
    check_templates(settings, &samples, &set.labels, monitor)?;
    let views = samples.views.ok_or(Error::setting("these samples were not prepared for templates"))?;
    let (maker, whole) = (settings.template_stages().maker, &settings.own.class_sizes);
    let aligned = Aligned::new(&views, &*maker, samples.series, &set.labels, groups, whole, monitor)?;
    Ok(if settings.own.groups_are_pairs { aligned.without_strangers() } else { aligned })
}

/// What LMNN learns from. Its members are those of the pairs, and not of the pool, which only names the features.
pub(super) fn pairs(settings: &Resolved, set: &TrainingSet, aligned: &Aligned) -> Result<TrainingSet, Error> {
    let pairs = aligned.pairs(settings.roots)?;
    let (members, labels) = ((0..pairs.samples()).collect(), pairs.labels().clone());
    Ok(TrainingSet { members, labels, groups: None, ..set.with_pairs(PairFeatures::Templates(pairs)) })
}

pub(crate) struct TrainedTemplates {
    pub(crate) classifier: TemplateClassifier,
    held_out: Vec<HeldOutScores>,
}

impl TrainedTemplates {
    pub(crate) fn new(
        settings: &Resolved,
        set: &TrainingSet,
        aligned: &Aligned,
        metric: &Metric,
        monitor: &dyn Monitor,
    ) -> Result<Self, Error> {
        let (classifier, held_out) =
            TemplateClassifier::fit(aligned, metric, settings.roots, &settings.template_stages(), monitor)?;
        Ok(Self::scored(classifier, held_out, &set.labels, set.groups.as_ref()))
    }

    /// A classifier whose head gave these `held_out` scores to some of the recordings with these labels and groups.
    pub(crate) fn scored(
        classifier: TemplateClassifier,
        held_out: Vec<(usize, Vec<f64>)>,
        labels: &Labels,
        groups: Option<&Labels>,
    ) -> Self {
        // A class that is held out as a whole cannot be recognised, and says nothing of the others.
        let (classes, groups) = (labels.ids(), groups.filter(|groups| groups.names().len() > 1));
        let unit = |at: usize| groups.map_or(at, |groups| groups.ids()[at]);
        let is_known =
            Vec::from_iter(labels.members().iter().map(|all| all.iter().any(|&at| unit(at) != unit(all[0]))));
        let held_out = held_out.into_iter().filter(|(at, _)| is_known[classes[*at]]);
        Self {
            classifier,
            held_out: held_out.map(|(at, scores)| HeldOutScores { scores, truth: classes[at] }).collect(),
        }
    }

    /// The answer to each query, and how many of them a model would call unknown.
    pub(super) fn decide(
        &self,
        set: &TrainingSet,
        queries: &Queries,
        monitor: &dyn Monitor,
    ) -> Result<(Vec<Decision>, usize), Error> {
        let answers = match queries {
            Queries::Pooled(places) => self.classifier.answer(&pick(&set.pool.series, places), 0.0, monitor),
            Queries::New(series) => self.classifier.answer(series, 0.0, monitor),
        }?;
        let unknown = answers.iter().filter(|answer| answer.reason.is_some()).count();
        Ok((answers.into_iter().map(|answer| Decision::new(answer.class, answer.scores)).collect(), unknown))
    }

    /// The share of the held-out recordings that the head recognised; `None` if there are none.
    pub(super) fn accuracy(&self) -> Option<f64> {
        dtw_lmnn_core::stats::mean(self.held_out.iter().map(|one| f64::from(ranking(&one.scores)[0] == one.truth)))
    }

    pub(crate) fn temperature(&self) -> Option<f64> {
        fit_temperature(&self.held_out)
    }
}
