//! How large a working set is, and which triplets it takes, from round to round.
//!
//! A set is of one of three kinds:
//!
//! - **Exact.** It holds the most violated triplets, each standing for itself. If they all fit, its optimum is soon
//!   the problem's.
//! - **Sampled.** Too many are violated, so it holds a random sample of them, weighted to stand for the rest.
//! - **Frozen.** The classes overlap so much that the violated triplets never will fit. Their loss is linear in M while
//!   they stay violated, so they are summed into one matrix. The sample then only estimates which cross their margins.

use crate::working_set::{Shape, Triplet, WorkingSet};

/// The most triplets that a scan picks, which bounds the memory.
const MAX_BUDGET: usize = 1 << 20;
/// The first budget is so many triplets for each target, and so many more.
const FIRST_BUDGET: (usize, usize) = (4, 256);
/// Past this budget, counted likewise, holding all violated triplets costs more than freezing them.
const FREEZING_BUDGET: (usize, usize) = (16, 4096);
/// A set of this size no longer keeps inactive triplets, and a budget of this size freezes however many the targets.
const LARGE: usize = MAX_BUDGET / 4;
/// The factor by which the budget grows when a set was too small, and when it was too small to give a proof.
const GROWTH: usize = 2;
const GROWTH_FOR_PROOF: usize = 3;
/// Classes overlap when the multipliers at their upper bound outnumber those between their bounds by this factor.
const OVERLAP: usize = 3;
/// A satisfied triplet this far from its margin is half as likely to be drawn as one on it.
const HALF_CHANCE_DISTANCE: f64 = 0.05;

/// What the next scan is to pick.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Policy {
    pub(crate) shape: Shape,
    /// The most triplets to pick, beside those kept from the last set.
    pub(crate) budget: usize,
    /// Whether a sample stands in for violated triplets that do not fit. If not, the set takes the most violated, and
    /// keeps every triplet that has a multiplier.
    pub(crate) samples: bool,
    /// Whether violated triplets that do not fit are frozen.
    pub(crate) freezes: bool,
    /// Whether the last set's triplets stay even when their multipliers are zero.
    pub(crate) keeps_inactive: bool,
    /// Each round draws a fresh sample.
    pub(crate) seed: u64,
    freezing_budget: usize,
}

/// What a round showed about its working set.
pub(crate) struct Review {
    /// The set held all violated triplets.
    pub(crate) held_all_violated: bool,
    /// The set was picked with no earlier one to go by, so its overflowing says little.
    pub(crate) is_first: bool,
    /// The round before predicted its objective well, so the metric is near its end.
    pub(crate) is_settling: bool,
    /// It was solved to the tolerance, but its multipliers prove nothing, as some stand for several triplets.
    pub(crate) lacks_proof: bool,
    /// The method can still work on a sample.
    pub(crate) takes_samples: bool,
    /// The metric may be swinging between minima that each look good without the triplets that the other dropped.
    pub(crate) may_cycle: bool,
}

impl Policy {
    /// The policy of the first round, for a problem with so many target pairs.
    pub(crate) fn new(shape: Shape, targets: usize) -> Self {
        let triplets = |(per_target, more): (usize, usize)| per_target * targets + more;
        Self {
            shape,
            budget: triplets(FIRST_BUDGET).min(MAX_BUDGET),
            samples: true,
            freezes: false,
            keeps_inactive: false,
            seed: 0,
            freezing_budget: triplets(FREEZING_BUDGET).min(LARGE),
        }
    }

    pub(crate) fn start_round(&mut self, takes_samples: bool) {
        self.seed += 1;
        self.samples = takes_samples;
    }

    /// Lets later sets be larger.
    pub(crate) fn grow(&mut self) {
        self.grow_by(GROWTH);
    }

    fn grow_by(&mut self, factor: usize) {
        self.budget = (self.budget * factor).min(MAX_BUDGET);
    }

    /// Decides the kind and size of the next set, from one that has just been solved.
    pub(crate) fn adapt(&mut self, solved: &WorkingSet<'_>, review: &Review) {
        if review.lacks_proof {
            self.grow_by(GROWTH_FOR_PROOF);
        }
        // Where classes do not overlap they are coming apart, and the violated triplets will soon fit.
        let count = |test: fn(&Triplet) -> bool| solved.triplets.iter().filter(|triplet| test(triplet)).count();
        let classes_overlap = count(|triplet| triplet.alpha >= triplet.high) > OVERLAP * count(Triplet::is_free);
        let will_never_fit =
            self.freezes || (classes_overlap && review.is_settling) || self.budget >= self.freezing_budget;
        self.freezes = !review.held_all_violated && review.takes_samples && will_never_fit;
        if !review.held_all_violated && !self.freezes && !review.is_first {
            self.grow();
        }
        self.keeps_inactive = review.may_cycle && solved.frozen.is_none() && solved.triplets.len() < LARGE;
    }

    /// Whether so many violated triplets fit the budget, with room for their neighbours.
    pub(crate) fn fits(&self, violated: u64) -> bool {
        // A frozen set does its work well, and is given up only when an exact one is much smaller.
        let quarters = if self.freezes { 1 } else { 3 };
        violated <= self.budget as u64 * quarters / 4
    }

    /// The odds against drawing a triplet. Away from the margin satisfied ones grow in number and matter less, and
    /// frozen ones matter less on both sides.
    pub(crate) fn odds_against(&self, relative_violation: f64) -> f64 {
        let satisfied = 1.0 + (relative_violation.min(0.0) / HALF_CHANCE_DISTANCE).powi(2);
        satisfied * if self.freezes { relative_violation.abs() } else { 1.0 }
    }
}
