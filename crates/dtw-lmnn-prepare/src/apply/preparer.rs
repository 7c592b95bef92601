use std::{collections::HashSet, sync::Arc};

use dtw_lmnn_core::{Channel, Monitor, Recording, Series};
use serde::{Deserialize, Serialize};

use crate::apply::{
    compute::Computation,
    review::{first_place, review},
    stance::Stance,
    trial::Trial,
};
use crate::{Error, GapPolicy, base::corrupt::Bounds, state::PreparerState};

/// A fitted [`Preparation`](crate::Preparation). It is plain data, and is checked when it is deserialised.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "PreparerState", into = "PreparerState")]
pub struct Preparer {
    pub(crate) state: PreparerState,
    channels: Arc<[Channel]>,
    needs: Vec<usize>,
    pub(crate) stance: Option<Stance>,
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
        let state = &self.state;
        let trial = state.trial(recording)?;
        state.admit(&trial, &self.needs)?;
        self.stance.iter().try_for_each(|stance| stance.check(state, &trial))?;
        let mut computation = Computation::new(state, &trial, &self.needs)?;
        let mut values = Vec::with_capacity(state.outputs.len() * computation.frames());
        state.outputs.iter().for_each(|&at| computation.append(at, &mut values));
        let values = state.timing.apply(values, &trial, &state.gaps)?;
        Ok(Series::from_channel_major(recording.name(), self.channels.clone(), values)?)
    }

    /// The frames of a recording that its series covers: all but any empty edges and an added T-pose.
    ///
    /// # Errors
    /// As [`apply`](Self::apply).
    pub fn window(&self, recording: &Recording) -> Result<std::ops::Range<usize>, Error> {
        Ok(self.state.trial(recording)?.window)
    }

    /// Warns of what [`apply`](Self::apply) accepts in these recordings, though it is odd: corrupt values, lost
    /// joints, and values far outside the training range.
    pub fn review(&self, recordings: &[Recording], monitor: &dyn Monitor) {
        if monitor.is_listening() {
            let trials: Vec<Trial> = recordings.iter().filter_map(|one| self.state.trial(one).ok()).collect();
            review(&self.state, &trials, monitor);
        }
    }

    /// For a training recording that lies so far outside the others that it would set a channel's scale: its name, with
    /// the first such frame, channel and value.
    pub fn outlier(&self, training: &Recording) -> Option<String> {
        let PreparerState { inputs, skeleton_size, .. } = &self.state;
        self.needs.iter().find(|&&at| inputs[at].bounds.is_some_and(|bounds| bounds.saw_absurd()))?;
        first_place(inputs, &self.needs, *skeleton_size, &self.state.trial(training).ok()?, Bounds::is_absurd)
    }

    /// Whether [`GapPolicy::DropTrial`] leaves this recording out, for a long gap or a missing channel.
    /// [`apply`](Self::apply) refuses such a recording, and its error says why.
    pub fn drops(&self, recording: &Recording) -> bool {
        let PreparerState { inputs, gaps, .. } = &self.state;
        gaps.policy == GapPolicy::DropTrial
            && Trial::new(recording, inputs, gaps).is_ok_and(|trial| trial.check(&self.needs, inputs, gaps).is_err())
    }

    /// The channels of every series, without the subject's prefix and in their prepared units.
    pub fn channels(&self) -> &Arc<[Channel]> {
        &self.channels
    }

    /// The frames in a second of a series, after any downsampling; `None` if the training data had no rate.
    pub fn series_rate(&self) -> Option<f64> {
        Some(self.frame_rate()? / self.state.timing.downsample as f64)
    }

    /// The indexes of the channels that never changed in training. They are zero in every series.
    pub fn dead(&self) -> Vec<usize> {
        let outputs = self.state.outputs.iter().enumerate();
        outputs.filter(|&(_, &at)| self.state.inputs[at].dead).map(|(channel, _)| channel).collect()
    }

    /// The names of the raw channels that a recording must have: the prepared ones, and those that complete their
    /// rotations or give the start position and heading.
    pub fn inputs(&self) -> Vec<String> {
        self.needs.iter().map(|&at| self.state.inputs[at].name().into()).collect()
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
        let outputs = channels.iter().map(|&at| self.state.outputs.get(at).copied().filter(|_| seen.insert(at)));
        match outputs.collect::<Option<Vec<usize>>>() {
            Some(outputs) if !outputs.is_empty() => Self::try_from(PreparerState { outputs, ..self.state.clone() }),
            _ => Err(Error::Selection { chosen: channels.to_vec(), channels: self.channels.len() }),
        }
    }
}

impl TryFrom<PreparerState> for Preparer {
    type Error = Error;

    fn try_from(state: PreparerState) -> Result<Self, Error> {
        state.check()?;
        let channels = state.outputs.iter().map(|&at| state.inputs[at].prepared()).collect();
        Ok(Self { channels, needs: state.needs(&state.outputs), stance: Stance::new(&state), state })
    }
}

impl From<Preparer> for PreparerState {
    fn from(preparer: Preparer) -> Self {
        preparer.state
    }
}
