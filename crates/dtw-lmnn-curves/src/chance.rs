//! What the classes' sums might have been, if the classes did not differ.

use dtw_lmnn_core::nalgebra::DMatrix;
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus, seq::SliceRandom};

use crate::layout::Layout;

/// The least p-value is one over this plus 1.
pub(crate) const SHUFFLES: usize = 999;
/// Labels are shuffled if at most one shuffle in this many leaves some two classes apart as they are.
const ENOUGH_SHUFFLES: f64 = 100.0;
/// The most observations that are rotated, which takes time as their cube.
const MOST_ROTATED: usize = 64;

/// Each term is an observation, a class, and the weight with which it is added to that class's sum.
pub(crate) type Terms = Vec<(u32, u32, f32)>;

/// The terms of observations that have these classes.
pub(crate) fn terms(classes: &[usize]) -> Terms {
    (0..).zip(classes).map(|(at, &class)| (at, class as u32, 1.0)).collect()
}

/// [`SHUFFLES`] draws, each of which shuffles the classes within each block.
///
/// A handful of subjects can be shuffled in too few ways for any p-value to be small. Their observations are mixed by
/// random rotations instead (Langsrud 2005). That is exact if they are normal, as a t-test is.
pub(crate) fn draws(layout: &Layout, seed: u64) -> Vec<Terms> {
    let generator = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
    if let Some(nuisance) = &layout.nuisance {
        let draw = |_| {
            let weights = nuisance.removed(layout.design(), Some(generator));
            let of_class = |&class: &usize| {
                Vec::from_iter((0..).zip(&weights.column(class)).map(|(at, &weight)| (at, class as u32, weight as f32)))
            };
            layout.compared.iter().flat_map(of_class).collect()
        };
        return (0..SHUFFLES).map(draw).collect();
    }
    let is_few = layout.members.len() <= MOST_ROTATED && labellings(layout) < ENOUGH_SHUFFLES;
    let axes = is_few.then(|| random_axes(layout, generator));
    let draw = |_| match &axes {
        Some(axes) => rotated(layout, &(random_axes(layout, generator) * axes.transpose())),
        None => shuffled(layout, generator),
    };
    (0..SHUFFLES).map(draw).collect()
}

/// The number of ways to label the observations, apart from renaming the classes.
fn labellings(layout: &Layout) -> f64 {
    let factorial = |count: usize| (1..=count).map(|factor| factor as f64).product::<f64>();
    let of_block = |block: &Vec<usize>| {
        let size = |&class: &usize| block.iter().filter(|&&at| layout.classes[at] == class).count();
        factorial(block.len()) / layout.compared.iter().map(size).map(factorial).product::<f64>()
    };
    layout.blocks.iter().map(of_block).product::<f64>() / factorial(layout.compared.len())
}

fn shuffled(layout: &Layout, generator: &mut Xoshiro256PlusPlus) -> Terms {
    let mut classes = layout.classes.clone();
    for block in &layout.blocks {
        let mut origins = block.clone();
        origins.shuffle(generator);
        block.iter().zip(origins).for_each(|(&at, origin)| classes[at] = layout.classes[origin]);
    }
    terms(&classes)
}

fn rotated(layout: &Layout, rotation: &DMatrix<f64>) -> Terms {
    let term = |at: usize, class: usize| {
        let own = rotation.column(at).into_iter().zip(&layout.classes).filter(|&(_, &own)| own == class);
        (at as u32, class as u32, own.map(|(weight, _)| weight).sum::<f64>() as f32)
    };
    (0..layout.members.len()).flat_map(|at| layout.compared.iter().map(move |&class| term(at, class))).collect()
}

/// Random axes at right angles, for all the ways in which observations can differ from the means of their blocks.
fn random_axes(layout: &Layout, generator: &mut Xoshiro256PlusPlus) -> DMatrix<f64> {
    let mut normal = |_, _| {
        let (radius, angle): (f64, f64) = generator.random();
        (-2.0 * (1.0 - radius).ln()).sqrt() * (std::f64::consts::TAU * angle).cos()
    };
    let count = layout.members.len();
    let mut axes = DMatrix::from_fn(count, count - layout.blocks.len(), &mut normal);
    for column in 0..axes.ncols() {
        let mut axis = axes.column(column).into_owned();
        for block in &layout.blocks {
            let mean = block.iter().map(|&at| axis[at]).sum::<f64>() / block.len() as f64;
            block.iter().for_each(|&at| axis[at] -= mean);
        }
        axes.columns(0, column).column_iter().for_each(|earlier| axis -= earlier * earlier.dot(&axis));
        axes.set_column(column, &axis.normalize());
    }
    axes
}
