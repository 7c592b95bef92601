//! Classifies recordings.

use dtw_lmnn_core::{Monitor, Series, parallel::*};

use crate::template::Measured;
use crate::{Error, TemplateClassifier, report};

/// What a [`TemplateClassifier`] makes of one recording.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Answer {
    /// The best class, among the names of [`classes`](TemplateClassifier::classes).
    pub class: usize,
    /// A score for each class. The best class has the highest.
    pub scores: Vec<f64>,
    /// The learned distance to each template.
    pub distances: Vec<f64>,
    /// Why the recording seems to be of no class; `None` if it fits the best one.
    pub reason: Option<String>,
    /// The distance to the nearest template, as a multiple of what known recordings stay within.
    pub remoteness: f64,
}

/// The place of the least value, or of the first of several.
pub(crate) fn least(values: impl IntoIterator<Item = f64>) -> usize {
    values.into_iter().enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(at, _)| at)
}

impl TemplateClassifier {
    /// Classifies each series, and finds those that are unlike anything taught. With a `share` above 0, about so many of
    /// the known recordings get a reason too, and far more of those of other classes.
    ///
    /// # Errors
    /// If a series has other channels, a stage fails, or the monitor cancels.
    pub fn answer(&self, series: &[Series], share: f64, monitor: &dyn Monitor) -> Result<Vec<Answer>, Error> {
        let names = self.classes().names();
        let columns =
            Vec::from_iter(names.iter().map(|name| self.scored.iter().position(|one| one.as_ref() == Some(name))));
        let mut answers = Vec::with_capacity(series.len());
        for batch in series.chunks(self.templates.batch()) {
            let (measured, costs) = self.templates.measure(batch)?;
            let answer = |(one, costs)| self.answer_one(one, costs, &columns);
            let mut some: Vec<Answer> = measured
                .par_iter()
                .zip(costs.par_chunks(self.templates.costs_each()))
                .map(answer)
                .collect::<Result<_, _>>()?;
            self.find_unknown(batch, &measured, &mut some, share)?;
            answers.extend(some);
            report(monitor, answers.len(), series.len())?;
        }
        Ok(answers)
    }

    /// `columns` has the place of each class among the head's scores.
    fn answer_one(&self, one: &Measured, costs: &[f64], columns: &[Option<usize>]) -> Result<Answer, Error> {
        let mut row = vec![0.0; self.inputs.len()];
        self.inputs.write(self.templates(), &one.movement, costs, &mut row)?;
        let (all, distances) = (self.head.scores(&row)?, self.learned.distances(costs));
        if all.len() != self.scored.len() || !all.iter().chain(&distances).all(|value| value.is_finite()) {
            let (name, classes) = (one.movement.name(), self.scored.len());
            return Err(Error::Input(format!(
                "{name}: the head gives no finite score for each of the {classes} classes"
            )));
        }
        // The head knows nothing of added templates. So their class wins if one of them is the nearest, and only then.
        let [low, high] = [f64::min, f64::max].map(|pick| all.iter().copied().reduce(pick).unwrap_or(0.0));
        let mut scores = Vec::from_iter(columns.iter().map(|column| column.map_or(low.next_down(), |at| all[at])));
        let nearest = least(distances.iter().copied());
        if self.templates()[nearest].is_added() {
            scores[self.classes().ids()[nearest]] = high + (high - low).max(1.0) / 2.0;
        }
        let (class, remoteness) = (least(scores.iter().map(|score| -score)), self.usual.remoteness(distances[nearest]));
        Ok(Answer { class, scores, distances, reason: None, remoteness })
    }
}
