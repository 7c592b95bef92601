use dtw_lmnn_core::{Labels, stats};
use statrs::function::{beta::checked_beta_reg, erf::erfc};

use crate::{Error, check_count};

/// The most additions that an exact test may take.
const MOST_EXACT_STEPS: f64 = 1e8;

/// A two-sided paired t-test of two methods' scores on the same splits. With few subjects it can be far too sure, so
/// trust it no further than [`sign_flip_test`].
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

/// The probability of so many `right` answers or more, when each is right with probability `guess`. The counts need
/// not be whole.
pub(crate) fn at_least(right: f64, wrong: f64, guess: f64) -> Result<f64, Error> {
    if right == 0.0 { Ok(1.0) } else { incomplete_beta(right, wrong + 1.0, guess) }
}

/// An exact two-sided test of two methods. Each of the `leads` is how many more right answers the first method gave for
/// one subject. The p-value is the share of all choices of their signs whose sum is as far from 0.
///
/// With one answer for each subject, this is McNemar's test. Past some thousands of leads, it is the normal limit.
pub fn sign_flip_test(leads: &[i64]) -> f64 {
    let sizes: Vec<f64> = leads.iter().filter(|&&lead| lead != 0).map(|lead| lead.unsigned_abs() as f64).collect();
    let (total, sum) = (sizes.iter().sum::<f64>(), leads.iter().map(|&lead| lead as f64).sum::<f64>().abs());
    // The sum is as large again if the leads that go against it add up to no more than they do now.
    let against = (total - sum) / 2.0;
    if sizes.len() as f64 * against > MOST_EXACT_STEPS {
        return erfc((sum - 1.0).max(0.0) / (2.0 * sizes.iter().map(|size| size * size).sum::<f64>()).sqrt());
    }
    let mut odds = vec![0.0; against as usize + 1];
    odds[0] = 1.0;
    for size in sizes {
        for at in (0..odds.len()).rev() {
            odds[at] = (odds[at] + at.checked_sub(size as usize).map_or(0.0, |before| odds[before])) / 2.0;
        }
    }
    (2.0 * odds.iter().sum::<f64>()).min(1.0)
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

/// The corners of that curve, from (0, 0) to (1, 1): the share of negative samples that a threshold passes, and of positive.
pub fn roc_curve(samples: &[(f64, bool)]) -> Vec<[f64; 2]> {
    let mut samples = samples.to_vec();
    samples.sort_by(|a, b| b.0.total_cmp(&a.0));
    let totals = [false, true].map(|kind| samples.iter().filter(|one| one.1 == kind).count().max(1) as f64);
    let mut counts = [0.0; 2];
    let corner = |tied: &[(f64, bool)]| {
        tied.iter().for_each(|one| counts[usize::from(one.1)] += 1.0);
        [0, 1].map(|kind| counts[kind] / totals[kind])
    };
    [[0.0; 2]].into_iter().chain(samples.chunk_by(|a, b| a.0 == b.0).map(corner)).collect()
}

/// A 95% interval for the area, by leaving out each of the `groups` in turn, or each of 200 sets of them.
pub fn area_interval(samples: &[(f64, bool)], groups: &Labels) -> Option<[f64; 2]> {
    let (area, turns) = (area_under_curve(samples)?, groups.names().len().min(200));
    let kept = |turn: usize| {
        Vec::from_iter(samples.iter().zip(groups.ids()).filter(|(_, group)| *group % turns != turn).map(|one| *one.0))
    };
    let areas = (0..turns).map(|turn| area_under_curve(&kept(turn))).collect::<Option<Vec<f64>>>()?;
    let error = stats::mean_and_deviation(&areas).1 * (turns as f64 - 1.0).sqrt();
    (error > 0.0).then(|| [-1.0, 1.0].map(|side| (area + side * crate::t_reach(turns - 1) * error).clamp(0.0, 1.0)))
}

fn incomplete_beta(a: f64, b: f64, x: f64) -> Result<f64, Error> {
    checked_beta_reg(a, b, x).map_err(|_| Error::Input("a score or a probability is out of range".into()))
}
