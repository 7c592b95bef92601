//! Which multipliers the ascent visits, and in what order.
//!
//! Most end at 0 or c, far from their margins. So a pass measures the whole pool once, and then sweeps over only the
//! *active* triplets: those whose multipliers may still move.

use fearless_simd::{Level, dispatch, prelude::*};

use super::dual::Dual;
use super::pool::{Pool, Triplet};
use crate::select::draw;
use crate::{Error, Tracker};

/// The passes after which the ascent counts as stuck, and the most sweeps in one pass.
const MAX_PASSES: usize = 30;
const MAX_SWEEPS: usize = 10;
/// A pass ends when the typical violation that moves a multiplier has fallen to this share.
const ENOUGH: f32 = 0.03;
/// The order is random, but for runs of so many triplets. Neighbours share rows, which then stay in the cache.
const RUN: usize = 48;
/// Stands in the list of active triplets for one that has left it.
const SETTLED: usize = usize::MAX;

/// Whether the gap on the pool came within `goal`.
pub(super) fn ascend(
    dual: &mut Dual,
    pool: &mut Pool<'_>,
    goal: f64,
    tracker: &mut Tracker<'_>,
) -> Result<bool, Error> {
    let level = Level::new();
    for _ in 0..MAX_PASSES {
        let distances = dispatch!(level, simd => distances(simd, dual, pool));
        let (gap, first_unrest) = measure(dual, pool, &distances);
        if gap <= goal || !gap.is_finite() || tracker.limit().is_some() {
            return Ok(gap <= goal);
        }
        let may_move = |t: &Triplet| !is_settled(t.share, violation(t, &distances), first_unrest);
        let mut active: Vec<usize> = (0..pool.triplets.len()).filter(|&at| may_move(&pool.triplets[at])).collect();
        let mut unrest = first_unrest;
        for count in 0..MAX_SWEEPS {
            tracker.poll()?;
            let seed = (tracker.iterations() * MAX_SWEEPS + count) as u64;
            unrest = dispatch!(level, simd => sweep(simd, dual, pool, &mut active, unrest, seed));
            dual.move_level();
            if unrest < ENOUGH * first_unrest {
                break;
            }
        }
        tracker.step()?;
    }
    Ok(false)
}

/// The typical violation of the triplets whose multipliers want to move: about how far margins will still shift.
#[derive(Default)]
struct Unrest {
    sum: f32,
    count: usize,
}

impl Unrest {
    #[inline(always)]
    fn add(&mut self, violation: f32, wants_to_move: bool) {
        self.sum += if wants_to_move { violation * violation } else { 0.0 };
        self.count += usize::from(wants_to_move);
    }

    fn typical(&self) -> f32 {
        (self.sum / self.count.max(1) as f32).sqrt()
    }
}

/// Whether a multiplier is at a bound, and its violation holds it there by more than the `unrest`.
#[inline(always)]
fn is_settled(share: f32, violation: f32, unrest: f32) -> bool {
    ((share == 0.0) & (violation < -unrest)) | ((share == 1.0) & (violation > unrest))
}

fn violation(triplet: &Triplet, distances: &[f32]) -> f32 {
    1.0 + distances[triplet.target as usize] - distances[triplet.impostor as usize]
}

#[inline(always)]
fn distances<S: Simd>(simd: S, dual: &Dual, pool: &Pool<'_>) -> Vec<f32> {
    let mut distances = Vec::with_capacity(pool.pairs.len());
    for row in 0..pool.pairs.len() as u32 {
        distances.push(dual.distance(simd, pool.squares.row(row)));
    }
    distances
}

/// The gap on the pool, and the unrest.
fn measure(dual: &Dual, pool: &Pool<'_>, distances: &[f32]) -> (f64, f32) {
    let (mut hinge, mut slack, mut unrest) = (0.0, 0.0, Unrest::default());
    for triplet in &pool.triplets {
        // The objective has the hinge `max(0, z)` where the dual has `share · z`.
        let z = violation(triplet, distances);
        let difference = z.max(0.0) - triplet.share * z;
        hinge += f64::from(z.max(0.0));
        slack += f64::from(difference);
        unrest.add(z, difference > 0.0);
    }
    let pull: f64 = distances[..pool.scanner.targets.len()].iter().map(|&distance| f64::from(distance)).sum();
    let (c, (shrinkage, lag)) = (pool.scanner.problem.c(), dual.shrinkage_and_lag());
    ((c * slack + lag) / (pull + c * hinge + shrinkage).max(1.0), unrest.typical())
}

/// Steps each active multiplier once, drops those that have settled, and gives the new unrest.
#[inline(always)]
fn sweep<S: Simd>(
    simd: S,
    dual: &mut Dual,
    pool: &mut Pool<'_>,
    active: &mut Vec<usize>,
    before: f32,
    seed: u64,
) -> f32 {
    let mut runs: Vec<&mut [usize]> = active.chunks_mut(RUN).collect();
    for at in 1..runs.len() {
        runs.swap(at, (draw((at, 0), seed) * (at + 1) as f64).ceil() as usize - 1);
    }
    let mut unrest = Unrest::default();
    for at in runs.into_iter().flatten() {
        let Triplet { target, impostor, share } = &mut pool.triplets[*at];
        let old = *share;
        let violation = dual.step(simd, pool.squares.row(*target), pool.squares.row(*impostor), share);
        unrest.add(violation, *share != old);
        *at = if is_settled(*share, violation, before) { SETTLED } else { *at };
    }
    active.retain(|&at| at != SETTLED);
    unrest.typical()
}
