//! Frame rates and units.

use std::f64::consts::TAU;

use dtw_lmnn_core::{Channel, ChannelKind, Recording, Silent, Unit};
use dtw_lmnn_prepare::{Error, Preparation};

use crate::support::*;

fn sampled(rate: f64, signal: impl Fn(f64) -> f64) -> Vec<f64> {
    (0..=(2.0 * rate).round() as usize).map(|t| signal(t as f64 / rate)).collect()
}

fn wave(rate: f64, hertz: f64) -> Recording {
    plain(&[("a", &sampled(rate, |time| (TAU * hertz * time).sin()))]).with_frame_rate(rate).unwrap()
}

#[test]
fn rates_are_brought_to_the_lowest_in_training() {
    let preparer = fit(&[wave(240.0, 1.0), wave(50.0, 1.0)]);
    assert_eq!(preparer.apply(&wave(50.0, 1.0)).unwrap().values(), wave(50.0, 1.0).values());
    for rate in [240.0, 120.0, 60.0, 30.0] {
        assert!(difference(preparer.apply(&wave(rate, 1.0)).unwrap().values(), wave(50.0, 1.0).values()) < 0.01);
    }
}

#[test]
fn a_rounded_frame_time_is_the_same_rate() {
    let rounded = wave(120.0, 1.0).with_frame_rate(1.0 / 0.0083333).unwrap();
    let preparer = fit(std::slice::from_ref(&rounded));
    assert_eq!(preparer, fit(&[wave(120.0, 1.0)]));
    assert_eq!(preparer.apply(&rounded).unwrap().values(), rounded.values());
    assert_eq!(prepare(Preparation::default().with_frame_rate(30.0), &rounded).frames(), 61);
}

#[test]
fn lowering_the_rate_removes_what_would_alias() {
    for settings in [Preparation::default().with_frame_rate(30.0), Preparation::default().with_downsample(4)] {
        for hertz in [16.0, 29.0, 55.0] {
            assert!(largest(prepare(settings.clone(), &wave(120.0, hertz)).values().to_vec()) < 0.01);
        }
        assert!(difference(prepare(settings, &wave(120.0, 5.0)).values(), wave(30.0, 5.0).values()) < 0.01);
    }
}

#[test]
fn downsampling_needs_no_rate_and_keeps_a_trend_to_its_ends() {
    let ramp = plain(&[("a", &sampled(50.0, |time| 3.0 + time))]);
    assert!(
        difference(
            prepare(Preparation::default().with_downsample(5), &ramp).values(),
            &sampled(10.0, |time| 3.0 + time)
        ) < 1e-12
    );
    assert!(difference(prepare(Preparation::default().with_downsample(usize::MAX), &ramp).values(), &[3.0]) < 1e-12);
    assert_mentions(
        &refusal(Preparation::default().with_frame_rate(10.0), &[ramp]),
        &["table", "`frame_rate = 10`", "`downsample`"],
    );
}

#[test]
fn impossible_settings_are_refused() {
    let training = [wave(50.0, 1.0)];
    for rate in [0.0, -1.0, f64::NAN, f64::INFINITY, 1e300] {
        assert_mentions(&refusal(Preparation::default().with_frame_rate(rate), &training), &["`frame_rate`"]);
    }
    assert_mentions(&refusal(Preparation::default().with_downsample(0), &training), &["`downsample`"]);
    assert_eq!(Preparation::default().fit(&[], &Silent), Err(Error::NoRecordings));
}

#[test]
fn units_are_converted_or_refused() {
    let measured = |kind, unit, value| {
        recording("new", vec![(Channel::new("a").with_kind(kind).with_unit(unit), vec![0.0, value])])
    };
    let lengths =
        [(1.0, 0.25), (0.001, 250.0)].map(|(unit, value)| measured(ChannelKind::Position, Unit::Metres(unit), value));
    let preparer = fit(&lengths);
    assert!(lengths.iter().all(|length| preparer.apply(length).unwrap().values() == [0.0, 250.0]));

    let voltage = |unit: &str| measured(ChannelKind::Other, Unit::Named(unit.into()), 1.0);
    assert_mentions(&fit(&[voltage("V")]).apply(&voltage("mV")).unwrap_err().to_string(), &["new", "channel a", "mV"]);
}
