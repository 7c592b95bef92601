//! Our side of `scripts/lmnn_peers.py`, and a run at scale.
//!
//! `cargo bench --bench lmnn -- JOB.json` solves the job's table, scores the factors that peers found for it, and
//! prints JSON. With no job, it learns from 10,000 vectors of 50 features and prints the time and the peak memory.

use std::time::Instant;
use std::{env, fs};

use dtw_lmnn_core::{BoxError, Labels, Metric, PairSource, VectorPairs};
use dtw_lmnn_solver::{Control, Lagrangian, NearestTargets, Problem, Solution, Solver, TargetChooser, Targets};
use nalgebra::DMatrix;
use serde_json::{Value, from_value, json};

/// The whole job, from points to metric, and its seconds.
fn fit(points: &DMatrix<f64>, labels: &Labels, tolerance: f64) -> Result<(Solution, Targets, f64), BoxError> {
    let start = Instant::now();
    let pairs = VectorPairs::new(points)?;
    let targets = NearestTargets.choose(&pairs, labels, 3, &Metric::identity(pairs.features()))?;
    let control = Control::default().with_tolerance(tolerance);
    let solution = Lagrangian::default().solve(&Problem::new(&pairs, labels, &targets)?, &control)?;
    Ok((solution, targets, start.elapsed().as_secs_f64()))
}

fn matrix(rows: &Value) -> Result<DMatrix<f64>, BoxError> {
    let rows: Vec<Vec<f64>> = from_value(rows.clone())?;
    Ok(DMatrix::from_row_slice(rows.len(), rows.first().map_or(0, Vec::len), &rows.concat()))
}

fn compare(job: &Value) -> Result<Value, BoxError> {
    let (points, labels) = (matrix(&job["points"])?, Labels::new(from_value::<Vec<u32>>(job["labels"].clone())?));
    let mut report = json!({});
    for (name, tolerance) in [("rough", 1e-3), ("exact", 1e-5)] {
        let (solution, targets, seconds) = fit(&points, &labels, tolerance)?;
        report[name] = json!({"objective": solution.objective, "gap": solution.gap(), "seconds": seconds});
        let pairs = VectorPairs::new(&points)?;
        for (peer, l) in job["factors"].as_object().into_iter().flatten() {
            report["peers"][peer] =
                Problem::new(&pairs, &labels, &targets)?.objective(&Metric::new(matrix(l)?)?)?.into();
        }
    }
    Ok(report)
}

/// Ten classes that differ in a quarter of the features, and overlap.
fn at_scale(samples: usize, features: usize) -> Result<(), BoxError> {
    let mut state = 1u64;
    let mut uniform = || {
        state = state * 48271 % 2_147_483_647;
        state as f64 / 2_147_483_647.0 - 0.5
    };
    let means = DMatrix::from_fn(10, features, |_, column| 2.0 * uniform() * f64::from(column % 4 == 0));
    let points = DMatrix::from_fn(samples, features, |row, column| means[(row % 10, column)] + uniform() + uniform());
    let (solution, _, seconds) = fit(&points, &Labels::new((0..samples).map(|row| row % 10)), 1e-5)?;
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).map_or("unknown", str::trim);
    let (objective, reason) = (solution.objective, solution.stop_reason);
    println!("{samples} x {features}: {reason} at {objective:.1} in {seconds:.1} s, peak memory {peak}");
    Ok(())
}

fn main() -> Result<(), BoxError> {
    match env::args().find(|argument| argument.ends_with(".json")) {
        Some(path) => println!("{}", compare(&serde_json::from_str(&fs::read_to_string(path)?)?)?),
        // `cargo test` runs benchmarks too, without this flag.
        None if env::args().any(|argument| argument == "--bench") => at_scale(10_000, 50)?,
        None => at_scale(200, 8)?,
    }
    Ok(())
}
