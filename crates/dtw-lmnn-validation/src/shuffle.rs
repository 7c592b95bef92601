//! Labels that say nothing, drawn so that each subject counts once.

use std::collections::BTreeMap;

use dtw_lmnn_core::Labels;
use rand::{SeedableRng, rngs::Xoshiro256PlusPlus, seq::SliceRandom};

use crate::{Error, check_count};

/// A generator for one of many draws from a seed. It is named, not rand's default, so that seeds keep their meaning.
pub fn generator(seed: u64, draw: u64) -> Xoshiro256PlusPlus {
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

/// How classes are compared, so that each group counts once. Classes and groups go by their [ids](Labels::ids).
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Design {
    /// Most groups have several classes, so each group is compared with itself.
    Within {
        /// Whether each class is linked with most of the others, by groups that have both. If not, it has no comparison.
        linked: Vec<bool>,
    },
    /// Groups are compared with each other, as patients are with controls.
    Between {
        /// The one class that each group stands for: that to which it gives the largest share of samples.
        classes: Vec<usize>,
    },
}

impl Design {
    /// The design of samples with these classes and groups.
    ///
    /// # Errors
    /// Unless there is one group for each sample.
    pub fn of(labels: &Labels, groups: &Labels) -> Result<Self, Error> {
        check_count("groups", labels.len(), groups.len())?;
        let (counts, members) = (class_counts(labels, groups), labels.members());
        let families = labels.joined(groups).select(&Vec::from_iter(members.iter().map(|members| members[0])));
        let sizes: Vec<usize> = families.members().iter().map(Vec::len).collect();
        let linked: Vec<bool> = families.ids().iter().map(|&family| 2 * (sizes[family] - 1) >= members.len()).collect();
        if linked.contains(&true) && 2 * counts.iter().filter(|own| own.len() > 1).count() > counts.len() {
            return Ok(Self::Within { linked });
        }
        let mut groups_so_far = vec![0; members.len()];
        let class_of = |own: &BTreeMap<usize, usize>| {
            let share = |class: usize| own[&class] as f64 / members[class].len() as f64;
            let order =
                |&a: &usize, &b: &usize| share(b).total_cmp(&share(a)).then(groups_so_far[a].cmp(&groups_so_far[b]));
            let class = own.keys().copied().min_by(order).unwrap_or(0);
            groups_so_far[class] += 1;
            class
        };
        Ok(Self::Between { classes: counts.iter().map(class_of).collect() })
    }

    /// The `classes` of samples in these `groups`, shuffled.
    fn shuffled(&self, classes: &[usize], groups: &Labels, generator: &mut Xoshiro256PlusPlus) -> Vec<usize> {
        let mut shuffled = classes.to_vec();
        match self {
            Self::Within { .. } => {
                for members in groups.members() {
                    let mut own: Vec<usize> = members.iter().map(|&at| classes[at]).collect();
                    own.sort_unstable();
                    own.dedup();
                    let mut new = own.clone();
                    new.shuffle(generator);
                    members.iter().for_each(|&at| shuffled[at] = new[own.partition_point(|&one| one < classes[at])]);
                }
            }
            Self::Between { classes: own } => {
                let mut new = own.clone();
                new.shuffle(generator);
                for (class, &group) in shuffled.iter_mut().zip(groups.ids()) {
                    let swaps = [(own[group], new[group]), (new[group], own[group])];
                    *class = swaps.iter().find(|swap| swap.0 == *class).map_or(*class, |swap| swap.1);
                }
            }
        }
        shuffled
    }
}

/// For each group, the number of its samples in each of its classes.
pub(crate) fn class_counts(labels: &Labels, groups: &Labels) -> Vec<BTreeMap<usize, usize>> {
    let mut counts = vec![BTreeMap::new(); groups.names().len()];
    groups.ids().iter().zip(labels.ids()).for_each(|(&group, &class)| *counts[group].entry(class).or_default() += 1);
    counts
}

/// Labels that say nothing about the samples: the `draw`th shuffle from `seed`.
///
/// A group's samples of one class stay together. As the [`Design`] says, each group's classes change places among
/// themselves, or whole groups swap their classes. Without groups, each sample is a group.
///
/// # Errors
/// Unless there is one group for each sample.
pub fn shuffled_labels(labels: &Labels, groups: Option<&Labels>, seed: u64, draw: u64) -> Result<Labels, Error> {
    let groups = groups.cloned().unwrap_or_else(|| Labels::new(0..labels.len()));
    let shuffled = Design::of(labels, &groups)?.shuffled(labels.ids(), &groups, &mut generator(seed, draw));
    Ok(Labels::new(shuffled.iter().map(|&class| &labels.names()[class])))
}
