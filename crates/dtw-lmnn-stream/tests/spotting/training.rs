//! Learning from takes and from cut examples, and measuring it.

use std::{ops::ControlFlow, sync::Arc};

use dtw_lmnn_core::{Monitor, Recording, Silent, Span, Step, Take};
use dtw_lmnn_prepare::Preparation;
use dtw_lmnn_stream::{Error, Trainer};

use crate::support::{CHANNELS, Heard, MODEL, frames, lesson, letters, take};

/// The take with other frames, of which `times` stand for each old one.
fn remade(take: &Take, whole: Recording, times: usize) -> Take {
    let stretched =
        |span: &Span| Span::new("", times * span.frames.start..times * span.frames.end).with_label(&span.name);
    take.spans().iter().map(stretched).try_fold(Take::new(whole), Take::with_span).unwrap()
}

#[test]
fn the_model_is_the_same_on_one_thread_and_is_calibrated_on_every_event() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let alone = pool.install(|| Trainer::default().fit(&[1, 2, 3].map(lesson))).unwrap();
    assert!(serde_json::to_string(&alone.parts()).unwrap() == serde_json::to_string(&MODEL.parts()).unwrap());
    assert_eq!(MODEL.held_out().unwrap().events, 18);
}

#[test]
fn one_class_in_one_take_with_gaps_is_enough_and_another_rate_is_converted() {
    let at_rate = |take: Take, times: usize, gap: std::ops::Range<usize>| {
        let mut frames: Vec<Vec<f64>> = frames(&take).into_iter().flat_map(|frame| vec![frame; times]).collect();
        frames[gap].fill(vec![f64::NAN; 2]);
        let whole = Recording::from_frames("take", CHANNELS, &frames).unwrap();
        remade(&take, whole.with_frame_rate(25.0 * times as f64).unwrap(), times)
    };
    let (lesson, heard) = (take(".o.w.o.f.o.w.o.o.", 1), Arc::new(Heard::default()));
    let gap = lesson.spans()[0].frames.clone();
    let trainer = Trainer::default().with_background(["W"]).with_monitor(heard.clone());
    let model = trainer.fit(&[at_rate(lesson, 1, gap)]).unwrap();
    assert!(heard.0.lock().unwrap().contains("1 of the 5 events are cut by a long gap"));
    assert_eq!((model.classes(), model.held_out().unwrap().events), (&["o".to_owned()][..], 4));
    let quicker = trainer.score(&model, &[at_rate(take(".o.w.oo.", 2), 3, 0..0)]).unwrap();
    assert_eq!((quicker.score.f1, quicker.false_alarms_per_minute), (1.0, Some(0.0)));
}

#[test]
fn where_the_subject_stands_changes_nothing() {
    let moved = |take: Take, by: f64| {
        let frames: Vec<[f64; 2]> = frames(&take).iter().map(|frame| [frame[0] + by, frame[1] - by]).collect();
        remade(&take, Recording::from_frames("take", ["hand_x", "hand_y"], &frames).unwrap(), 1)
    };
    let trainer = Trainer::default().with_preparation(Preparation::default().with_positions(["hand*"]));
    let model = trainer.fit(&[moved(lesson(1), 1.0), moved(lesson(2), 1.0)]).unwrap();
    let [here, there] = [1.0, 500.0].map(|by| model.spot(moved(take(".o.f.w.", 3), by).recording(), &Silent).unwrap());
    assert_eq!(letters(&here), "ow");
    assert!(here.iter().map(|one| (&one.label, &one.frames)).eq(there.iter().map(|one| (&one.label, &one.frames))));
}

#[test]
fn cross_validation_tests_each_event_once_on_a_model_that_never_saw_it() {
    // Only the second half has waves, so no fold can find them, and the fold without them takes none for circles.
    let all = Trainer::default().evaluate(&[take(".o.o.o.o.o.o.o.o.w.w.", 1)], 2).unwrap();
    assert_eq!((&*all.protocol, all.score.marked), ("2 folds of consecutive parts of the take", 10));
    assert_eq!(Vec::from_iter(all.classes.iter().map(|class| class.score.hits)), [8, 0]);
}

#[test]
fn impossible_jobs_are_refused_and_a_job_can_be_cancelled() {
    struct Cancels;
    impl Monitor for Cancels {
        fn progress(&self, _: Step, _: u64, _: u64) -> ControlFlow<()> {
            ControlFlow::Break(())
        }
    }
    let refusal = |takes: &[Take]| Trainer::default().fit(takes).unwrap_err().to_string();
    let still = Take::new(Recording::from_frames("still", CHANNELS, &[[1.0, 2.0]; 40]).unwrap());
    assert!(refusal(&[]).contains("no event is marked") && refusal(&[take("..", 1)]).contains("no event is marked"));
    assert_eq!(refusal(&[still.clone().with_span(Span::new("still:1-9", 0..9)).unwrap()]), "still:1-9 has no label");
    assert!(refusal(&[still.with_span(Span::new("", 0..9).with_label("a")).unwrap()]).contains("chang"));
    assert!(Trainer::default().evaluate(&[lesson(1), lesson(2)], 1).is_err());
    assert_eq!(Trainer::default().with_monitor(Arc::new(Cancels)).fit(&[lesson(1)]).unwrap_err(), Error::Cancelled);
}
