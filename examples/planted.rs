//! Checks the report's statistics on simulated studies, where the truth is known. Each row is 200 seeded runs.
//!
//!     cargo run --release --example planted [RUNS]

#[path = "../crates/dtw-lmnn-curves/tests/planted/simulation.rs"]
mod simulation;

use dtw_lmnn::{BoxError, DtwLmnn, Experiment, Explanation};
use rayon::prelude::*;
use simulation::{CHANNEL, SPAN, Study};

/// The new subjects on which a model's true accuracy is measured.
const NEW_SUBJECTS: usize = 150;

/// Whether the accuracy beats chance; whether any span is marked, and one in another channel than the planted; whether
/// the planted span and its size are right; and whether the interval covers the true accuracy.
fn run(study: Study, seed: u64) -> Result<[bool; 6], BoxError> {
    let settings = DtwLmnn::default().with_calibration(false);
    let everyone = Study { subjects: study.subjects + NEW_SUBJECTS, ..study }.recordings(seed);
    let (data, new) = everyone.split_at(study.subjects * study.takes);
    let Explanation { evaluation, channels, .. } = Experiment::default().explain(&settings, data)?;
    let truth = match study.size {
        0.0 => 0.5,
        _ => Experiment::default().evaluate_on(&[settings], data, new)?.methods[0].accuracy,
    };
    let [low, high] = evaluation.methods[0].interval;
    let span = channels[CHANNEL].when.first();
    let is_near = |found: f64, planted: f64| (found - planted).abs() <= 0.05;
    Ok([
        evaluation.methods[0].beats_chance,
        channels.iter().any(|channel| !channel.when.is_empty()),
        channels.iter().enumerate().any(|(at, channel)| at != CHANNEL && !channel.when.is_empty()),
        span.is_some_and(|span| is_near(span.from, SPAN[0]) && is_near(span.to, SPAN[1])),
        span.is_some_and(|span| [span.mean, span.peak].iter().all(|size| (size / study.size - 1.0).abs() <= 0.2)),
        (low..=high).contains(&truth),
    ])
}

fn main() -> Result<(), BoxError> {
    let runs: u64 = std::env::args().nth(1).map_or(Ok(200), |runs| runs.parse())?;
    let plain = Study { takes: 6, ..Study::PLAIN };
    let patients = Study { patients: true, subjects: 20, takes: 3, ..plain };
    println!(
        "| Study | Beats chance | Any span | In another channel | Both ends within 5% | Size within 20% | Interval covers |"
    );
    println!("|---|---|---|---|---|---|---|");
    for (name, study) in [
        ("No difference, 10 subjects", plain),
        ("No difference, 5 subjects", Study { subjects: 5, ..plain }),
        ("No difference, but each subject's classes differ in their own way", Study { quirk: 5.0, ..plain }),
        ("The same, with 4 subjects", Study { quirk: 5.0, subjects: 4, ..plain }),
        ("No difference, 10 patients and 10 controls", patients),
        ("The same, and one of them has both classes", Study { mixed: 1, ..patients }),
        ("The same, and two of them have both", Study { mixed: 2, ..patients }),
        ("The same, and three of them have both", Study { mixed: 3, ..patients }),
        ("No difference, 30 patients and 30 controls", Study { subjects: 60, takes: 2, ..patients }),
        ("A difference of 12, 10 subjects", Study { size: -12.0, ..plain }),
        ("A difference of 12, 4 subjects", Study { size: -12.0, subjects: 4, ..plain }),
        ("A difference of 40, 10 patients and 10 controls", Study { size: -40.0, ..patients }),
        ("The same, and three of them have both classes", Study { size: -40.0, mixed: 3, ..patients }),
    ] {
        let all: Vec<[bool; 6]> = (0..runs).into_par_iter().map(|seed| run(study, seed)).collect::<Result<_, _>>()?;
        let share = |column: usize| match column {
            2..=4 if study.size == 0.0 => String::new(),
            _ => format!("{:.1}%", 100.0 * all.iter().filter(|run| run[column]).count() as f64 / runs as f64),
        };
        println!("| {name} | {} |", [0, 1, 2, 3, 4, 5].map(share).join(" | "));
    }
    Ok(())
}
