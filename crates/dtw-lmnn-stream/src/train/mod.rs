//! Learns a [`StreamModel`].
//!
//! Takes become [`runs`], and [`splice`] adds runs in which the events follow each other closely. [`sampling`] draws
//! training windows from all of them, to which the [`ridge`] is fitted. In [`validation`], each of the [`folds`] is then
//! spotted by a ridge that has not seen it. The first round's mistakes become more training windows, and the second
//! round sets the threshold.

mod folds;
mod ridge;
mod runs;
mod sampling;
mod splice;
mod validation;

use std::sync::Arc;

use dtw_lmnn_core::{Labels, Monitor, Series, Setting, Silent, Span, Step, Take, Warning, WarningKind, hint};
use dtw_lmnn_prepare::{Posture, Preparation, Preparer};
use rand::{SeedableRng, rngs::Xoshiro256PlusPlus};

use self::runs::{Run, Ticks};
use self::sampling::{Source, TrainingWindows};
use self::validation::HeldOutScores;
use crate::model::check_threshold;
use crate::windows::{Parts, WindowFeatures};
use crate::{Error, StreamModel, Templates, windows::basis::Basis, windows::window::Windows};
pub(crate) use folds::units_of;
pub use validation::HeldOut;

/// The generator is named, so that seeds keep their meaning.
type Random = Xoshiro256PlusPlus;

/// Each class needs some of the ridge's landmarks.
const MAX_CLASSES: usize = 128;
/// With less than this share of its ticks unmarked, the training data has no background to speak of.
const LEAST_BACKGROUND: f64 = 0.02;

/// Learns templates from the marked events, as a second opinion on what the ridge finds.
pub trait Teacher: Send + Sync + std::fmt::Debug {
    /// The templates of prepared `movements`, with the classes in the order of the names of `labels`.
    ///
    /// # Errors
    /// If learning fails.
    fn teach(
        &self,
        preparer: &Preparer,
        movements: Vec<Series>,
        labels: Labels,
        groups: Labels,
    ) -> Result<Templates, Error>;
}

dtw_lmnn_core::settings! {
    /// The settings for learning to spot.
    #[derive(Debug, Clone)]
    pub struct Trainer {
        /// Sets how frames are prepared. Its posture is [`Posture::Auto`] unless it says otherwise.
        preparation: Preparation = Preparation::default(), with_preparation(preparation: Preparation) => preparation;
        /// Names the labels that mark no event, in any letter case. The default is `none`, `null` and `background`.
        background: Vec<String> = ["none", "null", "background"].map(String::from).into(),
            with_background(labels: impl IntoIterator<Item = impl Into<String>>) => labels.into_iter().map(Into::into).collect();
        /// Sets the model's [threshold](StreamModel::with_threshold).
        threshold: f64 = 0.5, with_threshold(threshold: f64) => threshold;
        /// Sets what gives a second opinion. There is none by default; `DtwLmnn::stream_trainer` sets one.
        teacher: Option<Arc<dyn Teacher>> = None, with_teacher(teacher: Arc<dyn Teacher>) => Some(teacher);
        /// Sets the seed from which training windows are drawn. The default is 0.
        seed: u64 = 0, with_seed(seed: u64) => seed;
        /// Sets who hears of progress and warnings, and may cancel.
        monitor: Arc<dyn Monitor> = Arc::new(Silent), with_monitor(monitor: Arc<dyn Monitor>) => monitor;
    }
}

impl Trainer {
    /// Learns from takes in which every event is marked. All other frames teach what is no event.
    ///
    /// A take without spans is one event if it has a label, and else all background. One class is enough.
    ///
    /// # Errors
    /// If there is no event, a span has no label, there are more than 128 classes, or preparation fails.
    pub fn fit(&self, takes: &[Take]) -> Result<StreamModel, Error> {
        check_threshold(self.threshold)?;
        let events = takes.iter().map(|take| self.events(take)).collect::<Result<Vec<_>, _>>()?;
        let cut = |(take, events): (&Take, &Vec<Span>)| -> Vec<_> {
            events.iter().map(|event| Ok(take.recording().cut(event.frames.clone())?.with_name(&event.name))).collect()
        };
        let trials = takes.iter().zip(&events).flat_map(cut).collect::<Result<Vec<_>, Error>>()?;
        if trials.is_empty() {
            return Err(no_events());
        }
        let preparer =
            self.preparation.clone().with_default_posture(Posture::Auto).fit_live(&trials, &*self.monitor)?;
        let classes = Labels::new(events.iter().flatten().filter_map(|event| event.label.as_ref())).names().to_vec();
        let ticks = runs::of_takes(&preparer, takes, &events, &classes, &*self.monitor)?;
        self.learn(preparer, classes, &ticks)
    }

    /// The events of a take, in order of their starts, each with its label and any group.
    pub(crate) fn events(&self, take: &Take) -> Result<Vec<Span>, Error> {
        let whole = take.recording();
        let mut spans = take.spans().to_vec();
        if spans.is_empty() && whole.label().is_some() {
            spans.push(Span::new(whole.name(), 0..whole.frames()));
        }
        for span in &mut spans {
            let label = span.label.take().or(whole.label().map(String::from));
            span.label = Some(label.ok_or_else(|| Error::Data(format!("{} has no label", span.name)))?);
            span.group = span.group.take().or(whole.group().map(String::from));
        }
        spans.retain(|span| !span.label.as_ref().is_some_and(|label| self.is_background(label)));
        spans.sort_by_key(|span| span.frames.start);
        Ok(spans)
    }

    fn is_background(&self, label: &str) -> bool {
        self.background.iter().any(|background| background.eq_ignore_ascii_case(label))
    }

    fn learn(&self, preparer: Preparer, classes: Vec<String>, ticks: &[Ticks]) -> Result<StreamModel, Error> {
        let lengths: Vec<usize> = ticks.iter().flat_map(|run| &run.marks).map(|mark| mark.frames.len()).collect();
        if lengths.is_empty() {
            return Err(no_events());
        } else if classes.len() > MAX_CLASSES {
            return Err(Error::Data(format!(
                "there are {} classes, and at most {MAX_CLASSES} can be spotted",
                classes.len()
            )));
        }
        let marked: Vec<&[f64]> = ticks.iter().flat_map(Ticks::marked).collect();
        let basis = Basis::fit(&marked, preparer.channels(), &preparer.travels());
        if basis.components() == 0 {
            return Err(Error::Data("no channel changes in or between the events".into()));
        }
        let all: usize = ticks.iter().map(|run| run.values.len()).sum();
        let has_background = all.saturating_sub(marked.len()) as f64 >= LEAST_BACKGROUND * all as f64;
        if !has_background {
            let message = "the model has seen no background, so it may take other movements for events";
            let hint = hint!["train on whole takes, and name any label that means no event with ", Setting::Background];
            self.monitor.warn(Warning::new(WarningKind::Calibration, message).with_hint(hint));
        }

        let (windows, mut random) = (Windows::fit(lengths), Random::seed_from_u64(self.seed));
        let runs: Vec<Run> =
            ticks.iter().zip(folds::assign(ticks)).map(|(one, folds)| Run::new(one, &basis, folds)).collect();
        let mut drawn = TrainingWindows::new(&basis, &windows, classes.len());
        let spliced = splice::runs(&runs, &basis, &windows, &mut random);
        if has_background {
            drawn.draw(&runs, Source::Main, &mut random);
        }
        drawn.draw(&spliced, if has_background { Source::Extra } else { Source::Main }, &mut random);

        let fit = |drawn: &TrainingWindows, round: u64, random: &mut Random| {
            self.report(2 * round)?;
            let (landmarks, their_folds) = drawn.landmarks(random);
            let features = WindowFeatures { basis: basis.clone(), windows: windows.clone(), landmarks };
            let fitted = ridge::fit(&features.landmarks, &their_folds, drawn, has_background)?;
            self.report(2 * round + 1)?;
            let validation =
                HeldOutScores::new(&features, &fitted.without_fold, if has_background { &runs } else { &[] });
            Ok::<_, Error>((features, fitted.all, validation))
        };
        let (mut features, mut weights, mut validation) = fit(&drawn, 0, &mut random)?;
        if has_background {
            drawn.add_mistakes(&runs, &validation, &mut random);
            (features, weights, validation) = fit(&drawn, 1, &mut random)?;
        }
        self.report(4)?;
        let (balance, held_out) = validation.balance(&runs, &windows, ticks.iter().all(|run| run.units[0] == 0));
        if has_background && held_out.is_none() {
            let message = "there are too few events to hold any out, so the threshold is not calibrated";
            self.monitor.warn(Warning::new(WarningKind::Calibration, message));
        }
        let templates = self.teach(&preparer, &classes, ticks)?;
        let parts = Parts { preparer, classes, features, weights, balance, held_out };
        StreamModel::new(Some(Arc::new(parts)), templates)?.with_threshold(self.threshold)
    }

    fn teach(&self, preparer: &Preparer, classes: &[String], runs: &[Ticks]) -> Result<Option<Templates>, Error> {
        let Some(teacher) = &self.teacher else { return Ok(None) };
        let of_run = |run: &Ticks| Vec::from_iter(run.movements(preparer).into_iter().map(|one| (one, run.units[0])));
        let mut all = Vec::from_iter(runs.iter().flat_map(of_run));
        all.sort_by_key(|((class, _), _)| *class);
        let labels = Labels::new(all.iter().map(|((class, _), _)| &classes[*class]));
        let groups = Labels::new(all.iter().map(|(_, group)| group));
        let movements = all.into_iter().map(|((_, movement), _)| movement).collect();
        // Long gaps may have left a class without events.
        (labels.names() == classes).then(|| teacher.teach(preparer, movements, labels, groups)).transpose()
    }

    fn report(&self, done: u64) -> Result<(), Error> {
        if self.monitor.progress(Step::Learning, done, 4).is_break() { Err(Error::Cancelled) } else { Ok(()) }
    }
}

fn no_events() -> Error {
    Error::Data("no event is marked: give a manifest with first and last, or a label on each row".into())
}
