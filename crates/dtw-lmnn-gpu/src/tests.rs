//! Tests that need an adapter are ignored, and fail without one: `cargo test -p dtw-lmnn-gpu -- --include-ignored`.

use std::{
    ops::ControlFlow,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

use dtw_lmnn_dtw::{
    Band, Cost, Coupling, Distance, Dtw, Error as DtwError, Precision, Progress, Signal,
    contract::{check_dtw, check_extremes, check_guided, check_laws},
};

use crate::{
    Error, Gpu,
    device::{Device, lock},
    plan::Budget,
};

const TOLERANCE: f64 = 1e-4;
const UNWATCHED: Progress<'static> = &|_, _| ControlFlow::Continue(());
/// Sheets of three series, waves of five threads, and dispatches that end within a strip.
const TIGHT: Budget = Budget { buffer: 20_000, sheet: 3, threads: 5, cells: 9_000 };

fn settings(cost: Cost, band: Band) -> Dtw {
    Dtw::default().with_cost(cost).with_band(band).unwrap()
}

/// Aligns one series with itself, and returns this crate's error.
fn failure(gpu: &Gpu, coupling: Coupling, frames: usize, channels: usize, progress: Progress<'_>) -> Error {
    let (values, mut out) = (vec![1.0; frames * channels], vec![0.0; coupling.outputs(channels)]);
    let set = [Signal::new(&values, channels).unwrap(); 2];
    match gpu.triangle(coupling, &set, &mut out, progress) {
        Err(DtwError::Custom(error)) => *error.downcast().unwrap(),
        other => panic!("expected a GPU error, found {other:?}"),
    }
}

#[test]
fn no_adapter_is_an_error() {
    assert!(matches!(Device::open(wgpu::Backends::empty()), Err(Error::NoAdapter(_))));
}

#[test]
#[ignore = "needs an adapter"]
fn equals_the_naive_dtw_around_every_strip_boundary() {
    for dtw in [
        settings(Cost::Euclidean, Band::None),
        settings(Cost::Absolute, Band::Radius(0)),
        settings(Cost::Squared, Band::Fraction(0.3)),
    ] {
        let mut gpu = Gpu::new(dtw).unwrap();
        for channels in [1, 3] {
            check_dtw(&gpu, &dtw, channels, &[1, 2, 7, 8, 9, 15, 16, 17, 23, 24, 24], TOLERANCE);
            check_dtw(&gpu, &dtw, channels, &[25, 31, 32, 33, 63, 64, 64, 65, 97, 130], TOLERANCE);
        }
        check_extremes(&gpu, &dtw, TOLERANCE);
        gpu.budget = TIGHT;
        check_dtw(&gpu, &dtw, 3, &[1, 8, 9, 24, 31, 32, 33, 64, 64, 65, 97], TOLERANCE);
    }
}

#[test]
#[ignore = "needs an adapter"]
fn keeps_the_contract_whatever_the_budget() {
    let mut gpu = Gpu::new(settings(Cost::Euclidean, Band::Radius(4))).unwrap();
    for budget in [gpu.budget, TIGHT] {
        gpu.budget = budget;
        check_laws(&gpu, &[40, 5, 33, 33, 17, 33, 70]);
    }
}

#[test]
#[ignore = "needs an adapter"]
fn can_be_resampled_and_guided() {
    let halved = Gpu::new(settings(Cost::Absolute, Band::Radius(6))).unwrap().resampled(0.5).unwrap();
    for guides in [1, 3] {
        let guided = halved.guided(guides.try_into().unwrap()).unwrap();
        check_guided(
            &*guided,
            &settings(Cost::Absolute, Band::Radius(3)),
            (guides, 5),
            &[9, 32, 32, 32, 40],
            TOLERANCE,
        );
    }
}

/// These are far past the loop limit of Mesa's software adapter.
#[test]
#[ignore = "needs an adapter"]
fn long_and_wide_series_are_split_across_dispatches() {
    let dtw = Dtw::default();
    let gpu = Gpu::new(dtw).unwrap();
    check_dtw(&gpu, &dtw, 2, &[5000, 4999], TOLERANCE);
    check_dtw(&gpu, &dtw, 2000, &[33, 40], TOLERANCE);
}

#[test]
#[ignore = "needs an adapter"]
fn one_huge_pair_is_cancelled_early_and_the_next_call_works() {
    let (dtw, values, heard) = (Dtw::default(), vec![1.0; 300_000], AtomicU64::new(0));
    let (gpu, set) = (Gpu::new(dtw).unwrap(), [Signal::new(&values, 1).unwrap(); 2]);
    let stop_once_begun = |done, total| {
        heard.store(done * 1000 / total, Relaxed);
        if done > 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    assert!(matches!(gpu.triangle(Coupling::PerChannel, &set, &mut [0.0], &stop_once_begun), Err(DtwError::Cancelled)));
    assert_eq!(heard.into_inner(), 0);
    check_dtw(&gpu, &dtw, 1, &[3, 4], TOLERANCE);
}

#[test]
#[ignore = "needs an adapter"]
fn what_does_not_fit_is_refused() {
    let mut gpu = Gpu::new(Dtw::default()).unwrap();
    assert!(matches!(failure(&gpu, Coupling::Dependent, 1, 30_001, UNWATCHED), Error::Channels { .. }));
    gpu.budget = TIGHT;
    for (coupling, frames) in [(Coupling::PerChannel, 3000), (Coupling::SharedPath, 400)] {
        let error = failure(&gpu, coupling, frames, 1, UNWATCHED);
        assert!(matches!(error, Error::TooLarge { needed: 20_001.., limit: 20_000, .. }), "{error}");
    }
}

#[test]
#[ignore = "needs an adapter"]
fn a_refused_allocation_is_an_error_and_the_next_call_works() {
    let gpu = Gpu::new(Dtw::default()).unwrap();
    assert!(lock(&gpu.device).buffer(1 << 60, wgpu::BufferUsages::STORAGE).is_err());
    check_dtw(&gpu, &Dtw::default(), 1, &[3, 4], TOLERANCE);
}

#[test]
#[ignore = "needs an adapter"]
fn a_device_lost_during_a_call_is_an_error() {
    let gpu = Gpu::new(Dtw::default()).unwrap();
    let device = lock(&gpu.device).device.clone();
    let lose_once_begun = |done, _| {
        if done > 0 {
            device.destroy();
        }
        ControlFlow::Continue(())
    };
    for progress in [&lose_once_begun, UNWATCHED] {
        let error = failure(&gpu, Coupling::PerChannel, 2000, 1, progress);
        assert!(matches!(error, Error::Lost(_)), "{error}");
    }
}

#[test]
#[ignore = "needs an adapter"]
fn saves_as_the_same_dtw_in_f32() {
    let dtw = settings(Cost::Absolute, Band::Radius(3));
    let (id, state) = Gpu::new(dtw).unwrap().save().unwrap();
    assert_eq!((id.as_str(), Dtw::restore(&state).unwrap()), (Dtw::ID, dtw.with_precision(Precision::F32)));
}
