use std::path::PathBuf;

use dtw_lmnn::{FileKind, Model};

use super::{Context, train::describe};
use crate::args::{Reading, Sources};
use crate::{failure::Failure, files::Destination, input::Input, output::Output, text::printable};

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
    /// The examples to remove, named as search shows them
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
    let file = context.claim(&args.output, FileKind::MODEL)?;
    let (model, output) = context.load_to_update(&args.model)?;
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
    save(&model.add(input.data())?, &file, output)
}

pub(super) fn remove(args: &RemoveArgs, context: &Context) -> Result<Output, Failure> {
    let file = context.claim(&args.output, FileKind::MODEL)?;
    let (mut model, output) = context.load_to_update(&args.model)?;
    if !args.samples.is_empty() {
        let real = |shown: &String| model.examples().find(|name| printable(name) == *shown).unwrap_or(shown).to_owned();
        model = model.remove_examples(args.samples.iter().map(real).collect::<Vec<_>>())?;
    }
    if !args.class.is_empty() {
        model = model.remove_classes(&args.class)?;
    }
    save(&model, &file, output)
}

fn save(model: &Model, file: &Destination, mut output: Output) -> Result<Output, Failure> {
    file.write_bytes(&model.to_bytes()?)?;
    describe(model, &mut output)?;
    output.line(format!("Saved {file}"));
    Ok(output)
}
