//! Empty edges, short and long gaps, and unseen markers.

use dtw_lmnn_core::{Axis, Channel, Recording, Silent, nalgebra::Vector3};
use dtw_lmnn_prepare::{Error, GapPolicy, Preparation, inspect};

use crate::support::*;
use crate::walker::*;

const GAP: f64 = f64::NAN;

fn walk() -> Recording {
    Walker { heading: 30.0, turn: 40.0, ..Walker::default() }.markers(PLUG_IN_GAIT)
}

#[test]
fn a_trial_runs_from_when_the_subject_is_in_view_until_it_leaves() {
    let edges = [("", 0..10), ("LHEE", 0..35), ("RASI", 12..30), ("", 115..120), ("RWRA", 108..120)];
    let ragged = edges.into_iter().fold(walk(), |walk, (marker, frames)| hide(&walk, marker, frames));
    let preparer = fit(std::slice::from_ref(&ragged));
    assert_eq!(preparer.apply(&ragged).unwrap(), preparer.apply(&walk().cut(35..108).unwrap()).unwrap());
    assert_mentions(
        &refusal(Preparation::default().with_trim(false), &[ragged]),
        &["LHEE.x", "from frame 1 to frame 35"],
    );
}

#[test]
fn without_trimming_a_short_edge_gap_holds_the_nearest_value() {
    let series = prepare(Preparation::default().with_trim(false), &hide(&walk(), "LWRA", 0..3));
    assert_eq!(channel(&series, "LWRA.y")[..3], [channel(&series, "LWRA.y")[3]; 3]);
}

#[test]
fn a_short_gap_is_bridged_by_a_line() {
    let series = prepare(Preparation::default(), &hide(&walk(), "LWRA", 50..53));
    let whole = prepare(Preparation::default(), &walk());
    let (filled, truth) = (channel(&series, "LWRA.z"), channel(&whole, "LWRA.z"));
    assert!((filled[51] - (truth[49] + truth[53]) / 2.0).abs() < 1e-9);
    assert_eq!((&filled[..50], &filled[53..]), (&truth[..50], &truth[53..]));
}

#[test]
fn a_marker_that_leaps_to_the_origin_is_hidden_but_one_that_starts_there_is_not() {
    let hidden = hide(&hide(&walk(), "LWRA", 50..53), "RHEE", 0..4);
    let zeroed = edit(&hidden, |columns| {
        columns.iter_mut().flat_map(|(_, values)| values).filter(|value| value.is_nan()).for_each(|value| *value = 0.0);
    });
    assert_eq!(prepare(Preparation::default(), &zeroed), prepare(Preparation::default(), &hidden));
    assert_eq!(inspect(&[zeroed]).gaps.values, 21);

    let line = position_columns(|axis| Channel::marker("pen", axis), |t| Vector3::repeat(t as f64));
    assert_eq!(prepare(Preparation::default(), &recording("line", line)).frames(), FRAMES);
}

#[test]
fn a_gap_in_angles_is_bridged_the_short_way() {
    let series = prepare(Preparation::default().with_angles(["*"]), &plain(&[("crank", &[350.0, GAP, 10.0])]));
    assert_eq!(series.values(), [-10.0, 0.0, 10.0]);

    // Near a heading of 90°, the file's x and z angles swing by half a turn.
    let walk = Walker { turn: 180.0, ..Walker::default() }.skeleton();
    let [gapped, whole] = [hide(&walk, "root.rx", 56..64), walk].map(|walk| prepare(Preparation::default(), &walk));
    assert!(difference(gapped.values(), whole.values()) < 1.5);
}

#[test]
fn a_long_gap_is_an_error_that_names_the_place_and_the_options() {
    for (frames, place) in
        [(50..71, "frame 51 to frame 71"), (5..30, "frame 6 to frame 30"), (40..120, "frame 41 to frame 120")]
    {
        let gapped = hide(&walk(), "LWRA", frames).with_name("trial 7");
        let message = refusal(Preparation::default(), &[walk(), gapped.clone()]);
        assert_mentions(&message, &["trial 7", "LWRA.x", place, "`max_gap` is 20", "drop-channel", "drop-trial"]);
        assert!(matches!(fit(&[walk()]).apply(&gapped), Err(Error::Gap { .. })));
        assert_eq!(prepare(Preparation::default().with_max_gap(80), &gapped).frames(), FRAMES);
    }
}

#[test]
fn an_unseen_marker_is_an_error_unless_it_is_excluded() {
    let training = [walk(), hide(&walk(), "RHEE", 0..FRAMES).with_name("trial 7")];
    assert_mentions(&refusal(Preparation::default(), &training), &["trial 7", "RHEE.x", "never seen", "`exclude`"]);
    assert_eq!(Preparation::default().with_exclude(["RHEE"]).fit(&training, &Silent).unwrap().channels().len(), 21);
    assert!(matches!(fit(&[walk()]).apply(&hide(&walk(), "", 0..FRAMES)), Err(Error::Unseen { .. })));
}

#[test]
fn channels_can_be_dropped_for_their_gaps() {
    let training = [walk(), hide(&walk(), "LASI", 40..80), hide(&walk(), "RHEE", 0..FRAMES), without(&walk(), "LWRA")];
    let (settings, warnings) = (Preparation::default().with_on_gap(GapPolicy::DropChannel), Warnings::default());
    let preparer = settings.fit(&training, &warnings).unwrap();
    assert_mentions(&warnings.text(), &["LASI, RHEE, LWRA"]);
    assert_eq!(preparer.channels().len(), 15);
    assert!(training.iter().all(|trial| !preparer.drops(trial) && preparer.apply(trial).is_ok()));

    // A fold that has none of the gaps drops the same channels, once they are settled.
    let fold = settings.settle(&training).unwrap().fit(&training[..1], &Silent).unwrap();
    assert!(training.iter().all(|trial| fold.apply(trial) == preparer.apply(trial)));
    assert_mentions(&refusal(settings, &[hide(&walk(), "", 40..80)]), &["frame 41"]);
}

#[test]
fn trials_can_be_dropped_for_their_gaps() {
    let odd = Walker { up: Axis::Z, unit: 1e-6, ..Walker::default() }.markers(PLUG_IN_GAIT);
    let training = [walk(), hide(&odd, "LASI", 40..80).with_name("trial 7")];
    let (settings, warnings) = (Preparation::default().with_on_gap(GapPolicy::DropTrial), Warnings::default());
    let preparer = settings.fit(&training, &warnings).unwrap();
    assert_mentions(&warnings.text(), &["trial 7"]);
    assert_eq!(training.each_ref().map(|trial| preparer.drops(trial)), [false, true]);
    assert_eq!(preparer.apply(&walk()), fit(&[walk()]).apply(&walk()));
    let by_pelvis = settings.clone().with_include(["LWRA"]).with_heading_markers("LASI", "RASI");
    assert!(by_pelvis.fit(&training, &Silent).unwrap().drops(&training[1]));
    assert_mentions(&refusal(settings, &training[1..]), &["no trial is left", "LASI"]);
}

#[test]
fn plain_channels_lose_their_padding_but_are_filled_only_on_request() {
    let padded = plain(&[("a", &[1.0, 2.0, GAP, GAP]), ("b", &[3.0, 5.0, GAP, GAP])]);
    assert_eq!(prepare(Preparation::default(), &padded).values(), [1.0, 2.0, 3.0, 5.0]);
    for (values, frame) in [([1.0, GAP, 3.0], "frame 2"), ([GAP, 2.0, 3.0], "frame 1")] {
        let table = plain(&[("a", &[1.0, 2.0, 4.0]), ("b", &values)]);
        assert_mentions(&refusal(Preparation::default(), &[table]), &["table", "channel b", frame, "`max_gap`"]);
    }
    assert_eq!(
        prepare(Preparation::default().with_max_gap(1), &plain(&[("a", &[1.0, GAP, 3.0])])).values(),
        [1.0, 2.0, 3.0]
    );
}

#[test]
fn a_marker_that_stays_at_the_origin_is_unseen_unless_it_always_does() {
    let zeroed = edit(&walk(), |columns| {
        columns
            .iter_mut()
            .filter(|(channel, _)| channel.joint() == Some("LWRA"))
            .for_each(|(_, values)| values.fill(0.0));
    });
    assert!(matches!(fit(&[walk()]).apply(&zeroed), Err(Error::Unseen { .. })));
    assert_eq!(prepare(Preparation::default(), &zeroed).frames(), FRAMES);
}
