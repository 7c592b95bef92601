//! Turns recordings, or a table's rows, into series.

use std::{collections::HashMap, sync::Arc};

use dtw_lmnn_core::parallel::*;
use dtw_lmnn_core::{Channel, Monitor, Series, Warning, WarningKind, listed};
use dtw_lmnn_prepare::{Preparation, Preparer, wild_rows};

use super::{Columns, LabelledData, RawSamples};
use crate::{Error, order::pick};

/// What was decided from training samples about how every sample is prepared.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum FittedPreparation {
    Recordings(Arc<Preparer>),
    /// Of a table, only the columns are chosen.
    Table(Columns),
}

impl FittedPreparation {
    pub(crate) fn new(settings: &Preparation, raw: &RawSamples, monitor: &dyn Monitor) -> Result<Self, Error> {
        let columns = match raw {
            RawSamples::Recordings(all) => return Ok(Self::Recordings(Arc::new(settings.fit(all, monitor)?))),
            RawSamples::Rows(columns, _) => columns,
        };
        let names: Vec<String> = columns.channels.iter().map(|channel| channel.name().into()).collect();
        settings.review_for_table(monitor);
        let kept = settings.keep_columns(&names)?;
        let kept = if kept.len() == names.len() { Some(columns.clone()) } else { columns.select(&kept) };
        kept.map(Self::Table).ok_or(Error::setting("columns can be left out only of a table with a header"))
    }

    /// The series of each sample, or why that one cannot be prepared.
    pub(crate) fn apply_each(&self, raw: &RawSamples) -> Result<Vec<Result<Series, Error>>, Error> {
        match (self, raw) {
            (Self::Recordings(preparer), RawSamples::Recordings(recordings)) => {
                Ok(recordings.par_iter().map(|recording| Ok(preparer.apply(recording)?)).collect())
            }
            (Self::Table(ours), RawSamples::Rows(theirs, rows)) => {
                let places = ours.places_in(theirs)?;
                Ok(rows.iter().map(|row| ours.row(row.name(), pick(row.values(), &places))).collect())
            }
            _ => Err(self.wrong_kind()),
        }
    }

    /// The series of all samples, or the first failure in their order.
    pub(crate) fn apply(&self, raw: &RawSamples) -> Result<Vec<Series>, Error> {
        self.apply_each(raw)?.into_iter().collect()
    }

    /// Warns of new samples that are unlike the training samples.
    pub(crate) fn review(&self, raw: &RawSamples, monitor: &dyn Monitor) {
        self.preparer().inspect(|preparer| preparer.review(raw.recordings(), monitor));
    }

    /// Whether the gap policy leaves this sample out.
    pub(crate) fn drops(&self, raw: &RawSamples, sample: usize) -> bool {
        self.preparer().zip(raw.recordings().get(sample)).is_some_and(|(preparer, one)| preparer.drops(one))
    }

    /// The training samples to learn from: those that the gap policy keeps, without the outliers. A recording is no
    /// outlier if half its class is as far out, since that may be what the class looks like.
    pub(crate) fn usable(&self, data: &LabelledData, monitor: &dyn Monitor) -> Vec<bool> {
        let mut usable: Vec<bool> = (0..data.labels.len()).map(|at| !self.drops(&data.raw, at)).collect();
        let wild_rows = if let Self::Table(_) = self {
            wild_rows(&self.apply(&data.raw).unwrap_or_default())
        } else {
            HashMap::new()
        };
        let mut places = Vec::new();
        for members in data.labels.members() {
            let outlier = |&at: &usize| match self.preparer() {
                Some(preparer) => Some((at, preparer.outlier(&data.raw.recordings()[at])?)),
                None => Some((at, wild_rows.get(&at)?.clone())),
            };
            let outliers: Vec<(usize, String)> = members.iter().filter_map(outlier).collect();
            if 2 * outliers.len() < members.len() {
                outliers.iter().for_each(|&(at, _)| usable[at] = false);
                places.extend(outliers.into_iter().map(|(_, place)| place));
            }
        }
        if !places.is_empty() {
            let message = format!("left out the samples that would set the scale of the rest: {}", listed(places, 8));
            monitor.warn(Warning::new(WarningKind::Mismatch, message));
        }
        usable
    }

    /// The preparation that gives only these channels; `None` for a table without a header.
    pub(crate) fn select(&self, channels: &[usize]) -> Result<Option<Self>, Error> {
        Ok(match self {
            Self::Recordings(preparer) => Some(Self::Recordings(Arc::new(preparer.select(channels)?))),
            Self::Table(columns) => columns.select(channels).map(Self::Table),
        })
    }

    pub(crate) fn channels(&self) -> &Arc<[Channel]> {
        match self {
            Self::Recordings(preparer) => preparer.channels(),
            Self::Table(columns) => &columns.channels,
        }
    }

    pub(crate) fn preparer(&self) -> Option<&Preparer> {
        if let Self::Recordings(preparer) = self { Some(preparer) } else { None }
    }

    /// The names by which a table's columns are matched.
    pub(crate) fn columns(&self) -> Option<&[String]> {
        if let Self::Table(columns) = self { columns.names.as_deref() } else { None }
    }

    pub(crate) fn wrong_kind(&self) -> Error {
        Error::Mismatch(match self {
            Self::Recordings(_) => "the model was trained on recordings, not on a feature table".into(),
            Self::Table(_) => "the model was trained on a feature table, not on recordings".into(),
        })
    }
}
