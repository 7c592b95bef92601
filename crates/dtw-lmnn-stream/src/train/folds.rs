//! What is held out together: a group if there are several, else a take, else an event with the background around it.

use std::{collections::HashMap, ops::Range};

use dtw_lmnn_core::{Labels, Take};
use dtw_lmnn_prepare::copies;

use super::runs::Ticks;

pub(super) const FOLDS: usize = 5;

/// The folds of a run: the tick at which each part starts, and its fold. The first starts at 0.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Folds(Vec<(usize, usize)>);

impl Folds {
    pub(super) fn whole(fold: usize) -> Self {
        Self(vec![(0, fold)])
    }

    /// The fold of the window's middle.
    pub(super) fn of(&self, window: &Range<usize>) -> usize {
        self.0[self.0.partition_point(|&(start, _)| start <= window.start.midpoint(window.end)) - 1].1
    }
}

/// Each take's group and its own number, which its copies share. A take without a group is a group of its own.
pub(crate) fn units_of(takes: &[Take]) -> Vec<[usize; 2]> {
    let group = |(at, take): (usize, &Take)| {
        let named = take.spans().iter().find_map(|span| span.group.as_deref()).or(take.recording().group());
        named.map_or_else(|| format!("take {at}"), |name| format!("group {name}"))
    };
    let copies = copies(takes.iter().map(Take::recording));
    let groups = Labels::of_groups(takes.iter().enumerate().map(group)).joined(&copies);
    groups.ids().iter().zip(copies.ids()).map(|(&group, &take)| [group, take]).collect()
}

/// The folds of each run, by the largest unit that leaves most events a teacher of their class in another fold.
pub(super) fn assign(runs: &[Ticks]) -> Vec<Folds> {
    let by_unit = |unit: usize| runs.iter().map(|run| Folds::whole(run.units[unit] % FOLDS)).collect::<Vec<_>>();
    let is_fair = |folds: &Vec<Folds>| {
        let events = runs
            .iter()
            .zip(folds)
            .flat_map(|(run, folds)| run.marks.iter().map(|mark| (mark.class, folds.of(&mark.frames))));
        let taught = taught_elsewhere(events.clone());
        5 * events.clone().filter(|(class, _)| taught[class]).count() >= 4 * events.count()
    };
    (0..2).map(by_unit).find(is_fair).unwrap_or_else(|| by_event(runs))
}

/// For each class, whether its events lie in more than one fold.
pub(super) fn taught_elsewhere(events: impl Iterator<Item = (usize, usize)>) -> HashMap<usize, bool> {
    let mut folds: HashMap<usize, u32> = HashMap::new();
    events.for_each(|(class, fold)| *folds.entry(class).or_default() |= 1 << fold);
    folds.into_iter().map(|(class, folds)| (class, folds.count_ones() > 1)).collect()
}

/// Deals each class's events to the folds in turn. Parts meet halfway between events.
fn by_event(runs: &[Ticks]) -> Vec<Folds> {
    let mut next_fold = HashMap::new();
    let of_run = |(at, run): (usize, &Ticks)| {
        let mut parts = vec![(0, at % FOLDS)];
        for (place, mark) in run.marks.iter().enumerate() {
            let start = mark.frames.start;
            let border =
                place.checked_sub(1).map_or(0, |before| run.marks[before].frames.end.midpoint(start).min(start));
            let fold = next_fold.entry(mark.class).or_insert(mark.class);
            parts.push((border, *fold % FOLDS));
            *fold += 1;
        }
        Folds(parts)
    };
    runs.iter().enumerate().map(of_run).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::event::Mark;

    fn folds(runs: &[([usize; 2], [usize; 2])]) -> Vec<[usize; 2]> {
        let marks = |classes: [usize; 2]| {
            vec![Mark { class: classes[0], frames: 2..6 }, Mark { class: classes[1], frames: 10..14 }]
        };
        let runs = Vec::from_iter(runs.iter().map(|&(units, classes)| Ticks {
            values: Vec::new(),
            marks: marks(classes),
            units,
        }));
        assign(&runs).iter().map(|folds| [folds.of(&(2..6)), folds.of(&(10..14))]).collect()
    }

    #[test]
    fn the_largest_unit_is_held_out_that_leaves_each_class_taught() {
        assert_eq!(folds(&[([0, 0], [0, 1]), ([0, 1], [0, 1]), ([1, 2], [0, 1])]), [[0, 0], [0, 0], [1, 1]]);
        assert_eq!(folds(&[([0, 0], [0, 1]), ([0, 1], [0, 1])]), [[0, 0], [1, 1]]);
        assert_eq!(folds(&[([0, 0], [0, 0]), ([1, 1], [1, 1])]), [[0, 1], [1, 2]]);
    }
}
