//! Scores found events against marked ones.

use dtw_lmnn_core::{Labels, Recording, Span};
use serde::Serialize;

use crate::Event;
use crate::event::{Mark, hits};

/// How well events were spotted, over all test takes together.
///
/// A found event is a *hit* when it has the class of a marked one, and they share at least half of their union. Each
/// marked event is hit at most once. Any other found event is a *false alarm*.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct SpottingResults {
    /// How the test data was kept from training, in words.
    pub protocol: String,
    /// The score of all classes together.
    #[serde(flatten)]
    pub score: Score,
    /// The length of the median marked event, in frames.
    pub median_length: Option<f64>,
    /// False alarms in a minute; `None` unless every take has a frame rate.
    pub false_alarms_per_minute: Option<f64>,
    /// False alarms in a thousand frames.
    pub false_alarms_per_1000_frames: f64,
    /// The score of each class that was marked or found.
    pub classes: Vec<ClassScore>,
    /// What was marked and found in each take.
    pub takes: Vec<TakeResult>,
}

/// Counts of events, and shares from 0 to 1. A share of nothing is 0.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Score {
    /// The harmonic mean of precision and recall.
    pub f1: f64,
    /// The share of found events that are hits.
    pub precision: f64,
    /// The share of marked events that were hit.
    pub recall: f64,
    /// The median number of frames from a marked event's last to the decision of its hit; `None` without hits.
    pub delay: Option<f64>,
    /// The events that are marked.
    pub marked: usize,
    /// The hits.
    pub hits: usize,
    /// The false alarms.
    pub false_alarms: usize,
}

/// The score of one class.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ClassScore {
    /// The class.
    pub label: String,
    /// Its score.
    #[serde(flatten)]
    pub score: Score,
}

/// The marked and the found events of one take.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TakeResult {
    /// The take's name.
    pub sample: String,
    /// Its length.
    pub frames: usize,
    /// Its frames per second.
    pub frame_rate: Option<f64>,
    /// The events that are marked.
    pub marked: Vec<Outcome>,
    /// The events that were found.
    pub found: Vec<Outcome>,
}

/// A marked or a found event, and whether it has a partner of the other kind.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    /// Its class.
    pub label: String,
    /// Its first frame, counted from 1.
    pub first: usize,
    /// Its last frame, counted from 1.
    pub last: usize,
    /// If it is a hit or was hit, the frames from the marked event's last to the decision.
    pub delay: Option<i64>,
}

impl TakeResult {
    /// The marked events have labels, and are in order of their starts.
    pub(crate) fn new(take: &Recording, marked: &[Span], found: &[Event]) -> Self {
        let marked_events = marked.iter().map(|span| (span.label.as_deref().unwrap_or_default(), &span.frames));
        let all: Vec<_> = marked_events.chain(found.iter().map(|event| (&*event.label, &event.frames))).collect();
        let labels = Labels::new(all.iter().map(|(label, _)| label));
        let mark =
            |(&class, (_, frames)): (&usize, &(_, &std::ops::Range<usize>))| Mark { class, frames: (*frames).clone() };
        let marks: Vec<Mark> = labels.ids().iter().zip(&all).map(mark).collect();
        let outcome = |&(label, frames): &(&str, &std::ops::Range<usize>)| Outcome {
            label: label.into(),
            first: frames.start + 1,
            last: frames.end,
            delay: None,
        };
        let mut outcomes: Vec<Outcome> = all.iter().map(outcome).collect();
        for (at, hit) in hits(&marks[..marked.len()], &marks[marked.len()..]).into_iter().enumerate() {
            if let Some(hit) = hit {
                let delay = Some(found[at].decided_at as i64 - marked[hit].frames.end as i64);
                (outcomes[hit].delay, outcomes[marked.len() + at].delay) = (delay, delay);
            }
        }
        let found = outcomes.split_off(marked.len());
        Self {
            sample: take.name().into(),
            frames: take.frames(),
            frame_rate: take.frame_rate(),
            marked: outcomes,
            found,
        }
    }
}

impl SpottingResults {
    pub(crate) fn new(protocol: String, takes: Vec<TakeResult>) -> Self {
        let marked = takes.iter().flat_map(|take| &take.marked);
        let labels = Labels::new(marked.clone().chain(takes.iter().flat_map(|take| &take.found)).map(|one| &one.label));
        let of_class =
            |label: &String| ClassScore { label: label.clone(), score: Score::new(&takes, |one| one.label == *label) };
        let score = Score::new(&takes, |_| true);
        let frames: usize = takes.iter().map(|take| take.frames).sum();
        let seconds: Option<f64> = takes.iter().map(|take| Some(take.frames as f64 / take.frame_rate?)).sum();
        Self {
            protocol,
            median_length: median(marked.map(|one| (one.last + 1 - one.first) as i64).collect()),
            false_alarms_per_minute: seconds.map(|seconds| 60.0 * score.false_alarms as f64 / seconds),
            false_alarms_per_1000_frames: 1000.0 * share(score.false_alarms, frames),
            classes: labels.names().iter().map(of_class).collect(),
            score,
            takes,
        }
    }
}

impl Score {
    fn new(takes: &[TakeResult], counts: impl Fn(&&Outcome) -> bool) -> Self {
        let marked = takes.iter().flat_map(|take| &take.marked).filter(&counts).count();
        let found: Vec<&Outcome> = takes.iter().flat_map(|take| &take.found).filter(&counts).collect();
        let delays: Vec<i64> = found.iter().filter_map(|one| one.delay).collect();
        let (hits, found) = (delays.len(), found.len());
        let (f1, precision, recall) = (share(2 * hits, marked + found), share(hits, found), share(hits, marked));
        Self { f1, precision, recall, delay: median(delays), marked, hits, false_alarms: found - hits }
    }
}

fn share(part: usize, whole: usize) -> f64 {
    part as f64 / whole.max(1) as f64
}

fn median(mut values: Vec<i64>) -> Option<f64> {
    values.sort_unstable();
    Some((values.get(values.len() / 2)? + values[(values.len() - 1) / 2]) as f64 / 2.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scores_are_those_counted_by_hand() {
        let take = Recording::from_frames("take", ["x"], &[[0.0]; 200]).unwrap().with_frame_rate(10.0).unwrap();
        let marked =
            [("a", 0..20), ("b", 30..40), ("a", 50..90)].map(|(label, frames)| Span::new("", frames).with_label(label));
        let found = [("a", 2..22, 25), ("a", 30..40, 44), ("a", 50..80, 88), ("c", 100..110, 115)].map(
            |(label, frames, decided_at)| Event {
                label: label.into(),
                frames,
                score: 0.9,
                decided_at,
                count: 1,
                quality: None,
                findings: Vec::new(),
            },
        );
        let all = SpottingResults::new(String::new(), vec![TakeResult::new(&take, &marked, &found)]);
        let (f1, recall) = (4.0 / 7.0, 2.0 / 3.0);
        assert_eq!(
            all.score,
            Score { f1, precision: 0.5, recall, delay: Some(1.5), marked: 3, hits: 2, false_alarms: 2 }
        );
        assert_eq!((all.false_alarms_per_minute, all.false_alarms_per_1000_frames), (Some(6.0), 10.0));
        assert_eq!(
            Vec::from_iter(all.classes.iter().map(|one| (&*one.label, one.score.f1))),
            [("a", 0.8), ("b", 0.0), ("c", 0.0)]
        );
        assert_eq!(all.median_length, Some(20.0));
    }
}
