//! Makes a working set of the triplets that a scan picked.

use std::collections::HashMap;

use dtw_lmnn_core::Metric;
use nalgebra::DMatrix;

use super::relative_violation;
use crate::policy::Policy;
use crate::scan::Scanner;
use crate::working_set::{Frozen, Triplet, WorkingSet};
use crate::{Error, Tracker};

/// A triplet on its way into the set.
pub(super) struct Pick {
    pub(super) target: usize,
    pub(super) impostor: usize,
    pub(super) violated: bool,
    /// The number of triplets that it stands for.
    pub(super) weight: f64,
}

/// `frozen` has the sum over all violated triplets' impostor pairs, and the count of those triplets for each target.
pub(super) fn assemble<'a>(
    scanner: &Scanner<'a>,
    metric: &Metric,
    policy: Policy,
    mut picks: Vec<Pick>,
    frozen: Option<(DMatrix<f64>, Vec<f64>)>,
    last: Option<&WorkingSet<'_>>,
    tracker: &Tracker<'_>,
) -> Result<WorkingSet<'a>, Error> {
    let (problem, c, shape) = (scanner.problem, scanner.problem.c(), policy.shape);
    // The last set's multipliers carry over, and the triplets that they rest on stay.
    let mut multipliers = HashMap::new();
    if let Some(last) = last {
        let distances = last.distances(metric, tracker)?;
        for triplet in
            last.triplets.iter().filter(|triplet| triplet.alpha > 0.0 || (policy.keeps_inactive && frozen.is_none()))
        {
            let (target, (a, b)) = (triplet.target, last.pairs[triplet.impostor]);
            let impostor = if a == scanner.targets[target].0 { b } else { a };
            let relative_violation = relative_violation(triplet.violation(&distances), distances[target]);
            multipliers.insert((target, impostor), triplet.alpha.min(c));
            // Rounding could give a triplet on its very margin another sign than it had in the frozen sum.
            // Those are the first that the scan picks anyway.
            if (triplet.is_free() || relative_violation <= 0.0 || !policy.samples || policy.keeps_inactive)
                && (frozen.is_none() || relative_violation.abs() > 1e-8)
            {
                picks.push(Pick { target, impostor, violated: relative_violation > 0.0, weight: 1.0 });
            }
        }
    }
    // Triplets that share an impostor pair become neighbours. Of a triplet picked twice, the lighter pick stays.
    let pair_of = |pick: &Pick| {
        let sample = scanner.targets[pick.target].0;
        (sample.max(pick.impostor), sample.min(pick.impostor))
    };
    picks.sort_unstable_by(|a, b| {
        (pair_of(a), a.target).cmp(&(pair_of(b), b.target)).then(a.weight.total_cmp(&b.weight))
    });
    picks.dedup_by_key(|pick| (pick.target, pick.impostor));

    let (mut pairs, mut triplets) = (scanner.targets.clone(), Vec::with_capacity(picks.len()));
    for pick in &picks {
        let pair = (scanner.targets[pick.target].0, pick.impostor);
        let is_shared = pairs.last().is_some_and(|&(a, b)| (a, b) == pair || (b, a) == pair);
        if !is_shared {
            pairs.push(pair);
        }
        let span = c * pick.weight.min(1e12);
        // A frozen triplet's multiplier is c. One that is held may fall from there, for all those that it stands for.
        let leaves_frozen_sum = frozen.is_some() && pick.violated;
        let (low, high, initial) = if leaves_frozen_sum { (c - span, c, c) } else { (0.0, span, 0.0) };
        let alpha = multipliers.get(&(pick.target, pick.impostor)).copied().unwrap_or(initial);
        triplets.push(Triplet { target: pick.target, impostor: pairs.len() - 1, low, high, alpha });
    }
    let mut set =
        WorkingSet { problem, shape, pairs, targets: scanner.targets.len(), triplets, frozen: None, violated: 0 };
    if let Some((sum, mut counts)) = frozen {
        // The triplets that are held leave the frozen sum.
        counts.resize(set.pairs.len(), 0.0);
        for (triplet, _) in set.triplets.iter().zip(&picks).filter(|(_, pick)| pick.violated) {
            counts[triplet.target] -= 1.0;
            counts[triplet.impostor] += 1.0;
        }
        let sum = (sum + shape.sum(problem.pairs(), &set.pairs, &counts, tracker)?) * c;
        set.frozen = Some(Frozen { sum, constant: c * counts[..set.targets].iter().sum::<f64>() });
    }
    Ok(set)
}
