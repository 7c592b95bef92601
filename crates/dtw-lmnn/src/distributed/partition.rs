//! The steps that run where the recordings are: turning them into sums, and adding those up.

use std::ops::Range;

use dtw_lmnn_core::{Recording, Step, parallel::*};
use dtw_lmnn_ridge::{LinearSums, Role};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{Error, model::Model, predict::TemplatePredictor, progress::report};

/// The recordings whose features are held at once.
const BATCH: usize = 256;

/// The classes of some consecutive recordings, and which of them are held out. From
/// [`TrainingPlan::partition`](crate::TrainingPlan::partition).
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Partition {
    pub(super) classes: Vec<String>,
    /// Each recording's place, its class's place, and its role.
    pub(super) members: Vec<(usize, usize, Role)>,
}

/// What the head learns from one partition or several.
///
/// As bytes it has at most about 75 MB, whatever their size. It holds no recording, but the features of up to 3,072.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct PartitionSums {
    pub(super) sums: LinearSums<f32>,
    /// The places of each partition's recordings.
    pub(super) covered: Vec<Range<usize>>,
    /// The place and the name of each that the gap policy left out.
    pub(super) dropped: Vec<(usize, String)>,
}

impl Partition {
    /// Turns its `recordings` into sums, by the `model` of the plan's sample. That model's monitor hears of progress.
    ///
    /// # Errors
    /// If the recordings are too few or too many, one cannot be prepared or has another label than was planned, or the
    /// monitor cancels.
    pub fn sums(&self, model: &Model, recordings: &[Recording]) -> Result<PartitionSums, Error> {
        let (own, monitor, count) = (templates_of(model)?, &*model.monitor, self.members.len());
        if recordings.len() != count {
            return Err(Error::Mismatch(format!("{} recordings for a partition of {count}", recordings.len())));
        }
        let preparer = model.preparer().ok_or_else(|| own.compared.preparation.wrong_kind())?;
        let features = |(one, &(_, class, _)): (&Recording, &(usize, usize, Role))| {
            let (name, class) = (one.name(), self.classes.get(class).map_or("", String::as_str));
            let fault = match one.label() {
                Some(label) if label != class => {
                    format!("{name} is of class '{label}', but '{class}' was planned there")
                }
                _ if preparer.drops(one) => return Ok(None),
                _ if own.facts.counts.contains_key(class) => {
                    return Ok(Some(own.classifier.inputs(&preparer.apply(one)?)?.0));
                }
                _ => format!("{name} is of class '{class}', of which the sample had no usable recording"),
            };
            Err(Error::Mismatch(fault))
        };
        let mut sums = LinearSums::new(own.classifier.input_channels().len(), self.classes.len());
        let mut dropped = Vec::new();
        for (batch, (some, members)) in recordings.chunks(BATCH).zip(self.members.chunks(BATCH)).enumerate() {
            let go_on = || report(monitor, Step::Aligning, batch * BATCH, count);
            go_on().map(|()| preparer.review(some, monitor))?;
            // Errors are looked at in order, so that the first is the one that is named.
            let rows: Vec<_> = some.par_iter().zip(members).map(features).collect();
            for ((row, one), &(place, class, role)) in rows.into_iter().zip(some).zip(members) {
                let wanted = Vec::from_iter((0..self.classes.len()).map(|other| f32::from(other == class)));
                match row? {
                    Some(row) => sums.push((place, role), &row, &wanted, &|| go_on().is_ok())?,
                    None => dropped.push((place, one.name().into())),
                }
            }
        }
        let covered = Vec::from_iter(self.members.first().map(|&(first, ..)| first..first.saturating_add(count)));
        Ok(PartitionSums { sums, covered, dropped })
    }

    /// It as bytes, for another machine with the same release.
    pub fn to_bytes(&self) -> Vec<u8> {
        write(self)
    }

    /// Restores what [`to_bytes`](Self::to_bytes) wrote.
    ///
    /// # Errors
    /// If the bytes are others.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        read(bytes)
    }
}

impl PartitionSums {
    /// The sums of both. Merging in the same order gives the same model, to the last bit.
    ///
    /// # Errors
    /// If they are of different plans or models.
    pub fn merge(mut self, other: Self) -> Result<Self, Error> {
        self.sums.merge(other.sums, &|| true)?;
        self.covered.extend(other.covered);
        self.dropped.extend(other.dropped);
        Ok(self)
    }

    /// It as bytes, for another machine with the same release.
    pub fn to_bytes(&self) -> Vec<u8> {
        write(self)
    }

    /// Restores what [`to_bytes`](Self::to_bytes) wrote.
    ///
    /// # Errors
    /// If the bytes are others.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        read(bytes)
    }
}

pub(super) fn templates_of(model: &Model) -> Result<&TemplatePredictor, Error> {
    model.predictor.by_templates().ok_or_else(|| Error::Mismatch("this needs the model of the plan's sample".into()))
}

fn write(value: &impl Serialize) -> Vec<u8> {
    // Only a sequence of unknown length could fail, and there is none.
    postcard::to_stdvec(value).unwrap_or_default()
}

fn read<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Error> {
    postcard::from_bytes(bytes)
        .map_err(|_| Error::Mismatch("these bytes are no partition or sums of this release".into()))
}
