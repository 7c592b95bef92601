//! The views of the `fast` preset: coarse, guided, and without alignment.

use std::{f64::consts::TAU, ops::ControlFlow, sync::Arc};

use approx::assert_relative_eq;
use dtw_lmnn_core::{Channel, PairSource, Series};
use dtw_lmnn_dtw::{Band, Cost, Coupling, Distance, Dtw, Precision, Signal};
use dtw_lmnn_features::*;

/// More than the components of a guide.
const CHANNELS: usize = 12;
const DEAD: usize = 5;

fn series(channels: &[Vec<f64>]) -> Series {
    let names = (0..channels.len()).map(|at| Channel::new(at.to_string())).collect();
    Series::from_channel_major("test", names, channels.concat()).unwrap()
}

/// Series both shorter and longer than 16 frames. The first channel is multiplied by `gain`.
fn waves(count: usize, gain: f64) -> Vec<Series> {
    let value = |i: usize, channel: usize, t: usize| match channel {
        DEAD => 7.0,
        _ => ((i * i + t) as f64 * (0.1 + 0.07 * channel as f64)).sin() * if channel == 0 { gain } else { 1.0 },
    };
    let one = |i| series(&Vec::from_iter((0..CHANNELS).map(|c| (0..9 + i * 7 % 30).map(|t| value(i, c, t)).collect())));
    (0..count).map(one).collect()
}

fn absolute() -> Dtw {
    Dtw::default().with_cost(Cost::Absolute)
}

fn fit(view: View, training: &[Series], distance: impl Distance + 'static) -> FeatureSet {
    FeatureSet::fit(&[Arc::new(view)], training, Arc::new(distance)).unwrap()
}

fn all_pairs(view: View, training: &[Series], distance: impl Distance + 'static) -> Vec<f64> {
    Aligner::new(&fit(view, training, distance)).dense(training).unwrap().values().to_vec()
}

fn fast_views(frames: Option<usize>) -> impl Iterator<Item = View> {
    View::for_fast(&Dtw::default()).into_iter().map(move |view| view.with_frames(frames))
}

fn go_on(_: u64, _: u64) -> ControlFlow<()> {
    ControlFlow::Continue(())
}

#[test]
fn a_pair_has_the_same_features_in_any_batch_and_after_saving() {
    let data = waves(40, 1.0);
    for view in fast_views(Some(16)).chain(fast_views(None)) {
        let set = fit(view, &data, absolute().with_precision(Precision::F32).with_band(Band::Radius(6)).unwrap());
        let dense = Aligner::new(&set).dense(&data).unwrap();
        let (id, state) = set.maps()[0].save().unwrap();
        assert!(View::IDS.contains(&id.as_str()));
        let restore = |state: &[u8], distance: &_| View::restore(&id, state, distance);
        let restored = FeatureSet::new(vec![restore(&state, set.distance()).unwrap()], set.distance().clone());
        let bound = restored.unwrap().bind(&data, &[1.0; CHANNELS]).unwrap();
        let (alone, together) = (bound.block(&data[7..8], &go_on).unwrap(), bound.block(&data, &go_on).unwrap());
        assert_eq!(alone, together[7 * alone.len()..][..alone.len()], "{view}");
        for (j, found) in alone.chunks(CHANNELS).enumerate() {
            let mut expected = [0.0; CHANNELS];
            if j != 7 {
                dense.pair(7, j, &mut expected);
            }
            assert_eq!(found, expected, "{view}, with series {j}");
        }
        assert!(bound.block(&[series(&[vec![1.0]])], &go_on).is_err());
        assert!((0..state.len()).all(|cut| restore(&state[..cut], set.distance()).is_err()));
        assert_eq!(view.to_string().parse::<View>().unwrap().with_frames(view.frames()), view);
    }
}

#[test]
fn units_do_not_matter_and_dead_channels_give_zero() {
    for view in fast_views(Some(16)) {
        let plain = all_pairs(view, &waves(8, 1.0), absolute());
        assert!(plain.iter().enumerate().all(|(at, &feature)| (feature == 0.0) == (at % CHANNELS == DEAD)), "{view}");
        for gain in [1e-9, 1e9] {
            let scaled = all_pairs(view, &waves(8, gain), absolute());
            assert!(scaled.iter().zip(&plain).all(|(a, b)| (a - b).abs() <= 1e-6 * b), "{view}, times {gain}");
        }
    }
}

#[test]
fn a_guide_loses_nothing_when_the_channels_are_mixtures_of_a_few() {
    let mix = |one: &Series| {
        let [a, b] = [1, 2].map(|channel| one.channel_values(channel).unwrap());
        series(&Vec::from_iter((0..20).map(|c| a.iter().zip(b).map(|(a, b)| a + (c - 7) as f64 * b).collect())))
    };
    let data: Vec<Series> = waves(8, 1.0).iter().map(mix).collect();
    // Squared differences do not change under a rotation.
    let [guided, shared] = [View::guided(Transform::Values), View::new(Transform::Values, Coupling::SharedPath)]
        .map(|view| all_pairs(view.with_frames(Some(16)), &data, Dtw::default()));
    assert_relative_eq!(guided[..], shared[..], max_relative = 1e-9);
}

#[test]
fn coarse_frames_are_means_and_short_series_are_interpolated() {
    let lock_step = absolute().with_band(Band::Radius(0)).unwrap();
    let between = |frames, a: &[f64], b: &[f64]| {
        all_pairs(View::default().with_frames(Some(frames)), &[series(&[a.into()]), series(&[b.into()])], lock_step)[0]
    };
    assert_relative_eq!(between(2, &[3.0, 6.0, 12.0], &[4.0, 10.0]), 0.0, epsilon = 1e-14);
    assert_relative_eq!(between(5, &[0.0, 4.0], &[0.0, 1.0, 2.0, 3.0, 5.0]), 1.0);
    assert_relative_eq!(between(1, &[1.0, 2.0, 6.0], &[7.0]), 4.0);
    for frames in [0, 1_000_000] {
        assert!(View::default().with_frames(Some(frames)).fit(&waves(2, 1.0), &(Arc::new(lock_step) as _)).is_err());
    }
}

#[test]
fn a_radius_is_counted_in_the_recordings_own_frames() {
    let pulse = |at: usize| series(&[(0..200).map(|t| f64::from((at..at + 10).contains(&t))).collect()]);
    let apart = |radius| {
        let dtw = absolute().with_band(Band::Radius(radius)).unwrap();
        all_pairs(View::guided(Transform::Values).with_frames(Some(20)), &[pulse(50), pulse(90)], dtw)[0]
    };
    assert!(apart(30) > 1.0 && apart(40) == 0.0);
}

#[test]
fn a_distance_with_only_pair_still_serves_the_preset() {
    #[derive(Debug)]
    struct LastFrames;
    impl Distance for LastFrames {
        fn pair(&self, _: Coupling, a: Signal<'_>, b: Signal<'_>, out: &mut [f64]) -> Result<(), dtw_lmnn_dtw::Error> {
            out.iter_mut().enumerate().for_each(|(c, out)| *out = (a.channel(c)[15] - b.channel(c)[15]).abs());
            Ok(())
        }
    }
    for view in View::for_fast(&LastFrames) {
        let features = all_pairs(view.with_frames(Some(16)), &waves(2, 1.0), LastFrames);
        assert!(features.len() == CHANNELS && features[0] > 0.0, "{view}");
    }
}

#[test]
fn quantiles_ignore_order_and_roughness_ignores_level() {
    let ramp: Vec<f64> = (0..11).map(f64::from).collect();
    let mapped = |change: fn(f64) -> f64| series(&[ramp.iter().copied().map(change).collect()]);
    let data = [mapped(|x| x), mapped(|x| x * 4.0 % 11.0), mapped(|x| x + 3.0), mapped(|x| 2.0 * x)];
    // The pairs with the first series are 0, 1 and 3.
    let quantiles = all_pairs(View::quantiles(Transform::Values), &data, absolute());
    assert_eq!(quantiles[0], 0.0);
    assert_relative_eq!(quantiles[3] / quantiles[1], 35.0 / 21.0, max_relative = 1e-6);
    let roughness = all_pairs(View::roughness(Transform::Values), &data, absolute());
    assert!(roughness[0] > 1.0 && roughness[1] == 0.0);
    // Twice the change, at widths 1, 2 and 4.
    assert_relative_eq!(roughness[3], 3.0 * 2_f64.ln(), max_relative = 1e-2);
}

#[test]
fn correlations_tell_leading_from_lagging_whatever_the_pace() {
    let circle = |cycles: f64, lead: f64| {
        let channel = |phase: f64| (0..400).map(|t| (TAU * (cycles * f64::from(t) / 400.0 + phase)).sin()).collect();
        series(&[channel(0.0), channel(lead)])
    };
    let data = [circle(5.0, 0.25), circle(9.0, 0.25), circle(5.0, -0.25)];
    let features = all_pairs(View::correlations(Transform::Values), &data, absolute());
    assert!(
        features[..2].iter().all(|&same| same < 0.02) && features[2..].iter().all(|&other| other > 1.9),
        "{features:?}"
    );
}

#[test]
fn a_direction_ignores_size_and_a_still_series_has_none() {
    let scaled = |factor: f64| {
        let channel = |rate: f64| (0..30).map(|t| 0.1 + factor * (f64::from(t) * rate).sin()).collect();
        series(&[channel(0.2), channel(0.3)])
    };
    let view = View::guided(Transform::Direction).with_frames(Some(16));
    let features = all_pairs(view, &[scaled(1.0), scaled(3.0), scaled(0.0), scaled(1e-15), scaled(-1.0)], absolute());
    let of = |i: usize, j: usize| features[i * (i - 1) + 2 * j];
    assert!(of(1, 0) < 1e-3 && of(3, 2) < 1e-3 && of(4, 0) > 1.0, "{features:?}");
}

/// One channel of 8,000 frames for each of `count` series.
fn long(count: usize, value: impl Fn(usize, f64) -> f64) -> Vec<Series> {
    (0..count).map(|i| series(&[(0..8000).map(|t| value(i, f64::from(t))).collect()])).collect()
}

#[test]
fn the_length_follows_the_job_and_oscillation_but_not_noise() {
    let bump = |t: f64| (-((t - 4000.0) / 1500.0).powi(2)).exp();
    let noisy = long(6, |i, t| bump(t) + (43_758.545 * (t + i as f64).sin()).rem_euclid(1.0));
    assert_eq!([15, 20_000, 10_000_000].map(|pairs| coarse_frames(&noisy, pairs)), [128, 80, 32]);
    assert!((400..=800).contains(&coarse_frames(&long(6, |i, t| (TAU * t / 80.0 + i as f64).sin()), 15)));
    assert_eq!(coarse_frames(&waves(5, 1.0), 10), 23);
    assert_eq!(coarse_frames(&[], 0), 1);
}

#[test]
fn many_cycles_are_not_averaged_flat() {
    // Saw teeth that rise slowly, and ones that fall slowly, in any phase.
    let data =
        long(6, |i, t| (t / 40.0 + i as f64 * 0.37).fract() * if i % 2 == 0 { 1.0 } else { -1.0 } + (i % 2) as f64);
    let set = fit(View::default().with_frames(Some(64)), &data, absolute());
    let features = set.bind(&data, &[1.0]).unwrap().block(&data[..1], &go_on).unwrap();
    assert!(features[2].max(features[4]) < features[1].min(features[3]).min(features[5]), "{features:?}");
    assert!(features[1] > 1.0, "{features:?}");
}
