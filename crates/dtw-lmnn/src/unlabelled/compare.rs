//! Compares recordings with good ones.

use std::sync::Arc;

use dtw_lmnn_core::{Labels, Monitor, Recording, Silent, Step, Take};
use dtw_lmnn_prepare::{Body, body};
use dtw_lmnn_stream::Cutter;
use dtw_lmnn_templates::Assessment;
use serde::Serialize;

use crate::data::{cycles, holds_several};
use crate::progress::{Unsaved, report};
use crate::{Error, model::Model, order::pick, params::DtwLmnn};

/// People who are among the good ones too are left out of their own norms in at most so many turns.
const TURNS: usize = 40;

/// How some recordings compare with a norm. From [`Model::compare`] or [`DtwLmnn::compare`].
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Comparisons {
    /// One for each recording, or for each of its cycles.
    pub comparisons: Vec<Assessment>,
    /// Whose each is: its group, or else the name of its take.
    pub subjects: Vec<String>,
    /// Whether the good recordings are known to be the subject's own.
    pub is_own_norm: bool,
    /// The body, to draw.
    #[serde(skip)]
    pub body: Option<Body>,
}

/// Whose a recording is.
fn subject(recording: &Recording) -> &str {
    recording.group().unwrap_or(recording.name())
}

impl Model {
    /// Compares each recording with the norm of the class that its label names, or else of the one that it fits best.
    /// A p-value holds for people whom the model was not taught by.
    ///
    /// # Errors
    /// If the model is of a feature table, or a recording cannot be prepared.
    pub fn compare(&self, recordings: &[Recording]) -> Result<Comparisons, Error> {
        self.compare_parts(recordings, &Vec::from_iter(recordings.iter().cloned().map(Take::new)))
    }

    /// As [`compare`](Self::compare), for each repetition that the model finds in the takes. Frames count in the take.
    ///
    /// # Errors
    /// As `compare`, or if no take holds a repetition.
    pub fn compare_cycles(&self, takes: &[Recording]) -> Result<Comparisons, Error> {
        self.compare_parts(takes, &cycles(Cutter::default().with_like(self.for_streams()?), takes, &self.monitor)?)
    }

    fn compare_parts(&self, wholes: &[Recording], takes: &[Take]) -> Result<Comparisons, Error> {
        let starts = |take: &Take| match take.spans() {
            [] => vec![0],
            spans => spans.iter().map(|span| span.frames.start).collect(),
        };
        let parts = Vec::from_iter(takes.iter().cloned().flat_map(Take::into_trials));
        Ok(Comparisons {
            comparisons: self.assess(&parts, &Vec::from_iter(takes.iter().flat_map(starts)))?,
            subjects: parts.iter().map(|one| subject(one).into()).collect(),
            is_own_norm: false,
            body: self.preparer().and_then(|preparer| body(wholes, preparer)),
        })
    }
}

impl DtwLmnn {
    /// Learns a norm from the `good` recordings, which need no labels, and [compares](Model::compare) with it. Someone
    /// who is among several good people is compared with the others.
    ///
    /// # Errors
    /// As [`fit`](Self::fit) and `Model::compare`.
    pub fn compare(&self, recordings: &[Recording], good: &[Recording]) -> Result<Comparisons, Error> {
        self.compare_by(recordings, good, Model::compare)
    }

    /// The same for each repetition in the `takes`. The `good` recordings may be takes too, or single repetitions.
    ///
    /// # Errors
    /// As [`compare`](Self::compare) and [`Model::compare_cycles`].
    pub fn compare_cycles(&self, takes: &[Recording], good: &[Recording]) -> Result<Comparisons, Error> {
        let cutter = Cutter::default().with_preparation(self.params().preparation.clone());
        if !holds_several(&cutter, good)? {
            return self.compare_by(takes, good, Model::compare_cycles);
        }
        let trials = |takes: Vec<Take>| Vec::from_iter(takes.into_iter().flat_map(Take::into_trials));
        let first = trials(cycles(cutter, good, &(Arc::new(Silent) as _))?);
        // The good ones are cut again as the others will be, or the cuts alone would differ.
        let cutter = self.clone().with_monitor(Arc::new(Silent)).cutter_like(&first)?;
        self.compare_by(takes, &trials(cycles(cutter, good, &self.monitor)?), Model::compare_cycles)
    }

    /// A model of good recordings, which need no labels.
    ///
    /// # Errors
    /// As [`fit`](Self::fit).
    pub fn fit_norm(&self, good: &[Recording]) -> Result<Model, Error> {
        let labelled = |one: &Recording| one.clone().with_label(one.label().unwrap_or("good"));
        let settings = self.clone().with_monitor(Arc::new(Unsaved(self.monitor.clone())));
        Ok(settings.fit(&Vec::from_iter(good.iter().map(labelled)))?.with_monitor(self.monitor.clone()))
    }

    fn compare_by(
        &self,
        recordings: &[Recording],
        good: &[Recording],
        compare: fn(&Model, &[Recording]) -> Result<Comparisons, Error>,
    ) -> Result<Comparisons, Error> {
        let people = Labels::of_groups(good.iter().chain(recordings).map(subject));
        let (theirs, ours) = people.ids().split_at(good.len());
        let known = theirs.iter().max().map_or(0, |last| last + 1);
        let turn = |person: usize| (known > 1 && person < known).then_some(person % TURNS);
        let turns = Labels::new(ours.iter().map(|&person| turn(person).unwrap_or(TURNS))).members();
        let (mut found, mut order) = (None::<Comparisons>, Vec::new());
        for (done, members) in turns.iter().enumerate() {
            report(&*self.monitor, Step::Validating, done, turns.len())?;
            let left_out = |person: &usize| members.iter().any(|&at| ours[at] == *person) && turn(*person).is_some();
            let others = Vec::from_iter((0..good.len()).filter(|&at| !left_out(&theirs[at])));
            // Every turn would repeat the first one's warnings of the good recordings.
            let monitor: Arc<dyn Monitor> = if done == 0 { self.monitor.clone() } else { Arc::new(Silent) };
            let model =
                self.clone().with_monitor(monitor).fit_norm(&pick(good, &others))?.with_monitor(self.monitor.clone());
            let some = compare(&model, &pick(recordings, members))?;
            // The cycles of a take follow each other, and are named after it.
            let mut takes = members.iter().peekable();
            for one in &some.comparisons {
                let is_of = |&at: &usize| {
                    one.sample
                        .strip_prefix(recordings[at].name())
                        .is_some_and(|rest| rest.is_empty() || rest.starts_with(':'))
                };
                while takes.next_if(|at| !is_of(at)).is_some() {}
                order.push(takes.peek().map_or(0.0, |&&at| -(at as f64)));
            }
            match &mut found {
                Some(all) => {
                    all.comparisons.extend(some.comparisons);
                    all.subjects.extend(some.subjects);
                }
                None => found = Some(some),
            }
        }
        let (all, order) = (found.ok_or(Error::NoSamples)?, crate::order::ranking(&order));
        let is_own_norm = known == 1 && ours.iter().all(|&person| person == 0);
        Ok(Comparisons {
            comparisons: pick(&all.comparisons, &order),
            subjects: pick(&all.subjects, &order),
            is_own_norm,
            ..all
        })
    }
}
