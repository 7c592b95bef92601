use nalgebra::DMatrix;

use crate::{Error, Labels, limits::MAX_CHANNELS};

/// Plain feature vectors: one finite row for each sample, and one named column for each feature.
#[derive(Debug, Clone, PartialEq)]
pub struct Table {
    values: DMatrix<f64>,
    columns: Option<Vec<String>>,
    samples: Vec<String>,
    labels: Option<Labels>,
    groups: Option<Labels>,
}

const NAME: &str = "the table";

impl Table {
    /// Wraps a samples × features matrix. Samples are named `row 1`, `row 2` and so on.
    ///
    /// # Errors
    /// If it is empty or too wide, or a value is not finite.
    pub fn new(values: DMatrix<f64>) -> Result<Self, Error> {
        let rows = values.nrows();
        Error::check_count(NAME, "rows", rows, usize::MAX)?;
        Error::check_count(NAME, "columns", values.ncols(), MAX_CHANNELS)?;
        if let Some(at) = values.iter().position(|value| !value.is_finite()) {
            let place = format!("row {}, column {}", at % rows + 1, at / rows + 1);
            return Err(Error::NotFinite { name: NAME.into(), place, value: values[at] });
        }
        let samples = (1..=rows).map(|row| format!("row {row}")).collect();
        Ok(Self { values, columns: None, samples, labels: None, groups: None })
    }

    /// Names the columns, so that they are matched by name and not by place.
    ///
    /// # Errors
    /// Unless there is one name for each column, each different.
    pub fn with_columns(self, columns: Vec<String>) -> Result<Self, Error> {
        Error::check_shape(NAME, "column names", self.values.ncols(), columns.len())?;
        if let Some(twins) = Labels::new(&columns).members().into_iter().find(|members| members.len() > 1) {
            let cause = format!("two columns are named {}", columns[twins[0]]);
            return Err(Error::Invalid { name: NAME.into(), cause });
        }
        Ok(Self { columns: Some(columns), ..self })
    }

    /// Names the rows.
    ///
    /// # Errors
    /// Unless there is one name for each row.
    pub fn with_samples(self, samples: Vec<String>) -> Result<Self, Error> {
        Error::check_shape(NAME, "sample names", self.values.nrows(), samples.len())?;
        Ok(Self { samples, ..self })
    }

    /// Sets each row's class.
    ///
    /// # Errors
    /// Unless there is one label for each row.
    pub fn with_labels(self, labels: Labels) -> Result<Self, Error> {
        Error::check_shape(NAME, "labels", self.values.nrows(), labels.len())?;
        Ok(Self { labels: Some(labels), ..self })
    }

    /// Sets a number to predict for each row, in place of its label.
    ///
    /// # Errors
    /// Unless there is one for each row.
    pub fn with_targets(self, values: &[f64]) -> Result<Self, Error> {
        self.with_labels(Labels::new(values))
    }

    /// Sets each row's group. Splits keep groups apart.
    ///
    /// # Errors
    /// Unless there is one group for each row.
    pub fn with_groups(self, groups: Labels) -> Result<Self, Error> {
        Error::check_shape(NAME, "groups", self.values.nrows(), groups.len())?;
        Ok(Self { groups: Some(groups), ..self })
    }

    /// These rows, then those of `other`. Labels and groups are kept where both have them.
    ///
    /// # Errors
    /// If their columns differ.
    pub fn join(&self, other: &Self) -> Result<Self, Error> {
        Error::check_shape(NAME, "columns", self.values.ncols(), other.values.ncols())?;
        if self.columns.as_ref().zip(other.columns.as_ref()).is_some_and(|(ours, theirs)| ours != theirs) {
            return Err(Error::Invalid { name: NAME.into(), cause: "the joined tables name other columns".into() });
        }
        let mut values = self.values.clone().resize_vertically(self.samples.len() + other.samples.len(), 0.0);
        values.rows_mut(self.samples.len(), other.samples.len()).copy_from(&other.values);
        let both = |a: Option<&Labels>, b: Option<&Labels>| Some(Labels::new(a?.iter().chain(b?.iter())));
        Ok(Self {
            values,
            columns: self.columns.clone(),
            samples: [&self.samples[..], &other.samples].concat(),
            labels: both(self.labels(), other.labels()),
            groups: both(self.groups(), other.groups()),
        })
    }

    /// The samples × features matrix.
    pub fn values(&self) -> &DMatrix<f64> {
        &self.values
    }

    /// The columns' names, if they have any.
    pub fn columns(&self) -> Option<&[String]> {
        self.columns.as_deref()
    }

    /// The rows' names.
    pub fn samples(&self) -> &[String] {
        &self.samples
    }

    /// The rows' classes.
    pub fn labels(&self) -> Option<&Labels> {
        self.labels.as_ref()
    }

    /// The rows' groups.
    pub fn groups(&self) -> Option<&Labels> {
        self.groups.as_ref()
    }
}
