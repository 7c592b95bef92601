//! Dead channels are zero, and live ones are untouched.

use dtw_lmnn_core::nalgebra::Vector3;
use dtw_lmnn_core::{Axis, Channel};
use dtw_lmnn_prepare::Preparation;

use crate::support::*;
use crate::walker::*;

#[test]
fn plain_channels_keep_their_bits() {
    let table = plain(&[("a", &[-0.0, 725.1, 0.1 + 0.2]), ("b", &[1e6, 1e6 + 1e-3, f64::MIN_POSITIVE])]);
    let bits = |values: &[f64]| values.iter().map(|value| value.to_bits()).collect::<Vec<_>>();
    assert_eq!(bits(prepare(Preparation::default(), &table).values()), bits(table.values()));
}

#[test]
fn constants_and_rounding_noise_are_dead_at_any_scale_but_a_small_channel_is_not() {
    for scale in [2_f64.powi(-20), 1.0, 2_f64.powi(20), 1e305] {
        let trial = |level: f64| {
            let columns = [[-900.0, 900.0], [7.125, 7.125], [1e-14, -3e-14], [0.0, 1e-7], [level, level]];
            let columns = columns.map(|values| values.map(|value| value * scale));
            plain(
                &["force", "finger", "clavicle", "strain", "level"]
                    .into_iter()
                    .zip(columns.iter().map(|c| &c[..]))
                    .collect::<Vec<_>>(),
            )
        };
        let preparer = fit(&[trial(1.0), trial(2.0)]);
        assert_eq!(preparer.dead(), [1, 2]);
        assert_mentions(&preparer.summary().join("\n"), &["finger, clavicle"]);

        let new = edit(&trial(3.0), |columns| columns[2].1 = vec![5.0, 6.0]);
        let series = preparer.apply(&new).unwrap();
        assert_eq!(series.values()[2..], [0.0, 0.0, 0.0, 0.0, 0.0, 1e-7 * scale, 3.0 * scale, 3.0 * scale]);
    }
}

#[test]
fn a_raw_angle_that_never_changes_is_zero() {
    let ankle = rotation_columns("ankle", ZYX, |t| about(Axis::Z, t as f64 / 4.0) * about(Axis::X, t as f64 / 3.0));
    let preparer = fit(&[recording("ankle", ankle)]);
    assert_eq!(preparer.dead().iter().map(|&at| preparer.channels()[at].name()).collect::<Vec<_>>(), ["ankle.ry"]);
}

#[test]
fn a_straight_walk_along_any_axis_keeps_its_progress() {
    let series = prepare(Preparation::default(), &Walker { heading: 90.0, ..Walker::default() }.skeleton());
    assert!((channel(&series, "root.tz")[FRAMES - 1] - 2380.0).abs() < 1e-6);
}

#[test]
fn a_marker_that_is_fixed_in_the_room_does_not_give_away_the_start() {
    let post = position_columns(|axis| Channel::marker("POST", axis), |_| Vector3::new(1.0, 2.0, 3.0));
    let trials =
        Walker::default().trials().map(|walker| edit(&walker.markers(PLUG_IN_GAIT), |c| c.extend(post.clone())));
    assert_eq!(fit(&trials).dead(), [24, 25, 26]);
}
