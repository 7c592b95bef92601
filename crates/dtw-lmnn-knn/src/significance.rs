use statrs::function::beta::checked_beta_reg;

use crate::{Error, error::check_count};

/// A two-sided paired t-test of two methods' scores on the same splits.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct PairedTest {
    /// The plain p-value. Splits share training samples, so it is too small, and more so with repeats.
    pub p_value: f64,
    /// The p-value with Nadeau and Bengio's correction for that overlap.
    pub p_value_corrected: f64,
}

impl PairedTest {
    /// Tests whether `a` and `b` differ. `test_over_train` is the size of a test set over that of its training set.
    /// Identical scores, or a single pair, give 1.
    ///
    /// # Errors
    /// If the lengths differ, a value is not finite, or the ratio is negative.
    pub fn new(a: &[f64], b: &[f64], test_over_train: f64) -> Result<Self, Error> {
        check_count("scores", a.len(), b.len())?;
        let differences: Vec<f64> = a.iter().zip(b).map(|(a, b)| a - b).collect();
        let n = differences.len() as f64;
        let mean = differences.iter().sum::<f64>() / n;
        if n < 2.0 || mean == 0.0 {
            return Ok(Self { p_value: 1.0, p_value_corrected: 1.0 });
        }
        let variance = differences.iter().map(|difference| (difference - mean).powi(2)).sum::<f64>() / (n - 1.0);
        let p_value = |inflation: f64| {
            let t_squared = mean * mean / (variance * inflation);
            incomplete_beta((n - 1.0) / 2.0, 0.5, (n - 1.0) / (n - 1.0 + t_squared))
        };
        Ok(Self { p_value: p_value(1.0 / n)?, p_value_corrected: p_value(1.0 / n + test_over_train)? })
    }
}

/// The probability of at least `right` correct answers in `trials`, when each is correct with probability `guess`.
///
/// # Errors
/// If `right` exceeds `trials`, or `guess` is not a probability.
pub fn chance(right: u64, trials: u64, guess: f64) -> Result<f64, Error> {
    match trials.checked_sub(right) {
        None => Err(Error::Input(format!("{right} right answers are more than the {trials} trials"))),
        Some(_) if right == 0 => Ok(1.0),
        Some(wrong) => incomplete_beta(right as f64, wrong as f64 + 1.0, guess),
    }
}

/// The area under the ROC curve: how often a positive sample scores above a negative one, with ties as half.
/// Each sample is its score, and whether it is positive. `None` unless there are both kinds.
pub fn area_under_curve(samples: &[(f64, bool)]) -> Option<f64> {
    let mut samples = samples.to_vec();
    samples.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (mut positives, mut negatives, mut wins) = (0.0, 0.0, 0.0);
    for tied in samples.chunk_by(|a, b| a.0 == b.0) {
        let positive = tied.iter().filter(|sample| sample.1).count() as f64;
        let negative = tied.len() as f64 - positive;
        wins += positive * (negatives + negative / 2.0);
        (positives, negatives) = (positives + positive, negatives + negative);
    }
    (positives * negatives > 0.0).then(|| wins / (positives * negatives))
}

pub(crate) fn incomplete_beta(a: f64, b: f64, x: f64) -> Result<f64, Error> {
    checked_beta_reg(a, b, x).map_err(|_| Error::Input("a score or a probability is out of range".into()))
}
