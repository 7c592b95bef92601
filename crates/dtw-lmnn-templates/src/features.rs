//! What the head sees, for a head that predicts something other than the classes.

use dtw_lmnn_core::{Series, parallel::*};

use crate::template::Measured;
use crate::{Aligned, Error, TemplateClassifier};

impl TemplateClassifier {
    /// For each of the head's features, the series' channel that it describes, or `None` if it mixes several.
    pub fn input_channels(&self) -> Vec<Option<usize>> {
        let views = &self.templates.views;
        let summarised = Vec::from_iter(self.summaries().iter().flat_map(|summary| summary.features()));
        let costs = (0..self.inputs.len() - summarised.len()).map(|at| Some(at % views.channels()));
        costs
            .chain(summarised)
            .map(|channel| channel.filter(|&at| at < views.channels()).map(|at| views.scale(at).0))
            .collect()
    }

    /// The head's features of a series, and the length of its movement.
    ///
    /// # Errors
    /// If it has other channels, or a stage fails.
    pub fn inputs(&self, series: &Series) -> Result<(Vec<f32>, usize), Error> {
        let (measured, costs) = self.templates.measure(std::slice::from_ref(series))?;
        self.row(&measured[0], &costs)
    }

    /// The same for the training series at these places, as they would be if the templates had been made without them.
    ///
    /// # Errors
    /// If a place is past the end, or a stage fails.
    pub fn training_inputs(&self, aligned: &Aligned, places: &[usize]) -> Result<Vec<(Vec<f32>, usize)>, Error> {
        let row = |&at: &usize| match (aligned.sample.binary_search(&at), aligned.series.get(at)) {
            (Ok(place), _) => self.row(&aligned.measured[place], &aligned.costs_as_new(place)),
            (_, Some(series)) => self.inputs(series),
            _ => Err(Error::Input(format!("there are only {} training recordings", aligned.series.len()))),
        };
        places.par_iter().map(row).collect()
    }

    fn row(&self, one: &Measured, costs: &[f64]) -> Result<(Vec<f32>, usize), Error> {
        let mut row = vec![0.0; self.inputs.len()];
        self.inputs.write(self.templates(), &one.movement, costs, &mut row).map(|()| (row, one.movement.frames()))
    }
}
