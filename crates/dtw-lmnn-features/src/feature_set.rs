use std::{ops::Range, sync::Arc};

use dtw_lmnn_core::Series;
use dtw_lmnn_core::parallel::*;
use dtw_lmnn_dtw::{Distance, Progress};
use fearless_simd::{Level, dispatch};

use crate::{BoundMap, Error, Feature, FeatureMap, FittedMap};

/// A map's values are finished and put in their places this many at a time, so that they stay in the nearest cache.
const STRETCH: usize = 2048;

/// Fitted feature maps, whose features lie one after another in `D_ij`, and the distance that they align with.
#[derive(Debug, Clone)]
pub struct FeatureSet {
    maps: Vec<Arc<dyn FittedMap>>,
    /// Where each map's features lie.
    spans: Vec<Range<usize>>,
    features: Vec<Feature>,
    distance: Arc<dyn Distance>,
    roots: bool,
}

impl FeatureSet {
    /// Fits each map to the training series.
    ///
    /// # Errors
    /// If a map fails, or as [`new`](Self::new).
    pub fn fit(maps: &[Arc<dyn FeatureMap>], training: &[Series], distance: Arc<dyn Distance>) -> Result<Self, Error> {
        Self::new(maps.iter().map(|map| map.fit(training, &distance)).collect::<Result<_, _>>()?, distance)
    }

    /// Joins maps that were fitted, or restored, with `distance`.
    ///
    /// # Errors
    /// If there are none, or one has no features.
    pub fn new(maps: Vec<Arc<dyn FittedMap>>, distance: Arc<dyn Distance>) -> Result<Self, Error> {
        let (mut features, mut spans) = (Vec::new(), Vec::new());
        for map in &maps {
            let start = features.len();
            features.extend(map.features());
            spans.push(start..features.len());
        }
        if spans.is_empty() || spans.iter().any(Range::is_empty) {
            return Err(Error::Input("there must be at least one feature map, and each must give a feature".into()));
        }
        Ok(Self { maps, spans, features, distance, roots: false })
    }

    /// Says whether each feature is replaced by its square root, keeping its sign; not by default.
    ///
    /// A metric squares its features. With roots it adds up the channels' distances and not their squares, so that one
    /// odd channel cannot decide alone.
    pub fn with_roots(self, roots: bool) -> Self {
        Self { roots, ..self }
    }

    /// Whether features are replaced by their roots.
    pub fn roots(&self) -> bool {
        self.roots
    }

    /// What each entry of `D_ij` measures.
    pub fn features(&self) -> &[Feature] {
        &self.features
    }

    /// The maps.
    pub fn maps(&self) -> &[Arc<dyn FittedMap>] {
        &self.maps
    }

    /// The distance.
    pub fn distance(&self) -> &Arc<dyn Distance> {
        &self.distance
    }

    /// Lays out `columns` once for many queries. Features whose weight is 0 are not aligned, and may come out as 0.
    ///
    /// # Errors
    /// Unless there is one weight for each feature, or if the columns do not fit a map.
    pub fn bind(&self, columns: &[Series], weights: &[f64]) -> Result<BoundSet, Error> {
        if weights.len() != self.features.len() {
            return Err(Error::Input(format!("{} weights for {} features", weights.len(), self.features.len())));
        }
        let bind = |(map, span): (&Arc<dyn FittedMap>, &Range<usize>)| {
            let needed: Vec<bool> = weights[span.clone()].iter().map(|&weight| weight != 0.0).collect();
            if !needed.contains(&true) {
                return Ok(Binding::Unneeded);
            }
            Ok(map.bind(columns, &needed)?.map_or(Binding::Plain, Binding::LaidOut))
        };
        let bindings = self.maps.iter().zip(&self.spans).map(bind).collect::<Result<_, Error>>()?;
        Ok(BoundSet { set: self.clone(), columns: columns.to_vec(), bindings })
    }

    /// Has `fill` compute each map's features of `pairs` pairs, and interleaves them. `name` names a pair in errors.
    pub(crate) fn assemble(
        &self,
        pairs: usize,
        progress: Progress<'_>,
        name: impl Fn(usize) -> String,
        mut fill: impl FnMut(usize, &mut [f64], Progress<'_>) -> Result<(), Error>,
    ) -> Result<Vec<f64>, Error> {
        let n = self.features.len();
        let (mut all, mut part, mut finite) = (zeros(pairs.saturating_mul(n))?, Vec::new(), true);
        for (map, span) in self.spans.iter().enumerate() {
            let progress =
                |done, total| progress(between(done, total, span.start * pairs..span.end * pairs), (n * pairs) as u64);
            if span.len() == n {
                fill(map, &mut all, &progress)?;
                finite &= self.finish(&mut all);
                continue;
            }
            part.resize(pairs * span.len(), 0.0);
            fill(map, &mut part, &progress)?;
            let stretch = STRETCH.div_ceil(span.len());
            let stretches = all.par_chunks_mut(stretch * n).zip(part.par_chunks_mut(stretch * span.len()));
            let place = |(all, part): (&mut [f64], &mut [f64])| {
                let finite = self.finish(part);
                let pairs = all.chunks_exact_mut(n).zip(part.chunks_exact(span.len()));
                pairs.for_each(|(all, part)| all[span.clone()].copy_from_slice(part));
                finite
            };
            finite &= stretches.with_min_len(16).map(place).filter(|finite| !finite).count() == 0;
        }
        match (!finite).then(|| all.iter().position(|value| !value.is_finite())).flatten() {
            None => Ok(all),
            Some(at) => {
                let (view, pair) = (&self.features[at % n].view, name(at / n));
                Err(Error::Input(format!("the view '{view}' of {pair} gives {}, which is not finite", all[at])))
            }
        }
    }

    /// Takes roots if they are wanted, and says whether all `values` are finite.
    fn finish(&self, values: &mut [f64]) -> bool {
        dispatch!(Level::new(), _ => {
            if self.roots {
                values.iter_mut().for_each(|value| *value = value.abs().sqrt().copysign(*value));
            }
            values.iter().fold(true, |finite, value| finite & value.is_finite())
        })
    }

    /// The most features that one map gives.
    pub(crate) fn widest(&self) -> usize {
        self.spans.iter().map(Range::len).max().unwrap_or(0)
    }
}

/// An error, and not an abort, if there is no memory for them.
pub(crate) fn zeros(count: usize) -> Result<Vec<f64>, Error> {
    let room = Vec::<f64>::new().try_reserve_exact(count);
    room.map(|()| vec![0.0; count]).map_err(|_| Error::Input(format!("no memory for {count} pair features")))
}

/// The point of `range` that a part's own progress has reached.
pub(crate) fn between(done: u64, total: u64, range: Range<usize>) -> u64 {
    range.start as u64 + (range.len() as f64 * (done as f64 / total.max(1) as f64).min(1.0)) as u64
}

enum Binding {
    Unneeded,
    Plain,
    LaidOut(Box<dyn BoundMap>),
}

/// A [`FeatureSet`] with its columns laid out for queries.
pub struct BoundSet {
    set: FeatureSet,
    columns: Vec<Series>,
    bindings: Vec<Binding>,
}

impl BoundSet {
    /// The features of each row with each column, rows × columns × features.
    ///
    /// # Errors
    /// If a row does not fit a map, a feature is not finite, or `progress` cancels.
    pub fn block(&self, rows: &[Series], progress: Progress<'_>) -> Result<Vec<f64>, Error> {
        let width = self.columns.len();
        let name = |pair: usize| format!("{} and {}", rows[pair / width].name(), self.columns[pair % width].name());
        let fill = |map: usize, out: &mut [f64], progress: Progress<'_>| match &self.bindings[map] {
            Binding::LaidOut(bound) => bound.block(rows, out, progress),
            Binding::Plain => self.set.maps[map].block(rows, &self.columns, out, progress),
            Binding::Unneeded => {
                out.fill(0.0);
                Ok(())
            }
        };
        self.set.assemble(rows.len() * width, progress, name, fill).map_err(|error| error.naming(rows, &self.columns))
    }
}

impl std::fmt::Debug for BoundSet {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("BoundSet").field("columns", &self.columns.len()).finish_non_exhaustive()
    }
}
