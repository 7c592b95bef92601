//! What a user sees: inputs that other DTW libraries get wrong, and bad input.

use std::{ops::ControlFlow, sync::Mutex};

use approx::assert_relative_eq;
use dtw_lmnn_dtw::{Band, Cost, Coupling, Distance, Dtw, Error, Precision, Signal};

const PRECISIONS: [Precision; 2] = [Precision::F64, Precision::F32];

fn single(values: &[f64]) -> Signal<'_> {
    Signal::new(values, 1).unwrap()
}

fn between(dtw: Dtw, a: &[f64], b: &[f64]) -> f64 {
    let mut out = [f64::NAN];
    dtw.pair(Coupling::PerChannel, single(a), single(b), &mut out).unwrap();
    out[0]
}

fn banded(radius: usize) -> Dtw {
    Dtw::default().with_band(Band::Radius(radius)).unwrap()
}

fn wave(frames: usize, step: f64) -> Vec<f64> {
    (0..frames).map(|t| (t as f64 * step).sin()).collect()
}

#[test]
fn constant_and_near_identical_series_have_their_true_distance() {
    for dtw in PRECISIONS.map(|precision| Dtw::default().with_precision(precision)) {
        assert_eq!(between(dtw, &[0.0; 3], &[1.0; 3]), 3_f64.sqrt());
        assert_eq!(between(dtw, &[0.0; 3], &[0.0; 5]), 0.0);
        assert_eq!(between(dtw, &[4.0], &[1.0]), 3.0);
        assert_eq!(between(dtw, &wave(70, 0.3), &wave(70, 0.3)), 0.0);
        assert_relative_eq!(between(dtw, &[0.0, 0.0, 1.0], &[1e-12, 0.0, 1.0]), 1e-12, max_relative = 1e-6);
    }
}

#[test]
fn radius_zero_is_lock_step_and_wider_bands_never_cost_more() {
    let (a, b) = (wave(50, 0.3), wave(50, 0.41));
    let lock_step = a.iter().zip(&b).map(|(x, y)| (x - y) * (x - y)).sum::<f64>().sqrt();
    assert_relative_eq!(between(banded(0), &a, &b), lock_step, max_relative = 1e-14);
    for b in [&b, &b[..37], &b[..1]] {
        let distances: Vec<_> = (0..50).chain([usize::MAX]).map(|radius| between(banded(radius), &a, b)).collect();
        assert!(distances.is_sorted_by(|narrow, wide| narrow >= wide), "{distances:?}");
        assert_eq!(distances[0], between(banded(0), b, &a));
        assert_eq!(distances[50], between(Dtw::default(), &a, b));
    }
}

#[test]
fn a_band_of_29_percent_reaches_29_of_100_frames() {
    let spike = |at| (0..100).map(|t| f64::from(t == at)).collect::<Vec<_>>();
    let dtw = Dtw::default().with_band("29%".parse().unwrap()).unwrap();
    assert_eq!(between(dtw, &spike(10), &spike(39)), 0.0);
    assert_eq!(between(dtw, &spike(10), &spike(40)), 2_f64.sqrt());
}

#[test]
fn long_banded_series_need_memory_linear_in_their_length() {
    let (dtw, a) = (banded(5), (0..100_003).map(f64::from).collect::<Vec<_>>());
    // The best path lags by three frames, and pays 9 + 4 + 1 at each end.
    assert_eq!(between(dtw, &a[3..], &a[..100_000]), 28_f64.sqrt());
    assert_eq!(dtw.path(single(&a), single(&a)).unwrap().len(), a.len());
    for coupling in [Coupling::PerChannel, Coupling::SharedPath] {
        assert_eq!(
            dtw.scratch_bytes(coupling, 1, (100_000, 100_000)),
            100 * dtw.scratch_bytes(coupling, 1, (1000, 1000))
        );
    }
}

#[test]
fn a_path_past_the_limit_is_refused_with_its_need() {
    let a = wave(100_000, 0.01);
    let message = Dtw::default().path(single(&a), single(&a)).unwrap_err().to_string();
    assert!(message.contains("100000 frames needs 40000 MB") && message.contains("narrow the band"), "{message}");
    assert!(Dtw::default().scratch_bytes(Coupling::SharedPath, 1, (a.len(), a.len())) >= 40_000_000_000);
}

#[test]
fn one_huge_pair_is_cancelled_early() {
    let (a, b) = (wave(300_000, 0.01), wave(300_000, 0.02));
    let last = Mutex::new((0, 0));
    let stop_once_begun = |done, total| {
        *last.lock().unwrap() = (done, total);
        if done > 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let result = Dtw::default().block(Coupling::PerChannel, &[single(&a)], &[single(&b)], &mut [0.0], &stop_once_begun);
    assert!(matches!(result, Err(Error::Cancelled)));
    let (done, total) = last.into_inner().unwrap();
    assert!(done < total / 1000, "{done} of {total}");
}

#[test]
fn f32_finds_neighbours_far_from_zero_beside_unrelated_series() {
    let near = |k: f64| vec![1e6, 1e6 + k * 1e-3, 1e6];
    let series = [near(3.0), near(1.0), near(2.0), vec![-5e8; 3], vec![0.0; 3]];
    let (columns, mut out) = (series.each_ref().map(|values| single(values)), [0.0; 5]);
    let dtw = Dtw::default().with_precision(Precision::F32);
    dtw.block(Coupling::PerChannel, &[single(&near(0.0))], &columns, &mut out, &|_, _| ControlFlow::Continue(()))
        .unwrap();
    assert_relative_eq!(out[..3], [3e-3, 1e-3, 2e-3][..], max_relative = 1e-5);
}

#[test]
fn a_small_channel_keeps_its_digits_on_a_shared_path() {
    let (a, b) = ([1e20, 3e20, 1e-20, 1e-20], [1e20, 3e20, 4e-20, 5e-20]);
    let (dtw, mut out) = (Dtw::default().with_precision(Precision::F32), [0.0; 2]);
    dtw.pair(Coupling::SharedPath, Signal::new(&a, 2).unwrap(), Signal::new(&b, 2).unwrap(), &mut out).unwrap();
    assert_relative_eq!(out[..], [0.0, 5e-20][..], epsilon = 0.0, max_relative = 1e-12);
}

#[test]
fn bad_signals_name_the_place() {
    assert!(matches!(Signal::new(&[], 1), Err(Error::Empty)));
    assert!(matches!(Signal::new(&[1.0], 0), Err(Error::Empty)));
    assert!(matches!(Signal::new(&[1.0; 5], 2), Err(Error::Ragged { values: 5, channels: 2, .. })));
    for value in [f64::NAN, f64::INFINITY] {
        let message = Signal::new(&[0.0, 0.0, 0.0, 0.0, 0.0, value], 2).unwrap_err().to_string();
        assert_eq!(message, format!("channel 2, frame 3: {value} is not a finite number"));
    }
    assert!(single(&[1.0]).channel(1).is_empty());
}

#[test]
fn settings_are_read_as_they_are_written() {
    for text in ["none", "0", "12", "10%", "29%", "2.5%", "100%"] {
        assert_eq!(text.parse::<Band>().unwrap().to_string(), text);
    }
    for text in ["", "-1", "0.1", "101%", "-5%", "NaN%", "%"] {
        assert!(text.parse::<Band>().unwrap_err().to_string().starts_with(&format!("`{text}` is not a band")));
    }
    assert!(Dtw::default().with_band(Band::Fraction(f64::NAN)).is_err());
    assert_eq!("Absolute".parse::<Cost>().unwrap(), Cost::Absolute);
    assert_eq!("f32".parse::<Precision>().unwrap(), Precision::F32);
    assert!("cosine".parse::<Cost>().is_err() && "f16".parse::<Precision>().is_err());
}

#[test]
fn saved_settings_are_restored_and_damaged_ones_refused() {
    let dtw = Dtw::default().with_cost(Cost::Squared).with_band(Band::Fraction(0.25)).unwrap();
    let (id, state) = dtw.save().unwrap();
    assert_eq!((id.as_str(), Dtw::restore(&state).unwrap()), (Dtw::ID, dtw));
    let too_wide = postcard::to_stdvec(&(Cost::Squared, Band::Fraction(7.0), Precision::F64)).unwrap();
    for damaged in [&state[..3], &[&state[..], &[0]].concat(), &too_wide] {
        assert!(matches!(Dtw::restore(damaged), Err(Error::State(_))));
    }
}
