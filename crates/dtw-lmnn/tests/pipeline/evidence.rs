//! The figures that a paper would quote.

use dtw_lmnn::{DtwLmnn, Experiment, Recording, Selection};

use crate::support::*;

fn by_subject(recordings: Vec<Recording>, subjects: usize) -> Vec<Recording> {
    let size = recordings.len() / subjects;
    recordings.into_iter().enumerate().map(|(at, one)| one.with_group(format!("s{}", at / size))).collect()
}

#[test]
fn held_out_predictions_add_up_to_the_scores() {
    // One recording in eight has the wrong label.
    let flipped = |at: usize, label: &str| if at % 8 == 7 { "class 0".into() } else { label.into() };
    let data = by_subject(relabelled(&gestures(0..2, 20, 1), flipped), 5);
    let score = &Experiment::default().evaluate(&[paper()], &data).unwrap().methods[0];

    assert_eq!(score.predictions.len(), 40);
    for one in &score.predictions {
        let recording = data.iter().find(|recording| recording.name() == one.sample).unwrap();
        assert_eq!((Some(&*one.truth), one.group.as_deref()), (recording.label(), recording.group()));
        assert!(score.predictions.iter().all(|other| (other.fold == one.fold) == (other.group == one.group)));
    }
    assert!(!score.mistakes.is_empty() && score.mistakes.iter().all(|one| one.truth != one.label));
    assert_eq!(score.accuracy, (40 - score.mistakes.len()) as f64 / 40.0);
    assert!(score.interval[0] < score.accuracy - 0.1 && score.accuracy < score.interval[1]);

    let two = score.two_classes.as_ref().unwrap();
    let missed = |class: &str| score.mistakes.iter().filter(|one| one.truth == class).count() as f64;
    assert_eq!((&*two.positive, two.sensitivity), ("class 1", (15.0 - missed("class 1")) / 15.0));
    assert_eq!(two.specificity, (25.0 - missed("class 0")) / 25.0);
    assert_eq!(score.balanced_accuracy, (two.sensitivity + two.specificity) / 2.0);
    assert!((0.75..1.0).contains(&two.auc), "{two:?}");
}

#[test]
fn a_channels_evidence_is_what_selecting_channels_scores() {
    let (data, experiment) = (gestures(0..4, 8, 1), Experiment::default().with_folds(4).with_evidence(true));
    let found = experiment.explain(&paper(), &data).unwrap();
    assert!(found.accuracy_unlearned < found.evaluation.methods[0].accuracy);
    assert!(!found.evidence.is_empty());
    for test in &found.evidence {
        let accuracy = |alone: bool| {
            let names = CHANNELS.into_iter().filter(|name| (*name == test.joint) == alone).map(String::from);
            let settings = paper().with_selection(Selection::Channels(names.collect()));
            experiment.evaluate(&[settings], &data).unwrap().methods[0].accuracy
        };
        assert_eq!([test.accuracy_alone, test.accuracy_without], [true, false].map(accuracy), "{}", test.joint);
    }
}

#[test]
fn the_channel_that_differs_has_its_curves_and_its_size() {
    let data = by_subject(gestures(0..2, 16, 1), 8);
    let found = Experiment::default().with_folds(4).with_evidence(true).explain(&DtwLmnn::default(), &data).unwrap();
    let (movement, level) = (found.movement.unwrap(), &found.channels[1]);
    assert_eq!((&*movement.leading[0], &movement.classes[0].channels[..]), ("level", &["level".to_owned()][..]));
    let [span] = &level.when[..] else { panic!("{:?}", level.when) };
    assert_eq!((&*span.class, span.from, span.to, level.curves.len()), ("class 1", 0.0, 1.0, 2));
    assert!((span.mean - 1.5).abs() < 0.1 && movement.by_subject, "{span:?}");
    let test = &found.evidence[0];
    assert!(test.joint == "level" && test.accuracy_alone == 1.0 && test.accuracy_without < 0.75, "{test:?}");
}
