//! The channels of a training set: their names and kinds, and which of them the settings keep.

use std::collections::{BTreeSet, HashMap, HashSet};

use dtw_lmnn_core::{Axis, Channel, ChannelKind, Recording, Setting, limits::MAX_CHANNELS};

use crate::names::{self, Named, Subjects};
use crate::plan::Input;
use crate::{Error, Preparation, pattern};

pub(crate) struct Catalogue {
    /// Every channel of any recording, in order of first appearance. The kept ones are `watched`.
    pub(crate) inputs: Vec<Input>,
    /// For each input, whether the user ruled it out, so that it cannot even give the heading.
    pub(crate) excluded: Vec<bool>,
    /// The prefixes of the props that were left out.
    pub(crate) props: Vec<String>,
}

impl Catalogue {
    pub(crate) fn new(settings: &Preparation, training: &[Recording]) -> Result<Self, Error> {
        let (entries, aliases) = union(training);
        let items: Vec<Vec<&str>> = aliases.into_iter().map(Vec::from_iter).collect();
        let select = |setting, patterns| pattern::select(setting, patterns, &items, settings.dropped.is_none());
        let (included, excluded) =
            (select(Setting::Include, &settings.include)?, select(Setting::Exclude, &settings.exclude)?);
        let (angles, positions) =
            (select(Setting::Angles, &settings.angles)?, select(Setting::Positions, &settings.positions)?);

        let (mut inputs, mut ruled_out, mut props) = (Vec::new(), Vec::new(), BTreeSet::new());
        for (at, entry) in entries.iter().enumerate() {
            if entry.is_prop && !items[at].iter().any(|name| pattern::asks_for(&settings.include, name)) {
                props.extend((!excluded[at]).then(|| names::split(entry.name).0.trim_end_matches(':').to_owned()));
                continue;
            }
            let excluded = excluded[at] || settings.dropped.iter().flatten().any(|name| name == entry.name);
            let kept = (included[at] || settings.include.is_empty()) && !excluded;
            inputs.push(Input::new(declare(entry, angles[at], positions[at])?, kept));
            ruled_out.push(excluded);
        }
        if inputs.len() > MAX_CHANNELS {
            let (name, what) = ("the training set".into(), "differently named channels");
            return Err(dtw_lmnn_core::Error::Limit { name, what, found: inputs.len(), limit: MAX_CHANNELS }.into());
        }
        if !inputs.iter().any(|input| input.watched) {
            return Err(Error::settings([Setting::Include, Setting::Exclude], "no channel is left".into()));
        }
        Ok(Self { inputs, excluded: ruled_out, props: props.into_iter().collect() })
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
            if let Some((marker, axis)) = coordinate(entry.name).filter(|_| entry.joint.is_none()) {
                channel = channel.with_joint(marker, axis);
            }
            Ok(channel.with_kind(ChannelKind::Position))
        }
        _ => Ok(channel),
    }
}

/// The marker and axis of a column named like `hand_x`, `hand x (mm)`, `x_hand`, `X1`, `handX` or `x`.
fn coordinate(name: &str) -> Option<(String, Axis)> {
    let apart = |side: Option<char>| side.is_none_or(|c| !c.is_alphabetic());
    let letters = name
        .char_indices()
        .rev()
        .filter_map(|(at, letter)| Axis::from_letter(letter).map(|axis| (&name[..at], axis, &name[at + 1..])));
    let (before, axis, after) = letters
        .clone()
        .find(|(before, _, after)| apart(before.chars().next_back()) && apart(after.chars().next()))
        .or_else(|| letters.clone().find(|(_, _, after)| after.is_empty()))?;
    let trim = |part| str::trim_matches(part, ['_', '.', '-', ' ', ':']);
    let marker = [trim(before), trim(after)].join(" ");
    Some((Some(marker.trim()).filter(|marker| !marker.is_empty()).unwrap_or("position").into(), axis))
}
