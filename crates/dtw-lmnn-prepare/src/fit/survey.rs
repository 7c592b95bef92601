//! Decides which channels and trials take part.

use dtw_lmnn_core::{ChannelKind, Monitor, Recording, Setting, Warning, WarningKind, hint};

use crate::base::{gaps::GapRules, names::list};
use crate::fit::{catalogue::Catalogue, measure, room};
use crate::{Error, GapPolicy, Preparation, apply::trial::Trial, state::Input};

fn watched(inputs: &[Input]) -> Vec<usize> {
    (0..inputs.len()).filter(|&at| inputs[at].watched).collect()
}

/// The channels and trials that are left once the patterns and the gap policy have had their say.
pub(crate) struct Survey<'a> {
    pub(crate) inputs: Vec<Input>,
    /// The inputs that are kept.
    pub(crate) outputs: Vec<usize>,
    /// For each input, whether the user or the gap policy ruled it out.
    pub(crate) excluded: Vec<bool>,
    pub(crate) trials: Vec<Trial<'a>>,
    /// The channels that were dropped for what the trials lack.
    pub(crate) dropped: Vec<String>,
    /// What was left out. Reports show these, so they name no person or file.
    pub(crate) notes: Vec<String>,
    rules: GapRules,
    monitor: &'a dyn Monitor,
}

impl<'a> Survey<'a> {
    pub(crate) fn new(
        settings: &Preparation,
        training: &'a [Recording],
        monitor: &'a dyn Monitor,
    ) -> Result<Self, Error> {
        settings.check()?;
        if training.is_empty() {
            return Err(Error::NoRecordings);
        }
        let (Catalogue { mut inputs, excluded, props, notes }, rules) =
            (Catalogue::new(settings, training, monitor)?, settings.gap_rules());
        measure::mark_zeros(&mut inputs, training)?;
        let trials =
            training.iter().map(|recording| Trial::new(recording, &inputs, &rules)).collect::<Result<_, _>>()?;
        let (outputs, dropped) = Default::default();
        let mut survey = Self { inputs, outputs, excluded, trials, dropped, notes, rules, monitor };
        if let Some(prop) = props.first() {
            let message = format!("left out the markers of {}, as not the subject's", list(&props));
            let hint =
                hint![Setting::Include.to("'*'"), " ", Setting::Include.to(format!("'{prop}:*'")), " keeps them"];
            monitor.warn(Warning::new(WarningKind::Preparation, message).with_hint(hint));
            survey.notes.push("left out the markers that are not the subject's".into());
        }
        survey.drop_strays()?;
        if rules.policy == GapPolicy::DropChannel {
            survey.drop_channels()?;
        }
        survey.outputs = watched(&survey.inputs);
        if let Some(markers) = &settings.heading_markers {
            survey.watch(markers);
        }
        if rules.policy == GapPolicy::DropTrial {
            survey.drop_trials()?;
        }
        Ok(survey)
    }

    /// Markers that the user chose are not optional, so their gaps count like those of the kept channels.
    fn watch(&mut self, markers: &[String]) {
        for input in &mut self.inputs {
            input.watched |= markers.iter().any(|name| room::is_called(input.owner(), name));
        }
        self.trials.iter_mut().for_each(|trial| trial.trim(&self.inputs, &self.rules));
    }

    fn note(&mut self, kind: WarningKind, note: String) {
        self.monitor.warn(Warning::new(kind, note.clone()));
        self.notes.push(note);
    }

    /// Stops keeping these channels. If none would be left, the first trial that lacks something is the error.
    fn drop(&mut self, channels: &[usize], kind: WarningKind, why: &str) -> Result<(), Error> {
        let kept = watched(&self.inputs);
        if channels.len() >= kept.iter().filter(|&&at| self.inputs[at].is_recorded()).count() {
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
            let is_marker = channel.kind() == ChannelKind::Position && channel.joint().is_some();
            is_marker && self.inputs[at].is_recorded() && 2 * listed() < self.trials.len()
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
            names.push(trial.recording.name().to_owned());
            first_flaw.get_or_insert(flaw);
            false
        });
        match first_flaw {
            Some(flaw) if self.trials.is_empty() => return Err(flaw.no_trial_left()),
            Some(_) => {
                let message = format!("left out the trials {}, for long gaps", list(&names));
                self.monitor.warn(Warning::new(WarningKind::Gaps, message));
                self.notes.push(format!("left out {} of the trials, for long gaps", names.len()));
            }
            None => {}
        }
        Ok(())
    }
}
