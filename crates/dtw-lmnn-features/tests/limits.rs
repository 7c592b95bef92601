//! What is promised before a job starts, and what is said when a path is too long.

use std::{ops::ControlFlow, sync::Arc};

use dtw_lmnn_core::{Channel, Series, Setting};
use dtw_lmnn_dtw::{Band, Coupling, Dtw};
use dtw_lmnn_features::{Aligner, FeatureSet, Transform, View};

fn waves(lengths: &[usize]) -> Vec<Series> {
    let wave = |(at, &frames): (usize, &usize)| {
        let values = (0..frames).map(|t| ((at + t) as f64).sin()).collect();
        Series::from_channel_major(&format!("take {at}"), [Channel::new("x")].into(), values).unwrap()
    };
    lengths.iter().enumerate().map(wave).collect()
}

fn shared(series: &[Series], frames: Option<usize>, dtw: Dtw) -> FeatureSet {
    let view = View::new(Transform::Values, Coupling::SharedPath).with_frames(frames);
    FeatureSet::fit(&[Arc::new(view)], series, Arc::new(dtw)).unwrap()
}

#[test]
fn the_memory_estimate_follows_the_real_pairs() {
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let megabytes = |lengths: &[usize], frames, dtw| {
        let series = waves(lengths);
        one_thread.install(|| Aligner::new(&shared(&series, frames, dtw)).working_bytes(&series)) / 1_000_000
    };
    // A path takes 4 bytes a cell.
    assert!((20..60).contains(&megabytes(&[50, 100_000, 40], None, Dtw::default())));
    assert!((1_600..1_700).contains(&megabytes(&[20_000, 50, 20_000], None, Dtw::default())));
    assert!(megabytes(&[20_000, 50, 20_000], Some(64), Dtw::default()) < 2);
    // A band widens with the difference of the lengths, so the two longest are not the worst pair.
    let banded = Dtw::default().with_band(Band::Radius(1)).unwrap();
    assert!((800..850).contains(&megabytes(&[20_000, 10_000, 20_000], None, banded)));
}

#[test]
fn a_path_past_the_limit_names_its_recordings() {
    let series = waves(&[30, 25_000, 40, 24_000]);
    let set = shared(&series, None, Dtw::default());
    let query = set.bind(&series[2..], &[1.0]).unwrap().block(&series[..2], &|_, _| ControlFlow::Continue(()));
    let aligner = Aligner::new(&set);
    aligner.check(&series[..3]).unwrap();
    for error in [aligner.check(&series).unwrap_err(), aligner.dense(&series).unwrap_err(), query.unwrap_err()] {
        let message = error.to_string();
        assert!(message.starts_with("take 1 and take 3: a path between 25000 and 24000 frames"), "{message}");
        assert!(error.message().mentions().any(|named| named.setting == Setting::Band));
    }
}
