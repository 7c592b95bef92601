//! F1 of spotting: with all training events, with a few of each class, and without background.
//!
//! `cargo bench --bench spotting_accuracy -- SET...` takes the absolute paths of folders with the manifests `train.csv`
//! and `test.csv`. The few examples are the first of each class.

use std::{collections::HashMap, env, path::Path};

use dtw_lmnn::stream::{Span, Take};
use dtw_lmnn::{BoxError, DtwLmnn, io::Reader};

/// The first `count` events of each class. Each is a take that reaches from the event before it to the one after.
fn first_examples(takes: &[Take], count: usize) -> Result<Vec<Take>, BoxError> {
    let (mut seen, mut examples) = (HashMap::new(), Vec::new());
    for take in takes {
        let mut spans = take.spans().to_vec();
        spans.sort_by_key(|span| span.frames.start);
        for (at, span) in spans.iter().enumerate() {
            if *seen.entry(span.label.clone()).and_modify(|seen| *seen += 1).or_insert(1) <= count {
                let start = spans[..at].last().map_or(0, |before| before.frames.end.min(span.frames.start));
                let end = spans
                    .get(at + 1)
                    .map_or(take.recording().frames(), |after| after.frames.start.max(span.frames.end));
                let mut moved: Span = span.clone();
                moved.frames = span.frames.start - start..span.frames.end - start;
                examples.push(Take::new(take.recording().cut(start..end)?).with_span(moved)?);
            }
        }
    }
    Ok(examples)
}

fn main() -> Result<(), BoxError> {
    println!(
        "| Set | Examples a class | Background | F1 | Precision | Recall | Delay | Median event |\n{}|",
        "|---".repeat(8)
    );
    for set in env::args().skip(1).filter(|word| word != "--bench") {
        let [train, test] =
            ["train.csv", "test.csv"].map(|name| Reader::default().read_takes(Path::new(&set).join(name)));
        let (train, test, trainer) = (train?, test?, DtwLmnn::default().stream_trainer());
        for count in [Some(1), Some(3), Some(5), None] {
            let takes = count.map_or(Ok(train.clone()), |count| first_examples(&train, count))?;
            let cut: Vec<_> = takes.iter().cloned().flat_map(Take::into_trials).collect();
            let ordinary = DtwLmnn::default().with_calibration(false).fit(&cut)?;
            for (background, model) in [("yes", trainer.fit(&takes)?), ("no", ordinary.for_streams()?)] {
                let all = trainer.score(&model, &test)?;
                let [f1, precision, recall] =
                    [all.score.f1, all.score.precision, all.score.recall].map(|share| 100.0 * share);
                let [delay, length] = [all.score.delay, all.median_length].map(|frames| frames.unwrap_or(f64::NAN));
                let (name, count) = (
                    Path::new(&set).file_name().unwrap_or_default().display(),
                    count.map_or("all".into(), |count| count.to_string()),
                );
                println!(
                    "| {name} | {count} | {background} | {f1:.1} | {precision:.1} | {recall:.1} | {delay} | {length} |"
                );
            }
        }
    }
    Ok(())
}
