use std::path::{Path, PathBuf};
use std::time::Duration;

use bytesize::ByteSize;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use dtw_lmnn::SolverKind;
use dtw_lmnn::dtw::{Band, Cost, Precision};
use dtw_lmnn::features::View;
use dtw_lmnn::{Amount, ClassifierKind, Dims, DtwLmnn, Grid, Method, PairStorage, Params, Preset, Selection, Settings};

use super::{Maybe, Preparing, one_of};
use crate::files::{Destination, kinds};
use crate::{commands::Context, failure::Failure, output::Output};

#[derive(clap::Args)]
#[command(next_help_heading = "Aligning")]
pub(crate) struct Aligning {
    /// Read the settings from this file, as --save-settings wrote it; other options override it
    #[arg(long, value_name = "FILE.json")]
    settings: Option<PathBuf>,
    /// A set of defaults for the other options [default: fast; paper for a feature table]
    #[arg(long, value_parser = presets())]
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
    /// Seeds every split and shuffle [default: 0]
    #[arg(long)]
    seed: Option<u64>,
    #[command(flatten)]
    preparing: Preparing,
}

impl Aligning {
    pub(crate) fn settings(&self, context: &Context) -> Result<DtwLmnn, Failure> {
        self.settings.iter().for_each(|path| context.terminal.files.reads(path));
        let mut params = self.settings.as_deref().map(read_params).transpose()?.unwrap_or_default();
        params.preparation = self.preparing.over(params.preparation);
        context.terminal.included.get_or_init(|| self.preparing.include.clone());
        Ok(DtwLmnn::from(params)
            .with_monitor(context.terminal.clone())
            .maybe(self.seed, DtwLmnn::with_seed)
            .maybe(self.preset, DtwLmnn::with_preset)
            .maybe(self.cost, DtwLmnn::with_cost)
            .maybe(self.band, DtwLmnn::with_band)
            .maybe(self.precision, DtwLmnn::with_precision)
            .maybe(self.cache.clone(), DtwLmnn::with_cache)
            .maybe(self.max_memory.map(|size| size.0), DtwLmnn::with_max_memory))
    }
}

/// `accurate` is the old name of `full`, and is not listed.
fn presets() -> impl TypedValueParser<Value = Preset> {
    let names = Preset::ALL.iter().map(|&preset| PossibleValue::new(preset.name()).hide(preset == Preset::Accurate));
    PossibleValuesParser::new(names).try_map(|name| name.parse())
}

fn read_params(path: &Path) -> Result<Params, Failure> {
    let refuse = |cause: &dyn std::fmt::Display| Failure::Refused(format!("{}: {cause}", path.display()));
    let bytes = std::fs::read(path).map_err(|cause| refuse(&cause))?;
    serde_json::from_str(&encoding_rs::UTF_8.decode(&bytes).0).map_err(|cause| refuse(&cause))
}

#[derive(clap::Args)]
#[command(next_help_heading = "Learning")]
pub(crate) struct Learning {
    /// Targets of each sample, and votes of kNN [default: 3]
    #[arg(long)]
    k: Option<usize>,
    /// The weight of margin violations [default: 1]
    #[arg(long, allow_negative_numbers = true)]
    c: Option<f64>,
    /// Choose k and c by cross-validation inside the training data
    #[arg(long)]
    tune: bool,
    /// Limit L to this many rows [default: full rank]
    #[arg(long)]
    rank: Option<usize>,
    /// The solver; sdp needs the cargo feature of that name [default: the preset's]
    #[arg(long)]
    solver: Option<Solver>,
    /// Dimensions that the regulariser keeps: a count such as 14, a share such as 95%, all or auto [default: all]
    #[arg(long, value_name = "DIMS")]
    effective_dims: Option<Dims>,
    /// The views, such as values,shared-derivative,guided-z-score,quantiles-values
    #[arg(long, value_delimiter = ',')]
    views: Vec<View>,
    /// The length at which views align: a number, all or auto [default: the preset's]
    #[arg(long, value_name = "N")]
    frames: Option<Amount>,
    /// The samples that a query is compared with: a number, all or auto [default: the preset's]
    #[arg(long, value_name = "N")]
    landmarks: Option<Amount>,
    /// Whether targets come from other groups
    #[arg(long, value_name = "BOOL")]
    targets_across_groups: Option<bool>,
    /// Whether kernel ridge is made fair to rare classes
    #[arg(long, value_name = "BOOL")]
    balanced: Option<bool>,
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
    #[arg(long, value_parser = one_of(ClassifierKind::ALL, ClassifierKind::name))]
    classifier: Option<ClassifierKind>,
    /// Solve up to this often, choosing targets again under the learned metric [default: 1]
    #[arg(long)]
    passes: Option<usize>,
    /// The relative gap at which the solver stops [default: 1e-5]
    #[arg(long, value_name = "GAP")]
    tolerance: Option<f64>,
    /// Stop each solve after so many iterations
    #[arg(long, value_name = "N")]
    max_iterations: Option<usize>,
    /// Stop each solve after so many seconds
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    time_limit: Option<Duration>,
    /// Which pair features to hold; auto, the default, is dense up to 1 GB
    #[arg(long, value_parser = one_of(PairStorage::ALL, PairStorage::name))]
    pairs: Option<PairStorage>,
    /// Write the settings that repeat this run
    #[arg(long, value_name = "FILE.json")]
    save_settings: Option<PathBuf>,
    #[command(flatten)]
    aligning: Aligning,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Solver {
    #[value(alias = "default")]
    Lagrangian,
    Diagonal,
    Sdp,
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
    pub(crate) fn claim_settings(&self, context: &Context) -> Result<Option<Destination>, Failure> {
        self.save_settings.as_ref().map(|path| context.claim(path, kinds::SETTINGS)).transpose()
    }

    pub(crate) fn settings(&self, method: Option<Method>, context: &Context) -> Result<DtwLmnn, Failure> {
        let solver = self.solver.map(|solver| match solver {
            Solver::Lagrangian => SolverKind::Lagrangian,
            Solver::Diagonal => SolverKind::Diagonal,
            Solver::Sdp => SolverKind::Sdp,
        });
        let settings = (self.aligning.settings(context)?)
            .maybe(method, DtwLmnn::with_method)
            .maybe(self.k, DtwLmnn::with_k)
            .maybe(self.c, DtwLmnn::with_c)
            .maybe(self.tune.then(Grid::default), DtwLmnn::with_tuning)
            .maybe(self.rank, DtwLmnn::with_rank)
            .maybe(solver, DtwLmnn::with_solver_kind)
            .maybe(self.effective_dims, DtwLmnn::with_effective_dims)
            .maybe(Some(self.views.clone()).filter(|views| !views.is_empty()), DtwLmnn::with_views)
            .maybe(self.frames, DtwLmnn::with_frames)
            .maybe(self.landmarks, DtwLmnn::with_landmarks)
            .maybe(self.targets_across_groups, DtwLmnn::with_targets_across_groups)
            .maybe(self.balanced, DtwLmnn::with_balanced)
            .maybe(self.roots, DtwLmnn::with_roots)
            .maybe(self.scaling, DtwLmnn::with_scaling)
            .maybe(self.shrinkage, DtwLmnn::with_shrinkage)
            .maybe(self.classifier, DtwLmnn::with_classifier_kind)
            .maybe(self.passes, DtwLmnn::with_passes)
            .maybe(self.tolerance, DtwLmnn::with_tolerance)
            .maybe(self.max_iterations, DtwLmnn::with_max_iterations)
            .maybe(self.time_limit, DtwLmnn::with_time_limit)
            .maybe(self.pairs, DtwLmnn::with_pair_storage);
        context.device.apply(settings)
    }

    /// Saves the settings as they were `given`, if that was asked for. The preset is named, since its default may change.
    pub(crate) fn save(file: Option<Destination>, given: &DtwLmnn, used: &Params) -> Result<(), Failure> {
        let Some(file) = file else { return Ok(()) };
        let mut params = given.params().clone();
        params.preset = params.preset.or(used.method.map(Preset::default_for));
        file.write_bytes((serde_json::to_string_pretty(&params)? + "\n").as_bytes())
    }

    /// Adds the keys `settings` and `params`.
    pub(crate) fn describe(used: &Settings, params: &Params, output: &mut Output) -> Result<(), Failure> {
        let mut settings = serde_json::to_value(used)?;
        settings["solver"] = serde_json::to_value(params.solver)?;
        settings["preparation"] = serde_json::to_value(&params.preparation)?;
        output.key("settings", settings)?;
        output.key("params", params)
    }
}
