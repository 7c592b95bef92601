//! What a spotter promises, whatever is pushed and however.

use dtw_lmnn_core::{Recording, Silent, Take};
use dtw_lmnn_stream::{Error, Event, StreamModel, Trainer};
use proptest::{prelude::*, test_runner::RngSeed};

use crate::support::{CHANNELS, MODEL, frames, lesson, letters, spot, take};

proptest! {
    #![proptest_config(ProptestConfig { cases: 32, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn chunks_change_no_event_and_a_cut_changes_none_decided_before_it(
        script in "[owf.]{8}",
        seed in 10..1000_u64,
        gap in (0..160_usize, 0..25_usize),
        sizes in prop::collection::vec(0..50_usize, 0..12),
        cut in 0..250_usize,
    ) {
        let mut frames = frames(&take(&format!("{script}.o."), seed));
        frames[gap.0..][..gap.1].iter_mut().for_each(|frame| frame[0] = f64::NAN);
        let mut spotter = MODEL.spotter(CHANNELS).unwrap();
        let mut singly: Vec<Event> = frames.iter().flat_map(|frame| spotter.push(frame).unwrap()).collect();
        singly.extend(spotter.finish());
        prop_assert!(!singly.is_empty() && singly.is_sorted_by(|a, b| a.frames.end <= b.frames.start));

        let (mut spotter, mut chunked, mut rest) = (MODEL.spotter(CHANNELS).unwrap(), Vec::new(), &frames[..]);
        for size in sizes.into_iter().chain([usize::MAX]) {
            chunked.extend(spotter.push_chunk(rest.split_off(..size.min(rest.len())).unwrap()).unwrap());
        }
        chunked.extend(spotter.finish());
        prop_assert_eq!(&chunked, &singly);

        let cut = cut.min(frames.len());
        let before = |events: Vec<Event>| Vec::from_iter(events.into_iter().filter(|event| event.decided_at < cut));
        prop_assert_eq!(before(spot(&frames[..cut])), before(singly));
    }
}

#[test]
fn events_are_found_soon_and_repetitions_are_counted() {
    let all = Trainer::default().score(&MODEL, &[take("o.f.oooo.f.www.ow", 7)]).unwrap();
    assert_eq!((all.score.hits, all.score.false_alarms, all.score.marked), (10, 0, 10));
    assert!(all.score.delay.unwrap() <= all.median_length.unwrap() / 2.0);
}

#[test]
fn how_long_the_stream_has_run_changes_nothing() {
    let (early, wait) = (frames(&take("...o.ww.", 8)), frames(&take(&".".repeat(100), 9)));
    let mut late = spot(&[&wait[..], &early].concat());
    for event in &mut late {
        event.frames = event.frames.start - wait.len()..event.frames.end - wait.len();
        event.decided_at -= wait.len();
    }
    assert_eq!((letters(&late), late), ("oww".into(), spot(&early)));
}

#[test]
fn a_bad_frame_is_a_typed_error_and_changes_nothing() {
    let (frames, mut spotter) = (frames(&take(".o.", 8)), MODEL.spotter(CHANNELS).unwrap());
    assert_eq!(spotter.push_chunk(&frames[..30]).unwrap(), []);
    assert!(matches!(spotter.push(&[1.0]), Err(Error::Channels { frame: 31, expected: 2, found: 1, .. })));
    assert!(matches!(spotter.push_chunk(&[[0.0, 0.0], [0.0, f64::INFINITY]]), Err(Error::Infinite { frame: 32, .. })));
    let events = [spotter.push_chunk(&frames[30..]).unwrap(), spotter.finish()].concat();
    assert_eq!((letters(&events), events), ("o".into(), spot(&frames)));
    assert_eq!(MODEL.spotter(["a", "c"]).unwrap_err().to_string(), "the stream: it lacks b");
}

#[test]
fn channels_are_matched_by_name() {
    let (frames, mut spotter) = (frames(&take(".w.", 8)), MODEL.spotter(["b", "clock", "a"]).unwrap());
    let shuffled: Vec<[f64; 3]> = frames.iter().map(|frame| [frame[1], f64::NAN, frame[0]]).collect();
    assert_eq!([spotter.push_chunk(&shuffled).unwrap(), spotter.finish()].concat(), spot(&frames));
}

#[test]
fn a_short_gap_is_bridged_and_a_long_one_ends_the_open_event() {
    let take = take(".o...w.", 8);
    let (circle, mut frames) = (take.spans()[0].frames.clone(), frames(&take));
    frames[circle.start + 8..][..3].fill(vec![f64::NAN, 3.4e38]);
    assert_eq!(letters(&spot(&frames)), "ow");

    frames[circle.end..][..40].fill(vec![f64::NAN; 2]);
    let mut spotter = MODEL.spotter(CHANNELS).unwrap();
    assert_eq!(letters(&spotter.push_chunk(&frames[..circle.end + 11]).unwrap()), "o");
    let after = [spotter.push_chunk(&frames[circle.end + 11..]).unwrap(), spotter.finish()].concat();
    assert_eq!((letters(&after), spotter.frames_lost()), ("w".into(), 30));
    assert!(after[0].frames.start.abs_diff(take.spans()[1].frames.start) < 4);
}

#[test]
fn values_unlike_any_that_were_taught_are_no_event() {
    let wild = |scale: f64| Vec::from_iter((0..300_u32).map(|at| vec![scale * f64::from(at * at).sin(), scale]));
    assert_eq!([0.0, 5.0, 1e30].map(|scale| spot(&wild(scale)).len()), [0; 3]);
    assert_eq!(spot(&[]), []);
}

#[test]
fn the_threshold_trades_misses_against_false_alarms() {
    let take = take(".o.f.w.f.o.", 8);
    let count = |threshold| {
        let events = MODEL.clone().with_threshold(threshold).unwrap().spot(take.recording(), &Silent).unwrap();
        assert!(events.iter().all(|event| (threshold..1.0).contains(&event.score)));
        events.len()
    };
    assert!(count(1e-6) > 3 && count(0.5) == 3 && count(0.99) == 0);
    assert!([0.0, 1.0, f64::NAN].iter().all(|&bad| MODEL.clone().with_threshold(bad).is_err()));
}

#[test]
fn a_saved_model_spots_alike_and_a_damaged_one_is_refused() {
    let (saved, take) = (serde_json::to_value(MODEL.parts()).unwrap(), take(".o.w.", 8));
    let whole: &Recording = take.recording();
    let restore = |parts| StreamModel::new(serde_json::from_value(parts).ok()?, None).ok();
    let restored = restore(saved.clone()).unwrap();
    assert_eq!(restored.spot(whole, &Silent), MODEL.spot(whole, &Silent));
    for list in ["classes", "weights", "weights/0", "lens/basis/axes", "lens/basis/centre", "lens/landmarks/tiles/0"] {
        let mut damaged = saved.clone();
        damaged.pointer_mut(&format!("/{list}")).unwrap().as_array_mut().unwrap().pop();
        assert!(restore(damaged).is_none(), "{list}");
    }
}

#[test]
fn a_spike_or_a_stuck_sensor_costs_no_event_and_is_warned_of_once() {
    let take = take(".o.w.", 8);
    let (mut frames, mut spotter) = (frames(&take), MODEL.spotter(CHANNELS).unwrap());
    frames[take.spans()[0].frames.start + 9][0] = 500.0;
    frames[take.spans()[1].frames.start + 9..][..4].iter_mut().for_each(|frame| frame[1] = 32767.0);
    assert_eq!(letters(&[spotter.push_chunk(&frames).unwrap(), spotter.finish()].concat()), "ow");
    assert!(matches!(&spotter.take_warnings()[..], [only] if only.message.contains("channel a: 500")));
    assert_eq!(spotter.take_warnings(), []);
}

#[test]
fn frames_with_times_may_come_at_any_rate_and_no_event_spans_a_pause() {
    let timed = |take: Take| take.map(|whole| whole.with_frame_rate(20.0).unwrap());
    let model = Trainer::default().fit(&[1, 2, 3].map(lesson).map(timed)).unwrap();
    let (session, mut spotter) = (take(".o.w.", 8), model.spotter(CHANNELS).unwrap());
    let frames = frames(&session);
    let even = [spotter.push_chunk(&frames).unwrap(), spotter.finish()].concat();
    let spot_at = |places: Vec<f64>, time: &dyn Fn(f64) -> f64| {
        let mut spotter = model.spotter(CHANNELS).unwrap();
        let mut events =
            Vec::from_iter(places.iter().flat_map(|&at| spotter.push_at(time(at), &frames[at as usize]).unwrap()));
        events.extend(spotter.finish());
        (events, places)
    };
    let places =
        |step: f64| Vec::from_iter((0..).map(|at| f64::from(at) * step).take_while(|&at| at < frames.len() as f64));
    assert_eq!(spot_at(places(1.0), &|at| 1.7e9 + at / 20.0 + 0.003 * at.sin()).0, even);

    let uneven = places(0.25).into_iter().filter(|at| (at * at).sin() > -0.5).collect();
    for (events, places) in [places(0.3), places(1.5), uneven].map(|places| spot_at(places, &|at| at / 20.0)) {
        assert_eq!(letters(&events), "ow");
        assert!(events.iter().zip(&even).all(|(a, b)| (places[a.frames.start] - b.frames.start as f64).abs() < 4.0));
    }
    let middle = session.spans()[0].frames.start + 12;
    for jump in [600.0, -600.0] {
        let (events, _) = spot_at(places(1.0), &|at| at / 20.0 + if at < middle as f64 { 0.0 } else { jump });
        assert!(
            letters(&events).ends_with('w')
                && events.iter().all(|one| one.frames.end <= middle || one.frames.start >= middle)
        );
    }
}

#[test]
fn skipped_frames_are_a_gap_however_many() {
    let (frames, mut spotter) = (frames(&take(".o.", 8)), MODEL.spotter(CHANNELS).unwrap());
    let expected = spot(&frames)[0].frames.clone();
    assert_eq!(spotter.skip(1 << 30), []);
    let events = [spotter.push_chunk(&frames).unwrap(), spotter.finish()].concat();
    assert_eq!(events[0].frames, expected.start + (1 << 30)..expected.end + (1 << 30));
}
