//! The t statistic of each class against the others, at each of N points.

use std::array::from_fn;

use crate::design::Design;

/// A difference below this share of the values is rounding.
const ROUNDING: f64 = 1e-12;

/// Observations less the mean of their block, which takes out what a subject always does. Shuffles do not change them.
pub(crate) struct Residuals<'a, const N: usize> {
    design: &'a Design,
    /// In units of `scale`, so that single precision serves.
    rows: Vec<[f32; N]>,
    scale: f64,
    squares: [f32; N],
}

impl<'a, const N: usize> Residuals<'a, N> {
    /// From the values of each series. `None` if nothing varies within a block.
    pub(crate) fn new(design: &'a Design, values: &[[f64; N]]) -> Option<Self> {
        let mut rows: Vec<[f64; N]> = design.members.iter().map(|members| mean_of(values, members)).collect();
        for block in &design.blocks {
            let mean = mean_of(&rows, block);
            block.iter().for_each(|&at| rows[at] = from_fn(|point| rows[at][point] - mean[point]));
        }
        let largest = |rows: &[[f64; N]]| rows.as_flattened().iter().fold(0.0, |most, value| value.abs().max(most));
        let scale = Some(largest(&rows)).filter(|&scale| scale.is_normal() && scale > ROUNDING * largest(values))?;
        let rows: Vec<[f32; N]> = rows.iter().map(|row| row.map(|value| (value / scale) as f32)).collect();
        let squares = from_fn(|point| rows.iter().map(|row| row[point] * row[point]).sum());
        Some(Self { design, rows, scale, squares })
    }

    /// For each class, the sum of its observations.
    fn sums(&self, labelling: &[usize]) -> Vec<[f32; N]> {
        let mut sums = vec![[0.0; N]; self.design.weights.len()];
        for (row, &class) in self.rows.iter().zip(labelling) {
            sums[class].iter_mut().zip(row).for_each(|(sum, value)| *sum += value);
        }
        sums
    }

    /// The square of t, given a class's sum and weight.
    ///
    /// Few subjects give a poor estimate of each point's variance, so it is averaged with that of the whole curve.
    fn t_squared(&self, sum: &[f32; N], weight: f64) -> [f32; N] {
        if weight <= 0.0 {
            return [0.0; N];
        }
        let freedom = (self.rows.len() - self.design.blocks.len()).saturating_sub(1) as f32;
        let explained = sum.map(|sum| sum * sum / weight as f32);
        let left: [f32; N] = from_fn(|point| (self.squares[point] - explained[point]).max(1e-6));
        let usual = left.iter().sum::<f32>() / N as f32;
        from_fn(|point| explained[point] * freedom * 2.0 / (left[point] + usual))
    }

    /// Under each shuffle, the largest |t| of any class at any point.
    pub(crate) fn largest_by_chance(&self) -> Vec<f64> {
        let largest = |labelling: &Vec<usize>| {
            let classes = self.sums(labelling).into_iter().zip(&self.design.weights);
            let tops = classes.map(|(sum, &weight)| self.t_squared(&sum, weight).into_iter().fold(0.0, f32::max));
            f64::from(tops.fold(0.0, f32::max)).sqrt()
        };
        self.design.labellings[1..].iter().map(largest).collect()
    }

    /// For each class, at each point: how far it lies above the others, and that difference's |t|.
    pub(crate) fn observed(&self) -> Vec<[(f64, f64); N]> {
        let of_class = |(sum, &weight): ([f32; N], &f64)| {
            let (squares, scale) = (self.t_squared(&sum, weight), if weight > 0.0 { self.scale / weight } else { 0.0 });
            from_fn(|point| (f64::from(sum[point]) * scale, f64::from(squares[point]).sqrt()))
        };
        self.sums(&self.design.labellings[0]).into_iter().zip(&self.design.weights).map(of_class).collect()
    }
}

pub(crate) fn mean_of<const N: usize>(rows: &[[f64; N]], chosen: &[usize]) -> [f64; N] {
    from_fn(|point| chosen.iter().map(|&at| rows[at][point]).sum::<f64>() / chosen.len() as f64)
}
