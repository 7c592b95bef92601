use std::path::PathBuf;

use serde_json::json;

use super::Context;
use crate::{args::Reading, failure::Failure, files::kinds, input::Input, output::Output, sheet, text::percent};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A model that train saved
    model: PathBuf,
    /// New samples to place beside the model's examples, or its templates if it holds none
    #[arg(value_name = "DATA")]
    paths: Vec<PathBuf>,
    /// Where to write the coordinates, as .csv, .tsv or .npy
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// The map's dimensions: 2 or 3
    #[arg(long, default_value_t = 2, value_parser = clap::value_parser!(u8).range(2..=3))]
    dims: u8,
    #[command(flatten)]
    reading: Reading,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<Output, Failure> {
    let file = context.claim(&args.output, kinds::MAP)?;
    let (model, mut output) = context.load(&args.model)?;
    let reader = args.reading.reader(context)?;
    let input = (!args.paths.is_empty()).then(|| Input::for_model(&model, &reader, &args.paths)).transpose()?;
    let map = model.embed(args.dims.into())?;
    let mut samples: Vec<_> = map.names().zip(model.labels().iter().map(Some)).collect();
    let (examples, mut places) = (samples.len(), map.examples()?);
    if let Some(input) = &input {
        let new = map.place(input.data())?;
        samples.extend(input.samples());
        places.resize_vertically_mut(samples.len(), 0.0);
        places.rows_mut(examples, new.nrows()).copy_from(&new);
    }
    let header = ["sample", "label", "new", "x", "y", "z"].into_iter().take(3 + usize::from(args.dims));
    file.write_numbers(&places, header.map(Into::into).collect(), |at, place| {
        let (name, label) = samples[at];
        [vec![sheet::text(name), sheet::text(label.unwrap_or_default()), (at >= examples).to_string()], place].concat()
    })?;
    let (names, kept): (Vec<&str>, _) = (samples.iter().map(|(name, _)| *name).collect(), map.kept());
    output.line(format!("Wrote {} places to {file}; they keep {} of the distances", names.len(), percent(kept)));
    output.keys(json!({ "samples": names.len(), "rows": names, "dims": args.dims, "kept": kept })).map(|()| output)
}
