//! From labelled samples to a model.

use dtw_lmnn_core::{Labels, Monitor, Table};
use nalgebra::DMatrix;

use crate::cohort::{Cohort, Raw};
use crate::learn::{Trained, train, warn_of_small_classes};
use crate::model::{Calibration, Examples, Learning};
use crate::{Data, DtwLmnn, Error, Model, Selection};
use crate::{aligned::Aligned, progress::Once, settings::Plan, store::Store, subset::Subset};

impl DtwLmnn {
    /// Learns from labelled recordings, or from a labelled [`Table`].
    ///
    /// # Errors
    /// If a sample has no label, there are fewer than two classes, a setting is impossible, the job is past a limit or
    /// does not fit in memory, or a stage fails. Settings and sizes are checked before the long work starts.
    pub fn fit<'a>(&self, data: impl Into<Data<'a>>) -> Result<Model, Error> {
        let monitor = Once::new(&self.monitor);
        let cohort = Cohort::for_training(data.into(), &self.preparation, &monitor)?;
        let plan = Plan::new(self, cohort.is_table())?;
        warn_of_small_classes(&plan, [cohort.labels.clone()], &monitor);
        let store = Store::fit(&plan, &cohort.raw)?;
        if let Selection::Channels(names) = &plan.selection {
            let layout = store.layout();
            let channels =
                Labels::new(names).names().iter().map(|name| layout.find(name)).collect::<Result<Vec<_>, _>>()?;
            if let Some(model) = fit_narrowed(&plan, &store, &channels, &cohort, &monitor)? {
                return Ok(model);
            }
        }
        fit_store(&plan, store, &cohort, &monitor)
    }

    /// Learns classic LMNN on the rows of a samples × features matrix, given one label for each.
    ///
    /// ```
    /// use dtw_lmnn::{DtwLmnn, nalgebra::DMatrix};
    ///
    /// // The first feature tells the classes apart; the second is large noise.
    /// let x = DMatrix::from_fn(20, 2, |row, column| [row % 2, row * row % 17 * 10][column] as f64);
    /// let model = DtwLmnn::default().fit_vectors(&x, (0..20).map(|row| ["even", "odd"][row % 2]))?;
    ///
    /// let query = DMatrix::from_row_slice(1, 2, &[1.0, 40.0]);
    /// assert_eq!(model.predict(&query)?[0].label.as_deref(), Some("odd"));
    /// assert_eq!(model.transform(&x)?.ncols(), model.metric().l().nrows());
    /// # Ok::<(), dtw_lmnn::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`fit`](Self::fit), or if a value is not finite.
    pub fn fit_vectors(
        &self,
        x: &DMatrix<f64>,
        labels: impl IntoIterator<Item = impl ToString>,
    ) -> Result<Model, Error> {
        self.fit(&Table::new(x.clone())?.with_labels(Labels::new(labels))?)
    }
}

fn fit_store(plan: &Plan, store: Store, cohort: &Cohort, monitor: &dyn Monitor) -> Result<Model, Error> {
    let aligned = Aligned::for_learning(plan, store, &cohort.labels, monitor)?;
    let subset = Subset::all(&aligned, cohort.labels.clone(), cohort.groups.clone());
    let Trained { plan: chosen, learned, channels } = train(plan, &subset, monitor)?;
    if let Some(channels) = &channels
        && let Some(model) = fit_narrowed(plan, &aligned.store, channels, cohort, monitor)?
    {
        return Ok(model);
    }
    let metric = learned.metric()?;
    let (classifier, distances) = subset.fit_classifier(&chosen, &metric, monitor)?;
    let calibrates = plan.calibration && !plan.targets.is_fixed();
    let calibration =
        calibrates.then(|| Calibration::new(&chosen, &subset, channels.as_deref(), monitor)).transpose()?;
    let learning = Learning {
        settings: chosen.settings(&aligned.store, &*classifier),
        weights: learned.weights(),
        effective_dims: learned.dims,
        optimum: learned.optimum,
    };
    let Subset { labels, groups, .. } = subset;
    let examples = Examples { added: vec![false; labels.len()], labels, groups, distances, calibration };
    Model::new(aligned.store, &metric, classifier, examples, learning)
}

/// Fits on `channels` alone, so that the model needs no others. `None` for a table whose columns have no names: its
/// other columns must stay, with no weight, to keep their places.
fn fit_narrowed(
    plan: &Plan,
    store: &Store,
    channels: &[usize],
    cohort: &Cohort,
    monitor: &dyn Monitor,
) -> Result<Option<Model>, Error> {
    let rank = plan.rank.map(|rank| rank.min(store.layout().features_of(channels).len()));
    let plan = plan.changed(|given| DtwLmnn { selection: Selection::All, warm_start: None, rank, ..given });
    let narrowed = match (store, &cohort.raw) {
        (Store::Series { preparer, .. }, Raw::Recordings(recordings)) => {
            Store::with_preparer(&plan, preparer.select(channels)?, recordings)?
        }
        (Store::Vectors(vectors), _) if vectors.columns.is_some() => Store::Vectors(vectors.narrow(channels)),
        _ => return Ok(None),
    };
    fit_store(&plan, narrowed, cohort, monitor).map(Some)
}
