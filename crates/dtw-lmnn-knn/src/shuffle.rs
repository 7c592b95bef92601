use dtw_lmnn_core::Labels;
use rand::{SeedableRng, rngs::Xoshiro256PlusPlus, seq::SliceRandom};

use crate::{Error, error::check_count};

/// A generator for one of many draws from a seed. It is named, not rand's default, so that seeds keep their meaning.
pub(crate) fn generator(seed: u64, draw: u64) -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(seed ^ draw.wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(32))
}

/// The class of each group, if every group has a single one, as with patients and controls.
pub fn group_classes(labels: &Labels, groups: &Labels) -> Option<Labels> {
    let class_of = |members: Vec<usize>| {
        let class = labels.get(members[0])?;
        members.iter().all(|&member| labels.get(member) == Some(class)).then_some(class)
    };
    groups.members().into_iter().map(class_of).collect::<Option<Vec<_>>>().map(Labels::new)
}

/// Labels that say nothing about the samples: the `draw`th shuffle from `seed`.
///
/// Labels move within groups, or, when each group has a single class, whole groups swap theirs.
///
/// # Errors
/// Unless there is one group for each sample.
pub fn shuffled_labels(labels: &Labels, groups: Option<&Labels>, seed: u64, draw: u64) -> Result<Labels, Error> {
    groups.map_or(Ok(()), |groups| check_count("groups", labels.len(), groups.len()))?;
    let mut generator = generator(seed, draw);
    if let Some((groups, classes)) = groups.and_then(|groups| Some((groups, group_classes(labels, groups)?))) {
        let mut classes: Vec<&str> = classes.iter().collect();
        classes.shuffle(&mut generator);
        return Ok(Labels::new(groups.ids().iter().map(|&group| classes[group])));
    }
    let mut origins: Vec<usize> = (0..labels.len()).collect();
    for members in groups.map_or_else(|| vec![origins.clone()], Labels::members) {
        let mut moved = members.clone();
        moved.shuffle(&mut generator);
        members.into_iter().zip(moved).for_each(|(member, origin)| origins[member] = origin);
    }
    Ok(labels.select(&origins))
}
