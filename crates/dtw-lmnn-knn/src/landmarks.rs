use std::collections::HashMap;

use dtw_lmnn_core::Labels;
use rand::seq::SliceRandom;

use crate::{Error, error::check_count, shuffle::generator};

/// Picks `count` samples to stand for all, in ascending order; all of them if there are no more.
///
/// Each class's share follows the root of its size, so that small classes are not drowned, and is spread evenly over
/// its groups. Every class gets a landmark, even if that makes more than `count`. The choice depends on the order of
/// the samples, and never on the names of classes or groups.
///
/// # Errors
/// If `count` is 0, or the groups are not one for each sample.
pub fn choose_landmarks(labels: &Labels, groups: Option<&Labels>, count: usize) -> Result<Vec<usize>, Error> {
    groups.map_or(Ok(()), |groups| check_count("groups", labels.len(), groups.len()))?;
    if count == 0 {
        return Err(Error::Setting("there must be at least 1 landmark".into()));
    }
    // All samples stand in one queue, in which a class's members come as often as the root of its size says.
    let mut queue: Vec<(f64, usize)> = Vec::with_capacity(labels.len());
    for (class, mut members) in labels.members().into_iter().enumerate() {
        members.shuffle(&mut generator(0, class as u64));
        let root = (members.len() as f64).sqrt();
        let place = |rank: usize| if rank == 0 { 0.0 } else { (rank as f64 + 0.5) / root };
        queue.extend(by_turns(members, groups).enumerate().map(|(rank, sample)| (place(rank), sample)));
    }
    queue.sort_by(|a, b| a.0.total_cmp(&b.0));
    let taken = queue.into_iter().take(count.max(labels.names().len()));
    let mut landmarks: Vec<usize> = taken.map(|(_, sample)| sample).collect();
    landmarks.sort_unstable();
    Ok(landmarks)
}

/// The first sample of each group, then the second of each, and so on.
fn by_turns(samples: Vec<usize>, groups: Option<&Labels>) -> impl Iterator<Item = usize> {
    let mut seen = HashMap::new();
    let with_turn = |sample: usize| {
        let turn = seen.entry(groups.map(|groups| groups.ids()[sample])).or_insert(0_usize);
        *turn += 1;
        (*turn, sample)
    };
    let mut turns: Vec<_> = samples.into_iter().map(with_turn).collect();
    turns.sort_by_key(|&(turn, _)| turn);
    turns.into_iter().map(|(_, sample)| sample)
}
