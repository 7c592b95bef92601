//! Chooses the channels to keep.

use dtw_lmnn_core::Monitor;

use super::{Learned, thinned};
use crate::{Error, Selection, progress::Quiet, settings::Plan, subset::Subset};

/// The indexes of `relevance`, highest first. Ties go to the lower index.
pub(crate) fn ranking(relevance: &[f64]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..relevance.len()).collect();
    order.sort_by(|&a, &b| relevance[b].total_cmp(&relevance[a]));
    order
}

/// The first place of a curve of accuracies that is as high as its last, which is for all channels.
pub(crate) fn shortest_keeping_accuracy(accuracies: &[f64]) -> usize {
    accuracies.iter().position(|accuracy| Some(accuracy) >= accuracies.last()).unwrap_or(0)
}

/// The channels that the plan selects, ascending; `None` for all.
pub(super) fn channels(plan: &Plan, subset: &Subset<'_>, monitor: &dyn Monitor) -> Result<Option<Vec<usize>>, Error> {
    let (layout, quiet) = (subset.aligned.store.layout(), Quiet(monitor));
    let ranked = || {
        let learned = Learned::new(plan, subset, None, &quiet)?;
        Ok::<_, Error>(ranking(&layout.by_channel(&learned.weights())))
    };
    let mut chosen: Vec<usize> = match &plan.selection {
        Selection::All => return Ok(None),
        Selection::Channels(names) => names.iter().map(|name| layout.find(name)).collect::<Result<_, _>>()?,
        Selection::Count(count) => ranked()?.into_iter().take(*count).collect(),
        Selection::Auto => {
            let (order, sizes, trial) = (ranked()?, thinned(layout.channels.len()), plan.inner());
            let accuracy = |&size: &usize| {
                subset.leave_one_out(
                    plan.k,
                    &Learned::new(&trial, subset, Some(&order[..size]), &quiet)?.metric()?,
                    &quiet,
                )
            };
            let accuracies: Vec<f64> = sizes.iter().map(accuracy).collect::<Result<_, _>>()?;
            order[..sizes[shortest_keeping_accuracy(&accuracies)]].to_vec()
        }
    };
    chosen.sort_unstable();
    chosen.dedup();
    Ok(Some(chosen))
}
