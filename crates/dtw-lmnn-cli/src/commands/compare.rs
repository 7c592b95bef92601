//! `compare`: recordings against good ones.

use std::path::PathBuf;

use dtw_lmnn::{Assessment, DtwLmnn, prepare::Preparation};

use super::{Context, inspect::is_model};
use crate::args::{Preparing, Reading, Reporting, Sources};
use crate::text::p_value;
use crate::{failure::Failure, input, output::Output, report::norm};

/// The findings of a recording that are printed. The JSON has all.
const PRINTED: usize = 3;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    data: Sources,
    /// The good recordings, or a model
    #[arg(long, required = true, value_name = "GOOD")]
    to: Vec<PathBuf>,
    /// First cut each recording into its repetitions
    #[arg(long)]
    cycles: bool,
    #[command(flatten)]
    reporting: Reporting,
    #[command(flatten)]
    preparing: Preparing,
    #[command(flatten)]
    reading: Reading,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<Output, Failure> {
    let (report, mut loader) = (args.reporting.claim(context)?, args.reading.reader(context)?);
    let found = match &args.to[..] {
        [path] if is_model(path) => {
            args.preparing.refuse_beside_a_model()?;
            let model = context.load(path)?.0;
            model.preparer().inspect(|preparer| loader.expect(preparer));
            let data = input::recordings(&loader, &args.data.paths)?;
            if args.cycles { model.compare_cycles(&data) } else { model.compare(&data) }?
        }
        paths => {
            let (good, data) = (input::recordings(&loader, paths)?, input::recordings(&loader, &args.data.paths)?);
            let settings = DtwLmnn::default().with_preparation(args.preparing.over(Preparation::default()));
            let settings = settings.with_monitor(context.terminal.clone());
            if args.cycles { settings.compare_cycles(&data, &good) } else { settings.compare(&data, &good) }?
        }
    };

    let mut output = Output::default();
    for Assessment { sample, class, distance, quality, p_value: p, findings, .. } in &found.comparisons {
        let p = p.map(|p| format!(", p {}", p_value(p))).unwrap_or_default();
        output.line(format!("{sample} against {class}: quality {quality:.2}, distance {distance:.2}{p}"));
        findings.iter().take(PRINTED).for_each(|one| output.line(format!("  {}", norm::finding(one))));
        if findings.len() > PRINTED {
            output.line(format!("  and {} more", findings.len() - PRINTED));
        }
    }
    norm::by_subject(&found).into_iter().for_each(|line| output.line(line));
    output.line(format!("\n{}", norm::limits(&found)));
    if let Some((file, report)) = report {
        output.report(&file, &report.of_comparisons(&found, &context.terminal.warnings()))?;
    }
    output.key("limits", norm::limits(&found))?;
    output.keys(found).map(|()| output)
}
