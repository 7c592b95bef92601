//! Samples before preparation.

use std::collections::{HashMap, HashSet};

use dtw_lmnn_core::{Labels, Monitor, Recording, Series, Table, Warning, WarningKind};
use dtw_lmnn_prepare::copies;

use super::{Columns, Data};
use crate::{Error, order::pairs_among, order::pick};

/// Samples as a user gave them. Clones share their values.
#[derive(Debug, Clone)]
pub(crate) enum RawSamples {
    Recordings(Vec<Recording>),
    Rows(Columns, Vec<Series>),
}

impl RawSamples {
    pub(crate) fn new(data: Data<'_>) -> Result<Self, Error> {
        let of_table = |table: &Table| {
            let columns = Columns::new(table.columns().map(<[String]>::to_vec), table.values().ncols());
            let rows = table.samples().iter().zip(table.values().row_iter());
            let rows = rows.map(|(name, row)| columns.row(name, row.iter().copied().collect()));
            Ok(Self::Rows(columns.clone(), rows.collect::<Result<_, _>>()?))
        };
        match data {
            Data::Recordings(recordings) => Ok(Self::Recordings(recordings.to_vec())),
            Data::Table(table) => of_table(table),
            Data::Matrix(matrix) => of_table(&Table::new(matrix.clone())?),
        }
    }

    /// The recordings; none for a table.
    pub(crate) fn recordings(&self) -> &[Recording] {
        if let Self::Recordings(recordings) = self { recordings } else { &[] }
    }

    pub(crate) fn names(&self) -> Vec<&str> {
        match self {
            Self::Recordings(recordings) => recordings.iter().map(Recording::name).collect(),
            Self::Rows(_, rows) => rows.iter().map(Series::name).collect(),
        }
    }

    /// A label for each of these samples and then of `more`, which its copies share.
    pub(crate) fn copies(&self, more: Option<&Self>) -> Labels {
        let Self::Rows(columns, rows) = self else {
            return copies(self.recordings().iter().chain(more.map_or(&[][..], Self::recordings)));
        };
        let mut all: Vec<Vec<f64>> = rows.iter().map(|row| row.values().to_vec()).collect();
        if let Some(Self::Rows(others, rows)) = more {
            // A test set may lack columns that are excluded anyway. None of its rows is then taken for a copy.
            let places = columns.places_in(others).unwrap_or_else(|_| (0..others.channels.len()).collect());
            all.extend(rows.iter().map(|row| pick(row.values(), &places)));
        }
        copies_of_rows(&all)
    }

    pub(crate) fn select(&self, samples: &[usize]) -> Self {
        match self {
            Self::Recordings(recordings) => Self::Recordings(pick(recordings, samples)),
            Self::Rows(columns, rows) => Self::Rows(columns.clone(), pick(rows, samples)),
        }
    }
}

/// At least one sample, each with its class, and each with its group or none.
#[derive(Debug, Clone)]
pub(crate) struct LabelledData {
    pub(crate) raw: RawSamples,
    pub(crate) labels: Labels,
    pub(crate) groups: Option<Labels>,
}

impl LabelledData {
    pub(crate) fn new(data: Data<'_>) -> Result<Self, Error> {
        Self::with_labels(data, data.labels()?)
    }

    /// The samples under `labels`, in place of any that they have.
    pub(crate) fn with_labels(data: Data<'_>, labels: Labels) -> Result<Self, Error> {
        let groups = match data {
            Data::Recordings(all) if all.iter().any(|one| one.group().is_some()) => {
                Some(of_each(all, "group", Recording::group)?)
            }
            Data::Table(table) => table.groups().cloned(),
            _ => None,
        };
        Ok(Self { raw: RawSamples::new(data)?, labels, groups: groups.map(|groups| Labels::of_groups(groups.iter())) })
    }

    pub(crate) fn select(&self, samples: &[usize]) -> Self {
        let groups = self.groups.as_ref().map(|groups| groups.select(samples));
        Self { raw: self.raw.select(samples), labels: self.labels.select(samples), groups }
    }

    /// Forgets the groups if there is only one.
    pub(crate) fn without_a_single_group(mut self, monitor: &dyn Monitor) -> Self {
        if let Some([only]) = self.groups.as_ref().map(Labels::names) {
            let message = format!("every sample is of group '{only}', so groups cannot be kept apart");
            if self.labels.names().len() > 1 {
                monitor.warn(Warning::new(WarningKind::Groups, message));
            }
            self.groups = None;
        }
        self
    }
}

impl Data<'_> {
    /// The class of each sample, of which there is at least one.
    pub(crate) fn labels(self) -> Result<Labels, Error> {
        self.any_labels().and_then(|labels| super::numbers::refuse_measurements(&labels).map(|()| labels))
    }

    /// The same, where they may be numbers to predict.
    pub(super) fn any_labels(self) -> Result<Labels, Error> {
        let no_labels = || Error::Unlabelled { sample: "the table".into(), what: "label" };
        match self {
            Self::Recordings([]) => Err(Error::NoSamples),
            Self::Recordings(recordings) => of_each(recordings, "label", Recording::label),
            Self::Table(table) => table.labels().cloned().ok_or_else(no_labels),
            Self::Matrix(_) => Err(no_labels()),
        }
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

/// Equal rows are copies, unless the columns have so few values, as codes and counts do, that rows are equal by chance.
fn copies_of_rows(rows: &[Vec<f64>]) -> Labels {
    let rows: Vec<Vec<u64>> =
        rows.iter().map(|row| row.iter().map(|value| (value + 0.0).to_bits()).collect()).collect();
    let mut firsts = HashMap::new();
    let originals = Labels::new(rows.iter().enumerate().map(|(at, row)| *firsts.entry(row).or_insert(at)));
    let values_in =
        |column: usize| firsts.keys().filter_map(|row| row.get(column)).collect::<HashSet<_>>().len() as f64;
    let possible_rows = || (0..rows.first().map_or(0, Vec::len)).map(values_in).product::<f64>();
    let is_chance = firsts.len() < rows.len() && possible_rows() < pairs_among(firsts.len()) as f64;
    if is_chance { Labels::new(0..rows.len()) } else { originals }
}
