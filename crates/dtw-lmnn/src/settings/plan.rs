use std::{ops::Deref, sync::Arc};

use dtw_lmnn_core::{Monitor, Warning, WarningKind, limits::MAX_FULL_FEATURES};
use dtw_lmnn_dtw::{Cost, Coupling, Distance, Dtw, Precision};
use dtw_lmnn_features::{Aligner, FeatureMap, FeatureSet, Lockstep, PrincipalComponents, Transform, View};
use dtw_lmnn_knn::{Classifier, FittedClassifier, KernelRidge, Knn};
use dtw_lmnn_solver::{Diagonal, Lagrangian, Solver};

use super::{Dims, DtwLmnn, Method, Preset, Selection, Settings};
use crate::{Error, store::Store};

const ACCURATE_TRANSFORMS: [Transform; 3] = [Transform::Values, Transform::ZScore, Transform::Derivative];
const ACCURATE_SHRINKAGE: f64 = 0.3;

impl DtwLmnn {
    /// The DTW that these settings resolve to for recordings, from which another back end can be built.
    ///
    /// # Errors
    /// If the band is out of range.
    pub fn dtw(&self) -> Result<Dtw, Error> {
        let accurate = self.is_accurate(self.method.unwrap_or(Method::DtwLmnn));
        let (cost, precision) =
            if accurate { (Cost::Absolute, Precision::F32) } else { (Cost::Euclidean, Precision::F64) };
        let dtw = Dtw::default().with_cost(self.cost.unwrap_or(cost));
        Ok(dtw.with_precision(self.precision.unwrap_or(precision)).with_band(self.band)?)
    }

    fn is_accurate(&self, method: Method) -> bool {
        match method {
            Method::DtwLmnn => self.preset != Some(Preset::Paper),
            Method::Lmnn => self.preset == Some(Preset::Accurate),
            _ => false,
        }
    }

    fn validate(&self) -> Result<(), Error> {
        let (more_k, more_c) = self.grid.as_ref().map_or((&[1][..], &[1.0][..]), |grid| (&grid.k, &grid.c));
        let odd_c = more_c.iter().chain([&self.c]).find(|c| !(c.is_finite() && **c > 0.0));
        let faults = [
            (self.k == 0 || more_k.contains(&0), "k must be at least 1".into()),
            (odd_c.is_some(), format!("c must be a positive number, not {}", odd_c.unwrap_or(&self.c))),
            (more_k.is_empty() || more_c.is_empty(), "tuning needs at least one value of k and one of c".into()),
            (self.rank == Some(0), "the rank must be at least 1".into()),
            (self.rank.is_some() && self.solver.is_some(), "only the default solver takes a rank".into()),
            (self.passes == 0, "there must be at least 1 pass".into()),
            (
                self.shrinkage.is_some_and(|x| !(0.0..=1e6).contains(&x)),
                "the shrinkage must be from 0 to a million".into(),
            ),
            (self.tolerance.is_some_and(|x| !(x > 0.0 && x < 1.0)), "the tolerance must lie between 0 and 1".into()),
            (
                [Selection::Count(0), Selection::Channels(Vec::new())].contains(&self.selection),
                "at least one channel must be selected".into(),
            ),
        ];
        if let Dims::Rule(rule) = self.dims {
            rule.validate()?;
        }
        faults.into_iter().find(|(found, _)| *found).map_or(Ok(()), |(_, fault)| Err(Error::Setting(fault)))
    }
}

pub(crate) fn knn_in_place_of_kernel(k: usize, monitor: &dyn Monitor) -> Result<Arc<dyn Classifier>, Error> {
    let most = KernelRidge::MAX_SAMPLES;
    let message = format!("kernel ridge takes at most {most} training samples, so kNN classifies instead");
    monitor.warn(Warning::new(WarningKind::CheaperForm, message));
    Ok(Arc::new(Knn::new(k)?))
}

/// Checked settings, with the preset's defaults filled in for one kind of data.
#[derive(Debug, Clone)]
pub(crate) struct Plan {
    pub(crate) given: DtwLmnn,
    pub(crate) method: Method,
    accurate: bool,
}

impl Deref for Plan {
    type Target = DtwLmnn;

    fn deref(&self) -> &DtwLmnn {
        &self.given
    }
}

impl Plan {
    pub(crate) fn new(given: &DtwLmnn, table: bool) -> Result<Self, Error> {
        given.validate()?;
        let method = given.method.unwrap_or(if table { Method::Lmnn } else { Method::DtwLmnn });
        if method.takes_table() != table {
            let (found, instead) = if table { ("a feature table", "lmnn") } else { ("recordings", "dtw-lmnn") };
            return Err(Error::Mismatch(format!("the method {method} does not take {found}; use {instead}")));
        }
        let mut given = given.clone();
        if !matches!(method, Method::DtwLmnn | Method::Lmnn) {
            // A method for comparison stays what its name says.
            let is_set = [given.maps.is_some(), given.classifier.is_some(), given.selection != Selection::All];
            if is_set.contains(&true)
                || given.kernel_ridge == Some(true)
                || given.shrinkage.is_some()
                || [given.scaling, given.roots].contains(&Some(true))
            {
                let message = format!(
                    "{method} is for comparison, and ignores views, scaling, shrinkage, classifier and selection"
                );
                given.monitor.warn(Warning::new(WarningKind::Mismatch, message));
            }
            (given.maps, given.scaling, given.shrinkage, given.kernel_ridge) = (None, None, None, None);
            (given.roots, given.classifier, given.selection) = (None, None, Selection::All);
        }
        Ok(Self { accurate: given.is_accurate(method), given, method })
    }

    pub(crate) fn distance(&self) -> Result<Arc<dyn Distance>, Error> {
        Ok(match &self.given.distance {
            _ if self.method == Method::EuclideanLmnn => Arc::new(Lockstep::new()),
            Some(distance) => distance.clone(),
            None => Arc::new(self.dtw()?),
        })
    }

    pub(crate) fn maps(&self) -> Result<Vec<Arc<dyn FeatureMap>>, Error> {
        Ok(match (self.method, &self.given.maps) {
            (Method::DtwKnn, _) => vec![Arc::new(View::new(Transform::Values, Coupling::Dependent))],
            (Method::PcaDtwKnn, _) => vec![Arc::new(PrincipalComponents::new(3))],
            (_, Some(maps)) => maps.clone(),
            _ if self.accurate => {
                let distance = self.distance()?;
                let couplings =
                    [Coupling::PerChannel, Coupling::SharedPath].into_iter().filter(|&c| distance.supports(c));
                couplings
                    .flat_map(|c| ACCURATE_TRANSFORMS.map(|transform| Arc::new(View::new(transform, c)) as _))
                    .collect()
            }
            _ => vec![Arc::new(View::default())],
        })
    }

    pub(crate) fn aligner<'a>(&'a self, set: &'a FeatureSet, monitor: &'a dyn Monitor) -> Aligner<'a> {
        let aligner = Aligner::new(set).with_monitor(monitor);
        #[cfg(feature = "io")]
        if let Some(folder) = &self.cache {
            return aligner.with_cache(folder);
        }
        aligner
    }

    pub(crate) fn roots(&self) -> bool {
        self.given.roots.unwrap_or(self.accurate) && !self.method.takes_table()
    }

    pub(crate) fn scales(&self) -> bool {
        self.scaling.unwrap_or(self.accurate)
    }

    pub(crate) fn shrinkage(&self) -> f64 {
        self.given.shrinkage.unwrap_or(if self.accurate { ACCURATE_SHRINKAGE } else { 0.0 })
    }

    /// Refuses a metric on so many features if it is impossible, and warns if it takes a cheaper form.
    pub(crate) fn check_features(&self, features: usize, monitor: &dyn Monitor) -> Result<(), Error> {
        if !self.method.learns() {
            return Ok(());
        }
        if let Some(rank) = self.rank.filter(|&rank| rank > features) {
            return Err(Error::Setting(format!("the rank {rank} is more than the {features} features")));
        }
        if features <= MAX_FULL_FEATURES {
            return Ok(());
        }
        let past = format!("{features} features are past the limit of {MAX_FULL_FEATURES}");
        if self.regularizer.is_some() || self.dims != DtwLmnn::default().dims {
            return Err(Error::Setting(format!("{past} for regularising; keep all dimensions, or fewer channels")));
        }
        match self.given.solver {
            Some(_) => {}
            None if self.accurate && self.rank.is_none() => {
                let message = format!("{past} for a full metric, so one weight is learned for each");
                monitor.warn(Warning::new(WarningKind::CheaperForm, message));
            }
            None => {
                return Err(Error::Setting(format!(
                    "{past} for a full metric; use --solver diagonal, or fewer channels"
                )));
            }
        }
        Ok(())
    }

    /// The solver for `live` of all the `features`.
    pub(crate) fn solver(&self, live: usize, features: usize) -> Arc<dyn Solver> {
        match (&self.given.solver, self.rank) {
            (Some(solver), _) => solver.clone(),
            (None, _) if features > MAX_FULL_FEATURES => Arc::new(Diagonal::default()),
            (None, Some(rank)) => Arc::new(Lagrangian::default().with_rank(rank.min(live))),
            (None, None) => Arc::new(Lagrangian::default()),
        }
    }

    /// Whether the classifier of so many samples may ask for the distances of all their pairs.
    pub(crate) fn may_use_kernel(&self, samples: usize) -> bool {
        (self.kernel_ridge.unwrap_or(self.accurate) || self.given.classifier.is_some())
            && samples <= KernelRidge::MAX_SAMPLES
    }

    pub(crate) fn classifier(&self, samples: usize, monitor: &dyn Monitor) -> Result<Arc<dyn Classifier>, Error> {
        if let Some(classifier) = &self.given.classifier {
            return Ok(classifier.clone());
        }
        if self.may_use_kernel(samples) {
            return Ok(Arc::new(KernelRidge::new()));
        }
        if self.kernel_ridge.unwrap_or(self.accurate) {
            return knn_in_place_of_kernel(self.k, monitor);
        }
        Ok(Arc::new(Knn::new(self.k)?))
    }

    /// The plan for trial fits inside the training data: no tuning of their own, no warm start that has seen their
    /// test samples, and a gap that is enough to rank neighbours.
    pub(crate) fn inner(&self) -> Self {
        let tolerance = Some(self.tolerance.unwrap_or(0.0).max(1e-3));
        let given = DtwLmnn { grid: None, warm_start: None, observer: None, tolerance, ..self.given.clone() };
        Self { given, ..*self }
    }

    /// The same plan with some settings changed.
    pub(crate) fn changed(&self, change: impl FnOnce(DtwLmnn) -> DtwLmnn) -> Self {
        Self { given: change(self.given.clone()), ..*self }
    }

    pub(crate) fn settings(&self, store: &Store, classifier: &dyn FittedClassifier) -> Settings {
        let saved = store.distance().and_then(|distance| distance.save());
        let dtw = saved.as_ref().filter(|(id, _)| id == Dtw::ID).and_then(|(_, state)| Dtw::restore(state).ok());
        let learns = self.method.learns();
        Settings {
            method: self.method.to_string(),
            views: if self.method.takes_table() { Vec::new() } else { store.layout().views.names().to_vec() },
            distance: saved.map(|(id, _)| id),
            cost: dtw.map(|dtw| dtw.cost().to_string()),
            band: dtw.map(|dtw| dtw.band().to_string()),
            precision: dtw.map(|dtw| dtw.precision().to_string()),
            k: self.k,
            c: self.c,
            tuned: self.grid.is_some(),
            rank: self.rank.filter(|_| learns),
            roots: self.roots(),
            scaling: self.scales(),
            shrinkage: self.shrinkage(),
            effective_dims: if self.regularizer.is_some() { "custom".into() } else { self.dims.to_string() },
            passes: self.passes,
            classifier: classifier.save().map(|(id, _)| id),
            seed: self.seed,
        }
    }
}
