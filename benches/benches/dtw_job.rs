//! Times all pairs of the series in one JSON job, for `scripts/dtw_peers.py`. Prints the best time and the first distances.

use std::{error::Error, ops::ControlFlow, time::Instant};

use dtw_lmnn_benches::walks::signals;
use dtw_lmnn_dtw::{Coupling, Distance, Dtw};
use serde_json::{Value, from_value, json};

fn main() -> Result<(), Box<dyn Error>> {
    let Some(path) = std::env::args().find(|argument| argument.ends_with(".json")) else {
        println!("dtw_job is driven by benches/scripts/dtw_peers.py");
        return Ok(());
    };
    let mut job: Value = serde_json::from_slice(&std::fs::read(path)?)?;
    let series: Vec<Vec<f64>> = from_value(job["series"].take())?;
    let channels = from_value(job["channels"].take())?;
    let coupling: Coupling = from_value(job["coupling"].take())?;
    let band = from_value::<String>(job["band"].take())?.parse()?;
    // No precision stands for augurs-dtw.
    let ours = from_value::<Option<_>>(job["precision"].take())?;
    rayon::ThreadPoolBuilder::new().num_threads(from_value(job["threads"].take())?).build_global()?;

    let set = signals(&series, channels);
    let mut out = vec![0.0; set.len() * (set.len() - 1) / 2 * coupling.outputs(channels)];
    let (mut seconds, augurs) = (f64::INFINITY, augurs_dtw::Dtw::euclidean());
    for _ in 0..from_value(job["repeats"].take())? {
        let start = Instant::now();
        if let Some(precision) = ours {
            let dtw = Dtw::default().with_band(band)?.with_precision(precision);
            dtw.triangle(coupling, &set, &mut out, &|_, _| ControlFlow::Continue(()))?;
        } else {
            let pairs = set.iter().enumerate().flat_map(|(i, a)| set[..i].iter().map(move |b| (a, b)));
            for ((a, b), out) in pairs.zip(out.chunks_mut(channels)) {
                out.iter_mut().enumerate().for_each(|(c, out)| *out = augurs.distance(a.channel(c), b.channel(c)));
            }
        }
        seconds = seconds.min(start.elapsed().as_secs_f64());
    }
    println!("{}", json!({"seconds": seconds, "first": out[..coupling.outputs(channels)]}));
    Ok(())
}
