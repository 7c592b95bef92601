//! Holds recordings against the norms of their classes.

use std::ops::Range;

use dtw_lmnn_core::{Recording, Series, parallel::*};
use dtw_lmnn_prepare::{Caption, captions};
use dtw_lmnn_templates::{Assessment, Telling};

use super::Model;
use crate::Error;

impl Model {
    /// Compares each recording with the norm of the class that its label names, or else of the one that it fits best.
    /// Its frames are counted on from its place in `starts`, if it has one.
    ///
    /// # Errors
    /// If the model has no templates, or a recording cannot be prepared.
    #[doc(hidden)]
    pub fn assess(&self, recordings: &[Recording], starts: &[usize]) -> Result<Vec<Assessment>, Error> {
        let (series, preparer) = (self.prepare(recordings.into())?, self.preparer().ok_or_else(no_norms)?);
        let (classes, captions) = (self.predictor.labels().names(), captions(preparer, &series));
        let named =
            |one: &Recording| classes.iter().find(|class| Some(class.as_str()) == one.label() || classes.len() == 1);
        let unnamed =
            recordings.iter().zip(&series).filter(|(one, _)| named(one).is_none()).map(|(_, own)| own.clone());
        let mut best =
            self.predictor.predict(&Vec::from_iter(unnamed), &*self.monitor)?.into_iter().map(|one| one.best);
        let classes = Vec::from_iter(
            recordings.iter().map(|one| named(one).cloned().or_else(|| best.next()).unwrap_or_default()),
        );
        let assess = |at: usize| {
            let (Range { start, end }, offset) = (preparer.window(&recordings[at])?, starts.get(at).unwrap_or(&0));
            self.assess_series(&series[at], &classes[at], &captions, start + offset..end + offset)
        };
        (0..series.len()).into_par_iter().map(assess).collect()
    }

    /// The same for a prepared series, which covers these `frames`.
    pub(crate) fn assess_series(
        &self,
        series: &Series,
        class: &str,
        captions: &[Caption],
        frames: Range<usize>,
    ) -> Result<Assessment, Error> {
        let (own, preparer) = self.predictor.by_templates().zip(self.preparer()).ok_or_else(no_norms)?;
        own.classifier
            .assess(series, class, &Telling { captions, frames, rate: preparer.series_rate() })?
            .ok_or_else(no_norms)
    }
}

fn no_norms() -> Error {
    Error::Mismatch(
        "only a model of templates has norms; train it again with no preset, or compare with its recordings".into(),
    )
}
