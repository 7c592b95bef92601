//! Classes, groups, frame rates and duplicates.

use std::collections::{HashMap, hash_map::Entry};
use std::hash::{Hash, Hasher};

use dtw_lmnn_core::{Recording, Setting, WarningKind, hint};

use super::Inspection;
use crate::{resample::same_rate, units::skeleton_size};

/// A class needs this many members to give each the default three target neighbours.
const FULL_CLASS: usize = 4;

pub(super) fn describe(recordings: &[Recording], inspection: &mut Inspection) {
    let owned = |counts: Vec<(&str, usize)>| counts.into_iter().map(|(name, count)| (name.into(), count)).collect();
    inspection.classes = owned(tally(recordings.iter().filter_map(Recording::label)));
    inspection.groups = owned(tally(recordings.iter().filter_map(Recording::group)));
    rates(recordings, inspection);
    sizes(recordings, inspection);
    classes(recordings, inspection);
    duplicates(recordings, inspection);
}

/// Each distinct item and its count, in order of first appearance.
fn tally<T: Copy + Eq + Hash>(items: impl Iterator<Item = T>) -> Vec<(T, usize)> {
    let (mut counts, mut index) = (Vec::new(), HashMap::new());
    for item in items {
        let at = *index.entry(item).or_insert(counts.len());
        if at == counts.len() {
            counts.push((item, 0));
        }
        counts[at].1 += 1;
    }
    counts
}

fn names_where(recordings: &[Recording], test: impl Fn(&Recording) -> bool) -> Vec<&str> {
    recordings.iter().filter(|recording| test(recording)).map(Recording::name).collect()
}

fn rates(recordings: &[Recording], inspection: &mut Inspection) {
    let rounded = |rate: f64| if (1.0..1e9).contains(&rate) { (rate * 100.0).round() / 100.0 } else { rate };
    let rates = tally(recordings.iter().filter_map(Recording::frame_rate).map(|rate| rounded(rate).to_bits()));
    inspection.frame_rates = rates.iter().map(|&(rate, _)| f64::from_bits(rate)).collect();
    let Some(lowest) = inspection.frame_rates.iter().copied().reduce(f64::min) else { return };
    if inspection.frame_rates.iter().any(|&rate| !same_rate(rate, lowest)) {
        let rates: Vec<String> =
            rates.iter().map(|&(rate, count)| format!("{} in {count}", f64::from_bits(rate))).collect();
        let what = hint![
            "frame rates differ between recordings, and are brought to the lowest unless ",
            Setting::FrameRate,
            " is set"
        ];
        inspection.advise(WarningKind::Mismatch, what, &rates);
    }
    let what = "recordings have no frame rate, though others do";
    inspection.warn(
        WarningKind::Mismatch,
        what,
        &names_where(recordings, |recording| recording.frame_rate().is_none()),
    );
}

fn sizes(recordings: &[Recording], inspection: &mut Inspection) {
    let Some(largest) = recordings.iter().filter_map(skeleton_size).reduce(f64::max) else { return };
    let small = names_where(recordings, |recording| skeleton_size(recording).is_some_and(|size| 2.0 * size < largest));
    inspection.warn(
        WarningKind::Mismatch,
        "skeletons are under half the size of the largest, so units may differ",
        &small,
    );
}

fn classes(recordings: &[Recording], inspection: &mut Inspection) {
    let unlabelled = names_where(recordings, |recording| recording.label().is_none());
    inspection.warn(WarningKind::OddFile, "recordings have no label, and cannot be trained on", &unlabelled);
    let classes = inspection.classes.clone();
    if let [(only, _)] = &classes[..] {
        inspection.warn(WarningKind::SmallClass, "training needs two classes, and there is only one", &[only]);
    }
    let small = classes.iter().filter(|(_, count)| *count < FULL_CLASS);
    let small: Vec<String> = small.map(|(class, count)| format!("{class} ({count})")).collect();
    inspection.warn(WarningKind::SmallClass, &format!("classes have fewer than {FULL_CLASS} recordings"), &small);

    if !inspection.groups.is_empty() {
        let ungrouped = names_where(recordings, |recording| recording.group().is_none());
        inspection.warn(WarningKind::Groups, "recordings have no group, though others do", &ungrouped);
    }
    let memberships = tally(recordings.iter().filter_map(|recording| recording.label().zip(recording.group())));
    let subjects = tally(memberships.iter().map(|&((class, _), _)| class));
    let lone: Vec<&str> = subjects.into_iter().filter(|&(_, count)| count == 1).map(|(class, _)| class).collect();
    let what = "classes have one subject only, so a model cannot tell the class from the person";
    inspection.warn(WarningKind::Groups, what, &lone);
}

/// A recording, compared by its values alone.
struct Values<'a>(&'a Recording);

impl Values<'_> {
    /// Equal for all NaNs, and for both zeros.
    fn bits(&self) -> impl Iterator<Item = u64> {
        self.0.values().iter().map(|value| if value.is_nan() { u64::MAX } else { (value + 0.0).to_bits() })
    }
}

impl Hash for Values<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        // Mixing the values into one word first is several times quicker than handing each to the hasher.
        let mix = |mixed: u64, bits: u64| (mixed.rotate_left(29) ^ bits).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        state.write_u64(self.bits().fold(0, mix));
    }
}

impl PartialEq for Values<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.0.frames() == other.0.frames() && self.bits().eq(other.bits())
    }
}

impl Eq for Values<'_> {}

pub(super) fn duplicates(recordings: &[Recording], inspection: &mut Inspection) {
    let mut firsts = HashMap::with_capacity(recordings.len());
    let (mut copies, mut conflicts) = (Vec::new(), Vec::new());
    for recording in recordings {
        match firsts.entry(Values(recording)) {
            Entry::Vacant(entry) => _ = entry.insert(()),
            Entry::Occupied(entry) => {
                let first = entry.key().0;
                let list = if first.label() == recording.label() { &mut copies } else { &mut conflicts };
                list.push(format!("{} = {}", recording.name(), first.name()));
            }
        }
    }
    inspection.warn(WarningKind::Duplicate, "recordings are duplicates, which flatters cross-validation", &copies);
    inspection.warn(WarningKind::Duplicate, "recordings are duplicates with different labels", &conflicts);
}
