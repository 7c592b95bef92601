use approx::assert_relative_eq;
use nalgebra::{DMatrix, DVector};

use super::*;

fn noise(rows: usize, columns: usize) -> DMatrix<f64> {
    DMatrix::from_fn(rows, columns, |row, column| ((1 + row + rows * column).pow(2) as f64).sin())
}

fn dense(samples: usize, features: usize) -> DensePairs {
    DensePairs::new(samples, features, noise(features, samples * (samples - 1) / 2).data.into()).unwrap()
}

fn vector(source: &dyn PairSource, (i, j): (usize, usize)) -> DVector<f64> {
    let mut vector = DVector::zeros(source.features());
    source.pair(i, j, vector.as_mut_slice());
    vector
}

/// Keeps some partners of each sample, so that some pairs are listed once, some twice and some never.
struct Sparse(DensePairs);

impl PairSource for Sparse {
    fn samples(&self) -> usize {
        self.0.samples()
    }

    fn features(&self) -> usize {
        self.0.features()
    }

    fn partners(&self, sample: usize) -> Vec<usize> {
        self.0.partners(sample).into_iter().filter(|other| (3 * sample + other) % 5 < 2).collect()
    }

    fn pair(&self, i: usize, j: usize, out: &mut [f64]) {
        assert!(self.partners(i).contains(&j), "{j} is not a partner of {i}");
        self.0.pair(i, j, out);
    }
}

fn check_against_naive_sums(source: &dyn PairSource) {
    let n = source.features();
    let listed = |i| source.partners(i).into_iter().map(move |j| (i, j));
    let all: Vec<_> = (0..source.samples()).flat_map(listed).collect();
    let outer = |pair| vector(source, pair) * vector(source, pair).transpose();
    let diagonal = Metric::from_diagonal(noise(n, 1).column(0).into()).unwrap();
    let metrics = [noise(3, n), noise(n, n).upper_triangle()].map(|l| Metric::new(l).unwrap());
    for pairs in [&all[..0], &all[..4], &all[..]] {
        let weights: Vec<f64> = (0..pairs.len()).map(|at| (at % 4) as f64 - 1.0).collect();
        let scatter = pairs.iter().zip(&weights).fold(DMatrix::zeros(n, n), |sum, (&pair, &w)| sum + outer(pair) * w);
        assert_relative_eq!(source.scatter(pairs, &weights), scatter, epsilon = 1e-9);
        assert_relative_eq!(
            DVector::from(source.diagonal_scatter(pairs, &weights)),
            scatter.diagonal(),
            epsilon = 1e-9
        );
        for metric in metrics.iter().chain([&diagonal]) {
            assert_relative_eq!(
                source.projected_scatter(metric, pairs, &weights),
                metric.l() * &scatter,
                epsilon = 1e-8
            );
            let l = metric.l();
            let naive: Vec<f64> = pairs.iter().map(|&pair| (&l * vector(source, pair)).norm_squared()).collect();
            assert_relative_eq!(source.distances(metric, pairs)[..], naive[..], max_relative = 1e-10);
        }
    }
    let once: Vec<_> = all.iter().filter(|&&(i, j)| j < i || !all.contains(&(j, i))).collect();
    let moments = once.iter().fold(DMatrix::zeros(n, n), |sum, &&pair| sum + outer(pair));
    assert_relative_eq!(source.second_moments(), moments, epsilon = 1e-9);
    assert_relative_eq!(DVector::from(source.mean_squares()), moments.diagonal() / once.len() as f64, epsilon = 1e-11);
}

#[test]
fn bulk_operations_equal_naive_sums() {
    for n in [1, 7, 48, 49, 110] {
        let vectors = VectorPairs::new(&noise(40, n)).unwrap();
        for source in [&dense(40, n) as &dyn PairSource, &vectors, &Sparse(dense(40, n))] {
            check_against_naive_sums(source);
            let view = PairView::new(source).with_samples((5..35).rev().collect()).unwrap();
            let view = view.with_features((0..n).step_by(2).collect()).unwrap();
            let view = view.with_scales(noise(n.div_ceil(2), 1).data.into()).unwrap();
            assert_eq!(
                (view.points().is_some(), view.is_complete()),
                (source.points().is_some(), source.is_complete())
            );
            check_against_naive_sums(&view);
        }
    }
}

#[test]
fn dense_pairs_follow_their_layout() {
    let pairs = DensePairs::new(3, 2, vec![1.0, 2.0, 3.0, 4.0, 5.0, 6.0]).unwrap();
    assert_eq!(vector(&pairs, (0, 1)).as_slice(), [1.0, 2.0]);
    assert_eq!(vector(&pairs, (2, 0)).as_slice(), [3.0, 4.0]);
    assert_eq!(vector(&pairs, (1, 2)).as_slice(), [5.0, 6.0]);
}

#[test]
fn views_compose() {
    let pairs = dense(6, 4);
    let view =
        PairView::new(&pairs).with_samples(vec![5, 1, 3]).unwrap().with_scales(vec![1.0, 2.0, 3.0, 4.0]).unwrap();
    let view = view.with_features(vec![3, 1]).unwrap().with_samples(vec![2, 0]).unwrap();
    let (view, whole) = (view.with_scales(vec![0.5, 4.0]).unwrap(), vector(&pairs, (3, 5)));
    assert_eq!(vector(&view, (0, 1)).as_slice(), [2.0 * whole[3], 8.0 * whole[1]]);
}

#[test]
fn a_common_offset_costs_no_accuracy() {
    let points = noise(30, 3).map(|value| (value * 1024.0).round() / 1024.0);
    let (near, far) = (VectorPairs::new(&points).unwrap(), VectorPairs::new(&points.add_scalar(1e12)).unwrap());
    assert_eq!(near.second_moments(), far.second_moments());
}

#[test]
fn bad_input_is_named() {
    let mut values = vec![0.0; 12];
    values[9] = f64::NAN;
    let message = DensePairs::new(4, 2, values).unwrap_err().to_string();
    assert!(message.contains("samples 2 and 4, feature 2"), "{message}");
    assert!(DensePairs::new(4, 2, vec![0.0; 11]).is_err() && DensePairs::new(0, 2, Vec::new()).is_err());
    assert!(DensePairs::new(u32::MAX as usize, usize::MAX, Vec::new()).is_err());
    let message =
        VectorPairs::new(&DMatrix::from_row_slice(2, 2, &[0.0, 1.0, f64::INFINITY, 2.0])).unwrap_err().to_string();
    assert!(message.contains("row 2, column 1"), "{message}");

    let pairs = dense(4, 2);
    let view = || PairView::new(&pairs);
    assert!([vec![], vec![4], vec![1, 1]].into_iter().all(|samples| view().with_samples(samples).is_err()));
    assert!([vec![], vec![2]].into_iter().all(|features| view().with_features(features).is_err()));
    assert!([vec![1.0], vec![1.0, f64::NAN]].into_iter().all(|scales| view().with_scales(scales).is_err()));
}

#[test]
fn reading_in_place_gives_the_bits_that_copying_gives() {
    struct Copied<'a>(&'a dyn PairSource);
    impl PairSource for Copied<'_> {
        fn samples(&self) -> usize {
            self.0.samples()
        }
        fn features(&self) -> usize {
            self.0.features()
        }
        fn partners(&self, sample: usize) -> Vec<usize> {
            self.0.partners(sample)
        }
        fn pair(&self, i: usize, j: usize, out: &mut [f64]) {
            self.0.pair(i, j, out);
        }
    }
    let wave = |count: usize| (1..=count).map(|at| (at as f64).sin()).collect::<Vec<_>>();
    for n in [3, 4, 11] {
        let dense = DensePairs::new(5, n, wave(10 * n)).unwrap();
        let some = PairView::new(&dense).with_samples(vec![4, 0, 2]).unwrap();
        let narrow = some.clone().with_features((1..n).collect()).unwrap();
        let scaled = [&some, &narrow].map(|view| view.clone().with_scales(wave(view.features())).unwrap());
        for view in [&some, &narrow].into_iter().chain(&scaled) {
            let (metric, pairs) =
                (Metric::from_diagonal(wave(view.features()).into()).unwrap(), [(0, 1), (1, 1), (2, 0)]);
            assert_eq!(view.distances(&metric, &pairs), Copied(view).distances(&metric, &pairs));
            assert_eq!(view.diagonal_scatter(&pairs, &wave(3)), Copied(view).diagonal_scatter(&pairs, &wave(3)));
        }
    }
}

#[test]
fn a_diagonal_metric_gives_the_squared_lengths_of_its_projections() {
    for n in [0, 1, 7, 8, 21] {
        let metric = Metric::identity(n).absorb(&vec![0.3; n]).unwrap_or(Metric::identity(0));
        let vectors: Vec<f64> = (0..50).map(|at| f64::from(at).sin()).collect();
        let lengths: Vec<f64> = metric.project(&vectors).column_iter().map(|column| column.norm_squared()).collect();
        assert_eq!(metric.distances(&vectors), lengths);
    }
}
