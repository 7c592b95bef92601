//! Puts a recording on a norm's time axis.

use dtw_lmnn_core::Series;
use dtw_lmnn_dtw::{Cost, Dtw, Precision, Signal};
use dtw_lmnn_features::Resampler;
use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

use crate::maker::{mean, refine};
use crate::{Error, Views, go_on, packed::Packed, template::Measured};

/// The most points of an axis.
const POINTS: usize = 32;
/// A path is mixed with its neighbours so many times. A rough one would warp a fault away.
const SMOOTHING: usize = 12;

/// The average of the good recordings' guides.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Axis(Packed);

/// A recording on an axis.
#[derive(Debug, Clone)]
pub(super) struct Placed {
    /// Points × a movement's channels.
    pub(super) values: DMatrix<f64>,
    /// The share of the whole recording that has passed at each point.
    pub(super) times: Vec<f64>,
    /// The length of its movement.
    pub(super) frames: usize,
}

/// A recording at the axis's length, before it is warped.
struct Even {
    guides: Vec<f64>,
    placed: Placed,
}

impl Even {
    fn new(views: &Views, series: &Series) -> Result<Self, Error> {
        let (laid_out, points) = (Measured::new(views, series)?.laid_out, Axis::points(views));
        let (mut resampler, mut guides) = (Resampler::default(), Vec::new());
        for channel in laid_out.values.chunks(views.frames()).take(views.guides() + views.channels()) {
            guides.extend_from_slice(resampler.resample(channel, points));
        }
        let values = DMatrix::from_vec(points, views.channels(), guides.split_off(points * views.guides()));
        let [before, after] = laid_out.idle;
        let time = |at: usize| (before + at as f64 / (points - 1).max(1) as f64) / (before + 1.0 + after);
        Ok(Self { guides, placed: Placed { values, times: (0..points).map(time).collect(), frames: laid_out.frames } })
    }
}

impl Axis {
    pub(super) fn points(views: &Views) -> usize {
        views.frames().min(POINTS)
    }

    pub(super) fn fits(&self, views: &Views) -> bool {
        self.0.has(Self::points(views) * views.guides())
    }

    /// The axis of at least one series, and each on it.
    pub(super) fn fit(views: &Views, series: &[&Series]) -> Result<(Self, Vec<Placed>), Error> {
        let all = series.iter().map(|one| Even::new(views, one)).collect::<Result<Vec<_>, _>>()?;
        let guides = all.iter().map(|one| Signal::new(&one.guides, views.guides())).collect::<Result<Vec<_>, _>>()?;
        let start = mean(guides.iter().map(Signal::values));
        let axis = Self(Packed::new(&refine(Signal::new(&start, views.guides())?, &guides, views.guides(), 2)?));
        let placed = axis.warp(views, &all)?;
        Ok((axis, placed))
    }

    pub(super) fn place(&self, views: &Views, series: &Series) -> Result<Placed, Error> {
        Ok(self.warp(views, &[Even::new(views, series)?])?.remove(0))
    }

    fn warp(&self, views: &Views, all: &[Even]) -> Result<Vec<Placed>, Error> {
        let guides = all.iter().map(|one| Signal::new(&one.guides, views.guides())).collect::<Result<Vec<_>, _>>()?;
        let dtw = Dtw::default().with_cost(Cost::Absolute).with_precision(Precision::F32);
        let paths = dtw.paths(Signal::new(&self.0.widened(), views.guides())?, &guides, &go_on)?;
        let warped = |(Even { placed, .. }, path): (&Even, &Vec<(usize, usize)>)| {
            let places = smoothed(path);
            let read = |values: &[f64], at: usize| {
                let before = values[places[at] as usize];
                before + places[at].fract() * (values.get(places[at] as usize + 1).unwrap_or(&before) - before)
            };
            let values = DMatrix::from_fn(places.len(), views.channels(), |at, channel| {
                read(placed.values.column(channel).as_slice(), at)
            });
            Placed {
                values,
                times: (0..places.len()).map(|at| read(&placed.times, at)).collect(),
                frames: placed.frames,
            }
        };
        Ok(all.iter().zip(&paths).map(warped).collect())
    }
}

/// For each point of the axis, the place in the recording that the path matches with it. Both ends stay in place.
fn smoothed(path: &[(usize, usize)]) -> Vec<f64> {
    let middle = |matched: &[(usize, usize)]| (matched[0].1 + matched[matched.len() - 1].1) as f64 / 2.0;
    let mut places = Vec::from_iter(path.chunk_by(|a, b| a.0 == b.0).map(middle));
    let last = places.len() - 1;
    (places[0], places[last]) = (0.0, last as f64);
    for _ in 0..SMOOTHING {
        let inner = Vec::from_iter(places.windows(3).map(|near| 0.25 * (near[0] + near[2]) + 0.5 * near[1]));
        places.iter_mut().skip(1).zip(inner).for_each(|(place, mixed)| *place = mixed);
    }
    places
}
