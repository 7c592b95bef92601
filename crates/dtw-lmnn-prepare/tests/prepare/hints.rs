//! Messages name settings only through hints, so that any front end can use its own words.

use dtw_lmnn_core::{Axis, Mention, Silent};
use dtw_lmnn_prepare::{GapPolicy, Preparation, inspect};

use crate::support::*;
use crate::walker::*;

fn by_name(mention: &Mention) -> String {
    format!("<{}>", mention.setting.name())
}

#[test]
fn every_setting_in_an_error_can_be_reworded() {
    let (table, default) = (plain(&[("a", &[1.0, f64::NAN, 3.0]), ("b", &[1.0, 2.0, 3.0])]), Preparation::default);
    let cases = [
        (default(), "<max_gap> is 0; in training, <exclude> or <on_gap>"),
        (default().with_on_gap(GapPolicy::DropTrial), "<on_gap>: no trial is left. table: channel a has a gap"),
        (default().with_include(["c"]), "<include>: nothing matches `c`"),
        (default().with_exclude(["*"]), "<include> and <exclude>: no channel is left"),
        (default().with_downsample(0), "<downsample>: it must be"),
        (default().with_max_gap(1).with_frame_rate(5.0), "convert to <frame_rate>; <downsample> needs none"),
        (default().with_heading_markers("a", "b"), "<heading_markers>: the data has no two markers; <positions>"),
    ];
    for (settings, expected) in cases {
        let error = settings.fit(std::slice::from_ref(&table), &Silent).unwrap_err();
        let reworded = error.message().worded(by_name);
        assert!(reworded.contains(expected), "{reworded}");
    }
}

#[test]
fn every_setting_in_an_inspection_can_be_reworded() {
    let walk = Walker::default().markers(PLUG_IN_GAIT);
    let gapped = hide(&hide(&walk, "LWRA", 40..70), "RHEE", 0..FRAMES).with_frame_rate(60.0).unwrap();
    let text: String = inspect(&[walk, gapped]).warnings.iter().map(|warning| warning.worded(by_name)).collect();
    assert_mentions(&text, &["<frame_rate>", "<max_gap>", "<exclude>"]);
}

#[test]
fn a_setting_without_effect_is_named() {
    let heard = |settings: Preparation, recording| {
        let warnings = Warnings::default();
        settings.fit(&[recording], &warnings).unwrap();
        warnings.text()
    };
    let (table, default) = (plain(&[("a", &[1.0, 2.0])]), Preparation::default);
    let unused = default().with_up(Axis::Z).with_remove_heading(false).with_canonical_angles(false);
    assert_mentions(
        &heard(unused.clone(), table),
        &["`remove_heading` and `up` had no", "`canonical_angles` had no effect"],
    );
    assert_eq!(heard(unused, Walker::default().skeleton()), "");
    assert_mentions(&heard(default().with_angles(["root"]), Walker::default().skeleton()), &["`angles` had no effect"]);

    let warnings = Warnings::default();
    default().with_exclude(["a"]).with_downsample(2).review_for_table(&warnings);
    assert_eq!(warnings.text(), "the data is a feature table; `downsample` had no effect\n");
}
