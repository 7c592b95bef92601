//! Takes corrupt values out of a trial, and settles the signs of its quaternions.

use std::{borrow::Cow, ops::Range};

use dtw_lmnn_core::{ChannelKind, Recording};

use super::Trial;
use crate::base::{
    angles,
    corrupt::{Cell, without_sentinels},
    extremes::Extremes,
    gaps::{self, GapRules},
    units,
};
use crate::state::{Input, Role};

impl Trial<'_> {
    /// Makes gaps of the sentinels. A short one is filled even in a channel of unknown kind.
    pub(super) fn mend_sentinels(&mut self, inputs: &[Input], rules: &GapRules) {
        let mut mended = Vec::new();
        for (at, input) in inputs.iter().enumerate() {
            let clean = |values| without_sentinels(values, self.extremes(at), rules.wild_stretches);
            let Some(mut values) = self.values(at).and_then(clean) else { continue };
            let mut runs = self.note_corrupt(at, &values);
            // Angles and quaternions cannot be filled along straight lines as they are spelled.
            let short = rules.short(self.recording.frame_rate());
            runs.retain(|run| input.channel.kind() == ChannelKind::Other && run.len() <= short);
            gaps::bridge(&mut values, &runs);
            mended.push((at, values));
        }
        self.replace(mended);
    }

    pub(super) fn mend_quaternions(&mut self, inputs: &[Input]) {
        let mut mended = Vec::new();
        for (at, input) in inputs.iter().enumerate() {
            if let Role::Quaternion { parts, pivot } = input.role
                && parts[0] == at
                && let [Some(a), Some(b), Some(c), Some(d)] = parts.map(|part| self.values(part))
            {
                let settled = angles::settle_signs([a, b, c, d], pivot.into());
                // Of a frame that is no rotation, the largest part is the likeliest culprit.
                for run in gaps::runs(&settled[0]) {
                    let cells =
                        parts.map(|input| Cell { input, frame: run.start, value: self.value(input, run.start) });
                    let largest = cells.into_iter().max_by(|a, b| a.value.abs().total_cmp(&b.value.abs()));
                    self.corrupt.extend(largest.filter(|cell| !cell.value.is_nan()));
                }
                mended.extend(parts.into_iter().zip(settled));
            }
        }
        self.replace(mended);
    }

    /// Bridges the spikes of each input that has bounds, and returns whether there were any.
    pub(crate) fn mend_spikes(&mut self, inputs: &[Input], skeleton_size: Option<f64>, rules: &GapRules) -> bool {
        let longest = if rules.wild_stretches { rules.short(self.recording.frame_rate()) } else { 0 };
        let (zoom, mut mended) = (units::zoom(skeleton_size, &self.recording), Vec::new());
        for (at, input) in inputs.iter().enumerate() {
            let scale = input.scale(self.channel(at), zoom);
            let (Some(bounds), Some(values), Some(scale)) = (input.bounds, self.values(at), scale) else { continue };
            let spikes = bounds.spikes(values, self.extremes(at), scale, longest);
            if !spikes.is_empty() {
                let mut values = values.to_vec();
                spikes.iter().for_each(|spike| values[spike.clone()].fill(f64::NAN));
                self.note_corrupt(at, &values);
                gaps::bridge(&mut values, &spikes);
                mended.push((at, values));
            }
        }
        let found = !mended.is_empty();
        self.replace(mended);
        found
    }

    /// Notes and returns the runs that are gaps in `blanked`, but not in the input.
    fn note_corrupt(&mut self, input: usize, blanked: &[f64]) -> Vec<Range<usize>> {
        let marks: Vec<f64> = (blanked.iter().enumerate())
            .map(|(frame, new)| if new.is_nan() && !self.value(input, frame).is_nan() { f64::NAN } else { 0.0 })
            .collect();
        let runs: Vec<Range<usize>> = gaps::runs(&marks).collect();
        for run in &runs {
            self.corrupt.push(Cell { input, frame: run.start, value: self.value(input, run.start) });
        }
        runs
    }

    /// Gives these inputs new values.
    fn replace(&mut self, mended: Vec<(usize, Vec<f64>)>) {
        if mended.is_empty() {
            return;
        }
        let mut values = self.recording.values().to_vec();
        for (column, new) in mended.iter().filter_map(|(at, new)| Some((self.columns[*at]?, new))) {
            values[column * self.frames..][..self.frames].copy_from_slice(new);
        }
        // This fails only if bridging overflowed, and then the values stay as they were.
        if let Ok(recording) = Recording::clone(&self.recording).with_values(values) {
            self.extremes = recording.values().chunks(self.frames).map(Extremes::of).collect();
            self.has_gaps = gaps::has_gaps(recording.values());
            self.recording = Cow::Owned(recording);
        }
    }
}
