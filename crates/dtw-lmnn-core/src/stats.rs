//! Means, medians and sums.

/// `None` if there are no values.
pub fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then_some(sum / count)
}

/// The middle value, or the greater of the middle two; `None` if there are none.
pub fn median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<f64> = values.into_iter().collect();
    let middle = values.len().checked_sub(1)?.div_ceil(2);
    Some(*values.select_nth_unstable_by(middle, f64::total_cmp).1)
}

/// The largest absolute value.
pub fn magnitude(values: &[f64]) -> f64 {
    // The bits of positive numbers order as they do, and integers are compared many at a time.
    f64::from_bits(values.iter().map(|value| value.abs().to_bits()).max().unwrap_or(0))
}

/// The mean and the standard deviation of values of any size.
pub fn mean_and_deviation(values: &[f64]) -> (f64, f64) {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    // Squares are taken in units of the largest value, so that they neither overflow nor vanish.
    let unit = magnitude(values).max(f64::MIN_POSITIVE);
    (mean, unit * (values.iter().map(|value| ((value - mean) / unit).powi(2)).sum::<f64>() / count).sqrt())
}

/// The sum of `f` over the places of some slices of one length, in four running sums so that it vectorises.
#[inline(always)]
pub fn sum_of<const N: usize>(slices: [&[f64]; N], f: impl Fn([f64; N]) -> f64) -> f64 {
    let len = slices.iter().fold(usize::MAX, |len, slice| len.min(slice.len()));
    let (fours, mut sums) = (slices.map(|slice| &slice.as_chunks::<4>().0[..len / 4]), [0.0; 4]);
    for at in 0..len / 4 {
        let fours = fours.map(|fours| fours[at]);
        sums = std::array::from_fn(|lane| sums[lane] + f(fours.map(|four| four[lane])));
    }
    (len / 4 * 4..len).fold(sums.iter().sum(), |sum, at| sum + f(slices.map(|slice| slice[at])))
}
