//! Scans all triplets for the objective, and on the way picks the next working set.
//!
//! If the violated triplets fit the budget, the set is those and the nearest others. If not, it is a random sample,
//! weighted to stand for the rest. When classes overlap so much that they never will fit, the violated triplets are
//! *frozen* into one matrix, which is exact until one crosses its margin. The sample then only has to estimate the
//! crossings, so it takes every triplet close to its margin and ever fewer of those further off.

use std::collections::HashMap;

use dtw_lmnn_core::Metric;
use nalgebra::DMatrix;

use crate::scan::{Impostor, Pair, Scanner, Sweep};
use crate::working_set::{Frozen, Shape, Triplet, WorkingSet};
use crate::{Error, Progress};

/// Impostors beyond this many times a target's margin are never picked.
const REACH: f64 = 2.0;
/// A sample of triplets always has those of so many nearest impostors of each point.
const NEAREST: usize = 4;

/// How to pick.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Plan {
    pub(crate) shape: Shape,
    /// The most triplets to pick, beside those kept from the last set.
    pub(crate) budget: usize,
    /// Without a sample, the set takes the most violated triplets and keeps every one that has a multiplier.
    pub(crate) sample: bool,
    pub(crate) freeze: bool,
    /// Whether even the last set's idle triplets stay.
    pub(crate) hoard: bool,
    pub(crate) seed: u64,
}

impl Plan {
    /// How unlikely a triplet is to be drawn. Satisfied ones grow in number, and matter less, away from the margin.
    fn odds(&self, excess: f64) -> f64 {
        (1.0 + (excess.min(0.0) / 0.05).powi(2)) * if self.freeze { excess.abs() } else { 1.0 }
    }
}

pub(crate) struct Selection<'a> {
    pub(crate) objective: f64,
    /// Whether the set holds all violated triplets.
    pub(crate) fits: bool,
    pub(crate) set: WorkingSet<'a>,
}

#[derive(Clone, Copy)]
struct Candidate {
    key: f64,
    /// The violation as a share of the distances in it, between −1 and 1.
    excess: f64,
    target: usize,
    impostor: usize,
}

/// Keeps the candidates with the least keys, whatever the order in which they come.
struct Reservoir {
    capacity: usize,
    /// Every candidate with a key below this is here.
    threshold: f64,
    items: Vec<Candidate>,
}

impl Reservoir {
    fn empty(&self) -> Self {
        Self { items: Vec::new(), ..*self }
    }

    fn offer(&mut self, candidate: Candidate) {
        if candidate.key < self.threshold {
            self.items.push(candidate);
            if self.items.len() > 2 * self.capacity {
                self.trim(self.capacity);
            }
        }
    }

    fn trim(&mut self, capacity: usize) {
        if self.items.len() > capacity {
            let first_out = self.items.select_nth_unstable_by(capacity, |a, b| a.key.total_cmp(&b.key)).1.key;
            self.threshold = self.threshold.min(first_out);
            self.items.truncate(capacity);
        }
    }

    fn merge(&mut self, other: Self) {
        self.threshold = self.threshold.min(other.threshold);
        other.items.into_iter().for_each(|candidate| self.offer(candidate));
    }
}

/// Each sample's few nearest impostors, nearest first.
struct Nearest {
    count: usize,
    lists: Vec<Vec<Impostor>>,
}

impl Nearest {
    fn new(samples: usize, count: usize) -> Self {
        Self { count, lists: vec![Vec::new(); samples] }
    }

    fn admits(&self, near: &Impostor) -> bool {
        self.lists[near.pair.0].get(self.count - 1).is_none_or(|last| near.distance < last.distance)
    }

    fn offer(&mut self, near: &Impostor) {
        if self.admits(near) {
            let list = &mut self.lists[near.pair.0];
            list.truncate(self.count - 1);
            list.insert(list.partition_point(|other| other.distance <= near.distance), *near);
        }
    }
}

/// What a part of the scan found.
struct Findings {
    hinge: f64,
    violated: u64,
    /// The most violated triplets.
    worst: Reservoir,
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
        self.worst.merge(other.worst);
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

fn excess(violation: f64, target_distance: f64) -> f64 {
    violation / (2.0 * (1.0 + target_distance) - violation)
}

fn examine(scanner: &Scanner<'_>, sweep: &Sweep<'_>, plan: Plan, so_far: &Findings, near: &[Impostor]) -> Findings {
    let (worst, sample) = (so_far.worst.empty(), so_far.sample.empty());
    let mut found = Findings { hinge: 0.0, violated: 0, worst, sample, closest: Vec::new(), frozen: None };
    let (mut pushed, mut pushes): (Vec<Pair>, Vec<f64>) = Default::default();
    let mut counts = vec![0.0; if plan.freeze { scanner.targets.len() } else { 0 }];
    for near in near {
        let ((i, impostor), luck, before) = (near.pair, draw(near.pair, plan.seed), found.violated);
        for (target, violation) in sweep.margins(near) {
            let excess = excess(violation, sweep.target_distances[target]);
            let candidate = |key| Candidate { key, excess, target, impostor };
            if violation > 0.0 {
                found.hinge += violation;
                found.violated += 1;
                counts.get_mut(target).into_iter().for_each(|count| *count += 1.0);
            }
            found.worst.offer(candidate(-excess));
            if plan.sample {
                found.sample.offer(candidate(luck * plan.odds(excess)));
            }
        }
        if plan.freeze && found.violated > before {
            if pushed.last() != Some(&(impostor, i)) {
                pushed.push(near.pair);
                pushes.push(0.0);
            }
            pushes.last_mut().into_iter().for_each(|push| *push -= (found.violated - before) as f64);
        }
    }
    found.frozen = plan.freeze.then(|| (plan.shape.scatter(scanner.problem.pairs(), &pushed, &pushes), counts));
    found
}

/// A triplet on its way into the set.
struct Pick {
    target: usize,
    impostor: usize,
    violated: bool,
    /// The number of triplets that it stands for.
    weight: f64,
}

/// Scans under `metric`. The multipliers of the `last` set carry over, and so do its triplets that they rest on.
pub(crate) fn select<'a>(
    scanner: &Scanner<'a>,
    metric: &Metric,
    plan: Plan,
    last: Option<&WorkingSet<'_>>,
    progress: &Progress<'_>,
) -> Result<Selection<'a>, Error> {
    let sweep = scanner.sweep(metric, REACH, progress)?;
    let mut nearest = Nearest::new(scanner.problem.pairs().samples(), NEAREST);
    let reservoir = || Reservoir { capacity: plan.budget, threshold: f64::INFINITY, items: Vec::new() };
    let mut found = Findings {
        hinge: 0.0,
        violated: 0,
        worst: reservoir(),
        sample: reservoir(),
        closest: Vec::new(),
        frozen: None,
    };
    for wave in sweep.waves() {
        let parts = sweep.visit(wave, progress, |near| {
            let closest = near.iter().filter(|near| !plan.freeze && nearest.admits(near)).copied().collect();
            Findings { closest, ..examine(scanner, &sweep, plan, &found, near) }
        })?;
        for part in parts {
            part.closest.iter().for_each(|near| nearest.offer(near));
            found.merge(part);
        }
    }
    let objective = sweep.pull() + scanner.problem.c() * found.hinge + scanner.problem.penalty(metric);
    if !objective.is_finite() {
        return Err(Error::NotFinite);
    }

    let fits = found.violated <= plan.budget as u64 * if plan.freeze { 1 } else { 3 } / 4;
    let is_exact = fits || !plan.sample;
    let free = last.map_or(0, |last| last.triplets.iter().filter(|triplet| triplet.is_free()).count());
    let spare = 2 * free + scanner.targets.len() + 64;
    found.worst.trim(plan.budget.min(((found.violated as f64 * 1.5) as usize).saturating_add(spare)));
    found.sample.trim(plan.budget);
    let pick = |candidate: &Candidate| {
        let odds = plan.odds(candidate.excess);
        let weight = if is_exact { 1.0 } else { (odds / found.sample.threshold.max(f64::MIN_POSITIVE)).max(1.0) };
        Pick { target: candidate.target, impostor: candidate.impostor, violated: candidate.excess > 0.0, weight }
    };
    let mut picks: Vec<Pick> = if is_exact { &found.worst } else { &found.sample }.items.iter().map(pick).collect();
    // Where classes can be told apart, these are the triplets that end on their margins, and a sample misses most.
    for near in nearest.lists.iter().flatten().filter(|_| !fits) {
        picks.extend(sweep.margins(near).map(|(target, z)| Pick {
            target,
            impostor: near.pair.1,
            violated: z > 0.0,
            weight: 1.0,
        }));
    }
    let set = assemble(scanner, metric, plan, picks, found.frozen.filter(|_| !fits), last, progress)?;
    Ok(Selection { objective, fits, set: WorkingSet { violated: found.violated, ..set } })
}

fn assemble<'a>(
    scanner: &Scanner<'a>,
    metric: &Metric,
    plan: Plan,
    mut picks: Vec<Pick>,
    frozen: Option<(DMatrix<f64>, Vec<f64>)>,
    last: Option<&WorkingSet<'_>>,
    progress: &Progress<'_>,
) -> Result<WorkingSet<'a>, Error> {
    let (problem, c, shape) = (scanner.problem, scanner.problem.c(), plan.shape);
    let mut multipliers = HashMap::new();
    if let Some(last) = last {
        let distances = last.distances(metric, progress)?;
        for triplet in last.triplets.iter().filter(|triplet| triplet.alpha > 0.0 || (plan.hoard && frozen.is_none())) {
            let (target, (a, b)) = (triplet.target, last.pairs[triplet.impostor]);
            let impostor = if a == scanner.targets[target].0 { b } else { a };
            let excess = excess(triplet.violation(&distances), distances[target]);
            multipliers.insert((target, impostor), triplet.alpha.min(c));
            // Rounding could give a triplet on its very margin another sign than it had in the frozen sum.
            // Those are the first that the scan picks anyway.
            if (triplet.is_free() || excess <= 0.0 || !plan.sample || plan.hoard)
                && (frozen.is_none() || excess.abs() > 1e-8)
            {
                picks.push(Pick { target, impostor, violated: excess > 0.0, weight: 1.0 });
            }
        }
    }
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
        let is_thawed = frozen.is_some() && pick.violated;
        let (low, high, rest) = if is_thawed { (c - span, c, c) } else { (0.0, span, 0.0) };
        let alpha = multipliers.get(&(pick.target, pick.impostor)).copied().unwrap_or(rest);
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
        let sum = (sum + shape.sum(problem.pairs(), &set.pairs, &counts, progress)?) * c;
        set.frozen = Some(Frozen { sum, constant: c * counts[..set.targets].iter().sum::<f64>() });
    }
    Ok(set)
}
