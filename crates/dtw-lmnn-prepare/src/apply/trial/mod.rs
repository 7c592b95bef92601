//! A recording whose channels have been matched to a preparer's inputs.

mod mend;

use std::{borrow::Cow, ops::Range};

use dtw_lmnn_core::{Channel, Recording, nalgebra::Vector3};

use crate::Error;
use crate::apply::{matching, zeros};
use crate::base::{
    angles::{DEFAULT_ORDER, Euler},
    clock::{Clock, Dropout},
    corrupt::Cell,
    extremes::Extremes,
    gaps::{self, GapRules},
    tpose, units,
};
use crate::state::{Input, Triple};

pub(crate) struct Trial<'a> {
    /// The recording, with gaps where it only seems to have values.
    pub(crate) recording: Cow<'a, Recording>,
    /// For each input, the recording's channel that holds it.
    columns: Vec<Option<usize>>,
    /// The extremes of each of the recording's channels.
    extremes: Vec<Extremes>,
    frames: usize,
    pub(crate) has_gaps: bool,
    /// A long run of zeros was bridged in one of a body's joints.
    pub(crate) has_lost_joints: bool,
    /// The first value of each run that was taken for a gap because it is corrupt.
    pub(crate) corrupt: Vec<Cell>,
    /// The frames that are left after trimming; never empty.
    pub(crate) window: Range<usize>,
    /// The longest one within the window.
    dropout: Option<Dropout>,
}

impl<'a> Trial<'a> {
    pub(crate) fn new(recording: &'a Recording, inputs: &[Input], rules: &GapRules) -> Result<Self, Error> {
        let mut recording = matching::with_auxiliary_columns(inputs, recording);
        let columns = matching::locate(inputs, &recording)?;
        let expected =
            |column| columns.iter().zip(inputs).any(|(own, input)| *own == Some(column) && !input.always_zero);
        if let Cow::Owned(with_gaps) = zeros::as_gaps(&recording, expected) {
            recording = Cow::Owned(with_gaps);
        }
        let mut trial = Self {
            has_lost_joints: zeros::mend_body(&mut recording, inputs, &columns, rules, expected),
            extremes: recording.values().chunks(recording.frames()).map(Extremes::of).collect(),
            frames: recording.frames(),
            has_gaps: gaps::has_gaps(recording.values()),
            corrupt: Vec::new(),
            window: 0..recording.frames(),
            dropout: None,
            recording,
            columns,
        };
        if rules.sentinels {
            trial.mend_sentinels(inputs, rules);
        }
        trial.mend_quaternions(inputs);
        trial.trim(inputs, rules);
        Ok(trial)
    }

    /// Sets the window, from the gaps of the watched inputs and the recording's T-pose.
    pub(crate) fn trim(&mut self, inputs: &[Input], rules: &GapRules) {
        let watched = |trims: bool| -> Vec<&[f64]> {
            let chosen = |&at: &usize| inputs[at].watched && rules.trims_for(inputs[at].channel.kind()) == trims;
            (0..inputs.len()).filter(chosen).filter_map(|at| self.values(at)).collect()
        };
        if rules.trim {
            let frames = self.frames;
            let in_view =
                if self.has_gaps { gaps::in_view(frames, &watched(true), &watched(false)) } else { 0..frames };
            self.window = tpose::motion_start(&self.recording, in_view.clone())..in_view.end;
        }
        self.dropout = self.clock(rules).and_then(|clock| clock.longest_dropout());
    }

    /// The times of the window's frames, if they must be evened out.
    pub(crate) fn clock(&self, rules: &GapRules) -> Option<Clock<'_>> {
        rules.own_times.then(|| Clock::uneven(&self.recording, self.window.clone()))?
    }

    /// The longest dropout, if it is too long to fill.
    pub(crate) fn long_dropout(&self, rules: &GapRules) -> Option<Dropout> {
        self.dropout.filter(|dropout| dropout.frames > rules.short(self.recording.frame_rate()))
    }

    /// The input's least and greatest value, as recorded.
    pub(crate) fn extremes(&self, input: usize) -> Extremes {
        self.columns[input].map_or(Extremes::NONE, |column| self.extremes[column])
    }

    /// The input's channel, as this recording describes it.
    pub(crate) fn channel(&self, input: usize) -> Option<&Channel> {
        self.recording.channels().get(self.columns[input]?)
    }

    /// The input in all frames, as recorded.
    pub(crate) fn values(&self, input: usize) -> Option<&[f64]> {
        Some(&self.recording.values()[self.columns[input]? * self.frames..][..self.frames])
    }

    /// The input in the frames that are left after trimming; empty if the recording lacks it.
    pub(crate) fn in_window(&self, input: usize) -> &[f64] {
        self.values(input).map_or(&[], |values| &values[self.window.clone()])
    }

    /// The input in one frame, as recorded; NaN where there is none.
    pub(crate) fn value(&self, input: usize, frame: usize) -> f64 {
        self.values(input).map_or(f64::NAN, |values| values[frame])
    }

    pub(crate) fn point(&self, point: Triple, frame: usize) -> Option<Vector3<f64>> {
        Some(Vector3::from(point.map(|at| self.value(at, frame)))).filter(|point| !point.sum().is_nan())
    }

    /// Three angles, in this recording's own order and unit where it names them.
    pub(crate) fn euler(&self, inputs: &[Input], triple: Triple) -> Euler<'_> {
        let order = self.channel(triple[0]).and_then(Channel::rotation_order);
        let order = order.or(inputs[triple[0]].channel.rotation_order()).unwrap_or(DEFAULT_ORDER);
        Euler { order, angles: triple.map(|at| (self.values(at).unwrap_or_default(), self.degrees_per(inputs, at))) }
    }

    /// The degrees in this recording's unit for an angle.
    pub(crate) fn degrees_per(&self, inputs: &[Input], input: usize) -> f64 {
        units::degrees_per(self.channel(input).and_then(Channel::unit).or(inputs[input].assumed_unit.as_ref()))
    }

    pub(crate) fn middle(&self) -> usize {
        self.window.start + self.window.len() / 2
    }

    /// Checks that the recording has these inputs, with no gap too long to fill.
    pub(crate) fn check(&self, needs: &[usize], inputs: &[Input], rules: &GapRules) -> Result<(), Error> {
        let recording = || self.recording.name().to_owned();
        let needs = needs.iter().filter(|&&at| inputs[at].is_recorded());
        let missing = needs.clone().filter(|&&at| self.columns[at].is_none());
        let channels: Vec<String> = missing.map(|&at| inputs[at].name().into()).collect();
        if !channels.is_empty() {
            return Err(Error::Missing { recording: recording(), channels });
        }
        if let Some(Dropout { after, frames, seconds }) = self.long_dropout(rules) {
            let limit = rules.short(self.recording.frame_rate());
            return Err(Error::Dropout { recording: recording(), after, frames, seconds, limit });
        }
        for &at in needs.filter(|_| self.has_gaps) {
            let (values, channel) = (self.values(at).unwrap_or_default(), || inputs[at].name().to_owned());
            if values.iter().all(|value| value.is_nan()) {
                return Err(Error::Unseen { recording: recording(), channel: channel() });
            }
            let limit = rules.limit(inputs[at].channel.kind(), self.recording.frame_rate());
            let limit = limit.min(self.window.len() - 1);
            if let Some(gap) = gaps::runs(&values[self.window.clone()]).find(|gap| gap.len() > limit) {
                let (first, last) = (self.window.start + gap.start + 1, self.window.start + gap.end);
                return Err(Error::Gap { recording: recording(), channel: channel(), first, last, limit });
            }
        }
        Ok(())
    }
}
