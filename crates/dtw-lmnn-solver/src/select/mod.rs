//! Scans all triplets for the objective, and on the way picks the next working set, as the [`Policy`] says.

mod assemble;
mod reservoir;

use dtw_lmnn_core::Metric;
use nalgebra::DMatrix;

use crate::policy::Policy;
use crate::scan::{Impostor, Pair, Scan, Scanner};
use crate::working_set::WorkingSet;
use crate::{Error, Tracker};
use assemble::{Pick, assemble};
use reservoir::{Candidate, Nearest, Reservoir};

/// Impostors beyond this many times a target's margin are never picked.
const REACH: f64 = 2.0;
/// A sample of triplets always has those of so many nearest impostors of each point.
const NEAREST: usize = 4;

/// What a scan gives.
pub(crate) struct Selection<'a> {
    pub(crate) objective: f64,
    pub(crate) holds_all_violated: bool,
    pub(crate) set: WorkingSet<'a>,
}

/// What a part of the scan found.
struct Findings {
    hinge: f64,
    violated: u64,
    most_violated: Reservoir,
    sample: Reservoir,
    /// Impostors that may be among their sample's nearest.
    closest: Vec<Impostor>,
    /// When freezing: the violated triplets' impostor pairs as one sum, and their count for each target.
    frozen: Option<(DMatrix<f64>, Vec<f64>)>,
}

impl Findings {
    fn merge(&mut self, other: Self) {
        self.hinge += other.hinge;
        self.violated += other.violated;
        self.most_violated.merge(other.most_violated);
        self.sample.merge(other.sample);
        match (&mut self.frozen, other.frozen) {
            (Some((sum, counts)), Some((more, more_counts))) => {
                *sum += more;
                counts.iter_mut().zip(more_counts).for_each(|(count, more)| *count += more);
            }
            (mine, theirs) => *mine = mine.take().or(theirs),
        }
    }
}

/// A number in (0, 1] that looks random, the same for both orders of a pair. The mixer is SplitMix64's.
pub(crate) fn draw((i, l): Pair, seed: u64) -> f64 {
    let mut x = ((i.max(l) as u64) << 32 | i.min(l) as u64).wrapping_add(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15));
    x = (x ^ (x >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    x = (x ^ (x >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    ((x >> 11) + 1) as f64 / (1u64 << 53) as f64
}

/// `z / (1 + d(i, j) + d(i, l))`, which lies between −1 and 1 however large the distances are.
fn relative_violation(violation: f64, target_distance: f64) -> f64 {
    violation / (2.0 * (1.0 + target_distance) - violation)
}

/// Looks at the triplets of some `near` impostors.
fn examine(scanner: &Scanner<'_>, scan: &Scan<'_>, policy: Policy, so_far: &Findings, near: &[Impostor]) -> Findings {
    let (most_violated, sample) = (so_far.most_violated.empty(), so_far.sample.empty());
    let mut found = Findings { hinge: 0.0, violated: 0, most_violated, sample, closest: Vec::new(), frozen: None };
    let (mut pushed, mut pushes): (Vec<Pair>, Vec<f64>) = Default::default();
    let mut counts = vec![0.0; if policy.freezes { scanner.targets.len() } else { 0 }];
    for near in near {
        let ((i, impostor), chance, before) = (near.pair, draw(near.pair, policy.seed), found.violated);
        for (target, violation) in scan.margins(near) {
            let relative_violation = relative_violation(violation, scan.target_distances[target]);
            let candidate = |key| Candidate { key, relative_violation, target, impostor };
            if violation > 0.0 {
                found.hinge += violation;
                found.violated += 1;
                counts.get_mut(target).into_iter().for_each(|count| *count += 1.0);
            }
            found.most_violated.offer(candidate(-relative_violation));
            if policy.samples {
                found.sample.offer(candidate(chance * policy.odds_against(relative_violation)));
            }
        }
        if policy.freezes && found.violated > before {
            if pushed.last() != Some(&(impostor, i)) {
                pushed.push(near.pair);
                pushes.push(0.0);
            }
            pushes.last_mut().into_iter().for_each(|push| *push -= (found.violated - before) as f64);
        }
    }
    found.frozen = policy.freezes.then(|| (policy.shape.scatter(scanner.problem.pairs(), &pushed, &pushes), counts));
    found
}

/// Scans under `metric`. The multipliers of the `last` set carry over, and so do its triplets that they rest on.
pub(crate) fn select<'a>(
    scanner: &Scanner<'a>,
    metric: &Metric,
    policy: Policy,
    last: Option<&WorkingSet<'_>>,
    tracker: &Tracker<'_>,
) -> Result<Selection<'a>, Error> {
    let scan = scanner.scan(metric, REACH, tracker)?;
    let mut nearest = Nearest::new(scanner.problem.pairs().samples(), NEAREST);
    let reservoir = || Reservoir { capacity: policy.budget, threshold: f64::INFINITY, items: Vec::new() };
    let mut found = Findings {
        hinge: 0.0,
        violated: 0,
        most_violated: reservoir(),
        sample: reservoir(),
        closest: Vec::new(),
        frozen: None,
    };
    for wave in scan.waves() {
        let parts = scan.visit(wave, tracker, |near| {
            let closest = near.iter().filter(|near| !policy.freezes && nearest.admits(near)).copied().collect();
            Findings { closest, ..examine(scanner, &scan, policy, &found, near) }
        })?;
        for part in parts {
            part.closest.iter().for_each(|near| nearest.offer(near));
            found.merge(part);
        }
    }
    let objective = scan.pull() + scanner.problem.c() * found.hinge + scanner.problem.shrinkage_term(metric);
    if !objective.is_finite() {
        return Err(Error::NotFinite);
    }

    let fits = policy.fits(found.violated);
    let is_exact = fits || !policy.samples;
    // An exact set has half as many again as are violated, and some to spare for those that end on their margins.
    let free = last.map_or(0, |last| last.triplets.iter().filter(|triplet| triplet.is_free()).count());
    let spare = 2 * free + scanner.targets.len() + 64;
    found.most_violated.trim(policy.budget.min(((found.violated as f64 * 1.5) as usize).saturating_add(spare)));
    found.sample.trim(policy.budget);
    let pick = |candidate: &Candidate| {
        // A triplet that is drawn with a chance of 1 / n stands for n.
        let odds = policy.odds_against(candidate.relative_violation);
        let weight = if is_exact { 1.0 } else { (odds / found.sample.threshold.max(f64::MIN_POSITIVE)).max(1.0) };
        Pick {
            target: candidate.target,
            impostor: candidate.impostor,
            violated: candidate.relative_violation > 0.0,
            weight,
        }
    };
    let mut picks: Vec<Pick> =
        if is_exact { &found.most_violated } else { &found.sample }.items.iter().map(pick).collect();
    // Where classes can be told apart, these are the triplets that end on their margins, and a sample misses most.
    for near in nearest.lists.iter().flatten().filter(|_| !fits) {
        picks.extend(scan.margins(near).map(|(target, z)| Pick {
            target,
            impostor: near.pair.1,
            violated: z > 0.0,
            weight: 1.0,
        }));
    }
    let set = assemble(scanner, metric, policy, picks, found.frozen.filter(|_| !fits), last, tracker)?;
    Ok(Selection { objective, holds_all_violated: fits, set: WorkingSet { violated: found.violated, ..set } })
}
