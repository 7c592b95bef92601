//! Says "unknown" when a sample fits no class well enough.

use dtw_lmnn_core::{Monitor, Warning, WarningKind};

use super::{Calibration, ExamplePredictor, Examples, Probe};
use crate::Error;

/// The other classes that a sample is also held against. With only the nearest, two classes that are alike would make
/// every sample look doubtful.
const RIVALS: usize = 3;
/// A sample is far from everything past this multiple of the distance that nearly all known samples stay within.
const FAR: f64 = 3.0;

/// How well a sample fits the class that it is taken for.
#[derive(Debug, Clone, Copy)]
struct Evidence {
    class: usize,
    /// The distance to the nearest example of that class.
    distance: f64,
    /// That distance over the mean of those to its rivals.
    ratio: f64,
}

impl Evidence {
    /// From the class and the distance of examples.
    fn new(class: usize, classes: usize, examples: impl Iterator<Item = (usize, f64)>) -> Self {
        let mut nearest = vec![f64::INFINITY; classes];
        examples.for_each(|(other, distance)| nearest[other] = nearest[other].min(distance));
        let distance = nearest.swap_remove(class);
        nearest.retain(|distance| distance.is_finite());
        nearest.sort_by(f64::total_cmp);
        nearest.truncate(RIVALS);
        let rivals = nearest.iter().sum::<f64>() / nearest.len().max(1) as f64;
        Self { class, distance, ratio: if distance == rivals { 1.0 } else { distance / rivals } }
    }
}

/// The true class and the evidence of each probe that had both its own class and another to compare with.
fn held_out_evidence(calibration: &Calibration, examples: &Examples) -> Vec<(usize, Evidence)> {
    let (classes, count) = (examples.labels.ids(), examples.labels.names().len());
    let evidence = calibration.probes.iter().filter_map(|probe| {
        let by_class = || probe.near.iter().map(|&(other, distance)| (classes[other], distance));
        let has = |own: bool| by_class().any(|(class, _)| (class == classes[probe.example]) == own);
        let &(nearest, _) = probe.near.first().filter(|_| has(true) && has(false))?;
        // The vote was taken before any example was added.
        let voted = probe.voted.filter(|_| !examples.added[nearest]).unwrap_or(nearest);
        Some((classes[probe.example], Evidence::new(classes[voted], count, by_class())))
    });
    evidence.collect()
}

/// The most that the evidence for a known sample may be.
#[derive(Debug, Clone)]
pub(super) struct Thresholds {
    share: f64,
    distance: f64,
    /// For each class.
    ratios: Vec<f64>,
}

impl Thresholds {
    /// From the true class and the evidence of held-out samples, of which there is at least one.
    fn new(share: f64, classes: usize, held_out: &[(usize, Evidence)]) -> Self {
        let distance = FAR * quantile(held_out.iter().map(|(_, one)| one.distance).collect(), share / 4.0);
        let usual = quantile(held_out.iter().map(|(_, one)| one.ratio).collect(), 0.5);
        let mut by_class = vec![Vec::new(); classes];
        held_out.iter().for_each(|(class, one)| by_class[*class].push(one.ratio));
        by_class.iter_mut().for_each(|ratios| ratios.sort_by(f64::total_cmp));
        // A tight class gets a stricter bar. As its samples are few, the bar is scaled only by the square root of its
        // median ratio over that of all classes.
        // A sample's own ratio is left out of the median that it is judged by.
        let leeway = |class: usize, own: Option<f64>| {
            let ratios = &by_class[class];
            let skipped = own.map_or(usize::MAX, |own| ratios.partition_point(|ratio| ratio.total_cmp(&own).is_lt()));
            let count = ratios.len() - usize::from(own.is_some());
            let middle = count / 2 + usize::from(skipped <= count / 2);
            let typical = if count < 2 { usual } else { ratios[middle] };
            Some((typical / usual).sqrt()).filter(|leeway| leeway.is_normal()).unwrap_or(1.0)
        };
        // The two rules share one budget: what the distance rejects is counted against the ratio.
        let score = |(truth, one): &(usize, Evidence)| match one.distance > distance {
            true => f64::INFINITY,
            false => one.ratio / leeway(one.class, (*truth == one.class).then_some(one.ratio)),
        };
        let most = quantile(held_out.iter().map(score).collect(), share);
        Self { share, distance, ratios: (0..classes).map(|class| most * leeway(class, None)).collect() }
    }

    pub(super) fn accept(&self, class: usize, examples: impl Iterator<Item = (usize, f64)>) -> bool {
        let evidence = Evidence::new(class, self.ratios.len(), examples);
        evidence.distance <= self.distance && evidence.ratio <= self.ratios[class]
    }
}

/// The distance to the nearest example past which a sample is far from everything, if `share` of known ones are odd.
pub(super) fn far_distance(calibration: &Calibration, share: f64) -> f64 {
    // A copy of an example says nothing of how far a new sample may lie.
    let nearest = |probe: &Probe| probe.near.iter().map(|&(_, distance)| distance).find(|&distance| distance > 0.0);
    FAR * quantile(calibration.probes.iter().filter_map(nearest).collect(), share)
}

/// The value that a new draw exceeds with probability at most `share`, or the largest finite one if there are too few.
fn quantile(mut values: Vec<f64>, share: f64) -> f64 {
    values.sort_by(f64::total_cmp);
    let place = ((values.len() + 1) as f64 * (1.0 - share)).ceil() as usize;
    values.into_iter().take(place).rfind(|value| value.is_finite()).unwrap_or(f64::MAX)
}

pub(super) fn uncalibrated() -> Error {
    Error::setting("the model was trained without calibration, so it cannot reject")
}

/// Refuses to reject a `share` with no held-out samples, and warns if their `count` is too small for it.
pub(super) fn check_held_out(count: usize, share: f64, monitor: &dyn Monitor) -> Result<(), Error> {
    if count == 0 {
        return Err(Error::setting(
            "rejection needs a class with two examples, from different groups if there are groups",
        ));
    }
    let needed = (1.0 / share).ceil() - 1.0;
    if (count as f64) < needed {
        let message = format!(
            "rejecting a share of {share} needs {needed} held-out examples, but there are {count}, so more may be rejected"
        );
        monitor.warn(Warning::new(WarningKind::Calibration, message));
    }
    Ok(())
}

impl ExamplePredictor {
    pub(crate) fn rejection(&self) -> f64 {
        self.rejection.as_ref().map_or(0.0, |thresholds| thresholds.share)
    }

    pub(crate) fn with_rejection(self, share: f64, monitor: &dyn Monitor) -> Result<Self, Error> {
        if share == 0.0 {
            return Ok(Self { rejection: None, ..self });
        }
        let evidence = held_out_evidence(self.examples.calibration.as_ref().ok_or_else(uncalibrated)?, &self.examples);
        check_held_out(evidence.len(), share, monitor)?;
        if self.examples.groups.is_none() && self.compared.preparation.preparer().is_some() {
            let message = "the model was trained without groups, so far more may be rejected of a new subject";
            monitor.warn(Warning::new(WarningKind::Groups, message));
        }
        for (_, class) in self.labels().names().iter().enumerate().filter(|(class, _)| self.is_newly_taught(*class)) {
            let message =
                format!("the class '{class}' was added with few examples, so it may be rejected far more often");
            monitor.warn(Warning::new(WarningKind::Calibration, message));
        }
        Ok(Self { rejection: Some(Thresholds::new(share, self.labels().names().len(), &evidence)), ..self })
    }
}
