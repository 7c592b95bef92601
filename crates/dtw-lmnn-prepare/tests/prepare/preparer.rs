//! A fitted preparer: stable across folds, selectable, and safe to load.

use std::sync::Arc;

use dtw_lmnn_core::{Axis, Recording, Silent};
use dtw_lmnn_prepare::{Error, GapPolicy, Preparation, Preparer, body};
use proptest::prelude::*;

use crate::support::*;
use crate::walker::*;

fn data_sets() -> [[Recording; 3]; 3] {
    let trials = Walker { up: Axis::Z, ..Walker::default() }.trials();
    [trials.map(|w| w.skeleton()), trials.map(|w| w.markers(PLUG_IN_GAIT)), trials.map(|w| w.markers(NUMBERED))]
}

#[test]
fn folds_give_bit_equal_series_that_share_their_channels() {
    let [first, second, third] = Walker::default().trials();
    // Each subject has a skeleton of another size, and one has another rotation order.
    let subjects =
        [Walker { order: ZXY, ..first }, Walker { unit: 0.0012, ..second }, Walker { unit: 0.0009, ..third }];
    for all in data_sets().into_iter().chain([subjects.map(|walker| walker.skeleton())]) {
        let (one, other) = (fit(&all[..2]), fit(&[all[0].clone(), all[2].clone()]));
        for recording in &all {
            let series = one.apply(recording).unwrap();
            assert!(Arc::ptr_eq(series.channels(), one.channels()));
            assert_eq!(series, other.apply(recording).unwrap());
        }
    }
}

#[test]
fn each_selected_channel_has_the_same_values_and_needs_exactly_its_inputs() {
    let choices = [Preparation::default(), Preparation::default().with_remove_position(false).with_downsample(3)];
    for (training, settings) in data_sets().iter().flat_map(|set| choices.iter().map(move |settings| (set, settings))) {
        let preparer = settings.fit(training, &Silent).unwrap();
        let all = preparer.apply(&training[0]).unwrap();
        for at in 0..preparer.channels().len() {
            let selected = preparer.select(&[at]).unwrap();
            let inputs = selected.inputs();
            let reduced =
                edit(&training[0], |columns| columns.retain(|(c, _)| inputs.iter().any(|name| name == c.name())));
            assert_eq!(selected.apply(&reduced).unwrap().values(), all.channel_values(at).unwrap());
            assert!(matches!(selected.apply(&without(&training[0], &inputs[0])), Err(Error::Missing { .. })));
        }
    }
}

#[test]
fn a_selection_asks_for_little_and_trims_as_before() {
    let [skeletons, markers, _] = data_sets();
    let inputs = |training: &[Recording], name| {
        let preparer = fit(training);
        preparer.select(&[names(&preparer).iter().position(|own| *own == name).unwrap()]).unwrap().inputs()
    };
    assert_eq!(inputs(&skeletons, "ltibia.rx"), ["ltibia.rx"]);
    assert_eq!(inputs(&skeletons, "lfemur.rx"), ["lfemur.rz", "lfemur.ry", "lfemur.rx"]);
    assert_eq!(inputs(&markers, "LWRA.z"), ["LWRA.z"]);
    assert_eq!(inputs(&markers, "LWRA.x").len(), 8);

    let (preparer, late) = (fit(&markers), hide(&markers[0], "LHEE", 0..9));
    let (some, all) = (preparer.select(&[20, 2]).unwrap().apply(&late).unwrap(), preparer.apply(&late).unwrap());
    assert_eq!(some.values(), [channel(&all, "LWRA.z"), channel(&all, "LASI.z")].concat());
    for channels in [&[][..], &[1, 1], &[24]] {
        assert!(matches!(preparer.select(channels), Err(Error::Selection { .. })));
    }
}

#[test]
fn a_damaged_preparer_is_refused_or_harmless() {
    for training in &data_sets()[..2] {
        let preparer = Preparation::default().with_downsample(2).fit(training, &Silent).unwrap();
        let (bytes, short) = (postcard::to_stdvec(&preparer).unwrap(), [training[0].cut(0..5).unwrap()]);
        assert_eq!(postcard::from_bytes::<Preparer>(&bytes).unwrap(), preparer);
        let mut refused = 0;
        for (at, byte) in (0..bytes.len()).flat_map(|at| [0, 1, 4, 0x7f, 0xff].map(|byte| (at, byte))) {
            let damaged = [&bytes[..at], &[byte], &bytes[at + 1..]].concat();
            match postcard::from_bytes::<Preparer>(&damaged) {
                Ok(loaded) => drop((loaded.apply(&short[0]), loaded.summary(), loaded.inputs(), body(&short, &loaded))),
                Err(_) => refused += 1,
            }
        }
        assert!(refused > bytes.len());
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn whatever_is_fitted_prepares_its_training_data(
        set in 0..3_usize,
        frames in 1..30_usize,
        faults in prop::collection::vec(
            (0..24_usize, 0..30_usize, 1..30_usize, prop::sample::select(vec![f64::NAN, 0.0, 1e30])),
            0..8,
        ),
        policy in prop::sample::select(vec![GapPolicy::Error, GapPolicy::DropChannel, GapPolicy::DropTrial]),
        flags: [bool; 5],
    ) {
        static SETS: std::sync::LazyLock<[[Recording; 3]; 3]> = std::sync::LazyLock::new(data_sets);
        let faulty = edit(&SETS[set][0].cut(0..frames)?, |columns| {
            for (column, start, length, value) in faults {
                let column = column % columns.len();
                columns[column].1.iter_mut().skip(start).take(length).for_each(|old| *old = value);
            }
        });
        let settings = Preparation::default().with_on_gap(policy).with_trim(flags[0]).with_canonical_angles(flags[1]);
        let settings = settings.with_remove_position(flags[2]).with_remove_heading(flags[3]);
        let settings = settings.with_downsample(1 + usize::from(flags[4]));
        let training = [faulty, SETS[set][1].clone()];
        match settings.fit(&training, &Silent) {
            Ok(preparer) => prop_assert_eq!(preparer.apply(&training[0]).err().is_some(), preparer.drops(&training[0])),
            // With only two recordings, nothing shows that a marker far out is corrupt, so it bends the body's shape.
            Err(Error::Mismatch { .. }) => prop_assert!(training[0].values().contains(&1e30)),
            Err(error) => prop_assert!(matches!(error, Error::Gap { .. } | Error::Unseen { .. }), "{error}"),
        }
    }
}
