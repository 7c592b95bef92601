//! From labelled samples to a model.

use dtw_lmnn_core::{Labels, Monitor, Series, Silent, Table};
use nalgebra::DMatrix;

use super::update_templates::{counts, warn_of_few_recordings};
use super::{Archive, Learning, Model};
use crate::data::{Data, FittedPreparation, LabelledData, PreparedSamples, check_classes};
use crate::predict::{Calibration, Examples, TemplateFacts};
use crate::train::{self, Classifying, Fitted, warn_of_small_classes};
use crate::{Error, pairs::TrainingSet, params::DtwLmnn, params::Resolved, progress::WarnOnce};

impl DtwLmnn {
    /// Learns from labelled recordings, or from a labelled [`Table`].
    ///
    /// # Errors
    /// If a sample has no label, there is one class and no templates, a setting is impossible, the job is past a limit or
    /// does not fit in memory, or a stage fails. Settings and sizes are checked before the long work starts.
    pub fn fit<'a>(&self, data: impl Into<Data<'a>>) -> Result<Model, Error> {
        let (data, monitor) = (data.into(), WarnOnce::new(&self.monitor));
        let (settings, mut data) = (self.resolve(data.is_table())?, LabelledData::new(data)?);
        let mut preparation = FittedPreparation::new(&settings.preparation, &data.raw, &monitor)?;
        let usable = preparation.usable(&data, &monitor);
        let kept: Vec<usize> = (0..usable.len()).filter(|&at| usable[at]).collect();
        if kept.len() < data.labels.len() {
            data = data.select(&kept);
            preparation = FittedPreparation::new(&settings.preparation, &data.raw, &Silent)?;
        }
        // Templates of one class can still cut, count and spot.
        if !settings.uses_templates() {
            check_classes(&data.labels)?;
        }
        // One person's recordings are a norm of their own, so the model remembers a single group.
        let groups = data.groups.clone();
        let set = TrainingSet::new(&settings, preparation, &data.without_a_single_group(&monitor))?;
        self.fit_set(settings, &set, groups.as_ref(), &monitor)
    }

    /// Learns from series that are already prepared.
    pub(crate) fn fit_prepared(
        &self,
        preparation: FittedPreparation,
        series: Vec<Series>,
        (labels, groups): (Labels, Option<Labels>),
        monitor: &dyn Monitor,
    ) -> Result<Model, Error> {
        let settings = self.resolve(false)?;
        let set = TrainingSet::whole(PreparedSamples::fit(&settings, preparation, series)?, &labels, &groups);
        self.fit_set(settings, &set, groups.as_ref(), monitor)
    }

    fn fit_set(
        &self,
        settings: Resolved,
        set: &TrainingSet,
        people: Option<&Labels>,
        monitor: &dyn Monitor,
    ) -> Result<Model, Error> {
        warn_of_small_classes(&settings, [set.labels.clone()], monitor);
        let model =
            train::fit(&settings, set, monitor)?.model(&settings, set, monitor)?.with_monitor(self.monitor.clone());
        model.with_norms(people)
    }

    /// Learns classic LMNN on the rows of a samples × features matrix, given one label for each.
    ///
    /// ```
    /// use dtw_lmnn::{DtwLmnn, nalgebra::DMatrix};
    ///
    /// // The first feature tells the classes apart; the second is large noise.
    /// let x = DMatrix::from_fn(20, 2, |row, column| [row % 2, row * row % 17 * 10][column] as f64);
    /// let model = DtwLmnn::default().fit_vectors(&x, (0..20).map(|row| ["even", "odd"][row % 2]))?;
    ///
    /// let query = DMatrix::from_row_slice(1, 2, &[1.0, 40.0]);
    /// assert_eq!(model.predict(&query)?[0].label.as_deref(), Some("odd"));
    /// assert_eq!(model.transform(&x)?.ncols(), model.metric().l().nrows());
    /// # Ok::<(), dtw_lmnn::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`fit`](Self::fit), or if a value is not finite.
    pub fn fit_vectors(
        &self,
        x: &DMatrix<f64>,
        labels: impl IntoIterator<Item = impl ToString>,
    ) -> Result<Model, Error> {
        self.fit(&Table::new(x.clone())?.with_labels(Labels::new(labels))?)
    }
}

impl Fitted {
    /// The model of what was fitted to `set` under these `settings`. It has no norms yet.
    pub(crate) fn model(&self, settings: &Resolved, set: &TrainingSet, monitor: &dyn Monitor) -> Result<Model, Error> {
        let calibrates = settings.calibration && !settings.targets().is_fixed();
        let learning = Learning {
            settings: self.describe(),
            params: Some(settings.saved.clone()),
            weights: self.learned.weights()?.regularized,
            effective_dims: self.learned.dims,
            optimum: self.learned.optimum.clone(),
            note: None,
            keeps_examples: settings.keep_examples,
        };
        // Mirror images are no examples.
        let samples = self.all.samples().select(&Vec::from_iter(0..set.labels.len()));
        let examples = Examples::new(set.labels.clone(), set.groups.clone());
        let mut archive = Archive { samples, examples, distances: None };
        let model = match &self.classifier {
            Classifying::ByExamples(classifier) => {
                archive.examples.landmarks.clone_from(&self.landmarks);
                archive.examples.calibration = calibrates.then(|| Calibration::new(self, monitor)).transpose()?;
                archive.distances = classifier.distances.clone().filter(|_| self.landmarks.is_none());
                Model::by_examples(archive, &self.metric, classifier.fitted.clone(), learning)?
            }
            Classifying::ByTemplates(templates, _) => {
                warn_of_few_recordings(&archive.examples.labels, monitor);
                let (counts, temperature) =
                    (counts(&archive.examples.labels), templates.temperature().filter(|_| calibrates));
                let facts = TemplateFacts { counts, is_calibrated: calibrates, temperature, rejection: None };
                Model::by_templates(archive, templates.classifier.clone(), facts, learning)
            }
        };
        Ok(model)
    }
}
