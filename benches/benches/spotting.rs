//! A spotter's speed and memory on one thread.
//!
//! `cargo bench --bench spotting -- SET RATE` takes the absolute path of a folder with the manifests `train.csv` and
//! `test.csv`, and its frames per second. The test takes are pushed end to end, ten times over.

use std::{env, hint::black_box, path::Path, time::Instant};

use dtw_lmnn::{BoxError, DtwLmnn, io::Reader, stream::Take};

#[global_allocator]
static HEAP: peak_alloc::PeakAlloc = peak_alloc::PeakAlloc;

fn main() -> Result<(), BoxError> {
    let [set, rate] = &env::args().skip(1).filter(|word| word != "--bench").collect::<Vec<_>>()[..] else {
        println!("spotting takes a folder with train.csv and test.csv, and a frame rate");
        return Ok(());
    };
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    let [train, test] = ["train.csv", "test.csv"].map(|name| Reader::default().read_takes(Path::new(set).join(name)));
    let (train, test, rate, start) = (train?, test?, rate.parse::<f64>()?, Instant::now());
    let examples = Vec::from_iter(train.iter().cloned().flat_map(Take::into_trials));
    let settings = DtwLmnn::default();
    let models = [
        ("marked takes", settings.stream_trainer().fit(&train)?),
        ("templates", settings.fit(&examples)?.for_streams()?),
    ];
    println!("Both trained in {:.1} s\n", start.elapsed().as_secs_f64());

    let mut frames: Vec<Vec<f64>> = Vec::new();
    for take in test.iter().map(|take| take.recording()) {
        frames
            .extend((0..take.frames()).map(|at| take.values()[at..].iter().step_by(take.frames()).copied().collect()));
    }
    let mut times = Vec::with_capacity(10 * frames.len());
    println!(
        "| Model | Frames | Times real time | Median push, µs | 99th percentile | Spotter's heap, bytes |\n|---|---|---|---|---|---|"
    );
    for (name, model) in models {
        times.clear();
        let before = HEAP.current_usage();
        let mut spotter = model.spotter_like(test.first().ok_or("there is no test take")?.recording())?;
        for pass in 1..=10 {
            for frame in &frames {
                let start = Instant::now();
                black_box(spotter.push(frame)?);
                times.push(1e6 * start.elapsed().as_secs_f64());
            }
            if pass == 1 || pass == 10 {
                let (heap, pushes) = (HEAP.current_usage() - before, times.len());
                times.sort_unstable_by(f64::total_cmp);
                let speed = 1e6 * pushes as f64 / rate / times.iter().sum::<f64>();
                println!(
                    "| {name} | {pushes} | {speed:.0} | {:.0} | {:.0} | {heap} |",
                    times[pushes / 2],
                    times[pushes * 99 / 100]
                );
            }
        }
    }
    Ok(())
}
