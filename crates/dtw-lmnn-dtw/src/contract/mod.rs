//! Checks for tests of a [`Distance`], behind the feature `contract`. Each panics at the first fault that it finds.
//!
//! [`check_laws`] holds for any distance. [`check_dtw`] and [`check_extremes`] are for back ends that compute DTW.

mod laws;
pub(crate) mod reference;

use std::ops::ControlFlow;

pub use laws::check_laws;

use crate::{Cost, Coupling, Distance, Dtw, Progress, Signal, distance::pairs_among};

pub(crate) const COUPLINGS: [Coupling; 3] = [Coupling::PerChannel, Coupling::SharedPath, Coupling::Dependent];
pub(crate) const UNWATCHED: Progress<'static> = &|_, _| ControlFlow::Continue(());

pub(crate) fn signal(values: &[f64], channels: usize) -> Signal<'_> {
    Signal::new(values, channels).expect("test series are valid")
}

pub(crate) fn signals(series: &[Vec<f64>], channels: usize) -> Vec<Signal<'_>> {
    series.iter().map(|values| signal(values, channels)).collect()
}

/// Seeded series with values from −2 to 2. `coarse` ones are whole numbers, which any precision adds exactly, and
/// which tie often.
pub(crate) fn noise(lengths: &[usize], channels: usize, coarse: bool) -> Vec<Vec<f64>> {
    let mut state = lengths.iter().sum::<usize>() as u64;
    let mut value = || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        let value = (state >> 11) as f64 / (1_u64 << 51) as f64 - 2.0;
        if coarse { value.round() } else { value }
    };
    lengths.iter().map(|frames| (0..frames * channels).map(|_| value()).collect()).collect()
}

pub(crate) fn pair(distance: &dyn Distance, coupling: Coupling, a: Signal<'_>, b: Signal<'_>) -> Vec<f64> {
    let mut out = vec![f64::NAN; coupling.outputs(a.channels())];
    distance.pair(coupling, a, b, &mut out).expect("a valid pair");
    out
}

pub(crate) fn triangle(distance: &dyn Distance, coupling: Coupling, set: &[Signal<'_>]) -> Vec<f64> {
    let mut out = vec![f64::NAN; pairs_among(set.len()) * coupling.outputs(set[0].channels())];
    distance.triangle(coupling, set, &mut out, UNWATCHED).expect("a valid set");
    out
}

/// The pairs of a triangle, in the order of its output.
pub(crate) fn pairs<'a>(set: &[Signal<'a>]) -> impl Iterator<Item = (Signal<'a>, Signal<'a>)> {
    set.iter().enumerate().flat_map(|(i, &a)| set[..i].iter().map(move |&b| (a, b)))
}

#[track_caller]
pub(crate) fn assert_near(found: &[f64], expected: &[f64], tolerance: f64, case: &dyn std::fmt::Debug) {
    let near = found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() <= tolerance * expected);
    assert!(near && found.len() == expected.len(), "{case:?}: found {found:?}, expected {expected:?}");
}

/// Checks all pairs of seeded series with these `lengths` (two or more) against a naive DTW in `f64` with the cost and
/// band of `dtw`, in every coupling that `distance` supports, to a relative `tolerance`.
pub fn check_dtw(distance: &dyn Distance, dtw: &Dtw, channels: usize, lengths: &[usize], tolerance: f64) {
    for coarse in [true, false] {
        let series = noise(lengths, channels, coarse);
        let set = signals(&series, channels);
        for coupling in COUPLINGS.into_iter().filter(|&coupling| distance.supports(coupling)) {
            let all = triangle(distance, coupling, &set);
            for (found, (a, b)) in all.chunks(coupling.outputs(channels)).zip(pairs(&set)) {
                let (mut found, mut expected) = (found.to_vec(), reference::pair(dtw, coupling, a, b));
                // Rounding may pick another path of nearly the same cost, which the channels share differently.
                if coupling == Coupling::SharedPath && !coarse {
                    let power = if dtw.cost() == Cost::Euclidean { 2 } else { 1 };
                    let total = |shares: &[f64]| vec![shares.iter().map(|share| share.powi(power)).sum()];
                    (found, expected) = (total(&found), total(&expected));
                }
                assert_near(&found, &expected, tolerance, &(dtw, coupling, a.frames(), b.frames()));
            }
        }
    }
}

/// Checks, as [`check_dtw`] does, a distance that [`Distance::guided`] gave for so many guides, with so many channels
/// after them. The values are whole numbers, so that rounding cannot choose another path.
pub fn check_guided(
    distance: &dyn Distance,
    dtw: &Dtw,
    (guides, measured): (usize, usize),
    lengths: &[usize],
    tolerance: f64,
) {
    let series = noise(lengths, guides + measured, true);
    let set = signals(&series, guides + measured);
    let expected: Vec<f64> = pairs(&set).flat_map(|(a, b)| reference::guided(dtw, guides, a, b)).collect();
    let mut found = vec![f64::NAN; expected.len()];
    distance.triangle(Coupling::SharedPath, &set, &mut found, UNWATCHED).expect("a valid set");
    assert_near(&found, &expected, tolerance, &(dtw, guides, measured));
}

/// Checks, as [`check_dtw`] does, values that are huge, tiny, or close together far from zero.
pub fn check_extremes(distance: &dyn Distance, dtw: &Dtw, tolerance: f64) {
    let plain = noise(&[9, 14, 11], 2, false);
    let reach = if dtw.cost() == Cost::Squared { 1e150 } else { 1e300 };
    for coupling in COUPLINGS.into_iter().filter(|&coupling| distance.supports(coupling)) {
        for (offset, factor) in [(1e6, 1e-3), (0.0, 1e-30), (0.0, 1e30), (0.0, reach), (0.0, 1.0 / reach)] {
            let moved: Vec<Vec<_>> =
                plain.iter().map(|values| values.iter().map(|v| offset + factor * v).collect()).collect();
            let unit = if dtw.cost() == Cost::Squared { factor * factor } else { factor };
            let found: Vec<_> = triangle(distance, coupling, &signals(&moved, 2)).iter().map(|d| d / unit).collect();
            let expected: Vec<_> =
                pairs(&signals(&plain, 2)).flat_map(|(a, b)| reference::pair(dtw, coupling, a, b)).collect();
            // Adding the offset has already rounded the values.
            let tolerance = tolerance + offset / factor * 8.0 * f64::EPSILON;
            assert_near(&found, &expected, tolerance, &(dtw, coupling, offset, factor));
        }
        let result = distance.pair(coupling, signal(&[f64::MAX; 3], 1), signal(&[f64::MIN; 2], 1), &mut [0.0]);
        assert!(matches!(result, Err(crate::Error::Overflow)), "{coupling:?} past the largest number: {result:?}");
    }
}
