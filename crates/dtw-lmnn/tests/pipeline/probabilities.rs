use dtw_lmnn::{DtwLmnn, Model, Recording};

use crate::support::{accuracy, by_examples, edited, gestures, paper, relabelled};

/// The mean probability of the answers, each of which must have the most.
fn confidence(model: &Model, queries: &[Recording]) -> f64 {
    let (shares, predictions) = (model.predict_proba(queries).unwrap(), model.predict(queries).unwrap());
    for (row, prediction) in shares.row_iter().zip(predictions) {
        assert!((row.sum() - 1.0).abs() < 1e-12 && row.min() >= 0.0);
        assert_eq!(prediction.best, model.labels().names()[row.transpose().imax()]);
    }
    shares.row_iter().map(|row| row.max()).sum::<f64>() / queries.len() as f64
}

fn each_classifier() -> [DtwLmnn; 3] {
    [DtwLmnn::default(), by_examples(), paper().with_calibration(true)]
}

#[test]
fn confidence_follows_accuracy() {
    let noisy = |all: &[Recording]| {
        relabelled(all, |at, label| if at % 3 == 0 { format!("class {}", at / 3 * 7 % 11 % 4) } else { label.into() })
    };
    let (train, test) = (gestures(0..4, 30, 1), gestures(0..4, 50, 2));
    for settings in each_classifier() {
        for (train, test) in [(train.clone(), test.clone()), (noisy(&train), noisy(&test))] {
            let model = settings.fit(&train).unwrap();
            let (confidence, accuracy) = (confidence(&model, &test), accuracy(&model, &test));
            // The held-out scores come from models of fewer samples, so they err toward doubt.
            assert!((-0.15..0.07).contains(&(confidence - accuracy)), "{confidence} sure, {accuracy} right");
        }
    }
}

#[test]
fn a_far_query_gets_equal_shares() {
    let far = edited(&gestures(0..4, 2, 2), |columns| {
        columns.iter_mut().flat_map(|(_, values)| values).for_each(|value| *value *= 100.0);
    });
    for settings in each_classifier() {
        assert!(confidence(&settings.fit(&gestures(0..4, 10, 1)).unwrap(), &far) < 0.27);
    }
}

#[test]
fn probabilities_are_saved_and_follow_updates() {
    let (model, queries) = (DtwLmnn::default().fit(&gestures(0..3, 8, 1)).unwrap(), gestures(0..4, 3, 2));
    let restored = Model::from_bytes(&model.to_bytes().unwrap()).unwrap();
    assert_eq!(restored.predict_proba(&queries).unwrap(), model.predict_proba(&queries).unwrap());

    let updated = model.add(&gestures(3..4, 1, 3)).unwrap().remove_classes(["class 0"]).unwrap();
    assert!(confidence(&updated, &queries) > 0.5);
    let uncalibrated = paper().fit(&gestures(0..3, 8, 1)).unwrap();
    assert!(uncalibrated.predict_proba(&queries).unwrap_err().to_string().contains("calibration"));
}
