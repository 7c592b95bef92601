use std::path::PathBuf;

use super::Context;
use crate::args::{Reading, Sources};
use crate::output::{Output, check_path, write_sheet};
use crate::{failure::Failure, input::Input, sheet};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A model that train saved from a feature table
    model: PathBuf,
    #[command(flatten)]
    data: Sources,
    /// Where to write the projected table, with the labels last if there are any
    #[arg(short, long, value_name = "FILE.csv")]
    output: PathBuf,
    #[command(flatten)]
    reading: Reading,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<Output, Failure> {
    check_path(&args.output, args.data.paths.iter().chain([&args.model]))?;
    let (model, mut output) = context.load(&args.model)?;
    let input = Input::for_model(&model, &args.reading.reader(context)?, &args.data.paths)?;
    let (projected, samples) = (model.transform(input.data())?, input.samples());

    let labelled = samples.iter().any(|(_, label)| label.is_some());
    let header = (1..=projected.ncols()).map(|at| format!("component_{at}")).chain(labelled.then(|| "label".into()));
    let row = |at: usize| projected.row(at).iter().map(f64::to_string).chain(samples[at].1.map(sheet::text)).collect();
    write_sheet(&args.output, [header.collect()].into_iter().chain((0..samples.len()).map(row)))?;
    output.line(format!(
        "Wrote {} rows of {} components to {}",
        projected.nrows(),
        projected.ncols(),
        args.output.display()
    ));
    output.key("shape", projected.shape()).map(|()| output)
}
