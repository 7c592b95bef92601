//! From pair features to a regularised metric, with every choice made on the training set alone.

mod learned;
mod select;
mod solve;
mod tune;

use std::collections::BTreeSet;

use dtw_lmnn_core::{Labels, Monitor, Warning, WarningKind};

pub(crate) use learned::{Learned, normalised};
pub(crate) use select::{ranking, shortest_keeping_accuracy};
pub use solve::Optimum;

use crate::{Error, settings::Plan, subset::Subset};

/// A metric, and the choices that led to it.
pub(crate) struct Trained {
    /// With k, c and the effective dimensions as they were chosen.
    pub(crate) plan: Plan,
    pub(crate) learned: Learned,
    /// The selected channels, ascending; `None` for all.
    pub(crate) channels: Option<Vec<usize>>,
}

/// Tunes, selects channels and learns, as far as `plan` asks for each.
pub(crate) fn train(plan: &Plan, subset: &Subset<'_>, monitor: &dyn Monitor) -> Result<Trained, Error> {
    let plan = tune::effective_dims(&tune::k_and_c(plan, subset, monitor)?, subset, monitor)?;
    let channels = select::channels(&plan, subset, monitor)?;
    let learned = Learned::new(&plan, subset, channels.as_deref(), monitor)?;
    Ok(Trained { plan, learned, channels })
}

/// Warns once of the classes that have too few members for k targets, in any of the training sets.
pub(crate) fn warn_of_small_classes(plan: &Plan, sets: impl IntoIterator<Item = Labels>, monitor: &dyn Monitor) {
    let mut small = BTreeSet::new();
    for labels in sets.into_iter().filter(|_| plan.method.learns()) {
        let classes = labels.members().into_iter().zip(labels.names());
        small.extend(classes.filter(|(members, _)| members.len() <= plan.k).map(|(_, name)| name.clone()));
    }
    if !small.is_empty() {
        let (k, names) = (plan.k, small.into_iter().collect::<Vec<_>>().join(", "));
        let message =
            format!("these classes have {k} or fewer training samples, so they use the targets they have: {names}");
        monitor.warn(Warning::new(WarningKind::SmallClass, message));
    }
}

/// At most `count` of `all`, evenly spaced.
pub(crate) fn evenly(all: &[usize], count: usize) -> Vec<usize> {
    let count = count.min(all.len());
    (0..count).map(|at| all[(at as u64 * all.len() as u64 / count as u64) as usize]).collect()
}

/// The sizes from 1 to `most` at which a curve is measured: each up to 6, then steps of a half, and `most` itself.
pub(crate) fn thinned(most: usize) -> Vec<usize> {
    let next = |&size: &usize| Some(if size < 6 { size + 1 } else { size * 3 / 2 });
    std::iter::successors(Some(1), next).take_while(|&size| size < most).chain([most.max(1)]).collect()
}
