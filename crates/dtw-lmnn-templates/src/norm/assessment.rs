//! What a norm says of one recording.

use std::ops::Range;

use dtw_lmnn_core::Series;
use dtw_lmnn_prepare::Caption;
use serde::Serialize;

use super::spread::{Deviation, Kind};
use super::{Basis, Norm, Norms};
use crate::{Error, Views};

/// The largest p-value of a finding, once there are people enough to reach it.
const LEVEL: f64 = 0.05;
/// The most findings, with p-values and without.
const MOST_FINDINGS: (usize, usize) = (12, 3);
/// The distance whose quality is a half, under a norm of several people and under any other. One person's tries are far
/// more alike than two people are.
const HALF: (f64, f64) = (2.0, 3.5);

/// How one recording compares with the good ones of a class.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Assessment {
    /// The recording's name.
    pub sample: String,
    /// The class that it was compared with.
    pub class: String,
    /// How far its shape lies from the norm. A typical good recording of a new person has 1.
    pub distance: f64,
    /// From 0 to 1, falling with the distance. A typical good recording has over 0.9. It is no probability.
    pub quality: f64,
    /// The chance that a new person's good recording lies as far; `None` if the norm is a single recording.
    pub p_value: Option<f64>,
    /// Where it deviates, the clearest first. Against a single recording, these are merely the largest differences.
    pub findings: Vec<Finding>,
    /// What the norm was made from.
    pub norm: Basis,
    /// Its curves and the norm's, to draw.
    #[serde(skip)]
    pub trace: Trace,
}

/// One way in which a recording deviates from a norm.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The prepared channel; or `tempo`, for the time that the movement takes.
    pub channel: String,
    /// `shape` for a span of the channel, `level` for all of it, or `tempo`.
    pub kind: &'static str,
    /// Where it begins, as a share of the recording from 0 to 1.
    pub from: f64,
    /// Where it ends.
    pub to: f64,
    /// Its first frame, counted from 1.
    pub first: usize,
    /// Its last frame.
    pub last: usize,
    /// The recording less the norm.
    pub difference: f64,
    /// The unit of that, if it is known.
    pub unit: Option<String>,
    /// The chance that a new person's good recordings deviate as much anywhere; `None` if the norm is a single recording.
    pub p_value: Option<f64>,
    /// How to speak of the channel; `None` for the tempo.
    #[serde(skip)]
    pub caption: Option<Caption>,
}

/// A recording beside its norm, at each point of the norm's time axis.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Trace {
    /// The share of the recording that has passed.
    pub times: Vec<f64>,
    /// For each channel that moves: its name, and at each point the recording, the norm's mean and its deviation.
    pub channels: Vec<(String, Vec<[f32; 3]>)>,
}

/// How to put a prepared series into the terms of its recording.
#[derive(Debug, Clone)]
#[doc(hidden)]
pub struct Telling<'a> {
    /// One for each prepared channel.
    pub captions: &'a [Caption],
    /// The recording's frames that the series covers.
    pub frames: Range<usize>,
    /// The series' frames in a second.
    pub rate: Option<f64>,
}

impl Norms {
    /// `None` if the class has no norm.
    pub(crate) fn assess(
        &self,
        views: &Views,
        series: &Series,
        class: &str,
        telling: &Telling<'_>,
    ) -> Result<Option<Assessment>, Error> {
        let Some(norm) = self.all.iter().find(|norm| norm.class == class) else { return Ok(None) };
        let (placed, scanner) = (norm.axis.place(views, series)?, norm.spread.scanner());
        let distance = scanner.distance(&placed, &self.weights) / f64::from(norm.typical);
        let as_far =
            |all: &[f32]| all.iter().filter(|&&own| f64::from(own) >= distance).count() as f64 / all.len() as f64;
        let p_value = norm.p_value(norm.people.iter().map(|one| as_far(&one.distances)).sum());
        let half = if norm.basis.people > Some(1) { HALF.0 } else { HALF.1 };

        let mut deviations = scanner.deviations(&placed);
        deviations.iter_mut().for_each(|one| one.score /= f64::from(norm.typical_scores[one.kind as usize]));
        deviations.sort_by(|a, b| b.score.total_cmp(&a.score));
        // The place of a movement's channel in the series, and how to turn its values into those of its caption.
        let units = |channel: usize| {
            let (at, mean, factor) = views.scale(channel);
            let unit = telling.captions.get(at).map_or(1.0, |caption| caption.factor);
            (at, unit * mean, if factor == 0.0 { 0.0 } else { unit / factor })
        };
        let finding = |&Deviation { kind, channel, ref points, difference, score }: &Deviation| {
            let as_large = norm.people.iter().filter(|one| f64::from(one.largest) >= score).count();
            let p_value = norm.p_value(as_large as f64);
            // What lies within the typical is no finding, however few the people are.
            (score > 1.0 && (as_large == 0 || p_value <= Some(LEVEL)) || p_value.is_none() && score > 0.1)
                .then_some(())?;
            let ([from, to], (at, _, unit)) =
                ([points.start, points.end - 1].map(|at| placed.times[at]), units(channel));
            let [first, last] = [from, to].map(|share| {
                telling.frames.start + 1 + (share * telling.frames.len().saturating_sub(1) as f64).round() as usize
            });
            let caption = telling.captions.get(at).filter(|_| kind != Kind::Tempo).cloned();
            let (channel, difference, unit) = match (kind, telling.rate) {
                (Kind::Tempo, Some(rate)) => ("tempo", difference / rate, Some("s".into())),
                (Kind::Tempo, None) => {
                    ("tempo", difference * telling.frames.len() as f64 / series.frames() as f64, Some("frames".into()))
                }
                _ => {
                    (series.channels()[at].name(), difference * unit, caption.as_ref().and_then(|own| own.unit.clone()))
                }
            };
            let kind = ["shape", "level", "tempo"][kind as usize];
            Some(Finding { channel: channel.into(), kind, from, to, first, last, difference, unit, p_value, caption })
        };
        let most = if norm.people.is_empty() { MOST_FINDINGS.1 } else { MOST_FINDINGS.0 };
        let findings = deviations.iter().map_while(finding).take(most).collect();

        let curve = |channel: usize| {
            let (at, zero, unit) = units(channel);
            let point = |point: usize| {
                let [own, mean, deviation] =
                    [&placed.values, &scanner.mean, &scanner.deviation].map(|all| unit * all[(point, channel)]);
                [zero + own, zero + mean, deviation].map(|value| value as f32)
            };
            (series.channels()[at].name().into(), (0..placed.times.len()).map(point).collect())
        };
        Ok(Some(Assessment {
            sample: series.name().into(),
            class: class.into(),
            distance,
            quality: (1.0 + (distance / half).powi(4)).recip(),
            p_value,
            findings,
            norm: norm.basis,
            trace: Trace { channels: (0..views.channels()).map(curve).collect(), times: placed.times },
        }))
    }
}

impl Norm {
    /// Of something that so many of the held-out people reach.
    fn p_value(&self, people: f64) -> Option<f64> {
        (!self.people.is_empty()).then(|| (1.0 + people) / (1 + self.people.len()) as f64)
    }
}
