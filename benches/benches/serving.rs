//! The time of a single query beside its share of a batch of 100, on one thread, under each preset.
//!
//! `cargo bench --bench serving -- TRAIN TEST` takes absolute paths. Without them, it makes recordings up.

use std::{env, time::Instant};

use dtw_lmnn::{BoxError, DtwLmnn, Error, Model, Preset, Recording};
use dtw_lmnn_benches::walks::recordings;

/// The milliseconds of each call, sorted, when `queries` are asked `size` at a time, three times over.
fn times(model: &Model, queries: &[Recording], size: usize) -> Result<Vec<f64>, Error> {
    let time = |batch| {
        let start = Instant::now();
        model.predict(batch).map(|_| 1e3 * start.elapsed().as_secs_f64())
    };
    let mut times = (0..3).flat_map(|_| queries.chunks_exact(size)).map(time).collect::<Result<Vec<_>, _>>()?;
    times.sort_by(f64::total_cmp);
    Ok(times)
}

fn main() -> Result<(), BoxError> {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    let (train, test) = match &env::args().skip(1).filter(|word| word != "--bench").collect::<Vec<_>>()[..] {
        [train, test] => (dtw_lmnn::read(train)?, dtw_lmnn::read(test)?),
        _ => (recordings(200, 60, 6)?, recordings(100, 60, 6)?),
    };
    let queries: Vec<Recording> = test.iter().cycle().take(test.len().max(100)).cloned().collect();
    println!("| Preset | Median, ms | 99th percentile | Share of a batch | Ratio |\n|---|---|---|---|---|");
    for preset in [Preset::Fast, Preset::Full, Preset::Paper] {
        let model = DtwLmnn::default().with_preset(preset).with_calibration(false).fit(&train)?;
        let (single, batch) = (times(&model, &queries, 1)?, times(&model, &queries, 100)?);
        let (median, slow) = (single[single.len() / 2], single[single.len() * 99 / 100]);
        let share = batch[batch.len() / 2] / 100.0;
        println!("| `{preset}` | {median:.2} | {slow:.2} | {share:.2} | {:.2}× |", median / share);
    }
    Ok(())
}
