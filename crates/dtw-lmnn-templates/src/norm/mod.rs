//! Compares a recording with the good ones of its class.
//!
//! Each recording is [placed](place) on the norm's time axis. The [`spread`] of the good ones there gives a distance,
//! and a score for each way to deviate. What those mean is learned by holding out whole people: a deviation is a
//! [finding](assessment) only if it is larger than the largest, in any channel and at any moment, of 95% of them.

mod assessment;
mod place;
mod spread;

use dtw_lmnn_core::{Labels, Series, parallel::*, stats};
use dtw_lmnn_ridge::choose_landmarks;
use serde::{Deserialize, Serialize};

pub use assessment::{Assessment, Finding, Telling, Trace};

use self::{place::Axis, spread::Spread};
use crate::{Error, Views, from_ridge, require};

/// A class's norm is made from at most so many recordings, spread over its people; and its spread from so many of those.
const MOST_RECORDINGS: usize = 1_200;
const MOST_IN_SPREAD: usize = 300;
/// People are held out in at most so many turns.
const TURNS: usize = 10;
/// The components of all classes together have at most so many values, which keeps a model small.
const COMPONENT_VALUES: usize = 1 << 16;

/// What a norm was made from, which says what it can claim.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Basis {
    /// The good recordings.
    pub recordings: usize,
    /// Their groups; `None` if they had none.
    pub people: Option<usize>,
}

impl Basis {
    /// How many were held out: people, or recordings if they do not show several people. No p-value is below one over
    /// one more than that. With a single recording it is 0, and there are no p-values.
    pub fn held_out(&self) -> usize {
        self.people.filter(|&people| people > 1).unwrap_or(if self.recordings > 1 { self.recordings } else { 0 })
    }
}

/// The norm of each class.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Norms {
    pub(crate) all: Vec<Norm>,
    /// How much each of a movement's channels counts in a distance. They add up to 1.
    weights: Vec<f32>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Norm {
    pub(crate) class: String,
    basis: Basis,
    axis: Axis,
    spread: Spread,
    /// The median held-out distance, which is the unit of all others.
    typical: f32,
    /// The same for the largest score of each [kind](spread::Kind), so that the kinds can be compared.
    typical_scores: [f32; 3],
    people: Vec<HeldOut>,
}

/// One person's recordings, against the norm of others.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct HeldOut {
    distances: Vec<f32>,
    largest: f32,
}

impl Norms {
    /// `relevance` has a weight for each channel of a series. Half of a channel's say follows it.
    pub(crate) fn new(views: &Views, relevance: &[f64]) -> Self {
        let own = Vec::from_iter(
            (0..views.channels()).map(|at| relevance.get(views.scale(at).0).map_or(0.0, |w| w.max(0.0))),
        );
        let (even, total) = (1.0 / own.len() as f64, own.iter().sum::<f64>());
        let weight = |own: &f64| if total.is_normal() { even.midpoint(own / total) } else { even } as f32;
        Self { all: Vec::new(), weights: own.iter().map(weight).collect() }
    }

    /// With a norm for each class of `labels` that has none yet.
    pub(crate) fn with(
        mut self,
        views: &Views,
        series: &[Series],
        labels: &Labels,
        groups: Option<&Labels>,
    ) -> Result<Self, Error> {
        if self.weights.is_empty() {
            self = Self::new(views, &[]);
        }
        let components = COMPONENT_VALUES
            / ((self.all.len() + labels.names().len()).max(1) * views.channels() * Axis::points(views));
        let is_new = |(class, _): &(&String, _)| self.all.iter().all(|norm| norm.class != **class);
        let classes = Vec::from_iter(labels.names().iter().zip(labels.members()).filter(is_new));
        let fit = |(class, members): &(&String, Vec<usize>)| {
            let groups = groups.map(|all| all.select(members));
            let some =
                choose_landmarks(&labels.select(members), groups.as_ref(), MOST_RECORDINGS).map_err(from_ridge)?;
            let own = Vec::from_iter(some.iter().map(|&at| &series[members[at]]));
            Norm::fit(views, class, &own, groups.map(|all| all.select(&some)), components, &self.weights)
        };
        let new: Vec<Norm> = classes.par_iter().map(fit).collect::<Result<_, _>>()?;
        self.all.extend(new);
        Ok(self)
    }

    /// Checks what was read from a file.
    pub(crate) fn check(&self, views: &Views) -> Result<(), Error> {
        let is_sound = |norm: &Norm| {
            norm.axis.fits(views)
                && norm.spread.fits(Axis::points(views), views.channels())
                && norm.typical_scores.iter().chain([&norm.typical]).all(|unit| unit.is_normal() && *unit > 0.0)
                && norm.people.iter().all(|one| !one.distances.is_empty())
        };
        let has_weights =
            self.weights.len() == views.channels() && self.weights.iter().all(|w| (0.0..=1.0).contains(w));
        require(self.all.is_empty() || has_weights && self.all.iter().all(is_sound))
    }
}

impl Norm {
    fn fit(
        views: &Views,
        class: &str,
        series: &[&Series],
        groups: Option<Labels>,
        components: usize,
        weights: &[f32],
    ) -> Result<Self, Error> {
        let basis = Basis { recordings: series.len(), people: groups.as_ref().map(|all| all.names().len()) };
        let units = groups.filter(|all| all.names().len() > 1).unwrap_or_else(|| Labels::new(0..series.len()));
        let (axis, placed) = Axis::fit(views, series)?;
        let turns = basis.held_out().min(TURNS);
        let spread_without = |turn: Option<usize>| {
            let kept = placed.iter().zip(units.ids()).filter(|(_, unit)| turn.is_none_or(|turn| *unit % turns != turn));
            Spread::new(
                &Vec::from_iter(kept.map(|(one, _)| one).step_by(series.len().div_ceil(MOST_IN_SPREAD))),
                components,
            )
        };
        let mut measured = vec![(0.0, [0.0; 3]); if turns > 0 { series.len() } else { 0 }];
        for turn in 0..turns {
            let spread = spread_without(Some(turn));
            let scanner = spread.scanner();
            for at in (0..series.len()).filter(|&at| units.ids()[at] % turns == turn) {
                let mut largest = [0.0_f64; 3];
                for one in scanner.deviations(&placed[at]) {
                    largest[one.kind as usize] = largest[one.kind as usize].max(one.score);
                }
                measured[at] = (scanner.distance(&placed[at], weights), largest);
            }
        }
        // Copies of one recording have no distance, and a score of 2 is nothing unusual.
        let typical = stats::median(measured.iter().map(|one| one.0)).unwrap_or(1.0).max(0.2) as f32;
        let typical_score = |kind: usize| stats::median(measured.iter().map(|one| one.1[kind])).unwrap_or(0.0).max(2.0);
        let typical_scores = [0, 1, 2].map(|kind| typical_score(kind) as f32);
        let held_out = |members: &Vec<usize>| {
            let scores = members.iter().flat_map(|&at| measured[at].1.into_iter().zip(typical_scores));
            let largest = scores.map(|(score, unit)| score as f32 / unit).fold(0.0, f32::max);
            HeldOut { distances: members.iter().map(|&at| measured[at].0 as f32 / typical).collect(), largest }
        };
        let people = units.members().iter().take(basis.held_out()).map(held_out).collect();
        Ok(Self { class: class.into(), basis, axis, spread: spread_without(None), typical, typical_scores, people })
    }
}
