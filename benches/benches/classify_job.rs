//! Times `fit` and `predict` on one thread, with the data in memory, for `scripts/classifier_peers.py`.
//!
//! It takes `TRAIN TEST PARAMS [SERIES]`, where PARAMS is JSON text, and prints JSON. SERIES is a file to which it
//! writes the recordings as they were read, so that a peer can be given the same.

use std::{env, fs, time::Instant};

use dtw_lmnn::{BoxError, DtwLmnn, Params, Recording};
use serde_json::{Value, json};

/// Each recording's label, and its channels × frames.
fn export(recordings: &[Recording]) -> Vec<Value> {
    let export =
        |one: &Recording| json!({"label": one.label(), "read": Vec::from_iter(one.values().chunks(one.frames()))});
    recordings.iter().map(export).collect()
}

fn main() -> Result<(), BoxError> {
    let arguments: Vec<String> = env::args().skip(1).filter(|word| word != "--bench").collect();
    let [train, test, params, series @ ..] = &arguments[..] else {
        println!("classify_job is driven by benches/scripts/classifier_peers.py");
        return Ok(());
    };
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    let (train, test) = (dtw_lmnn::read(train)?, dtw_lmnn::read(test)?);
    let settings = DtwLmnn::from(serde_json::from_str::<Params>(params)?);

    let start = Instant::now();
    let model = settings.fit(&train)?;
    let fit = start.elapsed().as_secs_f64();
    let predictions = model.predict(&test)?;
    let predict = start.elapsed().as_secs_f64() - fit;

    if let Some(path) = series.first() {
        fs::write(path, serde_json::to_vec(&[export(&train), export(&test)])?)?;
    }
    let right = predictions.iter().zip(&test).filter(|(found, truth)| Some(&*found.best) == truth.label()).count();
    let accuracy = right as f64 / test.len() as f64;
    println!("{}", json!({"accuracy": accuracy, "fit": fit, "predict": predict, "frames": model.settings().frames}));
    Ok(())
}
