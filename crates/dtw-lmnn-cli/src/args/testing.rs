use std::path::PathBuf;

use dtw_lmnn::Experiment;

use super::Maybe;
use crate::report::{Page, Report};
use crate::{commands::Context, failure::Failure, files::Destination};

#[derive(clap::Args)]
#[command(next_help_heading = "Testing")]
pub(crate) struct Testing {
    /// Folds; with no more groups than this, each group is left out once
    #[arg(long, default_value_t = 10)]
    pub(crate) folds: usize,
    /// Test on random splits that hold out this share, such as 0.3
    #[arg(long, value_name = "SHARE", conflicts_with = "folds")]
    holdout: Option<f64>,
    /// Repeat with fresh splits
    #[arg(long, default_value_t = 1)]
    repeats: usize,
    /// Let a group's samples fall on both sides of a split
    #[arg(long)]
    mix_groups: bool,
    #[command(flatten)]
    pub(crate) reporting: Reporting,
}

#[derive(clap::Args)]
pub(crate) struct Reporting {
    /// Write a report that opens offline
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Name subjects and files in the report, in place of numbering them
    #[arg(long, requires = "report")]
    show_names: bool,
}

impl Reporting {
    /// Where the page goes and how it is made, if one was asked for.
    pub(crate) fn claim(&self, context: &Context) -> Result<Option<(Destination, Report)>, Failure> {
        let report = Report::default().with_show_names(self.show_names);
        self.report.as_ref().map(|path| Ok((context.claim(path, Page::KIND)?, report))).transpose()
    }
}

impl Testing {
    pub(crate) fn experiment(&self, seed: u64) -> Experiment {
        (Experiment::default().with_folds(self.folds).with_repeats(self.repeats).with_seed(seed))
            .with_groups(!self.mix_groups)
            .with_maps(self.reporting.report.is_some())
            .maybe(self.holdout, Experiment::with_holdout)
    }
}
