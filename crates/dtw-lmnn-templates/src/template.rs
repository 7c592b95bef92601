//! Templates, and the costs of recordings against them.

use std::{fmt, sync::Arc};

use dtw_lmnn_core::{Channel, Labels, Series, parallel::*, stats};
use dtw_lmnn_dtw::{Bound, Signal};
use serde::{Deserialize, Serialize};

use crate::maker::{Part, TemplateMaker, mean};
use crate::views::{LaidOut, Views};
use crate::{Error, go_on, packed::Packed, require};

/// The most frames that a template is stretched to as a series, so that a small model cannot ask for much memory.
const LONGEST: usize = 10_000;

/// The DTW average of some like recordings of one class.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Template {
    class: String,
    recordings: usize,
    /// The guides and the views.
    values: Packed,
    /// The mean length of its recordings' movements.
    frames: usize,
    /// The median of its recordings' [`LaidOut::idle`].
    #[serde(default)]
    idle: [f32; 2],
    /// The mean of its recordings' [`LaidOut::sizes`].
    pub(crate) sizes: Packed,
    /// Its place among the templates that the head was fitted with; `None` if it was added later.
    pub(crate) slot: Option<usize>,
}

impl Template {
    /// Its class.
    pub fn class(&self) -> &str {
        &self.class
    }

    /// The number of recordings that were averaged.
    pub fn recordings(&self) -> usize {
        self.recordings
    }

    /// How long its recordings were idle before and after their movements, as shares of those and at most 1.
    pub fn idle(&self) -> [f64; 2] {
        self.idle.map(|share| if share > 0.0 { share.min(1.0).into() } else { 0.0 })
    }

    /// Whether it came after the model was trained.
    pub fn is_added(&self) -> bool {
        self.slot.is_none()
    }

    /// How many a class of so many recordings gets: 2 from 6, 4 from 24, and so on up to 16.
    pub(crate) fn count_for(recordings: usize) -> usize {
        1 << (recordings.saturating_mul(2) / 3).max(1).ilog(4).min(4)
    }

    /// Up to about `count` templates of the `recordings` of a class, and the part that each stands for.
    pub(crate) fn make(
        views: &Views,
        maker: &dyn TemplateMaker,
        class: &str,
        recordings: &[&LaidOut],
        count: usize,
    ) -> Result<Vec<(Self, Part)>, Error> {
        let (frames, channels) = (views.frames(), views.guides() + views.costs());
        let signals = recordings.iter().map(|one| Signal::new(&one.values, channels));
        let parts = maker.make(&signals.collect::<Result<Vec<_>, _>>()?, views.guides(), count)?;
        let fits = |Part { values, members }: &Part| {
            values.len() == channels * frames && members.iter().max().is_some_and(|&last| last < recordings.len())
        };
        if parts.is_empty() || !parts.iter().all(fits) {
            return Err(Error::Input(format!("the templates of '{class}' do not fit its recordings")));
        }
        let template = |part: Part| {
            let sizes = Packed::new(&mean(part.members.iter().map(|&at| &recordings[at].sizes[..])));
            let frames = part.members.iter().map(|&at| recordings[at].frames).sum::<usize>() / part.members.len();
            let (values, frames) = (Packed::new(&part.values), frames.min(LONGEST));
            let idle = |end: usize| stats::median(part.members.iter().map(|&at| recordings[at].idle[end]));
            let (idle, recordings) = ([0, 1].map(|end| idle(end).unwrap_or(0.0) as f32), part.members.len());
            (Self { class: class.into(), recordings, values, frames, idle, sizes, slot: None }, part)
        };
        Ok(parts.into_iter().map(template).collect())
    }

    /// It as a prepared series, with the length that its recordings had on average.
    pub(crate) fn series(&self, views: &Views, name: &str, channels: &Arc<[Channel]>) -> Result<Series, Error> {
        let values = views.unscaled(&self.values.widened(), self.frames);
        Ok(Series::from_channel_major(name, channels.clone(), values)?)
    }
}

/// Templates that are laid out once, to be aligned with many recordings.
pub(crate) struct TemplateSet {
    pub(crate) views: Arc<Views>,
    pub(crate) all: Vec<Template>,
    pub(crate) classes: Labels,
    pub(crate) values: Vec<Vec<f64>>,
    bound: Option<Box<dyn Bound>>,
}

impl TemplateSet {
    pub(crate) fn new(views: &Arc<Views>, all: Vec<Template>) -> Result<Self, Error> {
        let size = (views.guides() + views.costs()).saturating_mul(views.frames());
        let fits = |one: &Template| {
            one.values.has(size) && (1..=LONGEST).contains(&one.frames) && one.sizes.has(views.channels())
        };
        require(!all.is_empty() && all.iter().all(fits))?;
        let values = Vec::from_iter(all.iter().map(|one| one.values.widened()));
        let bound = views.distance().bind(views.coupling(), &views.signals(&values)?)?;
        Ok(Self { views: views.clone(), classes: Labels::new(all.iter().map(Template::class)), all, values, bound })
    }

    /// The number of one recording's costs.
    pub(crate) fn costs_each(&self) -> usize {
        self.all.len() * self.views.costs()
    }

    /// How many recordings to take at once, so that their costs stay in the cache and every thread has work.
    pub(crate) fn batch(&self) -> usize {
        (16 * current_num_threads()).min((1 << 24) / self.costs_each()).max(1)
    }

    /// Writes the costs of laid-out recordings: recordings × templates × views × channels.
    pub(crate) fn align<'a>(&self, rows: impl IntoIterator<Item = &'a Vec<f64>>, out: &mut [f64]) -> Result<(), Error> {
        let (views, rows) = (&self.views, self.views.signals(rows)?);
        Ok(match &self.bound {
            Some(bound) => bound.block(&rows, out, &go_on),
            None => views.distance().block(views.coupling(), &rows, &views.signals(&self.values)?, out, &go_on),
        }?)
    }

    /// Each series as a movement and laid out, and the costs of all.
    pub(crate) fn measure(&self, series: &[Series]) -> Result<(Vec<Measured>, Vec<f64>), Error> {
        let all: Vec<Measured> =
            series.par_iter().map(|one| Measured::new(&self.views, one)).collect::<Result<_, _>>()?;
        let mut costs = vec![0.0; all.len() * self.costs_each()];
        self.align(all.iter().map(|one| &one.laid_out.values), &mut costs).map(|()| (all, costs))
    }
}

impl fmt::Debug for TemplateSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TemplateSet").field("classes", &self.classes).finish_non_exhaustive()
    }
}

/// A recording, ready for summaries and for aligning.
#[derive(Debug)]
pub(crate) struct Measured {
    pub(crate) movement: Series,
    pub(crate) laid_out: LaidOut,
}

impl Measured {
    pub(crate) fn new(views: &Views, series: &Series) -> Result<Self, Error> {
        views.movement(series).map(|movement| Self { laid_out: views.lay_out(&movement), movement: movement.0 })
    }
}
