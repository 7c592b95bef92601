//! Events, and when a found one counts as a marked one.

use std::ops::Range;

use dtw_lmnn_templates::Finding;
use serde::{Serialize, Serializer, ser::SerializeStruct};

/// A movement that was found. It serialises with `first` and `last`, which count from 1, in place of `frames`.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Event {
    /// Its class.
    pub label: String,
    /// Its frames, counted from 0 at the start of the stream.
    pub frames: Range<usize>,
    /// From 0 to 1, and at least the model's [threshold](crate::StreamModel::with_threshold). It is no probability.
    pub score: f64,
    /// How many frames had been pushed when it was decided.
    pub decided_at: usize,
    /// How many events of its class the stream has had, with this one.
    pub count: usize,
    /// From 0 to 1: how like the good ones of its class it is. `None` if the model has no templates.
    pub quality: Option<f64>,
    /// Where it deviates from them. Their frames count in the stream.
    pub findings: Vec<Finding>,
}

impl Serialize for Event {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut event = serializer.serialize_struct("Event", 8)?;
        event.serialize_field("label", &self.label)?;
        event.serialize_field("first", &(self.frames.start + 1))?;
        event.serialize_field("last", &self.frames.end)?;
        event.serialize_field("score", &self.score)?;
        event.serialize_field("decided_at", &self.decided_at)?;
        event.serialize_field("count", &self.count)?;
        event.serialize_field("quality", &self.quality)?;
        event.serialize_field("findings", &self.findings)?;
        event.end()
    }
}

/// An event that is marked or found, with its class by number.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Mark {
    pub(crate) class: usize,
    pub(crate) frames: Range<usize>,
}

/// The frames that two stretches share, as a share of their union.
pub(crate) fn overlap(a: &Range<usize>, b: &Range<usize>) -> f64 {
    let shared = a.end.min(b.end).saturating_sub(a.start.max(b.start));
    shared as f64 / (a.len() + b.len() - shared).max(1) as f64
}

/// For each found event, the marked one that it hits: of its class, sharing half their union, and not hit before.
/// The marks are sorted by their starts.
pub(crate) fn hits(marks: &[Mark], found: &[Mark]) -> Vec<Option<usize>> {
    let mut taken = vec![false; marks.len()];
    let hit = |found: &Mark| {
        // A mark that starts earlier than this is more than twice as long.
        let earliest = found.frames.start.saturating_sub(found.frames.len());
        let place = |start: usize| marks.partition_point(|mark| mark.frames.start < start);
        let hit = (place(earliest)..place(found.frames.end)).find(|&at| {
            !taken[at] && marks[at].class == found.class && overlap(&marks[at].frames, &found.frames) >= 0.5
        })?;
        taken[hit] = true;
        Some(hit)
    };
    found.iter().map(hit).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hit_has_the_class_and_half_the_union_and_counts_once() {
        let marks = |all: &[(usize, Range<usize>)]| -> Vec<Mark> {
            all.iter().cloned().map(|(class, frames)| Mark { class, frames }).collect()
        };
        let found = marks(&[(1, 0..20), (0, 11..20), (0, 10..20), (0, 0..20), (1, 30..51), (1, 30..50)]);
        assert_eq!(hits(&marks(&[(0, 0..20), (1, 40..50)]), &found), [None, None, Some(0), None, None, Some(1)]);
    }
}
