//! Resolves the settings against training recordings.

pub(crate) mod catalogue;
pub(crate) mod dead;
pub(crate) mod figure;
pub(crate) mod joints;
pub(crate) mod measure;
pub(crate) mod poses;
pub(crate) mod quaternions;
pub(crate) mod roles;
pub(crate) mod room;
pub(crate) mod survey;
pub(crate) mod unused;

use std::collections::HashSet;

use dtw_lmnn_core::{Monitor, Recording, Setting, Silent, hint};

use crate::apply::{parts, review, stance::Stance, up::Scene};
use crate::base::{gaps::GapRules, pattern, resample::round_to_three_digits};
use crate::state::{Figure, Input, PreparerState, Timing};
use crate::{Error, GapPolicy, Preparation, apply::preparer::Preparer, fit::survey::Survey};

impl Preparation {
    /// Makes the choices that depend on data, from `training` alone and without its labels.
    ///
    /// The monitor hears of what is left out, and of steps that are skipped.
    ///
    /// # Errors
    /// If there are no recordings, a setting is impossible, a pattern matches nothing, the recordings cannot be brought
    /// into agreement, or one lacks a channel or has a long gap that the gap policy does not deal with.
    pub fn fit(&self, training: &[Recording], monitor: &dyn Monitor) -> Result<Preparer, Error> {
        let training = pattern::with_included_auxiliary_columns(&self.include, training);
        let Survey { mut inputs, mut outputs, excluded, mut trials, notes, .. } =
            Survey::new(self, &training, monitor)?;
        let gaps = self.gap_rules();
        let skeleton_size = measure::measure(&mut inputs, &mut trials, &gaps);
        let skeleton = trials.iter().find_map(|trial| trial.recording.skeleton());

        // A channel that is not kept may still complete a rotation or give the heading, if every trial has it.
        let kept_joints: HashSet<&str> = outputs.iter().map(|&at| inputs[at].owner()).collect();
        let is_usable = |(at, input): (usize, &Input)| {
            let is_allowed = !excluded[at]
                || kept_joints.contains(input.owner())
                || skeleton.is_some()
                || input.channel.rotation_order().is_some();
            input.watched || is_allowed && trials.iter().all(|trial| trial.check(&[at], &inputs, &gaps).is_ok())
        };
        let mut parts = parts::of(&inputs, &inputs.iter().enumerate().map(is_usable).collect::<Vec<_>>());

        let carriers = skeleton.map(|skeleton| roles::attach(&mut parts, skeleton, &trials)).unwrap_or_default();
        let scene = Scene { inputs: &inputs, parts: &parts, trials: &trials };
        let mut room = room::fit(self, &scene)?;
        if self.canonical_angles || room.remove_heading {
            room.carriers = carriers;
        }
        let figure = Figure::fit(self, roles::joints(&inputs, &parts), &inputs, &trials, &mut room, monitor)?;
        if figure.is_none() {
            outputs.retain(|&at| inputs[at].is_recorded());
            if scene.has_room() {
                room::warn_if_heading_stays(self, room.up(), room.heading.is_some(), monitor);
            }
        }

        let lowest_rate = trials.iter().filter_map(|trial| trial.recording.frame_rate()).reduce(f64::min);
        let rate = self.frame_rate.or(lowest_rate.map(round_to_three_digits));
        let timing = Timing { rate, is_chosen: self.frame_rate.is_some(), downsample: self.downsample };
        let mut state = PreparerState { inputs, outputs, gaps, timing, room, skeleton_size, notes, figure };
        roles::assign(self, &mut state, &parts, &trials);
        state.room.is_off_floor = Stance::new(&state).is_some_and(|stance| stance.is_off_floor(&state, &trials));
        let (needs, stance) = (state.needs(&state.outputs), Stance::new(&state));
        for trial in &trials {
            state.admit(trial, &needs)?;
            stance.iter().try_for_each(|stance| stance.check(&state, trial))?;
            timing.step(trial, &gaps)?;
        }
        dead::mark(&mut state, &trials)?;
        if monitor.is_listening() {
            unused::review(self, &state, monitor);
            review::review(&state, &trials, monitor);
        }
        Preparer::try_from(state)
    }

    /// As [`fit`](Self::fit), on trials that were cut from streams. Unless other rules for gaps are set, a short gap is
    /// filled in a channel of any kind, and a trial with a long one is left out.
    #[doc(hidden)]
    pub fn fit_live(&self, trials: &[Recording], monitor: &dyn Monitor) -> Result<Preparer, Error> {
        let max_gap = self.gap_rules().short(trials.first().and_then(Recording::frame_rate));
        let on_gap = if self.on_gap == GapPolicy::Error { GapPolicy::DropTrial } else { self.on_gap };
        self.clone().with_max_gap(max_gap).with_on_gap(on_gap).fit(trials, monitor)
    }

    /// These settings, made fit for any subset of `recordings`, as the folds of a cross-validation are.
    ///
    /// Patterns are checked now, and need not match in each fold. Channels that are left out for their gaps stay out,
    /// since a preparer refuses a recording with a long gap in a channel that was whole in training. Only the names of
    /// channels and their gaps are looked at.
    ///
    /// # Errors
    /// If there are no recordings, a setting is impossible, a pattern matches nothing, or nothing is left.
    pub fn settle(&self, recordings: &[Recording]) -> Result<Self, Error> {
        let mut dropped = self.dropped.clone().unwrap_or_default();
        let recordings = pattern::with_included_auxiliary_columns(&self.include, recordings);
        dropped.extend(Survey::new(self, &recordings, &Silent)?.dropped);
        Ok(Self { dropped: Some(dropped), ..self.clone() })
    }

    /// The places of the `columns` of a feature table that the patterns keep. No other step applies to a table.
    ///
    /// # Errors
    /// If a pattern matches nothing, or no column is left.
    pub fn keep_columns(&self, columns: &[String]) -> Result<Vec<usize>, Error> {
        let items: Vec<Vec<&str>> = columns.iter().map(|name| vec![name.as_str()]).collect();
        let included = pattern::select(Setting::Include, &self.include, &items, true)?;
        let excluded = pattern::select(Setting::Exclude, &self.exclude, &items, true)?;
        let is_kept = |&at: &usize| (included[at] || self.include.is_empty()) && !excluded[at];
        let kept = Some((0..columns.len()).filter(is_kept).collect::<Vec<_>>()).filter(|kept| !kept.is_empty());
        kept.ok_or_else(|| Error::settings([Setting::Include, Setting::Exclude], "no column is left".into()))
    }

    pub(crate) fn gap_rules(&self) -> GapRules {
        GapRules {
            max_gap: self.max_gap,
            policy: self.on_gap,
            trim: self.trim,
            sentinels: true,
            own_times: true,
            wild_stretches: true,
        }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        if let Some(rate) = self.frame_rate.filter(|rate| !(rate.is_finite() && *rate > 0.0)) {
            return Err(Error::setting(Setting::FrameRate, hint![format!("{rate} is not a positive number")]));
        }
        if self.downsample == 0 {
            return Err(Error::setting(Setting::Downsample, hint!["it must be at least 1"]));
        }
        Ok(())
    }
}
