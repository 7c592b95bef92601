//! Clocks and counters that go back to 0 when they are full, and run on.

/// Counters of 16, 24, 31 and 32 bits, and the seconds of a day. No recording ends just there by chance.
const SURE: [f64; 5] = [65_536.0, 16_777_216.0, 2_147_483_648.0, 4_294_967_296.0, 86_400.0];
/// A byte, a minute and an hour. A recording that starts from 0 may well be just so long.
const POSSIBLE: [f64; 3] = [256.0, 60.0, 3600.0];

/// The modulus that makes a fall from `before` to `after` a rise of a few steps.
pub(crate) fn modulus(before: f64, after: f64, step: f64, may_be_small: bool) -> Option<f64> {
    let small = POSSIBLE.iter().filter(|&&modulus| may_be_small && before < modulus);
    let fits = |&modulus: &f64| {
        let rise = after + modulus - before;
        rise > 0.0 && rise <= (8.0 * step).max(modulus / 1e5).min(modulus / 8.0)
    };
    SURE.iter().chain(small).copied().find(fits)
}

/// Where these stamps wrap, as their first such fall shows.
pub(crate) fn find(stamps: &[f64], is_devices: bool) -> Option<f64> {
    let mut falls = stamps.windows(2).filter(|pair| pair[1] < pair[0]).peekable();
    falls.peek()?;
    let mut rises: Vec<f64> = stamps.windows(2).map(|pair| pair[1] - pair[0]).filter(|&rise| rise > 0.0).collect();
    rises.sort_by(f64::total_cmp);
    // A burst's steps are short, so a long one is the measure.
    let step = *rises.get(rises.len() * 9 / 10)?;
    falls.find_map(|pair| modulus(pair[0], pair[1], step, is_devices || stamps[0] > pair[1] + 2.0 * step))
}

/// Makes wrapped stamps run on.
pub(crate) fn undo(stamps: &mut [f64], modulus: f64) {
    let mut last = f64::NAN;
    for stamp in stamps.iter_mut().filter(|stamp| !stamp.is_nan()) {
        // A late row may fall a little; a long dropout may rise by most of a turn.
        *stamp += if last.is_nan() { 0.0 } else { modulus * ((last - *stamp) / modulus - 0.125).ceil() };
        last = *stamp;
    }
}
