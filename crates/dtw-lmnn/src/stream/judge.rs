//! An ordinary model as the judge of what is found in a stream.

use std::{ops::Range, sync::Arc};

use dtw_lmnn_core::{BoxError, Series, Silent};
use dtw_lmnn_prepare::captions;
use dtw_lmnn_stream::{Judge, StreamModel, Templates};
use dtw_lmnn_templates::{Assessment, Template};

use crate::predict::Predictor;
use crate::{Error, model::Model};

impl Model {
    /// A model that spots, counts and cuts this one's classes by looping through its templates. Nothing is learned.
    /// A model that compares with examples averages them first.
    ///
    /// # Errors
    /// If the model is of a feature table, or nothing moves in its templates.
    pub fn for_streams(&self) -> Result<StreamModel, Error> {
        Ok(StreamModel::new(None, Some(templates_of(self)?))?)
    }
}

pub(super) fn templates_of(model: &Model) -> Result<Templates, Error> {
    let preparer = model.preparer().ok_or_else(|| Error::Mismatch("a model of a feature table cannot spot".into()))?;
    let templates = match &model.predictor {
        Predictor::ByExamples(own) => Template::of(&own.compared.series, &own.labels().select(&own.places))?,
        Predictor::ByTemplates(own) => {
            let with_series = |(at, template): (usize, &Template)| Ok((template.clone(), own.series(at)?));
            model.templates().iter().enumerate().map(with_series).collect::<Result<_, Error>>()?
        }
    };
    let classes = model.predictor.labels().names().to_vec();
    let numbered = |(one, series): (Template, Series)| {
        Some((classes.iter().position(|class| class == one.class())?, series, one.idle()))
    };
    let templates = Vec::from_iter(templates.into_iter().filter_map(numbered));
    Ok(Templates::new(preparer.clone(), classes, &templates, Arc::new(model.clone()))?)
}

impl Judge for Model {
    fn scores(&self, movement: &Series) -> Option<Vec<f64>> {
        let answer = self.predictor.predict(std::slice::from_ref(movement), &Silent).ok()?.pop()?;
        let classes = self.predictor.labels().names();
        if self.predictor.by_templates().is_some() {
            // A head that saw under three examples of each class stays near a guess, even where it is right.
            let (guess, gain) = (1.0 / classes.len() as f64, 3.0 * classes.len() as f64 / self.samples() as f64);
            return Some(answer.scores.iter().map(|score| guess + gain.clamp(1.0, 2.5) * (score - guess)).collect());
        }
        // Any other classifier's scores may have any scale, so its choice counts as a fair lead.
        let score = |class: &String| 0.6 / classes.len() as f64 + 0.4 * f64::from(*class == answer.best);
        Some(classes.iter().map(score).collect())
    }

    fn assess(&self, movement: &Series, class: &str, frames: Range<usize>) -> Option<Assessment> {
        let captions = captions(self.preparer()?, std::slice::from_ref(movement));
        self.assess_series(movement, class, &captions, frames).ok()
    }

    fn to_bytes(&self) -> Result<Vec<u8>, BoxError> {
        #[cfg(feature = "train")]
        return Ok(self.to_bytes()?);
        #[cfg(not(feature = "train"))]
        Err(Error::Unsaveable("model in a build that only predicts").into())
    }
}
