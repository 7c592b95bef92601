//! Tables 1 and 2 of the DTW-LMNN paper, by 10 × 10 folds, for each data set given. Table 1 has a second row for the
//! absolute cost, with which the authors' own distances were computed.
//!
//!     cargo run --release --example paper_tables Walking=walks/ Cricket=Cricket_TRAIN.ts,Cricket_TEST.ts

use dtw_lmnn::{BoxError, DtwLmnn, Experiment, Method, MethodScore, Preset, dtw::Cost};

/// A row of a table whose first method is DTW-LMNN.
fn row(name: &str, scores: &[MethodScore]) -> String {
    let cell = |(at, score): (usize, &MethodScore)| {
        let tests = format!(" (p {:.3}, {:.3})", score.p_value, score.p_value_corrected);
        format!(" {:.2} ± {:.1}{} |", 100.0 * score.accuracy, 100.0 * score.std, if at == 0 { "" } else { &tests })
    };
    format!("| {name} |{}\n", scores.iter().enumerate().map(cell).collect::<String>())
}

fn main() -> Result<(), BoxError> {
    let sets: Vec<String> = std::env::args().skip(1).collect();
    if sets.is_empty() {
        return Err("give each data set as NAME=PATH, or NAME=PATH,PATH to join several".into());
    }
    let paper = |method| DtwLmnn::default().with_preset(Preset::Paper).with_method(method);
    let full = [Method::DtwLmnn, Method::EuclideanLmnn, Method::DtwKnn, Method::DtwiKnn].map(paper);
    let absolute = full.clone().map(|method| method.with_cost(Cost::Absolute));
    let low = [Method::DtwLmnn, Method::EuclideanLmnn, Method::PcaDtwKnn].map(|method| paper(method).with_rank(3));
    let experiment = Experiment::default().with_folds(10).with_repeats(10);

    let mut tables = [
        "Table 1\n\n| | dtw-lmnn | euclidean-lmnn | dtw-knn | dtwi-knn |\n|---|---|---|---|---|\n".to_owned(),
        "Table 2, at rank 3\n\n| | dtw-lmnn | euclidean-lmnn | pca-dtw-knn |\n|---|---|---|---|\n".to_owned(),
    ];
    for set in &sets {
        let (name, paths) = set.split_once('=').unwrap_or((set, set));
        let recordings = paths.split(',').map(dtw_lmnn::read).collect::<Result<Vec<_>, _>>()?.concat();
        eprintln!("{name}: {} recordings", recordings.len());
        for (table, note, methods) in [(0, "", &full[..]), (0, ", absolute cost", &absolute), (1, "", &low)] {
            tables[table] += &row(&format!("{name}{note}"), &experiment.evaluate(methods, &recordings)?.methods);
        }
    }
    println!("{}", tables.join("\n"));
    println!("Accuracy in % ± its deviation over folds. The p-values are against dtw-lmnn: paired, then corrected.");
    Ok(())
}
