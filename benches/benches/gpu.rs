//! All pairs on the GPU, transfers included, beside the processor in `f32` on all its cores.
//!
//!     cargo bench -p dtw-lmnn-benches --features gpu --bench gpu

use std::{error::Error, ops::ControlFlow, time::Instant};

use dtw_lmnn::DtwLmnn;
use dtw_lmnn_benches::walks::{recordings, signals, walks};
use dtw_lmnn_dtw::{Band, Coupling, Distance, Dtw, Precision, Signal};
use dtw_lmnn_gpu::Gpu;

/// Name, coupling, band, series, channels, and the shortest and longest lengths.
type Work = (&'static str, Coupling, Band, usize, usize, [usize; 2]);

const WORK: [Work; 7] = [
    ("very short", Coupling::PerChannel, Band::None, 5000, 2, [8, 8]),
    ("short", Coupling::PerChannel, Band::None, 3000, 4, [32, 32]),
    ("long", Coupling::PerChannel, Band::None, 300, 6, [1197, 1197]),
    ("long, 10% band", Coupling::PerChannel, Band::Fraction(0.1), 300, 6, [1197, 1197]),
    ("unequal", Coupling::PerChannel, Band::None, 300, 24, [50, 900]),
    ("dependent", Coupling::Dependent, Band::None, 1000, 9, [144, 144]),
    ("shared path", Coupling::SharedPath, Band::None, 1000, 9, [144, 144]),
];

/// The cells inside the band, over all pairs.
fn cells(set: &[Signal<'_>], band: Band) -> usize {
    let pairs = set.iter().enumerate().flat_map(|(i, a)| set[..i].iter().map(move |b| (a.frames(), b.frames())));
    let inside = |(p, q): (usize, usize)| {
        let corner = p.min(q).saturating_sub(band.radius(p, q) + 1);
        p * q - corner * (corner + 1)
    };
    pairs.map(inside).sum()
}

/// The best of two runs, of which the first compiles shaders, and the distances.
fn time(distance: &dyn Distance, coupling: Coupling, set: &[Signal<'_>]) -> Result<(f64, Vec<f64>), Box<dyn Error>> {
    let mut out = vec![0.0; set.len() * (set.len() - 1) / 2 * coupling.outputs(set[0].channels())];
    let mut seconds = f64::INFINITY;
    for _ in 0..2 {
        let start = Instant::now();
        distance.triangle(coupling, set, &mut out, &|_, _| ControlFlow::Continue(()))?;
        seconds = seconds.min(start.elapsed().as_secs_f64());
    }
    Ok((seconds, out))
}

fn main() -> Result<(), Box<dyn Error>> {
    let adapter = Gpu::new(Dtw::default())?;
    println!("{} beside {} threads", adapter.adapter_name(), rayon::current_num_threads());
    let fewer = if adapter.is_software() { 30 } else { 1 };
    if adapter.is_software() {
        println!("A software adapter: {fewer} times fewer series, and these are no GPU figures.");
    }
    println!("\n| Work | GPU, G cells/s | Processor | Ratio | Distances within 1e-4 |\n|---|---|---|---|---|");
    for (name, coupling, band, count, channels, [shortest, longest]) in WORK {
        let count = count / fewer;
        let lengths: Vec<_> = (0..count).map(|k| shortest + k * (longest - shortest) / (count - 1)).collect();
        let series = walks(&lengths, channels);
        let (set, dtw) = (signals(&series, channels), Dtw::default().with_band(band)?.with_precision(Precision::F32));
        let (gpu, found) = time(&Gpu::new(dtw)?, coupling, &set)?;
        let (cpu, expected) = time(&dtw, coupling, &set)?;
        let close = found.iter().zip(&expected).filter(|(a, b)| (*a - *b).abs() <= 1e-4 * *b).count();
        let giga = (cells(&set, band) * if coupling == Coupling::PerChannel { channels } else { 1 }) as f64 / 1e9;
        let share = 100.0 * close as f64 / found.len() as f64;
        println!("| {name} | {:.2} | {:.2} | {:.2}× | {share:.2}% |", giga / gpu, giga / cpu, cpu / gpu);
    }

    let (data, settings) = (recordings(600 / fewer, 300, 24)?, DtwLmnn::default().with_precision(Precision::F32));
    let train = |settings: DtwLmnn| {
        let start = Instant::now();
        settings.fit(&data).map(|_| start.elapsed().as_secs_f64())
    };
    let (gpu, cpu) = (train(settings.clone().with_distance(Gpu::new(settings.dtw()?)?))?, train(settings)?);
    println!("\nA whole `train` of {} × 24 × 300: {gpu:.1} s, against {cpu:.1} s ({:.2}×)", data.len(), cpu / gpu);
    Ok(())
}
