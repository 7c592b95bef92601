use std::{collections::HashSet, sync::Arc};

use dtw_lmnn_core::{Channel, Monitor, Recording, Series, Warning, WarningKind};
use serde::{Deserialize, Serialize};

use crate::plan::{Plan, Role};
use crate::{
    Error, GapPolicy, compute::Computation, names, resample::resample, roles, summary, trial::Trial, up::Scene,
};

/// A fitted [`Preparation`](crate::Preparation). It is plain data, and is checked when it is deserialised.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Plan", into = "Plan")]
pub struct Preparer {
    pub(crate) plan: Plan,
    channels: Arc<[Channel]>,
    needs: Vec<usize>,
}

impl Preparer {
    /// Prepares one recording. The series depends on nothing else, and shares this preparer's [`channels`].
    ///
    /// # Errors
    /// If the recording lacks one of the [`inputs`](Self::inputs) or has a long gap in it, or if its units, frame rate
    /// or up axis cannot be brought into agreement with the training data.
    ///
    /// [`channels`]: Self::channels
    pub fn apply(&self, recording: &Recording) -> Result<Series, Error> {
        let plan = &self.plan;
        let trial = Trial::new(recording, &plan.inputs, &plan.gaps)?;
        plan.admit(&trial, &self.needs)?;
        let step = plan.timing.step(recording)?;
        let mut computation = Computation::new(plan, &trial, &self.needs)?;
        let mut values = Vec::with_capacity(plan.outputs.len() * computation.frames());
        plan.outputs.iter().for_each(|&at| values.extend(computation.output(at)));
        let values = resample(values, computation.frames(), step);
        Ok(Series::from_channel_major(recording.name(), self.channels.clone(), values)?)
    }

    /// Warns of the recordings whose body seems to stand along another axis than the one that was up in training.
    /// [`apply`](Self::apply) takes them as they are, since the subject may only be lying down.
    pub fn review(&self, recordings: &[Recording], monitor: &dyn Monitor) {
        let Plan { inputs, gaps, room, .. } = &self.plan;
        let Some((up, _)) = room.up else { return };
        let mut parts = roles::parts(inputs, &vec![true; inputs.len()]);
        let in_room = |at: usize| matches!(inputs[at].role, Role::Point(_) | Role::Orientation(_));
        parts
            .iter_mut()
            .for_each(|part| part.in_room = part.point().or(part.rotation).is_some_and(|triple| in_room(triple[0])));
        let is_odd = |recording: &&Recording| {
            let other_axis = |trial| Scene { inputs, parts: &parts, trials: &[trial] }.other_axis(up);
            room.carriers.is_empty() && Trial::new(recording, inputs, gaps).ok().and_then(other_axis).is_some()
        };
        if let odd @ [_, ..] = &recordings.iter().filter(is_odd).map(Recording::name).collect::<Vec<_>>()[..] {
            let message =
                format!("{up:?} is taken as up, but the body stands along another axis in {}", names::list(odd));
            monitor
                .warn(Warning::new(WarningKind::Mismatch, format!("{message}; export all trials with the same axes")));
        }
    }

    /// Whether [`GapPolicy::DropTrial`] leaves this recording out, for a long gap or a missing channel.
    /// [`apply`](Self::apply) refuses such a recording, and its error says why.
    pub fn drops(&self, recording: &Recording) -> bool {
        let Plan { inputs, gaps, .. } = &self.plan;
        gaps.policy == GapPolicy::DropTrial
            && Trial::new(recording, inputs, gaps).is_ok_and(|trial| trial.check(&self.needs, inputs, gaps).is_err())
    }

    /// The channels of every series, without the subject's prefix and in their prepared units.
    pub fn channels(&self) -> &Arc<[Channel]> {
        &self.channels
    }

    /// The indexes of the channels that never changed in training. They are zero in every series.
    pub fn dead(&self) -> Vec<usize> {
        let outputs = self.plan.outputs.iter().enumerate();
        outputs.filter(|&(_, &at)| self.plan.inputs[at].dead).map(|(channel, _)| channel).collect()
    }

    /// The names of the raw channels that a recording must have: the prepared ones, and those that complete their
    /// rotations or give the start position and heading.
    pub fn inputs(&self) -> Vec<String> {
        self.needs.iter().map(|&at| self.plan.inputs[at].name().into()).collect()
    }

    /// What is done to a recording, in a few plain lines.
    pub fn summary(&self) -> Vec<String> {
        summary::lines(&self.plan)
    }

    /// A preparer that gives only these of the prepared channels, in this order and with the same values.
    ///
    /// It requires only its own [`inputs`](Self::inputs). The other channels still help to find the edges of a
    /// recording that has them.
    ///
    /// # Errors
    /// If `channels` is empty, or an index repeats or is out of range.
    pub fn select(&self, channels: &[usize]) -> Result<Preparer, Error> {
        let mut seen = HashSet::new();
        let outputs = channels.iter().map(|&at| self.plan.outputs.get(at).copied().filter(|_| seen.insert(at)));
        match outputs.collect::<Option<Vec<usize>>>() {
            Some(outputs) if !outputs.is_empty() => Self::try_from(Plan { outputs, ..self.plan.clone() }),
            _ => Err(Error::Selection { chosen: channels.to_vec(), channels: self.channels.len() }),
        }
    }
}

impl TryFrom<Plan> for Preparer {
    type Error = Error;

    fn try_from(plan: Plan) -> Result<Self, Error> {
        plan.check()?;
        let channels = plan.outputs.iter().map(|&at| plan.inputs[at].prepared()).collect();
        Ok(Self { channels, needs: plan.needs(&plan.outputs), plan })
    }
}

impl From<Preparer> for Plan {
    fn from(preparer: Preparer) -> Self {
        preparer.plan
    }
}
