//! A quick form of the example `planted`.

mod simulation;

use dtw_lmnn_core::{Labels, Recording, Series, Silent};
use dtw_lmnn_curves::{Differences, Error};
use simulation::{CHANNEL, SPAN, Study};

fn series(recordings: &[Recording]) -> Vec<Series> {
    let one =
        |one: &Recording| Series::from_channel_major(one.name(), one.channels().to_vec().into(), one.values().into());
    recordings.iter().map(one).collect::<Result<_, _>>().unwrap()
}

fn find(recordings: &[Recording]) -> Differences {
    let [labels, groups] = [Recording::label, Recording::group].map(|of| Labels::new(recordings.iter().flat_map(of)));
    Differences::find(&series(recordings), &labels, Some(&groups), 0, &Silent).unwrap()
}

#[test]
fn a_planted_difference_is_found_in_its_channel_and_span_with_its_size() {
    let (many, few) = (Study { size: -12.0, ..Study::PLAIN }, Study { size: 12.0, subjects: 4, ..Study::PLAIN });
    let patients = Study { size: -60.0, patients: true, subjects: 30, takes: 2, ..Study::PLAIN };
    for study in [many, few, patients, Study { mixed: 1, ..patients }] {
        let found = find(&study.recordings(1));
        let [span] = &found.channels[CHANNEL].when[..] else { panic!("{study:?}: {:?}", found.channels) };
        assert!((span.from - SPAN[0]).abs() < 0.05 && (span.to - SPAN[1]).abs() < 0.05, "{span:?}");
        assert!([span.mean, span.peak].iter().all(|size| (size / study.size - 1.0).abs() < 0.2), "{span:?}");
        assert_eq!(span.class, "b");
        assert_eq!(found.channels.iter().flat_map(|channel| &channel.when).count(), 1, "{study:?}");

        let ([a, b], peak) = (&found.curves(CHANNEL)[..], (100.0 * span.peak_at).round() as usize) else { panic!() };
        assert!((b.mean[peak] - a.mean[peak] - span.peak).abs() < 1e-3 || study.mixed > 0);
    }
}

#[test]
fn subjects_that_only_differ_from_each_other_are_seldom_marked() {
    let small = Study { channels: 3, takes: 4, ..Study::PLAIN };
    let (quirky, patients) = (Study { quirk: 6.0, ..small }, Study { patients: true, ..small });
    for study in [small, quirky, Study { subjects: 4, ..quirky }, patients, Study { mixed: 2, ..patients }] {
        let is_marked = |&seed: &u64| find(&study.recordings(seed)).channels.iter().any(|one| !one.when.is_empty());
        let marked = (0..20).filter(is_marked).count();
        assert!(marked <= 3, "{marked} of 20 in {study:?}");
    }
}

#[test]
fn one_unusual_class_does_not_make_the_others_differ_even_if_some_subjects_lack_a_class() {
    // Every other take of `a` becomes a third class that is just like it, and three subjects never do that.
    let recordings = Study { size: 20.0, ..Study::PLAIN }.recordings(3).into_iter().enumerate();
    let relabelled = recordings.map(|(at, one)| if at % 4 == 2 && at >= 24 { one.with_label("like a") } else { one });
    let found = find(&relabelled.collect::<Vec<_>>());
    let [span] = &found.channels[CHANNEL].when[..] else { panic!("{:?}", found.channels) };
    assert!(span.class == "b" && (span.mean / 20.0 - 1.0).abs() < 0.15, "{span:?}");
}

#[test]
fn a_class_that_is_only_slower_differs_in_duration_alone() {
    let slowed = |one: Recording| {
        let times = if one.label() == Some("b") { 2 } else { 1 };
        let between = |values: &[f64], at: usize| (values[at / times] + values[at.div_ceil(times)]) / 2.0;
        let slowed = |values: &[f64]| Vec::from_iter((0..=times * (values.len() - 1)).map(|at| between(values, at)));
        let values: Vec<_> = one.values().chunks(one.frames()).map(slowed).collect();
        let slow = Recording::from_channels(one.name(), one.channels().to_vec(), &values).unwrap();
        slow.with_label(one.label().unwrap()).with_group(one.group().unwrap())
    };
    let found = find(&Study::PLAIN.recordings(2).into_iter().map(slowed).collect::<Vec<_>>());
    assert!((found.duration[0].difference / found.duration[0].mean - 0.5).abs() < 0.07, "{:?}", found.duration);
    assert!(found.channels.iter().all(|channel| channel.when.is_empty() && channel.range.is_empty()));
}

#[test]
fn flat_tiny_and_mismatched_series_give_no_finding_and_no_panic() {
    let labels = Labels::new([0, 1, 0, 1]);
    for values in [vec![0.1], vec![0.1; 7], vec![f64::MAX, f64::MIN, 0.0]] {
        let all = series(&vec![Recording::from_channels("flat", ["x"], &[values]).unwrap(); 4]);
        let found = Differences::find(&all, &labels, None, 0, &Silent).unwrap();
        assert!(found.channels[0].when.is_empty() && found.duration.is_empty() && found.curves(1).is_empty());
        assert!(matches!(Differences::find(&all[..3], &labels, None, 0, &Silent), Err(Error::Input)));
    }
}
