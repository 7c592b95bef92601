//! Many paths at once, and the average that is built on them.

use std::ops::ControlFlow;

use dtw_lmnn_dtw::{Averaging, Band, Cost, Coupling, Distance, Dtw, Error, Precision, Progress, Signal};

const GO_ON: Progress<'static> = &|_, _| ControlFlow::Continue(());

/// Two channels each, of lengths on both sides of every lane and strip boundary.
fn waves() -> Vec<Vec<f64>> {
    let wave = |at: u32| {
        let frames = 1 + at * 7 % 45;
        (0..2 * frames).map(|t| (9.0 * f64::from(t) / f64::from(frames) + f64::from(at * at)).sin()).collect()
    };
    (0..37).map(wave).collect()
}

fn signals(all: &[Vec<f64>]) -> Vec<Signal<'_>> {
    all.iter().map(|values| Signal::new(values, 2).unwrap()).collect()
}

#[test]
fn paths_found_together_are_those_found_alone() {
    let waves = waves();
    let all = signals(&waves);
    for band in [Band::None, Band::Radius(0), Band::Fraction(0.2)] {
        for precision in [Precision::F64, Precision::F32] {
            let dtw = Dtw::default().with_band(band).unwrap().with_precision(precision);
            let alone: Vec<_> = all.iter().map(|&one| dtw.path(all[3], one).unwrap()).collect();
            assert_eq!(dtw.paths(all[3], &all, GO_ON).unwrap(), alone, "{dtw:?}");
        }
    }
}

#[test]
fn each_round_brings_the_average_nearer_until_it_settles() {
    let waves = waves();
    let all = signals(&waves);
    let cost = |rounds| {
        let average = Averaging::default().with_frames(20).with_rounds(rounds).average(&all, GO_ON).unwrap();
        let (row, mut distances) = (Signal::new(&average.values, 2).unwrap(), vec![0.0; all.len()]);
        Dtw::default()
            .with_cost(Cost::Squared)
            .block(Coupling::Dependent, &[row], &all, &mut distances, GO_ON)
            .unwrap();
        (distances.iter().sum::<f64>(), average.rounds)
    };
    let costs = [0, 1, 2, 3, 500].map(cost);
    assert!(costs.is_sorted_by(|a, b| a.0 > b.0) && costs[4].1 < 500, "{costs:?}");
}

#[test]
fn what_cannot_be_averaged_is_refused() {
    let ([one, two], averaging) =
        ([1, 2].map(|channels| Signal::new(&[1.0, 2.0], channels).unwrap()), Averaging::default());
    assert!(matches!(averaging.average(&[], GO_ON), Err(Error::Empty)));
    assert!(matches!(averaging.refine(one, &[], GO_ON), Err(Error::Empty)));
    assert!(matches!(averaging.refine(one, &[two], GO_ON), Err(Error::Channels { .. })));
    for frames in [0, usize::MAX] {
        assert!(matches!(averaging.with_frames(frames).average(&[one], GO_ON), Err(Error::Setting { .. })));
    }
    assert!(matches!(averaging.average(&[one], &|_, _| ControlFlow::Break(())), Err(Error::Cancelled)));
    let huge = Signal::new(&[f64::MAX; 3], 1).unwrap();
    assert!(matches!(averaging.with_rounds(1).refine(huge, &[huge; 2], GO_ON), Err(Error::Overflow)));
}
