use std::path::PathBuf;

use dtw_lmnn::nalgebra::DMatrix;
use serde_json::json;

use super::Context;
use crate::output::{Output, check_path, write_sheet};
use crate::{args::Reading, failure::Failure, input::Input, sheet, text::percent};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A model that train saved
    model: PathBuf,
    /// New samples to place beside the model's examples
    #[arg(value_name = "DATA")]
    paths: Vec<PathBuf>,
    /// Where to write the coordinates
    #[arg(short, long, value_name = "FILE.csv")]
    output: PathBuf,
    /// The map's dimensions: 2 or 3
    #[arg(long, default_value_t = 2, value_parser = clap::value_parser!(u8).range(2..=3))]
    dims: u8,
    #[command(flatten)]
    reading: Reading,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<Output, Failure> {
    check_path(&args.output, args.paths.iter().chain([&args.model]))?;
    let (model, mut output) = context.load(&args.model)?;
    let map = model.embed(args.dims.into())?;
    let header = ["sample", "label", "new", "x", "y", "z"].into_iter().take(3 + usize::from(args.dims));
    let mut rows: Vec<Vec<String>> = vec![header.map(Into::into).collect()];
    let mut add = |samples: Vec<(&str, Option<&str>)>, new: bool, places: DMatrix<f64>| {
        for ((name, label), place) in samples.into_iter().zip(places.row_iter()) {
            let known = [sheet::text(name), sheet::text(label.unwrap_or_default()), new.to_string()];
            rows.push(known.into_iter().chain(place.iter().map(f64::to_string)).collect());
        }
    };
    add(model.examples().zip(model.labels().iter().map(Some)).collect(), false, map.examples()?);
    if !args.paths.is_empty() {
        let input = Input::for_model(&model, &args.reading.reader(context)?, &args.paths)?;
        add(input.samples(), true, map.place(input.data())?);
    }
    let samples = rows.len() - 1;
    write_sheet(&args.output, rows)?;
    output.line(format!(
        "Wrote {samples} places to {}; they keep {} of the distances",
        args.output.display(),
        percent(map.kept())
    ));
    output.keys(json!({ "samples": samples, "dims": args.dims, "kept": map.kept() })).map(|()| output)
}
