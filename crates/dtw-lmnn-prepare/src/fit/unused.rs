//! Warns of settings that have nothing to act on.

use dtw_lmnn_core::{ChannelKind, Hint, Monitor, Setting, Warning, WarningKind};

use crate::{Posture, Preparation, fit::quaternions, state::PreparerState};

impl Preparation {
    /// Warns of the settings that a feature table ignores: all but the patterns that include and exclude.
    #[doc(hidden)]
    pub fn review_for_table(&self, monitor: &dyn Monitor) {
        let default = Self::default();
        let settings = [
            (Setting::Angles, !self.angles.is_empty()),
            (Setting::Positions, !self.positions.is_empty()),
            (Setting::Quaternions, !self.quaternions.is_empty()),
            (Setting::Posture, self.posture == Some(Posture::On)),
            (Setting::FrameRate, self.frame_rate.is_some()),
            (Setting::Downsample, self.downsample != default.downsample),
            (Setting::MaxGap, self.max_gap.is_some()),
            (Setting::OnGap, self.on_gap != default.on_gap),
            (Setting::Trim, !self.trim),
            (Setting::CanonicalAngles, !self.canonical_angles),
            (Setting::RemovePosition, !self.remove_position),
            (Setting::RemoveHeading, !self.remove_heading),
            (Setting::Up, self.up.is_some()),
            (Setting::HeadingMarkers, self.heading_markers.is_some()),
        ];
        warn(&settings, "the data is a feature table", monitor);
    }
}

/// Warns of the settings for kinds of channel that the data lacks.
pub(crate) fn review(settings: &Preparation, state: &PreparerState, monitor: &dyn Monitor) {
    let has = |kind| state.inputs.iter().any(|input| input.channel.kind() == kind);
    let in_room = state.figure.is_some() || state.room.heading.is_some() || !state.room.origin.is_empty();
    let for_positions = [
        (Setting::RemovePosition, !settings.remove_position && !has(ChannelKind::Position)),
        (Setting::RemoveHeading, !settings.remove_heading && !in_room),
        (Setting::Up, settings.up.is_some() && !in_room),
    ];
    warn(&for_positions, "no channels are known to be points in a room", monitor);
    let may_be_quaternions = || quaternions::are_named(&state.inputs);
    let for_angles =
        [(Setting::CanonicalAngles, !settings.canonical_angles && !has(ChannelKind::Angle) && !may_be_quaternions())];
    warn(&for_angles, "no channels are known to be angles", monitor);
}

/// Gives one warning for the settings that are `true`.
pub(crate) fn warn(settings: &[(Setting, bool)], cause: &str, monitor: &dyn Monitor) {
    let unused = settings.iter().filter(|(_, is_unused)| *is_unused).map(|&(setting, _)| Hint::from(setting));
    if let Some(all) = unused.reduce(|all, next| all.then(" and ").then(next)) {
        monitor.warn(Warning::new(WarningKind::Preparation, cause).with_hint(all.then(" had no effect")));
    }
}
