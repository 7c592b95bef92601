//! `explore`: the odd recordings, and the clusters.

use dtw_lmnn::{Explorer, prepare::Preparation};

use super::Context;
use crate::args::{Maybe, Preparing, Reading, Reporting, Sources};
use crate::{failure::Failure, input, output::Output, report::explore, text::table};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    data: Sources,
    /// The number of clusters [default: the clearest, or 1 if none is clear]
    #[arg(long, value_name = "N")]
    clusters: Option<usize>,
    /// Seeds the start of k-means
    #[arg(long, default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    reporting: Reporting,
    #[command(flatten)]
    preparing: Preparing,
    #[command(flatten)]
    reading: Reading,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<Output, Failure> {
    let report = args.reporting.claim(context)?;
    let recordings = input::recordings(&args.reading.reader(context)?, &args.data.paths)?;
    let explorer =
        Explorer::default().with_preparation(args.preparing.over(Preparation::default())).with_seed(args.seed);
    let found = explorer
        .maybe(args.clusters, Explorer::with_clusters)
        .with_monitor(context.terminal.clone())
        .explore(&recordings)?;

    let (mut output, (header, rows)) = (Output::default(), explore::oddest(&found));
    explore::sentences(&found).iter().for_each(|sentence| output.line(sentence));
    output.line("");
    output.line(table(&header, rows));
    if found.clusters.len() > 1 {
        let row = |(number, one): (usize, &dtw_lmnn::Cluster)| {
            vec![number.to_string(), one.size.to_string(), one.typical.clone().unwrap_or_default()]
        };
        output.line("");
        output.line(table(&["Cluster", "Recordings", "Most typical"], (1..).zip(&found.clusters).map(row)));
    }
    if let Some((file, report)) = report {
        output.report(&file, &report.of_exploration(&found, &context.terminal.warnings()))?;
    }
    output.keys(found).map(|()| output)
}
