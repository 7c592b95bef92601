//! The channels of a training set: their names and kinds, and which of them the settings keep.

use std::collections::{BTreeSet, HashMap, HashSet};

use dtw_lmnn_core::{AuxiliaryColumn, Channel, ChannelKind, Monitor, Recording, Setting, limits::MAX_CHANNELS};

use crate::base::{
    names::{self, Named, Subjects},
    pattern,
};
use crate::fit::{joints, quaternions, unused};
use crate::{Error, Preparation, state::Input};

pub(crate) struct Catalogue {
    /// Every channel of any recording, in order of first appearance, and then a body's centre. The kept ones are
    /// `watched`.
    pub(crate) inputs: Vec<Input>,
    /// For each input, whether the user ruled it out, so that it cannot even give the heading.
    pub(crate) excluded: Vec<bool>,
    /// The prefixes of the props that were left out.
    pub(crate) props: Vec<String>,
    /// Lines for the summary.
    pub(crate) notes: Vec<String>,
}

impl Catalogue {
    pub(crate) fn new(settings: &Preparation, training: &[Recording], monitor: &dyn Monitor) -> Result<Self, Error> {
        let (entries, aliases) = union(training);
        let items: Vec<Vec<&str>> = aliases.into_iter().map(Vec::from_iter).collect();
        let is_strict = settings.dropped.is_none();
        let angles = pattern::select(Setting::Angles, &settings.angles, &items, is_strict)?;
        let positions = pattern::select(Setting::Positions, &settings.positions, &items, is_strict)?;
        let fours = pattern::select(Setting::Quaternions, &settings.quaternions, &items, is_strict)?;
        let is_plain = |at: usize| entries[at].channel.kind() == ChannelKind::Other;
        let is_unused =
            |matches: &[bool]| matches.contains(&true) && !(0..matches.len()).any(|at| matches[at] && is_plain(at));
        let declarations =
            [(Setting::Angles, &angles), (Setting::Positions, &positions), (Setting::Quaternions, &fours)];
        let cause = "the files already say what the matching channels are";
        unused::warn(&declarations.map(|(setting, matches)| (setting, is_unused(matches))), cause, monitor);
        // These patterns may also mean the centre of a body, so they need not match until that is known.
        let unwanted = pattern::select(Setting::Exclude, &settings.exclude, &items, false)?;

        let (mut inputs, mut excluded, mut props) = (Vec::new(), Vec::new(), BTreeSet::new());
        // For each input, its place among the `items`.
        let (mut sources, mut notes) = (Vec::new(), Vec::new());
        for (at, entry) in entries.iter().enumerate() {
            if entry.is_prop && !items[at].iter().any(|name| pattern::asks_for(&settings.include, name)) {
                props.extend((!unwanted[at]).then(|| names::split(entry.name).0.trim_end_matches(':').to_owned()));
                continue;
            }
            inputs.push(Input::new(declare(entry, angles[at], positions[at])?));
            excluded.push(unwanted[at] || settings.dropped.iter().flatten().any(|name| name == entry.name));
            sources.push(at);
        }
        if inputs.len() > MAX_CHANNELS {
            let (name, what) = ("the training set".into(), "differently named channels");
            return Err(dtw_lmnn_core::Error::Limit { name, what, found: inputs.len(), limit: MAX_CHANNELS }.into());
        }
        let declared: Vec<bool> = sources.iter().map(|&item| fours[item]).collect();
        quaternions::declare(&mut inputs, &declared, settings.canonical_angles, training)?;
        let centre = joints::declare(settings, &mut inputs, &excluded, training, &mut notes)?;

        let mut items = items;
        sources.extend((items.len()..).take(centre.len()));
        items.extend(centre.iter().map(|input| vec![input.name(), input.owner()]));
        // It is no error to exclude a clock that is set aside anyway.
        let auxiliary_columns: BTreeSet<&str> =
            training.iter().flat_map(Recording::auxiliary_columns).map(AuxiliaryColumn::name).collect();
        items.extend(auxiliary_columns.into_iter().map(|name| vec![name]));
        let included = pattern::select(Setting::Include, &settings.include, &items, is_strict)?;
        let unwanted = pattern::select(Setting::Exclude, &settings.exclude, &items, is_strict)?;
        excluded.extend(sources[inputs.len()..].iter().map(|&item| unwanted[item]));
        inputs.extend(centre);
        for ((input, item), excluded) in inputs.iter_mut().zip(sources).zip(&excluded) {
            input.watched = (included[item] || settings.include.is_empty()) && !excluded;
        }
        if !inputs.iter().any(|input| input.watched) {
            return Err(Error::settings([Setting::Include, Setting::Exclude], "no channel is left".into()));
        }
        Ok(Self { inputs, excluded, props: props.into_iter().collect(), notes })
    }
}

/// Each channel that occurs, and all the names by which a pattern may call it.
fn union(training: &[Recording]) -> (Vec<Named<'_>>, Vec<BTreeSet<&str>>) {
    let subjects = Subjects::new(training);
    let (mut entries, mut aliases): (Vec<Named>, Vec<BTreeSet<&str>>) = (Vec::new(), Vec::new());
    let (mut exact, mut folded) = (HashMap::new(), HashMap::<String, usize>::new());
    for recording in names::layouts(training) {
        let named = subjects.name(recording);
        let here: HashSet<&str> = named.iter().map(|named| named.name).collect();
        for named in named {
            let (name, channel) = (named.name, named.channel);
            let spellings = [Some(name), named.joint, Some(channel.name()), channel.joint()];
            let at = *exact.entry(name).or_insert_with(|| {
                // Names that differ only in letter case are one channel, unless a recording has both.
                let twin = *folded.entry(name.to_lowercase()).or_insert(entries.len());
                if entries.get(twin).is_some_and(|twin| !here.contains(twin.name)) {
                    return twin;
                }
                entries.push(named);
                aliases.push(BTreeSet::new());
                entries.len() - 1
            });
            aliases[at].extend(spellings.into_iter().flatten());
        }
    }
    (entries, aliases)
}

/// The channel under its matched name, with the kind that the user gave it if it had none.
fn declare(entry: &Named, is_angle: bool, is_position: bool) -> Result<Channel, Error> {
    let mut channel = entry.channel.clone().with_name(entry.name);
    if let Some((joint, axis)) = entry.joint.zip(channel.axis()) {
        channel = channel.with_joint(joint, axis);
    }
    match (channel.kind(), is_angle, is_position) {
        (ChannelKind::Other, true, true) => {
            Err(Error::settings([Setting::Angles, Setting::Positions], format!("both match {}", entry.name)))
        }
        (ChannelKind::Other, true, false) => Ok(channel.with_kind(ChannelKind::Angle)),
        (ChannelKind::Other, false, true) => {
            if let Some((marker, axis)) = names::coordinate(entry.name).filter(|_| entry.joint.is_none()) {
                channel = channel.with_joint(marker, axis);
            }
            Ok(channel.with_kind(ChannelKind::Position))
        }
        _ => Ok(channel),
    }
}
