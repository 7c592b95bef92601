use std::path::PathBuf;

use serde_json::json;

use super::Context;
use crate::output::{Output, check_path, write_sheet};
use crate::{args::Reading, failure::Failure, input::Input, sheet};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A model that train saved
    model: PathBuf,
    /// The queries; with --matrix and none, the model's own examples
    #[arg(value_name = "DATA", required_unless_present = "matrix")]
    paths: Vec<PathBuf>,
    /// How many of the nearest examples to list
    #[arg(long, default_value_t = 5, conflicts_with = "matrix")]
    k: usize,
    /// Write the learned distance of each query to each example instead
    #[arg(long, value_name = "FILE.csv")]
    matrix: Option<PathBuf>,
    #[command(flatten)]
    reading: Reading,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<Output, Failure> {
    args.matrix.iter().try_for_each(|path| check_path(path, args.paths.iter().chain([&args.model])))?;
    let ((model, mut output), reader) = (context.load(&args.model)?, args.reading.reader(context)?);
    let input = (!args.paths.is_empty()).then(|| Input::for_model(&model, &reader, &args.paths)).transpose()?;
    let names: Vec<&str> = match &input {
        Some(input) => input.samples().into_iter().map(|(name, _)| name).collect(),
        None => model.examples().collect(),
    };
    if let Some(path) = &args.matrix {
        let matrix = input.as_ref().map_or_else(|| model.example_distances(), |input| model.distances(input.data()))?;
        write_sheet(path, sheet::matrix(&names, &model.examples().collect::<Vec<_>>(), &matrix))?;
        output.line(format!("Wrote {} × {} learned distances to {}", matrix.nrows(), matrix.ncols(), path.display()));
        output.key("shape", matrix.shape())?;
    } else if let Some(input) = &input {
        let mut results = Vec::new();
        for (name, neighbours) in names.iter().zip(model.search(input.data(), args.k)?) {
            neighbours
                .iter()
                .for_each(|one| output.line(format!("{name}\t{}\t{}\t{:.4}", one.sample, one.label, one.distance)));
            results.push(json!({ "sample": name, "neighbours": neighbours }));
        }
        output.key("results", results)?;
    }
    Ok(output)
}
