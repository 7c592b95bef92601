//! k-means in which each centre is a template, and each distance an alignment with it.

use std::sync::Arc;

use dtw_lmnn_core::{Channel, Labels, Monitor, Series, parallel::*};
use dtw_lmnn_features::FittedMap;
use serde::{Deserialize, Serialize};

use crate::template::{Measured, TemplateSet};
use crate::{Averages, Error, Survey, Template, Views, answer::least, report, require};

/// The most rounds. They start from good clusters, and few recordings move after the first.
const ROUNDS: usize = 8;
/// A template is the average of at most so many recordings.
const AVERAGED: usize = 200;

/// A template for each cluster.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(try_from = "Saved", into = "Saved")]
pub struct Clusters {
    templates: Arc<TemplateSet>,
    weights: Vec<f64>,
    rounds: usize,
}

#[derive(Serialize, Deserialize)]
struct Saved {
    #[serde(with = "serde_bytes")]
    views: Vec<u8>,
    templates: Vec<Template>,
    weights: Vec<f64>,
    rounds: usize,
}

impl Clusters {
    /// Starts from a cluster for some recordings, each by its place. It also gives every recording's cluster.
    ///
    /// # Errors
    /// If `start` is empty or past the end, or the monitor cancels.
    pub fn fit(survey: &Survey, start: &[(usize, usize)], monitor: &dyn Monitor) -> Result<(Self, Vec<usize>), Error> {
        let Survey { views, measured, weights } = survey;
        if start.is_empty() || start.iter().any(|&(at, _)| at >= measured.len()) {
            return Err(Error::Input("the first clusters do not fit the recordings".into()));
        }
        let (mut own, mut rounds) = (Labels::new(start.iter().map(|one| one.1)), 0);
        loop {
            rounds += 1;
            let average = |(cluster, members): (usize, &Vec<usize>)| {
                let some = members.iter().step_by(members.len().div_ceil(AVERAGED));
                let some = Vec::from_iter(some.map(|&member| &measured[start[member].0].laid_out));
                Ok(Template::make(views, &Averages, &format!("cluster {}", cluster + 1), &some, 1)?.remove(0).0)
            };
            let templates = own.members().par_iter().enumerate().map(average).collect::<Result<_, Error>>()?;
            let clusters =
                Self { templates: Arc::new(TemplateSet::new(views, templates)?), weights: weights.clone(), rounds };
            let all = Vec::from_iter(clusters.to_measured(measured)?.into_iter().map(least));
            let next = Labels::new(start.iter().map(|&(at, _)| all[at]));
            // No cluster may run empty.
            if rounds == ROUNDS || next.ids() == own.ids() || next.names().len() < own.names().len() {
                return Ok((clusters, all));
            }
            own = next;
            report(monitor, rounds, ROUNDS)?;
        }
    }

    /// The number of rounds that fitting took.
    pub fn rounds(&self) -> usize {
        self.rounds
    }

    /// Each series' distance to each template.
    ///
    /// # Errors
    /// If a series has other channels.
    pub fn distances(&self, series: &[Series]) -> Result<Vec<Vec<f64>>, Error> {
        let measure = |one| Measured::new(&self.templates.views, one);
        self.to_measured(&series.par_iter().map(measure).collect::<Result<Vec<_>, _>>()?)
    }

    /// Each template as a series of the prepared `channels`.
    ///
    /// # Errors
    /// If the channels are others.
    pub fn series(&self, channels: &Arc<[Channel]>) -> Result<Vec<Series>, Error> {
        require(channels.len() == self.templates.views.all_channels())?;
        self.templates.all.iter().map(|one| one.series(&self.templates.views, one.class(), channels)).collect()
    }

    fn to_measured(&self, all: &[Measured]) -> Result<Vec<Vec<f64>>, Error> {
        let (each, mut distances) = (self.templates.costs_each(), Vec::new());
        for batch in all.chunks(self.templates.batch()) {
            let mut costs = vec![0.0; batch.len() * each];
            self.templates.align(batch.iter().map(|one| &one.laid_out.values), &mut costs)?;
            distances.extend(costs.chunks(each).map(|own| crate::survey::totals(own, &self.weights)));
        }
        Ok(distances)
    }
}

impl From<Clusters> for Saved {
    fn from(Clusters { templates, weights, rounds }: Clusters) -> Self {
        Self { views: templates.views.save().unwrap_or_default().1, templates: templates.all.clone(), weights, rounds }
    }
}

impl TryFrom<Saved> for Clusters {
    type Error = Error;

    fn try_from(Saved { views, templates, weights, rounds }: Saved) -> Result<Self, Error> {
        let views = Arc::new(Views::restore(&views, &Survey::distance())?);
        require(weights.len() == views.costs())?;
        Ok(Self { templates: Arc::new(TemplateSet::new(&views, templates)?), weights, rounds })
    }
}
