//! Learns the templates that a stream model or a cutter needs.

use std::sync::Arc;

use dtw_lmnn_core::{Labels, Recording, Series};
use dtw_lmnn_prepare::Preparer;
use dtw_lmnn_stream::{Cutter, Error, Teacher, Templates, Trainer};

use super::judge::templates_of;
use crate::params::{DtwLmnn, Params};
use crate::{data::FittedPreparation, progress::Unsaved};

impl DtwLmnn {
    /// A trainer with this preparation, seed and monitor. With the other settings it learns an ordinary model from the
    /// marked events, which gives a second opinion on each event that is found.
    pub fn stream_trainer(&self) -> Trainer {
        let Params { preparation, seed, .. } = self.params().clone();
        let trainer = Trainer::default().with_preparation(preparation).with_seed(seed);
        trainer.with_monitor(self.monitor.clone()).with_teacher(Arc::new(self.clone()))
    }

    /// A cutter that follows these examples, each of which is one repetition. They need no labels.
    ///
    /// # Errors
    /// As [`fit`](Self::fit) and [`Model::for_streams`](crate::Model::for_streams).
    pub fn cutter_like(&self, examples: &[Recording]) -> Result<Cutter, crate::Error> {
        let labelled = |one: &Recording| one.clone().with_label(one.label().unwrap_or("repetition"));
        let settings = self.clone().with_calibration(false).with_monitor(Arc::new(Unsaved(self.monitor.clone())));
        let model = settings.fit(&Vec::from_iter(examples.iter().map(labelled)))?;
        Ok(Cutter::default().with_like(model.for_streams()?).with_monitor(self.monitor.clone()))
    }
}

impl Teacher for DtwLmnn {
    fn teach(
        &self,
        preparer: &Preparer,
        series: Vec<Series>,
        labels: Labels,
        groups: Labels,
    ) -> Result<Templates, Error> {
        let preparation = FittedPreparation::Recordings(Arc::new(preparer.clone()));
        let groups = Some(groups).filter(|groups| groups.names().len() > 1);
        let model = self.fit_prepared(preparation, series, (labels, groups), &*self.monitor);
        model.and_then(|model| templates_of(&model)).map_err(|error| match error {
            crate::Error::Cancelled => Error::Cancelled,
            other => Error::Setting(other.message()),
        })
    }
}
