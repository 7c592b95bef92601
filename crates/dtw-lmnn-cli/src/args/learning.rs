//! The options for aligning, which `distances` also takes, and for learning. `options!` in `mod.rs` explains the rows.

use std::path::{Path, PathBuf};
use std::time::Duration;

use bytesize::ByteSize;
use clap::ArgAction::SetTrue;
use dtw_lmnn::dtw::{Band, Cost, Precision};
use dtw_lmnn::features::View;
use dtw_lmnn::{Amount, ClassifierKind, Dims, DtwLmnn, FitSummary, Grid, Method};
use dtw_lmnn::{PairStorage, Params, Preset, Selection, SolverKind};

use super::{Maybe, Preparing, one_of, options};
use crate::files::{Destination, kinds};
use crate::{commands::Context, failure::Failure, output::Output};

options! {
    "Aligning" Aligning for DtwLmnn;

    /// A set of defaults for the other options [default: fast; paper for a feature table]
    #[arg(long, value_parser = one_of(Preset::ALL, Preset::name))]
    preset: Preset => DtwLmnn::with_preset,
    /// DTW's cost: euclidean, squared or absolute [default: the preset's; euclidean for distances]
    #[arg(long)]
    cost: Cost => DtwLmnn::with_cost,
    /// How far DTW may warp: frames such as 12, a share such as 10%, or none
    #[arg(long)]
    band: Band => DtwLmnn::with_band,
    /// DTW's precision: f32 or f64 [default: the preset's; f64 for distances]
    #[arg(long)]
    precision: Precision => DtwLmnn::with_precision,
    /// Keep alignments here, so that an interrupted or repeated run does not redo them
    #[arg(long, value_name = "FOLDER")]
    cache: PathBuf => DtwLmnn::with_cache,
    /// Refuse a job that needs more, such as 4GB [default: the memory available]
    #[arg(long, value_name = "SIZE")]
    max_memory: ByteSize => |settings, size| settings.with_max_memory(size.0),
    /// Seeds every split and shuffle [default: 0]
    #[arg(long)]
    seed: u64 => DtwLmnn::with_seed,

    ..
    /// Read the settings from this file, as --save-settings wrote it; other options override it
    #[arg(long, value_name = "FILE.json")]
    settings: Option<PathBuf>,
    #[command(flatten)]
    preparing: Preparing,
}

impl Aligning {
    pub(crate) fn settings(&self, context: &Context) -> Result<DtwLmnn, Failure> {
        self.settings.iter().for_each(|path| context.terminal.files.reads(path));
        let mut params = self.settings.as_deref().map(read_params).transpose()?.unwrap_or_default();
        params.preparation = self.preparing.over(params.preparation);
        context.terminal.included.get_or_init(|| self.preparing.include.clone().unwrap_or_default());
        Ok(self.over(DtwLmnn::from(params).with_monitor(context.terminal.clone())))
    }
}

fn read_params(path: &Path) -> Result<Params, Failure> {
    let refuse = |cause: &dyn std::fmt::Display| Failure::Refused(format!("{}: {cause}", path.display()));
    let bytes = std::fs::read(path).map_err(|cause| refuse(&cause))?;
    serde_json::from_str(&encoding_rs::UTF_8.decode(&bytes).0).map_err(|cause| refuse(&cause))
}

options! {
    "Learning" Learning for DtwLmnn;

    /// Targets of each sample, and votes of kNN [default: 3]
    #[arg(long)]
    k: usize => DtwLmnn::with_k,
    /// The weight of margin violations [default: 1]
    #[arg(long, allow_negative_numbers = true)]
    c: f64 => DtwLmnn::with_c,
    /// Choose k and c by cross-validation inside the training data
    #[arg(long, action = SetTrue)]
    tune: bool => |settings, tune| settings.maybe(tune.then(Grid::default), DtwLmnn::with_tuning),
    /// Limit L to this many rows [default: full rank]
    #[arg(long)]
    rank: usize => DtwLmnn::with_rank,
    /// The solver; sdp needs the cargo feature of that name [default: the preset's]
    #[arg(long, value_parser = one_of(SolverKind::ALL, SolverKind::name))]
    solver: SolverKind => DtwLmnn::with_solver_kind,
    /// Dimensions that the regulariser keeps: a count such as 14, a share such as 95%, all or auto [default: all]
    #[arg(long, value_name = "DIMS")]
    effective_dims: Dims => DtwLmnn::with_effective_dims,
    /// The views, such as values,shared-derivative,guided-z-score,quantiles-values
    #[arg(long, value_delimiter = ',')]
    views: Vec<View> => DtwLmnn::with_views,
    /// The length at which views align: a number, all or auto [default: the preset's]
    #[arg(long, value_name = "N")]
    frames: Amount => DtwLmnn::with_frames,
    /// The samples that a query is compared with: a number, all or auto [default: the preset's]
    #[arg(long, value_name = "N")]
    landmarks: Amount => DtwLmnn::with_landmarks,
    /// Whether targets come from other groups
    #[arg(long, value_name = "BOOL")]
    targets_across_groups: bool => DtwLmnn::with_targets_across_groups,
    /// Whether a ridge is made fair to rare classes
    #[arg(long, value_name = "BOOL")]
    balanced: bool => DtwLmnn::with_balanced,
    /// Whether features are the square roots of distances
    #[arg(long, value_name = "BOOL")]
    roots: bool => DtwLmnn::with_roots,
    /// Whether to scale each feature to the same size
    #[arg(long, value_name = "BOOL")]
    scaling: bool => DtwLmnn::with_scaling,
    /// The pull toward equal weights, from 0
    #[arg(long, allow_negative_numbers = true)]
    shrinkage: f64 => DtwLmnn::with_shrinkage,
    /// The classifier
    #[arg(long, value_parser = one_of(ClassifierKind::ALL, ClassifierKind::name))]
    classifier: ClassifierKind => DtwLmnn::with_classifier_kind,
    /// Take a body's movement and its mirror image for one class
    #[arg(long, action = SetTrue)]
    either_side: bool => |settings, is_set| settings.maybe(is_set.then_some(true), DtwLmnn::with_either_side),
    /// Solve up to this often, choosing targets again under the learned metric [default: 1]
    #[arg(long)]
    passes: usize => DtwLmnn::with_passes,
    /// The relative gap at which the solver stops [default: 1e-5]
    #[arg(long, value_name = "GAP")]
    tolerance: f64 => DtwLmnn::with_tolerance,
    /// Stop each solve after so many iterations
    #[arg(long, value_name = "N")]
    max_iterations: usize => DtwLmnn::with_max_iterations,
    /// Stop each solve after so many seconds
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    time_limit: Duration => DtwLmnn::with_time_limit,
    /// Which pair features to hold; auto, the default, is dense up to 1 GB
    #[arg(long, value_parser = one_of(PairStorage::ALL, PairStorage::name))]
    pairs: PairStorage => DtwLmnn::with_pair_storage,

    ..
    /// Write the settings that repeat this run
    #[arg(long, value_name = "FILE.json")]
    save_settings: Option<PathBuf>,
    #[command(flatten)]
    aligning: Aligning,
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
        context.device.apply(self.over(self.aligning.settings(context)?).maybe(method, DtwLmnn::with_method))
    }

    /// Saves the settings as they were `given`, if that was asked for. The preset is named, since its default may change.
    pub(crate) fn save(file: Option<Destination>, given: &DtwLmnn, used: &Params) -> Result<(), Failure> {
        let Some(file) = file else { return Ok(()) };
        let mut params = given.params().clone();
        params.preset = params.preset.or(used.method.map(Preset::default_for));
        file.write_bytes((serde_json::to_string_pretty(&params)? + "\n").as_bytes())
    }

    /// Adds the keys `settings` and `params`.
    pub(crate) fn describe(used: &FitSummary, params: &Params, output: &mut Output) -> Result<(), Failure> {
        let mut settings = serde_json::to_value(used)?;
        settings["solver"] = serde_json::to_value(params.solver)?;
        settings["preparation"] = serde_json::to_value(&params.preparation)?;
        output.key("settings", settings)?;
        output.key("params", params)
    }
}
