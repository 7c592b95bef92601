//! How far an accuracy can be trusted.

use std::f64::consts::FRAC_2_PI;

use dtw_lmnn_core::Labels;

use crate::{Error, check_count, shuffle::class_counts, significance::at_least};

/// A 95% interval for an accuracy. `right` holds, for each tested sample, the share of its answers that were right.
///
/// A subject's samples tend to be right or wrong together, so they count as fewer independent ones. The interval is
/// Clopper and Pearson's for that smaller number. Where each group has a single class, a group counts as one sample.
///
/// # Errors
/// Unless there are samples, each with a share from 0 to 1, a label and, if there are groups, a group.
pub fn accuracy_interval(right: &[f64], labels: &Labels, groups: Option<&Labels>) -> Result<[f64; 2], Error> {
    let [hits, misses] = independent_answers(right, labels, groups)?;
    Ok([lower_bound(hits, misses)?, 1.0 - lower_bound(misses, hits)?])
}

/// The probability of so high an accuracy, if answers are right only as often as the commonest class occurs. Samples
/// count as they do for [`accuracy_interval`].
///
/// If the samples were `cross_validated`, two that happen to be alike each help to get the other right. That doubles
/// the variance of their scores, and adds 2/π to that of their answers, so they count for that much less.
pub fn accuracy_p_value(
    right: &[f64],
    labels: &Labels,
    groups: Option<&Labels>,
    cross_validated: bool,
) -> Result<f64, Error> {
    let variance = if cross_validated { 1.0 + FRAC_2_PI } else { 1.0 };
    let [hits, misses] = independent_answers(right, labels, groups)?.map(|count| count / variance);
    at_least(hits, misses, labels.members().iter().map(Vec::len).max().unwrap_or(0) as f64 / labels.len() as f64)
}

/// How many independent right and wrong answers these are worth.
fn independent_answers(right: &[f64], labels: &Labels, groups: Option<&Labels>) -> Result<[f64; 2], Error> {
    check_count("labels", right.len(), labels.len())?;
    check_count("groups", right.len(), groups.map_or(right.len(), Labels::len))?;
    if right.is_empty() || !right.iter().all(|share| (0.0..=1.0).contains(share)) {
        return Err(Error::Input("an accuracy needs samples, each with a share of right answers".into()));
    }
    let count = right.len() as f64;
    let accuracy = right.iter().sum::<f64>() / count;
    let independent = groups.map_or(count, |groups| {
        let members = groups.members();
        // The size of the group that a sample is in, on average.
        let size = members.iter().map(|members| (members.len() as f64).powi(2)).sum::<f64>() / count;
        let agreement = correlation(right, accuracy, &members, size).max(class_told_by_group(labels, groups));
        count / (1.0 + (size - 1.0) * agreement)
    });
    Ok([accuracy * independent, (1.0 - accuracy) * independent])
}

/// How far a sample's group tells its class, from 0 to 1: Goodman and Kruskal's tau. A classifier that only knows
/// people makes the answers within a group agree by this much.
fn class_told_by_group(labels: &Labels, groups: &Labels) -> f64 {
    let impurity = |counts: Vec<usize>| {
        let total = counts.iter().sum::<usize>() as f64;
        total - counts.iter().map(|&count| (count as f64).powi(2)).sum::<f64>() / total
    };
    let within: f64 = class_counts(labels, groups).into_iter().map(|own| impurity(own.into_values().collect())).sum();
    if within == 0.0 { 1.0 } else { 1.0 - within / impurity(labels.members().iter().map(Vec::len).collect()) }
}

/// How much the answers within a group agree, from 0 to 1.
///
/// A few groups can all be right by luck, and so show no sign of it. So it is averaged with one more group, whose
/// answers all agree.
fn correlation(right: &[f64], accuracy: f64, members: &[Vec<usize>], size: f64) -> f64 {
    let groups = members.len() as f64;
    let excess = |members: &Vec<usize>| members.iter().map(|&at| right[at] - accuracy).sum::<f64>().powi(2);
    let seen = members.iter().map(excess).sum::<f64>() * groups / (groups - 1.0);
    let if_independent = right.len() as f64 * accuracy * (1.0 - accuracy);
    let estimate = (seen / if_independent - 1.0) / (size - 1.0);
    (if estimate > 0.0 { estimate.min(1.0) * (groups - 1.0) + 1.0 } else { 1.0 }) / groups
}

/// The accuracy under which so many hits or more come up 2.5% of the time, by bisection.
fn lower_bound(hits: f64, misses: f64) -> Result<f64, Error> {
    let (mut low, mut high) = (0.0, 1.0);
    while hits > 0.0 && high - low > 1e-9 {
        let middle = (low + high) / 2.0;
        *(if at_least(hits, misses, middle)? < 0.025 { &mut low } else { &mut high }) = middle;
    }
    Ok(low)
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    fn interval(is_right: impl Fn(usize) -> bool, group: Option<fn(usize) -> usize>) -> [f64; 2] {
        let right: Vec<f64> = (0..100).map(|at| f64::from(is_right(at))).collect();
        let groups = group.map(|group| Labels::new((0..100).map(group)));
        accuracy_interval(&right, &Labels::new((0..100).map(|at| at % 2)), groups.as_ref()).unwrap()
    }

    #[test]
    fn without_groups_it_is_clopper_and_pearsons() {
        assert_abs_diff_eq!(interval(|at| at < 80, None)[..], [0.708_157, 0.873_344], epsilon = 1e-5);
        assert_abs_diff_eq!(interval(|_| true, None)[..], [0.025_f64.powf(0.01), 1.0], epsilon = 1e-6);
        assert_eq!(interval(|_| false, None)[0], 0.0);
    }

    #[test]
    fn subjects_that_are_right_or_wrong_as_a_whole_count_once() {
        let eight_of_ten = [0.443_905, 0.974_789];
        assert_abs_diff_eq!(interval(|at| at < 80, Some(|at| at / 10))[..], eight_of_ten, epsilon = 1e-5);
        // These groups have one class each.
        assert_abs_diff_eq!(interval(|at| at < 80, Some(|at| at % 10))[..], eight_of_ten, epsilon = 1e-5);
        let spread_evenly = interval(|at| at % 10 < 8, Some(|at| at / 10))[0];
        assert!((0.6..0.7).contains(&spread_evenly), "{spread_evenly}");
    }

    #[test]
    fn one_subject_with_both_classes_leaves_the_subject_as_the_unit() {
        let (groups, right) = (Labels::new((0..100).map(|at| at / 10)), [[1.0; 80].as_slice(), &[0.0; 20]].concat());
        let p_value = |odd_one: usize, cross_validated| {
            let labels = Labels::new((0..100).map(|at| (at / 10 + usize::from(at == odd_one)) % 2));
            accuracy_p_value(&right, &labels, Some(&groups), cross_validated).unwrap()
        };
        assert_abs_diff_eq!(p_value(100, false), 56.0 / 1024.0, epsilon = 1e-9);
        assert_abs_diff_eq!(p_value(0, false), 56.0 / 1024.0, epsilon = 0.01);
        assert!(p_value(100, true) > 0.1);
    }

    #[test]
    fn the_area_counts_ties_as_half() {
        let samples = [(0.1, false), (0.5, false), (0.5, true), (0.9, true)];
        assert_eq!([&samples[..], &samples[..2]].map(crate::area_under_curve), [Some(0.875), None]);
    }
}
