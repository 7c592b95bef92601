//! The main job: learn a distance from smart-watch recordings, classify new ones, and see which channels count.
//!
//!     cargo run --release --example classify [TRAIN TEST]

use std::path::PathBuf;

use dtw_lmnn::{BoxError, DtwLmnn};
use dtw_lmnn_examples::data;

fn main() -> Result<(), BoxError> {
    let paths = match &std::env::args_os().skip(1).map(PathBuf::from).collect::<Vec<_>>()[..] {
        [] => [data("BasicMotions_TRAIN.ts"), data("BasicMotions_TEST.ts")],
        [train, test] => [train.clone(), test.clone()],
        _ => return Err("give a training set and a test set, or neither".into()),
    };
    let (train, test) = (dtw_lmnn::read(&paths[0])?, dtw_lmnn::read(&paths[1])?);

    let model = DtwLmnn::default().fit(&train)?;
    if let Some((optimum, bound)) = model.optimum().and_then(|optimum| Some((optimum, optimum.lower_bound?))) {
        println!("The objective is {:.4}, and no metric can do better than {bound:.4}.", optimum.objective);
    }

    let predictions = model.predict(&test)?;
    let right = predictions.iter().zip(&test).filter(|(answer, truth)| answer.label.as_deref() == truth.label());
    println!("{} of {} new recordings are recognised.", right.count(), test.len());

    for channel in model.relevance() {
        println!("{:>12} {:.2} {}", channel.name, channel.relevance, "█".repeat((30.0 * channel.relevance) as usize));
    }
    Ok(())
}
