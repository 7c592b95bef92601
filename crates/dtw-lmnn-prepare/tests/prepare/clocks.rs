//! A recording's own times, and the columns that were set aside.

use dtw_lmnn_core::{AuxiliaryColumn, Recording, Silent};
use dtw_lmnn_prepare::{Error, GapPolicy, Preparation, inspect};

use crate::support::*;

/// A signal that counts the hundredths of a second, sampled at these times.
fn ramp(times: &[f64]) -> Recording {
    let values: Vec<f64> = times.iter().map(|time| 100.0 * (time - times[0])).collect();
    plain(&[("ramp", &values)]).with_frame_rate(100.0).unwrap().with_times(times).unwrap()
}

fn counting(frames: u32) -> Vec<f64> {
    (0..frames).map(f64::from).collect()
}

#[test]
fn jitter_a_late_sample_and_a_short_dropout_are_evened_out() {
    let jitter = [0.0, 0.013, 0.018, 0.031, 0.037, 0.05];
    for times in [&jitter[..], &[0.0, 0.01, 0.026, 0.036, 0.046, 0.051], &[0.0, 0.01, 0.04, 0.05]] {
        let since_1970: Vec<f64> = times.iter().map(|time| time + 1.7e9).collect();
        for times in [times, &since_1970] {
            assert!(difference(prepare(Preparation::default(), &ramp(times)).values(), &counting(6)) < 1e-4);
        }
    }
}

#[test]
fn times_that_are_only_rounded_change_nothing() {
    let times: Vec<f64> = counting(50).iter().map(|frame| (frame / 120.0 * 1e3).round() / 1e3).collect();
    let recording = ramp(&times).with_frame_rate(120.0).unwrap();
    assert_eq!(prepare(Preparation::default(), &recording).values(), recording.values());
}

#[test]
fn a_long_dropout_is_a_gap() {
    let training = [ramp(&[0.0, 0.01, 0.02, 0.03, 2.0, 2.01]), ramp(&[0.0, 0.01, 0.02])];
    assert_mentions(
        &refusal(Preparation::default(), &training),
        &["gap of 1.96 s", "after frame 4", "`max_gap` is 20"],
    );
    assert!(inspect(&training).warnings.iter().any(|warning| warning.message.contains("(1.96 s after frame 4)")));
    assert!(
        Preparation::default().with_on_gap(GapPolicy::DropTrial).fit(&training, &Silent).unwrap().drops(&training[0])
    );
    assert!(
        difference(prepare(Preparation::default().with_max_gap(200), &training[0]).values(), &counting(202)) < 1e-9
    );

    let endless = Preparation::default().with_max_gap(usize::MAX).fit(&[ramp(&[0.0, 0.01, 1e15])], &Silent);
    assert!(matches!(endless, Err(Error::Series(_))));
}

#[test]
fn angles_are_unwrapped_before_they_are_evened_out() {
    let crank = plain(&[("crank", &[170.0, 175.0, -175.0])]).with_frame_rate(1.0).unwrap();
    let series = prepare(Preparation::default().with_angles(["crank"]), &crank.with_times([0.0, 1.0, 3.0]).unwrap());
    assert_eq!(series.values(), [170.0, 175.0, 180.0, 185.0]);
}

#[test]
fn a_clock_that_was_set_aside_comes_back_only_when_it_is_named() {
    let training =
        [plain(&[("a", &[1.0, 3.0])]).with_auxiliary_column(AuxiliaryColumn::new("ts", [7.0, 8.0])).unwrap()];
    let values = |settings: Preparation| prepare(settings, &training[0]).values().to_vec();
    assert_eq!(values(Preparation::default().with_include(["*"])), [1.0, 3.0]);
    assert_eq!(values(Preparation::default().with_exclude(["ts"])), [1.0, 3.0]);
    assert_eq!(values(Preparation::default().with_include(["*", "ts"])), [1.0, 3.0, 7.0, 8.0]);

    // A model that was trained with the clock as a channel still finds it.
    let preparer = fit(&[plain(&[("ts", &[5.0, 6.0]), ("a", &[0.0, 2.0])])]);
    assert_eq!(preparer.apply(&training[0]).unwrap().values(), [7.0, 8.0, 1.0, 3.0]);
}
