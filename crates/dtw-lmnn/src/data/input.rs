use dtw_lmnn_core::{Recording, Table};
use nalgebra::DMatrix;

/// Samples to learn from or to ask about. Methods take `impl Into<Data>`, so pass a reference to any of these.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Data<'a> {
    /// Recordings: a slice, a `Vec`, an array, or a single one.
    Recordings(&'a [Recording]),
    /// A feature table.
    Table(&'a Table),
    /// Unlabelled vectors, samples × features.
    Matrix(&'a DMatrix<f64>),
}

impl Data<'_> {
    pub(crate) fn is_table(self) -> bool {
        !matches!(self, Self::Recordings(_))
    }
}

impl<'a> From<&'a [Recording]> for Data<'a> {
    fn from(recordings: &'a [Recording]) -> Self {
        Self::Recordings(recordings)
    }
}

impl<'a> From<&'a Vec<Recording>> for Data<'a> {
    fn from(recordings: &'a Vec<Recording>) -> Self {
        Self::Recordings(recordings)
    }
}

impl<'a, const N: usize> From<&'a [Recording; N]> for Data<'a> {
    fn from(recordings: &'a [Recording; N]) -> Self {
        Self::Recordings(recordings)
    }
}

impl<'a> From<&'a Recording> for Data<'a> {
    fn from(recording: &'a Recording) -> Self {
        Self::Recordings(std::slice::from_ref(recording))
    }
}

impl<'a> From<&'a Table> for Data<'a> {
    fn from(table: &'a Table) -> Self {
        Self::Table(table)
    }
}

impl<'a> From<&'a DMatrix<f64>> for Data<'a> {
    fn from(matrix: &'a DMatrix<f64>) -> Self {
        Self::Matrix(matrix)
    }
}
