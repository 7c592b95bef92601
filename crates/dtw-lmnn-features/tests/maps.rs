//! Feature maps, and the ways of running them over many pairs.

use std::{ops::ControlFlow, sync::Arc};

use approx::assert_relative_eq;
use dtw_lmnn_core::{Channel, Labels, Metric, PairSource, Series};
use dtw_lmnn_dtw::{Coupling, Distance, Dtw, Signal};
use dtw_lmnn_features::*;

fn series(channels: &[Vec<f64>]) -> Series {
    let names = (0..channels.len()).map(|at| Channel::new(at.to_string())).collect();
    Series::from_channel_major("test", names, channels.concat()).unwrap()
}

/// Series of unequal lengths, whose middle channel is dead.
fn waves(count: usize, gain: f64) -> Vec<Series> {
    let wave = |i: usize, rate: f64| (0..4 + i % 3).map(move |t| ((i * i + t) as f64 * rate).sin());
    let one = |i| series(&[wave(i, 0.7).map(|x| x * gain).collect(), vec![0.0; 4 + i % 3], wave(i, 1.9).collect()]);
    (0..count).map(one).collect()
}

fn views() -> Vec<Arc<dyn FeatureMap>> {
    let both = |transform| [Coupling::PerChannel, Coupling::SharedPath].map(|coupling| View::new(transform, coupling));
    let all = [Transform::Values, Transform::ZScore, Transform::Derivative].into_iter().flat_map(both);
    all.map(|view| Arc::new(view) as _).collect()
}

fn fit(maps: &[Arc<dyn FeatureMap>], training: &[Series]) -> FeatureSet {
    FeatureSet::fit(maps, training, Arc::new(Dtw::default())).unwrap()
}

fn pair(source: &dyn PairSource, i: usize, j: usize) -> Vec<f64> {
    let mut vector = vec![0.0; source.features()];
    source.pair(i, j, &mut vector);
    vector
}

fn go_on(_: u64, _: u64) -> ControlFlow<()> {
    ControlFlow::Continue(())
}

#[test]
fn every_map_gives_one_answer_by_every_route() {
    type Restore = fn(&[u8], &Arc<dyn Distance>) -> Result<Arc<dyn FittedMap>, Error>;
    let plain: Restore = |state, distance| View::restore("view", state, distance);
    let mut all: Vec<(_, Restore)> = views().into_iter().map(|view| (view, plain)).collect();
    all.push((Arc::new(View::new(Transform::Values, Coupling::Dependent)), plain));
    all.push((Arc::new(PrincipalComponents::new(2)), PrincipalComponents::restore));
    let data = waves(9, 1.0);
    for (map, restore) in all {
        let set = fit(&[map], &data);
        let (n, dense) = (set.features().len(), Aligner::new(&set).dense(&data).unwrap());
        let restored = restore(&set.maps()[0].save().unwrap().1, set.distance()).unwrap();
        let bound =
            FeatureSet::new(vec![restored], set.distance().clone()).unwrap().bind(&data, &vec![1.0; n]).unwrap();
        let block = bound.block(&data[2..3], &go_on).unwrap();
        for j in [0, 1, 3, 8] {
            assert_eq!(block[j * n..][..n], pair(&dense, 2, j), "{set:?}");
            assert!(block[j * n] > 0.0);
        }
        assert!(bound.block(&[series(&[vec![1.0]])], &go_on).is_err());
    }
}

#[test]
fn tiles_cover_each_pair_once() {
    let data = waves(530, 1.0);
    let set = fit(&views()[..2], &data);
    let (dense, bound) = (Aligner::new(&set).dense(&data).unwrap(), set.bind(&data, &[1.0; 6]).unwrap());
    for i in [511, 512, 529] {
        let expected: Vec<f64> = (0..i).flat_map(|j| pair(&dense, i, j)).collect();
        assert_eq!(bound.block(&data[i..=i], &go_on).unwrap()[..6 * i], expected);
    }
}

#[test]
fn a_channels_unit_scales_only_its_own_features_and_dead_channels_stay_zero() {
    let features = |gain| pair(&Aligner::new(&fit(&views(), &waves(6, gain))).dense(&waves(6, gain)).unwrap(), 4, 2);
    let mut expected = features(1.0);
    assert!(expected.chunks(3).all(|view| view[0] > 0.0 && view[1] == 0.0 && view[2] > 0.0));
    // The values and the derivative, on their own paths.
    [0, 12].into_iter().for_each(|at| expected[at] *= 1000.0);
    assert_relative_eq!(&features(1000.0)[..], &expected[..], max_relative = 1e-10);
}

#[test]
fn a_clock_has_no_shape_and_no_speed() {
    let clock = |start: f64| series(&[(0..20).map(|t| start + f64::from(t) * 0.01).collect()]);
    let data = [clock(0.3), clock(7.1)];
    let features = pair(&Aligner::new(&fit(&views(), &data)).dense(&data).unwrap(), 0, 1);
    assert!(features[0] > 0.0);
    assert_eq!(features[2..], [0.0; 4]);
}

#[test]
fn features_without_weight_are_not_aligned() {
    let data = waves(3, 1.0);
    let bound = fit(&views()[..2], &data).bind(&data[..1], &[0.0, 0.0, 1.0, 0.0, 0.0, 0.0]).unwrap();
    let aligned: Vec<bool> = bound.block(&data[1..2], &go_on).unwrap().iter().map(|&value| value > 0.0).collect();
    assert_eq!(aligned, [false, false, true, false, false, false]);
}

#[test]
fn lockstep_subsamples_the_longer_series() {
    let (short, long) = (Signal::new(&[0.0; 3], 1).unwrap(), Signal::new(&[1.0, 9.0, 2.0, 9.0, 2.0], 1).unwrap());
    for (a, b) in [(short, long), (long, short)] {
        let mut out = [0.0];
        Lockstep::new().pair(Coupling::PerChannel, a, b, &mut out).unwrap();
        assert_eq!(out, [3.0]);
    }
}

#[test]
fn principal_components_keep_the_distances_of_data_on_a_line() {
    let on_line = |t: [f64; 3]| series(&[t.map(|t| 3.0 * t).into(), t.map(|t| 4.0 * t + 9.0).into()]);
    let data = [on_line([0.0, 0.0, 1.0]), on_line([2.0, 2.0, 2.0])];
    let set = fit(&[Arc::new(PrincipalComponents::new(1))], &data);
    assert_relative_eq!(pair(&Aligner::new(&set).dense(&data).unwrap(), 0, 1)[0], 15.0, max_relative = 1e-12);
}

#[test]
fn sparse_pairs_keep_the_nearest_and_the_moments_of_all() {
    let (data, labels) = (waves(530, 1.0), Labels::new((0..530).map(|i| i % 4)));
    let (set, metric) = (fit(&views()[..1], &data), Metric::identity(3));
    let dense = Aligner::new(&set).dense(&data).unwrap();
    let collect = |rule| SparsePairs::collect(&Aligner::new(&set), &data, &labels, &[rule], true).unwrap();
    let mut sparse = collect(Candidates::new(&metric, 2, 0));
    sparse.merge(collect(Candidates::new(&metric, 1, 5))).unwrap();
    assert!(!sparse.is_complete());
    assert_relative_eq!(sparse.second_moments(), dense.second_moments(), max_relative = 1e-10);
    assert_relative_eq!(&sparse.mean_squares()[..], &dense.mean_squares()[..], max_relative = 1e-10);
    for i in [0, 511, 529] {
        let mut others = dense.partners(i);
        others.sort_by(|&a, &b| {
            metric.distances(&pair(&dense, i, a))[0].total_cmp(&metric.distances(&pair(&dense, i, b))[0])
        });
        let nearest = |same: bool, count| others.iter().copied().filter(move |j| (j % 4 == i % 4) == same).take(count);
        let mut expected: Vec<usize> = nearest(true, 2).chain(nearest(false, 5)).collect();
        expected.sort_unstable();
        assert_eq!(sparse.partners(i), expected);
        assert!(expected.iter().all(|&j| pair(&sparse, i, j) == pair(&dense, i, j)));
    }
}

#[cfg(feature = "cache")]
#[test]
fn the_cache_is_read_back_keyed_by_content_and_repaired() {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    #[derive(Debug, Default)]
    struct Counted(AtomicUsize);
    impl Distance for Counted {
        fn pair(&self, c: Coupling, a: Signal<'_>, b: Signal<'_>, out: &mut [f64]) -> Result<(), dtw_lmnn_dtw::Error> {
            self.0.fetch_add(1, Relaxed);
            Dtw::default().pair(c, a, b, out)
        }
        fn save(&self) -> Option<(String, Vec<u8>)> {
            Dtw::default().save()
        }
    }

    let folder = tempfile::tempdir().unwrap();
    let run = |gain| {
        let (data, counted) = (waves(5, gain), Arc::new(Counted::default()));
        let set = FeatureSet::fit(&views()[..1], &data, counted.clone()).unwrap();
        let values = Aligner::new(&set).with_cache(folder.path()).dense(&data).unwrap().values().to_vec();
        (counted.0.load(Relaxed), values)
    };
    let (aligned, values) = run(1.0);
    assert_eq!((aligned, run(1.0)), (10, (0, values.clone())));
    let entry = std::fs::read_dir(folder.path()).unwrap().next().unwrap().unwrap().path();
    let mut bytes = std::fs::read(&entry).unwrap();
    bytes[3] ^= 1;
    std::fs::write(&entry, bytes).unwrap();
    assert_eq!((run(1.0), run(1.0).0, run(2.0).0), ((10, values), 0, 10));
}
