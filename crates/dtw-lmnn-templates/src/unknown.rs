//! Tells when a recording is unlike anything taught, and why.

use dtw_lmnn_core::{Labels, Series, listed, stats};
use dtw_lmnn_prepare::{Symmetry, sensors};
use serde::{Deserialize, Serialize};

use crate::answer::{Answer, least};
use crate::{Aligned, Error, TemplateClassifier, pairs::Learned, template::Measured};

/// A recording is held against so many other classes. With only the nearest, two classes that are alike would make every
/// recording look doubtful.
const RIVALS: usize = 3;
/// Channels are of another size once they are this many times larger or smaller than any that was taught.
const OTHER_SIZE: f64 = 3.0;
/// A channel is of another size than a template's if it lies so many deviations from that, too.
const DEVIATIONS: f64 = 4.0;
/// A recording is far from its class past this multiple of what 98% of known ones stay within.
const FAR: f64 = 1.5;
/// A mirrored or turned recording fits better if its distance falls below this share.
const BETTER: f64 = 0.8;
/// Beside a single teacher, other people lie so many times as far from a class, and lead its rivals by such a share.
const ONE_PERSON: (f64, f64) = (1.5, 0.38);
/// The most held-out doubts that a model keeps.
const DOUBTS: usize = 199;

/// What training recordings are like, when they are new to the templates.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Usual {
    /// A recording with fewer frames is too short.
    shortest: usize,
    /// The least and the greatest [`level`] of each sensor, or of all other channels together.
    levels: Vec<(Vec<usize>, [f64; 2])>,
    /// For each channel, how far the logarithm of its size may lie from a template's.
    leeways: Vec<f32>,
    /// The distance to its class past which a recording is also tried mirrored and turned.
    suspect: f64,
    /// The distance past which it is of no class.
    far: f64,
    /// Evenly spaced quantiles of [`Fit::doubt`], ascending.
    doubts: Vec<f32>,
    symmetries: Vec<Symmetry>,
}

/// How well a recording fits one class.
struct Fit {
    /// That class's nearest template, and the distance to it.
    template: usize,
    distance: f64,
    /// The mean distance to its rivals.
    rivals: f64,
    /// The mean distance to all other classes.
    others: f64,
}

impl Fit {
    fn new(classes: &Labels, class: usize, distances: &[f64]) -> Self {
        let mut nearest = vec![(f64::INFINITY, 0); classes.names().len()];
        for (template, (&own, &distance)) in classes.ids().iter().zip(distances).enumerate() {
            nearest[own] = if distance < nearest[own].0 { (distance, template) } else { nearest[own] };
        }
        let (distance, template) = nearest.swap_remove(class);
        nearest.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mean = |count: usize| stats::mean(nearest.iter().take(count).map(|one| one.0)).unwrap_or(distance);
        Self { template, distance, rivals: mean(RIVALS), others: mean(usize::MAX) }
    }

    /// Near 0 if the class is far nearer than its rivals, and 1 if it is no nearer.
    fn doubt(&self) -> f64 {
        if self.rivals > 0.0 { self.distance / self.rivals } else { 1.0 }
    }
}

/// The root mean square of some channels. Unlike a movement's size, it shows a unit even at rest, as gravity does.
fn level(series: &Series, channels: &[usize]) -> f64 {
    let square = |&at: &usize| stats::sum_of([series.channel_values(at).unwrap_or_default()], |[value]| value * value);
    (channels.iter().map(square).sum::<f64>() / series.frames() as f64).sqrt().min(f64::MAX)
}

fn other_size(series: &Series, channels: &[usize], factor: f64) -> String {
    let names = listed(channels.iter().map(|&at| series.channels()[at].name()), 4);
    let (times, word) = if factor < 1.0 { (factor.recip(), "smaller") } else { (factor, "larger") };
    format!("the size of these channels is about {times:.0} times {word} than in training, as in other units: {names}")
}

impl Usual {
    pub(crate) fn new(aligned: &Aligned, learned: &Learned, held_out: &[(usize, Vec<f64>)]) -> Self {
        let Aligned { templates, series, labels, sample, measured, members, .. } = aligned;
        // The only recording of a class is its template. Held out, it says nothing of how a new one fares.
        let class_sizes = Vec::from_iter(labels.members().iter().map(Vec::len));
        let (has_peers, mut answered) = (|at: usize| class_sizes[labels.ids()[at]] > 1, labels.ids().to_vec());
        for (at, scores) in held_out.iter().filter(|(at, _)| has_peers(*at)) {
            answered[*at] = least(scores.iter().map(|score| -score));
        }
        let fit = |place: usize| {
            Fit::new(&templates.classes, answered[sample[place]], &learned.distances(&aligned.costs_as_new(place)))
        };
        let all = Vec::from_iter((0..sample.len()).map(fit));
        let tried = Vec::from_iter(all.iter().zip(sample).filter(|&(_, &at)| has_peers(at)).map(|(fit, _)| fit));
        let sorted = |of: fn(&Fit) -> f64| {
            let mut values = Vec::from_iter(tried.iter().map(|fit| of(fit)));
            values.sort_by(f64::total_cmp);
            values
        };
        let (distances, mut doubts) = (sorted(|fit| fit.distance), sorted(Fit::doubt));
        let others = stats::median(all.iter().map(|fit| fit.others)).unwrap_or(0.0);
        let at =
            |share: f64| distances.get((share * distances.len() as f64) as usize).copied().unwrap_or(0.75 * others);
        // What lies no further from its class than classes lie apart is never far.
        let mut far = (FAR * at(0.98)).max(others);
        if !aligned.has_strangers {
            // One person's repeats are far more alike than two people are.
            far *= ONE_PERSON.0;
            doubts.iter_mut().for_each(|doubt| *doubt = doubt.max(1.0 - (1.0 - *doubt) * ONE_PERSON.1));
        }
        let count = doubts.len().min(DOUBTS);
        let doubts =
            (1..=count).map(|rank| doubts[(rank * (doubts.len() + 1)).div_ceil(count + 1) - 1] as f32).collect();

        let mut squares = vec![0.0; templates.views.channels()];
        for (template, members) in templates.all.iter().zip(members) {
            for sizes in members.iter().map(|&place| &measured[place].laid_out.sizes) {
                let gaps = sizes.iter().zip(template.sizes.iter()).map(|(size, usual)| size - f64::from(usual));
                squares.iter_mut().zip(gaps).for_each(|(square, gap)| *square += gap * gap);
            }
        }
        let freedom = sample.len().saturating_sub(members.len()).max(1) as f64;
        let leeway = |square: &f64| (DEVIATIONS * (square / freedom).sqrt()).max(OTHER_SIZE.ln()) as f32;
        let levels = |channels: Vec<usize>| {
            let all = Vec::from_iter(sample.iter().map(|&at| level(&series[at], &channels)));
            (channels, [f64::min, f64::max].map(|pick| all.iter().copied().reduce(pick).unwrap_or(0.0)))
        };
        Self {
            levels: sensors(series[0].channels()).members().into_iter().map(levels).collect(),
            shortest: measured
                .iter()
                .map(|one| one.movement.frames())
                .min()
                .map_or(0, |least| (least / 4).max(2).min(least)),
            leeways: squares.iter().map(leeway).collect(),
            suspect: at(0.6),
            far: far.clamp(1e-30, f64::MAX),
            doubts,
            symmetries: Symmetry::find(&series[..series.len().min(32)]),
        }
    }

    /// Whether what was read from a file suits so many channels, of which so many change.
    pub(crate) fn fits(&self, channels: usize, live: usize) -> bool {
        self.levels.iter().flat_map(|(own, _)| own).all(|&at| at < channels)
            && self.leeways.len() == live
            && self.far > 0.0
            && self.symmetries.iter().all(|one| one.fits(channels))
    }

    fn odd_level(&self, series: &Series) -> Option<String> {
        self.levels.iter().find_map(|(channels, [low, high])| {
            let own = level(series, channels);
            let is_odd = own > 0.0 && *high > 0.0 && !(low / OTHER_SIZE..=high * OTHER_SIZE).contains(&own);
            is_odd.then(|| other_size(series, channels, own / own.max(*low).min(*high)))
        })
    }

    pub(crate) fn remoteness(&self, distance: f64) -> f64 {
        distance / self.far
    }

    /// The doubt that a known recording passes with probability at most `share`, or the largest if there are too few.
    fn most_doubt(&self, share: f64) -> f64 {
        let place = ((self.doubts.len() + 1) as f64 * (1.0 - share)).ceil() as usize;
        self.doubts.iter().take(place).next_back().filter(|_| share > 0.0).map_or(f64::INFINITY, |&most| most.into())
    }
}

impl TemplateClassifier {
    /// The number of held-out recordings by which a share can be rejected, up to 199.
    pub fn held_out(&self) -> usize {
        self.usual.doubts.len()
    }

    /// Gives each of the `answers` its reason, if it has one.
    pub(crate) fn find_unknown(
        &self,
        series: &[Series],
        measured: &[Measured],
        answers: &mut [Answer],
        share: f64,
    ) -> Result<(), Error> {
        let (usual, classes) = (&self.usual, self.classes());
        let fits = Vec::from_iter(answers.iter().map(|answer| Fit::new(classes, answer.class, &answer.distances)));
        for (((answer, one), fit), series) in answers.iter_mut().zip(measured).zip(&fits).zip(series) {
            let frames = one.movement.frames();
            let is_short = (frames < usual.shortest).then(|| format!("it moves for too few frames: {frames}"));
            let odd_sizes = self.odd_sizes(one, fit.template);
            // The lengths and levels in training say nothing of what was taught later.
            answer.reason = if self.templates()[fit.template].is_added() {
                odd_sizes
            } else {
                is_short.or(odd_sizes).or_else(|| usual.odd_level(series))
            };
        }

        let suspects = Vec::from_iter(
            (0..series.len()).filter(|&at| answers[at].reason.is_none() && fits[at].distance > usual.suspect),
        );
        let mut bars = Vec::from_iter(
            answers.iter().map(|answer| BETTER * answer.distances[least(answer.distances.iter().copied())]),
        );
        for symmetry in usual.symmetries.iter().filter(|_| !suspects.is_empty()) {
            let images = suspects.iter().map(|&at| symmetry.apply(&series[at])).collect::<Result<Vec<_>, _>>()?;
            for (&at, costs) in
                suspects.iter().zip(self.templates.measure(&images)?.1.chunks(self.templates.costs_each()))
            {
                let distances = self.learned.distances(costs);
                let nearest = least(distances.iter().copied());
                if distances[nearest] < bars[at] {
                    let class = classes.ids()[nearest];
                    bars[at] = distances[nearest];
                    answers[at].reason = (class != answers[at].class)
                        .then(|| format!("{symmetry}, it would fit '{}'", classes.names()[class]));
                }
            }
        }

        for (answer, fit) in answers.iter_mut().zip(&fits).filter(|(answer, _)| answer.reason.is_none()) {
            if answer.remoteness > 1.0 {
                answer.reason = Some("it is far from every class".into());
            } else if fit.doubt() > usual.most_doubt(share) {
                answer.reason = Some("it fits no class clearly better than the others".into());
            }
        }
        Ok(())
    }

    /// Names the channels that are flat, or move far more or less than the `template`'s do, if they are many.
    fn odd_sizes(&self, one: &Measured, template: usize) -> Option<String> {
        let (channels, sizes) = (one.movement.channels(), &one.laid_out.sizes);
        let gaps = Vec::from_iter(
            sizes.iter().zip(self.templates()[template].sizes.iter()).map(|(own, usual)| own - f64::from(usual)),
        );
        let is_flat =
            |at: usize| one.movement.channel_values(at).is_some_and(|all| all.iter().all(|value| *value == all[0]));
        let find = |share: f64, is_odd: &dyn Fn(usize, f64) -> bool| {
            let odd = Vec::from_iter((0..gaps.len()).filter(|&at| is_odd(at, self.usual.leeways[at].into())));
            (odd.len() as f64 >= share * gaps.len() as f64).then_some(odd)
        };
        if let Some(flat) = find(0.1, &|at, leeway| gaps[at] < -leeway && is_flat(at)) {
            return Some(format!("these channels are flat: {}", listed(flat.iter().map(|&at| channels[at].name()), 4)));
        }
        let odd = [-1.0, 1.0].into_iter().find_map(|sign| find(0.4, &|at, leeway| sign * gaps[at] > leeway))?;
        Some(other_size(&one.movement, &odd, stats::median(odd.iter().map(|&at| gaps[at]))?.exp()))
    }
}
