//! Scores and tests for numbers that were predicted.

use dtw_lmnn_core::{Labels, stats};
use statrs::distribution::{ContinuousCDF, StudentsT};

/// Spearman's correlation, in which ties share their rank; 0 if either side never varies.
pub fn spearman(a: &[f64], b: &[f64]) -> f64 {
    let ranks = |values: &[f64]| {
        let mut sorted = values.to_vec();
        sorted.sort_by(f64::total_cmp);
        // Twice the rank, less its mean.
        let rank = |value: &f64| {
            sorted.partition_point(|other| other < value) + sorted.partition_point(|other| other <= value)
        };
        Vec::from_iter(values.iter().map(|value| rank(value) as f64 - values.len() as f64))
    };
    let [a, b] = [a, b].map(ranks);
    let product = |a: &[f64], b: &[f64]| stats::sum_of([a, b], |[a, b]| a * b);
    product(&a, &b) / (product(&a, &a) * product(&b, &b)).sqrt().max(1.0)
}

/// How many standard errors a 95% interval reaches to each side, with so many degrees of freedom.
pub fn t_reach(freedom: usize) -> f64 {
    StudentsT::new(0.0, 1.0, freedom as f64).map_or(f64::INFINITY, |t| t.inverse_cdf(0.975))
}

/// A mean over samples, whose error allows for a group's samples being alike.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct GroupedMean {
    /// The mean.
    pub mean: f64,
    error: f64,
    freedom: usize,
}

impl GroupedMean {
    /// Of `values`, each of which is in one of the `groups`.
    pub fn new(values: &[f64], groups: &Labels) -> Self {
        let (mean, members) = (stats::mean(values.iter().copied()).unwrap_or(0.0), groups.members());
        let excess = |own: &Vec<usize>| own.iter().filter_map(|&at| Some(values.get(at)? - mean)).sum::<f64>();
        let freedom = members.len().saturating_sub(1);
        let spread = members.iter().map(excess).fold(0.0, f64::hypot) * (members.len() as f64 / freedom as f64).sqrt();
        Self { mean, error: spread / values.len() as f64, freedom }
    }

    /// A 95% interval; `None` with a single group.
    pub fn interval(&self) -> Option<[f64; 2]> {
        (self.freedom > 0).then(|| [-1.0, 1.0].map(|side| self.mean + side * t_reach(self.freedom) * self.error))
    }

    /// The probability of so large a mean, if the true one is 0. Values that were `cross_validated` have helped to make
    /// each other, which doubles the variance.
    pub fn p_value(&self, cross_validated: bool) -> f64 {
        let t = self.mean / self.error / if cross_validated { 2.0_f64.sqrt() } else { 1.0 };
        StudentsT::new(0.0, 1.0, self.freedom as f64)
            .ok()
            .filter(|_| !t.is_nan())
            .map_or(1.0, |own| own.sf(t.clamp(-1e9, 1e9)))
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    #[test]
    fn ranks_and_means_are_those_worked_by_hand() {
        assert_abs_diff_eq!(spearman(&[1.0, 2.0, 2.0, 9.0], &[1.0, 3.0, 2.0, 4.0]), 0.9_f64.sqrt(), epsilon = 1e-12);
        assert_eq!(spearman(&[1.0, 2.0], &[5.0, 5.0]), 0.0);
        // Three people, with means of 1, 2 and 3: the standard error is 1 / √3.
        let mean = GroupedMean::new(&[0.0, 2.0, 2.0, 2.0, 1.0, 5.0], &Labels::new([0, 0, 1, 1, 2, 2]));
        assert_abs_diff_eq!(mean.interval().unwrap()[1], 2.0 + 4.302_653 / 3.0_f64.sqrt(), epsilon = 1e-4);
        assert_abs_diff_eq!(mean.p_value(false), 0.037_09, epsilon = 1e-4);
    }
}
