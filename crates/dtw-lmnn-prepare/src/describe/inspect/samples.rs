//! Classes, groups, frame rates and duplicates.

use std::{collections::HashMap, hash::Hash};

use dtw_lmnn_core::{Labels, Recording, Setting, WarningKind, hint};

use super::Inspection;
use crate::base::{copies::copies, resample::same_rate, units::skeleton_size};

/// A class needs this many members to give each the default three target neighbours.
const FULL_CLASS: usize = 4;

pub(super) fn describe(recordings: &[Recording], inspection: &mut Inspection) {
    let owned = |counts: Vec<(&str, usize)>| counts.into_iter().map(|(name, count)| (name.into(), count)).collect();
    inspection.classes = owned(tally(recordings.iter().filter_map(Recording::label)));
    inspection.groups = owned(tally(Labels::of_groups(recordings.iter().filter_map(Recording::group)).iter()));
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
        inspection.warn(WarningKind::Mismatch, what, &rates);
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
    inspection.warn(WarningKind::SmallClass, format!("classes have fewer than {FULL_CLASS} recordings"), &small);

    if !inspection.groups.is_empty() {
        let ungrouped = names_where(recordings, |recording| recording.group().is_none());
        inspection.warn(WarningKind::Groups, "recordings have no group, though others do", &ungrouped);
    }
    let (labels, groups): (Vec<&str>, Vec<&str>) =
        recordings.iter().filter_map(|one| one.label().zip(one.group())).unzip();
    let groups = Labels::of_groups(groups);
    let memberships = tally(labels.into_iter().zip(groups.iter()));
    let subjects = tally(memberships.iter().map(|&((class, _), _)| class));
    let lone: Vec<&str> = subjects.into_iter().filter(|&(_, count)| count == 1).map(|(class, _)| class).collect();
    let what = "classes have one subject only, so a model cannot tell the class from the person";
    inspection.warn(WarningKind::Groups, what, &lone);
}

fn duplicates(recordings: &[Recording], inspection: &mut Inspection) {
    let (mut alike, mut conflicts) = (Vec::new(), Vec::new());
    for members in copies(recordings).members() {
        let first = &recordings[members[0]];
        for copy in members[1..].iter().map(|&at| &recordings[at]) {
            let list = if first.label() == copy.label() { &mut alike } else { &mut conflicts };
            list.push(format!("{} = {}", copy.name(), first.name()));
        }
    }
    inspection.warn(WarningKind::Duplicate, "recordings are copies, which a test counts as one", &alike);
    inspection.warn(WarningKind::Duplicate, "recordings are copies with different labels", &conflicts);
}
