//! Times subsequence DTW on one JSON job, on one thread, for `scripts/subsequence_peers.py`. Prints the best time and each
//! template's least distance.

use std::{error::Error, time::Instant};

use dtw_lmnn_benches::walks::signals;
use dtw_lmnn_dtw::{Cost, Subsequence};
use serde_json::json;

fn main() -> Result<(), Box<dyn Error>> {
    let Some(path) = std::env::args().find(|argument| argument.ends_with(".json")) else {
        println!("subsequence_job is driven by benches/scripts/subsequence_peers.py");
        return Ok(());
    };
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    // The long series comes first, and then the templates.
    let (channels, all): (usize, Vec<Vec<f64>>) = serde_json::from_slice(&std::fs::read(path)?)?;
    let (all, mut seconds, mut found) = (signals(&all, channels), f64::INFINITY, Vec::new());
    for _ in 0..3 {
        let start = Instant::now();
        found = Subsequence::new(&all[1..], Cost::Euclidean)?.find(all[0], 1)?;
        seconds = seconds.min(start.elapsed().as_secs_f64());
    }
    println!("{}", json!({"seconds": seconds, "distances": Vec::from_iter(found.iter().map(|one| one.distance))}));
    Ok(())
}
