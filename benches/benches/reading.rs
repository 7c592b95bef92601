//! How fast each text format is read on one thread, and how time and memory grow at ten times the size.
//!
//! The peer in the same run is the standard library parsing the same numbers, already split from each other.

use std::hint::black_box;
use std::time::Instant;

use dtw_lmnn_io::{Format, read};
use peak_alloc::PeakAlloc;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

const MARKERS: usize = 20;
const CHANNELS: usize = 3 * MARKERS;
/// Twenty seconds at 100 frames a second, which makes about 1 MB.
const USUAL_ROWS: usize = 2_000;

fn repeat(count: usize, between: &str, piece: impl Fn(usize) -> String) -> String {
    (0..count).map(piece).collect::<Vec<_>>().join(between)
}

/// Values with the digits that capture systems write.
fn numbers(row: usize, count: usize, between: &str) -> String {
    repeat(count, between, |at| format!("{:.4}", ((row * 61 + at) as f64).sin() * 900.0))
}

/// A file of each text format, with `rows` times [`CHANNELS`] values.
fn files(rows: usize) -> Vec<(&'static str, Format, String)> {
    let body = |line: &dyn Fn(usize) -> String| repeat(rows, "\n", line) + "\n";
    let each_marker = |piece: &str| repeat(MARKERS, "", |at| piece.replace('$', &at.to_string()));
    let framed = body(&|row| format!("{row},{:.2},{}", row as f64 / 100.0, numbers(row, CHANNELS, ",")));
    let names = each_marker(",x$,y$,z$");
    let csv = format!("frame,time{names}\n{framed}");

    let bones = |row| repeat(MARKERS, "\n", |bone| format!("bone{bone} {}", numbers(row + bone, 3, " ")));
    let joints = each_marker("JOINT j$\n{\nOFFSET 0 1 0\nCHANNELS 3 Zrotation Xrotation Yrotation\n}\n");
    let bvh = format!("HIERARCHY\nROOT r\n{{\n{joints}}}\nMOTION\nFrames: {rows}\nFrame Time: 0.01\n");
    let trc = format!("PathFileType\nDataRate,NumFrames\n100,{rows}\nFrame#,Time{}\n{framed}", each_marker(",m$,,"));
    let axes = each_marker(",X,Y,Z");
    let vicon = format!("Trajectories\n100\n,{}\nFrame,Sub Frame{axes}\n{framed}", each_marker(",m$,,"));
    let heads = [",Marker", ",m$", ",Position"].map(|cell| format!(",{}", each_marker(&cell.repeat(3))));
    let optitrack = format!("Format Version,1.23\n{}\nFrame,Time{axes}\n{framed}", heads.join("\n"));
    let long = body(&|row| format!("{},walk,{}", row / 100, numbers(row, CHANNELS, ",")));
    let attributes = repeat(CHANNELS, "", |at| format!("@attribute t{at} numeric\n"));
    let arff = format!("@relation r\n{attributes}@attribute class {{walk}}\n@data\n");
    vec![
        ("AMC", Format::Amc, body(&|row| format!("{row}\n{}", bones(row)))),
        ("BVH", Format::Bvh, bvh + &body(&|row| numbers(row, CHANNELS, " "))),
        ("TRC", Format::Trc, trc.replace(',', "\t")),
        ("CSV", Format::Csv, csv.clone()),
        ("CSV 1,5;", Format::Csv, csv.replace(',', ";").replace('.', ",")),
        ("Vicon", Format::Csv, vicon),
        ("OptiTrack", Format::Csv, optitrack),
        ("long", Format::Long, format!("id,label{names}\n{long}")),
        ("ts", Format::Ts, format!("@data\n{}", body(&|row| numbers(row, CHANNELS, ",") + ":walk"))),
        ("ARFF", Format::Arff, arff + &body(&|row| numbers(row, CHANNELS, ",") + ",walk")),
        ("UCR", Format::Ucr, body(&|row| format!("1\t{}", numbers(row, CHANNELS, "\t")))),
    ]
}

/// The least seconds of a few runs, and the most bytes that one holds.
fn measure<T>(runs: usize, job: impl Fn() -> T) -> (f64, f64) {
    let before = HEAP.current_usage();
    HEAP.reset_peak_usage();
    let run = |_| {
        let start = Instant::now();
        black_box(job());
        start.elapsed().as_secs_f64()
    };
    ((0..runs).map(run).fold(f64::INFINITY, f64::min), (HEAP.peak_usage() - before) as f64)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let list = numbers(0, USUAL_ROWS * CHANNELS, " ");
    let words: Vec<&str> = list.split(' ').collect();
    let (peer, _) = measure(20, || words.iter().map(|word| word.parse::<f64>()).collect::<Result<Vec<_>, _>>());

    println!("format        MB/s  time/parse::<f64>  |  at 10x: MB/s  time  memory  memory/file");
    let usual = files(USUAL_ROWS);
    for ((name, format, small), (_, _, large)) in usual.iter().zip(files(10 * USUAL_ROWS)) {
        let values: usize = format.parse(name, small.as_bytes())?.iter().map(|found| found.values().len()).sum();
        assert_eq!(values, words.len(), "{name}");
        let (time, memory) = measure(20, || format.parse(name, small.as_bytes()));
        let (long_time, large_memory) = measure(4, || format.parse(name, large.as_bytes()));
        println!(
            "{name:10} {:7.0} {:17.1}x  |  {:12.0} {:4.1}x {:6.1}x {:11.1}x",
            small.len() as f64 / time / 1e6,
            time / peer,
            large.len() as f64 / long_time / 1e6,
            long_time / time,
            large_memory / memory,
            large_memory / large.len() as f64,
        );
    }

    let folder = tempfile::tempdir()?;
    for trial in 0..32 {
        std::fs::write(folder.path().join(format!("{trial}.amc")), &usual[0].2)?;
    }
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    let (serial, _) = measure(3, || one_thread.install(|| read(folder.path()).expect("the folder is valid")));
    let (parallel, _) = measure(3, || read(folder.path()));
    let threads = rayon::current_num_threads();
    println!("A folder of 32 AMC files is read {:.1}x as fast on {threads} threads as on one.", serial / parallel);
    Ok(())
}
