//! Descriptions of raw data: `inspect` and `body`.

use dtw_lmnn_core::{Axis, Recording, WarningKind};
use dtw_lmnn_prepare::{Body, Inspection, body, inspect};

use crate::support::*;
use crate::walker::*;

fn warnings(inspection: &Inspection, kind: WarningKind) -> String {
    inspection.warnings.iter().filter(|warning| warning.kind == kind).map(|warning| format!("{warning}\n")).collect()
}

fn clean() -> Vec<Recording> {
    let trial = |at: usize| {
        let walk = Walker { turn: at as f64, ..Walker::default() }.markers(PLUG_IN_GAIT).cut(at..FRAMES).unwrap();
        let subject = ["Zoe", "Anna"][at / 4];
        prefixed(&walk, &format!("{subject}:"))
            .with_name(format!("t{at}"))
            .with_label(["walk", "run"][at % 2])
            .with_group(subject)
    };
    (0..8).map(trial).collect()
}

#[test]
fn clean_data_is_described_without_warnings() {
    let inspection = inspect(&clean());
    assert_eq!(inspection.warnings, []);
    assert_eq!((inspection.samples, inspection.frames.min, inspection.frames.max), (8, 113, 120));
    assert_eq!((inspection.channels.len(), &*inspection.channels[0]), (24, "LASI.x"));
    assert_eq!(inspection.classes, [("walk".into(), 4), ("run".into(), 4)]);
    assert_eq!(inspection.groups, [("Zoe".into(), 4), ("Anna".into(), 4)]);
    let json = serde_json::to_string(&inspection).unwrap();
    assert_mentions(&json, &[r#""classes":{"walk":4,"run":4}"#, r#""frames":{"min":113,"max":120}"#]);
    assert_eq!((inspection.frame_rates, inspection.units), (vec![100.0], vec!["mm".to_owned()]));
    assert_eq!(inspect(&[]), Inspection::default());
}

#[test]
fn faults_in_the_samples_are_reported() {
    let mut all = clean();
    all.push(all[0].clone().with_name("copy"));
    all.push(all[1].clone().with_name("relabelled").with_label("hop"));
    all.push(Walker { turn: 99.0, ..Walker::default() }.markers(PLUG_IN_GAIT).with_name("stray"));
    let inspection = inspect(&all);
    assert_mentions(
        &warnings(&inspection, WarningKind::Duplicate),
        &["copy = t0\n", "different labels: relabelled = t1\n"],
    );
    assert_mentions(&warnings(&inspection, WarningKind::SmallClass), &[": hop (1)\n"]);
    assert_mentions(&warnings(&inspection, WarningKind::Groups), &["the person: hop\n", "others do: stray\n"]);
    assert_mentions(&warnings(&inspection, WarningKind::OddFile), &["no label", ": stray\n"]);
}

#[test]
fn faults_in_the_channels_are_reported() {
    let walk = Walker::default().markers(PLUG_IN_GAIT);
    let gapped = hide(&hide(&hide(&walk, "LWRA", 40..70), "RHEE", 0..FRAMES), "LSHO", 50..52).with_name("gapped");
    let other = without(&Walker { unit: 1.0, ..Walker::default() }.markers(PLUG_IN_GAIT), "RWRA")
        .with_frame_rate(60.0)
        .unwrap();
    let inspection = inspect(&[walk, gapped, other]);
    assert_eq!((inspection.gaps.recordings, inspection.gaps.values, inspection.gaps.longest), (1, 3 * 152, FRAMES));
    assert_mentions(
        &warnings(&inspection, WarningKind::Gaps),
        &[": RHEE in gapped\n", ": LWRA in gapped (frames 41 to 70)\n"],
    );
    assert_mentions(
        &warnings(&inspection, WarningKind::Mismatch),
        &["RWRA (in 2 of 3)", "units differ", "100 in 2, 60 in 1"],
    );

    let skeletons = [Walker::default(), Walker { order: ZXY, unit: 1.0, ..Walker::default() }].map(|w| w.skeleton());
    assert_mentions(
        &warnings(&inspect(&skeletons), WarningKind::Mismatch),
        &["rotation orders", "lfemur", "half the size"],
    );
    let table = plain(&[("live", &[0.0, 9.0]), ("small", &[0.0, 1e-9]), ("noise", &[0.0, 1e-14])]);
    assert_mentions(&warnings(&inspect(&[table]), WarningKind::DeadChannel), &[": noise\n"]);
}

fn figure(recording: Recording) -> Option<Body> {
    let training = [recording];
    body(&training, &fit(&training))
}

#[test]
fn a_body_is_seen_from_the_front() {
    for up in [Axis::Y, Axis::Z] {
        let walker = Walker { up, heading: 140.0, start: [3.0, 1.0], ..Walker::default() };
        let points = figure(walker.skeleton()).unwrap().points;
        let knee = &points[3];
        assert_eq!((&*knee.name, knee.parent), ("ltibia", Some(2)));
        assert!(difference(&[knee.x, knee.y], &[100.0, -500.0]) < 1e-6);

        let points = figure(prefixed(&walker.markers(PLUG_IN_GAIT), "Anna:")).unwrap().points;
        let shoulder = &points[2];
        assert_eq!((points.len(), &*shoulder.name, shoulder.parent), (8, "LSHO", None));
        assert!(difference(&[shoulder.x, shoulder.y], &[200.0, 1450.0]) < 40.0);
    }
    assert_eq!(figure(plain(&[("a", &[1.0, 2.0])])), None);
}
