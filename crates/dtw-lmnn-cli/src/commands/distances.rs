use std::path::PathBuf;

use dtw_lmnn::{DtwLmnn, Method, Recording};
use serde_json::json;

use super::Context;
use crate::args::{Aligning, Reading, Sources};
use crate::files::{Destination, kinds};
use crate::{failure::Failure, input::recordings, output::Output};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    data: Sources,
    /// Where to write the distances, as .npy; the dependent matrix may also be .csv or .tsv. The preset does not change them
    #[arg(short, long, value_name = "FILE")]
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
    let file = context.claim(&args.output, kinds::DTW_DISTANCES)?;
    if args.coupling == Coupling::PerChannel && (file.is("csv") || file.is("tsv")) {
        let fault = "per-channel distances have three axes, and a sheet has two";
        let advice = "name a .npy file, or use --coupling dependent";
        return Err(Failure::Refused(format!("{file} cannot be written: {fault}; {advice}")));
    }
    let settings = context.device.apply(args.aligning.settings(context)?.with_method(Method::DtwiKnn))?;
    let recordings = recordings(&args.reading.reader(context)?, &args.data.paths)?;
    let (samples, channels) = match file.is("npy") {
        true => write_npy(&file, args.coupling, &settings, &recordings)?,
        false => write_sheet(&file, &settings, &recordings)?,
    };

    let mut shape = vec![samples.len(); 2];
    shape.extend((args.coupling == Coupling::PerChannel).then_some(channels.len()));
    let (mut output, lengths) = (Output::default(), shape.iter().map(usize::to_string).collect::<Vec<_>>());
    output.line(format!("Wrote {} distances to {file}", lengths.join(" × ")));
    let (dtw, preparation) = (settings.dtw()?, &settings.params().preparation);
    let (cost, band, precision) = (dtw.cost().to_string(), dtw.band().to_string(), dtw.precision().to_string());
    output
        .key("settings", json!({ "cost": cost, "band": band, "precision": precision, "preparation": preparation }))?;
    output.key("coupling", args.coupling)?;
    output.keys(json!({ "shape": shape, "samples": samples, "channels": channels })).map(|()| output)
}

/// The names of the samples, and of the channels.
type Names = (Vec<String>, Vec<String>);

fn write_npy(file: &Destination, coupling: Coupling, settings: &DtwLmnn, all: &[Recording]) -> Result<Names, Failure> {
    let mut names = Names::default();
    file.write(|file| {
        names = match coupling {
            Coupling::PerChannel => settings.write_distances(all, file)?,
            Coupling::Dependent => settings.write_dependent_distances(all, file)?,
        };
        Ok(())
    })?;
    Ok(names)
}

fn write_sheet(file: &Destination, settings: &DtwLmnn, all: &[Recording]) -> Result<Names, Failure> {
    let (matrix, (samples, channels)) = settings.dependent_distances(all)?;
    let names: Vec<&str> = samples.iter().map(String::as_str).collect();
    file.write_distances(&names, &names, &matrix)?;
    Ok((samples, channels))
}
