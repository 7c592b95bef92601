use dtw_lmnn_core::{Labels, Monitor, Recording, Table, Warning, WarningKind};
use dtw_lmnn_features::prepare::{Preparation, Preparer};

use crate::{Data, Error, vectors::Vectors};

/// Samples before preparation.
#[derive(Debug, Clone)]
pub(crate) enum Raw {
    Recordings(Vec<Recording>),
    Vectors(Vectors),
}

impl Raw {
    pub(crate) fn new(data: Data<'_>) -> Result<Self, Error> {
        Ok(match data {
            Data::Recordings(recordings) => Self::Recordings(recordings.to_vec()),
            Data::Table(table) => Self::Vectors(Vectors::new(table)),
            Data::Matrix(matrix) => Self::Vectors(Vectors::new(&Table::new(matrix.clone())?)),
        })
    }
}

/// Samples before preparation, with every label. There is at least one.
#[derive(Debug, Clone)]
pub(crate) struct Cohort {
    pub(crate) raw: Raw,
    pub(crate) labels: Labels,
    pub(crate) groups: Option<Labels>,
}

impl Cohort {
    pub(crate) fn new(data: Data<'_>) -> Result<Self, Error> {
        let no_labels = || Error::Unlabelled { sample: "the table".into(), what: "label" };
        let (labels, groups) = match data {
            Data::Recordings([]) => return Err(Error::NoSamples),
            Data::Recordings(recordings) => {
                let grouped = recordings.iter().any(|recording| recording.group().is_some());
                let groups = grouped.then(|| of_each(recordings, "group", Recording::group)).transpose()?;
                (of_each(recordings, "label", Recording::label)?, groups)
            }
            Data::Table(table) => (table.labels().ok_or_else(no_labels)?.clone(), table.groups().cloned()),
            Data::Matrix(_) => return Err(no_labels()),
        };
        Ok(Self { raw: Raw::new(data)?, labels, groups })
    }

    /// The samples that can be learned from: those that preparation does not drop, in at least two classes.
    pub(crate) fn for_training(
        data: Data<'_>,
        preparation: &Preparation,
        monitor: &dyn Monitor,
    ) -> Result<Self, Error> {
        let mut cohort = Self::new(data)?;
        match &cohort.raw {
            Raw::Recordings(recordings) => cohort = cohort.without_dropped(&preparation.fit(recordings, monitor)?)?,
            Raw::Vectors(vectors) => {
                let kept = preparation.keep_columns(&vectors.column_names())?;
                if vectors.columns.is_none() && kept.len() < vectors.points.nrows() {
                    return Err(Error::Setting("columns can be left out only of a table with a header".into()));
                }
                cohort.raw = Raw::Vectors(vectors.narrow(&kept));
            }
        }
        check_classes(&cohort.labels)?;
        if let Some([only]) = cohort.groups.as_ref().map(Labels::names) {
            let message = format!("every sample is of group '{only}', so groups cannot be kept apart");
            monitor.warn(Warning::new(WarningKind::Groups, message));
            cohort.groups = None;
        }
        Ok(cohort)
    }

    pub(crate) fn without_dropped(&self, preparer: &Preparer) -> Result<Self, Error> {
        let Raw::Recordings(recordings) = &self.raw else { return Ok(self.clone()) };
        let kept: Vec<usize> = (0..recordings.len()).filter(|&at| !preparer.drops(&recordings[at])).collect();
        if kept.is_empty() { Err(Error::NoSamples) } else { Ok(self.select(&kept)) }
    }

    pub(crate) fn select(&self, samples: &[usize]) -> Self {
        let raw = match &self.raw {
            Raw::Recordings(all) => Raw::Recordings(samples.iter().map(|&sample| all[sample].clone()).collect()),
            Raw::Vectors(all) => Raw::Vectors(all.select(samples)),
        };
        let groups = self.groups.as_ref().map(|groups| groups.select(samples));
        Self { raw, labels: self.labels.select(samples), groups }
    }

    pub(crate) fn is_table(&self) -> bool {
        matches!(self.raw, Raw::Vectors(_))
    }
}

pub(crate) fn check_classes(labels: &Labels) -> Result<(), Error> {
    match labels.names() {
        [] => Err(Error::NoSamples),
        [only] => Err(Error::OneClass(only.clone())),
        _ => Ok(()),
    }
}

fn of_each(all: &[Recording], what: &'static str, get: fn(&Recording) -> Option<&str>) -> Result<Labels, Error> {
    let names = all.iter().map(|one| get(one).ok_or_else(|| Error::Unlabelled { sample: one.name().into(), what }));
    Ok(Labels::new(names.collect::<Result<Vec<_>, _>>()?))
}
