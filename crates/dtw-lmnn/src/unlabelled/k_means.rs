//! Plain k-means on points, which starts the one on templates and tells how many clusters there are.

use dtw_lmnn_core::{Labels, Series, parallel::*, stats};
use dtw_lmnn_features::Resampler;
use dtw_lmnn_validation::generator;
use rand::RngExt;

/// So many starts are tried.
const STARTS: u64 = 8;
const ROUNDS: usize = 30;
/// The most clusters that are tried.
const MOST: usize = 30;
/// Clusters are clear if their silhouette passes that of evenly spread points by so much.
pub(super) const CLEAR: f64 = 0.1;
/// Real clusters have at least this ratio of the variance between them to that within them, where chance has 1.
const VARIANCE_RATIO: f64 = 2.5;
/// For that, a channel is read at so many points.
const POINTS: usize = 32;

fn square(a: &[f64], b: &[f64]) -> f64 {
    stats::sum_of([a, b], |[a, b]| (a - b) * (a - b))
}

/// The nearest of the `centres`, and the square of the distance to it.
fn nearest(point: &[f64], centres: &[Vec<f64>]) -> (usize, f64) {
    centres
        .iter()
        .map(|centre| square(point, centre))
        .enumerate()
        .min_by(|a, b| a.1.total_cmp(&b.1))
        .unwrap_or_default()
}

/// The cluster of each of at least one point. Fewer than `count` come about only if points coincide.
pub(super) fn k_means(points: &[Vec<f64>], count: usize, seed: u64) -> Labels {
    let run = |start: u64| {
        // Each further centre is drawn by its squared distance from the others (Arthur and Vassilvitskii 2007).
        let mut random = generator(seed, start);
        let mut centres = vec![points[random.random_range(0..points.len())].clone()];
        let mut squares = vec![f64::MAX; points.len()];
        while centres.len() < count {
            squares
                .iter_mut()
                .zip(points)
                .for_each(|(least, point)| *least = least.min(square(point, &centres[centres.len() - 1])));
            let mut left = random.random::<f64>() * squares.iter().sum::<f64>();
            let is_drawn = |square: &f64| {
                left -= square;
                left < 0.0
            };
            let Some(drawn) = squares.iter().position(is_drawn) else { break };
            centres.push(points[drawn].clone());
        }
        let mut own = Vec::new();
        for _ in 0..ROUNDS {
            let next = Vec::from_iter(points.iter().map(|point| nearest(point, &centres).0));
            if std::mem::replace(&mut own, next) == own {
                break;
            }
            let (mut sums, mut sizes) = (vec![vec![0.0; points[0].len()]; centres.len()], vec![0.0; centres.len()]);
            for (point, &cluster) in points.iter().zip(&own) {
                sums[cluster].iter_mut().zip(point).for_each(|(sum, value)| *sum += value);
                sizes[cluster] += 1.0;
            }
            for ((centre, sums), size) in centres.iter_mut().zip(sums).zip(sizes).filter(|(_, size)| *size > 0.0) {
                *centre = sums.iter().map(|sum| sum / size).collect();
            }
        }
        (points.iter().map(|point| nearest(point, &centres).1).sum::<f64>(), own)
    };
    let runs: Vec<(f64, Vec<usize>)> = (0..STARTS).into_par_iter().map(run).collect();
    Labels::new(runs.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default().1)
}

/// How much nearer points are to their own cluster than to the next, up to 1 (Rousseeuw 1987).
fn silhouette(points: &[Vec<f64>], clusters: &Labels) -> f64 {
    let members = clusters.members();
    let of_point = |(point, &own): (&Vec<f64>, &usize)| {
        let sum = |all: &Vec<usize>| all.iter().map(|&at| square(point, &points[at]).sqrt()).sum::<f64>();
        let others = members.iter().enumerate().filter(|(cluster, _)| *cluster != own);
        let next = others.map(|(_, all)| sum(all) / all.len() as f64).fold(f64::INFINITY, f64::min);
        let within = sum(&members[own]) / (members[own].len() - 1) as f64;
        Some((next - within) / next.max(within)).filter(|value| value.is_finite()).unwrap_or(0.0)
    };
    stats::mean(points.iter().zip(clusters.ids()).map(of_point)).unwrap_or(0.0)
}

/// Whether the clusters also differ in the series as they are. Idle ends are cut at whole frames, and that alone can sort
/// very alike recordings into clusters.
pub(super) fn shows_unaligned(series: &[Series], clusters: &Labels) -> bool {
    let mut resampler = Resampler::default();
    let mut flat = |one: &Series| {
        Vec::from_iter(one.values().chunks(one.frames()).flat_map(|own| resampler.resample(own, POINTS).to_vec()))
    };
    let points = Vec::from_iter(series.iter().map(&mut flat));
    let squares = |members: &Vec<usize>| {
        let along = |axis: usize| {
            let mean = stats::mean(members.iter().map(|&at| points[at][axis])).unwrap_or(0.0);
            members.iter().map(|&at| (points[at][axis] - mean).powi(2)).sum::<f64>()
        };
        (0..points[0].len()).map(along).sum::<f64>()
    };
    let (members, all) = (clusters.members(), squares(&Vec::from_iter(0..points.len())));
    let (within, count) = (members.iter().map(squares).sum::<f64>(), members.len() as f64);
    (all - within) * (points.len() as f64 - count) > VARIANCE_RATIO * within * (count - 1.0)
}

/// Of the `wanted` number of clusters, or else of the clearest: that number, and how far their silhouette passes that of
/// points which are spread evenly and as widely. k-means cuts even those into parts.
pub(super) fn clarity(points: &[Vec<f64>], wanted: Option<usize>, seed: u64) -> (usize, f64) {
    let along = |axis: usize| stats::mean_and_deviation(&Vec::from_iter(points.iter().map(|point| point[axis]))).1;
    let reach = Vec::from_iter((0..points[0].len()).map(|axis| 3.0_f64.sqrt() * along(axis)));
    let even = |draw: u64| {
        let mut random = generator(seed, STARTS + draw);
        Vec::from_iter(
            points.iter().map(|_| Vec::from_iter(reach.iter().map(|reach| reach * random.random_range(-1.0..1.0)))),
        )
    };
    let (evens, score) =
        ([0, 1, 2].map(even), |points: &[Vec<f64>], count| silhouette(points, &k_means(points, count, seed)));
    let counts = wanted.map_or(2..=(points.len() / 4).min(MOST), |count| count..=count);
    let scores = Vec::from_iter(counts.map(|count| (count, score(points, count))));
    let clarity =
        |&(count, own): &(usize, f64)| (count, own - evens.iter().map(|even| score(even, count)).sum::<f64>() / 3.0);
    scores.iter().map(clarity).max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or((1, 0.0))
}
