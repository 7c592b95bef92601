use std::path::PathBuf;

use super::Context;
use crate::args::{Reading, Sources};
use crate::{failure::Failure, files::kinds, input::Input, output::Output, sheet};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A model that train saved from a feature table
    model: PathBuf,
    #[command(flatten)]
    data: Sources,
    /// Where to write the projected table: .csv or .tsv, with any labels last, or .npy
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    reading: Reading,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<Output, Failure> {
    let file = context.claim(&args.output, kinds::PROJECTION)?;
    let (model, mut output) = context.load(&args.model)?;
    let input = Input::for_model(&model, &args.reading.reader(context)?, &args.data.paths)?;
    let (projected, samples) = (model.transform(input.data())?, input.samples());

    let labelled = samples.iter().any(|(_, label)| label.is_some());
    let header = (1..=projected.ncols()).map(|at| format!("component_{at}")).chain(labelled.then(|| "label".into()));
    file.write_numbers(&projected, header.collect(), |at, numbers| {
        numbers.into_iter().chain(labelled.then(|| sheet::text(samples[at].1.unwrap_or_default()))).collect()
    })?;
    output.line(format!("Wrote {} rows of {} components to {file}", projected.nrows(), projected.ncols()));
    output.key("shape", projected.shape()).map(|()| output)
}
