use std::path::{Path, PathBuf};

use dtw_lmnn::Model;

use super::{Context, train::describe};
use crate::args::{Reading, Sources};
use crate::output::{Output, check_path, write_bytes};
use crate::{failure::Failure, input::Input};

#[derive(clap::Args)]
pub(crate) struct AddArgs {
    /// A model that train saved
    model: PathBuf,
    #[command(flatten)]
    data: Sources,
    /// The class of all the new recordings, in place of their labels
    #[arg(long, value_name = "NAME")]
    class: Option<String>,
    /// Where to save the result; it may be MODEL itself
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
    #[command(flatten)]
    reading: Reading,
}

#[derive(clap::Args)]
pub(crate) struct RemoveArgs {
    /// A model that train saved
    model: PathBuf,
    /// The examples to remove, named as predict and search show them
    #[arg(value_name = "SAMPLE", required_unless_present = "class")]
    samples: Vec<String>,
    /// A class to remove; may be repeated
    #[arg(long, value_name = "NAME")]
    class: Vec<String>,
    /// Where to save the result; it may be MODEL itself
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
}

pub(super) fn add(args: &AddArgs, context: &Context) -> Result<Output, Failure> {
    check_path(&args.output, &args.data.paths)?;
    let (model, output) = context.load(&args.model)?;
    let input = match (Input::for_model(&model, &args.reading.reader(context)?, &args.data.paths)?, &args.class) {
        (input, None) => input,
        (Input::Recordings(all), Some(class)) => {
            Input::Recordings(all.into_iter().map(|one| one.with_label(class)).collect())
        }
        (Input::Table(table), Some(class)) => {
            let labels = dtw_lmnn::Labels::new(table.samples().iter().map(|_| class));
            Input::Table(table.with_labels(labels)?)
        }
    };
    save(&model.add(input.data())?, &args.output, output)
}

pub(super) fn remove(args: &RemoveArgs, context: &Context) -> Result<Output, Failure> {
    check_path(&args.output, [])?;
    let (mut model, output) = context.load(&args.model)?;
    if !args.samples.is_empty() {
        model = model.remove_examples(&args.samples)?;
    }
    if !args.class.is_empty() {
        model = model.remove_classes(&args.class)?;
    }
    save(&model, &args.output, output)
}

fn save(model: &Model, path: &Path, mut output: Output) -> Result<Output, Failure> {
    write_bytes(path, &model.to_bytes()?)?;
    describe(model, &mut output)?;
    output.line(format!("Saved {}", path.display()));
    Ok(output)
}
