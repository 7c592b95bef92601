use std::{fmt, ops::ControlFlow, path::Path};

use serde::Serialize;

use crate::{Hint, Mention};

/// Hears of a long job's progress and warnings, and may cancel it. It is called from any thread.
pub trait Monitor: Send + Sync {
    /// `done` of `total` units of `step` are finished. Return `Break` to cancel the job.
    fn progress(&self, step: Step, done: u64, total: u64) -> ControlFlow<()> {
        let _ = (step, done, total);
        ControlFlow::Continue(())
    }

    /// Something may hurt the result, but the job goes on.
    fn warn(&self, warning: Warning) {
        let _ = warning;
    }

    /// This file is about to be read. A program that also writes files can thus keep from replacing its inputs.
    fn reads(&self, file: &Path) {
        let _ = file;
    }

    /// Whether anyone hears the warnings. If not, work that only finds warnings is skipped.
    fn is_listening(&self) -> bool {
        true
    }
}

impl fmt::Debug for dyn Monitor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Monitor")
    }
}

/// The monitor that ignores everything.
#[derive(Debug, Clone, Copy, Default)]
pub struct Silent;

impl Monitor for Silent {
    fn is_listening(&self) -> bool {
        false
    }
}

crate::named! {
    /// A part of a job that can take long.
    #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
    pub enum Step {
        /// Reading files.
        Reading => "reading",
        /// Computing pair features.
        Aligning => "aligning",
        /// Learning one metric.
        Learning => "learning",
        /// Working through the folds of a cross-validation.
        Validating => "validating",
        /// Fitting a classifier.
        Classifying => "fitting the classifier",
        /// Learning from shuffled labels.
        Shuffling => "shuffling labels",
        /// Finding the events in a long take.
        Spotting => "spotting",
        /// Cutting takes into repetitions.
        Cutting => "cutting",
    }
}

/// What a [`Warning`] is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum WarningKind {
    /// A file was read, but something in it is odd.
    OddFile,
    /// Recordings differ in their channels, units or frame rates.
    Mismatch,
    /// Values are missing.
    Gaps,
    /// A channel never changes.
    DeadChannel,
    /// Two samples hold the same values.
    Duplicate,
    /// A step of preparation was skipped, or rests on a guess.
    Preparation,
    /// A class has too few members.
    SmallClass,
    /// A class comes from a single group, or groups could not be kept apart.
    Groups,
    /// A test set has a class that its training set lacks.
    UnseenClass,
    /// The optimum is `M = 0`, so the identity is used.
    ZeroMetric,
    /// The solver stopped before it converged.
    NotConverged,
    /// The job moved to a cheaper form.
    CheaperForm,
    /// Features differ so much in size that their weights mislead.
    UnequalScales,
    /// A recording that was to be cut holds no repetitions.
    Repetitions,
    /// The model does no better than chance.
    NoBetterThanChance,
    /// Rejection is calibrated on too few samples.
    Calibration,
    /// A saved model holds recordings, or nearly so.
    Privacy,
    /// The alignment cache could not be used.
    Cache,
    /// The device that aligns is a slow one.
    Device,
}

/// Something that may hurt a result.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub struct Warning {
    /// What it is about.
    pub kind: WarningKind,
    /// One sentence that names the place and the cause, with the library's names for settings.
    pub message: String,
    #[serde(skip)]
    typed: Hint,
}

impl Warning {
    /// A warning of this kind.
    pub fn new(kind: WarningKind, message: impl Into<Hint>) -> Self {
        let typed = message.into();
        Self { kind, message: typed.to_string(), typed }
    }

    /// Ends the message with a semicolon and this hint.
    #[must_use]
    pub fn with_hint(self, hint: Hint) -> Self {
        Self::new(self.kind, self.typed.then("; ").then(hint))
    }

    /// The settings that it names, in order.
    pub fn mentions(&self) -> impl Iterator<Item = &Mention> {
        self.typed.mentions()
    }

    /// The message, with each setting named as `spell` says.
    pub fn worded(&self, spell: impl Fn(&Mention) -> String) -> String {
        self.typed.worded(spell)
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}
