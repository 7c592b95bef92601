//! Temperature scaling: the one divisor of a classifier's scores that makes their softmax a probability.

use crate::predict::softmax;

/// The temperature is sought from this share of the scores' spread up to its inverse.
const COLDEST: f64 = 1e-4;
/// Halvings of that range, which leave it within a thousandth.
const HALVINGS: usize = 14;

/// What a classifier made of a sample that it was not fitted on.
#[derive(Debug, Clone)]
pub(crate) struct HeldOutScores {
    pub(crate) scores: Vec<f64>,
    /// The true class's place among them.
    pub(crate) truth: usize,
}

/// The temperature of least cross-entropy; `None` if no sample had finite scores that differ.
///
/// As in Platt's scaling, n samples are taken to be right with probability (n + 1) / (n + 2). Otherwise a few samples
/// without a mistake would make every answer certain.
pub(crate) fn fit_temperature(held_out: &[HeldOutScores]) -> Option<f64> {
    let is_usable = |one: &&HeldOutScores| one.scores.len() > 1 && one.scores.iter().all(|score| score.is_finite());
    let usable: Vec<&HeldOutScores> = held_out.iter().filter(is_usable).collect();
    let differences = usable.iter().flat_map(|one| one.scores.iter().map(|score| (score - one.scores[0]).abs()));
    let spread = differences.reduce(f64::max).filter(|spread| (spread * COLDEST).is_normal())?;

    let doubt = 1.0 / (usable.len() + 2) as f64;
    let true_score = |one: &&HeldOutScores| {
        let own = one.scores[one.truth];
        let others = (one.scores.iter().sum::<f64>() - own) / (one.scores.len() - 1) as f64;
        (1.0 - doubt) * own + doubt * others
    };
    let observed: f64 = usable.iter().map(true_score).sum();
    // The cross-entropy is least where the softmax expects the true classes to score what they did.
    let expected = |temperature: f64| -> f64 {
        let terms = usable.iter().flat_map(|one| softmax(&one.scores, temperature).into_iter().zip(&one.scores));
        terms.map(|(probability, score)| probability * score).sum()
    };
    let (mut cold, mut hot) = (COLDEST, 1.0 / COLDEST);
    for _ in 0..HALVINGS {
        let middle = (cold * hot).sqrt();
        if expected(middle * spread) > observed { cold = middle } else { hot = middle }
    }
    Some((cold * hot).sqrt() * spread).filter(|temperature| temperature.is_finite())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The confidence in scores that were right and wrong so many times.
    fn confidence(right: usize, wrong: usize, unit: f64) -> f64 {
        let scores = vec![unit, 0.0];
        let sample = |at: usize| HeldOutScores { scores: scores.clone(), truth: usize::from(at >= right) };
        softmax(&scores, fit_temperature(&(0..right + wrong).map(sample).collect::<Vec<_>>()).unwrap())[0]
    }

    #[test]
    fn confidence_is_the_share_that_was_right_in_any_unit() {
        for unit in [1e-9, 1.0, 1e9] {
            assert!((confidence(800, 200, unit) - 0.8).abs() < 2e-3);
        }
    }

    #[test]
    fn a_few_samples_give_no_certainty_and_useless_scores_no_confidence() {
        assert!((confidence(8, 0, 1.0) - 0.9).abs() < 1e-3);
        assert!((confidence(20, 80, 1.0) - 0.5).abs() < 1e-3);
        assert_eq!(fit_temperature(&[]), None);
    }
}
