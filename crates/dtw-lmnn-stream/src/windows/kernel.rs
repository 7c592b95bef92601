//! Scores windows by kernel ridge on landmarks.
//!
//! A window at the distance r from a landmark is like it by `(1 + r/8)⁻⁸`. That is close to `exp(−r)`, whose long tail
//! suits new subjects, and needs only arithmetic that SIMD has. An output is a weighted sum of these likenesses, so it
//! falls to 0 for a window that is unlike all that was taught.

use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use serde::{Deserialize, Serialize};

pub(crate) const LANES: usize = 16;
/// One value for each of [`LANES`] landmarks.
pub(crate) type Tile = [f32; LANES];
/// The windows that pass over a tile together, so that it is loaded once for them.
const BLOCK: usize = 6;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Landmarks {
    /// What is subtracted from each number of a description, and what it is then multiplied by.
    scaling: Vec<(f32, f32)>,
    /// For each tile, the rows of `(−2y, |y|², 1)`. Its product with `(x, 1, |x|²)` is `|x − y|²`.
    tiles: Vec<Vec<Tile>>,
}

/// A weight for each landmark, in each output: one for each class, and last for "an event is still going on".
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Weights(pub(crate) Vec<Vec<Tile>>);

impl Landmarks {
    /// From descriptions, of which those that do not fill a last tile are left out.
    pub(crate) fn new(scaling: Vec<(f32, f32)>, descriptions: &[&[f32]]) -> Self {
        let tile = |members: &[&[f32]; LANES]| {
            let lanes = members.map(|description| {
                let y = scaled(&scaling, description);
                y.iter().map(|y| -2.0 * y).chain([square(&y), 1.0]).collect::<Vec<f32>>()
            });
            (0..scaling.len() + 2).map(|row| lanes.each_ref().map(|lane| lane[row])).collect()
        };
        Self { tiles: descriptions.as_chunks().0.iter().map(tile).collect(), scaling }
    }

    pub(crate) fn count(&self) -> usize {
        self.tiles.len() * LANES
    }

    /// Each description's likeness to each landmark.
    pub(crate) fn likeness(&self, descriptions: &[impl AsRef<[f32]>]) -> Vec<Vec<Tile>> {
        self.likeness_of_scaled(&Vec::from_iter(descriptions.iter().map(|one| scaled(&self.scaling, one.as_ref()))))
    }

    /// Each landmark's likeness to each.
    pub(crate) fn among_themselves(&self) -> Vec<Vec<Tile>> {
        let landmark =
            |at: usize| self.tiles[at / LANES][..self.scaling.len()].iter().map(|row| -0.5 * row[at % LANES]).collect();
        self.likeness_of_scaled(&Vec::from_iter((0..self.count()).map(landmark)))
    }

    fn likeness_of_scaled(&self, points: &[Vec<f32>]) -> Vec<Vec<Tile>> {
        let mut all = vec![Vec::new(); points.len()];
        for (block, out) in points.chunks(BLOCK).zip(all.chunks_mut(BLOCK)) {
            let mut rows = vec![[0.0; BLOCK]; self.scaling.len() + 2];
            for (at, x) in block.iter().enumerate() {
                rows.iter_mut().zip(x.iter().chain(&[1.0, square(x)])).for_each(|(row, x)| row[at] = *x);
            }
            out.iter_mut().for_each(|out| out.reserve_exact(self.tiles.len()));
            dispatch!(Level::new(), simd => self.compare(simd, &rows, out));
        }
        all
    }

    #[inline(always)]
    fn compare<S: Simd>(&self, simd: S, rows: &[[f32; BLOCK]], out: &mut [Vec<Tile>]) {
        let [zero, one] = [f32x16::splat(simd, 0.0), f32x16::splat(simd, 1.0)];
        for tile in &self.tiles {
            let mut squares = [zero; BLOCK];
            for (y, xs) in tile.iter().zip(rows) {
                let y = f32x16::from_slice(simd, y);
                for at in 0..BLOCK {
                    squares[at] = y.mul_add(f32x16::splat(simd, xs[at]), squares[at]);
                }
            }
            for (square, out) in squares.into_iter().zip(&mut *out) {
                let mut likeness = one / (one + square.max(zero).sqrt() * 0.125);
                for _ in 0..3 {
                    likeness = likeness * likeness;
                }
                out.push(likeness.into());
            }
        }
    }

    pub(crate) fn is_sound(&self, numbers: usize, weights: &Weights, classes: usize) -> bool {
        self.scaling.len() == numbers
            && self.tiles.iter().all(|tile| tile.len() == numbers + 2)
            && weights.0.len() == classes + 1
            && weights.0.iter().all(|output| output.len() == self.tiles.len())
    }
}

fn scaled(scaling: &[(f32, f32)], description: &[f32]) -> Vec<f32> {
    description.iter().zip(scaling).map(|(x, (centre, scale))| (x - centre) * scale).collect()
}

fn square(x: &[f32]) -> f32 {
    x.iter().map(|x| x * x).sum()
}

impl Weights {
    /// The outputs for one window.
    pub(crate) fn apply(&self, likeness: &[Tile]) -> Vec<f32> {
        let mut outputs = Vec::with_capacity(self.0.len());
        dispatch!(Level::new(), simd => {
            for weights in &self.0 {
                let mut sum = f32x16::splat(simd, 0.0);
                for (weight, likeness) in weights.iter().zip(likeness) {
                    sum = f32x16::from_slice(simd, weight).mul_add(f32x16::from_slice(simd, likeness), sum);
                }
                outputs.push(Tile::from(sum).iter().sum());
            }
        });
        outputs
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn likeness_and_outputs_equal_the_plain_formula_on_both_sides_of_a_block() {
        let point = |at: usize| Vec::from_iter((0..5).map(|number| ((at * 5 + number) as f32).powi(2).sin()));
        let (points, queries) =
            (Vec::from_iter((0..2 * LANES).map(point)), Vec::from_iter((50..51 + BLOCK).map(point)));
        let landmarks = Landmarks::new(vec![(0.5, 2.0); 5], &Vec::from_iter(points.iter().map(Vec::as_slice)));
        for (query, row) in queries.iter().zip(landmarks.likeness(&queries)) {
            let distance =
                |point: &Vec<f32>| 2.0 * point.iter().zip(query).map(|(a, b)| (a - b).powi(2)).sum::<f32>().sqrt();
            let plain: Vec<f32> = points.iter().map(|point| (1.0 + distance(point) / 8.0).powi(-8)).collect();
            assert!(row.as_flattened().iter().zip(&plain).all(|(a, b)| (a / b - 1.0).abs() < 1e-4));
            let output = Weights(vec![vec![[3.0; LANES]; 2]]).apply(&row)[0];
            assert!((output / plain.iter().sum::<f32>() - 3.0).abs() < 1e-3);
        }
    }
}
