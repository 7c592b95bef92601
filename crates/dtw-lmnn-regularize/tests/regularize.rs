//! The algebra of equivalence classes, on data whose null space is known by construction.

use approx::assert_relative_eq;
use dtw_lmnn_regularize::{EffectiveDims, Error, Scatter, nalgebra::DMatrix, relevance};
use proptest::{prelude::*, test_runner::RngSeed};

fn matrix(rows: usize, columns: usize) -> impl Strategy<Value = DMatrix<f64>> {
    prop::collection::vec(-1.0..1.0, rows * columns).prop_map(move |values| DMatrix::from_vec(rows, columns, values))
}

fn scatter_of(columns: &DMatrix<f64>) -> Scatter {
    Scatter::from_vectors(columns.nrows(), columns.as_slice().chunks(columns.nrows())).unwrap()
}

/// Data of a known rank, an L, and rows that lie in the data's null space.
fn class() -> impl Strategy<Value = (usize, DMatrix<f64>, DMatrix<f64>, DMatrix<f64>)> {
    (1..6_usize, 1..4_usize, 1..5_usize).prop_flat_map(|(rank, nullity, rows)| {
        let n = rank + nullity;
        (matrix(n, n), matrix(rank, 40), matrix(rows, n), matrix(rows, nullity)).prop_map(move |(mix, x, l, extra)| {
            let axes = mix.qr().q();
            (rank, axes.columns(0, rank) * x, l, 10.0 * extra * axes.columns(rank, nullity).transpose())
        })
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn null_rows_change_no_distance_and_no_regularized_matrix((rank, x, l, null) in class()) {
        let (scatter, other) = (scatter_of(&x), &l + null);
        let projector = scatter.projector(EffectiveDims::All).unwrap();
        prop_assert_eq!(projector.dims(), rank);
        prop_assert!(scatter.equivalent(&l, &other, 1e-9).unwrap());
        prop_assert!(!scatter.equivalent(&l, &(&l * 1.001), 1e-9).unwrap());
        let regularized = projector.apply(&other).unwrap();
        assert_relative_eq!(regularized, projector.apply(&l).unwrap(), epsilon = 1e-9);
        assert_relative_eq!(&regularized * &x, &l * &x, epsilon = 1e-9);
    }

    #[test]
    fn the_regularized_matrix_has_the_least_norm_in_its_class((_, x, l, null) in class(), step in -1.0..1.0_f64) {
        let regularized = scatter_of(&x).projector(EffectiveDims::All).unwrap().apply(&l).unwrap();
        prop_assert!(regularized.norm() <= l.norm() + 1e-12);
        prop_assert!(regularized.norm() <= (&regularized + null * step * 1e-2).norm() + 1e-12);
    }

    #[test]
    fn projectors_are_symmetric_and_idempotent((rank, x, _, _) in class(), count in 1..9_usize) {
        let projector = scatter_of(&x).projector(EffectiveDims::Count(count)).unwrap();
        let phi = projector.matrix();
        prop_assert_eq!(projector.dims(), count.min(rank));
        assert_relative_eq!(phi.trace(), projector.dims() as f64, epsilon = 1e-10);
        assert_relative_eq!(phi, phi.transpose(), epsilon = 1e-12);
        assert_relative_eq!(phi, &phi * &phi, epsilon = 1e-12);
    }

    #[test]
    fn the_profile_matches_a_plain_eigendecomposition((rank, x, _, _) in class()) {
        let mut expected: Vec<f64> = (&x * x.transpose()).symmetric_eigenvalues().iter().copied().collect();
        expected.sort_by(|a, b| b.total_cmp(a));
        let spectrum = scatter_of(&x).spectrum().unwrap();
        assert_relative_eq!(spectrum.eigenvalues(), &expected[..rank], max_relative = 1e-9);
    }
}

#[test]
fn each_rule_keeps_what_it_says() {
    let c = DMatrix::from_diagonal(&vec![4.0, 90.0, 0.0, 6.0].into());
    let spectrum = Scatter::from_matrix(c).unwrap().spectrum().unwrap();
    for (rule, dims) in [("all", 3), ("2", 2), ("9", 3), ("89%", 1), ("95%", 2), ("100%", 3), (">5e-2", 2)] {
        let parsed: EffectiveDims = rule.parse().unwrap();
        assert_eq!((parsed.to_string().as_str(), spectrum.projector(parsed).unwrap().dims()), (rule, dims));
    }
    assert_relative_eq!(spectrum.projector(EffectiveDims::Count(1)).unwrap().matrix()[(1, 1)], 1.0);
    for rule in ["0", "0%", "101%", "NaN%", "-1", "some", ">1"] {
        assert!(rule.parse::<EffectiveDims>().is_err(), "{rule}");
    }
}

#[test]
fn a_small_feature_is_kept_a_dead_one_removed_and_copies_share_equally() {
    let vector = |t: f64| [1e6 * t.sin(), 1e-6 * t.cos(), 0.0, 1e6 * t.sin()];
    let scatter = Scatter::from_vectors(4, (0..50).map(|t| vector(t.into()))).unwrap();
    let projector = scatter.projector(EffectiveDims::All).unwrap();
    let l = projector.apply(&DMatrix::from_row_slice(1, 4, &[3e-6, 1e6, 7.0, -1e-6])).unwrap();
    assert_eq!(projector.dims(), 2);
    assert_relative_eq!(l.as_slice(), &[1e-6, 1e6, 0.0, 1e-6][..], max_relative = 1e-9);
}

#[test]
fn no_data_gives_zeros_and_never_nan() {
    for features in [0, 3] {
        let spectrum = Scatter::new(features).spectrum().unwrap();
        let l = spectrum.projector(EffectiveDims::Share(0.5)).unwrap().apply(&DMatrix::repeat(2, features, 1.0));
        assert_eq!(relevance(&l.unwrap()), vec![0.0; features]);
    }
}

#[test]
fn bad_input_is_refused_and_leaves_the_sum_alone() {
    let mut scatter = Scatter::new(2);
    assert!(matches!(scatter.push(&[1.0]), Err(Error::Shape { expected: 2, found: 1, .. })));
    assert!(matches!(scatter.push(&[1.0, f64::NAN]), Err(Error::NotFinite(_))));
    assert!(matches!(scatter.push(&[1.0, 1e200]), Err(Error::NotFinite(_))));
    assert_eq!(scatter, Scatter::new(2));
    for c in [[1.0, 0.5, 0.0, 1.0], [-1.0, 0.0, 0.0, 1.0]] {
        assert!(matches!(Scatter::from_matrix(DMatrix::from_row_slice(2, 2, &c)), Err(Error::NotScatter { .. })));
    }
}
