//! Resolves the settings against training recordings.

use std::collections::HashSet;

use dtw_lmnn_core::{ChannelKind, Monitor, Recording, Warning, WarningKind};

use super::catalogue::Catalogue;
use super::gaps::GapRules;
use super::names::list;
use super::plan::{Input, Plan};
use super::resample::{Timing, round_to_three_digits};
use super::{Error, GapPolicy, Preparation, Preparer, dead, roles, room, trial::Trial, units, up::Scene};

impl Preparation {
    /// Makes the choices that depend on data, from `training` alone and without its labels.
    ///
    /// The monitor hears of what is left out, and of steps that are skipped.
    ///
    /// # Errors
    /// If there are no recordings, a setting is impossible, a pattern matches nothing, the recordings cannot be brought
    /// into agreement, or one lacks a channel or has a long gap that the [`GapPolicy`] does not deal with.
    pub fn fit(&self, training: &[Recording], monitor: &dyn Monitor) -> Result<Preparer, Error> {
        let Survey { mut inputs, excluded, mut trials, notes, .. } = Survey::new(self, training, monitor)?;
        let gaps = self.gap_rules();
        let outputs = watched(&inputs);
        // Heading markers are not optional, so their edges are trimmed like those of the kept channels.
        let gives_heading =
            |input: &Input| self.heading_markers.iter().flatten().any(|n| room::is_called(input.owner(), n));
        inputs.iter_mut().for_each(|input| input.watched |= gives_heading(input));
        if self.heading_markers.is_some() {
            trials.iter_mut().for_each(|trial| trial.trim(&inputs, &gaps));
        }
        let skeleton_size = units::fit(&mut inputs, &trials);

        // A channel that is not kept may still complete a rotation or give the heading, if every trial has it.
        let kept_joints: HashSet<&str> = outputs.iter().map(|&at| inputs[at].owner()).collect();
        let is_usable = |(at, input): (usize, &Input)| {
            let is_allowed =
                !excluded[at] || kept_joints.contains(input.owner()) || input.channel.rotation_order().is_some();
            input.watched || is_allowed && trials.iter().all(|trial| trial.check(&[at], &inputs, &gaps).is_ok())
        };
        let mut parts = roles::parts(&inputs, &inputs.iter().enumerate().map(is_usable).collect::<Vec<_>>());
        let skeleton = trials.iter().find_map(|trial| trial.recording.skeleton());
        let carriers = skeleton.map(|skeleton| roles::attach(&mut parts, skeleton, &trials)).unwrap_or_default();
        let mut room = room::fit(self, &Scene { inputs: &inputs, parts: &parts, trials: &trials }, monitor)?;
        if self.canonical_angles || room.remove_heading {
            room.carriers = carriers;
        }
        roles::assign(self, &mut inputs, &parts, &room, &trials);

        let lowest_rate = trials.iter().filter_map(|trial| trial.recording.frame_rate()).reduce(f64::min);
        let rate = self.frame_rate.or(lowest_rate.map(round_to_three_digits));
        let timing = Timing { rate, is_chosen: self.frame_rate.is_some(), downsample: self.downsample };
        let mut plan = Plan { inputs, outputs, gaps, timing, room, skeleton_size, notes };
        let needs = plan.needs(&plan.outputs);
        for trial in &trials {
            plan.admit(trial, &needs)?;
            timing.step(trial.recording)?;
        }
        warn_of_orders(&plan, &trials, monitor);
        dead::mark(&mut plan, &trials)?;
        Preparer::try_from(plan)
    }

    /// These settings, with the channels that [`GapPolicy::DropChannel`] drops from `recordings` left out for good.
    ///
    /// A preparer refuses a recording with a long gap in a channel that was whole in training. So before a
    /// cross-validation, settle on all its recordings; only their gaps are looked at. Other policies change nothing.
    ///
    /// # Errors
    /// As [`fit`](Self::fit).
    pub fn settle_gaps(&self, recordings: &[Recording], monitor: &dyn Monitor) -> Result<Self, Error> {
        let mut settled = self.clone();
        if self.on_gap == GapPolicy::DropChannel {
            settled.dropped.extend(Survey::new(self, recordings, monitor)?.dropped);
        }
        Ok(settled)
    }

    fn gap_rules(&self) -> GapRules {
        GapRules { max_gap: self.max_gap, policy: self.on_gap, trim: self.trim }
    }

    fn check(&self) -> Result<(), Error> {
        if let Some(rate) = self.frame_rate.filter(|rate| !(rate.is_finite() && *rate > 0.0)) {
            return Err(Error::setting("--rate", format!("{rate} is not a positive number")));
        }
        if self.downsample == 0 {
            return Err(Error::setting("--downsample", "it must be at least 1"));
        }
        Ok(())
    }
}

fn watched(inputs: &[Input]) -> Vec<usize> {
    (0..inputs.len()).filter(|&at| inputs[at].watched).collect()
}

/// The channels and trials that are left once the patterns and the gap policy have had their say.
struct Survey<'a> {
    inputs: Vec<Input>,
    excluded: Vec<bool>,
    trials: Vec<Trial<'a>>,
    /// The channels that were dropped for what the trials lack.
    dropped: Vec<String>,
    notes: Vec<String>,
    rules: GapRules,
    monitor: &'a dyn Monitor,
}

impl<'a> Survey<'a> {
    fn new(settings: &Preparation, training: &'a [Recording], monitor: &'a dyn Monitor) -> Result<Self, Error> {
        settings.check()?;
        if training.is_empty() {
            return Err(Error::NoRecordings);
        }
        let (Catalogue { inputs, excluded, props }, rules) =
            (Catalogue::new(settings, training)?, settings.gap_rules());
        let trials =
            training.iter().map(|recording| Trial::new(recording, &inputs, &rules)).collect::<Result<_, _>>()?;
        let mut survey = Self { inputs, excluded, trials, dropped: Vec::new(), notes: Vec::new(), rules, monitor };
        if let Some(prop) = props.first() {
            let note = format!("left out the markers of {}, as not the subject's", list(&props));
            survey.note(WarningKind::Preparation, format!("{note}; --include '*' --include '{prop}:*' keeps them"));
        }
        survey.drop_strays()?;
        match rules.policy {
            GapPolicy::Error => {}
            GapPolicy::DropChannel => survey.drop_channels()?,
            GapPolicy::DropTrial => survey.drop_trials()?,
        }
        Ok(survey)
    }

    fn note(&mut self, kind: WarningKind, note: String) {
        self.monitor.warn(Warning::new(kind, note.clone()));
        self.notes.push(note);
    }

    /// Stops keeping these channels. If none would be left, the first trial that lacks something is the error.
    fn drop(&mut self, channels: &[usize], kind: WarningKind, why: &str) -> Result<(), Error> {
        let kept = watched(&self.inputs);
        if channels.len() == kept.len() {
            return self.trials.iter().try_for_each(|trial| trial.check(&kept, &self.inputs, &self.rules));
        }
        channels.iter().for_each(|&at| (self.inputs[at].watched, self.excluded[at]) = (false, true));
        self.dropped.extend(channels.iter().map(|&at| self.inputs[at].name().to_owned()));
        self.trials.iter_mut().for_each(|trial| trial.trim(&self.inputs, &self.rules));
        let mut owners: Vec<&str> = channels.iter().map(|&at| self.inputs[at].owner()).collect();
        owners.dedup();
        self.note(kind, format!("left out {}, {why}", list(&owners)));
        Ok(())
    }

    /// Leaves out the markers that only a few trials list, such as those for calibration.
    fn drop_strays(&mut self) -> Result<(), Error> {
        let is_stray = |&at: &usize| {
            let channel = &self.inputs[at].channel;
            let listed = || self.trials.iter().filter(|trial| trial.channel(at).is_some()).count();
            channel.kind() == ChannelKind::Position && channel.joint().is_some() && 2 * listed() < self.trials.len()
        };
        match &watched(&self.inputs).into_iter().filter(is_stray).collect::<Vec<_>>()[..] {
            [] => Ok(()),
            strays => self.drop(strays, WarningKind::Mismatch, "which most trials do not have"),
        }
    }

    fn drop_channels(&mut self) -> Result<(), Error> {
        // Each round moves the trimmed edges, which can bring other gaps into view.
        loop {
            let is_flawed =
                |&at: &usize| self.trials.iter().any(|t| t.check(&[at], &self.inputs, &self.rules).is_err());
            match &watched(&self.inputs).into_iter().filter(is_flawed).collect::<Vec<_>>()[..] {
                [] => return Ok(()),
                flawed => self.drop(flawed, WarningKind::Gaps, "for long gaps")?,
            }
        }
    }

    fn drop_trials(&mut self) -> Result<(), Error> {
        let kept = watched(&self.inputs);
        let (mut names, mut first_flaw) = (Vec::new(), None);
        self.trials.retain(|trial| {
            let Err(flaw) = trial.check(&kept, &self.inputs, &self.rules) else { return true };
            names.push(trial.recording.name());
            first_flaw.get_or_insert(flaw);
            false
        });
        match first_flaw {
            Some(flaw) if self.trials.is_empty() => {
                return Err(Error::setting("--on-gap drop-trial", format!("no trial is left. {flaw}")));
            }
            Some(_) => self.note(WarningKind::Gaps, format!("left out the trials {}, for long gaps", list(&names))),
            None => {}
        }
        Ok(())
    }
}

/// Only whole triples can be brought from one rotation order into another.
fn warn_of_orders(plan: &Plan, trials: &[Trial], monitor: &dyn Monitor) {
    let differs = |&&at: &&usize| {
        let (input, order) = (&plan.inputs[at], |trial: &Trial| trial.channel(at)?.rotation_order());
        input.role.members().is_empty()
            && trials.iter().filter_map(order).any(|order| Some(order) != input.channel.rotation_order())
            && plan.inputs.iter().filter(|other| other.owner() == input.owner()).count() > 1
    };
    let names: Vec<&str> = plan.outputs.iter().filter(differs).map(|&at| plan.inputs[at].name()).collect();
    if !names.is_empty() {
        let message = format!("the rotation orders of {} differ between trials, and are not converted", list(&names));
        monitor.warn(Warning::new(WarningKind::Mismatch, message));
    }
}
