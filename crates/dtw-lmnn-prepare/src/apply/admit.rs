//! Holds a recording against what was fitted, and refuses one that cannot be compared with the training data.

use dtw_lmnn_core::{Axis, Channel, Recording, Setting, hint};

use crate::state::{PreparerState, UpSource};
use crate::{Error, apply::trial::Trial, base::units};

impl PreparerState {
    /// The recording, matched to the inputs and without its corrupt values.
    pub(crate) fn trial<'a>(&self, recording: &'a Recording) -> Result<Trial<'a>, Error> {
        let mut trial = Trial::new(recording, &self.inputs, &self.gaps)?;
        trial.mend_spikes(&self.inputs, self.skeleton_size, &self.gaps);
        Ok(trial)
    }

    /// For each input, the factor from the recording's unit to the prepared one.
    /// It fails if one of `needs` cannot be converted.
    pub(crate) fn scales(&self, trial: &Trial, needs: &[usize]) -> Result<Vec<f64>, Error> {
        let zoom = units::zoom(self.skeleton_size, &trial.recording);
        let mut scales = vec![1.0; self.inputs.len()];
        for &at in needs {
            let (input, channel) = (&self.inputs[at], trial.channel(at));
            scales[at] = input.scale(channel, zoom).ok_or_else(|| {
                let [from, to] = [input.unit_in(channel), input.channel.unit()]
                    .map(|unit| unit.map(units::name).unwrap_or_default());
                let cause = format!("channel {} is in {from}, which cannot be converted to {to}", input.name());
                Error::mismatch(trial.recording.name(), cause)
            })?;
        }
        Ok(scales)
    }

    /// Whether the trial applies this angle and its joint's others in another order. Only triples can be converted.
    fn is_reordered(&self, trial: &Trial, at: usize) -> bool {
        let input = &self.inputs[at];
        let orders = input.channel.rotation_order().zip(trial.channel(at).and_then(Channel::rotation_order));
        orders.filter(|(ours, theirs)| ours != theirs && input.role.members().is_empty()).is_some_and(
            |(ours, theirs)| {
                let twins = self.inputs.iter().filter(|other| other.owner() == input.owner());
                let angles = twins.filter(|twin| twin.channel.rotation_order().is_some());
                let axes: Vec<Axis> = angles.filter_map(|twin| twin.channel.axis()).collect();
                let used = |order: [Axis; 3]| order.into_iter().filter(|axis| axes.contains(axis));
                !used(ours).eq(used(theirs))
            },
        )
    }

    /// Checks that a trial has these inputs without long gaps, and with the axes of the training data.
    pub(crate) fn admit(&self, trial: &Trial, needs: &[usize]) -> Result<(), Error> {
        trial.check(needs, &self.inputs, &self.gaps)?;
        if let Some(&at) = needs.iter().find(|&&at| self.is_reordered(trial, at)) {
            let joint = self.inputs[at].owner();
            let cause = format!("the angles of {joint} are in another rotation order than in the other trials");
            let cause = hint![cause, "; in training, ", Setting::Exclude, " leaves out the joint"];
            return Err(Error::mismatch(trial.recording.name(), cause));
        }
        match self.room.up.zip(trial.recording.up()) {
            Some(((up, source), own)) if own != up && !matches!(source, UpSource::Setting | UpSource::Skeleton) => {
                let cause = format!("its {own:?} axis points up, but in the training data {up:?} does");
                Err(Error::mismatch(trial.recording.name(), cause))
            }
            _ => Ok(()),
        }
    }
}
