//! Samples to learn from or to ask about.

use dtw_lmnn::{Labels, Table};
use numpy::PyReadonlyArray2;
use pyo3::prelude::*;

use crate::{arrays::from_numpy, errors::raise, recording::Recording};

/// Recordings or a table, with their labels and groups.
#[pyclass(frozen, module = "dtw_lmnn._native")]
pub(crate) struct Data(Samples);

enum Samples {
    Recordings(Vec<dtw_lmnn::Recording>),
    Table(Table),
}

#[pymethods]
impl Data {
    /// Labels and groups that are given replace the recordings' own.
    #[staticmethod]
    fn of_recordings(recordings: Vec<Py<Recording>>, labels: Option<Vec<String>>, groups: Option<Vec<String>>) -> Self {
        use dtw_lmnn::Recording;

        let (mut labels, mut groups) = (labels.into_iter().flatten(), groups.into_iter().flatten());
        let described = recordings.iter().map(|recording| {
            let labelled = labels.next().into_iter().fold(recording.get().0.clone(), Recording::with_label);
            groups.next().into_iter().fold(labelled, Recording::with_group)
        });
        Self(Samples::Recordings(described.collect()))
    }

    /// The recordings, with a value of this attribute for each.
    fn with_attribute(&self, name: &str, values: Vec<String>) -> Self {
        let all = self.recordings().iter().zip(values).map(|(one, value)| one.clone().with_attribute(name, value));
        Self(Samples::Recordings(all.collect()))
    }

    #[staticmethod]
    fn of_table(
        values: PyReadonlyArray2<'_, f64>,
        columns: Option<Vec<String>>,
        labels: Option<Vec<String>>,
        groups: Option<Vec<String>>,
    ) -> PyResult<Self> {
        let build = || {
            let mut table = columns.into_iter().try_fold(Table::new(from_numpy(&values))?, Table::with_columns)?;
            table = labels.map(Labels::new).into_iter().try_fold(table, Table::with_labels)?;
            groups.map(Labels::new).into_iter().try_fold(table, Table::with_groups)
        };
        build().map(Samples::Table).map(Self).map_err(raise)
    }
}

impl Data {
    /// None, if it is a table.
    pub(crate) fn recordings(&self) -> &[dtw_lmnn::Recording] {
        if let Samples::Recordings(recordings) = &self.0 { recordings } else { &[] }
    }
}

impl<'a> From<&'a Data> for dtw_lmnn::Data<'a> {
    fn from(data: &'a Data) -> Self {
        match &data.0 {
            Samples::Recordings(recordings) => recordings.into(),
            Samples::Table(table) => table.into(),
        }
    }
}
