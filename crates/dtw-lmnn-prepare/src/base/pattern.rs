//! Globs on the names of channels and joints.

use std::borrow::Cow;

use dtw_lmnn_core::{Recording, Setting};
use wildmatch::WildMatch;

use crate::{
    Error,
    base::names::{coordinate, layouts},
};

/// For each item, whether one of the patterns matches one of its names.
///
/// A pattern that matches no name may mean the joint of plain columns, as `hand` means `hand_x` and `hand_y`.
pub(crate) fn select(
    setting: Setting,
    patterns: &[String],
    items: &[Vec<&str>],
    must_match: bool,
) -> Result<Vec<bool>, Error> {
    let mut selected = vec![false; items.len()];
    for pattern in patterns {
        let glob = WildMatch::new_case_insensitive(pattern);
        let items_where = |test: &dyn Fn(&str) -> bool| -> Vec<usize> {
            (0..items.len()).filter(|&at| items[at].iter().any(|name| test(name))).collect()
        };
        let mut hits = items_where(&|name| glob.matches(name));
        if hits.is_empty() {
            hits = items_where(&|name| coordinate(name).is_some_and(|(joint, _)| glob.matches(&joint)));
        }
        if must_match && hits.is_empty() {
            return Err(no_match(setting, pattern, items.iter().flatten().copied()));
        }
        hits.into_iter().for_each(|i| selected[i] = true);
    }
    Ok(selected)
}

/// The recordings, with the set-aside columns that the patterns ask for as channels.
///
/// A pattern that matches a channel asks for none, or `*` would bring back every clock.
pub(crate) fn with_included_auxiliary_columns<'a>(
    patterns: &[String],
    recordings: &'a [Recording],
) -> Cow<'a, [Recording]> {
    let mut globs: Vec<WildMatch> = patterns.iter().map(|pattern| WildMatch::new_case_insensitive(pattern)).collect();
    globs.retain(|glob| {
        !layouts(recordings).all(|one| one.channels().iter().any(|channel| glob.matches(channel.name())))
    });
    let is_wanted = |name: &str| globs.iter().any(|glob| glob.matches(name));
    if !recordings.iter().flat_map(Recording::auxiliary_columns).any(|auxiliary| is_wanted(auxiliary.name())) {
        return Cow::Borrowed(recordings);
    }
    recordings.iter().map(|recording| recording.restore(is_wanted)).collect()
}

/// Whether one of the patterns names the prefix of `name`, which is how a prop's markers are asked for.
pub(crate) fn asks_for(patterns: &[String], name: &str) -> bool {
    patterns.iter().any(|pattern| pattern.contains(':') && WildMatch::new_case_insensitive(pattern).matches(name))
}

pub(crate) fn no_match<'a>(setting: Setting, pattern: &str, names: impl Iterator<Item = &'a str>) -> Error {
    let wanted = pattern.to_lowercase().replace('*', "");
    let nearest = names.min_by_key(|name| strsim::osa_distance(&wanted, &name.to_lowercase())).unwrap_or_default();
    Error::NoMatch { setting, pattern: pattern.into(), nearest: nearest.into() }
}
