use std::path::PathBuf;

use serde_json::json;

use super::Context;
use crate::{args::Reading, failure::Failure, files::kinds, input::Input, output::Output, text::columns};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A model that train saved with --keep-examples
    model: PathBuf,
    /// The queries; with --matrix and none, the model's own examples
    #[arg(value_name = "DATA", required_unless_present = "matrix")]
    paths: Vec<PathBuf>,
    /// How many of the nearest examples to list
    #[arg(long, default_value_t = 5, conflicts_with = "matrix")]
    k: usize,
    /// Write the learned distance of each query to each example instead, as .csv, .tsv or .npy
    #[arg(long, value_name = "FILE")]
    matrix: Option<PathBuf>,
    #[command(flatten)]
    reading: Reading,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<Output, Failure> {
    let file = args.matrix.as_ref().map(|path| context.claim(path, kinds::LEARNED_DISTANCES)).transpose()?;
    let ((model, mut output), reader) = (context.load(&args.model)?, args.reading.reader(context)?);
    let input = (!args.paths.is_empty()).then(|| Input::for_model(&model, &reader, &args.paths)).transpose()?;
    let names: Vec<&str> = match &input {
        Some(input) => input.samples().into_iter().map(|(name, _)| name).collect(),
        None => model.examples().collect(),
    };
    if let Some(file) = file {
        let matrix = input.as_ref().map_or_else(|| model.example_distances(), |input| model.distances(input.data()))?;
        let examples: Vec<&str> = model.examples().collect();
        file.write_distances(&names, &examples, &matrix)?;
        output.line(format!("Wrote {} × {} learned distances to {file}", matrix.nrows(), matrix.ncols()));
        output.keys(json!({ "shape": matrix.shape(), "rows": names, "columns": examples }))?;
    } else if let Some(input) = &input {
        let mut results = Vec::new();
        for (name, neighbours) in names.iter().zip(model.search(input.data(), args.k)?) {
            for one in &neighbours {
                output.line(columns(&[name, &one.sample, &one.label, &format!("{:.4}", one.distance)]));
            }
            results.push(json!({ "sample": name, "neighbours": neighbours }));
        }
        output.key("results", results)?;
    }
    Ok(output)
}
