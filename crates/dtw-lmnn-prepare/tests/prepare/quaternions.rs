//! q and −q are one rotation.

use dtw_lmnn_core::{Axis, ChannelKind, Recording, Silent};
use dtw_lmnn_prepare::Preparation;
use proptest::prelude::*;

use crate::support::*;
use crate::walker::about;

const SPELLINGS: [[&str; 4]; 5] = [
    ["qw", "qx", "qy", "qz"],
    ["x", "y", "z", "w"],
    ["Wand.qx", "Wand.qy", "Wand.qz", "Wand.qw"],
    ["Quat_q0", "Quat_q1", "Quat_q2", "Quat_q3"],
    ["Orientation W (1)", "Orientation X (1)", "Orientation Y (1)", "Orientation Z (1)"],
];

/// A turn that passes half a circle, where each part changes its sign.
fn spin(names: [&str; 4], start: f64, sign: impl Fn(usize) -> f64) -> Recording {
    let at = |t: usize| (about(Axis::Y, start + 9.0 * t as f64) * about(Axis::X, t as f64)).coords * sign(t);
    Recording::from_frames("spin", names, &(0..40).map(|t| <[f64; 4]>::from(at(t))).collect::<Vec<_>>()).unwrap()
}

proptest! {
    #![proptest_config(seeded(60))]

    /// Predictions depend on the series alone.
    #[test]
    fn negating_any_frames_changes_no_prepared_value(
        names in prop::sample::select(&SPELLINGS[..]),
        start in prop_oneof![Just(180.0), -360.0..360.0],
        flips in prop::collection::vec(any::<bool>(), 40),
    ) {
        let (given, flipped) = (spin(names, start, |_| 1.0), spin(names, start, |t| if flips[t] { -1.0 } else { 1.0 }));
        let [preparer, other] = [&given, &flipped].map(|one| fit(&[one.clone(), spin(names, 0.0, |_| 1.0)]));
        prop_assert_eq!(&preparer, &other);
        let series = preparer.apply(&flipped)?;
        prop_assert_eq!(&series, &preparer.apply(&given)?);
        prop_assert!(series.values().chunks(40).all(|part| largest_step(part) < 0.1));
        prop_assert_eq!(series.channels()[0].kind(), ChannelKind::Quaternion);
        prop_assert_eq!(preparer.select(&[1])?.inputs(), names);
    }
}

#[test]
fn other_names_or_lengths_must_be_declared() {
    for (names, length) in [(["real", "i", "j", "k"], 1.0), (SPELLINGS[0], 16384.0)] {
        let (given, negated) = (spin(names, 10.0, |_| length), spin(names, 10.0, |_| -length));
        assert_eq!(prepare(Preparation::default(), &negated).values(), negated.values());
        let declared = || Preparation::default().with_quaternions(["*"]);
        assert_eq!(prepare(declared(), &negated), prepare(declared(), &given));
    }
    let training = [spin(SPELLINGS[0], 0.0, |_| -1.0)];
    let raw = Preparation::default().with_canonical_angles(false);
    assert_eq!(prepare(raw.clone(), &training[0]).values(), training[0].values());
    assert_mentions(&refusal(raw.with_quaternions(["qw", "qx"]), &training), &["`quaternions`", "four", "qw, qx"]);
}

#[test]
fn a_row_of_zeros_is_a_gap() {
    let training = [spin(SPELLINGS[0], 0.0, |_| 1.0)];
    let preparer = Preparation::default().fit(&training, &Silent).unwrap();
    let dropped = spin(SPELLINGS[0], 0.0, |t| (7.0 - t as f64).clamp(-1.0, 1.0));
    let [whole, bridged] = [&training[0], &dropped].map(|one| preparer.apply(one).unwrap());
    assert!(difference(whole.values(), bridged.values()) < 0.01);
}
