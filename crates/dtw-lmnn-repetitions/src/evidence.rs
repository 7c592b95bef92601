//! Whether stretches that were picked for being alike are more alike than picking explains.
//!
//! A search through noise finds look-alikes too, above all in one channel. But what lies just before and after them was
//! not picked, and is alike only if the movement truly repeats.

use std::ops::Range;

use dtw_lmnn_core::stats;
use nalgebra::DMatrix;

use crate::Repetition;
use crate::curve::{Frames, centred, steps, stretched};

/// A repetition is compared at so many points at most.
const POINTS: usize = 24;
/// The fewest frames of a repetition. Any two shorter ones can look alike.
const SHORTEST: f64 = 6.0;
/// The share that must be foretold: always, and more with one dimension and with few repetitions. Simulated white and
/// drifting noise stays under it.
const BAR: [f64; 3] = [0.34, 0.3, 2.2];
/// What is smaller than this share of the movement around it is a ripple on that.
const RIPPLE: f64 = 0.3;

/// How well each repetition is foretold by the mean of the others.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Evidence {
    /// Whether that is better than in noise.
    pub(crate) is_enough: bool,
    /// How much movement is foretold in all.
    pub(crate) amount: f64,
    /// The number of repetitions.
    pub(crate) count: usize,
}

impl Evidence {
    pub(crate) fn new(take: &Frames, found: &[Repetition]) -> Self {
        if found.len() < 2 {
            return Self::default();
        }
        let frames = stats::median(found.iter().map(|one| one.movement.len() as f64)).unwrap_or(0.0);
        let [inside, around] =
            [0.0, 1.0 / 3.0].map(|margin| Foretold::new(take, found, POINTS.min(frames as usize), margin));
        let bar = BAR[0] + BAR[1] / inside.dimensions + BAR[2] / (found.len() as f64).powi(3);
        let is_enough = frames >= SHORTEST && inside.share().midpoint(around.share()) >= bar && {
            let wide = Foretold::new(take, found, POINTS, 3.0);
            stats::median(inside.each.iter().zip(wide.each).map(|(own, wide)| own.size / wide.size)) >= Some(RIPPLE)
        };
        // By area alone, rests between repetitions would favour a double; by distance alone, ripples a part.
        let amount = |(own, one): (&Shape, &Repetition)| {
            own.share.max(0.0) * (own.size * one.movement.len() as f64).powf(0.75) * own.distance.powf(0.25)
        };
        Self { is_enough, amount: inside.each.iter().zip(found).map(amount).sum(), count: found.len() }
    }
}

/// One repetition, less its trend.
struct Shape {
    /// The share of its variance that the others foretell.
    share: f64,
    /// Its deviation.
    size: f64,
    /// How far it travels.
    distance: f64,
}

struct Foretold {
    each: Vec<Shape>,
    /// In about how many directions the rest lies.
    dimensions: f64,
}

impl Foretold {
    /// At so many `points`, and with this share of each repetition's length added at both ends.
    fn new(take: &Frames, found: &[Repetition], points: usize, margin: f64) -> Self {
        let shape = |one: &Repetition| {
            let (Range { start, end }, margin) = (one.movement.clone(), (margin * one.movement.len() as f64) as usize);
            let frames =
                Vec::from_iter((start..end + 2 * margin).map(|at| at.saturating_sub(margin).min(take.ncols() - 1)));
            without_trend(stretched(&take.select_columns(&frames), &(0..frames.len()), points))
        };
        let shapes = Vec::from_iter(found.iter().map(shape));
        let sum = shapes.iter().fold(DMatrix::zeros(take.nrows(), points), |sum, one| sum + one);
        let mut scatter = DMatrix::zeros(take.nrows(), take.nrows());
        let judge = |own: &Frames| {
            let (rest, variance) =
                (own - (&sum - own) / (found.len() - 1) as f64, own.norm_squared().max(f64::MIN_POSITIVE));
            scatter += &rest * rest.transpose();
            let distance = steps(own).column_iter().map(|step| step.norm()).sum();
            Shape { share: 1.0 - rest.norm_squared() / variance, size: (variance / points as f64).sqrt(), distance }
        };
        let each = shapes.iter().map(judge).collect();
        Self { each, dimensions: (scatter.trace().powi(2) / scatter.norm_squared()).max(1.0) }
    }

    /// The share that seven in ten reach.
    fn share(&self) -> f64 {
        let mut shares = Vec::from_iter(self.each.iter().map(|one| one.share));
        shares.sort_by(f64::total_cmp);
        shares[3 * (shares.len() - 1) / 10]
    }
}

/// Each channel less its straight line, since a drift is not a repetition.
fn without_trend(all: Frames) -> Frames {
    let (all, time) = (centred(all.clone()), centred(DMatrix::from_fn(1, all.ncols(), |_, at| at as f64)));
    &all - &all * time.transpose() * &time / time.norm_squared().max(1.0)
}
