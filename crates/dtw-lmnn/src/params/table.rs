//! Every setting, by stage. One row declares a setting:
//!
//! ```text
//! /// What it means, for the field and for the setter.
//! name: Type, setter(Argument), <a default>, check(|value| require(..));      the check may be left out
//!
//! A default is one of:
//! default(value)                   the same under every preset
//! by_preset(paper, full, fast)     a released preset's values never change
//! optional()                       unset, unless a user sets it
//! ```
//!
//! The row gives the field of `Params`, and so the key in a settings file, in Python and in a saved model; the setter
//! of `DtwLmnn`; and the field of `Resolved`, which training reads. `Argument => method` converts the argument by
//! that method, and a `#[serde(..)]` before a row goes to its field. The macro is in `declare.rs`.

use std::path::PathBuf;

use dtw_lmnn_dtw::{Band, Cost, Precision};
use dtw_lmnn_features::View;
use dtw_lmnn_prepare::Preparation;

use super::declare::{kind, settings};
use super::{Amount, ClassifierKind, Dims, Grid, Method, PairStorage, Preset, Selection, SolverKind};
use crate::Error;

settings! {
    "Preparing and aligning." {
        /// How recordings are made comparable.
        preparation: Preparation, with_preparation(Preparation), default(Preparation::default());

        /// DTW's cost.
        cost: Cost, with_cost(Cost), by_preset(Cost::Euclidean, Cost::Absolute, Cost::Absolute);

        /// How far DTW may warp; without limit by default.
        band: Band, with_band(Band), default(Band::None);

        /// The precision of DTW. Everything else is in f64.
        precision: Precision, with_precision(Precision), by_preset(Precision::F64, Precision::F32, Precision::F32);
    }

    "Pair features." {
        /// The built-in feature maps, in place of the preset's.
        #[serde(with = "super::spelling::view_names")]
        views: Vec<View>, with_views(impl Into<Vec<View>>), optional(),
            check(|views| require(!views.is_empty(), "there must be at least one view"));

        /// The length to which the built-in views bring each series before they align. The model keeps whole
        /// recordings, and bands and warping paths stay in their own frames.
        frames: Amount, with_frames(impl Into<Amount>), by_preset(Amount::All, Amount::All, Amount::Auto),
            check(|frames| require(frames != Amount::Count(0), "there must be at least 1 frame"));

        /// How many samples the metric is learned on, and queries are compared with. Kernel ridge still learns from
        /// all. [`Amount::Auto`] takes 600 of more than 1,000 samples, if kernel ridge classifies, or k + 1 for each
        /// class if that is more.
        landmarks: Amount, with_landmarks(impl Into<Amount>), by_preset(Amount::All, Amount::All, Amount::Auto),
            check(|landmarks| require(landmarks != Amount::Count(0), "there must be at least 1 landmark"));

        /// Whether the features of recordings are the square roots of their distances. The metric then adds up
        /// distances and not their squares, so that one odd channel cannot decide alone.
        roots: bool, with_roots(bool), by_preset(false, true, true);

        /// Whether each feature is scaled to a root mean square of 1 over the training pairs.
        scaling: bool, with_scaling(bool), by_preset(false, true, true);
    }

    "The LMNN problem." {
        /// The number of targets of each sample, and of kNN's votes; 3 by default.
        k: usize, with_k(usize), default(3), check(check_k);

        /// Whether each sample's targets come from other groups, when there are groups. A subject's own repeats teach
        /// little about new subjects.
        targets_across_groups: bool, with_targets_across_groups(bool), by_preset(false, false, true);

        /// The weight of margin violations against the pull of targets; 1 by default.
        c: f64, with_c(f64), default(1.0), check(check_c);

        /// Pulls M toward a multiple of the identity, with λ of `shrinkage` × target pairs / features. It is meant for
        /// scaled features.
        shrinkage: f64, with_shrinkage(f64), by_preset(0.0, 0.3, 0.1),
            check(|pull| require((0.0..=1e6).contains(&pull), "the shrinkage must be from 0 to a million"));

        /// The most times to solve, choosing the targets again under the last metric; once by default.
        passes: usize, with_passes(usize), default(1),
            check(|passes| require(passes > 0, "there must be at least 1 pass"));
    }

    "Solving and regularising." {
        /// The built-in solver.
        solver: SolverKind, with_solver_kind(SolverKind),
            by_preset(SolverKind::Lagrangian, SolverKind::Lagrangian, SolverKind::Diagonal);

        /// Whether a diagonal metric is learned when the features are too many for a full one. If not, they are refused.
        diagonal_fallback: bool, with_diagonal_fallback(bool), by_preset(false, true, true);

        /// The most rows of L. That problem is not convex, so it has no certificate.
        rank: usize, with_rank(usize), optional(), check(|rank| require(rank > 0, "the rank must be at least 1"));

        /// The relative gap at which the solver stops; 1e-5 by default.
        tolerance: f64, with_tolerance(f64), by_preset(1e-5, 1e-5, 1e-5),
            check(|gap| require(gap > 0.0 && gap < 1.0, "the tolerance must lie between 0 and 1"));

        /// Stops each solve after this many iterations, with its best metric so far.
        max_iterations: usize, with_max_iterations(usize), optional();

        /// Stops each solve after this many seconds, with its best metric so far. Results then depend on the machine.
        time_limit: f64, with_time_limit(std::time::Duration => as_secs_f64), optional(),
            check(|seconds| require(seconds >= 0.0, "the time limit must be 0 seconds or more"));

        /// How many dimensions the regulariser keeps; all outside the null space by default.
        effective_dims: Dims, with_effective_dims(impl Into<Dims>), default(Dims::ALL),
            check(|dims| dims.rule().validate().map(drop).map_err(Error::from));
    }

    "Classifying." {
        /// The built-in classifier. Past 3,000 training samples kernel ridge needs landmarks, or kNN takes over.
        /// Views, feature maps, a count of landmarks and fixed targets are for pairs of recordings, so with any of them
        /// kernel ridge takes the place of a preset's templates.
        classifier: ClassifierKind, with_classifier_kind(ClassifierKind),
            by_preset(ClassifierKind::Knn, ClassifierKind::KernelRidge, ClassifierKind::Templates);

        /// Whether a movement and its mirror image are one class. It needs templates, and names that say left and right.
        either_side: bool, with_either_side(bool), default(false);

        /// Whether a ridge is made fair to rare classes. On landmarks it always is.
        balanced: bool, with_balanced(bool), by_preset(false, false, true);

        /// Whether fitting also calibrates [rejection](crate::Model::with_rejection), which takes up to five more
        /// solves. It does by default.
        calibration: bool, with_calibration(bool), default(true);
    }

    "Choosing by cross-validation inside the training data." {
        /// The values among which k and c are chosen. Ties go to those nearest the k and c that were set.
        tuning: Grid, with_tuning(Grid), optional(), check(check_grid);

        /// Keeps only some channels, and learns again on those.
        selection: Selection, with_selection(Selection), default(Selection::All), check(check_selection);

        /// Seeds the inner cross-validations; 0 by default.
        seed: u64, with_seed(u64), default(0);
    }

    "Memory and disk." {
        /// Whether a saved model holds the training recordings under their names and groups. If not, a model of
        /// templates holds none, and any other numbers them.
        keep_examples: bool, with_keep_examples(bool), default(false);

        /// Which pair features to hold.
        pair_storage: PairStorage, with_pair_storage(PairStorage), default(PairStorage::Auto);

        /// Refuses jobs that would need more bytes than this, in place of the memory available.
        max_memory: u64, with_max_memory(u64), optional();

        /// Keeps the alignments of training pairs in this folder, so that an interrupted or repeated run does not redo
        /// them. It needs the cargo feature `io`.
        cache: PathBuf, with_cache(impl Into<PathBuf>), optional(),
            check(|_| require(cfg!(feature = "io"), "the cache needs the cargo feature io"));
    }
}

fn require(holds: bool, fault: &str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::setting(fault)) }
}

fn check_k(k: usize) -> Result<(), Error> {
    require(k > 0, "k must be at least 1")
}

fn check_c(c: f64) -> Result<(), Error> {
    require(c.is_finite() && c > 0.0, &format!("c must be a positive number, not {c}"))
}

fn check_grid(Grid { k, c }: Grid) -> Result<(), Error> {
    require(!k.is_empty() && !c.is_empty(), "tuning needs at least one value of k and one of c")?;
    k.into_iter().try_for_each(check_k)?;
    c.into_iter().try_for_each(check_c)
}

fn check_selection(selection: Selection) -> Result<(), Error> {
    let is_empty = [Selection::Count(0), Selection::Channels(Vec::new())].contains(&selection);
    require(!is_empty, "at least one channel must be selected")
}
