//! Chooses how pair features are held, checks that they fit, and computes them.

use dtw_lmnn_core::{DensePairs, Labels, Metric, Monitor, PairSource, VectorPairs, limits::MAX_FULL_FEATURES};
use dtw_lmnn_features::{Candidates, SparsePairs};

use crate::learn::{Learned, evenly};
use crate::memory::{self, floats};
use crate::store::{Store, pairs_among};
use crate::{Error, PairStorage, progress::Quiet, settings::Plan, subset::Subset};

/// Past this many bytes of pair features, only candidates are kept. It is fixed, so that results do not depend on the
/// machine.
const DENSE_LIMIT: u64 = 1_000_000_000;
/// The impostors that each pass keeps for a sample.
const IMPOSTORS: usize = 50;
/// The most samples, and bytes of their pair features, from which the first pass takes its metric.
const PILOT: (usize, u64) = (600, 200_000_000);
/// About how many features × features matrices a full-rank solve holds.
const SOLVER_MATRICES: usize = 40;

/// Prepared samples and their pair features.
pub(crate) struct Aligned {
    pub(crate) store: Store,
    pub(crate) pairs: Pairs,
}

pub(crate) enum Pairs {
    /// Nothing is learned, so none are needed.
    Unused,
    Dense(DensePairs),
    Sparse(SparsePairs),
    Vectors(VectorPairs),
}

pub(crate) fn is_dense(plan: &Plan, samples: usize, features: usize) -> bool {
    match plan.storage {
        PairStorage::Auto => floats(&[pairs_among(samples), features]) <= DENSE_LIMIT,
        storage => storage == PairStorage::Dense,
    }
}

impl Aligned {
    /// The pairs that `plan` learns from.
    pub(crate) fn for_learning(
        plan: &Plan,
        store: Store,
        labels: &Labels,
        monitor: &dyn Monitor,
    ) -> Result<Self, Error> {
        match &store {
            Store::Series { .. } if plan.method.learns() && is_dense(plan, store.len(), store.features()) => {
                Self::dense(plan, store, monitor)
            }
            Store::Series { .. } if plan.method.learns() => Self::sparse(plan, store, labels, monitor),
            Store::Vectors(vectors) if plan.method.learns() => {
                check(plan, &store, (floats(&[4, vectors.points.len()]), "use fewer rows or columns"), monitor)?;
                Ok(Self { pairs: Pairs::Vectors(VectorPairs::new(&vectors.points.transpose())?), store })
            }
            _ => check(plan, &store, (0, ""), monitor).map(|()| Self { store, pairs: Pairs::Unused }),
        }
    }

    /// All pairs of a store of series.
    pub(crate) fn dense(plan: &Plan, store: Store, monitor: &dyn Monitor) -> Result<Self, Error> {
        let Store::Series { set, series, .. } = &store else { return Err(store.wrong_kind()) };
        let bytes = floats(&[pairs_among(series.len()), store.features()]);
        check(plan, &store, (bytes, "use --pairs sparse, --preset paper or fewer channels"), monitor)?;
        Ok(Self { pairs: Pairs::Dense(plan.aligner(set, monitor).dense(series)?), store })
    }

    /// Keeps candidates under a metric from a small sample, learns on those, and adds the candidates under the result.
    fn sparse(plan: &Plan, store: Store, labels: &Labels, monitor: &dyn Monitor) -> Result<Self, Error> {
        let Store::Series { set, series, .. } = &store else { return Err(store.wrong_kind()) };
        let most_k = plan.grid.iter().flat_map(|grid| &grid.k).fold(plan.k, |most, &k| most.max(k));
        // Inner folds and the final scales will choose their targets among these.
        let targets = most_k.saturating_mul(2).saturating_add(4).min(series.len());
        let bytes = floats(&[series.len(), (3 * targets + 2 * IMPOSTORS).min(3 * series.len()), store.features() + 8]);
        check(plan, &store, (bytes, "use --preset paper, fewer channels or fewer recordings"), monitor)?;

        let (trial, quiet) = (plan.inner(), Quiet(monitor));
        let learn =
            |aligned: &Self, labels: Labels| Learned::new(&trial, &Subset::all(aligned, labels, None), None, &quiet);
        let size = (2 * PILOT.1 / floats(&[store.features()])).isqrt().min(PILOT.0 as u64) as usize;
        let some = evenly(&labels.members().concat(), size);
        let pilot = learn(&Self::dense(&trial, store.select(&some), &quiet)?, labels.select(&some))?;

        let (plain, metric) = (pilot.unlearned_metric()?, pilot.metric()?);
        let pass = |rules: &[Candidates<'_>]| SparsePairs::collect(&plan.aligner(set, monitor), series, labels, rules);
        let near = |metric| Candidates::new(metric, targets, IMPOSTORS);
        let first = pass(&[Candidates::new(&plain, targets, 0), near(&metric)])?;
        let mut aligned = Self { store: store.clone(), pairs: Pairs::Sparse(first) };
        let metric: Metric = learn(&aligned, labels.clone())?.metric()?;
        if let Pairs::Sparse(pairs) = &mut aligned.pairs {
            pairs.merge(pass(&[near(&metric)])?)?;
        }
        Ok(aligned)
    }

    pub(crate) fn source(&self) -> Result<&dyn PairSource, Error> {
        match &self.pairs {
            Pairs::Dense(pairs) => Ok(pairs),
            Pairs::Sparse(pairs) => Ok(pairs),
            Pairs::Vectors(pairs) => Ok(pairs),
            Pairs::Unused => Err(Error::Setting("this needs a method that learns a metric".into())),
        }
    }
}

/// Refuses the job if it is past a limit, or if it does not fit in memory beside `pairs`.
fn check(plan: &Plan, store: &Store, pairs: (u64, &str), monitor: &dyn Monitor) -> Result<(), Error> {
    let (samples, n, threads) = (store.len(), store.features(), rayon::current_num_threads());
    plan.check_features(n, monitor)?;
    let mut needs = vec![pairs];
    if let Store::Series { set, series, .. } = store {
        needs.push((plan.aligner(set, monitor).working_bytes(series), "use --band, --downsample or fewer --threads"));
    }
    if plan.method.learns() && n <= MAX_FULL_FEATURES && plan.solver.is_none() {
        needs.push((floats(&[SOLVER_MATRICES, n, n]), "use --solver diagonal or fewer channels"));
    }
    if plan.may_use_kernel(samples) {
        needs.push((floats(&[1 + 3 * threads.min(5), samples, samples]), "use --classifier knn or fewer --threads"));
    }
    memory::check_job(plan.max_memory, &needs)
}
