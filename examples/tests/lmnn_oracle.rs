//! The solvers against optima that independent tools found.

use std::fs;
use std::ops::ControlFlow;

use dtw_lmnn_core::{DensePairs, Labels, Metric, PairSource, VectorPairs};
use dtw_lmnn_dtw::{Coupling, Distance, Dtw, Signal};
use dtw_lmnn_examples::{data, oracle};
use dtw_lmnn_solver::{Control, Diagonal, Lagrangian, NearestTargets, Problem, Sdp, Solver, TargetChooser, Targets};
use nalgebra::DMatrix;
use serde_json::Value;

fn expected(name: &str) -> Value {
    serde_json::from_str(&fs::read_to_string(oracle(&format!("lmnn-{name}.json"))).unwrap()).unwrap()
}

fn targets(expected: &Value) -> Targets {
    Targets::new(serde_json::from_value(expected["targets"].clone()).unwrap())
}

fn table(name: &str) -> (VectorPairs, Labels) {
    let text = fs::read_to_string(data(&format!("{name}.csv"))).unwrap();
    let rows: Vec<Vec<&str>> = text.lines().skip(1).map(|line| line.split(',').collect()).collect();
    let features = rows[0].len() - 1;
    let points = DMatrix::from_fn(rows.len(), features, |row, column| rows[row][column].parse().unwrap());
    (VectorPairs::new(&points).unwrap(), Labels::new(rows.iter().map(|row| row[features])))
}

fn series(name: &str) -> (DensePairs, Labels) {
    let recordings = dtw_lmnn_io::read(data(&format!("{name}_TRAIN.ts"))).unwrap();
    let (samples, channels) = (recordings.len(), recordings[0].channels().len());
    let signals: Vec<_> =
        recordings.iter().map(|recording| Signal::new(recording.values(), channels).unwrap()).collect();
    let mut values = vec![0.0; samples * (samples - 1) / 2 * channels];
    Dtw::default().triangle(Coupling::PerChannel, &signals, &mut values, &|_, _| ControlFlow::Continue(())).unwrap();
    let labels = Labels::new(recordings.iter().map(|recording| recording.label().unwrap()));
    (DensePairs::new(samples, channels, values).unwrap(), labels)
}

/// The solver must end within its tolerance of an optimum that lies in `low..=high`, and its bound must not pass it.
fn check(solver: &dyn Solver, problem: &Problem<'_>, [low, high]: [f64; 2]) {
    let solution = solver.solve(problem, &Control::default()).unwrap();
    let (objective, bound) = (solution.objective, solution.lower_bound.unwrap());
    assert!(solution.stop_reason.is_converged(), "{solver:?} {}", solution.stop_reason);
    assert!(low <= objective && objective <= high * (1.0 + 1.1e-5), "{solver:?}: {objective} is not {high}");
    assert!(bound <= high, "{solver:?}: the bound {bound} is above {high}");
}

/// Checks each optimum that `expected` has. Clarabel's are good to six digits.
fn check_all(problem: &Problem<'_>, expected: &Value, solver: &dyn Solver) {
    let around = |key: &str| expected[key].as_f64().map(|optimum| [optimum * (1.0 - 1e-6), optimum * (1.0 + 1e-6)]);
    let bracket =
        around("optimum_clarabel").or_else(|| serde_json::from_value(expected["optimum_between"].clone()).ok());
    check(solver, problem, bracket.unwrap());
    if let Some(bracket) = around("optimum_diagonal_clarabel") {
        check(&Diagonal::default(), problem, bracket);
    }
}

fn check_data_set(name: &str, (pairs, labels): (impl PairSource, Labels), solver: &dyn Solver) {
    let expected = expected(name);
    let targets = targets(&expected);
    // Rounding breaks the ties between Iris's neighbours.
    if name != "iris" {
        assert_eq!(NearestTargets.choose(&pairs, &labels, 3, &Metric::identity(pairs.features())).unwrap(), targets);
    }
    check_all(&Problem::new(&pairs, &labels, &targets).unwrap(), &expected, solver);
}

#[test]
fn iris() {
    check_data_set("iris", table("iris"), &Lagrangian::default());
}

#[test]
fn wine() {
    check_data_set("wine", table("wine"), &Lagrangian::default());
}

#[test]
fn basic_motions() {
    check_data_set("BasicMotions", series("BasicMotions"), &Lagrangian::default());
}

#[test]
fn japanese_vowels() {
    check_data_set("JapaneseVowels", series("JapaneseVowels"), &Lagrangian::default());
}

/// The features of `oracles/shrinkage.py`.
fn seeded_pairs(samples: usize, features: usize) -> DensePairs {
    let mut state = 1u64;
    let points = DMatrix::from_fn(features, samples, |feature, sample| {
        state = state * 48271 % 2_147_483_647;
        state as f64 / 2_147_483_647.0 + 0.3 * (sample % 3) as f64 * f64::from(feature % 3 == 0)
    });
    let pair = |(i, j)| Vec::from((points.column(i) - points.column(j)).abs().data);
    let values = (0..samples).flat_map(|i| (0..i).map(move |j| (i, j))).flat_map(pair).collect();
    DensePairs::new(samples, features, values).unwrap()
}

/// The cases that have fewer than so many features.
fn check_shrinkage(solver: &dyn Solver, feature_limit: f64) {
    let cases = expected("shrinkage");
    let all = cases.as_array().unwrap().iter();
    let cases: Vec<_> = all.filter(|case| case["features"].as_f64().unwrap() < feature_limit).collect();
    assert!(cases.len() >= 2);
    for case in cases {
        let [samples, features, c, lambda] =
            ["samples", "features", "c", "lambda"].map(|key| case[key].as_f64().unwrap());
        let (pairs, targets) = (seeded_pairs(samples as usize, features as usize), targets(case));
        let labels = Labels::new((0..pairs.samples()).map(|sample| sample % 3));
        let problem =
            Problem::new(&pairs, &labels, &targets).unwrap().with_c(c).unwrap().with_shrinkage(lambda).unwrap();
        check_all(&problem, case, solver);
    }
}

#[test]
fn shrinkage() {
    check_shrinkage(&Lagrangian::default(), f64::INFINITY);
}

#[test]
#[ignore = "it needs the solver's feature sdp, and fails without it; .ci/run turns that on"]
fn the_sdp_solver_finds_the_same_optima() {
    check_data_set("iris", table("iris"), &Sdp::default());
    check_data_set("wine", table("wine"), &Sdp::default());
    check_data_set("BasicMotions", series("BasicMotions"), &Sdp::default());
    check_shrinkage(&Sdp::default(), 10.0);
}
