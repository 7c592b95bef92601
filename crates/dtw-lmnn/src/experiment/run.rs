//! Fits each split's training set, aligning as seldom as is sound.

use std::{collections::BTreeMap, sync::Arc};

use dtw_lmnn_core::{Labels, Monitor, Series, Silent, Step};

use super::{splits::Evaluate, splits::SplitData};
use crate::Error;
use crate::data::{FittedPreparation, LabelledData};
use crate::pairs::frames_for;
use crate::pairs::{PairFeatures, Queries, TrainingSet, check_job, is_dense};
use crate::params::{Amount, Resolved, Selection};
use crate::progress::{report, run_each};
use crate::train::{self, Fitted, right_among, warn_of_small_classes};

/// One split's test samples.
pub(super) struct TestSet<'a> {
    /// The index of the split.
    pub(super) split: usize,
    data: LabelledData,
    /// The pool that they share with the training samples, if they do, and their indexes in it.
    pooled: Option<(&'a TrainingSet, &'a [usize])>,
}

impl TestSet<'_> {
    pub(super) fn truth(&self) -> &Labels {
        &self.data.labels
    }

    pub(super) fn count_right(&self, fitted: &Fitted, monitor: &dyn Monitor) -> Result<usize, Error> {
        Ok(right_among(&fitted.decide(&self.queries(&fitted.set)?, monitor)?, &fitted.set.labels, self.truth()))
    }

    /// The samples as queries for `set`. If that has left the pool, they are prepared as its model would prepare them.
    pub(super) fn queries(&self, set: &TrainingSet) -> Result<Queries, Error> {
        Ok(match self.pooled {
            Some((whole, indexes)) if Arc::ptr_eq(&whole.pool, &set.pool) => Queries::Pooled(indexes.to_vec()),
            _ => Queries::New(set.pool.preparation.apply(&self.data.raw)?),
        })
    }
}

/// A preparation, and the splits that can share the alignments of the samples that it gives.
pub(super) type Sharing = (FittedPreparation, Vec<usize>);

impl<T: Evaluate> SplitData<T> {
    /// The training set of one split, as a pool of its own.
    pub(super) fn training_set(&self, settings: &Resolved, split: usize) -> Result<TrainingSet, Error> {
        let data = self.data.select(&self.splits[split].train);
        TrainingSet::new(settings, FittedPreparation::new(&settings.preparation, &data.raw, &Silent)?, &data)
    }

    /// Fits each of the first `count` splits, and returns what `job` makes of each fit, in order.
    /// `on_pool` is shown all samples as one training set, if and while they are aligned together.
    pub(super) fn run<R: Send>(
        &self,
        settings: &Resolved,
        count: usize,
        sharing: &[Sharing],
        monitor: &dyn Monitor,
        job: impl Fn(&Fitted, &TestSet<'_>, &dyn Monitor) -> Result<R, Error> + Sync,
        mut on_pool: impl FnMut(&TrainingSet) -> Result<(), Error>,
    ) -> Result<Vec<R>, Error> {
        let strata = |split: usize| self.target.select(&self.splits[split].train).strata().into_owned();
        warn_of_small_classes(settings, (0..self.splits.len()).map(strata), monitor);
        // A pool has only the channels that were selected by name.
        let named = if let Selection::Channels(names) = &settings.selection { Some(names) } else { None };
        let pooled =
            Resolved { selection: named.map_or(settings.selection.clone(), |_| Selection::All), ..settings.clone() };
        let run = |split: usize, whole: Option<&TrainingSet>, monitor: &dyn Monitor| {
            let (train, test) = (&self.splits[split].train, &self.splits[split].test[..]);
            let set = whole.map_or_else(|| self.training_set(settings, split), |whole| Ok(whole.select(train)))?;
            let set = TrainingSet { labels: strata(split), ..set };
            let test = TestSet { split, data: self.test_of(split), pooled: whole.map(|whole| (whole, test)) };
            let settings = if whole.is_some() { &pooled } else { settings };
            if settings.selection == Selection::All {
                // A test sample that cannot be prepared should not wait for training to say so.
                test.queries(&set)?;
            }
            Ok((split, job(&train::fit(settings, &set, monitor)?, &test, monitor)?))
        };
        let mut results = BTreeMap::new();
        for (preparation, splits) in sharing {
            let is_named = |at: &usize| {
                named.is_some_and(|names| names.iter().any(|name| name == preparation.channels()[*at].name()))
            };
            let kept: Vec<usize> = (0..preparation.channels().len()).filter(is_named).collect();
            let narrowed = if named.is_some() { preparation.select(&kept)? } else { None };
            let preparation = narrowed.unwrap_or_else(|| preparation.clone());
            // The pool aligns at the length that a fit of its first training set would choose.
            let first = preparation.apply(&self.data.raw.select(&self.splits[splits[0]].train))?;
            let frames = frames_for(settings, &first).map_or(Amount::All, Amount::Count);
            let whole = TrainingSet::new(&Resolved { frames, ..settings.clone() }, preparation, &self.data)?;
            if !is_dense(settings, &whole.pool) {
                break;
            }
            check_job(settings, &whole.pool, true, monitor)?;
            let whole = whole.with_pairs(PairFeatures::all(settings, &whole.pool, monitor)?);
            results.extend(run_each(splits, Step::Validating, monitor, |&at, monitor| run(at, Some(&whole), monitor))?);
            on_pool(&whole)?;
        }
        // A split that aligns on its own is parallel and large, so those take turns. Those of a table or of
        // templates run side by side.
        let rest: Vec<usize> = (0..count).filter(|at| !results.contains_key(at)).collect();
        for splits in
            rest.chunks(if settings.method.takes_table() || settings.uses_templates() { usize::MAX } else { 1 })
        {
            results.extend(run_each(splits, Step::Validating, monitor, |&at, monitor| run(at, None, monitor))?);
        }
        Ok(results.into_values().collect())
    }

    /// Gathers the splits whose training sets prepare all samples alike, and so can share their alignments; commonest
    /// first. There are none where sharing would leak, or would save nothing.
    pub(super) fn sharing_preparation(
        &self,
        settings: &Resolved,
        monitor: &dyn Monitor,
    ) -> Result<Vec<Sharing>, Error> {
        if self.test_set.is_some()
            || settings.method.takes_table()
            || settings.uses_templates()
            || settings.landmark_count(self.target.samples()).is_some()
            || settings.feature_maps().iter().any(|map| map.depends_on_training())
            || matches!(settings.selection, Selection::Channels(_))
        {
            return Ok(Vec::new());
        }
        let mut kinds: Vec<(FittedPreparation, Vec<Series>, Vec<usize>)> = Vec::new();
        for (at, split) in self.splits.iter().enumerate() {
            let preparation =
                FittedPreparation::new(&settings.preparation, &self.data.raw.select(&split.train), &Silent)?;
            report(monitor, Step::Validating, 0, self.splits.len())?;
            let series = match kinds.iter().find(|(known, ..)| *known == preparation) {
                Some((_, series, _)) => series.clone(),
                None => preparation.apply(&self.data.raw)?,
            };
            match kinds.iter_mut().find(|(_, known, _)| *known == series) {
                Some((.., splits)) => splits.push(at),
                None => kinds.push((preparation, series, vec![at])),
            }
        }
        kinds.sort_by_key(|(.., splits)| std::cmp::Reverse(splits.len()));
        Ok(kinds.into_iter().map(|(preparation, _, splits)| (preparation, splits)).collect())
    }
}
