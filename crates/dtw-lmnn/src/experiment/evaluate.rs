//! Scores methods on shared splits.

use dtw_lmnn_core::{Labels, Monitor, Silent};
use dtw_lmnn_validation::Split;

use super::splits::{SplitData, Testing};
use super::{Evaluation, Experiment, run::TestSet, score::Outcome};
use crate::params::{DtwLmnn, Resolved, Selection};
use crate::{Error, data::Data, pairs::check_job, progress::WarnOnce, train::Fitted, train::landmarks_of};

impl Experiment {
    /// Cross-validates each method on the same splits of labelled recordings, or of a table.
    /// The first method's monitor hears of the whole run.
    ///
    /// # Errors
    /// If there is no method, the splits are impossible, or as [`DtwLmnn::fit`].
    pub fn evaluate<'a>(&self, methods: &[DtwLmnn], data: impl Into<Data<'a>>) -> Result<Evaluation, Error> {
        self.compare(methods, data.into(), Testing::Drawn)
    }

    /// Like [`evaluate`](Self::evaluate), on your own splits. Their indexes count the samples of `data` from 0.
    ///
    /// # Errors
    /// If a side of a split is empty, the sides overlap, or an index is past the end; or as `evaluate`.
    pub fn evaluate_splits<'a>(
        &self,
        methods: &[DtwLmnn],
        data: impl Into<Data<'a>>,
        splits: &[Split],
    ) -> Result<Evaluation, Error> {
        self.compare(methods, data.into(), Testing::Given(splits))
    }

    /// Trains each method on `train`, and scores it on `test`, as [`DtwLmnn::fit`] and then `predict` would.
    ///
    /// # Errors
    /// As [`evaluate`](Self::evaluate).
    pub fn evaluate_on<'a, 'b>(
        &self,
        methods: &[DtwLmnn],
        train: impl Into<Data<'a>>,
        test: impl Into<Data<'b>>,
    ) -> Result<Evaluation, Error> {
        self.compare(methods, train.into(), Testing::TestSet(test.into()))
    }

    fn compare(&self, methods: &[DtwLmnn], data: Data<'_>, testing: Testing<'_>) -> Result<Evaluation, Error> {
        let first = methods.first().ok_or_else(|| Error::setting("there is no method to evaluate"))?;
        let monitor = WarnOnce::new(&first.monitor);
        let methods = methods.iter().map(|method| resolve_cold(method, data)).collect::<Result<Vec<_>, _>>()?;
        let all = SplitData::<Labels>::new(self, &methods, data, testing, &monitor)?;
        let methods = methods.iter().map(|method| all.settle(method, &monitor)).collect::<Result<Vec<_>, _>>()?;
        // A later method that is past a limit must not wait for the earlier ones to say so.
        for method in methods
            .iter()
            .skip(1)
            .filter(|method| !method.uses_templates() && !matches!(method.selection, Selection::Channels(_)))
        {
            let set = all.training_set(method, 0)?;
            let set = set.select_or_all(landmarks_of(method, &set)?.as_deref());
            check_job(method, &set.samples(), method.method.learns(), &Silent)?;
        }
        let run = |(place, method): (usize, &Resolved)| {
            let job = |fitted: &Fitted, test: &TestSet<'_>, monitor: &dyn Monitor| {
                Outcome::new(fitted, test, self.maps && place == 0, monitor)
            };
            all.run(method, all.splits.len(), &all.sharing_preparation(method, &monitor)?, &monitor, job, |_| Ok(()))
        };
        all.score(methods.iter().enumerate().map(run).collect::<Result<_, _>>()?)
    }
}

/// The settings with no warm start, since a metric from outside may have seen the test samples.
pub(super) fn resolve_cold(settings: &DtwLmnn, data: Data<'_>) -> Result<Resolved, Error> {
    let mut settings = settings.resolve(data.is_table())?;
    settings.own.warm_start = None;
    if settings.targets().is_fixed() {
        return Err(Error::setting("fixed targets fit one training set only, so they cannot be cross-validated"));
    }
    Ok(settings)
}
