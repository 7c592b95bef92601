//! Matches a recording's channels to the inputs, by name.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};

use dtw_lmnn_core::{Channel, Recording};

use crate::{
    Error,
    base::names::{list, sole_best, split},
    state::Input,
};

/// Finds a name as it is spelled, or else in another letter case.
struct Index<'a> {
    exact: HashMap<&'a str, usize>,
    folded: HashMap<String, Option<usize>>,
}

impl<'a> Index<'a> {
    fn new(inputs: &'a [Input]) -> Self {
        let mut folded = HashMap::new();
        for (at, input) in inputs.iter().enumerate() {
            folded.entry(input.name().to_lowercase()).and_modify(|twice| *twice = None).or_insert(Some(at));
        }
        Self { exact: inputs.iter().map(Input::name).zip(0..).collect(), folded }
    }

    fn find(&self, name: &str) -> Option<usize> {
        self.exact.get(name).copied().or_else(|| *self.folded.get(&name.to_lowercase())?)
    }
}

/// The recording, with those of its set-aside columns as channels that are among the inputs.
pub(crate) fn with_auxiliary_columns<'a>(inputs: &[Input], recording: &'a Recording) -> Cow<'a, Recording> {
    let is_input = |auxiliary: &str| {
        inputs
            .iter()
            .any(|input| [auxiliary, split(auxiliary).1].iter().any(|name| name.eq_ignore_ascii_case(input.name())))
    };
    let needs_one = recording.auxiliary_columns().iter().any(|auxiliary| is_input(auxiliary.name()));
    if needs_one { Cow::Owned(recording.restore(is_input)) } else { Cow::Borrowed(recording) }
}

/// For each input, the index of the recording's channel that holds it.
pub(crate) fn locate(inputs: &[Input], recording: &Recording) -> Result<Vec<Option<usize>>, Error> {
    let channels = recording.channels();
    let recorded = inputs.iter().take_while(|input| input.is_recorded());
    if recorded.map(Input::name).eq(channels.iter().map(Channel::name)) {
        return Ok((0..inputs.len()).map(|at| (at < channels.len()).then_some(at)).collect());
    }
    let index = Index::new(inputs);
    let mut found = vec![None; inputs.len()];
    let mut prefixed: BTreeMap<&str, Vec<(usize, usize)>> = BTreeMap::new();
    for (column, channel) in channels.iter().enumerate() {
        let (prefix, short) = split(channel.name());
        match index.find(channel.name()) {
            Some(input) if found[input].is_none() || inputs[input].name() == channel.name() => {
                found[input] = Some(column);
            }
            _ => prefixed.entry(prefix).or_default().extend(index.find(short).map(|input| (input, column))),
        }
    }
    prefixed.values_mut().for_each(|matches| matches.retain(|&(input, _)| found[input].is_none()));

    // A subject without a prefix does not borrow the marker that it lacks from a prop.
    let is_bare_marker = |input: &Input| input.channel.joint().is_some() && !input.name().contains(':');
    let bare = inputs.iter().zip(&found).filter(|(input, found)| found.is_some() && is_bare_marker(input)).count();
    let counts: BTreeMap<&str, usize> = prefixed.iter().map(|(prefix, matches)| (*prefix, matches.len())).collect();
    if counts.values().all(|&count| 2 * count <= bare) {
        return Ok(found);
    }
    let subject = sole_best(&counts).ok_or_else(|| {
        let rivals: Vec<&str> = counts.iter().filter(|(_, count)| **count > 0).map(|(prefix, _)| *prefix).collect();
        let cause = format!("it is unclear which of the prefixes {} is the subject's", list(&rivals));
        Error::mismatch(recording.name(), cause)
    })?;
    prefixed[subject].iter().for_each(|&(input, column)| found[input] = Some(column));
    Ok(found)
}
