use std::ops::Range;

use crate::{Error, Recording};

/// A whole recording, and the stretches of it that a manifest or a label on each row marks.
///
/// ```
/// # use dtw_lmnn_core::{Recording, Span, Take};
/// let whole = Recording::from_channels("morning", ["x"], &[[0.0, 0.1, 0.9, 0.8, 0.0]])?;
/// let take = Take::new(whole).with_span(Span::new("morning:3-4", 2..4).with_label("wave"))?;
/// assert_eq!(take.into_trials()[0].values(), [0.9, 0.8]);
/// # Ok::<(), dtw_lmnn_core::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Take {
    recording: Recording,
    spans: Vec<Span>,
}

/// A marked stretch of a [`Take`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Span {
    /// The name of the trial that is cut from it.
    pub name: String,
    /// Its frames, counted from 0.
    pub frames: Range<usize>,
    /// Its class, in place of the take's.
    pub label: Option<String>,
    /// Its group, in place of the take's.
    pub group: Option<String>,
    /// Its [attributes](Recording::attributes), beside the take's.
    pub attributes: Vec<(String, String)>,
}

impl Span {
    /// These frames, counted from 0.
    pub fn new(name: impl Into<String>, frames: Range<usize>) -> Self {
        Self { name: name.into(), frames, label: None, group: None, attributes: Vec::new() }
    }

    /// Sets the class.
    #[must_use]
    pub fn with_label(self, label: impl Into<String>) -> Self {
        Self { label: Some(label.into()), ..self }
    }

    /// Sets the group.
    #[must_use]
    pub fn with_group(self, group: impl Into<String>) -> Self {
        Self { group: Some(group.into()), ..self }
    }
}

impl Take {
    /// A take in which nothing is marked yet.
    pub fn new(recording: Recording) -> Self {
        Self { recording, spans: Vec::new() }
    }

    /// Marks one more stretch. Spans may overlap.
    ///
    /// # Errors
    /// If it is empty or passes the end.
    pub fn with_span(mut self, span: Span) -> Result<Self, Error> {
        self.recording.check_range(&span.frames)?;
        self.spans.push(span);
        Ok(self)
    }

    /// Changes the recording. Spans that no longer fit in it are dropped.
    #[must_use]
    pub fn map(mut self, change: impl FnOnce(Recording) -> Recording) -> Self {
        self.recording = change(self.recording);
        self.spans.retain(|span| span.frames.end <= self.recording.frames());
        self
    }

    /// All frames, marked or not.
    pub fn recording(&self) -> &Recording {
        &self.recording
    }

    /// The marked stretches, in the order in which they were given.
    pub fn spans(&self) -> &[Span] {
        &self.spans
    }

    /// A recording for each span; or the whole take, if nothing is marked.
    pub fn into_trials(self) -> Vec<Recording> {
        let cut = |span: &Span| {
            let trial = self.recording.slice(span.frames.clone()).with_name(&span.name);
            let trial = span.attributes.iter().fold(trial, |trial, (name, value)| trial.with_attribute(name, value));
            span.group.iter().fold(span.label.iter().fold(trial, Recording::with_label), Recording::with_group)
        };
        if self.spans.is_empty() { vec![self.recording] } else { self.spans.iter().map(cut).collect() }
    }
}
