use std::path::{Path, PathBuf};

use dtw_lmnn::{DtwLmnn, Method, Recording};
use serde_json::json;

use super::Context;
use crate::args::{Aligning, Reading, Sources};
use crate::output::{Output, check_path, write_file, write_sheet};
use crate::{failure::Failure, input::recordings, sheet};

/// Extensions that promise a format which is not written. Any other but `csv` gets `.npy`'s bytes.
const NOT_WRITTEN: [&str; 7] = ["tsv", "txt", "json", "xls", "xlsx", "mat", "npz"];

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    data: Sources,
    /// Where to write the distances; a .csv takes the dependent matrix only. The preset does not change them
    #[arg(short, long, value_name = "FILE.npy|FILE.csv")]
    output: PathBuf,
    /// How the channels of a pair are aligned
    #[arg(long, value_enum, default_value = "per-channel")]
    coupling: Coupling,
    #[command(flatten)]
    aligning: Aligning,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
enum Coupling {
    /// Each along its own path: samples × samples × channels
    PerChannel,
    /// All along one path: samples × samples
    Dependent,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<Output, Failure> {
    check_path(&args.output, &args.data.paths)?;
    let is_csv = is_csv(&args.output, args.coupling)?;
    let settings = context.device.apply(args.aligning.settings(context)?.with_method(Method::DtwiKnn))?;
    let recordings = recordings(&args.reading.reader(context)?, &args.data.paths)?;
    let (samples, channels) = if is_csv { write_csv } else { write_npy }(args, &settings, &recordings)?;

    let mut shape = vec![samples.len(); 2];
    shape.extend((args.coupling == Coupling::PerChannel).then_some(channels.len()));
    let (mut output, lengths) = (Output::default(), shape.iter().map(usize::to_string).collect::<Vec<_>>());
    output.line(format!("Wrote {} distances to {}", lengths.join(" × "), args.output.display()));
    let (dtw, preparation) = (settings.dtw()?, &settings.params().preparation);
    let (cost, band, precision) = (dtw.cost().to_string(), dtw.band().to_string(), dtw.precision().to_string());
    output
        .key("settings", json!({ "cost": cost, "band": band, "precision": precision, "preparation": preparation }))?;
    output.key("coupling", args.coupling)?;
    output.keys(json!({ "shape": shape, "samples": samples, "channels": channels })).map(|()| output)
}

/// Whether the name asks for CSV. A name that the content would belie is refused.
fn is_csv(path: &Path, coupling: Coupling) -> Result<bool, Failure> {
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let fault = match (extension.as_str(), coupling) {
        ("csv", Coupling::PerChannel) => {
            "per-channel distances have three axes, and CSV has two; name a .npy file, or use --coupling dependent"
        }
        (other, _) if NOT_WRITTEN.contains(&other) => "distances are written as .npy or .csv",
        (other, _) => return Ok(other == "csv"),
    };
    Err(Failure::Refused(format!("{} cannot be written: {fault}", path.display())))
}

/// The names of the samples, and of the channels.
type Names = (Vec<String>, Vec<String>);

fn write_npy(args: &Args, settings: &DtwLmnn, recordings: &[Recording]) -> Result<Names, Failure> {
    let mut names = Names::default();
    write_file(&args.output, |file| {
        names = match args.coupling {
            Coupling::PerChannel => settings.write_distances(recordings, file)?,
            Coupling::Dependent => settings.write_dependent_distances(recordings, file)?,
        };
        Ok(())
    })?;
    Ok(names)
}

fn write_csv(args: &Args, settings: &DtwLmnn, recordings: &[Recording]) -> Result<Names, Failure> {
    let (matrix, (samples, channels)) = settings.dependent_distances(recordings)?;
    let names: Vec<&str> = samples.iter().map(String::as_str).collect();
    write_sheet(&args.output, sheet::matrix(&names, &names, &matrix))?;
    Ok((samples, channels))
}
