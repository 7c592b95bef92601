//! From labelled samples to a model.

use dtw_lmnn_core::{Labels, Silent, Table};
use nalgebra::DMatrix;

use super::update_templates::{counts, warn_of_few_recordings};
use super::{Archive, Learning, Model};
use crate::data::{Data, FittedPreparation, LabelledData};
use crate::predict::{Calibration, Examples, TemplateFacts};
use crate::train::{self, Classifying, warn_of_small_classes};
use crate::{Error, pairs::TrainingSet, params::DtwLmnn, progress::WarnOnce};

impl DtwLmnn {
    /// Learns from labelled recordings, or from a labelled [`Table`].
    ///
    /// # Errors
    /// If a sample has no label, there are fewer than two classes, a setting is impossible, the job is past a limit or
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
        let data = data.checked_for_training(&monitor)?;
        warn_of_small_classes(&settings, [data.labels.clone()], &monitor);

        let fitted = train::fit(&settings, &TrainingSet::new(&settings, preparation, &data)?, &monitor)?;
        let calibrates = settings.calibration && !settings.targets().is_fixed();
        let learning = Learning {
            settings: fitted.describe(),
            params: Some(settings.saved),
            weights: fitted.learned.weights()?.regularized,
            effective_dims: fitted.learned.dims,
            optimum: fitted.learned.optimum.clone(),
            note: None,
            keeps_examples: settings.keep_examples,
        };
        // Mirror images are no examples.
        let samples = fitted.all.samples().select(&Vec::from_iter(0..data.labels.len()));
        let mut archive = Archive { samples, examples: Examples::new(data.labels, data.groups), distances: None };
        let model = match &fitted.classifier {
            Classifying::ByExamples(classifier) => {
                archive.examples.landmarks.clone_from(&fitted.landmarks);
                archive.examples.calibration = calibrates.then(|| Calibration::new(&fitted, &monitor)).transpose()?;
                archive.distances = classifier.distances.clone().filter(|_| fitted.landmarks.is_none());
                Model::by_examples(archive, &fitted.metric, classifier.fitted.clone(), learning)?
            }
            Classifying::ByTemplates(templates, _) => {
                warn_of_few_recordings(&archive.examples.labels, &monitor);
                let (counts, temperature) =
                    (counts(&archive.examples.labels), templates.temperature().filter(|_| calibrates));
                let facts = TemplateFacts { counts, is_calibrated: calibrates, temperature, rejection: None };
                Model::by_templates(archive, templates.classifier.clone(), facts, learning)
            }
        };
        Ok(model.with_monitor(self.monitor.clone()))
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
