//! Times, as a table's clock column gives them.

/// Seconds on a scale that keeps the order of `2024-05-01T10:00:01.5Z`, `2024/05/01` or `10:00:01.5`; NaN for other text.
/// Every month has 31 days and zones are ignored, so only differences within a day are true.
pub(super) fn seconds(text: &str) -> f64 {
    let parts: Vec<&str> = text.trim_end_matches('Z').split(['-', '/', 'T', ' ', ':', '+']).collect();
    let units: &[f64] = match parts[..] {
        [year, _, _, ..] if year.len() == 4 => &[0.0, 12.0, 31.0, 24.0, 60.0, 60.0],
        [_, _, _] if text.contains(':') => &[0.0, 60.0, 60.0],
        _ => return f64::NAN,
    };
    let part = |at: usize| parts.get(at).map_or(0.0, |part| part.parse().unwrap_or(f64::NAN));
    units.iter().enumerate().fold(0.0, |total, (at, unit)| total * unit + part(at))
}

/// The rate of evenly spaced times whose unit is `unit` seconds. Times of no stated unit are taken for seconds only if
/// their steps are below 1: larger steps may as well be milliseconds or frames.
pub(super) fn rate(times: &[f64], unit: Option<f64>) -> Option<f64> {
    let steps = times.len().checked_sub(1).filter(|&steps| steps > 0)? as f64;
    let step = (times.last()? - times[0]) / steps;
    let is_even = times.windows(2).all(|pair| (pair[1] - pair[0] - step).abs() < step / 2.0);
    let seconds = step * unit.or((step < 1.0).then_some(1.0)).filter(|_| is_even)?;
    // Times are often rounded to the millisecond, which must not give each file a rate of its own.
    let whole = seconds.recip().round();
    let is_whole = (whole.recip() - seconds).abs() * steps <= 6e-4_f64.min(seconds / 4.0);
    Some(if is_whole { whole } else { seconds.recip() })
}
