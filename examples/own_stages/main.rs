//! Replaces all six stages from outside the library, then saves the model and restores it.
//!
//!     cargo run --release --example own_stages

mod comparing;
mod deciding;
mod learning;

use std::sync::Arc;

use dtw_lmnn::{DtwLmnn, Error, Model, Stages, features::View};
use dtw_lmnn_examples::data;

use comparing::{MeanGap, Spreads};
use deciding::NearestOnAverage;
use learning::{BestScale, FirstOfClass, Prune};

fn fit() -> Result<Model, Error> {
    DtwLmnn::default()
        .with_distance(MeanGap)
        .with_feature_map(View::default())
        .with_feature_map(Spreads::default())
        .with_targets(FirstOfClass)
        .with_solver(BestScale)
        .with_regularizer(Prune)
        .with_classifier(NearestOnAverage::default())
        .with_keep_examples(true)
        .fit(&dtw_lmnn::read(data("BasicMotions_TRAIN.ts"))?)
}

/// A model keeps its distance, feature maps and classifier. The other stages only serve to learn it.
fn stages() -> Stages {
    Stages::default()
        .with_distance(MeanGap::ID, |_| Ok(Arc::new(MeanGap)))
        .with_feature_map(Spreads::ID, |state, _| Ok(Arc::new(Spreads::restore(state)?)))
        .with_classifier(NearestOnAverage::ID, |state| Ok(Arc::new(NearestOnAverage::restore(state)?)))
}

fn accuracy(model: &Model) -> Result<f64, Error> {
    let test = dtw_lmnn::read(data("BasicMotions_TEST.ts"))?;
    let right = model.predict(&test)?.iter().zip(&test).filter(|(a, one)| a.label.as_deref() == one.label()).count();
    Ok(right as f64 / test.len() as f64)
}

fn main() -> Result<(), Error> {
    let bytes = fit()?.to_bytes()?;
    if let Err(refusal) = Model::from_bytes(&bytes) {
        println!("Plain loading says: {refusal}");
    }
    println!("With the stages supplied, it recognises {:.0}%", 100.0 * accuracy(&stages().restore(&bytes)?)?);
    Ok(())
}

#[test]
fn a_model_of_own_stages_is_refused_by_name_until_they_are_supplied() {
    let model = fit().unwrap();
    let bytes = model.to_bytes().unwrap();
    assert!(matches!(Model::from_bytes(&bytes), Err(Error::MissingStage { id, .. }) if id == MeanGap::ID));
    let (restored, test) = (stages().restore(&bytes).unwrap(), dtw_lmnn::read(data("BasicMotions_TEST.ts")).unwrap());
    assert_eq!(restored.predict(&test).unwrap(), model.predict(&test).unwrap());
    assert!(accuracy(&restored).unwrap() > 0.8);
    assert_eq!(model.settings().views, ["values", "spread"]);
    assert_eq!((model.optimum().unwrap().lower_bound, model.effective_dims()), (None, 6));
}
