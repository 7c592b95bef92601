//! Subject prefixes, as in `Anna:LASI`, and the words in a channel's name.

use std::collections::{BTreeMap, HashMap, HashSet};

use dtw_lmnn_core::{Axis, Channel, Recording};

use crate::base::anatomy;

/// Words in the names of sensors, and of vectors that are not positions.
pub(crate) const SENSOR_WORDS: &[&str] = &[
    "acc", "gyr", "mag", "grav", "imu", "emg", "vel", "force", "moment", "torque", "rot", "orient", "euler", "angle",
    "quat",
];

/// Splits a name after its last colon.
pub(crate) fn split(name: &str) -> (&str, &str) {
    name.split_at(name.rfind(':').map_or(0, |colon| colon + 1))
}

/// The marker and axis of a column named like `hand_x`, `hand x (mm)`, `x_hand`, `X1`, `handX` or `x`.
pub(crate) fn coordinate(name: &str) -> Option<(String, Axis)> {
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

/// Whether a word of the name starts with one of these stems. In `leftWrist_acc`, the words are left, wrist and acc.
pub(crate) fn has_word_starting(name: &str, stems: &[&str]) -> bool {
    let (name, lower) = (name.as_bytes(), name.to_ascii_lowercase());
    let starts_word = |at: usize| {
        at == 0
            || !name[at - 1].is_ascii_alphabetic()
            || name[at].is_ascii_uppercase() && name[at - 1].is_ascii_lowercase()
    };
    stems.iter().any(|stem| lower.match_indices(stem).any(|(at, _)| starts_word(at)))
}

/// The first few names, for a message.
pub(crate) fn list(names: &[impl AsRef<str>]) -> String {
    dtw_lmnn_core::listed(names.iter().map(AsRef::as_ref), 12)
}

/// The recordings whose channels differ from those of the one before. Usually that is the first alone.
pub(crate) fn layouts(recordings: &[Recording]) -> impl Iterator<Item = &Recording> + Clone {
    let same = |a: &Recording, b: &Recording| std::ptr::eq(a.channels(), b.channels()) || a.channels() == b.channels();
    recordings.chunk_by(same).map(|run| &run[0])
}

/// A channel under the name by which it is matched.
pub(crate) struct Named<'a> {
    pub(crate) channel: &'a Channel,
    pub(crate) name: &'a str,
    pub(crate) joint: Option<&'a str>,
    /// It is a marker of something other than the subject, and keeps its prefix.
    pub(crate) is_prop: bool,
}

/// Tells the subject of each recording from its props.
pub(crate) struct Subjects<'a> {
    /// Names that occur under several prefixes, as a subject's do.
    renamed: HashSet<&'a str>,
}

impl<'a> Subjects<'a> {
    pub(crate) fn new(recordings: &'a [Recording]) -> Self {
        let mut first_prefix = HashMap::new();
        let names = layouts(recordings).flat_map(Recording::channels).map(|channel| split(channel.name()));
        let renamed = names.filter(|&(prefix, name)| *first_prefix.entry(name).or_insert(prefix) != prefix);
        Self { renamed: renamed.map(|(_, name)| name).collect() }
    }

    /// The recording's channels, in order, without the subject's prefix.
    pub(crate) fn name(&self, recording: &'a Recording) -> Vec<Named<'a>> {
        let channels = recording.channels();
        let subject = self.subject(channels);
        let taken: HashSet<&str> = channels.iter().map(Channel::name).collect();
        let name = |channel: &'a Channel| {
            let (prefix, short) = split(channel.name());
            if Some(prefix) == subject && !taken.contains(short) {
                let joint = channel.joint().map(|joint| split(joint).1);
                return Named { channel, name: short, joint, is_prop: false };
            }
            let is_prop = channel.joint().is_some() && !prefix.is_empty() && subject.is_some_and(|own| own != prefix);
            Named { channel, name: channel.name(), joint: channel.joint(), is_prop }
        };
        channels.iter().map(name).collect()
    }

    /// The subject's prefix, which may be empty; `None` when no prefix stands out.
    fn subject(&self, channels: &'a [Channel]) -> Option<&'a str> {
        let first = split(channels.first()?.name()).0;
        if channels.iter().all(|channel| split(channel.name()).0 == first) {
            // In `acc:x` and `Unit 1: EMG` the prefix is a sensor's, and the name would say little without it.
            let is_plain = channels.iter().all(|channel| channel.joint().is_none());
            let mut rests = channels.iter().map(|channel| split(channel.name()).1);
            let is_bare = rests.all(|rest| rest.len() == 1 || rest.starts_with(' '));
            return Some(if is_plain && (is_bare || has_word_starting(first, SENSOR_WORDS)) { "" } else { first });
        }
        // Plain columns have no vote: `acc:x` and `gyro:x` are two sensors, not a subject and a prop.
        let mut scores: BTreeMap<&str, [usize; 3]> = BTreeMap::new();
        for channel in channels.iter().filter(|channel| channel.joint().is_some()) {
            let (prefix, name) = split(channel.name());
            let score = scores.entry(prefix).or_default();
            score[0] += usize::from(anatomy::level(name).is_some());
            score[1] += usize::from(self.renamed.contains(name));
            score[2] += 1;
        }
        // The names of a marker or two may sound anatomical by chance.
        scores.values_mut().filter(|score| score[0] <= 2 * 3).for_each(|score| score[0] = 0);
        sole_best(&scores)
    }
}

pub(crate) fn sole_best<'a, Score: Ord>(scores: &BTreeMap<&'a str, Score>) -> Option<&'a str> {
    let best = scores.values().max()?;
    let mut leaders = scores.iter().filter(|(_, score)| *score == best);
    leaders.next().filter(|_| leaders.next().is_none()).map(|(prefix, _)| *prefix)
}
