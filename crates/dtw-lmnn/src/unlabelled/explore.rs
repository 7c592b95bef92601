//! Finds the odd recordings, and the clusters.

use std::sync::Arc;

use dtw_lmnn_core::{Labels, Monitor, Recording, Series, Silent, hint};
use dtw_lmnn_prepare::{Posture, Preparation, Preparer};
use dtw_lmnn_templates::{Clusters, Survey};
use dtw_lmnn_validation::adjusted_rand_index;
use serde::{Deserialize, Serialize};

use super::k_means::{CLEAR, clarity, k_means};
use crate::order::{evenly, pick, ranking};
use crate::{Error, memory, model::ClassicalMds};

/// Recordings are compared with at most so many of themselves; and when they are only clustered, with so many.
const LANDMARKS: (usize, usize) = (300, 48);
/// The dimensions in which clusters are first sought.
const DIMENSIONS: usize = 16;
/// The number of clusters is chosen on at most so many recordings.
const JUDGED: usize = 400;
/// A recording is called odd from this oddness on.
const ODD: f64 = 5.0;
/// Clusters follow the subject if this share of the pairs of one subject's recordings that chance would part stay together.
const FOLLOWS: f64 = 0.8;

dtw_lmnn_core::settings! {
    /// The settings for looking at recordings without their labels.
    #[derive(Debug, Clone)]
    pub struct Explorer {
        /// Sets the number of clusters. By default it is the clearest, or 1 if none is clear.
        clusters: Option<usize> = None, with_clusters(count: usize) => Some(count);
        /// Sets how recordings are prepared. Its posture is [`Posture::Auto`] unless it says otherwise.
        preparation: Preparation = Preparation::default(), with_preparation(preparation: Preparation) => preparation;
        /// Sets the seed from which k-means starts. The default is 0.
        seed: u64 = 0, with_seed(seed: u64) => seed;
        /// Sets who hears of progress and warnings, and may cancel.
        monitor: Arc<dyn Monitor> = Arc::new(Silent), with_monitor(monitor: Arc<dyn Monitor>) => monitor;
    }
}

/// The odd recordings and the clusters. From [`Explorer::explore`].
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Exploration {
    /// Each recording, in order.
    pub samples: Vec<Explored>,
    /// Each cluster, in order.
    pub clusters: Vec<Cluster>,
    /// How far the clusters' silhouette passes that of evenly spread points; with one cluster, that of the best that were tried.
    pub clarity: f64,
    /// Whether that is at least 0.1. If not, the clusters are only slices of one cloud.
    pub is_clear: bool,
    /// Whether each subject's recordings stay together, so that the clusters may only tell people apart.
    pub follows_subject: bool,
    /// The adjusted Rand index with the labels, which played no part; `None` unless there are several.
    pub agreement_with_labels: Option<f64>,
}

/// One recording of an [`Exploration`].
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Explored {
    /// Its name.
    pub sample: String,
    /// How far it lies from even its nearest neighbours, in robust standard deviations.
    pub oddness: f64,
    /// Whether that is 5 or more.
    pub is_odd: bool,
    /// What is oddest: `shape`, `channel`, `level`, `size`, `unit`, `length` or `end`, as in
    /// [`Oddity`](dtw_lmnn_templates::Oddity).
    pub odd_in: &'static str,
    /// The channel that is most to blame.
    pub channel: String,
    /// Its cluster, counted from 1.
    pub cluster: usize,
    /// Its place on a map.
    pub place: [f64; 2],
}

/// One cluster of an [`Exploration`].
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Cluster {
    /// The number of its recordings.
    pub size: usize,
    /// The one that is nearest to its template.
    pub typical: Option<String>,
    /// Its template.
    #[serde(skip)]
    pub template: Series,
}

/// Fitted clusters, which place new recordings too. From [`Explorer::cluster`].
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Clustering {
    preparer: Preparer,
    clusters: Clusters,
}

impl Clustering {
    /// Each recording's distance to each cluster's template. It belongs to the nearest.
    ///
    /// # Errors
    /// If one cannot be prepared.
    pub fn distances(&self, recordings: &[Recording]) -> Result<Vec<Vec<f64>>, Error> {
        Ok(self.clusters.distances(&prepared(&self.preparer, recordings)?)?)
    }

    /// The templates, in the prepared channels.
    ///
    /// # Errors
    /// If it was restored from damaged bytes.
    pub fn templates(&self) -> Result<Vec<Series>, Error> {
        Ok(self.clusters.series(self.preparer.channels())?)
    }

    /// The rounds of k-means that it took.
    pub fn rounds(&self) -> usize {
        self.clusters.rounds()
    }
}

fn prepared(preparer: &Preparer, recordings: &[Recording]) -> Result<Vec<Series>, Error> {
    Ok(recordings.iter().map(|one| preparer.apply(one)).collect::<Result<_, _>>()?)
}

impl Explorer {
    /// Ranks the recordings by oddness, and clusters them by k-means on templates. Time is linear in their number.
    ///
    /// # Errors
    /// If there are fewer recordings than clusters, one cannot be prepared, or the monitor cancels.
    pub fn explore(&self, recordings: &[Recording]) -> Result<Exploration, Error> {
        Ok(self.run(recordings, true)?.0)
    }

    /// Only clusters them, which is quicker if the number of clusters is set. It also gives each one's cluster, from 0.
    ///
    /// # Errors
    /// As [`explore`](Self::explore).
    pub fn cluster(&self, recordings: &[Recording]) -> Result<(Clustering, Vec<usize>), Error> {
        let (found, clustering) = self.run(recordings, self.clusters.is_none())?;
        Ok((clustering, found.samples.iter().map(|one| one.cluster - 1).collect()))
    }

    fn run(&self, recordings: &[Recording], is_thorough: bool) -> Result<(Exploration, Clustering), Error> {
        let count = Some(recordings.len()).filter(|&count| count > 0).ok_or(Error::NoSamples)?;
        if let Some(wanted) = self.clusters.filter(|wanted| !(1..=count).contains(wanted)) {
            return Err(Error::setting(format!("{count} samples can have 1 to {count} clusters, not {wanted}")));
        }
        let preparer = self.preparation.clone().with_default_posture(Posture::Auto).fit(recordings, &*self.monitor)?;
        let landmarks = evenly(
            count,
            if is_thorough { LANDMARKS.0 } else { LANDMARKS.1.max(3 * self.clusters.unwrap_or(0)).min(LANDMARKS.0) },
        );
        memory::check(
            memory::floats(&[count, landmarks.len() + 130 * preparer.channels().len()]),
            hint!["explore fewer recordings"],
        )?;
        let series = prepared(&preparer, recordings)?;
        let survey = Survey::new(&series)?;
        let plain =
            self.preparation.clone().with_posture(Posture::Off).with_remove_position(false).with_remove_heading(false);
        let recorded =
            if is_thorough { prepared(&plain.fit(recordings, &Silent)?, recordings)? } else { series.clone() };
        let (distances, oddities) = survey.against(&landmarks, &recorded, &*self.monitor)?;

        // An odd recording would be a cluster of its own, and an axis of the map.
        let enough = self.clusters.unwrap_or(1).max(count / 2);
        let usual = Vec::from_iter((0..count).filter(|&at| oddities[at].oddness < ODD));
        let usual = if usual.len() >= enough { usual } else { (0..count).collect() };
        let anchors =
            Vec::from_iter((0..landmarks.len()).filter(|&at| at == 0 || usual.binary_search(&landmarks[at]).is_ok()));
        let squares = |at: usize| Vec::from_iter(anchors.iter().map(|&anchor| distances[at][anchor].powi(2)));
        let mds =
            ClassicalMds::new(&Vec::from_iter(anchors.iter().map(|&anchor| squares(landmarks[anchor]))), DIMENSIONS)?;
        let points = Vec::from_iter((0..count).map(|at| mds.place(&squares(at))));
        let some = pick(&usual, &evenly(usual.len(), JUDGED));
        let judged = pick(&points, &some);
        let (clearest, clarity) = if is_thorough { clarity(&judged, self.clusters, self.seed) } else { (1, 0.0) };
        let is_real = || super::k_means::shows_unaligned(&pick(&series, &some), &k_means(&judged, clearest, self.seed));
        let clarity = if clarity >= CLEAR && !is_real() { 0.0 } else { clarity };
        let wanted = self.clusters.unwrap_or(if clarity >= CLEAR { clearest } else { 1 });
        let start = k_means(&pick(&points, &usual), wanted, self.seed);
        let start = Vec::from_iter(usual.into_iter().zip(start.ids().iter().copied()));
        let (clusters, own) = Clusters::fit(&survey, &start, &*self.monitor)?;

        let to_templates = if is_thorough { clusters.distances(&series)? } else { Vec::new() };
        let clustering = Clustering { preparer, clusters };
        let cluster = |(cluster, template): (usize, Series)| {
            let members = Vec::from_iter((0..count).filter(|&at| own[at] == cluster));
            let nearness = Vec::from_iter(members.iter().filter_map(|&at| Some(-to_templates.get(at)?[cluster])));
            Cluster {
                size: members.len(),
                typical: ranking(&nearness).first().map(|&at| recordings[members[at]].name().into()),
                template,
            }
        };
        let sample = |at: usize| Explored {
            sample: recordings[at].name().into(),
            oddness: oddities[at].oddness,
            is_odd: oddities[at].oddness >= ODD,
            odd_in: oddities[at].kind,
            channel: oddities[at].channel.clone(),
            cluster: own[at] + 1,
            place: [points[at][0], points[at][1]],
        };
        let tags = |tag: fn(&Recording) -> Option<&str>| {
            let all = recordings.iter().map(tag).collect::<Option<Vec<_>>>().map(Labels::new);
            all.filter(|all| all.names().len() > 1 && wanted > 1)
        };
        let own_labels = Labels::new(&own);
        let exploration = Exploration {
            samples: (0..count).map(sample).collect(),
            clusters: clustering.templates()?.into_iter().enumerate().map(cluster).collect(),
            clarity,
            is_clear: clarity >= CLEAR,
            follows_subject: tags(Recording::group).is_some_and(|groups| togetherness(&groups, &own_labels) >= FOLLOWS),
            agreement_with_labels: tags(Recording::label).map(|labels| adjusted_rand_index(&labels, &own_labels)),
        };
        Ok((exploration, clustering))
    }
}

/// The share of the pairs within a group that are in one cluster, where 0 is chance. NaN if there are no such pairs.
fn togetherness(groups: &Labels, clusters: &Labels) -> f64 {
    let [both, within, chance] = [&groups.crossed(clusters), groups, clusters].map(Labels::share_of_equal_pairs);
    (both / within - chance) / (1.0 - chance)
}
