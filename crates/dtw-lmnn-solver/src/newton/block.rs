//! One Newton step: a quadratic program in the multipliers that may move, solved by coordinate ascent.

use fearless_simd::{Level, dispatch};
use nalgebra::DMatrix;

use crate::linalg::{product, scale_rows};
use crate::select::draw;
use crate::working_set::WorkingSet;
use crate::{Error, Tracker};

/// The most pairs in a block. Their kernel takes 64 MB.
const MAX_PAIRS: usize = 4096;
const MAX_SWEEPS: usize = 300;

/// How M responds to a change of G: fully among its kept directions, not at all among its clipped ones, and by a
/// share between the two.
pub(super) struct Curvature {
    /// The clipped directions, as rows.
    pub(super) vectors: DMatrix<f64>,
    /// How far below zero each was.
    pub(super) depths: Vec<f64>,
    pub(super) tie: f64,
}

/// A triplet of the set, and the positions of its two pairs in the block.
#[derive(Clone, Copy)]
pub(super) struct Member {
    at: usize,
    target: usize,
    impostor: usize,
}

pub(super) struct Block {
    pub(super) members: Vec<Member>,
    pub(super) pairs: Vec<usize>,
}

impl Block {
    /// The triplets between their bounds, those that want to leave theirs, and a few that nearly do.
    pub(super) fn choose(set: &WorkingSet<'_>, distances: &[f64]) -> Self {
        let priority = |at: usize| {
            let triplet = &set.triplets[at];
            let z = triplet.violation(distances) / (1.0 + distances[triplet.target]);
            (
                if triplet.is_free() {
                    1e9 + z.abs()
                } else if triplet.alpha <= triplet.low {
                    z
                } else {
                    -z
                },
                at,
            )
        };
        let mut ranked: Vec<(f64, usize)> = (0..set.triplets.len()).map(priority).collect();
        ranked.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        let movable = ranked.partition_point(|&(priority, _)| priority > 0.0);
        let (mut block, mut places) = (Self { members: Vec::new(), pairs: Vec::new() }, vec![None; set.pairs.len()]);
        for &(_, at) in ranked.iter().take((movable as f64 * 1.1) as usize + 16) {
            if block.pairs.len() + 2 > MAX_PAIRS {
                break;
            }
            let [target, impostor] = [set.triplets[at].target, set.triplets[at].impostor].map(|pair| {
                *places[pair].get_or_insert_with(|| {
                    block.pairs.push(pair);
                    block.pairs.len() - 1
                })
            });
            block.members.push(Member { at, target, impostor });
        }
        block
    }

    /// How much each pair's distance falls for a unit of weight on each other, as a matrix and its scale.
    /// It only steers, so single precision is enough.
    fn kernel(
        &self,
        set: &WorkingSet<'_>,
        distances: &[f64],
        curvature: &Curvature,
        damping: f64,
        tracker: &Tracker<'_>,
    ) -> Result<(DMatrix<f32>, f64), Error> {
        const PANEL: usize = 128;
        let (source, count) = (set.problem.pairs(), self.pairs.len());
        let mut kept = DMatrix::zeros(source.features(), count);
        source.gather(&self.pairs.iter().map(|&at| set.pairs[at]).collect::<Vec<_>>(), kept.as_mut_slice());
        let size = kept.amax().max(f64::MIN_POSITIVE);
        kept /= size;
        let clipped = product(&curvature.vectors, &kept, tracker)?;
        kept -= product(&curvature.vectors.transpose(), &clipped, tracker)?;
        // Between eigenvalues x and −y the share is x / (x + y). One x, the mean along these pairs, stands for all.
        let total: f64 = self.pairs.iter().map(|&at| distances[at]).sum();
        let typical = total / (size * size * kept.norm_squared());
        let share = |depth: &f64| (typical / (typical + depth)).max(damping).min(1.0);
        let clipped = scale_rows(&clipped, curvature.depths.iter().map(|depth| share(depth).sqrt()));
        // The level s moves too, and the less the more eigenvalues are clipped.
        let anchor = (curvature.tie + (1.0 - damping) * curvature.depths.len() as f64).sqrt();
        let length = |at: usize| kept.column(at).norm_squared() + damping * clipped.column(at).norm_squared();
        let lengths: Vec<f32> = (0..count).map(|at| (length(at) / anchor) as f32).collect();

        let (kept, clipped, damping) = (kept.cast::<f32>(), clipped.cast::<f32>(), damping as f32);
        let factors = [kept, clipped].map(|factor| (factor.transpose(), factor));
        let mut kernel = DMatrix::zeros(count, count);
        for start in (0..count).step_by(PANEL) {
            tracker.poll()?;
            let columns = start..count.min(start + PANEL);
            let [mut panel, across] = factors
                .each_ref()
                .map(|(rows, factor)| rows.rows_range(start..) * factor.columns_range(columns.clone()));
            let height = count - start;
            for (at, column) in panel.as_mut_slice().chunks_exact_mut(height).enumerate() {
                let length = lengths[start + at];
                for ((k, x), other) in column.iter_mut().zip(&across.as_slice()[at * height..]).zip(&lengths[start..]) {
                    *k = *k * *k + x * (2.0 * *k + damping * x) + length * other;
                }
            }
            kernel.view_range_mut(start.., columns.clone()).copy_from(&panel);
            panel.transpose_to(&mut kernel.view_range_mut(columns, start..));
        }
        Ok((kernel, size * size / (2.0 * set.problem.shrinkage()) * size * size))
    }

    /// The change of each multiplier, found until the violations that call for more have shrunk by `accuracy`.
    pub(super) fn solve(
        mut self,
        set: &WorkingSet<'_>,
        distances: &[f64],
        curvature: &Curvature,
        damping: f64,
        accuracy: f64,
        tracker: &Tracker<'_>,
    ) -> Result<Vec<(usize, f64)>, Error> {
        let (kernel, scale) = self.kernel(set, distances, curvature, damping, tracker)?;
        let (count, level) = (self.pairs.len(), Level::new());
        let column = |at: usize| &kernel.as_slice()[at * count..][..count];
        let mut alphas: Vec<f64> = set.triplets.iter().map(|triplet| triplet.alpha).collect();
        let (mut fallen, mut first) = (vec![0.0f32; count], None);
        for sweep in 0..MAX_SWEEPS {
            tracker.poll()?;
            // A fixed order can be very slow when the kernel has one large eigenvalue, as it does.
            for at in 1..self.members.len() {
                self.members.swap(at, (draw((at, 0), sweep as u64) * (at + 1) as f64).ceil() as usize - 1);
            }
            let mut residual = 0.0;
            for &Member { at, target, impostor } in &self.members {
                let (triplet, pull, push) = (&set.triplets[at], column(target), column(impostor));
                let z =
                    triplet.violation(distances) - scale * (f64::from(fallen[target]) - f64::from(fallen[impostor]));
                let own = f64::from(pull[target]) + f64::from(push[impostor]);
                let bend = scale * (own * (1.0 + 1e-6) - 2.0 * f64::from(pull[impostor])) + f64::MIN_POSITIVE;
                let alpha = (alphas[at] + z / bend).max(triplet.low).min(triplet.high);
                let change = alpha - std::mem::replace(&mut alphas[at], alpha);
                if change != 0.0 {
                    residual += z.abs();
                    dispatch!(level, _ => add_difference(&mut fallen, change as f32, pull, push));
                }
            }
            if residual <= accuracy * *first.get_or_insert(residual) {
                break;
            }
        }
        Ok(self.members.iter().map(|member| (member.at, alphas[member.at] - set.triplets[member.at].alpha)).collect())
    }
}

#[inline(always)]
fn add_difference(sum: &mut [f32], factor: f32, a: &[f32], b: &[f32]) {
    sum.iter_mut().zip(a).zip(b).for_each(|((sum, a), b)| *sum += factor * (a - b));
}
