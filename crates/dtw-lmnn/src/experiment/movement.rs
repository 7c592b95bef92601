//! When and how the classes differ. This looks at the curves themselves, and not at what was learned from them.

use dtw_lmnn_core::{Monitor, Series};
use dtw_lmnn_curves::{Contrast, Differences};
use dtw_lmnn_prepare::Preparer;
use dtw_lmnn_ridge::choose_landmarks;
use serde::Serialize;

use super::{Adjustment, ChannelRelevance, covariates::Covariates};
use crate::order::ranking;
use crate::{Error, data::uncut_classes, pairs::TrainingSet};

/// The most recordings that are compared. More would change no curve that an eye can see.
const MOST_RECORDINGS: usize = 2_000;
/// The most relevant channels get curves, up to this many.
const MOST_RELEVANT: usize = 4;
/// With the channels that set a class apart best, there are up to this many.
const MOST_CURVES: usize = 8;
/// How many channels are named for a class that no channel clearly sets apart.
const CANDIDATES: usize = 3;

/// What sets the classes apart in the movement itself. Each channel's [`when`](ChannelRelevance::when) has the details,
/// and [`Differences`] the test.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Movement {
    /// The channels that have [`curves`](ChannelRelevance::curves): the most relevant, and each class's clearest.
    pub leading: Vec<String>,
    /// The channels that set each class apart. Of two classes, only the one whose name sorts last.
    pub classes: Vec<ClassChannels>,
    /// The classes whose recordings are longer or shorter, in frames.
    pub duration: Vec<Contrast>,
    /// The classes whose recordings hold several repetitions. A moment of such a recording is no moment of the movement,
    /// so nothing is said of when they differ; nor of any class, if they are half of all.
    pub uncut: Vec<String>,
    /// Whether the recordings were [cut into cycles](crate::Experiment::with_cycles).
    pub is_of_cycles: bool,
    /// The covariates that the tests allow for.
    pub adjustment: Option<Adjustment>,
    /// The frames in a second, if that is known.
    pub frame_rate: Option<f64>,
    /// Whether each subject counted once. Otherwise each recording did, and the results hold only for these subjects.
    pub by_subject: bool,
    /// The number of recordings that were compared.
    pub recordings: usize,
    /// The number of shuffles behind each p-value.
    pub shuffles: usize,
}

/// The channels that set one class apart from most others.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ClassChannels {
    /// The class.
    pub class: String,
    /// The channels in which it differs at some time, or in range; the largest t first.
    pub channels: Vec<String>,
    /// If this is false, no channel differs by more than chance allows, and `channels` are those that come nearest.
    pub significant: bool,
}

impl Movement {
    /// It also gives each of `channels` its differences. The groups of `set` are what counts once.
    pub(super) fn new(
        set: &TrainingSet,
        (by_subject, covariates): (bool, Option<Covariates>),
        preparer: &Preparer,
        channels: &mut [ChannelRelevance],
        seed: u64,
        monitor: &dyn Monitor,
    ) -> Result<Self, Error> {
        let set = set.select_or_all(covariates.as_ref().map(|own| &own.complete[..]));
        let some = choose_landmarks(&set.labels, set.groups.as_ref(), MOST_RECORDINGS)?;
        let (set, values) = (set.select(&some), covariates.as_ref().map(|own| own.values.select_rows(&some)));
        let in_units = |&at: &usize| {
            let one = &set.pool.series[at];
            let channels = one.values().chunks(one.frames()).zip(&*channels);
            let values =
                channels.flat_map(|(values, channel)| values.iter().map(|value| value * channel.caption.factor));
            Series::from_channel_major(one.name(), one.channels().clone(), values.collect())
        };
        let series = set.members.iter().map(in_units).collect::<Result<Vec<_>, _>>()?;
        let found =
            Differences::find_adjusted(&series, &set.labels, set.groups.as_ref(), values.as_ref(), seed, monitor)?;
        let uncut = uncut_classes(&series, &set.labels);
        let has_times = 2 * uncut.len() < set.labels.names().len();
        for (channel, own) in channels.iter_mut().zip(found.channels.clone()) {
            (channel.when, channel.range) = (own.when, own.range);
            channel.when.retain(|span| has_times && !uncut.contains(&span.class));
        }
        let clearest = |(at, class): (usize, &String)| {
            let order = positive_ranking(&found.channels.iter().map(|own| own.largest_t[at]).collect::<Vec<_>>());
            let differs = |&&at: &&usize| {
                channels[at].when.iter().any(|span| span.class == *class)
                    || channels[at].range.iter().any(|one| one.class == *class)
            };
            let (mut order, rest): (Vec<usize>, Vec<usize>) = order.iter().partition(differs);
            let significant = order.len();
            order.extend(rest);
            let listed = order.iter().take(if significant > 0 { significant } else { CANDIDATES });
            let channels = listed.map(|&at| channels[at].name.clone()).collect();
            (!order.is_empty()).then(|| ClassChannels { class: class.clone(), channels, significant: significant > 0 })
        };
        let classes: Vec<ClassChannels> = set.labels.names().iter().enumerate().filter_map(clearest).collect();

        let gains = positive_ranking(&channels.iter().map(|channel| channel.gain).collect::<Vec<_>>());
        let mut leading: Vec<String> = gains.iter().take(MOST_RELEVANT).map(|&at| channels[at].name.clone()).collect();
        let per_class = if classes.len() == 1 { MOST_CURVES - MOST_RELEVANT } else { 1 };
        for name in classes.iter().filter(|one| one.significant).flat_map(|one| one.channels.iter().take(per_class)) {
            leading.extend((leading.len() < MOST_CURVES && !leading.contains(name)).then(|| name.clone()));
        }
        leading.retain(|_| has_times);
        for (at, channel) in channels.iter_mut().enumerate().filter(|(_, channel)| leading.contains(&channel.name)) {
            channel.curves = found.curves(at);
        }
        Ok(Self {
            leading,
            classes,
            duration: found.duration,
            uncut,
            is_of_cycles: false,
            adjustment: covariates.map(|own| own.adjustment),
            frame_rate: preparer.series_rate(),
            by_subject,
            recordings: series.len(),
            shuffles: found.shuffles,
        })
    }
}

/// The indexes of the values above 0, highest first.
fn positive_ranking(values: &[f64]) -> Vec<usize> {
    ranking(values).into_iter().filter(|&at| values[at] > 1e-9).collect()
}
