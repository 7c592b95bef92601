use std::{ops::Range, sync::Mutex};

use dtw_lmnn_core::{Channel, Monitor, Recording, Series, Silent, Warning};
use dtw_lmnn_prepare::{Preparation, Preparer};
use proptest::test_runner::{Config, RngSeed};

pub(crate) type Columns = Vec<(Channel, Vec<f64>)>;

pub(crate) fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

#[derive(Default)]
pub(crate) struct Warnings(Mutex<Vec<Warning>>);

impl Monitor for Warnings {
    fn warn(&self, warning: Warning) {
        self.0.lock().unwrap().push(warning);
    }
}

impl Warnings {
    pub(crate) fn text(&self) -> String {
        self.0.lock().unwrap().iter().map(|warning| format!("{warning}\n")).collect()
    }
}

pub(crate) fn recording(name: &str, columns: Columns) -> Recording {
    let (channels, values): (Vec<_>, Vec<_>) = columns.into_iter().unzip();
    Recording::from_channels(name, channels, &values).unwrap()
}

pub(crate) fn plain(columns: &[(&str, &[f64])]) -> Recording {
    recording("table", columns.iter().map(|(name, values)| (Channel::new(*name), values.to_vec())).collect())
}

pub(crate) fn columns(recording: &Recording) -> Columns {
    recording.channels().iter().cloned().zip(recording.values().chunks(recording.frames()).map(Vec::from)).collect()
}

/// A copy with edited columns, and the same name, rate and skeleton.
pub(crate) fn edit(original: &Recording, change: impl FnOnce(&mut Columns)) -> Recording {
    let mut columns = columns(original);
    change(&mut columns);
    let copy = recording(original.name(), columns);
    let copy = original.frame_rate().into_iter().fold(copy, |copy, rate| copy.with_frame_rate(rate).unwrap());
    original.skeleton().cloned().into_iter().fold(copy, Recording::with_skeleton)
}

/// A copy in which the channels whose names start with `prefix` have a gap.
pub(crate) fn hide(original: &Recording, prefix: &str, frames: Range<usize>) -> Recording {
    edit(original, |columns| {
        let hidden = columns.iter_mut().filter(|(channel, _)| channel.name().starts_with(prefix));
        hidden.for_each(|(_, values)| values[frames.clone()].fill(f64::NAN));
    })
}

pub(crate) fn without(original: &Recording, prefix: &str) -> Recording {
    edit(original, |columns| columns.retain(|(channel, _)| !channel.name().starts_with(prefix)))
}

pub(crate) fn prefixed(original: &Recording, prefix: &str) -> Recording {
    edit(original, |columns| {
        for (channel, _) in columns {
            let joint = format!("{prefix}{}", channel.joint().unwrap());
            let name = format!("{prefix}{}", channel.name());
            *channel = channel.clone().with_joint(joint, channel.axis().unwrap()).with_name(name);
        }
    })
}

pub(crate) fn fit(training: &[Recording]) -> Preparer {
    Preparation::default().fit(training, &Silent).unwrap()
}

/// Fits on one recording and prepares it.
pub(crate) fn prepare(settings: Preparation, recording: &Recording) -> Series {
    settings.fit(std::slice::from_ref(recording), &Silent).unwrap().apply(recording).unwrap()
}

pub(crate) fn refusal(settings: Preparation, training: &[Recording]) -> String {
    settings.fit(training, &Silent).unwrap_err().to_string()
}

pub(crate) fn names(preparer: &Preparer) -> Vec<&str> {
    preparer.channels().iter().map(Channel::name).collect()
}

pub(crate) fn channel<'a>(series: &'a Series, name: &str) -> &'a [f64] {
    series.channel_values(series.channels().iter().position(|channel| channel.name() == name).unwrap()).unwrap()
}

pub(crate) fn largest(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().fold(0.0, |largest, value| value.abs().max(largest))
}

pub(crate) fn largest_step(values: &[f64]) -> f64 {
    largest(values.windows(2).map(|pair| pair[1] - pair[0]))
}

#[track_caller]
pub(crate) fn difference(a: &[f64], b: &[f64]) -> f64 {
    assert_eq!(a.len(), b.len());
    largest(a.iter().zip(b).map(|(a, b)| a - b))
}

/// Equal to rounding.
#[track_caller]
pub(crate) fn assert_same(a: &Series, b: &Series) {
    let (difference, size) = (difference(a.values(), b.values()), largest(a.values().iter().copied()));
    assert!(difference <= 1e-9 * size, "they differ by {difference}, at a size of {size}");
}

#[track_caller]
pub(crate) fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "`{part}` is not in: {text}");
    }
}
