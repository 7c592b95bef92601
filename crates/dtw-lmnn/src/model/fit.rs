//! From labelled samples to a model.

use dtw_lmnn_core::{Labels, Silent, Table};
use nalgebra::DMatrix;

use super::{Archive, Learning, Model};
use crate::data::{Data, FittedPreparation, LabelledData};
use crate::predict::{Calibration, Examples};
use crate::train::{self, warn_of_small_classes};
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
        let examples = Examples {
            added: vec![false; data.labels.len()],
            labels: data.labels,
            groups: data.groups,
            landmarks: fitted.landmarks.clone(),
            calibration: calibrates.then(|| Calibration::new(&fitted, &monitor)).transpose()?,
        };
        let learning = Learning {
            settings: fitted.describe(),
            params: Some(settings.saved),
            weights: fitted.learned.weights()?.regularized,
            effective_dims: fitted.learned.dims,
            optimum: fitted.learned.optimum,
            note: None,
        };
        let distances = fitted.classifier.distances.filter(|_| fitted.landmarks.is_none());
        let archive = Archive { samples: fitted.all.samples(), distances };
        let model = Model::new(archive, &fitted.metric, fitted.classifier.fitted, examples, learning)?;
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
