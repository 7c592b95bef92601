use std::path::PathBuf;

use dtw_lmnn::Method;
use serde_json::json;

use super::Context;
use crate::args::{Aligning, Reading, Sources};
use crate::output::{Output, check_path, write_file};
use crate::{failure::Failure, input::recordings};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    data: Sources,
    /// Where to write the samples × samples × channels array. The preset does not change it
    #[arg(short, long, value_name = "FILE.npy")]
    output: PathBuf,
    #[command(flatten)]
    aligning: Aligning,
    #[command(flatten)]
    reading: Reading,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<Output, Failure> {
    check_path(&args.output, &args.data.paths)?;
    let settings = context.device.apply(args.aligning.settings(context)?.with_method(Method::DtwiKnn))?;
    let recordings = recordings(&args.reading.reader(context)?, &args.data.paths)?;
    let (mut samples, mut channels, mut output) = (Vec::new(), Vec::new(), Output::default());
    write_file(&args.output, |file| {
        settings.write_distances(&recordings, file).map(|names| (samples, channels) = names)
    })?;

    let (n, dtw) = (samples.len(), settings.dtw()?);
    output.line(format!("Wrote {n} × {n} × {} distances to {}", channels.len(), args.output.display()));
    let (cost, band, precision) = (dtw.cost().to_string(), dtw.band().to_string(), dtw.precision().to_string());
    let preparation = &settings.params().preparation;
    output
        .key("settings", json!({ "cost": cost, "band": band, "precision": precision, "preparation": preparation }))?;
    output.keys(json!({ "shape": [n, n, channels.len()], "samples": samples, "channels": channels })).map(|()| output)
}
