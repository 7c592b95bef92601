//! The native half of `js/test/speed.js`. It times one query, and training on five gestures in three tries each, on one
//! core. It prints the times as JSON, with the model and the recordings for the browser to do the same.

use std::{env, path::Path, time::Instant};

use dtw_lmnn::{BoxError, DtwLmnn, Labels, Model, Recording};
use dtw_lmnn_core::stats;
use serde_json::json;

/// The median of eleven rounds, in milliseconds.
fn median_ms(job: impl Fn() -> Result<(), dtw_lmnn::Error>) -> Result<f64, dtw_lmnn::Error> {
    let round = |_| {
        let start = Instant::now();
        job().map(|()| 1e3 * start.elapsed().as_secs_f64())
    };
    Ok(stats::median((0..11).map(round).collect::<Result<Vec<_>, _>>()?).unwrap_or(f64::NAN))
}

fn rows(one: &Recording) -> Vec<Vec<f64>> {
    let row = |frame: usize| one.values().iter().skip(frame).step_by(one.frames()).copied().collect();
    (0..one.frames()).map(row).collect()
}

fn main() -> Result<(), BoxError> {
    let Some(set) = env::args().skip(1).find(|word| word != "--bench") else { return Ok(()) };
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    let [train, test] = ["train.csv", "test.csv"].map(|name| dtw_lmnn::read(Path::new(&set).join(name)));
    let (train, queries) = (train?, Vec::from_iter(test?.into_iter().step_by(5)));
    let bytes = DtwLmnn::default().fit(&train)?.to_bytes()?;
    let model = Model::from_bytes(&bytes)?;
    let all_ms = median_ms(|| queries.iter().try_for_each(|one| model.predict(one).map(drop)))?;

    let classes = Labels::new(train.iter().filter_map(Recording::label)).members();
    let examples =
        Vec::from_iter(classes.iter().take(5).flat_map(|own| own.iter().take(3)).map(|&at| train[at].clone()));
    let train_ms = median_ms(|| Model::from_bytes(&DtwLmnn::default().fit(&examples)?.to_bytes()?).map(drop))?;
    let job = json!({
        "query_ms": all_ms / queries.len() as f64,
        "train_ms": train_ms,
        "model": bytes,
        "channels": model.channels(),
        "queries": Vec::from_iter(queries.iter().map(rows)),
        "examples": Vec::from_iter(examples.iter().map(|one| json!({ "label": one.label(), "frames": rows(one) }))),
    });
    println!("{job}");
    Ok(())
}
