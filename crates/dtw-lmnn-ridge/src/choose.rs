use std::collections::HashMap;

use dtw_lmnn_core::{Labels, Target};
use dtw_lmnn_knn::{Error, Training};
use dtw_lmnn_validation::generator;
use rand::seq::SliceRandom;

/// Picks `count` samples to stand for all, in ascending order; all of them if there are no more.
///
/// Each class's share follows the root of its size, so that small classes are not drowned, and is spread evenly over
/// its groups. Every class gets a landmark, even if that makes more than `count`. The choice depends on the order of
/// the samples, and never on the names of classes or groups. Another target's strata stand for its classes.
///
/// # Errors
/// If `count` is 0, or the groups are not one for each sample.
pub fn choose_landmarks(target: &impl Target, groups: Option<&Labels>, count: usize) -> Result<Vec<usize>, Error> {
    let (labels, groups) = (target.strata(), Training::new(target).with_groups(groups)?.groups());
    if count == 0 {
        return Err(Error::Setting("there must be at least 1 landmark".into()));
    }
    // All samples stand in one queue, in which a class's members come as often as the root of its size says.
    let mut queue: Vec<(f64, usize)> = Vec::with_capacity(labels.len());
    for (class, mut members) in labels.members().into_iter().enumerate() {
        members.shuffle(&mut generator(0, class as u64));
        let root = (members.len() as f64).sqrt();
        let place = |rank: usize| if rank == 0 { 0.0 } else { (rank as f64 + 0.5) / root };
        let turns =
            by_turns(members.into_iter().map(|sample| (groups.map_or(0, |groups| groups.ids()[sample]), sample)));
        queue.extend(turns.enumerate().map(|(rank, sample)| (place(rank), sample)));
    }
    queue.sort_by(|a, b| a.0.total_cmp(&b.0));
    let taken = queue.into_iter().take(count.max(labels.names().len()));
    let mut landmarks: Vec<usize> = taken.map(|(_, sample)| sample).collect();
    landmarks.sort_unstable();
    Ok(landmarks)
}

/// The first item of each numbered set, then the second of each, and so on. However many are taken, the sets share them
/// evenly.
pub fn by_turns<T>(items: impl IntoIterator<Item = (usize, T)>) -> impl Iterator<Item = T> {
    let mut seen = HashMap::new();
    let with_turn = |(set, item)| (*seen.entry(set).and_modify(|turn| *turn += 1).or_insert(0_usize), item);
    let mut turns: Vec<_> = items.into_iter().map(with_turn).collect();
    turns.sort_by_key(|&(turn, _)| turn);
    turns.into_iter().map(|(_, item)| item)
}
