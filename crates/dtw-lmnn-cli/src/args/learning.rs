use std::{path::PathBuf, time::Duration};

use bytesize::ByteSize;
use dtw_lmnn::dtw::{Band, Cost, Precision};
use dtw_lmnn::solver::{Diagonal, Sdp};
use dtw_lmnn::{Dims, DtwLmnn, Grid, Method, PairStorage, Preset, Selection, Settings, features::View};
use serde::Serialize;

use super::{Maybe, Preparing, one_of};
use crate::{commands::Context, failure::Failure, output::Output};

#[derive(clap::Args)]
#[command(next_help_heading = "Aligning")]
pub(crate) struct Aligning {
    /// A set of defaults for the other options [default: accurate; paper for a feature table]
    #[arg(long, value_parser = one_of(Preset::ALL, Preset::name))]
    preset: Option<Preset>,
    /// DTW's cost: euclidean, squared or absolute [default: the preset's; euclidean for distances]
    #[arg(long)]
    cost: Option<Cost>,
    /// How far DTW may warp: frames such as 12, a share such as 10%, or none
    #[arg(long)]
    band: Option<Band>,
    /// DTW's precision: f32 or f64 [default: the preset's; f64 for distances]
    #[arg(long)]
    precision: Option<Precision>,
    /// Keep alignments here, so that an interrupted or repeated run does not redo them
    #[arg(long, value_name = "FOLDER")]
    cache: Option<PathBuf>,
    /// Refuse a job that needs more, such as 4GB [default: the memory available]
    #[arg(long, value_name = "SIZE")]
    max_memory: Option<ByteSize>,
    /// Seeds every split and shuffle
    #[arg(long, default_value_t = 0)]
    pub(crate) seed: u64,
    #[command(flatten)]
    pub(crate) preparing: Preparing,
}

impl Aligning {
    pub(crate) fn settings(&self, context: &Context) -> DtwLmnn {
        DtwLmnn::default()
            .with_monitor(context.terminal.clone())
            .with_preparation(self.preparing.over(Default::default()))
            .with_seed(self.seed)
            .maybe(self.preset, DtwLmnn::with_preset)
            .maybe(self.cost, DtwLmnn::with_cost)
            .maybe(self.band, DtwLmnn::with_band)
            .maybe(self.precision, DtwLmnn::with_precision)
            .maybe(self.cache.clone(), DtwLmnn::with_cache)
            .maybe(self.max_memory.map(|size| size.0), DtwLmnn::with_max_memory)
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Learning")]
pub(crate) struct Learning {
    /// Targets of each sample, and votes of kNN
    #[arg(long, default_value_t = 3)]
    k: usize,
    /// The weight of margin violations
    #[arg(long, default_value_t = 1.0, allow_negative_numbers = true)]
    c: f64,
    /// Choose k and c by cross-validation inside the training data
    #[arg(long)]
    tune: bool,
    /// Limit L to this many rows [default: full rank]
    #[arg(long)]
    rank: Option<usize>,
    /// The solver; sdp needs the cargo feature of that name
    #[arg(long, default_value = "lagrangian")]
    solver: Solver,
    /// Dimensions that the regulariser keeps: a count such as 14, a share such as 95%, all or auto
    #[arg(long, value_name = "DIMS", default_value = "all")]
    effective_dims: Dims,
    /// The views: values, z-score or derivative, each alone or after shared-
    #[arg(long, value_delimiter = ',')]
    views: Vec<View>,
    /// Whether features are the square roots of distances
    #[arg(long, value_name = "BOOL")]
    roots: Option<bool>,
    /// Whether to scale each feature to the same size
    #[arg(long, value_name = "BOOL")]
    scaling: Option<bool>,
    /// The pull toward equal weights, from 0
    #[arg(long, allow_negative_numbers = true)]
    shrinkage: Option<f64>,
    /// The classifier
    #[arg(long)]
    classifier: Option<Classifier>,
    /// Solve up to this often, choosing targets again under the learned metric
    #[arg(long, default_value_t = 1)]
    passes: usize,
    /// The relative gap at which the solver stops [default: 1e-5]
    #[arg(long, value_name = "GAP")]
    tolerance: Option<f64>,
    /// Stop each solve after so many iterations
    #[arg(long, value_name = "N")]
    max_iterations: Option<usize>,
    /// Stop each solve after so many seconds
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    time_limit: Option<Duration>,
    /// Which pair features to hold; auto is dense up to 1 GB
    #[arg(long, default_value = "auto", value_parser = one_of(PairStorage::ALL, PairStorage::name))]
    pairs: PairStorage,
    #[command(flatten)]
    pub(crate) aligning: Aligning,
}

#[derive(Clone, Copy, clap::ValueEnum, Serialize)]
#[serde(rename_all = "snake_case")]
enum Solver {
    #[value(alias = "default")]
    Lagrangian,
    Diagonal,
    Sdp,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Classifier {
    Knn,
    KernelRidge,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).ok_or("give a number of seconds")
}

/// Parses `auto`, a count, or channel names.
pub(crate) fn selection(text: &str) -> Result<Selection, std::convert::Infallible> {
    Ok(match text.parse() {
        Ok(count) => Selection::Count(count),
        _ if text == "auto" => Selection::Auto,
        _ => Selection::Channels(text.split(',').map(|name| name.trim().into()).collect()),
    })
}

impl Learning {
    pub(crate) fn settings(&self, method: Option<Method>, context: &Context) -> Result<DtwLmnn, Failure> {
        let settings = (self.aligning.settings(context).with_k(self.k).with_c(self.c))
            .with_effective_dims(self.effective_dims)
            .with_passes(self.passes)
            .with_pair_storage(self.pairs)
            .maybe(method, DtwLmnn::with_method)
            .maybe(self.tune.then(Grid::default), DtwLmnn::with_tuning)
            .maybe(self.rank, DtwLmnn::with_rank)
            .maybe(self.roots, DtwLmnn::with_roots)
            .maybe(self.scaling, DtwLmnn::with_scaling)
            .maybe(self.shrinkage, DtwLmnn::with_shrinkage)
            .maybe(self.classifier.map(|classifier| classifier == Classifier::KernelRidge), DtwLmnn::with_kernel_ridge)
            .maybe(self.tolerance, DtwLmnn::with_tolerance)
            .maybe(self.max_iterations, DtwLmnn::with_max_iterations)
            .maybe(self.time_limit, DtwLmnn::with_time_limit);
        let settings = self.views.iter().copied().fold(settings, DtwLmnn::with_feature_map);
        context.device.apply(match self.solver {
            Solver::Lagrangian => settings,
            Solver::Diagonal => settings.with_solver(Diagonal::default()),
            Solver::Sdp => settings.with_solver(Sdp::default()),
        })
    }

    /// Adds the key `settings`: those that the library resolved, and those that a model does not keep.
    pub(crate) fn describe(&self, resolved: &Settings, output: &mut Output) -> Result<(), Failure> {
        let mut settings = serde_json::to_value(resolved)?;
        settings["solver"] = serde_json::to_value(self.solver)?;
        settings["preparation"] = serde_json::to_value(self.aligning.preparing.over(Default::default()))?;
        output.key("settings", settings)
    }
}
