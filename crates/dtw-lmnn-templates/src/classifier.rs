//! A fitted classifier on templates: how it comes about, changes and is saved.

use std::{borrow::Cow, sync::Arc};

use dtw_lmnn_core::{Channel, Labels, Metric, Monitor, Series, Silent, parallel::*};
use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

use crate::inputs::{Inputs, Scaling};
use crate::made::{ClassSizes, Made};
use crate::norm::{Assessment, Norms, Telling};
use crate::pairs::{Learned, to_features};
use crate::template::TemplateSet;
use crate::{
    Aligned, Averages, Convolutions, Error, FittedHead, FittedSummary, Head, HeadFit, HeadTraining, LinearHead,
};
use crate::{HeldOutScores, Statistics, Summary, Template, TemplateMaker, Views, require, unknown::Usual};

/// The stages of classifying by templates. The default has the built-in ones.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct TemplateStages {
    /// What makes a class's templates.
    pub maker: Arc<dyn TemplateMaker>,
    /// The features that need no alignment.
    pub summaries: Vec<Arc<dyn Summary>>,
    /// What turns all features into scores.
    pub head: Arc<dyn Head>,
}

impl Default for TemplateStages {
    fn default() -> Self {
        let statistics = Statistics::usual().map(|one| Arc::new(one) as _);
        let summaries = statistics.into_iter().chain([Arc::new(Convolutions) as _]).collect();
        Self { maker: Arc::new(Averages), summaries, head: Arc::new(LinearHead::default()) }
    }
}

/// Templates, a learned distance to them, and a head. It holds no recording. Clones share their values.
#[derive(Debug, Clone)]
pub struct TemplateClassifier {
    pub(crate) templates: Arc<TemplateSet>,
    pub(crate) learned: Arc<Learned>,
    pub(crate) inputs: Arc<Inputs>,
    pub(crate) head: Arc<dyn FittedHead>,
    /// The class of each of the head's scores; `None` once it is removed.
    pub(crate) scored: Vec<Option<String>>,
    pub(crate) usual: Arc<Usual>,
    norms: Arc<Norms>,
}

/// All of a [`TemplateClassifier`] but its views, metric, summaries and head.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedTemplates {
    templates: Vec<Template>,
    scaling: Scaling,
    scored: Vec<Option<String>>,
    usual: Arc<Usual>,
    #[serde(default)]
    norms: Arc<Norms>,
}

impl TemplateClassifier {
    /// Fits the summaries and the head, under a `metric` on the costs or on their `roots`. It also gives the head's
    /// [held-out scores](HeadFit::held_out).
    ///
    /// # Errors
    /// If the metric has other features than the views, a stage fails, or the monitor cancels.
    pub fn fit(
        aligned: &Aligned,
        metric: &Metric,
        roots: bool,
        stages: &TemplateStages,
        monitor: &dyn Monitor,
    ) -> Result<(Self, HeldOutScores), Error> {
        let Aligned { templates, series, labels, groups, sample, .. } = aligned;
        if metric.features() != templates.views.costs() {
            return Err(Error::Input(format!("the metric has {} features, and the views others", metric.features())));
        }
        let learned = Learned::new(metric, roots);
        let (inputs, known) = Inputs::fit(aligned, &learned, &stages.summaries)?;
        let write = |recordings: &[usize], rows: &mut [f32]| {
            let is_new = |at: &&usize| sample.binary_search(at).is_err();
            let new = recordings.iter().filter(is_new).map(|&at| series.get(at).cloned());
            let past = || Error::Input(format!("there are only {} training recordings", series.len()));
            let (measured, costs) = templates.measure(&new.collect::<Option<Vec<_>>>().ok_or_else(past)?)?;
            let mut new = measured.iter().zip(costs.chunks(templates.costs_each()));
            for (at, row) in recordings.iter().zip(rows.chunks_mut(inputs.len())) {
                if let Ok(place) = sample.binary_search(at) {
                    row.copy_from_slice(known.column(place).as_slice());
                } else if let Some((one, costs)) = new.next() {
                    inputs.write(&templates.all, &one.movement, costs, row)?;
                }
            }
            Ok::<_, Error>(())
        };
        let rows = |recordings: &[usize]| {
            if recordings == sample {
                return Ok(Cow::Borrowed(&known));
            }
            let (mut rows, batch) = (vec![0.0; inputs.len() * recordings.len()], templates.batch());
            rows.par_chunks_mut(batch * inputs.len())
                .zip(recordings.par_chunks(batch))
                .try_for_each(|(rows, some)| write(some, rows))?;
            Ok(Cow::Owned(DMatrix::from_vec(inputs.len(), recordings.len(), rows)))
        };
        let training = HeadTraining { labels, groups: groups.as_ref(), features: inputs.len(), monitor, rows: &rows };
        let HeadFit { head, mut held_out } = stages.head.fit(&training)?;
        if !held_out.iter().all(|(at, scores)| *at < labels.len() && scores.len() == labels.names().len()) {
            return Err(Error::Input("the head's held-out scores do not fit the training set".into()));
        }
        // The head has left these recordings out, but their templates have not. That is worth this much to each score.
        let advantage = |(at, _): &(usize, _)| {
            let Some((place, (template, costs))) =
                sample.binary_search(at).ok().and_then(|place| Some((place, aligned.held_out[place].as_ref()?)))
            else {
                return Ok(Vec::new());
            };
            let mut row = known.column(place).as_slice().to_vec();
            let with = head.scores(&row)?;
            inputs.rewrite(*template, costs, &mut row);
            Ok(with.into_iter().zip(head.scores(&row)?).map(|(with, without)| with - without).collect())
        };
        let advantages: Vec<Vec<f64>> = held_out.par_iter().map(advantage).collect::<Result<_, Error>>()?;
        for ((_, scores), advantages) in held_out.iter_mut().zip(advantages) {
            scores.iter_mut().zip(advantages).for_each(|(score, advantage)| *score -= advantage);
        }
        let usual = Arc::new(Usual::new(aligned, &learned, &held_out));
        let scored = labels.names().iter().cloned().map(Some).collect();
        let (templates, learned, inputs) = (templates.clone(), Arc::new(learned), Arc::new(inputs));
        Ok((Self { templates, learned, inputs, head, scored, usual, norms: Arc::default() }, held_out))
    }

    /// The templates, class by class, and then those that were added.
    pub fn templates(&self) -> &[Template] {
        &self.templates.all
    }

    /// The class of each template. Its names give the order of an answer's scores.
    pub fn classes(&self) -> &Labels {
        &self.templates.classes
    }

    /// The name of the template at this place, such as `wave, template 2`.
    pub fn name(&self, template: usize) -> String {
        let class = self.classes().get(template).unwrap_or_default();
        format!(
            "{class}, template {}",
            self.classes().iter().take(template + 1).filter(|&other| other == class).count()
        )
    }

    /// The template at this place as a series of the prepared `channels`, with its recordings' average length.
    ///
    /// # Errors
    /// If there is no such template, or the channels are others.
    pub fn series(&self, template: usize, channels: &Arc<[Channel]>) -> Result<Series, Error> {
        let views = &self.templates.views;
        let own = self.templates().get(template).filter(|_| channels.len() == views.all_channels());
        own.ok_or_else(|| Error::Input(format!("there is no template {template}")))?.series(
            views,
            &self.name(template),
            channels,
        )
    }

    /// The metric, on the views' features.
    pub fn metric(&self) -> &Metric {
        &self.learned.metric
    }

    /// The features of a series with each template, one template after another.
    ///
    /// # Errors
    /// If it has other channels, or aligning fails.
    pub fn features(&self, series: &Series) -> Result<Vec<f64>, Error> {
        let (_, mut costs) = self.templates.measure(std::slice::from_ref(series))?;
        to_features(&mut costs, self.learned.roots);
        Ok(costs)
    }

    /// It with the norm of each class of these `series`, in place of any that it had. `relevance` has a weight for each
    /// of their channels.
    ///
    /// # Errors
    /// If the series, labels and groups do not fit each other or the templates.
    pub fn with_norms(
        &self,
        series: &[Series],
        labels: &Labels,
        groups: Option<&Labels>,
        relevance: &[f64],
    ) -> Result<Self, Error> {
        if series.len() != labels.len() || groups.is_some_and(|groups| groups.len() != labels.len()) {
            return Err(Error::Input("each series needs a label, and a group if any has".into()));
        }
        let views = &self.templates.views;
        Ok(Self { norms: Arc::new(Norms::new(views, relevance).with(views, series, labels, groups)?), ..self.clone() })
    }

    /// How a series compares with the norm of a class; `None` if that has none.
    ///
    /// # Errors
    /// If it has other channels.
    pub fn assess(&self, series: &Series, class: &str, telling: &Telling<'_>) -> Result<Option<Assessment>, Error> {
        self.norms.assess(&self.templates.views, series, class, telling)
    }

    /// It with further templates, made from these `series` of old classes or new ones. The head stays as it is, and
    /// so do the old classes' norms.
    ///
    /// # Errors
    /// As [`Aligned::new`].
    pub fn with_added(&self, series: &[Series], labels: &Labels) -> Result<Self, Error> {
        let added = Made::new(&self.templates.views, &Averages, series, labels, None, &ClassSizes::new(), &Silent)?;
        let all = [self.templates(), &added.templates].concat();
        let norms = Arc::new(Norms::clone(&self.norms).with(&self.templates.views, series, labels, None)?);
        Ok(Self { templates: Arc::new(TemplateSet::new(&self.templates.views, all)?), norms, ..self.clone() })
    }

    /// It with only some of its templates. The head's score of a class goes with the last template that it had.
    ///
    /// # Errors
    /// If none is left.
    pub fn retaining(&self, keep: impl Fn(&Template) -> bool) -> Result<Self, Error> {
        let all = Vec::from_iter(self.templates().iter().filter(|&one| keep(one)).cloned());
        let is_left = |class: &String| all.iter().any(|one| !one.is_added() && one.class() == class);
        let scored = self.scored.iter().map(|class| class.clone().filter(is_left)).collect();
        let mut norms = self.norms.clone();
        Arc::make_mut(&mut norms).all.retain(|norm| all.iter().any(|one| one.class() == norm.class));
        Ok(Self { templates: Arc::new(TemplateSet::new(&self.templates.views, all)?), scored, norms, ..self.clone() })
    }

    /// The summaries, which save their own states.
    pub fn summaries(&self) -> &[Arc<dyn FittedSummary>] {
        &self.inputs.summaries
    }

    /// The head, likewise.
    pub fn head(&self) -> &dyn FittedHead {
        &*self.head
    }

    /// What there is to save beside its stages.
    pub fn save(&self) -> SavedTemplates {
        let (templates, scaling) = (self.templates().to_vec(), self.inputs.scaling.clone());
        SavedTemplates {
            templates,
            scaling,
            scored: self.scored.clone(),
            usual: self.usual.clone(),
            norms: self.norms.clone(),
        }
    }
}

impl SavedTemplates {
    /// The classifier, given its restored stages.
    ///
    /// # Errors
    /// [`Error::Damaged`] if the parts do not fit each other.
    pub fn restore(
        self,
        views: &Arc<Views>,
        (metric, roots): (&Metric, bool),
        summaries: Vec<Arc<dyn FittedSummary>>,
        head: Arc<dyn FittedHead>,
    ) -> Result<TemplateClassifier, Error> {
        let Self { templates, scaling, scored, usual, norms } = self;
        norms.check(views)?;
        require(metric.features() == views.costs() && usual.fits(views.all_channels(), views.channels()))?;
        let inputs = Arc::new(Inputs::restore(scaling, summaries, views.costs(), &templates)?);
        let (templates, learned) =
            (Arc::new(TemplateSet::new(views, templates)?), Arc::new(Learned::new(metric, roots)));
        Ok(TemplateClassifier { templates, learned, inputs, head, scored, usual, norms })
    }
}
