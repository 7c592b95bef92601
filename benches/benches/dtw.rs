//! On one thread: unbanded all-pairs DTW on Cricket-sized series beside augurs-dtw.

use std::{hint::black_box, ops::ControlFlow, time::Instant};

use criterion::{BenchmarkGroup, Criterion, SamplingMode, Throughput, measurement::WallTime};
use dtw_lmnn_benches::walks::{signals, walks};
use dtw_lmnn_dtw::{Coupling, Distance, Dtw, Precision, Progress};

const UNWATCHED: Progress<'static> = &|_, _| ControlFlow::Continue(());

/// Benchmarks `work`, which fills `cells` cells, and returns its best rate; 0 if a filter skipped it.
fn rate(group: &mut BenchmarkGroup<'_, WallTime>, name: &str, cells: usize, mut work: impl FnMut()) -> f64 {
    let mut best = 0.0_f64;
    group.sample_size(10).sampling_mode(SamplingMode::Flat).throughput(Throughput::Elements(cells as u64));
    group.bench_function(name, |bencher| {
        bencher.iter(|| {
            let start = Instant::now();
            work();
            best = best.max(cells as f64 / start.elapsed().as_secs_f64());
        });
    });
    best
}

fn all_pairs(criterion: &mut Criterion) {
    let (channels, frames) = (6, 1197);
    let series = walks(&[frames; 17], channels);
    let (set, cells) = (signals(&series, channels), channels * frames * frames);
    let mut group = criterion.benchmark_group("all pairs, 6 × 1197");

    // The peer aligns one pair at a time, so fewer pairs give it the same rate.
    let (augurs, mut theirs) = (augurs_dtw::Dtw::euclidean(), Vec::new());
    let peer = rate(&mut group, "augurs-dtw", 3 * cells, || {
        let pairs = [(1, 0), (2, 0), (2, 1)].into_iter().flat_map(|(i, j)| (0..channels).map(move |c| (i, j, c)));
        theirs = pairs.map(|(i, j, c)| augurs.distance(black_box(set[i].channel(c)), set[j].channel(c))).collect();
    });
    for precision in [Precision::F64, Precision::F32] {
        let (dtw, pairs) = (Dtw::default().with_precision(precision), set.len() * (set.len() - 1) / 2);
        let mut ours = vec![0.0; pairs * channels];
        let own = rate(&mut group, &precision.to_string(), pairs * cells, || {
            dtw.triangle(Coupling::PerChannel, &set, &mut ours, UNWATCHED).unwrap();
        });
        if own > 0.0 && peer > 0.0 {
            let error = ours.iter().zip(&theirs).map(|(ours, theirs)| (ours / theirs - 1.0).abs()).fold(0.0, f64::max);
            println!("{precision}: {:.1} times augurs-dtw, and within {error:.0e} of its distances\n", own / peer);
        }
    }
}

fn main() {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap();
    let second = std::time::Duration::from_secs(1);
    let mut criterion =
        Criterion::default().warm_up_time(second / 2).measurement_time(2 * second).configure_from_args();
    all_pairs(&mut criterion);
    criterion.final_summary();
}
