//! DTW against path sums from dtaidistance and tslearn.

use dtw_lmnn_dtw::{Band, Cost, Coupling, Distance, Dtw, Precision, Signal};
use serde_json::{Value, from_value};

#[test]
fn every_cost_band_precision_and_coupling_matches_the_oracle() {
    let text = std::fs::read_to_string(dtw_lmnn_examples::oracle("dtw.json")).unwrap();
    let cases: Vec<Value> = serde_json::from_str(&text).unwrap();
    assert!(!cases.is_empty());
    for case in cases {
        let [x, y] = ["x", "y"].map(|side| from_value::<Vec<f64>>(case[side].clone()).unwrap());
        let (x, y) = (Signal::new(&x, 1).unwrap(), Signal::new(&y, 1).unwrap());
        for (band, sums) in case["by_radius"].as_object().unwrap() {
            let [squared, absolute] = ["squared", "absolute"].map(|cost| sums[cost].as_f64().unwrap());
            let dtw = Dtw::default().with_band(band.parse::<Band>().unwrap()).unwrap();
            check(dtw.with_cost(Cost::Euclidean), x, y, squared.sqrt());
            check(dtw.with_cost(Cost::Squared), x, y, squared);
            check(dtw.with_cost(Cost::Absolute), x, y, absolute);
        }
    }
}

/// With one channel, all couplings are the same distance.
fn check(dtw: Dtw, x: Signal<'_>, y: Signal<'_>, expected: f64) {
    for (precision, tolerance) in [(Precision::F64, 1e-12), (Precision::F32, 1e-5)] {
        for coupling in [Coupling::PerChannel, Coupling::SharedPath, Coupling::Dependent] {
            let (dtw, mut found) = (dtw.with_precision(precision), [f64::NAN]);
            dtw.pair(coupling, x, y, &mut found).unwrap();
            assert!(
                (found[0] - expected).abs() <= tolerance * expected,
                "{dtw:?}, {coupling:?}: {found:?}, not {expected}"
            );
        }
    }
}
