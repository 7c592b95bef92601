//! kNN against LMNN on Iris and Wine, over 100 random splits of 70/30, with a chart.
//!
//!     cargo run --release --example iris_and_wine [CHART.svg]

use dtw_lmnn::{BoxError, DtwLmnn, Experiment, Method, io::Reader};
use dtw_lmnn_examples::data;

const METHODS: [(Method, &str, &str); 2] = [(Method::Knn, "kNN", "#e69f00"), (Method::Lmnn, "LMNN", "#0072b2")];

fn main() -> Result<(), BoxError> {
    let experiment = Experiment::default().with_holdout(0.3).with_repeats(100);
    let methods = METHODS.map(|(method, ..)| DtwLmnn::default().with_method(method));
    let mut bars = String::new();
    for (top, set) in [(40, "Iris"), (110, "Wine")] {
        let table = Reader::default().read_table(data(&format!("{}.csv", set.to_lowercase())))?;
        let scores = experiment.evaluate(&methods, &table)?.methods;
        for ((score, (_, name, colour)), y) in scores.iter().zip(METHODS).zip([top, top + 28]) {
            let (error, deviation) = (100.0 * (1.0 - score.accuracy), 100.0 * score.std);
            println!("{set} {name:>4}: error {error:4.1}% ± {deviation:.1}");
            let [end, low, high] = [error, error - deviation, error + deviation].map(|x| 10.0 * x.max(0.0));
            bars += &format!(
                r#"<g transform="translate(100 {y})"><text x="-8" y="16" text-anchor="end">{set}, {name}</text>
<rect width="{end:.1}" height="22" fill="{colour}"/><path d="M{low:.1} 11H{high:.1}" stroke="black"/>
<text x="{high:.1}" dx="6" y="16">{error:.1}%</text></g>
"#
            );
        }
    }
    let chart = format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="520" height="175" font-family="sans-serif" font-size="13">
<rect width="520" height="175" fill="white"/>
<text x="100" y="22">Test error: mean and deviation over 100 splits</text>
{bars}</svg>
"#
    );
    let path = std::env::args_os().nth(1).unwrap_or_else(|| "iris-and-wine.svg".into());
    std::fs::write(&path, chart)?;
    println!("Wrote {}", path.display());
    Ok(())
}
